//! A simulated campaign, audited.
