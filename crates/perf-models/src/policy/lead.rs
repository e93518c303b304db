//! The forecasts under which one action ranks first, when each is ranked by a line in its branch.
//!
//! The whole geometry turns on one number, the leader's *level*: given that, each rival only has
//! to stay below it, whatever the others do.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{Interval, Piece, Zone, certain};
use crate::Field;

/// The forecasts that rank `leader` first.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lead<T> {
    lines: Arc<[Line<T>]>,
    leader: usize,
    /// The size of the numbers that levels are computed from, which sets their rounding error.
    scale: T,
    /// Whether the leader wins every tie, and not just those with later actions.
    closed: bool,
}

/// An action's level as a function of its forecast probability.
#[derive(Clone, Debug, PartialEq)]
struct Line<T> {
    intercept: T,
    slope: T,
}

/// One piece for each action, given each one's level at forecasts of 0 and of 1.
pub(super) fn pieces<T: Field>(ends: Vec<[T; 2]>, scale: T) -> Vec<Piece<T>> {
    let line = |[intercept, at_one]: [T; 2]| Line {
        slope: at_one - intercept.clone(),
        intercept,
    };
    let lines: Arc<[Line<T>]> = ends.into_iter().map(line).collect();
    let piece = |leader| Piece {
        weights: certain(leader, lines.len()),
        zone: Zone::lead(Lead {
            lines: Arc::clone(&lines),
            leader,
            scale: scale.clone(),
            closed: false,
        }),
    };
    (0..lines.len()).map(piece).collect()
}

/// Orders two levels, which tie when they differ only by the rounding of numbers of size `scale`.
pub(super) fn compare<T: Field>(level: &T, other: &T, scale: &T) -> Ordering {
    let gap = level.clone() - other.clone();
    if (scale.clone() + gap.abs()).agrees_with(scale) {
        Ordering::Equal
    } else if gap > T::zero() {
        Ordering::Greater
    } else {
        Ordering::Less
    }
}

impl<T: Field> Line<T> {
    fn at(&self, f: &T) -> T {
        self.intercept.clone() + self.slope.clone() * f.clone()
    }

    /// The forecast with the lowest level.
    fn worst(&self) -> T {
        T::count(usize::from(self.slope < T::zero()))
    }

    fn best(&self) -> T {
        T::one() - self.worst()
    }
}

