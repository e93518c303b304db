//! Minimising a proper loss over a family, or taking a step down its gradient.

use ndarray::{Array2, ArrayView2};
use perf_models::{Error as Input, Law};

use crate::family::{Differentiate, Minimise, Note, Problem, Stop};
use crate::{Data, Error, Family, Learner, Member, Predictor, Result, Shape, Update};

type Real<F> = <<F as Family>::Law as Law>::Real;

/// Fits a [`Family`] by a rule of [`perf_scoring::rule`], to a log or to an exact model.
///
/// ```text
/// θ̂ = argmin  Σ w ℓ(F_θ(x, a), y) / Σ w  +  λ ‖slopes‖² / 2
/// ```
///
/// The entropy of the outcomes does not depend on θ, so this also minimises the decoupled
/// divergence. Intercepts are free, and λ applies to slopes in the features' own units.
///
/// ```
/// use ndarray::array;
/// use perf_scoring::rule::Log;
/// use perf_train::{Data, Trainer, family::{Logistic, Slopes}};
///
/// // The odds are 1:3 at x = 0 and 3:1 at x = 1. Nobody got action 1.
/// let x = array![[0.0], [0.0], [1.0], [1.0]];
/// let log = Data::new(&[0.0, 1.0, 0.0, 1.0])?
///     .with_actions(&[0; 4], 2)?
///     .with_features(x.view())?
///     .with_counts(&[30.0, 10.0, 10.0, 30.0])?;
/// let fit = Trainer::new(Logistic::new(Slopes::Separate), Log).fit(&log)?;
/// assert!(fit.converged());
/// assert!((fit.member.coefficients(0, 0)?.slopes[0] - 9.0_f64.ln()).abs() < 1e-9);
/// assert_eq!(fit.unidentified, [1]);
/// assert!(fit.forecast(x.view())?[[0, 1]].is_none());
/// # Ok::<(), perf_train::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trainer<F: Family, R> {
    family: F,
    rule: R,
    ridge: f64,
    penalise_intercepts: bool,
    reference: Option<Vec<Real<F>>>,
    min_rows: f64,
    tolerance: f64,
    max_iterations: usize,
}

/// A fitted forecast, with what the data could not tell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit<F: Family> {
    /// The fitted parameters. Those of an unidentified action are where the fit started.
    pub member: Member<F>,
    /// Why the solver stopped.
    pub stop: Stop,
    /// How many steps it took.
    pub iterations: usize,
    /// The weighted mean loss on the rows of identified actions, without the penalty.
    pub loss: f64,
    /// The actions with too few rows for a forecast. Their rows were left out.
    pub unidentified: Vec<usize>,
    /// For each action, (Σw)² / Σw²: its number of rows, when weights are equal.
    pub effective_rows: Vec<f64>,
    /// The effective rows that an action needed.
    pub needed_rows: f64,
    /// Features that needed special care.
    pub notes: Vec<Note>,
}

impl<F: Family> Fit<F> {
    /// Whether the parameters minimise what was asked.
    pub fn converged(&self) -> bool {
        self.stop == Stop::Converged
    }

    /// A law for each row of `features` and each action, or `None` for an unidentified action.
    pub fn forecast(&self, features: ArrayView2<'_, f64>) -> Result<Array2<Option<F::Law>>> {
        let mut laws = self.member.forecast(features)?.mapv(Some);
        for &action in &self.unidentified {
            laws.column_mut(action).fill(None);
        }
        Ok(laws)
    }
}

impl<F: Family, R> Trainer<F, R> {
    /// A trainer with no penalty and no reweighting.
    pub fn new(family: F, rule: R) -> Self {
        Self {
            family,
            rule,
            ridge: 0.0,
            penalise_intercepts: false,
            reference: None,
            min_rows: 10.0,
            tolerance: 1e-8,
            max_iterations: 200,
        }
    }

    /// Sets λ, which must be at least 0. scikit-learn's `C` is 1 / (λ Σw).
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Puts the intercepts under the ridge penalty too.
    pub fn penalise_intercepts(self) -> Self {
        Self {
            penalise_intercepts: true,
            ..self
        }
    }

