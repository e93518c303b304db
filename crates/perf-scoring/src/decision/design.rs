//! What a row is, and how its ids translate between summaries.

use perf_models::Error;

use crate::Result;

/// How a row came to be in the log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Design {
    /// Its sampling weight, above 0.
    pub weight: f64,
    /// How many identical rows it stands for, at least 1. Unlike a weight, this adds evidence.
    pub count: u64,
    /// The id that it shares with the rows on which it may depend.
    pub cluster: Option<u32>,
}

impl Design {
    /// One independent row of weight 1.
    pub const ROW: Self = Self {
        weight: 1.0,
        count: 1,
        cluster: None,
    };

    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        let is_valid = self.weight > 0.0 && self.weight.is_finite();
        Error::unless(is_valid, "the weight", self.weight, "finite and above 0")?;
        Error::unless(self.count > 0, "the count", 0.0, "at least 1")?;
        Ok(())
    }
}

/// An action that was taken, and what came of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    /// The action's id.
    pub action: usize,
    /// What the outcome was worth, less the action's cost.
    pub utility: f64,
    /// The least and the greatest utility that the action could have had. Without them, intervals
    /// are approximate.
    pub range: Option<[f64; 2]>,
    /// How the row came to be in the log.
    pub design: Design,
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
