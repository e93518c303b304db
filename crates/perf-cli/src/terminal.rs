//! Standard output and standard error, written without panics or stray control characters.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use perf_report::format::visible;

/// The characters kept at each end of a long line of an error, which may quote a huge value.
const LINE_END: usize = 1_000;

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Whether `path` is the file or pipe behind standard output. A terminal or `/dev/null` is neither.
#[cfg(unix)]
pub fn is_output(path: &Path) -> bool {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    let identity = |path: &Path| {
        let file = path.metadata().ok()?;
        (!file.file_type().is_char_device()).then(|| (file.dev(), file.ino()))
    };
    identity(path).is_some_and(|file| identity(Path::new("/dev/stdout")) == Some(file))
}

#[cfg(not(unix))]
pub fn is_output(_: &Path) -> bool {
    false
}

pub fn print_error(error: &anyhow::Error) {
    // Later lines are indented, so that none from a user's file can pass for a message of ours.
    complain(&format!("error: {}", with_causes(error)), "\n  ");
}

pub fn print_usage_error(error: &clap::Error) {
    complain(&error.to_string(), "\n");
}

fn complain(message: &str, line_break: &str) {
    let lines: Vec<String> = (message.trim_end().lines())
        .map(|line| visible(abridged(line)))
        .collect();
    // If standard error fails too, only the exit code is left to tell.
    let _ = writeln!(io::stderr(), "{}", lines.join(line_break));
}

fn abridged(line: &str) -> String {
    let mut starts = line.char_indices().map(|(start, _)| start);
    match (starts.nth(LINE_END), starts.nth_back(LINE_END - 1)) {
        (Some(head), Some(tail)) => format!("{}…{}", &line[..head], &line[tail..]),
        _ => line.to_owned(),
    }
}

/// The error and its causes, apart from those that it already quotes.
fn with_causes(error: &anyhow::Error) -> String {
    let mut message = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_is_given_once() {
        let error = anyhow::anyhow!("disk full")
            .context("a.html: disk full")
            .context("no report");
        assert_eq!(with_causes(&error), "no report: a.html: disk full");
    }
}
