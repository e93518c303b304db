//! Charts with one labelled row for each thing compared.

use std::fmt::Display;

use plotters::style::text_anchor::HPos;

use super::axis::{Scale, is_inside};
use super::canvas::{self, Canvas, LINE, WIDTH, fitted, text_width};
use super::legend::{Legend, Swatch};
use super::plot::{X_AXIS_HEIGHT, draw_x_axis};
use super::{Axis, Chart, Colour, Marker};
use crate::format::{thousands, visible};

const ROW_HEIGHT: f64 = 32.0;
const WIDEST_LABEL: f64 = 160.0;
const MAX_ROWS: usize = 40;

/// Horizontal bars, stacked bars, or dots with intervals, from the top down.
///
/// The first 40 rows are drawn, and a last line counts the others.
#[derive(Clone, Debug)]
pub(crate) struct Rows {
    axis: Axis,
    rows: Vec<(String, Mark)>,
    keys: Vec<(String, Colour)>,
    references: Vec<(f64, String)>,
}

#[derive(Clone, Debug)]
enum Mark {
    /// The start, end and colour of each part.
    Bars(Vec<(f64, f64, Colour)>),
    /// The estimate, then the lower and upper bounds.
    Interval([f64; 3], Colour),
}

impl Rows {
    /// A chart with no rows yet.
    pub(crate) fn new(axis: Axis) -> Self {
        Self {
            axis,
            rows: Vec::new(),
            keys: Vec::new(),
            references: Vec::new(),
        }
    }

    /// Adds a bar from 0 to `value`.
    pub(crate) fn bar(
        &mut self,
        label: impl Display,
        value: f64,
        colour: impl Into<Colour>,
    ) -> &mut Self {
        self.push(label, Mark::Bars(vec![(0.0, value, colour.into())]))
    }

    /// Adds a bar of several parts, in the colours of the [keys](Self::key) given so far.
    /// Negative parts stack to the left of 0.
    pub(crate) fn stack(
        &mut self,
        label: impl Display,
        parts: impl IntoIterator<Item = f64>,
    ) -> &mut Self {
        let (mut left, mut right) = (0.0, 0.0);
        let known = (parts.into_iter().enumerate()).filter(|(_, part)| !part.is_nan());
        let bars = known.map(|(index, part)| {
            let end = if part < 0.0 { &mut left } else { &mut right };
            let start = std::mem::replace(end, *end + part);
            let colour = (self.keys.get(index)).map_or(Colour::series(index), |key| key.1);
            (start, *end, colour)
        });
        let mark = Mark::Bars(bars.collect());
        self.push(label, mark)
    }

    /// Adds a dot at `estimate` on a line from `lower` to `upper`.
    pub(crate) fn interval(
        &mut self,
        label: impl Display,
        estimate: f64,
        lower: f64,
        upper: f64,
        colour: impl Into<Colour>,
    ) -> &mut Self {
        self.push(
            label,
            Mark::Interval([estimate, lower, upper], colour.into()),
        )
    }

    /// Says in the legend what a colour means.
    pub(crate) fn key(&mut self, label: impl Display, colour: impl Into<Colour>) -> &mut Self {
        self.keys.push((label.to_string(), colour.into()));
        self
    }

    /// Adds a dashed line through every row, named in the legend unless `label` is empty.
    pub(crate) fn reference(&mut self, value: f64, label: impl Display) -> &mut Self {
        self.references.push((value, label.to_string()));
        self
    }

    fn push(&mut self, label: impl Display, mark: Mark) -> &mut Self {
        self.rows.push((visible(label), mark));
        self
    }

