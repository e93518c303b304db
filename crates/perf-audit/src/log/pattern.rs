//! Patterns such as `p_{action}_{class}`, which name several columns.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::fold;
use crate::table::{plain_number, same_text};

pub(super) const ACTION: &str = "{action}";
pub(super) const CLASS: &str = "{class}";
pub(super) const MEMBER: &str = "{member}";
pub(super) const OUTCOME: &str = "{outcome}";

pub(super) fn is_pattern(name: &str) -> bool {
    [ACTION, CLASS, MEMBER, OUTCOME]
        .iter()
        .any(|slot| name.contains(slot))
}

/// What a header puts in the open slots of a pattern, sorted.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Fillings {
    pub actions: Vec<String>,
    /// Classes or members.
    pub items: Vec<String>,
}

/// A pattern whose `{outcome}` has been filled. It has `{action}`, an item's slot, both or neither.
pub(super) struct Pattern<'a> {
    /// The text before, between and after the slots.
    literals: Vec<&'a str>,
    slots: Vec<&'static str>,
}

impl<'a> Pattern<'a> {
    pub fn new(mut text: &'a str) -> Self {
        let (mut literals, mut slots) = (Vec::new(), Vec::new());
        while let Some((at, slot)) = [ACTION, CLASS, MEMBER]
            .iter()
            .filter_map(|&slot| Some((text.find(slot)?, slot)))
            .min()
        {
            literals.push(&text[..at]);
            slots.push(slot);
            text = &text[at + slot.len()..];
        }
        literals.push(text);
        Self { literals, slots }
    }

    /// The length of the fixed text. Of two patterns that match a column, the longer has it.
    pub fn fixed_length(&self) -> usize {
        self.literals.iter().map(|literal| literal.len()).sum()
    }

    pub fn matches(&self, name: &str) -> bool {
        !self.readings(name).is_empty()
    }

    /// Whether some name splits in more than one way, as `p_no_email_low` does.
    pub fn is_ambiguous(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.readings(name).len() > 1)
    }

    /// The fillings that explain `names` best: they have the actions that are known to be `taken`,
    /// and make a full grid of actions and items.
    pub fn fillings(&self, names: &[&str], taken: &[String]) -> Fillings {
        let readings: Vec<_> = names.iter().map(|name| self.readings(name)).collect();
        let earliest = self.collect(readings.iter().filter_map(|readings| readings.first()));
        let latest = self.collect(readings.iter().filter_map(|readings| readings.last()));
        let is = |label: &str, text: &str| same_text(&fold(label), &fold(text));
        // One action's columns show the items, and those show where the other names split.
        let by_items_of = |label: &String| {
            let action = self.slots.iter().position(|&slot| slot == ACTION)?;
            let own = readings
                .iter()
                .flatten()
                .filter(|reading| is(label, reading[action]));
            let items: HashSet<&str> = own
                .map(|own| own.get(1 - action).copied())
                .collect::<Option<_>>()?;
            let split = readings.iter().map(|readings| {
                readings
                    .iter()
                    .find(|reading| items.contains(reading[1 - action]))
            });
            Some(self.collect(split.collect::<Option<Vec<_>>>()?.into_iter()))
        };
        let rank = |fillings: &Fillings| {
            let lacks = |label: &&String| !fillings.actions.iter().any(|action| is(label, action));
            let action_text: usize = fillings.actions.iter().map(String::len).sum();
            (
                taken.iter().filter(lacks).count(),
                fillings.actions.len() * fillings.items.len(),
                Reverse(fillings.actions.len()),
                action_text,
            )
        };
        let candidates = [earliest, latest]
            .into_iter()
            .chain(taken.iter().filter_map(by_items_of));
        candidates.min_by_key(rank).unwrap_or_default()
    }

    fn collect<'r>(&self, readings: impl Iterator<Item = &'r Vec<&'r str>>) -> Fillings {
        let mut fillings = Fillings::default();
        for (&slot, &text) in readings.flat_map(|reading| self.slots.iter().zip(reading)) {
            let found = if slot == ACTION {
                &mut fillings.actions
            } else {
                &mut fillings.items
            };
            found.push(text.to_owned());
        }
        for found in [&mut fillings.actions, &mut fillings.items] {
            // Numbers in their own order, before words.
            let value = |text: &str| plain_number(text).unwrap_or(f64::INFINITY);
            found.sort_by(|one, other| {
                value(one)
                    .total_cmp(&value(other))
                    .then_with(|| one.cmp(other))
            });
            found.dedup();
        }
        fillings
    }

    /// Every way to fill the slots so that the pattern is `name`, whatever its case.
    fn readings<'n>(&self, name: &'n str) -> Vec<Vec<&'n str>> {
        let mut readings = Vec::new();
        extend(&self.literals, name, &mut Vec::new(), &mut readings);
        readings
    }
}

fn extend<'n>(
    literals: &[&str],
    name: &'n str,
    filled: &mut Vec<&'n str>,
    readings: &mut Vec<Vec<&'n str>>,
) {
    let Some((literal, later)) = literals.split_first() else {
        return;
    };
    let Some((start, rest)) = name.split_at_checked(literal.len()) else {
        return;
    };
    if !same_text(start, literal) {
        return;
    }
    if later.is_empty() && rest.is_empty() {
        readings.push(filled.clone());
    }
    for (at, letter) in rest.char_indices().take_while(|_| !later.is_empty()) {
        let (filling, rest) = rest.split_at(at + letter.len_utf8());
        filled.push(filling);
        extend(later, rest, filled, readings);
        filled.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_may_hold_the_separator() {
        let cases = [
            (["no_email", "email"], ["high", "low"]),
            (["arm_1", "arm_2"], ["high", "low"]),
            (["a", "b"], ["stage_1", "stage_2"]),
        ];
        for (mut actions, classes) in cases {
            let names: Vec<String> = actions
                .iter()
                .flat_map(|action| classes.map(|class| format!("P_{action}_{class}")))
                .collect();
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            let fillings = Pattern::new("p_{action}_{class}").fillings(&names, &[]);
            actions.sort_unstable();
            assert_eq!(fillings.actions, actions);
            assert_eq!(fillings.items, classes);
        }
    }
}
