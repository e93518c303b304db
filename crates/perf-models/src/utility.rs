//! What an action and its outcome are worth to the one who acts.

use num_traits::{Signed, Zero};

use crate::law::Finite;
use crate::{Error, Field, Law, Result};

/// A utility U(a, y). A closure of the action and the outcome is one, and so is a table of [`Payoffs`].
pub trait Utility<L: Law>: Send + Sync {
    /// E U(a, Y) when the outcome follows `law`.
    fn expected(&self, action: usize, law: &L) -> Result<L::Real>;

    /// The least and the greatest utility of an action, if they are known.
    fn range(&self, _action: usize) -> Option<(L::Real, L::Real)> {
        None
    }

    /// An action's utility without the event and with it, if the outcome is known to be binary.
    /// With it, a policy that maximises this utility is analyzed exactly.
    fn binary(&self, _action: usize) -> Option<[L::Real; 2]> {
        None
    }

    /// The largest size of a utility of the first `actions` actions, or 0 if none is known.
    /// Rounding errors in expected utilities are in proportion to it.
    fn scale(&self, actions: usize) -> L::Real {
        let ranges = (0..actions).filter_map(|action| self.range(action));
        let sizes = ranges.flat_map(|(least, greatest)| [least.abs(), greatest.abs()]);
        sizes.fold(L::Real::zero(), |a, b| if b > a { b } else { a })
    }
}

impl<L: Law, C: Fn(usize, &L::Outcome) -> L::Real + Send + Sync> Utility<L> for C {
    fn expected(&self, action: usize, law: &L) -> Result<L::Real> {
        let value = law.expect(|outcome| self(action, outcome));
        check_finite(&value).map_err(|error| error.at("action", action))?;
        Ok(value)
    }
}

/// A utility for each action and each class of a finite outcome.
///
/// ```
/// use perf_models::{Payoffs, Utility, law::Bernoulli};
///
/// // A customer who stays is worth 100, and the offer (action 1) costs 10.
/// let profit = Payoffs::event(100.0, [0.0, 10.0])?;
/// assert_eq!(profit.expected(1, &Bernoulli::new(0.75)?)?, 65.0);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Payoffs<T = f64> {
    rows: Vec<Vec<T>>,
}

impl<T: Field> Payoffs<T> {
    /// A table with one row for each action, and in it one finite utility for each class.
    pub fn new(rows: Vec<Vec<T>>) -> Result<Self> {
        Error::unless_at_least("actions", rows.len(), 1)?;
        Error::unless_at_least("classes", rows[0].len(), 1)?;
        for (action, row) in rows.iter().enumerate() {
            Error::unless_length("classes", row.len(), rows[0].len())
                .and_then(|()| row.iter().try_for_each(check_finite))
                .map_err(|error| error.at("action", action))?;
        }
        Ok(Self { rows })
    }

    /// For a binary outcome: U(a, y) = value · y − cost of a.
    pub fn event(value: T, costs: impl IntoIterator<Item = T>) -> Result<Self> {
        let row = |cost: T| vec![-cost.clone(), value.clone() - cost];
        Self::new(costs.into_iter().map(row).collect())
    }

    /// The utility of each class, for each action.
    pub fn rows(&self) -> &[Vec<T>] {
        &self.rows
    }
}

impl<L: Finite> Utility<L> for Payoffs<L::Real> {
    fn expected(&self, action: usize, law: &L) -> Result<L::Real> {
        Error::unless_index("action", action, self.rows.len())?;
        let row = &self.rows[action];
        Error::unless_length("classes", law.masses().len(), row.len())?;
        Ok((law.masses().zip(row))
            .map(|(mass, utility)| mass * utility.clone())
            .sum())
    }

    fn range(&self, action: usize) -> Option<(L::Real, L::Real)> {
        let row = self.rows.get(action)?;
        let least = row.iter().reduce(|a, b| if b < a { b } else { a })?;
        let greatest = row.iter().reduce(|a, b| if b > a { b } else { a })?;
        Some((least.clone(), greatest.clone()))
    }

    fn binary(&self, action: usize) -> Option<[L::Real; 2]> {
        let row: &[L::Real; 2] = self.rows.get(action)?.as_slice().try_into().ok()?;
        Some(row.clone())
    }
}

fn check_finite<T: Field>(utility: &T) -> Result<()> {
    let value = utility.approximate();
    Error::unless(value.is_finite(), "the utility", value, "finite")
}
