//! Keeps a fit's outputs from replacing files that are not earlier outputs.
//!
//! `--predict test.csv` is easily read as "forecast test.csv", and a shell pattern after `--save`
//! names one of the user's logs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Error;
use super::model::FORMAT;
use crate::table::{MAX_HEADER_BYTES, Table};

/// Allows a file whose last column is a forecast that the input does not have.
pub(super) fn check_forecasts(path: &Path, input: &Table, prefix: &str) -> Result<(), Error> {
    check(path, "--predict", "forecasts", |start| {
        let mut reader = csv::Reader::from_reader(start);
        let last = reader
            .headers()
            .ok()
            .and_then(|names| names.iter().next_back());
        last.map(|name| name.trim_start_matches('\''))
            .is_some_and(|name| {
                let stems = [name, name.strip_prefix("sd_").unwrap_or(name)];
                stems.iter().any(|stem| stem.starts_with(prefix)) && input.position(name).is_err()
            })
    })
}

pub(super) fn check_model(path: &Path) -> Result<(), Error> {
    check(path, "--save", "a saved model", |start| {
        let text = String::from_utf8_lossy(start);
        text.contains(&format!("{FORMAT:?}"))
    })
}

fn check(
    path: &Path,
    option: &'static str,
    what: &'static str,
    is_earlier_output: impl Fn(&[u8]) -> bool,
) -> Result<(), Error> {
    if !path
        .metadata()
        .is_ok_and(|file| file.is_file() && file.len() > 0)
    {
        return Ok(());
    }
    let (file, mut start) = (path.display().to_string(), Vec::new());
    match File::open(path)
        .and_then(|bytes| bytes.take(MAX_HEADER_BYTES as u64).read_to_end(&mut start))
    {
        Ok(_) if is_earlier_output(&start) => Ok(()),
        Ok(_) => Err(Error::Occupied { option, file, what }),
        Err(reason) => Err(Error::File {
            verb: "write",
            file,
            reason,
        }),
    }
}
