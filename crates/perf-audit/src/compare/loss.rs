//! The mean classical loss of a forecast, or the paired difference where the rows have two.

use perf_models::law::{Ensemble, Normal};
use perf_scoring::Result;
use perf_scoring::decision::{Interval, Mean};
use perf_scoring::estimate::EnergyForecast;

use crate::log::{Error, Kind, Rows, Shape};
use crate::vector_laws;

pub(super) struct Losses {
    shape: Shape,
    mean: Mean,
}

impl Losses {
    pub fn new(shape: &Shape) -> Self {
        Self {
            shape: shape.clone(),
            mean: Mean::default(),
        }
    }

    pub fn observe(&mut self, rows: &Rows) -> Result<(), Error> {
        let Shape {
            dimensions,
            width,
            versus_width,
            ..
        } = self.shape;
        let forecasts = rows.forecasts().chunks_exact(width);
        let (outcomes, versus) = (rows.outcomes().chunks_exact(dimensions), rows.versus());
        for (row, (first, outcome)) in forecasts.zip(outcomes).enumerate() {
            let second = versus.map(|versus| &versus[row * versus_width..][..versus_width]);
            (self.term(first, second, outcome))
                .and_then(|(value, range)| self.mean.observe(value, range, rows.row(row)))
                .map_err(|error| rows.refuse(row, error))?;
        }
        Ok(())
    }

    pub fn interval(&self) -> Option<Interval> {
        self.mean.interval()
    }

    /// The first's loss less any second's, and the range that other outcomes would have given.
    #[inline]
    fn term(&self, first: &[f64], second: Option<&[f64]>, y: &[f64]) -> Result<Term> {
        Ok(match self.shape.kind {
            Kind::Binary => over_classes(2, y[0], |class| {
                let loss = |forecast: &[f64]| (forecast[0] - class as f64).powi(2);
                loss(first) - second.map_or(0.0, loss)
            }),
            Kind::Categorical => {
                let squares = |forecast: &[f64]| 1.0 + forecast.iter().map(|f| f * f).sum::<f64>();
                let squares = squares(first) - second.map_or(0.0, squares);
                over_classes(first.len(), y[0], |class| {
                    squares - 2.0 * (first[class] - second.map_or(0.0, |second| second[class]))
                })
            }
            _ if second == Some(first) => (0.0, Some([0.0; 2])),
            _ => {
                let second = second.map_or(Ok(0.0), |second| self.real_loss(second, y))?;
                (self.real_loss(first, y)? - second, None)
            }
        })
    }

    fn real_loss(&self, forecast: &[f64], y: &[f64]) -> Result<f64> {
        match (self.shape.kind, y.len()) {
            (Kind::Normal, 1) => Normal::new(forecast[0], forecast[1])?.loss(&y[0]),
            (Kind::Normal, dimensions) => {
                vector_laws::normals(forecast, dimensions)?.loss(&y.to_vec())
            }
            (Kind::Ensemble, 1) => Ensemble::new(forecast)?.loss(&y[0]),
            (Kind::Ensemble, dimensions) => {
                vector_laws::ensemble(forecast, dimensions)?.loss(&y.to_vec())
            }
            _ => Ok((forecast[0] - y[0]).powi(2)),
        }
    }
}

type Term = (f64, Option<[f64; 2]>);

#[inline]
fn over_classes(classes: usize, observed: f64, term: impl Fn(usize) -> f64) -> Term {
    let value = term(observed as usize);
    let widen = |[least, most]: [f64; 2], other: f64| [least.min(other), most.max(other)];
    (value, Some((0..classes).map(term).fold([value; 2], widen)))
}
