//! The range of each term, which one pass over the features finds.

use std::ops::Range;

use perf_math::{Kernel, Mask, Real, dispatch, sum};

use super::design::Design;
use super::group::{Group, each_row};
use crate::family::terms_of;

/// The least and the greatest value of each term, or `None` if a value is not finite.
pub(super) fn ranges(design: &Design<'_>, levels: &[usize]) -> Option<Vec<(f64, f64)>> {
    let survey = |positions| {
        dispatch(Survey {
            design,
            levels,
            positions,
        })
    };
    sum::chunked(design.len(), design.chunk(), survey, |a, b| {
        let pairs = a?.into_iter().zip(b?);
        Some(pairs.map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))).collect())
    })
}

struct Survey<'a> {
    design: &'a Design<'a>,
    levels: &'a [usize],
    positions: Range<usize>,
}

impl Kernel for Survey<'_> {
    type Output = Option<Vec<(f64, f64)>>;

    #[inline(always)]
    fn run<R: Real>(self, zero: R) -> Self::Output {
        let (mut group, mut finite) = (self.design.group(zero), zero.finite());
        let empty = (zero.splat(f64::INFINITY), zero.splat(f64::NEG_INFINITY));
        let mut extremes = vec![empty; self.levels.len()];
        let mut seen: Vec<Vec<bool>> = self.levels.iter().map(|&n| vec![false; n]).collect();
        for first in self.positions.clone().step_by(Group::<R>::ROWS) {
            group.seek(first..self.positions.end);
            for (feature, (extremes, seen)) in extremes.iter_mut().zip(&mut seen).enumerate() {
                let ((mut least, mut most), mut zeros) = (*extremes, zero);
                for values in group.feature(feature) {
                    (least, most) = (least.min(values), most.max(values));
                    zeros = values.mul_add(0.0, zeros);
                }
                (*extremes, finite) = ((least, most), finite & zeros.equals(0.0));
                if !seen.is_empty() {
                    each_row(&group.feature(feature), |_, code| {
                        seen[code as u32 as usize] = true
                    });
                }
            }
        }
        let mut ranges = Vec::with_capacity(self.levels.iter().copied().map(terms_of).sum());
        for ((least, most), seen) in extremes.iter().zip(seen) {
            let least = least.lanes().iter().fold(f64::INFINITY, |a, &b| a.min(b));
            let most = most.lanes().iter().fold(least, |a, &b| a.max(b));
            match seen.split_first() {
                None => ranges.push((least, most)),
                Some((_, later)) => ranges.extend(
                    (later.iter()).map(|&seen| (f64::from(seen && least == most), f64::from(seen))),
                ),
            }
        }
        finite.all().then_some(ranges)
    }
}
