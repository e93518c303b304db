//! Each rule's loss as a function of a link's outputs, with its derivatives, on vectors of rows.
//!
//! The tests hold these to the rules of `perf-scoring` and to their finite differences.

use perf_math::Real;
use perf_math::special::{FRAC_1_SQRT_PI, FRAC_1_SQRT_TAU, LN_SQRT_TAU, normal_tail};

/// e⁻²⁰⁰ is as good as 0, and keeps products clear of the slow subnormal numbers.
const LEAST_EXPONENT: f64 = -200.0;

/// What the outputs and the outcome are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// The log odds of an event.
    Event,
    /// The log odds of each class against the first.
    Class,
    /// A mean and a log scale. The loss has the outcome's units to this power.
    Number { power: i32 },
}

pub(crate) trait RowLoss {
    /// The log loss of the same link. It has a finite minimiser whenever the data allow one.
    type Log: RowLoss;
    const IS_LOG: bool = false;
    const KIND: Kind;
    /// Whether the curvature is the Hessian. Otherwise it is its mean under the forecast.
    const EXACT: bool;
    /// Whether `at` leaves ln(1 + the exponential) for the caller to add to the loss.
    const LEAVES_LOGARITHM: bool = false;

    /// An exponential that `at` needs. A pass takes them in a loop of their own, since the CPU
    /// overlaps two short chains of arithmetic better than one long one.
    #[inline(always)]
    fn exponential<R: Real>(outputs: &[R]) -> R {
        match Self::KIND {
            Kind::Event => (-outputs[0].abs()).max(LEAST_EXPONENT).exp(),
            Kind::Number { .. } => outputs[1].exp(),
            Kind::Class => outputs[0].splat(0.0),
        }
    }

    /// The loss. Fills a derivative for each output, and the lower triangle of the curvature, row
    /// by row, unless that is empty. `outputs` may be overwritten.
    fn at<R: Real>(
        outputs: &mut [R],
        exponential: R,
        y: R,
        gradient: &mut [R],
        curvature: &mut [R],
    ) -> R;
}

pub(crate) struct BinaryLog;
pub(crate) struct BinaryBrier;
pub(crate) struct ClassLog;
pub(crate) struct ClassBrier;
pub(crate) struct NormalLog;
pub(crate) struct NormalCrps;

/// The pieces of a logistic forecast, with nothing lost in either tail.
struct Odds<R> {
    /// The log odds against what happened.
    against: R,
    /// p − y.
    residual: R,
    /// p (1 − p).
    variance: R,
}

/// `small` is exp(−|log odds|).
#[inline(always)]
fn odds<R: Real>(log_odds: R, small: R, y: R) -> Odds<R> {
    let sign = y.mul_add(-2.0, 1.0);
    let against = log_odds * sign;
    let likelier = (small + 1.0).recip();
    let rarer = small * likelier;
    Odds {
        against,
        residual: rarer.replace(against.greater(0.0), likelier) * sign,
        variance: rarer * likelier,
    }
}

impl RowLoss for BinaryLog {
    type Log = Self;
    const IS_LOG: bool = true;
    const KIND: Kind = Kind::Event;
    const EXACT: bool = true;
    const LEAVES_LOGARITHM: bool = true;

    #[inline(always)]
    fn at<R: Real>(
        outputs: &mut [R],
        small: R,
        y: R,
        gradient: &mut [R],
        curvature: &mut [R],
    ) -> R {
        let odds = odds(outputs[0], small, y);
        gradient[0] = odds.residual;
        if let [bend] = curvature {
            *bend = odds.variance;
        }
        odds.against.max(0.0)
    }
}

impl RowLoss for BinaryBrier {
    type Log = BinaryLog;
    const KIND: Kind = Kind::Event;
    const EXACT: bool = false;

    #[inline(always)]
    fn at<R: Real>(
        outputs: &mut [R],
        small: R,
        y: R,
        gradient: &mut [R],
        curvature: &mut [R],
    ) -> R {
        let odds = odds(outputs[0], small, y);
        gradient[0] = odds.residual * odds.variance * 2.0;
        if let [bend] = curvature {
            *bend = odds.variance.squared() * 2.0;
        }
        odds.residual.squared()
    }
}

