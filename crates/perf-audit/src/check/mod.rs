//! `performative check`: is a correct forecast sure to exist, and if not, what would make it so?
//!
//! ```
//! use perf_audit::check::{GraphSource, Options, check};
//!
//! let graph = GraphSource::Text("dag { Age -> Risk -> Treatment -> Death <- Age }".into());
//! let options = Options {
//!     forecast: "Risk".into(),
//!     outcome: vec!["Death".into()],
//!     given: vec!["Treatment".into()],
//!     ..Options::default()
//! };
//! let findings = check(&graph, &options)?;
//! assert!(!findings.well_posed);
//! assert_eq!(findings.separators, [["Age", "Treatment"]]);
//! # Ok::<(), perf_audit::check::Error>(())
//! ```

mod findings;
mod picture;
mod remedy;
mod source;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use findings::{Findings, GraphSize, Remedy, Scope};
pub use perf_graph::{Arrow, GraphLists};
use perf_graph::{Graph, Node, Question, Verdict};
pub use picture::{Picture, PictureEdge, PictureNode, Role};
pub use remedy::MAX_SEPARATORS;
use remedy::Remedies;
pub use source::{GraphSource, MAX_FILE_BYTES};

use crate::suggest;

/// What to ask of the graph. Every string is the name of a node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The forecast.
    pub forecast: String,
    /// What it predicts; at least one.
    pub outcome: Vec<String>,
    /// What it conditions on.
    pub given: Vec<String>,
    /// What every separator and the remedy must hold.
    pub require: Vec<String>,
    /// What no separator may hold, nor the remedy.
    pub exclude: Vec<String>,
    /// What it costs the remedy to add a node. Those not listed cost 1.
    pub cost: Vec<(String, f64)>,
}

/// Why a graph could not be checked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The file is not text in an encoding that can be told for sure.
    #[error("{} is not UTF-8 text; save the graph as UTF-8, in dagitty or DOT syntax", path.display())]
    NotText {
        /// The file.
        path: PathBuf,
    },
    /// The file is past [`MAX_FILE_BYTES`].
    #[error("{} is larger than {} MiB, the limit for a graph", path.display(), MAX_FILE_BYTES >> 20)]
    TooLarge {
        /// The file.
        path: PathBuf,
    },
    /// The file's text is not a graph that can be checked.
    #[error("{}, {fault}", path.display())]
    InFile {
        /// The file.
        path: PathBuf,
        /// The fault and its place.
        fault: perf_graph::Error,
    },
    /// An option names no node, or one that it may not.
    #[error("{option}: {fault}")]
    InOption {
        /// The option.
        option: &'static str,
        /// What is wrong with it.
        fault: perf_graph::Error,
    },
    /// The graph, or the question as a whole, is at fault.
    #[error(transparent)]
    Graph(#[from] perf_graph::Error),
}

/// Applies Theorem 1 to a forecast in a graph.
///
/// # Errors
///
/// When the graph cannot be read, or the options do not fit it. An ill-posed forecast is a
/// finding and no error.
pub fn check(source: &GraphSource, options: &Options) -> Result<Findings, Error> {
    let source::Loaded {
        graph,
        adjusted,
        mut warnings,
    } = source.load()?;
    let forecast = graph
        .node(&options.forecast)
        .map_err(in_option("forecast"))?;
    let outcomes = graph
        .select(&options.outcome)
        .map_err(in_option("outcome"))?;
    let given = graph.select(&options.given).map_err(in_option("given"))?;
    let question = Question::new(&graph, forecast, &outcomes, &given)?;
    warnings.extend(doubts(&question, &adjusted));

    let path = match question.verdict() {
        Verdict::WellPosed => None,
        Verdict::IllPosed(path) => Some(path),
    };
    let remedies = Remedies::new(&question, options)?;
    let listing = remedies.list()?;
    let (remedy, measure) = match (&path, listing.sets.is_empty()) {
        (None, _) => (None, Vec::new()),
        (Some(_), false) => (remedies.cheapest(&listing)?, Vec::new()),
        (Some(_), true) => (None, remedies.hidden_to_measure()?),
    };
    let marked = remedy
        .as_ref()
        .map_or(Ok(Vec::new()), |remedy| graph.select(&remedy.given))?;

    let (outcomes, given) = (
        names(&graph, question.outcomes()),
        names(&graph, question.given()),
    );
    let reason = path.as_ref().map(|path| path.explain());
    Ok(Findings {
        source: source.path(),
        graph: GraphSize::of(&graph),
        forecast: options.forecast.clone(),
        well_posed: path.is_none(),
        summary: summary(&options.forecast, &outcomes, &given, reason.as_deref()),
        outcome: outcomes,
        given,
        open_path: (path.as_ref()).map(|path| path.names().into_iter().map(String::from).collect()),
        open_path_arrows: path.as_ref().map(|path| path.arrows().to_vec()),
        reason,
        scope: Scope::of(&question),
        require: options.require.clone(),
        exclude: options.exclude.clone(),
        obstacle: listing
            .sets
            .is_empty()
            .then(|| remedies.obstacle())
            .flatten(),
        separators: listing.sets,
        separator_count: listing.count,
        first_is_smallest: listing.has_smallest,
        remedy,
        measure,
        warnings,
        picture: Picture::new(&question, path.as_ref(), &marked),
    })
}

fn in_option(option: &'static str) -> impl Fn(perf_graph::Error) -> Error {
    move |fault| Error::InOption { option, fault }
}

/// The names of `nodes`, sorted, so that the order of a file's lines changes no list.
fn names(graph: &Graph, nodes: &[Node]) -> Vec<String> {
    let mut names: Vec<String> = graph.names(nodes).into_iter().map(String::from).collect();
    names.sort_unstable();
    names
}

/// Signs that the question asked is not the one that the graph's author had in mind.
fn doubts(question: &Question<'_>, adjusted: &[Node]) -> Vec<String> {
    let graph = question.graph();
    let mut doubts = Vec::new();
    let mut doubt = |nodes: &[Node], applies: &dyn Fn(Node) -> bool, words: &str| {
        let nodes: Vec<Node> = nodes
            .iter()
            .copied()
            .filter(|&node| applies(node))
            .collect();
        if !nodes.is_empty() {
            doubts.push(format!("{words}: {}", suggest::list(&names(graph, &nodes))));
        }
    };
    doubt(
        adjusted,
        &|node| question.given().binary_search(&node).is_err(),
        "tagged as adjusted in the graph, but not given, and so not conditioned on",
    );
    doubt(
        question.outcomes(),
        &|node| graph.is_hidden(node),
        "hidden in the graph, so that no log can test a forecast of it",
    );
    doubt(
        &[question.forecast()],
        &|node| graph.children(node).is_empty(),
        "no edge leaves the forecast, so it is taken to affect nothing",
    );
    doubts
}

fn summary(forecast: &str, outcomes: &[String], given: &[String], reason: Option<&str>) -> String {
    let mut subject = format!("{forecast:?}, as a forecast of {}", suggest::list(outcomes));
    if !given.is_empty() {
        subject += &format!(" given {}", suggest::list(given));
    }
    match reason {
        None => {
            format!("{subject}, is well-posed: if the graph is right, a correct forecast exists.")
        }
        Some(reason) => {
            format!("{subject}, is ill-posed: {reason}, so there may be no correct forecast.")
        }
    }
}
