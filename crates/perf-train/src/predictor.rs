//! What gets deployed, and what learns it.

use ndarray::{Array2, ArrayView2, Axis};
use perf_models::{Error as Input, Field, Law};

use crate::data::check_features;
use crate::{Data, Family, Observable, Result, Shape};

/// The numbers that a predictor's laws compute in.
pub type RealOf<P> = <<P as Predictor>::Law as Law>::Real;

/// A rule from features to a forecast for each action: F_θ.
pub trait Predictor: Clone {
    /// The kind of law that it states.
    type Law: Observable;

    /// A law for each row of `features` (first axis) and each action (second axis).
    fn forecast(&self, features: ArrayView2<'_, f64>) -> Result<Array2<Self::Law>>;

    /// The law of each row of `data`, for the action that it got.
    fn forecast_taken(&self, data: &Data<'_, RealOf<Self>>) -> Result<Vec<Self::Law>> {
        // Without features, the first row stands for all.
        let rows = if data.shape().features == 0 {
            1
        } else {
            data.rows()
        };
        let laws = self.forecast(data.features().slice_axis(Axis(0), (..rows).into()))?;
        Input::unless_length("rows forecast", laws.nrows(), rows)?;
        Input::unless_length("actions forecast", laws.ncols(), data.shape().actions)?;
        let taken = |row: usize| laws[[row.min(rows - 1), data.action(row)]].clone();
        Ok((0..data.rows()).map(taken).collect())
    }

    /// The numbers to record for it in each round. There may be none.
    fn parameters(&self) -> Vec<f64>;
}

/// One step of retraining: the next predictor, from the data that the last one brought about.
///
/// A [`Trainer`](crate::Trainer) is a learner that minimises the risk, and a
/// [`Descent`](crate::Descent) is one that takes a gradient step.
pub trait Learner<P: Predictor> {
    /// Learns from `data`. For an action that the data do not identify, keep what `deployed` says.
    fn update(&self, deployed: &P, data: &Data<'_, RealOf<P>>) -> Result<Update<P>>;
}

/// What a [`Learner`] makes of a log.
#[derive(Clone, Debug, PartialEq)]
pub struct Update<P> {
    /// The predictor to deploy next.
    pub predictor: P,
    /// The actions that the log held too little of.
    pub unidentified: Vec<usize>,
    /// False when the solver stopped short of what it was after.
    pub converged: bool,
}

/// A member of a [`Family`]: the predictor with these parameters.
///
/// ```
/// use ndarray::array;
/// use perf_train::{Member, Predictor, Shape, family::{Logistic, Slopes}};
///
/// // Two intercepts, then one shared slope.
/// let shape = Shape { actions: 2, features: 1 };
/// let member = Member::new(Logistic::new(Slopes::Shared), shape, vec![-1.0, 0.0, 0.5])?;
/// assert_eq!(member.forecast(array![[2.0]].view())?[[0, 0]].p(), 0.5);
/// # Ok::<(), perf_train::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Member<F: Family> {
    family: F,
    shape: Shape,
    theta: Vec<<F::Law as Law>::Real>,
}

impl<F: Family> Member<F> {
    /// The member with finite parameters `theta`, in the order that the family documents.
    pub fn new(family: F, shape: Shape, theta: Vec<<F::Law as Law>::Real>) -> Result<Self> {
        Input::unless_at_least("actions", shape.actions, 1)?;
        Input::unless_length("parameters", theta.len(), family.start(shape)?.len())?;
        for (index, value) in theta.iter().map(Field::approximate).enumerate() {
            Input::unless(value.is_finite(), "the value", value, "finite")
                .map_err(|error| error.at("parameter", index))?;
        }
        Ok(Self {
            family,
            shape,
            theta,
        })
    }

    /// The member that knows nothing: [`Family::start`].
    pub fn start(family: F, shape: Shape) -> Result<Self> {
        let theta = family.start(shape)?;
        Self::new(family, shape, theta)
    }

    /// Another member of the same family.
    pub fn with_theta(&self, theta: Vec<<F::Law as Law>::Real>) -> Result<Self> {
        Self::new(self.family.clone(), self.shape, theta)
    }

    /// Its family.
    pub fn family(&self) -> &F {
        &self.family
    }

    /// The numbers of actions and of features.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Its parameters, θ.
    pub fn theta(&self) -> &[<F::Law as Law>::Real] {
        &self.theta
    }
}

impl<F: Family> Predictor for Member<F> {
    type Law = F::Law;

    fn forecast(&self, features: ArrayView2<'_, f64>) -> Result<Array2<F::Law>> {
        Input::unless_length("features", features.ncols(), self.shape.features)?;
        check_features(features)?;
        let laws = self.family.laws(&self.theta, self.shape, features)?;
        let table = (features.nrows(), self.shape.actions);
        let found = laws.len();
        Array2::from_shape_vec(table, laws).map_err(|_| {
            Input::Length {
                what: "laws",
                found,
                expected: table.0 * table.1,
            }
            .into()
        })
    }

    fn parameters(&self) -> Vec<f64> {
        self.theta.iter().map(Field::approximate).collect()
    }
}
