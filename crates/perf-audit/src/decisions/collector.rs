//! The sums behind the findings on decisions. Each takes every row that has what it needs.

use perf_scoring::decision::{self, Decision, Mean, Observed, Propensities, Relabel, Valuation};
use serde::{Deserialize, Serialize};

use super::unseen::Unseen;
use super::{
    Error, Findings, Invariance, Options, Overlap, Payoff, Utility, Verdict, propensities,
};
use crate::log::{self, Accounting, Rows, Shape};

/// Gathers what [`Findings`] need. With no utility, propensities or versions it does nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Collector {
    payoff: Option<Payoff>,
    realised: Mean,
    unseen: Unseen,
    valuation: Option<Valuation>,
    propensities: Propensities,
    /// A test for each coordinate of the outcome.
    invariance: Vec<decision::Invariance>,
    has_classes: bool,
    /// The rows in `valuation`, and those of them whose forecast lacks an action.
    valued: u64,
    partial_forecasts: u64,
    /// The rows in `invariance`.
    versioned: u64,
}

impl Collector {
    /// Checks the utility against the kind of outcome.
    pub fn new(options: &Options, log: &log::Options, shape: &Shape) -> Result<Self, Error> {
        let tests = log.version_column.as_ref().map_or(0, |_| shape.dimensions);
        Ok(Self {
            payoff: Payoff::new(options, log, shape)?,
            realised: Mean::default(),
            unseen: Unseen::default(),
            valuation: log.propensity.as_ref().map(|_| Valuation::default()),
            propensities: Propensities::default(),
            invariance: vec![decision::Invariance::default(); tests],
            has_classes: shape.kind.has_classes(),
            valued: 0,
            partial_forecasts: 0,
            versioned: 0,
        })
    }

    /// Adds the next rows of the log.
    pub fn observe(&mut self, rows: &Rows) -> Result<(), log::Error> {
        self.observe_utilities(rows)?;
        self.observe_propensities(rows)?;
        self.observe_versions(rows)
    }

    fn observe_utilities(&mut self, rows: &Rows) -> Result<(), log::Error> {
        let Some(payoff) = &mut self.payoff else {
            return Ok(());
        };
        payoff.learn(&rows.names().actions);
        self.unseen.observe(rows);
        for row in 0..rows.len() {
            let taken = payoff.decision(rows, row);
            (self.realised.observe(taken.utility, taken.range, taken.row))
                .map_err(|error| rows.refuse(row, error))?;
        }
        Ok(())
    }

    fn observe_propensities(&mut self, rows: &Rows) -> Result<(), log::Error> {
        let Some(valuation) = &mut self.valuation else {
            return Ok(());
        };
        propensities::observe(&mut self.propensities, rows)?;
        let mut buffer = Vec::new();
        for (row, propensity) in rows.with_propensity() {
            let (taken, forecasts) = match &self.payoff {
                Some(payoff) => (
                    payoff.decision(rows, row),
                    (rows.every_action()).map(|every| payoff.forecasts(every, row, &mut buffer)),
                ),
                None => (worthless(rows, row), None),
            };
            (valuation.observe(&taken, propensity, forecasts))
                .map_err(|error| rows.refuse(row, error))?;
            self.valued += taken.row.count;
            if forecasts.is_some_and(Payoff::lacks_an_action) {
                self.partial_forecasts += taken.row.count;
            }
        }
        Ok(())
    }

    fn observe_versions(&mut self, rows: &Rows) -> Result<(), log::Error> {
        let Some(versions) = rows.versions().filter(|_| !self.invariance.is_empty()) else {
            return Ok(());
        };
        let outcomes = rows.outcomes().chunks_exact(self.invariance.len());
        for (row, (&version, outcome)) in versions.iter().zip(outcomes).enumerate() {
            if rows.names().versions[version as usize].is_empty() {
                continue;
            }
            self.versioned += rows.count(row);
            for (test, &coordinate) in self.invariance.iter_mut().zip(outcome) {
                let observed = match self.has_classes {
                    true => Observed::Class(coordinate as u32),
                    false => Observed::Real(coordinate),
                };
                (test.observe(rows.row(row), version, observed))
                    .map_err(|error| rows.refuse(row, error))?;
            }
        }
        Ok(())
    }

    pub fn has_utility_of(&self, other: &Self) -> bool {
        self.payoff.as_ref().map(Payoff::terms) == other.payoff.as_ref().map(Payoff::terms)
    }

    /// Adds a collector of other rows, made with the same options.
    ///
    /// `ids` gives this collector's id for each of the other's labels.
    pub fn merge(&mut self, other: &Self, ids: &Relabel) -> perf_scoring::Result<()> {
        self.realised.merge(&other.realised, ids)?;
        self.unseen.merge(&other.unseen);
        self.propensities.merge(&other.propensities, ids)?;
        if let Some((ours, theirs)) = self.valuation.as_mut().zip(other.valuation.as_ref()) {
            ours.merge(theirs, ids)?;
        }
        for (ours, theirs) in self.invariance.iter_mut().zip(&other.invariance) {
            ours.merge(theirs, ids)?;
        }
        self.valued += other.valued;
        self.partial_forecasts += other.partial_forecasts;
        self.versioned += other.versioned;
        Ok(())
    }

    pub fn check_costs(&self, actions: &[String]) -> Result<(), Error> {
        (self.payoff.as_ref()).map_or(Ok(()), |payoff| payoff.check_costs(actions))
    }

    /// Costs are checked apart, since of two logs each may lack an action that has one.
    pub fn findings(&self, accounting: &Accounting) -> perf_scoring::Result<Findings> {
        let (used, actions) = (accounting.used, accounting.names.actions.len());
        let values = (self.valuation.as_ref().filter(|_| self.valued > 0))
            .map(|valuation| valuation.values(actions))
            .transpose()?;
        let values = values.as_ref();
        let contradiction =
            values.and_then(|_| propensities::contradiction(&self.propensities, accounting));
        let utility = |(payoff, realised): (&Payoff, _)| {
            let shift = self.unseen.shift(payoff.span(), accounting);
            let (approximate, partial) = (!self.has_classes, self.partial_forecasts);
            match contradiction {
                None => Utility::new(realised, values, approximate, partial, shift, accounting),
                Some(_) => Utility {
                    verdict: Verdict::WrongPropensities,
                    ..Utility::new(realised, None, approximate, 0, shift, accounting)
                },
            }
        };
        Ok(Findings {
            utility: self
                .payoff
                .as_ref()
                .zip(self.realised.interval())
                .map(utility),
            overlap: (self.valuation.is_some() && used > 0)
                .then(|| Overlap::new(values, contradiction, used - self.valued, accounting)),
            invariance: (!self.invariance.is_empty())
                .then(|| Invariance::new(&self.invariance, used - self.versioned)),
        })
    }
}

/// Overlap needs only the actions and their propensities.
fn worthless(rows: &Rows, row: usize) -> Decision {
    Decision {
        utility: 0.0,
        range: Some([0.0; 2]),
        row: rows.row(row),
    }
}
