//! Is the forecast right for the actions taken, were the decisions good, and what can the log not tell?
//!
//! The statistics are in [`perf_scoring::estimate`]. This module feeds them a log.
//!
//! ```
//! use perf_audit::audit::{self, Options, Verdict};
//! use perf_audit::{log, table::Input};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("log.csv");
//! std::fs::write(&path, "arm,died,risk,n\nwait,1,0.2,400\nwait,0,0.2,600\n")?;
//! let log = log::Options {
//!     action: "arm".into(),
//!     outcome: vec!["died".into()],
//!     forecast: Some("risk".into()),
//!     count: Some("n".into()),
//!     ..log::Options::default()
//! };
//! let findings = audit::audit(&Input::files([&path]), &Options { log, ..Options::default() })?;
//! assert!((findings.divergence.estimate - (0.04 - 0.24 / 999.0)).abs() < 1e-12);
//! assert_eq!(findings.verdict, Verdict::Fail);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assumptions;
mod evidence;
mod findings;
mod ledger;
mod partial;

use perf_scoring::estimate::Settings;

pub use assumptions::{Assumption, Status, Topic};
pub use findings::{ActionFindings, Classical, CoordinateFindings, Findings, GroupFindings};
pub use partial::{PartialAudit, partial_audit};
pub use perf_scoring::estimate::{
    Coordinate, Doubt, Estimate, Level, Part, Rung, RungKind, Verdict,
};

use crate::log::{self, Accounting, Log, Rows, Shape, TWINS_ADVICE};
use crate::suggest::quote;
use crate::table::Input;
use crate::{check, decisions};
use evidence::Evidence;

/// What to audit, and how. Each field is the command's option of the same name.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The roles of the log's columns.
    pub log: log::Options,
    /// The most forecast bins for an action and group.
    pub bins: Option<usize>,
    /// The acceptable root-mean-square error. By default it follows from the outcomes.
    pub tolerance: Option<f64>,
    /// The most actions, and the most groups, to list: by default 1,000. All are examined.
    pub list: Option<usize>,
    /// What outcomes are worth and what actions cost.
    pub decisions: decisions::Options,
    /// A causal graph in which to check that the forecast is well-posed.
    pub graph: Option<GraphOptions>,
}

/// A causal graph, and which of its nodes the log's columns are.
#[derive(Clone, Debug)]
pub struct GraphOptions {
    /// The graph.
    pub source: check::GraphSource,
    /// The forecast's node: by default the name of its column.
    pub forecast: Option<String>,
    /// The outcome's nodes: by default the names of its columns.
    pub outcome: Vec<String>,
    /// What the forecast conditions on: by default the action's column and those of the groups.
    pub given: Vec<String>,
}

/// Why a log could not be audited.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The log cannot be read, or one of its rows cannot be scored.
    #[error(transparent)]
    Log(#[from] log::Error),
    /// The utility does not fit the log.
    #[error(transparent)]
    Decisions(#[from] decisions::Error),
    /// The graph cannot be checked.
    #[error("{0}{hint}", hint = naming_hint(.0))]
    Graph(Box<check::Error>),
    /// An option is out of range, or the log is past a limit.
    #[error(transparent)]
    Scoring(#[from] perf_scoring::Error),
    /// There is nothing to audit.
    #[error("an audit needs --forecast or --forecasts")]
    NoForecast,
    /// A [`PartialAudit`] cannot be made for this kind of forecast.
    #[error(
        "the audit of {0} forecasts keeps every row, so it does not merge over partitions; \
         run it in one process. Binary, categorical and mean forecasts merge"
    )]
    NotMergeable(log::Kind),
    /// Two [`PartialAudit`]s differ in this option.
    #[error(
        "the partial audits differ in {0}; read every partition with the same options and columns"
    )]
    Unlike(&'static str),
    /// Partitions spell what may be one label in two ways.
    #[error(
        "column {}: {} in one partition may or may not be the same as {} in another; \
         {TWINS_ADVICE}",
        quote(column), quote(&labels[0]), quote(&labels[1])
    )]
    Twins {
        /// The column.
        column: String,
        /// The two spellings.
        labels: [String; 2],
    },
    /// The partitions are past [`log::MAX_ROWS`] together.
    #[error(
        "the partitions add up to more than the limit of {} rows",
        log::MAX_ROWS
    )]
    TooManyRows,
    /// Bytes are not those of a [`PartialAudit`].
    #[error("this is not a partial audit that can be read: {0}")]
    Unreadable(String),
}

