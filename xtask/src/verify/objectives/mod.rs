//! Theorems 2 to 5, inverse-propensity scoring and incentive compatibility.
//!
//! Nothing here uses the analyzer. Each model gets a list of reports, every one is deployed, and
//! the definitions are read off the results.

mod cases;
mod impossibility;
mod properness;

use super::Claim;
use cases::{always, sometimes};
use properness as p;

pub(super) const fn claim(
    topic: &'static str,
    statement: &'static str,
    check: fn() -> anyhow::Result<u64>,
) -> Claim {
    Claim {
        topic,
        statement,
        check,
    }
}

pub const CLAIMS: &[Claim] = &[
    claim(
        "Objectives",
        "each of the five equals its sum over actions and outcomes",
        || always(p::definitions, p::definitions),
    ),
    claim(
        "Theorem 2",
        "Brier: the lie beats every observationally correct report, exactly",
        impossibility::brier,
    ),
    claim(
        "Theorem 2",
        "Bregman, φ = t³ and t⁴: the same, exactly",
        impossibility::bregman,
    ),
    claim("Theorem 2", "log score: the same", impossibility::log),
    claim(
        "Theorem 2",
        "energy score on normal laws and ensembles: the same",
        impossibility::energy,
    ),
    claim(
        "Theorem 2 control",
        "with no gap in entropy, honesty wins",
        impossibility::no_entropy_gap,
    ),
    claim(
        "Theorem 2 control",
        "at exploration g/(g + h) the lie only ties, and above it loses",
        impossibility::too_much_exploration,
    ),
    claim(
        "Theorem 3",
        "the utility score is proper and incentive-compatible",
        || always(p::utility_is_proper, p::utility_is_proper),
    ),
    claim("Theorem 3", "it is not observationally strict", || {
        sometimes(p::utility_is_strict, p::utility_is_strict)
    }),
    claim(
        "Theorem 3 control",
        "under a policy that serves another utility, a lie wins",
        || sometimes(p::utility_serving_another, p::utility_serving_another),
    ),
    claim(
        "Theorem 4",
        "utility + Δ·Brier below the gap is proper, observationally strict and incentive-compatible",
        || always(p::small_delta, p::small_delta),
    ),
    claim(
        "Theorem 4 control",
        "with Δ far above the gap, a worse action wins",
        || sometimes(p::large_delta, p::large_delta),
    ),
    claim(
        "Theorem 5",
        "the divergence is 0 just at observationally correct reports, also where the response reads them",
        || always(p::divergence_is_proper, p::divergence_is_proper),
    ),
    claim(
        "Theorem 5",
        "under full support it is strictly proper",
        || always(p::divergence_exploring, p::divergence_exploring),
    ),
    claim(
        "Theorem 5 control",
        "without full support, a wrong report ties",
        || sometimes(p::divergence_is_strict, p::divergence_is_strict),
    ),
    claim(
        "Theorem 5 control",
        "with an improper rule, a lie wins",
        || sometimes(p::improper_divergence, p::improper_divergence),
    ),
    claim(
        "Theorem 5 control",
        "where no forecast is correct, the best report is wrong",
        || sometimes(p::nothing_correct, p::nothing_correct),
    ),
    claim(
        "Inverse propensity",
        "strictly proper under full support",
        || always(p::propensity_exploring, p::propensity_exploring),
    ),
    claim(
        "Inverse propensity control",
        "without full support, a lie wins",
        || sometimes(p::propensity_is_proper, p::propensity_is_proper),
    ),
    claim(
        "Incentives",
        "a strictly proper objective is incentive-compatible, if the policy serves the utility",
        || always(p::strict_is_compatible, p::strict_is_compatible),
    ),
    claim(
        "Incentives",
        "under a deterministic policy no objective sees the untaken branches",
        || always(p::untaken_is_unseen, p::untaken_is_unseen),
    ),
    claim(
        "Incentives",
        "Theorem 4's optima maximise utility, but not all that do so are optima",
        || sometimes(p::optima_are_equal, p::optima_are_equal),
    ),
    claim(
        "Incentives control",
        "the divergence, though observationally strict, lets a harmful report tie",
        || sometimes(p::divergence_is_compatible, p::divergence_is_compatible),
    ),
];
