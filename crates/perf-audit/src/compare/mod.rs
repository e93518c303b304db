//! Two forecasters side by side, on one log or on separate logs.
//!
//! | Logs | Accuracy | Decisions |
//! |---|---|---|
//! | One | the paired difference of losses | each forecast's rule, valued from the propensities |
//! | Separate | the divergences, each on its own finest cells | the realised utilities |
//!
//! ```
//! use perf_audit::compare::{Options, Side, compare};
//! use perf_audit::{log, table::Input};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("log.csv");
//! std::fs::write(&path, "arm,died,old,new,n\nwait,1,0.5,0.25,250\nwait,0,0.5,0.25,750\n")?;
//! let mut options = Options::default();
//! options.audit.log = log::Options {
//!     action: "arm".into(),
//!     outcome: vec!["died".into()],
//!     forecast: Some("old".into()),
//!     versus: Some("new".into()),
//!     count: Some("n".into()),
//!     ..log::Options::default()
//! };
//! let findings = compare(&Input::files([&path]), &options)?;
//! assert_eq!(findings.divergence.difference.unwrap().estimate, 0.0625);
//! assert_eq!(findings.divergence.favours, Some(Side::Second));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod difficulty;
mod findings;
mod loss;
mod rules;
mod sharpness;

pub use findings::{Disagreement, Findings, Forecaster, LogFindings, Measure, NoUtility, Side};
pub use perf_scoring::decision::Standing;
pub use sharpness::Sharpness;

use std::collections::BTreeSet;
use std::path::Path;

use perf_scoring::decision::Interval;

use crate::audit::{self, Audit, Which};
use crate::decisions::{self, Payoff};
use crate::log::{self, Log, Shape};
use crate::suggest::list;
use crate::table::{Input, Source};
use difficulty::Difficulty;
use loss::Losses;
use rules::Rules;

/// What to compare.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How to audit each forecaster. The `versus` fields of its `log` name the second forecast.
    pub audit: audit::Options,
    /// The second forecaster's own log. Its columns are the first's, but for any `versus` field.
    pub versus_log: Option<Input>,
}

/// Why two forecasters could not be compared.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A forecaster cannot be audited.
    #[error(transparent)]
    Audit(audit::Error),
    /// There is only one forecaster.
    #[error("name the second forecaster: --versus on the same log, or --versus-log for its own")]
    NoRival,
    /// Separate logs forecast different classes.
    #[error(
        "the first log's classes are {}, but the second's are {}",
        list(first),
        list(second)
    )]
    Classes {
        /// Those of the first log.
        first: Vec<String>,
        /// Those of the second.
        second: Vec<String>,
    },
}

impl<E: Into<audit::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Audit(error.into())
    }
}

/// Reads each log once, audits both forecasters, and compares them by the tests that are valid.
pub fn compare(input: &Input, options: &Options) -> Result<Findings, Error> {
    match &options.versus_log {
        Some(second) => separate_logs([input, second], &options.audit),
        None if !options.audit.log.has_versus() => Err(Error::NoRival),
        None => one_log(input, &options.audit),
    }
}

fn one_log(input: &Input, options: &audit::Options) -> Result<Findings, Error> {
    let log = Log::open_keeping_blank_propensities(input, &options.log)?;
    let shape = log.shape();
    // What the log says of its own decisions does not need saying twice.
    let mut accuracy_only = options.clone();
    accuracy_only.decisions = decisions::Options::default();
    (
        accuracy_only.log.propensity,
        accuracy_only.log.version_column,
    ) = (None, None);
    let mut first = Audit::new(options, shape, Which::Forecast)?;
    let mut second = Audit::new(&accuracy_only, shape, Which::Versus)?;
    let mut losses = Losses::new(shape);
    let payoff = Payoff::new(&options.decisions, &options.log, shape)?;
    let mut rules = payoff.map(|payoff| Rules::new(payoff, shape));
    let accounting = log.read(|rows| -> Result<(), Error> {
        first.observe(rows)?;
        second.observe(rows)?;
        losses.observe(rows)?;
        Ok(rules.as_mut().map_or(Ok(()), |rules| rules.observe(rows))?)
    })?;
    if let Some(rules) = &rules {
        rules.payoffs[0].check_costs(&accounting.names.actions)?;
    }
    let audits = [
        first.finish(accounting.clone())?,
        second.finish(accounting)?,
    ];
    let (used, overlap) = (audits[0].rows.used, audits[0].decisions.overlap.as_ref());
    let standing = match &rules {
        None => Err(NoUtility::NoValue),
        Some(_) if used == 0 => Err(NoUtility::NoRows),
        Some(_) if overlap.is_none_or(|overlap| overlap.blank_propensities == used) => {
            Err(NoUtility::NoPropensity)
        }
        Some(_) if overlap.is_some_and(|overlap| overlap.contradicted) => {
            Err(NoUtility::WrongPropensities)
        }
        Some(rules) => rules.contest.standing().or(Err(NoUtility::TakenActionOnly)),
    };
    let [first, second] = [options.log.clone(), second_columns(&options.log)].map(|columns| {
        let table = columns
            .forecasts
            .as_ref()
            .and_then(Source::file)
            .and_then(Path::file_name)
            .map(|name| name.display().to_string());
        [columns.forecast, table]
    });
    let candidates = [0, 1].map(|part| [first[part].clone(), second[part].clone()]);
    Ok(Findings {
        partial_forecasts: rules.map_or(0, |rules| rules.partial_forecasts),
        ..Findings::of_one_log(names(candidates), audits, losses.interval(), standing)
    })
}

