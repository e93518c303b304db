//! The loop on a replayed trial.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use perf_scoring::rule::{Brier, Log as LogScore};
use perf_train::environment::Replay;
use perf_train::family::{Encoded, Logistic, Logit, Slopes};
use perf_train::{Data, Member, Risk, Trainer};

use super::cross_fit::{CrossFitting, Method};
use super::decision::Policy;
use super::draws::Slots;
use super::forecasts::{Cases, Forecasts};
use super::{Decision, Error, Findings, Learner, Loop, Optimum, Options, Round, log_odds};
use crate::fit::sample::Sample;
use crate::fit::{self, Feature, MAX_FOLDS};
use crate::log::{self, Kind, Log};
use crate::table::Input;

/// The most rows that counts may add up to, or that a round of a model may draw.
pub const MAX_TRIAL_ROWS: usize = 10_000_000;

/// The most rows times actions in a trial whose rows each get forecasts of their own.
pub const MAX_TRIAL_FORECASTS: usize = 50_000_000;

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
    /// Whether the built-in conditional model has separate or shared slopes.
    pub slopes: Slopes,
    /// The built-in model's ridge penalty.
    pub ridge: f64,
    /// Forecast each row from models of the other folds, of so many; 1 holds nothing out.
    /// By default that is 5 with features, and 1 without.
    pub cross_fit: Option<usize>,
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
            slopes: Slopes::Separate,
            ridge: 0.0,
            cross_fit: None,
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
    let (sample, warnings) = read(input, options)?;
    let policy = Policy::new(options, &sample.action_names)?;
    let is_own = options.learner.is_some() || policy.is_custom();
    let fold_count = (options.cross_fit).unwrap_or(if sample.features.is_empty() { 1 } else { 5 });
    let (rows, actions) = (sample.rows(), sample.action_names.len());
    if (is_own || !sample.features.is_empty()) && rows.saturating_mul(actions) > MAX_TRIAL_FORECASTS
    {
        return Err(Error::TooManyForecasts { rows, actions });
    }

    let mut terms = Array2::zeros((rows, usize::from(is_own)));
    if is_own && !Feature::term_names(&sample.features).is_empty() {
        terms = family(&sample, Slopes::Marginal).terms(sample.matrix())?;
    }
    let mut trial = sample.data()?;
    if options.learner.is_some() {
        trial = trial.with_features(terms.view())?;
    }
    let folds = sample.folds(fold_count, options.retraining.seed)?;
    let row_numbers = Array2::from_shape_fn((rows, 1), |(row, _)| row as f64);
    let is_weighted = options.retraining.reweight || trial.weights().is_some();
    let job = Job {
        options,
        sample: &sample,
        cases: Cases::new(trial.features(), &folds, fold_count, is_own),
        trial: &trial,
        numbered: trial.view().with_features(row_numbers)?,
        slots: Slots::new(&trial, &folds, fold_count, is_weighted),
        policy: &policy,
        terms: terms.view(),
        folds,
    };
    let (marginal, conditional) = match is_own {
        true => (Ok(job.run(Slopes::Marginal)?), job.run(options.slopes)),
        false => rayon::join(|| job.run(Slopes::Marginal), || job.run(options.slopes)),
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
        cross_fit: fold_count,
        marginal: marginal?,
        conditional: conditional?,
        warnings,
    };
    Ok(findings.with_warnings())
}

/// The trial with one row for each unit, and what the user should know of it.
fn read(input: &Input, options: &TrialOptions) -> Result<(Sample, Vec<String>), Error> {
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
    Ok((sample, warnings))
}

fn family(sample: &Sample, slopes: Slopes) -> Encoded<Logit> {
    Logistic::new(slopes).with_levels(Feature::level_counts(&sample.features))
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
                own && self.slopes == Slopes::Shared,
                "--slopes",
                "the built-in model",
            ),
            (
                self.slopes == Slopes::Marginal,
                "the conditional loop",
                "--slopes separate or shared",
            ),
        ])?;
        fit::Error::unless_at_least_0("--ridge", self.ridge)?;
        let folds = self.cross_fit.unwrap_or(1);
        fit::Error::unless(
            (1..=MAX_FOLDS).contains(&folds),
            "--cross-fit",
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
    /// The rows, with the features that the model in use takes.
    trial: &'a Data<'a>,
    /// The rows, with their number as the one feature.
    numbered: Data<'a>,
    slots: Slots,
    folds: Vec<u8>,
    cases: Cases,
}

impl Job<'_> {
    fn run(&self, slopes: Slopes) -> Result<Loop, Error> {
        let (sample, retraining) = (self.sample, &self.options.retraining);
        let world = Replay::with_chances(
            self.numbered.view(),
            |forecasts: &Forecasts<'_>, _, chances| {
                (self.policy).set_chances(forecasts, &sample.actions, self.terms, chances)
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
                |shifts| Ok(run.last.shifted(shifts)),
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

    fn learner_and_start(
        &self,
        slopes: Slopes,
    ) -> Result<(CrossFitting<'_>, Forecasts<'_>), Error> {
        let (options, names) = (self.options, &self.sample.action_names);
        let marginal = slopes == Slopes::Marginal;
        let first = options.retraining.first_forecast(names, marginal)?;
        let table = Array2::from_shape_fn((self.cases.len(), names.len()), |(_, action)| {
            first[action % first.len()]
        });
        let (method, members) = match options.learner.as_deref() {
            Some(learner) => (Method::Own { learner, marginal }, Vec::new()),
            None => {
                let blank = Member::start(family(self.sample, slopes), self.trial.shape())?;
                let mut theta = blank.theta().to_vec();
                for (intercept, &p) in theta.iter_mut().zip(&first) {
                    *intercept = log_odds(p);
                }
                let method = Method::BuiltIn {
                    trainer: Trainer::new(blank.family().clone(), LogScore).ridge(options.ridge),
                    step: options.retraining.step,
                    slots: &self.slots,
                };
                (
                    method,
                    vec![blank.with_theta(theta)?; self.cases.folds.len()],
                )
            }
        };
        let learner = CrossFitting {
            method,
            trial: self.trial,
            folds: &self.folds,
            reference: options.retraining.reference(names.len()),
            draws: Default::default(),
        };
        let start = Forecasts {
            cases: &self.cases,
            table: Arc::new(table),
            members,
        };
        Ok((learner, start))
    }
}
