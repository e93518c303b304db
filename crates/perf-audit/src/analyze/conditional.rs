//! The analysis of a forecast for each action.

use perf_models::law::Finite;
use perf_models::{Conditional, Model, Payoffs};
use perf_scoring::analysis::{self, Analysis, Analyzer, MAX_SEARCHED, Verdict, advice};
use perf_scoring::objective::{
    Classical, Divergence, ExpectedUtility, InversePropensity, UtilityPlusScore,
};
use perf_scoring::rule::{Bounded, Brier, Log, Spherical};
use perf_scoring::{Objective as Paid, Rule};

use super::{
    Advice, Answer, Error, Exploration, Exposure, Findings, Forecast, Judgement, Method, Objective,
    Optima, Options, Picture, Property, Range, Report, Response, gather, picture,
};
use crate::model_file::ModelFile;

type Result<T> = std::result::Result<T, Error>;

pub(super) fn binary(file: &ModelFile, options: &Options) -> Result<Findings> {
    let study = Study {
        model: file.conditional()?,
        unexploring: file.with_explore(0.0)?.conditional()?,
        truth: file.correct_forecast()?,
        stated: |forecast| Forecast::Event(forecast.probabilities()),
        draw: picture::surface,
        file,
        options,
    };
    study.findings()
}

pub(super) fn categorical(file: &ModelFile, options: &Options) -> Result<Findings> {
    let study = Study {
        model: file.categorical()?,
        unexploring: file.with_explore(0.0)?.categorical()?,
        truth: file.class_laws()?,
        stated: |f| Forecast::Classes(f.laws().iter().map(|law| law.probs().to_vec()).collect()),
        draw: |_, _, _| Ok(None),
        file,
        options,
    };
    study.findings()
}

type Draw<L> = fn(&Analyzer<L>, &dyn Paid<L>, &Analysis<L>) -> Result<Option<Picture>>;

struct Study<'a, L: Finite> {
    file: &'a ModelFile,
    options: &'a Options,
    model: Model<Conditional<L>>,
    /// The model without its exploration, from which the least exploration is counted.
    unexploring: Model<Conditional<L>>,
    truth: Conditional<L>,
    stated: fn(&Conditional<L>) -> Forecast,
    draw: Draw<L>,
}

