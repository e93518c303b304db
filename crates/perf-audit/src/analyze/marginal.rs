//! The analysis of one probability whatever the action.

use perf_models::law::Bernoulli;
use perf_models::{Model, Utility, fixed_point};
use perf_scoring::Rule;
use perf_scoring::analysis::marginal;
use perf_scoring::rule::{Brier, Log, Spherical};

use super::{Error, Findings, Forecast, Objective, Options, Report, Response, gather, picture};
use crate::model_file::ModelFile;

pub(super) fn analyze(file: &ModelFile, options: &Options) -> Result<Findings, Error> {
    let model = file.marginal()?;
    let mut findings = gather(file, options, |objective| {
        let rule: &dyn Rule<Bernoulli> = match objective {
            Objective::Brier => &Brier,
            Objective::Log => &Log,
            Objective::Spherical => &Spherical,
            _ => {
                return Err(
                    objective.needs("a forecast for each action (forecast = \"conditional\")")
                );
            }
        };
        let analysis = marginal::analyze(&model, rule)?;
        let honest = analysis.honest.map(|honest| report(file, &model, &honest));
        let (honest, best) = (honest.transpose()?, report(file, &model, &analysis.best)?);
        let picture = options.pictures.then(|| picture::curve(&model, rule));
        Ok(Response {
            objective,
            delta: None,
            method: analysis.method,
            proper: analysis.proper,
            best_value: analysis.best_value,
            best_forecast: Forecast::Event(vec![analysis.best_forecast]),
            attained: analysis.attained,
            gain: honest
                .as_ref()
                .map(|honest| analysis.best_value - honest.value),
            utility_lost: honest
                .as_ref()
                .and_then(|honest| Some(honest.utility? - best.utility?)),
            optima: Vec::new(),
            properties: Vec::new(),
            picture: picture.transpose()?,
            honest,
            best,
        })
    })?;
    findings.fixed_points = Some(fixed_point::find(&model)?);
    Ok(findings)
}

fn report(
    file: &ModelFile,
    model: &Model<Bernoulli>,
    report: &marginal::Report,
) -> Result<Report, Error> {
    let joint = model.intervene(&Bernoulli::new(report.forecast)?)?;
    let utility = (file.utility()).map(|u| joint.average(|b| u.expected(b.action, &b.law)));
    Ok(Report {
        forecast: Forecast::Event(vec![report.forecast]),
        value: report.value,
        action: file.actions()[report.action].clone(),
        weights: joint
            .branches()
            .iter()
            .map(|branch| branch.weight)
            .collect(),
        rate: Some(report.rate),
        utility: utility.transpose()?,
    })
}
