//! Retraining loops whose ends are known in closed form.

use anyhow::{Result, ensure};
use ndarray::arr2;
use perf_models::law::{Bernoulli, Normal};
use perf_models::policy::Threshold;
use perf_models::{Conditional, Exact, Field, Joint, Law, Model, examples};
use perf_scoring::Rule;
use perf_scoring::rule::Brier;
use perf_train::environment::{Population, Replay, Stratum};
use perf_train::family::{Logistic, Numeric, Rates, Slopes};
use perf_train::{Data, Ending, Family, Member, Predictor, Retraining, Risk, Run, Shape, Trainer};

const TWO_CYCLE: Ending = Ending::Cycling { period: 2 };

fn near(what: &str, found: f64, wanted: f64, tolerance: f64) -> Result<()> {
    ensure!(
        (found - wanted).abs() <= tolerance,
        "{what} is {found}, not {wanted}"
    );
    Ok(())
}

fn ends<P>(run: &Run<P>, wanted: Ending) -> Result<()> {
    ensure!(
        run.ending == wanted,
        "the loop ended {:?}, not {wanted:?}",
        run.ending
    );
    Ok(())
}

/// The first parameter in the last two rounds, in ascending order.
fn last_two<P>(run: &Run<P>) -> [f64; 2] {
    let [one, other] = [1, 2].map(|back| run.rounds[run.rounds.len() - back].parameters[0]);
    [one.min(other), one.max(other)]
}

pub fn self_defeating() -> Result<u64> {
    let truth = [Exact::ratio(4, 5), Exact::ratio(1, 4)];
    let exploring = perf_models::policy::Explore::new(
        Threshold::new(Exact::ratio(1, 2))?,
        Exact::ratio(1, 10),
    )?;
    let clinic = Model::<Conditional<_>>::new(exploring, Conditional::bernoulli(truth.clone())?);
    let (marginal, conditional) = (Rates::binary().marginal(), Rates::binary());
    let looping = Retraining::new(Brier).tolerance(0.0);

    let start = Member::start(marginal.clone(), Shape::actions(2))?;
    let run = looping.run(
        &Population::of(examples::self_defeating::<Exact>()?),
        &Trainer::new(marginal, Brier),
        start,
    )?;
    ends(&run, TWO_CYCLE)?;
    ensure!(
        last_two(&run) == [0.25, 0.8],
        "the cycle is {:?}",
        last_two(&run)
    );

    let start = Member::start(conditional.clone(), Shape::actions(2))?;
    let run = looping.run(
        &Population::of(clinic),
        &Trainer::new(conditional, Brier),
        start,
    )?;
    ends(&run, Ending::Stable { after: 1 })?;
    ensure!(
        run.last.theta() == truth,
        "it settled at {:?}",
        run.last.parameters()
    );
    Ok(2)
}

pub fn smooth_policy() -> Result<u64> {
    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    let policy = move |risk: &Bernoulli| {
        let treated = 0.05 + 0.9 * sigmoid(20.0 * (risk.p() - 0.5));
        vec![1.0 - treated, treated]
    };
    let world = Population::of(Model::new(policy, Conditional::bernoulli([0.8, 0.25])?));
    // Without features this is one shared probability, fitted by the same solver as any log.
    let family = Logistic::new(Slopes::Marginal);
    let (trainer, looping) = (
        Trainer::new(family, Brier),
        Retraining::new(Brier).rounds(50),
    );
    let start = Member::start(family, Shape::actions(2))?;

    let run = looping.run(&world, &trainer, start.clone())?;
    ends(&run, TWO_CYCLE)?;
    let [low, high] = last_two(&run).map(sigmoid);
    near("the low point", low, 0.2799, 5e-5)?;
    near("the high point", high, 0.7665, 5e-5)?;

    let run = looping.run(&world, &trainer.reweight_to([0.5, 0.5]), start)?;
    ends(&run, Ending::Stable { after: 1 })?;
    near(
        "the reweighted forecast",
        sigmoid(run.last.theta()[0]),
        0.525,
        1e-9,
    )?;
    Ok(2)
}

/// The counts are from Thornton (2008): those who did not come for their result, by incentive.
pub fn malawi() -> Result<u64> {
    let (mut actions, mut outcomes) = (Vec::new(), Vec::new());
    for (action, (no_shows, rows)) in [(412, 623), (466, 2211)].into_iter().enumerate() {
        actions.extend(std::iter::repeat_n(action, rows));
        outcomes.extend((0..rows).map(|row| f64::from(row < no_shows)));
    }
    let trial = Data::new(outcomes)?.with_actions(actions, 2)?;
    let family = Rates::binary().marginal();
    let start = Member::start(family.clone(), trial.shape())?;
    let world = Replay::new(trial, Threshold::new(0.5)?);
    let run = Retraining::new(Brier).run(&world, &Trainer::new(family, Brier), start)?;
    ends(&run, TWO_CYCLE)?;
    ensure!(
        last_two(&run) == [466.0 / 2211.0, 412.0 / 623.0],
        "the cycle is {:?}",
        last_two(&run)
    );
    Ok(1)
}

/// Forecasts ½ + θx.
#[derive(Clone)]
struct Tilt;

impl Family for Tilt {
    type Law = Bernoulli;

    fn start(&self, _: Shape) -> perf_train::Result<Vec<f64>> {
        Ok(vec![0.0])
    }

    fn law(&self, theta: &[f64], _: Shape, x: &[f64], _: usize) -> perf_train::Result<Bernoulli> {
        Ok(Bernoulli::new(0.5 + theta[0] * x[0])?)
    }
}

