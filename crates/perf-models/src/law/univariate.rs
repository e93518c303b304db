//! What every law on the real line can do.

use super::{Cdf, Sample};

/// A law on the real line, with its moments, its quantiles and its distances from other laws.
///
/// The *Cramér distance* between distribution functions F and G is ∫ (F − G)² dx. It ties the mean
/// distances together: for independent X, X′ from F and Y, Y′ from G,
///
/// ```text
/// ∫ (F − G)² dx  =  E|X − Y| − ½ E|X − X′| − ½ E|Y − Y′|
/// ```
///
/// ```
/// use perf_models::law::{Uniform, Univariate};
///
/// let (unit, shifted) = (Uniform::new(0.0, 1.0)?, Uniform::new(2.0, 3.0)?);
/// assert!((unit.spread() - 1.0 / 3.0).abs() < 1e-15);
/// assert!((unit.mean_distance(0.5) - 0.25).abs() < 1e-15);
/// assert!((unit.cramer_distance(&shifted) - 5.0 / 3.0).abs() < 1e-13);
/// assert_eq!(shifted.quantile(0.25), 2.25);
/// # Ok::<(), perf_models::Error>(())
/// ```
pub trait Univariate: Cdf + Sample {
    /// E X, or NaN if it does not exist.
    fn mean(&self) -> f64;

    /// The standard deviation, which may be infinite.
    fn sd(&self) -> f64;

    /// The least y with P(X ≤ y) ≥ `level`. Levels from 0 down and from 1 up give the ends of the
    /// support, which may be infinite.
    fn quantile(&self, level: f64) -> f64;

    /// E|X − X′|.
    fn spread(&self) -> f64;

    /// The Cramér distance from the point mass at a finite `y`: ∫ (F(x) − [x ≥ y])² dx.
    fn cramer_to(&self, y: f64) -> f64;

    /// The Cramér distance from another law of the family.
    fn cramer_distance(&self, other: &Self) -> f64;

    /// The mean of [`cramer_to`](Univariate::cramer_to) when the point follows `other`.
    fn mean_cramer_to(&self, other: &Self) -> f64 {
        self.cramer_distance(other) + 0.5 * other.spread()
    }

    /// The law of X + `by`, if the family holds it. A mixture moves only towards 0.
    ///
    /// ```
    /// use perf_models::law::{Exponential, Normal, Univariate};
    ///
    /// assert_eq!(Normal::new(1.0, 2.0)?.shifted(3.0), Some(Normal::new(4.0, 2.0)?));
    /// assert_eq!(Exponential::new(1.0)?.shifted(3.0), None);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    fn shifted(&self, _by: f64) -> Option<Self> {
        None
    }

    /// E|X − y|.
    fn mean_distance(&self, y: f64) -> f64 {
        self.cramer_to(y) + 0.5 * self.spread()
    }

    /// E|X − Y| for an independent Y that follows `other`.
    fn mean_distance_between(&self, other: &Self) -> f64 {
        self.mean_cramer_to(other) + 0.5 * self.spread()
    }
}
