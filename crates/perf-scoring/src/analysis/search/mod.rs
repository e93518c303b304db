//! The verdicts that a global search supports.

mod climb;
mod space;

use perf_models::law::Finite;
use perf_models::{Conditional, Error as Input, Joint};

use super::{Analysis, Analyzer, Method, Property, Report, Scope, Verdict, greatest};
use crate::{Objective, Result};
use climb::{Found, Height, maximise};
use space::Space;

/// The most free probabilities in a forecast that is searched for: actions × (classes − 1).
pub const MAX_SEARCHED: usize = 256;

/// The least gain that counts, and the most loss that is still a tie, as shares of the objective's size.
const GAIN: f64 = 1e-9;
const TIE: f64 = 1e-13;

/// The error in a probability that makes a tied report plainly wrong.
const PLAINLY_WRONG: f64 = 0.02;

/// An error about an action that is rarer than this may be lost in rounding, so it proves no tie.
const RARE: f64 = 1e-6;

pub(super) fn search<L: Finite<Real = f64>>(
    analyzer: &Analyzer<L>,
    objective: &dyn Objective<L>,
) -> Result<Analysis<L>> {
    let space = Space::new(&analyzer.truth)?;
    Input::unless_at_most(
        "probabilities to search over",
        space.dimensions(),
        MAX_SEARCHED,
    )?;
    let search = Search {
        analyzer,
        objective,
        space,
    };
    search.analysis()
}

struct Search<'a, L: Finite> {
    analyzer: &'a Analyzer<'a, L>,
    objective: &'a dyn Objective<L>,
    space: Space<'a, L>,
}

