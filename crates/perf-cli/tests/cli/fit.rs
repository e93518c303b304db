//! `performative fit`.

use serde_json::{Value, json};

use crate::support::Sandbox;

const TRIAL: &str = "crates/perf-cli/examples/reminders.csv --action reminded --outcome missed";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn assert_near(found: f64, wanted: f64) {
    assert!((found - wanted).abs() < 1e-8, "{found} is not {wanted}");
}

/// The cells of a column of a written file, with NaN for a blank.
fn column(sandbox: &Sandbox, file: &str, name: &str) -> Vec<f64> {
    let text = sandbox.read(file);
    let mut lines = text.lines().map(|line| line.split(','));
    let position = lines
        .next()
        .unwrap()
        .position(|header| header == name)
        .unwrap();
    lines
        .map(|mut cells| cells.nth(position).unwrap().parse().unwrap_or(f64::NAN))
        .collect()
}

/// A sandbox with log.csv, in which each line is repeated so many times.
fn with_log(header: &str, lines: &[(&str, usize)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let body: String = lines
        .iter()
        .map(|(line, times)| format!("{line}\n").repeat(*times))
        .collect();
    sandbox.write("log.csv", format!("{header}\n{body}"));
    sandbox
}

/// A report on one line.
fn prose(sandbox: &Sandbox, command: &str) -> String {
    let report = sandbox.run(command).success();
    report.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// From scikit-learn, fitted to each action's rows with `C = 1 / (0.01 × 2000)`.
#[test]
fn the_default_is_a_logistic_model_for_each_action() {
    let found = Sandbox::new()
        .run(&format!(
            "fit {TRIAL} --feature age --feature km --feature clinic --ridge 0.01 --json"
        ))
        .json();
    assert_eq!(found["converged"], true);
    assert_near(number(&found["loss"]), 0.5736126698);
    assert_eq!(
        found["model"]["features"][2]["levels"],
        json!(["central", "north", "river"])
    );
    let reminded = &found["model"]["actions"][1]["outputs"][0];
    let coefficients = [&reminded["intercept"]]
        .into_iter()
        .chain(reminded["slopes"].as_array().unwrap());
    for (found, wanted) in coefficients.zip([
        -1.0002925462,
        -0.0131357636,
        0.0516583832,
        -0.0687178424,
        0.320123329,
    ]) {
        assert_near(number(found), wanted);
    }
}

#[test]
fn a_saved_model_forecasts_as_the_fit_did_and_leaves_unknown_rows_blank() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!(
            "fit {TRIAL} --feature age --feature clinic --save model.json --predict first.csv"
        ))
        .success();
    sandbox
        .run("fit crates/perf-cli/examples/reminders.csv --model model.json --predict second.csv")
        .success();
    assert_eq!(sandbox.read("first.csv"), sandbox.read("second.csv"));

    sandbox.write(
        "new.csv",
        "Clinic;AGE\nRiver;40\nriver;40\nairport;40\nriver;\n",
    );
    let written = sandbox
        .run("fit new.csv --model model.json --predict out.csv --json")
        .json();
    assert_eq!(
        [
            &written["rows"],
            &written["unknown_level"],
            &written["blank_feature"]
        ],
        [4, 1, 1]
    );
    let model: Value = serde_json::from_str(&sandbox.read("model.json")).unwrap();
    let output = &model["actions"][0]["outputs"][0];
    let log_odds = number(&output["intercept"])
        + 40.0 * number(&output["slopes"][0])
        + number(&output["slopes"][2]);
    let forecasts = column(&sandbox, "out.csv", "f_no");
    assert_near(forecasts[0], 1.0 / (1.0 + (-log_odds).exp()));
    assert!(forecasts[1] == forecasts[0] && forecasts[2].is_nan() && forecasts[3].is_nan());
}

#[test]
fn a_damaged_or_newer_model_is_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("fit {TRIAL} --feature age --save model.json"))
        .success();
    let model: Value = serde_json::from_str(&sandbox.read("model.json")).unwrap();
    for (pointer, value, message) in [
        ("/version", json!(2), "version 2"),
        ("/format", json!("other"), "is not a model"),
        (
            "/actions/0/outputs/0/slopes",
            json!([]),
            "slopes do not match",
        ),
        ("/actions/0/unseen_levels", json!([[0, 3]]), "unseen levels"),
        ("/kind", json!("categorical"), "two classes"),
    ] {
        let mut damaged = model.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        sandbox.write("damaged.json", damaged.to_string());
        let refusal = sandbox
            .run("fit crates/perf-cli/examples/bookings.csv --model damaged.json --predict out.csv")
            .refusal();
        assert!(refusal.contains(message), "{refusal}");
    }
    assert!(!sandbox.path("out.csv").exists());
}

