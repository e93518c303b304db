//! `performative analyze`, run as a user runs it.

use serde_json::{Value, json};

use crate::support::Sandbox;

const MODEL: &str = "actions = ['wait', 'treat']\ntruth = [0.5, 0.25]\n[policy]\nrule = 'argmax'\n";

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!(
        (found.as_f64().unwrap() - expected).abs() < 1e-7,
        "{found} is not {expected}"
    );
}

#[test]
fn the_worked_examples_run_by_name() {
    let sandbox = Sandbox::new();
    for (name, honest, best) in [
        ("classical", -3.0 / 16.0, -3.0 / 16.0),
        ("covid-conditional", 0.0, 0.0),
        ("pathology-1", -0.25, -3.0 / 16.0),
        ("pathology-2", -0.25, -0.21),
        ("pathology-2-exploring", -23.0 / 96.0, -131.0 / 600.0),
        ("poster", -3.0 / 16.0, -0.160_625),
    ] {
        let found = sandbox
            .run(&format!("analyze {name} --objective brier --json"))
            .json();
        assert_close(&found["honest_value"], honest);
        assert_close(&found["best_value"], best);
        assert_eq!(
            (&found["proper"], &found["method"]),
            (&json!(honest == best), &json!("exact"))
        );
    }
    let found = sandbox.run("analyze self-defeating --json").json();
    assert_eq!(
        (&found["honest_value"], &found["best_forecast"]),
        (&Value::Null, &json!([0.5]))
    );
    assert_eq!(found["fixed_points"]["points"], json!([]));

    let found = sandbox
        .run("analyze decision --objective utility-brier --json")
        .json();
    assert_close(&found["best_value"], 0.65);
    assert_close(&found["advice"]["safe_delta"], 4.0);
    let found = sandbox
        .run("analyze decision --objective utility-brier --delta 5 --json")
        .json();
    assert_eq!(found["objectives"][0]["best"]["action"], "treat");
}

#[test]
fn an_unattained_supremum_gives_its_limit_and_a_witness_near_it() {
    let sandbox = Sandbox::new();
    let found = sandbox
        .write("m.toml", format!("{MODEL}explore = 0.1"))
        .run("analyze m.toml --json")
        .json();
    // Both forecasts meet at their mean, weighted by how often each action is taken.
    let meeting = 0.05 * 0.5 + 0.95 * 0.25;
    assert_close(&found["best_forecast"][0], meeting);
    assert_close(&found["best_forecast"][1], meeting);
    assert_close(&found["best_value"], -meeting * (1.0 - meeting));
    assert_close(
        &found["advice"]["exploration"]["least"],
        3.0 - 5.0_f64.sqrt(),
    );
    let brier = &found["objectives"][0];
    assert_eq!(
        (&brier["attained"], &brier["best"]["action"]),
        (&json!(false), &json!("treat"))
    );
}

#[test]
fn a_search_never_says_proper() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.toml",
        MODEL.replace("'argmax'", "'softmax'\ntemperature = 0.2"),
    );
    let found = sandbox
        .run("analyze m.toml --objective divergence --json")
        .json();
    assert_eq!(
        (&found["proper"], &found["method"]),
        (&Value::Null, &json!("search"))
    );
    assert!(
        sandbox
            .run("analyze m.toml --objective divergence")
            .success()
            .contains("No exploit found")
    );
    assert_eq!(
        sandbox
            .run("analyze m.toml --objective divergence --gate")
            .code,
        3
    );
    assert_eq!(
        sandbox.run("analyze m.toml --objective brier --gate").code,
        1
    );
}

#[test]
fn the_page_has_pictures_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", MODEL.replace("wait", "<script>"));
    sandbox.run("analyze m.toml --html page.html").success();
    let page = sandbox.read("page.html");
    assert_eq!(page.matches("<svg").count(), 7);
    assert!(!page.contains("<script>"));
}

#[test]
fn bad_input_is_refused_with_what_would_be_valid() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", format!("{MODEL}explore = 10"));
    for (arguments, expected) in [
        (
            "m.toml",
            "m.toml, line 5, column 11: `policy.explore` is 10, but must be a number from 0 to 1",
        ),
        ("absent.toml", "\"pathology-1\""),
        ("poster --objective bier", "\"inverse-propensity\""),
        ("poster --objective utility", "needs a [utility] table"),
        ("covid --objective divergence", "a forecast for each action"),
        ("decision --delta -1", "delta is -1"),
        ("decision --explore 2", "from 0 to 1"),
    ] {
        let message = sandbox.run(&format!("analyze {arguments}")).refusal();
        assert!(message.contains(expected), "{message}");
    }
}
