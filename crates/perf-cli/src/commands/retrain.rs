//! `performative retrain`.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Command, FromArgMatches};
use perf_audit::decisions::Value;
use perf_audit::fit::Slopes;
use perf_audit::model_file::{ModelFile, Source};
use perf_audit::retrain::{self, Decision, Findings, History, ModelOptions, Options, TrialOptions};

use super::fit::{TrainingArgs, one_of};
use crate::decision_args::DecisionArgs;
use crate::log_args::{InputArgs, OutcomeArgs};
use crate::output::Output;
use crate::{Exit, Invocation};

const RULE: &str = "Decision rule";
const LOOP: &str = "Loop";

/// See what retraining on a forecast's own consequences does to it
#[derive(clap::Args, Debug)]
#[command(
    after_help = "A model has its own columns, decision rule and utility, so those options are for a trial, \
    except --explore.\n\nExamples:\n  \
    performative retrain trial.csv --action reminded --outcome missed --threshold 0.5\n  \
    performative retrain self-defeating --explore 0.1",
    mut_arg("files", |arg| arg.help("A randomised trial (CSV or Parquet, with --action), or a model file or example's name")),
    mut_arg("action", |arg| arg.required(false)),
    mut_arg("outcome", |arg| arg.required(false)),
    mut_arg("value", |arg| arg.help("What an event is worth; needed for --cost and --choose utility [default: 1 with --choose highest, else -1]").long_help(None::<&str>)),
    group = clap::ArgGroup::new("rule"),
)]
pub struct Args {
    #[command(flatten)]
    trial: TrialArgs,

    #[command(flatten)]
    training: TrainingArgs,

    #[command(flatten)]
    input: InputArgs,

    /// Give the conditional model slopes for each action, or one set for all [default: separate]
    #[arg(long, ignore_case = true, help_heading = "Model",
        value_parser = one_of::<Slopes>(&["separate", "shared"]))]
    slopes: Option<Slopes>,

    /// Forecast each row with models of the other folds, of K [default: 5 with features, else 1]
    #[arg(long, value_name = "K", help_heading = "Model")]
    cross_fit: Option<usize>,

    /// Treat when the forecast without treatment is above this probability
    #[arg(long, value_name = "P", group = "rule", help_heading = RULE)]
    threshold: Option<f64>,

    /// The action that is the treatment [default: 1 or yes]
    #[arg(long, value_name = "ACTION", conflicts_with = "choose", help_heading = RULE)]
    treat: Option<String>,

    /// The action at or below the threshold [default: the other of two]
    #[arg(long, value_name = "ACTION", conflicts_with = "choose", help_heading = RULE)]
    otherwise: Option<String>,

    /// Take the action with the lowest or highest forecast, or the best forecast utility
    #[arg(long, value_name = "BY", group = "rule", ignore_case = true, help_heading = RULE)]
    choose: Option<Choice>,

    /// The share of actions picked at random [default: 0.1 in a trial, or the model file's]
    #[arg(long, value_name = "SHARE", help_heading = RULE)]
    explore: Option<f64>,

    #[command(flatten)]
    utility: DecisionArgs,

    /// The most rounds
    #[arg(long, value_name = "N", default_value_t = Options::default().rounds, help_heading = LOOP)]
    rounds: usize,

    /// Train on the last log, or on all logs so far
    #[arg(long, default_value = "last", value_parser = one_of::<History>(&["last", "all"]), ignore_case = true, help_heading = LOOP)]
    history: History,

    /// Take one gradient step of this size each round, in place of a full fit
    #[arg(long, value_name = "X", help_heading = LOOP)]
    step: Option<f64>,

    /// Weight each log's rows as if every action had been equally likely
    #[arg(long, help_heading = LOOP)]
    reweight: bool,

    /// The first forecast, for all actions or for each [default: 0.5]
    #[arg(long, value_name = "P,P", value_delimiter = ',', help_heading = LOOP)]
    start: Vec<f64>,

    /// In a model, train on samples of N rows in place of the exact law
    #[arg(long, value_name = "N", help_heading = LOOP)]
    rows: Option<usize>,

    /// In a trial, also search for the performative optimum, as is always done in a model
    #[arg(long, help_heading = LOOP)]
    optimum: bool,

    /// The seed of all sampling
    #[arg(long, value_name = "N", default_value_t, help_heading = LOOP)]
    seed: u64,

    #[command(flatten)]
    output: Output,
}

/// The options that a model has no use for.
const TRIAL_ONLY: [&str; 22] = [
    "action",
    "outcome",
    "event",
    "missing",
    "count",
    "exact_labels",
    "feature",
    "categorical",
    "weight",
    "propensity",
    "cluster",
    "delimiter",
    "decimal",
    "ridge",
    "slopes",
    "cross_fit",
    "threshold",
    "treat",
    "otherwise",
    "choose",
    "value",
    "cost",
];

