//! What a fit found, and what it could not.

use std::collections::BTreeMap;
use std::path::PathBuf;

use perf_train::family::{Note, Stop};
use serde::Serialize;

use super::sample::Sample;
use super::train::Trained;
use super::{Model, Predictions};
use crate::log::{Accounting, Kind};
use crate::suggest::{list, quote};

/// What a fit found, and what it could not.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// The first of the log's sources.
    pub source: String,
    /// Whether the coefficients minimise the loss.
    pub converged: bool,
    /// Why the solver stopped.
    pub stop: Stop,
    /// How many steps it took.
    pub iterations: usize,
    /// The mean loss on the rows of identified actions, without the penalty.
    pub loss: f64,
    /// The loss on rows that were held out, if asked for.
    pub cross_fit: Option<CrossFit>,
    /// What became of every row.
    pub rows: Accounting,
    /// Each action, in the model's order.
    pub actions: Vec<ActionSummary>,
    /// The actions with too few rows for a forecast. Their rows were not fitted to.
    pub unidentified_actions: Vec<String>,
    /// The effective rows that an action needed.
    pub needed_rows: f64,
    /// What the fit had to work around, each as a sentence.
    pub warnings: Vec<String>,
    /// The model.
    pub model: Model,
    /// The forecasts that were written.
    pub predictions: Option<Predictions>,
    /// The arguments with which `audit` reads such forecasts.
    pub audit_arguments: Vec<String>,
    /// Where the model was saved.
    pub saved: Option<PathBuf>,
}

/// The rows of one action.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ActionSummary {
    /// Its label.
    pub action: String,
    /// Its usable rows.
    pub rows: u64,
    /// The number of equally weighted rows that would tell as much.
    pub effective_rows: f64,
    /// Their weighted mean outcome, unless it is categorical or there are none.
    pub observed: Option<f64>,
}

/// How models fitted without a fold did on it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CrossFit {
    /// The number of folds.
    pub folds: usize,
    /// The mean loss on the held-out rows that got a forecast, if any did.
    pub loss: Option<f64>,
    /// How many did.
    pub rows: u64,
    /// Whether every fold's fit converged.
    pub converged: bool,
}

impl Findings {
    pub(super) fn new(sample: Sample, trained: Trained) -> Self {
        let unidentified = trained
            .model
            .actions
            .iter()
            .filter(|action| action.outputs.is_none());
        Self {
            converged: trained.stop == Stop::Converged,
            stop: trained.stop,
            iterations: trained.iterations,
            loss: trained.loss,
            cross_fit: None,
            actions: summaries(&sample, &trained),
            unidentified_actions: unidentified.map(|action| action.name.clone()).collect(),
            needed_rows: trained.needed_rows,
            warnings: warnings(&trained),
            model: trained.model,
            predictions: None,
            audit_arguments: Vec::new(),
            saved: None,
            source: sample.file,
            rows: sample.accounting,
        }
    }
}

