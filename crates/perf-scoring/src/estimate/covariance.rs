//! How a cell's sum of residuals varies.

use super::tally::Scales;

/// The covariance of a cell's sum of residuals: its trace, and its eigenvalues as scales.
#[derive(Clone, Copy)]
pub(super) struct Covariance {
    pub trace: f64,
    pub scales: Scales,
}

impl Covariance {
    pub fn scalar(variance: f64) -> Self {
        Self {
            trace: variance,
            scales: Scales {
                squares: variance * variance,
                largest: variance,
            },
        }
    }

    /// size · (diag p − p pᵀ).
    pub fn multinomial(p: &[f64], size: f64) -> Self {
        let norm: f64 = p.iter().map(|p| p * p).sum();
        let squares: f64 = p
            .iter()
            .map(|p| p * p * ((1.0 - p).powi(2) + (norm - p * p)))
            .sum();
        let largest = p.iter().copied().fold(0.0, f64::max).min(squares.sqrt());
        let trace: f64 = p.iter().map(|p| p * (1.0 - p)).sum();
        Self {
            trace: size * trace,
            scales: Scales {
                squares: size * size * squares,
                largest: size * largest,
            },
        }
    }

    /// Grown to this trace, with all the growth in the noisiest direction: the worst case.
    pub fn at_least(self, trace: f64) -> Self {
        let growth = (trace - self.trace).max(0.0);
        let Scales { squares, largest } = self.scales;
        let scales = Scales {
            squares: squares + growth * (2.0 * largest + growth),
            largest: largest + growth,
        };
        Self {
            trace: self.trace + growth,
            scales,
        }
    }
}
