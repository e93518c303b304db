//! Tables of text, with aligned columns.

use std::fmt::Display;

use super::Tone;
use crate::format::{plural, shortened, visible};

/// A label as long as a whole file would otherwise fill the screen.
const LONGEST_CELL: usize = 500;

/// A table: name the columns, then add rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub(super) columns: Vec<Column>,
    pub(super) rows: Vec<Vec<Cell>>,
    pub(super) terminal_rows: Option<usize>,
    pub(super) page_rows: Option<usize>,
    sentence_column: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub heading: String,
    pub right: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub text: String,
    pub tone: Option<Tone>,
}

impl Table {
    /// A table with no columns yet.
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// Adds a column of words. A table whose headings are all empty has no header.
    #[must_use]
    pub(crate) fn left(self, heading: impl Display) -> Self {
        self.column(visible(heading), false)
    }

    /// Adds the table's column of sentences, which unlike labels may name options.
    #[must_use]
    pub(crate) fn sentences(mut self, heading: impl Display) -> Self {
        self.sentence_column = Some(self.columns.len());
        self.left(heading)
    }

    /// Adds a column of numbers.
    #[must_use]
    pub(crate) fn right(self, heading: impl Display) -> Self {
        self.column(visible(heading), true)
    }

    /// Shows only the first rows in the terminal, and says how many more there are.
    #[must_use]
    pub(crate) fn terminal_rows(mut self, most: usize) -> Self {
        self.terminal_rows = Some(most);
        self
    }

    /// Shows only the first rows on the page, and says how many more there are.
    #[must_use]
    pub(crate) fn page_rows(mut self, most: usize) -> Self {
        self.page_rows = Some(most);
        self
    }

    /// Adds a row. Cells that it lacks are blank.
    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item: Display>) -> &mut Self {
        let cell = |text| Cell {
            text: shortened(&visible(text), LONGEST_CELL),
            tone: None,
        };
        let mut row: Vec<Cell> = cells.into_iter().map(cell).collect();
        row.resize(row.len().max(self.columns.len()), Cell::default());
        self.rows.push(row);
        self
    }

    /// Colours a cell of the latest row on the page. The first column is 0.
    pub(crate) fn tone(&mut self, column: usize, tone: Tone) -> &mut Self {
        if let Some(cell) = self.rows.last_mut().and_then(|row| row.get_mut(column)) {
            cell.tone = Some(tone);
        }
        self
    }

    fn column(mut self, heading: String, right: bool) -> Self {
        let heading = shortened(&heading, LONGEST_CELL);
        self.columns.push(Column { heading, right });
        self
    }

    pub(super) fn sentences_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let column = self.sentence_column;
        (self.rows.iter_mut()).filter_map(move |row| Some(&mut row.get_mut(column?)?.text))
    }

    pub(super) fn has_header(&self) -> bool {
        self.columns.iter().any(|column| !column.heading.is_empty())
    }

    pub(super) fn is_right(&self, column: usize) -> bool {
        self.columns.get(column).is_some_and(|column| column.right)
    }

    /// The rows within a cap, and a line about the others.
    pub(super) fn capped(&self, most: Option<usize>) -> (&[Vec<Cell>], Option<String>) {
        let shown = most.unwrap_or(usize::MAX).min(self.rows.len());
        let more = (self.rows.len() - shown) as u64;
        let remark = (more > 0).then(|| format!("… and {}", plural(more, "more row")));
        (&self.rows[..shown], remark)
    }
}
