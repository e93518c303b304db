//! From a replayed log, which holds row numbers, to the rows to train on.

use ndarray::{ArrayView2, ShapeBuilder};
use perf_train::Data;

use super::learner::FEWEST_ROWS;

/// The trial's rows in sets that a fit cannot tell apart. The sets run action after action, which
/// is the quickest order to fit.
pub(super) struct Slots {
    of_row: Vec<usize>,
    /// One row from each.
    rows: Vec<usize>,
}

impl Slots {
    /// A row with features or a weight has a slot of its own. Others differ only in their action,
    /// fold and outcome.
    pub fn new(trial: &Data<'_>, folds: &[u8], fold_count: usize, is_weighted: bool) -> Self {
        let mut rows: Vec<usize> = Vec::new();
        let mut of_row = vec![0; trial.rows()];
        if is_weighted || trial.shape().features > 0 {
            rows.extend(0..trial.rows());
            rows.sort_by_key(|&row| trial.action(row));
            (rows.iter().zip(0..)).for_each(|(&row, slot)| of_row[row] = slot);
        } else {
            rows.resize(trial.shape().actions * fold_count * 2, 0);
            for (row, slot) in of_row.iter_mut().enumerate() {
                let cell = trial.action(row) * fold_count + usize::from(folds[row]);
                *slot = 2 * cell + trial.outcomes()[row] as usize;
                rows[*slot] = row;
            }
        }
        Self { of_row, rows }
    }
}

/// The rows of the trial that a log holds. Each round uses its memory again.
#[derive(Default)]
pub(super) struct Draws {
    all: Vec<Draw>,
    /// The rest is one training set, as draws and then by column.
    chosen: Vec<Draw>,
    actions: Vec<usize>,
    outcomes: Vec<f64>,
    features: Vec<f64>,
    counts: Vec<f64>,
    weights: Vec<f64>,
}

/// A row of the trial, as often as a log holds it.
#[derive(Clone, Copy)]
struct Draw {
    row: usize,
    count: f64,
    /// The sum over those times.
    weight: f64,
}

impl Draws {
    /// Takes the log as it is, for the user's model.
    pub fn list(&mut self, log: &Data<'_>) {
        refill(&mut self.all, each(log));
    }

    /// Takes each slot once, with a count, so that no log costs more to fit than the trial.
    pub fn tally(&mut self, log: &Data<'_>, slots: &Slots) {
        let (count, weight) = (0.0, 0.0);
        let blank = |&row: &usize| Draw { row, count, weight };
        refill(&mut self.all, slots.rows.iter().map(blank));
        for draw in each(log) {
            let sum = &mut self.all[slots.of_row[draw.row]];
            (sum.count, sum.weight) = (sum.count + draw.count, sum.weight + draw.weight);
        }
        retain(&mut self.all, |draw| draw.count > 0.0);
    }

    /// The rows that were drawn, among those that are wanted.
    pub fn training(
        &mut self,
        trial: &Data<'_>,
        is_wanted: impl Fn(usize) -> bool,
    ) -> perf_train::Result<Data<'_>> {
        self.chosen.clone_from(&self.all);
        retain(&mut self.chosen, |draw| is_wanted(draw.row));
        if self.chosen.is_empty() {
            let (found, needed) = (0.0, FEWEST_ROWS as f64);
            return Err(perf_train::Error::TooFewRows { found, needed });
        }
        let (draws, outcomes) = (self.chosen.iter(), trial.outcomes());
        let actions = refill(
            &mut self.actions,
            draws.clone().map(|draw| trial.action(draw.row)),
        );
        let outcomes = refill(
            &mut self.outcomes,
            draws.clone().map(|draw| outcomes[draw.row]),
        );
        let mut data = Data::new(outcomes)?
            .with_actions(actions, trial.shape().actions)?
            .with_features(by_column(
                trial.features(),
                &self.chosen,
                &mut self.features,
            ))?;
        if draws.clone().any(|draw| draw.count != 1.0) {
            let counts = draws.clone().map(|draw| draw.count);
            data = data.with_counts(refill(&mut self.counts, counts))?;
        }
        if draws.clone().any(|draw| draw.weight != draw.count) {
            let means = draws.map(|draw| draw.weight / draw.count);
            data = data.with_weights(refill(&mut self.weights, means))?;
        }
        Ok(data)
    }
}

fn each(log: &Data<'_>) -> impl Iterator<Item = Draw> {
    let rows = log.features();
    (0..log.rows()).map(move |position| Draw {
        row: rows[[position, 0]] as usize,
        count: 1.0,
        weight: log.weight(position),
    })
}

fn refill<T>(room: &mut Vec<T>, values: impl Iterator<Item = T>) -> &[T] {
    room.clear();
    room.extend(values);
    room
}

/// A filter without a branch, which would be mispredicted half of the time.
fn retain(draws: &mut Vec<Draw>, keep: impl Fn(&Draw) -> bool) {
    let mut count = 0;
    for position in 0..draws.len() {
        let draw = draws[position];
        draws[count] = draw;
        count += usize::from(keep(&draw));
    }
    draws.truncate(count);
}

/// The features of the draws, column after column, which the solver reads fastest.
fn by_column<'a>(
    features: ArrayView2<'_, f64>,
    draws: &[Draw],
    room: &'a mut Vec<f64>,
) -> ArrayView2<'a, f64> {
    let rows = draws.len();
    room.resize(rows * features.ncols(), 0.0);
    // A stretch of rows stays in cache while its columns are read.
    for (stretch, draws) in draws.chunks(256).enumerate() {
        for (copy, column) in room.chunks_exact_mut(rows).zip(features.columns()) {
            for (slot, draw) in copy[stretch * 256..].iter_mut().zip(draws) {
                *slot = column[draw.row];
            }
        }
    }
    ArrayView2::from_shape((rows, features.ncols()).f(), room).expect("the right length")
}
