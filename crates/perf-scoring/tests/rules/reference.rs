//! Every reference value (see `data/README.md`), through the rules and through the batches.

use std::fs;

use ndarray::{ArrayD, Axis, IxDyn};
use perf_models::law::*;
use perf_scoring::batch::{self, Forecasts, Values};
use perf_scoring::rule::*;
use perf_scoring::{Result, Rule};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Case {
    id: String,
    score: String,
    family: String,
    params: serde_json::Map<String, Value>,
    obs: Value,
    loss: Value,
    atol: f64,
    tag: String,
}

fn cases() -> Vec<Case> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rules/data");
    let mut cases = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| extension == "jsonl")
        {
            let text = fs::read_to_string(path).unwrap();
            cases.extend(
                text.lines()
                    .map(|line| serde_json::from_str::<Case>(line).unwrap()),
            );
        }
    }
    assert!(cases.len() >= 2 * 674);
    cases
}

fn array(value: &Value) -> ArrayD<f64> {
    let Value::Array(items) = value else {
        return ArrayD::from_elem(IxDyn(&[]), value.as_f64().unwrap());
    };
    let parts: Vec<_> = items.iter().map(array).collect();
    ndarray::stack(
        Axis(0),
        &parts.iter().map(|part| part.view()).collect::<Vec<_>>(),
    )
    .unwrap()
}

/// Runs `losses` on each case; it may decline one by giving no values.
fn check_all(least: usize, losses: impl Fn(&Case) -> Result<Vec<f64>>) {
    let (mut misses, mut checked) = (Vec::new(), 0);
    let mut worst = [0.0_f64; 2];
    let cases = cases();
    for case in &cases {
        let want = case
            .loss
            .as_f64()
            .unwrap_or_else(|| case.loss.as_str().unwrap().parse().unwrap());
        let hard = usize::from(case.tag != "ordinary");
        let results = losses(case).unwrap_or_else(|error| panic!("{}: {error}", case.id));
        checked += usize::from(!results.is_empty());
        for got in results.into_iter().filter(|&got| got != want) {
            let error = (got - want).abs();
            if want.is_finite() && error <= [1e-12, 1e-9][hard] * want.abs() + case.atol {
                worst[hard] = worst[hard].max((error - case.atol) / want.abs());
            } else {
                misses.push(format!(
                    "{} {} {} {}: {got:e}, not {want:e}",
                    case.id, case.score, case.family, case.tag
                ));
            }
        }
    }
    misses.dedup();
    println!(
        "worst relative error: {:.1e} on ordinary cases, {:.1e} on the rest",
        worst[0], worst[1]
    );
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    assert!(
        checked >= least * cases.len() / 674,
        "only {checked} cases were checked"
    );
}

/// The case repeated in `rows` rows, or with `None` as one forecast shared by two outcomes.
fn in_batch(case: &Case, rows: Option<usize>) -> Result<Vec<f64>> {
    let rows = rows.or((case.family == "mv_ensemble").then_some(2));
    let repeat = |one: ArrayD<f64>, rows| ndarray::stack(Axis(0), &vec![one.view(); rows]).unwrap();
    let arrays: Vec<(&str, ArrayD<f64>)> = (case.params.iter())
        .map(|(name, value)| match rows {
            Some(rows) if name != "levels" => (name.as_str(), repeat(array(value), rows)),
            _ => (name.as_str(), array(value)),
        })
        .collect();
    let find = |name: &str| {
        arrays
            .iter()
            .find(|(key, _)| *key == name)
            .map(|(_, values)| Values::from(values))
    };
    macro_rules! forecasts {
        ($($family:literal $variant:ident($($field:ident),*)),*) => {
            match case.family.as_str() {
                $($family => Forecasts::$variant { $($field: find(stringify!($field)).unwrap()),* },)*
                _ => Forecasts::Ensemble { members: find("members").unwrap(), weights: find("weights") },
            }
        };
    }
    let forecast = forecasts!(
        "bernoulli" Bernoulli(p), "categorical" Categorical(probs), "normal" Normal(loc, scale),
        "logistic" Logistic(loc, scale), "laplace" Laplace(loc, scale), "student_t" StudentT(loc, scale, df),
        "lognormal" LogNormal(meanlog, sdlog), "exponential" Exponential(rate), "gamma" Gamma(shape, rate),
        "beta" Beta(a, b), "uniform" Uniform(lower, upper), "normal_mixture" NormalMixture(weights, locs, scales),
        "poisson" Poisson(mean), "negative_binomial" NegativeBinomial(size, prob), "binomial" Binomial(size, prob),
        "quantile" Quantile(value, level), "interval" Interval(lower, upper, alpha),
        "quantiles" Quantiles(levels, values), "moments" Moments(mean, sd)
    );
    let obs = &repeat(array(&case.obs), rows.unwrap_or(2));
    let setting = |name| case.params.get(name).and_then(Value::as_f64).unwrap_or(0.0);
    let losses = match case.score.as_str() {
        "brier" => batch::brier(obs, forecast),
        "log" => batch::log(obs, forecast),
        "spherical" => batch::spherical(obs, forecast),
        "rps" => batch::rps(obs, forecast),
        "crps" | "crps_fair" => batch::crps(obs, forecast, case.score.ends_with("fair")),
        "energy" | "energy_fair" => batch::energy(obs, forecast, case.score.ends_with("fair")),
        "variogram" => batch::variogram(obs, forecast, setting("p")),
        "dawid_sebastiani" => batch::dawid_sebastiani(obs, forecast, setting("ddof") as usize),
        "pinball" => batch::pinball(obs, forecast),
        "interval" => batch::interval(obs, forecast),
        "wis" => batch::wis(obs, forecast),
        other => panic!("no score is called {other}"),
    }?;
    Ok([losses.per_row()?.to_vec(), vec![losses.mean()?]].concat())
}

