//! One regression: the parameters that share rows, with their penalty and their start.

use std::cell::OnceCell;
use std::marker::PhantomData;

use super::design::Design;
use super::loss::{Kind, RowLoss};
use super::newton::{self, Evaluation, Found, Settings, Smooth};
use super::{dot, pass};
use crate::family::{Layout, Note, Problem, Stop};

/// A large fit starts from the fit to one row in so many.
const THINNING: usize = 8;

/// The penalised mean loss on a [`Design`], in that design's standardised coefficients.
pub(super) struct Regression<'a, L> {
    pub design: Design<'a>,
    pub layout: Layout,
    pub problem: &'a Problem<'a>,
    /// λ, relative to the mean loss of these rows alone.
    ridge: f64,
    /// The precision of a normal prior on each parameter, relative to that mean loss.
    pub prior: Vec<f64>,
    loss: PhantomData<fn() -> L>,
}

impl<'a, L: RowLoss> Regression<'a, L> {
    /// `weight` is that of all the rows fitted, in this regression and the others.
    pub fn new(
        mut design: Design<'a>,
        layout: Layout,
        problem: &'a Problem<'a>,
        weight: f64,
    ) -> Self {
        let size = layout.outputs * design.width();
        if matches!(L::KIND, Kind::Number { .. }) && !problem.penalise_intercepts {
            design.outcome_centre = design.median(|row| problem.data.outcomes()[row]);
        }
        let ridge = problem.ridge * (weight / design.weight);
        if ridge > 0.0 {
            // A feature in tiny units would otherwise have a penalty that overflows.
            design
                .scales
                .iter_mut()
                .for_each(|scale| *scale = scale.min(1e100));
        }
        Self {
            design,
            layout,
            problem,
            ridge,
            prior: vec![0.0; size],
            loss: PhantomData,
        }
    }

    pub fn weight(&self) -> f64 {
        self.design.weight
    }

