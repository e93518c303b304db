//! One document, seen in the terminal and on the page.

use textwrap::core::display_width;

use super::*;
use crate::chart::{Axis, Rows};

/// A document with `text` in every place that takes any.
fn filled_with(text: &str, columns: usize) -> Document {
    let mut table = (0..columns).fold(Table::new().left(text), |table, _| table.right(text));
    table.row(vec![text; columns + 1]).tone(0, Tone::Fail);
    let mut report = Document::new(text);
    report.subtitle(text).verdict(Tone::Pass, text, text, text);
    report.section(text).paragraph(text).note(text).list([text]);
    report
        .code(text)
        .table(table)
        .figure(&Rows::new(Axis::new(text)), text);
    report
}

#[test]
fn the_terminal_shows_only_what_is_meant_for_it() {
    let mut table = Table::new().left("Action").right("Rows").terminal_rows(2);
    table
        .row(["wait", "1,200"])
        .row(["treat", "7"])
        .row(["refer", "1"]);
    let mut report = Document::new("Audit");
    report
        .subtitle("1,208 rows")
        .section("By action")
        .table(table);
    report.verdict(Tone::Fail, "Is it right?", "No", "It is off by 8 points.");
    report
        .section("Pictures")
        .figure(&Rows::new(Axis::new("")), "Errors");
    report.section("Limits").list(["One action is untested."]);
    report.page_only(|page| _ = page.paragraph("At length"));
    report.terminal_only(|terminal| _ = terminal.note("In short"));

    let expected = "\
Audit
1,208 rows

Is it right? No
  It is off by 8 points.

By action
  Action   Rows
  wait    1,200
  treat       7
  … and 1 more row

Limits
  - One action is untested.
  In short
";
    assert_eq!(report.to_text(), expected);
    let page = report.to_html();
    for shown in ["refer", "Pictures", "<svg", "At length"] {
        assert!(page.contains(shown), "{shown}");
    }
    assert!(!page.contains("In short"));
}

#[test]
fn no_line_is_wider_than_the_terminal() {
    for text in [
        "word ".repeat(90),
        "x".repeat(70_000),
        "漢".repeat(300),
        "0.123".into(),
    ] {
        for columns in [1, 6, 60] {
            let terminal = filled_with(&text, columns).to_text();
            let command = format!("  {text}");
            let (whole, others): (Vec<_>, Vec<_>) =
                terminal.lines().partition(|&line| line == command);
            assert!(!whole.is_empty() && others.iter().all(|line| display_width(line) <= 100));
        }
    }
}

#[test]
fn users_text_stays_text() {
    let report = filled_with("\"><script>\u{1b}[2J\r\u{202e}", 1);
    for output in [
        report.to_text(),
        report.to_html(),
        report.to_html_fragment(),
    ] {
        assert!(!output.contains(['\u{1b}', '\r', '\u{202e}']));
        assert!(output.contains(r"\u{1b}[2J\r\u{202e}"));
    }
    assert!(!report.to_html().contains("<script"));
}

#[test]
fn a_fragment_styles_nothing_but_itself() {
    let fragment = filled_with("text", 1).to_html_fragment();
    assert!(fragment.starts_with("<article") && !fragment.contains("<body"));
    let rules = fragment.lines().filter_map(|line| line.split_once('{'));
    let selectors: Vec<&str> = rules
        .flat_map(|(selectors, _)| selectors.split(','))
        .collect();
    assert!(!selectors.is_empty());
    for selector in selectors.into_iter().map(str::trim) {
        assert!(
            selector.starts_with(".pf-report") || selector.starts_with("@media"),
            "{selector}"
        );
    }
}

#[test]
fn only_sentences_are_spelt_with_keywords() {
    let mut report = filled_with("--by", 1);
    let mut table = Table::new().left("").sentences("");
    table.row(["--by", "--by"]);
    report.table(table);
    let python = report.with_keywords();
    // The verdict's detail, the paragraph, the note, the list and the column of sentences.
    for rendered in [python.to_text(), python.to_html()] {
        assert_eq!(rendered.matches("`by`").count(), 5, "{rendered}");
    }
}

#[test]
fn verbatim_text_is_rendered_as_it_was_given() {
    let plain = filled_with("a --by", 1);
    let guarded = filled_with(&crate::keywords::verbatim("a --by"), 1).with_keywords();
    assert_eq!(guarded.to_text(), plain.to_text());
    assert!(!guarded.to_html().contains(['\u{2060}', '`']));
}
