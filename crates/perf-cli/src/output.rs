//! Where findings go: text or JSON to standard output, and a page to a file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use perf_audit::atomic::{self, Draft};
use perf_report::Document;
use serde::Serialize;

use crate::{Invocation, terminal};

// Flattened into every command.
#[derive(clap::Args, Debug)]
pub struct Output {
    /// Print the findings as one JSON object, and nothing else
    #[arg(long, help_heading = "Output")]
    json: bool,

    /// Also write the full report as one self-contained page
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,
}

/// Outputs that have been checked against a command's files.
pub struct Reporter<'a> {
    output: &'a Output,
    invocation: &'a Invocation,
}

impl Output {
    /// Refuses, before any work is done, an output that would destroy another file or cannot be
    /// made. `inputs` are read, and `written` are the command's own outputs, each with its option.
    pub fn prepare<'a>(
        &'a self,
        invocation: &'a Invocation,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
        written: &[(&str, Option<&Path>)],
    ) -> Result<Reporter<'a>> {
        let mut taken: Vec<(PathBuf, String)> = Vec::new();
        for input in inputs {
            let (path, role) = match input.as_ref() {
                path if path == Path::new("-") => {
                    (Path::new("/dev/stdin"), "standard input".into())
                }
                path => (path, format!("the input {}", path.display())),
            };
            let file = path.canonicalize().ok().filter(|path| path.is_file());
            taken.extend(file.map(|file| (file, role)));
        }
        for &(option, path) in written.iter().chain(&[("--html", self.html.as_deref())]) {
            let Some(path) = path else { continue };
            let named = format!("{option} {}", path.display());
            let place = destination(path).with_context(|| format!("cannot write {named}"))?;
            if let Some((_, role)) = taken.iter().find(|(other, _)| *other == place) {
                bail!("{named} would overwrite {role}; choose another file");
            }
            taken.push((place, format!("the file of {option}")));
        }
        if let Some(path) = &self.html {
            refuse_data_file(path)?;
        }
        Ok(Reporter {
            output: self,
            invocation,
        })
    }
}

impl Reporter<'_> {
    /// Whether there will be a page, and so any use for pictures.
    pub fn wants_page(&self) -> bool {
        self.output.html.is_some()
    }

    /// Prints the report or the JSON, and writes any page. On an error the earlier page stays.
    pub fn emit(
        &self,
        findings: &impl Serialize,
        document: impl FnOnce() -> Document,
    ) -> Result<()> {
        let Output { json, html } = self.output;
        let mut document = (!json || html.is_some()).then(document);
        let failed = |path: &Path| format!("cannot write --html {}", path.display());
        let mut page = None;
        if let (Some(path), Some(document)) = (html, &mut document) {
            document.page_only(|page| {
                page.section("Reproduce this report").code(self.invocation);
                page.note(concat!(
                    "Made by performative ",
                    env!("CARGO_PKG_VERSION"),
                    "."
                ));
            });
            let draft = Draft::write(path, |file| file.write_all(document.to_html().as_bytes()));
            page = Some((path, draft.with_context(|| failed(path))?.0));
        }
        match document {
            Some(document) if !json => terminal::print(&document.to_text()),
            _ => terminal::print(&format!("{:#}\n", perf_audit::json::to_value(findings)?)),
        }?;
        page.map_or(Ok(()), |(path, draft)| {
            draft.commit().with_context(|| failed(path))
        })
    }
}

/// The one name of an output file, which may not exist yet.
fn destination(path: &Path) -> Result<PathBuf> {
    ensure!(
        path != Path::new("-") && !terminal::is_output(path),
        "standard output holds the report; name another file"
    );
    Ok(atomic::destination(path)?)
}

/// `--html logs/*` forgets the page's name, and would lose a log that is then no input.
fn refuse_data_file(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let mut start = Vec::new();
    if path.is_file() && !["html", "htm", "xhtml"].iter().any(|end| extension == *end) {
        File::open(path)?.take(14).read_to_end(&mut start)?;
    }
    ensure!(
        start.is_empty() || start.eq_ignore_ascii_case(b"<!doctype html"),
        "--html {} would overwrite a file that is not a page; give a name that ends in .html",
        path.display()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The refusal of `--html` and `--predict`, in a folder whose `log` is the input.
    fn refusal(html: &str, predict: Option<&str>) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let inside = |name: &str| folder.path().join(name);
        fs::create_dir(inside("sub")).unwrap();
        for name in ["log", "other", "other.csv", "old.html"] {
            fs::write(inside(name), "a,y,f").unwrap();
        }
        fs::write(inside("page"), Document::new("Title").to_html()).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(inside("log"), inside("link.html")).unwrap();
        let output = Output {
            json: false,
            html: Some(inside(html)),
        };
        let (invocation, predict) = (Invocation::new(&[]), predict.map(inside));
        let written = [("--predict", predict.as_deref())];
        let refusal = output.prepare(&invocation, [inside("log")], &written).err();
        refusal.map(|error| format!("{error:#}"))
    }

    #[test]
    fn a_new_file_or_an_earlier_page_may_be_written() {
        assert_eq!(refusal("new.html", Some("other.csv")), None);
        assert_eq!(refusal("old.html", None), None);
        assert_eq!(refusal("page", None), None);
    }

    #[test]
    fn a_page_ends_with_the_command_that_reproduces_it() {
        let folder = tempfile::tempdir().unwrap();
        let page = folder.path().join("page.html");
        let output = Output {
            json: true,
            html: Some(page.clone()),
        };
        let invocation = Invocation::new(&["target/pf".into(), "demo".into()]);
        let reporter = output.prepare(&invocation, [""; 0], &[]).unwrap();
        reporter.emit(&(), || Document::new("Title")).unwrap();
        let page = fs::read_to_string(page).unwrap();
        assert!(page.contains("<h1>Title</h1>") && page.contains("<pre>performative demo</pre>"));
    }

    #[test]
    fn no_output_destroys_another_file() {
        for (html, predict, reason) in [
            ("sub/../log", None, "would overwrite the input"),
            #[cfg(unix)]
            ("link.html", None, "would overwrite the input"),
            ("new.html", Some("./log"), "would overwrite the input"),
            ("new.html", Some("sub/../new.html"), "the file of --predict"),
            ("other.csv", None, "not a page"),
            ("other", None, "not a page"),
            ("new/", None, "is a folder"),
            ("sub", None, "is a folder"),
            ("absent/new.html", None, "the folder"),
        ] {
            let refusal = refusal(html, predict).unwrap_or_default();
            assert!(refusal.contains(reason), "{html}: {refusal}");
        }
    }
}
