//! The CRPS and the log score over batches of parametric laws.

use std::marker::PhantomData;

use perf_math::Real;
use perf_models::Error;
use perf_models::law::formula::{Domain, Family, mixture_cramer, mixture_ln_density};
use perf_models::law::{self, NormalMixture};

use super::classes::is_distribution;
use super::input::input;
use super::kernel::{Aids, Narrow, NarrowLoss, Wide, WideLoss, unless_invalid};
use super::{Forecasts, Losses, Values};
use crate::Result;

#[derive(Clone, Copy)]
pub(super) enum LawRule {
    Crps,
    Log,
}

pub(super) fn losses<'a>(
    rule: LawRule,
    obs: Values<'a>,
    forecast: Forecasts<'a>,
) -> Result<Losses<'a>> {
    /// Each family comes with the rough cost of a row in nanoseconds.
    macro_rules! by_family {
        ($($law:ident($($parameter:ident),*) $cost:literal),*; $($other:tt)*) => {
            match forecast {
                $(Forecasts::$law { $($parameter),* } => Losses::new(
                    vec![input!(obs, 0), $(input!($parameter, 0)),*],
                    Narrow(Parametric::<law::$law> { rule, cost: $cost, family: PhantomData }),
                ),)*
                $($other)*
            }
        };
    }
    by_family! {
        Normal(loc, scale) 2, Logistic(loc, scale) 2, Laplace(loc, scale) 1, StudentT(loc, scale, df) 30,
        LogNormal(meanlog, sdlog) 8, Exponential(rate) 1, Gamma(shape, rate) 20, Beta(a, b) 30,
        Uniform(lower, upper) 1, Poisson(mean) 40, NegativeBinomial(size, prob) 60, Binomial(size, prob) 60;
        Forecasts::NormalMixture { weights, locs, scales } => {
            let inputs = vec![input!(obs, 0), input!(weights, 1), input!(locs, 1), input!(scales, 1)];
            let components = inputs[1].width();
            Error::unless_at_least("weights", components, 1)?;
            Error::unless_length("locs", inputs[2].width(), components)?;
            Error::unless_length("scales", inputs[3].width(), components)?;
            Losses::new(inputs, Wide(Mixture { rule, components }))
        }
        _ => Err(match rule {
            LawRule::Crps => crate::Error::Assumption {
                method: "the CRPS",
                needs: "a parametric law on the line or an ensemble",
            },
            LawRule::Log => crate::Error::Assumption {
                method: "the log score",
                needs: "a forecast with a density or a mass function",
            },
        }),
    }
}

struct Parametric<F> {
    rule: LawRule,
    cost: usize,
    family: PhantomData<fn() -> F>,
}

impl<F: Family<N>, const N: usize> NarrowLoss<N> for Parametric<F> {
    #[inline(always)]
    fn loss<R: Real>(&self, parameters: [R; N], y: R) -> R {
        match self.rule {
            LawRule::Crps => F::cramer(parameters, y),
            LawRule::Log => -F::ln_density_at(parameters, y),
        }
    }

    #[inline(always)]
    fn valid<R: Real>(&self, parameters: [R; N], y: R) -> R::Mask {
        F::accepts(parameters) & y.finite()
    }

    fn check(&self, parameters: [f64; N], y: f64) -> Result<()> {
        F::check(parameters)?;
        Ok(Domain::Finite.check("the outcome", y)?)
    }

    fn cost(&self) -> usize {
        self.cost
    }
}

struct Mixture {
    rule: LawRule,
    components: usize,
}

impl WideLoss<4> for Mixture {
    #[inline(always)]
    fn loss<R: Real>(&self, [outcome, weights, locs, scales]: [&mut [R]; 4], _aids: Aids<R>) -> R {
        let mut valid = is_distribution(weights);
        for scale in scales.iter() {
            valid = valid & scale.at_least(0.0);
        }
        let loss = match self.rule {
            LawRule::Crps => mixture_cramer([weights, locs, scales], outcome[0]),
            LawRule::Log => -mixture_ln_density([weights, locs, scales], outcome[0]),
        };
        unless_invalid(loss, valid)
    }

    fn check(&self, [outcome, weights, locs, scales]: [&[f64]; 4]) -> Result<()> {
        NormalMixture::new(weights, locs, scales)?;
        Ok(Domain::Finite.check("the outcome", outcome[0])?)
    }

    fn cost(&self) -> usize {
        self.components.saturating_mul(self.components + 2)
    }
}
