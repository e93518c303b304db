//! Performative and decoupled risk, and tests of stability and optimality.

use perf_math::special::normal_tail;
use perf_models::{Error as Input, Field, SeededRng};
use perf_scoring::Rule;

use crate::environment::Deployment;
use crate::{Data, Environment, Error, Learner, Observable, Predictor, RealOf, Result};

/// On samples, a test rejects a true claim with about this probability.
const LEVEL: f64 = 0.01;

/// What a predictor is charged for: a rule's loss, or only the part that is its own fault.
///
/// ```text
/// decoupled:     R(θ, θ′) = E ℓ(F_θ(X, A), Y),  with (X, A, Y) drawn after deploying F_θ′
/// performative:  R(θ, θ)
/// ```
///
/// For the divergence, ℓ is D(F_θ(X, A), P(Y | X, A, do F_θ′)), which needs the true laws.
///
/// ```
/// use perf_models::{examples, seeded};
/// use perf_scoring::rule::Brier;
/// use perf_train::{Member, Risk, Shape, environment::Population, family::Rates};
///
/// // Forecasting 0.75 brings the risk down to 0.25, and forecasting 0.25 leaves it at 0.8.
/// let world = Population::of(examples::self_defeating()?);
/// let high = Member::new(Rates::binary().marginal(), Shape::actions(2), vec![0.75])?;
/// let low = high.with_theta(vec![0.25])?;
/// let rng = &mut seeded(0);
/// assert_eq!(Risk::Loss(Brier).performative(&world, &high, rng)?.value, 0.4375);
/// assert_eq!(Risk::Divergence(Brier).performative(&world, &high, rng)?.value, 0.25);
/// assert_eq!(Risk::Divergence(Brier).decoupled(&world, &low, &high, rng)?.value, 0.0);
/// # Ok::<(), perf_train::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Risk<R> {
    /// The expected loss of the rule.
    Loss(R),
    /// The expected divergence of the rule.
    Divergence(R),
}

/// A weighted mean over rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean<T = f64> {
    /// The mean.
    pub value: T,
    /// Its standard error if the rows are a sample, and 0 if they are exact.
    pub standard_error: f64,
}

/// The outcome of a test of stability or optimality.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test<T = f64> {
    /// Whether no gain beyond rounding or sampling noise was found. On samples that is no proof.
    pub holds: bool,
    /// By how much the strongest challenger lowers the risk.
    pub gain: Mean<T>,
}

impl<R> Risk<R> {
    /// The risk of `predictor` on data that some deployment brought about.
    pub fn on<P: Predictor>(
        &self,
        predictor: &P,
        deployment: &Deployment<P::Law>,
    ) -> Result<Mean<RealOf<P>>>
    where
        R: Rule<P::Law>,
    {
        Ok(Mean::of(
            &self.charges(predictor, deployment)?,
            deployment.data(),
        ))
    }

    /// R(θ, θ′): the risk of `predictor` on the data that `deployed` brings about.
    pub fn decoupled<P: Predictor>(
        &self,
        environment: &impl Environment<P>,
        predictor: &P,
        deployed: &P,
        rng: &mut SeededRng,
    ) -> Result<Mean<RealOf<P>>>
    where
        R: Rule<P::Law>,
    {
        let mut mean = self.on(predictor, &environment.deploy(deployed, rng)?)?;
        if !environment.is_random() {
            mean.standard_error = 0.0;
        }
        Ok(mean)
    }

    /// R(θ, θ): the risk of `predictor` on the data that it brings about itself.
    pub fn performative<P: Predictor>(
        &self,
        environment: &impl Environment<P>,
        predictor: &P,
        rng: &mut SeededRng,
    ) -> Result<Mean<RealOf<P>>>
    where
        R: Rule<P::Law>,
    {
        self.decoupled(environment, predictor, predictor, rng)
    }

