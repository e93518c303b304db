//! `performative monitor`, run as a user runs it.

use std::fs::File;
use std::process::Stdio;
use std::time::{Duration, UNIX_EPOCH};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::support::Sandbox;

const HEADER: &str = "id,arm,site,y,f\n";
const COLUMNS: &str = "--action arm --outcome y --forecast f";

/// Rows whose forecast is right until row `change`, and then too low for the action `b`.
fn rows(count: usize, change: usize) -> Vec<String> {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let row = |id| {
        let (arm, forecast) = (
            ["a", "b", "c"][rng.random_range(0..3)],
            rng.random_range(0.1..0.6),
        );
        let truth = forecast + if id >= change && arm == "b" { 0.3 } else { 0.0 };
        let outcome = if id % 50 == 0 {
            ""
        } else {
            ["0", "1"][usize::from(rng.random_bool(truth))]
        };
        format!(
            "{id},{arm},s{},{outcome},{forecast}\n",
            rng.random_range(0..4)
        )
    };
    (0..count).map(row).collect()
}

fn log(rows: &[String]) -> String {
    HEADER.to_owned() + &rows.concat()
}

#[test]
fn pieces_equal_the_whole_exactly() {
    let (sandbox, rows) = (Sandbox::new(), rows(4_000, 2_500));
    let whole = sandbox
        .write("whole.csv", log(&rows))
        .run(&format!("monitor whole.csv {COLUMNS} --by site --json"))
        .json();
    let mut last = Value::Null;
    for piece in [0..1, 1..2, 2..2, 2..777, 777..2_500, 2_500..4_000] {
        let end = piece.end;
        last = sandbox
            .run_with_input(
                &format!("monitor - {COLUMNS} --by site --state s.json --json"),
                log(&rows[piece]),
            )
            .json();
        assert_eq!(last["alarm"], end == 4_000);
    }
    for field in [
        "/e_value",
        "/cells",
        "/history",
        "/raised/row",
        "/raised/cell",
        "/total/used",
        "/total/left_out",
    ] {
        assert_eq!(
            last.pointer(field).unwrap(),
            whole.pointer(field).unwrap(),
            "{field}"
        );
    }
    assert_eq!(whole["raised"]["cell"]["action"], "b");
    assert_eq!(whole["raised"]["cell"]["direction"], "too_low");
    assert_eq!(whole["total"]["left_out"], 80);
}

#[test]
fn the_gate_follows_the_alarm_which_stays_raised() {
    let sandbox = Sandbox::new();
    let rows = rows(2_000, 1_000);
    sandbox
        .write("none.csv", HEADER)
        .write("good.csv", log(&rows[..1_000]))
        .write("bad.csv", log(&rows[1_000..]));
    let codes = ["none", "good", "bad", "none"].map(|name| {
        sandbox
            .run(&format!(
                "monitor {name}.csv {COLUMNS} --state s.json --gate"
            ))
            .code
    });
    assert_eq!(codes, [3, 0, 1, 1]);
    let report = sandbox
        .run(&format!(
            "monitor none.csv {COLUMNS} --state s.json --html page.html"
        ))
        .success();
    assert!(
        report.contains("Yes: alarm") && report.contains("bad.csv"),
        "{report}"
    );
    assert!(sandbox.read("page.html").contains("<svg"));
}

