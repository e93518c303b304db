//! What a decision is, and how its ids translate between summaries.

use perf_models::Error;

use super::Row;
use crate::Result;

/// An action that was taken, and what came of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    /// The action, and how much the row counts. Its group is not read.
    pub row: Row,
    /// What the outcome was worth, less the action's cost.
    pub utility: f64,
    /// The least and the greatest utility that the action could have had. Without them, intervals
    /// are approximate.
    pub range: Option<[f64; 2]>,
}

impl Decision {
    #[inline]
    pub(super) fn action(&self) -> usize {
        self.row.action as usize
    }
}

/// For a merge: the id in this summary of each id in the other. An empty list keeps the ids.
#[derive(Clone, Copy, Debug, Default)]
pub struct Relabel<'a> {
    /// Of actions.
    pub actions: &'a [u32],
    /// Of groups.
    pub groups: &'a [u32],
    /// Of model versions.
    pub versions: &'a [u32],
    /// Of clusters.
    pub clusters: &'a [u32],
}

pub(crate) fn relabelled(what: &'static str, ids: &[u32], id: u32) -> Result<u32> {
    if ids.is_empty() {
        return Ok(id);
    }
    Error::unless_index(what, id as usize, ids.len())?;
    Ok(ids[id as usize])
}

#[inline]
pub(super) fn check_value(value: f64, range: Option<[f64; 2]>) -> Result<()> {
    Error::unless(value.is_finite(), "the value", value, "finite")?;
    if let Some([least, greatest]) = range {
        let is_inside = least <= value && value <= greatest && (greatest - least).is_finite();
        Error::unless(is_inside, "the value", value, "inside a finite range")?;
    }
    Ok(())
}
