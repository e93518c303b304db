//! One counter-model of each shape. `cargo xtask verify` goes through every small graph.

use perf_graph::Graph;

use super::*;

fn counter(text: &str, given: &[&str]) -> Option<CounterModel> {
    let graph: Graph = text.parse().unwrap();
    CounterModel::new(&Question::named(&graph, "F", &["Y"], given).unwrap()).unwrap()
}

#[test]
fn each_shape_of_path_defeats_every_forecast() {
    for (text, given, equations) in [
        ("F -> M -> Y", &[][..], "Y = g(F)\n"),
        (
            "X -> F -> A; X -> Y",
            &["A"],
            "A = g(F) ⊕ coin1\nY = coin1\n",
        ),
        (
            "F -> A <-> B <- Y; C",
            &["A", "B", "C"],
            "Y = coin2\nA = g(F) ⊕ coin1\nB = coin1 ⊕ Y\n",
        ),
    ] {
        let counter = counter(text, given).unwrap();
        assert_eq!(counter.to_string(), equations);
        let model = counter.model().unwrap();
        for p in [0.0, 0.25, 0.5, 0.75, 1.0] {
            let forecast = Conditional::bernoulli(vec![p; 1 << given.len()]).unwrap();
            assert!(
                !model.correctness(&forecast).unwrap().observational,
                "{text} at {p}"
            );
        }
    }
}

#[test]
fn a_well_posed_question_has_none() {
    assert!(counter("F -> A -> Y", &["A"]).is_none());
}

#[test]
fn too_many_actions_are_refused() {
    let names: Vec<String> = (0..=MAX_GIVEN).map(|i| format!("A{i}")).collect();
    let given: Vec<&str> = names.iter().map(String::as_str).collect();
    let counter = counter(&format!("F -> Y {}", names.join(" ")), &given).unwrap();
    assert!(matches!(counter.model::<f64>(), Err(Error::TooMany { .. })));
}
