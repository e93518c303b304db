//! One formula for scalars and vectors, and the run-time choice between them.

mod elementary;
mod lanes;
mod real;
mod rows;

pub(crate) use elementary::atanh_remainder;
pub use elementary::polynomial;
pub use real::{MAX_LANES, Mask, Operand, Real};
pub use rows::{load_and_check_columns, load_and_check_rows, load_rows, prefetch};

use fearless_simd::{Level, Simd};
use lanes::Lanes;

/// A computation that can run at any vector width.
pub trait Kernel {
    /// What the computation returns.
    type Output;

    /// Runs on numbers of type `R`. Mark it `#[inline(always)]`.
    ///
    /// `zero` is proof that the CPU supports `R`, and makes other values through [`Real::splat`]
    /// and [`Real::load`].
    fn run<R: Real>(self, zero: R) -> Self::Output;
}

/// Runs `kernel` on the widest vectors that this CPU has: AVX-512, AVX2 or NEON, or else on `f64`.
#[inline]
pub fn dispatch<K: Kernel>(kernel: K) -> K::Output {
    dispatch_up_to(MAX_LANES, kernel)
}

/// Like [`dispatch`], with vectors of at most `lanes` numbers, so that one CPU can test several widths.
#[inline]
pub fn dispatch_up_to<K: Kernel>(lanes: usize, kernel: K) -> K::Output {
    let level = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        if let Some(simd) = level.as_avx512().filter(|_| lanes >= 8) {
            return run_on(simd, kernel);
        }
        if let Some(simd) = level.as_avx2().filter(|_| lanes >= 4) {
            return run_on(simd, kernel);
        }
    }
    #[cfg(target_arch = "aarch64")]
    if let Some(simd) = level.as_neon().filter(|_| lanes >= 2) {
        return run_on(simd, kernel);
    }
    kernel.run(0.0)
}

#[inline(always)]
fn run_on<S: Simd, K: Kernel>(simd: S, kernel: K) -> K::Output {
    simd.vectorize(
        #[inline(always)]
        || kernel.run(Lanes::zero(simd)),
    )
}
