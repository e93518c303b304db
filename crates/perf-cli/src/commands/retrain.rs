//! `performative retrain`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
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
    mut_arg("action", |arg| arg.required(false).requires("outcome").requires("rule")),
    mut_arg("outcome", |arg| arg.required(false).requires("action")),
    mut_arg("value", |arg| arg.help("What an event is worth; needed for --cost and --choose utility [default: 1 with --choose highest, else -1]").long_help(None::<&str>)),
    mut_group("DecisionArgs", |group| group.requires("action")),
    mut_group("TrainingArgs", |group| group.requires("action")),
    group = clap::ArgGroup::new("rule").requires("action"),
)]
pub struct Args {
    #[command(flatten)]
    outcome: Option<OutcomeArgs>,

    #[command(flatten)]
    training: TrainingArgs,

    #[command(flatten)]
    input: InputArgs,

    /// Give the conditional model slopes for each action, or one set for all [default: separate]
    #[arg(long, requires = "action", ignore_case = true, help_heading = "Model",
        value_parser = one_of::<Slopes>(&["separate", "shared"]))]
    slopes: Option<Slopes>,

    /// Forecast each row with models of the other folds, of K [default: 5 with features, else 1]
    #[arg(long, value_name = "K", requires = "action", help_heading = "Model")]
    cross_fit: Option<usize>,

    /// Treat when the forecast without treatment is above this probability
    #[arg(long, value_name = "P", group = "rule", help_heading = RULE)]
    threshold: Option<f64>,

    /// The action that is the treatment [default: 1 or yes]
    #[arg(long, value_name = "ACTION", requires = "threshold", conflicts_with = "choose", help_heading = RULE)]
    treat: Option<String>,

    /// The action at or below the threshold [default: the other of two]
    #[arg(long, value_name = "ACTION", requires = "threshold", conflicts_with = "choose", help_heading = RULE)]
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
    #[arg(long, value_name = "N", conflicts_with = "action", help_heading = LOOP)]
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
    let findings = match &args.outcome {
        Some(columns) => in_trial(args, columns, retraining)?,
        None => in_model(args, retraining)?,
    };
    reporter.emit(&findings, || perf_report::retrain::document(&findings))?;
    Ok(Exit::Ran)
}

fn in_trial(args: &Args, columns: &OutcomeArgs, retraining: Options) -> Result<Findings> {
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
    ensure!(
        utility.values.is_empty(),
        "--value takes one number here: what an event is worth"
    );
    let options = TrialOptions {
        log: args.training.add_to(columns.options()),
        features: args.training.feature.clone(),
        categorical: args.training.categorical.clone(),
        decision,
        explore: args.explore.unwrap_or(TrialOptions::default().explore),
        value: utility.value,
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

fn in_model(args: &Args, retraining: Options) -> Result<Findings> {
    let path: &PathBuf = match &args.input.files[..] {
        [path] if !is_table(path) => path,
        _ => {
            bail!("a trial needs --action, --outcome and a decision rule: --threshold or --choose")
        }
    };
    let mut file = ModelFile::load(&Source::File(path.clone()))?;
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

fn is_table(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    path == Path::new("-")
        || ["csv", "tsv", "gz", "parquet"]
            .iter()
            .any(|table| extension.eq_ignore_ascii_case(table))
}
