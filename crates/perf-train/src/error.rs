//! What can go wrong in fitting and retraining.

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong in fitting and retraining.
///
/// A fit that is merely poor is no error: [`Fit`](crate::Fit) says why it stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number, a length or an index is not valid. The inner error gives its place and value.
    #[error(transparent)]
    Input(#[from] perf_models::Error),
    /// A rule could not score a forecast.
    #[error(transparent)]
    Scoring(#[from] perf_scoring::Error),
    /// Not one action has enough rows for a forecast.
    #[error("too few rows to fit: an action needs {needed}, and the commonest has {found:.0}")]
    TooFewRows {
        /// The effective number of rows of the commonest action.
        found: f64,
        /// How many the family needs.
        needed: f64,
    },
    /// The method needs something that this input lacks.
    #[error("{method} needs {needs}")]
    Missing {
        /// What was asked for.
        method: &'static str,
        /// What would make it possible.
        needs: &'static str,
    },
    /// A replayed policy takes only actions that the trial's rows did not get.
    #[error("no row of the trial got an action that the policy takes, so nothing can be replayed")]
    NoOverlap,
    /// Your own learner, policy or simulator failed.
    #[error(transparent)]
    External(#[from] Box<dyn std::error::Error + Send + Sync>),
}