impl<T: Field> Lead<T> {
    pub(super) fn branches(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn leader(&self) -> usize {
        self.leader
    }

    pub(super) fn closure(&self) -> Self {
        Self {
            closed: true,
            ..self.clone()
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        let line = &self.lines[self.leader];
        let top = line.at(&line.best());
        (self.rivals()).any(|(rival, line)| !self.beats(&top, rival, &line.at(&line.worst())))
    }

    /// Raises the leader and lowers the rivals above it to one level, their weighted mean.
    pub(super) fn nearest(&self, target: &[T], weights: &[T]) -> Vec<T> {
        // The price of a squared change in level. A flat line cannot move, at any price.
        let price = |action: usize| match &self.lines[action].slope {
            slope if slope.is_zero() => T::zero(),
            slope => weights[action].clone() / slope.clone().squared(),
        };
        let own = &self.lines[self.leader];
        let (mut level, mut total) = (own.at(&target[self.leader]), price(self.leader));
        let mut above: Vec<(T, T)> = (self.rivals())
            .map(|(rival, line)| (line.at(&target[rival]), price(rival)))
            .filter(|(height, price)| *price > T::zero() && self.order(height, &level).is_gt())
            .collect();
        above.sort_unstable_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(Ordering::Equal));
        for (height, price) in above {
            if height <= level {
                break;
            }
            total = total + price.clone();
            level = height.clone() - (height - level) * (T::one() - price / total.clone());
        }
        let floors = self.rivals().map(|(_, line)| line.at(&line.worst()));
        let level = floors.fold(level, |a, b| if b > a { b } else { a });
        let top = own.at(&own.best());
        let level = if level > top { top } else { level };

        let moved = |(action, (line, target)): (usize, (&Line<T>, &T))| {
            let order = self.order(&line.at(target), &level);
            let must_move = if action == self.leader {
                order.is_lt()
            } else {
                order.is_gt()
            };
            if must_move {
                self.forecast_at(line, &level)
            } else {
                target.clone()
            }
        };
        (self.lines.iter().zip(target).enumerate().map(moved)).collect()
    }

    pub(super) fn extent(&self, pins: &[Option<T>]) -> Option<Vec<Interval<T>>> {
        let own = &self.lines[self.leader];
        let top = own.at(pins[self.leader].as_ref().unwrap_or(&own.best()));
        let mut extent = vec![Interval::new(..); pins.len()];
        for (rival, line) in self.rivals() {
            let floor = line.at(pins[rival].as_ref().unwrap_or(&line.worst()));
            if !self.beats(&top, rival, &floor) {
                return None;
            }
            let open = !self.wins_tie(rival);
            if pins[rival].is_none() {
                extent[rival] = self.side(line, line.worst(), &top, open);
            }
            if pins[self.leader].is_none() {
                let ahead = self.side(own, own.best(), &floor, open);
                extent[self.leader] = extent[self.leader].intersection(&ahead);
            }
        }
        for (side, pin) in extent.iter_mut().zip(pins) {
            if let Some(f) = pin {
                *side = Interval::only(f.clone());
            }
        }
        Some(extent)
    }

    /// A branch that cannot take its preferred value goes to the middle, well clear of a tie.
    pub(super) fn point(
        &self,
        pins: &[Option<T>],
        extent: &[Interval<T>],
        preferred: &[T],
    ) -> Option<Vec<T>> {
        let mut pins = pins.to_vec();
        let middle = extent[self.leader].middle();
        let choices = match pins[self.leader].take() {
            Some(pin) => vec![pin],
            None => vec![preferred[self.leader].clone(), middle],
        };
        let extent = choices.into_iter().find_map(|choice| {
            pins[self.leader] = Some(choice);
            self.extent(&pins)
        })?;
        let level = self.lines[self.leader].at(&extent[self.leader].lower);
        let pick = |(action, pin): (usize, Option<T>)| {
            pin.unwrap_or_else(|| {
                if self.beats(&level, action, &self.lines[action].at(&preferred[action])) {
                    preferred[action].clone()
                } else {
                    extent[action].middle()
                }
            })
        };
        Some(pins.into_iter().enumerate().map(pick).collect())
    }

    fn rivals(&self) -> impl Iterator<Item = (usize, &Line<T>)> {
        (self.lines.iter().enumerate()).filter(|(action, _)| *action != self.leader)
    }

    fn order(&self, level: &T, other: &T) -> Ordering {
        compare(level, other, &self.scale)
    }

    fn wins_tie(&self, rival: usize) -> bool {
        self.closed || self.leader < rival
    }

    fn beats(&self, level: &T, rival: usize, rival_level: &T) -> bool {
        let order = self.order(level, rival_level);
        order.is_gt() || (order.is_eq() && self.wins_tie(rival))
    }

    /// The forecast whose level is nearest to `level`.
    fn forecast_at(&self, line: &Line<T>, level: &T) -> T {
        if self.order(level, &line.at(&line.worst())).is_le() {
            line.worst()
        } else if self.order(level, &line.at(&line.best())).is_ge() {
            line.best()
        } else {
            (level.clone() - line.intercept.clone()) / line.slope.clone()
        }
    }

    /// The forecasts from `end`, which is 0 or 1 and is allowed, to where the line meets `level`.
    fn side(&self, line: &Line<T>, end: T, level: &T, open: bool) -> Interval<T> {
        if line.slope.is_zero() {
            return Interval::new(..);
        }
        let edge = self.forecast_at(line, level);
        let open = open && self.order(&line.at(&edge), level).is_eq();
        if end.is_zero() {
            Interval {
                upper_open: open,
                ..Interval::new(..=edge)
            }
        } else {
            Interval {
                lower_open: open,
                ..Interval::new(edge..)
            }
        }
    }
}
