//! `performative analyze`: would a score make a forecaster lie in this model?
//!
//! ```
//! use perf_audit::analyze::{Options, analyze};
//! use perf_audit::model_file::Source;
//!
//! let findings = analyze(&Source::File("pathology-1".into()), &Options::default())?;
//! assert_eq!((findings.honest_value, findings.best_value), (Some(-0.25), -0.1875));
//! assert_eq!(findings.proper, Some(false));
//! # Ok::<(), perf_audit::analyze::Error>(())
//! ```

mod conditional;
mod findings;
mod marginal;
mod objective;
mod picture;

pub use findings::{
    Advice, Answer, Exploration, Exposure, Findings, Forecast, Judgement, Optima, Range, Report,
    Response, Skipped,
};
pub use objective::Objective;
pub use perf_models::fixed_point::{FixedPoint, FixedPoints, Stability};
pub use perf_scoring::analysis::{Method, Property};
pub use picture::{Curve, Picture, Surface};

use crate::model_file::{self, ModelFile, Source};

/// What to analyze.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// One objective, or else every one that applies.
    pub objective: Option<Objective>,
    /// The weight Δ of the score in `utility-brier`. The default is the file's, or else half of
    /// the utility gap.
    pub delta: Option<f64>,
    /// The share of exploration, in place of the file's.
    pub explore: Option<f64>,
    /// Seeds every search and simulation.
    pub seed: u64,
    /// Whether to compute each objective's [`Picture`].
    pub pictures: bool,
}

/// Why a model could not be analyzed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model file is not valid.
    #[error(transparent)]
    File(#[from] model_file::Error),
    /// No objective has this name.
    #[error("there is no objective {name}: it must be one of {valid}")]
    UnknownObjective {
        /// What was asked for, quoted.
        name: String,
        /// The objectives, listed.
        valid: String,
    },
    /// The objective does not apply to this model.
    #[error("the objective {objective} needs {needs}")]
    Unavailable {
        /// What was asked for.
        objective: Objective,
        /// What the model would have to have.
        needs: String,
    },
    /// An option is out of range, or the analyzer failed.
    #[error(transparent)]
    Analysis(#[from] perf_scoring::Error),
}

impl From<perf_models::Error> for Error {
    fn from(error: perf_models::Error) -> Self {
        Self::Analysis(error.into())
    }
}

/// Finds the best response to each objective in a model, and says what would make honesty pay.
///
/// # Errors
/// When the model or an option is not valid, or the one objective asked for does not apply.
pub fn analyze(source: &Source, options: &Options) -> Result<Findings, Error> {
    let mut file = ModelFile::load(source)?;
    if let Some(share) = options.explore {
        file = file.with_explore(share)?;
    }
    if let Some(delta) = options.delta {
        let valid = delta > 0.0 && delta <= 1e100;
        perf_models::Error::unless(valid, "delta", delta, "above 0, up to 1e100")?;
    }
    if file.is_marginal() {
        marginal::analyze(&file, options)
    } else if file.classes().is_some() {
        conditional::categorical(&file, options)
    } else {
        conditional::binary(&file, options)
    }
}

/// Runs `respond` on each objective asked for. Those that do not apply are listed as skipped,
/// unless none does.
fn gather(
    file: &ModelFile,
    options: &Options,
    respond: impl Fn(Objective) -> Result<Response, Error> + Sync,
) -> Result<Findings, Error> {
    use rayon::prelude::*;

    let wanted = options
        .objective
        .map_or(Objective::ALL.to_vec(), |one| vec![one]);
    let results: Vec<_> = wanted
        .par_iter()
        .map(|&objective| respond(objective))
        .collect();
    let (mut objectives, mut skipped) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(response) => objectives.push(response),
            Err(Error::Unavailable { objective, needs }) => {
                skipped.push(Skipped { objective, needs })
            }
            Err(error) => return Err(error),
        }
    }
    let Some(first) = objectives.first() else {
        let Skipped { objective, needs } = skipped.swap_remove(0);
        return Err(Error::Unavailable { objective, needs });
    };
    Ok(Findings {
        title: file.title().to_owned(),
        actions: file.actions().to_vec(),
        classes: file.classes().map(<[String]>::to_vec),
        marginal: file.is_marginal(),
        rule: file.rule(),
        explore: file.explore(),
        seed: options.seed,
        objective: first.objective,
        honest_value: first.honest.as_ref().map(|honest| honest.value),
        best_value: first.best_value,
        best_forecast: first.best_forecast.clone(),
        proper: first.proper,
        method: first.method,
        objectives,
        skipped,
        fixed_points: None,
        advice: None,
    })
}