#[test]
fn what_the_log_cannot_tell_gets_no_forecast() {
    let lines = [
        ("a,x,1", 10),
        ("a,x,0", 30),
        ("a,z,1", 5),
        ("a,z,0", 5),
        ("b,x,1", 10),
        ("b,x,0", 10),
        ("rare,x,1", 3),
        ("lost,x,", 2),
    ];
    let sandbox = with_log("arm,site,y", &lines);
    let found = sandbox
        .run("fit log.csv --action arm --outcome y --feature site --predict out.csv --json")
        .json();
    assert_eq!(
        (&found["converged"], &found["unidentified_actions"]),
        (&json!(true), &json!(["lost", "rare"]))
    );
    assert_eq!(found["warnings"].as_array().unwrap().len(), 1);
    assert!(
        column(&sandbox, "out.csv", "f_rare")
            .iter()
            .all(|p| p.is_nan())
    );
    let (a, b) = (
        column(&sandbox, "out.csv", "f_a"),
        column(&sandbox, "out.csv", "f_b"),
    );
    for (found, wanted) in [(a[0], 0.25), (a[40], 0.5), (b[0], 0.5)] {
        assert_near(found, wanted);
    }
    assert!(b[40].is_nan(), "action b was never taken at site z");
    let command = "fit log.csv --action arm --outcome y --feature site";
    assert!(prose(&sandbox, command).contains("site = z 1.099 n/a"));
}

#[test]
fn separation_and_useless_columns_are_named() {
    let sandbox = with_log(
        "arm,leak,same,twice,y",
        &[("a,1,7,2,1", 20), ("a,0,7,0,0", 20)],
    );
    let command =
        "fit log.csv --action arm --outcome y --feature leak --feature same --feature twice";
    let found = sandbox
        .run(&format!("{command} --predict out.csv --json"))
        .json();
    assert_eq!(
        (&found["converged"], &found["stop"]),
        (&json!(false), &json!("separated"))
    );
    assert!(
        column(&sandbox, "out.csv", "f_a")
            .iter()
            .all(|p| (0.001..0.999).contains(p))
    );
    let report = prose(&sandbox, command);
    for words in [
        "perfectly by \"leak\"",
        "slope is 0: \"same\"",
        "slope is 0: \"twice\"",
    ] {
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn a_cross_fitted_forecast_has_not_seen_its_row_or_its_cluster() {
    // With as many folds as rows, each forecast is the rate among the others.
    let sandbox = with_log(
        "arm,y,home",
        &[
            ("a,,0", 1),
            ("a,1,1", 5),
            ("a,0,1", 5),
            ("a,1,2", 3),
            ("a,0,2", 12),
        ],
    );
    let command = "fit - --action arm --outcome y --predict out.csv --json";
    let found = sandbox
        .run_with_input(
            &format!("{command} --cross-fit 25"),
            sandbox.read("log.csv"),
        )
        .json();
    let forecasts = column(&sandbox, "out.csv", "f_a");
    for (row, wanted) in [(0, 8.0 / 25.0), (1, 7.0 / 24.0), (25, 8.0 / 24.0)] {
        assert_near(forecasts[row], wanted);
    }
    let held_out = -(8.0 * (7.0_f64 / 24.0).ln() + 17.0 * (16.0_f64 / 24.0).ln()) / 25.0;
    assert_near(number(&found["cross_fit"]["loss"]), held_out);

    sandbox
        .run_with_input(
            &format!("{command} --cross-fit 2 --cluster home"),
            sandbox.read("log.csv"),
        )
        .success();
    let forecasts = column(&sandbox, "out.csv", "f_a");
    assert_near(forecasts[1], 0.2);
    assert_near(forecasts[25], 0.5);
}

#[test]
fn counts_weights_and_propensities_change_the_rate_as_they_should() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "log.csv",
        "arm,y,n,w,p\na,1,80,1,0.25\na,0,20,4,0.25\nb,1,75,1,0.75\nb,0,225,1,0.75\n",
    );
    for (options, wanted) in [
        ("", 155.0 / 400.0),
        ("--weight w", 155.0 / 460.0),
        ("--propensity p --reweight", 0.525),
    ] {
        let command =
            "fit log.csv --action arm --outcome y --count n --slopes marginal --predict out.csv";
        sandbox.run(&format!("{command} {options}")).success();
        assert_near(column(&sandbox, "out.csv", "f_b")[0], wanted);
    }
}

