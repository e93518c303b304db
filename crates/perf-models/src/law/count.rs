//! What the Poisson, binomial and negative binomial laws share.
//!
//! For a law on the integers with characteristic function φ,
//!
//! ```text
//! E|X − X′| = (1/π) ∫ (1 − |φ(t)|²) / (1 − cos t) dt    over 0 < t < π.
//! ```
//!
//! In these three families |φ|² depends only on s = sin²(t/2). Integrating by parts leaves the
//! variance times a mean of G(s) = (1 + w s)^(−r − 1), where w and r are the family's; for the Poisson
//! law G is the limit, an exponential. The integrand is positive and smooth at every size of count,
//! unlike the series for the Bessel and hypergeometric functions that the integral equals.

use std::f64::consts::FRAC_2_PI;

use perf_math::{Mask, Real};

/// The trapezoid rule's error is about exp(−π² / (2 · STEP)).
const STEP: f64 = 0.14;
/// Enough nodes to cross the range of `f64`.
const MAX_NODES: u32 = 2600;

/// The characteristic function of a count law, as far as its spread needs it.
pub(super) trait Spectrum<R: Real>: Copy {
    fn variance(self) -> R;
    /// −G′(0).
    fn slope(self) -> R;
    /// G(s).
    fn decay(self, s: R) -> R;
    /// (1 + w s)⁻¹ − G(s), without cancellation. The variance times the mean of the first term is E X.
    fn shortfall(self, s: R) -> R;

    /// ½ E|X − X′|.
    #[inline(always)]
    fn half_spread(self) -> R {
        self.variance()
            * circle_mean(
                self.slope(),
                #[inline(always)]
                |s| self.decay(s),
            )
    }

    /// ∫ (F(x) − [x ≥ y])² dx, given the `step` at y.
    #[inline(always)]
    fn cramer(self, mean: R, y: R, step: Step<R>) -> R {
        let balance = step.below - step.above;
        let value = (y - mean) * balance + step.edge * 2.0 - self.half_spread();
        // A law that is nearly always 0 has nearly all its mean in the spread, so take
        // E min(X, X′) = E X − ½ E|X − X′| directly.
        let cancelled = y.less(1.0) & value.less(mean * 0.02) & self.variance().greater(mean * 0.9);
        if !cancelled.any() {
            return value;
        }
        let least = self.variance()
            * circle_mean(
                self.slope(),
                #[inline(always)]
                |s| self.shortfall(s),
            );
        value.replace(cancelled, y.mul_add(balance, least))
    }
}

/// The spectrum with |φ|² = (1 + w s)^(−r): negative binomial, or binomial if both are negative.
#[derive(Clone, Copy)]
pub(super) struct PowerSpectrum<R> {
    pub w: R,
    pub r: R,
}

impl<R: Real> Spectrum<R> for PowerSpectrum<R> {
    #[inline(always)]
    fn variance(self) -> R {
        self.w * self.r * 0.25
    }

    #[inline(always)]
    fn slope(self) -> R {
        (self.w * (self.r + 1.0)).abs()
    }

    #[inline(always)]
    fn decay(self, s: R) -> R {
        // Below this the term is lost in the sum, and subnormal numbers would slow the CPU.
        ((self.w * s).ln_1p() * (-self.r - 1.0)).max(-600.0).exp()
    }

    #[inline(always)]
    fn shortfall(self, s: R) -> R {
        -((self.w * s).ln_1p() * -self.r).exp_m1() / self.w.mul_add(s, 1.0)
    }
}

/// (4/π) ∫ f(sin²θ) cos²θ dθ over 0 < θ < π/2, for an f that changes on the scale 1 / `slope`.
///
/// With tan θ = c sinh t the integrand is even and analytic, so the trapezoid rule converges
/// exponentially. Taking f(1) out first makes its tail fall as e⁻⁵ᵗ.
#[inline(always)]
fn circle_mean<R: Real>(slope: R, f: impl Fn(R) -> R) -> R {
    slope.outlined(
        #[inline(always)]
        || {
            let c = (slope + 1.0).sqrt().recip();
            let far = f(slope.splat(1.0));
            let mut total = far;
            let growth = STEP.exp();
            let mut rising = (0.5 * STEP).exp();
            for node in 0..MAX_NODES {
                let falling = rising.recip();
                let tan_squared = (c * (0.5 * (rising - falling))).squared();
                let cos_squared = (tan_squared + 1.0).recip();
                let weight =
                    c * (STEP * FRAC_2_PI * (rising + falling)) * cos_squared * cos_squared;
                let term = (f(tan_squared * cos_squared) - far) * weight;
                total = total + term;
                if node > 8 && !term.abs().greater(total * 1e-15).any() {
                    break;
                }
                rising *= growth;
            }
            total
        },
    )
}

/// A log mass, or −∞ where `y` is not a count.
#[inline(always)]
pub(super) fn on_counts<R: Real>(ln_mass: R, y: R) -> R {
    ln_mass.replace(y.less(0.0) | y.greater(y.floor()), f64::NEG_INFINITY)
}

/// The two tails and the edge of a count law at a point.
pub(super) struct Step<R> {
    pub below: R,
    pub above: R,
    /// E[E X − X; X ≤ y].
    pub edge: R,
}

impl<R: Real> Step<R> {
    /// Where `mask` holds, the point is outside the support and has probability `below` at or under it.
    #[inline(always)]
    pub fn outside(self, mask: R::Mask, below: f64) -> Self {
        Self {
            below: self.below.replace(mask, below),
            above: self.above.replace(mask, 1.0 - below),
            edge: self.edge.replace(mask, 0.0),
        }
    }
}
