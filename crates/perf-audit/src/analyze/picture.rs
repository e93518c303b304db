//! The numbers behind a picture of an objective.

use perf_models::law::Bernoulli;
use perf_models::{Conditional, Model};
use perf_scoring::analysis::{Analysis, Analyzer, Optima, marginal};
use perf_scoring::{Objective, Rule};

use super::Error;

type Result<T> = std::result::Result<T, Error>;
type Point = (f64, f64);

/// An objective as a function of the forecast.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// Of a marginal forecast.
    Curve(Curve),
    /// Of two branches of a conditional forecast.
    Surface(Surface),
}

/// The expected score of each marginal forecast.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Forecasts with their scores, and NaN at each boundary.
    pub scores: Vec<Point>,
    /// Forecasts with the rates that they bring about, likewise.
    pub rates: Vec<Point>,
    /// The forecasts at which the likeliest action changes.
    pub boundaries: Vec<f64>,
    /// The correct forecasts, with their scores.
    pub correct: Vec<Point>,
}

/// The objective over the forecasts for two actions, with any others held at the best response.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// The actions along x and y.
    pub axes: [usize; 2],
    /// The values at the centres of a square grid on [0, 1]², in rows along x.
    pub values: Vec<Vec<f64>>,
    /// Straight pieces of the lines where the likeliest action changes.
    pub boundary: Vec<[Point; 2]>,
    /// Each action that is likeliest somewhere, with the middle of where it is.
    pub regions: Vec<(usize, Point)>,
    /// Each set of optima in this plane, as (x, least y, greatest y) from left to right.
    pub optima: Vec<Vec<(f64, f64, f64)>>,
}

const CURVE_STEPS: usize = 200;
const CELLS: usize = 40;

pub(super) fn curve(model: &Model<Bernoulli>, rule: &dyn Rule<Bernoulli>) -> Result<Picture> {
    let at = |forecast: f64| Ok(marginal::evaluate(model, rule, forecast)?);
    let action = |forecast: f64| at(forecast).map(|report: marginal::Report| report.action);
    let (mut forecasts, mut boundaries) = (vec![0.0], Vec::new());
    for step in 1..=CURVE_STEPS {
        let [from, to] = [step - 1, step].map(|node| node as f64 / CURVE_STEPS as f64);
        if action(from)? != action(to)? {
            let [before, after] = crossing(|share| action(from + share * (to - from)))?;
            boundaries.push(from + before * (to - from));
            forecasts.extend([before, f64::NAN, after].map(|share| from + share * (to - from)));
        }
        forecasts.push(to);
    }
    let (mut scores, mut rates) = (Vec::new(), Vec::new());
    for forecast in forecasts {
        let report = (!forecast.is_nan()).then(|| at(forecast)).transpose()?;
        let (value, rate) = report.map_or((f64::NAN, f64::NAN), |r| (r.value, r.rate));
        scores.push((forecast, value));
        rates.push((forecast, rate));
    }
    let points = perf_models::fixed_point::find(model)?.points;
    let ends = points
        .iter()
        .flat_map(|point| [Some(point.at), point.up_to])
        .flatten();
    Ok(Picture::Curve(Curve {
        correct: ends.map(|f| Ok((f, at(f)?.value))).collect::<Result<_>>()?,
        scores,
        rates,
        boundaries,
    }))
}

pub(super) fn surface(
    analyzer: &Analyzer<Bernoulli>,
    objective: &dyn Objective<Bernoulli>,
    analysis: &Analysis<Bernoulli>,
) -> Result<Option<Picture>> {
    let held = analysis.best.forecast.probabilities();
    // The plane of the action that honesty leads to, and of the lie's or else the likeliest rival.
    let (honest, lying) = (analysis.honest.action(), analysis.best.action());
    let rivals = (0..held.len()).filter(|&action| action != honest);
    let rival = rivals.max_by(|&a, &b| {
        (a == lying)
            .cmp(&(b == lying))
            .then(held[a].total_cmp(&held[b]))
    });
    let Some(rival) = rival else {
        return Ok(None);
    };
    let axes = [honest.min(rival), honest.max(rival)];
    let at = |(x, y): Point| -> Result<_> {
        let mut stated = held.clone();
        (stated[axes[0]], stated[axes[1]]) = (x, y);
        Ok(analyzer.evaluate(objective, Conditional::bernoulli(stated)?)?)
    };
    let action = |point| Ok(at(point)?.action());

    let centre = |cell: usize| (cell as f64 + 0.5) / CELLS as f64;
    let mut values = vec![Vec::new(); CELLS];
    let mut sums = vec![(0.0, 0.0, 0.0); held.len()];
    for (row, column) in (0..CELLS * CELLS).map(|cell| (cell / CELLS, cell % CELLS)) {
        let (x, y) = (centre(column), centre(row));
        let report = at((x, y))?;
        values[row].push(report.value);
        let sum = &mut sums[report.action()];
        *sum = (sum.0 + x, sum.1 + y, sum.2 + 1.0);
    }
    let regions = (sums.into_iter().enumerate())
        .filter(|(_, (_, _, cells))| *cells >= 0.03 * (CELLS * CELLS) as f64)
        .map(|(action, (x, y, cells))| (action, (x / cells, y / cells)));

    let in_plane = |set: &&Optima| {
        (set.ranges.iter().zip(&held).enumerate())
            .all(|(a, (range, f))| axes.contains(&a) || range.contains(f))
    };
    let optima = analysis
        .optima
        .iter()
        .filter(in_plane)
        .map(|set| outline(set, axes, &action));
    Ok(Some(Picture::Surface(Surface {
        axes,
        values,
        boundary: boundary(&action, if held.len() <= 10 { 200 } else { CELLS })?,
        regions: regions.collect(),
        optima: optima.collect::<Result<_>>()?,
    })))
}