    /// Fits as if actions had been drawn with these probabilities: see [`Data::reweighted`].
    ///
    /// Under invariance and full support the weighted data no longer depend on what was deployed,
    /// so retraining settles in one step even for a wrong family. That point is fixed for the
    /// reweighted loop, and need not be stable for the unweighted risk.
    pub fn reweight_to(self, reference: impl Into<Vec<Real<F>>>) -> Self {
        Self {
            reference: Some(reference.into()),
            ..self
        }
    }

    /// Sets the effective rows below which an action is unidentified (10). Without a ridge, an
    /// action needs one more for each slope of its own.
    pub fn min_rows(self, min_rows: f64) -> Self {
        Self { min_rows, ..self }
    }

    /// Sets the Newton decrement √(gᵀH⁻¹g) at which to stop (1e-8). It measures the gradient g in
    /// a way that no change of the features' units affects.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets the most steps that the solver takes (200).
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self {
            max_iterations,
            ..self
        }
    }

    /// A learner that takes one gradient step of this size in place of a full fit.
    pub fn descent(self, step: f64) -> Descent<F, R> {
        Descent {
            trainer: self,
            step,
        }
    }

    /// Reweights the data, finds what they identify, and hands the problem to `solve`.
    fn pose<T>(
        &self,
        data: &Data<'_, Real<F>>,
        start: Option<&Member<F>>,
        solve: impl FnOnce(&Problem<'_, Real<F>>) -> Result<T>,
    ) -> Result<(T, Evidence)> {
        let ridge = self.ridge;
        Input::unless(
            ridge >= 0.0 && ridge.is_finite(),
            "the ridge penalty",
            ridge,
            "finite and at least 0",
        )?;
        Input::unless(
            self.tolerance > 0.0,
            "the tolerance",
            self.tolerance,
            "above 0",
        )?;
        Input::unless(
            self.min_rows >= 0.0,
            "the least number of rows",
            self.min_rows,
            "at least 0",
        )?;
        let shape = data.shape();
        if let Some(start) = start {
            Input::unless_length("actions", shape.actions, start.shape().actions)?;
            Input::unless_length("features", shape.features, start.shape().features)?;
            Input::unless_length(
                "parameters",
                start.theta().len(),
                self.family.start(shape)?.len(),
            )?;
        }
        let data = match &self.reference {
            Some(reference) => data.reweighted(reference)?,
            None => data.view(),
        };
        let evidence = self.evidence(&data, shape)?;
        let solved = solve(&Problem {
            data: &data,
            identified: &evidence.identified,
            start: start.map(Member::theta),
            ridge,
            penalise_intercepts: self.penalise_intercepts,
            tolerance: self.tolerance,
            max_iterations: self.max_iterations,
        })?;
        Ok((solved, evidence))
    }

    fn evidence(&self, data: &Data<'_, Real<F>>, shape: Shape) -> Result<Evidence> {
        let effective_rows = data.effective_rows(shape.actions, |row| data.action(row));
        let judged = match self.family.is_marginal() {
            true => data.effective_rows(1, |_| 0).repeat(shape.actions),
            false => effective_rows.clone(),
        };
        let slopes = if self.ridge > 0.0 {
            0
        } else {
            self.family.own_slopes(shape)
        };
        let needed = self.min_rows + slopes as f64;
        // Equal weights that are not 1 give a whole number of rows only up to rounding.
        let enough = |&rows: &f64| rows > 0.0 && rows * (1.0 + 1e-9) >= needed;
        let identified: Vec<bool> = judged.iter().map(enough).collect();
        if !identified.contains(&true) {
            let found = judged.into_iter().fold(0.0, f64::max);
            return Err(Error::TooFewRows { found, needed });
        }
        Ok(Evidence {
            effective_rows,
            needed,
            identified,
        })
    }
}

impl<F: Minimise<R>, R> Trainer<F, R> {
    /// Minimises the loss on `data`.
    ///
    /// # Errors
    /// When a setting, a feature or an outcome is not valid, or no action has enough rows.
    pub fn fit(&self, data: &Data<'_, Real<F>>) -> Result<Fit<F>> {
        self.fit_with(data, None)
    }