    fn scale(&self, rows: &[(String, Mark)]) -> Scale<'_> {
        let marks = rows.iter().flat_map(|(_, mark)| match mark {
            Mark::Bars(parts) => parts.iter().map(|part| part.1).collect(),
            Mark::Interval(values, _) => values.to_vec(),
        });
        let references = self.references.iter().map(|reference| reference.0);
        let has_bars = rows.iter().any(|(_, mark)| matches!(mark, Mark::Bars(_)));
        let origin: &[f64] = if has_bars { &[0.0] } else { &[] };
        self.axis.scale(marks.chain(references), origin)
    }
}

impl Chart for Rows {
    fn to_svg(&self) -> String {
        let (rows, others) = self.rows.split_at(self.rows.len().min(MAX_ROWS));
        let mut labels: Vec<Vec<String>> = rows.iter().map(|row| label_lines(&row.0)).collect();
        if !others.is_empty() {
            labels.push(vec![format!("and {} more", thousands(others.len() as u64))]);
        }
        let reference_colour = |index: usize| [Colour::INK, Colour::GREY][index % 2];
        let mut legend = Legend::default();
        for (label, colour) in &self.keys {
            legend.add(label, Swatch::Area, *colour);
        }
        for (index, (_, label)) in self.references.iter().enumerate() {
            legend.add(label, Swatch::Dashes, reference_colour(index));
        }

        let widths = labels.iter().flatten().map(|line| text_width(line));
        let (left, right) = (16.0 + widths.fold(0.0, f64::max), WIDTH - 20.0);
        let top = legend.height() + 4.0;
        let bottom = top + ROW_HEIGHT * labels.len().max(1) as f64;
        let middle = |row: usize| top + ROW_HEIGHT * (row as f64 + 0.5);
        let scale = self.scale(rows);
        let x = |value| left + scale.share(value).clamp(0.0, 1.0) * (right - left);

        canvas::svg(bottom + X_AXIS_HEIGHT, |canvas| {
            legend.draw(canvas);
            draw_x_axis(
                canvas,
                &scale,
                &self.axis.title,
                [(left, top), (right, bottom)],
            );
            for (row, lines) in labels.iter().enumerate() {
                for (index, line) in lines.iter().enumerate() {
                    let offset = (LINE - 2.0) * (index as f64 - (lines.len() - 1) as f64 / 2.0);
                    canvas.text(
                        line,
                        (left - 10.0, middle(row) + offset),
                        HPos::Right,
                        Colour::INK,
                    );
                }
            }
            for (row, (_, mark)) in rows.iter().enumerate() {
                mark.draw(canvas, &scale, x, middle(row));
            }
            for (index, &(value, _)) in self.references.iter().enumerate() {
                if is_inside(scale.share(value)) {
                    let ends = [(x(value), top), (x(value), bottom)];
                    canvas.dashes(&ends, reference_colour(index), 1.4);
                }
            }
        })
    }
}

impl Mark {
    fn draw(&self, canvas: &Canvas, scale: &Scale, x: impl Fn(f64) -> f64, y: f64) {
        match *self {
            Self::Bars(ref parts) => {
                for &(start, end, colour) in parts.iter().filter(|part| !part.1.is_nan()) {
                    canvas.rectangle((x(start), y - 9.0), (x(end), y + 9.0), colour);
                }
            }
            Self::Interval([estimate, lower, upper], colour) => {
                if !lower.is_nan() && !upper.is_nan() {
                    canvas.line(&[(x(lower), y), (x(upper), y)], colour, 2.2);
                }
                if is_inside(scale.share(estimate)) {
                    canvas.marker((x(estimate), y), Marker::Dot, colour);
                }
            }
        }
    }
}

/// A label on one line, or on two if it is long.
fn label_lines(label: &str) -> Vec<String> {
    let lines = textwrap::wrap(label, (WIDEST_LABEL / text_width("x")) as usize);
    match lines.as_slice() {
        [first, _, ..] => {
            let rest = label.strip_prefix(first.as_ref()).unwrap_or(label);
            vec![first.to_string(), fitted(rest.trim_start(), WIDEST_LABEL)]
        }
        _ => vec![label.to_owned()],
    }
}
