//! Sums over all pairs of points on a line, by sorting.

use ndarray::ArrayView1;
use perf_models::Error as Input;

use crate::Result;
use crate::estimate::grid::{ordered, unordered};
use crate::estimate::leaf::check_size;

/// Shorter lists are sorted on the caller's thread.
const PARALLEL: usize = 1 << 13;

/// The unbiased energy divergence of one ensemble from the law behind at least two outcomes, in
/// O(N log N).
///
/// ```text
/// D̂ = mean |x − y| − ½ mean |x − x′| − ½ mean_{i≠j} |y_i − y_j|
/// ```
///
/// The ensemble is its empirical law, so its own mean is over all m² pairs. With `fair` it is over
/// the m (m − 1) distinct ones, which suits members known to be independent draws: a forecaster who
/// picks the members can game it.
///
/// ```
/// use perf_scoring::ndarray::array;
/// use perf_scoring::estimate::energy_divergence;
///
/// let (members, outcomes) = (array![0.0, 1.0], array![2.0, 4.0]);
/// assert_eq!(energy_divergence(outcomes.view(), members.view(), false)?, 2.5 - 0.25 - 1.0);
/// assert_eq!(energy_divergence(outcomes.view(), members.view(), true)?, 2.5 - 0.5 - 1.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn energy_divergence(
    outcomes: ArrayView1<'_, f64>,
    members: ArrayView1<'_, f64>,
    fair: bool,
) -> Result<f64> {
    Input::unless_at_least("outcomes", outcomes.len(), 2)?;
    Input::unless_at_least("members", members.len(), 1 + usize::from(fair))?;
    let (sort_outcomes, sort_members) = (
        || sorted(outcomes, "the outcome"),
        || sorted(members, "the member"),
    );
    let (ys, xs) = match outcomes.len().min(members.len()) < PARALLEL {
        true => (sort_outcomes(), sort_members()),
        false => rayon::join(sort_outcomes, sort_members),
    };
    let (ys, xs) = (ys?, xs?);
    let (n, m) = (outcomes.len() as f64, members.len() as f64);
    let (outcome_step, member_step) = (1.0 / n, 1.0 / m);

    // Over each gap: the squared gap of the distribution functions, less what pairs with themselves add.
    let (outcome_bias, member_bias) = (1.0 / (n - 1.0), if fair { 1.0 / (m - 1.0) } else { 0.0 });
    let (mut i, mut j, mut total) = (0, 0, 0.0);
    let mut last = unordered(ys[0].min(xs[0]));
    for _ in 0..outcomes.len() + members.len() {
        let (y, x) = (ys[i], xs[j]);
        let (g, f, next) = (
            i as f64 * outcome_step,
            j as f64 * member_step,
            unordered(y.min(x)),
        );
        total += (next - last)
            * ((f - g) * (f - g) - outcome_bias * g * (1.0 - g) - member_bias * f * (1.0 - f));
        last = next;
        i += usize::from(y <= x);
        j += usize::from(y > x);
    }
    Ok(total)
}

/// The values as sorted integers, and then one above them all.
fn sorted(values: ArrayView1<'_, f64>, name: &'static str) -> Result<Vec<i64>> {
    let mut keys = Vec::with_capacity(values.len() + 1);
    keys.extend(values.iter().map(|&value| ordered(value)));
    keys.sort_unstable();
    if [keys[0], keys[keys.len() - 1]]
        .iter()
        .any(|&end| check_size(name, unordered(end)).is_err())
    {
        for (row, &value) in values.iter().enumerate() {
            check_size(name, value).map_err(|error| error.at("row", row))?;
        }
    }
    keys.push(i64::MAX);
    Ok(keys)
}

/// ∫ height(C(x)) dx between the first point and the last, where C(x) is the mass up to x.
pub(super) fn integrate(mut masses: Vec<[f64; 2]>, height: impl Fn(f64) -> f64) -> f64 {
    masses.sort_unstable_by_key(|&[at, _]| ordered(at));
    let mut below = 0.0;
    let areas = masses.windows(2).map(|pair| {
        below += pair[0][1];
        (pair[1][0] - pair[0][0]) * height(below)
    });
    areas.sum()
}
