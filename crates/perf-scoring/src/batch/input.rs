//! An input whose shape has been checked, and the reading of it a block of rows at a time.

use std::ops::Range;

use perf_models::Error;

use super::Values;
use crate::Result;

/// Wraps values as an [`Input`] of which one row has `rank` axes.
macro_rules! input {
    ($name:ident, $rank:expr) => {
        $crate::batch::input::Input::new(
            $name,
            $rank,
            concat!("axes of ", stringify!($name)),
            concat!("rows of ", stringify!($name)),
        )?
    };
}
pub(super) use input;

pub(super) struct Input<'a> {
    values: Values<'a>,
    /// Whether there is no axis of rows, so that the values hold for every row.
    shared: bool,
    rows_name: &'static str,
}

impl<'a> Input<'a> {
    pub fn new(
        values: Values<'a>,
        rank: usize,
        axes_name: &'static str,
        rows_name: &'static str,
    ) -> Result<Self> {
        let shared = values.shape().len() == rank;
        if !shared {
            Error::unless_length(axes_name, values.shape().len(), rank + 1)?;
        }
        Ok(Self {
            values,
            shared,
            rows_name,
        })
    }

    /// The number of rows that the inputs agree on, or 1 if all are shared.
    pub fn common_rows(inputs: &[Self]) -> Result<usize> {
        let mut per_row = inputs.iter().filter(|input| !input.shared);
        let rows = per_row.next().map_or(1, |first| first.values.shape()[0]);
        for input in per_row {
            Error::unless_length(input.rows_name, input.values.shape()[0], rows)?;
        }
        Ok(rows)
    }

    /// The values that hold for every row, if there is no axis of rows.
    pub fn shared(&self) -> Option<Vec<f64>> {
        self.shared.then(|| self.values.to_vec())
    }

    pub fn row_shape(&self) -> &[usize] {
        &self.values.shape()[usize::from(!self.shared)..]
    }

    /// The numbers in one row.
    pub fn width(&self) -> usize {
        self.row_shape().iter().product()
    }

    /// The numbers of one row.
    pub fn row(&self, row: usize) -> Vec<f64> {
        let mut numbers = vec![0.0; self.width()];
        let rows = (!self.shared).then_some(row..row + 1);
        self.values.copy_to(rows, &mut numbers);
        numbers
    }

    pub fn reader(&self) -> Reader<'_> {
        let (width, values) = (self.width(), Some(&self.values).filter(|_| !self.shared));
        let rows = values.and_then(Values::as_slice);
        let by_columns = values.filter(|_| rows.is_none() && width > 1);
        Reader {
            input: self,
            width,
            rows,
            columns: by_columns.and_then(Values::columns),
            buffer: Vec::new(),
        }
    }
}

/// Gives rows as `f64`, borrowed where the input already is that.
pub(super) struct Reader<'a> {
    input: &'a Input<'a>,
    width: usize,
    rows: Option<&'a [f64]>,
    columns: Option<Vec<&'a [f64]>>,
    buffer: Vec<f64>,
}

/// Consecutive rows of one input.
#[derive(Clone, Copy)]
pub(super) enum Slab<'a> {
    /// End to end. Rows of one number always come so.
    Rows(&'a [f64]),
    /// Whole columns, and the row to start at.
    Columns(&'a [&'a [f64]], usize),
}

impl<'a> Slab<'a> {
    /// The first column, or all the rows end to end.
    #[inline(always)]
    pub fn flat(self) -> &'a [f64] {
        match self {
            Self::Rows(rows) => rows,
            Self::Columns(columns, start) => &columns[0][start..],
        }
    }
}

impl Reader<'_> {
    pub fn read(&mut self, rows: Range<usize>) -> Slab<'_> {
        let len = rows.len() * self.width;
        if let Some(all) = self.rows {
            return Slab::Rows(&all[rows.start * self.width..][..len]);
        }
        if let Some(columns) = &self.columns {
            return Slab::Columns(columns, rows.start);
        }
        if !self.input.shared {
            self.buffer.resize(len, 0.0);
            self.input.values.copy_to(Some(rows), &mut self.buffer);
        } else if self.buffer.len() < len {
            self.buffer = self.input.values.to_vec().repeat(rows.len());
        }
        Slab::Rows(&self.buffer[..len])
    }
}
