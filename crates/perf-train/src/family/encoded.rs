//! Linear families with categorical features.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use perf_models::Error as Input;

use super::{Coefficients, Family, Layout, Linear, Link};
use crate::observable::is_class;
use crate::{Data, Member, Result, Shape};

/// A [`Linear`] family in which some features are the codes of categories.
///
/// A feature with L levels holds a whole number below L. It stands for L − 1 indicators, one for
/// each level after the first, which are never stored for all rows. Slopes and
/// [`Note`](super::Note)s are numbered by these *terms*, in place of the features.
///
/// ```
/// use perf_scoring::rule::Log;
/// use perf_train::{Data, Trainer, family::{Logistic, Slopes}};
///
/// // The odds are 1, 2 and 5 at the three sites.
/// let site = ndarray::array![[0.0], [0.0], [1.0], [1.0], [2.0], [2.0]];
/// let log = Data::new([0.0, 1.0].repeat(3))?
///     .with_features(site)?
///     .with_counts(&[10.0, 10.0, 10.0, 20.0, 10.0, 50.0])?;
/// let fit = Trainer::new(Logistic::new(Slopes::Separate).with_levels([3]), Log).fit(&log)?;
/// assert!((fit.member.coefficients(0, 0)?.slopes[1] - 5.0_f64.ln()).abs() < 1e-9);
/// # Ok::<(), perf_train::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded<K> {
    pub(crate) linear: Linear<K>,
    pub(crate) levels: Vec<usize>,
}

impl<K> Linear<K> {
    /// Gives the number of levels of each feature, or 0 for one that is a quantity.
    pub fn with_levels(self, levels: impl Into<Vec<usize>>) -> Encoded<K> {
        Encoded {
            linear: self,
            levels: levels.into(),
        }
    }
}

impl<K> Encoded<K> {
    /// The terms of each row, written out.
    pub fn terms(&self, features: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        self.check(features)?;
        let mut terms = Array2::zeros((features.nrows(), self.term_count()));
        for (row, values) in features.rows().into_iter().enumerate() {
            for (term, value) in self.present_terms(values) {
                terms[[row, term]] = value;
            }
        }
        Ok(terms)
    }

    /// The position and value of each term of a row, but for the indicators that are 0.
    fn present_terms(&self, values: ArrayView1<'_, f64>) -> impl Iterator<Item = (usize, f64)> {
        let mut end = 0;
        (values.into_iter().zip(&self.levels)).filter_map(move |(&value, &levels)| {
            let first = end;
            end += terms_of(levels);
            match levels {
                0 => Some((first, value)),
                _ => (value > 0.0).then(|| (first + value as usize - 1, 1.0)),
            }
        })
    }

    fn term_count(&self) -> usize {
        self.levels
            .iter()
            .fold(0, |terms, &levels| terms.saturating_add(terms_of(levels)))
    }

    /// The shape that the linear family sees.
    fn widened(&self, shape: Shape) -> Shape {
        Shape {
            features: self.term_count(),
            ..shape
        }
    }

    fn check(&self, features: ArrayView2<'_, f64>) -> Result<()> {
        Input::unless_length("features", features.ncols(), self.levels.len())?;
        for (feature, &levels) in self
            .levels
            .iter()
            .enumerate()
            .filter(|(_, levels)| **levels > 0)
        {
            for (row, &value) in features.column(feature).iter().enumerate() {
                check_level(value, levels)
                    .map_err(|error| error.at("feature", feature).at("row", row))?;
            }
        }
        Ok(())
    }
}

impl<K: Link> Encoded<K> {
    /// Checks the codes, and says where each term's slope lies in θ.
    pub(super) fn layout(&self, data: &Data<'_>) -> Result<Layout> {
        self.check(data.features())?;
        Ok(self.linear.layout(self.widened(data.shape())))
    }
}

/// How many terms a feature with so many levels makes.
#[inline(always)]
pub(crate) fn terms_of(levels: usize) -> usize {
    levels.checked_sub(1).unwrap_or(1)
}

pub(super) fn check_level(value: f64, levels: usize) -> Result<(), Input> {
    Input::unless(
        is_class(value, levels),
        "the value",
        value,
        "a whole number from 0, below the number of levels",
    )
}

impl<K: Link> Family for Encoded<K> {
    type Law = K::Law;

    fn start(&self, shape: Shape) -> Result<Vec<f64>> {
        Input::unless_length("features", shape.features, self.levels.len())?;
        self.linear.start(self.widened(shape))
    }

    fn law(&self, theta: &[f64], shape: Shape, features: &[f64], action: usize) -> Result<K::Law> {
        let terms = self.terms(ndarray::aview1(features).insert_axis(Axis(0)))?;
        self.linear.law(
            theta,
            self.widened(shape),
            terms.as_slice().unwrap_or_default(),
            action,
        )
    }

    fn laws(
        &self,
        theta: &[f64],
        shape: Shape,
        features: ArrayView2<'_, f64>,
    ) -> Result<Vec<K::Law>> {
        self.check(features)?;
        if self.levels.iter().all(|&levels| levels == 0) {
            return self.linear.laws(theta, shape, features);
        }
        let each = self.linear.all_coefficients(theta, self.widened(shape));
        let (mut outputs, mut terms) = (
            Vec::with_capacity(features.nrows() * each.len()),
            Vec::new(),
        );
        for values in features.rows() {
            terms.clear();
            terms.extend(self.present_terms(values));
            outputs.extend(each.iter().map(|output| {
                let effect = |&(term, value): &(usize, f64)| Some(output.slopes.get(term)? * value);
                output.intercept + terms.iter().filter_map(effect).sum::<f64>()
            }));
        }
        self.linear.link.laws(&mut outputs)
    }

    fn is_marginal(&self) -> bool {
        self.linear.is_marginal()
    }

    fn own_slopes(&self, shape: Shape) -> usize {
        self.linear.own_slopes(self.widened(shape))
    }
}

impl<K: Link> Member<Encoded<K>> {
    /// The intercept of an output, for an action, and its slope on each term.
    pub fn coefficients(&self, action: usize, output: usize) -> Result<Coefficients<'_>> {
        let family = self.family();
        family
            .linear
            .read(self.theta(), family.widened(self.shape()), action, output)
    }
}
