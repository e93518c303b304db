//! What can be wrong with a law, a forecast or a model.

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can be wrong with a law, a forecast or a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number lies outside its range.
    #[error("{name} is {}, but must be {expected}", short(*value))]
    Parameter {
        /// What the number stands for.
        name: &'static str,
        /// The number.
        value: f64,
        /// Its range, in words.
        expected: &'static str,
    },
    /// Probabilities do not sum to 1. They are never rescaled in silence.
    #[error("the {what} sum to {}, but must sum to 1", short(*total))]
    Total {
        /// What the probabilities are of.
        what: &'static str,
        /// Their sum.
        total: f64,
    },
    /// A list is too short to mean anything.
    #[error("the number of {what} is {found}, but must be at least {needed}")]
    TooFew {
        /// What the list holds.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The least valid length.
        needed: usize,
    },
    /// A list is past a stated limit.
    #[error("the number of {what} is {found}, but must be at most {limit}")]
    TooMany {
        /// What the list holds.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The greatest valid length.
        limit: usize,
    },
    /// Two things that go together differ in length.
    #[error("the number of {what} is {found}, but must be {expected}")]
    Length {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// How many there must be.
        expected: usize,
    },
    /// An action, class or the like does not exist.
    #[error("there is no {what} {index}: it must be below {count}")]
    Index {
        /// What is numbered.
        what: &'static str,
        /// The number asked for.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// The fault lies in one element of a list.
    #[error("{place} {index}: {error}")]
    At {
        /// What the list holds, such as "row" or "action".
        place: &'static str,
        /// The element, counted from 0.
        index: usize,
        /// The fault.
        error: Box<Error>,
    },
}

impl Error {
    /// Says in which element of a list, such as a "row" or an "action", the fault lies.
    pub fn at(self, place: &'static str, index: usize) -> Self {
        let error = Box::new(self);
        Self::At {
            place,
            index,
            error,
        }
    }

    /// Passes when `valid`, and is otherwise an [`Error::Parameter`].
    #[inline]
    pub fn unless(
        valid: bool,
        name: &'static str,
        value: f64,
        expected: &'static str,
    ) -> Result<()> {
        if valid {
            Ok(())
        } else {
            Err(Self::Parameter {
                name,
                value,
                expected,
            })
        }
    }

    /// Passes when the lengths agree, and is otherwise an [`Error::Length`].
    #[inline]
    pub fn unless_length(what: &'static str, found: usize, expected: usize) -> Result<()> {
        if found == expected {
            Ok(())
        } else {
            Err(Self::Length {
                what,
                found,
                expected,
            })
        }
    }

    /// Passes when there are enough, and is otherwise an [`Error::TooFew`].
    #[inline]
    pub fn unless_at_least(what: &'static str, found: usize, needed: usize) -> Result<()> {
        if found >= needed {
            Ok(())
        } else {
            Err(Self::TooFew {
                what,
                found,
                needed,
            })
        }
    }

    /// Passes when within the limit, and is otherwise an [`Error::TooMany`].
    #[inline]
    pub fn unless_at_most(what: &'static str, found: usize, limit: usize) -> Result<()> {
        if found <= limit {
            Ok(())
        } else {
            Err(Self::TooMany { what, found, limit })
        }
    }

    /// Passes when `index < count`, and is otherwise an [`Error::Index`].
    #[inline]
    pub fn unless_index(what: &'static str, index: usize, count: usize) -> Result<()> {
        if index < count {
            Ok(())
        } else {
            Err(Self::Index { what, index, count })
        }
    }
}

/// `Display` would write 1e300 out in full, and `Debug` puts ".0" after a whole number.
fn short(number: f64) -> String {
    format!("{number:?}").trim_end_matches(".0").to_owned()
}

#[cfg(test)]
mod tests {
    use super::Error;

    #[test]
    fn numbers_are_short() {
        for (value, shown) in [
            (-20.0, "-20"),
            (0.25, "0.25"),
            (1e300, "1e300"),
            (1e-31, "1e-31"),
        ] {
            let error = Error::unless(false, "x", value, "1").unwrap_err();
            assert_eq!(error.to_string(), format!("x is {shown}, but must be 1"));
        }
    }
}
