//! The worked examples, as the analyzer gives them in exact rationals, and the harm table.

mod examples;
mod harm;

use super::Claim;
use super::objectives::claim;

pub const CLAIMS: &[Claim] = &[
    claim(
        "Example",
        "classical: the best report is ¼, at −3/16",
        examples::classical,
    ),
    claim(
        "Example",
        "self-defeating: no correct forecast, and the best report is ½, at −¼",
        examples::self_defeating,
    ),
    claim(
        "Example",
        "epidemic: no marginal forecast is correct, and the conditional (1, 0) is",
        examples::covid,
    ),
    claim(
        "Example",
        "pathology 1: −3/16 on f₁ = ¼, f₀ < ¼ beats −¼; observationally strict only",
        examples::pathology_1,
    ),
    claim(
        "Example",
        "pathology 2: −21/100 on f₁ = 0.4, f₀ ≤ 0.4; the divergence is 0 just on f₀ = ½",
        examples::pathology_2,
    ),
    claim(
        "Example",
        "with exploration: −131/600 beats −23/96; the divergence is 0 only at the truth",
        examples::exploring,
    ),
    claim(
        "Example",
        "poster: −0.160625 on f₀ ≥ ½, f₁ = 0.775 beats −3/16",
        examples::poster,
    ),
    claim(
        "Example",
        "utility: 13/20 on f₀ = ½, f₁ ≤ ½ at Δ = 1/5; the worse action at Δ = 5",
        examples::utility,
    ),
    claim(
        "Example",
        "harm unseen: (0.2, ¼) has no divergence, and brings ¼ where ½ was to be had",
        examples::harm_unseen,
    ),
    claim(
        "Harm table",
        "whether a rise in AUC means harm depends only on the outcome's sign and the old policy",
        harm::table,
    ),
    claim(
        "Harm table",
        "a model stays calibrated just where no group's treatment both changes and matters",
        harm::calibration,
    ),
    claim(
        "Harm table control",
        "if the lower risk is treated instead, the table is wrong",
        harm::control,
    ),
];
