//! The options that say what outcomes are worth and what actions cost.

use anyhow::{Result, bail};
use perf_audit::decisions::{Options, Value};

const UTILITY: &str = "Utility";

// Flattened into the commands that value decisions.
#[derive(clap::Args, Debug)]
pub struct DecisionArgs {
    /// What the event, or one unit of a real outcome, is worth; negative if it is bad
    ///
    /// For a categorical outcome, repeat it as CLASS=X, and for a vector as COLUMN=X. Those left
    /// out are worth 0.
    #[arg(long, value_name = "X", value_parser = value, allow_hyphen_values = true, help_heading = UTILITY)]
    value: Vec<(Option<String>, f64)>,

    /// What an action costs, in the units of --value; may be repeated [default: 0]
    #[arg(long, value_name = "ACTION=X", value_parser = cost, allow_hyphen_values = true, help_heading = UTILITY)]
    cost: Vec<(String, f64)>,
}

impl DecisionArgs {
    pub fn options(&self) -> Result<Options> {
        let labelled = (self.value.iter().cloned()).map(|(label, amount)| Some((label?, amount)));
        let value = match (self.value.as_slice(), labelled.collect()) {
            ([], _) => None,
            (&[(None, amount)], _) => Some(Value::Single(amount)),
            (_, Some(amounts)) => Some(Value::ByLabel(amounts)),
            _ => bail!("--value X can be given only once, and not beside --value LABEL=X"),
        };
        let cost = self.cost.clone();
        Ok(Options { value, cost })
    }
}

/// A label may hold `=` itself, so the amount starts after the last.
fn value(text: &str) -> Result<(Option<String>, f64), &'static str> {
    let (label, amount) = match text.rsplit_once('=') {
        Some((label, amount)) => (Some(label.to_owned()), amount),
        None => (None, text),
    };
    let amount = amount.trim().parse();
    Ok((
        label,
        amount.or(Err("the amount must be a number, such as 100 or -2.5"))?,
    ))
}

pub fn cost(text: &str) -> Result<(String, f64), &'static str> {
    match value(text) {
        Ok((Some(action), amount)) => Ok((action, amount)),
        _ => Err("give an action and a number, such as treat=2.5"),
    }
}
