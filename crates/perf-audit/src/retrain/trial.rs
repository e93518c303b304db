//! The loop on a replayed trial.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use perf_models::law::Bernoulli;
use perf_scoring::rule::{Brier, Log as LogScore};
use perf_train::environment::Replay;
use perf_train::family::{Logistic, Slopes};
use perf_train::{Member, Risk, Shape, Trainer};

use super::decision::Policy;
use super::learner::{CrossFitting, Forecasts, Method};
use super::{Decision, Error, Findings, Learner, Loop, Optimum, Options, Round, log_odds};
use crate::fit::sample::Sample;
use crate::fit::{self, Feature, MAX_FOLDS};
use crate::log::{self, Kind, Log};
use crate::table::Input;

/// The most rows that counts may add up to, or that a round of a model may draw.
pub const MAX_TRIAL_ROWS: usize = 10_000_000;

/// How to replay a trial. Each field is the command's option of the same name.
#[derive(Debug, Clone)]
pub struct TrialOptions {
    /// The columns of action and binary outcome, with any counts, weights, propensities and clusters.
    pub log: log::Options,
    /// The columns to condition on. One that holds text is categorical.
    pub features: Vec<String>,
    /// More such columns, which are categorical even if they hold numbers.
    pub categorical: Vec<String>,
    /// How a forecast becomes an action.
    pub decision: Decision,
    /// The share of actions that are picked uniformly instead.
    pub explore: f64,
    /// What an event is worth. Without it, that is 1 for [`Decision::Highest`], and −1 for
    /// [`Decision::Lowest`] and [`Decision::Threshold`].
    pub value: Option<f64>,
    /// What some actions cost. The others are free.
    pub cost: Vec<(String, f64)>,
    /// The model to retrain, in place of the built-in logistic one.
    pub learner: Option<Arc<dyn Learner>>,
    /// Give the built-in conditional model one set of slopes for all actions.
    pub shared_slopes: bool,
    /// The built-in model's ridge penalty.
    pub ridge: f64,
    /// Forecast each row from models of the other folds, of so many; 1 holds nothing out.
    /// By default that is 5 with features, and 1 without.
    pub folds: Option<usize>,
    /// Also search for the shifts of each action's log odds that minimise the performative risk.
    pub optimum: bool,
    /// The loop.
    pub retraining: Options,
}

impl Default for TrialOptions {
    fn default() -> Self {
        Self {
            log: log::Options::default(),
            features: Vec::new(),
            categorical: Vec::new(),
            decision: Decision::default(),
            explore: 0.1,
            value: None,
            cost: Vec::new(),
            learner: None,
            shared_slopes: false,
            ridge: 0.0,
            folds: None,
            optimum: false,
            retraining: Options::default(),
        }
    }
}

/// Replays a randomised trial under a decision rule, retraining after each round.
///
/// Each round keeps the rows that the rule could have produced: see
/// [`Replay`](perf_train::environment::Replay). Your own learner and rule are called on this thread.
pub fn trial(input: &Input, options: &TrialOptions) -> Result<Findings, Error> {
    options.check()?;
    let mut log = Log::open(input, &options.log)?;
    let mut sample = Sample::read(
        &mut log,
        &options.log,
        &options.features,
        &options.categorical,
        false,
    )?;
    let mut warnings = Vec::new();
    let dropped = sample.drop_actions_without_rows();
    if !dropped.is_empty() {
        warnings.push(format!(
            "No usable row has {}, so the replay leaves it out.",
            crate::suggest::list(&dropped)
        ));
    }
    if let [action] = &sample.action_names[..] {
        return Err(Error::OneAction {
            action: action.clone(),
        });
    }
    if !sample.counts.is_empty() {
        if sample.accounting.used > MAX_TRIAL_ROWS as u64 {
            return Err(Error::TooManyRows {
                found: sample.accounting.used,
            });
        }
        sample.repeat_counted_rows();
    }
    if sample.propensities.is_empty() {
        warnings.push(
            "The replay assumes that every row had the same chance of each action, as in a randomised trial. \
             If the chances varied, pass --propensity."
                .into(),
        );
    }

    let policy = Policy::new(options, &sample.action_names)?;
    let fold_count = options
        .folds
        .unwrap_or(if sample.features.is_empty() { 1 } else { 5 });
    let mut terms = Array2::zeros((sample.rows(), 1));
    if options.learner.is_some() || policy.is_custom() {
        let family =
            Logistic::new(Slopes::Marginal).with_levels(Feature::level_counts(&sample.features));
        terms = Some(family.terms(sample.matrix())?)
            .filter(|terms| terms.ncols() > 0)
            .unwrap_or(terms);
    }
    let folds = sample.folds(fold_count, options.retraining.seed)?;
    let job = Job {
        options,
        sample: &sample,
        policy: &policy,
        terms: terms.view(),
        folds: &folds,
        fold_count,
    };
    let Options {
        history,
        step,
        reweight,
        ..
    } = options.retraining;
    let findings = Findings {
        source: sample.file.clone(),
        rows: Some(sample.accounting.clone()),
        sampled: true,
        actions: sample.action_names.clone(),
        forecast_names: sample.action_names.clone(),
        rule: policy.words.clone(),
        explore: options.explore,
        utility: policy.utility_words(),
        history,
        step,
        reweight,
        folds: fold_count,
        marginal: job.run(Slopes::Marginal)?,
        conditional: job.run(if options.shared_slopes {
            Slopes::Shared
        } else {
            Slopes::Separate
        })?,
        warnings,
    };
    Ok(findings.with_warnings())
}

