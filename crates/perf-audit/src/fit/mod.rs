//! Fitting a forecast for each action to a log, and applying it to tables.
//!
//! ```
//! use perf_audit::fit::{Options, fit};
//! use perf_audit::{log, table::Input};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("log.csv");
//! std::fs::write(&path, "arm,died,n\nwait,1,80\nwait,0,20\ntreat,1,25\ntreat,0,75\n")?;
//! let options = Options {
//!     log: log::Options {
//!         action: "arm".into(),
//!         outcome: vec!["died".into()],
//!         count: Some("n".into()),
//!         ..log::Options::default()
//!     },
//!     ..Options::default()
//! };
//! let input = Input::files([&path]);
//! let model = fit(&input, &options)?.model;
//! assert_eq!(model.column_names("f_"), ["f_treat", "f_wait"]);
//! assert!((model.forecast(&input)?[[0, 1]] - 0.8).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod destination;
mod error;
mod findings;
mod model;
mod predict;
pub(crate) mod sample;
mod train;

use std::path::PathBuf;

pub use error::Error;
pub use findings::{ActionSummary, CrossFit, Findings};
pub use model::{ActionModel, Feature, Loss, Model, Output, VERSION};
pub use perf_train::family::{Slopes, Stop};
pub use predict::{MAX_FORECAST_COLUMNS, Predictions, predict};
pub use sample::MAX_FEATURE_LEVELS;

use crate::log::{self, Kind, Log};
use crate::table::Input;
use predict::HeldOut;
use sample::Sample;

/// The most folds of a cross-fit.
pub const MAX_FOLDS: usize = 100;

/// What to fit, and what to write. Each field is the command's option of the same name.
#[derive(Debug, Clone)]
pub struct Options {
    /// The columns of action and outcome, with any counts, weights, propensities and clusters.
    /// The kind picks the family: logistic, multinomial or Gaussian.
    pub log: log::Options,
    /// The columns to condition on. One that holds text is categorical.
    pub features: Vec<String>,
    /// More such columns, which are categorical even if they hold numbers.
    pub categorical: Vec<String>,
    /// How the slopes depend on the action.
    pub slopes: Slopes,
    /// What to minimise.
    pub loss: Loss,
    /// λ in the penalty λ‖slopes‖²/2, which is added to the mean loss.
    pub ridge: f64,
    /// Weight rows by one over their propensity, as if every action had been equally likely.
    pub reweight: bool,
    /// The effective rows below which an action gets no forecast.
    pub min_rows: f64,
    /// Forecast each row from a fit to the other folds, of so many. A cluster stays in one fold.
    pub cross_fit: Option<usize>,
    /// The seed that deals rows into folds.
    pub seed: u64,
    /// Where to write the input's rows with their forecasts.
    pub predict: Option<PathBuf>,
    /// What the names of the forecast columns start with. It gets a number if the input has them.
    pub prefix: String,
    /// Where to save the model.
    pub save: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            log: log::Options::default(),
            features: Vec::new(),
            categorical: Vec::new(),
            slopes: Slopes::Separate,
            loss: Loss::Log,
            ridge: 0.0,
            reweight: false,
            min_rows: 10.0,
            cross_fit: None,
            seed: 0,
            predict: None,
            prefix: "f_".into(),
            save: None,
        }
    }
}

/// Fits a model to a log, and writes the files that the options ask for.
pub fn fit(input: &Input, options: &Options) -> Result<Findings, Error> {
    options.check()?;
    let mut log = Log::open(input, &options.log)?;
    if let Some(path) = &options.save {
        destination::check_model(path)?;
    }
    if let Some(path) = &options.predict {
        destination::check_ending(path)?;
        log.table_mut().spool()?;
    }
    let keep_places = options.cross_fit.is_some() && options.predict.is_some();
    let sample = Sample::read(
        &mut log,
        &options.log,
        &options.features,
        &options.categorical,
        keep_places,
    )?;
    let trained = train::train(&sample, options, None)?;

    let (mut cross_fit, mut held_out) = (None, None);
    if let Some(count) = options.cross_fit {
        let folds = sample.folds(count, options.seed)?;
        let (models, summary) = train::cross_fit(&sample, options, &folds, count)?;
        (cross_fit, held_out) = (
            Some(summary),
            Some(HeldOut {
                places: &sample.places,
                folds,
                models,
            }),
        );
    }
    let write = |path| {
        predict::write(
            &trained.model,
            held_out.as_ref(),
            log.table(),
            path,
            &options.prefix,
        )
    };
    // The model replaces an earlier one only once its forecasts have, so that the two belong together.
    let save = options.save.as_deref();
    let commit = save.map(|path| trained.model.draft(path)).transpose()?;
    let predictions = options.predict.as_deref().map(write).transpose()?;
    commit.map(|commit| commit()).transpose()?;
    let prefix = (predictions.as_ref()).map_or(&options.prefix, |written| &written.prefix);
    let audit_arguments = predict::audit_arguments(&trained.model, &options.log, prefix);
    Ok(Findings {
        cross_fit,
        predictions,
        audit_arguments,
        saved: options.save.clone(),
        ..Findings::new(sample, trained)
    })
}

impl Options {
    fn check(&self) -> Result<(), Error> {
        let log = &self.log;
        let is_real = matches!(log.kind, Kind::Mean | Kind::Normal);
        Error::first_unmet([
            (
                log.kind == Kind::Ensemble,
                "fit",
                "--kind binary, categorical or normal",
            ),
            (log.outcome.len() > 1, "fit", "a single --outcome"),
            (
                self.loss == Loss::Crps && !is_real,
                "--loss crps",
                "--kind normal",
            ),
            (
                self.loss == Loss::Brier && is_real,
                "--loss brier",
                "--kind binary or categorical",
            ),
            (
                self.reweight && log.propensity.is_none(),
                "--reweight",
                "--propensity",
            ),
            (
                !self.reweight && log.propensity.is_some(),
                "--propensity",
                "--reweight",
            ),
            (
                log.cluster.is_some() && self.cross_fit.is_none(),
                "--cluster",
                "--cross-fit",
            ),
            (
                self.cross_fit.is_some() && log.count.is_some(),
                "--cross-fit",
                "one row for each unit, without --count",
            ),
            (
                self.prefix.trim().is_empty(),
                "--prefix",
                "at least one character",
            ),
        ])?;
        Error::unless_at_least_0("--ridge", self.ridge)?;
        Error::unless_at_least_0("--min-rows", self.min_rows)?;
        let folds = self.cross_fit.unwrap_or(2);
        Error::unless(
            (2..=MAX_FOLDS).contains(&folds),
            "--cross-fit",
            folds as f64,
            "from 2 to 100",
        )
    }
}
