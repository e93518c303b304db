//! The lines, points, intervals and references of a plot.

use plotters::style::text_anchor::HPos;

use super::axis::is_inside;
use super::canvas::{Canvas, Point, fitted};
use super::legend::Swatch;
use super::plot::Frame;
use super::{Colour, Marker};

/// One thing drawn on a [`Plot`](super::Plot).
///
/// Unless given a colour, references are grey and data take the palette's colours in turn.
/// Series with the same label share a colour and an entry in the legend.
#[derive(Clone, Debug)]
pub struct Series {
    shape: Shape,
    pub(super) label: String,
    pub(super) colour: Option<Colour>,
    marker: Marker,
    dashed: bool,
    width: f64,
}

#[derive(Clone, Debug)]
enum Shape {
    Line(Vec<Point>),
    Points(Vec<Point>),
    Intervals(Vec<(f64, f64, f64, f64)>),
    Horizontal(f64),
    Vertical(f64),
    Diagonal,
    Text(Point, String),
}

impl Series {
    /// A line through `(x, y)` points. A NaN breaks it, as at a jump.
    pub fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::of(Shape::Line(points.into_iter().collect()))
    }

    /// A marker at each `(x, y)`.
    pub(crate) fn points(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::of(Shape::Points(points.into_iter().collect()))
    }

    /// A marker with a vertical interval at each `(x, y, lower, upper)`.
    pub(crate) fn intervals(points: impl IntoIterator<Item = (f64, f64, f64, f64)>) -> Self {
        Self::of(Shape::Intervals(points.into_iter().collect()))
    }

    /// A reference line across the plot at `y`.
    pub fn horizontal(y: f64) -> Self {
        Self::of(Shape::Horizontal(y)).dashed().colour(Colour::GREY)
    }

    /// A reference line up the plot at `x`.
    pub(crate) fn vertical(x: f64) -> Self {
        Self::of(Shape::Vertical(x)).dashed().colour(Colour::GREY)
    }

    /// The reference line y = x.
    pub(crate) fn diagonal() -> Self {
        Self::of(Shape::Diagonal).dashed().colour(Colour::GREY)
    }

    /// A few words centred on `(x, y)`, such as the name of a region.
    pub(crate) fn text(at: (f64, f64), text: impl std::fmt::Display) -> Self {
        Self::of(Shape::Text(at, text.to_string())).colour(Colour::INK)
    }

    /// Names the series in the legend.
    #[must_use]
    pub fn label(mut self, label: impl std::fmt::Display) -> Self {
        self.label = label.to_string();
        self
    }

    /// Sets the colour.
    #[must_use]
    pub fn colour(mut self, colour: impl Into<Colour>) -> Self {
        self.colour = Some(colour.into());
        self
    }

    /// Sets the shape of points.
    #[must_use]
    pub(crate) fn marker(mut self, marker: Marker) -> Self {
        self.marker = marker;
        self
    }

    /// Makes a line thin and dashed, as for a boundary.
    #[must_use]
    pub fn dashed(mut self) -> Self {
        (self.dashed, self.width) = (true, 1.4);
        self
    }

    /// Makes a line heavy, as for a set of optima.
    #[must_use]
    pub(crate) fn thick(mut self) -> Self {
        self.width = 4.5;
        self
    }

    fn of(shape: Shape) -> Self {
        Self {
            shape,
            label: String::new(),
            colour: None,
            marker: Marker::Dot,
            dashed: false,
            width: 2.2,
        }
    }

    /// The points that the axes should cover. NaN asks nothing of an axis.
    pub(super) fn reach(&self) -> Vec<Point> {
        match &self.shape {
            Shape::Line(points) | Shape::Points(points) => points.clone(),
            Shape::Intervals(points) => (points.iter())
                .flat_map(|&(x, y, lower, upper)| [(x, y), (x, lower), (x, upper)])
                .collect(),

            Shape::Horizontal(y) => vec![(f64::NAN, *y)],
            Shape::Vertical(x) => vec![(*x, f64::NAN)],
            Shape::Text(at, _) => vec![*at],
            Shape::Diagonal => Vec::new(),
        }
    }

    pub(super) fn swatch(&self) -> Swatch {
        match self.shape {
            Shape::Points(_) | Shape::Intervals(_) => Swatch::Marker(self.marker),
            _ if self.dashed => Swatch::Dashes,
            _ => Swatch::Line,
        }
    }

    pub(super) fn draw(&self, canvas: &Canvas, frame: &Frame, colour: Colour) {
        let line = |shares: &[Point], width| {
            for piece in clipped(shares) {
                let pixels: Vec<Point> = piece.into_iter().map(|at| frame.pixel(at)).collect();
                match self.dashed {
                    true => canvas.dashes(&pixels, colour, width),
                    false => canvas.line(&pixels, colour, width),
                }
            }
        };
        let pixel_inside = |at| {
            let (x, y) = frame.shares(at);
            (is_inside(x) && is_inside(y)).then(|| frame.pixel((x, y)))
        };
        let mark = |at| pixel_inside(at).map(|at| canvas.marker(at, self.marker, colour));
        let shares = |points: &[Point]| -> Vec<Point> {
            points.iter().map(|&at| frame.shares(at)).collect()
        };
        match &self.shape {
            Shape::Line(points) => line(&shares(points), self.width),
            Shape::Points(points) => points.iter().for_each(|&at| _ = mark(at)),
            Shape::Intervals(points) => {
                for &(x, y, lower, upper) in points {
                    line(&shares(&[(x, lower), (x, upper)]), 1.4);
                    mark((x, y));
                }
            }
            Shape::Horizontal(y) => line(&[0.0, 1.0].map(|x| (x, frame.y.share(*y))), self.width),
            Shape::Vertical(x) => line(&[0.0, 1.0].map(|y| (frame.x.share(*x), y)), self.width),
            Shape::Diagonal => {
                // In pieces, as it curves when only one axis is logarithmic.
                let values = (0..=32).map(|step| frame.x.value_at(f64::from(step) / 32.0));
                line(
                    &shares(&values.map(|x| (x, x)).collect::<Vec<_>>()),
                    self.width,
                );
            }
            Shape::Text(at, text) => {
                if let Some(at) = pixel_inside(*at) {
                    canvas.text(&fitted(text, 220.0), at, HPos::Center, colour);
                }
            }
        }
    }
}

