//! The statements of Theorems 3 to 5 and of incentive compatibility, each on one case.

use anyhow::Result;
use num_traits::{One, Zero};
use perf_models::law::Finite;
use perf_models::policy::{Fixed, MaxUtility};
use perf_models::{Conditional, Correctness, Exact, Field, Forecast, Model, Payoffs};
use perf_scoring::analysis::advice::utility_gap;
use perf_scoring::objective::{
    Classical, Divergence, ExpectedUtility, InversePropensity, UtilityPlusScore,
};
use perf_scoring::rule::{Bounded, Brier};
use perf_scoring::{Objective, Rule};

use super::cases::{Case, sure};

/// A finite law in rationals, with its Brier score.
pub trait Scored: Finite<Real = Exact> + PartialEq {
    /// The five objectives, in the order of [`definitions`].
    fn objectives(utility: &Payoffs<Exact>, delta: Exact) -> Result<[Box<dyn Objective<Self>>; 5]>;
}

impl<L: Finite<Real = Exact> + PartialEq> Scored for L
where
    Brier: Bounded<L>,
{
    fn objectives(utility: &Payoffs<Exact>, delta: Exact) -> Result<[Box<dyn Objective<L>>; 5]> {
        Ok([
            Box::new(Classical(Brier)),
            Box::new(ExpectedUtility(utility.clone())),
            Box::new(UtilityPlusScore::new(utility.clone(), delta, Brier)?),
            Box::new(Divergence(Brier)),
            Box::new(InversePropensity(Brier)),
        ])
    }
}

type Verdict = Result<Option<bool>>;
type World<L> = Model<Conditional<L>>;

/// The value of each report of a case, of which the first is the truth.
struct Contest<'a, L: Scored> {
    case: &'a Case<L>,
    model: World<L>,
    values: Vec<Exact>,
}

impl<L: Scored> Case<L> {
    /// The model whose policy maximises the utility.
    fn serving(&self) -> World<L> {
        Model::new(MaxUtility(self.utility.clone()), self.truth.clone())
    }

    fn exploring(&self) -> Result<World<L>> {
        Ok(self.serving().exploring(Exact::ratio(1, 5))?)
    }

    fn contest(&self, model: World<L>, objective: &dyn Objective<L>) -> Result<Contest<'_, L>> {
        let values = self
            .reports
            .iter()
            .map(|report| objective.value_in(&model, report));
        Ok(Contest {
            values: values.collect::<Result<_, _>>()?,
            case: self,
            model,
        })
    }

    fn by_utility(&self, model: World<L>) -> Result<Contest<'_, L>> {
        self.contest(model, &ExpectedUtility(self.utility.clone()))
    }

    fn by_divergence(&self, model: World<L>) -> Result<Contest<'_, L>> {
        let [.., divergence, _] = L::objectives(&self.utility, Exact::one())?;
        self.contest(model, &*divergence)
    }

    fn by_propensity(&self, model: World<L>) -> Result<Contest<'_, L>> {
        let [.., inverse_propensity] = L::objectives(&self.utility, Exact::one())?;
        self.contest(model, &*inverse_propensity)
    }

    /// Theorem 4's score with Δ a multiple of the utility gap, if there is a gap.
    fn by_both(&self, gaps: Exact) -> Result<Option<Contest<'_, L>>> {
        let Some(gap) = utility_gap(&self.truth, &self.utility)?.filter(|gap| !gap.is_zero())
        else {
            return Ok(None);
        };
        let [_, _, both, ..] = L::objectives(&self.utility, gap * gaps)?;
        self.contest(self.serving(), &*both).map(Some)
    }
}

impl<L: Scored> Contest<'_, L> {
    fn optima(&self) -> Vec<usize> {
        let best = self.values.iter().max();
        (0..self.values.len())
            .filter(|&index| Some(&self.values[index]) == best)
            .collect()
    }

    fn is_proper(&self) -> bool {
        self.optima().contains(&0)
    }

    fn correctness(&self, index: usize) -> Result<Correctness> {
        Ok(self.model.correctness(&self.case.reports[index])?)
    }

    fn every_optimum(&self, right: fn(Correctness) -> bool) -> Result<bool> {
        (self.optima().into_iter()).try_fold(true, |all, index| {
            Ok(all && right(self.correctness(index)?))
        })
    }

    fn is_strict(&self) -> Result<bool> {
        self.every_optimum(Correctness::is_correct)
    }

    fn is_observationally_strict(&self) -> Result<bool> {
        self.every_optimum(|correctness| correctness.observational)
    }

    fn is_compatible(&self) -> Result<bool> {
        let most_useful = self.case.by_utility(self.model.clone())?.optima();
        Ok(self
            .optima()
            .iter()
            .all(|index| most_useful.contains(index)))
    }
}

