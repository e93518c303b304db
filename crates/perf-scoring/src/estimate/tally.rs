//! What cells add to the estimate and to its uncertainty.
//!
//! Weight times the estimate is close to Σ_k w_k (χ²₁(δ_k) − 1), with one w for each direction in
//! which a cell's residuals vary.

/// The w_k of one cell.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scales {
    /// Σ w².
    pub squares: f64,
    /// At least the largest w.
    pub largest: f64,
}

/// One cell with at least two units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Term {
    /// The estimate of its squared error.
    pub estimate: f64,
    /// How far that is too high on average.
    pub bias: f64,
    /// Its effective number of units.
    pub units: f64,
    /// The noise, as the outcomes show it.
    pub noise: Scales,
    /// The noise if the forecast is correct.
    pub null: Scales,
    /// What one more pair of rare events would add to weight × estimate.
    pub jump: f64,
}

/// Sums over cells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub cells: usize,
    pub rows: f64,
    pub weight: f64,
    pub units: f64,
    /// Σ w × loss.
    pub loss: f64,
    /// Weight × estimate, and weight × its bias.
    pub error: f64,
    pub bias: f64,
    /// The weight of the cells with one unit, and a bound on their weight × error.
    pub lone_weight: f64,
    pub lone_error: f64,
    /// Weight × the error that joined bins could hide.
    pub spread: f64,
    pub noise: Scales,
    /// Σ w.
    pub scale_sum: f64,
    /// Σ d and Σ w d, over the positive terms d.
    pub excess: f64,
    pub scaled_excess: f64,
    /// Σ d² / units, for the chance in how many rows fall in the cells that err.
    pub excess_squares: f64,
    /// Half the variance, the third cumulant and Σ w² × jump, if the forecast is correct.
    pub null_squares: f64,
    pub null_third: f64,
    pub null_jumps: f64,
}

impl Tally {
    /// One cell, where `term` is a bound on the error if it has only one unit.
    pub fn cell(rows: f64, weight: f64, loss: f64, term: Result<Term, f64>) -> Self {
        let cell = Self {
            cells: 1,
            rows,
            weight,
            loss,
            ..Self::default()
        };
        let Term {
            estimate,
            bias,
            units,
            noise,
            null,
            jump,
        } = match term {
            Ok(term) => term,
            Err(bound) => {
                return Self {
                    lone_weight: weight,
                    lone_error: weight * bound,
                    ..cell
                };
            }
        };
        let excess = weight * estimate.max(0.0);
        Self {
            units,
            error: weight * estimate,
            bias: weight * bias,
            noise,
            scale_sum: if noise.largest > 0.0 {
                noise.squares / noise.largest
            } else {
                0.0
            },
            excess,
            scaled_excess: noise.largest * excess,
            excess_squares: excess * excess / units,
            null_squares: null.squares,
            null_third: (8.0 * null.largest + 2.0 * jump) * null.squares,
            null_jumps: jump * null.squares,
            ..cell
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.cells += other.cells;
        self.rows += other.rows;
        self.weight += other.weight;
        self.units += other.units;
        self.loss += other.loss;
        self.error += other.error;
        self.bias += other.bias;
        self.lone_weight += other.lone_weight;
        self.lone_error += other.lone_error;
        self.spread += other.spread;
        self.noise.squares += other.noise.squares;
        self.noise.largest = self.noise.largest.max(other.noise.largest);
        self.scale_sum += other.scale_sum;
        self.excess += other.excess;
        self.scaled_excess += other.scaled_excess;
        self.excess_squares += other.excess_squares;
        self.null_squares += other.null_squares;
        self.null_third += other.null_third;
        self.null_jumps += other.null_jumps;
    }

    /// A sum over rows as a mean, which is 0 with no rows.
    pub fn mean(&self, sum: f64) -> f64 {
        if self.weight > 0.0 {
            sum / self.weight
        } else {
            0.0
        }
    }
}
