//! Finding out why a regression did not converge, and a finite answer to give instead.
//!
//! Coefficients run away for three reasons: the data are separated, an outlier makes ordinary
//! steps look long, or a bounded loss gives up on some rows. Only the log loss, on features without
//! outliers, tells whether it is the first.

use super::loss::{Kind, RowLoss};
use super::newton::{self, Found, Smooth};
use super::regression::Regression;
use crate::family::{Note, Stop};

/// The standard deviation of the prior that holds separated log odds finite.
const PRIOR_DEVIATION: f64 = 5.0;
/// An outlier is so many times as far from the median as is usual.
const OUTLIER: f64 = 1e6;
/// Beyond this, an outlier has curvature however well it is predicted.
const MAX_OUTLIER: f64 = 1e40;
/// Mean losses that differ by less are the same.
const TIE: f64 = 1e-10;

impl<L: RowLoss> Regression<'_, L> {
    /// What to answer in place of `found`, which did not converge.
    pub fn remedy(&mut self, found: Found, action: Option<usize>) -> (Found, Vec<Note>) {
        if let Kind::Number { .. } = L::KIND {
            return self.remedy_scale(found, action);
        }
        let mut design = self.design.clone();
        let (rows, outliers) = design.ignore_outliers(OUTLIER);
        let (found, mut notes) = if outliers.is_empty() {
            self.remedy_odds(found, None, action)
        } else if rows.is_empty() || outliers.iter().any(|&(_, size)| size > MAX_OUTLIER) {
            let stop = Stop::Stalled;
            (Found { stop, ..found }, Vec::new())
        } else {
            self.design = design;
            let found = self.minimise(self.intercepts_only().0, &self.fixed(), Some(&rows));
            self.remedy_odds(found, Some(&rows), action)
        };
        notes.extend((outliers.iter()).map(|&(feature, _)| Note::Outlier { action, feature }));
        (found, notes)
    }

    /// `ordinary` are the rows without outliers, if some have one.
    fn remedy_odds(
        &mut self,
        found: Found,
        ordinary: Option<&[usize]>,
        action: Option<usize>,
    ) -> (Found, Vec<Note>) {
        let mut notes = self.notes_on_features(&found, action);
        if found.stop == Stop::Converged {
            return (found, notes);
        }
        if L::IS_LOG {
            return self.restrain(found, ordinary, action);
        }
        let mut by_log = self.variant::<L::Log>(self.design.clone());
        let safe = by_log.minimise(self.intercepts_only().0, &self.fixed(), ordinary);
        let safe = match by_log.restrain(safe, ordinary, action) {
            (safe, _) if safe.stop > Stop::Separated => return (self.adopt(safe), notes),
            (safe, reasons) => {
                notes = reasons;
                safe
            }
        };
        let is_separated = safe.stop == Stop::Separated;
        if is_separated && self.problem.data.is_exact() {
            return (self.adopt(safe), notes);
        }
        // The loss is not convex, so a better start may reach a minimum that the first try missed.
        self.prior = by_log.prior;
        let mut second = self.minimise(safe.theta.clone(), &safe.skipped, ordinary);
        second.iterations += found.iterations + safe.iterations;
        if second.skipped != safe.skipped {
            second.stop = Stop::Separated;
        }
        let best = match is_separated || second.value <= found.value + TIE {
            true => second,
            false => found,
        };
        let has_run_far = largest(&best.theta) > 1e3 * (1.0 + largest(&safe.theta));
        match best.stop {
            Stop::Separated => self.give_up(safe, notes, action),
            Stop::OutOfIterations if has_run_far => self.give_up(safe, notes, action),
            stop => {
                let stop = stop.max(safe.stop);
                (Found { stop, ..best }, notes)
            }
        }
    }

    /// Tells an outcome without noise from one that has it in only a few rows.
    fn remedy_scale(&self, found: Found, action: Option<usize>) -> (Found, Vec<Note>) {
        let mut notes = self.notes_on_features(&found, action);
        if found.stop != Stop::NoSpread {
            return (found, notes);
        }
        let spread = self.intercepts_only().1;
        if !L::IS_LOG && found.value > 1e9 * spread {
            // One wild outcome's loss hides all others in its rounding, so no step was checked.
            let stop = Stop::Stalled;
            return (Found { stop, ..found }, notes);
        }
        if !L::IS_LOG {
            let (safe, notes) = self.variant::<L::Log>(self.design.clone()).solve(action);
            return match safe.stop {
                Stop::Converged => self.give_up(safe, notes, action),
                _ => (self.adopt(safe), notes),
            };
        }
        let intercepts = self.without_spread(&found, spread);
        notes.extend(intercepts.into_iter().map(|intercept| Note::NoSpread {
            action: self.action_of(intercept),
        }));
        (found, notes)
    }

    /// Answers with the fit by the log loss, and says so.
    fn give_up(
        &self,
        safe: Found,
        mut notes: Vec<Note>,
        action: Option<usize>,
    ) -> (Found, Vec<Note>) {
        notes.push(Note::Overconfident { action });
        let stop = Stop::Overconfident;
        (self.adopt(Found { stop, ..safe }), notes)
    }

    /// What another regression found, with this one's value.
    fn adopt(&self, found: Found) -> Found {
        let value = self.evaluate(&found.theta, false).value;
        Found { value, ..found }
    }

    /// Minimises log odds. An outlier's curvature hides the other rows from Newton's method until
    /// it is predicted all but perfectly, so the fit to the `ordinary` rows is tried too.
    fn minimise(&self, start: Vec<f64>, fixed: &[bool], ordinary: Option<&[usize]>) -> Found {
        let settings = self.settings(1.0);
        let mut whole = newton::minimise(self, start.clone(), fixed, &settings);
        let Some(rows) = ordinary else {
            return whole;
        };
        let without = self.variant::<L>(self.design.on(rows));
        let part = self.adopt(newton::minimise(&without, start, fixed, &settings));
        if part.value <= whole.value + TIE {
            if part.stop == Stop::Separated {
                return part;
            }
            if let Some(found) = newton::refine(self, part.theta, &part.skipped, &settings) {
                return found;
            }
        }
        // The outliers contradict the other rows, and rounding hides whether this is the minimum.
        if whole.stop == Stop::Converged || part.stop == Stop::Converged {
            whole.stop = Stop::Stalled;
        }
        whole
    }

    /// Refits with a weak prior on any coefficients that ran away. In exact data a certain outcome
    /// is no accident, so there they are only named.
    fn restrain(
        &mut self,
        mut found: Found,
        ordinary: Option<&[usize]>,
        action: Option<usize>,
    ) -> (Found, Vec<Note>) {
        let mut notes = self.notes_on_features(&found, action);
        if found.stop != Stop::Separated {
            return (found, notes);
        }
        let data = self.problem.data;
        let rows: f64 = (0..self.design.len())
            .map(|position| data.count(self.design.row(position)))
            .sum();
        let precision = 1.0 / (rows * PRIOR_DEVIATION.powi(2));
        let (start, fixed) = (self.intercepts_only().0, found.skipped.clone());
        let (mut ran_away, mut iterations) = (vec![false; fixed.len()], 0);
        while found.stop == Stop::Separated {
            let longest = largest(&found.step);
            let before = ran_away.clone();
            for (ran_away, step) in ran_away.iter_mut().zip(&found.step) {
                *ran_away |= step.abs() > 0.01 * longest;
            }
            if data.is_exact() || ran_away == before {
                break;
            }
            self.prior = (ran_away.iter().map(|&ran| f64::from(ran) * precision)).collect();
            iterations += found.iterations;
            found = self.minimise(start.clone(), &fixed, ordinary);
        }
        found.stop = found.stop.max(Stop::Separated);
        found.iterations += iterations;
        notes.extend(self.notes_on_separation(&ran_away, action));
        (found, notes)
    }

    fn notes_on_separation(&self, ran_away: &[bool], action: Option<usize>) -> Vec<Note> {
        let (intercepts, width) = (self.design.actions.len(), self.design.width());
        let ran_away = |column: usize| ran_away[column..].iter().step_by(width).any(|&ran| ran);
        let slopes: Vec<Note> = (0..self.layout.features)
            .filter(|feature| ran_away(intercepts + feature))
            .map(|feature| Note::Separating {
                action,
                feature: Some(feature),
            })
            .collect();
        if !slopes.is_empty() {
            return slopes;
        }
        (0..intercepts)
            .filter(|&intercept| ran_away(intercept))
            .map(|intercept| Note::Separating {
                action: self.action_of(intercept),
                feature: None,
            })
            .collect()
    }

    /// `None` if the intercept serves every action.
    fn action_of(&self, intercept: usize) -> Option<usize> {
        (self.layout.intercepts > 1).then(|| self.design.actions[intercept])
    }
}

fn largest(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).fold(0.0, f64::max)
}
