//! `performative retrain`.

use serde_json::{Value, json};

use crate::support::Sandbox;

/// No-shows in the Malawi incentive trial (Thornton, 2008), by whether there was an incentive.
const MALAWI: &str = "paid,absent,n\n0,1,412\n0,0,211\n1,1,466\n1,0,1745\n";

fn malawi(options: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("trial.csv", MALAWI);
    sandbox
        .run(&format!(
            "retrain trial.csv --action paid --outcome absent --count n --json {options}"
        ))
        .json()
}

fn in_model(arguments: &str) -> Value {
    Sandbox::new()
        .run(&format!("retrain {arguments} --json"))
        .json()
}

#[track_caller]
fn assert_near(found: &Value, wanted: f64, tolerance: f64) {
    assert!(
        (found.as_f64().unwrap() - wanted).abs() < tolerance,
        "{found} is not {wanted}"
    );
}

fn stable_after(rounds: usize) -> Value {
    json!({"kind": "stable", "after": rounds})
}

fn two_cycle() -> Value {
    json!({"kind": "cycling", "period": 2})
}

#[test]
fn on_a_trial_the_marginal_forecast_cycles_and_the_conditional_one_settles() {
    let found = malawi("--threshold 0.5");
    assert_eq!(found["marginal"]["ending"], two_cycle());
    assert_eq!(found["conditional"]["ending"], stable_after(1));
    let last = &found["conditional"]["rounds"][19];
    assert_near(&last["forecasts"][0], 412.0 / 623.0, 0.15);
    assert_near(&last["forecasts"][1], 466.0 / 2211.0, 1e-9);
    assert_near(&last["shares"][1], 0.95, 0.02);
    assert_near(&last["divergence"], 0.0, 0.003);
    assert_eq!(found, malawi("--threshold 0.5"));
    assert_ne!(found, malawi("--threshold 0.5 --seed 1"));
}

#[test]
fn without_exploration_the_cycle_is_between_the_two_rates() {
    let found = malawi("--threshold 0.5 --explore 0 --value -10 --cost 1=2");
    let (rounds, rates) = (
        &found["marginal"]["rounds"],
        [412.0 / 623.0, 466.0 / 2211.0],
    );
    assert_near(&rounds[1]["forecasts"][0], rates[0], 1e-9);
    assert_near(&rounds[2]["forecasts"][0], rates[1], 1e-9);
    assert_near(&rounds[1]["utility"], -10.0 * rates[1] - 2.0, 1e-9);
    assert_near(
        &rounds[1]["divergence"],
        (rates[0] - rates[1]) * (rates[0] - rates[1]),
        1e-3,
    );
    assert!(found["warnings"].to_string().contains("stopped learning"));
}

#[test]
fn each_rule_takes_the_action_that_it_names() {
    for (rule, paid) in [
        ("--choose lowest", 0.9),
        ("--choose highest", 0.1),
        ("--choose utility --value -10 --cost 1=1", 0.9),
        ("--choose utility --value -10 --cost 1=8", 0.1),
        ("--threshold 0.5 --treat 0", 0.9),
    ] {
        assert_near(
            &malawi(&format!("{rule} --explore 0.2"))["conditional"]["rounds"][19]["shares"][1],
            paid,
            0.04,
        );
    }
}

#[test]
fn a_model_gives_the_closed_forms() {
    let found = in_model("self-defeating");
    assert_eq!(found["marginal"]["ending"], two_cycle());
    assert_near(&found["marginal"]["rounds"][1]["forecasts"][0], 0.8, 1e-12);
    assert_near(&found["marginal"]["optimum"]["loss"], 0.25, 1e-6);

    let found = in_model("self-defeating --explore 0.1 --reweight");
    assert_eq!(
        [
            &found["marginal"]["ending"],
            &found["conditional"]["ending"]
        ],
        [&stable_after(1); 2]
    );
    assert_near(
        &found["marginal"]["rounds"][1]["forecasts"][0],
        0.525,
        1e-12,
    );

    let best = &in_model("pathology-2-exploring")["conditional"]["optimum"];
    assert_near(&best["last_loss"], 23.0 / 96.0, 1e-12);
    assert_near(&best["loss"], 131.0 / 600.0, 1e-6);
    assert_near(&best["distance"], 0.15, 1e-4);
}

#[test]
fn gradient_steps_samples_and_all_logs_run_in_a_model() {
    let found = in_model("self-defeating --explore 0.5 --step 8 --rounds 200");
    assert_eq!(found["conditional"]["ending"]["kind"], "stable");
    let last = found["conditional"]["rounds"]
        .as_array()
        .unwrap()
        .last()
        .unwrap();
    assert_near(&last["forecasts"][0], 0.8, 1e-7);
    assert_eq!(
        in_model("self-defeating --rows 500")["marginal"]["ending"],
        two_cycle()
    );
    assert_near(
        &in_model("self-defeating --history all")["marginal"]["rounds"][2]["forecasts"][0],
        0.525,
        1e-12,
    );
}

#[test]
fn the_page_plots_the_rounds() {
    let sandbox = Sandbox::new();
    let trial = "crates/perf-cli/examples/reminders.csv --action reminded --outcome missed";
    let text = sandbox
        .run(&format!(
            "retrain {trial} --feature age --threshold 0.5 --html page.html"
        ))
        .success();
    assert!(
        text.contains("cycles with period 2") && text.contains("Yes, after 1 round"),
        "{text}"
    );
    assert_eq!(sandbox.read("page.html").matches("<figure").count(), 4);
}