fn by_rule(case: &Case) -> Result<Option<f64>> {
    let list = |name: &str| array(&case.params[name]).into_iter().collect::<Vec<f64>>();
    let number = |name: &str| list(name)[0];
    let obs: Vec<f64> = array(&case.obs).into_iter().collect();
    let (y, score) = (obs[0], case.score.as_str());
    let sample = case.params.get("ddof").is_some_and(|ddof| ddof == 1);
    macro_rules! finite {
        ($law:expr, $outcome:expr) => {
            match score {
                "brier" => Brier.loss(&$law?, &$outcome),
                "log" => Log.loss(&$law?, &$outcome),
                "spherical" => Spherical.loss(&$law?, &$outcome),
                _ => RankedProbability.loss(&$law?, &$outcome),
            }
        };
    }
    macro_rules! parametric {
        ($law:ident, $get:ident: $($name:ident),*) => {{
            let law = $law::new($($get(stringify!($name))),*)?;
            if score == "log" { Log.loss(&law, &y) } else { Energy.loss(&law, &y) }
        }};
    }
    macro_rules! ensemble {
        ($law:expr, $outcome:expr) => {
            match score {
                "crps" | "energy" => Energy.loss(&$law, &$outcome),
                "crps_fair" | "energy_fair" => FairEnergy.loss(&$law, &$outcome),
                _ if sample => SampleDawidSebastiani.loss(&$law, &$outcome),
                _ => DawidSebastiani.loss(&$law, &$outcome),
            }
        };
    }
    let loss = match case.family.as_str() {
        "bernoulli" => finite!(Bernoulli::new(number("p")), (y == 1.0)),
        "categorical" => finite!(Categorical::new(list("probs")), (y as usize)),
        "normal" => parametric!(Normal, number: loc, scale),
        "logistic" => parametric!(Logistic, number: loc, scale),
        "laplace" => parametric!(Laplace, number: loc, scale),
        "student_t" => parametric!(StudentT, number: loc, scale, df),
        "lognormal" => parametric!(LogNormal, number: meanlog, sdlog),
        "exponential" => parametric!(Exponential, number: rate),
        "gamma" => parametric!(Gamma, number: shape, rate),
        "beta" => parametric!(Beta, number: a, b),
        "uniform" => parametric!(Uniform, number: lower, upper),
        "normal_mixture" => parametric!(NormalMixture, list: weights, locs, scales),
        "poisson" => parametric!(Poisson, number: mean),
        "negative_binomial" => parametric!(NegativeBinomial, number: size, prob),
        "binomial" => parametric!(Binomial, number: size, prob),
        "ensemble" if case.params.contains_key("weights") => Energy.loss(
            &WeightedEnsemble::new(list("members"), list("weights"))?,
            &y,
        ),
        "ensemble" => ensemble!(Ensemble::new(list("members"))?, y),
        "mv_ensemble" => {
            let law = VectorEnsemble::new(
                array(&case.params["members"])
                    .into_dimensionality()
                    .unwrap(),
            )?;
            match score {
                "variogram" => Variogram::new(number("p"))?.loss(&law, &obs),
                _ => ensemble!(law, obs),
            }
        }
        "moments" => DawidSebastiani.loss(&Normal::new(number("mean"), number("sd"))?, &y),
        "quantile" => Pinball::new(number("level"))?.loss(&Ensemble::new(list("value"))?, &y),
        "interval" => Interval::new(number("alpha"))?
            .loss(&Ensemble::new([number("lower"), number("upper")])?, &y),
        // No law has quantiles that cross.
        _ if case.tag == "crossing" => return Ok(None),
        _ => {
            // Each value takes the probability up to halfway to the next level.
            let levels = list("levels");
            let edges: Vec<f64> = [0.0]
                .into_iter()
                .chain(levels.windows(2).map(|two| two[0].midpoint(two[1])))
                .chain([1.0])
                .collect();
            let weights: Vec<f64> = edges.windows(2).map(|two| two[1] - two[0]).collect();
            WeightedInterval::new(levels)?
                .loss(&WeightedEnsemble::new(list("values"), weights)?, &y)
        }
    };
    loss.map(Some)
}

#[test]
fn rules_match_every_reference_value() {
    check_all(673, |case| Ok(by_rule(case)?.into_iter().collect()));
}

#[test]
fn batches_match_every_reference_value() {
    // These row counts take the scalar path, a narrow vector, and full vectors with a remainder.
    for rows in [Some(1), Some(3), Some(19), None] {
        check_all(674, |case| in_batch(case, rows));
    }
}
