//! A mixture of normal laws.

use perf_math::Real;
use perf_math::special::FRAC_1_SQRT_PI;
use rand::Rng;

use super::family::traits_from_shape;
use super::formula::{Domain, Family, standardise};
use super::normal::mean_absolute;
use super::shape::{Shape, cramer_distance};
use super::{Normal, Sample, draw_index};
use crate::{Error, Field, Result};

/// A weighted sum of normal laws.
///
/// ```
/// use perf_models::law::{NormalMixture, Univariate};
///
/// let two_peaks = NormalMixture::new([0.5, 0.5], [-4.0, 4.0], [3.0, 3.0])?;
/// assert!((two_peaks.sd() - 5.0).abs() < 1e-14);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct NormalMixture {
    weights: Vec<f64>,
    locs: Vec<f64>,
    scales: Vec<f64>,
}

impl NormalMixture {
    /// The weights must sum to 1. A component of scale 0 is a point mass.
    pub fn new(
        weights: impl Into<Vec<f64>>,
        locs: impl Into<Vec<f64>>,
        scales: impl Into<Vec<f64>>,
    ) -> Result<Self> {
        let (weights, locs, scales) = (weights.into(), locs.into(), scales.into());
        f64::check_distribution(&weights, "weights")?;
        Error::unless_length("locs", locs.len(), weights.len())?;
        Error::unless_length("scales", scales.len(), weights.len())?;
        Domain::Finite.check_each("loc", "component", &locs)?;
        Domain::NonNegative.check_each("scale", "component", &scales)?;
        Ok(Self {
            weights,
            locs,
            scales,
        })
    }

    /// The probability of each component.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The mean of each component.
    pub fn locs(&self) -> &[f64] {
        &self.locs
    }

    /// The standard deviation of each component.
    pub fn scales(&self) -> &[f64] {
        &self.scales
    }

    fn parts(&self) -> [&[f64]; 3] {
        [&self.weights, &self.locs, &self.scales]
    }

    /// The components that can be drawn, with weights freed of their rounding.
    fn components(&self) -> impl Iterator<Item = (f64, Normal)> {
        let total = sum(&self.weights);
        (0..self.weights.len())
            .filter(|&k| self.weights[k] > 0.0)
            .map(move |k| {
                (
                    self.weights[k] / total,
                    Normal::unchecked(self.locs[k], self.scales[k]),
                )
            })
    }

    fn average(&self, mut value: impl FnMut(Normal) -> f64) -> f64 {
        self.components()
            .map(|(weight, law)| weight * value(law))
            .sum()
    }

    /// The order and the splitting of components do not matter, so the laws are compared, not the lists.
    fn same_law(&self, other: &Self) -> bool {
        cramer_distance(self, other) <= 1e-22 * self.half_spread()
    }
}

traits_from_shape! {
    NormalMixture,
    agree: |a, b| a.same_law(b),
    cramer: |law, y| mixture_cramer(law.parts(), y),
    ln_density: |law, y| mixture_ln_density(law.parts(), y)
}

/// ∫ (F(x) − [x ≥ y])² dx for a normal mixture with at least one component.
#[inline(always)]
pub fn mixture_cramer<R: Real>([weights, locs, scales]: [&[R]; 3], y: R) -> R {
    let mut distance = y.splat(0.0);
    for k in 0..weights.len() {
        distance = mean_absolute(y - locs[k], scales[k]).mul_add(weights[k], distance);
    }
    distance / sum(weights) - half_spread([weights, locs, scales])
}

/// The log density of a normal mixture with at least one component.
#[inline(always)]
pub fn mixture_ln_density<R: Real>([weights, locs, scales]: [&[R]; 3], y: R) -> R {
    // The running sum is `scaled` · exp(`top`), so no density is ever formed.
    let (mut top, mut scaled) = (y.splat(f64::NEG_INFINITY), y.splat(0.0));
    for k in 0..weights.len() {
        let term = Normal::ln_density_at([locs[k], scales[k]], y);
        let term = term.replace(weights[k].equals(0.0), f64::NEG_INFINITY);
        let shrink = (-(term - top).abs()).exp().replace(term.equals(top), 1.0);
        scaled = shrink
            .mul_add(weights[k], scaled)
            .replace(term.greater(top), shrink.mul_add(scaled, weights[k]));
        top = top.max(term);
    }
    top + (scaled / sum(weights)).ln()
}

#[inline(always)]
fn half_spread<R: Real>([weights, locs, scales]: [&[R]; 3]) -> R {
    let mut total = weights[0].splat(0.0);
    for k in 0..weights.len() {
        let mut row = weights[k] * scales[k] * FRAC_1_SQRT_PI;
        for j in 0..k {
            let (wide, narrow) = (scales[k].max(scales[j]), scales[k].min(scales[j]));
            let ratio = standardise(narrow, wide);
            let scale = wide * ratio.mul_add(ratio, 1.0).sqrt();
            row = mean_absolute(locs[k] - locs[j], scale).mul_add(weights[j], row);
        }
        total = row.mul_add(weights[k], total);
    }
    total / sum(weights).squared()
}

#[inline(always)]
fn sum<R: Real>(values: &[R]) -> R {
    let mut total = values[0];
    for &value in &values[1..] {
        total = total + value;
    }
    total
}

impl Shape for NormalMixture {
    fn tails(&self, y: f64) -> (f64, f64) {
        self.components()
            .fold((0.0, 0.0), |(below, above), (weight, law)| {
                let tails = law.tails(y);
                (below + weight * tails.0, above + weight * tails.1)
            })
    }

    fn moments(&self) -> (f64, f64) {
        let mean = self.average(|law| law.loc());
        let parts = self
            .components()
            .map(|(weight, law)| weight.sqrt() * law.scale().hypot(law.loc() - mean));
        (mean, parts.fold(0.0, f64::hypot))
    }

    fn half_spread(&self) -> f64 {
        half_spread(self.parts())
    }

    fn support(&self) -> (f64, f64) {
        let supports = self.components().map(|(_, law)| law.support());
        supports.fold((f64::INFINITY, f64::NEG_INFINITY), |all, one| {
            (all.0.min(one.0), all.1.max(one.1))
        })
    }

    fn recentred(&self, origin: f64) -> Option<Self> {
        // Moving costs digits unless every component comes nearer to 0.
        let locs: Vec<f64> = self.locs.iter().map(|loc| loc - origin).collect();
        let nearer = locs
            .iter()
            .zip(&self.locs)
            .all(|(new, old)| new.abs() <= old.abs());
        nearer.then(|| Self {
            locs,
            ..self.clone()
        })
    }

    fn landmarks(&self) -> Vec<f64> {
        self.components()
            .flat_map(|(_, law)| law.landmarks())
            .collect()
    }

    fn expectation(&self, kinks: &[f64], g: &mut dyn FnMut(f64) -> f64) -> f64 {
        self.average(|law| law.expectation(kinks, g))
    }

    fn closed_mean_distance(&self, other: &Self) -> Option<f64> {
        Some(self.average(|a| {
            other.average(|b| mean_absolute(a.loc() - b.loc(), a.scale().hypot(b.scale())))
        }))
    }
}

impl Sample for NormalMixture {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let k = draw_index(self.weights.iter().copied(), rng);
        Normal::unchecked(self.locs[k], self.scales[k]).sample(rng)
    }
}