/// Turns log odds into probabilities, and returns class 0's and the log loss.
#[inline(always)]
fn softmax<R: Real>(outputs: &mut [R], y: R) -> (R, R) {
    let (mut largest, mut observed) = (y.splat(0.0), y.splat(0.0));
    for (index, &output) in outputs.iter().enumerate() {
        largest = largest.max(output);
        observed = observed.replace(y.equals((index + 1) as f64), output);
    }
    let first = (-largest).max(LEAST_EXPONENT).exp();
    let mut total = first;
    for output in outputs.iter_mut() {
        *output = (*output - largest).max(LEAST_EXPONENT).exp();
        total = total + *output;
    }
    let share = total.recip();
    for output in outputs.iter_mut() {
        *output = *output * share;
    }
    (first * share, largest - observed + total.ln())
}

/// p − [y = class].
#[inline(always)]
fn residual<R: Real>(p: R, y: R, class: usize) -> R {
    p.replace(y.equals(class as f64), p - 1.0)
}

impl RowLoss for ClassLog {
    type Log = Self;
    const IS_LOG: bool = true;
    const KIND: Kind = Kind::Class;
    const EXACT: bool = true;

    #[inline(always)]
    fn at<R: Real>(outputs: &mut [R], _: R, y: R, gradient: &mut [R], curvature: &mut [R]) -> R {
        let (_, loss) = softmax(outputs, y);
        let mut bends = curvature.iter_mut();
        for (k, &p) in outputs.iter().enumerate() {
            gradient[k] = residual(p, y, k + 1);
            for ((l, &q), bend) in outputs[..=k].iter().enumerate().zip(&mut bends) {
                *bend = p * if k == l { q.complement() } else { -q };
            }
        }
        loss
    }
}

impl RowLoss for ClassBrier {
    type Log = ClassLog;
    const KIND: Kind = Kind::Class;
    const EXACT: bool = false;

    #[inline(always)]
    fn at<R: Real>(outputs: &mut [R], _: R, y: R, gradient: &mut [R], curvature: &mut [R]) -> R {
        let (first, _) = softmax(outputs, y);
        let miss = residual(first, y, 0);
        let (mut loss, mut overlap, mut squares) = (miss.squared(), first * miss, first.squared());
        for (k, &p) in outputs.iter().enumerate() {
            let miss = residual(p, y, k + 1);
            (loss, overlap, squares) = (
                miss.mul_add(miss, loss),
                p.mul_add(miss, overlap),
                p.mul_add(p, squares),
            );
        }
        let mut bends = curvature.iter_mut();
        for (k, &p) in outputs.iter().enumerate() {
            gradient[k] = p * (residual(p, y, k + 1) - overlap) * 2.0;
            for ((l, &q), bend) in outputs[..=k].iter().enumerate().zip(&mut bends) {
                *bend = p * q * (squares - p - q + f64::from(k == l)) * 2.0;
            }
        }
        loss
    }
}

impl RowLoss for NormalLog {
    type Log = Self;
    const IS_LOG: bool = true;
    const KIND: Kind = Kind::Number { power: 0 };
    const EXACT: bool = false;

    #[inline(always)]
    fn at<R: Real>(
        outputs: &mut [R],
        scale: R,
        y: R,
        gradient: &mut [R],
        curvature: &mut [R],
    ) -> R {
        let inverse = scale.recip();
        let z = (y - outputs[0]) * inverse;
        (gradient[0], gradient[1]) = (-z * inverse, z.squared().complement());
        if let [of_mean, _, of_scale] = curvature {
            (*of_mean, *of_scale) = (inverse.squared(), y.splat(2.0));
        }
        z.squared().mul_add(0.5, outputs[1]) + LN_SQRT_TAU
    }
}

impl RowLoss for NormalCrps {
    type Log = NormalLog;
    const KIND: Kind = Kind::Number { power: 1 };
    const EXACT: bool = false;

    #[inline(always)]
    fn at<R: Real>(
        outputs: &mut [R],
        scale: R,
        y: R,
        gradient: &mut [R],
        curvature: &mut [R],
    ) -> R {
        let miss = outputs[0] - y;
        let z = (miss / scale).min(20.0).max(-20.0);
        let density = (z.squared() * -0.5).exp() * FRAC_1_SQRT_TAU;
        gradient[0] = normal_tail(z).mul_add(-2.0, 1.0);
        gradient[1] = scale * density.mul_add(2.0, -FRAC_1_SQRT_PI);
        if let [of_mean, _, of_scale] = curvature {
            *of_mean = scale.recip() * FRAC_1_SQRT_PI;
            *of_scale = scale * (0.5 * FRAC_1_SQRT_PI);
        }
        miss.mul_add(gradient[0], gradient[1])
    }
}
