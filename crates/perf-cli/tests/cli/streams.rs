//! What every command shares: help, errors, and output that cannot be delivered.

use crate::support::{Run, Sandbox};

#[test]
fn help_goes_to_standard_output_and_misuse_to_standard_error() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run("--help")
            .success()
            .contains("Usage: performative")
    );
    assert!(sandbox.run("").refusal().contains("Usage: performative"));
    assert!(sandbox.run("audti").refusal().contains("'audit'"));
}

#[test]
fn errors_show_control_characters() {
    for args in [
        "'x\u{202e}\u{7}'",
        "demo --html 'x\u{202e}\u{1b}[2J/page.html'",
    ] {
        let error = Sandbox::new().run(args).refusal();
        assert!(error.contains(r"x\u{202e}"), "{error}");
        assert!(!error.contains(['\u{202e}', '\u{1b}', '\u{7}']), "{error}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let run = Run::from(sandbox.command("--help").stdout(writer).output().unwrap());
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_no_panic() {
    let full = || {
        std::fs::File::options()
            .write(true)
            .open("/dev/full")
            .unwrap()
    };
    let sandbox = Sandbox::new();
    let run = Run::from(sandbox.command("--help").stdout(full()).output().unwrap());
    assert!(
        run.refusal()
            .starts_with("error: cannot write to standard output: No space")
    );
    let silenced = sandbox.command("audti").stderr(full()).status().unwrap();
    assert_eq!(silenced.code(), Some(2));
}
