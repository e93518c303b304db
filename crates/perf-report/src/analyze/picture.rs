//! An objective as a curve or a surface, with the truth, the optima and the boundary marked.

use perf_audit::analyze::{Curve, Findings, Forecast, Objective, Picture, Response, Surface};

use super::words;
use crate::Document;
use crate::chart::{Axis, Colour, Heat, Marker, Plot, Series};
use crate::format::shortened;

const TRUTH: Colour = Colour::INK;
const OPTIMA: Colour = Colour::series(1);
const GAP: (f64, f64) = (f64::NAN, f64::NAN);

/// The picture of one of the findings' objectives, if it has one.
pub fn picture(findings: &Findings, response: &Response) -> Option<Plot> {
    let Forecast::Event(best) = &response.best_forecast else {
        return None;
    };
    let (mut plot, best, truth) = match response.picture.as_ref()? {
        Picture::Curve(curve) => (
            scores(curve, response),
            (best[0], response.best_value),
            curve.correct.clone(),
        ),
        Picture::Surface(surface) => {
            let Forecast::Event(truth) = &response.honest.as_ref()?.forecast else {
                return None;
            };
            let place = |stated: &[f64]| (stated[surface.axes[0]], stated[surface.axes[1]]);
            (
                values(surface, response, &findings.actions),
                place(best),
                vec![place(truth)],
            )
        }
    };
    if response.proper == Some(false) {
        let (label, marker) = match response.attained {
            Some(true) => ("Best response", Marker::Dot),
            Some(false) => ("Supremum, not attained", Marker::Ring),
            None => ("Best found", Marker::Dot),
        };
        plot.add(
            Series::points([best])
                .label(label)
                .marker(marker)
                .colour(OPTIMA),
        );
    }
    if !truth.is_empty() {
        plot.add(
            Series::points(truth)
                .label("Truth")
                .marker(Marker::Diamond)
                .colour(TRUTH),
        );
    }
    Some(plot)
}

pub(super) fn add_all(page: &mut Document, findings: &Findings) {
    let drawn = (findings.objectives.iter()).filter_map(|r| Some((r, picture(findings, r)?)));
    for (index, (response, plot)) in drawn.enumerate() {
        if index == 0 {
            page.section("Pictures");
        }
        if let (0, Some(Picture::Curve(curve))) = (index, &response.picture) {
            page.figure(&rates(curve), "The rate that each forecast brings about.");
        }
        let mut caption = format!(
            "What each forecast earns under {}.",
            words::objective(response.objective)
        );
        if findings.actions.len() > 2 && !findings.marginal {
            caption += " The forecasts for the other actions are held at the best response.";
        }
        page.figure(&plot, caption);
    }
}

fn scores(curve: &Curve, response: &Response) -> Plot {
    let mut axis = Axis::new(title(response.objective));
    if response.objective == Objective::Log {
        axis = axis.range(response.best_value - 2.0, response.best_value + 0.1);
    }
    let mut plot = over_forecasts(curve, axis);
    plot.add(Series::line(curve.scores.clone()).colour(Colour::series(0)));
    plot
}

fn rates(curve: &Curve) -> Plot {
    let mut plot = over_forecasts(curve, Axis::new("Rate brought about").range(0.0, 1.0));
    plot.add(Series::diagonal().colour(TRUTH).label("Correct"));
    plot.add(Series::line(curve.rates.clone()).colour(Colour::series(0)));
    plot
}

fn over_forecasts(curve: &Curve, y: Axis) -> Plot {
    let mut plot = Plot::new(Axis::new("Forecast").range(0.0, 1.0), y);
    for (index, &boundary) in curve.boundaries.iter().enumerate() {
        let line = Series::vertical(boundary);
        plot.add(if index == 0 {
            line.label("Policy's boundary")
        } else {
            line
        });
    }
    plot
}

fn values(surface: &Surface, response: &Response, actions: &[String]) -> Plot {
    let name = |action: usize| shortened(&actions[action], 24);
    let [x, y] = surface
        .axes
        .map(|a| Axis::new(format!("Forecast for {}", name(a))).range(0.0, 1.0));
    let mut plot = Plot::new(x, y);

    // The worst forecasts share one colour, which leaves the rest for telling good ones apart.
    let mut sorted = surface.values.concat();
    sorted.sort_by(f64::total_cmp);
    let floor = Some(sorted[sorted.len() / 4]).filter(|&floor| floor < response.best_value);
    let key =
        Axis::new(title(response.objective)).range(floor.unwrap_or(sorted[0]), response.best_value);
    plot.heat(Heat::new(
        key,
        [0.0, 1.0],
        [0.0, 1.0],
        surface.values.clone(),
    ));

    if !surface.boundary.is_empty() {
        let segments = surface
            .boundary
            .iter()
            .flat_map(|&[from, to]| [from, to, GAP]);
        plot.add(
            Series::line(segments)
                .dashed()
                .colour(TRUTH)
                .label("Policy's boundary"),
        );
    }
    for (index, set) in surface.optima.iter().enumerate() {
        let (Some(&(left, low, high)), Some(&(right, _, _))) = (set.first(), set.last()) else {
            continue;
        };
        let flat = set.iter().all(|&(_, low, high)| low == high);
        let series = match (left == right, flat) {
            (true, true) => Series::points([(left, low)]),
            (false, false) => {
                let bottom = set.iter().map(|&(x, low, _)| (x, low));
                let top = set.iter().rev().map(|&(x, _, high)| (x, high));
                Series::line(bottom.chain(top).chain([(left, low)])).thick()
            }
            _ => Series::line([(left, low), (right, high)]).thick(),
        };
        if surface.optima.len() > 1 || left != right || !flat {
            plot.add(
                if index == 0 {
                    series.label("Optima")
                } else {
                    series
                }
                .colour(OPTIMA),
            );
        }
    }
    for &(action, middle) in surface.regions.iter().filter(|_| surface.regions.len() > 1) {
        plot.add(Series::text(middle, name(action)));
    }
    plot
}

fn title(objective: Objective) -> &'static str {
    match objective {
        Objective::Divergence => "Minus the divergence",
        Objective::Utility => "Expected utility",
        _ => "Expected score",
    }
}
