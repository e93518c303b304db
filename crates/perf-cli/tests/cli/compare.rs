//! `performative compare`, and the utility options that it shares with `audit`.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::Sandbox;

const OFFERS: &str = "crates/perf-cli/examples/compare/offers.csv --action action --outcome stayed \
    --count customers --forecast close_{action}";
const RIVAL: &str = "--versus rough_{action}";
const PROFIT: &str = "--propensity propensity --value 100 --cost offer=10";
const BANNERS: &str = "crates/perf-cli/examples/compare/old.csv --action banner --outcome bought \
    --count visits --forecast forecast --versus-log crates/perf-cli/examples/compare/new.csv";

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!(
        (found.as_f64().unwrap() - expected).abs() < 1e-9,
        "{found} is not {expected}"
    );
}

fn json_of(args: &str) -> Value {
    Sandbox::new().run(&format!("{args} --json")).json()
}

#[test]
fn on_one_log_the_more_accurate_forecast_can_decide_worse() {
    let found = json_of(&format!("compare {OFFERS} {RIVAL} {PROFIT}"));
    // The mean squared errors over the four cells are 0.0018 and 0.0086.
    assert_near(
        &found["divergence"]["difference"]["estimate"],
        0.0018 - 0.0086,
    );
    assert_near(&found["utility"]["values"][0], (80.0 + 40.0) / 2.0);
    assert_near(&found["utility"]["values"][1], (80.0 + 50.0) / 2.0);
    assert_eq!(found["following"]["differing_rows"], 5000);
    assert_eq!(
        (&found["divergence"]["favours"], &found["better"]),
        (&json!("first"), &json!("second"))
    );
    assert_eq!(found["disagreements"], json!(["divergence_and_utility"]));
}

#[test]
fn accuracy_alone_names_no_better_forecaster() {
    for (options, reason) in [("", "no_value"), ("--value 100", "no_propensity")] {
        let found = json_of(&format!("compare {OFFERS} {RIVAL} {options}"));
        assert_eq!(found["divergence"]["favours"], "first");
        assert_eq!(
            (&found["better"], &found["no_utility"]),
            (&Value::Null, &json!(reason))
        );
    }
    let found = json_of(&format!("compare {OFFERS} --versus rough_none {PROFIT}"));
    assert_eq!(found["no_utility"], "taken_action_only");
}

#[test]
fn each_forecaster_has_the_verdict_of_its_own_audit() {
    let found = json_of(&format!("compare {OFFERS} {RIVAL}"));
    for (side, columns) in [OFFERS.to_owned(), OFFERS.replace("close_", "rough_")]
        .iter()
        .enumerate()
    {
        let audit = json_of(&format!("audit {columns}"));
        for field in ["verdict", "divergence", "classical"] {
            assert_eq!(found["forecasters"][side][field], audit[field]);
        }
    }
}

#[test]
fn on_separate_logs_the_brier_loss_misleads() {
    let found = json_of(&format!("compare {BANNERS} --value 1"));
    assert_eq!(found["loss"]["favours"], "first");
    assert_eq!(
        (&found["divergence"]["favours"], &found["better"]),
        (&json!("second"), &json!("second"))
    );
    assert_near(&found["utility"]["difference"]["estimate"], 0.12 - 0.28);
    assert_eq!(
        found["disagreements"],
        json!(["loss_and_divergence", "loss_and_utility"])
    );
}

#[test]
fn a_gap_in_loss_that_is_only_difficulty_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "arm,y,f,n\nx,1,0.1,100\nx,0,0.1,900\n");
    sandbox.write("b.csv", "arm,y,f,n\nx,1,0.3,300\nx,0,0.3,700\n");
    let command = "compare a.csv --versus-log b.csv --action arm --outcome y --count n --forecast f --value 1";
    let found = sandbox.run(&format!("{command} --json")).json();
    assert_eq!(
        found["disagreements"],
        json!(["loss_and_divergence", "loss_and_utility"])
    );
    assert!(
        sandbox
            .run(command)
            .success()
            .contains("cannot tell them apart")
    );
}

