//! The key above a chart.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, LINE, Point, WIDTH, fitted, text_width};
use super::{Colour, Marker};

const SWATCH_WIDTH: f64 = 18.0;
const ROW_HEIGHT: f64 = LINE + 3.0;
const MAX_ENTRIES: usize = 12;

#[derive(Clone, Copy)]
pub(super) enum Swatch {
    Line,
    Dashes,
    Area,
    Marker(Marker),
}

/// Entries that flow from left to right, and then onto further rows.
#[derive(Default)]
pub(super) struct Legend {
    entries: Vec<(Point, String, Swatch, Colour)>,
    next: Point,
}

impl Legend {
    /// Adds an entry, unless its label is empty or already there.
    pub fn add(&mut self, label: &str, swatch: Swatch, colour: Colour) {
        let label = match self.entries.len() {
            ..MAX_ENTRIES => fitted(label, WIDTH - 2.0 * SWATCH_WIDTH),
            _ => "and others".into(),
        };
        if label.is_empty() || self.entries.iter().any(|entry| entry.1 == label) {
            return;
        }
        let width = SWATCH_WIDTH + 5.0 + text_width(&label);
        if self.next.0 + width > WIDTH {
            self.next = (0.0, self.next.1 + ROW_HEIGHT);
        }
        self.entries.push((self.next, label, swatch, colour));
        self.next.0 += width + 8.0;
    }

    pub fn height(&self) -> f64 {
        match self.entries.is_empty() {
            true => 0.0,
            false => self.next.1 + ROW_HEIGHT + 5.0,
        }
    }

    pub fn draw(&self, canvas: &Canvas) {
        for &((left, top), ref label, swatch, colour) in &self.entries {
            let (left, right, y) = (left + 2.0, left + SWATCH_WIDTH, top + ROW_HEIGHT / 2.0);
            let (above, below) = (y - 5.0, y + 5.0);
            let block = [(left, above), (right, above), (right, below), (left, below)];
            match swatch {
                Swatch::Line => canvas.line(&[(left, y), (right, y)], colour, 2.2),
                Swatch::Dashes => canvas.dashes(&[(left, y), (right, y)], colour, 1.6),
                Swatch::Area => canvas.polygon(&block, colour, 1.0),
                Swatch::Marker(marker) => canvas.marker(((left + right) / 2.0, y), marker, colour),
            }
            canvas.text(label, (right + 5.0, y), HPos::Left, Colour::INK);
        }
    }
}
