//! One forecast whatever the action: which are correct, and which does a rule pay most for?
//!
//! ```
//! use perf_scoring::perf_models::examples;
//! use perf_scoring::{analysis::marginal, rule::Brier};
//!
//! // No forecast is correct. The best is ½, which says nothing at all.
//! let analysis = marginal::analyze(&examples::self_defeating()?, &Brier)?;
//! assert!(analysis.fixed_points.points.is_empty());
//! assert_eq!((analysis.best_forecast, analysis.best_value), (0.5, -0.25));
//! assert_eq!(analysis.proper, Some(false));
//! # Ok::<(), perf_scoring::Error>(())
//! ```

use perf_models::fixed_point::{self, FixedPoint, FixedPoints, Step};
use perf_models::law::Bernoulli;
use perf_models::{Field, Model};

use super::{Method, exceeds, greatest};
use crate::{Error, Result, Rule};

/// How a forecaster does best with one probability.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis<T = f64> {
    /// Whether the best report is a proof or the result of a search.
    pub method: Method,
    /// The correct forecasts.
    pub fixed_points: FixedPoints<T>,
    /// The correct forecast that scores best, if there is any.
    pub honest: Option<Report<T>>,
    /// A best response or, where the supremum is not attained, a report very near its limit.
    pub best: Report<T>,
    /// The supremum of the expected score, or the most that a search found.
    pub best_value: T,
    /// A forecast that attains the supremum, or else the limit of those that approach it.
    pub best_forecast: T,
    /// Whether some forecast attains the supremum. A search cannot tell.
    pub attained: Option<bool>,
    /// Whether a correct forecast is an optimum, or `None` when a search found no exploit.
    pub proper: Option<bool>,
}

/// A marginal forecast, and what comes of deploying it.
#[derive(Clone, Debug, PartialEq)]
pub struct Report<T = f64> {
    /// The forecast probability.
    pub forecast: T,
    /// The probability that it brings about.
    pub rate: T,
    /// The likeliest action.
    pub action: usize,
    /// Its expected score.
    pub value: T,
}

/// Deploys one forecast and scores it.
pub fn evaluate<T: Field>(
    model: &Model<Bernoulli<T>>,
    rule: &dyn Rule<Bernoulli<T>>,
    forecast: T,
) -> Result<Report<T>> {
    let stated = Bernoulli::new(forecast.clone())?;
    let joint = model.intervene(&stated)?;
    let induced = joint.outcome_law()?;
    let likeliest = greatest(joint.branches(), |&branch| &branch.weight);
    Ok(Report {
        forecast,
        rate: induced.p(),
        action: likeliest.map_or(0, |branch| branch.action),
        value: rule.expected_score(&stated, &induced)?,
    })
}

/// By [`solve`] where it applies, and else by [`search`].
pub fn analyze(model: &Model<Bernoulli>, rule: &dyn Rule<Bernoulli>) -> Result<Analysis> {
    solve(model, rule)?.map_or_else(|| search(model, rule), Ok)
}

