//! Tests of `check`, from each kind of source to the findings.

use super::*;

const CLINIC: &str = "Age -> F -> A -> Y <- Age; A <- Frailty -> Y";

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

fn given(names: &str) -> Options {
    Options {
        forecast: "F".into(),
        outcome: words("Y"),
        given: words(names),
        ..Options::default()
    }
}

fn run(text: &str, options: &Options) -> Findings {
    check(&GraphSource::Text(text.into()), options).unwrap()
}

#[test]
fn an_ill_posed_forecast_gets_a_path_and_a_remedy() {
    let findings = run(CLINIC, &given("A Age"));
    assert_eq!(findings.open_path, Some(words("F A Frailty Y")));
    assert_eq!(
        findings.summary,
        "\"F\", as a forecast of \"Y\" given \"A\", \"Age\", is ill-posed: \
         conditioning on A opens F → A ← Frailty → Y, so there may be no correct forecast.",
    );
    let remedy = Remedy {
        given: words("A Age Frailty"),
        add: words("Frailty"),
        drop: vec![],
        cost: 1.0,
        is_cheapest: true,
    };
    assert_eq!(findings.remedy, Some(remedy));
    assert_eq!(
        (findings.separators, findings.separator_count),
        (vec![words("A Age Frailty")], Some(1))
    );
    assert!(run(CLINIC, &given("A Age Frailty")).well_posed);
}

#[test]
fn the_remedy_can_be_to_condition_on_less() {
    let findings = run("F -> A <- Y", &given("A"));
    assert_eq!(findings.separators, [words("")]);
    assert_eq!(findings.remedy.unwrap().drop, ["A"]);
    assert_eq!(
        findings.scope,
        Scope::OutcomeCausesGiven {
            outcome: "Y".into(),
            given: "A".into()
        }
    );
}

#[test]
fn the_remedy_drops_no_more_than_it_must() {
    let remedy = run("Sex; F -> A <- Y", &given("A Sex")).remedy.unwrap();
    assert_eq!((remedy.given, remedy.drop), (words("Sex"), words("A")));
}

#[test]
fn with_no_remedy_it_says_what_to_measure() {
    let findings = run(
        &format!("{CLINIC} Frailty [latent] Luck [latent] Luck -> Y"),
        &given("A"),
    );
    assert_eq!(
        (findings.separators.len(), findings.separator_count),
        (0, Some(0))
    );
    assert_eq!(
        (findings.remedy, findings.measure),
        (None, words("Frailty"))
    );
    assert_eq!(findings.obstacle.unwrap(), "F → A ← Frailty → Y");
    assert!(run("U [latent] U -> F -> Y", &given("")).measure.is_empty());
}

#[test]
fn costs_and_constraints_steer_the_remedy() {
    let text = "F -> A -> {B C} -> Y; D";
    let remedy = |options: Options| run(text, &options).remedy.unwrap().given;
    assert_eq!(remedy(given("")), ["A"]);
    assert_eq!(
        remedy(Options {
            cost: vec![("A".into(), 2.5)],
            ..given("")
        }),
        ["B", "C"]
    );
    assert_eq!(
        remedy(Options {
            exclude: words("A"),
            ..given("")
        }),
        ["B", "C"]
    );
    assert_eq!(
        remedy(Options {
            require: words("D"),
            ..given("")
        }),
        ["A", "D"]
    );
}

#[test]
fn a_long_list_of_separators_is_capped_and_starts_with_a_smallest() {
    let routes = |count| {
        (0..count)
            .map(|i| format!("F -> a{i} -> b{i} -> neck\n"))
            .collect::<String>()
            + "neck -> Y"
    };
    let few = run(&routes(6), &given(""));
    assert_eq!(
        (few.separators.len(), few.separator_count),
        (MAX_SEPARATORS, Some(65))
    );
    assert_eq!(
        few.separators[..2],
        [words("neck"), words("a0 a1 a2 a3 a4 a5")]
    );

    // The search spends itself on the 2⁴⁰ sets before the neck.
    let many = run(&routes(40), &given(""));
    assert_eq!(
        (many.separators.len(), many.separator_count),
        (MAX_SEPARATORS, None)
    );
    assert_eq!(many.separators[0], ["neck"]);
}

