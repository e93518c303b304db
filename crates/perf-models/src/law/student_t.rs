//! Student's t law.

use perf_math::special::{FRAC_1_SQRT_PI, beta_tails, half_step_change, half_step_ratio};
use perf_math::{Mask, Real};
use rand::Rng;

use super::family::family;
use super::formula::{Domain, Family, rescale_ln_density, standardise};
use super::shape::{Shape, draw, line_or_point, symmetric_tails};
use super::{Normal, Sample};

/// From here up the law is normal to every digit, as far out as 1e40 scales.
const NORMAL_DF: f64 = 1e100;

family! {
    /// The law of loc + scale · T, where T follows Student's t with `df` degrees of freedom.
    ///
    /// It has no mean for `df` ≤ 1, yet its Cramér distance from a point is finite down to ½.
    ///
    /// ```
    /// use perf_models::law::{Cdf, StudentT};
    ///
    /// let cauchy = StudentT::new(0.0, 1.0, 1.0)?;
    /// assert!((cauchy.cdf(1.0) - 0.75).abs() < 1e-14);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    StudentT {
        /// The median.
        loc,
        /// The scale, which is not the standard deviation. 0 is a point mass.
        scale,
        /// The degrees of freedom, above 0. Infinity gives the normal law.
        df,
    }
}

impl Family<3> for StudentT {
    const PARAMETERS: [(&'static str, Domain); 3] = [
        ("loc", Domain::Finite),
        ("scale", Domain::NonNegative),
        ("df", Domain::PositiveOrInfinite),
    ];

    #[inline(always)]
    fn cramer<R: Real>([loc, scale, df]: [R; 3], y: R) -> R {
        let df = df.min(NORMAL_DF);
        let distance = (y - loc).abs();
        let both_tails = both_tails(df, standardise(distance, scale));
        // Both terms have a pole at df = 1. Written with exp_m1, their difference passes through it.
        let excess = (df - 1.0).replace(df.equals(1.0), 1e-100);
        let bend = (ln_stretch(df, distance, scale) * excess * -0.5).exp_m1();
        let rest = pole_factor(df) / excess * (bend - ln_overlap(excess).exp_m1());
        let value = scale.mul_add(rest, distance * both_tails.complement());
        value
            .replace(df.at_most(0.5), f64::INFINITY)
            .replace(scale.equals(0.0), distance)
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([loc, scale, given_df]: [R; 3], y: R) -> R {
        let df = given_df.min(NORMAL_DF);
        let peak = (pole_factor(df) / df * 0.5).ln();
        let standard = peak - ln_stretch(df, (y - loc).abs(), scale) * (df + 1.0) * 0.5;
        let value = rescale_ln_density(standard, y - loc, scale);
        let normal = given_df.greater(NORMAL_DF);
        if normal.any() {
            value.replace(normal, Normal::ln_density_at([loc, scale], y))
        } else {
            value
        }
    }
}

/// P(|T| > z).
#[inline(always)]
fn both_tails<R: Real>(df: R, z: R) -> R {
    let odds = z * z / df;
    beta_tails(
        df * 0.5,
        df.splat(0.5),
        (odds + 1.0).recip(),
        (odds.recip() + 1.0).recip(),
    )
    .lower
}

/// ln(1 + z² / df), even where z = distance / scale is out of range.
#[inline(always)]
fn ln_stretch<R: Real>(df: R, distance: R, scale: R) -> R {
    let direct = (standardise(distance, scale).squared() / df).ln_1p();
    let far = direct.greater(600.0);
    if far.any() {
        direct.replace(far, (distance.ln() - scale.ln()) * 2.0 - df.ln())
    } else {
        direct
    }
}

/// 2 √df / B(½, df / 2).
#[inline(always)]
fn pole_factor<R: Real>(df: R) -> R {
    df.sqrt() * half_step_ratio(df * 0.5) * (2.0 * FRAC_1_SQRT_PI)
}

/// ln(B(½, df − ½) / B(½, df / 2)), given `excess` = df − 1.
#[inline(always)]
fn ln_overlap<R: Real>(excess: R) -> R {
    half_step_change(excess * 0.5) - half_step_change(excess)
}

impl Shape for StudentT {
    fn tails(&self, y: f64) -> (f64, f64) {
        symmetric_tails(self.loc, self.scale, y, |z| {
            0.5 * both_tails(self.df.min(NORMAL_DF), z)
        })
    }

    fn moments(&self) -> (f64, f64) {
        match self.df {
            _ if self.scale == 0.0 => (self.loc, 0.0),
            ..=1.0 => (f64::NAN, f64::INFINITY),
            ..=2.0 => (self.loc, f64::INFINITY),
            df => (self.loc, self.scale * (1.0 + 2.0 / (df - 2.0)).sqrt()),
        }
    }

    fn half_spread(&self) -> f64 {
        match self.df.min(NORMAL_DF) {
            _ if self.scale == 0.0 => 0.0,
            ..=1.0 => f64::INFINITY,
            df => self.scale * (pole_factor(df) / (df - 1.0) * ln_overlap(df - 1.0).exp()),
        }
    }

    fn support(&self) -> (f64, f64) {
        line_or_point(self.loc, self.scale)
    }

    fn bulk(&self) -> (f64, f64) {
        (self.loc, self.scale)
    }

    fn recentred(&self, origin: f64) -> Option<Self> {
        Self::new(self.loc - origin, self.scale, self.df).ok()
    }

    fn infinitely_far_from(&self, other: &Self) -> bool {
        let heavy = |law: &Self| law.df <= 0.5 && law.scale > 0.0;
        (heavy(self) || heavy(other)) && (self.df, self.scale) != (other.df, other.scale)
    }

    fn closed_mean_ln_density(&self, truth: &Self) -> Option<f64> {
        (self.df.is_infinite() && truth.df <= 2.0).then_some(f64::NEG_INFINITY)
    }
}

impl Sample for StudentT {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        if self.scale == 0.0 {
            return self.loc;
        }
        let standard = Self {
            loc: 0.0,
            scale: 1.0,
            df: self.df,
        };
        self.loc
            + self.scale
                * draw(
                    &standard,
                    rand_distr::StudentT::new(self.df.min(NORMAL_DF)),
                    rng,
                )
    }
}
