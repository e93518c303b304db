//! Latent projection: the graph on a subset of the nodes that keeps their separations.

use crate::graph::as_set;
use crate::{Graph, GraphBuilder, Node, Result};

impl Graph {
    /// The latent projection onto `keep`, which has the same separations among those nodes.
    ///
    /// ```text
    /// a → b   if a directed path leads from a to b through dropped nodes only
    /// a ↔ b   if a path through dropped nodes only has no collider and points into both
    /// ```
    ///
    /// The kept nodes keep their names and order, but get new handles. Each costs at most one pass
    /// over the graph, and the result can have an edge for each pair of them.
    ///
    /// ```
    /// use perf_graph::Graph;
    ///
    /// let graph: Graph = "F -> M -> A -> Y; A <- U -> Y".parse()?;
    /// let projected = graph.project(&graph.select(&["F", "A", "Y"])?)?;
    /// assert_eq!(projected, "F -> A -> Y; A <-> Y".parse()?);
    /// # Ok::<(), perf_graph::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::ForeignNode`](crate::Error::ForeignNode), and
    /// [`Error::TooManyEdges`](crate::Error::TooManyEdges) if the result is past the limit.
    pub fn project(&self, keep: &[Node]) -> Result<Graph> {
        let mut builder = GraphBuilder::new();
        let mut image = vec![None; self.node_count()];
        let keep = as_set(keep);
        for &node in &keep {
            self.names.admit(node)?;
            let copy = builder.node(self.name(node))?;
            builder.set_hidden(copy, self.is_hidden(node))?;
            image[node.index()] = Some(copy);
        }
        // Each slot holds the last kept node whose search came by, so none needs clearing.
        let (mut passed_up, mut passed_down) = (vec![None; image.len()], vec![None; image.len()]);
        let (mut up, mut down) = (Vec::<Node>::new(), Vec::<Node>::new());
        for (copy, &node) in keep
            .iter()
            .enumerate()
            .map(|(at, node)| (Node::at(at), node))
        {
            let is_new = |passed: &mut [Option<Node>], at: Node| {
                passed[at.index()].replace(node) != Some(node)
            };
            up.extend(self.parents(node));
            down.extend(self.spouses(node));
            while let Some(at) = up.pop() {
                if !is_new(&mut passed_up, at) {
                    continue;
                }
                if let Some(cause) = image[at.index()] {
                    builder.directed(cause, copy)?;
                } else {
                    up.extend(self.parents(at));
                    down.extend(self.spouses(at).iter().chain([&at]));
                }
            }
            while let Some(at) = down.pop() {
                if !is_new(&mut passed_down, at) {
                    continue;
                }
                match image[at.index()] {
                    Some(other) if other < copy => {
                        builder.bidirected(other, copy)?;
                    }
                    Some(_) => {}
                    None => down.extend(self.children(at)),
                }
            }
        }
        builder.build()
    }

    /// The latent projection onto the observed nodes.
    ///
    /// # Errors
    ///
    /// As for [`Graph::project`].
    pub fn project_observed(&self) -> Result<Graph> {
        let observed: Vec<Node> = self.nodes().filter(|&node| !self.is_hidden(node)).collect();
        self.project(&observed)
    }
}
