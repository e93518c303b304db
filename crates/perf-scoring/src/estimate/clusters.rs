//! The clusters of a cell, and the dependence between cells that share them.
//!
//! A village's luck moves all of its rows, in every action and forecast bin at once. So the cells'
//! terms are correlated, and their sum varies more than the sum of their variances.

use foldhash::HashMap;
use perf_math::sum;

use super::leaf::Leaf;
use super::residuals::Residuals;

/// The products of residuals that are worth forming. Past this, clusters are sampled evenly.
const WORK: f64 = 5e7;

/// The products that are worth a thread, which needs room for a sum with every cluster.
const WORK_FOR_A_THREAD: f64 = 4e6;

/// The rows of one cell, summed by cluster.
pub(super) struct Clusters {
    ids: Vec<Option<u32>>,
    /// Each cluster's sum of residuals, less its share of the cell's.
    centred: Vec<f64>,
    /// The sums with clusters as units.
    pub units: Residuals,
}

impl Clusters {
    pub fn new(leaves: &[Leaf], members: &[u32]) -> Self {
        let residuals = |member: u32| &*leaves[member as usize].residuals.sum;
        Self::summing(leaves, members, residuals)
    }

    /// With `weighted` in the place of each leaf's Σ w r.
    pub fn summing<V: AsRef<[f64]>>(
        leaves: &[Leaf],
        members: &[u32],
        weighted: impl Fn(u32) -> V,
    ) -> Self {
        let width = weighted(members[0]).as_ref().len();
        let mut positions: HashMap<Option<u32>, u32> = HashMap::default();
        let (mut ids, mut weights, mut sums) = (Vec::new(), Vec::new(), Vec::new());
        for &member in members {
            let leaf = &leaves[member as usize];
            let position = *positions.entry(leaf.key.cluster).or_insert_with(|| {
                ids.push(leaf.key.cluster);
                weights.push(0.0);
                sums.extend(std::iter::repeat_n(0.0, width));
                ids.len() as u32 - 1
            }) as usize;
            weights[position] += leaf.weight();
            let own = sums[position * width..].iter_mut();
            own.zip(weighted(member).as_ref())
                .for_each(|(sum, r)| *sum += r);
        }
        let mut units = Residuals::new(width);
        for (&weight, sums) in weights.iter().zip(sums.chunks_exact(width)) {
            units.observe(1.0, weight, sums.iter().map(|sum| sum / weight));
        }
        for (weight, sums) in weights.iter().zip(sums.chunks_exact_mut(width)) {
            let (share, own) = (weight / units.weight, sums.iter_mut());
            own.zip(&*units.sum)
                .for_each(|(own, all)| *own -= share * all);
        }
        Self {
            ids,
            centred: sums,
            units,
        }
    }

    /// The sum of squares of the centred sums.
    pub fn deviations(&self) -> f64 {
        self.centred.iter().map(|z| z * z).sum()
    }
}

/// The variance of the estimate against that of independent cells, or 1 if it is no greater.
///
/// With H_c(g, h) what clusters g and h add in cell c, that is Σ (Σ_c H_c)² / Σ Σ_c H_c².
pub(super) fn dependence(cells: &[Clusters], width: usize) -> f64 {
    if cells.len() < 2 {
        return 1.0;
    }
    let paired = |cell: &&Clusters| cell.ids.len() > 1 && cell.units.pair_weight() > 0.0;
    let cells: Vec<&Clusters> = cells.iter().filter(paired).collect();
    let mut numbering: HashMap<Option<u32>, u32> = HashMap::default();
    let mut number = |id: &Option<u32>| {
        let next = numbering.len() as u32;
        *numbering.entry(*id).or_insert(next)
    };
    let numbers: Vec<Vec<u32>> = (cells.iter())
        .map(|cell| cell.ids.iter().map(&mut number).collect())
        .collect();
    let clusters = numbering.len();

    let work =
        (cells.iter().map(|cell| (cell.ids.len() as f64).powi(2))).sum::<f64>() * width as f64;
    let stride = (work / WORK)
        .ceil()
        .clamp(1.0, (clusters / 16).max(1) as f64) as usize;
    let mut sampled = vec![Vec::new(); clusters.div_ceil(stride)];
    for (cell, numbers) in numbers.iter().enumerate() {
        for (position, &number) in numbers.iter().enumerate() {
            if (number as usize).is_multiple_of(stride) {
                sampled[number as usize / stride].push((cell, position));
            }
        }
    }

    let of_clusters = |range: std::ops::Range<usize>| {
        let mut ratio = Ratio::default();
        let mut with = vec![0.0; clusters];
        for places in &sampled[range] {
            for &(cell, position) in places {
                let Clusters { centred, units, .. } = cells[cell];
                let scale = units.weight / units.pair_weight();
                let own = &centred[position * width..][..width];
                let others = numbers[cell].iter().zip(centred.chunks_exact(width));
                for (index, (&other, sums)) in others.enumerate() {
                    let product = match (own, sums) {
                        _ if index == position => continue,
                        ([a], [b]) => scale * a * b,
                        _ => scale * own.iter().zip(sums).map(|(a, b)| a * b).sum::<f64>(),
                    };
                    ratio.apart += product * product;
                    // What is added to a sum now adds this to its square.
                    let sum = &mut with[other as usize];
                    ratio.together += product * (2.0 * *sum + product);
                    *sum += product;
                }
            }
            let met = places.iter().map(|&(cell, _)| &numbers[cell]);
            if met.clone().map(Vec::len).sum::<usize>() > clusters / 8 {
                with.fill(0.0);
            } else {
                met.flatten().for_each(|&other| with[other as usize] = 0.0);
            }
        }
        ratio
    };
    let tasks = (work / stride as f64 / WORK_FOR_A_THREAD).ceil().max(1.0) as usize;
    let join = |earlier: Ratio, later: Ratio| Ratio {
        together: earlier.together + later.together,
        apart: earlier.apart + later.apart,
    };
    sum::chunked(
        sampled.len(),
        sampled.len().div_ceil(tasks),
        of_clusters,
        join,
    )
    .value()
}

/// The two sums of [`dependence`].
#[derive(Default)]
pub(super) struct Ratio {
    pub together: f64,
    pub apart: f64,
}

impl Ratio {
    pub fn value(&self) -> f64 {
        if self.apart > 0.0 {
            (self.together / self.apart).max(1.0)
        } else {
            1.0
        }
    }
}
