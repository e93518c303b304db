//! The colours of every chart.

use plotters::style::RGBColor;

use crate::Tone;

/// A colour of the palette. A [`Tone`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub(super) RGBColor);

impl Colour {
    /// Near black, for text and for the truth.
    pub(crate) const INK: Self = Self::hex(0x1b2430);
    /// Grey, for references and baselines.
    pub(crate) const GREY: Self = Self::hex(0x7b8594);
    /// Light grey, for the part of a bar that is beside the point.
    pub(crate) const PALE: Self = Self::hex(0xc9cfd8);
    /// The number of series that get a colour of their own.
    pub(crate) const DISTINCT: usize = Self::SERIES.len();

    pub(crate) const SOFT: Self = Self::hex(0x566170);
    pub(crate) const GRID: Self = Self::hex(0xe8ebef);
    pub(crate) const WHITE: Self = Self::hex(0xffffff);

    // After Okabe and Ito's hues, which colour-blind readers can tell apart.
    const SERIES: [u32; 7] = [
        0x1f6fb2, 0xd55e00, 0x009e73, 0xb8609a, 0xe0a100, 0x56b4e9, 0x6b4c2a,
    ];

    /// The colour of the series at `index`: blue, orange, green and so on, then blue again.
    pub const fn series(index: usize) -> Self {
        Self::hex(Self::SERIES[index % Self::DISTINCT])
    }

    /// A heat map's colour for a share from 0 to 1: light enough throughout for dark marks on top.
    pub(super) fn ramp(share: f64) -> Self {
        let stops = [0xfdfbea, 0xbfe5c8, 0x6fc0cf, 0x4583c4].map(|rgb| Self::hex(rgb).0);
        let place = share.clamp(0.0, 1.0) * 3.0;
        let below = (place as usize).min(2);
        let (from, to, along) = (stops[below], stops[below + 1], place - below as f64);
        let mix =
            |from: u8, to: u8| (f64::from(from) * (1.0 - along) + f64::from(to) * along) as u8;
        Self(RGBColor(
            mix(from.0, to.0),
            mix(from.1, to.1),
            mix(from.2, to.2),
        ))
    }

    const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self(RGBColor(red, green, blue))
    }
}

impl From<Tone> for Colour {
    fn from(tone: Tone) -> Self {
        match tone {
            Tone::Pass => Self::hex(0x1a8754),
            Tone::Fail => Self::hex(0xc8372d),
            Tone::Unsure => Self::hex(0xc98a00),
            Tone::Neutral => Self::series(0),
        }
    }
}
