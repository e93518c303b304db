//! Accurate yet harmful (van Amsterdam and others, 2025).
//!
//! Two groups were all treated, or all left alone. A marginal model is fitted to each under that
//! policy, and then only the group with the higher prediction is treated.

use std::cmp::Ordering;

use anyhow::{Result, bail, ensure};
use perf_models::examples::MarginalModel;
use perf_models::law::Bernoulli;
use perf_models::policy::{Fixed, Region};
use perf_models::{Conditional, Exact, Field, Model, Payoffs, Utility, fixed_point};

/// Whether a rise in AUC means harm, by whether the event is desirable and everyone was treated.
const RISE_IS_HARM: [(bool, bool, bool); 4] = [
    (true, true, true),
    (true, false, false),
    (false, true, false),
    (false, false, true),
];

pub fn table() -> Result<u64> {
    let deployments = deployments(true)?;
    for deployment in &deployments {
        ensure!(deployment.follows_the_table()?, "broken by {deployment:?}");
    }
    Ok(deployments.len() as u64)
}

pub fn calibration() -> Result<u64> {
    let deployments = deployments(true)?;
    for group in deployments.iter().flat_map(|deployment| &deployment.groups) {
        let [untreated, treated] = group.truth.laws() else {
            bail!("a group has two actions");
        };
        let unchanged =
            group.old.intervene(&group.fitted)? == group.new.intervene(&group.fitted)?;
        let calibrated = group.new.is_fixed_point(&group.fitted)?;
        ensure!(
            calibrated == (unchanged || untreated == treated),
            "broken by {group:?}"
        );
    }
    Ok(deployments.len() as u64)
}

pub fn control() -> Result<u64> {
    for (tried, deployment) in (1..).zip(deployments(false)?) {
        if !deployment.follows_the_table()? {
            return Ok(tried);
        }
    }
    bail!("no counter-example was found")
}

#[derive(Debug)]
struct Deployment {
    everyone_was_treated: bool,
    /// The group with the lower prediction, then the higher.
    groups: [Group; 2],
}

#[derive(Debug)]
struct Group {
    share: Exact,
    truth: Conditional<Bernoulli<Exact>>,
    fitted: Bernoulli<Exact>,
    old: MarginalModel<Exact>,
    new: MarginalModel<Exact>,
}

/// Every pair of groups with rates in fifths, at two sizes and under both old policies.
fn deployments(treat_the_higher: bool) -> Result<Vec<Deployment>> {
    let mut deployments = Vec::new();
    for code in 0..1024 {
        let rate = |place: u32| Exact::ratio(1 + (code >> (2 * place)) % 4, 5);
        let (everyone_was_treated, share) = (code & 256 > 0, Exact::ratio(1, 2 + 5 * (code >> 9)));
        let treated = Exact::count(usize::from(everyone_was_treated));
        let old_policy = Fixed::new([Exact::integer(1) - &treated, treated])?;
        let fit = |first: u32| -> Result<_> {
            let truth = Conditional::bernoulli([rate(first), rate(first + 1)])?;
            let old: MarginalModel<Exact> = Model::new(old_policy.clone(), truth.clone());
            let Some(point) = fixed_point::solve(&old)?.and_then(|mut found| found.points.pop())
            else {
                bail!("a policy that ignores the forecast has a correct one");
            };
            Ok((truth, Bernoulli::new(point.at)?, old))
        };
        let (lower, higher) = (fit(0)?, fit(2)?);
        if lower.1.p() >= higher.1.p() {
            continue;
        }
        let new_policy = if treat_the_higher {
            Region::new().with(0, higher.1.p()..)?
        } else {
            Region::new().with(0, ..higher.1.p())?
        };
        let groups = [(lower, Exact::integer(1) - &share), (higher, share)];
        deployments.push(Deployment {
            everyone_was_treated,
            groups: groups.map(|((truth, fitted, old), share)| Group {
                new: Model::new(new_policy.clone(), truth.clone()),
                share,
                truth,
                fitted,
                old,
            }),
        });
    }
    Ok(deployments)
}

impl Deployment {
    fn follows_the_table(&self) -> Result<bool> {
        let laws = |model: fn(&Group) -> &MarginalModel<Exact>| {
            let [lower, higher] = self
                .groups
                .each_ref()
                .map(|g| model(g).induced_law(&g.fitted));
            anyhow::Ok([lower?, higher?])
        };
        let (before, after) = (laws(|group| &group.old)?, laws(|group| &group.new)?);
        let auc_change = self.auc(&after).cmp(&self.auc(&before));
        let mut follows = true;
        for (desirable, everyone, rise_is_harm) in RISE_IS_HARM {
            let utility = Payoffs::event(
                Exact::integer(if desirable { 1 } else { -1 }),
                [Exact::integer(0)],
            )?;
            let mut gain = Exact::integer(0);
            for (group, (old, new)) in self.groups.iter().zip(before.iter().zip(&after)) {
                gain += &group.share * (utility.expected(0, new)? - utility.expected(0, old)?);
            }
            let expected: Ordering = if rise_is_harm {
                auc_change.reverse()
            } else {
                auc_change
            };
            follows &=
                everyone != self.everyone_was_treated || gain.cmp(&Exact::integer(0)) == expected;
        }
        Ok(follows)
    }

    /// The chance that a case with the event is ranked above one without, with ties as half.
    fn auc(&self, laws: &[Bernoulli<Exact>; 2]) -> Exact {
        let with = [0, 1].map(|index| &self.groups[index].share * laws[index].p());
        let without = [0, 1].map(|index| &self.groups[index].share - &with[index]);
        let tied = &with[0] * &without[0] + &with[1] * &without[1];
        (&with[1] * &without[0] + tied / Exact::integer(2))
            / ((&with[0] + &with[1]) * (&without[0] + &without[1]))
    }
}
