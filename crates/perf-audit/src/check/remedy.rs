//! What to condition on: the minimal sets, the cheapest change, and what would have to be measured.

use perf_graph::{Graph, GraphBuilder, Node, Question, Separator, SeparatorSearch};

use super::{Error, Options, Remedy, in_option, names};

/// The most separators that the findings list.
pub const MAX_SEPARATORS: usize = 50;

/// The listing also ends with the set that brings it to this many names.
const MAX_NAMES: usize = 500_000;

/// Each task may visit about this many nodes and edges in all, within the bounds of `SEARCHES`.
const WORK: usize = 20_000_000;
const SEARCHES: (usize, usize) = (24, 20_000);

/// The fields of [`Findings`](super::Findings) about the list of separators.
pub(super) struct Listing {
    pub sets: Vec<Vec<String>>,
    pub count: Option<usize>,
    pub has_smallest: bool,
}

pub(super) struct Remedies<'q, 'g> {
    question: &'q Question<'g>,
    required: Vec<Node>,
    allowed: Vec<Node>,
    /// The cost of adding each node, which is 0 for those given already.
    costs: Vec<f64>,
    search: SeparatorSearch<'g>,
}

impl<'q, 'g> Remedies<'q, 'g> {
    pub fn new(question: &'q Question<'g>, options: &Options) -> Result<Self, Error> {
        let graph = question.graph();
        let required = graph
            .select(&options.require)
            .map_err(in_option("require"))?;
        let mut excluded = graph
            .select(&options.exclude)
            .map_err(in_option("exclude"))?;
        excluded.sort_unstable();
        if let Some(&node) = required.iter().find(|&&node| holds(&excluded, node)) {
            let (name, first, second) = (graph.name(node).into(), "required", "excluded");
            return Err(perf_graph::Error::Overlap {
                name,
                first,
                second,
            }
            .into());
        }
        let mut costs = vec![1.0; graph.node_count()];
        for &(ref name, cost) in &options.cost {
            let node = graph.node(name).map_err(in_option("cost"))?;
            if !(cost.is_finite() && cost >= 0.0) {
                return Err(perf_graph::Error::InvalidCost {
                    name: name.clone(),
                    cost,
                }
                .into());
            }
            costs[node.index()] = cost;
        }
        question
            .given()
            .iter()
            .for_each(|node| costs[node.index()] = 0.0);
        let allowed: Vec<Node> = graph
            .nodes()
            .filter(|&node| !holds(&excluded, node))
            .collect();
        let search = question
            .separators()
            .including(&required)
            .map_err(in_option("require"))?;
        Ok(Self {
            question,
            search: search.among(&allowed)?,
            required,
            allowed,
            costs,
        })
    }

    /// The smallest separators that a bounded search finds.
    pub fn list(&self) -> Result<Listing, Error> {
        let mut all = self.search.all().within(self.searches());
        let mut found: Vec<_> = all.by_ref().collect();
        found.sort_by_key(node_count);
        let count = all.is_complete().then_some(found.len());
        let least = found.first().map_or(0, node_count);
        let mut has_smallest = true;
        // If the empty set separated it would be the only minimal one, so one node cannot be beaten.
        if count.is_none() && least > 1 {
            let smallest;
            (smallest, has_smallest) = self.cheapest_or_any(&self.search, |_| 1.0)?;
            found.splice(..0, smallest.filter(|set| node_count(set) < least));
        }

        // Sets that tie with the last one listed stay in, for their names to break the tie.
        let largest = found.get(MAX_SEPARATORS - 1).map_or(usize::MAX, node_count);
        let (mut listed, mut name_count) = (Vec::new(), 0);
        for set in found.iter().take_while(|set| node_count(set) <= largest) {
            if name_count >= MAX_NAMES {
                break;
            }
            name_count += node_count(set);
            let mut names = set.names();
            names.sort_unstable();
            listed.push((names.len(), names));
        }
        listed.sort_unstable();
        let owned = |(_, names): (_, Vec<&str>)| names.into_iter().map(String::from).collect();
        let sets = listed.into_iter().take(MAX_SEPARATORS).map(owned).collect();
        Ok(Listing {
            sets,
            count,
            has_smallest,
        })
    }

