//! Charts of y against x.

use plotters::style::text_anchor::HPos;

use super::axis::Scale;
use super::canvas::{self, Canvas, LINE, Point, WIDTH, fitted, text_width};
use super::legend::Legend;
use super::{Axis, Chart, Colour, Heat, Series};

/// Lines, points and intervals against two axes, perhaps over a heat map.
///
/// ```
/// use perf_report::chart::{Axis, Chart, Plot, Series};
///
/// let score = |f: f64| -(f - 0.25).powi(2) - 0.1875;
/// let curve = (0..=100).map(|step| f64::from(step) / 100.0).map(|f| (f, score(f)));
/// let mut plot = Plot::new(Axis::new("Forecast"), Axis::new("Expected score"));
/// plot.add(Series::line(curve).label("Brier"));
/// plot.add(Series::horizontal(score(0.25)).label("Truth"));
/// assert!(plot.to_svg().starts_with("<svg"));
/// ```
#[derive(Clone, Debug)]
pub struct Plot {
    x: Axis,
    y: Axis,
    heat: Option<Heat>,
    series: Vec<(Series, Colour)>,
    colours_used: usize,
}

/// The rectangle between the axes.
pub(super) struct Frame<'a> {
    pub x: Scale<'a>,
    pub y: Scale<'a>,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Plot {
    /// An empty plot.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self {
            x,
            y,
            heat: None,
            series: Vec::new(),
            colours_used: 0,
        }
    }

    /// Draws a series over those added before it.
    pub fn add(&mut self, series: Series) -> &mut Self {
        let namesake = (self.series.iter())
            .find(|(other, _)| !other.label.is_empty() && other.label == series.label);
        let colour = series.colour.or(namesake.map(|(_, colour)| *colour));
        let colour = colour.unwrap_or_else(|| {
            self.colours_used += 1;
            Colour::series(self.colours_used - 1)
        });
        self.series.push((series, colour));
        self
    }

    /// Draws a heat map under every series, with its key beside the plot.
    pub(crate) fn heat(&mut self, heat: Heat) -> &mut Self {
        self.heat = Some(heat);
        self
    }

    fn frame(&self, top: f64) -> Frame<'_> {
        let reach: Vec<Point> =
            (self.series.iter().flat_map(|(series, _)| series.reach())).collect();
        let heat = self.heat.as_ref();
        let x_ends = heat.map_or(&[][..], |heat| &heat.x);
        let y_ends = heat.map_or(&[][..], |heat| &heat.y);
        let x = self.x.scale(reach.iter().map(|at| at.0), x_ends);
        let y = self.y.scale(reach.iter().map(|at| at.1), y_ends);
        let left = 14.0 + widest(&y.ticks(6));
        let right = WIDTH - heat.map_or(20.0, Heat::key_width);
        let bottom = top + if heat.is_some() { 310.0 } else { 240.0 };
        Frame {
            x,
            y,
            left,
            right,
            top,
            bottom,
        }
    }
}

impl Chart for Plot {
    fn to_svg(&self) -> String {
        let mut legend = Legend::default();
        for (series, colour) in &self.series {
            legend.add(&series.label, series.swatch(), *colour);
        }
        let frame = self.frame(legend.height() + LINE + 14.0);
        canvas::svg(frame.bottom + X_AXIS_HEIGHT, |canvas| {
            legend.draw(canvas);
            let title_y = legend.height() + LINE / 2.0 + 2.0;
            let room = if self.heat.is_some() {
                WIDTH / 2.0
            } else {
                WIDTH
            };
            let title = fitted(&self.y.title, room);
            canvas.text(&title, (2.0, title_y), HPos::Left, Colour::SOFT);
            for (share, label) in frame.y.ticks(6) {
                let (left, y) = frame.pixel((0.0, share));
                canvas.line(&[(left, y), (frame.right, y)], Colour::GRID, 1.0);
                canvas.text(&label, (left - 7.0, y), HPos::Right, Colour::SOFT);
            }
            let corners = [(frame.left, frame.top), (frame.right, frame.bottom)];
            draw_x_axis(canvas, &frame.x, &self.x.title, corners);
            if let Some(heat) = &self.heat {
                heat.draw(canvas, &frame, title_y);
            }
            for (series, colour) in &self.series {
                series.draw(canvas, &frame, *colour);
            }
        })
    }
}

impl Frame<'_> {
    pub fn shares(&self, (x, y): Point) -> Point {
        (self.x.share(x), self.y.share(y))
    }

    /// The pixel at these shares of the axes, or the nearest one in the frame.
    pub fn pixel(&self, (x, y): Point) -> Point {
        (
            self.left + x.clamp(0.0, 1.0) * (self.right - self.left),
            self.bottom - y.clamp(0.0, 1.0) * (self.bottom - self.top),
        )
    }
}

/// The room that [`draw_x_axis`] needs under its rectangle.
pub(super) const X_AXIS_HEIGHT: f64 = 2.0 * LINE + 14.0;

/// Draws grid lines across a rectangle, and the axis along its bottom.
pub(super) fn draw_x_axis(canvas: &Canvas, scale: &Scale, title: &str, corners: [Point; 2]) {
    let [(left, top), (right, bottom)] = corners;
    for (share, label) in scale.ticks_across(right - left) {
        let x = left + share * (right - left);
        canvas.line(&[(x, top), (x, bottom)], Colour::GRID, 1.0);
        canvas.line(&[(x, bottom), (x, bottom + 4.0)], Colour::GREY, 1.0);
        canvas.text(
            &label,
            (on_canvas(x, &label), bottom + 14.0),
            HPos::Center,
            Colour::SOFT,
        );
    }
    canvas.line(&[(left, bottom), (right, bottom)], Colour::GREY, 1.0);
    let title = fitted(title, WIDTH);
    let at = (
        on_canvas((left + right) / 2.0, &title),
        bottom + LINE + 18.0,
    );
    canvas.text(&title, at, HPos::Center, Colour::SOFT);
}

/// The nearest centre to `x` at which all of `text` shows.
fn on_canvas(x: f64, text: &str) -> f64 {
    let half = text_width(text) / 2.0;
    x.max(half).min(WIDTH - half)
}

pub(super) fn widest(ticks: &[(f64, String)]) -> f64 {
    (ticks.iter().map(|(_, label)| text_width(label))).fold(0.0, f64::max)
}
