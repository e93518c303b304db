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

pub(super) fn check_ending(path: &Path) -> Result<(), Error> {
    let ending = path.extension().unwrap_or_default();
    if ["parquet", "gz"]
        .iter()
        .any(|other| ending.eq_ignore_ascii_case(other))
    {
        return Err(Error::NotCsv(path.display().to_string()));
    }
    Ok(())
}

/// Allows a file that has the input's columns, and then forecasts that the input does not have.
pub(super) fn check_forecasts(path: &Path, input: &Table, prefix: &str) -> Result<(), Error> {
    check(path, "--predict", "forecasts for this table", |start| {
        let mut reader = csv::Reader::from_reader(start);
        let names = reader.headers().into_iter().flatten();
        let names: Vec<&str> = names.map(|name| name.trim_start_matches('\'')).collect();
        let is_forecast = |name: &&str| {
            let stems = [name, name.strip_prefix("sd_").unwrap_or(name)];
            stems.iter().any(|stem| stem.starts_with(prefix))
        };
        let others = names.iter().copied().filter(|name| !is_forecast(name));
        let own = input
            .columns()
            .iter()
            .map(|name| name.trim_start_matches('\''));
        others.eq(own.filter(|name| !is_forecast(name)))
            && (names.last()).is_some_and(|last| is_forecast(last) && input.position(last).is_err())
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
