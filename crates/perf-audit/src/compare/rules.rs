//! The two forecasts of one log as decision rules.

use perf_scoring::decision::Contest;

use crate::decisions::{self, Payoff};
use crate::log::{Rows, Shape};

pub(super) struct Rules {
    pub payoffs: [Payoff; 2],
    pub contest: Contest,
}

impl Rules {
    pub fn new(payoff: Payoff, shape: &Shape) -> Self {
        Self {
            payoffs: [shape.width, shape.versus_width].map(|width| payoff.with_width(width)),
            contest: Contest::default(),
        }
    }

    pub fn observe(&mut self, rows: &Rows) -> Result<(), decisions::Error> {
        let (Some(propensities), Some(first), Some(second)) = (
            rows.propensities(),
            rows.every_action(),
            rows.versus_every_action(),
        ) else {
            return Ok(());
        };
        (self.payoffs.iter_mut()).for_each(|payoff| payoff.learn(&rows.names().actions));
        let [a, b] = &mut [Vec::new(), Vec::new()];
        for (row, &propensity) in propensities.iter().enumerate() {
            let forecasts = [
                self.payoffs[0].forecasts(first, row, a),
                self.payoffs[1].forecasts(second, row, b),
            ];
            let taken = self.payoffs[0].decision(rows, row);
            (self.contest.observe(&taken, propensity, forecasts))
                .map_err(|error| decisions::Error::at(rows, row, error))?;
        }
        Ok(())
    }
}