fn separate_logs(inputs: [&Input; 2], options: &audit::Options) -> Result<Findings, Error> {
    let alone = |log: log::Options| audit::Options {
        log: log::Options {
            versus: None,
            versus_scale: None,
            versus_forecasts: None,
            ..log
        },
        ..options.clone()
    };
    let own = [options.log.clone(), second_columns(&options.log)].map(alone);
    // Both are opened first, so that a slip in the second shows before a long read of the first.
    let logs = [
        Log::open_keeping_blank_propensities(inputs[0], &own[0].log)?,
        Log::open_keeping_blank_propensities(inputs[1], &own[1].log)?,
    ];
    check_classes(logs[0].shape(), logs[1].shape())?;
    let (first, first_loss, first_difficulty) = audit_alone(&logs[0], &own[0])?;
    let (second, second_loss, second_difficulty) = audit_alone(&logs[1], &own[1])?;
    if let Some(payoff) = Payoff::new(&options.decisions, &options.log, logs[0].shape())? {
        let mut actions = [&first, &second]
            .map(|audit| &audit.rows.names.actions[..])
            .concat();
        actions.sort_unstable();
        actions.dedup();
        payoff.check_costs(&actions)?;
    }
    let files = inputs.map(|input| input.sources.first()?.file());
    let names = names([
        files.map(|file| Some(file?.file_name()?.display().to_string())),
        files.map(|file| Some(file?.display().to_string())),
    ]);
    let loss = first_loss.zip(second_loss).map(|(a, b)| a.minus(&b));
    let difficulty = [first_difficulty, second_difficulty];
    Ok(Findings::of_separate_logs(
        names,
        [first, second],
        loss,
        difficulty,
    ))
}

/// An audit, the interval of its mean loss, and its log's [`Difficulty`].
fn audit_alone(
    log: &Log,
    options: &audit::Options,
) -> Result<(audit::Findings, Option<Interval>, f64), Error> {
    let mut audit = Audit::new(options, log.shape(), Which::Forecast)?;
    let mut losses = Losses::new(log.shape());
    let mut difficulty = Difficulty::new(log.shape())?;
    let accounting = log.read(|rows| -> Result<(), Error> {
        audit.observe(rows)?;
        difficulty.observe(rows)?;
        Ok(losses.observe(rows)?)
    })?;
    Ok((
        audit.finish(accounting)?,
        losses.interval(),
        difficulty.finish()?,
    ))
}

/// The columns with the second forecast in the place of the first.
fn second_columns(columns: &log::Options) -> log::Options {
    let mut second = columns.clone();
    second.forecast = second.versus.take().or(second.forecast);
    second.scale = second.versus_scale.take().or(second.scale);
    second.forecasts = second.versus_forecasts.take().or(second.forecasts);
    second
}

fn check_classes(first: &Shape, second: &Shape) -> Result<(), Error> {
    let [a, b] = [first, second].map(|own| BTreeSet::from_iter(log::outcome_codes(&own.classes)));
    (a == b).then_some(()).ok_or_else(|| Error::Classes {
        first: first.classes.clone(),
        second: second.classes.clone(),
    })
}

/// The first of the candidates that tells the two forecasters apart.
fn names(candidates: [[Option<String>; 2]; 2]) -> [String; 2] {
    let distinct = candidates.into_iter().find_map(|pair| match pair {
        [Some(first), Some(second)] if first != second => Some([first, second]),
        _ => None,
    });
    distinct.unwrap_or_else(|| ["first", "second"].map(String::from))
}