#[test]
fn blanking_bad_outcomes_wins_no_comparison() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "arm,y,f,n\nx,1,0.5,500\nx,0,0.5,500\n");
    let command = "compare a.csv --versus-log b.csv --action arm --outcome y --count n --forecast f --value 1 --json";
    for (events, blanks, better) in [(500, 300, Value::Null), (800, 10, json!("second"))] {
        let others = 1000 - events - blanks;
        let log = format!("arm,y,f,n\nx,1,0.5,{events}\nx,0,0.5,{others}\nx,,0.5,{blanks}\n");
        let found = sandbox.write("b.csv", log).run(command).json();
        assert_eq!(
            (&found["utility"]["favours"], &found["better"]),
            (&json!("second"), &better)
        );
    }
}

#[test]
fn a_second_log_can_have_its_own_forecast_column_and_actions() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "arm,y,f,n\nwait,1,0.5,50\nwait,0,0.5,50\n");
    sandbox.write("b.csv", "n;g;y;arm\n75;0,75;1;treat\n25;0,75;0;treat\n");
    let command = "compare a.csv --versus-log b.csv --action arm --outcome y --count n --forecast f \
        --versus g --value 8 --cost Treat=1";
    let found = sandbox.run(&format!("{command} --json")).json();
    assert_eq!(found["utility"]["values"], json!([4.0, 5.0]));
    assert_eq!(found["unshared_actions"], json!(["treat", "wait"]));
    let refusal = sandbox.run(&format!("{command} --cost wiat=2")).refusal();
    assert!(refusal.contains(r#"Did you mean "wait"?"#), "{refusal}");
    assert!(
        sandbox
            .run(&format!("{command} --html b.csv"))
            .refusal()
            .contains("b.csv")
    );
}

/// Action `b` gives 1 or 3 and action `a` gives 0 or 2. Forecaster `p` is right, and `q` swaps them.
fn real_log() -> String {
    let mut log = "arm,y,z,pr,p_a,p_b,q_a,q_b,s,".to_owned();
    log += "p_a_1,p_a_2,p_b_1,p_b_2,q_a_1,q_b_1,p_y,p_z,q_y,q_z,s_y,s_z\n";
    for row in 0..800 {
        let (arm, mean) = [("a", 1), ("b", 2)][row % 2];
        let (y, swapped) = (mean + [-1, 1][row / 2 % 2], 3 - mean);
        writeln!(
            log,
            "{arm},{y},0,0.5,1,2,2,1,1,0,2,1,3,2,1,{mean},0,{swapped},0,1,1"
        )
        .unwrap();
    }
    log
}

#[test]
fn real_outcomes_of_every_kind_compare() {
    // E|Z − 1|, E|Z| and E|Z − 2| for a standard normal Z.
    let normal =
        1.166_630_941_175_372_7 - (0.797_884_560_802_865_4 + 2.016_981_405_233_659_3) / 2.0;
    let kinds = [
        ("mean --forecast p_{action} --versus q_{action}", -1.0),
        (
            "normal --forecast p_{action} --versus q_{action} --scale s --versus-scale s",
            normal,
        ),
        (
            "ensemble --forecast p_{action}_{member} --versus q_{action}_{member}",
            0.5 - 1.0,
        ),
    ];
    let sandbox = Sandbox::new();
    let all = real_log();
    for (kind, difference) in kinds {
        // A pattern takes every column that it fits, so each kind gets only its own.
        let columns: &[usize] = match kind.starts_with("ensemble") {
            true => &[0, 1, 3, 9, 10, 11, 12, 13, 14],
            false => &[0, 1, 3, 4, 5, 6, 7, 8],
        };
        sandbox.write("log.csv", select(&all, columns));
        let command = "compare log.csv --action arm --outcome y --propensity pr --value -2 --json";
        let found = sandbox.run(&format!("{command} --kind {kind}")).json();
        assert_near(&found["loss"]["difference"]["estimate"], difference);
        assert_near(&found["utility"]["difference"]["estimate"], 2.0);
        assert_eq!(
            (&found["better"], &found["approximate"]),
            (&json!("first"), &json!(true))
        );
    }
    let vector = "compare log.csv --action arm --outcome y --outcome z --kind normal --forecast \
        p_{outcome} --versus q_{outcome} --scale s_{outcome} --versus-scale s_{outcome} --value y=2 --json";
    let found = sandbox.write("log.csv", all).run(vector).json();
    let [first, second] = [0, 1].map(|side| found["loss"]["values"][side].as_f64().unwrap());
    assert_near(&found["loss"]["difference"]["estimate"], first - second);
    assert_near(&found["logs"][0]["utility"]["realised"]["estimate"], 3.0);
}

fn select(table: &str, columns: &[usize]) -> String {
    let row = |line: &str| {
        let fields: Vec<&str> = line.split(',').collect();
        columns
            .iter()
            .map(|&column| fields[column])
            .collect::<Vec<_>>()
            .join(",")
            + "\n"
    };
    table.lines().map(row).collect()
}

#[test]
fn classes_have_values_of_their_own() {
    let sandbox = Sandbox::new();
    let rows = [("win", 500), ("draw", 300), ("loss", 200)]
        .map(|(result, games)| format!("x,{result},{games},0.5,0.3,0.2,0.2,0.3,0.5\n"));
    let header = "plan,result,n,p_win,p_draw,p_loss,q_win,q_draw,q_loss\n";
    sandbox.write("log.csv", header.to_owned() + &rows.concat());
    let command = "compare log.csv --action plan --outcome result --count n --kind categorical \
        --forecast p_{class} --versus q_{class}";
    let found = sandbox
        .run(&format!("{command} --value WIN=3 --value draw=1 --json"))
        .json();
    assert_near(&found["loss"]["difference"]["estimate"], -0.18);
    assert_near(&found["logs"][0]["utility"]["realised"]["estimate"], 1.8);
    assert!(
        sandbox
            .run(&format!("{command} --value 3"))
            .refusal()
            .contains("CLASS=X")
    );
    assert!(
        sandbox
            .run(&format!("{command} --value tie=1"))
            .refusal()
            .contains("\"draw\"")
    );
}

#[test]
fn a_forecast_against_itself_and_a_log_with_no_outcomes_are_not_errors() {
    let sandbox = Sandbox::new();
    let same = sandbox
        .run(&format!(
            "compare {OFFERS} --versus close_{{action}} {PROFIT}"
        ))
        .success();
    assert_eq!(same.matches("Neither").count(), 2, "{same}");
    sandbox.write("log.csv", "arm,y,f,g,p\nwait,,0.5,0.4,1\n");
    for second in ["--versus g", "--versus-log log.csv"] {
        let columns =
            "--action arm --outcome y --forecast f --propensity p --value 1 --html out.html";
        let report = sandbox
            .run(&format!("compare log.csv {columns} {second}"))
            .success();
        assert_eq!(report.matches("Cannot tell").count(), 2, "{report}");
    }
}

#[test]
fn bad_options_are_named() {
    let faults = [
        ("", "--versus-log"),
        ("--versus rough_none --cost offer=1", "--cost needs --value"),
        (
            "--versus rough_none --value 1 --cost ofer=1",
            r#"Did you mean "offer"?"#,
        ),
        (
            "--versus rough_none --value 1 --cost offer=1 --cost Offer=2",
            "twice",
        ),
        ("--versus rough_none --value 1 --cost 5", "treat=2.5"),
        ("--versus rough_none --value 1 --value 2", "only once"),
        ("--versus rough_none --value yes=1", "one --value, for"),
        ("--versus rough_none --value inf", "between"),
    ];
    for (options, expected) in faults {
        let refusal = Sandbox::new()
            .run(&format!("compare {OFFERS} {options}"))
            .refusal();
        assert!(refusal.contains(expected), "{options}: {refusal}");
    }
}

#[test]
fn an_audit_values_every_rule() {
    let found = json_of(&format!(
        "audit {} {PROFIT}",
        OFFERS.replace("close_", "rough_")
    ));
    let utility = &found["utility"];
    assert_near(&utility["realised"]["estimate"], 60.5);
    let expected = [
        (json!(null), 65.0),
        (json!("offer"), 61.0),
        (json!("none"), 60.0),
    ];
    for (rule, (always, value)) in expected.into_iter().enumerate() {
        assert_eq!(utility["rules"][rule]["always"], always);
        assert_near(&utility["rules"][rule]["worth"]["value"]["estimate"], value);
    }
    assert_eq!(
        (&utility["verdict"], &found["overlap"]["passed"]),
        (&json!("improvable"), &json!(true))
    );
}

#[test]
fn decisions_that_beat_every_single_action_are_good() {
    let sandbox = Sandbox::new();
    let mut log = "arm,y,f,p,n\n".to_owned();
    for (best, other) in [("a", "b"), ("b", "a")] {
        writeln!(log, "{best},1,0.8,0.9,3600\n{best},0,0.8,0.9,900").unwrap();
        writeln!(log, "{other},1,0.2,0.1,100\n{other},0,0.2,0.1,400").unwrap();
    }
    let command =
        "audit log.csv --action arm --outcome y --forecast f --count n --propensity p --json";
    let verdict = |value| {
        sandbox.run(&format!("{command} --value {value}")).json()["utility"]["verdict"].clone()
    };
    sandbox.write("log.csv", &log);
    assert_eq!(
        (verdict(1), verdict(-1)),
        (json!("good"), json!("improvable"))
    );
    let blanks = "a,,0.2,0.1,300\nb,,0.2,0.1,300\na,,0.8,0.9,2700\nb,,0.8,0.9,2700\n";
    sandbox.write("log.csv", log + blanks);
    assert_eq!(verdict(1), "missing_rows");
}

#[test]
fn an_audit_checks_invariance_and_overlap() {
    let sandbox = Sandbox::new();
    let log = "arm,y,f,v,p,n\na,1,0.5,old,1,300\na,0,0.5,old,1,700\nb,1,0.5,new,1,500\n\
        b,0,0.5,new,1,500\na,1,0.5,new,1,50\na,0,0.5,new,1,50\n";
    let command =
        "audit log.csv --action arm --outcome y --forecast f --count n --version-column v";
    let found = sandbox
        .write("log.csv", log)
        .run(&format!("{command} --propensity p --json"))
        .json();
    assert_eq!(
        (&found["invariance"]["passed"], &found["overlap"]["passed"]),
        (&json!(false), &json!(false))
    );
    assert_eq!(found["overlap"]["actions"][0]["support"], "unsupported");
    let clustered = sandbox.run(&format!("{command} --cluster n --json")).json();
    assert_eq!(clustered["invariance"]["passed"], Value::Null);
}

#[test]
fn labels_stay_text_on_the_page() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.csv", "arm,y,f\n<b>x,1,0.5\n<b>x,0,0.5\n")
        .write("<i>.csv", "arm,y,f\nz,1,0.5\nz,0,0.5\n");
    let columns = "--action arm --outcome y --forecast f --value 1 --html out.html";
    sandbox
        .run(&format!("compare a.csv --versus-log '<i>.csv' {columns}"))
        .success();
    let page = sandbox.read("out.html");
    assert!(page.contains("<svg") && !page.contains("<b>x") && !page.contains("<i>.csv"));
}

#[test]
fn an_empty_log_has_no_loss() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", "a,y,f,g\nx,,0.5,0.5\n");
    let options = "log.csv --action a --outcome y --forecast f --json";
    let found = sandbox.run(&format!("compare {options} --versus g")).json();
    for measure in ["loss", "divergence"] {
        assert_eq!(found[measure]["values"], serde_json::json!([null, null]));
    }
    let found = sandbox.run(&format!("audit {options}")).json();
    assert!(found["classical"]["loss"].is_null() && found["divergence"]["estimate"].is_null());
}

#[test]
fn every_report_says_what_was_no_event() {
    let sandbox = Sandbox::new();
    let rows = "x,died,0.5,0.4\nx,pending,0.5,0.4\n".repeat(20);
    sandbox.write("log.csv", format!("a,y,f,g\n{rows}"));
    for command in [
        "audit --forecast f",
        "monitor --forecast f",
        "compare --forecast f --versus g",
        "fit",
    ] {
        let report = sandbox.run(&format!(
            "{command} log.csv --action a --outcome y --event died"
        ));
        assert!(
            report.success().contains("Counted as no event: pending."),
            "{command}"
        );
    }
}
