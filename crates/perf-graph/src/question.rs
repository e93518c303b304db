//! Theorem 1: a forecast is well-posed if and only if it is separated from its outcomes.

use crate::graph::as_set;
use crate::path::{Entry, shortest};
use crate::{Error, Graph, GraphBuilder, Node, OpenPath, Result, SeparatorSearch};

/// Is a correct forecast of some outcomes Y, given some variables A, sure to exist?
///
/// By Theorem 1 of Boeken, Zoeter and Mooij (2025), these hold in every model of the graph or
/// each fails in some model:
///
/// ```text
/// an observationally correct forecast of Y | A exists
/// a correct forecast of Y | A exists
/// P(Y | A) does not depend on the forecast
/// ```
///
/// They hold exactly when A d-separates θ from Y. Here θ is the rule that computes the forecast F:
/// a new parent of F, since the rule is what gets deployed (the paper's appendix E). If F has no
/// inputs, this is the same as separating F from Y.
///
/// ```
/// use perf_graph::{Graph, Question};
///
/// // The forecast reads X, which also affects the outcome.
/// let graph: Graph = "X -> F -> A -> Y; X -> Y".parse()?;
/// assert!(!Question::named(&graph, "F", &["Y"], &["A"])?.is_well_posed());
/// assert!(Question::named(&graph, "F", &["Y"], &["A", "X"])?.is_well_posed());
/// # Ok::<(), perf_graph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Question<'g> {
    graph: &'g Graph,
    forecast: Node,
    outcomes: Vec<Node>,
    given: Vec<Node>,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug)]
pub enum Verdict<'g> {
    /// Every model of the graph has a correct forecast.
    WellPosed,
    /// Some model has none. The path leads from the forecast to an outcome.
    IllPosed(OpenPath<'g>),
}

/// What a [`Verdict`] rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Theorem 1 as published.
    Published,
    /// The forecast has inputs, so the theorem applies to its rule, as in the paper's appendix E.
    ForecastHasInputs,
    /// Outside the published theorem, which assumes that no outcome causes a given variable.
    /// The verdict still holds: separation gives invariance in any graph, and where it fails,
    /// `perf-models` builds a model with no correct forecast.
    OutcomeCausesGiven {
        /// The outcome.
        outcome: Node,
        /// The given variable that it causes.
        given: Node,
    },
}

/// A [`Question`]'s graph with θ added, and all but θ, the outcomes and the given nodes
/// projected out. The handles are those of the new graph.
#[derive(Clone, Debug)]
pub struct Projection {
    /// The projected graph.
    pub graph: Graph,
    /// θ, the rule that computes the forecast. It is named `θ`, with primes if that name is taken.
    pub rule: Node,
    /// The outcomes, in the order of [`Question::outcomes`].
    pub outcomes: Vec<Node>,
    /// The given nodes, in the order of [`Question::given`].
    pub given: Vec<Node>,
}

impl<'g> Question<'g> {
    /// Asks about `forecast`, a forecast of `outcomes` given `given`.
    ///
    /// # Errors
    ///
    /// [`Error::NoOutcome`]; [`Error::Overlap`] if a node has two roles; [`Error::HiddenGiven`];
    /// [`Error::ForeignNode`].
    pub fn new(
        graph: &'g Graph,
        forecast: Node,
        outcomes: &[Node],
        given: &[Node],
    ) -> Result<Self> {
        if outcomes.is_empty() {
            return Err(Error::NoOutcome);
        }
        check_roles(graph, &[forecast], outcomes, given)?;
        graph.check_observed(given)?;
        Ok(Self {
            graph,
            forecast,
            outcomes: as_set(outcomes),
            given: as_set(given),
        })
    }

    /// The same, by name.
    ///
    /// # Errors
    ///
    /// Those of [`Question::new`], and [`Error::UnknownNode`].
    pub fn named(
        graph: &'g Graph,
        forecast: &str,
        outcomes: &[&str],
        given: &[&str],
    ) -> Result<Self> {
        Self::new(
            graph,
            graph.node(forecast)?,
            &graph.select(outcomes)?,
            &graph.select(given)?,
        )
    }