#[test]
fn a_refused_run_leaves_the_state_as_it_was() {
    let (sandbox, rows) = (Sandbox::new(), rows(600, 600));
    let (first, next) = (log(&rows[..300]), log(&rows[300..]));
    sandbox
        .write("first.csv", &first)
        .write("copy.csv", format!("A title\n{first}"))
        .write("grown.csv", log(&rows));
    sandbox
        .write("next.csv", &next)
        .write("broken.csv", format!("{next}0,a,s1,1,47\n"))
        .write("upper.csv", next.replace(",a,", ",A,"));
    sandbox
        .run(&format!(
            "monitor first.csv {COLUMNS} --state s.json --alpha 0.01"
        ))
        .success();
    let state = sandbox.read("s.json");
    for (arguments, reason) in [
        ("first.csv", "fed already"),
        ("next.csv copy.csv", "fed already, in first.csv"),
        ("grown.csv", "feed only the new rows"),
        ("next.csv next.csv", "count twice"),
        ("broken.csv", "line 302"),
        ("upper.csv", "\"A\" may or may not be"),
        ("next.csv --alpha 0.05", "started with --alpha 0.01"),
        ("next.csv --by site", "started with no --by"),
        ("next.csv --event 0", "started with no --event"),
        ("next.csv --count id", "started with no --count"),
        ("next.csv --cluster site", "false alarms"),
        ("next.csv --weight id", "false alarms"),
        ("next.csv --html s.json", "would overwrite"),
    ] {
        let refusal = sandbox
            .run(&format!("monitor {arguments} {COLUMNS} --state s.json"))
            .refusal();
        assert!(refusal.contains(reason), "{arguments}: {refusal}");
        assert_eq!(sandbox.read("s.json"), state, "{arguments}");
    }
    let findings = sandbox
        .run(&format!("monitor next.csv {COLUMNS} --state s.json --json"))
        .json();
    assert_eq!(
        (&findings["alpha"], &findings["total"]["used"]),
        (&0.01.into(), &588.into())
    );
}

#[test]
fn a_file_that_is_not_a_sound_state_is_refused_and_kept() {
    let sandbox = Sandbox::new();
    sandbox
        .write("log.csv", log(&rows(100, 100)))
        .run(&format!("monitor log.csv {COLUMNS} --state s.json"))
        .success();
    let state = sandbox.read("s.json");
    for (text, reason) in [
        (state[..state.len() / 2].to_owned(), "damaged"),
        (String::new(), "damaged"),
        ("my notes".to_owned(), "not a monitor's state"),
        (state.replace("\"action\":2", "\"action\":9"), "no label"),
        (state.replace("\"version\":1", "\"version\":2"), "version 2"),
    ] {
        let refusal = sandbox
            .write("s.json", &text)
            .run(&format!("monitor log.csv {COLUMNS} --state s.json"))
            .refusal();
        assert!(refusal.contains(reason), "{refusal}");
        assert_eq!(sandbox.read("s.json"), text);
    }
}

#[test]
fn a_run_that_is_killed_or_overtaken_loses_nothing() {
    use std::io::Write;
    let (sandbox, rows) = (Sandbox::new(), rows(30_000, 30_000));
    sandbox
        .write("1.csv", log(&rows[..100]))
        .write("2.csv", log(&rows[100..200]));
    let feed = |file: &str| format!("monitor {file} {COLUMNS} --state s.json --json");
    // More than a pipe holds, so that once it is written the run has read the state.
    let start = || {
        let mut run = sandbox
            .command(&feed("-"))
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        run.stdin
            .as_mut()
            .unwrap()
            .write_all(log(&rows[200..]).as_bytes())
            .unwrap();
        run
    };
    sandbox.run(&feed("1.csv")).success();
    let (mut killed, overtaken) = (start(), start());
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert_eq!(sandbox.run(&feed("2.csv")).json()["total"]["used"], 196);
    let state = sandbox.read("s.json");
    let message = String::from_utf8(overtaken.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        message.contains("another run changed the state"),
        "{message}"
    );
    assert_eq!(sandbox.read("s.json"), state);
}

#[test]
fn counts_are_not_taken_for_a_run_of_events() {
    let sandbox = Sandbox::new();
    let (right, wrong) = (
        "a,1,0.25,2510\na,0,0.25,7490\n",
        "a,1,0.25,3100\na,0,0.25,6900\n",
    );
    let feed = |rows: &str, state: &str| {
        let arguments = format!("monitor - {COLUMNS} --count n --state {state} --json");
        sandbox
            .run_with_input(&arguments, format!("arm,y,f,n\n{rows}"))
            .json()
    };
    assert_eq!(feed(right, "pieces.json")["alarm"], false);
    let (pieces, whole) = (
        feed(wrong, "pieces.json"),
        feed(&format!("{right}{wrong}"), "whole.json"),
    );
    assert_eq!(
        (&pieces["alarm"], &pieces["raised"]["row"]),
        (&true.into(), &20_000.into())
    );
    assert_eq!(pieces["e_value"], whole["e_value"]);
}

