//! How hard a log's outcomes are to predict from the action and the group alone.
//!
//! It is the loss less the divergence of a forecast that never changes, whichever that is. An
//! audit's own difficulty is on its forecast's bins, so it also depends on the forecaster.

use perf_models::law::{Ensemble, VectorEnsemble};
use perf_scoring::Result;
use perf_scoring::estimate::{self, EnergySummary, Row, Settings, Summary};

use crate::log::{Error, Kind, Rows, Shape};
use crate::vector_laws;

pub(super) struct Difficulty {
    summary: Summaries,
    shape: Shape,
    /// The first row's forecast of the classes, or its real outcome.
    constant: Vec<f64>,
}

enum Summaries {
    Squared(Summary),
    Energy(EnergySummary<Ensemble>),
    VectorEnergy(EnergySummary<VectorEnsemble, Vec<f64>>),
}

impl Difficulty {
    pub fn new(shape: &Shape) -> Result<Self> {
        let squared = |kind| Summary::new(kind).map(Summaries::Squared);
        Ok(Self {
            summary: match shape.kind {
                Kind::Binary => squared(estimate::Kind::Binary)?,
                Kind::Categorical => squared(estimate::Kind::Categorical(shape.width))?,
                Kind::Mean => squared(estimate::Kind::Mean)?,
                _ if shape.dimensions == 1 => Summaries::Energy(EnergySummary::new()),
                _ => Summaries::VectorEnergy(EnergySummary::new()),
            },
            shape: shape.clone(),
            constant: Vec::new(),
        })
    }

    pub fn observe(&mut self, rows: &Rows) -> Result<(), Error> {
        let outcomes = rows.outcomes().chunks_exact(self.shape.dimensions);
        for (row, outcome) in outcomes.enumerate() {
            if self.constant.is_empty() {
                self.constant = match self.shape.kind.has_classes() {
                    true => rows.forecasts()[..self.shape.width].to_vec(),
                    false => outcome.to_vec(),
                };
            }
            (self.add(rows.row(row), outcome)).map_err(|error| rows.refuse(row, error))?;
        }
        Ok(())
    }

    fn add(&mut self, row: Row, outcome: &[f64]) -> Result<()> {
        let constant = &self.constant[..];
        match &mut self.summary {
            Summaries::Squared(summary) => summary.observe(row, constant, outcome[0]),
            Summaries::Energy(summary) => {
                summary.observe(row, Ensemble::new(constant)?, outcome[0])
            }
            Summaries::VectorEnergy(summary) => {
                let law = vector_laws::ensemble(constant, outcome.len())?;
                summary.observe(row, law, outcome.to_vec())
            }
        }
    }

    /// NaN with no rows.
    pub fn finish(self) -> Result<f64> {
        let settings = Settings {
            bins: Some(1),
            list: 0,
            ..Settings::default()
        };
        let found = match self.summary {
            _ if self.constant.is_empty() => return Ok(f64::NAN),
            Summaries::Squared(summary) => summary.assess(&settings),
            Summaries::Energy(summary) => summary.assess(&settings),
            Summaries::VectorEnergy(summary) => summary.assess(&settings),
        }?;
        Ok(found.loss - found.divergence.estimate)
    }
}
