//! Fitting forecasts that stay correct once deployed, and rehearsing the retraining loop.
//!
//! # Worked task: will retraining settle?
//!
//! A clinic treats when the forecast risk is above ½, and one time in ten it tosses a coin. The
//! risk is 0.8 untreated and 0.25 treated. A model that ignores the treatment chases its own tail.
//! One that forecasts each action is right after one step:
//!
//! ```
//! use perf_train::perf_models::policy::{Explore, Threshold};
//! use perf_train::perf_models::{Conditional, Model, law::Bernoulli};
//! use perf_train::perf_scoring::rule::Brier;
//! use perf_train::{Ending, Member, Retraining, Shape, Trainer};
//! use perf_train::{environment::Population, family::Rates};
//!
//! let policy = Explore::new(Threshold::new(0.5)?, 0.1)?;
//! let clinic = Model::<Conditional<Bernoulli>>::new(policy, Conditional::bernoulli([0.8, 0.25])?);
//! let world = Population::of(clinic);
//! let rehearse = |family: Rates<Bernoulli>| {
//!     let start = Member::start(family.clone(), Shape::actions(2))?;
//!     Retraining::new(Brier).run(&world, &Trainer::new(family, Brier), start)
//! };
//!
//! assert_eq!(rehearse(Rates::binary().marginal())?.ending, Ending::Cycling { period: 2 });
//!
//! let run = rehearse(Rates::binary())?;
//! assert_eq!(run.ending, Ending::Stable { after: 1 });
//! assert!((run.last.theta()[0] - 0.8).abs() < 1e-15 && (run.last.theta()[1] - 0.25).abs() < 1e-15);
//! # Ok::<(), perf_train::Error>(())
//! ```
//!
//! That is Theorem 6 of Boeken, Zoeter and Mooij. Suppose that the outcome depends on the forecast
//! only through the action, that every action keeps a positive probability, and that the family
//! contains the truth. Then one fit by a strictly proper rule, from any start, gives a correct
//! forecast, which is stable and is optimal for the divergence. `cargo xtask verify` checks this in
//! exact rationals, and finds a counter-example when any of the three is dropped.
//!
//! # Where things are
//!
//! | To | Use |
//! |---|---|
//! | hold a log | [`Data`] |
//! | choose a model | a [`family`], or your own [`Family`] |
//! | fit it | [`Trainer`], whose [`Fit`] says what the data could not identify |
//! | describe the world | an [`environment`]: an exact model, a simulator or a replayed trial |
//! | retrain | [`retrain_once`] or [`Retraining`], with a [`Trainer`], a [`Descent`] or your own [`Learner`] |
//! | measure a predictor | [`Risk::performative`], [`Risk::decoupled`] |
//! | ask whether it is stable or optimal | [`Risk::stability`], [`Risk::optimality`], [`Risk::search`] |
//!
//! Fits use every core, and their results do not depend on the number of threads.

mod data;
mod divergence;
mod ending;
pub mod environment;
mod error;
pub mod family;
mod observable;
mod predictor;
mod retraining;
mod risk;
mod search;
mod solver;
mod trainer;

pub use data::{Data, Shape};
pub use ending::Ending;
pub use environment::Environment;
pub use error::{Error, Result};
pub use family::Family;
pub use observable::Observable;
pub use predictor::{Learner, Member, Predictor, RealOf, Update};
pub use retraining::{History, Retraining, Round, Run, retrain_once};
pub use risk::{Mean, Risk, Test};
pub use search::Optimum;
pub use trainer::{Descent, Fit, Trainer};
pub use {ndarray, perf_models, perf_scoring};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