#[test]
fn a_search_that_runs_out_says_so_and_still_gives_a_remedy() {
    // Each length of route costs the flow a round, and a graph of this size gets fewer than 400.
    let route = |length| {
        (0..length)
            .map(|step| format!(" -> v{length}_{step}"))
            .collect::<String>()
    };
    let routes: String = (1..=400)
        .map(|length| format!("F{} -> Y\n", route(length)))
        .collect();
    let findings = run(&routes, &given(""));
    let remedy = findings.remedy.unwrap();
    assert!(!findings.first_is_smallest && !remedy.is_cheapest);
    assert!(run(&routes, &given(&remedy.given.join(" "))).well_posed);
}

#[test]
fn lists_files_and_text_give_the_same_findings() {
    let text = "F -> A -> Y; A <-> Y; Größe [latent] Größe -> Y";
    let expected = run(text, &given("A"));
    let lists = GraphLists::from(&text.parse::<Graph>().unwrap());
    assert_eq!(
        check(&GraphSource::Lists(lists), &given("A")).unwrap(),
        expected
    );

    let file = tempfile::NamedTempFile::new().unwrap();
    let from_file = |bytes: Vec<u8>| {
        std::fs::write(&file, bytes).unwrap();
        check(&GraphSource::File(file.path().into()), &given("A"))
    };
    let marked = format!("\u{feff}{text}");
    for bytes in [
        text.into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into(),
    ] {
        assert_eq!(
            Findings {
                source: None,
                ..from_file(bytes).unwrap()
            },
            expected
        );
    }
    assert!(matches!(
        from_file(b"F -> Gr\xf6\xdfe".into()),
        Err(Error::NotText { .. })
    ));

    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    let too_large = check(&GraphSource::File(file.path().into()), &given("A"));
    assert!(matches!(too_large, Err(Error::TooLarge { .. })));
}

#[test]
fn doubtful_questions_get_warnings() {
    assert!(run(CLINIC, &given("A")).warnings.is_empty());
    assert!(
        run("F -> A -> Y A [adjusted]", &given("A"))
            .warnings
            .is_empty()
    );
    for text in [
        "F -> A -> Y A [adjusted]",
        "F -> Y Y [latent]",
        "Y -> F",
        "F -> Y U [latnet]",
    ] {
        assert_eq!(run(text, &given("")).warnings.len(), 1, "{text}");
    }
}

#[test]
fn a_bad_option_is_named() {
    let both = Options {
        require: words("A"),
        exclude: words("A"),
        ..given("")
    };
    for (options, expected) in [
        (
            given("age"),
            r#"given: the graph has no node "age"; the nearest is "Age""#,
        ),
        (both, r#""A" is both required and excluded"#),
        (
            Options {
                require: words("Y"),
                ..given("")
            },
            r#"require: "Y" is both"#,
        ),
        (
            Options {
                cost: vec![("A".into(), -1.0)],
                ..given("A")
            },
            r#""A" costs -1"#,
        ),
    ] {
        let message = check(&GraphSource::Text(CLINIC.into()), &options)
            .unwrap_err()
            .to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn the_picture_marks_the_right_one_of_two_edges_and_shrinks_to_what_matters() {
    let crowd: String = (0..100).map(|i| format!(" Y -> later{i}")).collect();
    let picture = run(&format!("F -> A -> Y A <-> Y {crowd}"), &given("A"))
        .picture
        .unwrap();
    assert_eq!(
        picture
            .nodes
            .iter()
            .map(|node| node.role)
            .collect::<Vec<_>>(),
        [Role::Forecast, Role::Given, Role::Outcome]
    );
    let edges: Vec<_> = picture
        .edges
        .iter()
        .map(|edge| (edge.to, edge.bidirected, edge.open))
        .collect();
    assert_eq!(
        edges,
        [(1, false, true), (2, false, false), (2, true, true)]
    );
}