impl TrialOptions {
    fn check(&self) -> Result<(), fit::Error> {
        self.retraining.check()?;
        let own = self.learner.is_some();
        fit::Error::first_unmet([
            (
                self.log.kind != Kind::Binary,
                "a replayed trial",
                "a binary outcome",
            ),
            (
                own && self.retraining.step.is_some(),
                "--step",
                "the built-in model",
            ),
            (own && self.ridge != 0.0, "--ridge", "the built-in model"),
            (
                own && self.shared_slopes,
                "--shared-slopes",
                "the built-in model",
            ),
        ])?;
        fit::Error::unless_at_least_0("--ridge", self.ridge)?;
        let folds = self.folds.unwrap_or(1);
        fit::Error::unless(
            (1..=MAX_FOLDS).contains(&folds),
            "--folds",
            folds as f64,
            "from 1 to 100",
        )
    }
}

struct Job<'a> {
    options: &'a TrialOptions,
    sample: &'a Sample,
    policy: &'a Policy<'a>,
    /// The features as the user's learner and rule get them.
    terms: ArrayView2<'a, f64>,
    folds: &'a [u8],
    fold_count: usize,
}

impl Job<'_> {
    fn run(&self, slopes: Slopes) -> Result<Loop, Error> {
        let (sample, retraining) = (self.sample, &self.options.retraining);
        let row_numbers = Array2::from_shape_fn((sample.rows(), 1), |(row, _)| row as f64);
        let world = Replay::deciding(
            sample.data()?.with_features(row_numbers)?,
            |laws: ArrayView2<'_, Bernoulli>, _| {
                self.policy
                    .chances(laws.map(Bernoulli::p).view(), self.terms)
            },
        );
        let mut looping = retraining.looping();
        if let Some(utility) = self.policy.utility() {
            looping = looping.utility(utility);
        }
        let (learner, start) = self.learner_and_start(slopes)?;
        let run = looping.run(&world, &learner, start)?;

        let mut optimum = None;
        if self.options.optimum {
            let shifts = vec![
                0.0;
                if slopes == Slopes::Marginal {
                    1
                } else {
                    sample.action_names.len()
                }
            ];
            let best = Risk::Loss(Brier).search(
                &world,
                &shifts,
                |shifts| Ok(shifted(&run.last, shifts)),
                retraining.seed,
            )?;
            optimum = Some(Optimum::new(
                &best,
                best.predictor.means(),
                &run.last.means(),
            ));
        }
        let round = |mut record: perf_train::Round| {
            let forecasts = record
                .parameters
                .drain(..sample.action_names.len())
                .collect();
            Round { forecasts, record }
        };
        Ok(Loop {
            ending: run.ending,
            rounds: run.rounds.into_iter().map(round).collect(),
            optimum,
        })
    }

    fn learner_and_start(&self, slopes: Slopes) -> Result<(CrossFitting<'_>, Forecasts), Error> {
        let Self {
            options, sample, ..
        } = *self;
        let (actions, marginal) = (sample.action_names.len(), slopes == Slopes::Marginal);
        let first = options
            .retraining
            .first_forecast(&sample.action_names, marginal)?;
        let table = Array2::from_shape_fn((sample.rows(), actions), |(_, action)| {
            first[action % first.len()]
        });
        let (method, features, members) = match options.learner.as_deref() {
            Some(learner) => (
                Method::Own { learner, marginal },
                self.terms.reborrow(),
                Vec::new(),
            ),
            None => {
                let family =
                    Logistic::new(slopes).with_levels(Feature::level_counts(&sample.features));
                let blank = Member::start(
                    family.clone(),
                    Shape {
                        actions,
                        features: sample.features.len(),
                    },
                )?;
                let mut theta = blank.theta().to_vec();
                theta
                    .iter_mut()
                    .zip(&first)
                    .for_each(|(intercept, &p)| *intercept = log_odds(p));
                let trainer = Trainer::new(family, LogScore).ridge(options.ridge);
                let method = Method::BuiltIn {
                    trainer,
                    step: options.retraining.step,
                };
                (
                    method,
                    sample.matrix(),
                    vec![blank.with_theta(theta)?; self.fold_count],
                )
            }
        };
        let reference = options.retraining.reference(actions);
        let learner = CrossFitting {
            method,
            features,
            folds: self.folds,
            fold_count: self.fold_count,
            reference,
        };
        Ok((
            learner,
            Forecasts {
                table: Arc::new(table),
                members,
            },
        ))
    }
}

/// The forecasts with each action's log odds moved, or all by the same.
fn shifted(forecasts: &Forecasts, shifts: &[f64]) -> Forecasts {
    let mut table = (*forecasts.table).clone();
    for (mut column, shift) in table.columns_mut().into_iter().zip(shifts.iter().cycle()) {
        let factor = shift.clamp(-30.0, 30.0).exp();
        column.mapv_inplace(|p| p * factor / (p * factor + (1.0 - p)));
    }
    Forecasts {
        table: Arc::new(table),
        members: Vec::new(),
    }
}