/// Forecasts the number θ.
#[derive(Clone)]
struct Point;

impl Family for Point {
    type Law = Normal;

    fn start(&self, _: Shape) -> perf_train::Result<Vec<f64>> {
        Ok(vec![0.0])
    }

    fn law(&self, theta: &[f64], _: Shape, _: &[f64], _: usize) -> perf_train::Result<Normal> {
        Ok(Normal::new(theta[0], 0.0)?)
    }
}

#[derive(Clone, Copy)]
struct SquaredError;

impl Rule<Normal> for SquaredError {
    fn score(&self, forecast: &Normal, outcome: &f64) -> perf_scoring::Result<f64> {
        Ok(-(forecast.loc() - outcome).powi(2))
    }
}

/// Checks where retraining and gradient descent settle, and where the search finds the optimum.
fn stable_and_optimal<F: Family<Law: Law<Real = f64>>, R: Rule<F::Law> + Copy>(
    world: &Population<Member<Numeric<F>>>,
    start: Member<Numeric<F>>,
    rule: R,
    [stable, optimal]: [f64; 2],
) -> Result<()> {
    let (trainer, looping) = (
        Trainer::new(start.family().clone(), rule),
        Retraining::new(rule).rounds(200),
    );
    let descended = looping.run(world, &trainer.clone().descent(0.25), start.clone())?;
    let refitted = looping.run(world, &trainer, start.clone())?;
    for run in [&descended, &refitted] {
        ensure!(
            matches!(run.ending, Ending::Stable { .. }),
            "the loop ended {:?}",
            run.ending
        );
        near("the stable point", run.last.theta()[0], stable, 1e-7)?;
    }
    let best = Risk::Loss(rule).search(
        world,
        refitted.last.theta(),
        |theta| start.with_theta(theta.to_vec()),
        0,
    )?;
    near("the optimum", best.theta[0], optimal, 1e-6)?;
    near(
        "its distance from the stable point",
        best.distance,
        (stable - optimal).abs(),
        1e-6,
    )
}

/// Perdomo, Zrnic, Mendler-Dünner and Hardt (2020).
pub fn biased_coin() -> Result<u64> {
    let settings = [
        (0.1, 0.25),
        (0.3, 0.1),
        (-0.05, 0.4),
        (0.2, -0.5),
        (0.25, 0.0),
    ];
    for (mu, epsilon) in settings {
        let world = Population::new(|deployed: &Member<Numeric<Tilt>>| {
            let stratum = |x: f64| {
                let tilt = deployed.forecast(arr2(&[[x]]).view())?[[0, 0]].p() - 0.5;
                let joint = Joint::new(
                    vec![1.0],
                    vec![Bernoulli::new(0.5 + mu * x + epsilon * tilt)?],
                )?;
                Ok(Stratum {
                    features: vec![x],
                    mass: 0.5,
                    joint,
                })
            };
            [-1.0, 1.0].into_iter().map(stratum).collect()
        });
        let start = Member::start(
            Numeric(Tilt),
            Shape {
                actions: 1,
                features: 1,
            },
        )?;
        stable_and_optimal(
            &world,
            start,
            Brier,
            [mu / (1.0 - epsilon), mu / (1.0 - 2.0 * epsilon)],
        )?;
    }
    Ok(settings.len() as u64)
}

/// A world with one action, whose outcome is normal with a mean and a scale that depend on θ.
fn feedback(
    law: impl Fn(f64) -> [f64; 2] + Send + Sync + 'static,
) -> Population<'static, Member<Numeric<Point>>> {
    let respond = move |_: usize, forecast: &Normal| {
        let [loc, scale] = law(forecast.loc());
        Normal::new(loc, scale)
    };
    Population::of(Model::new(|_: &Normal| vec![1.0], respond))
}

/// Perdomo, Zrnic, Mendler-Dünner and Hardt (2020).
pub fn linear_feedback() -> Result<u64> {
    let settings = [-1.5, -1.0, -0.9, 0.25, 0.5, 0.9, 1.0, 1.05, 2.0];
    for epsilon in settings {
        let world = feedback(move |theta| [1.0 + epsilon * theta, 0.0]);
        let start = Member::start(Numeric(Point), Shape::actions(1))?;
        let run = Retraining::new(SquaredError).rounds(300).run(
            &world,
            &Trainer::new(Numeric(Point), SquaredError),
            start,
        )?;
        near(
            "the rate",
            run.rounds[1].step / run.rounds[0].step,
            f64::abs(epsilon),
            1e-8,
        )?;
        if epsilon == -1.0 {
            ends(&run, TWO_CYCLE)?;
        } else if epsilon.abs() >= 1.0 {
            ends(&run, Ending::Diverging)?;
        } else {
            ensure!(
                matches!(run.ending, Ending::Stable { .. }),
                "at ε = {epsilon} it ended {:?}",
                run.ending
            );
            near(
                "the stable point",
                run.last.theta()[0],
                1.0 / (1.0 - epsilon),
                1e-6,
            )?;
        }
    }
    Ok(settings.len() as u64)
}

/// Miller, Perdomo and Zrnic (2021).
pub fn noisy_feedback() -> Result<u64> {
    let settings = [(1.0, 0.5), (2.0, 1.0), (-3.0, 2.0)];
    for (mu, epsilon) in settings {
        let world = feedback(move |theta| [mu, f64::abs(epsilon * theta)]);
        let start = Member::start(Numeric(Point), Shape::actions(1))?;
        stable_and_optimal(
            &world,
            start,
            SquaredError,
            [mu, mu / (1.0 + epsilon * epsilon)],
        )?;
    }
    Ok(settings.len() as u64)
}
