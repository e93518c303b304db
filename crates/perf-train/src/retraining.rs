//! The loop of deploying a predictor and training the next on what it brought about.

use ndarray::Array2;
use perf_models::{Error as Input, Field, SeededRng, seeded};
use perf_scoring::Rule;
use serde::{Deserialize, Serialize};

use crate::data::select_rows;
use crate::ending::Path;
use crate::environment::Deployment;
use crate::risk::{losses, weighted_mean};
use crate::{Data, Ending, Environment, Learner, Observable, Predictor, RealOf, Result, Update};

/// Forecasts are compared on at most so many rows of the first log.
const PROBE_ROWS: usize = 1000;
/// With many actions there are fewer such rows, to hold about so many forecasts.
const PROBE_FORECASTS: usize = 16_000;

/// One step of retraining: deploys `predictor`, and learns from what it brings about.
///
/// ```text
/// θₜ₊₁ = argmin_θ R(θ, θₜ)      with a Trainer
/// ```
///
/// ```
/// use perf_models::{examples, seeded};
/// use perf_scoring::rule::Brier;
/// use perf_train::{Member, Shape, Trainer, environment::Population, family::Rates, retrain_once};
///
/// let world = Population::of(examples::self_defeating()?);
/// let family = Rates::binary().marginal();
/// let alarm = Member::new(family.clone(), Shape::actions(2), vec![0.8])?;
/// let next = retrain_once(&world, &Trainer::new(family, Brier), &alarm, &mut seeded(0))?;
/// assert_eq!(next.predictor.theta(), [0.25]);
/// # Ok::<(), perf_train::Error>(())
/// ```
pub fn retrain_once<P: Predictor>(
    environment: &impl Environment<P>,
    learner: &impl Learner<P>,
    predictor: &P,
    rng: &mut SeededRng,
) -> Result<Update<P>> {
    learner.update(predictor, environment.deploy(predictor, rng)?.data())
}

/// Settings of a retraining loop. The [crate's first example](crate) runs one.
///
/// The loop is judged by its forecasts on up to 1,000 rows of the first log, so the units of the
/// parameters do not matter, and a learner need have none.
///
/// Without noise it stops as soon as a forecast repeats. In a random environment it runs every
/// round, and trains a twin on a second draw in each. The distance between twins is the sampling
/// noise, and over the second half of the rounds, changes within three times that count as none.
/// At least six rounds are needed for that, and about four times the period to see a cycle.
pub struct Retraining<'a, R> {
    rule: R,
    rounds: usize,
    history: History,
    seed: u64,
    tolerance: f64,
    utility: Option<Box<dyn Fn(usize, f64) -> f64 + 'a>>,
}

/// Which logs each round trains on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum History {
    /// Only the latest.
    #[default]
    Last,
    /// All so far, pooled.
    All,
}

/// A finished loop.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run<P> {
    /// Each deployment, the start's first.
    pub rounds: Vec<Round>,
    /// How it ended.
    pub ending: Ending,
    /// The predictor that was trained on the last round's log.
    pub last: P,
}

/// One deployment, and the retraining that followed it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Round {
    /// The parameters deployed.
    pub parameters: Vec<f64>,
    /// Their performative risk: the mean loss on the log that they brought about.
    pub loss: f64,
    /// Their [divergence](Observable::divergence). It is computed where the environment knows the
    /// true laws, and otherwise estimated from the log, when it may be negative.
    pub divergence: Option<f64>,
    /// The mean utility of the log, if the loop was given one.
    pub utility: Option<f64>,
    /// Each action's share of the log.
    pub shares: Vec<f64>,
    /// The number of rows in the log.
    pub rows: usize,
    /// The actions that the training data did not identify, and which so kept their forecasts.
    pub unidentified: Vec<usize>,
    /// Whether the learner's solver converged.
    pub converged: bool,
    /// How far retraining then moved the forecasts: a root mean square over rows and actions.
    pub step: f64,
    /// How far apart two retrainings on different draws were, likewise. It is 0 without noise.
    pub noise: f64,
}

impl<'a, R> Retraining<'a, R> {
    /// A loop of at most 20 rounds on the last log, which records the loss of `rule`.
    pub fn new(rule: R) -> Self {
        Self {
            rule,
            rounds: 20,
            history: History::Last,
            seed: 0,
            tolerance: 1e-9,
            utility: None,
        }
    }

    /// Sets the most rounds, which must be at least 1.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Sets which logs each round trains on.
    pub fn history(self, history: History) -> Self {
        Self { history, ..self }
    }

    /// Sets the seed of a random environment (0).
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the relative distance within which two forecasts are the same (1e-9).
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Records the mean of `utility(action, outcome)` in each round.
    pub fn utility(self, utility: impl Fn(usize, f64) -> f64 + 'a) -> Self {
        Self {
            utility: Some(Box::new(utility)),
            ..self
        }
    }

