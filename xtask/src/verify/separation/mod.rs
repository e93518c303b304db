//! Theorem 1.

use super::Claim;

pub const CLAIMS: &[Claim] = &[];
