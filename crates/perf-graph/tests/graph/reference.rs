//! Answers on which networkx, CIfly and dagitty agree.

use serde::Deserialize;

use crate::graph;

#[derive(Debug, Deserialize)]
struct Case {
    graph: String,
    x: Vec<String>,
    y: Vec<String>,
    #[serde(default)]
    given: Vec<String>,
    separated: Option<bool>,
    separators: Option<Vec<Vec<String>>>,
}

fn cases(lines: &str) -> Vec<Case> {
    let cases: Vec<Case> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(cases.len() >= 100);
    cases
}

#[test]
fn separation_agrees_with_the_peers() {
    for case in cases(include_str!("../data/separation.jsonl")) {
        let graph = graph(&case.graph);
        let [x, y, given] = [&case.x, &case.y, &case.given].map(|set| graph.select(set).unwrap());
        assert_eq!(
            graph.is_separated(&x, &y, &given).ok(),
            case.separated,
            "{case:?}"
        );
        let path = graph.open_path(&x, &y, &given).unwrap();
        assert_eq!(Some(path.is_none()), case.separated, "{case:?}");
    }
}

#[test]
fn separators_agree_with_the_peers() {
    for case in cases(include_str!("../data/separators.jsonl")) {
        let graph = graph(&case.graph);
        let [x, y] = [&case.x, &case.y].map(|set| graph.select(set).unwrap());
        let search = graph.separators(&x, &y).unwrap();
        let mut found: Vec<_> = search.all().map(|set| set.nodes().to_vec()).collect();
        let listed = case.separators.as_ref().unwrap().iter();
        let mut expected: Vec<_> = listed.map(|set| graph.select(set).unwrap()).collect();
        expected.iter_mut().for_each(|set| set.sort());
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "{case:?}");
    }
}
