//! Where a graph comes from.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use perf_graph::{Graph, GraphLists, Node};

use super::Error;
use crate::text_file;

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

    pub(super) fn path(&self) -> Option<String> {
        match self {
            Self::File(path) => Some(path.display().to_string()),
            Self::Text(_) | Self::Lists(_) => None,
        }
    }
}

fn read(path: &Path) -> Result<String, Error> {
    text_file::read(path, MAX_FILE_BYTES).map_err(|cause| {
        let path = path.into();
        match cause.kind() {
            ErrorKind::InvalidData => Error::NotText { path },
            ErrorKind::FileTooLarge => Error::TooLarge { path },
            _ => Error::Read { path, cause },
        }
    })
}
