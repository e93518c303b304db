//! Combinations of labels as dense ids.

use std::borrow::Cow;

use foldhash::HashMap;

use super::plan::Plan;
use super::spelling::Twins;
use super::{Error, MAX_LEVELS};
use crate::table::{BLANK, Chunk};

/// Numbers the labels of one column in order of first appearance, with the blank as one of them.
#[derive(Default)]
pub(super) struct WithBlank {
    blank: Option<u32>,
    /// The table's labels so far, until there is a blank.
    seen: u32,
}

impl WithBlank {
    pub fn decode<'c>(&mut self, chunk: &Chunk<'c>, column: usize) -> Cow<'c, [u32]> {
        let ids = chunk.ids(column);
        if self.blank.is_none() {
            match ids.contains(&BLANK) {
                true => {
                    self.blank = Some(
                        ids.iter()
                            .take_while(|&&id| id != BLANK)
                            .fold(self.seen, |seen, id| seen.max(id + 1)),
                    )
                }
                false => self.seen = chunk.labels(column).len() as u32,
            }
        }
        match self.blank {
            None => Cow::Borrowed(ids),
            Some(blank) => ids
                .iter()
                .map(|&id| {
                    if id == BLANK {
                        blank
                    } else {
                        id + u32::from(id >= blank)
                    }
                })
                .collect(),
        }
    }

    /// The number of ids, given the column's labels.
    pub fn len(&self, labels: &[String]) -> usize {
        labels.len() + usize::from(self.blank.is_some())
    }

    pub fn label<'l>(&self, labels: &'l [String], id: u32) -> &'l str {
        match self.blank {
            Some(blank) if id == blank => "",
            Some(blank) if id > blank => &labels[id as usize - 1],
            _ => &labels[id as usize],
        }
    }
}

/// Numbers the combinations of some columns' labels.
pub(super) struct Groups<'a> {
    plan: &'a Plan,
    what: &'static str,
    levels: Vec<Level>,
}

#[derive(Default)]
struct Level {
    column: usize,
    twins: Twins,
    labels: WithBlank,
    /// From the combination of the earlier columns and this column's label to their combination.
    combined: HashMap<u64, u32>,
}

impl<'a> Groups<'a> {
    pub fn new(plan: &'a Plan, columns: &[usize], what: &'static str) -> Self {
        Self {
            plan,
            what,
            levels: columns
                .iter()
                .map(|&column| Level {
                    column,
                    ..Level::default()
                })
                .collect(),
        }
    }

    /// The id of each row's combination. `add` gets the labels of each new one, in order of id,
    /// and `known` is how many it has had.
    pub fn decode<'c>(
        &mut self,
        chunk: &Chunk<'c>,
        known: usize,
        mut add: impl FnMut(Vec<String>),
    ) -> Result<Cow<'c, [u32]>, Error> {
        let mut own_ids = Vec::new();
        let (mut groups, mut count) = (None::<Cow<[u32]>>, 0);
        for level in &mut self.levels {
            let name = self.plan.columns[level.column].name();
            if !self.plan.options.exact_labels {
                level.twins.check(chunk, level.column, name)?;
            }
            let ids = level.labels.decode(chunk, level.column);
            let combined = match &groups {
                None => ids.clone(),
                Some(earlier) => (earlier.iter().zip(&*ids))
                    .map(|(&earlier, &id)| {
                        let next = level.combined.len() as u32;
                        *level
                            .combined
                            .entry(u64::from(earlier) << 32 | u64::from(id))
                            .or_insert(next)
                    })
                    .collect(),
            };
            count = level
                .combined
                .len()
                .max(level.labels.len(chunk.labels(level.column)));
            if count > MAX_LEVELS {
                let row = combined
                    .iter()
                    .position(|&id| id as usize == MAX_LEVELS)
                    .unwrap_or(0);
                return Err(Error::TooMany {
                    place: chunk.place(row),
                    column: name.to_owned(),
                    what: self.what,
                    limit: MAX_LEVELS,
                });
            }
            groups = Some(combined);
            own_ids.push(ids);
        }
        let groups = groups.unwrap_or_else(|| Cow::Owned(vec![0; chunk.len()]));
        let mut next = known;
        for (row, &group) in groups.iter().enumerate().take_while(|_| count > known) {
            if group as usize == next {
                let label = |(level, ids): (&Level, &Cow<[u32]>)| {
                    level
                        .labels
                        .label(chunk.labels(level.column), ids[row])
                        .to_owned()
                };
                add(self.levels.iter().zip(&own_ids).map(label).collect());
                next += 1;
            }
        }
        Ok(groups)
    }
}
