//! What the parametric laws share: expectations, distances and quantiles from a few facts about each.

use perf_math::quadrature::integrate;

use super::Density;

/// The longest stretch of counts that is summed term by term.
const MAX_TERMS: f64 = 131_072.0;
/// A tail of a count law with less probability than this is left out of sums.
const NEGLIGIBLE_TAIL: f64 = 1e-30;
/// A closed form that cancels to less than this share of its terms gives way to quadrature.
const CANCELLED: f64 = 1e-3;

/// The facts that a parametric law states about itself, and what follows from them.
pub(super) trait Shape: Density + PartialEq {
    /// Whether the outcomes are the whole numbers.
    const COUNTS: bool = false;

    /// P(X ≤ y) and P(X > y), each accurate where it is small.
    fn tails(&self, y: f64) -> (f64, f64);

    /// The mean and the standard deviation.
    fn moments(&self) -> (f64, f64);

    /// ½ E|X − X′|.
    fn half_spread(&self) -> f64;

    /// The least and the greatest outcome. They are equal for a point mass.
    fn support(&self) -> (f64, f64);

    /// Where most of the probability lies, and over what width.
    fn bulk(&self) -> (f64, f64) {
        self.moments()
    }

    /// The law of X − `origin`, if the family holds it. Integrals are taken near 0, where floats are dense.
    fn recentred(&self, _origin: f64) -> Option<Self> {
        None
    }

    /// E|X − Y|, if it has a closed form.
    fn closed_mean_distance(&self, _other: &Self) -> Option<f64> {
        None
    }

    /// The mean log density under `truth`, if it has a closed form.
    fn closed_mean_ln_density(&self, _truth: &Self) -> Option<f64> {
        None
    }

    /// Whether the distribution functions differ by too much in the tails for the square to have an integral.
    fn infinitely_far_from(&self, _other: &Self) -> bool {
        false
    }

    /// Points between which the law is smooth and keeps its scale, with the ends of its support.
    fn landmarks(&self) -> Vec<f64> {
        let (lower, upper) = self.support();
        let (centre, width) = self.bulk();
        if !Self::COUNTS {
            let steps = [-f64::INFINITY, -8.0, -2.0, 0.0, 2.0, 8.0, f64::INFINITY];
            let inside = steps.map(|step| (centre + step * width).clamp(lower, upper));
            return inside
                .into_iter()
                .filter(|mark| !mark.is_nan())
                .chain([lower, upper])
                .collect();
        }
        let mut marks = vec![centre.round(), MAX_TERMS.min(centre.round())];
        for side in [-1.0, 1.0] {
            let mut step = side * width.max(1.0);
            loop {
                let mark = (centre + step).round().clamp(lower, upper);
                marks.push(mark);
                let (below, above) = self.tails(mark);
                let goes_on = below.min(above) > NEGLIGIBLE_TAIL && lower < mark && mark < upper;
                if !goes_on {
                    break;
                }
                step *= 2.0;
            }
        }
        marks
    }

    /// E g(X), where g may bend at `kinks`.
    fn expectation(&self, kinks: &[f64], g: &mut dyn FnMut(f64) -> f64) -> f64 {
        let (lower, upper) = self.support();
        if lower == upper {
            return g(lower);
        }
        let centre = self.bulk().0;
        let (law, origin) = self
            .recentred(centre)
            .map_or((self.clone(), 0.0), |law| (law, centre));
        let kinks = kinks
            .iter()
            .filter(|&&kink| !Self::COUNTS && lower < kink && kink < upper);
        let cuts = kinks
            .map(|kink| kink - origin)
            .chain(law.landmarks())
            .collect();
        total(Self::COUNTS, cuts, |x| {
            weigh(law.ln_density(x).exp(), || g(origin + x))
        })
    }
}

/// ∫ (F − G)² dx.
pub(super) fn cramer_distance<L: Shape>(first: &L, second: &L) -> f64 {
    if first == second {
        return 0.0;
    }
    if first.infinitely_far_from(second) {
        return f64::INFINITY;
    }
    if let Some(mean) = first.closed_mean_distance(second) {
        let distance = mean - first.half_spread() - second.half_spread();
        if distance > CANCELLED * mean {
            return distance;
        }
    }
    let origin = first.bulk().0;
    let moved = first.recentred(origin).zip(second.recentred(origin));
    let (first, second) = moved.as_ref().map_or((first, second), |(a, b)| (a, b));
    total(
        L::COUNTS,
        [first.landmarks(), second.landmarks()].concat(),
        |x| {
            let (f, g) = (first.tails(x), second.tails(x));
            if f.0 < 0.5 { f.0 - g.0 } else { f.1 - g.1 }.powi(2)
        },
    )
}

/// E|X − Y| − ½ E|X − X′|.
pub(super) fn mean_cramer_to<L: Shape>(law: &L, other: &L) -> f64 {
    (law.closed_mean_distance(other)
        .map(|mean| (mean, mean - law.half_spread())))
    .filter(|&(mean, value)| value > CANCELLED * mean)
    .map_or_else(
        || cramer_distance(law, other) + other.half_spread(),
        |(_, value)| value,
    )
}

