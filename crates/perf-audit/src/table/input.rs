//! What to read, and whom to tell how far the reading has come.

use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

/// The sources of one table, read in order. Their columns may come in any order.
#[derive(Debug, Clone, Default)]
pub struct Input {
    /// The files or batches.
    pub sources: Vec<Source>,
    /// The byte between the fields of CSV files, or `None` to detect it for each file.
    pub delimiter: Option<u8>,
    /// The decimal mark of numbers written as text, or `None` to learn it from each file.
    pub decimal: Option<Decimal>,
    /// Called after each chunk.
    pub progress: Option<Progress>,
}

impl Input {
    /// Reads files. The path `-` stands for standard input.
    pub fn files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let sources = paths.into_iter().map(Source::path).collect();
        Self {
            sources,
            ..Self::default()
        }
    }

    /// Reads a table that is in memory.
    pub fn batches(schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        Source::Batches(schema, batches).into()
    }

    /// The paths of the sources that are files.
    pub(crate) fn paths(&self) -> Vec<String> {
        let files = self.sources.iter().filter_map(Source::file);
        files.map(|path| path.display().to_string()).collect()
    }
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        Self {
            sources: vec![source],
            ..Self::default()
        }
    }
}

/// A decimal mark. The other mark then separates thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    /// `1,613` is 1613.
    Point,
    /// `1.613` is 1613.
    Comma,
}

impl FromStr for Decimal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("the decimal mark must be point or comma"),
        }
    }
}

/// One file or in-memory table.
#[derive(Debug, Clone)]
pub enum Source {
    /// CSV, gzipped CSV or Parquet, told apart by content and not by name.
    File(PathBuf),
    /// Standard input, in any of those formats.
    Stdin,
    /// Arrow record batches, all with the given schema.
    Batches(SchemaRef, Vec<RecordBatch>),
}

impl Source {
    /// The file at `path`, or standard input for `-`.
    pub fn path(path: impl AsRef<Path>) -> Self {
        match path.as_ref() {
            path if path == Path::new("-") => Self::Stdin,
            path => Self::File(path.to_owned()),
        }
    }

    /// Its path, if it is a file.
    pub(crate) fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Stdin | Self::Batches(..) => None,
        }
    }

    /// What messages call it.
    pub(super) fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Stdin => "standard input".to_owned(),
            Self::Batches(..) => "the table".to_owned(),
        }
    }
}

/// A function that watches a read, on the thread that started it.
#[derive(Clone)]
pub struct Progress(Arc<dyn Fn(Position) -> ControlFlow<()> + Send + Sync>);

impl Progress {
    /// If `watch` breaks, the read ends with [`Error::Cancelled`](super::Error::Cancelled).
    pub fn new(watch: impl Fn(Position) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Arc::new(watch))
    }

    pub(super) fn report(&self, position: Position) -> ControlFlow<()> {
        self.0(position)
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Progress")
    }
}

/// How far a read has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Position {
    /// Rows so far.
    pub rows: u64,
    /// The share of the input behind us, unless its size is unknown.
    pub share: Option<f64>,
    /// Whether this is the last report of a read that reached the end.
    pub finished: bool,
}
