//! Simulations.

use super::Section;

pub fn sections(_quick: bool) -> anyhow::Result<Vec<Section>> {
    Ok(Vec::new())
}
