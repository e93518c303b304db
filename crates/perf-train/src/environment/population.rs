//! An environment whose law is known.

use ndarray::Array2;
use num_traits::{One, Zero};
use perf_models::{
    Branch, Conditional, Error as Input, Field, Forecast, Joint, Law, Model, SeededRng,
};
use rand::Rng;

use super::{Deployment, Environment};
use crate::{Data, Observable, Predictor, Result};

/// A known law of covariates, action and outcome, for every predictor.
///
/// A deployment writes the law out as weighted rows, so the trainer that fits logs fits it too.
///
/// ```
/// use perf_models::{examples, seeded};
/// use perf_train::environment::Population;
/// use perf_train::{Environment, Member, Shape, family::Rates};
///
/// // A forecast of 0.6 prompts action 1, after which the risk is ¼.
/// let world = Population::of(examples::self_defeating()?);
/// let alarm = Member::new(Rates::binary().marginal(), Shape::actions(2), vec![0.6])?;
/// let deployment = world.deploy(&alarm, &mut seeded(0))?;
/// assert_eq!(deployment.data().shares(), [0.0, 1.0]);
/// assert_eq!(deployment.data().weights(), Some(&[0.75, 0.25][..]));
/// # Ok::<(), perf_train::Error>(())
/// ```
pub struct Population<'a, P: Predictor> {
    strata: Box<Strata<'a, P>>,
    sample: Option<usize>,
}

type Strata<'a, P> = dyn Fn(&P) -> Result<Vec<Stratum<<P as Predictor>::Law>>> + 'a;

/// The part of a [`Population`] that has these features.
#[derive(Clone, Debug)]
pub struct Stratum<L: Law> {
    /// The features.
    pub features: Vec<f64>,
    /// Their probability.
    pub mass: L::Real,
    /// The law of action and outcome, given them.
    pub joint: Joint<L>,
}

/// A forecast that a [`Model`] reacts to: a [`Conditional`], or a bare law.
pub trait Published: Forecast {
    /// The forecast with a law for each action. A bare law is that of action 0.
    fn from_laws(laws: Vec<Self::Law>) -> Result<Self>;
}

impl<L: Observable> Published for Conditional<L> {
    fn from_laws(laws: Vec<L>) -> Result<Self> {
        Ok(Self::new(laws)?)
    }
}

impl<L: Observable> Published for L {
    fn from_laws(mut laws: Vec<L>) -> Result<Self> {
        Input::unless_at_least("actions", laws.len(), 1)?;
        Ok(laws.swap_remove(0))
    }
}

impl<'a, P: Predictor> Population<'a, P> {
    /// The population of a model without covariates.
    pub fn of<F: Published<Law = P::Law>>(model: Model<F>) -> Self {
        Self::new(move |predictor: &P| {
            let laws = predictor.forecast(Array2::zeros((1, 0)).view())?;
            let joint = model.intervene(&F::from_laws(laws.into_iter().collect())?)?;
            Ok(vec![Stratum {
                features: Vec::new(),
                mass: One::one(),
                joint,
            }])
        })
    }

    /// A population with covariates. Their masses sum to 1, and may depend on the predictor.
    pub fn new(strata: impl Fn(&P) -> Result<Vec<Stratum<P::Law>>> + 'a) -> Self {
        Self {
            strata: Box::new(strata),
            sample: None,
        }
    }

    /// Gives a sample of so many independent rows in place of the law.
    pub fn sampled(self, rows: usize) -> Self {
        Self {
            sample: Some(rows),
            ..self
        }
    }
}

impl<P: Predictor> Environment<P> for Population<'_, P> {
    fn deploy(&self, predictor: &P, rng: &mut SeededRng) -> Result<Deployment<P::Law>> {
        let strata = (self.strata)(predictor)?;
        let masses: Vec<_> = strata.iter().map(|stratum| stratum.mass.clone()).collect();
        Field::check_distribution(&masses, "masses of the strata")?;
        let (features, actions) = (strata[0].features.len(), strata[0].joint.branches().len());
        for (index, stratum) in strata.iter().enumerate() {
            Input::unless_length("features", stratum.features.len(), features)
                .and_then(|()| {
                    Input::unless_length("actions", stratum.joint.branches().len(), actions)
                })
                .map_err(|error| error.at("stratum", index))?;
        }

        let rows = match self.sample {
            Some(rows) => sample(&strata, rows, rng),
            None => enumerate(&strata),
        };
        let mut data = Data::of_outcomes(rows.iter().map(|row| row.outcome).collect())?
            .with_actions(
                rows.iter().map(|row| row.branch.action).collect::<Vec<_>>(),
                actions,
            )?
            .with_features(Array2::from_shape_fn(
                (rows.len(), features),
                |(row, column)| rows[row].features[column],
            ))?
            .with_propensities(
                rows.iter()
                    .map(|row| row.branch.weight.clone())
                    .collect::<Vec<_>>(),
            )?;
        if self.sample.is_none() {
            data = data
                .with_weights(
                    rows.iter()
                        .map(|row| row.weight.clone())
                        .collect::<Vec<_>>(),
                )?
                .exact();
        }
        Deployment::new(data).with_truths(rows.iter().map(|row| row.branch.law.clone()).collect())
    }

    fn is_random(&self) -> bool {
        self.sample.is_some()
    }
}

struct Row<'a, L: Law> {
    features: &'a [f64],
    branch: &'a Branch<L>,
    outcome: f64,
    weight: L::Real,
}

/// Every row that has a positive probability, weighted by it.
fn enumerate<L: Observable>(strata: &[Stratum<L>]) -> Vec<Row<'_, L>> {
    let mut rows = Vec::new();
    for Stratum {
        features,
        mass,
        joint,
    } in strata
    {
        for branch in joint.branches() {
            let reached = mass.clone() * branch.weight.clone();
            for (outcome, chance) in branch.law.atoms() {
                rows.push(Row {
                    features,
                    branch,
                    outcome,
                    weight: reached.clone() * chance,
                });
            }
        }
    }
    rows.retain(|row| !row.weight.is_zero());
    rows
}

fn sample<'a, L: Observable>(
    strata: &'a [Stratum<L>],
    rows: usize,
    rng: &mut SeededRng,
) -> Vec<Row<'a, L>> {
    let mut total = 0.0;
    let running = |stratum: &Stratum<L>| {
        total += stratum.mass.approximate();
        total
    };
    let ends: Vec<f64> = strata.iter().map(running).collect();
    let draw = |_| {
        let point = rng.random::<f64>() * total;
        let Stratum {
            features, joint, ..
        } = &strata[ends
            .partition_point(|&end| end <= point)
            .min(ends.len() - 1)];
        let draw = joint.sample(rng);
        Row {
            features,
            branch: &joint.branches()[draw.action],
            outcome: L::encode(&draw.outcome),
            weight: One::one(),
        }
    };
    (0..rows).map(draw).collect()
}
