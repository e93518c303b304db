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
use std::sync::LazyLock;

use perf_math::{Mask, Real};

/// The trapezoid rule's error is about exp(−π² / (2 · STEP)).
const STEP: f64 = 0.14;
/// Nodes that are evaluated between tests of convergence.
const GROUP: usize = 8;

/// sinh and cosh at enough nodes for their squares to cross the range of `f64`.
static NODES: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
    let nodes = (0..2600).map(|node| (f64::from(node) + 0.5) * STEP);
    nodes.map(|t| (t.sinh(), t.cosh())).collect()
});

/// The characteristic function of a count law, as far as its spread needs it.
pub(super) trait Spectrum<R: Real>: Copy {
    fn variance(self) -> R;
    /// −G′(0).
    fn slope(self) -> R;
    /// ln G(s).
    fn ln_decay(self, s: R) -> R;
    /// (1 + w s)⁻¹ − G(s), without cancellation. The variance times the mean of the first term is E X.
    fn shortfall(self, s: R) -> R;

    /// ½ E|X − X′|.
    #[inline(always)]
    fn half_spread(self) -> R {
        // Below the floor a term is lost in the sum, and subnormal numbers would slow the CPU.
        self.variance()
            * circle_mean(
                self.slope(),
                #[inline(always)]
                |s| self.ln_decay(s),
                #[inline(always)]
                |x| x.max(-600.0).exp(),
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
                #[inline(always)]
                |x| x,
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
    fn ln_decay(self, s: R) -> R {
        (self.w * s).ln_1p() * (-self.r - 1.0)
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
///
/// f is `second` after `first`. Running each stage over a group of nodes lets the CPU overlap them.
#[inline(always)]
fn circle_mean<R: Real>(slope: R, first: impl Fn(R) -> R, second: impl Fn(R) -> R) -> R {
    slope.outlined(
        #[inline(always)]
        || {
            let c = (slope + 1.0).sqrt().recip();
            let far = second(first(slope.splat(1.0)));
            let mut total = far;
            for group in NODES.as_chunks::<GROUP>().0 {
                let (mut values, mut weights) = ([c; GROUP], [c; GROUP]);
                for (node, &(sinh, cosh)) in group.iter().enumerate() {
                    let tan_squared = (c * sinh).squared();
                    let cos_squared = (tan_squared + 1.0).recip();
                    values[node] = tan_squared * cos_squared;
                    weights[node] = c * (2.0 * STEP * FRAC_2_PI * cosh) * cos_squared.squared();
                }
                for value in &mut values {
                    *value = first(*value);
                }
                let mut term = total;
                for (value, weight) in values.into_iter().zip(weights) {
                    term = (second(value) - far) * weight;
                    total = total + term;
                }
                if !term.abs().greater(total * 1e-15).any() {
                    break;
                }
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