#[test]
fn a_file_with_no_usable_row_counts_once_and_a_bare_header_never() {
    let sandbox = Sandbox::new();
    sandbox
        .write("blank.csv", format!("{HEADER}1,a,s,,0.5\n2,a,s,,0.5\n"))
        .write("none.csv", HEADER);
    let feed = |file: &str| sandbox.run(&format!("monitor {file} {COLUMNS} --state s.json --json"));
    for file in ["blank.csv", "none.csv", "none.csv"] {
        let total = &feed(file).json()["total"];
        assert_eq!(
            [&total["files"], &total["used"], &total["left_out"]],
            [1, 0, 2]
        );
    }
    assert!(feed("blank.csv").refusal().contains("fed already"));
    // Its outcomes arrive.
    sandbox.write("blank.csv", format!("{HEADER}1,a,s,1,0.5\n2,a,s,0,0.5\n"));
    assert_eq!(feed("blank.csv").json()["total"]["used"], 2);
}

#[test]
fn a_rolling_window_is_refused_whatever_its_layout_and_rounding() {
    let (sandbox, rows) = (Sandbox::new(), rows(1_500, 1_500));
    let feed =
        |files: &str| sandbox.run(&format!("monitor {files} {COLUMNS} --state s.json --json"));
    let exported = rows[500..].iter().map(|row| {
        let fields: Vec<&str> = row.trim().split(',').collect();
        format!("{:.6};{};{}\n", fields[4], fields[3], fields[1])
    });
    sandbox
        .write("first.csv", log(&rows[..1_000]))
        .write(
            "window.csv",
            format!("f;y;arm\n{}", String::from_iter(exported)),
        )
        .write("new.csv", log(&rows[1_000..]));
    let reason = "window.csv has rows that were fed already, in first.csv";
    assert!(feed("first.csv window.csv").refusal().contains(reason));
    feed("first.csv").success();
    assert!(feed("window.csv").refusal().contains(reason));
    assert_eq!(feed("new.csv").json()["total"]["used"], 1_470);
}

#[test]
fn a_short_file_is_new_if_it_has_been_written_again() {
    let sandbox = Sandbox::new();
    let feed = || {
        sandbox.run(&format!(
            "monitor today.csv {COLUMNS} --state s.json --json"
        ))
    };
    for day in 1..=3 {
        sandbox.write("today.csv", "arm,y,f\na,0,0.2\na,1,0.2\n");
        let file = File::options().write(true).open(sandbox.path("today.csv"));
        let time = UNIX_EPOCH + Duration::from_secs(86_400 * day);
        file.unwrap().set_modified(time).unwrap();
        assert_eq!(feed().json()["total"]["used"], 2 * day);
        assert!(feed().refusal().contains("fed already"));
    }
}

#[test]
fn a_run_with_no_usable_row_is_inconclusive_unless_the_alarm_is_raised() {
    let (sandbox, rows) = (Sandbox::new(), rows(2_000, 1_000));
    let dead = format!("{HEADER}1,a,s,1,\n2,a,s,0,\n");
    let feed = |text: &str| {
        sandbox.run_with_input(&format!("monitor - {COLUMNS} --state s.json --gate"), text)
    };
    assert_eq!(feed(&log(&rows[..1_000])).code, 0);
    let unsure = feed(&dead);
    assert_eq!(unsure.code, 3);
    let words = Vec::from_iter(unsure.stdout.split_whitespace()).join(" ");
    assert!(words.contains("It read 2 rows with no forecast"), "{words}");
    assert!(words.contains("Each row is fed once"), "{words}");
    let codes = [HEADER, &log(&rows[1_000..]), &dead].map(|text| feed(text).code);
    assert_eq!(codes, [0, 1, 1]);
}
