//! Each coordinate of a vector, judged alone.
//!
//! The energy score hardly sees a coordinate whose units are small, and bins of the coordinates'
//! sum let opposite errors in them cancel.

use std::any::Any;

use perf_models::law::{Ensemble, Normal, Univariate, VectorEnsemble, WeightedEnsemble};

use super::{EnergyForecast, EnergySummary};
use crate::Result;
use crate::estimate::{Assessment, Coordinate, Doubt, Settings, Verdict};

impl<F: EnergyForecast<Y>, Y: Send + Sync> EnergySummary<F, Y> {
    /// Empty for one number, and for a type of forecast that we cannot take apart.
    pub(super) fn coordinates(&self, settings: &Settings) -> Result<Vec<Coordinate>> {
        let forecasts: &dyn Any = &self.forecasts;
        if let Some(laws) = forecasts.downcast_ref::<Vec<Vec<Normal>>>() {
            return self.each(settings, |law, axis| Ok(laws[law][axis]));
        }
        let Some(laws) = forecasts.downcast_ref::<Vec<VectorEnsemble>>() else {
            return Ok(Vec::new());
        };
        let members = |law: usize, axis| laws[law].members().column(axis).to_vec();
        if laws.iter().all(|law| law.weights().is_none()) {
            return self.each(settings, |law, axis| Ensemble::new(members(law, axis)));
        }
        self.each(settings, |law, axis| {
            let members = members(law, axis);
            let equal = vec![1.0; members.len()];
            WeightedEnsemble::new(members, laws[law].weights().unwrap_or(&equal))
        })
    }

    /// `margin` gives the law of one coordinate, from the numbers of a forecast and of an axis.
    fn each<L: Univariate + PartialEq>(
        &self,
        settings: &Settings,
        margin: impl Fn(usize, usize) -> perf_models::Result<L>,
    ) -> Result<Vec<Coordinate>> {
        let dimensions = self.dimensions().filter(|&count| count > 1).unwrap_or(0);
        let alone = |axis: usize| {
            let mut summary = EnergySummary::new();
            for observed in &self.rows {
                let outcome = F::coordinates(&observed.record.outcome)[axis];
                summary.observe(
                    observed.row,
                    margin(observed.record.forecast, axis)?,
                    outcome,
                )?;
            }
            let found = summary.assess_whole(&Settings {
                list: 0,
                ..*settings
            })?;
            // Among many coordinates of a right forecast, one would fail by chance.
            let is_chance = found.divergence.p_value * dimensions as f64 >= 0.05;
            Ok(Coordinate {
                verdict: match found.verdict {
                    Verdict::Fail if is_chance => Verdict::Inconclusive,
                    verdict => verdict,
                },
                divergence: found.divergence,
                tolerance: found.tolerance,
                level: found.overall[0],
            })
        };
        (0..dimensions).map(alone).collect()
    }
}

impl Assessment {
    /// Fails if any coordinate does, and passes only if all do.
    pub(super) fn with_coordinates(mut self, coordinates: Vec<Coordinate>) -> Self {
        let any = |verdict| coordinates.iter().any(|one| one.verdict == verdict);
        if any(Verdict::Fail) {
            (self.verdict, self.doubts) = (Verdict::Fail, Vec::new());
        } else if any(Verdict::Inconclusive) && self.verdict == Verdict::Pass {
            (self.verdict, self.doubts) = (Verdict::Inconclusive, vec![Doubt::Coordinates]);
        }
        Self {
            coordinates,
            ..self
        }
    }
}