/// The pieces of a line that lie in the unit square.
pub(super) fn clipped(points: &[Point]) -> Vec<Vec<Point>> {
    let mut pieces: Vec<Vec<Point>> = Vec::new();
    let mut joined = false;
    for pair in points.windows(2) {
        let Some((enter, leave)) = crossing(pair[0], pair[1]) else {
            joined = false;
            continue;
        };
        let ((x0, y0), (x1, y1)) = (pair[0], pair[1]);
        let at = |along: f64| (x0 + along * (x1 - x0), y0 + along * (y1 - y0));
        match pieces.last_mut() {
            Some(piece) if joined => piece.push(at(leave)),
            _ => pieces.push(vec![at(enter), at(leave)]),
        }
        joined = leave == 1.0;
    }
    pieces
}

/// How far along a segment it enters and leaves the unit square (Liang and Barsky's method).
fn crossing(from: Point, to: Point) -> Option<(f64, f64)> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, end) in [(from.0, to.0), (from.1, to.1)] {
        if is_inside(start) && is_inside(end) {
            continue;
        }
        if start == end || start.is_nan() || end.is_nan() {
            return None;
        }
        let (at_zero, at_one) = (-start / (end - start), (1.0 - start) / (end - start));
        enter = enter.max(at_zero.min(at_one));
        leave = leave.min(at_zero.max(at_one));
    }
    (enter <= leave).then_some((enter, leave))
}
