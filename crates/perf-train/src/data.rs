//! Weighted rows of features, action and outcome.

use std::borrow::Cow;

use ndarray::{Array2, ArrayBase, ArrayView2, ArrayViewMut2, Axis, CowArray, CowRepr, Ix2, aview1};
use perf_models::{Error as Input, Field};

use crate::{Error, Result};

/// What a forecast is fitted to: a log, or the law of an exact model written out as weighted rows.
///
/// An outcome is a number: 0 or 1 for an event, the index of a class, or a measurement. Features,
/// actions and outcomes are borrowed when you lend them, and fitting makes no copy of them.
///
/// ```
/// use ndarray::array;
/// use perf_train::Data;
///
/// let age = array![[31.0], [58.0], [44.0], [67.0]];
/// let log = Data::new(&[0.0, 1.0, 0.0, 1.0])?
///     .with_actions(&[0, 1, 1, 1], 2)?
///     .with_features(age.view())?;
/// assert_eq!(log.shares(), [0.25, 0.75]);
/// # Ok::<(), perf_train::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Data<'a, T: Field = f64> {
    /// A `CowArray`, spelt out because the alias would make `'a` invariant.
    features: ArrayBase<CowRepr<'a, f64>, Ix2, f64>,
    /// `None` when there is only action 0.
    actions: Option<Cow<'a, [usize]>>,
    action_count: usize,
    outcomes: Cow<'a, [f64]>,
    /// Weight times count.
    weights: Option<Cow<'a, [T]>>,
    counts: Option<Cow<'a, [f64]>>,
    propensities: Option<Cow<'a, [T]>>,
    exact: bool,
}

/// How many actions and features there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The number of actions, taken or not.
    pub actions: usize,
    /// The number of feature columns.
    pub features: usize,
}

impl Shape {
    /// So many actions, and no features.
    pub fn actions(actions: usize) -> Self {
        Self {
            actions,
            features: 0,
        }
    }
}

impl<'a> Data<'a> {
    /// A log of these outcomes, with one action and no features so far.
    pub fn new(outcomes: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        Self::of_outcomes(outcomes.into())
    }

    /// Lets each row stand for so many identical rows. Unlike weights, counts add to the evidence.
    pub fn with_counts(mut self, counts: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        let counts = counts.into();
        check_each(
            &counts,
            |count| *count == (*count as u64) as f64,
            "the count",
            "a whole number from 0",
        )?;
        self = self.with_weights(counts.clone())?;
        self.counts = Some(multiplied(self.counts.take(), counts));
        Ok(self)
    }
}

impl<'a, T: Field> Data<'a, T> {
    pub(crate) fn of_outcomes(outcomes: Cow<'a, [f64]>) -> Result<Self> {
        Input::unless_at_least("rows", outcomes.len(), 1)?;
        check_each(&outcomes, |y| y.is_finite(), "the outcome", "finite")?;
        Ok(Self {
            features: Array2::zeros((outcomes.len(), 0)).into(),
            outcomes,
            ..Self::empty()
        })
    }

    /// Sets the action of each row, out of `count` actions that could have been taken.
    pub fn with_actions(
        mut self,
        actions: impl Into<Cow<'a, [usize]>>,
        count: usize,
    ) -> Result<Self> {
        let actions = actions.into();
        Input::unless_length("actions", actions.len(), self.rows())?;
        if let Some(row) = actions.iter().position(|&action| action >= count) {
            Input::unless_index("action", actions[row], count)
                .map_err(|error| error.at("row", row))?;
        }
        (self.actions, self.action_count) = (Some(actions), count);
        Ok(self)
    }

    /// Sets the features, one row for each outcome, in any memory order.
    ///
    /// Whatever reads them checks that they are finite.
    pub fn with_features(mut self, features: impl Into<CowArray<'a, f64, Ix2>>) -> Result<Self> {
        let features = features.into();
        Input::unless_length("rows of features", features.nrows(), self.rows())?;
        self.features = features;
        Ok(self)
    }