/// E ln f(Y) for the density f of `law`, where Y follows `truth`.
pub(super) fn mean_ln_density<L: Shape>(law: &L, truth: &L) -> f64 {
    let (allowed, possible) = (law.support(), truth.support());
    if possible.0 == possible.1 {
        return law.ln_density(possible.0);
    }
    if possible.0 < allowed.0 || possible.1 > allowed.1 {
        return f64::NEG_INFINITY;
    }
    law.closed_mean_ln_density(truth).unwrap_or_else(|| {
        let origin = truth.bulk().0;
        let moved = law.recentred(origin).zip(truth.recentred(origin));
        let (law, truth) = moved.as_ref().map_or((law, truth), |(a, b)| (a, b));
        truth.expectation(&law.landmarks(), &mut |y| law.ln_density(y))
    })
}

/// Bisects over the floats in their order, so 64 steps reach the exact one at any scale.
pub(super) fn quantile(law: &impl Shape, level: f64) -> f64 {
    let (lower, upper) = law.support();
    if level.is_nan() {
        return level;
    }
    if level <= 0.0 || level >= 1.0 {
        return if level <= 0.0 { lower } else { upper };
    }
    // Flipping the magnitude of the negative floats makes their bits ascend; it is its own inverse.
    let flip = |bits: i64| if bits < 0 { bits ^ i64::MAX } else { bits };
    let float = |rank: i64| f64::from_bits(flip(rank) as u64);
    let (mut short, mut enough) = (
        flip(lower.to_bits() as i64) - 1,
        flip(upper.to_bits() as i64),
    );
    while short.abs_diff(enough) > 1 {
        let middle = short.midpoint(enough);
        let (below, above) = law.tails(float(middle));
        if if level <= 0.5 {
            below >= level
        } else {
            above <= 1.0 - level
        } {
            enough = middle;
        } else {
            short = middle;
        }
    }
    float(enough) + 0.0
}

/// ∫ f(x) g(x) dx from 0 to the last cut, for a density f that behaves as x^(power − 1) at 0.
///
/// A small power puts much of the mass below the smallest float. Integrating over x^power keeps it.
pub(super) fn expectation_from_zero(
    power: f64,
    cuts: Vec<f64>,
    ln_density: impl Fn(f64) -> f64,
    mut g: impl FnMut(f64) -> f64,
) -> f64 {
    let mut cuts = ascending(cuts);
    let mut head = 0.0;
    if power < 1.0 && cuts.len() > 1 {
        cuts.remove(0);
        let end = cuts[0];
        let integrand = |u: f64| {
            let x = (end * u.powf(power.recip())).max(f64::MIN_POSITIVE);
            let ln_weight = ln_density(x) + (1.0 - power) * x.ln() + power * end.ln();
            weigh(ln_weight.exp() / power, || g(x))
        };
        head = integrate(integrand, &[0.0, 1.0]);
    }
    head + integrate(|x| weigh(ln_density(x).exp(), || g(x)), &cuts)
}

/// The support of a law with location and scale on the whole line.
pub(super) fn line_or_point(loc: f64, scale: f64) -> (f64, f64) {
    if scale == 0.0 {
        (loc, loc)
    } else {
        (f64::NEG_INFINITY, f64::INFINITY)
    }
}

/// The tails of a law that is symmetric about `loc`, from the standard law's upper tail at z ≥ 0.
pub(super) fn symmetric_tails(
    loc: f64,
    scale: f64,
    y: f64,
    beyond: impl Fn(f64) -> f64,
) -> (f64, f64) {
    let far = if scale == 0.0 {
        0.0
    } else {
        beyond((y - loc).abs() / scale)
    };
    if y < loc {
        (far, 1.0 - far)
    } else {
        (1.0 - far, far)
    }
}

/// weight · value, where a value of weight 0 is not even computed.
fn weigh(weight: f64, value: impl FnOnce() -> f64) -> f64 {
    if weight == 0.0 { 0.0 } else { weight * value() }
}

fn ascending(mut cuts: Vec<f64>) -> Vec<f64> {
    cuts.sort_unstable_by(f64::total_cmp);
    cuts.dedup();
    cuts
}

/// The integral of `f` from the least cut to the greatest, or its sum over the counts there.
fn total(counts: bool, cuts: Vec<f64>, mut f: impl FnMut(f64) -> f64) -> f64 {
    let cuts = ascending(cuts);
    if !counts {
        return integrate(f, &cuts);
    }
    let mut sum = f(cuts[0]);
    for ends in cuts.windows(2) {
        let terms = ends[1] - ends[0];
        sum += if terms <= MAX_TERMS {
            (1..=terms as u32)
                .map(|step| f(ends[0] + f64::from(step)))
                .sum()
        } else {
            integrate(|x| f(x.ceil()), ends)
        };
    }
    sum
}

/// Draws from a library's sampler, or by inversion where the library refuses the parameters.
pub(super) fn draw<E, R: rand::Rng + ?Sized>(
    law: &impl Shape,
    sampler: Result<impl rand_distr::Distribution<f64>, E>,
    rng: &mut R,
) -> f64 {
    match sampler {
        Ok(sampler) => sampler.sample(rng),
        Err(_) => quantile(law, rng.sample(rand_distr::Open01)),
    }
}
