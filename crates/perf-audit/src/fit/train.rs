//! From a sample to a model, on all rows or with a fold held out.

use perf_models::law::{Bernoulli, Categorical, Normal};
use perf_scoring::Rule;
use perf_scoring::rule::{Brier, Energy, Log};
use perf_train::family::{
    Encoded, Gaussian, Linear, Link, Logistic, Minimise, Multinomial, Note, Slopes, Stop,
};
use perf_train::{Data, Trainer};

use super::model::FORMAT;
use super::sample::{Sample, select_rows};
use super::{ActionModel, CrossFit, Error, Feature, Loss, Model, Options, Output, VERSION};
use crate::log::Kind;

/// Held-out rows are forecast so many at a time.
const BATCH_ROWS: usize = 4096;

/// A model, with what its fit reported.
pub(super) struct Trained {
    pub model: Model,
    pub stop: Stop,
    pub iterations: usize,
    pub loss: f64,
    pub effective_rows: Vec<f64>,
    pub needed_rows: f64,
    pub notes: Vec<Note>,
}

/// Fits to every row, or to those outside a fold.
pub(super) fn train(
    sample: &Sample,
    options: &Options,
    held_out: Option<(&[u8], usize)>,
) -> Result<Trained, Error> {
    let all = sample.data()?;
    let all = weighted(&all, options)?;
    let data = match held_out {
        Some((folds, fold)) => {
            let outside = folds.iter().map(|&own| f64::from(usize::from(own) != fold));
            all.view().with_weights(Vec::from_iter(outside))?
        }
        None => all.view(),
    };
    let (job, slopes) = (
        Job {
            sample,
            options,
            data: &data,
        },
        options.slopes,
    );
    let classes = Multinomial::new(sample.classes.len(), slopes);
    match (options.log.kind, options.loss) {
        (Kind::Binary, Loss::Log) => job.run(Logistic::new(slopes), Log),
        (Kind::Binary, _) => job.run(Logistic::new(slopes), Brier),
        (Kind::Categorical, Loss::Log) => job.run(classes, Log),
        (Kind::Categorical, _) => job.run(classes, Brier),
        (_, Loss::Log) => job.run(Gaussian::new(slopes), Log),
        (_, _) => job.run(Gaussian::new(slopes), Energy),
    }
}

fn weighted<'a>(data: &'a Data<'_>, options: &Options) -> Result<Data<'a>, Error> {
    let actions = data.shape().actions;
    Ok(if options.reweight {
        data.reweighted(&vec![1.0 / actions as f64; actions])?
    } else {
        data.view()
    })
}

struct Job<'a> {
    sample: &'a Sample,
    options: &'a Options,
    data: &'a Data<'a>,
}

