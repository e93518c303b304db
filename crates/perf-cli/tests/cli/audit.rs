//! `performative audit`.

use serde_json::{Value, json};

use crate::support::Sandbox;

const COLUMNS: &str = "--action a --outcome y --forecast f";
const CLINIC: &str = "audit crates/perf-cli/examples/clinic.csv --action treatment --outcome death \
    --forecast 'risk_{action}' --by site --propensity propensity --value -1 --cost treat=0.055";

fn audit(log: &str, options: &str) -> Value {
    Sandbox::new()
        .write("log.csv", log)
        .run(&format!("audit log.csv --json {options}"))
        .json()
}

#[track_caller]
fn assert_close(found: &Value, wanted: f64) {
    assert!(
        (found.as_f64().unwrap() - wanted).abs() <= 1e-7 * wanted.abs(),
        "{found} is not {wanted}"
    );
}

fn status<'a>(found: &'a Value, topic: &str) -> &'a Value {
    let assumptions = found["assumptions"].as_array().unwrap();
    &assumptions
        .iter()
        .find(|assumption| assumption["topic"] == topic)
        .unwrap()["status"]
}

#[test]
fn a_small_log_gives_the_figures_worked_by_hand() {
    let log = "a,y,f\nx,1,0.5\nx,1,0.25\nx,0,0.25\nz,1,0.5\nx,,0.5\nx,9,0.5\n,1,0.5\n";
    let found = audit(log, &format!("{COLUMNS} --missing 9 --bins 1"));
    assert_eq!(
        (&found["rows"]["read"], &found["rows"]["used"]),
        (&json!(7), &json!(4))
    );
    assert_close(
        &found["classical"]["loss"],
        (0.25 + 0.5625 + 0.0625 + 0.25) / 4.0,
    );
    // In cell x, S = 1 and Q = 0.875. Cell z has one row.
    assert_close(&found["divergence"]["estimate"], (1.0 - 0.875) / 2.0 / 4.0);
    assert_close(&found["lone_share"], 0.25);
    assert_eq!(found["verdict"], "inconclusive");
    let x = found["actions"]
        .as_array()
        .unwrap()
        .iter()
        .find(|action| action["action"] == "x")
        .unwrap();
    assert_eq!(x["missing_outcomes"], 2);
    assert_close(&x["levels"][0]["observed"], 2.0 / 3.0);
}

#[test]
fn every_kind_of_forecast_gives_its_pair_term() {
    // E|Z| for a standard normal Z in one and in two dimensions.
    let (line, plane) = (
        (2.0 / std::f64::consts::PI).sqrt(),
        (std::f64::consts::PI / 2.0).sqrt(),
    );
    let shrink = 1.0 - 0.5 * 2.0_f64.sqrt();
    for (log, options, wanted) in [
        (
            "a,y,p_u,p_v,p_w\nx,u,.5,.25,.25\nx,v,.5,.25,.25\n",
            "--kind categorical --outcome y --forecast 'p_{class}'",
            -0.375,
        ),
        (
            "a,y,f\nx,13,10\nx,15,10\n",
            "--kind mean --outcome y --forecast f",
            15.0,
        ),
        (
            "a,y,m,s\nx,0,0,1\nx,0,0,1\n",
            "--kind normal --outcome y --forecast m --scale s",
            line * shrink,
        ),
        (
            "a,y,m_1,m_2\nx,2,0,1\nx,4,0,1\n",
            "--kind ensemble --outcome y --forecast 'm_{member}'",
            1.25,
        ),
        (
            "a,u,v,u_1,v_1\nx,3,4,0,0\nx,-3,4,0,0\n",
            "--kind ensemble --outcome u --outcome v --forecast '{outcome}_{member}'",
            2.0,
        ),
        (
            "a,u,v,m_u,m_v,s_u,s_v\nx,1,2,1,2,1,1\nx,1,2,1,2,1,1\n",
            "--kind normal --outcome u --outcome v --forecast 'm_{outcome}' --scale 's_{outcome}'",
            plane * shrink,
        ),
    ] {
        assert_close(
            &audit(log, &format!("--action a {options}"))["divergence"]["estimate"],
            wanted,
        );
    }
}

