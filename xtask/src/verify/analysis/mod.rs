//! The worked examples and the harm table.

use super::Claim;

pub const CLAIMS: &[Claim] = &[];
