//! Damped Newton steps that reuse a Hessian for as long as it serves.
//!
//! A Hessian costs p times as much as a gradient. So its factor is kept while the gradient falls
//! fast, and is corrected by the secants seen since, as in limited-memory BFGS.

use std::collections::VecDeque;

use super::cholesky::Cholesky;
use super::dot;
use crate::family::Stop;

/// The Hessian is renewed when a step leaves more than this share of the squared decrement.
const SLOW: f64 = 0.05;
const MAX_SECANTS: usize = 8;
const MAX_HALVINGS: usize = 60;
/// A step that may move some log odds by this much is long, however little it gains.
const LONG: f64 = 0.1;

/// A function to minimise.
pub(crate) trait Smooth {
    fn evaluate(&self, theta: &[f64], curvature: bool) -> Evaluation;
}

pub(crate) struct Evaluation {
    pub value: f64,
    pub gradient: Vec<f64>,
    /// The lower triangle of a positive semi-definite stand-in for the Hessian, if asked for.
    pub curvature: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub tolerance: f64,
    pub max_iterations: usize,
    /// The size of a loss that matters, or `None` to go by the loss itself.
    pub unit: Option<f64>,
    /// Whether the curvature is the Hessian itself, which secants cannot improve.
    pub exact_curvature: bool,
    /// Whether the parameters are log odds, on features scaled to at most 1.
    pub can_separate: bool,
}

pub(crate) struct Found {
    pub theta: Vec<f64>,
    pub value: f64,
    /// `Separated` means only that θ ran away. The caller finds out why.
    pub stop: Stop,
    pub iterations: usize,
    /// The parameters that never moved: those held fixed, and those of collinear columns.
    pub skipped: Vec<bool>,
    /// The last step. Under separation it points to infinity.
    pub step: Vec<f64>,
}

/// Minimises from a start at which the value is finite.
pub(crate) fn minimise(
    f: &dyn Smooth,
    start: Vec<f64>,
    fixed: &[bool],
    settings: &Settings,
) -> Found {
    Search::new(f, start, fixed).run(settings)
}

/// Minimises from a guess, unless it proves so far off that a fresh start is safer. The curvature
/// may vanish out there, and pass for collinearity.
pub(crate) fn refine(
    f: &dyn Smooth,
    guess: Vec<f64>,
    fixed: &[bool],
    settings: &Settings,
) -> Option<Found> {
    let search = Search::new(f, guess, fixed);
    let close =
        search.factor.skipped() == fixed && search.decrement(&search.direction(), settings) < 0.5;
    close
        .then(|| search.run(settings))
        .filter(|found| found.stop == Stop::Converged)
}

struct Search<'a> {
    f: &'a dyn Smooth,
    theta: Vec<f64>,
    at: Evaluation,
    factor: Cholesky,
    /// How far, summed over the parameters, θ has moved since the factor was made.
    drift: f64,
    /// Steps, each with the change of gradient that it made.
    secants: VecDeque<(Vec<f64>, Vec<f64>)>,
}

impl<'a> Search<'a> {
    fn new(f: &'a dyn Smooth, theta: Vec<f64>, fixed: &[bool]) -> Self {
        let at = f.evaluate(&theta, true);
        let factor = Cholesky::new(&at.curvature, fixed);
        Self {
            f,
            theta,
            at,
            factor,
            drift: 0.0,
            secants: VecDeque::new(),
        }
    }

