//! Numerical integration by the double-exponential rules of Takahasi and Mori (1974).

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

/// Halving the step about squares the error, so a change this small leaves only rounding.
const SETTLED: f64 = 1e-11;
const HALVINGS: std::ops::RangeInclusive<u32> = 3..=8;

/// The integral of `f` from the first of `cuts` to the last. They ascend, and the ends may be infinite.
///
/// Put a cut wherever `f` jumps, bends or changes its scale: between two cuts it must be smooth,
/// though it may be singular at a cut, where it is never evaluated. An infinite piece takes its scale
/// from the span of the finite cuts. Smooth pieces come out to about 1e-13 of the whole.
///
/// ```
/// use perf_math::quadrature::integrate;
///
/// let cauchy = integrate(|x| 1.0 / (1.0 + x * x), &[-f64::INFINITY, 0.0, f64::INFINITY]);
/// assert!((cauchy - std::f64::consts::PI).abs() < 1e-13);
/// assert!((integrate(|x| x.ln(), &[0.0, 1.0]) + 1.0).abs() < 1e-13);
/// ```
pub fn integrate(mut f: impl FnMut(f64) -> f64, cuts: &[f64]) -> f64 {
    if let [f64::NEG_INFINITY, f64::INFINITY] = cuts {
        return integrate_pieces(&mut f, &[cuts[0], 0.0, cuts[1]]);
    }
    integrate_pieces(&mut f, cuts)
}

fn integrate_pieces(f: &mut dyn FnMut(f64) -> f64, cuts: &[f64]) -> f64 {
    let mut finite = cuts.iter().filter(|cut| cut.is_finite());
    let span = finite
        .next()
        .zip(finite.next_back())
        .map(|(first, last)| last - first);
    let span = span.filter(|span| span.is_normal()).unwrap_or(1.0);
    let mut pieces: Vec<Piece> = (cuts.windows(2).map(|ends| (ends[0], ends[1])))
        .filter(|(lower, upper)| lower < upper)
        .map(|(lower, upper)| Piece {
            lower,
            upper,
            scale: if (upper - lower).is_finite() {
                upper - lower
            } else {
                span
            },
            value: 0.0,
        })
        .collect();
    for piece in &mut pieces {
        for level in 0..*HALVINGS.start() {
            piece.refine(f, level);
        }
    }
    let size: f64 = pieces.iter().map(|piece| piece.value.abs()).sum();
    for piece in &mut pieces {
        for level in HALVINGS {
            let before = piece.value;
            piece.refine(f, level);
            if !piece.value.is_finite() || (piece.value - before).abs() <= SETTLED * size {
                break;
            }
        }
    }
    pieces.iter().map(|piece| piece.value).sum()
}

struct Piece {
    lower: f64,
    upper: f64,
    scale: f64,
    value: f64,
}

impl Piece {
    /// Halves the step of the trapezoid rule, adding only the new nodes.
    fn refine(&mut self, f: &mut dyn FnMut(f64) -> f64, level: u32) {
        // Far enough for the nodes to span the whole range of f64.
        let reach: i32 = 7 << level;
        let step = 0.5_f64.powi(level as i32);
        let sum: f64 = (-reach..=reach)
            .filter(|index| level == 0 || index % 2 != 0)
            .map(|index| self.node(f64::from(index) * step))
            .filter(|&(x, weight)| self.lower < x && x < self.upper && weight.is_normal())
            .map(|(x, weight)| weight * f(x))
            .sum();
        self.value = 0.5 * self.value + step * sum;
    }

    /// The point x(t) and the derivative there.
    fn node(&self, t: f64) -> (f64, f64) {
        if self.lower.is_finite() && self.upper.is_finite() {
            let share = 1.0 / (1.0 + (PI * t.abs().sinh()).exp());
            let inset = self.scale * share;
            let x = if t < 0.0 {
                self.lower + inset
            } else {
                self.upper - inset
            };
            return (x, PI * t.cosh() * inset * (1.0 - share));
        }
        let distance = self.scale * (FRAC_PI_2 * t.sinh()).exp();
        let x = if self.lower.is_finite() {
            self.lower + distance
        } else {
            self.upper - distance
        };
        (x, FRAC_PI_2 * t.cosh() * distance)
    }
}

/// The nodes and weights of the 32-point Gauss–Legendre rule on [0, 1].
pub(crate) static GAUSS_LEGENDRE: LazyLock<[(f64, f64); 32]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let mut x = (PI * (index as f64 + 0.75) / 32.5).cos();
        let mut slope = 0.0;
        for _ in 0..6 {
            let (mut previous, mut value) = (1.0, x);
            for degree in (2..=32).map(f64::from) {
                (previous, value) = (
                    value,
                    ((2.0 * degree - 1.0) * x * value - (degree - 1.0) * previous) / degree,
                );
            }
            slope = 32.0 * (previous - x * value) / ((1.0 - x) * (1.0 + x));
            x -= value / slope;
        }
        (
            0.5 * (1.0 - x),
            1.0 / ((1.0 - x) * (1.0 + x) * slope * slope),
        )
    })
});
