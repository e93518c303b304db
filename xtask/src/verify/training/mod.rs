//! Theorem 6 and the retraining examples.

use super::Claim;

pub const CLAIMS: &[Claim] = &[];