#[test]
fn weights_and_clusters_follow_the_formula() {
    let log = "a,y,f,w,c\nx,1,0.5,1,p\nx,1,0.5,2,p\nx,0,0.5,1,q\nx,1,0.5,2,r\n";
    // R = (1.5, −0.5, 1) and W = (3, 1, 2).
    let found = audit(log, &format!("{COLUMNS} --weight w --cluster c"));
    assert_close(
        &found["divergence"]["estimate"],
        (4.0 - 3.5) / (36.0 - 14.0),
    );
}

#[test]
fn the_gate_turns_each_verdict_into_its_exit_code() {
    for (rows, code) in [
        ("x,1,0.2,2000\nx,0,0.2,8000", 0),
        ("x,1,0.4,2000\nx,0,0.4,8000", 1),
        ("x,1,0.2,2\nx,0,0.2,8", 3),
        ("x,1,0.2,2000\nx,0,0.2,8000\nx,,0.2,2000", 3),
        ("x,,0.2,5", 3),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("log.csv", format!("a,y,f,n\n{rows}\n"));
        assert_eq!(
            sandbox
                .run(&format!("audit log.csv {COLUMNS} --count n --gate"))
                .code,
            code,
            "{rows}"
        );
        assert_eq!(
            sandbox
                .run(&format!(
                    "audit log.csv {COLUMNS} --count n --html page.html"
                ))
                .code,
            0
        );
    }
}

#[test]
fn an_action_never_taken_is_untested() {
    let found = audit(
        "a,y,f_x,f_z,f_b\nx,1,.5,.2,.1\nx,0,.5,.2,.1\nz,,.5,.2,.1\n",
        "--action a --outcome y --forecast 'f_{action}'",
    );
    assert_eq!(found["untested_actions"], json!(["b", "z"]));
    assert_eq!(
        [
            status(&found, "coverage"),
            status(&found, "events"),
            status(&found, "overlap")
        ],
        ["failed", "failed", "not_checkable"]
    );
}

#[test]
fn a_graph_puts_its_verdict_among_the_assumptions() {
    let sandbox = Sandbox::new();
    sandbox
        .write("log.csv", "a,y,f\nx,1,0.5\nx,0,0.5\n")
        .write("g.txt", "dag { age -> f -> a -> y age -> y }");
    let run = |options: &str| {
        sandbox.run(&format!(
            "audit log.csv {COLUMNS} --graph g.txt --json {options}"
        ))
    };
    assert_eq!(status(&run("").json(), "well_posed"), "failed");
    assert_eq!(
        status(
            &run("--graph-given a --graph-given age").json(),
            "well_posed"
        ),
        "checked"
    );
    assert!(
        run("--graph-forecast risk")
            .refusal()
            .contains("--graph-forecast")
    );
}

#[test]
fn bad_values_and_options_are_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", "a,y,f\nx,1,0.5\nx,0,47\n");
    for (options, parts) in [
        (COLUMNS, &["log.csv", "line 3", "\"f\"", "47"][..]),
        ("--action arm --outcome y --forecast f", &["log.csv", "arm"]),
        ("--action a --outcome y", &["--forecast"]),
        (
            "--action a --outcome y --forecast f --bins 0",
            &["bins", "at least 1"],
        ),
        (
            "--action a --outcome y --forecast f --tolerance -1",
            &["tolerance is -1"],
        ),
    ] {
        let message = sandbox.run(&format!("audit log.csv {options}")).refusal();
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn labels_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "log.csv",
        "a,y,f,g\n<script>x</script>,1,0.5,\u{1b}[2J\n<script>x</script>,0,0.5,<b>\n",
    );
    let text = sandbox
        .run(&format!("audit log.csv {COLUMNS} --by g --html page.html"))
        .success();
    let page = sandbox.read("page.html");
    assert!(text.contains("<script>x</script>") && !text.contains('\u{1b}'));
    assert!(!page.contains("<script") && !page.contains("<b>"));
}

