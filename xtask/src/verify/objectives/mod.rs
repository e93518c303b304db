//! Theorems 2 to 5, and incentive compatibility.

use super::Claim;

pub const CLAIMS: &[Claim] = &[];
