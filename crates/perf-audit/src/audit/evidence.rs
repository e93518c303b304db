//! The summary that suits each kind of forecast, and the rows' way into it.

use perf_models::law::{Ensemble, Normal, VectorEnsemble};
use perf_scoring::Result;
use perf_scoring::estimate::{
    self, Assessment, EnergyForecast, EnergySummary, Row, Settings, Summary,
};

use super::{Error, Which};
use crate::log::{Kind, Rows, Shape};
use crate::vector_laws;

pub(super) enum Evidence {
    Sums(Summary),
    Normal(EnergySummary<Normal>),
    Ensemble(EnergySummary<Ensemble>),
    NormalVector(EnergySummary<Vec<Normal>, Vec<f64>>),
    VectorEnsemble(EnergySummary<VectorEnsemble, Vec<f64>>),
}

impl Evidence {
    pub fn new(shape: &Shape) -> Result<Self> {
        Ok(match (shape.kind, shape.dimensions) {
            (Kind::Binary, _) => Self::Sums(Summary::new(estimate::Kind::Binary)?),
            (Kind::Categorical, _) => {
                Self::Sums(Summary::new(estimate::Kind::Categorical(shape.width))?)
            }
            (Kind::Mean, _) => Self::Sums(Summary::new(estimate::Kind::Mean)?),
            (Kind::Normal, 1) => Self::Normal(EnergySummary::new()),
            (Kind::Normal, _) => Self::NormalVector(EnergySummary::new()),
            (Kind::Ensemble, 1) => Self::Ensemble(EnergySummary::new()),
            (Kind::Ensemble, _) => Self::VectorEnsemble(EnergySummary::new()),
        })
    }

    pub fn observe(&mut self, rows: &Rows, which: Which) -> Result<(), Error> {
        match self {
            Self::Sums(summary) => {
                let is_plain = rows.weights().is_none()
                    && rows.counts().is_none()
                    && rows.clusters().is_none();
                if is_plain {
                    // The log has checked all that could be wrong with such a row.
                    summary.observe_all(
                        rows.actions(),
                        rows.groups(),
                        forecasts(rows, which)?,
                        rows.outcomes(),
                    )?;
                } else {
                    each(rows, which, |row, forecast, outcome| {
                        summary.observe(row, forecast, outcome[0])
                    })?;
                }
                let missing = rows.missing_outcomes();
                missing.map_or(Ok(()), |rows| {
                    each(rows, which, |row, f, _| summary.observe_missing(row, f))
                })
            }
            Self::Normal(summary) => laws(summary, rows, which, |f, y| {
                Ok((Normal::new(f[0], f[1])?, y[0]))
            }),
            Self::Ensemble(summary) => {
                laws(summary, rows, which, |f, y| Ok((Ensemble::new(f)?, y[0])))
            }
            Self::NormalVector(summary) => laws(summary, rows, which, |f, y| {
                Ok((vector_laws::normals(f, y.len())?, y.to_vec()))
            }),
            Self::VectorEnsemble(summary) => laws(summary, rows, which, |f, y| {
                Ok((vector_laws::ensemble(f, y.len())?, y.to_vec()))
            }),
        }
    }

    /// `unforecast` is the weight of the rows that have no forecast.
    pub fn assess(self, unforecast: f64, settings: &Settings) -> Result<Assessment> {
        fn energy<F: EnergyForecast<Y>, Y: Send + Sync>(
            mut summary: EnergySummary<F, Y>,
            unforecast: f64,
            settings: &Settings,
        ) -> Result<Assessment> {
            summary.observe_incomplete(unforecast)?;
            summary.assess(settings)
        }
        match self {
            Self::Sums(mut summary) => {
                summary.observe_unforecast(unforecast)?;
                summary.assess(settings)
            }
            Self::Normal(summary) => energy(summary, unforecast, settings),
            Self::Ensemble(summary) => energy(summary, unforecast, settings),
            Self::NormalVector(summary) => energy(summary, unforecast, settings),
            Self::VectorEnsemble(summary) => energy(summary, unforecast, settings),
        }
    }
}

fn laws<F: EnergyForecast<Y>, Y: Send + Sync>(
    summary: &mut EnergySummary<F, Y>,
    rows: &Rows,
    which: Which,
    build: impl Fn(&[f64], &[f64]) -> Result<(F, Y)>,
) -> Result<(), Error> {
    each(rows, which, |row, forecast, outcome| {
        let (forecast, outcome) = build(forecast, outcome)?;
        summary.observe(row, forecast, outcome)
    })?;
    let incomplete =
        |row: Row, _: &[f64], _: &[f64]| summary.observe_incomplete(row.count as f64 * row.weight);
    rows.missing_outcomes()
        .map_or(Ok(()), |rows| each(rows, which, incomplete))
}

fn forecasts<'a>(rows: &'a Rows, which: Which) -> Result<&'a [f64], Error> {
    match which {
        Which::Forecast => Ok(rows.forecasts()),
        Which::Versus => rows.versus().ok_or(Error::NoForecast),
    }
}

/// Hands over each row with its forecast and its outcome, and puts its place on an error.
#[inline(always)]
fn each(
    rows: &Rows,
    which: Which,
    mut observe: impl FnMut(Row, &[f64], &[f64]) -> Result<()>,
) -> Result<(), Error> {
    if rows.is_empty() {
        return Ok(());
    }
    let forecasts = forecasts(rows, which)?;
    let forecasts = forecasts.chunks_exact(forecasts.len() / rows.len());
    let outcomes = rows
        .outcomes()
        .chunks_exact(rows.outcomes().len() / rows.len());
    for (index, (forecast, outcome)) in forecasts.zip(outcomes).enumerate() {
        observe(rows.row(index), forecast, outcome).map_err(|error| rows.refuse(index, error))?;
    }
    Ok(())
}
