//! The header of a CSV file: the row, below any titles, that has the columns which were named.

use std::cmp::Reverse;

use csv_nose::Sniffer;

use super::records::Records;
use crate::table::labels::clean;
use crate::table::{MAX_TITLE_ROWS, header};

/// The most lines whose separator is detected, since a title may mention the columns too.
const MAX_SNIFFED: usize = 4;

pub(super) struct Heading {
    pub names: Vec<String>,
    pub delimiter: u8,
    /// The bytes of text up to its end.
    pub end: usize,
    /// How many of the expected names it has.
    found: usize,
}

impl Heading {
    /// The header in `text`, which starts a file.
    pub fn find(text: &[u8], delimiter: Option<u8>, expected: &[&str]) -> Option<Self> {
        let given = Self::split_by(text, delimiter.unwrap_or(b','), expected);
        // Starting the detector takes longer than all the rest of a small audit.
        if delimiter.is_some()
            || given
                .as_ref()
                .is_some_and(|heading| heading.is_complete(expected))
        {
            return given;
        }
        let detected =
            likely_lines(text, expected).filter_map(|line| Sniffer::new().sniff_bytes(line).ok());
        let others = detected
            .filter_map(|detected| Self::split_by(text, detected.dialect.delimiter, expected));
        // Spaces split any title into words, so they count only if nothing else reveals the columns.
        let others = others.filter(|heading| heading.found > 0 || heading.delimiter != b' ');
        given.into_iter().chain(others).min_by_key(|heading| {
            (
                Reverse(heading.rank()),
                heading.delimiter == b' ',
                heading.end,
            )
        })
    }

    /// The first row of the highest rank.
    fn split_by(text: &[u8], delimiter: u8, expected: &[&str]) -> Option<Self> {
        let (mut records, mut best) = (Records::new(text, delimiter), None::<Self>);
        for _ in 0..MAX_TITLE_ROWS {
            let Some(record) = records.next() else { break };
            let names: Vec<String> = record
                .fields()
                .map(|field| clean(&String::from_utf8_lossy(field)).into_owned())
                .collect();
            let found = expected
                .iter()
                .filter(|wanted| names.iter().any(|name| header::alike(name, &clean(wanted))))
                .count();
            let row = Self {
                names,
                delimiter,
                end: record.end,
                found,
            };
            if row.is_complete(expected) {
                return Some(row);
            }
            if row.rank() > best.as_ref().map_or((0, 0), Self::rank) {
                best = Some(row);
            }
        }
        best
    }

    /// A title has one field. Rows of data can be fuller than a header, so two are as good as more.
    fn rank(&self) -> (usize, usize) {
        (
            self.found,
            self.names
                .iter()
                .filter(|name| !name.is_empty())
                .take(2)
                .count(),
        )
    }

    fn is_complete(&self, expected: &[&str]) -> bool {
        self.rank() == (expected.len(), 2)
    }
}

/// The lines that mention the most expected names.
///
/// A header shows its separator better than the data do, which have decimal commas, dates and text.
fn likely_lines<'a>(text: &'a [u8], expected: &[&str]) -> impl Iterator<Item = &'a [u8]> {
    let words = |text: &str| -> Vec<String> {
        text.split(|letter: char| !letter.is_alphanumeric())
            .map(str::to_lowercase)
            .collect()
    };
    let lines = text
        .split(|byte| b"\r\n".contains(byte))
        .filter(|line| !line.trim_ascii().is_empty());
    let mut lines: Vec<&[u8]> = lines.take(MAX_TITLE_ROWS).collect();
    lines.sort_by_cached_key(|line| {
        let own = words(&String::from_utf8_lossy(line));
        Reverse(
            expected
                .iter()
                .filter(|name| {
                    words(name)
                        .iter()
                        .all(|word| word.is_empty() || own.contains(word))
                })
                .count(),
        )
    });
    // The detector would skip a line that starts with # as a comment.
    lines
        .into_iter()
        .take(MAX_SNIFFED)
        .map(|line| line.strip_prefix(b"#").unwrap_or(line))
}
