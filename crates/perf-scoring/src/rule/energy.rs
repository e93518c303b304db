//! The energy score.

use std::f64::consts::{FRAC_2_PI, SQRT_2};

use perf_models::Law;
use perf_models::law::{Ensemble, Normal};

use super::Rule;
use crate::Result;

/// The energy score, ½ E‖X − X′‖ − E‖X − y‖. In one dimension it is minus the CRPS.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Energy;

impl Rule<Normal> for Energy {
    fn score(&self, forecast: &Normal, &outcome: &f64) -> Result<f64> {
        self.expected_score(forecast, &Normal::new(outcome, 0.0)?)
    }

    fn expected_score(&self, forecast: &Normal, truth: &Normal) -> Result<f64> {
        let spread = mean_absolute(0.0, SQRT_2 * forecast.scale());
        let miss = mean_absolute(
            forecast.loc() - truth.loc(),
            forecast.scale().hypot(truth.scale()),
        );
        Ok(0.5 * spread - miss)
    }
}

/// E|Z| for a normal Z.
fn mean_absolute(loc: f64, scale: f64) -> f64 {
    if scale == 0.0 {
        return loc.abs();
    }
    let z = loc / scale;
    loc * libm::erf(z / SQRT_2) + scale * FRAC_2_PI.sqrt() * (-0.5 * z * z).exp()
}

impl Rule<Ensemble> for Energy {
    fn score(&self, forecast: &Ensemble, &outcome: &f64) -> Result<f64> {
        let m = forecast.members().len() as f64;
        let ranked = forecast.members().iter().enumerate();
        let half_spread: f64 = ranked
            .map(|(i, x)| (2.0 * i as f64 + 1.0 - m) * (x - outcome))
            .sum();
        Ok(half_spread / (m * m) - forecast.expect(|x| (x - outcome).abs()))
    }
}
