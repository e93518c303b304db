//! A search for the performative optimum.

use perf_models::{Law, seeded};
use perf_scoring::Rule;
use rand::Rng;

use crate::retraining::distance;
use crate::{Environment, Mean, Predictor, Result, Risk};

/// How many times the simplex is started afresh, after the first.
const RESTARTS: usize = 12;
/// The most steps of one simplex, for each parameter.
const STEPS_PER_PARAMETER: usize = 150;

/// The best predictor that a search found. A better one may exist.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Optimum<P> {
    /// The predictor.
    pub predictor: P,
    /// Its parameters.
    pub theta: Vec<f64>,
    /// Its performative risk. On samples this is from a fresh deployment, so luck in the search
    /// does not flatter it.
    pub risk: Mean,
    /// The performative risk of the start, measured likewise.
    pub start_risk: Mean,
    /// The Euclidean distance of its parameters from the start's.
    pub distance: f64,
}

impl<R> Risk<R> {
    /// Looks for the θ with the least performative risk, to show how far a stable point is from it.
    ///
    /// `build` makes the predictor for a θ, and fails where there is none. A policy can make the
    /// risk jump, so the search uses no derivatives: it is the simplex method of Nelder and Mead,
    /// restarted around `start` at several scales. It suits up to about ten parameters. Every
    /// candidate is deployed with the same random numbers.
    ///
    /// ```
    /// use perf_models::examples;
    /// use perf_scoring::rule::Brier;
    /// use perf_train::{Member, Risk, Shape, environment::Population, family::Rates};
    ///
    /// // The truth has a Brier loss of ¼. Steering to the easier action gets 3/16.
    /// let world = Population::of(examples::pathology_1()?);
    /// let truth = Member::new(Rates::binary(), Shape::actions(2), vec![0.5, 0.25])?;
    /// let best = Risk::Loss(Brier).search(&world, truth.theta(), |theta| truth.with_theta(theta.to_vec()), 0)?;
    /// assert_eq!(best.start_risk.value, 0.25);
    /// assert!((best.risk.value - 3.0 / 16.0).abs() < 1e-12);
    /// # Ok::<(), perf_train::Error>(())
    /// ```
    pub fn search<P: Predictor<Law: Law<Real = f64>>>(
        &self,
        environment: &impl Environment<P>,
        start: &[f64],
        build: impl Fn(&[f64]) -> Result<P>,
        seed: u64,
    ) -> Result<Optimum<P>>
    where
        R: Rule<P::Law>,
    {
        let measure =
            |theta: &[f64], seed| self.performative(environment, &build(theta)?, &mut seeded(seed));
        let mut rng = seeded(seed);
        let (common, fresh) = (rng.random(), rng.random());
        let start_risk = measure(start, fresh)?;
        let risk = |theta: &[f64]| match measure(theta, common) {
            Ok(risk) if !risk.value.is_nan() => Ok(risk.value),
            Err(error @ crate::Error::External(_)) => Err(error),
            _ => Ok(f64::INFINITY),
        };
        // Finer than this, a sample's risk is all noise.
        let precision = if environment.is_random() { 1e-2 } else { 1e-9 };
        let mut best = (risk(start)?, start.to_vec());
        for restart in 0..=RESTARTS {
            let reach = [0.1, 0.3, 1.0, 3.0][restart % 4];
            let mut origin = if restart == RESTARTS {
                best.1.clone()
            } else {
                start.to_vec()
            };
            // Draw again where there is no predictor; the first and the last origin stay put.
            for _ in 0..if restart % RESTARTS == 0 { 0 } else { 20 } {
                let jump = |value: &f64| {
                    value + reach * value.abs().max(1.0) * rng.random_range(-1.0..1.0)
                };
                let drawn: Vec<f64> = start.iter().map(jump).collect();
                if risk(&drawn)?.is_finite() {
                    origin = drawn;
                    break;
                }
            }
            let found = simplex(&risk, origin, reach / 2.0, precision)?;
            if best.0 - found.0 > 1e-14 * found.0.abs().max(1e-6) {
                best = found;
            }
        }
        let theta = best.1;
        Ok(Optimum {
            predictor: build(&theta)?,
            risk: measure(&theta, fresh)?,
            start_risk,
            distance: distance(&theta, start),
            theta,
        })
    }
}

type Corner = (f64, Vec<f64>);

/// Nelder and Mead's method, until the simplex is smaller than `precision`.
fn simplex(
    f: &dyn Fn(&[f64]) -> Result<f64>,
    origin: Vec<f64>,
    size: f64,
    precision: f64,
) -> Result<Corner> {
    let corner = |point: Vec<f64>| Ok::<_, crate::Error>((f(&point)?, point));
    let between = |from: &[f64], to: &[f64], share: f64| {
        corner(
            from.iter()
                .zip(to)
                .map(|(from, to)| from + share * (to - from))
                .collect(),
        )
    };
    let dimensions = origin.len();
    let mut corners = vec![corner(origin.clone())?];
    for axis in 0..dimensions {
        let mut point = origin.clone();
        point[axis] += size * point[axis].abs().max(1.0);
        corners.push(corner(point)?);
    }
    for _ in 0..STEPS_PER_PARAMETER * dimensions {
        corners.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (best, worst) = (corners[0].clone(), corners[dimensions].clone());
        if corners
            .iter()
            .all(|corner| distance(&corner.1, &best.1) < precision)
        {
            break;
        }
        let mean = |axis: usize| {
            corners[..dimensions]
                .iter()
                .map(|corner| corner.1[axis])
                .sum::<f64>()
                / dimensions as f64
        };
        let centre: Vec<f64> = (0..dimensions).map(mean).collect();
        let reflected = between(&centre, &worst.1, -1.0)?;
        if reflected.0 < best.0 {
            let expanded = between(&centre, &worst.1, -2.0)?;
            corners[dimensions] = if expanded.0 < reflected.0 {
                expanded
            } else {
                reflected
            };
        } else if reflected.0 < corners[dimensions - 1].0 {
            corners[dimensions] = reflected;
        } else {
            let contracted = between(
                &centre,
                &worst.1,
                if reflected.0 < worst.0 { -0.5 } else { 0.5 },
            )?;
            if contracted.0 < worst.0.min(reflected.0) {
                corners[dimensions] = contracted;
            } else {
                for corner in &mut corners[1..] {
                    *corner = between(&best.1, &corner.1, 0.5)?;
                }
            }
        }
    }
    corners.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(corners.swap_remove(0))
}