    /// Tests whether `predictor` is performatively stable: whether it minimises R(·, θ).
    ///
    /// The challenger is what `learner` makes of one deployment. On samples, the two are compared
    /// row by row on a second deployment, at the 1% level.
    ///
    /// ```
    /// use perf_models::{examples, seeded};
    /// use perf_scoring::rule::Brier;
    /// use perf_train::{Member, Risk, Shape, Trainer, environment::Population, family::Rates};
    ///
    /// let world = Population::of(examples::self_defeating()?);
    /// let family = Rates::binary().marginal();
    /// let high = Member::new(family.clone(), Shape::actions(2), vec![0.75])?;
    /// let test = Risk::Loss(Brier).stability(&world, &Trainer::new(family, Brier), &high, &mut seeded(0))?;
    /// assert_eq!((test.holds, test.gain.value), (false, 0.25));
    /// # Ok::<(), perf_train::Error>(())
    /// ```
    pub fn stability<P: Predictor>(
        &self,
        environment: &impl Environment<P>,
        learner: &impl Learner<P>,
        predictor: &P,
        rng: &mut SeededRng,
    ) -> Result<Test<RealOf<P>>>
    where
        R: Rule<P::Law>,
    {
        let mut deployment = environment.deploy(predictor, rng)?;
        let challenger = learner.update(predictor, deployment.data())?.predictor;
        if environment.is_random() {
            deployment = environment.deploy(predictor, rng)?;
        }
        let (own, theirs) = (
            self.charges(predictor, &deployment)?,
            self.charges(&challenger, &deployment)?,
        );
        let risk = Mean::of(&own, deployment.data()).value;
        let gains: Vec<_> = own.into_iter().zip(theirs).map(difference).collect();
        let mut gain = Mean::of(&gains, deployment.data());
        if !environment.is_random() {
            gain.standard_error = 0.0;
        }
        Ok(Test {
            holds: !gain.is_real(&risk, LEVEL),
            gain,
        })
    }

    /// Tests whether `predictor` is performatively optimal among `rivals`: whether none has a lower
    /// R(θ, θ). On samples the level is 1% for all of them together.
    ///
    /// [`Risk::search`] looks for the strongest rival.
    ///
    /// ```
    /// use perf_models::{examples, seeded};
    /// use perf_scoring::rule::Brier;
    /// use perf_train::{Member, Risk, Shape, environment::Population, family::Rates};
    ///
    /// // The truth is optimal for the divergence, but a lie has the lower Brier loss.
    /// let world = Population::of(examples::pathology_1()?);
    /// let truth = Member::new(Rates::binary(), Shape::actions(2), vec![0.5, 0.25])?;
    /// let (lies, rng) = ([truth.with_theta(vec![0.2, 0.25])?], &mut seeded(0));
    /// assert!(Risk::Divergence(Brier).optimality(&world, &truth, &lies, rng)?.holds);
    /// assert_eq!(Risk::Loss(Brier).optimality(&world, &truth, &lies, rng)?.gain.value, 0.0625);
    /// # Ok::<(), perf_train::Error>(())
    /// ```
    pub fn optimality<P: Predictor>(
        &self,
        environment: &impl Environment<P>,
        predictor: &P,
        rivals: &[P],
        rng: &mut SeededRng,
    ) -> Result<Test<RealOf<P>>>
    where
        R: Rule<P::Law>,
    {
        let own = self.performative(environment, predictor, rng)?;
        let mut strongest: Option<Test<RealOf<P>>> = None;
        for rival in rivals {
            let theirs = self.performative(environment, rival, rng)?;
            let gain = Mean {
                value: difference((own.value.clone(), theirs.value)),
                standard_error: own.standard_error.hypot(theirs.standard_error),
            };
            let test = Test {
                holds: !gain.is_real(&own.value, LEVEL / rivals.len() as f64),
                gain,
            };
            if strongest.as_ref().is_none_or(|best| {
                (!test.holds, &test.gain.value) > (!best.holds, &best.gain.value)
            }) {
                strongest = Some(test);
            }
        }
        Ok(strongest.ok_or(Input::TooFew {
            what: "rivals",
            found: 0,
            needed: 1,
        })?)
    }