    /// Deploys `start`, retrains, and repeats.
    pub fn run<P: Predictor>(
        &self,
        environment: &impl Environment<P>,
        learner: &impl Learner<P>,
        start: P,
    ) -> Result<Run<P>>
    where
        R: Rule<P::Law>,
    {
        Input::unless_at_least("rounds", self.rounds, 1)?;
        Input::unless(
            self.tolerance >= 0.0,
            "the tolerance",
            self.tolerance,
            "at least 0",
        )?;
        let (random, rng) = (environment.is_random(), &mut seeded(self.seed));
        let mut deployment = environment.deploy(&start, rng)?;
        let probe = Probe::new(deployment.data());
        let mut path = Path::new(probe.locate(&start)?, self.tolerance);
        let (mut predictor, mut rounds, mut earlier) = (start, Vec::new(), None);

        let ending = loop {
            let (update, pooled) =
                self.learn(learner, &predictor, earlier.as_ref(), deployment.data())?;
            let point = probe.locate(&update.predictor)?;
            let measured = self.measure(&predictor, &deployment)?;
            // An environment may reuse the memory of a deployment that is no longer held.
            drop(deployment);
            let mut twin_point = None;
            if random {
                let second_draw = environment.deploy(&predictor, rng)?;
                let (twin, _) =
                    self.learn(learner, &predictor, earlier.as_ref(), second_draw.data())?;
                twin_point = Some(probe.locate(&twin.predictor)?);
            }
            let (step, noise) = path.push(point, twin_point);
            let (unidentified, converged) = (update.unidentified, update.converged);
            rounds.push(Round {
                unidentified,
                converged,
                step,
                noise,
                ..measured
            });
            (predictor, earlier) = (update.predictor, pooled);

            if path.has_escaped() {
                break Ending::Diverging;
            }
            if !random && let Some(ending) = path.certain_ending(self.history == History::Last) {
                break ending;
            }
            if rounds.len() == self.rounds {
                break path.ending(random);
            }
            deployment = environment.deploy(&predictor, rng)?;
        };
        Ok(Run {
            rounds,
            ending,
            last: predictor,
        })
    }

    /// Trains on `log` and whatever is kept of the earlier ones. Returns what to keep next.
    fn learn<P: Predictor>(
        &self,
        learner: &impl Learner<P>,
        deployed: &P,
        earlier: Option<&Log<P>>,
        log: &Log<P>,
    ) -> Result<(Update<P>, Option<Log<P>>)> {
        let pooled = match earlier {
            Some(earlier) => Some(earlier.followed_by(log)?),
            None => (self.history == History::All).then(|| log.clone()),
        };
        Ok((
            learner.update(deployed, pooled.as_ref().unwrap_or(log))?,
            pooled,
        ))
    }

    /// The part of a round that is known before retraining.
    fn measure<P: Predictor>(&self, predictor: &P, deployment: &Deployment<P::Law>) -> Result<Round>
    where
        R: Rule<P::Law>,
    {
        let data = deployment.data();
        let forecasts = predictor.forecast_taken(data)?;
        let loss = weighted_mean(&losses(&self.rule, &forecasts, data)?, data).approximate();
        let divergence = match deployment.truths() {
            Some(truths) => {
                let each = forecasts
                    .iter()
                    .zip(truths)
                    .map(|(forecast, truth)| forecast.divergence(truth));
                Some(weighted_mean(&each.collect::<Result<Vec<_>>>()?, data).approximate())
            }
            None => Observable::estimate_divergence(&forecasts, data)?,
        };
        let utility = self.utility.as_ref().map(|utility| {
            let weight = |row| data.weight(row).approximate();
            let worth = |row| weight(row) * utility(data.action(row), data.outcomes()[row]);
            (0..data.rows()).map(worth).sum::<f64>() / (0..data.rows()).map(weight).sum::<f64>()
        });
        Ok(Round {
            parameters: predictor.parameters(),
            loss,
            divergence,
            utility,
            shares: data.shares(),
            rows: data.rows(),
            unidentified: Vec::new(),
            converged: true,
            step: 0.0,
            noise: 0.0,
        })
    }
}

type Log<P> = Data<'static, RealOf<P>>;

/// Fixed rows of features, on which predictors are compared.
struct Probe(Array2<f64>);

impl Probe {
    fn new<T: Field>(data: &Data<'_, T>) -> Self {
        let wanted = if data.shape().features == 0 {
            1
        } else {
            (PROBE_FORECASTS / data.shape().actions)
                .clamp(16, PROBE_ROWS)
                .min(data.rows())
        };
        let rows: Vec<usize> = (0..wanted)
            .map(|index| index * data.rows() / wanted)
            .collect();
        Self(select_rows(data.features(), &rows, Vec::new()))
    }

    /// The forecasts as one point, scaled so that distances are root mean squares.
    fn locate<P: Predictor>(&self, predictor: &P) -> Result<Vec<f64>> {
        let laws = predictor.forecast(self.0.view())?;
        Input::unless_length("rows forecast", laws.nrows(), self.0.nrows())?;
        let scale = (laws.len() as f64).sqrt().recip();
        Ok(laws
            .iter()
            .flat_map(Observable::coordinates)
            .map(|value| value * scale)
            .collect())
    }
}

pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b) * (a - b))
        .sum::<f64>()
        .sqrt()
}
