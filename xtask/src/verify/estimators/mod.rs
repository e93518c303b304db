//! The unbiased estimators and their corollary.

use super::Claim;

pub const CLAIMS: &[Claim] = &[];
