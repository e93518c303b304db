//! Fitting any family by any rule, with derivatives from differences.

use ndarray::ArrayView2;
use perf_models::Law;
use perf_scoring::Rule;

use super::{Differentiate, Family, Minimise, Problem, Solution};
use crate::data::check_features;
use crate::solver::cholesky::Cholesky;
use crate::solver::newton::{self, Evaluation, Settings, Smooth};
use crate::{Observable, Result, Shape};

/// Makes your own [`Family`] trainable by any [`Rule`].
///
/// Derivatives come from differences, so this suits up to a few dozen parameters of a size near 1
/// or above. A θ for which the family fails is avoided. The ridge applies to every parameter.
///
/// ```
/// use perf_models::law::Bernoulli;
/// use perf_scoring::rule::Brier;
/// use perf_train::{Data, Family, Result, Shape, Trainer, family::Numeric};
///
/// /// Each dose halves the risk θ.
/// #[derive(Clone)]
/// struct Halving;
///
/// impl Family for Halving {
///     type Law = Bernoulli;
///
///     fn start(&self, _: Shape) -> Result<Vec<f64>> {
///         Ok(vec![0.5])
///     }
///
///     fn law(&self, theta: &[f64], _: Shape, _: &[f64], doses: usize) -> Result<Bernoulli> {
///         Ok(Bernoulli::new(theta[0] * 0.5_f64.powi(doses as i32))?)
///     }
/// }
///
/// let log = Data::new(&[0.0, 1.0, 0.0, 1.0])?
///     .with_actions(&[0, 0, 1, 1], 2)?
///     .with_counts(&[20.0, 80.0, 60.0, 40.0])?;
/// let fit = Trainer::new(Numeric(Halving), Brier).fit(&log)?;
/// assert!((fit.member.theta()[0] - 0.8).abs() < 1e-8);
/// # Ok::<(), perf_train::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numeric<F>(pub F);

impl<F: Family<Law: Law<Real = f64>>> Family for Numeric<F> {
    type Law = F::Law;

    fn start(&self, shape: Shape) -> Result<Vec<f64>> {
        self.0.start(shape)
    }

    fn law(&self, theta: &[f64], shape: Shape, features: &[f64], action: usize) -> Result<F::Law> {
        self.0.law(theta, shape, features, action)
    }

    fn laws(
        &self,
        theta: &[f64],
        shape: Shape,
        features: ArrayView2<'_, f64>,
    ) -> Result<Vec<F::Law>> {
        self.0.laws(theta, shape, features)
    }

    fn is_marginal(&self) -> bool {
        self.0.is_marginal()
    }

    fn own_slopes(&self, shape: Shape) -> usize {
        self.0.own_slopes(shape)
    }
}

impl<F: Family<Law: Law<Real = f64>>, R: Rule<F::Law>> Minimise<R> for Numeric<F> {
    fn minimise(&self, rule: &R, problem: &Problem<'_>) -> Result<Solution> {
        let risk = Risk::new(&self.0, rule, problem)?;
        // An earlier forecast may give these rows no chance at all.
        let start = match problem.start.filter(|start| risk.value(start).is_finite()) {
            Some(start) => start.to_vec(),
            None => self.start(problem.data.shape())?,
        };
        let first = risk.loss(&start)?;
        perf_models::Error::unless(
            first.is_finite(),
            "the loss at the family's start",
            first,
            "finite",
        )?;
        let settings = Settings {
            tolerance: problem.tolerance,
            max_iterations: problem.max_iterations,
            unit: None,
            exact_curvature: true,
            can_separate: false,
        };
        let fixed = vec![false; start.len()];
        let found = newton::minimise(&risk, start, &fixed, &settings);
        let loss = risk.loss(&found.theta).unwrap_or(found.value);
        Ok(Solution {
            theta: found.theta,
            loss,
            stop: found.stop,
            iterations: found.iterations,
            notes: Vec::new(),
        })
    }
}

