//! CSV files in every dress, of every size, and broken.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use crate::log::{self, Options};
use crate::table::{ColumnKind, Error, Input, MAX_ROW_BYTES, Progress, Table};

use super::support::*;

const CLEAN: &str = "arm,y,f\ntreat,1,0.25\nno café,0,0.5\ntreat,0,0.125\n";

#[test]
fn every_dress_gives_the_clean_rows() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", CLEAN.replace(',', "\t"))
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let dressed: Vec<Vec<u8>> = vec![
        CLEAN.into(),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', ";").into(),
        CLEAN.replace(',', "\t").into(),
        CLEAN.replace(',', "|").into(),
        CLEAN.replace(',', ", ").into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', ",\n").into(),
        CLEAN.replace('\n', "\n\n , ,\n  \n").into(),
        CLEAN.replace("arm,y,f", " Arm ,Y,F").into(),
        format!("\u{feff}{CLEAN}").into(),
        format!("Trial of a drug, phase 2\n\n{CLEAN}").into(),
        format!("Trial of a drug,,\n,,\n{CLEAN}").into(),
        format!("# Exported: 2024/01/02 10:00\n# by the ward\n{CLEAN}").into(),
        format!("Trial of a drug, phase 2\nOne, two, three\nFour, five\nSix, seven\n{european}").into(),
        format!("sep=;\n{european}").into(),
format!("Each arm with its y and f\n{european}").into(),
"#;arm;y;f\n1;treat;1;0,25\n2;no café;0;0,5\n3;treat;0;0,125\n".into(),
        european.into(),
        "f,y,arm\n25%,TRUE,treat\n50 %,no,no café\n12.5%,0.0,treat\n".into(),
        "\"arm\",\"y\",\"f\"\n\"treat\",\"1\",\"0,25\"\n\"no café\",\"0\",\"0,5\"\n\"treat\",\"0\",\"0,125\"\n".into(),
        "arm,note,y,f\ntreat,5\" pipe,1,0.25\nno café,6\" pipe,0,0.5\ntreat,\"a,\n\"\"b\"\"\",0,0.125\n".into(),
        CLEAN.chars().map(|letter| letter as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip(CLEAN),
        [gzip(&CLEAN[..12]), gzip(&CLEAN[12..])].concat(),
    ];
    for contents in dressed {
        let shown = String::from_utf8_lossy(&contents).into_owned();
        let read =
            try_read(&contents, &usual()).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
        assert_eq!(
            read.used.actions,
            ["treat", "no café", "treat"],
            "{shown:?}"
        );
        assert_eq!(read.used.outcomes, [1.0, 0.0, 0.0], "{shown:?}");
        assert_eq!(read.used.forecasts, [0.25, 0.5, 0.125], "{shown:?}");
        assert_eq!(read.accounting.read, 3, "{shown:?}");
    }
}

#[test]
fn other_marks_in_the_data_are_not_taken_for_the_separator() {
    let row = "2024/01/02 10:00:00 +01:00,a|b|c|d|e|f,x;y;z;w;v;u,treat now,1,0.25\n";
    for rows in [0, 1, 2, 50] {
        let read = read(
            format!("time of day,tags,more,arm,y,f\n{}", row.repeat(rows)),
            &usual(),
        );
        assert_eq!(read.used.forecasts, vec![0.25; rows]);
    }
}

#[test]
fn a_repeated_header_is_counted_and_is_not_a_row() {
    let read = read(
        format!("{CLEAN}\u{feff}{CLEAN}ARM,Y,F\n"),
        &Options {
            forecast: None,
            event: words("1"),
            ..usual()
        },
    );
    assert_eq!(
        (read.accounting.read, read.accounting.repeated_headers),
        (6, 2)
    );
}

/// Rows whose notes hold line breaks that look like rows, and the line after the last.
fn long_log(rows: usize, line_break: &str, every: usize) -> (String, usize) {
    let mut text = String::from("arm,y,f,note\n");
    for row in 0..rows {
        let note = if row % every == 1 {
            "\"x\nfake,1,0.5,\"\"\nfake,1,0.5,y\""
        } else {
            "plain"
        };
        text += &format!("a{},{},0.{},{note}\n", row % 1000, row % 2, row % 10);
    }
    let next_line = text.matches('\n').count() + 1;
    (text.replace('\n', line_break), next_line)
}

fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
        .install(work)
}

#[test]
fn quoted_line_breaks_and_threads_change_nothing() {
    const ROWS: usize = 60_000;
    for (line_break, every) in [
        ("\n", 2),
        ("\r\n", 2),
        ("\r", 3),
        ("\n", 25_000),
        ("\r\n", 25_000),
    ] {
        let (text, next_line) = long_log(ROWS, line_break, every);
        let [one, many] = [1, 5].map(|threads| with_threads(threads, || read(&text, &usual())));
        assert!(one.chunks.len() > 3);
        assert!(one.chunks == many.chunks && one.used == many.used);
        assert!(
            one.used
                .actions
                .into_iter()
                .eq((0..ROWS).map(|row| format!("a{}", row % 1000)))
        );
        assert!(
            one.used
                .forecasts
                .into_iter()
                .eq((0..ROWS).map(|row| (row % 10) as f64 / 10.0))
        );
        assert!(
            one.accounting
                .names
                .actions
                .into_iter()
                .eq((0..1000).map(|action| format!("a{action}")))
        );
        refuses(
            text + "a,1,x,",
            &usual(),
            &[&format!("line {next_line},"), "\"x\""],
        );
    }
}

#[test]
fn a_field_may_span_many_blocks() {
    let text = format!(
        "arm,y,f,note\na,1,0.5,\"{}\"\nb,0,0.25,\n",
        "c,1,0.5,\n".repeat(100_000)
    );
    assert_eq!(read(text, &usual()).used.actions, ["a", "b"]);
}

#[test]
fn a_broken_file_is_refused_with_its_place() {
    let cases: [(&[u8], &[&str]); 12] = [
        (b"", &["log.csv is empty"]),
        (b"\n\n", &["log.csv is empty"]),
        (
            b"arms,y,f\n",
            &["no column \"arm\"", "did you mean \"arms\""],
        ),
        (b"arm,y,f,f\n", &["more than one column"]),
        (
            b"title\n\narm,y,f\n\na,1,0.5\na,1,high\n",
            &["line 6", "column \"f\"", "\"high\"", "0.25"],
        ),
        (b"arm,y,f\na,1,0.5\na,1,inf\n", &["line 3", "finite"]),
        (b"arm,y,f\na,1,0.5\na,1", &["line 3", "2 fields", "has 3"]),
        (b"arm,y,f\na,1,0,5\n", &["line 2", "4 fields"]),
        (
            b"arm,y,f,note\na,1,0.5,\na,1,0,5,\n",
            &["line 3", "5 fields"],
        ),
        (
            b"arm,y,f,note\na,1,0.5,\"oops\na,1,0.5,x\n",
            &["line 2", "quote"],
        ),
        (
            b"arm,y,f,note\na,1,0.5,\"oops\na,1,0.5,x\na,1,0.5,\"again\n",
            &["line 2", "quote"],
        ),
        (b"PK\x03\x04\x14\0", &["workbook", "save it as CSV"]),
    ];
    for (contents, parts) in cases {
        refuses(contents, &usual(), parts);
    }
}

#[test]
fn the_first_fault_in_the_file_is_the_one_reported() {
    refuses("arm,y,f\na,1,47\na,1,x\n", &usual(), &["line 2", "47"]);
}

