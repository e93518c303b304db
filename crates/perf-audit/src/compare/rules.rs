//! The two forecasts of one log as decision rules.

use perf_scoring::decision::Contest;

use crate::decisions::Payoff;
use crate::log::{Error, Rows, Shape};

pub(super) struct Rules {
    pub payoffs: [Payoff; 2],
    pub contest: Contest,
    /// The rows in the contest on which either forecast lacks an action.
    pub partial_forecasts: u64,
}

impl Rules {
    pub fn new(payoff: Payoff, shape: &Shape) -> Self {
        Self {
            payoffs: [shape.width, shape.versus_width].map(|width| payoff.with_width(width)),
            contest: Contest::default(),
            partial_forecasts: 0,
        }
    }

    pub fn observe(&mut self, rows: &Rows) -> Result<(), Error> {
        let Some((first, second)) = rows.every_action().zip(rows.versus_every_action()) else {
            return Ok(());
        };
        (self.payoffs.iter_mut()).for_each(|payoff| payoff.learn(&rows.names().actions));
        let [a, b] = &mut [Vec::new(), Vec::new()];
        for (row, propensity) in rows.with_propensity() {
            let forecasts = [
                self.payoffs[0].forecasts(first, row, a),
                self.payoffs[1].forecasts(second, row, b),
            ];
            let taken = self.payoffs[0].decision(rows, row);
            (self.contest.observe(&taken, propensity, forecasts))
                .map_err(|error| rows.refuse(row, error))?;
            if forecasts.into_iter().any(Payoff::lacks_an_action) {
                self.partial_forecasts += taken.row.count;
            }
        }
        Ok(())
    }
}
