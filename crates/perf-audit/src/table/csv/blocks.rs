//! Text cut into blocks of whole lines, for threads to decode.

use std::io::Read;

use super::CsvFile;
use super::records::whole_lines;
use crate::table::shared::FileReader;
use crate::table::{Error, MAX_ROW_BYTES};

/// Small enough for a block and its columns to stay in a core's cache.
const BLOCK_BYTES: usize = 256 << 10;

/// Whole lines. They are whole rows too, unless a quoted field holds a line break.
pub struct Block {
    /// Lacks a final line break only if a line is past the limit.
    pub text: Vec<u8>,
    pub is_last: bool,
    /// The bytes of the file up to here, before any decompression.
    pub position: u64,
}

pub struct Blocks<'a> {
    file: &'a CsvFile,
    name: &'a str,
    /// `None` after the end or an error.
    text: Option<Box<dyn Read + Send>>,
    handle: Option<FileReader>,
    partial_line: Vec<u8>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(
        file: &'a CsvFile,
        name: &'a str,
        text: Box<dyn Read + Send>,
        handle: Option<FileReader>,
    ) -> Self {
        Self {
            file,
            name,
            text: Some(text),
            handle,
            partial_line: Vec::new(),
        }
    }
}

impl Iterator for Blocks<'_> {
    type Item = Result<Block, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut reader = self.text.take()?;
        let mut text = Vec::with_capacity(self.partial_line.len() + BLOCK_BYTES + 1);
        text.append(&mut self.partial_line);
        loop {
            let start = text.len();
            text.resize(start + BLOCK_BYTES, 0);
            let read = match fill(&mut reader, &mut text[start..]) {
                Ok(read) => read,
                Err(cause) => return Some(Err(self.file.failure(self.name, cause))),
            };
            text.truncate(start + read);
            if read < BLOCK_BYTES {
                if !text.is_empty() && !text.ends_with(b"\n") {
                    text.push(b'\n');
                }
                break;
            }
            if let end @ 1.. = whole_lines(&text[start..]) {
                self.partial_line = text.split_off(start + end);
                self.text = Some(reader);
                break;
            }
            if text.len() > MAX_ROW_BYTES {
                break;
            }
        }
        let position = self.handle.as_ref().map_or(0, FileReader::position);
        Some(Ok(Block {
            text,
            is_last: self.text.is_none(),
            position,
        }))
    }
}

/// Reads until `buffer` is full or the text ends, so that blocks do not depend on how a pipe delivers.
fn fill(reader: &mut dyn Read, buffer: &mut [u8]) -> std::io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
    Ok(filled)
}
