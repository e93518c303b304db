//! Applying a model to the rows of a table.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use ndarray::{Array2, Axis};
use serde::Serialize;

use super::sample::{place_key, select_rows};
use super::{Error, Feature, Model, destination};
use crate::log::{self, Kind, fold};
use crate::table::{BLANK, Chunk, Column, Input, Place, Table, same_text};

/// The most columns of forecasts.
pub const MAX_FORECAST_COLUMNS: usize = 10_000;

/// What was written.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Predictions {
    /// The file.
    pub file: PathBuf,
    /// Its rows: all of the input's.
    pub rows: u64,
    /// The columns added.
    pub columns: Vec<String>,
    /// What their names start with: the prefix asked for, or a numbered one if `kept` is not empty.
    pub prefix: String,
    /// The input's columns that had the names asked for. They are copied like all others.
    pub kept: Vec<String>,
    /// Rows that got no forecast, because a numeric feature is blank.
    pub blank_feature: u64,
    /// Other rows that got none, because they have a level that the model never saw.
    pub unknown_level: u64,
    /// Where the first of those is, and its column and value.
    pub first_unknown: Option<(Place, String, String)>,
    /// Other rows that lack the forecast for some action, which had too few rows like them.
    pub incomplete: u64,
}

/// Writes every row of `input` to `path` as CSV, followed by its forecasts.
///
/// The columns are named by [`Model::column_names`]. A forecast that the model cannot give is blank.
/// If the input has any of those columns, the prefix gets a number, so that `f_` becomes `f2_`.
/// A file at `path` is replaced only if it holds earlier forecasts.
pub fn predict(
    model: &Model,
    input: &Input,
    path: &Path,
    prefix: &str,
) -> Result<Predictions, Error> {
    let table = model.open(input)?;
    destination::check_ending(path)?;
    write(model, None, &table, path, prefix)
}

impl Model {
    /// The forecasts for every row of `input`, in the order of [`column_names`](Self::column_names).
    /// One that the model cannot give is NaN.
    pub fn forecast(&self, input: &Input) -> Result<Array2<f64>, Error> {
        let (table, mut coder) = (self.open(input)?, Coder::new(&self.features));
        let mut columns = coder.columns();
        // Something must be read, for the rows to be counted.
        if columns.is_empty() {
            columns.extend(
                table
                    .columns()
                    .iter()
                    .find(|name| table.position(name).is_ok())
                    .map(Column::label),
            );
        }
        let mut forecasts = Array2::zeros((0, self.forecast_columns()?));
        table.read(&columns, |chunk| {
            let more = self.apply(coder.code(chunk).view())?;
            forecasts
                .append(Axis(0), more.view())
                .expect("the same columns");
            Ok::<_, Error>(())
        })?;
        Ok(forecasts)
    }

    fn forecast_columns(&self) -> Result<usize, Error> {
        match self.actions.len() * self.width() {
            found if found > MAX_FORECAST_COLUMNS => Err(Error::TooManyColumns { found }),
            found => Ok(found),
        }
    }

    fn open(&self, input: &Input) -> Result<Table, Error> {
        if let Some(flaw) = self.flaw() {
            return Err(Error::NotAModel {
                file: "the model".into(),
                reason: flaw.into(),
            });
        }
        let names: Vec<&str> = self
            .features
            .iter()
            .map(|feature| feature.name.as_str())
            .collect();
        Ok(Table::open(input, &names)?)
    }
}

/// The arguments with which `audit` reads these forecasts, on the rows as the fit read them.
pub(super) fn audit_arguments(model: &Model, log: &log::Options, prefix: &str) -> Vec<String> {
    let stem = format!("{prefix}{{action}}");
    let listed = |values: &[String]| (!values.is_empty()).then(|| values.join(","));
    let options = [
        ("--action", Some(model.action.clone())),
        ("--outcome", Some(model.outcome.clone())),
        ("--event", listed(&log.event)),
        ("--missing", listed(&log.missing)),
        ("--count", log.count.clone()),
        ("--weight", log.weight.clone()),
        ("--cluster", log.cluster.clone()),
        (
            "--kind",
            (model.kind != Kind::Binary).then(|| model.kind.to_string()),
        ),
        (
            "--scale",
            (model.kind == Kind::Normal).then(|| format!("sd_{stem}")),
        ),
        (
            "--forecast",
            Some(if model.kind == Kind::Categorical {
                stem + "_{class}"
            } else {
                stem
            }),
        ),
    ];
    let given = options
        .into_iter()
        .filter_map(|(option, value)| Some([option.to_owned(), value?]));
    given
        .flatten()
        .chain(log.exact_labels.then(|| "--exact-labels".into()))
        .collect()
}

/// For each training row, a model that has not seen it.
pub(super) struct HeldOut<'a> {
    pub places: &'a [u64],
    pub folds: Vec<u8>,
    pub models: Vec<Model>,
}

impl HeldOut<'_> {
    /// Replaces the forecasts of the training rows. The others were never fitted to.
    fn replace(
        &self,
        chunk: &Chunk,
        features: &Array2<f64>,
        forecasts: &mut Array2<f64>,
    ) -> Result<(), Error> {
        let key = |row| place_key(chunk.source(), &chunk.place(row));
        let (mut rows, first) = (vec![Vec::new(); self.models.len()], key(0));
        let mut next = self.places.partition_point(|&place| place < first);
        for row in 0..chunk.len() {
            if self.places.get(next) == Some(&key(row)) {
                rows[usize::from(self.folds[next])].push(row);
                next += 1;
            }
        }
        for (model, rows) in self.models.iter().zip(rows) {
            for (own, &row) in model
                .apply(select_rows(features.view(), &rows).view())?
                .rows()
                .into_iter()
                .zip(&rows)
            {
                forecasts.row_mut(row).assign(&own);
            }
        }
        Ok(())
    }
}

