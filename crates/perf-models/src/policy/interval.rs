//! A range of probabilities, with each end open or closed.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use crate::Field;

/// A range of probabilities. Whether an end is open decides whether a supremum is attained.
///
/// ```
/// use perf_models::policy::Interval;
///
/// let range = Interval::new(..0.5).intersection(&Interval::new(0.25..));
/// assert_eq!(range.to_string(), "[0.25, 0.5)");
/// assert!(!range.contains(&0.5) && range.closure().contains(&0.5));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Interval<T = f64> {
    /// The lower end.
    pub lower: T,
    /// The upper end.
    pub upper: T,
    /// Whether the lower end is left out.
    pub lower_open: bool,
    /// Whether the upper end is left out.
    pub upper_open: bool,
}

impl<T: Field> Interval<T> {
    /// The interval of a Rust range. An end that is not given is 0 or 1.
    pub fn new(range: impl RangeBounds<T>) -> Self {
        let end = |bound: Bound<&T>, default: T| match bound {
            Bound::Included(end) => (end.clone(), false),
            Bound::Excluded(end) => (end.clone(), true),
            Bound::Unbounded => (default, false),
        };
        let (lower, lower_open) = end(range.start_bound(), T::zero());
        let (upper, upper_open) = end(range.end_bound(), T::one());
        Self {
            lower,
            upper,
            lower_open,
            upper_open,
        }
    }

    /// One number alone.
    pub fn only(value: T) -> Self {
        Self::new(value.clone()..=value)
    }

    /// Whether it holds no number.
    pub fn is_empty(&self) -> bool {
        self.lower > self.upper
            || (self.lower == self.upper && (self.lower_open || self.upper_open))
    }

    /// Whether it holds exactly one number.
    pub fn is_point(&self) -> bool {
        self.lower == self.upper && !self.is_empty()
    }

    /// Whether it holds this number.
    pub fn contains(&self, value: &T) -> bool {
        (*value > self.lower || (*value == self.lower && !self.lower_open))
            && (*value < self.upper || (*value == self.upper && !self.upper_open))
    }

    /// The numbers that lie in both.
    pub fn intersection(&self, other: &Self) -> Self {
        let mut both = self.clone();
        if other.lower > both.lower || (other.lower == both.lower && other.lower_open) {
            (both.lower, both.lower_open) = (other.lower.clone(), other.lower_open);
        }
        if other.upper < both.upper || (other.upper == both.upper && other.upper_open) {
            (both.upper, both.upper_open) = (other.upper.clone(), other.upper_open);
        }
        both
    }

    /// The same with both ends included.
    pub fn closure(&self) -> Self {
        Self::new(self.lower.clone()..=self.upper.clone())
    }

    /// The number of the closure that is nearest to `value`.
    pub fn clamp(&self, value: &T) -> T {
        if *value < self.lower {
            self.lower.clone()
        } else if *value > self.upper {
            self.upper.clone()
        } else {
            value.clone()
        }
    }

    /// The number halfway between the ends.
    pub fn middle(&self) -> T {
        (self.lower.clone() + self.upper.clone()) / T::integer(2)
    }

    /// The probabilities below it, and those above it.
    pub(super) fn outside(&self) -> [Self; 2] {
        let below = Self {
            upper_open: !self.lower_open,
            ..Self::new(..=self.lower.clone())
        };
        let above = Self {
            lower_open: !self.upper_open,
            ..Self::new(self.upper.clone()..)
        };
        [below, above]
    }
}

impl<T: Field> fmt::Display for Interval<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_point() {
            return write!(formatter, "{}", self.lower);
        }
        let open = if self.lower_open { '(' } else { '[' };
        let close = if self.upper_open { ')' } else { ']' };
        write!(formatter, "{open}{}, {}{close}", self.lower, self.upper)
    }
}
