//! The convex sets of forecasts on which a policy does one thing.

use super::Interval;
use super::lead::Lead;
use crate::Field;

/// A set of binary forecasts, and what a policy does on all of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece<T = f64> {
    /// The forecasts.
    pub zone: Zone<T>,
    /// The probability of each action.
    pub weights: Vec<T>,
}

/// A convex set of binary forecasts: a box, or all those that rank one action first.
///
/// A forecast is given as its probabilities of the event, one for each branch. A *pin* holds a
/// branch at one value, and `None` leaves it free.
///
/// ```
/// use perf_models::{Conditional, Policy, law::Bernoulli, policy::Argmax};
///
/// // To put action 1 ahead at the least squared error, meet in the middle. That is a tie, which
/// // action 0 wins, so the point can be approached but not reached.
/// let pieces = Policy::<Conditional<Bernoulli>>::pieces(&Argmax, 2).unwrap_or_default();
/// let pins = pieces[1].zone.nearest(&[0.5, 0.25], &[1.0, 1.0]).unwrap_or_default();
/// assert_eq!(pins, [Some(0.375), Some(0.375)]);
/// assert_eq!(pieces[1].zone.extent(&pins), None);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Zone<T = f64>(Shape<T>);

#[derive(Clone, Debug, PartialEq)]
enum Shape<T> {
    Box(Vec<Interval<T>>),
    Lead(Lead<T>),
}

impl<T: Field> Zone<T> {
    /// The forecasts whose every branch lies in its interval.
    pub fn new(sides: impl IntoIterator<Item = Interval<T>>) -> Self {
        let unit = Interval::new(..);
        let sides = sides.into_iter().map(|side| side.intersection(&unit));
        Self(Shape::Box(sides.collect()))
    }

    pub(super) fn lead(lead: Lead<T>) -> Self {
        Self(Shape::Lead(lead))
    }

    /// How many probabilities its forecasts state.
    pub fn branches(&self) -> usize {
        match &self.0 {
            Shape::Box(sides) => sides.len(),
            Shape::Lead(lead) => lead.branches(),
        }
    }

    /// Whether it holds no forecast.
    pub fn is_empty(&self) -> bool {
        match &self.0 {
            Shape::Box(sides) => sides.iter().any(Interval::is_empty),
            Shape::Lead(lead) => lead.is_empty(),
        }
    }

    /// The action that its forecasts rank first, unless it is a box.
    pub fn leader(&self) -> Option<usize> {
        match &self.0 {
            Shape::Box(_) => None,
            Shape::Lead(lead) => Some(lead.leader()),
        }
    }

    /// The same with its boundary included.
    pub fn closure(&self) -> Self {
        match &self.0 {
            Shape::Box(sides) => Self::new(sides.iter().map(Interval::closure)),
            Shape::Lead(lead) => Self::lead(lead.closure()),
        }
    }

    /// Minimises Σ weight · (f − target)² over the closure, and gives the pins that all the
    /// minimisers share: one for each branch of positive weight.
    ///
    /// It is `None` when the zone is empty, or a list has not one entry for each branch.
    pub fn nearest(&self, target: &[T], weights: &[T]) -> Option<Vec<Option<T>>> {
        if self.is_empty() || [target.len(), weights.len()] != [self.branches(); 2] {
            return None;
        }
        let point = match &self.0 {
            Shape::Box(sides) => (sides.iter().zip(target))
                .map(|(side, target)| side.clamp(target))
                .collect(),
            Shape::Lead(lead) => lead.nearest(target, weights),
        };
        let pins = point.into_iter().zip(weights);
        Some(pins.map(|(f, w)| (*w > T::zero()).then_some(f)).collect())
    }

    /// The values that each branch takes among the zone's forecasts with these pins, if it has any.
    pub fn extent(&self, pins: &[Option<T>]) -> Option<Vec<Interval<T>>> {
        if pins.len() != self.branches() {
            return None;
        }
        match &self.0 {
            Shape::Box(sides) => (sides.iter().zip(pins))
                .map(|(side, pin)| match pin {
                    Some(f) => side.contains(f).then(|| Interval::only(f.clone())),
                    None => (!side.is_empty()).then(|| side.clone()),
                })
                .collect(),
            Shape::Lead(lead) => lead.extent(pins),
        }
    }

    /// One of the zone's forecasts with these pins, if it has any. A free branch takes its
    /// `preferred` value where it can.
    pub fn point(&self, pins: &[Option<T>], preferred: &[T]) -> Option<Vec<T>> {
        let extent = self.extent(pins)?;
        if preferred.len() != extent.len() {
            return None;
        }
        let pick = |(side, preferred): (&Interval<T>, &T)| {
            Some(side.clamp(preferred))
                .filter(|nearest| side.contains(nearest))
                .unwrap_or_else(|| side.middle())
        };
        match &self.0 {
            Shape::Box(_) => Some(extent.iter().zip(preferred).map(pick).collect()),
            Shape::Lead(lead) => lead.point(pins, &extent, preferred),
        }
    }
}
