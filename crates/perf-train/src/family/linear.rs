//! Families whose law depends on linear functions of the features.

use std::ops::Range;

use ndarray::ArrayView2;
use perf_models::Error as Input;
use serde::{Deserialize, Serialize};

use super::{Family, Link};
use crate::{Member, Result, Shape};

/// The most parameters that a linear family may have.
const MAX_PARAMETERS: usize = 1 << 26;

/// How a [`Linear`] family treats the actions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slopes {
    /// Each action has its own intercept and its own slopes.
    #[default]
    Separate,
    /// Each action has its own intercept, and all have the same slopes.
    Shared,
    /// The action is ignored: one intercept and one set of slopes.
    Marginal,
}

/// A [`Link`] applied to *outputs*, each of which is an intercept plus slopes times features.
///
/// Use it as [`Logistic`](super::Logistic), [`Multinomial`](super::Multinomial) or
/// [`Gaussian`](super::Gaussian). θ holds the intercepts (output after output, one for each action)
/// and then the slopes (output after output, action after action, one for each feature), with
/// whatever is shared written once. [`Member::coefficients`] reads it for you.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Linear<K> {
    pub(crate) link: K,
    pub(crate) slopes: Slopes,
}

/// One output of a [`Linear`] family, for one action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficients<'a> {
    /// The output where every feature is 0.
    pub intercept: f64,
    /// One for each feature, or none if the output does not depend on them.
    pub slopes: &'a [f64],
}

impl<K: Link> Linear<K> {
    pub(super) fn read<'a>(
        &self,
        theta: &'a [f64],
        shape: Shape,
        action: usize,
        output: usize,
    ) -> Result<Coefficients<'a>> {
        let layout = self.layout(shape);
        Input::unless_index("action", action, shape.actions)?;
        Input::unless_index("output", output, layout.outputs)?;
        Ok(layout.coefficients(theta, action, output))
    }

    /// Those of every output, action after action.
    pub(super) fn all_coefficients<'a>(
        &self,
        theta: &'a [f64],
        shape: Shape,
    ) -> Vec<Coefficients<'a>> {
        let layout = self.layout(shape);
        let of_action = |action| {
            (0..layout.outputs).map(move |output| layout.coefficients(theta, action, output))
        };
        (0..shape.actions).flat_map(of_action).collect()
    }

    pub(crate) fn layout(&self, shape: Shape) -> Layout {
        let (intercepts, slope_sets) = match self.slopes {
            Slopes::Separate => (shape.actions, shape.actions),
            Slopes::Shared => (shape.actions, 1),
            Slopes::Marginal => (1, 1),
        };
        Layout {
            outputs: self.link.outputs(),
            sloped: self.link.sloped_outputs(),
            intercepts,
            slope_sets,
            features: shape.features,
        }
    }
}

impl<K: Link> Family for Linear<K> {
    type Law = K::Law;

    fn start(&self, shape: Shape) -> Result<Vec<f64>> {
        let layout = self.layout(shape);
        Input::unless_at_least("classes", layout.outputs + 1, 2)?;
        let found = (layout
            .slope_sets
            .saturating_mul(layout.features)
            .saturating_mul(layout.sloped))
        .saturating_add(layout.intercepts.saturating_mul(layout.outputs));
        Input::unless_at_most("parameters", found, MAX_PARAMETERS)?;
        Ok(vec![0.0; found])
    }

    fn law(&self, theta: &[f64], shape: Shape, features: &[f64], action: usize) -> Result<K::Law> {
        let layout = self.layout(shape);
        let mut outputs: Vec<f64> = (0..layout.outputs)
            .map(|output| layout.coefficients(theta, action, output).at(features))
            .collect();
        Ok(self.link.laws(&mut outputs)?.swap_remove(0))
    }

    fn laws(
        &self,
        theta: &[f64],
        shape: Shape,
        features: ArrayView2<'_, f64>,
    ) -> Result<Vec<K::Law>> {
        let each = self.all_coefficients(theta, shape);
        let (rows, width) = features.dim();
        let features = features.as_standard_layout();
        let values = features.as_slice().unwrap_or_default();
        let mut outputs = vec![0.0; rows * each.len()];
        for (row, outputs) in outputs.chunks_exact_mut(each.len()).enumerate() {
            for (output, coefficients) in outputs.iter_mut().zip(&each) {
                *output = coefficients.at(&values[row * width..][..width]);
            }
        }
        self.link.laws(&mut outputs)
    }

    fn is_marginal(&self) -> bool {
        self.slopes == Slopes::Marginal
    }

    fn own_slopes(&self, shape: Shape) -> usize {
        if self.slopes == Slopes::Shared {
            0
        } else {
            shape.features
        }
    }
}

impl<K: Link> Member<Linear<K>> {
    /// The intercept and slopes of an output, for an action. Each [`Link`] lists its outputs.
    pub fn coefficients(&self, action: usize, output: usize) -> Result<Coefficients<'_>> {
        self.family()
            .read(self.theta(), self.shape(), action, output)
    }
}

impl Coefficients<'_> {
    #[inline]
    fn at(&self, features: &[f64]) -> f64 {
        self.intercept + crate::solver::dot(self.slopes, features)
    }
}

/// Where each coefficient lies in θ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub outputs: usize,
    /// The first so many outputs have slopes.
    pub sloped: usize,
    /// For each output: one, or one for each action.
    pub intercepts: usize,
    /// For each sloped output: one, or one for each action.
    pub slope_sets: usize,
    pub features: usize,
}

impl Layout {
    pub fn intercept(&self, action: usize, output: usize) -> usize {
        output * self.intercepts + action % self.intercepts
    }

    pub fn slopes(&self, action: usize, output: usize) -> Range<usize> {
        if output >= self.sloped {
            return 0..0;
        }
        let set = output * self.slope_sets + action % self.slope_sets;
        let first = self.outputs * self.intercepts + set * self.features;
        first..first + self.features
    }

    fn coefficients<'a>(&self, theta: &'a [f64], action: usize, output: usize) -> Coefficients<'a> {
        Coefficients {
            intercept: theta[self.intercept(action, output)],
            slopes: &theta[self.slopes(action, output)],
        }
    }
}
