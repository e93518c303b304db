//! A fitted model, as it is saved.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use ndarray::{Array2, ArrayView2, Axis};
use perf_train::family::{Gaussian, Linear, Link, Logistic, Multinomial, Slopes};
use perf_train::{Member, Observable, Predictor, Shape};
use serde::{Deserialize, Serialize};

use super::Error;
use crate::atomic::Draft;
use crate::log::Kind;

/// The version of the saved format.
pub const VERSION: u64 = 1;

pub(super) const FORMAT: &str = "performative-fit";
const MAX_BYTES: u64 = 256 << 20;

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
            decoded.take(MAX_BYTES + 1).read_to_string(&mut text)
        });
        match read {
            Err(reason) => Err(Error::File {
                verb: "read",
                file,
                reason,
            }),
            Ok(bytes) if bytes as u64 > MAX_BYTES => Err(Error::NotAModel {
                file,
                reason: format!("it is over the limit of {} MB", MAX_BYTES >> 20),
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
        self.draft(path.as_ref())?()
    }

    /// Writes the model to disk, and returns what puts it in the file's place.
    pub(super) fn draft(&self, path: &Path) -> Result<impl FnOnce() -> Result<(), Error>, Error> {
        let failed = |reason: io::Error| Error::File {
            verb: "write",
            file: path.display().to_string(),
            reason,
        };
        let written = Draft::write(path, |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            out.write_all(b"\n")
        });
        let (draft, ()) = written.map_err(failed)?;
        Ok(move || draft.commit().map_err(failed))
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
    pub(super) fn apply(&self, features: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let known = features.mapv(|value| if value.is_nan() { 0.0 } else { value });
        let mut forecasts = Array2::zeros((features.nrows(), self.actions.len() * self.width()));
        for (action, mut columns) in forecasts
            .axis_chunks_iter_mut(Axis(1), self.width())
            .enumerate()
        {
            columns.assign(&self.apply_action(action, known.view())?);
        }
        for (mut forecasts, values) in forecasts.rows_mut().into_iter().zip(features.rows()) {
            if values.iter().any(|value| value.is_nan()) {
                forecasts.fill(f64::NAN);
            }
        }
        Ok(forecasts)
    }

    /// One action's columns of [`apply`](Self::apply), for features of which none is NaN.
    pub(super) fn apply_action(
        &self,
        action: usize,
        features: ArrayView2<'_, f64>,
    ) -> Result<Array2<f64>, Error> {
        let (action, shape) = (&self.actions[action], (features.nrows(), self.width()));
        let Some(outputs) = &action.outputs else {
            return Ok(Array2::from_elem(shape, f64::NAN));
        };
        let slopes = Slopes::Marginal;
        let numbers = match self.kind {
            Kind::Binary => self.numbers(Logistic::new(slopes), outputs, features),
            Kind::Categorical => self.numbers(Multinomial::new(shape.1, slopes), outputs, features),
            _ => self.numbers(Gaussian::new(slopes), outputs, features),
        }?;
        let mut forecasts =
            Array2::from_shape_vec(shape, numbers).expect("a forecast for each row");
        for unseen in action.unseen_levels.chunk_by(|a, b| a.0 == b.0) {
            let feature = unseen[0].0;
            for (row, &level) in features.column(feature).iter().enumerate() {
                if unseen.binary_search(&(feature, level as usize)).is_ok() {
                    forecasts.row_mut(row).fill(f64::NAN);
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