#[test]
fn the_terminal_report_is_one_screen() {
    insta::assert_snapshot!(Sandbox::new().run(CLINIC).success());
}

/// Lays the page out in a real browser, as wide as a desktop and as a phone.
#[test]
fn the_page_shows_its_answers_and_plots_in_chromium() {
    let browser = std::env::var("CHROMIUM").unwrap_or_else(|_| "chromium".into());
    if std::process::Command::new(&browser)
        .arg("--version")
        .output()
        .is_err()
    {
        assert!(std::env::var_os("CI").is_none(), "CI must install Chromium");
        return eprintln!("skipped: Chromium is not installed");
    }
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{CLINIC} --html page.html")).success();
    sandbox.write("probe.html", include_str!("probe.html"));
    let mut command = std::process::Command::new(browser);
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--allow-file-access-from-files",
    ]);
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&sandbox.path("page.html").metadata().unwrap()) == 0 {
        command.arg("--no-sandbox");
    }
    command.arg(format!(
        "--user-data-dir={}",
        sandbox.path("profile").display()
    ));
    let output = command
        .arg("--dump-dom")
        .arg(sandbox.path("probe.html"))
        .output()
        .unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    for width in [1200, 375] {
        let wanted =
            format!("{width}: answers first true, plots 4, overflow false, outside resources 0");
        assert!(
            dom.contains(&wanted),
            "{dom}{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn no_kind_of_blank_turns_a_wrong_forecast_into_a_pass() {
    for wrong in [
        "x,,0.1,1,0.5",
        "x,,0.1,1,",
        "x,1,,1,0.5",
        ",1,0.1,1,0.5",
        "x,1,0.1,,0.5",
    ] {
        let log = format!("a,y,f,w,p,n\nx,1,0.3,1,0.5,1500\nx,0,0.3,1,0.5,3500\n{wrong},5000\n");
        let found = audit(
            &log,
            &format!("{COLUMNS} --count n --weight w --propensity p"),
        );
        assert_eq!(found["doubts"], json!(["missing_rows"]), "{wrong}");
        assert_eq!(status(&found, "completeness"), "failed");
    }
}

#[test]
fn a_pass_names_a_rare_action_that_is_far_off() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "log.csv",
        "a,y,f,n\nx,1,0.3,15000\nx,0,0.3,35000\nt,1,0.05,90\nt,0,0.05,10\n",
    );
    let text = sandbox
        .run(&format!("audit log.csv {COLUMNS} --count n"))
        .success();
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        words.contains("Pass") && words.contains("But for “t” alone"),
        "{text}"
    );
}

#[test]
fn a_vector_fails_by_a_column_whose_units_are_small() {
    let sandbox = Sandbox::new();
    // Each outcome is one of two members. Those for the rate are 0.8 too high.
    let rows = "x,900,0.1,900,1100,0.9,1.0,1000\nx,1100,0.2,900,1100,0.9,1.0,1000\n";
    let header = "a,sales,rate,sales_1,sales_2,rate_1,rate_2,n";
    sandbox.write("log.csv", format!("{header}\n{rows}"));
    let command = "audit log.csv --action a --outcome sales --outcome rate --count n \
        --kind ensemble --forecast {outcome}_{member}";
    let found = sandbox.run(&format!("{command} --json")).json();
    assert_eq!(found["verdict"], "fail");
    let [sales, rate] = [0, 1].map(|column| &found["coordinates"][column]);
    assert_eq!([&sales["outcome"], &sales["verdict"]], ["sales", "pass"]);
    assert_eq!([&rate["outcome"], &rate["verdict"]], ["rate", "fail"]);
    let report = sandbox.run(command).success();
    assert!(
        report.contains("By outcome") && report.contains("“rate”"),
        "{report}"
    );
}