    /// Multiplies each row's weight. Weights are at least 0, and only their ratios matter.
    pub fn with_weights(mut self, weights: impl Into<Cow<'a, [T]>>) -> Result<Self> {
        let weights = weights.into();
        Input::unless_length("weights", weights.len(), self.rows())?;
        let valid = |weight: &T| *weight >= T::zero() && weight.approximate().is_finite();
        check_each(&weights, valid, "the weight", "finite and at least 0")?;
        let weights = multiplied(self.weights.take(), weights);
        let total: f64 = weights.iter().map(T::approximate).sum();
        Input::unless(
            total > 0.0 && total.is_finite(),
            "the total weight",
            total,
            "finite and above 0",
        )?;
        self.weights = Some(weights);
        Ok(self)
    }

    /// Sets the probability with which each row got its action, which must be above 0.
    pub fn with_propensities(mut self, propensities: impl Into<Cow<'a, [T]>>) -> Result<Self> {
        let propensities = propensities.into();
        Input::unless_length("propensities", propensities.len(), self.rows())?;
        let valid = |p: &T| *p > T::zero() && *p <= T::one();
        check_each(
            &propensities,
            valid,
            "the propensity",
            "above 0 and at most 1",
        )?;
        self.propensities = Some(propensities);
        Ok(self)
    }

    /// Declares that the weighted rows are the law itself, and no sample of it. Any positive
    /// weight then identifies an action.
    pub fn exact(self) -> Self {
        Self {
            exact: true,
            ..self
        }
    }

