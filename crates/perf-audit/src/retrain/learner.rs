//! The user's own model, in place of the built-in one.

use std::fmt;

use ndarray::ArrayView2;
use perf_models::Error as Input;
use perf_train::Data;

use super::Failure;

/// The rows below which an action keeps its forecast, as in the built-in trainer.
pub(super) const FEWEST_ROWS: usize = 10;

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

/// Fits the user's learner to the rows of one action, or of all.
pub(super) fn fit_own(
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
