//! Shapes and text at fractional pixels, on plotters' SVG backend.

use plotters::coord::Shift;
use plotters::element::{DashedPathElement, Drawable, PointCollection};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use textwrap::core::display_width;

use super::Colour;
use crate::format::{shortened, visible};

/// Narrow enough for its text to stay legible when a phone shrinks it.
pub(crate) const WIDTH: f64 = 440.0;
/// The height of a line of text.
pub(crate) const LINE: f64 = 16.0;
const FONT_SIZE: f64 = 13.0;
/// A generous mean, as the reader's font is unknown.
const LETTER_WIDTH: f64 = 0.56 * FONT_SIZE;
/// plotters takes whole coordinates, so we draw this much larger and let the SVG scale down.
const ZOOM: f64 = 10.0;

pub(crate) type Point = (f64, f64);

/// The shape of a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marker {
    /// A filled circle.
    Dot,
    /// An open circle, as for a limit that is not attained.
    Ring,
    /// A filled diamond.
    Diamond,
}

pub(crate) struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>);

/// The SVG of what `draw` puts on a white canvas of the usual width.
pub(crate) fn svg(height: f64, draw: impl FnOnce(&Canvas)) -> String {
    svg_sized(WIDTH, height, draw)
}

pub(crate) fn svg_sized(width: f64, height: f64, draw: impl FnOnce(&Canvas)) -> String {
    let (width, height) = (width.ceil(), height.ceil());
    let (across, down) = zoomed((width, height));
    let mut svg = String::new();
    {
        let backend = SVGBackend::with_string(&mut svg, (across as u32, down as u32));
        let canvas = Canvas(backend.into_drawing_area());
        canvas.rectangle((0.0, 0.0), (width, height), Colour::WHITE);
        draw(&canvas);
    }
    let drawn = format!(r#"width="{across}" height="{down}""#);
    let shown = format!(r#"width="{width}" height="{height}" stroke-linejoin="round""#);
    svg.replacen(&drawn, &shown, 1)
}

impl<'a> Canvas<'a> {
    pub fn line(&self, points: &[Point], colour: Colour, width: f64) {
        self.draw(PathElement::new(path(points), stroke(colour, width)));
    }

    pub fn dashes(&self, points: &[Point], colour: Colour, width: f64) {
        let (dash, gap) = (5 * ZOOM as i32, 4 * ZOOM as i32);
        let style = stroke(colour, width);
        self.draw(DashedPathElement::new(path(points), dash, gap, style));
    }

    pub fn rectangle(&self, from: Point, to: Point, colour: Colour) {
        self.draw(Rectangle::new(
            [zoomed(from), zoomed(to)],
            colour.0.filled(),
        ));
    }

    pub fn polygon(&self, points: &[Point], colour: Colour, opacity: f64) {
        self.draw(Polygon::new(path(points), colour.0.mix(opacity)));
    }

    pub fn marker(&self, (x, y): Point, marker: Marker, colour: Colour) {
        let disc = |radius: f64, colour: Colour| {
            let radius = (radius * ZOOM) as i32;
            self.draw(Circle::new(zoomed((x, y)), radius, colour.0.filled()));
        };
        let diamond = |reach: f64, colour| {
            let corners = [
                (x - reach, y),
                (x, y - reach),
                (x + reach, y),
                (x, y + reach),
            ];
            self.polygon(&corners, colour, 1.0);
        };
        match marker {
            Marker::Dot => {
                disc(4.6, Colour::WHITE);
                disc(3.8, colour);
            }
            Marker::Ring => {
                disc(5.0, colour);
                disc(3.2, Colour::WHITE);
            }
            Marker::Diamond => {
                diamond(7.2, Colour::WHITE);
                diamond(6.0, colour);
            }
        }
    }

    /// Writes one line, centred on `at` vertically.
    pub fn text(&self, text: &str, at: Point, anchor: HPos, colour: Colour) {
        // The backend divides every font size by 1.24.
        let font = ("Helvetica, Arial, sans-serif", FONT_SIZE * ZOOM * 1.24).into_font();
        let style = font.color(&colour.0).pos(Pos::new(anchor, VPos::Center));
        self.draw(Text::new(visible(text), zoomed(at), style));
    }

    fn draw<E: Drawable<SVGBackend<'a>>>(&self, element: E)
    where
        for<'e> &'e E: PointCollection<'e, (i32, i32)>,
    {
        // Only writing to a file can fail, and this backend writes to a string.
        let _ = self.0.draw(&element);
    }
}

pub(crate) fn text_width(text: &str) -> f64 {
    display_width(text) as f64 * LETTER_WIDTH
}

/// `text` made visible, and cut to fit `width`.
pub(crate) fn fitted(text: &str, width: f64) -> String {
    let text = visible(text);
    let cuts = (1..=(width / LETTER_WIDTH).round() as usize).rev();
    let mut shorter = cuts.map(|most| shortened(&text, most));
    (shorter.find(|text| text_width(text) <= width + 0.5)).unwrap_or_default()
}

fn zoomed((x, y): Point) -> (i32, i32) {
    ((x * ZOOM).round() as i32, (y * ZOOM).round() as i32)
}

fn path(points: &[Point]) -> Vec<(i32, i32)> {
    let mut path: Vec<_> = points.iter().copied().map(zoomed).collect();
    path.dedup();
    path
}

fn stroke(colour: Colour, width: f64) -> ShapeStyle {
    colour.0.stroke_width((width * ZOOM) as u32)
}
