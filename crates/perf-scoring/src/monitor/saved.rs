//! A monitor restored from its serialised form, which is checked and indexed again.

use perf_models::Error as Input;
use serde::Deserialize;

use super::{Alarm, Bets, Monitor};
use crate::Result;

#[derive(Deserialize)]
pub(super) struct Saved {
    alpha: f64,
    is_counted: bool,
    rows: u64,
    running: f64,
    alarm: Option<Alarm>,
    bets: Vec<Bets>,
}

impl TryFrom<Saved> for Monitor {
    type Error = crate::Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let Saved {
            alpha,
            is_counted,
            rows,
            running,
            alarm,
            bets,
        } = saved;
        let mut monitor = Self {
            is_counted,
            rows,
            running,
            alarm,
            bets,
            ..Self::new(alpha)?
        };
        Input::unless(running >= 0.0, "the running e-value", running, "at least 0")?;
        for (position, bets) in monitor.bets.iter().enumerate() {
            let is_new = monitor
                .index
                .positions
                .insert(bets.cell, position as u32)
                .is_none();
            let is_valid = is_new && bets.is_valid(is_counted);
            Input::unless(
                is_valid,
                "a cell's number",
                position as f64,
                "that of a distinct cell with possible bets",
            )?;
            monitor.index.of_kind[bets.cell.kind()] += 1;
            monitor.index.last_share[bets.cell.kind()] = bets.capital;
        }
        Ok(monitor)
    }
}