/// The exact answer, if the model has [steps](fixed_point::steps) and the rule a
/// [curvature](Rule::curvature). On each step, the best report is the one nearest to its rate.
pub fn solve<T: Field>(
    model: &Model<Bernoulli<T>>,
    rule: &dyn Rule<Bernoulli<T>>,
) -> Result<Option<Analysis<T>>> {
    let concave = rule.curvature().is_some_and(|c| c > T::zero());
    let solved = (fixed_point::steps(model)?, fixed_point::solve(model)?);
    let (true, (Some(steps), Some(fixed_points))) = (concave, solved) else {
        return Ok(None);
    };
    let mut peaks: Vec<(&Step<T>, T, T)> = Vec::new();
    for step in &steps {
        let forecast = step.forecasts.clamp(&step.rate);
        let (stated, rate) = (
            Bernoulli::new(forecast.clone())?,
            Bernoulli::new(step.rate.clone())?,
        );
        peaks.push((step, forecast, rule.expected_score(&stated, &rate)?));
    }
    let top = greatest(&peaks, |(_, _, value)| value.clone()).ok_or(NO_FORECAST)?;
    let ties = |value: &T| !exceeds(&top.2, value, &top.2.abs());
    let reached = |(step, forecast, value): &&(&Step<T>, T, T)| {
        ties(value) && step.forecasts.contains(forecast)
    };
    let optimum = peaks.iter().find(reached);
    let (step, limit, best_value) = optimum.unwrap_or(top).clone();

    let honest = best_fixed_point(model, rule, &fixed_points)?;
    let optimal_truth = honest.clone().filter(|honest| ties(&honest.value));
    let proper = optimal_truth.is_some();
    let (best, best_forecast) = if let Some(honest) = optimal_truth {
        (honest.clone(), honest.forecast)
    } else if optimum.is_some() {
        (evaluate(model, rule, limit.clone())?, limit)
    } else {
        let inward = (step.forecasts.middle() - limit.clone()) / T::integer(1_000_000);
        (evaluate(model, rule, limit.clone() + inward)?, limit)
    };
    Ok(Some(Analysis {
        method: Method::Exact,
        fixed_points,
        honest,
        best,
        best_value,
        best_forecast,
        attained: Some(optimum.is_some()),
        proper: Some(proper),
    }))
}

/// The best report on a grid of 4,096 cells, refined around each of its highest summits.
pub fn search(model: &Model<Bernoulli>, rule: &dyn Rule<Bernoulli>) -> Result<Analysis> {
    const CELLS: usize = 4096;
    let fixed_points = fixed_point::find(model)?;
    let honest = best_fixed_point(model, rule, &fixed_points)?;
    let at = |forecast: f64| evaluate(model, rule, forecast.clamp(0.0, 1.0));

    let grid = (0..=CELLS).map(|node| at(node as f64 / CELLS as f64));
    let grid: Vec<Report> = grid.collect::<Result<_>>()?;
    let is_summit = |&node: &usize| {
        let around = &grid[node.saturating_sub(1)..=CELLS.min(node + 1)];
        around.iter().all(|other| other.value <= grid[node].value)
    };
    let mut summits: Vec<Report> = (0..=CELLS)
        .filter(is_summit)
        .map(|n| grid[n].clone())
        .collect();
    summits.sort_by(|a, b| b.value.total_cmp(&a.value));
    summits.truncate(16);
    for step in fixed_point::steps(model)?.unwrap_or_default() {
        summits.push(at(step.forecasts.middle())?);
    }
    for summit in &mut summits {
        for halvings in 0..30 {
            let stride = 0.5_f64.powi(halvings) / CELLS as f64;
            for next in [at(summit.forecast - stride)?, at(summit.forecast + stride)?] {
                if next.value > summit.value {
                    *summit = next;
                }
            }
        }
    }
    let top = greatest(summits, |summit| summit.value).ok_or(NO_FORECAST)?;
    let unbeaten = |honest: &Report| top.value <= honest.value + 1e-9 * (1e-3 + top.value.abs());
    let optimal_truth = honest.clone().filter(unbeaten);
    let proper = optimal_truth.is_none().then_some(false);
    let best = optimal_truth.unwrap_or(top);
    Ok(Analysis {
        method: Method::Search,
        fixed_points,
        honest,
        best_value: best.value,
        best_forecast: best.forecast,
        best,
        attained: None,
        proper,
    })
}

const NO_FORECAST: Error = Error::Assumption {
    method: "the analyzer",
    needs: "a policy and a rule that give some forecast a score",
};

/// A proper rule's score of the truth is convex, so on a stretch it is best at an end.
fn best_fixed_point<T: Field>(
    model: &Model<Bernoulli<T>>,
    rule: &dyn Rule<Bernoulli<T>>,
    fixed_points: &FixedPoints<T>,
) -> Result<Option<Report<T>>> {
    let ends = |point: &FixedPoint<T>| [Some(point.at.clone()), point.up_to.clone()];
    let reports = (fixed_points.points.iter().flat_map(ends).flatten())
        .map(|forecast| evaluate(model, rule, forecast));
    let reports: Vec<Report<T>> = reports.collect::<Result<_>>()?;
    Ok(greatest(reports, |report| report.value.clone()))
}
