//! Special functions and vector kernels for the performative crates.
//!
//! A formula is written once, generic over [`Real`]. It then runs on one `f64`, or on the widest
//! vectors that the CPU has, chosen at run time:
//!
//! ```
//! use perf_math::{Real, slice};
//!
//! struct Sigmoid;
//!
//! impl slice::Formula for Sigmoid {
//!     #[inline(always)]
//!     fn at<R: Real>(&self, x: R) -> R {
//!         ((-x).exp() + 1.0).recip()
//!     }
//! }
//!
//! let mut values = [0.0, 3.0_f64.ln(), -1000.0];
//! slice::apply(&Sigmoid, &mut values);
//! assert_eq!([values[0], values[2]], [0.5, 0.0]);
//! assert!((values[1] - 0.75).abs() < 1e-15);
//! ```
//!
//! Every function between [`dispatch`] and the arithmetic must be `#[inline(always)]`, or wrap its
//! body in [`Real::outlined`]. Otherwise it is compiled without the vector instructions, and is
//! right but slow. For the same reason, prefer `for` loops to iterator closures there.

pub mod distance;
pub mod quadrature;
pub mod simd;
pub mod slice;
pub mod sort;
pub mod special;
pub mod sum;

pub use simd::{Kernel, Mask, Real, dispatch};
