//! `cargo xtask figures`: redraws the figures of the docs.

/// Draws every figure.
pub fn run() -> anyhow::Result<()> {
    anyhow::bail!("`figures` is not written yet")
}
