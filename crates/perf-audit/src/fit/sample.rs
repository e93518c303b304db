//! The usable rows of a log, held in memory.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView2};
use perf_scoring::decision::Propensities;
use perf_train::Data;
use rand::seq::SliceRandom;

use super::{Error, Feature};
use crate::decisions::propensities;
use crate::log::{self, Accounting, Kind, Log, Rows, fold};
use crate::table::{BLANK, Column, ColumnKind, Place, plain_number};

/// The most levels of one categorical feature.
pub const MAX_FEATURE_LEVELS: usize = 1000;

/// Actions, classes and levels are numbered in an order that does not depend on the rows'.
#[derive(Default)]
pub(crate) struct Sample {
    pub file: String,
    pub features: Vec<Feature>,
    /// Row after row. A categorical feature holds the position of its level.
    pub values: Vec<f64>,
    pub action_names: Vec<String>,
    pub actions: Vec<usize>,
    pub classes: Vec<String>,
    pub outcomes: Vec<f64>,
    /// These are empty where the log has no such column.
    pub counts: Vec<f64>,
    pub weights: Vec<f64>,
    pub propensities: Vec<f64>,
    clusters: Vec<u32>,
    /// The [`place_key`] of each row, if asked for.
    pub places: Vec<u64>,
    pub accounting: Accounting,
}

/// How often each id of a categorical feature occurs, and where it first does.
type Tally = foldhash::HashMap<u32, (f64, Place)>;

impl Sample {
    pub fn read(
        log: &mut Log,
        options: &log::Options,
        features: &[String],
        categorical: &[String],
        keep_places: bool,
    ) -> Result<Self, Error> {
        let (columns, is_forced) = columns(log, features, categorical)?;
        log.add_features(&columns)?;
        let mut sample = Self {
            file: log.table().name().to_owned(),
            ..Self::default()
        };
        let mut tallies = vec![Tally::default(); columns.len()];
        let mut chances = Propensities::default();
        let mut accounting = log.read(|rows| {
            if options.propensity.is_some() {
                propensities::observe(&mut chances, rows)?;
            }
            if keep_places {
                sample
                    .places
                    .extend((0..rows.len()).map(|row| place_key(rows.source(), &rows.place(row))));
            }
            sample.append(rows, &columns, &mut tallies)
        })?;
        if sample.outcomes.is_empty() {
            return Err(Error::NoRows {
                file: sample.file,
                why: why_none(&accounting),
            });
        }

        if let Some(found) = propensities::contradiction(&chances, &accounting) {
            return Err(Error::WrongPropensities {
                file: sample.file,
                why: propensities::refutation(found, &accounting),
            });
        }

        let names = std::mem::take(&mut accounting.names);
        let (action_names, positions) = in_order(names.actions.into_iter().enumerate().collect());
        sample
            .actions
            .iter_mut()
            .for_each(|action| *action = positions[*action]);
        sample.action_names = action_names;
        if options.kind == Kind::Categorical {
            sample.number_classes(names.classes)?;
        }
        for (index, ((column, tally), labels)) in
            columns.iter().zip(tallies).zip(names.features).enumerate()
        {
            let mut levels = None;
            if column.kind() == ColumnKind::Label {
                check_labels(
                    column.name(),
                    &tally,
                    &labels,
                    is_forced[index],
                    options.exact_labels,
                )?;
                levels = Some(sample.number_levels(index, columns.len(), &tally, &labels));
            }
            sample.features.push(Feature {
                name: column.name().to_owned(),
                levels,
            });
        }
        Ok(Self {
            accounting,
            ..sample
        })
    }

    fn append(
        &mut self,
        rows: &Rows,
        columns: &[Column],
        tallies: &mut [Tally],
    ) -> Result<(), Error> {
        self.actions
            .extend(rows.actions().iter().map(|&action| action as usize));
        self.outcomes.extend(rows.outcomes());
        self.counts.extend(
            rows.counts()
                .into_iter()
                .flatten()
                .map(|&count| count as f64),
        );
        self.weights.extend(rows.weights().unwrap_or_default());
        self.propensities
            .extend(rows.propensities().unwrap_or_default());
        self.clusters.extend(rows.clusters().unwrap_or_default());

        let (first, width) = (self.values.len(), columns.len());
        self.values.resize(first + rows.len() * width, 0.0);
        for (index, (column, tally)) in columns.iter().zip(tallies).enumerate() {
            let slots = self.values[first..].iter_mut().skip(index).step_by(width);
            if column.kind() == ColumnKind::Number {
                slots
                    .zip(rows.feature_numbers(index))
                    .for_each(|(slot, &value)| *slot = value);
                continue;
            }
            for (row, (slot, &id)) in slots.zip(rows.feature_ids(index)).enumerate() {
                *slot = id.into();
                let count = rows.counts().map_or(1, |counts| counts[row]);
                tally.entry(id).or_insert_with(|| (0.0, rows.place(row))).0 += count as f64;
                if tally.len() > MAX_FEATURE_LEVELS {
                    check_stray_text(column.name(), tally, &rows.names().features[index])?;
                    let (place, column) = (rows.place(row), column.name().to_owned());
                    return Err(log::Error::TooMany {
                        place,
                        column,
                        what: "levels",
                        limit: MAX_FEATURE_LEVELS,
                    }
                    .into());
                }
            }
        }
        Ok(())
    }

