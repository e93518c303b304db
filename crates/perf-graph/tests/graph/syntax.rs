//! dagitty text and DOT, as people write them.

use perf_graph::{Error, GraphLists, MAX_NESTING, parse};

use crate::{fault, graph};

/// Asserts that each text is the graph beside it, whatever the order of the nodes.
fn assert_same(pairs: &[(&str, &str)]) {
    let sorted = |text| {
        let mut lists = GraphLists::from(&graph(text));
        lists.nodes.sort();
        lists.hidden.sort();
        lists.directed.sort();
        lists
    };
    for (text, plain) in pairs {
        assert_eq!(sorted(text), sorted(plain), "{text}");
    }
}

fn warnings(text: &str) -> Vec<String> {
    parse(text)
        .unwrap()
        .warnings
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn wrappers_and_spacing_change_nothing() {
    for text in [
        "dag{a->b}",
        "DAG g { a -> b };",
        "dag \"my g\" { a -> b }",
        "\u{feff}dag {\r\n\ta ->\r\n b\r\n}\r\n",
        "a;->;b",
        "a\u{a0}-> b",
        "pdag { a -> b a -> b }",
        "dag { bb=\"0,0,1,1\" a [exposure,pos=\"2, -.5\",] a -> b [beta=-.3 p=1e-3] }",
        "dag { graph [bb=\"0,0,1,1\"] edge [color=red] subgraph s { a [] a -> b } }",
        "/* x -> y */ // z\n# 1 \"file\"\nstrict DiGraph \"G\" { a -> b // c\n }",
        "digraph { Node [shape=box][color=#ff0000]; a:out:s -> b:n [label=<<b>x -&gt; y</b>>] }",
        "digraph { a [label='it is a', fontname=Helvetica-Bold]; 'a' -> b [label=\"two\nlines\\\\\"] }",
    ] {
        assert_eq!(graph(text), graph("a -> b"), "{text}");
    }
}

#[test]
fn chains_and_groups_expand() {
    assert_same(&[
        ("a->b c->d", "a->b; c->d"),
        ("a <- b -> c <-> d", "b->a b->c c<->d"),
        ("a->{b->{c->d}}", "a->b a->c a->d b->c b->d c->d"),
        ("{a b} -> {c d}", "a->c a->d b->c b->d"),
        ("{a b} <-> {a b} b <-> a", "a<->b"),
        ("a -> {b [latent] c}", "a->b a->c b [latent]"),
        ("digraph { u -> {a,b,} }", "u->a u->b"),
        ("digraph { a, b -> c }", "a->c b->c"),
        (
            "digraph { a -> subgraph s { b c } { rank=same; a b } }",
            "a->b a->c",
        ),
    ]);
}

#[test]
fn names_are_read_as_written() {
    let graph = graph(
        "1st -> -2.5 -> x.y_z -> größe -> \"Lag Days \" -> \"a\\\"b\\c\" -> \"lo\\\nng\" + \"er\" -> \"node\" -> Node -> dag",
    );
    let names = [
        "1st",
        "-2.5",
        "x.y_z",
        "größe",
        "Lag Days ",
        "a\"b\\c",
        "longer",
        "node",
        "Node",
        "dag",
    ];
    assert_eq!(GraphLists::from(&graph).nodes, names);
}

#[test]
fn dot_attributes_orient_edges() {
    assert_same(&[
        ("digraph { a -> b -> c [dir=\"back\"] }", "c->b->a"),
        ("digraph { a -> b [dir=both] a -> b }", "a<->b a->b"),
        (
            "digraph { {edge [dir=back] a -> b; c -> d [dir=forward]} e -> f }",
            "b->a c->d e->f",
        ),
        ("digraph { a -> {b -> c} [dir=back] }", "b->c b->a c->a"),
        (
            "digraph { subgraph s {edge [dir=back]} subgraph s {a -> b} }",
            "b->a",
        ),
        (
            "digraph { a -> b [dir=both, arrowtail=none, arrowhead=normal] }",
            "a->b",
        ),
        (
            "digraph { a -> b [dir=both, arrowtail=vee, arrowhead=none] }",
            "b->a",
        ),
        ("digraph { a -> b; b -> a [style=invis] }", "a->b"),
    ]);
}

#[test]
fn every_way_to_hide_a_node_works() {
    for tag in [
        "latent",
        "unobserved",
        "l",
        "u",
        "Latent",
        "latent=true",
        "observed=\"no\"",
        "observed=False",
    ] {
        for kind in ["dag", "digraph"] {
            let text = format!("{kind} {{ a -> b; a [{tag}]; a [pos=\"0,0\"] }}");
            assert_eq!(GraphLists::from(&graph(&text)).hidden, ["a"], "{text}");
        }
    }
    assert_same(&[
        ("dag { a [latent=false] }", "dag { a }"),
        ("digraph { a [observed=yes, u=3, s=1] }", "dag { a }"),
        (
            "digraph { a; { node [observed=no] a; u; v [observed=yes] } b }",
            "dag { a b v u [latent] }",
        ),
    ]);
}

#[test]
fn a_tag_that_does_nothing_gets_a_warning() {
    assert_eq!(
        warnings("dag {\nM [uobserved]\n}"),
        [
            "line 2, column 4: `uobserved` is no tag, so M stays an ordinary observed node; did you mean `unobserved`?"
        ],
    );
    for text in [
        "a [latnet]",
        "a [hidden]",
        "a [selcted]",
        "a [obsreved=no]",
        "a -> b [latent]",
        "a -> b [style=invis]",
    ] {
        assert_eq!(warnings(&format!("dag {{ {text} }}")).len(), 1, "{text}");
    }
    assert_eq!(warnings("mag { a -> b }").len(), 1);
    assert!(
        warnings(
            "dag { a [exposure, outcome, mediator, label=x, layer=1, pos=\"0,0\", selected=no] }"
        )
        .is_empty()
    );

    let many = warnings(&format!("dag {{ {} }}", "a [latnet] ".repeat(100)));
    assert_eq!(many.len(), 21);
    assert!(many[20].ends_with("80"));
}

#[test]
fn adjusted_nodes_are_reported() {
    let parsed = parse("dag { a [adjusted] b [a] c [e] a [a] }").unwrap();
    assert_eq!(parsed.graph.names(&parsed.adjusted), ["a", "b"]);
}

#[test]
fn what_is_not_modelled_is_refused_by_name() {
    let operators = ["--", "@->", "<-@", "@-@", "@--", "--@"]
        .map(|sign| (format!("pag {{ a {sign} b }}"), sign));
    let styles = ["dir=none", "arrowhead=none", "arrowhead=odot"]
        .map(|style| (format!("digraph {{ a -> b [{style}] }}"), style));
    for (text, expected) in operators.iter().chain(&styles) {
        assert!(
            matches!(fault(text).2, Error::UnsupportedEdge { written, .. } if written == *expected),
            "{text}"
        );
    }
    for tag in ["selected", "s"] {
        assert_eq!(
            fault(&format!("dag {{ a [{tag}] }}")),
            (1, 10, Error::SelectionNode { tag: tag.into() })
        );
    }
}

#[test]
fn faults_are_placed() {
    for (text, line, column, words) in [
        ("", 1, 1, "expected a graph"),
        ("action,outcome\n1,0", 1, 7, "found `,`"),
        ("a b c", 1, 1, "expected a graph"),
        ("dga { a -> b }", 1, 1, "expected `dag` or `digraph`"),
        ("dag {\r\n a ->\r\n}", 3, 1, "expected a node"),
        ("dag {\r a -> b", 2, 8, "closing `}`"),
        ("dag { a } dag { b }", 1, 11, "nothing after"),
        ("dag { é → b }", 1, 9, "found `→`"),
        ("dag { 'a' }", 1, 7, "double quote"),
        ("dag { \"a\n\" }", 1, 7, "closing quote"),
        ("dag { \"\" }", 1, 7, "cannot name a node"),
        ("dag { a<--b }", 1, 8, "found `<--`"),
        ("dag { a -> b -c }", 1, 14, "found `-`"),
        ("dag { a -> node }", 1, 12, "double quotes"),
        ("dag { {a b} [latent] }", 1, 13, "a group takes none"),
        ("dag { a [latent=perhaps] }", 1, 10, "yes, no"),
        ("dag { a [latent }", 1, 17, "an attribute or `]`"),
        ("dag { a <- b [dir=both] }", 1, 9, "contradicts"),
        (
            "digraph { a -> b [dir=up] }",
            1,
            19,
            "forward, back or both",
        ),
        ("digraph { a /* b }", 1, 13, "no closing */"),
        (
            "digraph { subgraph s {a} b -> subgraph s {} }",
            1,
            28,
            "opened before",
        ),
    ] {
        let (found_line, found_column, error) = fault(text);
        assert_eq!((found_line, found_column), (line, column), "{text}");
        assert!(error.to_string().contains(words), "{text}: {error}");
    }
}

#[test]
fn an_error_shows_its_line_without_control_characters() {
    let message = parse("dag {\n\ta -- b \u{1b}[2J\n}")
        .unwrap_err()
        .to_string();
    assert!(
        message.starts_with("line 2, column 4: `--` makes an undirected edge"),
        "{message}"
    );
    assert!(
        message.ends_with("\n  |  a -- b  [2J\n  |    ^"),
        "{message}"
    );
}

#[test]
fn limits_are_exact_and_refusals_early() {
    let nested = |depth| format!("dag {{ {} a {} }}", "{".repeat(depth), "}".repeat(depth));
    assert_eq!(graph(&nested(MAX_NESTING)).node_count(), 1);
    assert_eq!(fault(&nested(MAX_NESTING + 1)).2, Error::TooDeep);
    assert_eq!(fault(&nested(1_000_000)).2, Error::TooDeep);

    let group = |letter| {
        (0..100_000)
            .map(|i| format!("{letter}{i} "))
            .collect::<String>()
    };
    assert_eq!(
        fault(&format!("{{{}}} -> {{{}}}", group('a'), group('b'))).2,
        Error::TooManyEdges
    );
}
