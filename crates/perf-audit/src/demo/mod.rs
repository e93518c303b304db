//! A simulated e-mail campaign, in which the Brier score and the divergence each miss something.
//!
//! The visit rates are those of Kevin Hillstrom's MineThatData e-mail experiment (2008). The value
//! of a visit and the cost of an e-mail are ours. Each forecaster's log goes through
//! [`audit`](crate::audit::audit), as a user's would.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, RecordBatch, StringArray};
use perf_models::policy::MaxUtility;
use perf_models::{Conditional, Draw, Model, Payoffs};
use serde::Serialize;

use crate::table::Input;
use crate::{audit, decisions, log};

const ACTIONS: [Action; 3] = [
    Action {
        action: "no e-mail",
        visit_rate: 0.106,
        cost: 0.0,
    },
    Action {
        action: "men's e-mail",
        visit_rate: 0.183,
        cost: 0.02,
    },
    Action {
        action: "women's e-mail",
        visit_rate: 0.151,
        cost: 0.02,
    },
];
const VISIT_VALUE: f64 = 1.0;
const CUSTOMERS: usize = 64_000;

/// The campaign, and the audit of each forecaster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Findings {
    /// The rows of each forecaster's log.
    pub customers: usize,
    /// What a visit is worth.
    pub visit_value: f64,
    /// What the company can do. It takes the action with the best forecast profit.
    pub actions: [Action; 3],
    /// Forecasts the true rate after each action.
    pub honest: Forecaster,
    /// Forecasts, whatever the action, the rate that it learnt when everyone got the best e-mail.
    pub blind: Forecaster,
    /// The blind forecaster, retrained on its own log.
    pub retrained: Forecaster,
}

/// One thing that the company can do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Action {
    /// Its label.
    pub action: &'static str,
    /// The true probability of a visit after it.
    pub visit_rate: f64,
    /// What it costs.
    pub cost: f64,
}

/// One forecaster, deployed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Forecaster {
    /// Its probability of a visit after each action.
    pub forecast: [f64; 3],
    /// The audit of the log that it brought about.
    pub audit: audit::Findings,
}

/// Why the demonstration could not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The campaign is not a valid model.
    #[error(transparent)]
    Model(#[from] perf_models::Error),
    /// Its log is not a valid table.
    #[error(transparent)]
    Table(#[from] arrow_schema::ArrowError),
    /// Its log cannot be audited.
    #[error(transparent)]
    Audit(#[from] audit::Error),
}

/// Deploys and audits the three forecasters.
pub fn demo(seed: u64) -> Result<Findings, Error> {
    let rates = ACTIONS.map(|action| action.visit_rate);
    let honest = deploy(rates, seed)?;
    let blind = deploy(
        [rates.into_iter().fold(0.0, f64::max); 3],
        seed.wrapping_add(1),
    )?;
    let retrained = deploy([blind.audit.overall[0].observed; 3], seed.wrapping_add(2))?;
    Ok(Findings {
        customers: CUSTOMERS,
        visit_value: VISIT_VALUE,
        actions: ACTIONS,
        honest,
        blind,
        retrained,
    })
}

fn deploy(forecast: [f64; 3], seed: u64) -> Result<Forecaster, Error> {
    let profit = Payoffs::event(VISIT_VALUE, ACTIONS.map(|action| action.cost))?;
    let campaign = Model::new(
        MaxUtility(profit),
        Conditional::bernoulli(ACTIONS.map(|action| action.visit_rate))?,
    );
    let joint = campaign.intervene(&Conditional::bernoulli(forecast)?)?;
    let rows: Vec<Draw<bool>> = joint.draws(seed).take(CUSTOMERS).collect();

    let sent = StringArray::from_iter_values(rows.iter().map(|row| ACTIONS[row.action].action));
    let visited: BooleanArray = rows.iter().map(|row| Some(row.outcome)).collect();
    let mut columns: Vec<(String, ArrayRef)> = vec![
        ("sent".into(), Arc::new(sent)),
        ("visited".into(), Arc::new(visited)),
    ];
    for (action, rate) in ACTIONS.iter().zip(forecast) {
        columns.push((
            format!("f_{}", action.action),
            Arc::new(Float64Array::from_value(rate, CUSTOMERS)),
        ));
    }
    let table = RecordBatch::try_from_iter(columns)?;

    let options = audit::Options {
        log: log::Options {
            action: "sent".into(),
            outcome: vec!["visited".into()],
            forecast: Some("f_{action}".into()),
            ..log::Options::default()
        },
        decisions: decisions::Options {
            value: Some(decisions::Value::Single(VISIT_VALUE)),
            cost: ACTIONS
                .iter()
                .map(|action| (action.action.into(), action.cost))
                .collect(),
        },
        ..audit::Options::default()
    };
    Ok(Forecaster {
        forecast,
        audit: audit::audit(&Input::batches(table.schema(), vec![table]), &options)?,
    })
}
