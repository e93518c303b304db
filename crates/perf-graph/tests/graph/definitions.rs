//! Every algorithm against its definition, by brute force on seeded random graphs.

use perf_graph::{Arrow, Graph, GraphBuilder, Node, OpenPath, Question, SeparatorSearch, Verdict};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

/// A graph with disjoint sets in it.
#[derive(Debug)]
struct Case {
    graph: Graph,
    x: Vec<Node>,
    y: Vec<Node>,
    given: Vec<Node>,
    others: Vec<Node>,
}

fn cases(seed: u64, count: usize, most_nodes: usize) -> impl Iterator<Item = (Case, ChaCha8Rng)> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(move |_| {
        let len = rng.random_range(4..=most_nodes);
        let mut builder = GraphBuilder::new();
        let mut nodes: Vec<Node> = (0..len)
            .map(|at| builder.node(&format!("v{at}")).unwrap())
            .collect();
        nodes.shuffle(&mut rng);
        let directed = rng.random_range(1.0..3.5) / len as f64;
        let bidirected = rng.random_range(0.0..1.0) / len as f64;
        for (at, &late) in nodes.iter().enumerate() {
            builder.set_hidden(late, rng.random_bool(0.15)).unwrap();
            for &early in &nodes[..at] {
                if rng.random_bool(directed) {
                    builder.directed(early, late).unwrap();
                }
                if rng.random_bool(bidirected) {
                    builder.bidirected(early, late).unwrap();
                }
            }
        }
        let graph = builder.build().unwrap();
        nodes.shuffle(&mut rng);
        let [x, y] =
            [(); 2].map(|()| nodes.split_off(nodes.len() - 1 - usize::from(rng.random_bool(0.2))));
        let share = rng.random_range(0.0..0.6);
        let (given, others) = nodes
            .iter()
            .partition(|&&node| !graph.is_hidden(node) && rng.random_bool(share));
        (
            Case {
                graph,
                x,
                y,
                given,
                others,
            },
            ChaCha8Rng::from_rng(&mut rng),
        )
    })
}

fn steps(graph: &Graph, node: Node) -> Vec<(Arrow, Node)> {
    let kinds = [
        (Arrow::Forward, graph.children(node)),
        (Arrow::Backward, graph.parents(node)),
        (Arrow::Bidirected, graph.spouses(node)),
    ];
    kinds
        .into_iter()
        .flat_map(|(arrow, nodes)| nodes.iter().map(move |&next| (arrow, next)))
        .collect()
}

fn is_or_causes(graph: &Graph, node: Node, targets: &[Node]) -> bool {
    targets.contains(&node)
        || graph
            .children(node)
            .iter()
            .any(|&child| is_or_causes(graph, child, targets))
}

fn collides(before: Arrow, after: Arrow) -> bool {
    before != Arrow::Backward && after != Arrow::Forward
}

fn passes(graph: &Graph, before: Arrow, node: Node, after: Arrow, given: &[Node]) -> bool {
    if collides(before, after) {
        is_or_causes(graph, node, given)
    } else {
        !given.contains(&node)
    }
}

/// The fewest edges on an open simple path that extends `path`, by trying them all.
fn shortest(
    graph: &Graph,
    path: &mut Vec<Node>,
    before: Arrow,
    y: &[Node],
    given: &[Node],
) -> Option<usize> {
    let node = *path.last().unwrap();
    if y.contains(&node) {
        return Some(path.len() - 1);
    }
    let extend = |(arrow, next)| {
        if path.contains(&next) || !passes(graph, before, node, arrow, given) {
            return None;
        }
        path.push(next);
        let length = shortest(graph, path, arrow, y, given);
        path.pop();
        length
    };
    steps(graph, node).into_iter().filter_map(extend).min()
}

/// `before` is the arrow into the start: forward for a forecast's rule, and backward for none.
fn assert_open(case: &Case, path: &OpenPath<'_>, mut before: Arrow) {
    let (nodes, mut colliders) = (path.nodes(), path.colliders().iter());
    assert!(case.x.contains(&nodes[0]) && case.y.contains(nodes.last().unwrap()));
    assert_eq!(path.arrows().len() + 1, nodes.len());
    for (at, &arrow) in path.arrows().iter().enumerate() {
        assert!(!nodes[at + 1..].contains(&nodes[at]), "{path} in {case:?}");
        assert!(steps(&case.graph, nodes[at]).contains(&(arrow, nodes[at + 1])));
        assert!(
            passes(&case.graph, before, nodes[at], arrow, &case.given),
            "{path} in {case:?}"
        );
        if collides(before, arrow) {
            let collider = colliders.next().unwrap();
            assert_eq!(collider.node, nodes[at]);
            assert!(case.given.contains(&collider.opened_by));
            assert!(is_or_causes(
                &case.graph,
                collider.node,
                &[collider.opened_by]
            ));
        }
        before = arrow;
    }
    assert!(colliders.next().is_none());
}

