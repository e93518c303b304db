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
    pub low: T,
    /// The upper end.
    pub high: T,
    /// Whether the lower end is left out.
    pub low_open: bool,
    /// Whether the upper end is left out.
    pub high_open: bool,
}

impl<T: Field> Interval<T> {
    /// The interval of a Rust range. An end that is not given is 0 or 1.
    pub fn new(range: impl RangeBounds<T>) -> Self {
        let end = |bound: Bound<&T>, default: T| match bound {
            Bound::Included(end) => (end.clone(), false),
            Bound::Excluded(end) => (end.clone(), true),
            Bound::Unbounded => (default, false),
        };
        let (low, low_open) = end(range.start_bound(), T::zero());
        let (high, high_open) = end(range.end_bound(), T::one());
        Self {
            low,
            high,
            low_open,
            high_open,
        }
    }

    /// One number alone.
    pub fn only(value: T) -> Self {
        Self::new(value.clone()..=value)
    }

    /// Whether it holds no number.
    pub fn is_empty(&self) -> bool {
        self.low > self.high || (self.low == self.high && (self.low_open || self.high_open))
    }

    /// Whether it holds exactly one number.
    pub fn is_point(&self) -> bool {
        self.low == self.high && !self.is_empty()
    }

    /// Whether it holds this number.
    pub fn contains(&self, value: &T) -> bool {
        (*value > self.low || (*value == self.low && !self.low_open))
            && (*value < self.high || (*value == self.high && !self.high_open))
    }

    /// The numbers that lie in both.
    pub fn intersection(&self, other: &Self) -> Self {
        let mut both = self.clone();
        if other.low > both.low || (other.low == both.low && other.low_open) {
            (both.low, both.low_open) = (other.low.clone(), other.low_open);
        }
        if other.high < both.high || (other.high == both.high && other.high_open) {
            (both.high, both.high_open) = (other.high.clone(), other.high_open);
        }
        both
    }

    /// The same with both ends included.
    pub fn closure(&self) -> Self {
        Self::new(self.low.clone()..=self.high.clone())
    }

    /// The number of the closure that is nearest to `value`.
    pub fn clamp(&self, value: &T) -> T {
        if *value < self.low {
            self.low.clone()
        } else if *value > self.high {
            self.high.clone()
        } else {
            value.clone()
        }
    }

    /// The number halfway between the ends.
    pub fn middle(&self) -> T {
        (self.low.clone() + self.high.clone()) / T::integer(2)
    }

    /// The probabilities below it, and those above it.
    pub(super) fn outside(&self) -> [Self; 2] {
        let below = Self {
            high_open: !self.low_open,
            ..Self::new(..=self.low.clone())
        };
        let above = Self {
            low_open: !self.high_open,
            ..Self::new(self.high.clone()..)
        };
        [below, above]
    }
}

impl<T: Field> fmt::Display for Interval<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_point() {
            return write!(formatter, "{}", self.low);
        }
        let open = if self.low_open { '(' } else { '[' };
        let close = if self.high_open { ')' } else { ']' };
        write!(formatter, "{open}{}, {}{close}", self.low, self.high)
    }
}
