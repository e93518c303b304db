//! The Brier divergence of a log that is held in arrays.

use ndarray::ArrayView1;
use perf_math::sum::chunked;
use perf_models::Error as Input;

use super::residuals::{self, Residuals};
use super::vector::Vector;
use crate::Result;
use crate::batch::Element;

/// The cells are a dense table, so the actions' numbers are limited.
const MAX_ACTIONS: usize = 1 << 24;

/// A part with fewer rows than this is not worth a thread.
const MIN_PART: usize = 1 << 15;

/// The count, the sum and the sum of squares of one action's residuals.
type Sums = [f64; 3];

/// D̂ with one cell for each action, for a binary outcome or for a mean under squared error.
///
/// The formula is that of [`ActionCells`](super::ActionCells). Each row has its own forecast, for
/// the action taken. Actions are numbered from 0, below 2²⁴. Long arrays are read on every core,
/// and the number of threads never changes the result.
///
/// ```
/// use perf_scoring::ndarray::array;
/// use perf_scoring::estimate::brier_divergence;
///
/// let outcome = array![true, true, false, true];
/// let forecast = array![0.5, 0.5, 0.25, 0.25];
/// let action = array![0, 0, 1, 1];
/// // The cells' terms are 0.5 · 0.5 and −0.25 · 0.75.
/// assert_eq!(brier_divergence(outcome.view(), forecast.view(), action.view())?, 0.03125);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn brier_divergence<Y, A>(
    outcome: ArrayView1<'_, Y>,
    forecast: ArrayView1<'_, f64>,
    action: ArrayView1<'_, A>,
) -> Result<f64>
where
    Y: Element,
    A: Copy + num_traits::AsPrimitive<i64> + num_traits::PrimInt + Sync,
{
    let rows = outcome.len();
    Input::unless_at_least("rows", rows, 1)?;
    Input::unless_length("forecasts", forecast.len(), rows)?;
    Input::unless_length("actions", action.len(), rows)?;
    let (outcome, forecast, action) = (
        outcome.as_standard_layout(),
        forecast.as_standard_layout(),
        action.as_standard_layout(),
    );
    let (outcome, forecast, action) = (
        outcome.as_slice().unwrap_or_default(),
        forecast.as_slice().unwrap_or_default(),
        action.as_slice().unwrap_or_default(),
    );

    // Each part has a table of its own, so with many actions the parts must be few and long.
    let sampled = action
        .iter()
        .step_by(rows.div_ceil(256))
        .map(|action| action.as_());
    let actions = (sampled.max().unwrap_or(0).clamp(0, MAX_ACTIONS as i64 - 1) + 1) as usize;
    let parts = (rows / MIN_PART.max(32 * actions)).clamp(1, 64);
    let cells = chunked(
        rows,
        rows.div_ceil(1 << parts.ilog2()),
        |part| {
            sum_part(
                &outcome[part.clone()],
                &forecast[part.clone()],
                &action[part],
                actions,
            )
        },
        |left, right| Some(merge(left?, right?)),
    );

    let cells = cells
        .iter()
        .flatten()
        .map(|&[rows, sum, squares]| Residuals {
            weight: rows,
            weight_squares: rows,
            sum: Vector::One(sum),
            squares,
        });
    let overflow = cells
        .clone()
        .any(|cell| !cell.norm().is_finite() || !cell.squares.is_finite());
    match residuals::divergence(cells) {
        Some(estimate) if !overflow => Ok(estimate),
        _ => Err(first_fault(outcome, forecast, action).into()),
    }
}

/// `None` if an action is out of range.
fn sum_part<Y: Element, A: num_traits::AsPrimitive<i64>>(
    outcome: &[Y],
    forecast: &[f64],
    action: &[A],
    expected_actions: usize,
) -> Option<Vec<Sums>> {
    let mut cells = vec![[0.0; 3]; expected_actions];
    let mut done = 0;
    loop {
        done += add_rows(
            &mut cells,
            &outcome[done..],
            &forecast[done..],
            &action[done..],
        );
        let Some(unseen) = action.get(done) else {
            return Some(cells);
        };
        let unseen = usize::try_from(unseen.as_())
            .ok()
            .filter(|&unseen| unseen < MAX_ACTIONS)?;
        cells.resize(unseen + 1, [0.0; 3]);
    }
}

/// Adds rows until one has an action past the table, and says how many it added.
fn add_rows<Y: Element, A: num_traits::AsPrimitive<i64>>(
    cells: &mut [Sums],
    outcome: &[Y],
    forecast: &[f64],
    action: &[A],
) -> usize {
    for (row, ((&y, f), a)) in outcome.iter().zip(forecast).zip(action).enumerate() {
        let Some(cell) = cells.get_mut(a.as_() as usize) else {
            return row;
        };
        let residual = y.to_f64() - f;
        *cell = [
            cell[0] + 1.0,
            cell[1] + residual,
            cell[2] + residual * residual,
        ];
    }
    action.len()
}

fn merge(mut left: Vec<Sums>, right: Vec<Sums>) -> Vec<Sums> {
    left.resize(left.len().max(right.len()), [0.0; 3]);
    for (sum, other) in left.as_flattened_mut().iter_mut().zip(right.as_flattened()) {
        *sum += other;
    }
    left
}

/// The hot loop checks nothing, so a fault is looked for only once the sums show that there is one.
fn first_fault<Y: Element, A: num_traits::AsPrimitive<i64>>(
    outcome: &[Y],
    forecast: &[f64],
    action: &[A],
) -> Input {
    let check = |row: usize| {
        let (y, f, a) = (outcome[row].to_f64(), forecast[row], action[row].as_());
        super::leaf::check_size("the outcome", y)?;
        super::leaf::check_size("the forecast", f)?;
        Input::unless(
            (0..MAX_ACTIONS as i64).contains(&a),
            "the action",
            a as f64,
            "from 0 to 16,777,215",
        )
    };
    let fault = (0..action.len()).find_map(|row| Some(check(row).err()?.at("row", row)));
    fault.unwrap_or(Input::TooFew {
        what: "rows",
        found: 0,
        needed: 1,
    })
}
