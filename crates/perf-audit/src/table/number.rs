//! Numbers as people and spreadsheets write them.

use std::borrow::Cow;

use super::Decimal;
use super::error::Flaw;
use super::labels::trim;

/// What exports write for a missing value, in any case.
const MISSING: [&str; 8] = ["", "na", "nan", "null", "n/a", "#n/a", "<na>", "\\n"];

/// Whether `text` is one of the usual codes for a missing value.
pub(crate) fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|code| text.eq_ignore_ascii_case(code))
}

/// The value of a label that is plainly a number, with either decimal mark. `06` is not one.
pub(crate) fn plain_number(text: &str) -> Option<f64> {
    usual(text.replacen(',', ".", 1).as_bytes()).filter(|_| !has_leading_zero(text))
}

pub(super) fn has_leading_zero(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}

pub(super) fn has_mark(bytes: &[u8]) -> bool {
    bytes.iter().any(|byte| b".,".contains(byte))
}

#[inline]
fn usual(bytes: &[u8]) -> Option<f64> {
    fast_float2::parse(bytes)
        .ok()
        .filter(|value: &f64| value.is_finite())
}

/// A file's decimal mark, which settles what `1,234` and `1.234` mean.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Notation {
    /// Nothing has shown it, and a point is taken for one.
    #[default]
    Unknown,
    Point,
    Comma,
    /// The file uses both, or neither where either is likely.
    Either,
}

impl From<Decimal> for Notation {
    fn from(decimal: Decimal) -> Self {
        match decimal {
            Decimal::Point => Self::Point,
            Decimal::Comma => Self::Comma,
        }
    }
}

impl Notation {
    /// Takes note of a value whose decimal mark is beyond doubt, such as `0,25`.
    pub fn learn(&mut self, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        let digits = trim(&text).trim_end_matches('%').trim_end();
        let reads_with = |mark| {
            with_point(digits, mark)
                .and_then(|text| usual(text.as_bytes()))
                .is_some()
        };
        let shown = match (reads_with('.'), reads_with(',')) {
            (true, false) => Self::Point,
            (false, true) => Self::Comma,
            _ => return,
        };
        let agrees = !self.is_known() || *self == shown;
        *self = if agrees { shown } else { Self::Either };
    }

    pub fn is_known(self) -> bool {
        self != Self::Unknown
    }

    /// The value of a number that needs no interpreting, which nearly all are.
    #[inline(always)]
    pub fn quick(self, bytes: &[u8]) -> Option<f64> {
        match self {
            Self::Unknown | Self::Point => usual(bytes),
            Self::Comma | Self::Either => self.quick_with_comma(bytes),
        }
    }

    fn quick_with_comma(self, bytes: &[u8]) -> Option<f64> {
        let mut copy = [0; 32];
        let copy = copy.get_mut(..bytes.len())?;
        for (to, &byte) in copy.iter_mut().zip(bytes) {
            *to = match byte {
                b'.' => return None,
                b',' if self == Self::Either => return None,
                b',' => b'.',
                _ => byte,
            };
        }
        usual(copy)
    }

    /// The value of any spelling of a number, and NaN for a missing one.
    pub fn parse(self, bytes: &[u8], missing: &[String]) -> Result<f64, Flaw> {
        if let Some(value) = self.quick(bytes) {
            return Ok(value);
        }
        let text = trim(str::from_utf8(bytes).map_err(|_| Flaw::NotANumber)?);
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        if is_missing(text) || is("none") || missing.iter().any(|code| is(code)) {
            return Ok(f64::NAN);
        }
        if is("true") || is("false") {
            return Ok(f64::from(is("true")));
        }
        // Moving the exponent, not dividing, makes 47% the very same number as 0.47.
        let (digits, exponent) = match text.strip_suffix('%') {
            Some(digits) => (digits.trim_end(), "e-2"),
            None => (text, ""),
        };
        let read_with = |mark| usual((with_point(digits, mark)? + exponent).as_bytes());
        match (read_with('.'), read_with(',')) {
            (None, None) => Err(Flaw::NotANumber),
            (Some(value), None) | (None, Some(value)) => Ok(value),
            (Some(by_point), Some(by_comma)) => match self {
                _ if by_point == by_comma => Ok(by_point),
                Self::Point => Ok(by_point),
                Self::Comma => Ok(by_comma),
                Self::Unknown if !digits.contains(',') => Ok(by_point),
                _ => Err(Flaw::AmbiguousNumber),
            },
        }
    }