    /// The same rows, weighted as if `reference` had been the probabilities of the actions.
    ///
    /// ```text
    /// weight ← weight · reference[action] / propensity
    /// ```
    ///
    /// ```
    /// let log = perf_train::Data::new(&[0.0; 4])?
    ///     .with_actions(&[0, 1, 1, 1], 2)?
    ///     .with_propensities(&[0.25, 0.75, 0.75, 0.75])?;
    /// assert_eq!(log.reweighted(&[0.5, 0.5])?.shares(), [0.5, 0.5]);
    /// # Ok::<(), perf_train::Error>(())
    /// ```
    pub fn reweighted(&self, reference: &[T]) -> Result<Data<'_, T>> {
        Input::unless_length(
            "reference probabilities",
            reference.len(),
            self.action_count,
        )?;
        T::check_distribution(reference, "reference probabilities")?;
        let propensities = self.propensities().ok_or(Error::Missing {
            method: "reweighting to a reference policy",
            needs: "the propensity of each row",
        })?;
        let ratios: Vec<T> = (propensities.iter().enumerate())
            .map(|(row, propensity)| reference[self.action(row)].clone() / propensity.clone())
            .collect();
        self.view().with_weights(ratios)
    }

    /// Borrows the rows.
    pub fn view(&self) -> Data<'_, T> {
        Data {
            features: self.features.view().into(),
            actions: self.actions.as_deref().map(Cow::Borrowed),
            outcomes: Cow::Borrowed(&self.outcomes),
            weights: self.weights.as_deref().map(Cow::Borrowed),
            counts: self.counts.as_deref().map(Cow::Borrowed),
            propensities: self.propensities.as_deref().map(Cow::Borrowed),
            ..*self
        }
    }

    /// A copy of these rows, of which there must be at least one.
    pub fn select(&self, rows: &[usize]) -> Result<Data<'static, T>> {
        let mut copy = Data::empty();
        self.select_into(rows, self.propensities(), &mut copy)?;
        Ok(copy)
    }

    /// Room for [`select_into`](Self::select_into).
    pub(crate) fn empty() -> Self {
        Self {
            features: Array2::zeros((0, 0)).into(),
            actions: None,
            action_count: 1,
            outcomes: Cow::Borrowed(&[]),
            weights: None,
            counts: None,
            propensities: None,
            exact: false,
        }
    }

    /// Like [`select`](Self::select), in the memory of an earlier copy. `propensities` has one
    /// for each of our rows, and is above 0 on those selected.
    pub(crate) fn select_into(
        &self,
        rows: &[usize],
        propensities: Option<&[T]>,
        copy: &mut Data<'static, T>,
    ) -> Result<()> {
        fn pick<V: Clone>(
            values: &[V],
            rows: &[usize],
            room: Option<Cow<[V]>>,
        ) -> Cow<'static, [V]> {
            let mut room = room.unwrap_or_default().into_owned();
            room.clear();
            room.extend(rows.iter().map(|&row| values[row].clone()));
            room.into()
        }
        Input::unless_at_least("rows", rows.len(), 1)?;
        Input::unless_index("row", rows.iter().copied().fold(0, usize::max), self.rows())?;
        let old = std::mem::replace(copy, Data::empty());
        let room = old.features.into_owned().into_raw_vec_and_offset().0;
        *copy = Data {
            features: select_rows(self.features(), rows, room).into(),
            actions: (self.actions.as_deref()).map(|values| pick(values, rows, old.actions)),
            outcomes: pick(&self.outcomes, rows, Some(old.outcomes)),
            weights: (self.weights()).map(|values| pick(values, rows, old.weights)),
            counts: (self.counts.as_deref()).map(|values| pick(values, rows, old.counts)),
            propensities: propensities.map(|values| pick(values, rows, old.propensities)),
            ..*self
        };
        Ok(())
    }

    /// These rows followed by those of `later`, which has the same shape.
    pub(crate) fn followed_by(&self, later: &Data<'_, T>) -> Result<Data<'static, T>> {
        let (first, second) = (self.shape(), later.shape());
        Input::unless_length("actions in a later log", second.actions, first.actions)?;
        Input::unless_length("features in a later log", second.features, first.features)?;
        let both = [self.view(), later.view()];
        let rows = || {
            both.iter()
                .flat_map(|part| (0..part.rows()).map(move |row| (part, row)))
        };
        let mut values = Vec::with_capacity(self.features.len() + later.features.len());
        for part in &both {
            values.extend_from_slice(
                part.features
                    .as_standard_layout()
                    .as_slice()
                    .unwrap_or_default(),
            );
        }
        let features = Array2::from_shape_vec((self.rows() + later.rows(), first.features), values)
            .expect("both logs have as many features");
        Ok(Data {
            features: features.into(),
            actions: Some(rows().map(|(part, row)| part.action(row)).collect()),
            action_count: first.actions,
            outcomes: [self.outcomes(), later.outcomes()].concat().into(),
            weights: (self.weights.is_some() || later.weights.is_some())
                .then(|| rows().map(|(part, row)| part.weight(row)).collect()),
            counts: (self.counts.is_some() || later.counts.is_some())
                .then(|| rows().map(|(part, row)| part.count(row)).collect()),
            propensities: (self.propensities().zip(later.propensities()))
                .map(|(first, second)| [first, second].concat().into()),
            exact: self.exact && later.exact,
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.outcomes.len()
    }

    /// The numbers of actions and of features.
    pub fn shape(&self) -> Shape {
        Shape {
            actions: self.action_count,
            features: self.features.ncols(),
        }
    }

    /// The features of every row.
    pub fn features(&self) -> ArrayView2<'_, f64> {
        self.features.view()
    }

    /// The features, copied first if they are borrowed.
    pub(crate) fn features_mut(&mut self) -> ArrayViewMut2<'_, f64> {
        self.features.view_mut()
    }

    /// The outcome of every row.
    pub fn outcomes(&self) -> &[f64] {
        &self.outcomes
    }

    /// The action of a row. Like a slice, this panics past the last row.
    #[inline]
    pub fn action(&self, row: usize) -> usize {
        self.actions.as_ref().map_or(0, |actions| actions[row])
    }

    /// The weight of a row, times its count. Like a slice, this panics past the last row.
    #[inline]
    pub fn weight(&self, row: usize) -> T {
        self.weights
            .as_ref()
            .map_or_else(T::one, |weights| weights[row].clone())
    }

    /// The weight of every row, unless all are 1.
    pub fn weights(&self) -> Option<&[T]> {
        self.weights.as_deref()
    }

    /// The propensity of every row, if it was logged.
    pub fn propensities(&self) -> Option<&[T]> {
        self.propensities.as_deref()
    }

    /// Whether the rows are a law and no sample.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// Each action's share of the weight.
    pub fn shares(&self) -> Vec<f64> {
        let sums = self.weight_sums(self.action_count, |row| self.action(row));
        let total: f64 = sums.iter().map(|(sum, _)| sum).sum();
        sums.iter().map(|(sum, _)| sum / total).collect()
    }

    /// For each of so many groups, the number of equally weighted rows that would be as
    /// informative: (Σw)² / Σw². In exact data it is 0 or infinite.
    pub(crate) fn effective_rows(&self, groups: usize, group: impl Fn(usize) -> usize) -> Vec<f64> {
        let effective = |(sum, squares): (f64, f64)| match sum > 0.0 {
            false => 0.0,
            true if self.exact => f64::INFINITY,
            true if squares == 0.0 => 1.0,
            true => sum * (sum / squares),
        };
        self.weight_sums(groups, group)
            .into_iter()
            .map(effective)
            .collect()
    }

    #[inline]
    pub(crate) fn count(&self, row: usize) -> f64 {
        self.counts.as_ref().map_or(1.0, |counts| counts[row])
    }

    /// Σw and Σw² by group, in units of the largest weight so that no square overflows.
    fn weight_sums(&self, groups: usize, group: impl Fn(usize) -> usize) -> Vec<(f64, f64)> {
        let Some(weights) = self.weights() else {
            let mut rows = vec![0_usize; groups];
            match groups {
                1 => rows[0] = self.rows(),
                _ => (0..self.rows()).for_each(|row| rows[group(row)] += 1),
            }
            return rows
                .into_iter()
                .map(|rows| (rows as f64, rows as f64))
                .collect();
        };
        let unit = weights
            .iter()
            .map(T::approximate)
            .fold(f64::MIN_POSITIVE, f64::max);
        let mut sums = vec![(0.0, 0.0); groups];
        for (row, weight) in weights
            .iter()
            .enumerate()
            .filter(|(_, weight)| !weight.is_zero())
        {
            let (weight, sums) = (weight.approximate() / unit, &mut sums[group(row)]);
            sums.0 += weight;
            sums.1 += weight * weight / self.count(row);
        }
        sums
    }
}

