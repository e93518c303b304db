//! The work that needs the pieces in order: joining rows across blocks, and giving labels their ids.

use super::Column;
use super::chunk::{Piece, Values};
use super::coded::Codes;
use super::error::Fault;
use super::jobs::{Finished, Output};
use super::labels::Dictionary;

pub(super) struct Sequencer {
    dictionaries: Vec<(Dictionary, Codes)>,
    /// The start of a CSV row that the last block left open.
    open_row: Vec<u8>,
}

/// A piece that lacks nothing but its place in the file.
pub(super) struct Sequenced {
    pub source: usize,
    pub piece: Piece,
    /// For each column, the labels that first appear in this piece.
    pub new_labels: Vec<Vec<String>>,
    /// For CSV, the bytes of the file up to here.
    pub position: Option<u64>,
}

impl Sequencer {
    pub fn new(columns: &[Column]) -> Self {
        Self {
            dictionaries: columns.iter().map(|_| Default::default()).collect(),
            open_row: Vec::new(),
        }
    }

    pub fn take(&mut self, (source, finished): Output) -> Sequenced {
        let (mut piece, position) = match finished {
            Finished::Piece(piece) => (piece, None),
            Finished::Block(decoder, mut block, mut decoded) => {
                if !self.open_row.is_empty() {
                    block.text = [&self.open_row[..], &block.text].concat();
                    decoded = decoder.decode(&block);
                }
                self.open_row = block.text[decoded.used..].to_vec();
                (decoded.piece, Some(block.position))
            }
        };
        let new_labels = (0..piece.columns.len())
            .map(|column| self.assign_ids(&mut piece, column))
            .collect();
        Sequenced {
            source,
            piece,
            new_labels,
            position,
        }
    }

    /// Cuts the piece short at a value that is not a valid label. Returns the new labels.
    fn assign_ids(&mut self, piece: &mut Piece, column: usize) -> Vec<String> {
        let ((dictionary, codes), mut ids) = (&mut self.dictionaries[column], Vec::new());
        let assigned = match &piece.columns[column] {
            Values::Spellings(spellings) => dictionary.extend(spellings, &mut ids),
            Values::Coded(array) => codes.extend(array, dictionary, &mut ids),
            _ => return Vec::new(),
        };
        if let Err((value, flaw)) = assigned
            && ids.len() < piece.rows
        {
            (piece.rows, piece.span) = (ids.len(), piece.offset(ids.len()));
            piece.fault = Some(Fault::value(column, &value, flaw));
        }
        piece.columns[column] = Values::Ids(ids);
        std::mem::take(&mut dictionary.new_labels)
    }
}