/// Parsed by hand, because what a lone option lacks depends on whether the file is a trial.
#[derive(Debug)]
struct TrialArgs {
    /// `None` without both `--action` and `--outcome`.
    columns: Option<OutcomeArgs>,
    /// Those of [`TRIAL_ONLY`] that were typed.
    given: Vec<String>,
}

impl FromArgMatches for TrialArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_given = |id: &&str| matches.value_source(id) == Some(ValueSource::CommandLine);
        let option = |id: &str| format!("--{}", id.replace('_', "-"));
        Ok(Self {
            columns: (["action", "outcome"].iter().all(is_given))
                .then(|| OutcomeArgs::from_arg_matches(matches))
                .transpose()?,
            given: TRIAL_ONLY
                .into_iter()
                .filter(is_given)
                .map(option)
                .collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl clap::Args for TrialArgs {
    fn augment_args(command: Command) -> Command {
        OutcomeArgs::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        OutcomeArgs::augment_args_for_update(command)
    }
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Choice {
    Lowest,
    Highest,
    Utility,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let reporter = args.output.prepare(invocation, &args.input.files, &[])?;
    let retraining = Options {
        rounds: args.rounds,
        history: args.history,
        step: args.step,
        reweight: args.reweight,
        start: args.start.clone(),
        seed: args.seed,
    };
    let findings = match model_file(args)? {
        Some(file) => in_model(args, file, retraining)?,
        None => in_trial(args, retraining)?,
    };
    reporter.emit(&findings, || perf_report::retrain::document(&findings))?;
    Ok(Exit::Ran)
}

/// The model that the command names, or `None` for a trial.
fn model_file(args: &Args) -> Result<Option<ModelFile>> {
    let [path] = &args.input.files[..] else {
        return Ok(None);
    };
    let load = || ModelFile::load(&Source::File(path.clone()));
    if path == Path::new("-") || has_ending(path, &["csv", "tsv", "gz", "parquet"]) {
        return Ok(None);
    }
    if args.trial.given.is_empty() {
        return Ok(Some(load()?));
    }
    if !path.exists() && args.trial.columns.is_none() {
        // A misspelt name is the first thing to mend.
        load()?;
    }
    // Trying a pipe as a model would use up the trial in it.
    let is_pipe = path.exists() && !path.is_file();
    ensure!(
        is_pipe || !(has_ending(path, &["toml"]) || load().is_ok()),
        "{} is a model, which has its own actions, outcome, decision rule and utility; \
         leave out what is only for a trial: {}",
        path.display(),
        args.trial.given.join(", "),
    );
    Ok(None)
}

fn in_trial(args: &Args, retraining: Options) -> Result<Findings> {
    let Some(columns) = &args.trial.columns else {
        bail!("a trial needs --action, --outcome and a decision rule: --threshold or --choose");
    };
    ensure!(
        args.rows.is_none(),
        "--rows is only for a model; a trial is replayed from its own rows"
    );
    ensure!(
        args.threshold.is_some() || (args.treat.is_none() && args.otherwise.is_none()),
        "--treat and --otherwise need --threshold"
    );
    let decision = match (args.threshold, args.choose) {
        (Some(level), _) => Decision::Threshold {
            level,
            treat: args.treat.clone(),
            otherwise: args.otherwise.clone(),
        },
        (_, Some(Choice::Lowest)) => Decision::Lowest,
        (_, Some(Choice::Highest)) => Decision::Highest,
        (_, Some(Choice::Utility)) => Decision::Utility,
        (None, None) => bail!("a trial needs a decision rule: --threshold or --choose"),
    };
    let utility = args.utility.options()?;
    let value = match utility.value {
        None => None,
        Some(Value::Single(value)) => Some(value),
        Some(Value::ByLabel(_)) => bail!("--value takes one number here: what an event is worth"),
    };
    let options = TrialOptions {
        log: args.training.add_to(columns.options()),
        features: args.training.feature.clone(),
        categorical: args.training.categorical.clone(),
        decision,
        explore: args.explore.unwrap_or(TrialOptions::default().explore),
        value,
        cost: utility.cost,
        learner: None,
        slopes: args.slopes.unwrap_or_default(),
        ridge: args.training.ridge,
        cross_fit: args.cross_fit,
        optimum: args.optimum,
        retraining,
    };
    Ok(retrain::trial(&args.input.input(), &options)?)
}

fn in_model(args: &Args, mut file: ModelFile, retraining: Options) -> Result<Findings> {
    if let Some(explore) = args.explore {
        file = file.with_explore(explore)?;
    }
    Ok(retrain::model(
        &file,
        &ModelOptions {
            retraining,
            rows: args.rows,
        },
    )?)
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    endings
        .iter()
        .any(|ending| own.eq_ignore_ascii_case(ending))
}