    /// The cheapest separator and `true`, or if that takes too long, a minimal one and `false`.
    fn cheapest_or_any<'s>(
        &self,
        search: &SeparatorSearch<'s>,
        cost: impl Fn(Node) -> f64,
    ) -> Result<(Option<Separator<'s>>, bool), Error> {
        match search.cheapest_within(self.searches(), cost) {
            Err(perf_graph::Error::Unfinished { .. }) => Ok((search.minimal(), false)),
            found => Ok((found?, true)),
        }
    }

    /// How many linear-time searches one task may spend.
    fn searches(&self) -> usize {
        let graph = self.question.graph();
        let size = graph.node_count() + graph.directed_count() + graph.bidirected_count();
        (WORK / size).clamp(SEARCHES.0, SEARCHES.1)
    }

    /// The search among sets that keep all that is given, or else each given node that they can.
    fn keeping_given(&self) -> Result<SeparatorSearch<'g>, Error> {
        let mut given = self.question.given().to_vec();
        given.retain(|&node| holds(&self.allowed, node));
        let mut search = self.search.clone();
        for nodes in [&given[..]]
            .into_iter()
            .chain(given.chunks(1))
            .take(self.searches())
        {
            let narrower = search.clone().including(nodes)?;
            if narrower.minimal().is_some() {
                search = narrower;
                if nodes.len() == given.len() {
                    break;
                }
            }
        }
        Ok(search)
    }

    /// Why no set separates, if none does.
    pub fn obstacle(&self) -> Option<String> {
        self.search.obstacle().map(|path| path.abridged())
    }

    /// The cheapest separator among those that keep what they can of what is given.
    pub fn cheapest(&self, listing: &Listing) -> Result<Option<Remedy>, Error> {
        let (graph, now) = (self.question.graph(), self.question.given());
        let cost = |node: Node| self.costs[node.index()];
        // With nothing to keep and equal costs, the listing has done the work.
        if now.is_empty() && self.costs.iter().all(|&cost| cost == 1.0) {
            return Ok(listing.sets.first().map(|set| Remedy {
                given: set.clone(),
                add: set.clone(),
                drop: Vec::new(),
                cost: set.len() as f64,
                is_cheapest: listing.has_smallest,
            }));
        }
        let (set, is_cheapest) = self.cheapest_or_any(&self.keeping_given()?, cost)?;
        Ok(set.map(|set| {
            let add = without(set.nodes(), now);
            Remedy {
                given: names(graph, set.nodes()),
                drop: names(graph, &without(now, set.nodes())),
                cost: add.iter().fold(0.0, |total, &node| total + cost(node)),
                add: names(graph, &add),
                is_cheapest,
            }
        }))
    }

    /// The fewest hidden nodes that, if observed, would let some set separate.
    pub fn hidden_to_measure(&self) -> Result<Vec<String>, Error> {
        let (question, graph) = (self.question, self.question.graph());
        if !graph.nodes().any(|node| graph.is_hidden(node)) {
            return Ok(Vec::new());
        }
        let revealed = reveal(graph)?;
        let asked = Question::new(&revealed, question.forecast(), question.outcomes(), &[])?;
        let search = asked
            .separators()
            .including(&self.required)?
            .among(&self.allowed)?;
        let (set, _) = self.cheapest_or_any(&search, |node| f64::from(graph.is_hidden(node)))?;
        let mut hidden = set.map_or_else(Vec::new, |set| set.nodes().to_vec());
        hidden.retain(|&node| graph.is_hidden(node));
        Ok(names(graph, &hidden))
    }
}

fn reveal(graph: &Graph) -> perf_graph::Result<Graph> {
    let mut builder = GraphBuilder::from(graph);
    for node in graph.nodes() {
        builder.set_hidden(node, false)?;
    }
    builder.build()
}

fn node_count(set: &Separator<'_>) -> usize {
    set.nodes().len()
}

fn holds(sorted: &[Node], node: Node) -> bool {
    sorted.binary_search(&node).is_ok()
}

fn without(nodes: &[Node], sorted: &[Node]) -> Vec<Node> {
    nodes
        .iter()
        .copied()
        .filter(|&node| !holds(sorted, node))
        .collect()
}