#[test]
fn the_witness_is_a_shortest_open_simple_path() {
    for (case, _) in cases(1, 4000, 9) {
        let Case {
            graph, x, y, given, ..
        } = &case;
        let from = |&start: &Node| shortest(graph, &mut vec![start], Arrow::Backward, y, given);
        let expected = x.iter().filter_map(from).min();
        let path = graph.open_path(x, y, given).unwrap();
        assert_eq!(
            path.as_ref().map(|path| path.arrows().len()),
            expected,
            "{case:?}"
        );
        assert_eq!(
            graph.is_separated(x, y, given).unwrap(),
            expected.is_none(),
            "{case:?}"
        );
        path.inspect(|path| assert_open(&case, path, Arrow::Backward));
    }
}

#[test]
fn the_two_searches_agree_on_larger_graphs() {
    let mut separated = 0;
    for (case, _) in cases(2, 1000, 150) {
        let Case {
            graph, x, y, given, ..
        } = &case;
        let expected = graph.open_path(x, y, given).unwrap().is_none();
        assert_eq!(
            graph.is_separated(x, y, given).unwrap(),
            expected,
            "{case:?}"
        );
        separated += usize::from(expected);
    }
    assert!((100..900).contains(&separated), "{separated}");
}

#[test]
fn the_verdict_is_separation_of_a_new_parent_of_the_forecast() {
    for (case, _) in cases(3, 4000, 9) {
        let Case {
            graph, x, y, given, ..
        } = &case;
        let mut builder = GraphBuilder::from(graph);
        let rule = builder.node("rule").unwrap();
        builder.directed(rule, x[0]).unwrap();
        let expected = shortest(
            &builder.build().unwrap(),
            &mut vec![rule],
            Arrow::Backward,
            y,
            given,
        );

        let question = Question::new(graph, x[0], y, given).unwrap();
        assert_eq!(question.is_well_posed(), expected.is_none(), "{case:?}");
        if let Verdict::IllPosed(path) = question.verdict() {
            assert_eq!(Some(path.nodes().len()), expected);
            assert_open(&case, &path, Arrow::Forward);
        }
        let small = question.projection().unwrap();
        let separated = small
            .graph
            .is_separated(&[small.rule], &small.outcomes, &small.given);
        assert_eq!(separated.unwrap(), expected.is_none(), "{case:?}");
    }
}

/// Checks all three searches against a test of every subset of the allowed nodes.
fn assert_separators(
    case: &Case,
    search: SeparatorSearch<'_>,
    rng: &mut impl Rng,
    separates: impl Fn(&[Node]) -> bool,
) -> usize {
    let (required, optional): (Vec<Node>, Vec<Node>) =
        case.given.iter().partition(|_| rng.random_bool(0.2));
    let mut allowed = [&optional[..], &case.others].concat();
    allowed.retain(|_| rng.random_bool(0.9));
    let search = search
        .including(&required)
        .unwrap()
        .among(&allowed)
        .unwrap();
    allowed.retain(|&node| !case.graph.is_hidden(node));

    let set = |bits: usize| {
        let chosen = allowed
            .iter()
            .enumerate()
            .filter(|(at, _)| bits >> at & 1 == 1);
        let mut set: Vec<Node> = chosen
            .map(|(_, &node)| node)
            .chain(required.clone())
            .collect();
        set.sort();
        set
    };
    let working: Vec<usize> = (0..1 << allowed.len())
        .filter(|&bits| separates(&set(bits)))
        .collect();
    let is_minimal = |&&bits: &&usize| {
        working
            .iter()
            .all(|&other| other == bits || other & !bits != 0)
    };
    let mut expected: Vec<Vec<Node>> = working
        .iter()
        .filter(is_minimal)
        .map(|&bits| set(bits))
        .collect();
    expected.sort();

    let mut all = search.all();
    let mut found: Vec<Vec<Node>> = all.by_ref().map(|set| set.nodes().to_vec()).collect();
    assert!(all.is_complete());
    assert_eq!(
        search.minimal().map(|set| set.nodes().to_vec()).as_ref(),
        found.first()
    );
    found.sort();
    assert_eq!(found, expected, "{case:?}");

    assert_eq!(search.obstacle().is_some(), expected.is_empty(), "{case:?}");
    let smallest = search.smallest().map(|set| set.nodes().len());
    assert_eq!(smallest, expected.iter().map(Vec::len).min(), "{case:?}");
    // Tenths are not exact in binary, and some nodes are free.
    let tenths: Vec<u32> = case.graph.nodes().map(|_| rng.random_range(0..8)).collect();
    let total = |set: &[Node]| set.iter().map(|node| tenths[node.index()]).sum::<u32>();
    let cheapest = search
        .cheapest(|node| f64::from(tenths[node.index()]) / 10.0)
        .unwrap();
    assert!(
        cheapest
            .iter()
            .all(|set| expected.contains(&set.nodes().to_vec())),
        "{case:?}"
    );
    assert_eq!(
        cheapest.map(|set| total(set.nodes())),
        expected.iter().map(|set| total(set)).min()
    );
    expected.len()
}

