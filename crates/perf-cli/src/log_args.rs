//! The options that say how to read a log, shared by the commands that take one.
//!
//! A command flattens the groups that it accepts, starts from [`OutcomeArgs::options`], and passes
//! the result through the others' `add_to`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use perf_audit::log::{Kind, Options};
use perf_audit::table::{self, Decimal, Input, Source};

use crate::progress::Progress;

const COLUMNS: &str = "Columns";

// The files of a log.
#[derive(clap::Args, Debug)]
pub struct InputArgs {
    /// The log: CSV, gzipped CSV or Parquet files with the same columns, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,

    /// The separator in CSV files, such as ';' or tab [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = COLUMNS)]
    delimiter: Option<u8>,

    /// The decimal mark, point or comma, which settles what 1.234 means [default: detected]
    #[arg(long, value_name = "MARK", help_heading = COLUMNS)]
    decimal: Option<Decimal>,
}

impl InputArgs {
    /// The files, with a progress bar if there is a terminal to show it on.
    pub fn input(&self) -> Input {
        let progress = Progress::on_terminal().map(|bar| {
            table::Progress::new(move |at| {
                bar.show(at.rows, at.share, at.finished);
                ControlFlow::Continue(())
            })
        });
        Input {
            delimiter: self.delimiter,
            decimal: self.decimal,
            progress,
            ..Input::files(&self.files)
        }
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character other than a quote, or the word tab"),
    }
}

// What was done, and what came of it.
#[derive(clap::Args, Debug)]
pub struct OutcomeArgs {
    /// The column of the action taken
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    action: String,

    /// The column of the outcome
    #[arg(long, value_name = "COL", required = true, help_heading = COLUMNS)]
    outcome: Vec<String>,

    /// The outcome values that count as 1 [default: 1, true, yes]
    #[arg(long, value_name = "V,V", value_delimiter = ',', allow_hyphen_values = true, help_heading = COLUMNS)]
    event: Vec<String>,

    /// Codes for a missing outcome, beside empty, NA, NaN and null
    #[arg(long, value_name = "V,V", value_delimiter = ',', allow_hyphen_values = true, help_heading = COLUMNS)]
    missing: Vec<String>,

    /// The column of how many identical rows each row stands for
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    count: Option<String>,

    /// Take labels such as Treat and treat, or 1 and 1.0, as different instead of refusing them
    #[arg(long, help_heading = COLUMNS)]
    exact_labels: bool,
}

impl OutcomeArgs {
    pub fn options(&self) -> Options {
        Options {
            action: self.action.clone(),
            outcome: self.outcome.clone(),
            event: self.event.clone(),
            missing: self.missing.clone(),
            count: self.count.clone(),
            exact_labels: self.exact_labels,
            ..Options::default()
        }
    }
}

// The forecast, and the groups in which to judge it.
#[derive(clap::Args, Debug)]
pub struct ForecastArgs {
    /// The column of the forecast for the action taken, or a pattern such as 'f_{action}'
    #[arg(long, value_name = "COL", required_unless_present = "forecasts", help_heading = COLUMNS)]
    forecast: Option<String>,

    /// A table with one forecast for each action, in which to find --action and --forecast
    #[arg(long, value_name = "FILE", help_heading = COLUMNS)]
    pub forecasts: Option<PathBuf>,

    /// Also judge the forecast within each group of this column; may be repeated
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    by: Vec<String>,
}

impl ForecastArgs {
    pub fn add_to(&self, options: Options) -> Options {
        Options {
            forecast: self.forecast.clone(),
            forecasts: self.forecasts.as_ref().map(Source::path),
            by: self.by.clone(),
            ..options
        }
    }
}

// Outcomes that are not binary.
#[derive(clap::Args, Debug)]
pub struct KindArgs {
    /// What is forecast
    ///
    /// A categorical forecast is a pattern such as 'p_{class}', an ensemble one such as
    /// 'm_{member}', and a normal one needs --scale. For a vector, repeat --outcome and put
    /// {outcome} in the patterns.
    #[arg(long, default_value_t, value_parser = kinds(), ignore_case = true, help_heading = COLUMNS)]
    kind: Kind,

    /// The column, or pattern, of a normal forecast's standard deviation
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    scale: Option<String>,
}

impl KindArgs {
    pub fn add_to(&self, options: Options) -> Options {
        Options {
            kind: self.kind,
            scale: self.scale.clone(),
            ..options
        }
    }
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| name.parse::<Kind>())
}

// How the rows came to be in the log.
#[derive(clap::Args, Debug)]
pub struct DesignArgs {
    /// The column of sampling weights
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    weight: Option<String>,

    /// The column that marks rows which may depend on each other, such as one patient's
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    cluster: Option<String>,

    /// The column of the probability with which the action was taken
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    propensity: Option<String>,

    /// The column of model versions that were assigned at random
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    version_column: Option<String>,
}

impl DesignArgs {
    pub fn add_to(&self, options: Options) -> Options {
        Options {
            weight: self.weight.clone(),
            cluster: self.cluster.clone(),
            propensity: self.propensity.clone(),
            version_column: self.version_column.clone(),
            ..options
        }
    }
}

// Every group above.
#[derive(clap::Args, Debug)]
pub struct LogArgs {
    #[command(flatten)]
    outcome: OutcomeArgs,
    #[command(flatten)]
    forecast: ForecastArgs,
    #[command(flatten)]
    kind: KindArgs,
    #[command(flatten)]
    design: DesignArgs,
    #[command(flatten)]
    pub input: InputArgs,
}

impl LogArgs {
    pub fn options(&self) -> Options {
        self.design.add_to(
            self.kind
                .add_to(self.forecast.add_to(self.outcome.options())),
        )
    }

    /// The files that are read, which no output may overwrite.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.input
            .files
            .iter()
            .chain(&self.forecast.forecasts)
            .map(PathBuf::as_path)
    }
}