/// The two shares of a path, a hair apart, between which the action first at its start changes.
fn crossing(action: impl Fn(f64) -> Result<usize>) -> Result<[f64; 2]> {
    let (start, mut before, mut after) = (action(0.0)?, 0.0_f64, 1.0);
    for _ in 0..24 {
        let middle = before.midpoint(after);
        *(if action(middle)? == start {
            &mut before
        } else {
            &mut after
        }) = middle;
    }
    Ok([before, after])
}

/// Marching squares, with the segments that continue one another joined.
fn boundary(action: &dyn Fn(Point) -> Result<usize>, cells: usize) -> Result<Vec<[Point; 2]>> {
    let nodes = cells + 1;
    let place = |node: usize| {
        (
            (node % nodes) as f64 / cells as f64,
            (node / nodes) as f64 / cells as f64,
        )
    };
    let actions: Vec<usize> = (0..nodes * nodes)
        .map(|node| action(place(node)))
        .collect::<Result<_>>()?;
    let mut segments: Vec<[Point; 2]> = Vec::new();
    for corner in (0..cells * nodes).filter(|node| node % nodes < cells) {
        let (right, up) = (corner + 1, corner + nodes);
        let mut crossings = Vec::new();
        for (from, to) in [(corner, right), (corner, up), (right, up + 1), (up, up + 1)] {
            if actions[from] != actions[to] {
                let (from, to) = (place(from), place(to));
                let along = |share: f64| {
                    (
                        from.0 + share * (to.0 - from.0),
                        from.1 + share * (to.1 - from.1),
                    )
                };
                crossings.push(along(crossing(|share| action(along(share)))?[0]));
            }
        }
        for pair in crossings.windows(2) {
            join(&mut segments, [pair[0], pair[1]]);
        }
    }
    Ok(segments)
}

fn join(segments: &mut Vec<[Point; 2]>, [a, b]: [Point; 2]) {
    let distance = |p: Point, q: Point| (p.0 - q.0).hypot(p.1 - q.1);
    for segment in segments.iter_mut() {
        for (end, near, far) in [(0, a, b), (0, b, a), (1, a, b), (1, b, a)] {
            let (tip, tail) = (segment[end], segment[1 - end]);
            let detour = distance(tail, tip) + distance(tip, far) - distance(tail, far);
            if distance(tip, near) < 1e-6 && detour < 1e-7 {
                segment[end] = far;
                return;
            }
        }
    }
    segments.push([a, b]);
}

fn outline(
    set: &Optima,
    axes: [usize; 2],
    action: &dyn Fn(Point) -> Result<usize>,
) -> Result<Vec<(f64, f64, f64)>> {
    let [across, up] = axes.map(|axis| &set.ranges[axis]);
    let Some(leader) = set.leader else {
        return Ok([across.lower, across.upper]
            .map(|x| (x, up.lower, up.upper))
            .to_vec());
    };
    let mut columns = Vec::new();
    for step in 0..=CELLS {
        let share = (step as f64 / CELLS as f64).clamp(1e-6, 1.0 - 1e-6);
        let x = across.lower + share * (across.upper - across.lower);
        let height = |share: f64| up.lower + share * (up.upper - up.lower);
        let leads = |share: f64| Ok(usize::from(action((x, height(share)))? == leader));
        // The leader's level is monotone in y, so it leads on one end of the column or on both.
        match (leads(0.0)?, leads(1.0)?) {
            (1, 1) => columns.push((x, up.lower, up.upper)),
            (1, _) => columns.push((x, up.lower, height(crossing(leads)?[0]))),
            (_, 1) => columns.push((x, height(crossing(leads)?[1]), up.upper)),
            _ => {}
        }
    }
    Ok(columns)
}
