//! Numbers, lists and users' text as a reader wants to see them.

use std::fmt::{Display, Write};
use std::path::Path;

use crate::keywords::verbatim;

/// `value` to `digits` significant digits, with an exponent only when it is very small or large.
///
/// Digits before the point are never rounded away.
pub(crate) fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return fixed(value, 0);
    }
    let after_first = digits.clamp(1, 17) - 1;
    // Rounding can carry into the next power of ten, so the exponent is read after it.
    let scientific = format!("{value:.after_first$e}");
    let exponent = scientific.split_once('e').map(|(_, power)| power.parse());
    match exponent {
        Some(Ok(power @ -5..12)) => fixed(value, (after_first as i32 - power).max(0) as usize),
        _ => scientific,
    }
}

/// Like [`significant`], without the zeros that end a fraction: for settings and exact values.
pub(crate) fn compact(value: f64, digits: usize) -> String {
    let text = significant(value, digits);
    let (number, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    if !number.contains('.') {
        return text;
    }
    number
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
        + exponent
}

/// `value` with `decimals` places and its thousands separated. NaN is "n/a", and zero has no sign.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    if value.is_nan() {
        return "n/a".into();
    }
    let size = if value.is_infinite() {
        "∞".into()
    } else if value.abs() >= 1e15 {
        format!("{:.2e}", value.abs())
    } else {
        let digits = format!("{:.*}", decimals.min(40), value.abs());
        let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
        grouped(whole) + fraction
    };
    let is_zero = size.chars().all(|c| matches!(c, '0' | '.'));
    let sign = if value < 0.0 && !is_zero { "-" } else { "" };
    format!("{sign}{size}")
}

/// Like [`significant`], with a plus sign on a gain.
pub(crate) fn signed(value: f64, digits: usize) -> String {
    let sign = if value > 0.0 { "+" } else { "" };
    format!("{sign}{}", significant(value, digits))
}

/// A share as a percentage with one decimal, or more where one would hide a rare event.
pub(crate) fn percent(share: f64) -> String {
    let points = 100.0 * share;
    if !points.is_finite() {
        return fixed(points, 0);
    }
    if points != 0.0 && points.abs() < 0.995 {
        return significant(points, 2) + "%";
    }
    let mut texts = (1..=12).map(|decimals| fixed(points, decimals));
    let text = texts.find(|text| points >= 100.0 || !text.starts_with("100"));
    text.unwrap_or_else(|| fixed(points, 1)) + "%"
}

/// A p-value as it stands in a sentence.
pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 {
        return "p < 0.001".into();
    }
    format!("p = {}", significant(p, 2))
}

/// A count with its thousands separated.
pub(crate) fn thousands(count: u64) -> String {
    grouped(&count.to_string())
}

fn grouped(digits: &str) -> String {
    let mut text = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A count and its noun, which takes a regular English plural.
///
/// ```
/// # use perf_report::format::plural;
/// assert_eq!(plural(1, "row"), "1 row");
/// assert_eq!(plural(2_000, "class"), "2,000 classes");
/// assert_eq!(plural(0, "policy"), "0 policies");
/// ```
pub fn plural(count: u64, noun: &str) -> String {
    let hisses = ["s", "x", "ch", "sh"].iter().any(|end| noun.ends_with(end));
    let (stem, ending) = match noun.strip_suffix('y') {
        _ if count == 1 => (noun, ""),
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => (stem, "ies"),
        _ if hisses => (noun, "es"),
        _ => (noun, "s"),
    };
    format!("{} {stem}{ending}", thousands(count))
}

/// Items joined as in a sentence by "and" or "or". Those after the first `most` are counted.
///
/// The items are often a user's, so they are kept [`verbatim`].
pub(crate) fn in_words(
    items: impl IntoIterator<Item: Display>,
    conjunction: &str,
    most: usize,
) -> String {
    let mut items = items.into_iter().fuse();
    let shown = items.by_ref().take(most.max(1));
    let mut words: Vec<String> = shown.map(verbatim).collect();
    match items.count() {
        0 => {}
        more => words.push(format!("{} more", thousands(more as u64))),
    }
    match words.as_slice() {
        [] => "none".into(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// `text` on one line, with escapes in place of the characters that would steer a terminal or
/// reorder what is around them. Documents and charts do this to all that they are given.
///
/// ```
/// # use perf_report::format::visible;
/// assert_eq!(visible("a\u{1b}[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
/// ```
pub fn visible(text: impl Display) -> String {
    let mut shown = String::new();
    for c in text.to_string().chars() {
        let reorders = matches!(c,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let breaks_xml = matches!(c, '\u{fffe}' | '\u{ffff}');
        if c.is_control() || reorders || breaks_xml {
            let _ = write!(shown, "{}", c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// `text` cut to at most `most` characters, the last of them an ellipsis if any were lost.
///
/// ```
/// assert_eq!(perf_report::format::shortened("Switzerland", 6), "Switz…");
/// ```
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    let kept = text.chars().take(most.saturating_sub(1));
    kept.chain(['…']).collect()
}

/// A user's label in a sentence.
pub(crate) fn quoted(label: &str) -> String {
    format!("“{}”", verbatim(shortened(label, 40)))
}

/// A path without its folders.
pub(crate) fn file_name(path: &str) -> &str {
    let name = Path::new(path).file_name();
    name.and_then(|name| name.to_str()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_before_the_point_are_kept() {
        assert_eq!(significant(0.012345, 3), "0.0123");
        assert_eq!(significant(0.09996, 3), "0.100");
        assert_eq!(significant(-12345.6, 3), "-12,346");
        assert_eq!(significant(2.5e-9, 2), "2.5e-9");
        assert_eq!(significant(f64::INFINITY, 3), "∞");
    }

    #[test]
    fn compact_numbers_lose_their_last_zeros() {
        assert_eq!(compact(0.05, 4), "0.05");
        assert_eq!(compact(100.0, 4), "100");
        assert_eq!(compact(1e-10, 4), "1e-10");
    }

    #[test]
    fn zero_has_no_sign() {
        assert_eq!(fixed(1234.5, 2), "1,234.50");
        assert_eq!(fixed(-0.0001, 2), "0.00");
    }

    #[test]
    fn a_gain_has_a_plus_sign() {
        assert_eq!(signed(0.077, 2), "+0.077");
    }

    #[test]
    fn a_percentage_hides_no_rare_event() {
        assert_eq!(percent(0.183), "18.3%");
        assert_eq!(percent(0.00042), "0.042%");
        assert_eq!(percent(0.99996), "99.996%");
    }

    #[test]
    fn a_tiny_p_value_is_a_bound() {
        assert_eq!(p_value(0.0312), "p = 0.031");
        assert_eq!(p_value(1e-12), "p < 0.001");
    }

    #[test]
    fn thousands_are_separated() {
        assert_eq!(thousands(1_234_567), "1,234,567");
    }

    #[test]
    fn a_long_list_is_counted() {
        assert_eq!(in_words(["a", "b", "c"], "or", 5), "a, b or c");
        assert_eq!(in_words(1..=9, "and", 2), "1, 2 and 7 more");
        assert_eq!(in_words([""; 0], "and", 5), "none");
    }
}
