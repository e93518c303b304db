//! Finding a column by the name that someone typed.

use foldhash::HashSet;

use super::Error;

/// The position of the column that `wanted` names.
///
/// An exact match wins. Failing that, case does not matter, and a space, `_` and `-` are alike.
pub(super) fn find(file: &str, header: &[String], wanted: &str) -> Result<usize, Error> {
    let wanted = wanted.trim();
    let positions = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..header.len())
            .filter(|&position| is_match(&header[position]))
            .collect()
    };
    let mut matches = positions(&|name| name == wanted);
    if matches.is_empty() {
        matches = positions(&|name| alike(name, wanted));
    }
    let (file, column) = (file.to_owned(), wanted.to_owned());
    match matches[..] {
        [position] => Ok(position),
        [] => Err(Error::UnknownColumn {
            file,
            column,
            columns: header.to_vec(),
        }),
        _ => {
            let matches = matches
                .iter()
                .map(|&position| header[position].clone())
                .collect();
            Err(Error::AmbiguousColumn {
                file,
                column,
                matches,
            })
        }
    }
}

/// Whether two spellings name the same column.
pub(super) fn alike(one: &str, other: &str) -> bool {
    same_text(one.trim(), other.trim())
}

/// Whether two parts of a name are spelt alike.
pub(crate) fn same_text(one: &str, other: &str) -> bool {
    folded(one).eq(folded(other))
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    (name.chars().flat_map(char::to_lowercase)).map(|letter| {
        if matches!(letter, '_' | '-') {
            ' '
        } else {
            letter
        }
    })
}

/// The first header, followed by the names that later ones add.
pub(super) fn union<'a>(headers: impl Iterator<Item = &'a [String]>) -> Vec<String> {
    let mut names = Vec::new();
    let mut known = HashSet::<String>::default();
    for header in headers {
        let added = header
            .iter()
            .filter(|name| !known.contains(&folded(name).collect::<String>()));
        let start = names.len();
        names.extend(added.cloned());
        known.extend(
            names[start..]
                .iter()
                .map(|name| folded(name).collect::<String>()),
        );
    }
    names
}
