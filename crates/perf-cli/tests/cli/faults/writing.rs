//! A full disk, a closed pipe, a kill and a lack of memory, while a command has files to write.

use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{BINARY, Run, Sandbox};

const MONITOR: &str = "monitor log.csv --action a --outcome y --forecast f --state state.json";
const FIT: &str = "fit log.csv --action a --outcome y --feature f";

const EVERY_COMMAND: [&str; 8] = [
    "demo",
    "audit log.csv --action a --outcome y --forecast f",
    "compare log.csv --action a --outcome y --forecast f --versus f",
    MONITOR,
    "check crates/perf-cli/examples/clinic.dagitty --forecast Risk --outcome Death",
    "analyze classical --objective brier",
    FIT,
    "retrain self-defeating --rounds 2",
];

fn log(repeats: usize) -> String {
    let rows = "x,1,0.5\nx,0,0.5\nx,1,0.25\nx,0,0.25\n".repeat(repeats);
    format!("a,y,f\n{rows}")
}

/// A sandbox with a log that is yet to be fed, and an earlier output of each kind.
fn prepared() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", "a,y,f\nz,1,0.5\n");
    sandbox.run(MONITOR).success();
    sandbox.write("log.csv", log(10));
    let outputs = "--save model.json --predict out.csv --html page.html";
    sandbox.run(&format!("{FIT} {outputs}")).success();
    sandbox
}

#[test]
fn a_write_that_fails_leaves_every_file_as_it_was() {
    let sandbox = prepared();
    let before = sandbox.files();
    let pages = EVERY_COMMAND.map(|command| {
        let command = command.replace(" --state state.json", "");
        (format!("{command} --html page.html"), "page.html")
    });
    let others = [
        (MONITOR.to_owned(), "state.json"),
        (format!("{FIT} --save model.json"), "model.json"),
        (format!("{FIT} --predict out.csv"), "out.csv"),
        (format!("{FIT} --predict new.csv"), "new.csv"),
    ];
    for (command, file) in pages.into_iter().chain(others) {
        let mut limited = Command::new("sh");
        limited
            .args(["-c", &format!("ulimit -f 0; exec \"$0\" {command}"), BINARY])
            .current_dir(sandbox.path(""));
        let error = Run::from(limited.output().unwrap()).refusal();
        let words = ["cannot write", file, "File too large"];
        assert!(words.iter().all(|word| error.contains(word)), "{error}");
        assert!(sandbox.files() == before, "{command} changed a file");
    }
}

#[test]
fn a_lack_of_memory_is_an_error_that_leaves_every_file_as_it_was() {
    let sandbox = prepared();
    let before = sandbox.files();
    // An audit of laws keeps its rows, and these never end.
    let script = "ulimit -d 150000; (echo a,y,f,s; yes x,1,0,1) | \"$0\" audit - --action a \
        --outcome y --kind normal --forecast f --scale s --html page.html";
    let mut limited = Command::new("sh");
    limited
        .args(["-c", script, BINARY])
        .env("RAYON_NUM_THREADS", "2")
        .env_remove("RUST_BACKTRACE")
        .current_dir(sandbox.path(""));
    let error = Run::from(limited.output().unwrap()).refusal();
    assert!(error.contains("memory"), "{error}");
    assert!(sandbox.files() == before);
}

#[test]
fn a_report_that_is_lost_changes_no_page_and_no_state() {
    let sandbox = prepared();
    let before = sandbox.files();
    for command in EVERY_COMMAND {
        let mut run = sandbox.command(&format!("{command} --json --html page.html"));
        let full = File::options().write(true).open("/dev/full").unwrap();
        let error = Run::from(run.stdout(full).output().unwrap()).refusal();
        assert!(error.contains("standard output: No space"), "{error}");
        assert!(sandbox.files() == before, "{command} changed a file");
    }
    let error = sandbox
        .run(&format!("{MONITOR} --html /dev/full"))
        .refusal();
    assert!(error.contains("--html /dev/full: No space"), "{error}");
    let again = sandbox.run(&format!("{MONITOR} --json")).json();
    assert_eq!(again["total"]["used"], 41);
}

