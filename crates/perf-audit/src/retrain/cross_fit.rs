//! Retraining on a replayed log, with each fold of the trial held out in turn.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ShapeBuilder};
use perf_models::law::Bernoulli;
use perf_scoring::rule::Log;
use perf_train::family::{Encoded, Logit};
use perf_train::{Data, Predictor, Trainer, Update};

use super::Learner;
use super::forecasts::Forecasts;
use super::learner::{FEWEST_ROWS, fit_own};

/// Forecasts each fold of the trial from the log's rows in the other folds, so that a flexible
/// model gains nothing from meeting the same rows again.
pub(super) struct CrossFitting<'a> {
    pub method: Method<'a>,
    /// Its features are coded for the built-in model, and written out for the user's.
    pub trial: &'a Data<'a>,
    /// The fold of each row of the trial. With one fold, nothing is held out.
    pub folds: &'a [u8],
    pub reference: Option<Vec<f64>>,
}

pub(super) enum Method<'a> {
    BuiltIn {
        trainer: Trainer<Encoded<Logit>, Log>,
        step: Option<f64>,
        /// The trial's rows, action after action, which is the quickest order to fit.
        by_action: &'a [usize],
    },
    Own {
        learner: &'a dyn Learner,
        marginal: bool,
    },
}

/// A row of the trial, as often as a log holds it.
#[derive(Clone, Copy, Default)]
struct Draw {
    row: usize,
    count: f64,
    /// The mean over those times.
    weight: f64,
}

impl<'a> perf_train::Learner<Forecasts<'a>> for CrossFitting<'_> {
    fn update(
        &self,
        deployed: &Forecasts<'a>,
        log: &Data<'_>,
    ) -> perf_train::Result<Update<Forecasts<'a>>> {
        let draws = match &self.reference {
            Some(reference) => self.draws(&log.reweighted(reference)?),
            None => self.draws(log),
        };
        let (mut table, mut members) = ((*deployed.table).clone(), Vec::new());
        let (mut unidentified, mut converged) = (Vec::new(), true);
        let (folds, actions) = (&deployed.cases.folds, table.ncols());
        for (fold, (cases, features)) in folds.iter().enumerate() {
            let training = self.training(&draws, (folds.len() > 1).then_some(fold))?;
            let mut set =
                |action: usize, column: Option<&mut dyn Iterator<Item = f64>>| match column {
                    Some(column) => {
                        (cases.iter().zip(column)).for_each(|(&case, p)| table[[case, action]] = p)
                    }
                    None => unidentified.push(action),
                };
            match &self.method {
                Method::BuiltIn { trainer, step, .. } => {
                    let last = &deployed.members[fold];
                    let update = match *step {
                        Some(step) => trainer.clone().descent(step).update(last, &training)?,
                        None => trainer.update(last, &training)?,
                    };
                    let laws = update.predictor.forecast(features.view())?;
                    for (action, column) in laws.columns().into_iter().enumerate() {
                        let is_known = update.unidentified.binary_search(&action).is_err();
                        set(
                            action,
                            is_known.then_some(&mut column.iter().map(Bernoulli::p)),
                        );
                    }
                    converged &= update.converged;
                    members.push(update.predictor);
                }
                &Method::Own { learner, marginal } => {
                    let mut column = None;
                    for action in 0..actions {
                        if action == 0 || !marginal {
                            let own = (!marginal).then_some(action);
                            column = fit_own(learner, &training, own, features.view())?;
                        }
                        match &column {
                            Some(column) => set(action, Some(&mut column.iter().copied())),
                            None => set(action, None),
                        }
                    }
                }
            }
        }
        unidentified.sort_unstable();
        unidentified.dedup();
        Ok(Update {
            predictor: Forecasts {
                cases: deployed.cases,
                table: Arc::new(table),
                members,
            },
            unidentified,
            converged,
        })
    }
}

impl CrossFitting<'_> {
    /// The built-in model takes each row once, with a count, so that pooled logs cost no more to fit
    /// than the trial. The user's gets the log as it is.
    fn draws(&self, log: &Data<'_>) -> Vec<Draw> {
        let rows = log.features();
        let each = (0..log.rows()).map(|position| Draw {
            row: rows[[position, 0]] as usize,
            count: 1.0,
            weight: log.weight(position),
        });
        let Method::BuiltIn { by_action, .. } = self.method else {
            return each.collect();
        };
        let mut sums = vec![(0.0, 0.0); self.trial.rows()];
        for Draw { row, weight, .. } in each {
            sums[row] = (sums[row].0 + 1.0, sums[row].1 + weight);
        }
        let draw = |&row: &usize| {
            let (count, total) = sums[row];
            let weight = total / count;
            Draw { row, count, weight }
        };
        kept(by_action.iter().map(draw), |draw| draw.count > 0.0)
    }

    /// The rows that were drawn, but for those of one fold.
    fn training(
        &self,
        draws: &[Draw],
        held_out: Option<usize>,
    ) -> perf_train::Result<Data<'static>> {
        let outside;
        let draws = match held_out {
            Some(fold) => {
                let is_outside = |draw: &Draw| usize::from(self.folds[draw.row]) != fold;
                outside = kept(draws.iter().copied(), is_outside);
                &outside
            }
            None => draws,
        };
        if draws.is_empty() {
            let (found, needed) = (0.0, FEWEST_ROWS as f64);
            return Err(perf_train::Error::TooFewRows { found, needed });
        }
        let (trial, outcomes) = (self.trial, self.trial.outcomes());
        let actions: Vec<usize> = draws.iter().map(|draw| trial.action(draw.row)).collect();
        let mut data = Data::new(Vec::from_iter(draws.iter().map(|draw| outcomes[draw.row])))?
            .with_actions(actions, trial.shape().actions)?
            .with_features(by_column(trial.features(), draws))?;
        if draws.iter().any(|draw| draw.count != 1.0) {
            data = data.with_counts(Vec::from_iter(draws.iter().map(|draw| draw.count)))?;
        }
        if draws.iter().any(|draw| draw.weight != 1.0) {
            data = data.with_weights(Vec::from_iter(draws.iter().map(|draw| draw.weight)))?;
        }
        Ok(data)
    }
}

/// A filter without a branch, which would be mispredicted half of the time.
fn kept(draws: impl ExactSizeIterator<Item = Draw>, keep: impl Fn(&Draw) -> bool) -> Vec<Draw> {
    let (mut kept, mut count) = (vec![Draw::default(); draws.len()], 0);
    for draw in draws {
        kept[count] = draw;
        count += usize::from(keep(&draw));
    }
    kept.truncate(count);
    kept
}

/// The features of the draws, column after column, which the solver reads fastest.
fn by_column(features: ArrayView2<'_, f64>, draws: &[Draw]) -> Array2<f64> {
    let mut values = Array2::zeros((draws.len(), features.ncols()).f());
    // A stretch of rows stays in cache while its columns are read.
    for (stretch, draws) in draws.chunks(256).enumerate() {
        for (mut copy, column) in values.columns_mut().into_iter().zip(features.columns()) {
            for (position, draw) in (stretch * 256..).zip(draws) {
                copy[position] = column[draw.row];
            }
        }
    }
    values
}
