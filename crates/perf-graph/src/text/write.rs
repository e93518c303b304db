//! Writing a graph as text that [`parse`](crate::parse) reads back unchanged.

use std::borrow::Cow;

use super::reader::KEYWORDS;
use crate::Graph;

impl Graph {
    /// The graph as dagitty text.
    ///
    /// ```
    /// let graph: perf_graph::Graph = r#"u [latent] u -> "blood pressure""#.parse()?;
    /// assert_eq!(
    ///     graph.to_dagitty(),
    ///     "dag {\n  u [latent]\n  \"blood pressure\"\n  u -> \"blood pressure\"\n}\n",
    /// );
    /// # Ok::<(), perf_graph::Error>(())
    /// ```
    pub fn to_dagitty(&self) -> String {
        self.write("dag", " [latent]", (" <-> ", ""))
    }

    /// The graph as DOT, for Graphviz. Hidden nodes and bidirected edges are dashed.
    ///
    /// ```
    /// let graph: perf_graph::Graph = "a <-> b".parse()?;
    /// assert_eq!(graph.to_dot(), "digraph {\n  a\n  b\n  a -> b [dir=both, style=dashed]\n}\n");
    /// # Ok::<(), perf_graph::Error>(())
    /// ```
    pub fn to_dot(&self) -> String {
        let hidden = r#" [observed="no", style=dashed]"#;
        self.write("digraph", hidden, (" -> ", " [dir=both, style=dashed]"))
    }

    fn write(&self, kind: &str, hidden: &str, bidirected: (&str, &str)) -> String {
        let names: Vec<Cow<'_, str>> = self.nodes().map(|node| quoted(self.name(node))).collect();
        let mut text = format!("{kind} {{\n");
        for (node, name) in self.nodes().zip(&names) {
            text.extend([
                "  ",
                name,
                if self.is_hidden(node) { hidden } else { "" },
                "\n",
            ]);
        }
        let directed = self.directed_edges().map(|edge| (edge, (" -> ", "")));
        let edges = directed.chain(self.bidirected_edges().map(|edge| (edge, bidirected)));
        for ((from, to), (arrow, style)) in edges {
            text.extend([
                "  ",
                &names[from.index()],
                arrow,
                &names[to.index()],
                style,
                "\n",
            ]);
        }
        text + "}\n"
    }
}

/// Leaves bare only the names that both dagitty and Graphviz read as they are.
fn quoted(name: &str) -> Cow<'_, str> {
    let mut reserved = KEYWORDS.iter().chain(&["digraph", "strict"]);
    let is_bare = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && !reserved.any(|word| name.eq_ignore_ascii_case(word));
    if is_bare {
        name.into()
    } else {
        format!("\"{}\"", name.replace('"', "\\\"")).into()
    }
}
