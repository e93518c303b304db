//! Every minimal separator, one at a time.
//!
//! Take the cut nearest to the sources, with vertices v₁ … vₖ. Any other minimal cut leaves some
//! of them on the sources' side; split those cuts by the first such vᵢ. In that branch vᵢ cannot be
//! cut and v₁ … vᵢ₋₁ must be. The branch's own nearest cut has the smallest source side of them all,
//! so the branch is empty unless that cut holds every vertex that must be cut. One search therefore
//! either yields a new cut or closes a branch.

use std::iter::FusedIterator;

use super::moral::{Moral, Part};
use super::{Separator, SeparatorSearch};

/// A lazy iterator over every minimal separator, from [`SeparatorSearch::all`].
///
/// The first comes in linear time. Each later one takes at most n² linear-time searches for n
/// nodes, and usually a few, however many separators there are.
///
/// ```
/// use perf_graph::Graph;
///
/// // 40 routes, each of which can be cut in two places: 2⁴⁰ separators.
/// let routes: String = (0..40).map(|i| format!("x -> a{i} -> b{i} -> y\n")).collect();
/// let graph: Graph = routes.parse()?;
/// let search = graph.separators(&[graph.node("x")?], &[graph.node("y")?])?;
/// assert!(search.all().take(100).all(|set| set.nodes().len() == 40));
/// # Ok::<(), perf_graph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MinimalSeparators<'g> {
    search: SeparatorSearch<'g>,
    moral: Moral,
    /// The vertices that every cut of the current branch must hold, as flags and as a count.
    pinned: Vec<bool>,
    pinned_count: usize,
    /// Vertices that reach a sink through nothing cuttable: no cut leaves one on the sources' side.
    last_chance: Vec<bool>,
    started: bool,
    stack: Vec<Branching>,
    searches_left: usize,
}

/// The branches below one cut.
#[derive(Clone, Debug)]
struct Branching {
    /// The cut's vertices that were not pinned already.
    free: Vec<u32>,
    /// How many have had their turn. The last of those is uncuttable now, and the others pinned.
    taken: usize,
}

impl<'g> MinimalSeparators<'g> {
    pub(super) fn new(search: SeparatorSearch<'g>) -> Self {
        let moral = Moral::new(&search);
        let mut last_chance = vec![false; moral.parts.len()];
        for vertex in moral.frontier(&moral.sinks, |vertex| moral.parts[vertex] == Part::Cuttable) {
            last_chance[vertex as usize] = true;
        }
        Self {
            search,
            pinned: vec![false; moral.parts.len()],
            pinned_count: 0,
            last_chance,
            moral,
            started: false,
            stack: Vec::new(),
            searches_left: usize::MAX,
        }
    }

    /// Ends the iteration after this many more linear-time searches, to bound the work on a huge
    /// graph. Each separator takes at least one.
    #[must_use]
    pub fn within(mut self, searches: usize) -> Self {
        self.searches_left = searches;
        self
    }

    /// After the iterator has returned `None`: whether it listed every separator, and was not
    /// stopped by [`within`](Self::within).
    pub fn is_complete(&self) -> bool {
        self.started && self.stack.is_empty()
    }

    /// Moves to the next branch that is worth a search, if there is one.
    fn advance(&mut self) -> Option<()> {
        if !self.started {
            self.searches_left = self.searches_left.checked_sub(1)?;
            self.started = true;
            return Some(());
        }
        loop {
            let top = self.stack.last_mut()?;
            let next = top.free.get(top.taken).map(|&vertex| vertex as usize);
            let worth_a_search = next.is_some_and(|vertex| !self.last_chance[vertex]);
            if worth_a_search {
                self.searches_left = self.searches_left.checked_sub(1)?;
            }
            if let Some(&done) = top.free[..top.taken].last() {
                self.moral.parts[done as usize] = Part::Cuttable;
                self.pinned[done as usize] = true;
                self.pinned_count += 1;
            }
            if let Some(vertex) = next {
                top.taken += 1;
                self.moral.parts[vertex] = Part::Fixed;
                if worth_a_search {
                    return Some(());
                }
            } else {
                top.free
                    .iter()
                    .for_each(|&vertex| self.pinned[vertex as usize] = false);
                self.pinned_count -= top.free.len();
                self.stack.pop();
            }
        }
    }
}

impl<'g> Iterator for MinimalSeparators<'g> {
    type Item = Separator<'g>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            self.advance()?;
            let Some(cut) = self.moral.nearest_cut() else {
                continue;
            };
            let mut free = cut.clone();
            free.retain(|&vertex| !self.pinned[vertex as usize]);
            if cut.len() - free.len() == self.pinned_count {
                self.stack.push(Branching { free, taken: 0 });
                return Some(self.search.complete(&self.moral, &cut));
            }
        }
    }
}

impl FusedIterator for MinimalSeparators<'_> {}
