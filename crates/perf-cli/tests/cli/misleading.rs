//! Logs on which a simpler command would give the wrong answer.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::Sandbox;

const APART: &str =
    "compare a.csv --versus-log b.csv --action a --outcome y --count n --forecast f";

/// The rates 0.2 and 0.8 are equally likely, and each has its forecast.
fn two_rates(forecasts: [f64; 2]) -> String {
    let [low, high] = forecasts;
    format!(
        "a,y,n,f,s\nx,1,2000,{low},0.4\nx,0,8000,{low},0.4\nx,1,8000,{high},0.4\nx,0,2000,{high},0.4\n"
    )
}

fn words(sandbox: &Sandbox, command: &str) -> String {
    let text = sandbox.run(command).success();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn errors_that_cancel_within_an_action_lose_the_comparison() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", two_rates([0.23, 0.83]));
    let shuffled = "a,y,n,f\nx,1,5000,0.2\nx,0,5000,0.2\nx,1,5000,0.8\nx,0,5000,0.8\n";
    for (rival, error) in [(two_rates([0.8, 0.2]), 0.6), (shuffled.into(), 0.3)] {
        let found = sandbox
            .write("b.csv", rival)
            .run(&format!("{APART} --json"))
            .json();
        assert_eq!(found["divergence"]["favours"], "first");
        let difference = found["divergence"]["difference"]["estimate"]
            .as_f64()
            .unwrap();
        assert!((difference - (0.03 * 0.03 - error * error)).abs() < 1e-4);
        assert_eq!(found["disagreements"], json!([]));
        assert!(words(&sandbox, APART).contains("actions taken? a.csv"));
    }
}

#[test]
fn saying_less_wins_no_comparison() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", two_rates([0.23, 0.83]));
    // The outcomes' variance is ¼, and 0.16 within a rate. E|y − y′| / 2 is the same for 0 and 1.
    for (rival, options) in [
        ([0.5, 0.5], ""),
        ([0.51, 0.51], "--kind mean"),
        ([0.5, 0.5], "--weight s"),
        ([0.8, 0.2], "--bins 1"),
    ] {
        let command = format!("{APART} {options}");
        let found = (sandbox
            .write("b.csv", two_rates(rival))
            .run(&format!("{command} --json")))
        .json();
        let (divergence, sharpness) = (&found["divergence"], &found["sharpness"]);
        assert!(
            divergence["favours"].is_null() && divergence["leans"].is_null(),
            "{options}"
        );
        assert_eq!(sharpness["favours"], "first");
        assert!((sharpness["values"][0].as_f64().unwrap() - 0.09).abs() < 1e-4);
        assert_eq!(found["disagreements"], json!(["sharpness_and_divergence"]));
        assert!(words(&sandbox, &command).contains("Cannot tell a.csv tells apart more"));
    }
    let found = sandbox
        .run(&format!("{APART} --kind normal --scale s --json"))
        .json();
    for side in 0..2 {
        assert!((found["sharpness"]["difficulty"][side].as_f64().unwrap() - 0.25).abs() < 1e-4);
    }
}

/// Treating does nothing. `score` is its chance, and `taken` that of the row's action.
fn treatments() -> String {
    let mut log = "a,y,n,score,taken,f_none,f_treat,g_none,g_treat\n".to_owned();
    for (score, rate) in [(0.55, 0.7), (0.45, 0.2)] {
        for (action, taken) in [("treat", score), ("none", 1.0 - score)] {
            for (y, chance) in [(1, rate), (0, 1.0 - rate)] {
                let n = f64::round(1e5 * taken * chance);
                writeln!(
                    log,
                    "{action},{y},{n},{score},{taken},{rate},{rate},0.1,0.9"
                )
                .unwrap();
            }
        }
    }
    log
}

const TREATED: &str = "log.csv --action a --outcome y --count n --forecast f_{action} --value 100 \
    --cost treat=2 --propensity";

