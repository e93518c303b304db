//! Inputs of the kinds that have broken other packages, and the cases that define Theorem 1.

use perf_graph::{Error, Graph, GraphBuilder, Question, Scope, Verdict};

use crate::{fault, graph, nodes};

fn separators(text: &str, x: &str, y: &str) -> Vec<String> {
    let graph = graph(text);
    let search = graph
        .separators(&nodes(&graph, x), &nodes(&graph, y))
        .unwrap();
    search.all().map(|set| set.to_string()).collect()
}

fn witness(graph: &Graph, x: &str, y: &str, given: &str) -> Option<String> {
    let [x, y, given] = [x, y, given].map(|names| nodes(graph, names));
    let path = graph.open_path(&x, &y, &given).unwrap();
    assert_eq!(graph.is_separated(&x, &y, &given), Ok(path.is_none()));
    path.map(|path| path.to_string())
}

fn why_not(text: &str, given: &[&str]) -> Option<String> {
    match Question::named(&graph(text), "F", &["Y"], given)
        .unwrap()
        .verdict()
    {
        Verdict::WellPosed => None,
        Verdict::IllPosed(path) => Some(path.explain()),
    }
}

#[test]
fn no_separator_is_not_the_empty_one() {
    assert!(separators("A->B", "A", "B").is_empty());
    assert_eq!(separators("A->B<-C", "A", "C"), ["{}"]);
}

#[test]
fn minimal_is_not_minimum() {
    let text = "A->X A->B B->X C->B C->Y";
    assert_eq!(separators(text, "X", "Y"), ["{A, B}", "{C}"]);
    let graph = graph(text);
    let search = graph
        .separators(&nodes(&graph, "X"), &nodes(&graph, "Y"))
        .unwrap();
    assert_eq!(search.smallest().unwrap().names(), ["C"]);
}

#[test]
fn overlapping_sets_are_an_error() {
    let graph = graph("A->B");
    let (a, b) = (nodes(&graph, "A"), nodes(&graph, "B"));
    for (x, y, given) in [(&a, &b, &a), (&a, &b, &b), (&a, &a, &vec![])] {
        assert!(matches!(
            graph.is_separated(x, y, given),
            Err(Error::Overlap { .. })
        ));
        assert!(matches!(
            graph.open_path(x, y, given),
            Err(Error::Overlap { .. })
        ));
        let search = graph
            .separators(x, y)
            .and_then(|search| search.including(given));
        assert!(matches!(search, Err(Error::Overlap { .. })));
    }
}

#[test]
fn a_node_listed_twice_counts_once() {
    let graph = graph("A->B->C");
    assert_eq!(witness(&graph, "A A A A A", "C C", "B B B B B B"), None);
}

#[test]
fn a_bidirected_edge_makes_a_collider() {
    let graph = graph("A->B B->D B<->C");
    assert_eq!(witness(&graph, "A", "C", ""), None);
    assert_eq!(witness(&graph, "A", "C", "B").unwrap(), "A → B ↔ C");
    assert_eq!(witness(&graph, "A", "C", "D").unwrap(), "A → B ↔ C");
}

#[test]
fn a_pair_can_have_two_edges() {
    assert_eq!(
        witness(&graph("Z->X X->Y X<->Y"), "Z", "Y", "X").unwrap(),
        "Z → X ↔ Y"
    );
}

#[test]
fn a_cycle_is_shown() {
    let cycle = |names: &[&str]| Error::Cycle {
        nodes: names.iter().map(|&name| name.into()).collect(),
    };
    assert_eq!(fault("a->b->c->a"), (1, 8, cycle(&["a", "b", "c"])));
    assert_eq!(
        fault("z <- y\nx -> a -> b -> y\nb -> a"),
        (3, 3, cycle(&["a", "b"]))
    );
    assert_eq!(fault("a -> a"), (1, 3, cycle(&["a"])));
    assert!(fault("a->b->c->a").2.to_string().contains("a → b → c → a"));
}

#[test]
fn many_blocked_paths_do_not_hide_the_open_one() {
    let blocked: String = (0..150).map(|i| format!("x->c{i}<-y ")).collect();
    assert_eq!(
        witness(&graph(&(blocked + "x->m->y")), "x", "y", "").unwrap(),
        "x → m → y"
    );
}

#[test]
fn exponentially_many_paths_are_not_walked() {
    let layers: String = (0..30).map(|i| format!("{{a{i} b{i}}} -> ")).collect();
    let text = format!("x -> {layers} y");
    assert_eq!(witness(&graph(&text), "x", "y", "a29 b29"), None);
    assert_eq!(separators(&text, "x", "y").len(), 30);
}

#[test]
fn separators_are_yielded_before_they_are_all_listed() {
    let graph = graph(
        &(0..40)
            .map(|i| format!("x->a{i}->b{i}->y "))
            .collect::<String>(),
    );
    let search = graph
        .separators(&nodes(&graph, "x"), &nodes(&graph, "y"))
        .unwrap();
    assert_eq!(search.all().next().unwrap().nodes().len(), 40);
    let mut some = search.all().within(50);
    assert_eq!(some.by_ref().count(), 50);
    assert!(!some.is_complete());
}

#[test]
fn a_wide_graph_with_one_separator_takes_one_search() {
    let graph = graph(
        &(0..1000)
            .map(|i| format!("x->a{i}->y "))
            .collect::<String>(),
    );
    let search = graph
        .separators(&nodes(&graph, "x"), &nodes(&graph, "y"))
        .unwrap();
    let mut all = search.all().within(1);
    assert_eq!(all.by_ref().count(), 1);
    assert!(all.is_complete());
}

