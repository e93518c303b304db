//! Batches of forecasts that give only quantiles, an interval or two moments.

use perf_math::Real;
use perf_models::Error;
use perf_models::law::formula::Domain;

use super::input::input;
use super::kernel::{Aids, Narrow, NarrowLoss, Wide, WideLoss};
use super::{Losses, Values};
use crate::Result;
use crate::rule::WeightedInterval;
use crate::rule::dawid_sebastiani::moments_loss;
use crate::rule::quantile::{interval_loss, pinball_loss};

pub(super) fn pinball<'a>(
    obs: Values<'a>,
    value: Values<'a>,
    level: Values<'a>,
) -> Result<Losses<'a>> {
    Losses::new(
        vec![input!(obs, 0), input!(value, 0), input!(level, 0)],
        Narrow(Pinball),
    )
}

pub(super) fn interval<'a>(
    obs: Values<'a>,
    [lower, upper, alpha]: [Values<'a>; 3],
) -> Result<Losses<'a>> {
    Losses::new(
        vec![
            input!(obs, 0),
            input!(lower, 0),
            input!(upper, 0),
            input!(alpha, 0),
        ],
        Narrow(Interval),
    )
}

pub(super) fn moments<'a>(obs: Values<'a>, mean: Values<'a>, sd: Values<'a>) -> Result<Losses<'a>> {
    Losses::new(
        vec![input!(obs, 0), input!(mean, 0), input!(sd, 0)],
        Narrow(Moments),
    )
}

pub(super) fn quantiles<'a>(
    obs: Values<'a>,
    levels: Values<'a>,
    values: Values<'a>,
) -> Result<Losses<'a>> {
    Error::unless_length("axes of levels", levels.shape().len(), 1)?;
    let count = levels.shape()[0];
    let rule = WeightedInterval::new(levels.to_vec())?;
    let inputs = vec![input!(obs, 0), input!(values, 1)];
    Error::unless_length("values in a row", inputs[1].width(), count)?;
    Losses::new(inputs, Wide(Quantiles { rule, count }))
}

/// Defines a loss of a few numbers from its formula and the conditions on them.
macro_rules! narrow_loss {
    ($name:ident<$count:literal> |$parameters:pat_param, $y:ident| $loss:expr, $($label:literal: $value:expr => $domain:ident),*) => {
        struct $name;

        impl NarrowLoss<$count> for $name {
            #[inline(always)]
            fn loss<R: Real>(&self, $parameters: [R; $count], $y: R) -> R {
                $loss
            }

            #[inline(always)]
            fn valid<R: Real>(&self, $parameters: [R; $count], $y: R) -> R::Mask {
                $y.finite() $(& Domain::$domain.contains($value))*
            }

            fn check(&self, $parameters: [f64; $count], $y: f64) -> Result<()> {
                $(Domain::$domain.check($label, $value)?;)*
                Ok(Domain::Finite.check("the outcome", $y)?)
            }

            fn cost(&self) -> usize {
                1
            }
        }
    };
}

narrow_loss! {
    Pinball<2> |[value, level], y| pinball_loss(value, level, y),
    "value": value => Finite,
    "level": level => Probability
}

narrow_loss! {
    Interval<3> |[lower, upper, alpha], y| interval_loss(lower, upper, alpha, y),
    "lower": lower => Finite,
    "upper": upper => Finite,
    "upper − lower": upper - lower => NonNegative,
    "alpha": alpha => PositiveProbability
}

narrow_loss! {
    Moments<2> |[mean, sd], y| moments_loss(y - mean, sd),
    "the mean": mean => Finite,
    "the standard deviation": sd => Positive
}

struct Quantiles {
    rule: WeightedInterval,
    count: usize,
}

impl WideLoss<2> for Quantiles {
    #[inline(always)]
    fn loss<R: Real>(&self, [outcome, values]: [&mut [R]; 2], _aids: Aids<R>) -> R {
        self.rule.quantiles_loss(values, outcome[0])
    }

    fn check(&self, [outcome, values]: [&[f64]; 2]) -> Result<()> {
        Domain::Finite.check_each("the value", "quantile", values)?;
        Ok(Domain::Finite.check("the outcome", outcome[0])?)
    }

    fn cost(&self) -> usize {
        self.count.div_ceil(2)
    }
}
