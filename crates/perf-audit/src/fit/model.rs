//! A fitted model, as it is saved.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use ndarray::{Array2, ArrayView2};
use perf_train::family::{Gaussian, Linear, Link, Logistic, Multinomial, Slopes};
use perf_train::{Member, Observable, Predictor, Shape};
use serde::{Deserialize, Serialize};

use super::Error;
use crate::atomic;
use crate::log::Kind;

/// The version of the saved format.
pub const VERSION: u64 = 1;

pub(super) const FORMAT: &str = "performative-fit";
const MOST_BYTES: u64 = 256 << 20;

/// A forecast for each action, from the features of a row. It serialises as the saved file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Model {
    pub(super) format: String,
    pub(super) version: u64,
    /// Binary (logistic), categorical (multinomial) or normal (Gaussian).
    pub kind: Kind,
    /// The column of the action in the training log.
    pub action: String,
    /// The column of its outcome.
    pub outcome: String,
    /// The outcome values that counted as 1, if they were listed.
    pub event: Vec<String>,
    /// The classes of a categorical outcome.
    pub classes: Vec<String>,
    /// How the slopes depend on the action.
    pub slopes: Slopes,
    /// The loss that was minimised.
    pub loss: Loss,
    /// The ridge penalty.
    pub ridge: f64,
    /// The columns that it reads.
    pub features: Vec<Feature>,
    /// The coefficients of each action.
    pub actions: Vec<ActionModel>,
}

/// What a fit minimises.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    /// Minus the logarithm of the probability or density.
    #[default]
    Log,
    /// The squared error of the probabilities.
    Brier,
    /// The continuous ranked probability score of a real outcome.
    Crps,
}

/// A column that a model reads.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    /// Its name.
    pub name: String,
    /// The levels of a categorical feature, with `""` for a blank. Each but the first has a slope.
    pub levels: Option<Vec<String>>,
}

/// One action's part of a [`Model`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActionModel {
    /// The action's label.
    pub name: String,
    /// One for each of [`Model::output_names`], or `None` if the action is unidentified.
    pub outputs: Option<Vec<Output>>,
    /// The positions of a feature and of one of its levels, in ascending order, for which this
    /// action had no rows and so has no forecast.
    pub unseen_levels: Vec<(usize, usize)>,
}

/// A linear function of a row's [terms](Model::term_names).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    /// Its value where every term is 0.
    pub intercept: f64,
    /// One for each term. The logarithm of a scale has none.
    pub slopes: Vec<f64>,
}

impl Feature {
    /// The number of levels of each feature, or 0 for a quantity.
    pub(crate) fn level_counts(features: &[Self]) -> Vec<usize> {
        features
            .iter()
            .map(|feature| feature.levels.as_ref().map_or(0, Vec::len))
            .collect()
    }

    /// What each slope belongs to, such as `age` or `site = north`.
    pub(crate) fn term_names(features: &[Self]) -> Vec<String> {
        let terms = |feature: &Self| match &feature.levels {
            None => vec![feature.name.clone()],
            Some(levels) => (1..levels.len())
                .map(|level| feature.level_name(level))
                .collect(),
        };
        features.iter().flat_map(terms).collect()
    }

    pub(super) fn level_name(&self, level: usize) -> String {
        match self.levels.as_ref().and_then(|levels| levels.get(level)) {
            Some(level) if !level.is_empty() => format!("{} = {level}", self.name),
            _ => format!("{} = (blank)", self.name),
        }
    }
}

