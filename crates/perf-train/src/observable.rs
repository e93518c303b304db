//! Laws whose outcomes can be written in a log.

use perf_models::law::{Bernoulli, Categorical, Finite, Normal, Sample};
use perf_models::{Error as Input, Field};
use perf_scoring::Rule;
use perf_scoring::estimate::Kind;
use perf_scoring::rule::{Brier, Energy};

use crate::{Data, Result, divergence};

/// A law whose outcome is one number in a row of [`Data`].
pub trait Observable: Sample {
    /// The outcome that a logged number stands for.
    fn decode(&self, value: f64) -> Result<Self::Outcome, Input>;

    /// The number to log for an outcome.
    fn encode(outcome: &Self::Outcome) -> f64;

    /// The law as weighted outcomes: exactly if it is finite, and else as a quadrature rule.
    fn atoms(&self) -> Vec<(f64, Self::Real)>;

    /// A few numbers that fix the law. Retraining has settled when they stop moving.
    fn coordinates(&self) -> impl Iterator<Item = f64>;

    /// The divergence that a [`Round`](crate::Round) records: Brier's for a finite outcome, and the
    /// energy score's for a real one. Unlike the log score's, these can be estimated without bias.
    fn divergence(&self, truth: &Self) -> Result<Self::Real>;

    /// An estimate of that divergence from a sample, given the forecast for each row.
    ///
    /// This is the estimate of [`perf_scoring::estimate`], on cells of action and forecast bin. It
    /// is often negative for a correct forecast.
    fn estimate_divergence(
        _forecasts: &[Self],
        _data: &Data<'_, Self::Real>,
    ) -> Result<Option<f64>> {
        Ok(None)
    }
}

impl<T: Field> Observable for Bernoulli<T> {
    #[inline]
    fn decode(&self, value: f64) -> Result<bool, Input> {
        Ok(class_of(value, 2)? == 1)
    }

    fn encode(&outcome: &bool) -> f64 {
        f64::from(outcome)
    }

    fn atoms(&self) -> Vec<(f64, T)> {
        finite_atoms(self)
    }

    fn coordinates(&self) -> impl Iterator<Item = f64> {
        std::iter::once(self.p().approximate())
    }

    fn divergence(&self, truth: &Self) -> Result<T> {
        Ok(Brier.divergence(self, truth)?)
    }

    fn estimate_divergence(forecasts: &[Self], data: &Data<'_, T>) -> Result<Option<f64>> {
        divergence::brier(Kind::Binary, forecasts, data)
    }
}

impl<T: Field> Observable for Categorical<T> {
    fn decode(&self, value: f64) -> Result<usize, Input> {
        class_of(value, self.probs().len())
    }

    fn encode(&outcome: &usize) -> f64 {
        outcome as f64
    }

    fn atoms(&self) -> Vec<(f64, T)> {
        finite_atoms(self)
    }

    fn coordinates(&self) -> impl Iterator<Item = f64> {
        self.probs().iter().map(T::approximate)
    }

    fn divergence(&self, truth: &Self) -> Result<T> {
        Ok(Brier.divergence(self, truth)?)
    }

    fn estimate_divergence(forecasts: &[Self], data: &Data<'_, T>) -> Result<Option<f64>> {
        let classes = forecasts.first().map_or(0, |law| law.probs().len());
        divergence::brier(Kind::Categorical(classes), forecasts, data)
    }
}

impl Observable for Normal {
    fn decode(&self, value: f64) -> Result<f64, Input> {
        Ok(value)
    }

    fn encode(&outcome: &f64) -> f64 {
        outcome
    }

    /// The trapezoid rule, which is accurate to rounding for a loss that is smooth over a tenth of
    /// the scale.
    fn atoms(&self) -> Vec<(f64, f64)> {
        if self.scale() == 0.0 {
            return vec![(self.loc(), 1.0)];
        }
        let nodes = (-144..=144).map(|node| f64::from(node) / 16.0);
        let density = |z: f64| (-0.5 * z * z).exp();
        let total: f64 = nodes.clone().map(density).sum();
        nodes
            .map(|z| (self.loc() + self.scale() * z, density(z) / total))
            .collect()
    }

    fn coordinates(&self) -> impl Iterator<Item = f64> {
        [self.loc(), self.scale()].into_iter()
    }

    fn divergence(&self, truth: &Self) -> Result<f64> {
        Ok(Energy.divergence(self, truth)?)
    }

    fn estimate_divergence(forecasts: &[Self], data: &Data<'_>) -> Result<Option<f64>> {
        divergence::energy(forecasts, data)
    }
}

#[inline]
pub(crate) fn is_class(value: f64, classes: usize) -> bool {
    if classes == 2 {
        return (value == 0.0) | (value == 1.0);
    }
    let class = value as u32;
    (f64::from(class) == value) & ((class as usize) < classes)
}

#[inline]
pub(crate) fn class_of(value: f64, classes: usize) -> Result<usize, Input> {
    Input::unless(
        is_class(value, classes),
        "the outcome",
        value,
        valid_classes(classes),
    )?;
    Ok(value as usize)
}

pub(crate) fn valid_classes(classes: usize) -> &'static str {
    match classes {
        2 => "0 or 1",
        _ => "a whole number from 0, below the number of classes",
    }
}

fn finite_atoms<L: Finite>(law: &L) -> Vec<(f64, L::Real)> {
    (law.masses().enumerate())
        .map(|(class, mass)| (class as f64, mass))
        .collect()
}