#[test]
fn a_chain_of_a_million_nodes_overflows_no_stack() {
    let chain: String = (1..1_000_000).map(|i| format!("->v{i}")).collect();
    let graph = graph(&format!("v0{chain}"));
    assert_eq!(witness(&graph, "v0", "v999999", "v500000"), None);
    let question = Question::named(&graph, "v0", &["v999999"], &[]).unwrap();
    let Verdict::IllPosed(path) = question.verdict() else {
        panic!("the chain is open")
    };
    assert_eq!(path.nodes().len(), 1_000_000);
    assert!(path.explain().contains("v7 → (999984 more) v999992 →"));
    assert_eq!(question.separators().smallest().unwrap().nodes().len(), 1);
    assert_eq!(question.projection().unwrap().graph.directed_count(), 1);
}

#[test]
fn a_name_is_never_split() {
    for (text, name) in [
        ("a -> income-gap", "income-gap"),
        ("a -> b-1->c", "b-1"),
        ("a -> item#1 -> c", "item#1"),
    ] {
        assert_eq!(
            fault(text),
            (1, 6, Error::NeedsQuotes { name: name.into() })
        );
    }
}

#[test]
fn a_group_can_end_a_chain() {
    let graph = graph("digraph { a -> b -> {c; d} }");
    assert_eq!((graph.node_count(), graph.directed_count()), (4, 3));
}

#[test]
fn the_witness_is_explained() {
    for (text, given, expected) in [
        ("F -> A -> Y", &[][..], "nothing given blocks F → A → Y"),
        (
            "F -> A -> Y A <-> Y",
            &["A"],
            "conditioning on A opens F → A ↔ Y",
        ),
        (
            "F -> A <-> B <-> C <- Y",
            &["C", "A", "B"],
            "conditioning on A, B and C opens F → A ↔ B ↔ C ← Y",
        ),
        (
            "X -> F -> A -> Y <- X",
            &["A"],
            "conditioning on A (an effect of F) opens F ← X → Y",
        ),
        (
            "F -> M <-> N <-> Y; {M N} -> A",
            &["A"],
            "conditioning on A (an effect of M) opens F → M ↔ N ↔ Y",
        ),
    ] {
        assert_eq!(why_not(text, given).unwrap(), expected);
    }
}

#[test]
fn a_forecast_that_affects_nothing_is_well_posed_whatever_it_reads() {
    assert_eq!(why_not("F <- X -> Y", &[]), None);
}

#[test]
fn given_nodes_are_not_merged() {
    assert_eq!(why_not("F -> A1 A2 <-> Y", &["A1", "A2"]), None);
}

#[test]
fn the_scope_says_what_the_verdict_rests_on() {
    let scope = |text| {
        Question::named(&graph(text), "F", &["Y"], &["A"])
            .unwrap()
            .scope()
    };
    assert_eq!(scope("F -> A -> Y <- F A <-> Y"), Scope::Published);
    assert_eq!(scope("X -> F -> A -> Y"), Scope::ForecastHasInputs);
    assert_eq!(scope("Y <-> F -> A -> Y"), Scope::ForecastHasInputs);
    assert!(matches!(
        scope("Y -> F -> A"),
        Scope::OutcomeCausesGiven { .. }
    ));
}

#[test]
fn a_question_that_cannot_be_asked_says_why() {
    let graph = graph("U [latent] Forecast -> Treatment -> Death <- U");
    let refusal = |outcomes, given| {
        Question::named(&graph, "Forecast", outcomes, given)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(&["death"], &[]),
        r#"the graph has no node "death"; the nearest is "Death""#
    );
    assert!(refusal(&["Death"], &["Traetment"]).ends_with(r#"the nearest is "Treatment""#));
    assert!(refusal(&["Death"], &["U"]).starts_with(r#""U" is hidden"#));
    assert!(refusal(&["Death"], &["Forecast"]).contains("both the forecast and given"));
    assert_eq!(refusal(&[], &[]), Error::NoOutcome.to_string());
}

#[test]
fn a_bounded_flow_says_when_it_is_unfinished() {
    // Routes of two lengths take a round each.
    let graph = graph("x -> a -> y; x -> b -> c -> y");
    let search = graph
        .separators(&nodes(&graph, "x"), &nodes(&graph, "y"))
        .unwrap();
    let size = |rounds| {
        search
            .cheapest_within(rounds, |_| 1.0)
            .map(|set| set.unwrap().nodes().len())
    };
    assert_eq!(
        (size(1), size(2)),
        (Err(Error::Unfinished { rounds: 1 }), Ok(2))
    );
}

#[test]
fn a_bad_cost_is_refused() {
    let graph = graph("x -> m -> y");
    let search = graph
        .separators(&nodes(&graph, "x"), &nodes(&graph, "y"))
        .unwrap();
    for cost in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            search.cheapest(|_| cost),
            Err(Error::InvalidCost { .. })
        ));
    }
}

#[test]
fn a_node_of_another_graph_is_refused() {
    let (small, foreign) = (graph("a -> b"), nodes(&graph("a -> b -> c"), "c"));
    let (a, b) = (nodes(&small, "a"), nodes(&small, "b"));
    for error in [
        small.is_separated(&a, &b, &foreign).err(),
        small.open_path(&foreign, &b, &[]).err(),
        small.project(&foreign).err(),
        small.separators(&a, &b).unwrap().among(&foreign).err(),
        GraphBuilder::from(&small).directed(a[0], foreign[0]).err(),
    ] {
        assert_eq!(error, Some(Error::ForeignNode { index: 2, nodes: 2 }));
    }
}

#[test]
fn hidden_nodes_project_to_bidirected_edges() {
    let projected = graph("a b c u [latent] v [latent] a -> u -> {b v} v -> c").project_observed();
    assert_eq!(projected, Ok(graph("a -> {b c} b <-> c")));
}
