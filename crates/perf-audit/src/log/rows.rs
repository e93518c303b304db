//! Valid rows, as flat slices.

use std::borrow::Cow;

use perf_scoring::estimate::Row;

use super::Error;
use crate::table::{Chunk, Place};

/// Consecutive valid rows of a log. It may have none, if all of a chunk was left out.
pub struct Rows<'a> {
    pub(super) chunk: &'a Chunk<'a>,
    pub(super) names: &'a Names,
    /// The row of the chunk that each row is, unless they are all here.
    pub(super) positions: Option<Vec<u32>>,
    pub(super) dimensions: usize,
    pub(super) actions: Cow<'a, [u32]>,
    pub(super) groups: Cow<'a, [u32]>,
    pub(super) outcomes: Cow<'a, [f64]>,
    pub(super) forecasts: Vec<Forecasts<'a>>,
    pub(super) counts: Option<Cow<'a, [u64]>>,
    pub(super) weights: Option<Cow<'a, [f64]>>,
    pub(super) propensities: Option<Cow<'a, [f64]>>,
    pub(super) clusters: Option<Cow<'a, [u32]>>,
    pub(super) versions: Option<Cow<'a, [u32]>>,
    pub(super) features: Vec<Feature<'a>>,
    pub(super) missing_outcomes: Option<Box<Rows<'a>>>,
}

pub(super) struct Forecasts<'a> {
    pub width: usize,
    pub taken: Cow<'a, [f64]>,
    /// With the numbers in a row, or 0 if all rows share them.
    pub every: Option<(Cow<'a, [f64]>, usize)>,
}

/// One of the two is empty.
pub(super) struct Feature<'a> {
    pub numbers: Cow<'a, [f64]>,
    pub ids: Cow<'a, [u32]>,
}

/// The labels behind the ids of a log. The lists may name what no used row has.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Names {
    /// Each action.
    pub actions: Vec<String>,
    /// Each group's label in each of the `by` columns, empty for a blank. Without such columns
    /// there is one group, with no labels.
    pub groups: Vec<Vec<String>>,
    /// Each class of a categorical outcome.
    pub classes: Vec<String>,
    /// Each model version.
    pub versions: Vec<String>,
    /// The labels of each feature. A numeric one has none.
    pub features: Vec<Vec<String>>,
}

/// The forecasts for every action, taken or not.
#[derive(Debug, Clone, Copy)]
pub struct EveryAction<'a> {
    values: &'a [f64],
    stride: usize,
}

impl<'a> EveryAction<'a> {
    /// One forecast after another, in order of the actions' ids. A blank one is all NaN.
    pub fn row(&self, row: usize) -> &'a [f64] {
        match self.stride {
            0 => self.values,
            stride => &self.values[row * stride..][..stride],
        }
    }
}

impl<'a> Rows<'a> {
    /// The number of rows, not summing counts.
    pub fn len(&self) -> usize {
        self.actions.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.actions.is_empty()
    }

