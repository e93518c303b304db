//! Runs the commands that the README and the manual show.
//!
//! In a `console` block, each line that starts with `$` goes to a shell, and a page's lines share
//! one folder. The output shown under it must appear in that order; `...` stands for lines left
//! out, or for the rest of a line. It must exit with 0, or with the code that `$ echo $?` shows.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::support::{BINARY, Run, Sandbox};

#[test]
fn every_command_in_the_docs_prints_what_they_show() {
    assert_no_page_has(|_, text| faults(text));
}

/// Other tests run the blocks that are not for a console: pytest, doctests, and `.ci/run`.
#[test]
fn no_example_is_left_unrun() {
    assert_no_page_has(|page, text| {
        let fences = text
            .lines()
            .filter_map(|line| line.trim().strip_prefix("```"));
        let is_run = |language: &&str| match *language {
            "console" | "text" => true,
            "pycon" => page.ends_with("python.md"),
            "rust" => page.ends_with("scoring-rules.md"),
            "sh" => page.ends_with("README.md") || page.ends_with("python.md"),
            _ => false,
        };
        let unrun = fences.step_by(2).filter(|language| !is_run(language));
        unrun
            .map(|language| format!(" no test runs a block of {language:?}"))
            .collect()
    });
}

#[test]
fn every_link_leads_to_a_file() {
    assert_no_page_has(|page, text| {
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        let is_broken = |target: &&str| {
            !target.is_empty() && !target.contains("://") && !page.with_file_name(target).exists()
        };
        targets
            .filter(is_broken)
            .map(|target| format!(" there is no {target}"))
            .collect()
    });
}

fn assert_no_page_has(faults: impl Fn(&Path, &str) -> Vec<String>) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manual = fs::read_dir(root.join("docs")).into_iter().flatten();
    let pages = (manual
        .map(|entry| entry.unwrap().path())
        .chain(["README.md", "crates/perf-cli/README.md"].map(|page| root.join(page))))
    .filter(|page| page.exists() && page.extension().is_some_and(|end| end == "md"));
    let mut all = String::new();
    for page in pages {
        for fault in faults(&page, &fs::read_to_string(&page).unwrap()) {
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
    assert_eq!(count("$ cat absent.csv"), 1);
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
        if example.command == "echo $?" {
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
