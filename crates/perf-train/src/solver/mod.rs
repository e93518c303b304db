//! Fitting the linear families. Actions that share no slope are separate regressions.

mod block;
pub(crate) mod cholesky;
mod design;
mod group;
pub(crate) mod loss;
pub(crate) mod newton;
mod pass;
mod regression;
mod remedy;
mod survey;

use perf_models::Error as Input;
use rayon::prelude::*;

use crate::Result;
use crate::data::check_each;
use crate::family::{Layout, Problem, Solution, Stop};
use crate::observable::{is_class, valid_classes};
use design::Design;
use loss::{Kind, RowLoss};
use newton::Smooth;
use regression::Regression;

/// The most parameters in one regression, whose Hessian is dense.
const MAX_PARAMETERS: usize = 4096;
/// With fewer numbers to read than this, threads cost more than they save.
const PARALLEL_VALUES: usize = 1 << 17;

/// Minimises the problem's loss. `unknown` is θ for the actions of which nothing is known.
pub(crate) fn minimise<L: RowLoss>(
    layout: Layout,
    levels: &[usize],
    problem: &Problem<'_>,
    unknown: Vec<f64>,
) -> Result<Solution> {
    let parts = Parts::new::<L>(layout, problem)?;
    let solve = |part| {
        let mut regression = parts.regression::<L>(part, layout, levels, problem)?;
        let (found, notes) = regression.solve(part.action);
        Ok((regression, found, notes))
    };
    let values = problem.data.rows() * (layout.features + 1);
    let solved: Result<Vec<_>> = match values >= PARALLEL_VALUES {
        // Inside the pool, a pass need not wake its threads again.
        true => rayon::scope(|_| parts.each.par_iter().map(solve).collect()),
        false => parts.each.iter().map(solve).collect(),
    };
    let theta = problem.start.map_or(unknown, <[_]>::to_vec);
    let mut solution = Solution {
        theta,
        loss: 0.0,
        stop: Stop::Converged,
        iterations: 0,
        notes: Vec::new(),
    };
    for (regression, found, notes) in solved? {
        regression.write(&found.theta, &mut solution.theta);
        let loss = found.value - regression.penalty_at(&found.theta);
        solution.loss += loss * (regression.weight() / parts.weight);
        solution.stop = solution.stop.max(found.stop);
        solution.iterations = solution.iterations.max(found.iterations);
        solution.notes.extend(notes);
    }
    Ok(solution)
}

/// The gradient of the problem's loss. It is 0 for the parameters of an unidentified action.
pub(crate) fn gradient<L: RowLoss>(
    layout: Layout,
    levels: &[usize],
    problem: &Problem<'_>,
    theta: &[f64],
) -> Result<Vec<f64>> {
    let parts = Parts::new::<L>(layout, problem)?;
    let mut gradient = vec![0.0; theta.len()];
    for part in &parts.each {
        let regression = parts
            .regression::<L>(part, layout, levels, problem)?
            .unstandardised();
        let mut own = regression
            .evaluate(&regression.standardised(theta), false)
            .gradient;
        own.iter_mut()
            .for_each(|slope| *slope *= regression.weight() / parts.weight);
        regression.write(&own, &mut gradient);
    }
    Ok(gradient)
}

/// The rows that count, split into regressions.
struct Parts {
    each: Vec<Part>,
    weight: f64,
}

struct Part {
    /// The action whose own slopes these are.
    action: Option<usize>,
    /// The action of each intercept.
    intercepts: Vec<usize>,
    /// `None` for all of them.
    rows: Option<Vec<usize>>,
}

impl Parts {
    fn new<L: RowLoss>(layout: Layout, problem: &Problem<'_>) -> Result<Self> {
        let data = problem.data;
        if !matches!(L::KIND, Kind::Number { .. }) {
            let classes = layout.outputs + 1;
            check_each(
                data.outcomes(),
                |&y| is_class(y, classes),
                "the outcome",
                valid_classes(classes),
            )?;
        }
        let all_count = !problem.identified.contains(&false)
            && !data.weights().is_some_and(|weights| weights.contains(&0.0));
        let weight = match data.weights() {
            None if all_count => data.rows() as f64,
            _ => problem.rows().map(|row| data.weight(row)).sum(),
        };
        let identified = (0..layout.intercepts).filter(|&action| problem.identified[action]);
        let each = if layout.slope_sets == 1 {
            let rows = (!all_count).then(|| problem.rows().collect());
            vec![Part {
                action: None,
                intercepts: identified.collect(),
                rows,
            }]
        } else {
            let mut rows = vec![Vec::new(); layout.slope_sets];
            problem
                .rows()
                .for_each(|row| rows[data.action(row)].push(row));
            let part = |action: usize| Part {
                action: Some(action),
                intercepts: vec![action],
                rows: Some(std::mem::take(&mut rows[action])),
            };
            identified.map(part).collect()
        };
        Ok(Self { each, weight })
    }

    fn regression<'a, L: RowLoss>(
        &self,
        part: &'a Part,
        layout: Layout,
        levels: &[usize],
        problem: &'a Problem<'a>,
    ) -> Result<Regression<'a, L>> {
        let found = layout
            .outputs
            .saturating_mul(part.intercepts.len() + layout.features);
        Input::unless_at_most("coefficients fitted together", found, MAX_PARAMETERS)?;
        // Centring moves the intercepts, and so would change a penalty on them.
        let design = Design::new(
            problem.data,
            levels,
            part.rows.as_deref(),
            &part.intercepts,
            !problem.penalise_intercepts,
        )?;
        Ok(Regression::new(design, layout, problem, self.weight))
    }
}

/// Σ a_i b_i over the shorter of the two, in several chains so that it runs on vectors.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, last_a), (b, last_b)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        for chain in 0..4 {
            sums[chain] += a[chain] * b[chain];
        }
    }
    last_a
        .iter()
        .zip(last_b)
        .fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| {
            sum + a * b
        })
}