#[test]
fn nothing_is_valued_by_a_propensity_score() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", treatments());
    let right = sandbox.run(&format!("audit {TREATED} taken --json")).json();
    assert_eq!(right["utility"]["verdict"], "improvable");
    let none = &right["utility"]["rules"][1];
    assert_eq!(none["always"], "none");
    assert!((none["worth"]["gain"]["estimate"].as_f64().unwrap() - 1.0).abs() < 1e-9);

    let audit = format!("audit {TREATED} score");
    let wrong = sandbox.run(&format!("{audit} --json")).json();
    assert_eq!(wrong["utility"]["verdict"], "wrong_propensities");
    assert_eq!(wrong["utility"]["rules"], json!([]));
    assert_eq!(wrong["utility"]["realised"], right["utility"]["realised"]);
    assert_eq!(wrong["overlap"]["passed"], false);

    let compare = format!("compare {TREATED} score --versus g_{{action}}");
    let found = sandbox.run(&format!("{compare} --json")).json();
    assert_eq!(found["no_utility"], "wrong_propensities");
    for field in ["better", "utility", "following"] {
        assert_eq!(found[field], Value::Null);
    }
    for command in [audit, compare] {
        let text = words(&sandbox, &command);
        assert!(text.contains("propensity score") && text.contains("chance of the action taken"));
    }
}

#[test]
fn blanks_do_not_contradict_true_propensities() {
    let sandbox = Sandbox::new();
    for blank in ["none,,4000,0.5,0.5", "none,1,4000,,0.5", "none,1,4000,0.5,"] {
        let log = format!("a,y,n,p,f\ntreat,1,10000,0.5,0.5\nnone,0,6000,0.5,0.5\n{blank}\n");
        let command =
            "audit log.csv --action a --outcome y --count n --forecast f --propensity p --json";
        let found = sandbox.write("log.csv", log).run(command).json();
        assert_eq!(found["overlap"]["contradicted"], false, "{blank}");
    }
    // A row with no outcome is still evidence, and no excuse.
    let blanks = "treat,,50000,0.5,0.5,0.5,0.5,0.5,0.5\nnone,,50000,0.5,0.5,0.5,0.5,0.5,0.5\n";
    sandbox.write("log.csv", treatments() + blanks);
    let found = sandbox.run(&format!("audit {TREATED} score --json")).json();
    assert_eq!(found["overlap"]["contradicted"], true);
}

#[test]
fn answers_about_an_unbounded_utility_are_called_approximate() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", treatments());
    for (kind, is_unbounded) in [("mean", true), ("binary", false)] {
        for (command, heading) in [
            ("audit", "Approximate gain"),
            ("compare --versus g_{action}", "Difference (approximate"),
        ] {
            let text = words(
                &sandbox,
                &format!("{command} {TREATED} taken --kind {kind}"),
            );
            assert_eq!(text.contains("This is approximate"), is_unbounded, "{text}");
            assert_eq!(text.contains(heading), is_unbounded, "{text}");
        }
    }
}

#[test]
fn an_audit_that_lacks_the_rivals_blank_rows_is_not_called_its_own() {
    let sandbox = Sandbox::new();
    let command = "compare log.csv --action a --outcome y --count n --forecast f --versus g";
    for (second, is_own) in [("0.5", true), ("", false)] {
        let log = format!("a,y,n,f,g\nx,1,5000,0.5,0.5\nx,0,4000,0.5,0.5\nx,0,1000,0.5,{second}\n");
        let text = words(sandbox.write("log.csv", log), command);
        assert_eq!(text.contains("Own audit"), is_own, "{text}");
        assert_eq!(text.contains("Audit of shared rows"), !is_own, "{text}");
        assert_eq!(text.contains("left out of both audits"), !is_own, "{text}");
    }
}

#[test]
fn one_actions_chance_on_every_row_is_refused_as_a_propensity() {
    let sandbox = Sandbox::new();
    // 70% were treated, so the other rows had a chance of 0.3.
    let rows = "treat,1,350,0.7\ntreat,0,350,0.7\nwait,1,100,0.7\nwait,0,200,0.7\n";
    sandbox.write("log.csv", format!("arm,y,n,p\n{rows}"));
    for command in ["fit --reweight", "retrain --choose lowest"] {
        let columns = "log.csv --action arm --outcome y --count n --propensity p";
        let error = sandbox.run(&format!("{command} {columns}")).refusal();
        assert!(error.contains("the chance of the action taken"), "{error}");
    }
}
