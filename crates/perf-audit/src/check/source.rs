//! Where a graph comes from.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use perf_graph::{Graph, GraphLists, Node};

use super::Error;

/// The size of the largest graph file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 29;

/// A causal graph, in any of the forms that callers have one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GraphSource {
    /// A file of dagitty text or DOT, in UTF-8, or in UTF-16 with a byte order mark.
    File(PathBuf),
    /// Such text itself.
    Text(String),
    /// Lists of nodes, hidden nodes and edges.
    Lists(GraphLists),
}

pub(super) struct Loaded {
    pub graph: Graph,
    pub adjusted: Vec<Node>,
    pub warnings: Vec<String>,
}

impl GraphSource {
    pub(super) fn load(&self) -> Result<Loaded, Error> {
        let parsed = match self {
            Self::File(path) => perf_graph::parse(&read(path)?).map_err(|fault| Error::InFile {
                path: path.clone(),
                fault,
            })?,
            Self::Text(text) => perf_graph::parse(text)?,
            Self::Lists(lists) => {
                let graph = lists.try_into()?;
                return Ok(Loaded {
                    graph,
                    adjusted: Vec::new(),
                    warnings: Vec::new(),
                });
            }
        };
        Ok(Loaded {
            graph: parsed.graph,
            adjusted: parsed.adjusted,
            warnings: parsed.warnings.iter().map(ToString::to_string).collect(),
        })
    }

    pub(super) fn file_name(&self) -> Option<String> {
        match self {
            Self::File(path) => Some(path.display().to_string()),
            Self::Text(_) | Self::Lists(_) => None,
        }
    }
}

fn read(path: &Path) -> Result<String, Error> {
    let failed = |cause: std::io::Error| match cause.kind() {
        ErrorKind::InvalidData => Error::NotText { path: path.into() },
        _ => Error::Read {
            path: path.into(),
            cause,
        },
    };
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    // A pipe has no size, so the reading is capped too.
    let mut capped = file.take(MAX_FILE_BYTES + 1);
    let mut text = String::new();
    if size <= MAX_FILE_BYTES {
        DecodeReaderBytes::new(&mut capped)
            .read_to_string(&mut text)
            .map_err(failed)?;
    }
    if size > MAX_FILE_BYTES || capped.limit() == 0 {
        return Err(Error::TooLarge { path: path.into() });
    }
    Ok(text)
}
