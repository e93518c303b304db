//! A place in a text, for messages.

use std::fmt;

/// How many characters of the line an excerpt shows on each side of the place.
const CONTEXT: usize = 40;

/// A place in a graph's text. It displays as `line 3, column 7`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    before: String,
    after: String,
}

impl Place {
    pub(super) fn find(text: &str, offset: usize) -> Self {
        let (before, after) = text.split_at(offset);
        let breaks = ['\n', '\r'];
        let line = 1 + before.matches(breaks).count() - before.matches("\r\n").count();
        let before = before.rsplit(breaks).next().unwrap_or_default();
        let after = after.split(breaks).next().unwrap_or_default();
        let column = before.chars().count() + 1;
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        let before = before.chars().skip(column.saturating_sub(CONTEXT + 1));
        Self {
            line,
            column,
            before: before.map(printable).collect(),
            after: after.chars().take(CONTEXT).map(printable).collect(),
        }
    }

    /// Two lines: the text around the place, and a caret under it.
    pub fn excerpt(&self) -> String {
        let indent = " ".repeat(self.before.chars().count());
        format!("  | {}{}\n  | {indent}^", self.before, self.after)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}