#[test]
fn separators_are_exactly_the_minimal_subsets_that_work() {
    let mut with_several = 0;
    for (case, mut rng) in cases(4, 3000, 12) {
        let Case { graph, x, y, .. } = &case;
        let separates = |set: &[Node]| graph.is_separated(x, y, set).unwrap();
        let count = assert_separators(&case, graph.separators(x, y).unwrap(), &mut rng, separates);
        with_several += usize::from(count > 1);

        let ask = |set: &[Node]| Question::new(graph, x[0], y, set).unwrap();
        if x.len() == 1 {
            assert_separators(&case, ask(&[]).separators(), &mut rng, |set| {
                ask(set).is_well_posed()
            });
        }
    }
    assert!(with_several > 50, "{with_several}");
}

/// Sparse random graphs seldom have many separators, so these are layered from x to y.
#[test]
fn layered_graphs_have_all_their_separators_listed() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let mut most = 0;
    for _ in 0..150 {
        let mut text = String::from("x -> {a0 b0 c0} {a3 b3 c3} -> y\n");
        for layer in 0..3 {
            for (from, to) in
                ["aa", "bb", "cc", "ab", "ba", "bc", "cb"].map(|pair| pair.split_at(1))
            {
                if rng.random_bool(if from == to { 0.9 } else { 0.15 }) {
                    let arrow = if rng.random_bool(0.1) { "<->" } else { "->" };
                    text += &format!("{from}{layer} {arrow} {to}{}\n", layer + 1);
                }
            }
        }
        let graph = crate::graph(&text);
        let (x, y) = (crate::nodes(&graph, "x"), crate::nodes(&graph, "y"));
        let others = graph
            .nodes()
            .filter(|&node| node != x[0] && node != y[0])
            .collect();
        let case = Case {
            graph,
            x,
            y,
            given: Vec::new(),
            others,
        };
        let search = case.graph.separators(&case.x, &case.y).unwrap();
        let separates = |set: &[Node]| case.graph.is_separated(&case.x, &case.y, set).unwrap();
        most = most.max(assert_separators(&case, search, &mut rng, separates));
    }
    assert!(most >= 30, "{most}");
}

#[test]
fn projection_keeps_separation_and_ancestry() {
    for (case, mut rng) in cases(6, 3000, 10) {
        let Case {
            graph,
            x,
            y,
            given,
            others,
        } = &case;
        let mut keep = [&x[..], y, given].concat();
        keep.extend(others.iter().filter(|_| rng.random_bool(0.3)));
        let projected = graph.project(&keep).unwrap();
        let [x2, y2, given2] =
            [x, y, given].map(|set| projected.select(&graph.names(set)).unwrap());
        assert_eq!(
            projected.is_separated(&x2, &y2, &given2),
            graph.is_separated(x, y, given),
            "{case:?}"
        );
        assert_eq!(
            is_or_causes(&projected, x2[0], &y2),
            is_or_causes(graph, x[0], y)
        );
        // Projecting in two steps gives the same graph as in one.
        assert_eq!(
            projected.project(&[x2, y2].concat()),
            graph.project(&[&x[..], y].concat())
        );
    }
}
