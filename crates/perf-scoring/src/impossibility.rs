//! Theorem 2 as a construction: a model in which a given rule pays for a lie.

use num_traits::{One, Zero};
use perf_models::{Conditional, Error as Input, Field, Law, Model};

use crate::{Error, Result, Rule};

/// Three laws with S̄(P₀, P₀) < S̄(G, P₁) < S̄(P₁, P₁): being somewhat wrong about an easy outcome
/// pays better than being right about a hard one.
///
/// Any rule that has such a triple is not observationally proper. [`Trap::model`] shows it.
///
/// ```
/// use perf_scoring::perf_models::law::Bernoulli;
/// use perf_scoring::{Objective, impossibility::Trap, objective::Classical, rule::Brier};
///
/// let [hard, easy, lie] = [0.5, 0.25, 0.375].map(Bernoulli::new);
/// let trap = Trap::new(&Brier, hard?, easy?, lie?)?;
/// assert_eq!(trap.exploration_limit(), 3.0 / 7.0);
///
/// let model = trap.model(0.0)?;
/// assert_eq!(Classical(Brier).value_in(&model, trap.truth())?, -16.0 / 64.0);
/// assert_eq!(Classical(Brier).value_in(&model, trap.lie())?, -13.0 / 64.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trap<L: Law> {
    truth: Conditional<L>,
    lie: Conditional<L>,
    exploration_limit: L::Real,
}

impl<L: Law> Trap<L> {
    /// The trap with P₀ = `hard`, P₁ = `easy` and G = `wrong`.
    ///
    /// # Errors
    /// When the three expected scores are not in the order above.
    pub fn new(rule: &impl Rule<L>, hard: L, easy: L, wrong: L) -> Result<Self> {
        let baseline = rule.expected_score(&hard, &hard)?;
        let lying_gain = rule.expected_score(&wrong, &easy)? - baseline.clone();
        let honest_gain = rule.expected_score(&easy, &easy)? - baseline;
        if !(L::Real::zero() < lying_gain && lying_gain < honest_gain) {
            return Err(Error::Assumption {
                method: "Theorem 2",
                needs: "S̄(hard, hard) < S̄(wrong, easy) < S̄(easy, easy)",
            });
        }
        Ok(Self {
            truth: Conditional::new([hard.clone(), easy])?,
            lie: Conditional::new([hard, wrong])?,
            exploration_limit: lying_gain.clone() / (lying_gain + honest_gain),
        })
    }

    /// The response, (P₀, P₁).
    pub fn truth(&self) -> &Conditional<L> {
        &self.truth
    }

    /// The report (P₀, G), which beats every observationally correct one.
    pub fn lie(&self) -> &Conditional<L> {
        &self.lie
    }

    /// g / (g + h), where g and h are what the lie and the truth gain on action 1 over S̄(P₀, P₀).
    /// The lie wins while the unfavoured action's probability is below this.
    pub fn exploration_limit(&self) -> L::Real {
        self.exploration_limit.clone()
    }

    /// The forecast-invariant model that favours action 1 exactly when F₁ = G, and takes the
    /// other action with probability `unfavoured`: 0 is deterministic, and more is full support.
    ///
    /// # Errors
    /// When `unfavoured` is negative, or not below the [limit](Self::exploration_limit).
    pub fn model(&self, unfavoured: L::Real) -> Result<Model<Conditional<L>>> {
        Input::unless(
            L::Real::zero() <= unfavoured && unfavoured < self.exploration_limit,
            "the unfavoured action's probability",
            unfavoured.approximate(),
            "at least 0 and below the trap's exploration limit",
        )?;
        let bait = self.lie.laws()[1].clone();
        let policy = move |forecast: &Conditional<L>| {
            let mut weights = vec![L::Real::one() - unfavoured.clone(), unfavoured.clone()];
            if forecast
                .laws()
                .get(1)
                .is_some_and(|law| law.agrees_with(&bait))
            {
                weights.reverse();
            }
            weights
        };
        Ok(Model::new(policy, self.truth.clone()))
    }
}