#[test]
fn a_closed_pipe_keeps_the_page_and_the_verdict() {
    let sandbox = prepared();
    let unread = |command: &str| {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let run = Run::from(sandbox.command(command).stdout(writer).output().unwrap());
        assert_eq!(run.stderr, "", "{command}");
        run.code
    };
    for command in EVERY_COMMAND {
        sandbox.write("page.html", "");
        assert_eq!(unread(&format!("{command} --html page.html")), 0);
        assert!(sandbox.read("page.html").contains("</html>"), "{command}");
    }
    assert!(sandbox.run(MONITOR).refusal().contains("fed already"));
    assert_eq!(unread(&format!("{} --gate", EVERY_COMMAND[4])), 1);
}

#[test]
fn no_file_is_mixed_into_the_report() {
    let sandbox = prepared();
    for output in ["--html -", "--predict -", "--predict /dev/stdout"] {
        let error = sandbox.run(&format!("{FIT} {output}")).refusal();
        assert!(error.contains("standard output holds"), "{error}");
    }
    let before = sandbox.files();
    let appended = File::options().append(true).open(sandbox.path("page.html"));
    let mut run = sandbox.command("demo --html /dev/stdout");
    Run::from(run.stdout(appended.unwrap()).output().unwrap()).refusal();
    assert!(sandbox.files() == before);
}

#[test]
fn a_kill_while_forecasts_are_written_leaves_no_trace() {
    let sandbox = prepared();
    let before = sandbox.files();
    let mut command = sandbox.command("fit - --model model.json --predict out.csv");
    let mut run = command.stdin(Stdio::piped()).spawn().unwrap();
    // The input stays open, so the run cannot finish.
    let mut input = run.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| (0..2_000).try_for_each(|_| input.write_all(log(1_000).as_bytes())));
        kill_once_drafted(&mut run, &sandbox, 1);
    });
    assert!(sandbox.files() == before);
}

#[test]
fn a_kill_while_a_page_and_a_state_are_written_leaves_no_trace() {
    use std::os::{fd::OwnedFd, unix::net::UnixStream};
    let sandbox = prepared();
    let before = sandbox.files();
    // Output that is full and never read holds the run just before it replaces its files.
    let (_unread, mut output) = UnixStream::pair().unwrap();
    output.set_nonblocking(true).unwrap();
    while output.write(&[0; 4096]).is_ok() {}
    output.set_nonblocking(false).unwrap();
    let mut command = sandbox.command(&format!("{MONITOR} --html page.html"));
    let mut run = command.stdout(OwnedFd::from(output)).spawn().unwrap();
    kill_once_drafted(&mut run, &sandbox, 2);
    assert!(sandbox.files() == before);
    sandbox.run(MONITOR).success();
}

#[test]
fn a_kill_while_standard_input_is_saved_leaves_no_copy_of_the_log() {
    let sandbox = prepared();
    let before = sandbox.files();
    let mut command = sandbox.command("fit - --action a --outcome y --predict out.csv");
    let command = command
        .env("TMPDIR", sandbox.path(""))
        .stdin(Stdio::piped());
    let mut run = command.spawn().unwrap();
    let mut input = run.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| (0..2_000).try_for_each(|_| input.write_all(log(1_000).as_bytes())));
        kill_once_drafted(&mut run, &sandbox, 1);
    });
    assert!(sandbox.files() == before);
}

/// Kills `run` once it has bytes in so many files that have no name yet.
fn kill_once_drafted(run: &mut Child, sandbox: &Sandbox, drafts: usize) {
    let (folder, started) = (sandbox.path("").canonicalize().unwrap(), Instant::now());
    let is_draft = |open: &fs::DirEntry| {
        let name = fs::read_link(open.path()).unwrap_or_default();
        let has_bytes = fs::metadata(open.path()).is_ok_and(|file| file.len() > 0);
        name.starts_with(&folder) && !name.exists() && has_bytes
    };
    let mut found = 0;
    while found < drafts && started.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_millis(2));
        let open = fs::read_dir(format!("/proc/{}/fd", run.id())).unwrap();
        found = open.flatten().filter(is_draft).count();
    }
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(found, drafts);
}
