//! Seeded property tests: what is written reads back, and no text makes the reader panic.

use perf_graph::{Graph, GraphBuilder, parse};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Fragments that reach every rule of the grammar when strung together.
const FRAGMENTS: &[&str] = &[
    "a",
    "b",
    "c",
    "é",
    "-1",
    " ",
    " ",
    "\n",
    "\r",
    ";",
    ",",
    "->",
    "->",
    "<-",
    "<->",
    "--",
    "@",
    "-",
    "{",
    "}",
    "[",
    "]",
    "=",
    "\"",
    "\"a b\"",
    "'",
    "\\",
    "+",
    ":",
    "<",
    ">",
    "#",
    "//",
    "/*",
    "*/",
    "\0",
    " node ",
    " edge ",
    " subgraph ",
    "[latent]",
    "[latnet]",
    "[dir=back]",
    "[dir=both]",
    "[observed=no]",
    "[style=invis]",
];

fn graphs() -> impl Strategy<Value = Graph> {
    let name = prop_oneof![
        "[a-c]{1,2}",
        "\\PC{1,6}",
        r#"[-"\\ .0#<>{}a]{1,5}"#,
        "(?i-u)node|edge|graph|strict|subgraph|digraph"
    ];
    let nodes = prop::collection::vec((name, any::<bool>()), 0..8);
    let edges = prop::collection::vec((0..8usize, 0..8usize, any::<bool>()), 0..16);
    (nodes, edges).prop_map(|(names, edges)| {
        let mut builder = GraphBuilder::new();
        let mut nodes = Vec::new();
        for (name, hidden) in names {
            if let Ok(node) = builder.node(&name) {
                builder.set_hidden(node, hidden).unwrap();
                nodes.push(node);
            }
        }
        for (one, other, directed) in edges {
            match (nodes.get(one), nodes.get(other)) {
                (Some(&one), Some(&other)) if directed && one > other => {
                    builder.directed(one, other)
                }
                (Some(&one), Some(&other)) => builder.bidirected(one, other),
                _ => continue,
            }
            .unwrap();
        }
        builder.build().unwrap()
    })
}

fn assert_round_trips(graph: &Graph) {
    for text in [graph.to_dagitty(), graph.to_dot()] {
        let parsed = parse(&text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(&parsed.graph, graph, "{text}");
        assert!(parsed.warnings.is_empty(), "{text}");
    }
    let json = serde_json::to_string(graph).unwrap();
    assert_eq!(&serde_json::from_str::<Graph>(&json).unwrap(), graph);
}

/// `PROPTEST_CASES` raises the number of cases for a longer run.
fn config() -> ProptestConfig {
    let default = ProptestConfig::default();
    ProptestConfig {
        cases: default.cases.max(3000),
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..default
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_graph_reads_back(graph in graphs()) {
        assert_round_trips(&graph);
    }

    #[test]
    fn any_text_is_a_graph_or_an_error(
        wrapper in prop::sample::select(&[("", ""), ("dag {", "}"), ("digraph {", "}")][..]),
        fragments in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..14),
    ) {
        match parse(&[wrapper.0, &fragments.concat(), wrapper.1].concat()) {
            Ok(parsed) => assert_round_trips(&parsed.graph),
            Err(error) => {
                let message = error.to_string();
                prop_assert!(message.starts_with("line "));
                prop_assert!(!message.contains(|c: char| c.is_control() && c != '\n'));
            }
        }
    }
}

#[test]
fn stored_graphs_are_versioned_and_validated() {
    let json =
        r#"{"version":1,"nodes":["u","y"],"hidden":["u"],"directed":[["u","y"]],"bidirected":[]}"#;
    assert_eq!(
        serde_json::to_string(&crate::graph("u [latent] u -> y")).unwrap(),
        json
    );
    for (from, to, words) in [
        (":1", ":2", "version 2"),
        (r#"[["u","y"]]"#, r#"[["u","y"],["y","u"]]"#, "cycle"),
        (r#"["u"]"#, r#"["U"]"#, "the nearest is \"u\""),
        ("hidden", "latent", "unknown field"),
    ] {
        let error = serde_json::from_str::<Graph>(&json.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
