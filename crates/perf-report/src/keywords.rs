//! The command's options, spelt as a Python user types them.
//!
//! Messages and reports are written once, with `--options`. A user's own text is told apart from
//! those by its quotes, or by `verbatim` where a report shows it without any.

use std::fmt::Display;

/// Two dashes after a word joiner, which has no width and keeps them from starting a word.
const GUARDED_DASHES: &str = "\u{2060}--";

/// Spells each option in a message as its keyword.
///
/// What stands in quotes or backticks is the user's text or a whole command, and stays. So do the
/// lines after the first, which show a place in the user's file.
///
/// ```
/// assert_eq!(
///     perf_report::with_keywords(r#"no column "a --by"; pass --exact-labels"#),
///     r#"no column "a --by"; pass `exact_labels`"#,
/// );
/// ```
pub fn with_keywords(message: &str) -> String {
    let (mut spelt, mut rest) = (String::new(), message);
    while let Some(next) = rest.chars().next().filter(|&next| next != '\n') {
        let starts_word = spelt.is_empty() || spelt.ends_with([' ', '(']);
        let (piece, after) = match option_name(rest).filter(|_| starts_word) {
            Some(name) => (keyword(name), &rest["--".len() + name.len()..]),
            None => {
                let is_in_word = spelt.ends_with(char::is_alphanumeric);
                let quoted = quoted_length(rest).filter(|_| !is_in_word);
                let (piece, after) = rest.split_at(quoted.unwrap_or(next.len_utf8()));
                (piece.to_owned(), after)
            }
        };
        spelt += &piece;
        rest = after;
    }
    spelt + rest
}

/// The name of the option that `text` starts with. A file called `--by.csv` is none.
fn option_name(text: &str) -> Option<&str> {
    let word = text.strip_prefix("--")?.split([' ', '\n']).next()?;
    let name = word.trim_end_matches([',', '.', ';', ':', ')']);
    let is_name = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    is_name.then_some(name)
}

fn keyword(option: &str) -> String {
    match option {
        "feature" => "`features`".into(),
        "json" => "`to_json()`".into(),
        _ => format!("`{}`", option.replace('-', "_")),
    }
}

/// The bytes of the quotation that `text` starts with, if it is closed.
fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let quote = bytes.next()?.1;
    if !b"\"`".contains(&quote) {
        return None;
    }
    loop {
        match bytes.next()? {
            (position, byte) if byte == quote => return Some(position + 1),
            (_, b'\\') if quote == b'"' => _ = bytes.next(),
            _ => {}
        }
    }
}

/// A user's text for a sentence of a report, in which nothing will be taken for an option.
pub(crate) fn verbatim(text: impl Display) -> String {
    text.to_string().replace("--", GUARDED_DASHES)
}

/// A rendered report with no trace of [`verbatim`].
pub(crate) fn unguarded(report: &str) -> String {
    report.replace(GUARDED_DASHES, "--")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_a_whole_word() {
        assert_eq!(
            with_keywords("--feature, --cross-fit 5 (--by) or --json."),
            "`features`, `cross_fit` 5 (`by`) or `to_json()`."
        );
        for text in ["a--by", "--by.csv", "--by_x", "--By", "---", "-- by"] {
            assert_eq!(with_keywords(text), text);
        }
    }

    #[test]
    fn quotations_and_later_lines_stay() {
        for text in [r#"no "a\" --by é" here"#, "run `fit --by x`", "at:\n --by"] {
            assert_eq!(with_keywords(text), text);
        }
        assert_eq!(with_keywords(r#"5" or 6" --by"#), r#"5" or 6" `by`"#);
        assert_eq!(with_keywords(r#""open --by"#), r#""open `by`"#);
    }

    #[test]
    fn verbatim_text_comes_back_as_it_was() {
        for text in ["--by", "a --by ---b", "\u{2060}--by"] {
            let sentence = with_keywords(&format!("{} needs --by", verbatim(text)));
            assert_eq!(unguarded(&sentence), format!("{text} needs `by`"));
        }
    }
}
