//! A round's log, handed to the estimators of `perf-scoring`.

use perf_models::law::Normal;
use perf_models::{Error as Input, Field};
use perf_scoring::estimate::{EnergySummary, Kind, Row, Settings, Summary};

use crate::{Data, Observable, Result};

/// The least weight, and the inverse of the greatest outcome, that the estimators take.
const SMALLEST: f64 = 1e-30;

pub(crate) fn brier<L: Observable>(
    kind: Kind,
    forecasts: &[L],
    data: &Data<'_, L::Real>,
) -> Result<Option<f64>> {
    let Some(rows) = rows(forecasts.len(), data)? else {
        return Ok(None);
    };
    let (mut summary, mut probabilities) = (Summary::new(kind)?, Vec::new());
    for (index, row) in rows {
        probabilities.clear();
        probabilities.extend(forecasts[index].coordinates());
        summary.observe(row, &probabilities, data.outcomes()[index])?;
    }
    Ok(Some(summary.assess(&settings())?.divergence.estimate))
}

pub(crate) fn energy(forecasts: &[Normal], data: &Data<'_>) -> Result<Option<f64>> {
    // A diverging loop must end as such, and not with an error.
    let numbers = forecasts
        .iter()
        .flat_map(Observable::coordinates)
        .chain(data.outcomes().iter().copied());
    let in_range = numbers.map(f64::abs).all(|size| size * SMALLEST < 1.0);
    let Some(rows) = rows(forecasts.len(), data)?.filter(|_| in_range) else {
        return Ok(None);
    };
    let mut summary = EnergySummary::new();
    for (index, row) in rows {
        summary.observe(row, forecasts[index], data.outcomes()[index])?;
    }
    Ok(Some(summary.assess(&settings())?.divergence.estimate))
}

/// The rows that have weight, or `None` if they are no sample.
fn rows<T: Field>(
    forecasts: usize,
    data: &Data<'_, T>,
) -> Result<Option<impl Iterator<Item = (usize, Row)>>> {
    Input::unless_length("forecasts", forecasts, data.rows())?;
    let weighted = (0..data.rows()).filter(|&row| !data.weight(row).is_zero());
    let own_weight = |row: usize| data.weight(row).approximate() / data.count(row);
    let largest = weighted.clone().map(own_weight).fold(0.0, f64::max);
    let row = move |index: usize| {
        let (weight, count) = (
            (own_weight(index) / largest).max(SMALLEST),
            data.count(index) as u64,
        );
        (
            index,
            Row {
                weight,
                count,
                ..Row::action(data.action(index) as u32)
            },
        )
    };
    Ok((!data.is_exact()).then(|| weighted.map(row)))
}

fn settings() -> Settings {
    Settings {
        list: 0,
        ..Settings::default()
    }
}
