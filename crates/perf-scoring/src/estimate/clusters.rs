//! Dependence between cells that share clusters.
//!
//! A village's luck moves all of its rows, in every action and forecast bin at once. So the cells'
//! terms are correlated, and their sum varies more than the sum of their variances.

use foldhash::HashMap;

use super::leaf::Leaf;
use super::log::Log;
use super::residuals::{Residuals, Vector};

/// The products of residuals that are worth forming. Past this, clusters are sampled evenly.
const WORK: f64 = 5e7;

/// The rows of each cluster among the leaves at `members`.
pub(super) fn split(leaves: &[Leaf], members: &[u32]) -> Vec<Leaf> {
    let cluster = |&member: &u32| leaves[member as usize].key.cluster;
    let mut members = members.to_vec();
    members.sort_by_key(cluster);
    (members.chunk_by(|a, b| cluster(a) == cluster(b)))
        .map(|members| Leaf::union(leaves, members))
        .collect()
}

/// A cluster's sum of residuals, less its share of the cell's.
pub(super) fn centred(cluster: &Residuals, cell: &Residuals) -> impl Iterator<Item = f64> {
    let share = cluster.weight / cell.weight;
    (cluster.sum.iter().zip(&cell.sum)).map(move |(own, all)| own - share * all)
}

/// The variance of the estimate against that of independent cells, or 1 if it is no greater.
///
/// With H_c(g, h) what clusters g and h add in cell c, that is Σ (Σ_c H_c)² / Σ Σ_c H_c².
pub(super) fn dependence(log: &Log<'_>, cells: &[&[u32]]) -> f64 {
    if log.clusters.is_none() || cells.len() < 2 {
        return 1.0;
    }
    let mut numbers: HashMap<Option<u32>, usize> = HashMap::default();
    let mut places: Vec<Vec<(usize, usize)>> = Vec::new();
    let mut scores: Vec<Vec<(usize, Vector)>> = Vec::new();
    for members in cells {
        let (all, clusters) = (
            Leaf::union(log.leaves, members).residuals,
            split(log.leaves, members),
        );
        let pairs = all.weight.powi(2)
            - clusters
                .iter()
                .map(|cluster| cluster.weight().powi(2))
                .sum::<f64>();
        if clusters.len() < 2 || pairs <= 0.0 {
            continue;
        }
        let scale = (all.weight / pairs).sqrt();
        let cell = clusters.iter().enumerate().map(|(position, cluster)| {
            let number = *numbers.entry(cluster.key.cluster).or_insert(places.len());
            places.resize_with(places.len().max(number + 1), Vec::new);
            places[number].push((scores.len(), position));
            (
                number,
                centred(&cluster.residuals, &all)
                    .map(|z| scale * z)
                    .collect(),
            )
        });
        scores.push(cell.collect());
    }

    let work: f64 = scores.iter().map(|cell| (cell.len() as f64).powi(2)).sum();
    let stride = (work * log.kind.width() as f64 / WORK)
        .ceil()
        .clamp(1.0, (places.len() / 16).max(1) as f64);
    let mut ratio = Ratio::default();
    let (mut with, mut met) = (vec![0.0; places.len()], Vec::new());
    for (cluster, places) in places.iter().enumerate().step_by(stride as usize) {
        for &(cell, position) in places {
            let own = &scores[cell][position].1;
            for (other, score) in scores[cell].iter().filter(|(other, _)| *other != cluster) {
                let product: f64 = own.iter().zip(score).map(|(a, b)| a * b).sum();
                ratio.apart += product * product;
                if with[*other] == 0.0 {
                    met.push(*other);
                }
                with[*other] += product;
            }
        }
        ratio.together += met
            .drain(..)
            .map(|other| std::mem::take(&mut with[other]).powi(2))
            .sum::<f64>();
    }
    ratio.value()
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
