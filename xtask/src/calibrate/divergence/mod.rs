//! The divergence's interval, test and verdict, for every kind of outcome.

mod probabilities;
mod unbounded;

use anyhow::Result;
use perf_models::SeededRng;
use perf_scoring::estimate::{Assessment, Settings, Verdict};

use super::{Line, Section, percent, replicate, share, within_level};

const LEVEL: f64 = 0.05;

const COLUMNS: &[&str] = &[
    "Setting",
    "√D",
    "Runs",
    "Lower wrong",
    "Upper wrong",
    "p ≤ 0.05",
    "Any group",
    "Pass",
    "Fail",
    "Median √upper",
];

/// A way to make logs whose true divergence is known.
struct Setting {
    name: String,
    divergence: f64,
    /// In the full simulation. The quick one has a fifth as many.
    runs: u64,
    /// What the median upper bound of √D must stay under.
    width: Option<f64>,
    simulate: Box<Simulation>,
}

type Simulation = dyn Fn(&mut SeededRng) -> Result<Assessment> + Sync;

/// Only the groups are listed, and only the worst of them.
const SETTINGS: Settings = Settings {
    bins: None,
    tolerance: None,
    list: 1,
};

pub fn sections(quick: bool) -> Result<Vec<Section>> {
    let section = |title, method, settings: Vec<Setting>| {
        let lines = settings
            .iter()
            .map(|setting| setting.line(quick))
            .collect::<Result<_>>()?;
        Ok(Section {
            title,
            method,
            columns: COLUMNS,
            lines,
        })
    };
    [
        section("The divergence: binary outcomes", include_str!("binary.md").trim_end(), probabilities::binary()),
        section(
            "The divergence: weights and clusters",
            "Weights are lognormal with σ = 1, or inverse sampling rates where only one non-event in five is kept. \
             A cluster's rows share a shift of ±0.15 in probability, in every action and forecast bin.",
            probabilities::designs(),
        ),
        section("The divergence: categorical outcomes", "The error moves probability from the first class to the last.", probabilities::categorical()),
        section(
            "The divergence: mean forecasts",
            "The noise follows the named law, scaled to variance 1. No interval can be guaranteed for an unbounded \
             outcome, so these figures hold for these laws only.",
            unbounded::means(),
        ),
        section(
            "The divergence: the energy score",
            "The true divergence comes from the laws' closed forms. A vector has three coordinates.",
            unbounded::energy()?,
        ),
    ]
    .into_iter()
    .collect()
}

impl Setting {
    fn line(&self, quick: bool) -> Result<Line> {
        let runs = replicate(
            if quick { self.runs / 5 } else { self.runs },
            &self.simulate,
        )?;

        let lower_wrong = share(&runs, |run| run.divergence.lower > self.divergence);
        let upper_wrong = share(&runs, |run| run.divergence.upper < self.divergence);
        let rejected = share(&runs, |run| run.divergence.p_value <= LEVEL);
        let flagged = share(&runs, |run| {
            run.groups
                .iter()
                .any(|group| group.adjusted_p_value <= LEVEL)
        });
        let mut widths: Vec<f64> = runs.iter().map(|run| run.divergence.upper.sqrt()).collect();
        widths.sort_by(f64::total_cmp);
        let width = widths[widths.len() / 2];

        // The bounds aim at 2.5%, so with enough runs they need no allowance for chance.
        let bound_holds = |wrong| {
            if quick {
                within_level(wrong, runs.len(), LEVEL)
            } else {
                wrong <= LEVEL
            }
        };
        let test_holds =
            |rejected| self.divergence > 0.0 || within_level(rejected, runs.len(), LEVEL);
        Ok(Line {
            holds: bound_holds(lower_wrong)
                && bound_holds(upper_wrong)
                && test_holds(rejected)
                && test_holds(flagged)
                && self.width.is_none_or(|target| width < target),
            cells: vec![
                self.name.clone(),
                format!("{:.3}", self.divergence.sqrt()),
                runs.len().to_string(),
                percent(lower_wrong),
                percent(upper_wrong),
                percent(rejected),
                if runs.iter().any(|run| run.group_count > 1) {
                    percent(flagged)
                } else {
                    String::new()
                },
                percent(share(&runs, |run| run.verdict == Verdict::Pass)),
                percent(share(&runs, |run| run.verdict == Verdict::Fail)),
                format!("{width:.4}"),
            ],
        })
    }
}
