//! Retraining on a replayed log, with the built-in model or the user's own.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis};
use perf_models::Error as Input;
use perf_models::law::Bernoulli;
use perf_scoring::rule::Log;
use perf_train::family::{Encoded, Logit};
use perf_train::{Data, Member, Predictor, Trainer, Update};

use super::Failure;
use crate::fit::sample::without_fold;

/// The rows below which an action keeps its forecast, as in the built-in trainer.
const FEWEST_ROWS: usize = 10;

/// Your own model of a binary outcome, such as a scikit-learn classifier.
///
/// It knows nothing of actions. The conditional loop calls it once for each action, on that
/// action's rows, and the marginal loop once, on all rows. It is called only when there are at
/// least ten rows and both outcomes occur.
pub trait Learner: Send + Sync {
    /// Fits a fresh model to `training`, and returns its probability of the event for each row of
    /// `features`.
    fn fit_and_forecast(
        &self,
        training: &Training<'_>,
        features: ArrayView2<'_, f64>,
    ) -> Result<Vec<f64>, Failure>;
}

impl fmt::Debug for dyn Learner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Learner")
    }
}

/// The rows to fit a [`Learner`] to.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Training<'a> {
    /// A column for each numeric feature, and an indicator for each level but the commonest of
    /// each categorical one. Without any such column there is one of zeros.
    pub features: ArrayView2<'a, f64>,
    /// 0 or 1 for each row.
    pub outcomes: &'a [f64],
    /// A weight for each row, with mean 1, unless all are equal.
    pub weights: Option<&'a [f64]>,
}

/// The forecasts for every row of the trial. The one "feature" that it reads is a row's number.
#[derive(Clone)]
pub(super) struct Forecasts {
    /// Rows × actions.
    pub table: Arc<Array2<f64>>,
    /// The built-in model of each fold.
    pub members: Vec<Member<Encoded<Logit>>>,
}

impl Forecasts {
    pub fn means(&self) -> Vec<f64> {
        self.table
            .mean_axis(Axis(0))
            .map(|means| means.to_vec())
            .unwrap_or_default()
    }
}

impl Predictor for Forecasts {
    type Law = Bernoulli;

    fn forecast(&self, rows: ArrayView2<'_, f64>) -> perf_train::Result<Array2<Bernoulli>> {
        let mut laws = Array2::from_elem((rows.nrows(), self.table.ncols()), Bernoulli::new(0.0)?);
        for ((row, action), law) in laws.indexed_iter_mut() {
            *law = Bernoulli::new(self.table[[rows[[row, 0]] as usize, action]])?;
        }
        Ok(laws)
    }

    /// The mean forecasts, and then the built-in model's θ, averaged over the folds.
    fn parameters(&self) -> Vec<f64> {
        let length = self
            .members
            .first()
            .map_or(0, |member| member.theta().len());
        let mean = |index| {
            self.members
                .iter()
                .map(|member| member.theta()[index])
                .sum::<f64>()
                / self.members.len() as f64
        };
        self.means()
            .into_iter()
            .chain((0..length).map(mean))
            .collect()
    }
}

pub(super) enum Method<'a> {
    BuiltIn {
        trainer: Trainer<Encoded<Logit>, Log>,
        step: Option<f64>,
    },
    Own {
        learner: &'a dyn Learner,
        marginal: bool,
    },
}

/// Forecasts each fold of the trial from the log's rows in the other folds, so that a flexible
/// model gains nothing from meeting the same rows again.
pub(super) struct CrossFitting<'a> {
    pub method: Method<'a>,
    /// Of the trial: coded for the built-in model, and written out for the user's.
    pub features: ArrayView2<'a, f64>,
    /// The fold of each row of the trial. With one fold, nothing is held out.
    pub folds: &'a [u8],
    pub fold_count: usize,
    pub reference: Option<Vec<f64>>,
}

