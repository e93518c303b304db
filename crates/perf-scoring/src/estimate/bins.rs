//! Joining thin forecast bins into cells, without looking at an outcome.
//!
//! Errors can cancel inside a cell. If the truth is the same across it, the error so hidden is the
//! variance of its forecasts: its *spread*. So the joins that add least spread come first. A bin
//! of one unit is always joined, since it can show nothing alone. A thin bin is joined only while
//! the spread stays within an allowance.

use super::Kind;
use super::leaf::Leaf;

/// A bin is thin with fewer rows than this,
const THIN_ROWS: f64 = 20.0;
/// or when its forecasts expect fewer events than about this.
const THIN_EVENTS: f64 = 4.0;

/// Neighbouring leaves of one action and group.
pub(super) struct Bin {
    /// How many leaves.
    pub len: usize,
    /// Σ w ‖f − f̄‖², as far as joins have added it.
    pub spread: f64,
    sums: Leaf,
    one_cluster: bool,
}

/// When bins are joined.
pub(super) struct Joining {
    pub kind: Kind,
    /// The mean spread that joining thin bins may reach.
    pub allowance: f64,
    /// The user's limit on the bins of a stratum.
    pub cap: Option<usize>,
}

impl Bin {
    /// The leaves at `members`, which share a place on the grid.
    pub fn new(kind: Kind, leaves: &[Leaf], members: &[u32]) -> Self {
        let single = |&member: &u32| {
            let sums = leaves[member as usize].clone();
            Self {
                len: 1,
                spread: 0.0,
                one_cluster: sums.key.cluster.is_some(),
                sums,
            }
        };
        let mut bin = single(&members[0]);
        members[1..]
            .iter()
            .for_each(|member| bin.absorb(&single(member)));
        if kind != Kind::Mean {
            // The grid of probabilities is what a verdict is stated on.
            bin.spread = 0.0;
        }
        bin
    }

    fn absorb(&mut self, other: &Self) {
        self.len += other.len;
        self.spread += other.spread + self.cost(other);
        self.one_cluster &= other.one_cluster && self.sums.key.cluster == other.sums.key.cluster;
        self.sums.merge(&other.sums);
    }

    /// The spread that joining would add (Ward's criterion).
    fn cost(&self, other: &Self) -> f64 {
        let (a, b) = (self.sums.weight(), other.sums.weight());
        let forecasts = self.sums.forecast.iter().zip(&other.sums.forecast);
        a * b / (a + b) * forecasts.map(|(f, g)| (f / a - g / b).powi(2)).sum::<f64>()
    }

    fn is_lone(&self) -> bool {
        self.sums.rows < 2.0 || self.one_cluster
    }

    fn is_thin(&self, kind: Kind) -> bool {
        let variance = self.sums.implied_variance / self.sums.residuals.weight_squares;
        let few_events = kind
            .ceiling()
            .is_some_and(|unit| self.sums.rows * variance < THIN_EVENTS * unit);
        self.sums.rows < THIN_ROWS || few_events
    }
}

impl Joining {
    /// Joins the bins of one stratum, which are in the order of the grid.
    pub fn join(&self, bins: &mut Vec<Bin>) {
        join_while(bins, Bin::is_lone, |_, _| true);

        let weight: f64 = bins.iter().map(|bin| bin.sums.weight()).sum();
        let mut left = self.allowance * weight - bins.iter().map(|bin| bin.spread).sum::<f64>();
        let affordable = |cost: f64, _| {
            left -= cost;
            left >= 0.0
        };
        join_while(bins, |bin| bin.is_thin(self.kind), affordable);

        if let Some(cap) = self.cap.filter(|&cap| bins.len() > cap) {
            join_while(bins, |_| true, |_, remaining| remaining > cap);
        }
    }
}

/// Joins the cheapest pair of neighbours of which one is `wanting`, until `proceed` refuses its
/// cost and the number of bins.
fn join_while(
    bins: &mut Vec<Bin>,
    wanting: impl Fn(&Bin) -> bool,
    mut proceed: impl FnMut(f64, usize) -> bool,
) {
    use std::cmp::Reverse;
    if bins.len() < 2 {
        return;
    }
    // A pair is stale once either bin has grown, which its total number of leaves shows.
    let offer = |bins: &[Bin], left: usize, right: usize| {
        let (a, b) = (bins.get(left)?, bins.get(right)?);
        // Rounded, so that a change of units does not reorder ties.
        let cost = || a.cost(b).to_bits().wrapping_add(1 << 19) >> 20;
        (wanting(a) || wanting(b)).then(|| Reverse((cost(), left, right, a.len + b.len)))
    };
    let mut offers: std::collections::BinaryHeap<_> = (1..bins.len())
        .filter_map(|right| offer(bins, right - 1, right))
        .collect();
    let mut neighbours: Vec<[usize; 2]> = (0..bins.len())
        .map(|bin| [bin.wrapping_sub(1), bin + 1])
        .collect();
    let mut remaining = bins.len();
    while let Some(Reverse((_, left, right, leaves))) = offers.pop() {
        let Ok([a, b]) = bins.get_disjoint_mut([left, right]) else {
            continue;
        };
        if a.len == 0 || b.len == 0 || a.len + b.len != leaves {
            continue;
        }
        if !proceed(a.cost(b), remaining) {
            break;
        }
        a.absorb(b);
        b.len = 0;
        remaining -= 1;
        let (before, after) = (neighbours[left][0], neighbours[right][1]);
        neighbours[left][1] = after;
        if let Some(links) = neighbours.get_mut(after) {
            links[0] = left;
        }
        offers.extend(
            offer(bins, before, left)
                .into_iter()
                .chain(offer(bins, left, after)),
        );
    }
    bins.retain(|bin| bin.len > 0);
}