/// A copy of some rows in the memory of `room`, in row-major order whatever the order of `matrix`.
pub(crate) fn select_rows(
    matrix: ArrayView2<'_, f64>,
    rows: &[usize],
    mut room: Vec<f64>,
) -> Array2<f64> {
    room.resize(rows.len() * matrix.ncols(), 0.0);
    let mut copy =
        Array2::from_shape_vec((rows.len(), matrix.ncols()), room).expect("the right length");
    // A stretch of rows stays in cache while its columns are read.
    for (mut copy, rows) in copy
        .axis_chunks_iter_mut(Axis(0), 256)
        .zip(rows.chunks(256))
    {
        for (mut copy, column) in copy.columns_mut().into_iter().zip(matrix.columns()) {
            copy.zip_mut_with(&aview1(rows), |slot, &row| *slot = column[row]);
        }
    }
    copy
}

/// Names the first feature that is not finite.
pub(crate) fn check_features(features: ArrayView2<'_, f64>) -> Result<()> {
    if features.fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    for ((row, column), &value) in features.indexed_iter() {
        Input::unless(value.is_finite(), "the value", value, "finite")
            .map_err(|error| error.at("feature", column).at("row", row))?;
    }
    Ok(())
}

/// Names the first row whose value is not valid.
pub(crate) fn check_each<T: Field>(
    values: &[T],
    valid: impl Fn(&T) -> bool,
    name: &'static str,
    expected: &'static str,
) -> Result<()> {
    // Without an early exit, the usual case runs on vectors.
    if values.iter().fold(true, |all, value| all & valid(value)) {
        return Ok(());
    }
    for (row, value) in values.iter().enumerate() {
        Input::unless(valid(value), name, value.approximate(), expected)
            .map_err(|error| error.at("row", row))?;
    }
    Ok(())
}

fn multiplied<'a, T: Field>(earlier: Option<Cow<'a, [T]>>, factors: Cow<'a, [T]>) -> Cow<'a, [T]> {
    let Some(earlier) = earlier else {
        return factors;
    };
    (earlier.iter().zip(factors.iter()))
        .map(|(a, b)| a.clone() * b.clone())
        .collect()
}
