//! Runs the commands that the README and the manual show.
//!
//! In a `console` block, each `$ performative ...` line goes to a shell, and a page's lines share
//! one folder. The output shown under it must appear in that order; `...` stands for lines left
//! out, or for the rest of a line. It must exit with 0, or with the code that `$ echo $?` shows.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::support::{BINARY, Run, Sandbox};

#[test]
fn every_command_in_the_docs_prints_what_they_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manual = fs::read_dir(root.join("docs")).into_iter().flatten();
    let pages = (manual
        .map(|entry| entry.unwrap().path())
        .chain(["README.md", "crates/perf-cli/README.md"].map(|page| root.join(page))))
    .filter(|page| page.exists() && page.extension().is_some_and(|end| end == "md"));
    let mut all = String::new();
    for page in pages {
        for fault in faults(&fs::read_to_string(&page).unwrap()) {
            all += &format!("{}:{fault}\n", page.strip_prefix(&root).unwrap().display());
        }
    }
    assert!(all.is_empty(), "\n{all}");
}

#[test]
fn a_page_that_is_wrong_is_caught() {
    let count = |block: &str| faults(&format!("```console\n{block}\n```")).len();
    assert_eq!(
        count("$ performative \\\n  --help\n...\nUsage: perf...\n\nOptions:"),
        0
    );
    assert_eq!(count("$ performative --help\nOptions:\nUsage: perf..."), 1);
    assert_eq!(count("$ performative --version\nperformative"), 1);
    assert_eq!(count("$ performative audti"), 1);
    assert_eq!(count("$ performative audti\n$ echo $?\n2"), 0);
    assert_eq!(count("$ cargo audti\nnot ours to run"), 0);
}

struct Example<'a> {
    line: usize,
    command: String,
    shown: Vec<&'a str>,
}

fn faults(page: &str) -> Vec<String> {
    let (sandbox, examples) = (Sandbox::new(), examples(page));
    let mut faults = Vec::new();
    for (index, example) in examples.iter().enumerate() {
        let mut stages = example.command.split('|');
        if !stages.any(|stage| stage.split_whitespace().next() == Some("performative")) {
            continue;
        }
        let echo = examples
            .get(index + 1)
            .filter(|next| next.command == "echo $?");
        let code = echo.map_or(0, |echo| echo.shown[0].parse().unwrap());
        let run = in_shell(&example.command, &sandbox);
        let printed = run.stdout + &run.stderr;
        let fault = match first_missing(&example.shown, &printed) {
            _ if run.code != code => format!("exited with {}", run.code),
            Some(line) => format!("did not print {line:?}"),
            None => continue,
        };
        faults.push(format!(
            "{}: `{}` {fault}:\n{printed}",
            example.line, example.command
        ));
    }
    faults
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let mut examples: Vec<Example> = Vec::new();
    let (mut in_block, mut after_command) = (false, false);
    for (index, line) in page.lines().map(str::trim).enumerate() {
        if line.starts_with("```") {
            (in_block, after_command) = (line == "```console", false);
        } else if let Some(command) = line.strip_prefix("$ ").filter(|_| in_block) {
            after_command = true;
            examples.push(Example {
                line: index + 1,
                command: command.to_owned(),
                shown: Vec::new(),
            });
        } else if let Some(example) = examples.last_mut().filter(|_| after_command) {
            match example.command.strip_suffix('\\') {
                Some(start) => example.command = format!("{start}{line}"),
                None => example.shown.push(line),
            }
        }
    }
    examples
}

fn in_shell(command: &str, sandbox: &Sandbox) -> Run {
    let ours = PathBuf::from(BINARY).parent().unwrap().to_owned();
    let others = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([ours].into_iter().chain(env::split_paths(&others))).unwrap();
    let mut shell = Command::new("sh");
    shell
        .args(["-c", command])
        .env("PATH", path)
        .current_dir(sandbox.path(""));
    shell.output().unwrap().into()
}

fn first_missing<'a>(shown: &[&'a str], printed: &str) -> Option<&'a str> {
    let mut printed = printed.lines().map(str::trim);
    let mut wanted = shown
        .iter()
        .copied()
        .filter(|line| !["", "..."].contains(line));
    wanted.find(|line| match line.strip_suffix("...") {
        Some(start) => !printed.any(|printed| printed.starts_with(start)),
        None => !printed.any(|printed| printed == *line),
    })
}
