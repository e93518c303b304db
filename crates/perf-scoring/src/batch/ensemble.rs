//! Batches of ensembles, of numbers or of vectors.

use perf_math::simd::MAX_LANES;
use perf_math::{Real, sort};
use perf_models::Error;
use perf_models::law::formula::{Domain, check_weights, cramer_of_sorted};

use super::input::input;
use super::kernel::{Aids, Wide, WideLoss, unless_invalid};
use super::profile::Profile;
use super::{Losses, Values};
use crate::Result;
use crate::rule::cloud::{Cloud, check_draws};
use crate::rule::{Variogram, dawid_sebastiani, energy};

/// Beyond this many members a network falls out of cache, and sorting each row alone is faster.
const MAX_NETWORK: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum EnsembleRule {
    Energy { fair: bool },
    Variogram(Variogram),
    DawidSebastiani { sample: bool },
}

/// With `vectors`, each outcome and each member has one more axis, its coordinates.
pub(super) fn losses<'a>(
    rule: EnsembleRule,
    vectors: bool,
    obs: Values<'a>,
    members: Values<'a>,
    weights: Option<Values<'a>>,
) -> Result<Losses<'a>> {
    let rank = usize::from(vectors);
    // Against n × d outcomes, members with two axes are more likely a slip than one ensemble for every row.
    if vectors {
        Error::unless_length("axes of members", members.shape().len(), 3)?;
    }
    let mut inputs = vec![input!(obs, rank), input!(members, rank + 1)];
    let (size, dimension) = (inputs[1].row_shape()[0], inputs[0].width());
    Error::unless_at_least("members", size, 1)?;
    Error::unless_at_least("coordinates", dimension, 1)?;
    Error::unless_length(
        "coordinates of a member",
        inputs[1].width() / size,
        dimension,
    )?;
    match rule {
        EnsembleRule::Energy { fair: true } => check_draws(energy::FAIR, size, weights.is_some())?,
        EnsembleRule::DawidSebastiani { sample: true } => {
            check_draws(dawid_sebastiani::SAMPLE, size, weights.is_some())?
        }
        _ => {}
    }
    if let Some(weights) = weights {
        inputs.push(input!(weights, 1));
        Error::unless_length("weights", inputs[2].width(), size)?;
    }

    let weighted = inputs.len() == 3;
    if let (EnsembleRule::Energy { fair }, 1) = (rule, dimension) {
        let shared: Option<Vec<_>> = inputs[1..].iter().map(|input| input.shared()).collect();
        if let Some(shared) = shared {
            inputs.truncate(1);
            return Losses::new(
                inputs,
                Profile::new(&shared[0], shared.get(1).map(|weights| &weights[..]), fair)?,
            );
        }
        let kernel = Sorted { fair, size };
        return if weighted {
            Losses::new(inputs, Wide::<_, 3>(kernel))
        } else {
            Losses::new(inputs, Wide::<_, 2>(kernel))
        };
    }
    let kernel = Clouds {
        rule,
        size,
        dimension,
    };
    if weighted {
        Losses::new(inputs, Wide::<_, 3>(kernel))
    } else {
        Losses::new(inputs, Wide::<_, 2>(kernel))
    }
}

/// The CRPS. A row is the outcome, the members and perhaps their weights.
struct Sorted {
    fair: bool,
    size: usize,
}

impl<const N: usize> WideLoss<N> for Sorted {
    #[inline(always)]
    fn loss<R: Real>(&self, mut row: [&mut [R]; N], aids: Aids<R>) -> R {
        match &mut row[..] {
            [outcome, members, weights] => {
                let pairs = aids.spare.as_chunks_mut::<2>().0;
                for (pair, (&member, &weight)) in
                    pairs.iter_mut().zip(members.iter().zip(weights.iter()))
                {
                    *pair = [member, weight];
                }
                sort::each_lane_fetching(pairs, aids.upcoming);
                unless_invalid(
                    cramer_of_sorted(pairs, outcome[0], self.fair),
                    total_weight(weights).1,
                )
            }
            row => {
                let y = row[0][0];
                let members = row[1].as_chunks_mut::<1>().0;
                sort::each_lane_fetching(members, aids.upcoming);
                cramer_of_sorted(members, y, self.fair)
            }
        }
    }

    fn check(&self, row: [&[f64]; N]) -> Result<()> {
        check_row(&row)
    }

    fn cost(&self) -> usize {
        self.size * (self.size.ilog2() as usize + 1) / 6
    }

    fn spare(&self) -> usize {
        if N == 3 { 2 * self.size } else { 0 }
    }

    fn lanes(&self) -> usize {
        if self.size > MAX_NETWORK {
            1
        } else {
            MAX_LANES
        }
    }
}

/// The rules that take members as points in space. A row is as for [`Sorted`].
struct Clouds {
    rule: EnsembleRule,
    size: usize,
    dimension: usize,
}

impl<const N: usize> WideLoss<N> for Clouds {
    #[inline(always)]
    fn loss<R: Real>(&self, mut row: [&mut [R]; N], aids: Aids<R>) -> R {
        let [outcome, members, rest @ ..] = &mut row[..] else {
            unreachable!("a row has an outcome and members")
        };
        let mut valid = outcome[0].finite();
        if let [weights] = rest {
            let total;
            (total, valid) = total_weight(weights);
            for weight in weights.iter_mut() {
                *weight = *weight / total;
            }
        }
        let cloud = Cloud {
            members,
            outcome,
            weights: rest.first().map(|weights| &**weights),
        };
        let loss = match self.rule {
            EnsembleRule::Energy { fair } => energy::loss(cloud, fair),
            EnsembleRule::Variogram(rule) => rule.cloud_loss(cloud, aids.spare),
            EnsembleRule::DawidSebastiani { sample } => dawid_sebastiani::cloud_loss(cloud, sample),
        };
        unless_invalid(loss, valid)
    }

    fn check(&self, row: [&[f64]; N]) -> Result<()> {
        check_row(&row)?;
        match self.rule {
            EnsembleRule::DawidSebastiani { .. } => Err(dawid_sebastiani::singular()),
            _ => Ok(()),
        }
    }

    fn cost(&self) -> usize {
        let partners = if let EnsembleRule::Energy { .. } = self.rule {
            self.size / 8
        } else {
            self.dimension
        };
        (self.size * self.dimension).saturating_mul(partners + 4) / 8
    }

    fn spare(&self) -> usize {
        self.dimension
    }
}

/// The sum of the weights, and whether they are valid.
#[inline(always)]
fn total_weight<R: Real>(weights: &[R]) -> (R, R::Mask) {
    let (mut total, mut least) = (weights[0], weights[0]);
    for &weight in &weights[1..] {
        (total, least) = (total + weight, least.min(weight));
    }
    (
        total,
        least.at_least(0.0) & Domain::Positive.contains(total),
    )
}

fn check_row(row: &[&[f64]]) -> Result<()> {
    let (outcome, members) = (row[0], row[1]);
    let check_point = |name, point: &[f64]| match point {
        [value] => Domain::Finite.check(name, *value),
        _ => Domain::Finite.check_each(name, "coordinate", point),
    };
    for (index, member) in members.chunks(outcome.len()).enumerate() {
        check_point("the value", member).map_err(|error| error.at("member", index))?;
    }
    if let Some(weights) = row.get(2) {
        check_weights(weights, weights.len())?;
    }
    Ok(check_point("the outcome", outcome)?)
}