#[test]
fn an_unclear_request_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "trial.csv",
        "arm,y,n\ntreat,1,20\ntreat,0,20\nwait,1,20\nwait,0,20\n",
    );
    let trial = "trial.csv --action arm --outcome y --count n";
    for (arguments, message) in [
        ("trial.csv".to_owned(), "--action"),
        (trial.to_owned(), "--threshold"),
        (format!("{trial} --threshold 0.5"), "--treat"),
        (
            format!("{trial} --threshold 0.5 --treat cure"),
            "\"treat\", \"wait\"",
        ),
        (
            format!("{trial} --threshold 5 --treat treat"),
            "from 0 to 1",
        ),
        (format!("{trial} --choose utility"), "--value"),
        (
            format!("{trial} --choose lowest --start 0.1,0.2,0.3"),
            "--start",
        ),
        (format!("{trial} --choose lowest --rounds 0"), "--rounds"),
        (
            format!("{trial} --choose lowest --rows 9"),
            "only for a model",
        ),
        (format!("{trial} --treat treat"), "need --threshold"),
        ("self-defeting --threshold 0.5".to_owned(), "no file"),
    ] {
        let refusal = sandbox.run(&format!("retrain {arguments}")).refusal();
        assert!(refusal.contains(message), "{arguments}: {refusal}");
    }
}

#[test]
fn a_model_may_have_several_classes() {
    let sandbox = Sandbox::new();
    let model = "actions = ['a', 'b']\nclasses = ['x', 'y', 'z']\ntruth = [[0.2, 0.3, 0.5], [0.6, 0.3, 0.1]]\n\
        policy = { rule = 'utility', explore = 0.2 }\nutility = { payoffs = [[0, 1, 1], [1, 1, 0]] }";
    let found = sandbox
        .write("model.toml", model)
        .run("retrain model.toml --json")
        .json();
    assert_eq!(found["conditional"]["ending"], stable_after(1));
    let last = &found["conditional"]["rounds"][1];
    assert_near(&last["forecasts"][3], 0.6, 1e-12);
    assert_near(&last["utility"], 0.1 * 0.8 + 0.9 * 0.9, 1e-12);
    assert!(
        sandbox
            .run("retrain model.toml")
            .success()
            .contains("60.0% for \"b: x\"")
    );
}

#[test]
fn the_search_in_a_trial_finds_the_edge_of_the_threshold() {
    // Just above ½ everyone is paid, and the loss of a forecast of ½ is ¼ whatever happens.
    let best = &malawi("--threshold 0.5 --explore 0 --optimum")["marginal"]["optimum"];
    assert_near(&best["forecasts"][0], 0.5, 0.01);
    assert_near(&best["loss"], 0.25, 0.005);
    assert_eq!(best["is_better"], true);
}

#[test]
fn a_forecast_that_leaps_at_random_has_not_settled() {
    let trial = "crates/perf-cli/examples/reminders.csv --action reminded --outcome missed";
    let command = format!("retrain {trial} --threshold 0.5 --step 1e308 --json");
    let found = Sandbox::new().run(&command).json();
    assert_eq!(found["marginal"]["ending"]["kind"], "out_of_rounds");
    assert!(found["warnings"].to_string().contains("Chance alone"));
}

#[test]
fn a_model_is_refused_the_options_of_a_trial_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("model.toml", "");
    for (arguments, named) in [
        ("self-defeating --threshold 0.5", "--threshold"),
        ("self-defeating --event 1 --ridge 0", "--event, --ridge"),
        (
            "self-defeating --cross-fit 2 --cost a=1",
            "--cross-fit, --cost",
        ),
        ("model.toml --action a --outcome y", "--action, --outcome"),
    ] {
        let refusal = sandbox.run(&format!("retrain {arguments}")).refusal();
        let cause = format!("only for a trial: {named}");
        assert!(
            refusal.contains("is a model") && refusal.contains(&cause),
            "{refusal}"
        );
    }
}

#[test]
fn a_report_of_many_actions_fits_its_lines_and_says_what_it_leaves_out() {
    let sandbox = Sandbox::new();
    let action = |dose| {
        format!(
            "dose {dose} mg,1,{}\ndose {dose} mg,0,900\n",
            1000 - 100 * dose
        )
    };
    let rows: String = (0..9).map(action).collect();
    sandbox.write("trial.csv", format!("arm,y,n\n{rows}"));
    let command = "retrain trial.csv --action arm --outcome y --count n --choose lowest";
    let text = sandbox
        .run(&format!("{command} --explore 0.5 --rounds 4"))
        .success();
    let headers = Vec::from_iter(text.lines().filter(|line| line.starts_with("  Round")));
    assert!(
        headers[1].contains("For dose 8 mg") && headers[1].ends_with("Rows"),
        "{text}"
    );
    for words in ["3 of 9 forecasts", "2 of 9 shares", "--rounds 20"] {
        assert!(text.contains(words), "{text}");
    }
}

/// Without features, like rows are fitted as one. A constant feature keeps them apart.
#[test]
fn counting_like_rows_changes_no_forecast() {
    let sandbox = Sandbox::new();
    let rows: String = MALAWI
        .lines()
        .skip(1)
        .map(|row| format!("{row},7\n"))
        .collect();
    sandbox.write("trial.csv", format!("paid,absent,n,same\n{rows}"));
    let command = "retrain trial.csv --action paid --outcome absent --count n --threshold 0.5 \
        --explore 0.5 --cross-fit 3 --history all --json";
    let [counted, apart] =
        ["", "--feature same"].map(|extra| sandbox.run(&format!("{command} {extra}")).json());
    for (round, action) in (0..20).flat_map(|round| [(round, 0), (round, 1)]) {
        let forecast =
            |found: &Value| found["conditional"]["rounds"][round]["forecasts"][action].clone();
        assert_near(
            &forecast(&counted),
            forecast(&apart).as_f64().unwrap(),
            1e-7,
        );
    }
}
