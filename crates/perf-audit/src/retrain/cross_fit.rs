//! Retraining on a replayed log, with each fold of the trial held out in turn.

use std::cell::RefCell;
use std::sync::Arc;

use perf_models::law::Bernoulli;
use perf_scoring::rule::Log;
use perf_train::family::{Encoded, Logit};
use perf_train::{Data, Predictor, Trainer, Update};

use super::Learner;
use super::draws::{Draws, Slots};
use super::forecasts::Forecasts;
use super::learner::fit_own;

/// Forecasts each fold of the trial from the log's rows in the other folds, so that a flexible
/// model gains nothing from meeting the same rows again.
pub(super) struct CrossFitting<'a> {
    pub method: Method<'a>,
    /// Its features are coded for the built-in model, and written out for the user's.
    pub trial: &'a Data<'a>,
    /// The fold of each row of the trial. With one fold, nothing is held out.
    pub folds: &'a [u8],
    pub reference: Option<Vec<f64>>,
    pub draws: RefCell<Draws>,
}

pub(super) enum Method<'a> {
    BuiltIn {
        trainer: Trainer<Encoded<Logit>, Log>,
        step: Option<f64>,
        slots: &'a Slots,
    },
    Own {
        learner: &'a dyn Learner,
        marginal: bool,
    },
}

impl<'a> perf_train::Learner<Forecasts<'a>> for CrossFitting<'_> {
    fn update(
        &self,
        deployed: &Forecasts<'a>,
        log: &Data<'_>,
    ) -> perf_train::Result<Update<Forecasts<'a>>> {
        let log = match &self.reference {
            Some(reference) => log.reweighted(reference)?,
            None => log.view(),
        };
        let mut draws = self.draws.borrow_mut();
        match self.method {
            Method::BuiltIn { slots, .. } => draws.tally(&log, slots),
            Method::Own { .. } => draws.list(&log),
        }
        let (mut table, mut members) = ((*deployed.table).clone(), Vec::new());
        let (mut unidentified, mut converged) = (Vec::new(), true);
        let (folds, actions) = (&deployed.cases.folds, table.ncols());
        for (fold, (cases, features)) in folds.iter().enumerate() {
            let is_outside = |row: usize| folds.len() == 1 || usize::from(self.folds[row]) != fold;
            let training = draws.training(self.trial, is_outside)?;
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