    /// The labels behind the ids.
    pub fn names(&self) -> &'a Names {
        self.names
    }

    /// The id of the action taken.
    pub fn actions(&self) -> &[u32] {
        &self.actions
    }

    /// The id of the combination of the `by` columns.
    pub fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// [`Shape::dimensions`](super::Shape::dimensions) numbers a row. A binary outcome is 0 or 1,
    /// and a categorical one is the position of its class.
    pub fn outcomes(&self) -> &[f64] {
        &self.outcomes
    }

    /// The forecast for the action taken: [`Shape::width`](super::Shape::width) numbers a row.
    pub fn forecasts(&self) -> &[f64] {
        self.forecasts
            .first()
            .map_or(&[], |forecasts| &forecasts.taken)
    }

    /// The second forecast for the action taken.
    pub fn versus(&self) -> Option<&[f64]> {
        self.forecasts.get(1).map(|forecasts| &*forecasts.taken)
    }

    /// The forecasts for every action, if the log has them.
    pub fn every_action(&self) -> Option<EveryAction<'_>> {
        self.forecasts.first()?.every_action()
    }

    /// The second forecasts for every action, if the log has them.
    pub fn versus_every_action(&self) -> Option<EveryAction<'_>> {
        self.forecasts.get(1)?.every_action()
    }

    /// How many identical rows each stands for: at least 1.
    pub fn counts(&self) -> Option<&[u64]> {
        self.counts.as_deref()
    }

    /// How many identical rows one of them stands for.
    #[inline(always)]
    pub fn count(&self, row: usize) -> u64 {
        self.counts().map_or(1, |counts| counts[row])
    }

    /// The weights, which are above 0.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The probability of the action taken, which is above 0. A blank is NaN, if the log keeps such rows.
    pub fn propensities(&self) -> Option<&[f64]> {
        self.propensities.as_deref()
    }

    /// Each row that has a propensity, with it.
    pub fn with_propensity(&self) -> impl Iterator<Item = (usize, f64)> {
        let all = self.propensities().unwrap_or_default().iter().copied();
        all.enumerate()
            .filter(|(_, propensity)| !propensity.is_nan())
    }

    /// Dense ids of clusters.
    pub fn clusters(&self) -> Option<&[u32]> {
        self.clusters.as_deref()
    }

    /// Where one row belongs, and how much it counts.
    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> Row {
        Row {
            action: self.actions()[index],
            group: self.groups()[index],
            cluster: self.clusters().map(|clusters| clusters[index]),
            weight: self.weights().map_or(1.0, |weights| weights[index]),
            count: self.count(index),
        }
    }

    /// Ids of model versions.
    pub fn versions(&self) -> Option<&[u32]> {
        self.versions.as_deref()
    }

    /// The values of a numeric feature, none of them blank.
    pub fn feature_numbers(&self, feature: usize) -> &[f64] {
        &self.features[feature].numbers
    }

    /// The ids of a feature's labels, with [`BLANK`](crate::table::BLANK) for a blank.
    pub fn feature_ids(&self, feature: usize) -> &[u32] {
        &self.features[feature].ids
    }

    /// The rows from the same stretch of the log that lack nothing but their outcome, which is NaN.
    pub fn missing_outcomes(&self) -> Option<&Rows<'a>> {
        self.missing_outcomes.as_deref()
    }

    /// Where a row is in its source.
    pub fn place(&self, row: usize) -> Place {
        self.chunk.place(self.position(row))
    }

    /// The error for a row that a summary refuses.
    #[cold]
    pub fn refuse(&self, row: usize, cause: perf_scoring::Error) -> Error {
        let place = self.place(row);
        Error::Row { place, cause }
    }

    /// The row's number in its chunk of the table, which also has the rows left out.
    pub fn position(&self, row: usize) -> usize {
        self.positions
            .as_ref()
            .map_or(row, |positions| positions[row] as usize)
    }

    /// Which of the input's sources the rows are from.
    pub fn source(&self) -> usize {
        self.chunk.source()
    }

    /// Some of the rows of a whole chunk.
    pub(super) fn select(&self, rows: Vec<u32>) -> Self {
        let forecasts = self.forecasts.iter().map(|forecasts| Forecasts {
            width: forecasts.width,
            taken: pick(&forecasts.taken, forecasts.width, &rows),
            every: forecasts
                .every
                .as_ref()
                .map(|(values, stride)| match *stride {
                    0 => (values.clone(), 0),
                    stride => (pick(values, stride, &rows), stride),
                }),
        });
        let features = (self.features.iter()).map(|feature| Feature {
            numbers: pick(&feature.numbers, 1, &rows),
            ids: pick(&feature.ids, 1, &rows),
        });
        Self {
            actions: pick(&self.actions, 1, &rows),
            groups: pick(&self.groups, 1, &rows),
            outcomes: pick(&self.outcomes, self.dimensions, &rows),
            forecasts: forecasts.collect(),
            counts: self.counts().map(|values| pick(values, 1, &rows)),
            weights: self.weights().map(|values| pick(values, 1, &rows)),
            propensities: self.propensities().map(|values| pick(values, 1, &rows)),
            clusters: self.clusters().map(|values| pick(values, 1, &rows)),
            versions: self.versions().map(|values| pick(values, 1, &rows)),
            features: features.collect(),
            missing_outcomes: None,
            positions: Some(rows),
            ..*self
        }
    }
}

impl Forecasts<'_> {
    fn every_action(&self) -> Option<EveryAction<'_>> {
        self.every.as_ref().map(|(values, stride)| EveryAction {
            values,
            stride: *stride,
        })
    }
}

fn pick<T: Copy>(values: &[T], width: usize, rows: &[u32]) -> Cow<'static, [T]> {
    if values.is_empty() {
        return Cow::Owned(Vec::new());
    }
    if width == 1 {
        return rows.iter().map(|&row| values[row as usize]).collect();
    }
    let mut picked = Vec::with_capacity(rows.len() * width);
    rows.iter()
        .for_each(|&row| picked.extend_from_slice(&values[row as usize * width..][..width]));
    Cow::Owned(picked)
}