#[test]
fn truncated_gzip_is_refused_wherever_it_ends() {
    let whole = gzip(long_log(100_000, "\n", 1000).0);
    for length in [5, 100, whole.len() * 9 / 10, whole.len() - 1] {
        refuses(&whole[..length], &usual(), &["cut short", "gzip"]);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let huge = "x".repeat(MAX_ROW_BYTES + 1);
    refuses(&huge, &usual(), &["no header within its first 1 MiB"]);
    refuses(
        format!("arm,y,f\na,1,0.5\n{huge}{huge}"),
        &usual(),
        &["line 3", "8 MiB"],
    );
    refuses(
        format!("arm,y,f,note\na,1,0.5,{huge}\n"),
        &usual(),
        &["line 2", "8 MiB"],
    );
    refuses(
        format!("arm,y,f\n\"{}", "a,1,0.5\n".repeat(MAX_ROW_BYTES / 7)),
        &usual(),
        &["line 2", "8 MiB"],
    );
    refuses(
        format!("arm,y,f\na,1,0.5\n{},1,0.5\n", &huge[..5000]),
        &usual(),
        &["line 3", "4096 bytes"],
    );
}

#[test]
fn files_may_order_and_spell_their_columns_differently() {
    let folder = Folder::new();
    let files = [
        folder.write("1.csv", CLEAN),
        folder.write(
            "2.csv.gz",
            gzip("F;extra;ARM;y\n0,75;x;wait;1\n0,5;x;treat;\n"),
        ),
    ];
    let read = read_input(&Input::files(&files), &usual()).unwrap();
    assert_eq!(read.used.forecasts, [0.25, 0.5, 0.125, 0.75]);
    assert_eq!(read.accounting.names.actions, ["treat", "no café", "wait"]);
    assert!(
        read.accounting.left_out[0].examples[0]
            .to_string()
            .ends_with("2.csv.gz, line 3")
    );

    let lacking = Input::files([&files[0], &folder.write("3.csv", "arm,y\na,1\n")]);
    assert!(
        read_input(&lacking, &usual())
            .unwrap_err()
            .to_string()
            .contains("3.csv has no column \"f\"")
    );
}

#[test]
fn a_file_or_its_copy_is_not_read_twice() {
    let (folder, text) = (Folder::new(), long_log(1000, "\n", 2).0);
    let (small, large) = (
        folder.write("small.csv", CLEAN),
        folder.write("large.csv", &text),
    );
    for pair in [
        [small, folder.path("./small.csv")],
        [large.clone(), folder.write("copy.csv", &text)],
    ] {
        let error = read_input(&Input::files(pair), &usual()).unwrap_err();
        assert!(
            matches!(error, log::Error::Table(Error::Repeated { .. })),
            "{error}"
        );
    }
    let alike = folder.write("alike.csv", text.replace("a999", "b999"));
    assert_eq!(
        read_input(&Input::files([large, alike]), &usual())
            .unwrap()
            .accounting
            .used,
        2000
    );
}

#[test]
fn progress_rises_to_the_end_and_can_cancel() {
    let folder = Folder::new();
    let mut input = Input::files([folder.write("log.csv", long_log(100_000, "\n", 1000).0)]);
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = Arc::clone(&seen);
    input.progress = Some(Progress::new(move |at| {
        record.lock().unwrap().push(at);
        ControlFlow::Continue(())
    }));
    read_input(&input, &usual()).unwrap();
    let seen = seen.lock().unwrap();
    assert!(seen.is_sorted_by_key(|at| at.share) && seen[0].share < Some(0.5));
    assert_eq!(
        seen.last().map(|at| (at.rows, at.share, at.finished)),
        Some((100_000, Some(1.0), true))
    );

    input.progress = Some(Progress::new(|_| ControlFlow::Break(())));
    assert!(matches!(
        read_input(&input, &usual()),
        Err(log::Error::Table(Error::Cancelled))
    ));
}

#[test]
fn codes_with_leading_zeros_are_labels_and_not_numbers() {
    let folder = Folder::new();
    let header = "age;zip;city\n";
    let path = folder.write(
        "log.csv",
        format!("{header}31,5;06;1\n{header}NA;10;Oslo\n"),
    );
    let table = Table::open(&Input::files([path]), &["age"]).unwrap();
    let kinds = ["age", "zip", "city"].map(|name| table.column_kind(name).unwrap());
    assert_eq!(
        kinds,
        [ColumnKind::Number, ColumnKind::Label, ColumnKind::Label]
    );
}

#[test]
fn a_damaged_start_or_end_is_given_its_own_cause() {
    let titles = "A title\n".repeat(200);
    let cases: [(String, &[&str]); 4] = [
        (format!("\n\"{CLEAN}"), &["line 2", "does not close"]),
        (titles + CLEAN, &["first 200 rows"]),
        (format!("{CLEAN}treat,1"), &["line 5", "cut short"]),
        ("PAR1".into(), &["cut short", "Parquet"]),
    ];
    for (contents, parts) in cases {
        refuses(contents, &usual(), parts);
    }
}
