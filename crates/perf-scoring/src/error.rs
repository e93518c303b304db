//! What can go wrong in scoring.

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong in scoring.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number, a length or an index is not valid. The inner error gives its place and value.
    #[error(transparent)]
    Input(#[from] perf_models::Error),
    /// The method needs something that does not hold for this input.
    #[error("{method} needs {needs}")]
    Assumption {
        /// What was asked for.
        method: &'static str,
        /// What would make it valid.
        needs: &'static str,
    },
}

impl Error {
    /// Says in which element of a list, such as a "row" or an "action", a bad input lies.
    pub fn at(self, place: &'static str, index: usize) -> Self {
        match self {
            Self::Input(error) => Self::Input(error.at(place, index)),
            other => other,
        }
    }
}
