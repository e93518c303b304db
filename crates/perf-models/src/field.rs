//! The numbers that finite laws compute in.

use std::fmt::{Debug, Display};
use std::iter::Sum;

use num_traits::{Signed, ToPrimitive};

use crate::{Error, Result};

/// Rational numbers of any size, in which nothing is rounded.
pub type Exact = num_rational::BigRational;

/// An ordered field: `f64` for work, and [`Exact`] to check a claim with the very same formulas.
///
/// ```
/// use perf_models::{Exact, Field};
///
/// assert_eq!(Exact::ratio(1, 10) + Exact::ratio(2, 10), Exact::ratio(3, 10));
/// assert!((f64::ratio(1, 10) + f64::ratio(2, 10)).agrees_with(&0.3));
/// ```
pub trait Field:
    Signed + PartialOrd + Sum + Clone + Debug + Display + Send + Sync + 'static
{
    /// A whole number.
    fn integer(value: i64) -> Self;

    /// The nearest `f64`.
    fn approximate(&self) -> f64;

    /// Whether the two are equal but for rounding: to a relative 1e-12 in `f64`, else exactly.
    fn agrees_with(&self, other: &Self) -> bool;

    /// Whether this will do as the sum of a law's probabilities. `f64` allows 1e-6 either way,
    /// since many models compute them in single precision.
    fn is_total_probability(&self) -> bool;

    /// A fraction.
    ///
    /// # Panics
    /// Like any division of [`Exact`] numbers, when the denominator is 0.
    fn ratio(numerator: i64, denominator: i64) -> Self {
        Self::integer(numerator) / Self::integer(denominator)
    }

    /// A count.
    fn count(count: usize) -> Self {
        Self::integer(count as i64)
    }

    /// The number times itself.
    #[inline]
    fn squared(self) -> Self {
        self.clone() * self
    }

    /// Checks that the number lies in [0, 1]; `name` goes into the error.
    #[inline]
    fn check_probability(&self, name: &'static str) -> Result<()> {
        if *self >= Self::zero() && *self <= Self::one() {
            return Ok(());
        }
        Error::unless(false, name, self.approximate(), "from 0 to 1")
    }

    /// Checks that the numbers are probabilities which sum to 1; `what` goes into the error.
    fn check_distribution(masses: &[Self], what: &'static str) -> Result<()> {
        Error::unless_at_least(what, masses.len(), 1)?;
        for (index, mass) in masses.iter().enumerate() {
            (mass.check_probability("the probability"))
                .map_err(|error| error.at("entry", index))?;
        }
        let total: Self = masses.iter().cloned().sum();
        if total.is_total_probability() {
            return Ok(());
        }
        Err(Error::Total {
            what,
            total: total.approximate(),
        })
    }
}

impl Field for f64 {
    #[inline]
    fn integer(value: i64) -> Self {
        value as f64
    }

    #[inline]
    fn approximate(&self) -> f64 {
        *self
    }

    #[inline]
    fn agrees_with(&self, other: &Self) -> bool {
        self == other || (self - other).abs() <= 1e-12 * f64::abs(*self).min(f64::abs(*other))
    }

    #[inline]
    fn is_total_probability(&self) -> bool {
        (self - 1.0).abs() <= 1e-6
    }
}

impl Field for Exact {
    fn integer(value: i64) -> Self {
        Self::from_integer(value.into())
    }

    fn approximate(&self) -> f64 {
        self.to_f64().unwrap_or(f64::NAN)
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self == other
    }

    fn is_total_probability(&self) -> bool {
        num_traits::One::is_one(self)
    }
}
