//! The names of a graph's nodes, stored end to end and indexed by hash.

use std::borrow::Borrow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::{Error, MAX_NODES, Node, Result};

#[derive(Clone, Default)]
pub(crate) struct Names {
    text: String,
    ends: Vec<usize>,
    /// Each entry keeps its hash, so that growing the table reads no name.
    table: HashTable<(u32, Node)>,
    hasher: RandomState,
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, node: Node) -> &str {
        let before = node.index().checked_sub(1);
        &self.text[before.map_or(0, |index| self.ends[index])..self.ends[node.index()]]
    }

    pub fn find(&self, name: &str) -> Option<Node> {
        let hash = self.hash(name);
        let same = |&(other, node): &(u32, Node)| other == hash && self.get(node) == name;
        self.table.find(widen(hash), same).map(|&(_, node)| node)
    }

    /// Returns the node of this name, which is new if there was none.
    pub fn intern(&mut self, name: &str) -> Result<Node> {
        if let Some(node) = self.find(name) {
            return Ok(node);
        }
        let unwritable = name.contains('\\') && (name.ends_with('\\') || name.contains("\\\""));
        if name.is_empty() || unwritable || name.contains(char::is_control) {
            return Err(Error::InvalidName { name: name.into() });
        }
        if self.len() == MAX_NODES {
            return Err(Error::TooManyNodes);
        }
        let (hash, node) = (self.hash(name), Node::at(self.len()));
        self.text.push_str(name);
        self.ends.push(self.text.len());
        (self.table).insert_unique(widen(hash), (hash, node), |entry| widen(entry.0));
        Ok(node)
    }

    /// The name fewest edits away from `name`, whatever the letter case.
    pub fn nearest(&self, name: &str) -> Option<&str> {
        // Edit distance is quadratic, so it looks only at the start of a very long name.
        let folded = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
        let wanted = folded(name);
        (0..self.len())
            .map(|index| self.get(Node::at(index)))
            .min_by_key(|other| strsim::osa_distance(&wanted, &folded(other)))
    }

    /// Checks that `node` can be one of these.
    pub fn admit(&self, node: Node) -> Result<()> {
        let (index, nodes) = (node.index(), self.len());
        if index < nodes {
            Ok(())
        } else {
            Err(Error::ForeignNode { index, nodes })
        }
    }

    fn hash(&self, name: &str) -> u32 {
        self.hasher.hash_one(name) as u32
    }
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.ends == other.ends
    }
}

impl Eq for Names {}

/// The table reads both the low and the high bits of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Joins `parts` for a sentence, leaving out the middle of a long list.
pub(crate) fn abridge<S: Borrow<str>>(parts: &[S], joint: &str) -> String {
    const EACH_END: usize = 8;
    if parts.len() <= 2 * EACH_END + 4 {
        return parts.join(joint);
    }
    let (head, tail) = (&parts[..EACH_END], &parts[parts.len() - EACH_END..]);
    let gap = format!("({} more)", parts.len() - 2 * EACH_END);
    [head.join(joint), gap, tail.join(joint)].join(joint)
}
