//! Models of forecasts that change what they predict.
//!
//! A forecast is published, a [`Policy`] turns it into an action, and a [`Response`] turns the
//! action into an outcome. This crate says what happens then, and whether the forecast was right.
//!
//! # Worked task: can this forecast be correct?
//!
//! A clinic treats when the risk that it is told exceeds ½. The risk is 0.8 untreated and 0.25
//! treated. A single number cannot be right, because each answer brings about the other:
//!
//! ```
//! use perf_models::{Conditional, Model, law::Bernoulli, policy::Threshold};
//!
//! let truth = Conditional::bernoulli([0.8, 0.25])?;
//! let clinic = Model::new(Threshold::new(0.5)?, truth.clone());
//! assert_eq!(clinic.induced_law(&Bernoulli::new(0.8)?)?.p(), 0.25);
//! assert_eq!(clinic.induced_law(&Bernoulli::new(0.25)?)?.p(), 0.8);
//!
//! // One risk for each action can be right. The clinic now reads the untreated risk.
//! let clinic = Model::new(Threshold::new(0.5)?.watch(0), truth.clone());
//! assert!(clinic.correctness(&truth)?.is_correct());
//!
//! // Everyone is treated, so no log can show that the untreated risk is overstated.
//! let alarmist = Conditional::bernoulli([0.99, 0.25])?;
//! let correctness = clinic.correctness(&alarmist)?;
//! assert!(correctness.observational && !correctness.counterfactual);
//!
//! let joint = clinic.intervene(&alarmist)?;
//! assert!(joint.draws(7).take(100).all(|draw| draw.action == 1));
//! # Ok::<(), perf_models::Error>(())
//! ```
//!
//! # Where things are
//!
//! | To | Use |
//! |---|---|
//! | describe an outcome | a [`law`] |
//! | forecast it | a bare law (marginal), or a [`Conditional`] with one law for each action |
//! | act on the forecast | a [`policy`], or any closure |
//! | deploy it | [`Model::intervene`], which gives the [`Joint`] law of action and outcome |
//! | ask whether it is right | [`Model::correctness`], [`Model::is_fixed_point`], [`fixed_point`] |
//! | see why a graph is ill-posed | a [`counter`] model |
//! | start from a known case | the [`examples`] |
//!
//! Actions are numbered from 0. Finite laws compute in any [`Field`]: `f64`, or [`Exact`] rationals.
//! The crates whose types appear here are re-exported, so this one can be your only dependency.

pub mod counter;
mod error;
pub mod examples;
mod field;
pub mod fixed_point;
mod forecast;
mod joint;
pub mod law;
mod model;
pub mod policy;
mod response;
mod utility;

pub use error::{Error, Result};
pub use field::{Exact, Field};
pub use forecast::{Conditional, Forecast, RealOf};
pub use joint::{Branch, Draw, Joint};
pub use law::Law;
pub use model::{Correctness, Model};
pub use policy::Policy;
pub use response::Response;
pub use utility::{Payoffs, Utility};
pub use {ndarray, perf_graph, rand};

/// The generator behind every seeded draw: a seed gives the same stream on every platform.
pub type SeededRng = rand_chacha::ChaCha8Rng;

/// A generator for [`Sample::sample`](law::Sample::sample) and [`Joint::sample`].
pub fn seeded(seed: u64) -> SeededRng {
    rand::SeedableRng::seed_from_u64(seed)
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