    /// What each row costs.
    fn charges<P: Predictor>(
        &self,
        predictor: &P,
        deployment: &Deployment<P::Law>,
    ) -> Result<Vec<RealOf<P>>>
    where
        R: Rule<P::Law>,
    {
        let forecasts = predictor.forecast_taken(deployment.data())?;
        match (self, deployment.truths()) {
            (Self::Loss(rule), _) => losses(rule, &forecasts, deployment.data()),
            (Self::Divergence(rule), Some(truths)) => {
                Input::unless_length("rows forecast", forecasts.len(), truths.len())?;
                (forecasts.iter().zip(truths))
                    .map(|(forecast, truth)| Ok(rule.divergence(forecast, truth)?))
                    .collect()
            }
            (Self::Divergence(_), None) => Err(Error::Missing {
                method: "the divergence as a risk",
                needs: "an environment that knows the true laws",
            }),
        }
    }
}

/// Equal charges cancel, even infinite ones.
fn difference<T: Field>((own, theirs): (T, T)) -> T {
    if own == theirs {
        T::zero()
    } else {
        own - theirs
    }
}

pub(crate) fn losses<L: Observable>(
    rule: &impl Rule<L>,
    forecasts: &[L],
    data: &Data<'_, L::Real>,
) -> Result<Vec<L::Real>> {
    Input::unless_length("rows forecast", forecasts.len(), data.rows())?;
    let mut losses = Vec::with_capacity(forecasts.len());
    for (row, (forecast, &value)) in forecasts.iter().zip(data.outcomes()).enumerate() {
        let outcome = forecast
            .decode(value)
            .map_err(|error| error.at("row", row))?;
        losses.push(rule.loss(forecast, &outcome)?);
    }
    Ok(losses)
}

/// The weighted mean of one value for each row. A row of weight 0 adds nothing, even an infinity.
pub(crate) fn weighted_mean<T: Field>(values: &[T], data: &Data<'_, T>) -> T {
    let Some(weights) = data.weights() else {
        return values.iter().cloned().sum::<T>() / T::count(values.len());
    };
    let counted = weights
        .iter()
        .zip(values)
        .filter(|(weight, _)| !weight.is_zero());
    counted
        .map(|(weight, value)| weight.clone() * value.clone())
        .sum::<T>()
        / weights.iter().cloned().sum()
}

impl<T: Field> Mean<T> {
    fn of(values: &[T], data: &Data<'_, T>) -> Self {
        let value = weighted_mean(values, data);
        if data.is_exact() || !value.approximate().is_finite() {
            return Self {
                value,
                standard_error: 0.0,
            };
        }
        let (mut squares, mut total) = (0.0, 0.0);
        for (row, own) in values
            .iter()
            .enumerate()
            .filter(|(row, _)| !data.weight(*row).is_zero())
        {
            let weight = data.weight(row).approximate();
            squares +=
                (weight * (own.approximate() - value.approximate())).powi(2) / data.count(row);
            total += weight;
        }
        Self {
            value,
            standard_error: squares.sqrt() / total,
        }
    }

    /// Whether this gain on a risk is more than rounding, and significant at this level.
    fn is_real(&self, risk: &T, level: f64) -> bool {
        // Squared errors of rounding are all that is left of a divergence near 0.
        let reference = if risk.approximate().is_finite() {
            risk.abs() + T::ratio(1, 1000)
        } else {
            T::zero()
        };
        let rounding = (reference.clone() + self.value.clone()).agrees_with(&reference);
        let noise = self.standard_error > 0.0
            && normal_tail(self.value.approximate() / self.standard_error) > level;
        self.value > T::zero() && !rounding && !noise
    }
}