#[test]
fn classes_and_measurements_get_their_own_families() {
    let sandbox = with_log(
        "arm,grade,days",
        &[("a,mild,2", 10), ("a,none,4", 20), ("a,severe,6", 10)],
    );
    for loss in ["log", "brier"] {
        sandbox.run(&format!("fit log.csv --action arm --outcome grade --kind categorical --loss {loss} --predict out.csv")).success();
        assert_near(column(&sandbox, "out.csv", "f_a_none")[0], 0.5);
    }
    sandbox
        .run("fit log.csv --action arm --outcome days --kind normal --predict out.csv")
        .success();
    assert_near(column(&sandbox, "out.csv", "f_a")[0], 4.0);
    assert_near(column(&sandbox, "out.csv", "sd_f_a")[0], 2.0_f64.sqrt());
}

#[test]
fn doubtful_input_is_refused_with_its_cause() {
    let sandbox = with_log(
        "arm,age,sex,f_a,y",
        &[("a,31,m,1,1", 9), ("a,47,M,2,0", 9), ("a,5o,f,3,0", 1)],
    );
    for (options, message) in [
        (
            "--feature age",
            "line 20, column \"age\": \"5o\" is not a number",
        ),
        ("--feature sex", "line 11, column \"sex\""),
        ("--feature weight", "weight"),
        ("--feature y", "both"),
        ("--ridge -1", "--ridge is -1"),
        ("--loss crps", "needs --kind normal"),
        ("--reweight", "needs --propensity"),
        ("--cross-fit 1", "from 2 to 100"),
        ("--min-rows 50", "too few rows"),
        (
            "--categorical age --min-rows 18",
            "one for each of 2 slopes",
        ),
        ("--predict log.csv", "log.csv"),
        (
            "--model model.json --predict out.csv",
            "cannot be used with",
        ),
    ] {
        let refusal = sandbox
            .run(&format!("fit log.csv --action arm --outcome y {options}"))
            .refusal();
        assert!(refusal.contains(message), "{options}: {refusal}");
    }
    sandbox
        .run("fit log.csv --action arm --outcome y --categorical age")
        .success();
}

#[test]
fn audit_reads_the_forecasts_of_every_family() {
    let sandbox = Sandbox::new();
    // Distances are skewed, so a normal forecast of them is wrong.
    for (outcome, is_right) in [
        ("missed", true),
        ("clinic --kind categorical", true),
        ("km --kind normal", false),
    ] {
        let trial = "crates/perf-cli/examples/reminders.csv --action reminded --feature age";
        let fitted = sandbox
            .run(&format!(
                "fit {trial} --outcome {outcome} --cross-fit 5 --predict out.csv --json"
            ))
            .json();
        let arguments = fitted["audit_arguments"]
            .as_array()
            .unwrap()
            .iter()
            .map(|word| word.as_str().unwrap());
        let audit = sandbox
            .run(&format!(
                "audit out.csv {} --json",
                shlex::try_join(arguments).unwrap()
            ))
            .json();
        assert_eq!(audit["rows"]["used"], 2000);
        assert_eq!(
            number(&audit["divergence"]["p_value"]) > 0.01,
            is_right,
            "{outcome}: {}",
            audit["divergence"]
        );
    }
}

