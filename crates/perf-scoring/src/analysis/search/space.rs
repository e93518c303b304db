//! Conditional forecasts as points: for each action, the probability of each class but the first.

use std::ops::Range;

use perf_models::law::Finite;
use perf_models::{Conditional, Error as Input, Policy, SeededRng};
use rand::Rng;
use rand_distr::Exp1;

use crate::Result;

pub(super) struct Space<'a, L> {
    laws: &'a [L],
    truth: Vec<f64>,
    /// The coordinates of one branch.
    width: usize,
}

impl<'a, L: Finite<Real = f64>> Space<'a, L> {
    pub(super) fn new(truth: &'a Conditional<L>) -> Result<Self> {
        let laws = truth.laws();
        let classes = laws[0].masses().len();
        Input::unless_at_least("classes", classes, 2)?;
        for (action, law) in laws.iter().enumerate() {
            Input::unless_length("classes", law.masses().len(), classes)
                .map_err(|error| error.at("action", action))?;
        }
        Ok(Self {
            laws,
            truth: point_of(truth),
            width: classes - 1,
        })
    }

    pub(super) fn actions(&self) -> usize {
        self.laws.len()
    }

    pub(super) fn dimensions(&self) -> usize {
        self.truth.len()
    }

    pub(super) fn truth(&self) -> &[f64] {
        &self.truth
    }

    pub(super) fn forecast(&self, point: &[f64]) -> Result<Conditional<L>> {
        let law = |action: usize| {
            let branch = &point[self.branch(action)];
            if *branch == self.truth[self.branch(action)] {
                return Ok(self.laws[action].clone());
            }
            let first = (1.0 - branch.iter().sum::<f64>()).max(0.0);
            L::from_masses([&[first], branch].concat())
        };
        let laws: Result<Vec<L>, Input> = (0..self.actions()).map(law).collect();
        Ok(Conditional::new(laws?)?)
    }

    /// Moves a point to a valid forecast nearby.
    pub(super) fn confine(&self, point: &mut [f64]) {
        for branch in point.chunks_mut(self.width) {
            branch
                .iter_mut()
                .for_each(|mass| *mass = mass.clamp(0.0, 1.0));
            let total: f64 = branch.iter().sum();
            if total > 1.0 + 1e-15 {
                branch.iter_mut().for_each(|mass| *mass /= total);
            }
        }
    }

    pub(super) fn tell_truth(&self, point: &mut [f64], action: usize) {
        point[self.branch(action)].copy_from_slice(&self.truth[self.branch(action)]);
    }

    /// A point whose branches are each uniform on the simplex, or true, or sure of one class.
    pub(super) fn random(&self, rng: &mut SeededRng) -> Vec<f64> {
        let mut point = self.truth.clone();
        let uniform_share: f64 = rng.random_range(0.3..1.3);
        for action in 0..self.actions() {
            if rng.random::<f64>() < uniform_share {
                let branch = &mut point[self.branch(action)];
                branch.fill_with(|| rng.sample(Exp1));
                let total = rng.sample::<f64, _>(Exp1) + branch.iter().sum::<f64>();
                branch.iter_mut().for_each(|mass| *mass /= total);
            } else if rng.random() {
                self.lean(&mut point, action, rng.random_range(0..=self.width), 1.0);
            }
        }
        point
    }

    /// A point on each piece that the policy lists. Sampling would miss one as thin as a line.
    pub(super) fn landmarks(&self, policy: &dyn Policy<Conditional<L>>) -> Vec<Vec<f64>> {
        let free = vec![None; self.dimensions()];
        let pieces = policy.pieces(self.actions()).unwrap_or_default();
        (pieces.iter())
            .filter_map(|piece| piece.zone.point(&free, &self.truth))
            .collect()
    }

    /// The crude ways to steer toward an action: overstate it, run down all the rest, or both.
    pub(super) fn steering(&self, action: usize) -> Vec<Vec<f64>> {
        let mut points = Vec::new();
        for class in 0..=self.width {
            let mut rivals_sure = self.truth.clone();
            for rival in (0..self.actions()).filter(|&rival| rival != action) {
                self.lean(&mut rivals_sure, rival, class, 1.0);
            }
            let (mut sure, mut both) = (self.truth.clone(), rivals_sure.clone());
            self.lean(&mut sure, action, class, 1.0);
            self.lean(&mut both, action, self.width - class, 1.0);
            points.extend([rivals_sure, sure, both]);
        }
        points
    }

    /// The forecast with one branch moved, by much or by little, toward each class.
    pub(super) fn variants(&self, forecast: &Conditional<L>) -> Vec<Vec<f64>> {
        let start = point_of(forecast);
        let mut points = Vec::new();
        for action in 0..self.actions() {
            for class in 0..=self.width {
                for share in [0.5, 0.1] {
                    let mut point = start.clone();
                    self.lean(&mut point, action, class, share);
                    points.push(point);
                }
            }
        }
        points
    }

    /// Moves a branch a share of the way to being sure of a class.
    fn lean(&self, point: &mut [f64], action: usize, class: usize, share: f64) {
        for (index, mass) in point[self.branch(action)].iter_mut().enumerate() {
            *mass = (1.0 - share) * *mass + share * f64::from(index + 1 == class);
        }
    }

    fn branch(&self, action: usize) -> Range<usize> {
        action * self.width..(action + 1) * self.width
    }
}

fn point_of<L: Finite<Real = f64>>(forecast: &Conditional<L>) -> Vec<f64> {
    let branches = forecast.laws().iter().map(|law| law.masses().skip(1));
    branches.flatten().collect()
}
