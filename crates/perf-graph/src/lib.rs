//! Causal graphs, d-separation, and whether a performative forecast is well-posed.
//!
//! A forecast that people act on may have no correct value at all. Theorem 1 of Boeken, Zoeter
//! and Mooij (2025) says that the causal graph decides: a correct forecast of Y given A exists in
//! every model of the graph if and only if A d-separates the forecast from Y.
//!
//! # Is my forecast well-posed?
//!
//! A clinic forecasts death given treatment. Staff choose the treatment from the forecast and from
//! how frail the patient looks, which the forecast does not condition on.
//!
//! ```
//! use perf_graph::{Graph, Question, Verdict};
//!
//! let graph: Graph = "dag {
//!     Forecast -> Treatment -> Death
//!     Treatment <- Frailty -> Death
//! }".parse()?;
//!
//! let question = Question::named(&graph, "Forecast", &["Death"], &["Treatment"])?;
//! let Verdict::IllPosed(path) = question.verdict() else { unreachable!() };
//! assert_eq!(
//!     path.explain(),
//!     "conditioning on Treatment opens Forecast → Treatment ← Frailty → Death",
//! );
//!
//! // What should it condition on instead?
//! let remedy = question.separators().minimal().expect("a separator exists");
//! assert_eq!(remedy.names(), ["Treatment", "Frailty"]);
//! # Ok::<(), perf_graph::Error>(())
//! ```
//!
//! # Where to look
//!
//! | Task | Start at |
//! |---|---|
//! | Read dagitty text or DOT | [`parse`], or [`str::parse`] |
//! | Build a graph in code, or from lists of names | [`GraphBuilder`], [`GraphLists`] |
//! | Write one | [`Graph::to_dagitty`], [`Graph::to_dot`], serde |
//! | Theorem 1 | [`Question`] |
//! | Plain d-separation | [`Graph::is_separated`], [`Graph::open_path`] |
//! | One, all or the cheapest of the separators, or why there is none | [`SeparatorSearch`] |
//! | Latent projection | [`Graph::project`] |
//!
//! A bidirected edge `a <-> b` stands for a hidden common cause, and separation treats it as one
//! (this is also called m-separation). No graph algorithm here recurses, so a long chain is safe.

mod builder;
mod error;
mod graph;
mod lists;
mod names;
mod path;
mod projection;
mod question;
mod rows;
mod separation;
mod separators;
mod text;

pub use builder::{GraphBuilder, MAX_EDGES, MAX_NODES};
pub use error::{Error, Result};
pub use graph::{Graph, Node};
pub use lists::GraphLists;
pub use path::{Arrow, Collider, OpenPath};
pub use question::{Projection, Question, Scope, Verdict};
pub use separators::{MinimalSeparators, Separator, SeparatorSearch};
pub use text::{MAX_NESTING, Parsed, Place, Warning, parse};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
