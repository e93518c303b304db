//! Files that are empty, cut short, damaged or past a limit.

use crate::support::Sandbox;

const EXAMPLES: &str = "crates/perf-cli/examples";

/// Every way in which a command takes a log, which is the file `bad`.
const LOG_READERS: [&str; 7] = [
    "audit bad --action a --outcome y --forecast f",
    "compare bad --action a --outcome y --forecast f --versus f",
    "compare good --action a --outcome y --forecast f --versus-log bad",
    "monitor bad --action a --outcome y --forecast f --state new.json",
    "fit bad --action a --outcome y --feature f --save new.json --predict new.csv",
    "fit bad --model model.json --predict new.csv",
    "retrain bad --action a --outcome y --feature f --choose lowest",
];

const CHECKSUMS: &[u8] = include_bytes!("../data/checksums.parquet");
const DELTA: &[u8] = include_bytes!("../data/delta.parquet");

/// A sandbox with a sound log, a model and a state made from it, and an earlier page.
fn prepared() -> Sandbox {
    let sandbox = Sandbox::new();
    let rows = "x,1,0.5\nx,0,0.5\nx,1,0.25\nx,0,0.25\n".repeat(10);
    sandbox.write("good", format!("a,y,f\n{rows}"));
    for make in [
        "fit good --action a --outcome y --feature f --save model.json",
        "monitor good --action a --outcome y --forecast f --state state.json",
    ] {
        sandbox.run(make).success();
    }
    sandbox.write("page.html", "earlier");
    sandbox
}

/// The command must give one short error that names the file and `reason`, and touch no file.
#[track_caller]
fn assert_refuses(sandbox: &Sandbox, command: &str, reason: &str) {
    let before = sandbox.files();
    let error = sandbox
        .run(&format!("{command} --json --html page.html"))
        .refusal();
    assert!(
        error.chars().count() < 2_100,
        "{command}: {} bytes",
        error.len()
    );
    let is_clear = error.starts_with("error: ") && error.contains("bad") && error.contains(reason);
    assert!(is_clear && !error.contains("panic"), "{command}: {error}");
    assert!(sandbox.files() == before, "{command} changed a file");
}

fn with_byte(bytes: &[u8], position: usize, byte: u8) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[position] = byte;
    bytes
}

#[test]
fn every_command_refuses_a_damaged_log() {
    let sandbox = prepared();
    let after_a_row = |rest: &str| format!("a,y,f\nx,1,0.5\n{rest}").into_bytes();
    let end = CHECKSUMS.len();
    // The start of a gzip stream whose one stored block promises 99 bytes.
    let gzip = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x63\0\x9c\xffa,y,f\nx,1,0.5\n";
    for (bytes, reason) in [
        (Vec::new(), "is empty"),
        (after_a_row("x,1"), "line 3"),
        (after_a_row("\"x,1,0.5\nx,1,0.5\n"), "double quote"),
        (after_a_row(&"x".repeat((8 << 20) + 1)), "limit of 8 MiB"),
        (vec![b'x'; (1 << 20) + 1], "1 MiB"),
        (gzip.to_vec(), "cut short"),
        (CHECKSUMS[..end / 2].to_vec(), "cut short"),
        // The last eight bytes are the footer's length and a mark.
        (with_byte(CHECKSUMS, end - 5, 0x7f), "damaged"),
        (with_byte(CHECKSUMS, end - 8, 0x01), "damaged"),
    ] {
        sandbox.write("bad", bytes);
        for command in LOG_READERS {
            assert_refuses(&sandbox, command, reason);
        }
    }
}

#[test]
fn a_damaged_parquet_page_gives_neither_a_result_nor_a_panic() {
    let sandbox = prepared();
    for sound in [CHECKSUMS, DELTA] {
        sandbox.write("bad", sound).run(LOG_READERS[0]).success();
    }
    // Only the checksum shows that this forecast of 0.25 has become 0.375.
    let quarter = |bytes: &[u8]| bytes == 0.25_f64.to_le_bytes();
    let forecast = CHECKSUMS.windows(8).position(quarter).unwrap();
    sandbox.write("bad", with_byte(CHECKSUMS, forecast + 6, 0xd8));
    for command in LOG_READERS {
        assert_refuses(&sandbox, command, "checksum");
    }
    // This length among the actions makes the Parquet library panic.
    sandbox.write("bad", with_byte(DELTA, 33, 0x7f));
    for command in LOG_READERS {
        assert_refuses(&sandbox, command, "damaged");
    }
}

#[test]
fn a_graph_model_or_state_that_is_cut_short_or_huge_is_refused() {
    let sandbox = prepared();
    let graph = sandbox.read(&format!("{EXAMPLES}/clinic.dagitty"));
    let model = sandbox.read(&format!("{EXAMPLES}/models/triage.toml"));
    let (fitted, state) = (sandbox.read("model.json"), sandbox.read("state.json"));
    let log = "good --action a --outcome y --forecast f";
    let check = "check bad --forecast Risk --outcome Death";
    let (audit, monitor) = (
        format!("audit {log} --graph bad"),
        format!("monitor {log} --state bad"),
    );
    let predict = "fit good --model bad --predict new.csv";
    for (command, text, reason, limit) in [
        (check, &graph, "line", Some((512 << 20, "512 MiB"))),
        (&audit, &graph, "line", Some((512 << 20, "512 MiB"))),
        ("analyze bad", &model, "line", Some((4 << 20, "too large"))),
        ("retrain bad", &model, "line", Some((4 << 20, "too large"))),
        (predict, &fitted, "not a model", None),
        (
            &monitor,
            &state,
            "damaged",
            Some((1 << 40, "not a monitor")),
        ),
    ] {
        let long_line = format!(r#"{{"version": "{}"}}"#, "é".repeat(50_000));
        for damaged in ["", &text[..text.len() / 2], &long_line] {
            assert_refuses(sandbox.write("bad", damaged), command, reason);
        }
        // Where files are sparse, this takes no room.
        if let Some((bytes, reason)) = limit.filter(|_| cfg!(target_os = "linux")) {
            let file = std::fs::File::create(sandbox.path("bad")).unwrap();
            file.set_len(1_u64 + bytes).unwrap();
            let error = sandbox.run(command).refusal();
            assert!(error.contains(reason), "{command}: {error}");
        }
    }
}

#[test]
fn a_value_at_a_limit_is_read_and_one_past_it_is_refused() {
    let sandbox = prepared();
    let label = |bytes: usize| format!("a,y,f\n{},1,0.5\n", "x".repeat(bytes));
    let count = |count: u64| format!("a,y,f,n\nx,1,0.5,{count}\n");
    let outcomes = |values: usize| {
        let rows = (0..values).map(|value| format!("x,{value},0.5\n"));
        format!("a,y,f\n{}", rows.collect::<String>())
    };
    let nested = |depth| format!("digraph{{{}a->y{}}}", "{".repeat(depth), "}".repeat(depth));
    let (audit, trillion) = (LOG_READERS[0], 10_u64.pow(12));
    let (counted, with_event) = (format!("{audit} --count n"), format!("{audit} --event 1"));
    let check = "check bad --forecast a --outcome y";
    for (command, at, past, limit) in [
        (audit, label(4_096), label(4_097), "4096"),
        (&counted, count(trillion), count(trillion + 1), "1e12"),
        (&with_event, outcomes(10_000), outcomes(10_001), "10000"),
        (check, nested(100), nested(101), "100 deep"),
    ] {
        sandbox.write("bad", at).run(command).success();
        assert_refuses(sandbox.write("bad", past), command, limit);
    }
}
