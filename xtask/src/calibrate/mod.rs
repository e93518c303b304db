//! `cargo xtask calibrate`: shows by simulation that the intervals, tests and alarms keep their levels.

/// Runs every simulation, or with `quick` the subset that CI runs.
pub fn run(_quick: bool) -> anyhow::Result<()> {
    anyhow::bail!("`calibrate` is not written yet")
}
