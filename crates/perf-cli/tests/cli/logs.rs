//! The ways in which a log reaches the command. The readers have their own tests in perf-audit.

use crate::support::Sandbox;

const COLUMNS: &str = "--action arm --outcome y --forecast f --json";

#[test]
fn standard_input_gives_what_a_file_does() {
    // Longer than the start that is kept to find the header.
    let rows: String = (0..400_000)
        .map(|row| format!("a{},{},0.{}5\n", row % 3, row % 2, row % 9))
        .collect();
    let (sandbox, log) = (Sandbox::new(), format!("arm,y,f\n{rows}"));
    let from_file = sandbox
        .write("log.csv", &log)
        .run(&format!("audit log.csv {COLUMNS}"))
        .json();
    let piped = sandbox
        .run_with_input(&format!("audit - {COLUMNS}"), &log)
        .json();
    assert_eq!(piped["rows"]["used"], 400_000);
    assert_eq!(piped["divergence"], from_file["divergence"]);
}

#[test]
fn the_separator_and_negative_codes_can_be_given() {
    let sandbox = Sandbox::new();
    sandbox.write("log.txt", "arm:y:f\na:1:0.5\na:-99:0.5\na:-98:0.5\n");
    let findings = sandbox
        .run(&format!(
            "audit log.txt --delimiter : --missing -99,-98 {COLUMNS}"
        ))
        .json();
    assert_eq!(
        (&findings["rows"]["read"], &findings["rows"]["used"]),
        (&3.into(), &1.into())
    );
}

#[test]
fn the_decimal_mark_can_be_given_for_a_log_and_its_forecasts() {
    let sandbox = Sandbox::new();
    sandbox
        .write("log.csv", "arm;y\na;1.613\na;1.587\n")
        .write("f.csv", "arm;f\na;1.600\n");
    let audit = |option: &str| {
        let files = "log.csv --forecasts f.csv";
        sandbox.run(&format!("audit {files} {COLUMNS} --kind mean {option}"))
    };
    assert!(audit("").refusal().contains("--decimal comma"));
    for (option, error) in [("--decimal comma", 13.0_f64), ("--decimal .", 0.013)] {
        let loss = audit(option).json()["classical"]["loss"].as_f64().unwrap();
        assert!(
            (loss / error.powi(2) - 1.0).abs() < 1e-9,
            "{option}: {loss}"
        );
    }
}

#[test]
fn what_is_not_a_log_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", "arm,y,f\na,1,\u{1b}[2J\n");
    for (files, reason) in [
        ("absent.csv", "cannot read absent.csv"),
        (".", "is a folder"),
        ("-", "standard input is empty"),
        ("- -", "count twice"),
        (
            "log.csv",
            r#"log.csv, line 2, column "f": "\u{1b}[2J" is not"#,
        ),
    ] {
        let refusal = sandbox.run(&format!("audit {files} {COLUMNS}")).refusal();
        assert!(refusal.contains(reason), "{refusal}");
    }
}
