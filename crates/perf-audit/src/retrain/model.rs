//! The loop in a model file.

use ndarray::Array2;
use perf_models::law::Finite;
use perf_models::{Conditional, Model, Payoffs};
use perf_scoring::Rule;
use perf_scoring::rule::{Brier, Log};
use perf_train::environment::Population;
use perf_train::family::{Differentiate, Logistic, Multinomial, Rates, Slopes};
use perf_train::{Family, Learner, Member, Observable, Predictor, Risk, Shape, Trainer};

use super::{Error, Findings, Loop, MAX_TRIAL_ROWS, Optimum, Options, Round, log_odds};
use crate::fit;
use crate::model_file::ModelFile;

/// The search for the optimum is left out for a forecast with more numbers than this.
const MAX_SEARCHED: usize = 12;

/// How to run the loop in a model.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelOptions {
    /// The loop.
    pub retraining: Options,
    /// The rows of each round's log, or `None` to train on the exact law.
    pub rows: Option<usize>,
}

/// Retrains a table of rates in a model, and searches for the performative optimum.
pub fn model(file: &ModelFile, options: &ModelOptions) -> Result<Findings, Error> {
    let Options {
        history,
        step,
        reweight,
        ref start,
        ..
    } = options.retraining;
    options.retraining.check()?;
    let rows = options.rows.unwrap_or(10);
    fit::Error::unless(
        (10..=MAX_TRIAL_ROWS).contains(&rows),
        "--rows",
        rows as f64,
        "from 10 to 10000000",
    )?;
    fit::Error::first_unmet([(
        file.classes().is_some() && !start.is_empty(),
        "--start",
        "a model with a binary outcome",
    )])?;

    let actions = file.actions();
    let run = |slopes: Slopes| {
        let (marginal, shape) = (slopes == Slopes::Marginal, Shape::actions(actions.len()));
        let job = Job {
            options,
            utility: file.utility(),
            marginal,
        };
        let Some(classes) = file.classes().map(<[_]>::len) else {
            let first = options.retraining.first_forecast(actions, marginal)?;
            let linear = Member::new(
                Logistic::new(slopes),
                shape,
                first.iter().copied().map(log_odds).collect(),
            )?;
            return job.run(
                file.conditional()?,
                Member::new(job.table(Rates::binary()), shape, first)?,
                linear,
            );
        };
        let table = Member::start(job.table(Rates::classes(classes)), shape)?;
        job.run(
            file.categorical()?,
            table,
            Member::start(Multinomial::new(classes, slopes), shape)?,
        )
    };
    let forecast_names = match file.classes() {
        None => actions.to_vec(),
        Some(classes) => actions
            .iter()
            .flat_map(|action| {
                classes
                    .iter()
                    .map(move |class| format!("{action}: {class}"))
            })
            .collect(),
    };
    let findings = Findings {
        source: file.title().to_owned(),
        rows: None,
        sampled: options.rows.is_some(),
        actions: actions.to_vec(),
        forecast_names,
        rule: format!("follow the model's {} rule", file.rule()),
        explore: file.explore(),
        utility: file.utility().map(|_| "the model's own".into()),
        history,
        step,
        reweight,
        cross_fit: 1,
        marginal: run(Slopes::Marginal)?,
        conditional: run(Slopes::Separate)?,
        warnings: Vec::new(),
    };
    Ok(findings.with_warnings())
}

struct Job<'a> {
    options: &'a ModelOptions,
    utility: Option<&'a Payoffs>,
    marginal: bool,
}

impl Job<'_> {
    fn table<L>(&self, rates: Rates<L>) -> Rates<L> {
        if self.marginal {
            rates.marginal()
        } else {
            rates
        }
    }

    /// A full fit gives the table of rates. A gradient step is taken in the log odds, from which
    /// it cannot stray outside the probabilities. The two members state the same forecast.
    fn run<L, F>(
        &self,
        model: Model<Conditional<L>>,
        table: Member<Rates<L>>,
        linear: Member<F>,
    ) -> Result<Loop, Error>
    where
        L: Finite<Real = f64> + Observable,
        F: Differentiate<Log, Law = L>,
        Brier: Rule<L>,
    {
        let (mut found, last) = match self.options.retraining.step {
            None => self.retrain(&model, &self.trainer(&table, Brier), table.clone())?,
            Some(step) => {
                self.retrain(&model, &self.trainer(&linear, Log).descent(step), linear)?
            }
        };
        let laws = if self.marginal { &last[..1] } else { &last };
        let theta: Vec<f64> = laws.iter().flat_map(|law| law.masses().skip(1)).collect();
        if theta.len() <= MAX_SEARCHED {
            let build = |theta: &[f64]| table.with_theta(theta.to_vec());
            let best = Risk::Loss(Brier).search(
                &Population::of(model),
                &theta,
                build,
                self.options.retraining.seed,
            )?;
            found.optimum = Some(Optimum::new(
                &best,
                numbers(&laws_of(&best.predictor)?),
                &numbers(&last),
            ));
        }
        Ok(found)
    }

    fn trainer<F: Family<Law: Observable<Real = f64>>, R>(
        &self,
        start: &Member<F>,
        rule: R,
    ) -> Trainer<F, R> {
        let trainer = Trainer::new(start.family().clone(), rule);
        match self.options.retraining.reference(start.shape().actions) {
            Some(reference) => trainer.reweight_to(reference),
            None => trainer,
        }
    }

    /// The loop, and the forecast that it ended on.
    fn retrain<L: Observable<Real = f64>, F: Family<Law = L>>(
        &self,
        model: &Model<Conditional<L>>,
        learner: &impl Learner<Member<F>>,
        start: Member<F>,
    ) -> Result<(Loop, Vec<L>), Error>
    where
        Brier: Rule<L>,
    {
        let (mut world, mut looping) = (
            Population::of(model.clone()),
            self.options.retraining.looping(),
        );
        if let Some(rows) = self.options.rows {
            world = world.sampled(rows);
        }
        if let Some(utility) = self.utility {
            looping = looping.utility(|action, class| utility.rows()[action][class as usize]);
        }
        let run = looping.run(&world, learner, start)?;
        let round = |record: perf_train::Round| {
            let forecasts = numbers(&laws_of(&run.last.with_theta(record.parameters.clone())?)?);
            Ok(Round { forecasts, record })
        };
        let rounds = run
            .rounds
            .iter()
            .cloned()
            .map(round)
            .collect::<Result<_, Error>>()?;
        Ok((
            Loop {
                ending: run.ending,
                rounds,
                optimum: None,
            },
            laws_of(&run.last)?,
        ))
    }
}

fn laws_of<P: Predictor>(predictor: &P) -> Result<Vec<P::Law>, Error> {
    Ok(predictor
        .forecast(Array2::zeros((1, 0)).view())?
        .into_iter()
        .collect())
}

fn numbers(laws: &[impl Observable]) -> Vec<f64> {
    laws.iter().flat_map(Observable::coordinates).collect()
}