    /// Like [`fit`](Self::fit), starting from an earlier member. That is quicker when it is close,
    /// and unidentified actions keep its parameters.
    pub fn fit_from(&self, start: &Member<F>, data: &Data<'_, Real<F>>) -> Result<Fit<F>> {
        self.fit_with(data, Some(start))
    }

    fn fit_with(&self, data: &Data<'_, Real<F>>, start: Option<&Member<F>>) -> Result<Fit<F>> {
        let (solution, evidence) = self.pose(data, start, |problem| {
            self.family.minimise(&self.rule, problem)
        })?;
        Ok(Fit {
            member: Member::new(self.family.clone(), data.shape(), solution.theta)?,
            stop: solution.stop,
            iterations: solution.iterations,
            loss: solution.loss,
            unidentified: evidence.unidentified(),
            effective_rows: evidence.effective_rows,
            needed_rows: evidence.needed,
            notes: solution.notes,
        })
    }
}

/// Repeated risk minimisation.
impl<F: Minimise<R>, R> Learner<Member<F>> for Trainer<F, R> {
    fn update(&self, deployed: &Member<F>, data: &Data<'_, Real<F>>) -> Result<Update<Member<F>>> {
        let fit = self.fit_from(deployed, data)?;
        Ok(Update {
            converged: fit.converged(),
            predictor: fit.member,
            unidentified: fit.unidentified,
        })
    }
}

/// Repeated gradient descent: one step on each log. [`Trainer::descent`] makes one.
///
/// ```text
/// θ ← θ − step · ∇ (mean loss + λ ‖slopes‖² / 2)
/// ```
///
/// ```
/// use perf_scoring::rule::Log;
/// use perf_train::{Data, Learner, Member, Trainer, family::{Logistic, Slopes}};
///
/// // The forecast is ½ and the rate is ¾, so the gradient in the log odds is −¼.
/// let log = Data::new(&[0.0, 1.0])?.with_counts(&[25.0, 75.0])?;
/// let family = Logistic::new(Slopes::Marginal);
/// let start = Member::start(family, log.shape())?;
/// let next = Trainer::new(family, Log).descent(2.0).update(&start, &log)?.predictor;
/// assert!((next.theta()[0] - 0.5).abs() < 1e-15);
/// # Ok::<(), perf_train::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Descent<F: Family, R> {
    trainer: Trainer<F, R>,
    step: f64,
}

impl<F: Differentiate<R>, R> Trainer<F, R> {
    /// The gradient in θ of the penalised mean loss on `data`.
    pub fn gradient(&self, at: &Member<F>, data: &Data<'_>) -> Result<Vec<f64>> {
        Ok(self.differentiate(at, data)?.0)
    }

    fn differentiate(&self, at: &Member<F>, data: &Data<'_>) -> Result<(Vec<f64>, Evidence)> {
        self.pose(data, Some(at), |problem| {
            self.family.gradient(&self.rule, problem, at.theta())
        })
    }
}

impl<F: Differentiate<R>, R> Learner<Member<F>> for Descent<F, R> {
    fn update(&self, deployed: &Member<F>, data: &Data<'_>) -> Result<Update<Member<F>>> {
        Input::unless(
            self.step > 0.0 && self.step.is_finite(),
            "the step",
            self.step,
            "finite and above 0",
        )?;
        let (gradient, evidence) = self.trainer.differentiate(deployed, data)?;
        let stepped =
            (deployed.theta().iter().zip(gradient)).map(|(theta, slope)| theta - self.step * slope);
        Ok(Update {
            predictor: deployed.with_theta(stepped.collect())?,
            unidentified: evidence.unidentified(),
            converged: true,
        })
    }
}

/// How much the data say of each action.
struct Evidence {
    effective_rows: Vec<f64>,
    needed: f64,
    identified: Vec<bool>,
}

impl Evidence {
    fn unidentified(&self) -> Vec<usize> {
        (0..self.identified.len())
            .filter(|&action| !self.identified[action])
            .collect()
    }
}