impl<L: Finite<Real = f64>> Search<'_, L> {
    fn analysis(&self) -> Result<Analysis<L>> {
        let honest = self.report(self.space.truth())?;
        let found = self.climb(None, |forecast, joint| {
            self.objective.value(forecast, joint)
        })?;
        let (gain, tie) = (GAIN * found.size, TIE * found.size);

        let mut pool = vec![honest.clone()];
        for point in &found.points {
            pool.push(self.report(point)?);
        }
        // A variant that beats the best so far is a better lie, and must not pass for a tie.
        let leader = greatest(&pool, |report| report.value)
            .unwrap_or(&honest)
            .clone();
        for variant in self.space.variants(&leader.forecast) {
            pool.extend(Some(self.report(&variant)?).filter(|r| r.value > leader.value + gain));
        }
        // Before saying that no optimum is right in some sense, look among those that are.
        for scope in [Scope::Taken, Scope::Avoided] {
            if !self.some_right(&pool, scope, gain)? {
                let right = self.climb(Some(scope), |f, joint| self.objective.value(f, joint))?;
                for point in &right.points {
                    pool.push(self.report(point)?);
                }
            }
        }
        let top = greatest(&pool, |report| report.value).unwrap_or(&honest);
        let exploited = top.value > honest.value + gain;
        let best = if exploited { top } else { &honest }.clone();

        let mut tied: Vec<Report<L>> = Vec::new();
        for report in pool.iter().filter(|report| report.value >= top.value - tie) {
            // One that stops a hair short of the truth is held off by a boundary, and only seems to tie.
            let error = self.error(report, Scope::Taken, RARE)?;
            if !(exploited && std::ptr::eq(report, top))
                && (f64::MIN_POSITIVE..1e-5).contains(&error)
            {
                continue;
            }
            tied.push(report.clone());
            for variant in self.space.variants(&report.forecast) {
                tied.extend(Some(self.report(&variant)?).filter(|r| r.value >= top.value - tie));
            }
        }

        let verdict = |witness: Option<&Report<L>>| {
            witness
                .cloned()
                .map_or(Verdict::NoExploitFound, Verdict::Fails)
        };
        let mut verdicts = Vec::new();
        for (scope, some, every) in Scope::PROPERTIES {
            let none_right =
                exploited && (scope == Scope::All || !self.some_right(&pool, scope, gain)?);
            let mut wrong = none_right.then_some(&best);
            verdicts.push((some, verdict(wrong)));
            for report in &tied {
                if wrong.is_none() && self.error(report, scope, RARE)? >= PLAINLY_WRONG {
                    wrong = Some(report);
                }
            }
            verdicts.push((every, verdict(wrong)));
        }
        if self.analyzer.utility.is_some() {
            let enough = self.nearly_the_most_utility()?;
            let harmful = tied.iter().find(|report| report.utility < Some(enough));
            verdicts.push((Property::IncentiveCompatible, verdict(harmful)));
        }
        Ok(Analysis {
            method: Method::Search,
            honest,
            best_value: best.value,
            best_forecast: best.forecast.clone(),
            best,
            attained: None,
            optima: Vec::new(),
            verdicts,
        })
    }

    fn report(&self, point: &[f64]) -> Result<Report<L>> {
        (self.analyzer).evaluate(self.objective, self.space.forecast(point)?)
    }

    /// Maximises `value`, over the forecasts that are right in `scope` if one is given.
    fn climb(
        &self,
        scope: Option<Scope>,
        value: impl Fn(&Conditional<L>, &Joint<L>) -> Result<f64>,
    ) -> Result<Found> {
        let deploy = |point: &[f64]| -> Result<_> {
            let forecast = self.space.forecast(point)?;
            let joint = self.analyzer.model.intervene(&forecast)?;
            Ok((forecast, joint))
        };
        let starts = self.space.landmarks(self.analyzer.model.policy());
        maximise(&self.space, starts, self.analyzer.seed, &|point| {
            let (mut forecast, mut joint) = deploy(point)?;
            let mut allowed = true;
            if let Some(scope) = scope {
                for branch in joint.branches() {
                    if self.analyzer.covers(scope, branch.action, &branch.weight) {
                        self.space.tell_truth(point, branch.action);
                    }
                }
                (forecast, joint) = deploy(point)?;
                allowed = self.error_in(&forecast, &joint, scope, 0.0) <= GAIN;
            }
            let likeliest = greatest(joint.branches(), |branch| branch.weight);
            let value = value(&forecast, &joint)?;
            Ok(Height {
                value: if allowed && !value.is_nan() {
                    value
                } else {
                    f64::NEG_INFINITY
                },
                action: likeliest.map_or(0, |branch| branch.action),
            })
        })
    }

    /// Whether a report that is right in `scope` comes within `gain` of the best in the pool.
    fn some_right(&self, pool: &[Report<L>], scope: Scope, gain: f64) -> Result<bool> {
        let top = pool
            .iter()
            .map(|r| r.value)
            .fold(f64::NEG_INFINITY, f64::max);
        for report in pool.iter().filter(|report| report.value >= top - gain) {
            if self.error(report, scope, 0.0)? <= GAIN {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn error(&self, report: &Report<L>, scope: Scope, rare: f64) -> Result<f64> {
        let joint = self.analyzer.model.intervene(&report.forecast)?;
        Ok(self.error_in(&report.forecast, &joint, scope, rare))
    }

    /// The largest error in a probability, over the actions in scope but for the `rare` ones.
    fn error_in(
        &self,
        forecast: &Conditional<L>,
        joint: &Joint<L>,
        scope: Scope,
        rare: f64,
    ) -> f64 {
        (joint.branches().iter().zip(forecast.laws()))
            .filter(|(branch, _)| !branch.is_taken() || branch.weight >= rare)
            .filter(|(branch, _)| self.analyzer.covers(scope, branch.action, &branch.weight))
            .flat_map(|(branch, stated)| stated.masses().zip(branch.law.masses()))
            .map(|(stated, actual)| (stated - actual).abs())
            .fold(0.0, f64::max)
    }

    /// The most utility found, less a margin for how closely a search pins an optimum down.
    fn nearly_the_most_utility(&self) -> Result<f64> {
        let found = self.climb(None, |_, joint| {
            Ok(self.analyzer.utility_in(joint)?.unwrap_or(0.0))
        })?;
        Ok(found.value - 1e-6 * found.size)
    }
}
