//! The beta law.

use perf_math::special::{FRAC_1_SQRT_PI, beta_tails, half_step_ratio, ln_beta_kernel};
use perf_math::{Mask, Real};
use rand::Rng;

use super::family::family;
use super::formula::{Domain, Family, times_ln};
use super::gamma::mean_ln_shortfall;
use super::shape::{Shape, draw, expectation_from_zero};
use super::{Density, Sample};

family! {
    /// The beta law, with density proportional to y^(a − 1) (1 − y)^(b − 1) from 0 to 1.
    ///
    /// ```
    /// use perf_models::law::{Beta, Cdf};
    ///
    /// assert!((Beta::new(2.0, 1.0)?.cdf(0.5) - 0.25).abs() < 1e-14);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    Beta {
        /// The shape at 0.
        a,
        /// The shape at 1.
        b,
    }
}

impl Family<2> for Beta {
    const PARAMETERS: [(&'static str, Domain); 2] =
        [("a", Domain::Positive), ("b", Domain::Positive)];

    #[inline(always)]
    fn cramer<R: Real>([a, b]: [R; 2], y: R) -> R {
        let inside = y.max(0.0).min(1.0);
        let tails = beta_tails(a, b, inside, inside.complement());
        let from_mean = inside * b - inside.complement() * a;
        let scaled =
            from_mean * (tails.lower - tails.upper) + tails.kernel * 2.0 - scaled_half_spread(a, b);
        scaled / (a + b) + (y - inside).abs()
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([a, b]: [R; 2], y: R) -> R {
        let mut value = ln_beta_kernel(a, b, y, y.complement()) - (y * y.complement()).ln();
        // At an end, the limit from inside: infinite unless that end's shape is 1.
        for (end, near, far) in [(0.0, a, b), (1.0, b, a)] {
            if y.equals(end).any() {
                value = value.replace(
                    y.equals(end),
                    times_ln(near - 1.0, y.splat(f64::NEG_INFINITY)) + far.ln(),
                );
            }
        }
        value.replace(y.less(0.0) | y.greater(1.0), f64::NEG_INFINITY)
    }
}

/// (a + b) · ½ E|X − X′|.
#[inline(always)]
fn scaled_half_spread<R: Real>(a: R, b: R) -> R {
    half_step_ratio(a) / half_step_ratio(a + b) * half_step_ratio(b) * FRAC_1_SQRT_PI
}

impl Beta {
    /// The law of 1 − X.
    fn mirrored(&self) -> Self {
        Self {
            a: self.b,
            b: self.a,
        }
    }

    /// E[g(X); X < ½].
    fn lower_half(&self, g: impl FnMut(f64) -> f64) -> f64 {
        let cuts = self
            .landmarks()
            .into_iter()
            .map(|mark| mark.min(0.5))
            .collect();
        expectation_from_zero(self.a, cuts, |y| self.ln_density(y), g)
    }
}

impl Shape for Beta {
    fn tails(&self, y: f64) -> (f64, f64) {
        let inside = y.clamp(0.0, 1.0);
        let tails = beta_tails(self.a, self.b, inside, 1.0 - inside);
        (tails.lower, tails.upper)
    }

    fn moments(&self) -> (f64, f64) {
        let total = self.a + self.b;
        (
            self.a / total,
            (self.a / total * (self.b / total)).sqrt() / (total + 1.0).sqrt(),
        )
    }

    fn half_spread(&self) -> f64 {
        scaled_half_spread(self.a, self.b) / (self.a + self.b)
    }

    fn support(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn expectation(&self, _kinks: &[f64], g: &mut dyn FnMut(f64) -> f64) -> f64 {
        self.lower_half(&mut *g)
            + self
                .mirrored()
                .lower_half(|gap| g((1.0 - gap).min(1.0_f64.next_down())))
    }

    fn closed_mean_ln_density(&self, truth: &Self) -> Option<f64> {
        if truth.a > truth.b {
            return self.mirrored().closed_mean_ln_density(&truth.mirrored());
        }
        // The log density is linear in ln y and ln(1 − y), and X is a ratio of gamma variables.
        let shortfall = |shape| mean_ln_shortfall(shape) - mean_ln_shortfall(truth.a + truth.b);
        let correction = (self.a - 1.0) * shortfall(truth.a) + (self.b - 1.0) * shortfall(truth.b);
        Some(self.ln_density(truth.moments().0) + correction)
    }
}

impl Sample for Beta {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        draw(self, rand_distr::Beta::new(self.a, self.b), rng)
    }
}
