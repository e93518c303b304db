//! The scores that a convex function generates.

use num_traits::Zero;
use perf_models::law::Finite;
use perf_models::{Error, Field};

use super::Rule;
use crate::Result;

/// The Bregman score of a convex function φ, for a finite outcome. It is strictly proper when φ
/// is strictly convex.
///
/// ```text
/// S = φ′(f_y) + Σ_k (φ(f_k) − f_k φ′(f_k))
/// ```
///
/// φ = t ln t gives the log score, and φ = t² the categorical Brier score plus 1:
///
/// ```
/// use perf_scoring::perf_models::law::Categorical;
/// use perf_scoring::{Rule, rule::Bregman};
///
/// let quadratic = Bregman::new(|t: f64| t * t, |t: f64| 2.0 * t);
/// assert_eq!(quadratic.score(&Categorical::new([0.5, 0.25, 0.25])?, &0)?, 1.0 - 0.375);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Bregman<Phi, Slope> {
    phi: Phi,
    slope: Slope,
}

impl<Phi, Slope> Bregman<Phi, Slope> {
    /// The score of φ, given with its derivative. φ must be finite on [0, 1]; φ′(0) may be −∞.
    pub fn new(phi: Phi, slope: Slope) -> Self {
        Self { phi, slope }
    }
}

impl<L: Finite, Phi, Slope> Rule<L> for Bregman<Phi, Slope>
where
    Phi: Fn(L::Real) -> L::Real + Send + Sync,
    Slope: Fn(L::Real) -> L::Real + Send + Sync,
{
    fn score(&self, forecast: &L, outcome: &L::Outcome) -> Result<L::Real> {
        let intercepts = forecast.masses().map(|mass| {
            let height = (self.phi)(mass.clone());
            if mass.is_zero() {
                height
            } else {
                height - mass.clone() * (self.slope)(mass)
            }
        });
        let intercept: L::Real = intercepts.sum();
        let value = intercept.approximate();
        Error::unless(
            value.is_finite(),
            "Σ (φ − t φ′)",
            value,
            "finite, also where t is 0",
        )?;
        Ok((self.slope)(forecast.mass(outcome)?) + intercept)
    }
}
