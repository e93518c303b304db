//! The normal law.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use rand::Rng;
use rand_distr::StandardNormal;

use super::{Cdf, Density, Law, Sample};
use crate::{Error, Field, Result};

/// The normal law with mean `loc` and standard deviation `scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    loc: f64,
    scale: f64,
}

impl Normal {
    /// Both numbers must be finite. A scale of 0 is a point mass.
    pub fn new(loc: f64, scale: f64) -> Result<Self> {
        Error::unless(loc.is_finite(), "loc", loc, "finite")?;
        Error::unless(
            scale.is_finite() && scale >= 0.0,
            "scale",
            scale,
            "finite and at least 0",
        )?;
        Ok(Self { loc, scale })
    }

    /// The mean.
    pub fn loc(&self) -> f64 {
        self.loc
    }

    /// The standard deviation.
    pub fn scale(&self) -> f64 {
        self.scale
    }
}

impl Law for Normal {
    type Real = f64;
    type Outcome = f64;

    fn expect(&self, mut g: impl FnMut(&f64) -> f64) -> f64 {
        const STEP: f64 = 1.0 / 128.0;
        (-1280..=1280)
            .map(|node| f64::from(node) * STEP)
            .map(|z| STEP * (-0.5 * z * z).exp() / TAU.sqrt() * g(&(self.loc + self.scale * z)))
            .sum()
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.loc.agrees_with(&other.loc) && self.scale.agrees_with(&other.scale)
    }
}

impl Sample for Normal {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        self.loc + self.scale * rng.sample::<f64, _>(StandardNormal)
    }
}

impl Cdf for Normal {
    fn cdf(&self, y: f64) -> f64 {
        if self.scale == 0.0 {
            return f64::from(y >= self.loc);
        }
        0.5 * libm::erfc((self.loc - y) / self.scale * FRAC_1_SQRT_2)
    }
}

impl Density for Normal {
    fn ln_density(&self, y: f64) -> f64 {
        if self.scale == 0.0 {
            return if y == self.loc {
                f64::INFINITY
            } else {
                f64::NEG_INFINITY
            };
        }
        -0.5 * (((y - self.loc) / self.scale).squared() + TAU.ln()) - self.scale.ln()
    }
}
