//! Special functions, each written once for scalars and vectors.
//!
//! The gamma and beta functions are expressed through their *kernels* and evaluated around the
//! saddle point, as Loader (2000) does for binomial probabilities, so that no large terms cancel.

mod incomplete;
mod kernel;
mod normal;

pub use incomplete::{Tails, beta_tails, gamma_tails};
pub use kernel::{half_step_change, half_step_ratio, ln_beta_kernel, ln_gamma_kernel};
pub use normal::{erfcx, normal_excess, normal_tail};

/// ½ ln 2π.
pub const LN_SQRT_TAU: f64 = 0.9189385332046728;
/// 1 / √π.
pub const FRAC_1_SQRT_PI: f64 = 0.5 * std::f64::consts::FRAC_2_SQRT_PI;
/// 1 / √(2π).
pub const FRAC_1_SQRT_TAU: f64 = 0.3989422804014327;
