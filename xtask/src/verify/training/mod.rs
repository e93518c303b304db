//! Theorem 6 and the retraining examples.

mod cases;
mod theorem;

use super::Claim;

pub const CLAIMS: &[Claim] = &[
    Claim {
        topic: "Theorem 6",
        statement: "one fit from any start is correct, stable, and optimal for the divergence",
        check: theorem::one_step_suffices,
    },
    Claim {
        topic: "Theorem 6",
        statement: "so it is with a covariate and three classes",
        check: theorem::one_step_suffices_with_a_covariate,
    },
    Claim {
        topic: "Theorem 6",
        statement: "so it is for the logistic, multinomial and Gaussian families, to 1e-7",
        check: theorem::one_step_suffices_for_linear_families,
    },
    Claim {
        topic: "Theorem 6 control",
        statement: "it fails when the outcome reacts to the forecast itself",
        check: theorem::fails_without_invariance,
    },
    Claim {
        topic: "Theorem 6 control",
        statement: "it fails when an action can have probability 0",
        check: theorem::fails_without_full_support,
    },
    Claim {
        topic: "Theorem 6 control",
        statement: "it fails when the family lacks the truth",
        check: theorem::fails_without_the_truth_in_the_family,
    },
    Claim {
        topic: "Reweighting",
        statement: "weighted to a fixed policy, even a wrong family settles in one step",
        check: theorem::reweighting_settles,
    },
    Claim {
        topic: "Reweighting control",
        statement: "that point need not be stable for the unweighted risk",
        check: theorem::reweighted_point_can_be_unstable,
    },
    Claim {
        topic: "Retraining",
        statement: "self-defeating: the marginal cycles 0.8, 0.25; the conditional is right in one step",
        check: cases::self_defeating,
    },
    Claim {
        topic: "Retraining",
        statement: "smooth policy: cycles 0.7665, 0.2799; reweighted it stays at 0.525",
        check: cases::smooth_policy,
    },
    Claim {
        topic: "Retraining",
        statement: "Malawi trial, replayed: the marginal cycles 412/623, 466/2211",
        check: cases::malawi,
    },
    Claim {
        topic: "Retraining",
        statement: "biased coin: stable at μ/(1 − ε), optimal at μ/(1 − 2ε)",
        check: cases::biased_coin,
    },
    Claim {
        topic: "Retraining",
        statement: "Y = 1 + εθ: contracts at rate ε to 1/(1 − ε), and diverges for ε > 1",
        check: cases::linear_feedback,
    },
    Claim {
        topic: "Retraining",
        statement: "Y ~ N(μ, ε²θ²): stable at μ, optimal at μ/(1 + ε²)",
        check: cases::noisy_feedback,
    },
];