    /// The same regression by another loss, or on other rows.
    pub fn variant<'b, M>(&self, design: Design<'b>) -> Regression<'b, M>
    where
        'a: 'b,
    {
        // The penalty is relative to the mean loss, so it weighs more on fewer rows.
        let factor = self.design.weight / design.weight;
        Regression {
            design,
            layout: self.layout,
            problem: self.problem,
            ridge: self.ridge * factor,
            prior: self.prior.iter().map(|prior| prior * factor).collect(),
            loss: PhantomData,
        }
    }

    /// Minimises, and says what had to be worked around. `action` goes into the notes.
    pub fn solve(&mut self, action: Option<usize>) -> (Found, Vec<Note>) {
        let found = self.descend();
        match found.stop {
            Stop::Converged => {
                let notes = self.notes_on_features(&found, action);
                (found, notes)
            }
            _ => self.remedy(found, action),
        }
    }

    /// Minimises from the best start at hand.
    pub fn descend(&self) -> Found {
        // A close guess at log odds makes this pass over the outcomes needless.
        let fresh = OnceCell::new();
        let start = || fresh.get_or_init(|| self.intercepts_only());
        let is_number = matches!(L::KIND, Kind::Number { .. });
        let spread = if is_number { start().1 } else { 1.0 };
        let (settings, fixed) = (self.settings(spread), self.fixed());
        let refine = |guess| newton::refine(self, guess, &fixed, &settings);
        let mut found = (self
            .problem
            .start
            .and_then(|theta| refine(self.standardised(theta))))
        .or_else(|| refine(self.rough_fit(&start().0, &fixed, &settings)?))
        .unwrap_or_else(|| newton::minimise(self, start().0.clone(), &fixed, &settings));
        if is_number && !self.without_spread(&found, spread).is_empty() {
            found.stop = Stop::NoSpread;
        }
        found
    }

    /// `spread` is that of the outcomes, if they are numbers.
    pub fn settings(&self, spread: f64) -> Settings {
        Settings {
            tolerance: self.problem.tolerance,
            max_iterations: self.problem.max_iterations,
            unit: Some(match L::KIND {
                Kind::Number { power } => spread.powi(power),
                _ => 1.0,
            }),
            exact_curvature: L::EXACT,
            can_separate: !matches!(L::KIND, Kind::Number { .. }),
        }
    }

    /// The intercepts whose fitted scale is all but 0.
    pub fn without_spread(&self, found: &Found, spread: f64) -> Vec<usize> {
        let least = match found.stop {
            Stop::Converged => 1e-13,
            _ => 1e-6,
        };
        let ln_scales = &found.theta[self.design.width()..];
        (0..self.design.actions.len())
            .filter(|&intercept| ln_scales[intercept].exp() < least * spread)
            .collect()
    }

    /// The best fit without slopes, or nearly, and the spread of the outcomes.
    pub fn intercepts_only(&self) -> (Vec<f64>, f64) {
        let (intercepts, width, outputs) = (
            self.design.actions.len(),
            self.design.width(),
            self.layout.outputs,
        );
        let mut theta = vec![0.0; outputs * width];
        if let Kind::Number { .. } = L::KIND {
            // A wild outcome swells the variance, but not the scale that the CRPS finds.
            let (outcomes, centre) = (self.problem.data.outcomes(), self.design.outcome_centre);
            let usual = match self.design.median(|row| (outcomes[row] - centre).abs()) {
                usual if usual > 0.0 && !L::IS_LOG => usual,
                _ => f64::INFINITY,
            };
            let mut sums = vec![[0.0; 3]; intercepts];
            for (intercept, weight, y) in self.design.outcomes() {
                let y = y.clamp(-1e9 * usual, 1e9 * usual);
                let [total, first, second] = sums[intercept];
                sums[intercept] = [total + weight, first + weight * y, second + weight * y * y];
            }
            let variance =
                |&[total, first, second]: &[f64; 3]| second / total - (first / total).powi(2);
            let largest = sums.iter().map(variance).fold(0.0, f64::max);
            let spread = if largest > 0.0 { largest.sqrt() } else { 1.0 };
            for (intercept, sums) in sums.iter().enumerate() {
                theta[intercept] = sums[1] / sums[0];
                theta[width + intercept] = variance(sums).sqrt().max(1e-3 * spread).ln();
            }
            return (theta, spread.min(1e3 * usual));
        }
        // Half a row of each class keeps the log odds finite.
        let mut masses =
            vec![0.5 * self.design.weight / self.design.len() as f64; intercepts * (outputs + 1)];
        for (intercept, weight, y) in self.design.outcomes() {
            masses[intercept * (outputs + 1) + y as usize] += weight;
        }
        for (intercept, masses) in masses.chunks(outputs + 1).enumerate() {
            for output in 0..outputs {
                theta[output * width + intercept] = (masses[output + 1] / masses[0]).ln();
            }
        }
        (theta, 1.0)
    }

    /// A loose fit to a fraction of the rows, if there are so many that it saves passes.
    fn rough_fit(&self, start: &[f64], fixed: &[bool], settings: &Settings) -> Option<Vec<f64>> {
        let size = start.len();
        if self.design.len() < THINNING * (30 * size).max(1000) {
            return None;
        }
        // Runs of neighbouring rows read faster than single ones.
        let rows: Vec<usize> = (0..self.design.len() - 8)
            .step_by(8 * THINNING)
            .flat_map(|first| (first..first + 8).map(|position| self.design.row(position)))
            .collect();
        let precision = if settings.can_separate {
            0.01 / rows.len() as f64
        } else {
            0.0
        };
        let thinned = Regression::<L> {
            design: self.design.on(&rows),
            prior: vec![precision; size],
            ..*self
        };
        let sampling_error = (size as f64 / rows.len() as f64).sqrt();
        let settings = Settings {
            tolerance: sampling_error / 4.0,
            max_iterations: 15,
            can_separate: false,
            ..*settings
        };
        let found = newton::minimise(&thinned, start.to_vec(), fixed, &settings);
        (found.stop == Stop::Converged).then_some(found.theta)
    }

    pub fn notes_on_features(&self, found: &Found, action: Option<usize>) -> Vec<Note> {
        let skipped = &found.skipped[self.design.actions.len()..];
        let note = |(feature, (&constant, &skipped))| match (constant, skipped) {
            (true, _) => Some(Note::Constant { action, feature }),
            (_, true) => Some(Note::Collinear { action, feature }),
            _ => None,
        };
        self.design
            .constant
            .iter()
            .zip(skipped)
            .enumerate()
            .filter_map(note)
            .collect()
    }

    /// The slopes that stay at 0: those of a column without variation, or of a log scale.
    pub fn fixed(&self) -> Vec<bool> {
        let intercepts = std::iter::repeat_n(false, self.design.actions.len());
        (0..self.layout.outputs)
            .flat_map(|output| {
                let slopes = self
                    .design
                    .scales
                    .iter()
                    .map(move |&scale| scale == 0.0 || output >= self.layout.sloped);
                intercepts.clone().chain(slopes)
            })
            .collect()
    }

    /// This regression's part of a family's θ, in the design's terms.
    pub fn standardised(&self, theta: &[f64]) -> Vec<f64> {
        let Design {
            actions,
            centres,
            scales,
            ..
        } = &self.design;
        let mut own = Vec::with_capacity(self.prior.len());
        for output in 0..self.layout.outputs {
            let slopes = &theta[self.layout.slopes(actions[0], output)];
            let shift = dot(slopes, centres) - self.offset(output);
            own.extend(
                actions
                    .iter()
                    .map(|&action| theta[self.layout.intercept(action, output)] + shift),
            );
            own.extend(
                slopes
                    .iter()
                    .zip(scales)
                    .map(|(slope, &scale)| if scale > 0.0 { slope / scale } else { 0.0 }),
            );
            own.resize((output + 1) * self.design.width(), 0.0);
        }
        own
    }

    /// The inverse of [`standardised`](Self::standardised).
    pub fn write(&self, own: &[f64], theta: &mut [f64]) {
        let Design {
            actions,
            centres,
            scales,
            ..
        } = &self.design;
        for (output, own) in own.chunks(self.design.width()).enumerate() {
            let (intercepts, own_slopes) = own.split_at(actions.len());
            let slopes = &mut theta[self.layout.slopes(actions[0], output)];
            for ((slope, own), scale) in slopes.iter_mut().zip(own_slopes).zip(scales) {
                *slope = own * scale;
            }
            let shift = dot(slopes, centres) - self.offset(output);
            for (&action, intercept) in actions.iter().zip(intercepts) {
                theta[self.layout.intercept(action, output)] = intercept - shift;
            }
        }
    }

    /// Makes the design's terms the family's own.
    pub fn unstandardised(mut self) -> Self {
        self.design.centres.fill(0.0);
        self.design.scales.fill(1.0);
        self.design.outcome_centre = 0.0;
        self
    }

    fn offset(&self, output: usize) -> f64 {
        if output == 0 {
            self.design.outcome_centre
        } else {
            0.0
        }
    }

    pub fn penalty_at(&self, theta: &[f64]) -> f64 {
        self.penalty()
            .map(|(row, column, entry)| 0.5 * entry * theta[row] * theta[column])
            .sum()
    }

    /// The penalty is θᵀPθ / 2. These are the entries (row, column, value) of P that are not 0.
    fn penalty(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let (width, sloped) = (self.design.width(), self.layout.sloped);
        let intercept = f64::from(self.problem.penalise_intercepts);
        let scales = std::iter::repeat_n(intercept, self.design.actions.len())
            .chain(self.design.scales.iter().copied());
        let shared = if L::KIND == Kind::Class {
            1.0 / (sloped + 1) as f64
        } else {
            0.0
        };
        let ridge =
            scales
                .enumerate()
                .filter(|_| self.ridge > 0.0)
                .flat_map(move |(column, scale)| {
                    (0..sloped * sloped).map(move |pair| {
                        let (k, l) = (pair / sloped, pair % sloped);
                        (
                            k * width + column,
                            l * width + column,
                            self.ridge * scale * scale * (f64::from(k == l) - shared),
                        )
                    })
                });
        ridge.chain(
            self.prior
                .iter()
                .enumerate()
                .map(|(index, &precision)| (index, index, precision)),
        )
    }
}

impl<L: RowLoss> Smooth for Regression<'_, L> {
    fn evaluate(&self, theta: &[f64], curvature: bool) -> Evaluation {
        let mut sums = pass::sums::<L>(&self.design, theta, curvature);
        let share = self.design.weight.recip();
        sums.gradient
            .iter_mut()
            .chain(&mut sums.curvature)
            .for_each(|sum| *sum *= share);
        sums.value = sums.value * share + self.penalty_at(theta);
        for (row, column, entry) in self.penalty() {
            sums.gradient[row] += entry * theta[column];
            if curvature {
                sums.curvature[row * theta.len() + column] += entry;
            }
        }
        sums
    }
}
