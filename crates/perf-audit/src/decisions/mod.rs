//! Whether the decisions in a log were good, and whether the log can tell.
//!
//! These are part of an audit and of a comparison. The statistics are in
//! [`perf_scoring::decision`].
//!
//! ```
//! use perf_audit::decisions::{Options, Verdict};
//! use perf_audit::{audit, log, table::Input};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("log.csv");
//! std::fs::write(&path, "offer,stayed,n,p,f
//! no,1,300,0.5,0.4
//! no,0,700,0.5,0.4
//! yes,1,500,0.5,0.4
//! yes,0,500,0.5,0.4")?;
//! let log = log::Options {
//!     action: "offer".into(),
//!     outcome: vec!["stayed".into()],
//!     forecast: Some("f".into()),
//!     count: Some("n".into()),
//!     propensity: Some("p".into()),
//!     ..log::Options::default()
//! };
//! let decisions = Options { value: Some(100.0), cost: vec![("yes".into(), 4.0)], values: vec![] };
//!
//! let options = audit::Options { log, decisions, ..Default::default() };
//! let utility = audit::audit(&Input::files([&path]), &options)?.decisions.utility.unwrap();
//! assert!((utility.realised.estimate - 38.0).abs() < 1e-12);
//! assert_eq!(utility.verdict, Verdict::Improvable);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod findings;
mod invariance;
mod overlap;
mod payoff;
mod unseen;

pub use error::Error;
pub use findings::{Findings, Rule, Utility, Verdict};
pub use invariance::Invariance;
pub use overlap::{ActionOverlap, Overlap};
pub use payoff::Options;
pub use perf_scoring::decision::{
    Association, Interval, Method, RuleValue, Support, Untestable, Worth,
};
pub use unseen::Shift;

pub(crate) use payoff::Payoff;
pub(crate) use perf_scoring::decision::Relabel;

use perf_scoring::decision::{self, Decision, Mean, Observed, Valuation};
use serde::{Deserialize, Serialize};

use crate::log::{self, Accounting, Kind, Rows, Shape};
use unseen::Unseen;

/// Gathers what [`Findings`] need. With no utility, propensities or versions it does nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Collector {
    payoff: Option<Payoff>,
    /// The realised utility, where there are no propensities to value anything else.
    realised: Mean,
    unseen: Unseen,
    valuation: Option<Valuation>,
    /// A test for each coordinate of the outcome.
    invariance: Vec<decision::Invariance>,
    has_classes: bool,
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
            invariance: vec![decision::Invariance::default(); tests],
            has_classes: matches!(shape.kind, Kind::Binary | Kind::Categorical),
        })
    }

    /// Adds the next rows of the log.
    pub fn observe(&mut self, rows: &Rows) -> Result<(), Error> {
        if let Some(payoff) = &mut self.payoff {
            payoff.learn(&rows.names().actions);
            self.unseen.observe(rows);
        }
        self.value(rows)?;
        let Some(versions) = rows.versions() else {
            return Ok(());
        };
        let dimensions = self.invariance.len();
        for (coordinate, test) in self.invariance.iter_mut().enumerate() {
            for (row, &version) in versions.iter().enumerate() {
                let outcome = match rows.outcomes()[row * dimensions + coordinate] {
                    class if self.has_classes => Observed::Class(class as u32),
                    value => Observed::Real(value),
                };
                test.observe(rows.row(row), version, outcome)?;
            }
        }
        Ok(())
    }

    fn value(&mut self, rows: &Rows) -> Result<(), Error> {
        let Some((valuation, propensities)) = self.valuation.as_mut().zip(rows.propensities())
        else {
            if let Some(payoff) = &self.payoff {
                for taken in (0..rows.len()).map(|row| payoff.decision(rows, row)) {
                    (self.realised).observe(taken.utility, taken.range, taken.row)?;
                }
            }
            return Ok(());
        };
        let mut buffer = Vec::new();
        for (row, &propensity) in propensities.iter().enumerate() {
            let (taken, forecasts) = match &self.payoff {
                Some(payoff) => (
                    payoff.decision(rows, row),
                    (rows.every_action()).map(|every| payoff.forecasts(every, row, &mut buffer)),
                ),
                None => (worthless(rows, row), None),
            };
            (valuation.observe(&taken, propensity, forecasts))
                .map_err(|error| Error::at(rows, row, error))?;
        }
        Ok(())
    }

    /// Adds a collector of other rows, made with the same options.
    ///
    /// `ids` gives this collector's id for each of the other's labels.
    pub fn merge(&mut self, other: &Self, ids: &Relabel) -> Result<(), Error> {
        let is_alike = self.payoff.as_ref().map(Payoff::terms)
            == other.payoff.as_ref().map(Payoff::terms)
            && self.valuation.is_some() == other.valuation.is_some()
            && self.invariance.len() == other.invariance.len();
        if !is_alike {
            return Err(Error::Unlike);
        }
        self.realised.merge(&other.realised, ids)?;
        self.unseen.merge(&other.unseen);
        if let Some((ours, theirs)) = self.valuation.as_mut().zip(other.valuation.as_ref()) {
            ours.merge(theirs, ids)?;
        }
        for (ours, theirs) in self.invariance.iter_mut().zip(&other.invariance) {
            ours.merge(theirs, ids)?;
        }
        Ok(())
    }

    pub fn check_costs(&self, actions: &[String]) -> Result<(), Error> {
        (self.payoff.as_ref()).map_or(Ok(()), |payoff| payoff.check_costs(actions))
    }

    /// Costs are checked apart, since of two logs each may lack an action that has one.
    pub fn findings(&self, accounting: &Accounting) -> Result<Findings, Error> {
        let valuation = self.valuation.as_ref().filter(|_| accounting.used > 0);
        let actions = accounting.names.actions.len();
        let values = valuation.map(|rules| rules.values(actions)).transpose()?;
        let realised = (values.as_ref().map(|values| values.realised)).or(self.realised.interval());
        Ok(Findings {
            utility: (self.payoff.as_ref().zip(realised)).map(|(payoff, realised)| {
                let shift = self.unseen.shift(payoff.span(), accounting);
                Utility::new(
                    realised,
                    values.as_ref(),
                    !self.has_classes,
                    shift,
                    accounting,
                )
            }),
            overlap: (values.as_ref()).map(|values| Overlap::new(values, accounting)),
            invariance: (!self.invariance.is_empty()).then(|| Invariance::new(&self.invariance)),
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
