//! One formula for scalars and vectors, and the run-time choice between them.

mod elementary;
mod lanes;
mod real;

pub(crate) use elementary::atanh_remainder;
pub use elementary::polynomial;
pub use real::{MAX_LANES, Mask, Operand, Real};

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

/// Puts one row in each lane: lane `i` of `columns[j]` becomes element `j` of row `i`.
///
/// `rows` holds rows of `columns.len()` numbers, end to end. Rows after the first [`Real::LANES`]
/// are ignored, and if there are fewer, the last one fills the spare lanes.
///
/// # Panics
/// If `rows` is shorter than one row.
#[inline(always)]
pub fn load_rows<R: Real>(rows: &[f64], columns: &mut [R]) {
    let width = columns.len();
    let Some(&like) = columns.first() else { return };
    let mut done = 0;
    // A square may reach past the end of a row into the next, whose numbers are then dropped.
    while done < width && (R::LANES - 1) * width + done + R::LANES <= rows.len() {
        if rows.len() < R::LANES * width {
            break;
        }
        let square = like.load_square(&rows[done..], width);
        if let Some(whole) = columns.get_mut(done..done + R::LANES) {
            whole.copy_from_slice(&square[..R::LANES]);
        } else {
            for (offset, &column) in square[..R::LANES].iter().enumerate() {
                if let Some(slot) = columns.get_mut(done + offset) {
                    *slot = column;
                }
            }
        }
        done += R::LANES;
    }
    if done < width {
        let last_row = rows.len() / width - 1;
        for (index, column) in columns.iter_mut().enumerate().skip(done) {
            let mut lanes = [0.0; MAX_LANES];
            for (lane, value) in lanes[..R::LANES].iter_mut().enumerate() {
                *value = rows[lane.min(last_row) * width + index];
            }
            *column = like.load(&lanes);
        }
    }
}
