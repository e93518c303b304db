//! Fixed points of a response that is a step function of the forecast.

use std::cmp::Ordering;

use super::{FixedPoint, FixedPoints, Stability};
use crate::law::Bernoulli;
use crate::policy::Interval;
use crate::{Error, Field, Joint, Model, Result};

/// Marginal forecasts that all bring about the same rate.
#[derive(Clone, Debug, PartialEq)]
pub struct Step<T = f64> {
    /// The forecasts.
    pub forecasts: Interval<T>,
    /// P(Y = 1 | do f) for each of them.
    pub rate: T,
}

/// The map f ↦ P(Y = 1 | do f) as steps in ascending order, if the model is forecast-invariant
/// and its policy lists its [pieces](crate::Policy::pieces).
pub fn steps<T: Field>(model: &Model<Bernoulli<T>>) -> Result<Option<Vec<Step<T>>>> {
    let (Some(truth), Some(pieces)) = (model.truth(), model.policy().pieces(1)) else {
        return Ok(None);
    };
    let mut steps = Vec::new();
    for piece in pieces {
        Error::unless_length("branches of a piece", piece.zone.branches(), 1)?;
        if let Some(forecasts) = piece.zone.extent(&[None]).and_then(|mut sides| sides.pop()) {
            let joint = Joint::new(piece.weights, truth.laws().to_vec())?;
            let rate = joint.outcome_law()?.p();
            steps.push(Step { forecasts, rate });
        }
    }
    let place = |step: &Step<T>| step.forecasts.middle();
    steps.sort_by(|a, b| place(a).partial_cmp(&place(b)).unwrap_or(Ordering::Equal));

    // Rounding must not carry a rate across the edge that it lies on.
    let edges: Vec<T> = steps.iter().map(|s| s.forecasts.upper.clone()).collect();
    for step in &mut steps {
        if let Some(edge) = edges.iter().find(|edge| edge.agrees_with(&step.rate)) {
            step.rate = edge.clone();
        }
    }
    Ok(Some(steps))
}

/// All the fixed points, in any field, if the model has [`steps`].
///
/// ```
/// use perf_models::{Exact, Field, examples, fixed_point};
///
/// let solved = fixed_point::solve(&examples::classical::<Exact>()?)?;
/// assert_eq!(solved.map(|found| found.points[0].at.clone()), Some(Exact::ratio(1, 4)));
/// # Ok::<(), perf_models::Error>(())
/// ```
pub fn solve<T: Field>(model: &Model<Bernoulli<T>>) -> Result<Option<FixedPoints<T>>> {
    Ok(steps(model)?.map(|steps| FixedPoints {
        points: (steps.iter())
            .filter(|step| step.forecasts.contains(&step.rate))
            .map(|step| FixedPoint {
                at: step.rate.clone(),
                up_to: None,
                stability: stability(&steps, &step.rate),
            })
            .collect(),
        exact: true,
    }))
}

fn stability<T: Field>(steps: &[Step<T>], point: &T) -> Stability {
    let just_below =
        |step: &&Step<T>| step.forecasts.lower < *point && *point <= step.forecasts.upper;
    let just_above =
        |step: &&Step<T>| step.forecasts.lower <= *point && *point < step.forecasts.upper;
    let next = |step: &&Step<T>| steps.iter().find(|to| to.forecasts.contains(&step.rate));
    // A path that has not arrived after visiting every step is in a cycle.
    let side = |start: &Step<T>| {
        let first = steps.iter().find(|step| *step == start);
        let mut path = std::iter::successors(first, next).take(steps.len());
        if path.any(|step| step.rate == *point) {
            Stability::Attracting
        } else {
            Stability::Repelling
        }
    };
    let starts = [steps.iter().find(just_below), steps.iter().find(just_above)];
    Stability::of_sides(&starts.into_iter().flatten().map(side).collect::<Vec<_>>())
}