    /// Keeps the classes that occur.
    fn number_classes(&mut self, labels: Vec<String>) -> Result<(), Error> {
        let mut occurs = vec![false; labels.len()];
        self.outcomes
            .iter()
            .for_each(|&class| occurs[class as usize] = true);
        let (classes, positions) = in_order(
            labels
                .into_iter()
                .enumerate()
                .filter(|(id, _)| occurs[*id])
                .collect(),
        );
        self.outcomes
            .iter_mut()
            .for_each(|class| *class = positions[*class as usize] as f64);
        if let [class] = &classes[..] {
            return Err(Error::OneClass {
                class: class.clone(),
            });
        }
        self.classes = classes;
        Ok(())
    }

    /// The commonest level comes first, as the one that the others are compared with.
    fn number_levels(
        &mut self,
        feature: usize,
        width: usize,
        tally: &Tally,
        labels: &[String],
    ) -> Vec<String> {
        let mut ids: Vec<u32> = tally.keys().copied().collect();
        ids.sort_by(|&a, &b| natural_order(label(labels, a), label(labels, b)));
        let commonest = (0..ids.len())
            .rev()
            .max_by(|&a, &b| tally[&ids[a]].0.total_cmp(&tally[&ids[b]].0));
        ids[..=commonest.unwrap_or(0)].rotate_right(1);
        let positions: foldhash::HashMap<u32, usize> = ids.iter().copied().zip(0..).collect();
        for value in self.values.iter_mut().skip(feature).step_by(width) {
            *value = positions[&(*value as u32)] as f64;
        }
        ids.into_iter()
            .map(|id| label(labels, id).to_owned())
            .collect()
    }

    /// Renumbers the actions without those that have no row, and returns these.
    pub fn drop_actions_without_rows(&mut self) -> Vec<String> {
        let mut occurs = vec![false; self.action_names.len()];
        self.actions
            .iter()
            .for_each(|&action| occurs[action] = true);
        let names = std::mem::take(&mut self.action_names)
            .into_iter()
            .enumerate();
        let (kept, dropped): (Vec<_>, Vec<_>) = names.partition(|(action, _)| occurs[*action]);
        let (names, positions) = in_order(kept);
        self.actions
            .iter_mut()
            .for_each(|action| *action = positions[*action]);
        self.action_names = names;
        dropped.into_iter().map(|(_, name)| name).collect()
    }

    /// Writes each row out as often as its count says.
    pub fn repeat_counted_rows(&mut self) {
        fn repeat<T: Copy>(values: &mut Vec<T>, counts: &[f64]) {
            let rows = values
                .chunks((values.len() / counts.len()).max(1))
                .zip(counts);
            *values = rows
                .flat_map(|(row, &count)| row.repeat(count as usize))
                .collect();
        }
        let counts = std::mem::take(&mut self.counts);
        for values in [
            &mut self.values,
            &mut self.outcomes,
            &mut self.weights,
            &mut self.propensities,
        ] {
            repeat(values, &counts);
        }
        repeat(&mut self.actions, &counts);
        repeat(&mut self.clusters, &counts);
    }

    pub fn rows(&self) -> usize {
        self.outcomes.len()
    }

    pub fn matrix(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.rows(), self.features.len()), &self.values)
            .expect("a value for each row and feature")
    }

    /// The rows as the trainer takes them, with nothing copied.
    pub fn data(&self) -> Result<Data<'_>, perf_train::Error> {
        let mut data = Data::new(&self.outcomes)?
            .with_actions(&self.actions, self.action_names.len())?
            .with_features(self.matrix())?;
        if !self.counts.is_empty() {
            data = data.with_counts(&self.counts)?;
        }
        if !self.weights.is_empty() {
            data = data.with_weights(&self.weights)?;
        }
        if !self.propensities.is_empty() {
            data = data.with_propensities(&self.propensities)?;
        }
        Ok(data)
    }

    /// Deals the rows, or else their clusters, into folds of equal size.
    pub fn folds(&self, folds: usize, seed: u64) -> Result<Vec<u8>, Error> {
        let mut clusters = self.clusters.clone();
        clusters.sort_unstable();
        clusters.dedup();
        let (found, units) = if clusters.is_empty() {
            (self.rows(), "rows")
        } else {
            (clusters.len(), "clusters")
        };
        if found < folds {
            return Err(Error::TooFewForFolds {
                folds,
                found,
                units,
            });
        }
        let mut dealt: Vec<u8> = (0..found).map(|unit| (unit % folds) as u8).collect();
        dealt.shuffle(&mut perf_models::seeded(seed));
        if clusters.is_empty() {
            return Ok(dealt);
        }
        Ok(self
            .clusters
            .iter()
            .map(|id| dealt[clusters.partition_point(|other| other < id)])
            .collect())
    }
}

