//! Joining thin forecast bins into cells, without looking at an outcome.
//!
//! Errors can cancel inside a cell. If the truth is the same across it, the error so hidden is the
//! variance of its forecasts: its *spread*. So the joins that add least spread come first. A bin
//! of one unit is always joined, since it can show nothing alone. A thin bin is joined only while
//! the spread stays within an allowance.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Kind;
use super::leaf::Leaf;
use super::vector::Vector;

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
    rows: f64,
    weight: f64,
    weight_squares: f64,
    implied_variance: f64,
    forecast: Vector,
    /// The cluster of all its rows, if they share one.
    cluster: Option<u32>,
}

impl Bin {
    /// The leaves at `members`, which share a place on the grid.
    #[inline]
    pub fn new(kind: Kind, leaves: &[Leaf], members: &[u32]) -> Self {
        let single = |&member: &u32| {
            let leaf = &leaves[member as usize];
            Self {
                len: 1,
                spread: 0.0,
                rows: leaf.rows,
                weight: leaf.weight(),
                weight_squares: leaf.residuals.weight_squares,
                implied_variance: leaf.implied_variance,
                forecast: leaf.forecast.clone(),
                cluster: leaf.key.cluster,
            }
        };
        let mut bin = single(&members[0]);
        for other in members[1..].iter().map(single) {
            // The grid of probabilities is what a verdict is stated on.
            let cost = if kind == Kind::Mean {
                bin.cost(&other)
            } else {
                0.0
            };
            bin.absorb(&other, cost);
        }
        bin
    }

    #[inline]
    fn absorb(&mut self, other: &Self, cost: f64) {
        self.len += other.len;
        self.spread += other.spread + cost;
        self.rows += other.rows;
        self.weight += other.weight;
        self.weight_squares += other.weight_squares;
        self.implied_variance += other.implied_variance;
        self.forecast.add(&other.forecast);
        self.cluster = self.cluster.filter(|_| self.cluster == other.cluster);
    }

    /// The spread that joining would add (Ward's criterion).
    #[inline]
    fn cost(&self, other: &Self) -> f64 {
        let (a, b) = (self.weight, other.weight);
        let gap = |f: f64, g: f64| (f / a - g / b).powi(2);
        a * b / (a + b) * self.forecast.sum_with(&other.forecast, gap)
    }

    fn is_lone(&self) -> bool {
        self.rows < 2.0 || self.cluster.is_some()
    }

    fn is_thin(&self, kind: Kind) -> bool {
        let events = self.rows * (self.implied_variance / self.weight_squares);
        let few_events = (kind.ceiling()).is_some_and(|unit| events < THIN_EVENTS * unit);
        self.rows < THIN_ROWS || few_events
    }
}

/// When bins are joined, with room to do it for one stratum after another.
pub(super) struct Joining {
    kind: Kind,
    /// The mean spread that joining thin bins may reach.
    allowance: f64,
    /// The user's limit on the bins of a stratum.
    cap: Option<usize>,
    offers: BinaryHeap<Reverse<Offer>>,
    /// The bins before and after each.
    neighbours: Vec<[usize; 2]>,
}

/// Two neighbours that could be joined.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    /// Rounded, so that a change of units does not reorder ties.
    cost: u64,
    left: usize,
    right: usize,
    /// The offer is stale once either bin has grown, which their number of leaves shows.
    leaves: usize,
}

impl Joining {
    pub fn new(kind: Kind, allowance: f64, cap: Option<usize>) -> Self {
        Self {
            kind,
            allowance,
            cap,
            offers: BinaryHeap::new(),
            neighbours: Vec::new(),
        }
    }

    /// Joins the bins of one stratum, which are in the order of the grid.
    pub fn join(&mut self, bins: &mut Vec<Bin>) {
        self.join_while(bins, Bin::is_lone, |_, _| true);

        let (kind, weight) = (self.kind, bins.iter().map(|bin| bin.weight).sum::<f64>());
        let mut left = self.allowance * weight - bins.iter().map(|bin| bin.spread).sum::<f64>();
        let affordable = |cost: f64, _| {
            left -= cost;
            left >= 0.0
        };
        self.join_while(bins, |bin| bin.is_thin(kind), affordable);

        if let Some(cap) = self.cap.filter(|&cap| bins.len() > cap) {
            self.join_while(bins, |_| true, |_, remaining| remaining > cap);
        }
    }

    /// Joins the cheapest pair of neighbours of which one is `wanting`, until `proceed` refuses its
    /// cost and the number of bins.
    fn join_while(
        &mut self,
        bins: &mut Vec<Bin>,
        wanting: impl Fn(&Bin) -> bool,
        mut proceed: impl FnMut(f64, usize) -> bool,
    ) {
        if bins.len() < 2 || !bins.iter().any(&wanting) {
            return;
        }
        let offer = |bins: &[Bin], left: usize, right: usize| {
            let (a, b) = (bins.get(left)?, bins.get(right)?);
            (wanting(a) || wanting(b)).then(|| {
                Reverse(Offer {
                    cost: a.cost(b).to_bits().wrapping_add(1 << 19) >> 20,
                    left,
                    right,
                    leaves: a.len + b.len,
                })
            })
        };
        let Self {
            offers, neighbours, ..
        } = self;
        offers.clear();
        offers.extend((1..bins.len()).filter_map(|right| offer(bins, right - 1, right)));
        neighbours.clear();
        neighbours.extend((0..bins.len()).map(|bin| [bin.wrapping_sub(1), bin + 1]));
        let mut remaining = bins.len();
        while let Some(Reverse(Offer {
            left,
            right,
            leaves,
            ..
        })) = offers.pop()
        {
            let Ok([a, b]) = bins.get_disjoint_mut([left, right]) else {
                continue;
            };
            if a.len == 0 || b.len == 0 || a.len + b.len != leaves {
                continue;
            }
            let cost = a.cost(b);
            if !proceed(cost, remaining) {
                break;
            }
            a.absorb(b, cost);
            b.len = 0;
            remaining -= 1;
            let (before, after) = (neighbours[left][0], neighbours[right][1]);
            neighbours[left][1] = after;
            if let Some(links) = neighbours.get_mut(after) {
                links[0] = left;
            }
            for offer in [offer(bins, before, left), offer(bins, left, after)]
                .into_iter()
                .flatten()
            {
                offers.push(offer);
            }
        }
        bins.retain(|bin| bin.len > 0);
    }
}