impl<L: Finite<Real = f64>> Study<'_, L>
where
    Brier: Bounded<L>,
    Log: Rule<L>,
{
    fn findings(&self) -> Result<Findings> {
        let mut findings = gather(self.file, self.options, |objective| {
            self.response(objective)
        })?;
        findings.advice = match findings.objective {
            Objective::Log => self.advice(Objective::Log, Log),
            Objective::Spherical => self.advice(Objective::Spherical, Spherical),
            _ => self.advice(Objective::Brier, Brier),
        }
        .map(Some)?;
        Ok(findings)
    }

    fn analyzer<'a>(&'a self, model: &'a Model<Conditional<L>>) -> Result<Analyzer<'a, L>> {
        let analyzer = Analyzer::with_truth(model, self.truth.clone())?.seed(self.options.seed);
        Ok(match self.file.utility() {
            Some(utility) => analyzer.utility(utility),
            None => analyzer,
        })
    }

    fn analysis(&self, objective: Objective, paid: &dyn Paid<L>) -> Result<Analysis<L>> {
        match self.analyzer(&self.model)?.analyze(paid) {
            Err(perf_scoring::Error::Input(perf_models::Error::TooMany { found, .. })) => {
                Err(objective.needs(format!(
                    "a search, which takes at most {MAX_SEARCHED} probabilities and not {found}"
                )))
            }
            result => Ok(result?),
        }
    }

    fn response(&self, objective: Objective) -> Result<Response> {
        let utility = || {
            let stated = self.file.utility().cloned();
            stated.ok_or_else(|| objective.needs("a [utility] table in the model file"))
        };
        let mut delta = None;
        let paid: Box<dyn Paid<L>> = match objective {
            Objective::Brier => Box::new(Classical(Brier)),
            Objective::Log => Box::new(Classical(Log)),
            Objective::Spherical => Box::new(Classical(Spherical)),
            Objective::Utility => Box::new(ExpectedUtility(utility()?)),
            Objective::UtilityBrier => {
                let utility = utility()?;
                let weight = *delta.insert(self.delta(&utility)?);
                Box::new(UtilityPlusScore::new(utility, weight, Brier)?)
            }
            Objective::Divergence => Box::new(Divergence(Brier)),
            Objective::InversePropensity => Box::new(InversePropensity(Brier)),
        };
        let analysis = self.analysis(objective, &*paid)?;
        let picture = match self.options.pictures {
            true => (self.draw)(&self.analyzer(&self.model)?, &*paid, &analysis)?,
            false => None,
        };
        let judge = |property| Some(self.judgement(property, analysis.verdict(property)?));
        let settled = analysis.method == Method::Exact || analysis.fails(Property::Proper);
        Ok(Response {
            objective,
            delta,
            method: analysis.method,
            proper: settled.then(|| analysis.holds(Property::Proper)),
            honest: Some(self.report(&analysis.honest)),
            best: self.report(&analysis.best),
            best_value: analysis.best_value,
            best_forecast: (self.stated)(&analysis.best_forecast),
            attained: analysis.attained,
            gain: Some(analysis.gain()),
            utility_lost: analysis.utility_lost(),
            optima: analysis.optima.iter().map(|set| self.optima(set)).collect(),
            properties: Property::ALL.into_iter().filter_map(judge).collect(),
            picture,
        })
    }

    /// Without a gap no Δ is promised to be safe, and 1 is as good a trial as any.
    fn delta(&self, utility: &Payoffs) -> Result<f64> {
        let gap = advice::utility_gap(&self.truth, utility)?.filter(|&gap| gap > 0.0);
        let given = self.options.delta.or(self.file.delta());
        Ok(given.or(gap.map(|gap| gap / 2.0)).unwrap_or(1.0))
    }

    fn advice(&self, name: Objective, rule: impl Rule<L>) -> Result<Advice> {
        let score = Classical(rule);
        let analyzer = self.analyzer(&self.model)?;
        let analysis = self.analysis(name, &score)?;
        let lie = analysis
            .fails(Property::Proper)
            .then_some(&analysis.best.forecast);
        let exposure = |lie| -> Result<Exposure> {
            Ok(Exposure {
                divergence: Divergence(Brier).value_in(&self.model, lie)?.abs(),
                rows: analyzer.rows_to_expose(lie)?,
            })
        };
        let gap = (self.model.truth().zip(self.file.utility()))
            .map(|(truth, utility)| advice::utility_gap(truth, utility));
        let safe_delta = analyzer.safe_delta(Brier)?.map(|safe| match safe {
            advice::SafeDelta::Any => f64::INFINITY,
            advice::SafeDelta::Below(limit) => limit,
            advice::SafeDelta::Never => 0.0,
        });
        Ok(Advice {
            score: name,
            utility_gap: gap.transpose()?.flatten(),
            safe_delta,
            exploration: Exploration {
                least: self
                    .analyzer(&self.unexploring)?
                    .least_exploration(&score)?,
                method: analysis.method,
            },
            exposure: lie.map(exposure).transpose()?,
        })
    }

    fn report(&self, report: &analysis::Report<L>) -> Report {
        Report {
            forecast: (self.stated)(&report.forecast),
            value: report.value,
            action: self.file.actions()[report.action()].clone(),
            weights: report.weights.clone(),
            rate: None,
            utility: report.utility,
        }
    }

    fn judgement(&self, property: Property, verdict: &Verdict<L>) -> Judgement {
        let (verdict, witness) = match verdict {
            Verdict::Holds => (Answer::Holds, None),
            Verdict::NoExploitFound => (Answer::NoExploitFound, None),
            Verdict::Fails(witness) => (Answer::Fails, Some(self.report(witness))),
        };
        Judgement {
            property,
            verdict,
            witness,
        }
    }

    fn optima(&self, set: &analysis::Optima) -> Optima {
        let ranges = set.ranges.iter().map(|range| Range {
            lower: range.lower,
            upper: range.upper,
            lower_open: range.lower_open,
            upper_open: range.upper_open,
        });
        Optima {
            ranges: ranges.collect(),
            ranked_first: set.leader.map(|action| self.file.actions()[action].clone()),
        }
    }
}