    /// A cell that keeps its value when it is copied among numbers with a decimal point.
    #[inline]
    pub fn portable(self, cell: &[u8]) -> Cow<'_, [u8]> {
        if self == Self::Comma
            && has_mark(cell)
            && Self::Either.parse(cell, &[]) == Err(Flaw::AmbiguousNumber)
            && let Ok(value) = self.parse(cell, &[])
        {
            return value.to_string().into_bytes().into();
        }
        cell.into()
    }
}

/// `text` as Rust would write it, if it makes sense with `mark` as its decimal mark.
fn with_point(text: &str, mark: char) -> Option<String> {
    let (sign, text) = match text.strip_prefix(['-', '−']) {
        Some(rest) => ("-", rest),
        None => ("", text),
    };
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let groups: Vec<&str> = whole
        .split([',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}'])
        .collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let is_thousands = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.iter().all(|group| group.len() == 3)
            && groups
                .iter()
                .all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        if !is_thousands {
            return None;
        }
    }
    let point = if fraction.is_empty() { "" } else { "." };
    Some(format!("{sign}{}{point}{fraction}", groups.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(seen: &[&str]) -> Notation {
        let mut notation = Notation::default();
        seen.iter().for_each(|text| notation.learn(text.as_bytes()));
        notation
    }

    #[test]
    fn spellings_with_one_meaning_have_it_in_any_file() {
        let cases = [
            ("0.47", 0.47),
            ("0,47", 0.47),
            ("0,470", 0.47),
            ("47%", 0.47),
            ("4,7 %", 0.047),
            (" 4.7E-1 ", 0.47),
            ("4,7e-1", 0.47),
            ("−2", -2.0),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1\u{a0}234,5", 1234.5),
            ("1,234,567", 1_234_567.0),
            ("TRUE", 1.0),
            (".5", 0.5),
        ];
        for seen in [&[][..], &["0.5"], &["0,5"], &["0.5", "0,5"]] {
            for (text, value) in cases {
                assert_eq!(
                    after(seen).parse(text.as_bytes(), &[]),
                    Ok(value),
                    "{text} after {seen:?}"
                );
            }
        }
    }

    #[test]
    fn three_digits_after_a_mark_follow_the_rest_of_the_file() {
        let read = |seen: &[&str], text: &str| after(seen).parse(text.as_bytes(), &[]);
        assert_eq!(read(&[], "1.234"), Ok(1.234));
        assert_eq!(read(&[], "1,234"), Err(Flaw::AmbiguousNumber));
        assert_eq!(read(&["0.5"], "1,234"), Ok(1234.0));
        assert_eq!(read(&["0,5"], "1,234"), Ok(1.234));
        assert_eq!(read(&["0,5"], "1.234"), Ok(1234.0));
        assert_eq!(read(&["0,5", "0.5"], "1.234"), Err(Flaw::AmbiguousNumber));
    }

    #[test]
    fn other_text_is_not_a_number() {
        for text in [
            "inf", "1e999", "about 3", "#DIV/0!", "1,2,3", "1 2", "%", "-", "0.5.1", "--1",
        ] {
            assert_eq!(
                after(&[]).parse(text.as_bytes(), &[]),
                Err(Flaw::NotANumber),
                "{text}"
            );
        }
    }
}
