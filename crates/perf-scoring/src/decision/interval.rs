//! An estimate with its bounds.

use serde::{Deserialize, Serialize};

use crate::estimate::Estimate;

/// An estimate and its confidence interval, at 95% unless stated otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The estimate.
    pub estimate: f64,
    /// The lower bound, which may be −∞.
    pub lower: f64,
    /// The upper bound, which may be ∞.
    pub upper: f64,
}

impl Interval {
    /// This less an independent estimate, by the method of variance estimates recovery (MOVER).
    ///
    /// Each bound of the difference combines the two margins that push it that way, so skewed
    /// intervals stay skewed.
    ///
    /// ```text
    /// lower = a − b − √((a − lower_a)² + (upper_b − b)²)
    /// upper = a − b + √((upper_a − a)² + (b − lower_b)²)
    /// ```
    ///
    /// ```
    /// use perf_scoring::decision::Interval;
    ///
    /// let a = Interval { estimate: 10.0, lower: 7.0, upper: 15.0 };
    /// let b = Interval { estimate: 2.0, lower: -10.0, upper: 6.0 };
    /// assert_eq!(a.minus(&b), Interval { estimate: 8.0, lower: 3.0, upper: 21.0 });
    /// ```
    #[must_use]
    pub fn minus(&self, other: &Self) -> Self {
        let ([down, up], [other_down, other_up]) = (self.margins(), other.margins());
        let margins = [down.hypot(other_up), up.hypot(other_down)];
        Self::around(self.estimate - other.estimate, margins)
    }

    /// The difference of two divergences of independent logs, by [MOVER](Self::minus).
    ///
    /// The estimate is unbiased. The bounds start from estimates raised to 0, as a divergence's do.
    pub fn between_divergences(first: &Estimate, second: &Estimate) -> Self {
        let [a, b] = [first, second].map(|found| Self {
            estimate: found.estimate.max(found.lower),
            lower: found.lower,
            upper: found.upper,
        });
        Self {
            estimate: first.estimate - second.estimate,
            ..a.minus(&b)
        }
    }

    pub(super) fn around(estimate: f64, [down, up]: [f64; 2]) -> Self {
        Self {
            estimate,
            lower: estimate - down,
            upper: estimate + up,
        }
    }

    /// How far the bounds lie below and above the estimate.
    pub(super) fn margins(&self) -> [f64; 2] {
        [self.estimate - self.lower, self.upper - self.estimate].map(|margin| margin.max(0.0))
    }

    pub(super) fn widened(self, by: f64) -> Self {
        Self::around(self.estimate, self.margins().map(|margin| margin + by))
    }

    /// Without what lies outside `range`, but still holding the estimate.
    pub(super) fn within(self, range: Option<[f64; 2]>) -> Self {
        range.map_or(self, |[least, greatest]| Self {
            estimate: self.estimate,
            lower: self.lower.max(least).min(self.estimate),
            upper: self.upper.min(greatest).max(self.estimate),
        })
    }
}
