//! Batches of binary and categorical forecasts.

use perf_math::Real;
use perf_models::Error;
use perf_models::law::Categorical;
use perf_models::law::formula::Domain;

use super::input::{Input, input};
use super::kernel::{Aids, Narrow, NarrowLoss, Wide, WideLoss, unless_invalid};
use super::{Forecasts, Losses, Values};
use crate::Result;
use crate::rule::{brier, log, ranked, spherical};

/// How far probabilities may sum from 1, as in [`Field::is_total_probability`](perf_models::Field).
const TOTAL_TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) enum ClassRule {
    Brier,
    Log,
    Spherical,
    Ranked,
}

pub(super) fn losses<'a>(
    rule: ClassRule,
    obs: Values<'a>,
    forecast: Forecasts<'a>,
) -> Result<Losses<'a>> {
    match forecast {
        Forecasts::Bernoulli { p } => {
            Losses::new(vec![input!(obs, 0), input!(p, 0)], Narrow(Binary(rule)))
        }
        Forecasts::Categorical { probs } => {
            let inputs: Vec<Input> = vec![input!(obs, 0), input!(probs, 1)];
            let classes = inputs[1].width();
            Error::unless_at_least("classes", classes, 1)?;
            Losses::new(inputs, Wide(Classes { rule, classes }))
        }
        _ => Err(crate::Error::Assumption {
            method: match rule {
                ClassRule::Brier => "the Brier score",
                ClassRule::Log => "the log score",
                ClassRule::Spherical => "the spherical score",
                ClassRule::Ranked => "the ranked probability score",
            },
            needs: "a Bernoulli or categorical forecast",
        }),
    }
}

struct Binary(ClassRule);

impl NarrowLoss<1> for Binary {
    #[inline(always)]
    fn loss<R: Real>(&self, [p]: [R; 1], y: R) -> R {
        match self.0 {
            ClassRule::Brier | ClassRule::Ranked => brier::squared_error(p, y),
            ClassRule::Log => -log::binary_score(p, y.equals(1.0)),
            ClassRule::Spherical => spherical::loss(&[p.complement(), p], y),
        }
    }

    #[inline(always)]
    fn valid<R: Real>(&self, [p]: [R; 1], y: R) -> R::Mask {
        Domain::Probability.contains(p) & Domain::Binary.contains(y)
    }

    fn check(&self, [p]: [f64; 1], y: f64) -> Result<()> {
        Domain::Probability.check("p", p)?;
        Ok(Domain::Binary.check("the outcome", y)?)
    }

    fn cost(&self) -> usize {
        1
    }
}

struct Classes {
    rule: ClassRule,
    classes: usize,
}

impl WideLoss<2> for Classes {
    #[inline(always)]
    fn loss<R: Real>(&self, [outcome, probs]: [&mut [R]; 2], _aids: Aids<R>) -> R {
        let (y, zero) = (outcome[0], outcome[0].splat(0.0));
        let loss = match self.rule {
            ClassRule::Brier => brier::categorical_loss(
                zero,
                probs,
                #[inline(always)]
                |class| hit(y, class),
            ),
            ClassRule::Ranked => ranked::loss(
                zero,
                probs,
                #[inline(always)]
                |class| hit(y, class),
            ),
            ClassRule::Spherical => spherical::loss(probs, y),
            ClassRule::Log => {
                let mut mass = zero;
                for (class, &prob) in probs.iter().enumerate() {
                    mass = mass.replace(y.equals(class as f64), prob);
                }
                -mass.ln()
            }
        };
        unless_invalid(
            loss,
            is_distribution(probs) & Domain::Count.contains(y) & y.less(probs.len() as f64),
        )
    }

    fn check(&self, [outcome, probs]: [&[f64]; 2]) -> Result<()> {
        Categorical::new(probs)?;
        Domain::Count.check("the outcome", outcome[0])?;
        Ok(Error::unless_index(
            "class",
            outcome[0] as usize,
            probs.len(),
        )?)
    }

    fn cost(&self) -> usize {
        self.classes.div_ceil(2)
    }
}

#[inline(always)]
fn hit<R: Real>(observed: R, class: usize) -> R {
    observed
        .splat(0.0)
        .replace(observed.equals(class as f64), 1.0)
}

/// Whether one or more finite numbers are probabilities that sum to 1.
#[inline(always)]
pub(super) fn is_distribution<R: Real>(probs: &[R]) -> R::Mask {
    let (mut total, mut least, mut greatest) = (probs[0], probs[0], probs[0]);
    for &prob in &probs[1..] {
        (total, least, greatest) = (total + prob, least.min(prob), greatest.max(prob));
    }
    least.at_least(0.0) & greatest.at_most(1.0) & (total - 1.0).abs().at_most(TOTAL_TOLERANCE)
}
