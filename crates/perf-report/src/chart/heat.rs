//! A surface over two axes, as bands of colour.

use plotters::style::text_anchor::HPos;

use super::axis::Scale;
use super::canvas::{Canvas, WIDTH, fitted};
use super::plot::{Frame, widest};
use super::{Axis, Colour};

/// Few enough for the edges between them to read as contours.
const BANDS: usize = 16;

/// Values on an even grid, darker where higher. See [`Plot::heat`](super::Plot::heat).
#[derive(Clone, Debug)]
pub(crate) struct Heat {
    key: Axis,
    pub(super) x: [f64; 2],
    pub(super) y: [f64; 2],
    rows: Vec<Vec<f64>>,
}

impl Heat {
    /// Cells that tile the ranges `x` and `y`. `rows[0][0]` is at the start of both, a row runs
    /// along x, and NaN is left blank. `key` titles the colours and may fix their range.
    pub(crate) fn new(key: Axis, x: [f64; 2], y: [f64; 2], rows: Vec<Vec<f64>>) -> Self {
        Self { key, x, y, rows }
    }

    fn scale(&self) -> Scale<'_> {
        self.key.scale(std::iter::empty(), &self.rows.concat())
    }

    pub(super) fn key_width(&self) -> f64 {
        36.0 + widest(&self.scale().ticks(6))
    }

    pub(super) fn draw(&self, canvas: &Canvas, frame: &Frame, title_y: f64) {
        let scale = self.scale();
        let band = |&value: &f64| {
            let band = (scale.share(value) * BANDS as f64) as usize;
            (!value.is_nan()).then_some(band.min(BANDS - 1))
        };
        for (row, values) in self.rows.iter().enumerate() {
            let corner = |column: usize, row: usize| {
                let x = between(self.x, column as f64, values.len());
                frame.pixel(frame.shares((x, between(self.y, row as f64, self.rows.len()))))
            };
            let mut column = 0;
            // One rectangle for each run of a colour keeps the file small.
            for run in values.chunk_by(|a, b| band(a) == band(b)) {
                let (from, to) = (corner(column, row), corner(column + run.len(), row + 1));
                column += run.len();
                if let Some(band) = band(&run[0]).filter(|_| (from.0 + from.1).is_finite()) {
                    // Later cells cover the overlap, which hides the seams of anti-aliasing.
                    let to = ((to.0 + 1.0).min(frame.right), (to.1 - 1.0).max(frame.top));
                    canvas.rectangle(from, to, colour(band));
                }
            }
        }

        let left = frame.right + 16.0;
        let height = |share: f64| frame.pixel((0.0, share)).1;
        for band in 0..BANDS {
            let bottom = height(band as f64 / BANDS as f64);
            canvas.rectangle((left, frame.top), (left + 12.0, bottom), colour(band));
        }
        for (share, label) in scale.ticks(6) {
            canvas.text(
                &label,
                (left + 17.0, height(share)),
                HPos::Left,
                Colour::SOFT,
            );
        }
        let title = fitted(&self.key.title, WIDTH / 2.0);
        canvas.text(&title, (WIDTH - 2.0, title_y), HPos::Right, Colour::SOFT);
    }
}

fn between([start, end]: [f64; 2], step: f64, steps: usize) -> f64 {
    start + (end - start) * step / steps as f64
}

fn colour(band: usize) -> Colour {
    Colour::ramp(band as f64 / (BANDS - 1) as f64)
}