    fn run(mut self, settings: &Settings) -> Found {
        let (mut iterations, mut creeping, mut previous_reach) = (0, 0, 0.0);
        let (mut previous, mut damped, mut fresh) = (f64::INFINITY, false, true);
        let (mut stop, step) = loop {
            let step = self.direction();
            let decrement = self.decrement(&step, settings);
            // Under separation the gains vanish while the steps do not.
            let reach: f64 = step.iter().map(|step| step.abs()).sum();
            let long = settings.can_separate && reach > LONG;
            let creeps = long && decrement < 1e-7 && reach > 0.3 * previous_reach;
            (creeping, previous_reach) = (if creeps { creeping + 1 } else { 0 }, reach);
            if creeping >= 3 && decrement < 1e-13 {
                break (Stop::Separated, step);
            }
            // The Hessian of a log loss changes by a factor of about 1 + the change in log odds,
            // which bounds what the step leaves without a pass to check it.
            let is_log_loss = settings.exact_curvature && settings.can_separate;
            let left = if is_log_loss {
                (2.0 * (self.drift + reach)).min(1.0)
            } else {
                1.0
            };
            if decrement * left * left <= settings.tolerance.powi(2) && !long {
                self.theta = moved(&self.theta, &step, 1.0);
                self.at.value += 0.5 * dot(&self.at.gradient, &step);
                break (Stop::Converged, step);
            }
            if iterations >= settings.max_iterations {
                break (Stop::OutOfIterations, step);
            }
            iterations += 1;
            let renew = damped || decrement > SLOW * previous;
            previous = decrement;
            let Some(length) = self.advance(&step, renew) else {
                if fresh {
                    // What is left to gain may be below the rounding of the loss.
                    break (
                        if decrement < 1e-12 {
                            Stop::Converged
                        } else {
                            Stop::Stalled
                        },
                        step,
                    );
                }
                self.at = self.f.evaluate(&self.theta, true);
                self.renew(true);
                fresh = true;
                continue;
            };
            (damped, fresh) = (length < 1.0, renew);
            if renew && !self.renew(settings.exact_curvature) && creeping > 0 {
                break (Stop::Separated, step);
            }
        };
        // A bounded loss can give up on some rows, and become a step function without separation.
        // Its curvature then vanishes, and no step can be trusted.
        if settings.can_separate
            && !settings.exact_curvature
            && stop != Stop::OutOfIterations
            && stop != Stop::Separated
        {
            self.at.curvature = self.f.evaluate(&self.theta, true).curvature;
            let is_flat =
                !self.renew(true) || self.direction().iter().any(|step| step.abs() > LONG);
            if is_flat {
                stop = Stop::Separated;
            }
        }
        let skipped = self.factor.skipped().to_vec();
        Found {
            theta: self.theta,
            value: self.at.value,
            stop,
            iterations,
            skipped,
            step,
        }
    }

    /// gᵀH⁻¹g in units of the loss: twice what a full step should gain.
    fn decrement(&self, step: &[f64], settings: &Settings) -> f64 {
        -dot(&self.at.gradient, step) / settings.unit.unwrap_or(1.0 + self.at.value.abs())
    }

    /// −H⁻¹g, by the two-loop recursion around the factor.
    fn direction(&self) -> Vec<f64> {
        let mut direction: Vec<f64> = self.at.gradient.iter().map(|slope| -slope).collect();
        let mut shares = Vec::with_capacity(self.secants.len());
        for (step, change) in self.secants.iter().rev() {
            let share = dot(step, &direction) / dot(step, change);
            direction = moved(&direction, change, -share);
            shares.push(share);
        }
        self.factor.solve(&mut direction);
        for ((step, change), share) in self.secants.iter().zip(shares.into_iter().rev()) {
            direction = moved(
                &direction,
                step,
                share - dot(change, &direction) / dot(step, change),
            );
        }
        direction
    }

    /// Moves along `step`, halving it until the value falls enough, and returns the length taken.
    fn advance(&mut self, step: &[f64], curvature: bool) -> Option<f64> {
        let slope = dot(&self.at.gradient, step);
        let rounding = 1e-14 * self.at.value.abs();
        let mut length = 1.0;
        for _ in 0..MAX_HALVINGS {
            let theta = moved(&self.theta, step, length);
            if theta == self.theta {
                break;
            }
            let at = self.f.evaluate(&theta, curvature);
            let allowed = 1e-4 * length * slope + if length == 1.0 { rounding } else { 0.0 };
            if at.value - self.at.value <= allowed
                && at.gradient.iter().all(|slope| slope.is_finite())
            {
                let secant = (
                    moved(&theta, &self.theta, -1.0),
                    moved(&at.gradient, &self.at.gradient, -1.0),
                );
                if dot(&secant.0, &secant.1) > -1e-8 * length * slope {
                    self.secants.push_back(secant);
                }
                if self.secants.len() > MAX_SECANTS {
                    self.secants.pop_front();
                }
                self.drift += length * step.iter().map(|step| step.abs()).sum::<f64>();
                (self.theta, self.at) = (theta, at);
                return Some(length);
            }
            length /= 2.0;
        }
        None
    }

    /// Takes up the curvature at the present point, unless it has become singular.
    fn renew(&mut self, forget_secants: bool) -> bool {
        let factor = Cholesky::new(&self.at.curvature, self.factor.skipped());
        let regular = factor.skipped() == self.factor.skipped();
        if regular {
            (self.factor, self.drift) = (factor, 0.0);
            if forget_secants {
                self.secants.clear();
            }
        }
        regular
    }
}

fn moved(from: &[f64], along: &[f64], length: f64) -> Vec<f64> {
    from.iter()
        .zip(along)
        .map(|(from, along)| from + length * along)
        .collect()
}
