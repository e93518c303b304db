//! `performative check`.

use serde_json::json;

use crate::support::Sandbox;

const CLINIC: &str = "check clinic --forecast Risk --outcome Death --given Treatment";

fn examples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("clinic", include_str!("../../examples/clinic.dagitty"));
    sandbox.write("traffic", include_str!("../../examples/traffic.dot"));
    sandbox
}

#[test]
fn json_has_the_verdict_the_path_and_the_separators() {
    let found = examples()
        .run(&format!("{CLINIC} --given Age --json"))
        .json();
    let graph = json!({"nodes": 6, "hidden_nodes": 1, "directed_edges": 7, "bidirected_edges": 0});
    assert_eq!(found["graph"], graph);
    assert_eq!(found["well_posed"], false);
    assert_eq!(
        found["open_path"],
        json!(["Risk", "Treatment", "Bedside score", "Frailty", "Death"])
    );
    assert_eq!(found["open_path_arrows"], json!(["->", "<-", "<-", "->"]));
    assert_eq!(
        found["separators"],
        json!([["Age", "Bedside score", "Treatment"]])
    );
    assert_eq!(found["remedy"]["add"], json!(["Bedside score"]));
}

#[test]
fn no_separator_and_the_empty_one_read_differently() {
    let sandbox = examples();
    let none = "check traffic --forecast Forecast --outcome Delay";
    assert_eq!(
        sandbox.run(&format!("{none} --json")).json()["separators"],
        json!([])
    );
    assert!(sandbox.run(none).success().contains("Measure Weather"));

    let empty = "check traffic --forecast Route --outcome Hour";
    let found = sandbox.run(&format!("{empty} --json")).json();
    assert_eq!(
        (&found["separators"], &found["open_path"]),
        (&json!([[]]), &json!(null))
    );
    assert!(
        sandbox
            .run(empty)
            .success()
            .contains("Nothing need be given")
    );
}

#[test]
fn a_gate_fails_an_ill_posed_forecast() {
    let sandbox = examples();
    assert_eq!(sandbox.run(CLINIC).code, 0);
    assert_eq!(sandbox.run(&format!("{CLINIC} --gate")).code, 1);
    assert_eq!(
        sandbox
            .run("check traffic --forecast Route --outcome Hour --gate")
            .code,
        0
    );
}

#[test]
fn costs_choose_the_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("g", "F -> A -> {B C} -> Y");
    let found = sandbox
        .run("check g --forecast F --outcome Y --cost A=3 --cost B=0.5 --json")
        .json();
    assert_eq!(
        found["remedy"],
        json!({"given": ["B", "C"], "add": ["B", "C"], "drop": [], "cost": 1.5, "is_cheapest": true})
    );
    assert!(
        sandbox
            .run("check g --forecast F --outcome Y --cost A")
            .refusal()
            .contains("Frailty=2.5")
    );
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let sandbox = examples();
    sandbox.write("loop", "dag {\nF -> Y\nY -> F\n}");
    for (args, expected) in [
        (
            "loop --forecast F --outcome Y",
            "loop, line 3, column 3: the graph has a cycle, F → Y → F",
        ),
        (
            "clinic --forecast risk --outcome Death",
            "the nearest is \"Risk\"",
        ),
        (
            "clinic --forecast Risk --outcome Death --given Frailty",
            "\"Frailty\" is hidden",
        ),
        ("absent --forecast F --outcome Y", "cannot read absent"),
    ] {
        let refusal = sandbox.run(&format!("check {args}")).refusal();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn the_page_draws_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("g", r#"F -> "<b>A&B</b>" -> Y"#);
    sandbox
        .run("check g --forecast F --outcome Y --html page.html")
        .success();
    let page = sandbox.read("page.html");
    let drawing = &page[page.find("<svg").unwrap()..page.find("</svg>").unwrap()];
    assert!(drawing.contains("&lt;b&gt;A&amp;B&lt;/b&gt;"));
    assert!(!page.contains("<b>A"));
}
