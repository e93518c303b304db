//! The plots of an audit.

use perf_audit::audit::{Findings, Level};

use super::{Units, tables};
use crate::chart::{Axis, Colour, Plot, Rows, Series};
use crate::format::shortened;

const PLOTTED_ROWS: usize = 12;
const PLOTTED_ACTIONS: usize = 200;
const PLOTTED_BINS: usize = 150;

/// Whether there are few enough actions to give each a colour and show its bins.
fn shows_bins(findings: &Findings) -> bool {
    let bins: usize = findings
        .actions
        .iter()
        .map(|action| action.part.bins.len())
        .sum();
    findings.action_count <= Colour::DISTINCT && bins <= PLOTTED_BINS
}

pub fn calibration(findings: &Findings) -> Plot {
    let units = Units(findings.kind);
    let interval = |level: &Level| (level.forecast, level.observed, level.lower, level.upper);
    let mut plot = Plot::new(units.axis("Forecast"), units.axis("Observed"));
    plot.add(Series::diagonal());
    for (index, action) in tables::in_reading_order(findings)
        .iter()
        .take(PLOTTED_ACTIONS)
        .enumerate()
    {
        let levels = if shows_bins(findings) {
            &action.part.bins
        } else {
            &action.part.levels
        };
        let series = Series::intervals(levels.iter().map(interval));
        plot.add(match findings.action_count <= Colour::DISTINCT {
            true => series
                .label(shortened(&action.action, 24))
                .colour(Colour::series(index)),
            false => series.colour(Colour::series(0)),
        });
    }
    plot
}

pub fn calibration_caption(findings: &Findings) -> String {
    let bins = if shows_bins(findings) {
        " and forecast bin"
    } else {
        ""
    };
    let classes = if findings.classes.is_empty() {
        ""
    } else {
        ", for every class"
    };
    format!(
        "Forecast against observed in each action{bins}{classes}, give or take two standard errors"
    )
}

pub fn error_and_difficulty(findings: &Findings) -> Rows {
    let actions = tables::in_reading_order(findings).into_iter();
    let rows = actions.take(PLOTTED_ROWS).map(|found| {
        (
            &found.action,
            found.part.loss,
            found.part.divergence.estimate,
        )
    });
    losses(Units(findings.kind), rows)
}

/// A bar for each label, loss and divergence, split into error and difficulty.
pub fn losses<'a>(units: Units, rows: impl Iterator<Item = (&'a String, f64, f64)>) -> Rows {
    let mut plot = Rows::new(Axis::new(units.loss_heading()));
    plot.key("Forecast's error", Colour::series(1))
        .key("Outcome's difficulty", Colour::PALE);
    for (label, loss, divergence) in rows {
        let error = divergence.min(loss).max(0.0);
        plot.stack(label, [error, loss - error]);
    }
    plot
}

pub fn worst_groups(findings: &Findings) -> Rows {
    let units = Units(findings.kind);
    let mut plot = Rows::new(Axis::new(units.error_heading()).including(0.0));
    plot.reference(units.root(findings.tolerance.powi(2)), "Tolerance");
    for group in findings.groups.iter().take(PLOTTED_ROWS) {
        let found = group.part.divergence;
        let [estimate, lower, upper] =
            [found.estimate, found.lower, found.upper].map(|x| units.root(x));
        let colour = if tables::is_significant(&group.part) {
            Colour::series(1)
        } else {
            Colour::GREY
        };
        plot.interval(tables::group_name(group), estimate, lower, upper, colour);
    }
    plot
}
