//! Each kernel, at every vector width that the CPU has, against an independent scalar computation.

mod elementary;
mod rows;
mod special;

use perf_math::simd::dispatch_up_to;
use perf_math::slice::Formula;
use perf_math::{Kernel, Real};

const WIDTHS: [usize; 3] = [1, 4, 8];

/// The formula at each of `xs`, with its neighbours in the other lanes.
fn evaluate(lanes: usize, formula: &impl Formula, xs: &[f64]) -> Vec<f64> {
    struct Evaluate<'a, F>(&'a F, &'a [f64]);
    impl<F: Formula> Kernel for Evaluate<'_, F> {
        type Output = Vec<f64>;
        #[inline(always)]
        fn run<R: Real>(self, zero: R) -> Vec<f64> {
            let mut results = Vec::new();
            for chunk in self.1.chunks(R::LANES) {
                let padded: Vec<f64> = chunk.iter().copied().cycle().take(R::LANES).collect();
                results.extend(&self.0.at(zero.load(&padded)).lanes()[..chunk.len()]);
            }
            results
        }
    }
    dispatch_up_to(lanes, Evaluate(formula, xs))
}

#[track_caller]
fn assert_matches(
    formula: &impl Formula,
    xs: &[f64],
    tolerance: f64,
    expected: impl Fn(f64) -> f64,
) {
    for lanes in WIDTHS {
        for (&x, got) in xs.iter().zip(evaluate(lanes, formula, xs)) {
            let want = expected(x);
            let close = want.is_finite() && (got - want).abs() <= tolerance * want.abs() + 5e-324;
            let same = got == want || (got.is_nan() && want.is_nan());
            assert!(
                same || close,
                "{lanes} lanes at {x:e}: {got:e}, not {want:e}"
            );
        }
    }
}

macro_rules! formula {
    (|$x:ident| $body:expr) => {{
        struct Anonymous;
        impl perf_math::slice::Formula for Anonymous {
            #[inline(always)]
            fn at<R: perf_math::Real>(&self, $x: R) -> R {
                $body
            }
        }
        &Anonymous
    }};
}
use formula;

fn grid(from: f64, to: f64, steps: u32) -> Vec<f64> {
    (0..=steps)
        .map(|step| from + (to - from) * f64::from(step) / f64::from(steps))
        .collect()
}
