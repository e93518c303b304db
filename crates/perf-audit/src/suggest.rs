//! What to tell someone who named a thing that is not there.

/// The most names that a message lists.
const MAX_LISTED: usize = 30;

/// The most characters of a user's text that a message repeats.
const MAX_SHOWN: usize = 60;

/// The name that `wanted` is most likely a slip for, whatever its case.
pub(crate) fn nearest<'a>(
    wanted: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let wanted = wanted.to_lowercase();
    names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&wanted, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, name)| name)
}

/// Names for a message: quoted, with commas, and cut short when there are many.
pub(crate) fn list(names: &[impl AsRef<str>]) -> String {
    let listed: Vec<String> = names.iter().take(MAX_LISTED).map(quote).collect();
    match names.len() - listed.len() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

/// A user's text for a message: quoted, cut short, and with control characters escaped.
pub(crate) fn quote(text: impl AsRef<str>) -> String {
    let mut characters = text.as_ref().chars();
    let start: String = characters.by_ref().take(MAX_SHOWN).collect();
    let ellipsis = if characters.next().is_some() {
        "…"
    } else {
        ""
    };
    format!("{start:?}{ellipsis}")
}