impl Job<'_> {
    fn run<K: Link, R>(&self, family: Linear<K>, rule: R) -> Result<Trained, Error>
    where
        Encoded<K>: Minimise<R, Law = K::Law>,
    {
        let Self {
            sample,
            options,
            data,
        } = *self;
        let family = family.with_levels(Feature::level_counts(&sample.features));
        let fit = Trainer::new(family, rule)
            .ridge(options.ridge)
            .min_rows(options.min_rows)
            .fit(data)
            .map_err(|error| match error {
                perf_train::Error::TooFewRows { found, needed } => Error::TooFewRows {
                    found,
                    needed,
                    slopes: (needed - options.min_rows).round(),
                },
                other => other.into(),
            })?;
        let mut model = Model {
            format: FORMAT.into(),
            version: VERSION,
            kind: if options.log.kind == Kind::Mean {
                Kind::Normal
            } else {
                options.log.kind
            },
            action: options.log.action.clone(),
            outcome: options.log.outcome.concat(),
            event: options.log.event.clone(),
            classes: sample.classes.clone(),
            slopes: options.slopes,
            loss: options.loss,
            ridge: options.ridge,
            features: sample.features.clone(),
            actions: Vec::new(),
        };
        let mut identified = vec![true; sample.action_names.len()];
        fit.unidentified
            .iter()
            .for_each(|&action| identified[action] = false);
        let (outputs, unseen) = (model.output_names().len(), self.unseen_levels(&identified));
        for (action, name) in sample.action_names.iter().enumerate() {
            let output = |output| {
                let coefficients = fit.member.coefficients(action, output)?;
                Ok(Output {
                    intercept: coefficients.intercept,
                    slopes: coefficients.slopes.to_vec(),
                })
            };
            let outputs = identified[action]
                .then(|| (0..outputs).map(output).collect::<Result<_, Error>>())
                .transpose()?;
            let unseen_levels = if identified[action] {
                unseen[action % unseen.len()].clone()
            } else {
                Vec::new()
            };
            model.actions.push(ActionModel {
                name: name.clone(),
                outputs,
                unseen_levels,
            });
        }
        Ok(Trained {
            model,
            stop: fit.stop,
            iterations: fit.iterations,
            loss: fit.loss,
            effective_rows: fit.effective_rows,
            needed_rows: fit.needed_rows,
            notes: fit.notes,
        })
    }

    /// For each set of slopes, the levels that none of its rows has.
    fn unseen_levels(&self, identified: &[bool]) -> Vec<Vec<(usize, usize)>> {
        let (data, features) = (self.data, self.data.features());
        let sets = if self.options.slopes == Slopes::Separate {
            identified.len()
        } else {
            1
        };
        let mut unseen = vec![Vec::new(); sets];
        for (feature, levels) in Feature::level_counts(&self.sample.features)
            .into_iter()
            .enumerate()
            .filter(|(_, levels)| *levels > 0)
        {
            let mut seen = vec![false; sets * levels];
            for row in (0..data.rows())
                .filter(|&row| data.weight(row) > 0.0 && identified[data.action(row)])
            {
                seen[data.action(row) % sets * levels + features[[row, feature]] as usize] = true;
            }
            for entry in (0..seen.len()).filter(|&entry| !seen[entry]) {
                unseen[entry / levels].push((feature, entry % levels));
            }
        }
        unseen
    }
}

/// A model for each fold that has not seen it, and their loss on those rows.
pub(super) fn cross_fit(
    sample: &Sample,
    options: &Options,
    folds: &[u8],
    count: usize,
) -> Result<(Vec<Model>, CrossFit), Error> {
    let all = sample.data()?;
    let data = weighted(&all, options)?;
    let mut summary = CrossFit {
        folds: count,
        loss: None,
        rows: 0,
        converged: true,
    };
    let (mut models, mut loss, mut weight) = (Vec::new(), 0.0, 0.0);
    for fold in 0..count {
        let in_fold = |error| Error::InFold {
            fold: fold + 1,
            error: Box::new(error),
        };
        let Trained { model, stop, .. } =
            train(sample, options, Some((folds, fold))).map_err(in_fold)?;
        summary.converged &= stop == Stop::Converged;
        let mut held_out = vec![Vec::new(); sample.action_names.len()];
        for row in (0..folds.len()).filter(|&row| usize::from(folds[row]) == fold) {
            held_out[sample.actions[row]].push(row);
        }
        let batches = held_out.iter().flat_map(|rows| rows.chunks(BATCH_ROWS));
        for rows in batches {
            let features = select_rows(sample.matrix(), rows);
            let forecasts = model.apply_action(sample.actions[rows[0]], features.view())?;
            for (&row, own) in rows.iter().zip(forecasts.rows()) {
                let own = own.as_slice().unwrap_or_default();
                if !own[0].is_nan() {
                    loss += data.weight(row) * loss_of(&model, own, sample.outcomes[row])?;
                    weight += data.weight(row);
                    summary.rows += 1;
                }
            }
        }
        models.push(model);
    }
    summary.loss = (weight > 0.0).then(|| loss / weight);
    Ok((models, summary))
}

fn loss_of(model: &Model, forecast: &[f64], outcome: f64) -> Result<f64, perf_train::Error> {
    Ok(match (model.kind, model.loss) {
        (Kind::Binary, Loss::Log) => Log.loss(&Bernoulli::new(forecast[0])?, &(outcome == 1.0)),
        (Kind::Binary, _) => Brier.loss(&Bernoulli::new(forecast[0])?, &(outcome == 1.0)),
        (Kind::Categorical, Loss::Log) => {
            Log.loss(&Categorical::new(forecast)?, &(outcome as usize))
        }
        (Kind::Categorical, _) => Brier.loss(&Categorical::new(forecast)?, &(outcome as usize)),
        (_, Loss::Log) => Log.loss(&Normal::new(forecast[0], forecast[1])?, &outcome),
        (_, _) => Energy.loss(&Normal::new(forecast[0], forecast[1])?, &outcome),
    }?)
}
