//! Families of forecasts, and the rules that each can be fitted by.
//!
//! | Family | Outcome | Rules |
//! |---|---|---|
//! | [`Rates`] | an event or a class | any proper rule, in `f64` or exact rationals |
//! | [`Logistic`] | an event | `Log`, `Brier` |
//! | [`Multinomial`] | a class | `Log`, `Brier` |
//! | [`Gaussian`] | a number | `Log`, `Energy` (minus the CRPS) |
//! | your own [`Family`], inside [`Numeric`] | any | any |
//!
//! Each has a *marginal* twin that ignores the action, for comparison. [`Encoded`] gives the three
//! linear families categorical features.

mod encoded;
mod linear;
mod link;
mod numeric;
mod rates;

use ndarray::ArrayView2;
use perf_models::{Field, Law};
use serde::{Deserialize, Serialize};

pub use encoded::Encoded;
pub use linear::{Coefficients, Linear, Slopes};
pub use link::{Gaussian, Link, LocationScale, Logistic, Logit, Multinomial, Softmax};
pub use numeric::Numeric;
pub use rates::Rates;

pub(crate) use encoded::terms_of;
pub(crate) use linear::Layout;

use crate::{Data, Observable, Result, Shape};

/// Forecasts F_θ of the outcome given features and action, indexed by a vector θ.
///
/// Write [`start`](Family::start) and [`law`](Family::law), and fit it inside [`Numeric`]. For
/// speed, write [`Minimise`] too.
pub trait Family: Clone + Send + Sync {
    /// The kind of law that it states.
    type Law: Observable;

    /// The parameters of a forecast that knows nothing. Every θ has this length.
    fn start(&self, shape: Shape) -> Result<Vec<<Self::Law as Law>::Real>>;

    /// F_θ(Y | features, action).
    ///
    /// The lengths are as `shape` and `start` say. Fail where θ states no valid law.
    fn law(
        &self,
        theta: &[<Self::Law as Law>::Real],
        shape: Shape,
        features: &[f64],
        action: usize,
    ) -> Result<Self::Law>;

    /// The laws of every action for the first row, then for the second, and so on.
    fn laws(
        &self,
        theta: &[<Self::Law as Law>::Real],
        shape: Shape,
        features: ArrayView2<'_, f64>,
    ) -> Result<Vec<Self::Law>> {
        let mut laws = Vec::with_capacity(features.nrows() * shape.actions);
        let mut row = Vec::new();
        for values in features.rows() {
            row.clear();
            row.extend(values);
            for action in 0..shape.actions {
                laws.push(self.law(theta, shape, &row, action)?);
            }
        }
        Ok(laws)
    }

    /// Whether it states the same law for every action. All rows then speak for all actions.
    fn is_marginal(&self) -> bool {
        false
    }

    /// How many slopes each action must find from its own rows.
    fn own_slopes(&self, _shape: Shape) -> usize {
        0
    }
}

/// A family that can minimise the loss of the rule `R`. A [`Trainer`](crate::Trainer) calls it.
pub trait Minimise<R>: Family {
    /// Solves the problem as far as it can, and says how far that was.
    fn minimise(
        &self,
        rule: &R,
        problem: &Problem<'_, <Self::Law as Law>::Real>,
    ) -> Result<Solution<<Self::Law as Law>::Real>>;
}

/// A family that can differentiate the loss of the rule `R`. A [`Descent`](crate::Descent) calls it.
pub trait Differentiate<R>: Family<Law: Law<Real = f64>> {
    /// The gradient at `theta` of the problem's penalised mean loss.
    fn gradient(&self, rule: &R, problem: &Problem<'_>, theta: &[f64]) -> Result<Vec<f64>>;
}

/// A weighted mean loss to minimise, with the [`Trainer`](crate::Trainer)'s settings.
#[derive(Debug)]
#[non_exhaustive]
pub struct Problem<'a, T: Field = f64> {
    /// The rows, already reweighted.
    pub data: &'a Data<'a, T>,
    /// For each action, whether its rows count. At least one action's do.
    pub identified: &'a [bool],
    /// Parameters to start from, and to keep where the data are silent.
    pub start: Option<&'a [T]>,
    /// λ.
    pub ridge: f64,
    /// Whether λ applies to the intercepts too.
    pub penalise_intercepts: bool,
    /// The Newton decrement at which to stop.
    pub tolerance: f64,
    /// The most steps to take.
    pub max_iterations: usize,
}

impl<T: Field> Problem<'_, T> {
    /// The rows that count: those of identified actions, with positive weight.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.data.rows()).filter(|&row| {
            self.identified[self.data.action(row)] && !self.data.weight(row).is_zero()
        })
    }
}

/// What [`Minimise`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution<T = f64> {
    /// The parameters.
    pub theta: Vec<T>,
    /// The weighted mean loss there, without the penalty.
    pub loss: f64,
    /// Why the solver stopped.
    pub stop: Stop,
    /// How many steps it took.
    pub iterations: usize,
    /// Features that needed special care.
    pub notes: Vec<Note>,
}

/// Why a solver stopped, from the best reason to the worst. The parameters are always finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The gradient is within the tolerance.
    Converged,
    /// Some rows can be predicted perfectly, so no finite parameters are best.
    ///
    /// So that a sample yields no forecast of 0 or 1, the coefficients that ran away were refitted
    /// under a weak prior: normal, with standard deviation 5, on the change in log odds from a
    /// feature's median to its farthest value. [`Note::Separating`] names them.
    Separated,
    /// For some action the outcome is a function of the features, to six digits or more, so the
    /// fitted scale is all but 0. [`Note::NoSpread`] names it.
    NoSpread,
    /// The loss kept falling as forecasts became certain, though they were then wrong on some rows.
    ///
    /// Being wrong costs the Brier loss and the CRPS only so much. The first can prefer a step from
    /// 0 to 1 to any slope, and the second a scale of 0 if most outcomes lie on the mean. The
    /// regressions that [`Note::Overconfident`] names were fitted by the log loss instead.
    Overconfident,
    /// No step lowers the loss, though the gradient is not small.
    Stalled,
    /// The steps ran out.
    OutOfIterations,
}

/// Something about the features that a fit had to work around.
///
/// `action` is `None` where the slopes are shared between the actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// The feature never varies, so its slope is 0.
    Constant {
        /// Whose rows.
        action: Option<usize>,
        /// The column.
        feature: usize,
    },
    /// The feature is a linear function of earlier ones and the intercepts, so its slope is 0.
    Collinear {
        /// Whose rows.
        action: Option<usize>,
        /// The column.
        feature: usize,
    },
    /// A coefficient would grow without bound: see [`Stop::Separated`].
    Separating {
        /// Whose rows.
        action: Option<usize>,
        /// The column, or `None` for an intercept.
        feature: Option<usize>,
    },
    /// The fitted scale is all but 0: see [`Stop::NoSpread`].
    NoSpread {
        /// Whose rows.
        action: Option<usize>,
    },
    /// The coefficients are those of the log loss: see [`Stop::Overconfident`].
    Overconfident {
        /// Whose rows.
        action: Option<usize>,
    },
    /// The solver met a value over a million times as far from the median as is usual.
    Outlier {
        /// Whose rows.
        action: Option<usize>,
        /// The column.
        feature: usize,
    },
    /// A cell of a table of [`Rates`] has no rows, and gets the rate of its action.
    EmptyCell {
        /// Whose rows.
        action: Option<usize>,
        /// The cell, counted with the last feature changing fastest.
        cell: usize,
    },
}