impl<F: Family<Law: Law<Real = f64>>, R: Rule<F::Law>> Differentiate<R> for Numeric<F> {
    fn gradient(&self, rule: &R, problem: &Problem<'_>, theta: &[f64]) -> Result<Vec<f64>> {
        let risk = Risk::new(&self.0, rule, problem)?;
        risk.loss(theta)?;
        Ok(risk.gradient(theta))
    }
}

/// The penalised mean loss as a function of θ.
struct Risk<'a, F, R> {
    family: &'a F,
    rule: &'a R,
    problem: &'a Problem<'a>,
}

impl<'a, F: Family<Law: Law<Real = f64>>, R: Rule<F::Law>> Risk<'a, F, R> {
    fn new(family: &'a F, rule: &'a R, problem: &'a Problem<'a>) -> Result<Self> {
        check_features(problem.data.features())?;
        Ok(Self {
            family,
            rule,
            problem,
        })
    }

    fn loss(&self, theta: &[f64]) -> Result<f64> {
        let data = self.problem.data;
        let (features, mut values) = (data.features(), Vec::new());
        let (mut losses, mut total) = (Vec::with_capacity(data.rows()), 0.0);
        for row in self.problem.rows() {
            values.clear();
            values.extend(features.row(row));
            let law = self
                .family
                .law(theta, data.shape(), &values, data.action(row))?;
            let outcome = law
                .decode(data.outcomes()[row])
                .map_err(|error| error.at("row", row))?;
            losses.push(data.weight(row) * self.rule.loss(&law, &outcome)?);
            total += data.weight(row);
        }
        Ok(perf_math::sum::pairwise(&losses) / total)
    }

    /// Infinite where the family states no law.
    fn value(&self, theta: &[f64]) -> f64 {
        let penalty = 0.5 * self.problem.ridge * crate::solver::dot(theta, theta);
        self.loss(theta).unwrap_or(f64::INFINITY) + penalty
    }

    fn gradient(&self, theta: &[f64]) -> Vec<f64> {
        (0..theta.len())
            .map(|index| derivative(theta, index, 6e-6, |theta| vec![self.value(theta)])[0])
            .collect()
    }

    /// The Hessian, with its diagonal raised until it is positive definite.
    fn curvature(&self, theta: &[f64]) -> Vec<f64> {
        let size = theta.len();
        let mut hessian: Vec<f64> = (0..size)
            .flat_map(|index| derivative(theta, index, 1e-4, |theta| self.gradient(theta)))
            .collect();
        let largest = hessian
            .iter()
            .fold(0.0, |largest: f64, entry| largest.max(entry.abs()));
        let mut shift = if largest > 0.0 { 1e-8 * largest } else { 1.0 };
        while shift.is_finite()
            && Cholesky::new(&hessian, &vec![false; size])
                .skipped()
                .contains(&true)
        {
            hessian
                .iter_mut()
                .step_by(size + 1)
                .for_each(|entry| *entry += shift);
            shift *= 4.0;
        }
        hessian
    }
}

impl<F: Family<Law: Law<Real = f64>>, R: Rule<F::Law>> Smooth for Risk<'_, F, R> {
    fn evaluate(&self, theta: &[f64], curvature: bool) -> Evaluation {
        let value = self.value(theta);
        Evaluation {
            value,
            gradient: if value.is_finite() {
                self.gradient(theta)
            } else {
                Vec::new()
            },
            curvature: if value.is_finite() && curvature {
                self.curvature(theta)
            } else {
                Vec::new()
            },
        }
    }
}

/// The derivative of `f` in one parameter: central where it can be, and one-sided at an edge.
fn derivative(
    theta: &[f64],
    index: usize,
    relative_step: f64,
    f: impl Fn(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    let step = relative_step * theta[index].abs().max(1.0);
    let at = |offset: f64| {
        let mut moved = theta.to_vec();
        moved[index] += offset;
        let values = f(&moved);
        match values.iter().all(|value| value.is_finite()) {
            true => (moved[index], values),
            false => (theta[index], f(theta)),
        }
    };
    let ((high, above), (low, below)) = (at(step), at(-step));
    let slope = |(above, below): (&f64, &f64)| {
        if high > low {
            (above - below) / (high - low)
        } else {
            0.0
        }
    };
    above.iter().zip(&below).map(slope).collect()
}
