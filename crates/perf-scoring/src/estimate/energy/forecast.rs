//! What the energy estimator needs of a forecast.

use std::any::Any;
use std::f64::consts::PI;

use perf_models::Error as Input;
use perf_models::law::{Ensemble, Normal, Univariate, VectorEnsemble};

use crate::rule::Energy;
use crate::{Result, Rule};

/// A forecast of an outcome of type `Y`, as the energy score sees it.
///
/// Every [`Univariate`] law forecasts an `f64`. A [`VectorEnsemble`] forecasts a `Vec<f64>`, and so
/// does a `Vec<Normal>`, whose coordinates are independent.
pub trait EnergyForecast<Y>: Any + Clone + PartialEq + Send + Sync {
    /// The outcome as a point.
    fn coordinates(outcome: &Y) -> &[f64];

    /// A typical value, by which forecasts are binned. For a vector it is Σ E X_k / √d.
    fn centre(&self) -> f64;

    /// Any measure of how wide it is, by which forecasts are binned too.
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

    fn centre(&self) -> f64 {
        perf_models::Law::expect(self, |member| project(member))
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

    fn centre(&self) -> f64 {
        project(&self.iter().map(Normal::loc).collect::<Vec<_>>())
    }

    fn width(&self) -> Result<f64> {
        Ok(self.iter().map(Normal::scale).fold(0.0, f64::hypot))
    }

    fn loss(&self, outcome: &Vec<f64>) -> Result<f64> {
        Input::unless_length("coordinates in the outcome", outcome.len(), self.len())?;
        let miss = mean_norm(
            self.iter()
                .zip(outcome)
                .map(|(law, y)| [law.loc() - y, law.scale()]),
        );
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

fn mean_distance(a: &[Normal], b: &[Normal]) -> f64 {
    mean_norm(
        a.iter()
            .zip(b)
            .map(|(a, b)| [a.loc() - b.loc(), a.scale().hypot(b.scale())]),
    )
}

/// E‖Z‖ for independent normal coordinates, given as mean and deviation, to about 1e-8.
///
/// √q = ∫ (1 − e^(−tq)) t^(−3/2) dt / 2√π, and E e^(−t‖Z‖²) has a closed form. Taking the
/// difference from √E‖Z‖² leaves an integrand that dies fast both ways in ln t.
fn mean_norm(coordinates: impl Iterator<Item = [f64; 2]> + Clone) -> f64 {
    const STEP: f64 = 0.5;
    let mean_square: f64 = coordinates
        .clone()
        .map(|[loc, scale]| loc * loc + scale * scale)
        .sum();
    if mean_square == 0.0 {
        return 0.0;
    }
    let (mut t, growth, mut integral) = ((-12.0_f64).exp(), STEP.exp(), 0.0);
    for _ in 0..64 {
        let (mut product, mut exponent) = (1.0, 0.0);
        for [loc, scale] in coordinates.clone() {
            let shrink = 1.0 / (1.0 + 2.0 * t * scale * scale / mean_square);
            product *= shrink;
            exponent -= t * loc * loc / mean_square * shrink;
        }
        integral += ((-t).exp() - f64::sqrt(product) * f64::exp(exponent)) / t.sqrt();
        t *= growth;
    }
    mean_square.sqrt() * (1.0 + STEP * integral / (2.0 * PI.sqrt()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_norm_matches_the_chi_and_folded_normal_means() {
        let standard = |dimensions| mean_norm(std::iter::repeat_n([0.0, 1.0], dimensions));
        let folded = (2.0 / PI).sqrt() * (-2.0_f64).exp() + 2.0 * libm::erf(2.0_f64.sqrt());
        assert!((standard(1) - (2.0 / PI).sqrt()).abs() < 1e-8);
        assert!((standard(2) - (PI / 2.0).sqrt()).abs() < 1e-8);
        assert!((standard(3) - (8.0 / PI).sqrt()).abs() < 2e-8);
        assert!((mean_norm([[2.0, 1.0]].into_iter()) - folded).abs() < 2e-8);
        assert!((mean_norm([[3.0, 0.0], [4.0, 0.0]].into_iter()) - 5.0).abs() < 1e-12);
    }
}
