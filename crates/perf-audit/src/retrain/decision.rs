//! How a forecast becomes an action in a replayed trial.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2};
use perf_models::{Error as Input, Field};

use super::forecasts::Forecasts;
use super::{Error, Failure, TrialOptions};
use crate::fit;
use crate::log::fold;
use crate::suggest::quote;

/// Labels of no treatment and of treatment, which need no `--treat` to tell apart.
const UNTREATED_AND_TREATED: [[&str; 2]; 4] =
    [["0", "1"], ["no", "yes"], ["n", "y"], ["false", "true"]];

/// How a forecast becomes an action. Ties go to the first action in sorted order.
#[derive(Clone, Debug, Default)]
pub enum Decision {
    /// Takes one action when the forecast for another is above a level, and else that other.
    Threshold {
        /// The level, from 0 to 1.
        level: f64,
        /// The action to take above it. It can be left out for 0 and 1, or no and yes.
        treat: Option<String>,
        /// The action whose forecast is watched. It can be left out when there are two.
        otherwise: Option<String>,
    },
    /// Takes the action under which the event is least likely.
    #[default]
    Lowest,
    /// Takes the action under which the event is most likely.
    Highest,
    /// Takes the action with the highest value × probability − cost.
    Utility,
    /// Your own rule.
    Custom(Arc<dyn Decide>),
}

/// Your own decision rule.
pub trait Decide: Send + Sync {
    /// The probability of each action (columns, named by `actions`) for each row, given its
    /// forecast for each action and its features. Exploration is added afterwards.
    ///
    /// The features are as a [`Learner`](super::Learner) gets them.
    fn decide(
        &self,
        actions: &[String],
        forecasts: ArrayView2<'_, f64>,
        features: ArrayView2<'_, f64>,
    ) -> Result<Array2<f64>, Failure>;
}

impl fmt::Debug for dyn Decide {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Decide")
    }
}

/// A [`Decision`] and a utility, matched to a trial's actions.
pub(super) struct Policy<'a> {
    choice: Choice<'a>,
    actions: &'a [String],
    explore: f64,
    /// `None` when nothing says whether the event is good or bad.
    value: Option<f64>,
    costs: Vec<f64>,
    pub words: String,
}

enum Choice<'a> {
    Threshold {
        level: f64,
        treat: usize,
        otherwise: usize,
    },
    /// The highest `value` × probability − cost.
    Best {
        value: f64,
        costs: Vec<f64>,
    },
    Custom(&'a dyn Decide),
}

impl<'a> Policy<'a> {
    pub fn new(options: &'a TrialOptions, actions: &'a [String]) -> Result<Self, Error> {
        let explore = options.explore;
        fit::Error::unless(
            (0.0..=1.0).contains(&explore),
            "--explore",
            explore,
            "from 0 to 1",
        )?;
        let finite =
            |option, value: f64| fit::Error::unless(value.is_finite(), option, value, "finite");
        finite("--value", options.value.unwrap_or(0.0))?;
        let mut costs = vec![0.0; actions.len()];
        for (name, cost) in &options.cost {
            finite("--cost", *cost)?;
            costs[find("--cost", name, actions)?] = *cost;
        }
        fit::Error::first_unmet([
            (
                matches!(options.decision, Decision::Utility) && options.value.is_none(),
                "--choose utility",
                "--value",
            ),
            (
                !options.cost.is_empty() && options.value.is_none(),
                "--cost",
                "--value",
            ),
        ])?;
        let best = |value| Choice::Best {
            value,
            costs: vec![0.0; actions.len()],
        };
        let (choice, implied, words) = match &options.decision {
            Decision::Threshold {
                level,
                treat,
                otherwise,
            } => {
                fit::Error::unless(
                    (0.0..=1.0).contains(level),
                    "--threshold",
                    *level,
                    "from 0 to 1",
                )?;
                let (treat, otherwise) =
                    threshold_actions(treat.as_deref(), otherwise.as_deref(), actions)?;
                let (above, below) = (quote(&actions[treat]), quote(&actions[otherwise]));
                let words = format!(
                    "take {above} when the forecast for {below} is above {level}, and else {below}"
                );
                (
                    Choice::Threshold {
                        level: *level,
                        treat,
                        otherwise,
                    },
                    Some(-1.0),
                    words,
                )
            }
            Decision::Lowest => (
                best(-1.0),
                Some(-1.0),
                "take the action with the lowest forecast".into(),
            ),
            Decision::Highest => (
                best(1.0),
                Some(1.0),
                "take the action with the highest forecast".into(),
            ),
            Decision::Utility => {
                let choice = Choice::Best {
                    value: options.value.unwrap_or(0.0),
                    costs: costs.clone(),
                };
                (
                    choice,
                    None,
                    "take the action with the highest forecast utility".into(),
                )
            }
            Decision::Custom(rule) => (
                Choice::Custom(&**rule),
                None,
                "follow the rule given".into(),
            ),
        };
        Ok(Self {
            choice,
            actions,
            explore,
            value: options.value.or(implied),
            costs,
            words,
        })
    }