    /// The graph.
    pub fn graph(&self) -> &'g Graph {
        self.graph
    }

    /// The forecast.
    pub fn forecast(&self) -> Node {
        self.forecast
    }

    /// The outcomes, each once, in the graph's order.
    pub fn outcomes(&self) -> &[Node] {
        &self.outcomes
    }

    /// The given nodes, each once, in the graph's order.
    pub fn given(&self) -> &[Node] {
        &self.given
    }

    /// Whether every model of the graph has a correct forecast.
    pub fn is_well_posed(&self) -> bool {
        matches!(self.verdict(), Verdict::WellPosed)
    }

    /// The answer, with a shortest open path as the witness of a no. It takes linear time.
    pub fn verdict(&self) -> Verdict<'g> {
        shortest(
            self.graph,
            &[self.forecast],
            Entry::Head,
            &self.outcomes,
            &self.given,
        )
        .map_or(Verdict::WellPosed, Verdict::IllPosed)
    }

    /// Whether the published theorem covers this question.
    ///
    /// ```
    /// use perf_graph::{Graph, Question, Scope};
    ///
    /// let graph: Graph = "F -> A <- Y".parse()?;
    /// let scope = Question::named(&graph, "F", &["Y"], &["A"])?.scope();
    /// assert!(matches!(scope, Scope::OutcomeCausesGiven { .. }));
    /// # Ok::<(), perf_graph::Error>(())
    /// ```
    pub fn scope(&self) -> Scope {
        let (graph, forecast) = (self.graph, self.forecast);
        let effect = graph.nearest_effects(&self.given);
        let cause = |&outcome: &Node| Some((outcome, effect[outcome.index()]?));
        if let Some((outcome, given)) = self.outcomes.iter().find_map(cause) {
            Scope::OutcomeCausesGiven { outcome, given }
        } else if graph.parents(forecast).is_empty() && graph.spouses(forecast).is_empty() {
            Scope::Published
        } else {
            Scope::ForecastHasInputs
        }
    }

    /// The search for sets that would make the forecast well-posed if they were given instead.
    ///
    /// To keep what is given now, follow it with
    /// [`.including(question.given())`](SeparatorSearch::including).
    pub fn separators(&self) -> SeparatorSearch<'g> {
        SeparatorSearch::for_forecast(self.graph, self.forecast, &self.outcomes)
    }

    /// The graph on θ, the outcomes and the given nodes alone, where the theorem is stated.
    ///
    /// ```
    /// use perf_graph::{Graph, Question};
    ///
    /// let graph: Graph = "A -> Y; X -> F -> A; X -> Y".parse()?;
    /// let projection = Question::named(&graph, "F", &["Y"], &["A"])?.projection()?;
    /// assert_eq!(projection.graph, "A -> Y; A <-> Y; θ -> A".parse()?);
    /// # Ok::<(), perf_graph::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooManyEdges`] or [`Error::TooManyNodes`], if the new graph is past a limit.
    pub fn projection(&self) -> Result<Projection> {
        let mut name = String::from("θ");
        while self.graph.names.find(&name).is_some() {
            name.push('′');
        }
        let mut builder = GraphBuilder::from(self.graph);
        let rule = builder.node(&name)?;
        builder.directed(rule, self.forecast)?;
        let keep = [&self.outcomes[..], &self.given, &[rule]].concat();
        let graph = builder.build()?.project(&keep)?;
        Ok(Projection {
            rule: graph.node(&name)?,
            outcomes: graph.select(&self.graph.names(&self.outcomes))?,
            given: graph.select(&self.graph.names(&self.given))?,
            graph,
        })
    }
}

pub(crate) fn check_roles(
    graph: &Graph,
    forecast: &[Node],
    outcomes: &[Node],
    given: &[Node],
) -> Result<()> {
    graph.check_disjoint([
        ("the forecast", forecast),
        ("an outcome", outcomes),
        ("given", given),
    ])
}