/// The objectives against sums written out from the definitions, with none of the shipped rules.
pub fn definitions<L: Scored>(case: &Case<L>) -> Verdict {
    let delta = Exact::ratio(3, 7);
    let objectives = L::objectives(&case.utility, delta.clone())?;
    let classes = case.utility.rows()[0].len();
    // Σ_k (f_k − [y = k])² lies in [0, 2]. The binary score counts only the event, so it is half.
    let unit_loss = |law: &L, y: usize| {
        let errors = law
            .masses()
            .enumerate()
            .map(|(k, f)| (f - Exact::count(usize::from(k == y))).squared());
        errors.sum::<Exact>() / Exact::integer(2)
    };
    let width = Exact::integer(if classes == 2 { 1 } else { 2 });
    for model in [case.serving(), case.exploring()?] {
        for report in case.reports.iter().step_by(7) {
            let joint = model.intervene(report)?;
            let mut sums = [(); 5].map(|()| Exact::zero());
            for branch in joint.branches().iter().filter(|branch| branch.is_taken()) {
                for (y, mass) in branch.law.masses().enumerate() {
                    let loss = unit_loss(report.given(branch.action)?, y);
                    let utility = &case.utility.rows()[branch.action][y];
                    let paid = [
                        -&loss * &width,
                        utility.clone(),
                        utility + &delta * (Exact::one() - &loss),
                        (unit_loss(&branch.law, y) - &loss) * &width,
                        -&loss * &width / &branch.weight,
                    ];
                    for (sum, paid) in sums.iter_mut().zip(paid) {
                        *sum += &branch.weight * &mass * paid;
                    }
                }
            }
            for (objective, sum) in objectives.iter().zip(sums) {
                if objective.value(report, &joint)? != sum {
                    return Ok(Some(false));
                }
            }
        }
    }
    Ok(Some(true))
}

/// Its optima maximise the utility by construction, so what remains is that no action has more.
pub fn utility_is_proper<L: Scored>(case: &Case<L>) -> Verdict {
    let contest = case.by_utility(case.serving())?;
    let worth =
        |(law, row): (&L, &Vec<Exact>)| law.masses().zip(row).map(|(p, u)| p * u).sum::<Exact>();
    let most = case
        .truth
        .laws()
        .iter()
        .zip(case.utility.rows())
        .map(worth)
        .max();
    Ok(Some(
        contest.is_proper() && Some(&contest.values[0]) == most.as_ref(),
    ))
}

pub fn utility_is_strict<L: Scored>(case: &Case<L>) -> Verdict {
    case.by_utility(case.serving())?
        .is_observationally_strict()
        .map(Some)
}

pub fn utility_serving_another<L: Scored>(case: &Case<L>) -> Verdict {
    let reversed = |row: &Vec<Exact>| row.iter().rev().cloned().collect();
    let another = Payoffs::new(case.utility.rows().iter().map(reversed).collect())?;
    let model = Model::new(MaxUtility(another), case.truth.clone());
    Ok(Some(case.by_utility(model)?.is_proper()))
}

fn theorem_4<L: Scored>(case: &Case<L>, gaps: Exact) -> Verdict {
    let holds = |contest: Contest<L>| {
        Ok(contest.is_proper()
            && contest.is_observationally_strict()?
            && contest.is_compatible()?)
    };
    case.by_both(gaps)?.map(holds).transpose()
}

pub fn small_delta<L: Scored>(case: &Case<L>) -> Verdict {
    theorem_4(case, Exact::ratio(99, 100))
}

pub fn large_delta<L: Scored>(case: &Case<L>) -> Verdict {
    theorem_4(case, Exact::integer(20))
}

