//! `performative fit`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use perf_audit::fit::{Findings, Loss, Model, Options, Slopes, fit, predict};
use perf_audit::log;
use serde::de::DeserializeOwned;

use crate::log_args::{InputArgs, OutcomeArgs};
use crate::output::Output;
use crate::{Exit, Invocation};

const MODEL: &str = "Model";
const FILES: &str = "Files";

/// Fit a forecast for each action to a log
#[derive(clap::Args, Debug)]
#[command(
    after_help = "Examples:\n  \
    performative fit log.csv --action arm --outcome died --feature age --save model.json\n  \
    performative fit new.csv --model model.json --predict forecasts.csv",
    mut_arg("action", |arg| arg.required(false).required_unless_present("model")),
    mut_arg("outcome", |arg| arg.required(false).required_unless_present("model")),
)]
pub struct Args {
    #[command(flatten)]
    outcome: Option<OutcomeArgs>,

    #[command(flatten)]
    training: TrainingArgs,

    #[command(flatten)]
    input: InputArgs,

    /// The outcome, which picks a logistic, multinomial or Gaussian model
    #[arg(long, default_value = "binary", ignore_case = true, help_heading = MODEL,
        value_parser = one_of::<log::Kind>(&["binary", "categorical", "normal", "mean"]))]
    kind: log::Kind,

    /// Slopes for each action, one set for all, or a model that ignores the action
    #[arg(long, default_value = "separate", ignore_case = true, help_heading = MODEL,
        value_parser = one_of::<Slopes>(&["separate", "shared", "marginal"]))]
    slopes: Slopes,

    /// The loss to minimise
    #[arg(long, default_value = "log", ignore_case = true, help_heading = MODEL,
        value_parser = one_of::<Loss>(&["log", "brier", "crps"]))]
    loss: Loss,

    /// Weight rows by one over --propensity, as if every action had been equally likely
    #[arg(long, help_heading = MODEL)]
    reweight: bool,

    /// The rows that an action needs for a forecast; without --ridge, one more for each own slope
    #[arg(long, value_name = "N", default_value_t = Options::default().min_rows, help_heading = MODEL)]
    min_rows: f64,

    /// Forecast and score each row with a model fitted to the other folds, of K
    #[arg(long, value_name = "K", help_heading = MODEL)]
    cross_fit: Option<usize>,

    /// The seed that deals rows into folds
    #[arg(long, value_name = "N", default_value_t, help_heading = MODEL)]
    seed: u64,

    /// Write the input's rows with a forecast for each action, ready for audit
    #[arg(long, value_name = "OUT.csv", help_heading = FILES)]
    predict: Option<PathBuf>,

    /// What the names of the forecast columns start with; numbered, as f2_, if the input has them
    #[arg(long, value_name = "TEXT", default_value_t = Options::default().prefix, requires = "predict", help_heading = FILES)]
    prefix: String,

    /// Save the model as JSON
    #[arg(long, value_name = "OUT.json", help_heading = FILES)]
    save: Option<PathBuf>,

    /// Fit nothing, and forecast the input with this saved model
    #[arg(long, value_name = "FILE", requires = "predict", help_heading = FILES, conflicts_with_all = [
        "OutcomeArgs", "TrainingArgs", "kind", "slopes", "loss", "reweight", "min_rows", "cross_fit", "seed", "save",
    ])]
    model: Option<PathBuf>,

    #[command(flatten)]
    output: Output,
}

// What a model is trained on, in `fit` and in `retrain`.
#[derive(clap::Args, Debug)]
pub struct TrainingArgs {
    /// A column to condition on, categorical if it holds text; may be repeated
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    pub feature: Vec<String>,

    /// A column to condition on as categories, even if it holds numbers; may be repeated
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    pub categorical: Vec<String>,

    /// The column of weights
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    weight: Option<String>,

    /// The column of the probability with which the action was taken
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    propensity: Option<String>,

    /// The column that marks rows which must stay in one fold, such as one patient's
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    cluster: Option<String>,

    /// Add X‖slopes‖²/2 to the mean loss
    #[arg(long, value_name = "X", default_value_t, allow_negative_numbers = true, help_heading = MODEL)]
    pub ridge: f64,
}

impl TrainingArgs {
    pub fn add_to(&self, options: log::Options) -> log::Options {
        log::Options {
            weight: self.weight.clone(),
            propensity: self.propensity.clone(),
            cluster: self.cluster.clone(),
            ..options
        }
    }
}

/// Parses one of an enum's names, as it spells them in JSON.
pub fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names)
        .try_map(|name| serde_json::from_value(name.to_lowercase().into()))
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let written = [
        ("--predict", args.predict.as_deref()),
        ("--save", args.save.as_deref()),
    ];
    let reporter = args.output.prepare(
        invocation,
        args.input.files.iter().chain(&args.model),
        &written,
    )?;
    if let Some((model, path)) = args.model.as_ref().zip(args.predict.as_ref()) {
        let model = Model::load(model)?;
        let predictions = predict(&model, &args.input.input(), path, &args.prefix)?;
        reporter.emit(&predictions, || {
            perf_report::fit::predictions_document(&model, &predictions)
        })?;
        return Ok(Exit::Ran);
    }
    let columns = args
        .outcome
        .as_ref()
        .context("fit needs --action and --outcome")?
        .options();
    let options = Options {
        log: args.training.add_to(log::Options {
            kind: args.kind,
            ..columns
        }),
        features: args.training.feature.clone(),
        categorical: args.training.categorical.clone(),
        slopes: args.slopes,
        loss: args.loss,
        ridge: args.training.ridge,
        reweight: args.reweight,
        min_rows: args.min_rows,
        cross_fit: args.cross_fit,
        seed: args.seed,
        predict: args.predict.clone(),
        prefix: args.prefix.clone(),
        save: args.save.clone(),
    };
    let findings = fit(&args.input.input(), &options)?;
    reporter.emit(&findings, || {
        let mut report = perf_report::fit::document(&findings);
        if let Some(command) = audit_command(&findings) {
            report.paragraph("To audit them:").code(command);
        }
        report
    })?;
    Ok(Exit::Ran)
}

fn audit_command(findings: &Findings) -> Option<String> {
    let start = [
        "performative",
        "audit",
        findings.predictions.as_ref()?.file.to_str()?,
    ];
    shlex::try_join(
        start
            .into_iter()
            .chain(findings.audit_arguments.iter().map(String::as_str)),
    )
    .ok()
}
