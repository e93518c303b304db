//! The CRPS of one ensemble, such as a climatology, against many outcomes.

use perf_models::law::formula::{Domain, cramer_of_sorted};
use perf_models::law::{Cdf, Univariate, WeightedEnsemble};

use super::input::Slab;
use super::kernel::BlockLoss;
use crate::Result;

/// The loss as a function of the outcome. It is linear between members, with slope 2F − 1, so a row
/// costs one binary search.
pub(super) struct Profile {
    members: Vec<f64>,
    /// The loss at each member.
    losses: Vec<f64>,
    /// The slope before each member, and after the last.
    slopes: Vec<f64>,
}

impl Profile {
    pub fn new(members: &[f64], weights: Option<&[f64]>, fair: bool) -> Result<Self> {
        let law = WeightedEnsemble::new(members, weights.unwrap_or(&vec![1.0; members.len()]))?;
        let members: Vec<f64> = law.members().iter().map(|[member, _]| *member).collect();
        let slopes: Vec<f64> = [-1.0]
            .into_iter()
            .chain(members.iter().map(|&x| 2.0 * law.cdf(x) - 1.0))
            .collect();
        // The loss is least at the median, so walking outwards from there only ever adds.
        let median = law.quantile(0.5);
        let centre = members.partition_point(|&member| member < median);
        let mut losses = vec![cramer_of_sorted(law.members(), median, fair); members.len()];
        for index in centre + 1..members.len() {
            losses[index] =
                losses[index - 1] + slopes[index] * (members[index] - members[index - 1]);
        }
        for index in (0..centre).rev() {
            losses[index] =
                losses[index + 1] + slopes[index + 1] * (members[index] - members[index + 1]);
        }
        Ok(Self {
            members,
            losses,
            slopes,
        })
    }

    fn at(&self, y: f64) -> f64 {
        let passed = self.members.partition_point(|&member| member <= y);
        let slope = self.slopes[passed];
        let lower_end = if slope < 0.0 { passed } else { passed - 1 };
        self.losses[lower_end] + slope * (y - self.members[lower_end])
    }
}

impl BlockLoss for Profile {
    fn fill(&self, inputs: &[Slab], out: &mut [f64]) {
        for (loss, &y) in out.iter_mut().zip(inputs[0].flat()) {
            *loss = if y.is_finite() { self.at(y) } else { f64::NAN };
        }
    }

    fn check(&self, row: &[&[f64]]) -> Result<()> {
        Ok(Domain::Finite.check("the outcome", row[0][0])?)
    }

    fn cost(&self) -> usize {
        2 * self.members.len().ilog2() as usize
    }
}