pub(super) fn write(
    model: &Model,
    held_out: Option<&HeldOut>,
    table: &Table,
    path: &Path,
    prefix: &str,
) -> Result<Predictions, Error> {
    model.forecast_columns()?;
    let kept = in_table(model, table, prefix);
    let prefix = free_prefix(model, table, prefix);
    destination::check_forecasts(path, table, &prefix)?;
    let columns = model.column_names(&prefix);
    let mut names = HashSet::new();
    if let Some(column) = columns.iter().find(|&column| !names.insert(column)) {
        return Err(Error::SameColumn {
            column: column.clone(),
        });
    }
    let (mut coder, mut with_blanks) = (Coder::new(&model.features), 0);
    let rows = table.write_csv(path, &coder.columns(), &columns, |chunk, out| {
        let features = coder.code(chunk);
        let mut forecasts = model.apply(features.view())?;
        if let Some(held_out) = held_out {
            held_out.replace(chunk, &features, &mut forecasts)?;
        }
        out.iter_mut()
            .zip(&forecasts)
            .for_each(|(slot, &value)| *slot = value);
        with_blanks += out
            .chunks(columns.len())
            .filter(|row| row.iter().any(|value| value.is_nan()))
            .count() as u64;
        Ok::<_, Error>(())
    })?;
    Ok(Predictions {
        file: path.to_owned(),
        rows,
        columns,
        prefix,
        kept,
        blank_feature: coder.blank_feature,
        unknown_level: coder.unknown_level,
        incomplete: with_blanks - coder.blank_feature - coder.unknown_level,
        first_unknown: coder.first_unknown,
    })
}

/// The table's columns that have the names of the model's forecasts.
fn in_table(model: &Model, table: &Table, prefix: &str) -> Vec<String> {
    let names = model.column_names(prefix);
    let is_taken = |own: &&String| names.iter().any(|name| same_text(own.trim(), name.trim()));
    table.columns().iter().filter(is_taken).cloned().collect()
}

/// The first of `f_`, `f2_`, `f3_` and so on that names none of the table's columns. The forecasts in
/// a log are the record of what was deployed, and no fit can make them again.
fn free_prefix(model: &Model, table: &Table, wanted: &str) -> String {
    let (stem, end) = wanted.split_at(wanted.trim_end_matches('_').len());
    let (mut prefix, mut number) = (wanted.to_owned(), 1);
    while !in_table(model, table, &prefix).is_empty() {
        number += 1;
        prefix = format!("{stem}{number}{end}");
    }
    prefix
}

/// Turns a table's cells into a model's coded features, with NaN for what it cannot use.
struct Coder<'a> {
    features: &'a [Feature],
    /// For each feature, its levels by their own spelling, and by the folded one.
    spellings: Vec<(Levels<'a>, Levels<'a>)>,
    /// For each feature, the level of each of the table's labels so far.
    codes: Vec<Vec<f64>>,
    blank_feature: u64,
    unknown_level: u64,
    first_unknown: Option<(Place, String, String)>,
}

type Levels<'a> = HashMap<Cow<'a, str>, usize>;

impl<'a> Coder<'a> {
    fn new(features: &'a [Feature]) -> Self {
        let spellings = |feature: &'a Feature| {
            let levels = || feature.levels.iter().flatten().map(String::as_str);
            (
                levels().map(Cow::from).zip(0..).collect(),
                levels().map(fold).zip(0..).collect(),
            )
        };
        Self {
            features,
            spellings: features.iter().map(spellings).collect(),
            codes: vec![Vec::new(); features.len()],
            blank_feature: 0,
            unknown_level: 0,
            first_unknown: None,
        }
    }

    fn columns(&self) -> Vec<Column> {
        let column = |feature: &Feature| match feature.levels {
            Some(_) => Column::label(&feature.name),
            None => Column::number(&feature.name),
        };
        self.features.iter().map(column).collect()
    }

    fn code(&mut self, chunk: &Chunk) -> Array2<f64> {
        let mut coded = Array2::zeros((chunk.len(), self.features.len()));
        for (index, (feature, codes)) in self.features.iter().zip(&mut self.codes).enumerate() {
            let mut column = coded.column_mut(index);
            if feature.levels.is_none() {
                column.assign(&ndarray::aview1(chunk.numbers(index)));
                continue;
            }
            // An exact spelling wins over one that differs in case, or as 1 and 1.0 do.
            let (exact, folded) = &self.spellings[index];
            let code = |label: &str| {
                exact
                    .get(label)
                    .or_else(|| folded.get(&*fold(label)))
                    .map_or(f64::NAN, |&level| level as f64)
            };
            codes.extend(
                chunk.labels(index)[codes.len()..]
                    .iter()
                    .map(|label| code(label)),
            );
            let blank = code("");
            for (slot, &id) in column.iter_mut().zip(chunk.ids(index)) {
                *slot = if id == BLANK {
                    blank
                } else {
                    codes[id as usize]
                };
            }
        }
        for (row, values) in coded.rows().into_iter().enumerate() {
            let mut lacking = (0..values.len()).filter(|&index| values[index].is_nan());
            if lacking
                .clone()
                .any(|index| self.features[index].levels.is_none())
            {
                self.blank_feature += 1;
            } else if let Some(index) = lacking.next() {
                self.unknown_level += 1;
                self.first_unknown.get_or_insert_with(|| {
                    let label = chunk.labels(index).get(chunk.ids(index)[row] as usize);
                    (
                        chunk.place(row),
                        self.features[index].name.clone(),
                        label.cloned().unwrap_or_default(),
                    )
                });
            }
        }
        coded
    }
}
