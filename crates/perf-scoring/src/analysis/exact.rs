//! The exact solver.
//!
//! On one piece of the policy the joint is fixed, so the objective is a constant less a weighted
//! squared distance from the truth. Its optima there are the zone's forecasts that share the pins
//! of the nearest point, and every property is a question about that set.

use num_traits::{One, Signed, Zero};
use perf_models::law::Finite;
use perf_models::policy::{Interval, Piece};
use perf_models::{Conditional, Error as Input, Field, Joint};

use super::{Analysis, Analyzer, Method, Optima, Property, Report, Scope, Verdict};
use super::{exceeds, greatest};
use crate::{Error, Objective, Result};

const CONTRADICTION: Error = Error::Assumption {
    method: "the exact solver",
    needs: "a policy whose pieces cover every forecast and agree with its weights",
};

/// The best that can be done on one piece.
pub(super) struct Peak<T> {
    piece: Piece<T>,
    pins: Vec<Option<T>>,
    /// The supremum on the piece.
    pub value: T,
    /// The size of the numbers that the value was computed from.
    pub scale: T,
    pub utility: Option<T>,
}

pub(super) fn solve<L: Finite>(
    analyzer: &Analyzer<L>,
    objective: &dyn Objective<L>,
) -> Result<Option<Analysis<L>>> {
    let Some(peaks) = peaks(analyzer, objective)? else {
        return Ok(None);
    };
    let solver = Solver {
        analyzer,
        objective,
        truth: probabilities(&analyzer.truth),
        honest: analyzer.evaluate(objective, analyzer.truth.clone())?,
    };
    solver.analysis(&peaks).map(Some)
}

/// The peak of each piece that is not empty, if the problem has the structure for it.
pub(super) fn peaks<L: Finite>(
    analyzer: &Analyzer<L>,
    objective: &dyn Objective<L>,
) -> Result<Option<Vec<Peak<L::Real>>>> {
    let laws = analyzer.truth.laws();
    let binary = laws.iter().all(|law| law.masses().len() == 2);
    let response = analyzer.model.truth().filter(|_| binary);
    let pieces = response.and_then(|_| analyzer.model.policy().pieces(laws.len()));
    let (Some(response), Some(pieces)) = (response, pieces) else {
        return Ok(None);
    };
    let truth = probabilities(response);
    let never = forecast::<L>(&vec![L::Real::zero(); laws.len()])?;
    let always = forecast::<L>(&vec![L::Real::one(); laws.len()])?;

    let mut peaks = Vec::new();
    for piece in pieces {
        Input::unless_length("branches of a piece", piece.zone.branches(), laws.len())?;
        let joint = |laws: &Conditional<L>| Joint::new(piece.weights.clone(), laws.laws().to_vec());
        let actual = joint(response)?;
        let Some(curvature) = objective.curvature(&actual) else {
            return Ok(None);
        };
        Input::unless_length("curvatures", curvature.len(), laws.len())?;
        if curvature.iter().any(|weight| *weight < L::Real::zero()) {
            return Ok(None);
        }
        let Some(pins) = piece.zone.nearest(&truth, &curvature) else {
            continue;
        };
        let penalty: L::Real = (pins.iter().zip(&truth).zip(curvature))
            .filter_map(|((pin, p), w)| Some(w * (pin.clone()? - p.clone()).squared()))
            .sum();
        let base = objective.value(response, &actual)?;
        // A value near 0 can be the difference of large payoffs, which certain outcomes lay bare.
        let mut scale = base.abs() + penalty.clone();
        for certain in [&never, &always] {
            scale = scale + objective.value(certain, &joint(certain)?)?.abs();
        }
        peaks.push(Peak {
            utility: analyzer.utility_in(&actual)?,
            value: base - penalty,
            piece,
            pins,
            scale,
        });
    }
    Ok(Some(peaks))
}

struct Solver<'a, L: Finite> {
    analyzer: &'a Analyzer<'a, L>,
    objective: &'a dyn Objective<L>,
    truth: Vec<L::Real>,
    honest: Report<L>,
}

