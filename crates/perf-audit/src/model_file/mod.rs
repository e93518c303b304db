//! Model files: a policy, a response and a utility, written in TOML.
//!
//! ```
//! use perf_audit::model_file::{ModelFile, Source};
//!
//! let file = ModelFile::load(&Source::Text(
//!     "actions = ['wait', 'treat']
//!      truth = [0.5, 0.25]
//!      policy = { rule = 'argmax', explore = 0.5 }"
//!         .into(),
//! ))?;
//! assert_eq!(file.actions(), ["wait", "treat"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
mod error;
mod node;
mod read;
mod rule;
#[cfg(test)]
mod tests;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use perf_models::{Field, Payoffs};

pub use error::{Error, Place};

use crate::{suggest, text_file};
use rule::Rule;

/// The newest version of the format, which a file may state as `version`.
pub(crate) const VERSION: u32 = 1;

/// The most actions in a model.
pub(crate) const MAX_ACTIONS: usize = 1000;

/// The most classes of an outcome.
pub(crate) const MAX_CLASSES: usize = 100;

const MAX_FILE_BYTES: u64 = 4 << 20;

/// The models that run by name, each with its text.
pub const EXAMPLES: &[(&str, &str)] = &[
    ("classical", include_str!("../../models/classical.toml")),
    (
        "self-defeating",
        include_str!("../../models/self-defeating.toml"),
    ),
    ("covid", include_str!("../../models/covid.toml")),
    (
        "covid-conditional",
        include_str!("../../models/covid-conditional.toml"),
    ),
    ("pathology-1", include_str!("../../models/pathology-1.toml")),
    ("pathology-2", include_str!("../../models/pathology-2.toml")),
    (
        "pathology-2-exploring",
        include_str!("../../models/pathology-2-exploring.toml"),
    ),
    ("poster", include_str!("../../models/poster.toml")),
    ("decision", include_str!("../../models/decision.toml")),
];

/// Where a model comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A file or, if there is no such file, one of the [`EXAMPLES`] by name.
    File(PathBuf),
    /// The text of a model file.
    Text(String),
}

/// A model file that has been read and checked.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile {
    title: String,
    actions: Vec<String>,
    marginal: bool,
    truth: Truth,
    rule: Rule,
    explore: f64,
    utility: Option<Payoffs>,
    delta: Option<f64>,
}

/// The response to each action.
#[derive(Clone, Debug, PartialEq)]
enum Truth {
    /// P(Y = 1 | a, do f) = rate + slope · f_a.
    Binary { rates: Vec<f64>, slopes: Vec<f64> },
    Categorical {
        classes: Vec<String>,
        masses: Vec<Vec<f64>>,
    },
}

impl ModelFile {
    /// Reads a model.
    ///
    /// # Errors
    /// When the file cannot be read, or a key is missing, unknown or not valid. The error gives
    /// the key, its line and column, and what would be valid.
    pub fn load(source: &Source) -> Result<Self, Error> {
        match source {
            Source::Text(text) if text.len() as u64 > MAX_FILE_BYTES => Err(Error::TooLarge {
                name: "the model".into(),
            }),
            Source::Text(text) => read::read("the model", text.trim_start_matches('\u{feff}')),
            Source::File(path) => read::read(&path.display().to_string(), &text_of(path)?),
        }
    }

    /// The file's `title`, or else its name.
    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    /// The names of the actions.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// The names of the outcome's classes, or `None` for an event.
    pub(crate) fn classes(&self) -> Option<&[String]> {
        match &self.truth {
            Truth::Binary { .. } => None,
            Truth::Categorical { classes, .. } => Some(classes),
        }
    }

    /// Whether the file asks for one forecast whatever the action.
    pub(crate) fn is_marginal(&self) -> bool {
        self.marginal
    }

    /// The name of the policy's rule.
    pub(crate) fn rule(&self) -> &'static str {
        self.rule.name()
    }

    /// The share of actions that are picked uniformly.
    pub(crate) fn explore(&self) -> f64 {
        self.explore
    }

    /// The same model with another share of exploration.
    pub fn with_explore(&self, explore: f64) -> Result<Self, Error> {
        explore.check_probability("the share of exploration")?;
        Ok(Self {
            explore,
            ..self.clone()
        })
    }

    /// The file's utility. Without one, `argmax` and `softmax` imply U = y, and `argmin` U = 1 − y.
    pub(crate) fn utility(&self) -> Option<&Payoffs> {
        self.utility.as_ref()
    }

    /// The weight Δ of the score that is added to the utility, if the file gives one.
    pub(crate) fn delta(&self) -> Option<f64> {
        self.delta
    }
}

fn text_of(path: &Path) -> Result<String, Error> {
    let name = path.display().to_string();
    let wanted = name.to_lowercase().replace(['_', ' '], "-");
    let example = EXAMPLES.iter().find(|(example, _)| *example == wanted);
    if let Some((_, text)) = example.filter(|_| !path.is_file()) {
        return Ok((*text).to_owned());
    }
    text_file::read(path, MAX_FILE_BYTES).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => {
            let names: Vec<&str> = EXAMPLES.iter().map(|(name, _)| *name).collect();
            Error::NotFound {
                name: suggest::quote(name),
                examples: suggest::list(&names),
            }
        }
        ErrorKind::InvalidData => Error::NotText { name },
        ErrorKind::FileTooLarge => Error::TooLarge { name },
        _ => Error::Read { name, cause },
    })
}