impl perf_train::Learner<Forecasts> for CrossFitting<'_> {
    fn update(
        &self,
        deployed: &Forecasts,
        log: &Data<'_>,
    ) -> perf_train::Result<Update<Forecasts>> {
        let rows: Vec<usize> = log.features().iter().map(|&row| row as usize).collect();
        let weighted = self
            .reference
            .as_ref()
            .map_or(Ok(log.view()), |reference| log.reweighted(reference))?;
        let log = weighted.with_features(self.features.select(Axis(0), &rows))?;
        let (mut table, mut members) = ((*deployed.table).clone(), Vec::new());
        let (mut unidentified, mut converged) = (Vec::new(), true);
        for fold in 0..self.fold_count {
            let training = match self.fold_count {
                1 => log.view(),
                _ => without_fold(&log, rows.iter().map(|&row| self.folds[row]), fold)?,
            };
            let targets: Vec<usize> = (0..self.folds.len())
                .filter(|&row| usize::from(self.folds[row]) == fold)
                .collect();
            let features = self.features.select(Axis(0), &targets);
            // For each action, a forecast for each target, or none if the log does not identify it.
            let columns: Vec<Option<Vec<f64>>> = match &self.method {
                Method::BuiltIn { trainer, step } => {
                    let update = match step {
                        Some(step) => trainer
                            .clone()
                            .descent(*step)
                            .update(&deployed.members[fold], &training)?,
                        None => trainer.update(&deployed.members[fold], &training)?,
                    };
                    let laws = update.predictor.forecast(features.view())?;
                    let column = |action| laws.column(action).iter().map(Bernoulli::p).collect();
                    converged &= update.converged;
                    members.push(update.predictor);
                    (0..table.ncols())
                        .map(|action| {
                            (!update.unidentified.contains(&action)).then(|| column(action))
                        })
                        .collect()
                }
                Method::Own {
                    learner,
                    marginal: true,
                } => vec![fit_own(*learner, &training, None, features.view())?; table.ncols()],
                Method::Own { learner, .. } => (0..table.ncols())
                    .map(|action| fit_own(*learner, &training, Some(action), features.view()))
                    .collect::<perf_train::Result<_>>()?,
            };
            for (action, column) in columns.into_iter().enumerate() {
                match column {
                    Some(column) => targets
                        .iter()
                        .zip(column)
                        .for_each(|(&row, p)| table[[row, action]] = p),
                    None => unidentified.push(action),
                }
            }
        }
        unidentified.sort_unstable();
        unidentified.dedup();
        Ok(Update {
            predictor: Forecasts {
                table: Arc::new(table),
                members,
            },
            unidentified,
            converged,
        })
    }
}

/// Fits the user's learner to the rows of one action, or of all.
fn fit_own(
    learner: &dyn Learner,
    log: &Data<'_>,
    action: Option<usize>,
    targets: ArrayView2<'_, f64>,
) -> perf_train::Result<Option<Vec<f64>>> {
    let is_own = |&row: &usize| {
        log.weight(row) > 0.0 && action.is_none_or(|action| log.action(row) == action)
    };
    let rows: Vec<usize> = (0..log.rows()).filter(is_own).collect();
    if rows.len() < FEWEST_ROWS {
        return Ok(None);
    }
    let own = log.select(&rows)?;
    let (count, events) = (rows.len() as f64, own.outcomes().iter().sum::<f64>());
    if events == 0.0 || events == count {
        return Ok(Some(vec![(events + 0.5) / (count + 1.0); targets.nrows()]));
    }
    let weights = own
        .weights()
        .filter(|weights| weights.iter().any(|&weight| weight != weights[0]))
        .map(|weights| {
            let mean = weights.iter().sum::<f64>() / count;
            weights
                .iter()
                .map(|weight| weight / mean)
                .collect::<Vec<_>>()
        });
    let training = Training {
        features: own.features(),
        outcomes: own.outcomes(),
        weights: weights.as_deref(),
    };
    let forecasts = learner.fit_and_forecast(&training, targets)?;
    Input::unless_length(
        "forecasts from the learner",
        forecasts.len(),
        targets.nrows(),
    )?;
    for &p in &forecasts {
        Input::unless(
            (0.0..=1.0).contains(&p),
            "a forecast from the learner",
            p,
            "from 0 to 1",
        )?;
    }
    Ok(Some(forecasts))
}