/// A copy of some rows. ndarray's `select` takes several times as long over short ones.
pub(crate) fn select_rows(matrix: ArrayView2<'_, f64>, rows: &[usize]) -> Array2<f64> {
    let shape = (rows.len(), matrix.ncols());
    Array2::from_shape_fn(shape, |(row, column)| matrix[[rows[row], column]])
}

/// A number that grows with the position of a row in the input.
pub(super) fn place_key(source: usize, place: &Place) -> u64 {
    let (Place::Line { line: number, .. } | Place::Row { row: number, .. }) = place;
    (source as u64) << 40 | number
}

/// The columns to read, and whether each was declared categorical.
fn columns(
    log: &Log,
    features: &[String],
    categorical: &[String],
) -> Result<(Vec<Column>, Vec<bool>), Error> {
    let table = log.table();
    let positions = |names: &[String]| -> Result<Vec<usize>, Error> {
        names.iter().map(|name| Ok(table.position(name)?)).collect()
    };
    let (of_features, of_categorical) = (positions(features)?, positions(categorical)?);
    let mut columns = Vec::new();
    for (name, position) in features.iter().zip(&of_features) {
        let is_forced = of_categorical.contains(position);
        columns.push(
            match is_forced || table.column_kind(name)? == ColumnKind::Label {
                true => (Column::label(name), is_forced),
                false => (Column::number(name), false),
            },
        );
    }
    for (name, position) in categorical.iter().zip(&of_categorical) {
        if !of_features.contains(position) {
            columns.push((Column::label(name), true));
        }
    }
    Ok(columns.into_iter().unzip())
}

fn label(labels: &[String], id: u32) -> &str {
    if id == BLANK {
        ""
    } else {
        &labels[id as usize]
    }
}

fn check_labels(
    column: &str,
    tally: &Tally,
    labels: &[String],
    is_forced: bool,
    exact: bool,
) -> Result<(), Error> {
    if !is_forced {
        check_stray_text(column, tally, labels)?;
    }
    let mut ids: Vec<u32> = tally.keys().copied().filter(|_| !exact).collect();
    ids.sort_unstable();
    let mut seen = HashMap::new();
    for id in ids {
        if let Some(earlier) = seen.insert(fold(label(labels, id)), id) {
            let (value, earlier) = (
                label(labels, id).to_owned(),
                label(labels, earlier).to_owned(),
            );
            return Err(log::Error::Twins {
                place: tally[&id].1.clone(),
                column: column.to_owned(),
                value,
                earlier: earlier.into(),
            }
            .into());
        }
    }
    Ok(())
}

/// One slip in a column of numbers must not turn each number into a category.
fn check_stray_text(column: &str, tally: &Tally, labels: &[String]) -> Result<(), Error> {
    let ids = tally.keys().copied().filter(|&id| id != BLANK);
    let (numbers, texts): (Vec<u32>, Vec<u32>) = ids.partition(|&id| {
        let label = label(labels, id);
        plain_number(label).is_some() || label.bytes().all(|byte| byte.is_ascii_digit())
    });
    match texts.iter().min() {
        Some(&id) if numbers.len() > texts.len() => Err(Error::StrayText {
            place: tally[&id].1.clone(),
            column: column.to_owned(),
            value: label(labels, id).to_owned(),
        }),
        _ => Ok(()),
    }
}

/// Sorts labels, and gives the new position of each id.
fn in_order(mut labels: Vec<(usize, String)>) -> (Vec<String>, Vec<usize>) {
    let mut positions = vec![0; labels.last().map_or(0, |(id, _)| id + 1)];
    labels.sort_by(|a, b| natural_order(&a.1, &b.1));
    for (position, (id, _)) in labels.iter().enumerate() {
        positions[*id] = position;
    }
    (
        labels.into_iter().map(|(_, label)| label).collect(),
        positions,
    )
}

/// Numbers by value, then words whatever their case.
fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    let number = |label| plain_number(label).unwrap_or(f64::INFINITY);
    (number(a).total_cmp(&number(b))).then_with(|| (fold(a), a).cmp(&(fold(b), b)))
}

fn why_none(accounting: &Accounting) -> String {
    let reasons: Vec<String> = (accounting.left_out.iter())
        .map(|left_out| format!("{} with {}", left_out.rows, left_out.reason.describe()))
        .collect();
    if reasons.is_empty() {
        "it has no rows".into()
    } else {
        reasons.join(", ")
    }
}
