//! Estimating the divergence from a log, with an interval, a p-value and a verdict.
//!
//! The rows are split into *cells* by anything except the outcome. With r = y − f,
//!
//! ```text
//! D̂ = (1/n) Σ_cells (1/(n_c − 1)) Σ_{i≠j in c} ⟨r_i, r_j⟩
//! ```
//!
//! Leaving out the terms i = j removes the noise of the outcomes, so D̂ is unbiased for the mean
//! squared error of the cells. It is often negative for a correct forecast, and is never clipped:
//! clipping would make it improper. A cell of one row adds 0.
//!
//! | To get | Use |
//! |---|---|
//! | D̂ on action cells, from arrays | [`brier_divergence`], [`energy_divergence`] |
//! | the same from a stream, also in exact rationals | [`ActionCells`] |
//! | an [`Assessment`]: finer cells, an interval and a verdict | [`Summary`], [`EnergySummary`] |
//! | the log score's divergence, which has no unbiased estimator | [`log_divergence_plug_in`] |
//!
//! Boeken, Zoeter and Mooij give the binary Brier and the energy estimator on action cells. Finer
//! cells, weights, clusters, and all of the uncertainty are ours.
//!
//! # Worked task: is the deployed risk score right?
//!
//! ```
//! use perf_scoring::perf_models::{Conditional, examples};
//! use perf_scoring::estimate::{Kind, Row, Settings, Summary, Verdict};
//!
//! let audit = |risks: [f64; 2]| {
//!     let joint = examples::pathology_2_exploring()?.intervene(&Conditional::bernoulli(risks)?)?;
//!     let mut summary = Summary::new(Kind::Binary)?;
//!     for draw in joint.draws(1).take(10_000) {
//!         let row = Row::action(draw.action as u32);
//!         summary.observe(row, &[risks[draw.action]], f64::from(draw.outcome))?;
//!     }
//!     summary.assess(&Settings::default())
//! };
//!
//! let (honest, steering) = (audit([0.5, 0.25])?, audit([0.4, 0.4])?);
//! assert!(steering.loss < honest.loss); // the Brier loss prefers the wrong forecast
//! assert_eq!((honest.verdict, steering.verdict), (Verdict::Pass, Verdict::Fail));
//! # Ok::<(), perf_scoring::Error>(())
//! ```

mod action_cells;
mod arrays;
mod assessment;
mod bins;
mod clusters;
mod covariance;
mod energy;
mod grid;
mod kind;
mod ladder;
mod leaf;
mod log;
mod noise;
mod partition;
mod parts;
mod residuals;
mod rung;
mod summary;
mod tally;
mod uncertainty;
mod vector;
mod verdict;

pub use action_cells::{ActionCells, log_divergence_plug_in};
pub use arrays::brier_divergence;
pub use assessment::{Assessment, Coordinate, Estimate, Level, Part, Rung, RungKind, Settings};
pub use energy::{EnergyForecast, EnergySummary, energy_divergence};
pub use kind::Kind;
pub use leaf::Row;
pub use summary::Summary;
pub use verdict::{Doubt, Verdict};

/// So many leaves or cells are worth a thread.
const GRAIN: usize = 4096;