#[test]
fn an_output_replaces_only_an_earlier_output() {
    let sandbox = with_log("arm,y,f_1", &[("a,1,0.5", 10), ("a,0,0.5", 10)]);
    let (command, log) = (
        "fit log.csv --action arm --outcome y",
        sandbox.read("log.csv"),
    );
    for (option, own) in [("--predict", "out.csv"), ("--save", "model.json")] {
        for contents in [
            "arm,y\na,1\n",
            "customer,f_name\n1,x\n",
            "arm,f_a\na,1\n",
            &log,
        ] {
            sandbox.write("test.csv", contents);
            let refusal = sandbox
                .run(&format!("{command} {option} test.csv"))
                .refusal();
            assert!(refusal.contains("names the file to write"), "{refusal}");
            assert_eq!(sandbox.read("test.csv"), contents);
        }
        for _ in 0..2 {
            sandbox.run(&format!("{command} {option} {own}")).success();
        }
    }
    sandbox
        .run("fit log.csv --model model.json --predict test.csv")
        .refusal();
    assert_eq!(sandbox.read("test.csv"), log);
    let refusal = sandbox
        .run(&format!("{command} --predict out.parquet"))
        .refusal();
    assert!(refusal.contains("plain CSV"), "{refusal}");
}

#[test]
fn a_level_with_spaces_is_the_same_level_and_one_in_another_case_is_doubted() {
    let command = "fit log.csv --action arm --outcome y --feature site --json";
    let sandbox = |north: &str| {
        let other = format!("a,{north},1");
        let lines = [
            ("a,north,0", 9),
            (&other[..], 3),
            ("a,south,0", 5),
            ("a,south,1", 5),
        ];
        with_log("arm,site,y", &lines)
    };
    let model = |north| sandbox(north).run(command).json()["model"].clone();
    assert_eq!(model(" north "), model("north"));
    let refusal = sandbox("North").run(command).refusal();
    assert!(refusal.contains("--exact-labels"), "{refusal}");
    let apart = sandbox("North")
        .run(&format!("{command} --exact-labels"))
        .json();
    assert_eq!(
        apart["model"]["features"][0]["levels"],
        json!(["south", "North", "north"])
    );
}

#[test]
fn a_column_of_ids_as_the_action_is_refused() {
    let sandbox = Sandbox::new();
    let rows: String = (0..10_001)
        .map(|id| format!("x{id},{},{id}\n", id % 2))
        .collect();
    sandbox.write("log.csv", format!("id,y,age\n{rows}"));
    for (command, message) in [
        ("fit --slopes marginal --predict out.csv", "10001 columns"),
        (
            "retrain --choose lowest --feature age",
            "10001 rows and 10001 actions",
        ),
        ("retrain --choose lowest", "too small"),
    ] {
        let refusal = sandbox
            .run(&format!("{command} log.csv --action id --outcome y"))
            .refusal();
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn a_refit_keeps_the_forecasts_that_the_log_has() {
    let sandbox = with_log("arm,y,f_a", &[("a,1,0.90", 5), ("a,0,0.90", 15)]);
    let command = "fit log.csv --action arm --outcome y --predict out.csv --save model.json";
    for _ in 0..2 {
        let report = prose(&sandbox, command);
        assert!(report.contains("keeps the input's f_a") && report.contains("'f2_{action}'"));
        assert!(
            sandbox
                .read("out.csv")
                .starts_with("arm,y,f_a,f2_a\na,1,0.90,")
        );
        assert_near(column(&sandbox, "out.csv", "f2_a")[0], 0.25);
    }
    let again = "fit out.csv --model model.json --predict next.csv --json";
    assert_eq!(sandbox.run(again).json()["columns"], json!(["f3_a"]));
}

#[test]
fn a_loss_without_a_finite_minimum_says_why() {
    // The two mislabelled rows lie so deep among the others that a step does best.
    let lines = [
        ("a,-2,0,0", 20),
        ("a,-1,0,0", 20),
        ("a,1,1,0", 20),
        ("a,2,1,0", 20),
        ("a,-2,1,5", 1),
        ("a,2,0,9", 1),
    ];
    let sandbox = with_log("arm,x,y,cost", &lines);
    for (options, words) in [
        ("y --feature x --loss brier", "harden to 0 or 1"),
        ("cost --kind normal --loss crps", "least with no spread"),
    ] {
        let command = format!("fit log.csv --action arm --outcome {options}");
        let found = sandbox.run(&format!("{command} --json")).json();
        assert_eq!(found["stop"], "overconfident");
        let report = prose(&sandbox, &command);
        assert!(
            report.contains(words) && !report.contains("eparat"),
            "{report}"
        );
    }
    let unseen = "fit log.csv --action arm --outcome y --categorical x --cluster x --cross-fit 4";
    assert!(prose(&sandbox, unseen).contains("No held-out row got a forecast"));
}