    pub fn is_custom(&self) -> bool {
        matches!(self.choice, Choice::Custom(_))
    }

    /// Sets the probability that each row gets the action that it got in the trial.
    pub fn set_chances(
        &self,
        forecasts: &Forecasts<'_>,
        taken: &[usize],
        features: ArrayView2<'_, f64>,
        of_rows: &mut [f64],
    ) -> perf_train::Result<()> {
        let (table, actions) = (&forecasts.table, self.actions.len());
        let rows = forecasts.cases.of_row.iter().zip(taken).zip(of_rows);
        let uniform = self.explore / actions as f64;
        let explored = |chance: f64| (1.0 - self.explore) * chance + uniform;
        let chosen: Vec<usize> = match &self.choice {
            Choice::Custom(rule) => {
                let chances = rule.decide(self.actions, table.view(), features)?;
                let chances = chances.as_standard_layout();
                check_chances(chances.view(), table.dim())?;
                rows.for_each(|((&case, &action), slot)| *slot = explored(chances[[case, action]]));
                return Ok(());
            }
            &Choice::Threshold {
                level,
                treat,
                otherwise,
            } => {
                let choose = |&p: &f64| [otherwise, treat][usize::from(p > level)];
                table.column(otherwise).iter().map(choose).collect()
            }
            Choice::Best { value, costs } => {
                let choose = |p: ArrayView1<'_, f64>| {
                    let worth = p.iter().zip(costs).map(|(p, cost)| value * p - cost);
                    let better = |best: (usize, f64), next: (usize, f64)| {
                        if next.1 > best.1 { next } else { best }
                    };
                    worth
                        .enumerate()
                        .reduce(better)
                        .map_or(0, |(action, _)| action)
                };
                table.rows().into_iter().map(choose).collect()
            }
        };
        rows.for_each(|((&case, &action), slot)| {
            *slot = explored(f64::from(chosen[case] == action))
        });
        Ok(())
    }

    pub fn utility(&self) -> Option<impl Fn(usize, f64) -> f64> {
        self.value
            .map(|value| move |action: usize, outcome: f64| value * outcome - self.costs[action])
    }

    pub fn utility_words(&self) -> Option<String> {
        let costs = if self.costs.iter().any(|&cost| cost != 0.0) {
            ", less the cost of the action"
        } else {
            ""
        };
        self.value
            .map(|value| format!("{value} for each event{costs}"))
    }
}

/// Comes before exploration, which would hide a negative or missing probability.
fn check_chances(
    chances: ArrayView2<'_, f64>,
    (rows, actions): (usize, usize),
) -> Result<(), Input> {
    Input::unless_length("rows decided", chances.nrows(), rows)?;
    Input::unless_length("actions of the policy", chances.ncols(), actions)?;
    for (row, chances) in chances.rows().into_iter().enumerate() {
        f64::check_distribution(
            chances.as_slice().unwrap_or_default(),
            "action probabilities",
        )
        .map_err(|error| error.at("row", row))?;
    }
    Ok(())
}

fn threshold_actions(
    treat: Option<&str>,
    otherwise: Option<&str>,
    actions: &[String],
) -> Result<(usize, usize), Error> {
    let treat = treat
        .map(|name| find("--treat", name, actions))
        .transpose()?;
    let otherwise = otherwise
        .map(|name| find("--otherwise", name, actions))
        .transpose()?;
    let which = |option, when| Error::WhichAction {
        option,
        when,
        actions: actions.to_vec(),
    };
    let is_plain = || {
        UNTREATED_AND_TREATED
            .iter()
            .any(|pair| actions.iter().map(|action| fold(action)).eq(*pair))
    };
    match (treat, otherwise, actions.len()) {
        (Some(treat), Some(otherwise), _) if treat != otherwise => Ok((treat, otherwise)),
        (Some(treat), None, 2) => Ok((treat, 1 - treat)),
        (None, Some(otherwise), 2) => Ok((1 - otherwise, otherwise)),
        (None, None, 2) if is_plain() => Ok((1, 0)),
        (None, ..) => Err(which("--treat", "above the threshold")),
        _ => Err(which("--otherwise", "instead, at or below the threshold")),
    }
}

fn find(option: &'static str, name: &str, actions: &[String]) -> Result<usize, Error> {
    (actions.iter().position(|action| action == name))
        .or_else(|| {
            actions
                .iter()
                .position(|action| fold(action) == fold(name.trim()))
        })
        .ok_or_else(|| Error::UnknownAction {
            option,
            name: name.to_owned(),
            actions: actions.to_vec(),
        })
}