pub fn divergence_is_proper<L: Scored>(case: &Case<L>) -> Verdict {
    // The outcome meets the forecast halfway, so the truth is still correct.
    let truth = case.truth.clone();
    let halfway = move |action: usize, forecast: &Conditional<L>| {
        let masses = truth
            .given(action)?
            .masses()
            .zip(forecast.given(action)?.masses());
        L::from_masses(masses.map(|(p, f)| (p + f) / Exact::integer(2)).collect())
    };
    for model in [
        case.serving(),
        Model::new(MaxUtility(case.utility.clone()), halfway),
    ] {
        let contest = case.by_divergence(model)?;
        let mut holds = contest.is_proper() && contest.correctness(0)?.is_correct();
        for (index, value) in contest.values.iter().enumerate() {
            holds &= value.is_zero() == contest.correctness(index)?.observational;
        }
        if !holds {
            return Ok(Some(false));
        }
    }
    Ok(Some(true))
}

pub fn divergence_exploring<L: Scored>(case: &Case<L>) -> Verdict {
    case.by_divergence(case.exploring()?)?.is_strict().map(Some)
}

pub fn divergence_is_strict<L: Scored>(case: &Case<L>) -> Verdict {
    case.by_divergence(case.serving())?.is_strict().map(Some)
}

pub fn improper_divergence<L: Scored>(case: &Case<L>) -> Verdict {
    struct Linear;
    impl<L: Finite> Rule<L> for Linear {
        fn score(&self, forecast: &L, outcome: &L::Outcome) -> perf_scoring::Result<L::Real> {
            Ok(forecast.mass(outcome)?)
        }
    }
    Ok(Some(
        case.contest(case.serving(), &Divergence(Linear))?
            .is_proper(),
    ))
}

pub fn nothing_correct<L: Scored>(case: &Case<L>) -> Verdict {
    let (actions, classes) = (case.truth.laws().len(), case.utility.rows()[0].len());
    let spiteful = move |action: usize, forecast: &Conditional<L>| {
        let expects_first = forecast.given(action)?.masses().next() > Some(Exact::ratio(1, 2));
        sure(usize::from(expects_first), classes)
    };
    let uniform = Fixed::new(vec![Exact::ratio(1, actions as i64); actions])?;
    case.by_divergence(Model::new(uniform, spiteful))?
        .is_observationally_strict()
        .map(Some)
}

pub fn propensity_exploring<L: Scored>(case: &Case<L>) -> Verdict {
    case.by_propensity(case.exploring()?)?.is_strict().map(Some)
}

pub fn propensity_is_proper<L: Scored>(case: &Case<L>) -> Verdict {
    Ok(Some(case.by_propensity(case.serving())?.is_proper()))
}

pub fn strict_is_compatible<L: Scored>(case: &Case<L>) -> Verdict {
    let [classical, ..] = L::objectives(&case.utility, Exact::one())?;
    let model = case.exploring()?;
    let mut verdict = None;
    for contest in [
        case.contest(model.clone(), &*classical)?,
        case.by_divergence(model)?,
    ] {
        if contest.is_strict()? {
            verdict = Some(verdict != Some(false) && contest.is_compatible()?);
        }
    }
    Ok(verdict)
}

/// Takes a report that leads to the truth's action, is right about it, and is wrong elsewhere.
pub fn untaken_is_unseen<L: Scored>(case: &Case<L>) -> Verdict {
    let model = case.serving();
    let honest = model.intervene(&case.truth)?;
    for report in &case.reports {
        let correctness = model.correctness(report)?;
        if correctness.observational
            && !correctness.counterfactual
            && model.intervene(report)? == honest
        {
            let mut ties = true;
            for objective in L::objectives(&case.utility, Exact::one())? {
                ties &= objective.value_in(&model, report)?
                    == objective.value_in(&model, &case.truth)?;
            }
            return Ok(Some(ties));
        }
    }
    Ok(None)
}

pub fn optima_are_equal<L: Scored>(case: &Case<L>) -> Verdict {
    let most_useful = case.by_utility(case.serving())?.optima();
    Ok(case
        .by_both(Exact::ratio(1, 2))?
        .map(|contest| contest.optima() == most_useful))
}

pub fn divergence_is_compatible<L: Scored>(case: &Case<L>) -> Verdict {
    case.by_divergence(case.serving())?
        .is_compatible()
        .map(Some)
}
