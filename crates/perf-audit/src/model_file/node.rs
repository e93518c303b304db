//! A TOML value that knows its key and its place, so that every fault can name both.

use toml::Spanned;
use toml::de::DeValue;

use super::{Error, Place};
use crate::suggest;

pub(super) type Result<T> = std::result::Result<T, Error>;

/// The value of a key, which may be missing.
#[derive(Clone)]
pub(super) struct Node<'a> {
    file: &'a str,
    text: &'a str,
    key: String,
    /// Where the value starts or, if it is missing, where its table does.
    offset: usize,
    value: Option<&'a DeValue<'a>>,
}

/// Keys and names match whatever their case and the spaces around them.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

impl<'a> Node<'a> {
    pub(super) fn root(file: &'a str, text: &'a str, value: &'a DeValue<'a>) -> Self {
        Self {
            file,
            text,
            key: String::new(),
            offset: 0,
            value: Some(value),
        }
    }

    /// The node, unless it is missing.
    pub(super) fn present(self) -> Option<Self> {
        self.value.is_some().then_some(self)
    }

    /// Reads the value, unless it is missing.
    pub(super) fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.value.map(|_| read(self)).transpose()
    }

    /// The value of a key of this table.
    pub(super) fn get(&self, name: &str) -> Self {
        let mut entries = self.value.and_then(DeValue::as_table).into_iter().flatten();
        let entry = entries.find(|(key, _)| same_name(key.get_ref(), name));
        self.child(self.path(name), entry.map(|(_, value)| value))
    }

    /// Checks that this is a table with no other keys than `valid`, and none twice.
    pub(super) fn table(&self, valid: &[impl AsRef<str>]) -> Result<()> {
        let Some(table) = self.value.and_then(DeValue::as_table) else {
            return Err(self.invalid(format!("a table with the keys {}", suggest::list(valid))));
        };
        let mut seen = vec![false; valid.len()];
        for (key, value) in table {
            let name = key.get_ref();
            let Some(index) = (valid.iter()).position(|valid| same_name(valid.as_ref(), name))
            else {
                return Err(Error::UnknownKey {
                    place: Place::new(self.file, self.text, key.span().start),
                    key: self.path(name),
                    nearest: suggest::nearest(name, valid.iter().map(AsRef::as_ref))
                        .map(suggest::quote),
                    valid: suggest::list(valid),
                });
            };
            if std::mem::replace(&mut seen[index], true) {
                let node = self.child(self.path(name), Some(value));
                return Err(node.fault("given twice", "given once, whatever its case"));
            }
        }
        Ok(())
    }

    pub(super) fn is_table(&self) -> bool {
        self.value.is_some_and(DeValue::is_table)
    }

    pub(super) fn items(&self, expected: &str) -> Result<Vec<Self>> {
        let items = self.value.and_then(DeValue::as_array);
        let items = items.ok_or_else(|| self.invalid(expected))?.iter();
        let item = |(index, item)| self.child(format!("{}[{index}]", self.key), Some(item));
        Ok(items.enumerate().map(item).collect())
    }

    /// One value for each name, from a list in their order or a table keyed by them.
    pub(super) fn each<T>(
        &self,
        names: &[String],
        what: &str,
        read: impl Fn(&Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.is_table() {
            self.table(names)?;
            return names.iter().map(|name| read(&self.get(name))).collect();
        }
        let expected = format!("a list with {what} for each of {}", suggest::list(names));
        let items = self.items(&expected)?;
        if items.len() != names.len() {
            return Err(self.invalid(expected));
        }
        items.iter().map(read).collect()
    }

    pub(super) fn text(&self, expected: &str) -> Result<&'a str> {
        (self.value.and_then(DeValue::as_str)).ok_or_else(|| self.invalid(expected))
    }

    /// The index of the name that this value gives.
    pub(super) fn choice(&self, names: &[impl AsRef<str>]) -> Result<usize> {
        let expected = format!("one of {}", suggest::list(names));
        let given = self.text(&expected)?;
        let index = (names.iter()).position(|name| same_name(name.as_ref(), given));
        index.ok_or_else(|| self.invalid(expected))
    }

    pub(super) fn number(&self, expected: &str, valid: impl Fn(f64) -> bool) -> Result<f64> {
        let number = match self.value {
            Some(DeValue::Float(float)) => float.as_str().parse().ok(),
            Some(DeValue::Integer(integer)) => {
                let parsed = i64::from_str_radix(integer.as_str(), integer.radix());
                parsed.ok().map(|integer| integer as f64)
            }
            Some(DeValue::String(text)) => {
                return Err(self.fault(format!("the text {}", suggest::quote(text)), expected));
            }
            _ => None,
        };
        (number.filter(|&number| valid(number))).ok_or_else(|| self.invalid(expected))
    }

    pub(super) fn probability(&self) -> Result<f64> {
        self.number("a number from 0 to 1", |p| (0.0..=1.0).contains(&p))
    }

    /// A utility, of a size whose square is still finite.
    pub(super) fn amount(&self) -> Result<f64> {
        self.number("a number from -1e100 to 1e100", |x| x.abs() <= 1e100)
    }

    pub(super) fn positive(&self) -> Result<f64> {
        self.number("a number above 0, up to 1e100", |x| x > 0.0 && x <= 1e100)
    }

    /// One probability for each name. They must sum to 1, and what rounding leaves over is shared out.
    pub(super) fn distribution(&self, names: &[String]) -> Result<Vec<f64>> {
        let masses = self.each(names, "a probability", Self::probability)?;
        let total: f64 = masses.iter().sum();
        match (total - 1.0).abs() {
            ..=1e-14 => Ok(masses),
            ..=1e-6 => Ok(masses.iter().map(|mass| mass / total).collect()),
            _ => Err(self.fault(
                format!("a list that sums to {}", (total * 1e9).round() / 1e9),
                "one that sums to 1",
            )),
        }
    }

    /// The error that this value is not what was expected.
    pub(super) fn invalid(&self, expected: impl Into<String>) -> Error {
        let found = match self.value {
            None => "missing".to_owned(),
            Some(DeValue::String(text)) => suggest::quote(text),
            Some(DeValue::Integer(number)) => number.to_string(),
            Some(DeValue::Float(number)) => number.to_string(),
            Some(DeValue::Boolean(truth)) => truth.to_string(),
            Some(DeValue::Datetime(_)) => "a date".to_owned(),
            Some(DeValue::Array(items)) => format!("a list of {}", items.len()),
            Some(DeValue::Table(_)) => "a table".to_owned(),
        };
        self.fault(found, expected)
    }

    pub(super) fn fault(&self, found: impl Into<String>, expected: impl Into<String>) -> Error {
        Error::Value {
            place: Place::new(self.file, self.text, self.offset),
            key: self.key.clone(),
            found: found.into(),
            expected: expected.into(),
        }
    }

    fn child(&self, key: String, value: Option<&'a Spanned<DeValue<'a>>>) -> Self {
        Self {
            key,
            offset: value.map_or(self.offset, |value| value.span().start),
            value: value.map(Spanned::get_ref),
            ..*self
        }
    }

    fn path(&self, name: &str) -> String {
        let dot = if self.key.is_empty() { "" } else { "." };
        format!("{}{dot}{}", self.key, name.escape_debug())
    }
}
