//! Axes: what range they cover, and where their ticks fall.
//!
//! The ticks are ours because plotters' search for them does not end on every range.

use crate::format::{compact, visible};

/// Beyond this, the difference of two values could overflow.
const LARGEST: f64 = 1e300;

/// An axis, which by default is linear and covers the data with a small margin.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) title: String,
    range: Option<(f64, f64)>,
    included: Vec<f64>,
    percent: bool,
    whole: bool,
    log: bool,
}

impl Axis {
    /// An axis with this title.
    pub fn new(title: impl std::fmt::Display) -> Self {
        Self {
            title: visible(title),
            range: None,
            included: Vec::new(),
            percent: false,
            whole: false,
            log: false,
        }
    }

    /// Covers exactly this range, whatever the data.
    #[must_use]
    pub(crate) fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high));
        self
    }

    /// Covers `value` as well as the data.
    #[must_use]
    pub(crate) fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    /// Labels shares as percentages.
    #[must_use]
    pub(crate) fn percent(mut self) -> Self {
        self.percent = true;
        self
    }

    /// Puts ticks only at whole numbers, as for rounds.
    #[must_use]
    pub(crate) fn whole(mut self) -> Self {
        self.whole = true;
        self
    }

    /// Spaces powers of ten evenly. Values of 0 or less lie off its low end.
    #[must_use]
    pub fn log(mut self) -> Self {
        self.log = true;
        self
    }

    /// Settles the range. An end that `tight` data reach gets no margin.
    pub(super) fn scale(&self, data: impl Iterator<Item = f64>, tight: &[f64]) -> Scale<'_> {
        let fixed = self
            .range
            .and_then(|(a, b)| self.extent([a, b].into_iter()));
        let (low, high) = fixed.filter(|(low, high)| low < high).unwrap_or_else(|| {
            let tight = [tight, &self.included].concat();
            let all = data.chain(tight.iter().copied());
            let (low, high) = self.extent(all).unwrap_or((0.0, 1.0));
            let margin = |end| match tight.iter().any(|&value| self.position(value) == end) {
                true => 0.0,
                false => 0.05 * (high - low),
            };
            (low - margin(low), high + margin(high))
        });
        let size = low.abs().max(high.abs());
        let room = match high - low > (1e-9 * size).max(1.0 / LARGEST) {
            true => 0.0,
            false if self.log || size < 1e-290 => 1.0,
            false => 0.1 * size,
        };
        Scale {
            axis: self,
            low: low - room,
            high: high + room,
        }
    }

    fn extent(&self, values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
        (values.map(|value| self.position(value)))
            .filter(|position| position.abs() <= LARGEST)
            .map(|position| (position, position))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    fn position(&self, value: f64) -> f64 {
        match self.log {
            true if value < 0.0 => f64::NEG_INFINITY,
            true => value.log10(),
            false => value,
        }
    }
}

/// An axis with a finite range that is not empty. A log axis keeps the logarithms of its ends.
pub(super) struct Scale<'a> {
    axis: &'a Axis,
    low: f64,
    high: f64,
}

impl Scale<'_> {
    /// Where `value` lies: 0 at the low end and 1 at the high. Finite, unless `value` is NaN.
    pub fn share(&self, value: f64) -> f64 {
        ((self.axis.position(value) - self.low) / (self.high - self.low)).clamp(-1e9, 1e9)
    }

    pub fn value_at(&self, share: f64) -> f64 {
        let position = self.low + share * (self.high - self.low);
        match self.axis.log {
            true => 10f64.powf(position),
            false => position,
        }
    }

    /// The shares and labels of at most about `most` round values.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let decades = self.high - self.low;
        let values = if self.axis.log && decades >= 1.0 {
            let multiples: &[f64] = if decades < 2.3 {
                &[1.0, 2.0, 5.0]
            } else {
                &[1.0]
            };
            let powers = round_values(self.low.floor(), self.high, most + 1, true);
            let within = |power| multiples.iter().map(move |times| times * 10f64.powf(power));
            powers.into_iter().flat_map(within).collect()
        } else {
            round_values(
                self.value_at(0.0),
                self.value_at(1.0),
                most,
                self.axis.whole,
            )
        };
        let label = |value: f64| match self.axis.percent {
            true => compact(100.0 * value, 12) + "%",
            false => compact(value, 12),
        };
        (values
            .into_iter()
            .filter(|&value| is_inside(self.share(value))))
        .map(|value| (self.share(value), label(value)))
        .collect()
    }

    /// As many ticks as have room for their labels, side by side in `width`.
    pub fn ticks_across(&self, width: f64) -> Vec<(f64, String)> {
        let room = |label: &str| super::canvas::text_width(label) + 8.0;
        let apart = |ticks: &Vec<(f64, String)>| {
            let gap = |pair: &[(f64, String)]| (pair[1].0 - pair[0].0) * width;
            (ticks.windows(2)).all(|pair| 2.0 * gap(pair) >= room(&pair[0].1) + room(&pair[1].1))
        };
        let mut choices = (3..=7).rev().map(|most| self.ticks(most));
        choices.find(apart).unwrap_or_else(|| self.ticks(2))
    }
}

/// Whether a share is on its axis, give or take rounding.
pub(super) fn is_inside(share: f64) -> bool {
    (-1e-6..=1.0 + 1e-6).contains(&share)
}

/// The multiples within a range of a step that is 1, 2 or 5 times a power of ten.
fn round_values(low: f64, high: f64, most: usize, whole: bool) -> Vec<f64> {
    let least_step = ((high - low) / most as f64).max(if whole { 1.0 } else { 0.0 });
    let power = 10f64.powf(least_step.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|times| times * power);
    let step = (steps.find(|&step| step >= least_step)).unwrap_or(10.0 * power);
    let first = (low / step - 1e-9).ceil();
    let values = (0..=most).map(|index| (first + index as f64) * step);
    values
        .filter(|&value| value <= high + 1e-9 * step)
        .collect()
}
