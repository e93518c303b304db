//! What the energy estimator needs of a forecast.

use std::any::Any;

use ndarray::Array1;
use perf_math::special::FRAC_1_SQRT_PI;
use perf_models::Error as Input;
use perf_models::law::{Ensemble, Normal, Univariate, VectorEnsemble};

use super::normal_vector::mean_norm;
use crate::rule::Energy;
use crate::{Result, Rule};

/// A forecast of an outcome of type `Y`, as the energy score sees it.
///
/// Every [`Univariate`] law forecasts an `f64`. A [`VectorEnsemble`] forecasts a `Vec<f64>`, and so
/// does a `Vec<Normal>`, whose coordinates are independent.
pub trait EnergyForecast<Y>: Any + Clone + PartialEq + Send + Sync {
    /// The outcome as a point.
    fn coordinates(outcome: &Y) -> &[f64];

    /// The same, to be moved.
    fn coordinates_mut(outcome: &mut Y) -> &mut [f64];

    /// Moves the law so that it is centred on 0, and returns where its centre was. A law that cannot
    /// be moved stays, and returns `None`.
    fn take_centre(&mut self) -> Result<Option<Y>>;

    /// A typical value, by which forecasts are binned. For a vector it is Σ E X_k / √d.
    fn centre(&self) -> f64;

    /// A measure of how wide it is, by which forecasts are binned too. It is at most ½ E‖X − X′‖.
    fn width(&self) -> Result<f64>;

    /// E‖X − y‖ − ½ E‖X − X′‖.
    fn loss(&self, outcome: &Y) -> Result<f64>;

    /// E‖X − Z‖ − ½ E‖X − X′‖ − ½ E‖Z − Z′‖, where Z follows `other`.
    fn divergence(&self, other: &Self) -> Result<f64>;
}

impl<L: Univariate + PartialEq> EnergyForecast<f64> for L {
    fn coordinates(outcome: &f64) -> &[f64] {
        std::slice::from_ref(outcome)
    }

    fn coordinates_mut(outcome: &mut f64) -> &mut [f64] {
        std::slice::from_mut(outcome)
    }

    fn take_centre(&mut self) -> Result<Option<f64>> {
        let centre = self.centre();
        Ok(self.shifted(-centre).map(|centred| {
            *self = centred;
            centre
        }))
    }

    fn centre(&self) -> f64 {
        Some(self.mean())
            .filter(|mean| mean.is_finite())
            .unwrap_or_else(|| self.quantile(0.5))
    }

    fn width(&self) -> Result<f64> {
        Ok(self.cramer_to(self.centre()))
    }

    fn loss(&self, &outcome: &f64) -> Result<f64> {
        Ok(self.cramer_to(outcome))
    }

    fn divergence(&self, other: &Self) -> Result<f64> {
        if (self as &dyn Any).is::<Ensemble>() {
            return Ok(self.cramer_distance(other));
        }
        // Neighbouring forecasts are all but equal. There the exact distance takes a quadrature,
        // for digits that the estimate does not need.
        let quick = self.mean_cramer_to(other) - 0.5 * other.spread();
        Ok(if quick.is_finite() {
            quick
        } else {
            self.cramer_distance(other)
        })
    }
}

impl EnergyForecast<Vec<f64>> for VectorEnsemble {
    fn coordinates(outcome: &Vec<f64>) -> &[f64] {
        outcome
    }

    fn coordinates_mut(outcome: &mut Vec<f64>) -> &mut [f64] {
        outcome
    }

    fn take_centre(&mut self) -> Result<Option<Vec<f64>>> {
        let mean = mean_member(self);
        let centred = Self::new(&self.members() - &mean)?;
        *self = match self.weights() {
            Some(weights) => centred.weighted(weights)?,
            None => centred,
        };
        Ok(Some(mean.to_vec()))
    }

    fn centre(&self) -> f64 {
        project(&mean_member(self).to_vec())
    }

    fn width(&self) -> Result<f64> {
        Energy.entropy(self)
    }

    fn loss(&self, outcome: &Vec<f64>) -> Result<f64> {
        Energy.loss(self, outcome)
    }

    fn divergence(&self, other: &Self) -> Result<f64> {
        Energy.divergence(self, other)
    }
}

impl EnergyForecast<Vec<f64>> for Vec<Normal> {
    fn coordinates(outcome: &Vec<f64>) -> &[f64] {
        outcome
    }

    fn coordinates_mut(outcome: &mut Vec<f64>) -> &mut [f64] {
        outcome
    }

    fn take_centre(&mut self) -> Result<Option<Vec<f64>>> {
        let centres = self.iter_mut().map(Normal::take_centre);
        centres.collect()
    }

    fn centre(&self) -> f64 {
        project(&self.iter().map(Normal::loc).collect::<Vec<_>>())
    }

    fn width(&self) -> Result<f64> {
        Ok(FRAC_1_SQRT_PI * self.iter().map(Normal::scale).fold(0.0, f64::hypot))
    }

    fn loss(&self, outcome: &Vec<f64>) -> Result<f64> {
        Input::unless_length("coordinates in the outcome", outcome.len(), self.len())?;
        let gap = |(law, y): (&Normal, &f64)| [law.loc() - y, law.scale().powi(2)];
        let miss = mean_norm(0.0, &self.iter().zip(outcome).map(gap).collect::<Vec<_>>());
        Ok(miss - 0.5 * mean_distance(self, self))
    }

    fn divergence(&self, other: &Self) -> Result<f64> {
        Input::unless_length("coordinates in the forecast", other.len(), self.len())?;
        Ok(mean_distance(self, other)
            - 0.5 * (mean_distance(self, self) + mean_distance(other, other)))
    }
}

/// The component along the diagonal.
pub(super) fn project(point: &[f64]) -> f64 {
    point.iter().sum::<f64>() / (point.len() as f64).sqrt()
}

fn mean_member(law: &VectorEnsemble) -> Array1<f64> {
    let members = law.members();
    let mut mean = Array1::zeros(members.ncols());
    for (index, member) in members.outer_iter().enumerate() {
        let equal = 1.0 / members.nrows() as f64;
        mean.scaled_add(
            law.weights().map_or(equal, |weights| weights[index]),
            &member,
        );
    }
    mean
}

fn mean_distance(a: &[Normal], b: &[Normal]) -> f64 {
    let gap =
        |(a, b): (&Normal, &Normal)| [a.loc() - b.loc(), a.scale().powi(2) + b.scale().powi(2)];
    mean_norm(0.0, &a.iter().zip(b).map(gap).collect::<Vec<_>>())
}
