//! The yes-or-no test of d-separation.
//!
//! Keep only the ancestors of the three sets, and delete the directed edges out of given nodes.
//! The sets are then separated exactly when no edges, of any direction, join x to y. So one walk
//! *up* the graph is enough: it spreads a label from x, one from y and one from each given node,
//! and merges labels where they meet. It reads no child list, and visits each ancestor once.

use crate::{Graph, Node, Result};

const UNSEEN: u32 = 0;
const X: u32 = 1;
const Y: u32 = 2;
/// Set on the label of a given node, whose edges to its children do not count.
const GIVEN: u32 = 1 << 31;
/// Up to this many words of scratch space live on the stack.
const SMALL: usize = 192;

impl Graph {
    /// Whether `given` blocks every path between `x` and `y`.
    ///
    /// A path is blocked by a non-collider that is given, or by a collider that is neither given
    /// nor a cause of a given node. This is a question about the graph alone, so hidden nodes may
    /// be given. For a forecast, ask a [`Question`](crate::Question).
    ///
    /// The time is linear in the size of the graph, up to the inverse-Ackermann factor of merging
    /// one label for each given node.
    ///
    /// ```
    /// use perf_graph::Graph;
    ///
    /// let graph: Graph = "A -> B <-> C; B -> D".parse()?;
    /// let (a, c, d) = (graph.node("A")?, graph.node("C")?, graph.node("D")?);
    /// assert!(graph.is_separated(&[a], &[c], &[])?);
    /// assert!(!graph.is_separated(&[a], &[c], &[d])?); // D is an effect of the collider B
    /// # Ok::<(), perf_graph::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Overlap`](crate::Error::Overlap) if a node is in two of the sets, and
    /// [`Error::ForeignNode`](crate::Error::ForeignNode).
    pub fn is_separated(&self, x: &[Node], y: &[Node], given: &[Node]) -> Result<bool> {
        let nodes = self.node_count();
        let labels = given.len().min(nodes) + 3;
        let words = 2 * nodes + 1 + 2 * labels;
        let (mut stack, mut heap);
        let scratch = if words <= SMALL {
            stack = [0; SMALL];
            &mut stack[..words]
        } else {
            heap = vec![0; words];
            &mut heap[..]
        };
        let (label, scratch) = scratch.split_at_mut(nodes);
        let (queue, scratch) = scratch.split_at_mut(nodes + 1);
        let (merged_into, rank) = scratch.split_at_mut(labels);
        let mut walk = Walk {
            label,
            queue,
            queued: 0,
            merges: Merges { merged_into, rank },
        };
        if walk.seed(x, y, given).is_none() {
            self.check_sets(x, y, given)?;
        }
        Ok(!walk.joins_x_to_y(self))
    }

    pub(crate) fn check_sets(&self, x: &[Node], y: &[Node], given: &[Node]) -> Result<()> {
        self.check_disjoint([("in x", x), ("in y", y), ("given", given)])
    }
}

struct Walk<'a> {
    label: &'a mut [u32],
    /// One longer than the number of nodes, so that a node can be written before it is accepted.
    queue: &'a mut [u32],
    queued: usize,
    merges: Merges<'a>,
}

impl Walk<'_> {
    /// Labels the three sets, or returns `None` if they overlap or are not of this graph.
    fn seed(&mut self, x: &[Node], y: &[Node], given: &[Node]) -> Option<()> {
        for (nodes, label) in [(x, X), (y, Y)] {
            for &node in nodes {
                match *self.label.get(node.index())? {
                    UNSEEN => self.start(node, label),
                    other if other != label => return None,
                    _ => {}
                }
            }
        }
        let mut last = Y;
        for &node in given {
            match *self.label.get(node.index())? {
                UNSEEN => {
                    last += 1;
                    self.start(node, last | GIVEN);
                }
                X | Y => return None,
                _ => {}
            }
        }
        Some(())
    }

    fn start(&mut self, node: Node, label: u32) {
        self.label[node.index()] = label;
        self.queue[self.queued] = node.0;
        self.queued += 1;
    }

    fn joins_x_to_y(self, graph: &Graph) -> bool {
        let Self {
            label,
            queue,
            mut queued,
            mut merges,
        } = self;
        let confounded = graph.bidirected_count() > 0;
        let mut next = 0;
        while next < queued {
            let node = Node(queue[next]);
            next += 1;
            let mine = merges.root(label[node.index()] & !GIVEN);
            for &parent in graph.parents(node) {
                // Whether a parent is new is a coin toss to the CPU, so this takes no branch on it.
                let found = label[parent.index()];
                let theirs = std::hint::select_unpredictable(found == UNSEEN, mine, found);
                label[parent.index()] = theirs;
                queue[queued] = parent.0;
                queued += usize::from(found == UNSEEN);
                if theirs != mine && theirs & GIVEN == 0 && merges.merge(mine, theirs) {
                    return true;
                }
            }
            if confounded {
                // A spouse that is labelled later finds this edge from its own end.
                for &spouse in graph.spouses(node) {
                    let theirs = label[spouse.index()] & !GIVEN;
                    if theirs != UNSEEN && theirs != mine && merges.merge(mine, theirs) {
                        return true;
                    }
                }
            }
        }
        false
    }
}

/// Union-find over labels, in which all zeros means that nothing has merged.
struct Merges<'a> {
    merged_into: &'a mut [u32],
    rank: &'a mut [u32],
}

impl Merges<'_> {
    #[inline]
    fn root(&mut self, label: u32) -> u32 {
        let mut root = label;
        while self.merged_into[root as usize] != 0 {
            root = self.merged_into[root as usize];
        }
        let mut at = label;
        while at != root {
            at = std::mem::replace(&mut self.merged_into[at as usize], root);
        }
        root
    }

    /// Merges two labels, and says whether that joined x to y.
    #[inline]
    fn merge(&mut self, one: u32, other: u32) -> bool {
        let (mut low, mut high) = (self.root(one) as usize, self.root(other) as usize);
        if low == high {
            return false;
        }
        if self.rank[low] > self.rank[high] {
            (low, high) = (high, low);
        }
        self.merged_into[low] = high as u32;
        self.rank[high] += u32::from(self.rank[low] == self.rank[high]);
        self.root(X) == self.root(Y)
    }
}