fn naming_hint(error: &check::Error) -> &'static str {
    match error {
        check::Error::InOption { .. } | check::Error::Graph(_) => {
            ". In an audit, the nodes are named by --graph-forecast, --graph-outcome and --graph-given"
        }
        _ => "",
    }
}

/// Reads a log once, and answers the three questions.
pub fn audit(input: &Input, options: &Options) -> Result<Findings, Error> {
    let log = Log::open_keeping_blank_propensities(input, &options.log)?;
    let mut audit = Audit::new(options, log.shape(), Which::Forecast)?;
    let accounting = log.read(|rows| audit.observe(rows))?;
    audit.conclude(accounting, input.paths())
}

/// Which of a log's two forecasts is audited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Which {
    Forecast,
    Versus,
}

/// An audit under way.
pub(crate) struct Audit {
    options: Options,
    shape: Shape,
    which: Which,
    evidence: Evidence,
    decisions: decisions::Collector,
    graph: Option<check::Findings>,
    /// Σ w and the rows summed, where the log has weights.
    weights: [f64; 2],
    covers_every_action: bool,
}

impl Audit {
    /// Checks all that can be checked before the log is read.
    pub(crate) fn new(options: &Options, shape: &Shape, which: Which) -> Result<Self, Error> {
        if shape.width == 0 {
            return Err(Error::NoForecast);
        }
        options.settings().check()?;
        Ok(Self {
            evidence: Evidence::new(shape)?,
            decisions: decisions::Collector::new(&options.decisions, &options.log, shape)?,
            graph: (options.graph.as_ref())
                .map(|graph| graph.check(&options.log))
                .transpose()?,
            options: options.clone(),
            shape: shape.clone(),
            which,
            weights: [0.0; 2],
            covers_every_action: false,
        })
    }

    pub(crate) fn observe(&mut self, rows: &Rows) -> Result<(), Error> {
        self.evidence.observe(rows, self.which)?;
        self.covers_every_action |= rows.every_action().is_some();
        for (row, weight) in rows.weights().unwrap_or_default().iter().enumerate() {
            let count = rows.count(row) as f64;
            self.weights = [self.weights[0] + count * weight, self.weights[1] + count];
        }
        Ok(self.decisions.observe(rows)?)
    }

    /// The findings of a log that stands alone, and was read from `sources`.
    fn conclude(self, accounting: Accounting, sources: Vec<String>) -> Result<Findings, Error> {
        self.decisions.check_costs(&accounting.names.actions)?;
        Ok(Findings {
            sources,
            ..self.finish(accounting)?
        })
    }

    /// The findings. Costs may name actions that this log lacks, as when two logs are compared.
    pub(crate) fn finish(self, accounting: Accounting) -> Result<Findings, Error> {
        // Of the rows that never reached the summary only the number is known, so they get the mean weight.
        let mean_weight = if self.weights[1] > 0.0 {
            self.weights[0] / self.weights[1]
        } else {
            1.0
        };
        let unforecast = mean_weight * accounting.unseen() as f64;
        let assessment = self.evidence.assess(unforecast, &self.options.settings())?;
        let decisions = self.decisions.findings(&accounting)?;
        let mut findings = Findings::new(
            assessment,
            accounting,
            decisions,
            &self.options,
            &self.shape,
        );
        findings.assumptions =
            assumptions::list(&findings, self.graph.as_ref(), self.covers_every_action);
        Ok(findings)
    }
}

impl Options {
    fn settings(&self) -> Settings {
        Settings {
            bins: self.bins,
            tolerance: self.tolerance,
            list: self.list.unwrap_or(Settings::default().list),
        }
    }
}

impl GraphOptions {
    fn check(&self, log: &log::Options) -> Result<check::Findings, Error> {
        let or = |nodes: &[String], columns: Vec<String>| {
            if nodes.is_empty() {
                columns
            } else {
                nodes.to_vec()
            }
        };
        let options = check::Options {
            forecast: self
                .forecast
                .clone()
                .or(log.forecast.clone())
                .unwrap_or_default(),
            outcome: or(&self.outcome, log.outcome.clone()),
            given: or(
                &self.given,
                [std::slice::from_ref(&log.action), &log.by].concat(),
            ),
            ..check::Options::default()
        };
        check::check(&self.source, &options).map_err(|error| Error::Graph(Box::new(error)))
    }
}
