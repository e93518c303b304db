//! The fixed, nested grids on which a summary keeps forecasts apart.
//!
//! A summary uses the finest level that keeps its leaves few enough. That level depends on the
//! rows and not on their order, so summaries merge.

use std::hint::select_unpredictable;

use super::Kind;

/// Bins for one side of ½: four to each doubling of the odds up to 2³⁰, and the last for certainty.
const SIDE: i64 = 128;

/// At this level every forecast of a real number is apart, and each next one doubles the width.
const FINEST_EXPONENT: i32 = -1000;

/// At this level all forecasts fall in one bin.
pub(super) const COARSEST: u32 = 1200;

/// The bin of a forecast at a level of the grid. Bins sort as their forecasts do.
#[inline(always)]
pub(super) fn edge(kind: Kind, forecast: &[f64], level: u32) -> i64 {
    let finest = match kind {
        Kind::Binary => odds_bin(forecast[0]),
        Kind::Categorical(2) => odds_bin(forecast[1]),
        Kind::Categorical(_) => class_bin(forecast),
        Kind::Mean => ordered(forecast[0]),
    };
    coarsen(kind, finest, level)
}

/// The bin at `level` that holds a bin of a finer level.
#[inline(always)]
pub(super) fn coarsen(kind: Kind, edge: i64, level: u32) -> i64 {
    match kind {
        _ if level == 0 => edge,
        _ if level >= COARSEST => 0,
        Kind::Binary | Kind::Categorical(_) => edge >> level.min(62) << level.min(62),
        Kind::Mean => {
            let (value, width) = (unordered(edge), width(level));
            let steps = value / width;
            if steps.is_finite() {
                ordered(steps.floor() * width)
            } else {
                edge
            }
        }
    }
}

/// The width of a bin of real forecasts.
#[inline(always)]
pub(super) fn width(level: u32) -> f64 {
    f64::from_bits(((1023 + FINEST_EXPONENT + level as i32) as u64) << 52)
}

/// Reads the logarithm of the odds off their bits, which is exact on every machine.
#[inline(always)]
fn odds_bin(p: f64) -> i64 {
    let rarer = p.min(1.0 - p) + 0.0;
    let steps = ((((1.0 - rarer) / rarer).to_bits() - 1.0_f64.to_bits()) >> 50) as i64;
    let steps = steps.min(120) + i64::from(rarer == 0.0);
    select_unpredictable(p < 0.5, SIDE - 1 - steps, SIDE + steps)
}

/// Sorts by the likeliest class, then by the runner-up, then by the likeliest's probability.
fn class_bin(forecast: &[f64]) -> i64 {
    let (mut best, mut runner_up) = ((0, forecast[0]), (0, f64::NEG_INFINITY));
    for next in forecast.iter().copied().enumerate().skip(1) {
        let second_best = select_unpredictable(next.1 > runner_up.1, next, runner_up);
        runner_up = select_unpredictable(next.1 > best.1, best, second_best);
        best = select_unpredictable(next.1 > best.1, next, best);
    }
    let (first, second) = (best.0, runner_up.0);
    ((first as i64) << 24 | (second as i64) << 8) + odds_bin(forecast[first])
}

/// An integer that sorts as the number does.
#[inline(always)]
pub(super) fn ordered(value: f64) -> i64 {
    flip((value + 0.0).to_bits() as i64)
}

/// The inverse of [`ordered`].
#[inline(always)]
pub(super) fn unordered(key: i64) -> f64 {
    f64::from_bits(flip(key) as u64)
}

#[inline(always)]
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_sort_as_forecasts_do_and_nest() {
        let probabilities = [
            0.0, 1e-12, 1e-6, 1.3e-6, 0.01, 0.44, 0.49, 0.5, 0.56, 0.999, 1.0,
        ];
        let numbers = [-1e30, -3.0, -1e-9, 0.0, 2.5, 1e9, 1e9 + 1e-6, 1e30];
        for (kind, forecasts) in [(Kind::Binary, &probabilities[..]), (Kind::Mean, &numbers)] {
            let edges: Vec<i64> = forecasts.iter().map(|&f| edge(kind, &[f], 0)).collect();
            assert!(edges.is_sorted_by(|a, b| a < b), "{edges:?}");
            for &f in forecasts {
                for (fine, coarse) in [(1, 3), (2, 990), (990, 1001), (1001, COARSEST)] {
                    assert_eq!(
                        coarsen(kind, edge(kind, &[f], fine), coarse),
                        edge(kind, &[f], coarse)
                    );
                }
            }
        }
    }
}
