//! Ids for Arrow labels that are integers already: numbers, booleans and dictionary keys.

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use foldhash::HashMap;

use super::error::Flaw;
use super::labels::{BLANK, Dictionary, UNSEEN};
use super::spellings::Spellings;
use crate::codes::look_up;

/// Integers from 0 up to this index a table; the others are hashed.
const MAX_INDEXED: i64 = 1 << 22;

/// The ids of the codes seen so far in one column.
#[derive(Default)]
pub(super) struct Codes {
    small: Vec<u32>,
    large: HashMap<i64, u32>,
    /// The last Arrow dictionary, which the batches of a row group share.
    entries: Option<ArrayRef>,
    by_key: Vec<u32>,
}

type Lookup = Result<u32, (Vec<u8>, Flaw)>;

impl Codes {
    /// Fills `ids` with the id of each value, up to the first that is not a valid label.
    pub fn extend(
        &mut self,
        array: &ArrayRef,
        dictionary: &mut Dictionary,
        ids: &mut Vec<u32>,
    ) -> Result<(), (Vec<u8>, Flaw)> {
        if let Some(integers) = array.as_primitive_opt::<Int64Type>() {
            let large = &mut self.large;
            translate(
                array,
                integers.values(),
                &mut self.small,
                ids,
                |code, small| {
                    if let Some(&known) = large.get(&code) {
                        return Ok(known);
                    }
                    let id = id(dictionary, &code.to_string())?;
                    if (0..MAX_INDEXED).contains(&code) {
                        small.resize(small.len().max(code as usize + 1), UNSEEN);
                        small[code as usize] = id;
                    } else {
                        large.insert(code, id);
                    }
                    Ok(id)
                },
            )
        } else if let Some(keyed) = array.as_dictionary_opt::<Int32Type>() {
            let (entries, entry) = (keyed.values(), entry_reader(keyed.values()));
            if !self
                .entries
                .as_ref()
                .is_some_and(|last| last.to_data().ptr_eq(&entries.to_data()))
            {
                self.entries = Some(entries.clone());
                self.by_key.clear();

                let mut spellings = Spellings::with_capacity(entries.len());
                (0..entries.len()).for_each(|key| spellings.push(entry(key).as_bytes()));
                dictionary.extend_known(&spellings, &mut self.by_key);
            }

            translate(
                array,
                keyed.keys().values(),
                &mut self.by_key,
                ids,
                |key, by_key| {
                    let slot = by_key
                        .get_mut(key as usize)
                        .ok_or((Vec::new(), Flaw::NotText))?;
                    *slot = id(dictionary, entry(key as usize))?;
                    Ok(*slot)
                },
            )
        } else {
            let truths: Vec<u8> = array.as_boolean().values().iter().map(u8::from).collect();
            translate(array, &truths, &mut vec![UNSEEN; 2], ids, |truth, known| {
                known[truth as usize] = id(dictionary, ["false", "true"][truth as usize])?;
                Ok(known[truth as usize])
            })
        }
    }
}

fn id(dictionary: &mut Dictionary, label: &str) -> Lookup {
    dictionary
        .id(label.as_bytes())
        .map_err(|flaw| (label.into(), flaw))
}

/// Looks each code up in `known`, and asks `learn` about those that are not there.
fn translate<Code: Copy + Into<i64>>(
    array: &ArrayRef,
    codes: &[Code],
    known: &mut Vec<u32>,
    ids: &mut Vec<u32>,
    mut learn: impl FnMut(i64, &mut Vec<u32>) -> Lookup,
) -> Result<(), (Vec<u8>, Flaw)> {
    let find = |known: &[u32], code: Code| {
        usize::try_from(code.into())
            .ok()
            .and_then(|index| known.get(index))
            .map_or(UNSEEN, |&id| id)
    };
    look_up(known, UNSEEN, codes, ids);
    if let Some(nulls) = array.nulls() {
        (!nulls.inner())
            .set_indices()
            .for_each(|row| ids[row] = BLANK);
    }
    if !ids.contains(&UNSEEN) {
        return Ok(());
    }
    for (row, &code) in codes.iter().enumerate() {
        if ids[row] == UNSEEN {
            ids[row] = match find(known, code) {
                UNSEEN => learn(code.into(), known).inspect_err(|_| ids.truncate(row))?,
                id => id,
            };
        }
    }
    Ok(())
}

/// Reads the entries of a dictionary of strings, with an empty one for a null.
fn entry_reader<'a>(entries: &'a ArrayRef) -> impl Fn(usize) -> &'a str {
    let (usual, large, views) = (
        entries.as_string_opt::<i32>(),
        entries.as_string_opt::<i64>(),
        entries.as_string_view_opt(),
    );
    let nulls = entries.nulls();
    move |key| match (usual, large, views) {
        _ if nulls.is_some_and(|nulls| nulls.is_null(key)) => "",
        (Some(entries), ..) => entries.value(key),
        (_, Some(entries), _) => entries.value(key),
        (.., Some(entries)) => entries.value(key),
        _ => "",
    }
}