impl Model {
    /// Reads a saved model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (file, mut text) = (path.as_ref().display().to_string(), String::new());
        let read = File::open(path).and_then(|bytes| {
            let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
            decoded.take(MOST_BYTES + 1).read_to_string(&mut text)
        });
        match read {
            Err(reason) => Err(Error::File {
                verb: "read",
                file,
                reason,
            }),
            Ok(bytes) if bytes as u64 > MOST_BYTES => Err(Error::NotAModel {
                file,
                reason: format!("it is over the limit of {} MB", MOST_BYTES >> 20),
            }),
            Ok(_) => Self::from_json(&text, &file),
        }
    }

    /// Reads the text of a saved model. `file` is what messages call it.
    pub fn from_json(text: &str, file: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u64,
        }
        let invalid = |reason: String| Error::NotAModel {
            file: file.to_owned(),
            reason,
        };
        let header: Header =
            serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?;
        if header.format != FORMAT {
            return Err(invalid(format!("its format must be {FORMAT:?}")));
        }
        if header.version != VERSION {
            return Err(Error::Version {
                file: file.to_owned(),
                found: header.version,
            });
        }
        let model: Self = serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?;
        model
            .flaw()
            .map_or(Ok(()), |flaw| Err(invalid(flaw.into())))?;
        Ok(model)
    }

    /// Writes the model as JSON, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let file = path.as_ref().display().to_string();
        let written: io::Result<()> = atomic::write_with(path, |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            out.write_all(b"\n")
        });
        written.map_err(|reason| Error::File {
            verb: "write",
            file,
            reason,
        })
    }

    /// What each slope belongs to, such as `age` or `site = north`.
    pub fn term_names(&self) -> Vec<String> {
        Feature::term_names(&self.features)
    }

    /// What each of an action's outputs is.
    pub fn output_names(&self) -> Vec<String> {
        match self.kind {
            Kind::Binary => vec!["log odds".into()],
            Kind::Categorical => (self.classes.iter().skip(1))
                .map(|class| format!("log odds of {class} against {}", self.classes[0]))
                .collect(),
            _ => vec!["mean".into(), "log of the standard deviation".into()],
        }
    }

    /// The names of the forecast's columns, action after action: `f_<action>` for a probability,
    /// `f_<action>_<class>` for each class, or `f_<action>` and `sd_f_<action>` for a normal law.
    pub fn column_names(&self, prefix: &str) -> Vec<String> {
        let names = |action: &ActionModel| {
            let stem = format!("{prefix}{}", action.name);
            match self.kind {
                Kind::Binary => vec![stem],
                Kind::Categorical => self
                    .classes
                    .iter()
                    .map(|class| format!("{stem}_{class}"))
                    .collect(),
                _ => vec![stem.clone(), format!("sd_{stem}")],
            }
        };
        self.actions.iter().flat_map(names).collect()
    }

    /// How many numbers make one action's forecast.
    pub(super) fn width(&self) -> usize {
        match self.kind {
            Kind::Binary => 1,
            Kind::Categorical => self.classes.len(),
            _ => 2,
        }
    }

    /// What makes the parts of the model disagree, if anything.
    pub(super) fn flaw(&self) -> Option<&'static str> {
        let (levels, terms, outputs) = (
            Feature::level_counts(&self.features),
            self.term_names().len(),
            self.output_names().len(),
        );
        let fits = |(index, output): (usize, &Output)| {
            output.slopes.len()
                == if self.kind == Kind::Normal && index == 1 {
                    0
                } else {
                    terms
                }
        };
        let all_outputs = || {
            self.actions
                .iter()
                .filter_map(|action| action.outputs.as_ref())
        };
        let unseen = || self.actions.iter().map(|action| &action.unseen_levels);
        let flaws = [
            (
                matches!(self.kind, Kind::Mean | Kind::Ensemble),
                "its kind must be binary, categorical or normal",
            ),
            (outputs == 0, "a categorical outcome needs two classes"),
            (all_outputs().next().is_none(), "no action has coefficients"),
            (
                self.features
                    .iter()
                    .any(|feature| feature.levels.as_ref().is_some_and(Vec::is_empty)),
                "a categorical feature needs a level",
            ),
            (
                all_outputs().any(|own| own.len() != outputs),
                "an action has the wrong number of outputs",
            ),
            (
                all_outputs().any(|own| !own.iter().enumerate().all(fits)),
                "the slopes do not match the features",
            ),
            (
                unseen().any(|pairs| !pairs.is_sorted())
                    || unseen().flatten().any(|&(feature, level)| {
                        levels.get(feature).is_none_or(|&levels| level >= levels)
                    }),
                "the unseen levels must be in order, and among the features' levels",
            ),
        ];
        flaws
            .into_iter()
            .find_map(|(holds, flaw)| holds.then_some(flaw))
    }

    /// A row of [`column_names`](Self::column_names) for each row of coded features. A forecast is
    /// NaN where a feature is, and where the model has none to give.
    pub(super) fn apply(&self, mut features: Array2<f64>) -> Result<Array2<f64>, Error> {
        let known: Vec<bool> = features
            .rows()
            .into_iter()
            .map(|row| !row.iter().any(|value| value.is_nan()))
            .collect();
        features.mapv_inplace(|value| if value.is_nan() { 0.0 } else { value });
        let width = self.width();
        let mut forecasts =
            Array2::from_elem((features.nrows(), self.actions.len() * width), f64::NAN);
        let categorical: Vec<usize> = (0..self.features.len())
            .filter(|&feature| self.features[feature].levels.is_some())
            .collect();
        for (index, action) in self.actions.iter().enumerate() {
            let Some(outputs) = &action.outputs else {
                continue;
            };
            let numbers = match self.kind {
                Kind::Binary => {
                    self.numbers(Logistic::new(Slopes::Marginal), outputs, features.view())
                }
                Kind::Categorical => self.numbers(
                    Multinomial::new(width, Slopes::Marginal),
                    outputs,
                    features.view(),
                ),
                _ => self.numbers(Gaussian::new(Slopes::Marginal), outputs, features.view()),
            }?;
            for (row, numbers) in numbers
                .chunks(width)
                .enumerate()
                .filter(|(row, _)| known[*row])
            {
                let is_unseen = |&feature: &usize| {
                    action
                        .unseen_levels
                        .binary_search(&(feature, features[[row, feature]] as usize))
                        .is_ok()
                };
                if !categorical.iter().any(is_unseen) {
                    for (offset, &number) in numbers.iter().enumerate() {
                        forecasts[[row, index * width + offset]] = number;
                    }
                }
            }
        }
        Ok(forecasts)
    }

    /// One action's forecasts, row after row.
    fn numbers<K: Link>(
        &self,
        family: Linear<K>,
        outputs: &[Output],
        features: ArrayView2<'_, f64>,
    ) -> Result<Vec<f64>, Error> {
        let intercepts = outputs.iter().map(|output| output.intercept);
        let theta = intercepts
            .chain(
                outputs
                    .iter()
                    .flat_map(|output| output.slopes.iter().copied()),
            )
            .collect();
        let shape = Shape {
            actions: 1,
            features: self.features.len(),
        };
        let member = Member::new(
            family.with_levels(Feature::level_counts(&self.features)),
            shape,
            theta,
        )?;
        Ok(member
            .forecast(features)?
            .iter()
            .flat_map(Observable::coordinates)
            .collect())
    }
}