fn summaries(sample: &Sample, trained: &Trained) -> Vec<ActionSummary> {
    let mut sums = vec![[0.0; 3]; sample.action_names.len()];
    for (row, (&action, outcome)) in sample.actions.iter().zip(&sample.outcomes).enumerate() {
        let count = sample.counts.get(row).copied().unwrap_or(1.0);
        let weight = count * sample.weights.get(row).copied().unwrap_or(1.0);
        let [rows, total, sum] = sums[action];
        sums[action] = [rows + count, total + weight, sum + weight * outcome];
    }
    let summary = |(action, [rows, total, sum]): (usize, [f64; 3])| ActionSummary {
        action: sample.action_names[action].clone(),
        rows: rows as u64,
        effective_rows: trained.effective_rows[action],
        observed: (rows > 0.0 && trained.model.kind != Kind::Categorical).then(|| sum / total),
    };
    sums.into_iter().enumerate().map(summary).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Trouble {
    Overconfident,
    NoSpread,
    Outlier,
    NeverVaries,
    Separating,
    Unseen,
    Constant,
    Collinear,
}

/// One sentence for each kind of trouble in each action.
fn warnings(trained: &Trained) -> Vec<String> {
    let (model, terms) = (&trained.model, trained.model.term_names());
    let mut troubles: BTreeMap<(Trouble, Option<usize>), Vec<String>> = BTreeMap::new();
    for (index, action) in model
        .actions
        .iter()
        .enumerate()
        .filter(|(_, action)| !action.unseen_levels.is_empty())
    {
        let levels = action
            .unseen_levels
            .iter()
            .map(|&(feature, level)| model.features[feature].level_name(level));
        troubles.insert((Trouble::Unseen, Some(index)), levels.collect());
    }
    for note in &trained.notes {
        let (trouble, action, term) = match *note {
            Note::Separating {
                action,
                feature: None,
            } => {
                let name = action.map(|action| model.actions[action].name.clone());
                troubles
                    .entry((Trouble::NeverVaries, None))
                    .or_default()
                    .extend(name);
                continue;
            }
            Note::Separating { action, feature } => (Trouble::Separating, action, feature),
            Note::Constant { action, feature } => (Trouble::Constant, action, Some(feature)),
            Note::Collinear { action, feature } => (Trouble::Collinear, action, Some(feature)),
            Note::Outlier { action, feature } => (Trouble::Outlier, action, Some(feature)),
            Note::NoSpread { action } => (Trouble::NoSpread, action, None),
            Note::Overconfident { action } => (Trouble::Overconfident, action, None),
            Note::EmptyCell { .. } => continue,
        };
        let name = term.map(|term| terms[term].clone());
        let unseen = troubles.get(&(Trouble::Unseen, action));
        if !name
            .as_ref()
            .zip(unseen)
            .is_some_and(|(name, unseen)| unseen.contains(name))
        {
            troubles.entry((trouble, action)).or_default().extend(name);
        }
    }
    let sentence = |((trouble, action), names): ((Trouble, Option<usize>), Vec<String>)| {
        let rows = action.map_or("the rows".into(), |action| {
            format!("the rows of action {}", quote(&model.actions[action].name))
        });
        let after = if names.is_empty() {
            ""
        } else {
            " after these actions: "
        };
        let names = list(&names);
        match trouble {
            Trouble::Overconfident if model.kind == Kind::Normal => format!(
                "In {rows}, the CRPS is least with no spread: most of an action's outcomes lie exactly \
                 on its mean, though others miss it. They were fitted by the log loss instead."
            ),
            Trouble::Overconfident => format!(
                "In {rows}, the Brier loss keeps falling as forecasts harden to 0 or 1, though some \
                 are then wrong. They were fitted by the log loss instead{}.",
                if model.ridge > 0.0 {
                    ""
                } else {
                    "; --ridge holds the slopes finite"
                }
            ),
            Trouble::NoSpread => format!(
                "The outcome is constant in {rows}, or a function of the features to six digits, so \
                 the standard deviation is all but 0."
            ),
            Trouble::Outlier => format!(
                "Some of {rows} are over a million times as far from the median as is usual, in \
                 {names}. If that value is a code for missing, make it blank."
            ),
            Trouble::NeverVaries => format!(
                "An outcome never occurs{after}{names}. A weak prior keeps its forecast above 0."
            ),
            Trouble::Separating => format!(
                "Separation: some of {rows} are predicted perfectly by {names}, so no finite slope is best. \
                 A weak prior holds it finite; --ridge would too."
            ),
            Trouble::Unseen => format!("No forecast where {rows} never have the level: {names}."),
            Trouble::Constant => format!("Constant in {rows}, so the slope is 0: {names}."),
            Trouble::Collinear => {
                format!("Collinear with earlier features in {rows}, so the slope is 0: {names}.")
            }
        }
    };
    troubles.into_iter().map(sentence).collect()
}
