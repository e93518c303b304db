//! CSV files: their text, their header, and their rows in blocks.

mod blocks;
mod decode;
mod heading;
mod records;

use std::io::{self, Read, Write};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub(super) use blocks::{Block, Blocks};
pub(super) use decode::{Decoded, Decoder};

use super::labels::trim;
use super::number::{Notation, has_leading_zero};
use super::origin::{Bytes, Origin, read_start};
use super::{ColumnKind, Error, MAX_HEADER_BYTES};
use heading::Heading;
use records::{Records, line_breaks, whole_lines};

pub(super) struct CsvFile {
    pub origin: Origin,
    /// The number of the line after the header.
    pub first_line: u64,
    is_gzipped: bool,
    /// `None` for UTF-8, which passes through untouched.
    encoding: Option<&'static Encoding>,
    delimiter: u8,
    /// The bytes of text up to the end of the header.
    header_end: usize,
}

impl CsvFile {
    /// Finds the encoding, the separator and the header, whose names it returns.
    pub fn open(
        name: &str,
        origin: Origin,
        is_gzipped: bool,
        delimiter: Option<u8>,
        expected: &[&str],
    ) -> Result<(Self, Vec<String>), Error> {
        let mut file = Self {
            origin,
            first_line: 1,
            is_gzipped,
            encoding: None,
            delimiter: b',',
            header_end: 0,
        };
        let mut start = file.start(name)?;
        let detected = csv_nose::detect_encoding(&start);
        if !detected.is_utf8 {
            file.encoding = Encoding::for_label(detected.name.as_bytes());
            start = file.start(name)?;
        }
        let Some(Heading {
            names,
            delimiter,
            end,
            ..
        }) = Heading::find(&start, delimiter, expected)
        else {
            let file = name.to_owned();
            let is_empty = !start.is_empty() && !start.contains(&b'"');
            return Err(if is_empty {
                Error::Empty { file }
            } else {
                Error::NoHeader { file }
            });
        };
        (file.delimiter, file.header_end) = (delimiter, end);
        file.first_line = 1 + line_breaks(&start[..end]) as u64;
        Ok((file, names))
    }

    pub fn column_kind(&self, name: &str, position: usize) -> Result<ColumnKind, Error> {
        let start = self.start(name)?;
        let mut notation = Notation::default();
        notation.learn(b"0.5");
        let mut records = Records::new(self.rows_of(&start), self.delimiter);
        while let Some(record) = records.next() {
            let Some(value) = record.get(position) else {
                continue;
            };
            let text = String::from_utf8_lossy(value);
            let is_number = notation.parse(value, &[]).is_ok() && !has_leading_zero(trim(&text));
            // A header that is repeated further down is not a value.
            if !is_number
                && !start[..self.header_end]
                    .trim_ascii_end()
                    .ends_with(record.text.trim_ascii_end())
            {
                return Ok(ColumnKind::Label);
            }
        }
        Ok(ColumnKind::Number)
    }

    /// Writes the text below the header.
    pub fn copy_rows(&self, name: &str, to: &mut dyn Write) -> Result<(), Error> {
        for block in self.blocks(name)? {
            to.write_all(&block?.text)
                .map_err(|cause| self.failure(name, cause))?;
        }
        Ok(())
    }

    /// The text below the header, in blocks of whole lines.
    pub fn blocks<'a>(&'a self, name: &'a str) -> Result<Blocks<'a>, Error> {
        let (bytes, handle) = self.origin.open(name)?;
        let mut text = self.text(bytes);
        read_start(&mut text, self.header_end).map_err(|cause| self.failure(name, cause))?;
        Ok(Blocks::new(self, name, text, handle))
    }

    /// The whole lines at the start of the text.
    fn start(&self, name: &str) -> Result<Vec<u8>, Error> {
        let start = self
            .origin
            .peek()
            .and_then(|bytes| read_start(self.text(bytes), MAX_HEADER_BYTES));
        let mut start = start.map_err(|cause| self.failure(name, cause))?;
        if start.len() < MAX_HEADER_BYTES {
            start.push(b'\n');
        } else {
            start.truncate(whole_lines(&start));
        }
        Ok(start)
    }

    fn rows_of<'a>(&self, start: &'a [u8]) -> &'a [u8] {
        start.get(self.header_end..).unwrap_or_default()
    }

    fn text(&self, bytes: Bytes) -> Box<dyn Read + Send> {
        let bytes: Bytes = if self.is_gzipped {
            Box::new(MultiGzDecoder::new(bytes))
        } else {
            bytes
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        Box::new(
            decoder
                .encoding(self.encoding)
                .utf8_passthru(true)
                .strip_bom(true)
                .build(bytes),
        )
    }

    fn failure(&self, name: &str, cause: io::Error) -> Error {
        let file = name.to_owned();
        if self.is_gzipped && cause.raw_os_error().is_none() {
            Error::Damaged {
                file,
                format: "gzip",
                cause: cause.to_string(),
            }
        } else {
            Error::Read { file, cause }
        }
    }
}
