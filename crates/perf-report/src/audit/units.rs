//! Numbers in the units of a kind of outcome.

use perf_audit::audit::Estimate;
use perf_audit::log::Kind;

use crate::chart::Axis;
use crate::format::{compact, percent, significant};

#[derive(Clone, Copy)]
pub(crate) struct Units(pub Kind);

impl Units {
    fn is_probability(self) -> bool {
        self.0.has_classes()
    }

    pub fn loss(self) -> &'static str {
        match self.0 {
            Kind::Binary | Kind::Categorical => "Brier loss",
            Kind::Mean => "mean squared error",
            Kind::Normal | Kind::Ensemble => "energy loss",
        }
    }

    pub fn loss_heading(self) -> &'static str {
        match self.0 {
            Kind::Binary | Kind::Categorical => "Brier loss",
            Kind::Mean => "Squared error",
            Kind::Normal | Kind::Ensemble => "Energy loss",
        }
    }

    /// A forecast or an observed mean.
    pub fn level(self, value: f64) -> String {
        if self.is_probability() {
            percent(value)
        } else {
            significant(value, 4)
        }
    }

    /// The root of a divergence, in points of probability or in the outcome's own scale.
    pub fn root(self, divergence: f64) -> f64 {
        divergence.max(0.0).sqrt() * if self.is_probability() { 100.0 } else { 1.0 }
    }

    pub fn error(self, divergence: f64) -> String {
        let root = self.root(divergence);
        if root == 0.0 {
            "0".into()
        } else {
            significant(root, 2)
        }
    }

    pub fn bounds(self, found: &Estimate) -> String {
        format!("{} to {}", self.error(found.lower), self.error(found.upper))
    }

    pub fn error_with_bounds(self, found: &Estimate) -> String {
        format!("{} ({})", self.error(found.estimate), self.bounds(found))
    }

    pub fn tolerance(self, tolerance: f64) -> String {
        compact(self.root(tolerance * tolerance), 3)
    }

    /// What follows an error.
    pub fn suffix(self) -> &'static str {
        if self.is_probability() { " points" } else { "" }
    }

    pub fn error_heading(self) -> &'static str {
        if self.is_probability() {
            "Error, points"
        } else {
            "Error"
        }
    }

    pub fn axis(self, title: &str) -> Axis {
        if self.is_probability() {
            Axis::new(title).percent()
        } else {
            Axis::new(title)
        }
    }
}
