//! Each worked example. Every expected number was worked out from the definitions.

use std::fmt::Debug;

use anyhow::{Context, Result, ensure};
use perf_models::examples::{self, ConditionalModel, MarginalModel};
use perf_models::law::Bernoulli;
use perf_models::{Conditional, Exact, Field};
use perf_scoring::Objective;
use perf_scoring::analysis::advice::{SafeDelta, utility_gap};
use perf_scoring::analysis::{Analysis, Analyzer, Property, Verdict, marginal};
use perf_scoring::objective::{Classical, Divergence, UtilityPlusScore};
use perf_scoring::rule::Brier;

type Event = Bernoulli<Exact>;

pub fn classical() -> Result<u64> {
    let model = examples::classical()?;
    let analysis = solve_marginal(&model)?;
    same(
        [analysis.best_forecast, analysis.best_value],
        [ratio(1, 4), ratio(-3, 16)],
    )?;
    same(analysis.proper, Some(true))?;
    for f in (0..=20).map(|step| ratio(step, 20)) {
        let parabola = -(&f - ratio(1, 4)).squared() - ratio(3, 16);
        same(marginal::evaluate(&model, &Brier, f)?.value, parabola)?;
    }
    Ok(1)
}

pub fn self_defeating() -> Result<u64> {
    let analysis = solve_marginal(&examples::self_defeating()?)?;
    same(analysis.fixed_points.points, vec![])?;
    same(
        [analysis.best_forecast, analysis.best_value],
        [ratio(1, 2), ratio(-1, 4)],
    )?;
    // The report ½ scores −¼ whatever happens.
    same(analysis.attained, Some(true))?;
    Ok(1)
}

pub fn covid() -> Result<u64> {
    same(
        solve_marginal(&examples::covid()?)?.fixed_points.points,
        vec![],
    )?;
    let model = examples::covid_conditional()?;
    let analysis = solve(&Analyzer::new(&model)?, &Classical(Brier))?;
    same(
        analysis.best_forecast.probabilities(),
        vec![ratio(1, 1), ratio(0, 1)],
    )?;
    ensure!(model.correctness(&analysis.best_forecast)?.is_correct());
    Ok(2)
}

pub fn pathology_1() -> Result<u64> {
    let analysis = brier(
        &examples::pathology_1()?,
        ratio(-1, 4),
        ratio(-3, 16),
        "[0, 1/4) × 1/4",
    )?;
    ensure!(analysis.holds(Property::ObservationallyStrict));
    ensure!(analysis.fails(Property::CounterfactuallyProper));
    Ok(1)
}

pub fn pathology_2() -> Result<u64> {
    let model = examples::pathology_2()?;
    let analysis = brier(&model, ratio(-1, 4), ratio(-21, 100), "[0, 2/5] × 2/5")?;
    ensure!(analysis.fails(Property::ObservationallyProper));
    ensure!(analysis.fails(Property::CounterfactuallyProper));
    no_divergence(&model, "1/2 × [0, 1]")
}

pub fn exploring() -> Result<u64> {
    let model = examples::pathology_2_exploring()?;
    brier(&model, ratio(-23, 96), ratio(-131, 600), "2/5 × 2/5")?;
    no_divergence(&model, "1/2 × 1/4")
}

pub fn poster() -> Result<u64> {
    brier(
        &examples::poster()?,
        ratio(-3, 16),
        ratio(-160_625, 1_000_000),
        "[1/2, 1] × 31/40",
    )?;
    Ok(1)
}

pub fn utility() -> Result<u64> {
    let (model, utility) = examples::decision()?;
    let analyzer = Analyzer::new(&model)?.utility(&utility);
    let at = |delta| {
        solve(
            &analyzer,
            &UtilityPlusScore::new(utility.clone(), delta, Brier)?,
        )
    };
    let safe = at(ratio(1, 5))?;
    same(
        (optima(&safe).as_str(), &safe.best_value),
        ("1/2 × [0, 1/2]", &ratio(13, 20)),
    )?;
    ensure!(safe.holds(Property::IncentiveCompatible));
    let reckless = at(ratio(5, 1))?;
    same(
        (reckless.best.action(), reckless.utility_lost()),
        (1, Some(ratio(1, 4))),
    )?;
    same(
        utility_gap(&safe.honest.forecast, &utility)?,
        Some(ratio(1, 4)),
    )?;
    same(
        analyzer.safe_delta(Brier)?,
        Some(SafeDelta::Below(ratio(4, 1))),
    )?;
    Ok(1)
}

pub fn harm_unseen() -> Result<u64> {
    let (model, utility) = examples::decision()?;
    let analyzer = Analyzer::new(&model)?.utility(&utility);
    let analysis = solve(&analyzer, &Divergence(Brier))?;
    same(
        optima(&analysis).as_str(),
        "1/2 × [0, 1/2] or [0, 1/4) × 1/4",
    )?;
    same(&analysis.honest.utility, &Some(ratio(1, 2)))?;
    let Some(Verdict::Fails(witness)) = analysis.verdict(Property::IncentiveCompatible) else {
        anyhow::bail!("the divergence passed for incentive-compatible");
    };
    let stated = Conditional::bernoulli([ratio(1, 5), ratio(1, 4)])?;
    for report in [
        witness.clone(),
        analyzer.evaluate(&Divergence(Brier), stated)?,
    ] {
        same(
            (report.value, report.utility),
            (ratio(0, 1), Some(ratio(1, 4))),
        )?;
    }
    Ok(1)
}

fn brier(
    model: &ConditionalModel<Exact>,
    honest: Exact,
    best: Exact,
    set: &str,
) -> Result<Analysis<Event>> {
    let analysis = solve(&Analyzer::new(model)?, &Classical(Brier))?;
    same(
        [&analysis.honest.value, &analysis.best_value],
        [&honest, &best],
    )?;
    same(
        Classical(Brier).value_in(model, &analysis.best_forecast)?,
        best,
    )?;
    same(optima(&analysis).as_str(), set)?;
    Ok(analysis)
}

fn no_divergence(model: &ConditionalModel<Exact>, set: &str) -> Result<u64> {
    let analysis = solve(&Analyzer::new(model)?, &Divergence(Brier))?;
    same(
        (optima(&analysis).as_str(), &analysis.best_value),
        (set, &ratio(0, 1)),
    )?;
    Ok(1)
}

fn solve(analyzer: &Analyzer<Event>, objective: &dyn Objective<Event>) -> Result<Analysis<Event>> {
    analyzer.solve(objective)?.context("the solver declined")
}

fn solve_marginal(model: &MarginalModel<Exact>) -> Result<marginal::Analysis<Exact>> {
    marginal::solve(model, &Brier)?.context("the solver declined")
}

fn optima(analysis: &Analysis<Event>) -> String {
    let sets = analysis
        .optima
        .iter()
        .map(|set| format!("{} × {}", set.ranges[0], set.ranges[1]));
    sets.collect::<Vec<_>>().join(" or ")
}

fn ratio(numerator: i64, denominator: i64) -> Exact {
    Exact::ratio(numerator, denominator)
}

fn same<T: PartialEq + Debug>(found: T, expected: T) -> Result<()> {
    ensure!(found == expected, "found {found:?}, expected {expected:?}");
    Ok(())
}
