//! Files in a temporary folder, and everything that a log gives when it is read.

use std::io::Write;
use std::path::PathBuf;

use crate::log::{Accounting, Error, Log, Options, Rows, Shape};
use crate::table::Input;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Reads the columns `arm`, `y` and `f`.
pub fn usual() -> Options {
    Options {
        action: "arm".into(),
        outcome: vec!["y".into()],
        forecast: Some("f".into()),
        ..Options::default()
    }
}

pub fn words(text: &str) -> Vec<String> {
    text.split(',').map(str::to_owned).collect()
}

#[derive(Debug, Default, PartialEq)]
pub struct Seen {
    pub actions: Vec<String>,
    pub groups: Vec<String>,
    pub outcomes: Vec<f64>,
    pub forecasts: Vec<f64>,
    pub versus: Vec<f64>,
    pub every_action: Vec<f64>,
    pub counts: Vec<u64>,
    pub weights: Vec<f64>,
    pub clusters: Vec<u32>,
    pub versions: Vec<String>,
}

#[derive(Debug)]
pub struct Read {
    pub used: Seen,
    pub missing: Seen,
    pub chunks: Vec<usize>,
    pub shape: Shape,
    pub accounting: Accounting,
}

impl Seen {
    fn add(&mut self, rows: &Rows) {
        let names = rows.names();
        self.actions.extend(
            rows.actions()
                .iter()
                .map(|&id| names.actions[id as usize].clone()),
        );
        self.groups.extend(
            rows.groups()
                .iter()
                .map(|&id| names.groups[id as usize].join("/")),
        );
        self.outcomes.extend(rows.outcomes());
        self.forecasts.extend(rows.forecasts());
        self.versus.extend(rows.versus().unwrap_or_default());
        if let Some(every) = rows.every_action() {
            self.every_action
                .extend((0..rows.len()).flat_map(|row| every.row(row)));
        }
        self.counts.extend(rows.counts().unwrap_or_default());
        self.weights.extend(rows.weights().unwrap_or_default());
        self.clusters.extend(rows.clusters().unwrap_or_default());
        self.versions.extend(
            rows.versions()
                .unwrap_or_default()
                .iter()
                .map(|&id| names.versions[id as usize].clone()),
        );
    }
}

pub fn read_input(input: &Input, options: &Options) -> Result<Read, Error> {
    let log = Log::open(input, options)?;
    let (mut used, mut missing, mut chunks) = (Seen::default(), Seen::default(), Vec::new());
    let accounting = log.read(|rows| {
        used.add(rows);
        rows.missing_outcomes().inspect(|rows| missing.add(rows));
        chunks.push(rows.len());
        Ok::<(), Error>(())
    })?;
    Ok(Read {
        used,
        missing,
        chunks,
        shape: log.shape().clone(),
        accounting,
    })
}

pub fn try_read(contents: impl AsRef<[u8]>, options: &Options) -> Result<Read, Error> {
    let folder = Folder::new();
    read_input(&Input::files([folder.write("log.csv", contents)]), options)
}

#[track_caller]
pub fn read(contents: impl AsRef<[u8]>, options: &Options) -> Read {
    try_read(contents, options)
        .map_err(|error| error.to_string())
        .unwrap()
}

/// Asserts that the log is refused with a message that has each of `parts`.
#[track_caller]
pub fn refuses(contents: impl AsRef<[u8]>, options: &Options, parts: &[&str]) {
    let message = try_read(contents, options)
        .map(|read| read.accounting.used)
        .unwrap_err()
        .to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