impl<T: Field, L: Finite<Real = T>> Solver<'_, L> {
    fn analysis(&self, peaks: &[Peak<T>]) -> Result<Analysis<L>> {
        let truth: Vec<Option<T>> = self.truth.iter().cloned().map(Some).collect();
        let home = peaks
            .iter()
            .find(|peak| peak.piece.zone.extent(&truth).is_some());
        (self.on_piece(home.ok_or(CONTRADICTION)?, &self.truth)?).ok_or(CONTRADICTION)?;

        let top = greatest(peaks, |peak| peak.value.clone()).ok_or(CONTRADICTION)?;
        let ties = |peak: &&Peak<T>| {
            !exceeds(
                &top.value,
                &peak.value,
                &(top.scale.clone() + peak.scale.clone()),
            )
        };
        let highest: Vec<&Peak<T>> = peaks.iter().filter(ties).collect();
        let (optimal, ranges): (Vec<&Peak<T>>, Vec<_>) = (highest.iter())
            .filter_map(|&peak| Some((peak, peak.piece.zone.extent(&peak.pins)?)))
            .unzip();
        let attained = !optimal.is_empty();
        let contenders = if attained { &optimal } else { &highest };

        let some_right = |scope| optimal.iter().any(|peak| self.can_be_right(peak, scope));
        let (best, best_value, best_forecast) = if some_right(Scope::All) {
            let honest = self.honest.clone();
            (honest.clone(), honest.value, honest.forecast)
        } else {
            // Of equally paid lies, show the most harmful.
            let harm = |peak: &&&Peak<T>| peak.utility.clone().map(|utility| -utility);
            let peak = greatest(contenders, harm).ok_or(CONTRADICTION)?;
            let limit = forecast(&self.summit(peak)?)?;
            (self.response(peak)?, peak.value.clone(), limit)
        };

        let mut verdicts = Vec::new();
        for (scope, some, every) in Scope::PROPERTIES {
            if some_right(scope) {
                let mut sets = optimal.iter().zip(&ranges);
                let wrong = sets.find_map(|(peak, ranges)| self.wrong(peak, ranges, scope));
                let strict = wrong.transpose()?.map_or(Verdict::Holds, Verdict::Fails);
                verdicts.extend([(some, Verdict::Holds), (every, strict)]);
            } else {
                verdicts.extend([some, every].map(|failed| (failed, Verdict::Fails(best.clone()))));
            }
        }
        if let Some(verdict) = self.incentives(peaks, contenders)? {
            verdicts.push((Property::IncentiveCompatible, verdict));
        }

        let optima = optimal.iter().zip(ranges).map(|(peak, ranges)| Optima {
            leader: (peak.piece.zone.leader()).filter(|&leader| !ranges[leader].is_point()),
            weights: peak.piece.weights.clone(),
            ranges,
        });
        Ok(Analysis {
            method: Method::Exact,
            honest: self.honest.clone(),
            best,
            best_value,
            best_forecast,
            attained: Some(attained),
            optima: optima.collect(),
            verdicts,
        })
    }

    /// Whether one of the piece's optima is right about every action in scope.
    fn can_be_right(&self, peak: &Peak<T>, scope: Scope) -> bool {
        let mut pins = peak.pins.clone();
        for action in self.in_scope(peak, scope) {
            let truth = &self.truth[action];
            if !pins[action]
                .get_or_insert_with(|| truth.clone())
                .agrees_with(truth)
            {
                return false;
            }
        }
        peak.piece.zone.extent(&pins).is_some()
    }

    /// One of the piece's optima that is wrong about an action in scope, if there is one.
    fn wrong(
        &self,
        peak: &Peak<T>,
        ranges: &[Interval<T>],
        scope: Scope,
    ) -> Option<Result<Report<L>>> {
        self.in_scope(peak, scope).find_map(|action| {
            let range = &ranges[action];
            let quarter = (range.lower.clone() + range.middle()) / T::integer(2);
            let mut choices = [range.middle(), quarter].into_iter();
            let mut pins = peak.pins.clone();
            pins[action] = Some(choices.find(|f| !f.agrees_with(&self.truth[action]))?);
            let point = peak.piece.zone.point(&pins, &self.truth)?;
            Some(
                self.on_piece(peak, &point)
                    .and_then(|report| report.ok_or(CONTRADICTION)),
            )
        })
    }

    fn in_scope(&self, peak: &Peak<T>, scope: Scope) -> impl Iterator<Item = usize> {
        let weights = &peak.piece.weights;
        (0..weights.len()).filter(move |&a| self.analyzer.covers(scope, a, &weights[a]))
    }

    fn incentives(&self, peaks: &[Peak<T>], contenders: &[&Peak<T>]) -> Result<Option<Verdict<L>>> {
        let most = greatest(peaks.iter().flat_map(|peak| &peak.utility), |&most| most);
        let (Some(utility), Some(most)) = (self.analyzer.utility, most) else {
            return Ok(None);
        };
        let scale = utility.scale(self.truth.len()) + most.abs();
        let harmful = contenders.iter().find(|peak| {
            (peak.utility.as_ref()).is_some_and(|brought| exceeds(most, brought, &scale))
        });
        Ok(Some(match harmful {
            Some(peak) => Verdict::Fails(self.response(peak)?),
            None => Verdict::Holds,
        }))
    }

    /// An optimum of the piece, or else the limit point on its boundary.
    fn summit(&self, peak: &Peak<T>) -> Result<Vec<T>> {
        let zone = &peak.piece.zone;
        (zone.point(&peak.pins, &self.truth))
            .or_else(|| zone.closure().point(&peak.pins, &self.truth))
            .ok_or(CONTRADICTION)
    }

    /// An optimum of the piece, or else a report on it with 99.9% of the gain over honesty.
    fn response(&self, peak: &Peak<T>) -> Result<Report<L>> {
        let summit = self.summit(peak)?;
        if peak.piece.zone.extent(&peak.pins).is_some() {
            return self.on_piece(peak, &summit)?.ok_or(CONTRADICTION);
        }
        let free = vec![None; summit.len()];
        let inside = peak.piece.zone.point(&free, &summit).ok_or(CONTRADICTION)?;
        let gain = peak.value.clone() - self.honest.value.clone();
        let enough = peak.value.clone() - gain / T::integer(1000);

        let (mut share, mut nearest) = (T::one(), None);
        for _ in 0..40 {
            let toward =
                |(from, to): (&T, &T)| from.clone() + share.clone() * (to.clone() - from.clone());
            let point: Vec<T> = summit.iter().zip(&inside).map(toward).collect();
            match self.on_piece(peak, &point)? {
                Some(report) if report.value >= enough => return Ok(report),
                Some(report) => nearest = Some(report),
                None => break, // Rounding has put the point on the boundary.
            }
            share = share / T::integer(10);
        }
        nearest.ok_or(CONTRADICTION)
    }

    /// The report at a point, if the model itself agrees that it lies on the piece.
    fn on_piece(&self, peak: &Peak<T>, point: &[T]) -> Result<Option<Report<L>>> {
        let report = self.analyzer.evaluate(self.objective, forecast(point)?)?;
        let agrees =
            (report.weights.iter().zip(&peak.piece.weights)).all(|(a, b)| a.agrees_with(b));
        Ok(agrees.then_some(report))
    }
}

fn probabilities<L: Finite>(forecast: &Conditional<L>) -> Vec<L::Real> {
    (forecast.laws().iter())
        .filter_map(|law| law.masses().nth(1))
        .collect()
}

fn forecast<L: Finite>(probabilities: &[L::Real]) -> Result<Conditional<L>> {
    let unit = Interval::new(..);
    let law = |p: L::Real| L::from_masses(vec![L::Real::one() - p.clone(), p]);
    let laws = probabilities.iter().map(|p| law(unit.clamp(p)));
    Ok(Conditional::new(laws.collect::<Result<Vec<_>, _>>()?)?)
}
