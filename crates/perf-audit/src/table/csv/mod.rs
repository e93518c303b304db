//! CSV files: their text, their header, and their rows in blocks.

mod blocks;
mod decode;
mod heading;
mod records;

use std::io::{self, Read};
use std::sync::OnceLock;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub(super) use blocks::{Block, Blocks};
pub(super) use decode::{Decoded, Decoder};

use super::labels::{clean, trim};
use super::number::{Notation, has_leading_zero, has_mark};
use super::origin::{Bytes, Origin, read_start};
use super::{ColumnKind, Error, MAX_HEADER_BYTES, Place};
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
    /// For each column, once it has been asked of one.
    has_text: OnceLock<Vec<bool>>,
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
            has_text: OnceLock::new(),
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
            return Err(match start.iter().position(|&byte| byte == b'"') {
                _ if start.is_empty() => Error::NoHeader { file },
                None => Error::Empty { file },
                Some(quote) => {
                    let line = 1 + line_breaks(&start[..quote]) as u64;
                    Error::OpenQuote {
                        place: Place::Line { file, line },
                    }
                }
            });
        };
        (file.delimiter, file.header_end) = (delimiter, end);
        file.first_line = 1 + line_breaks(&start[..end]) as u64;
        Ok((file, names))
    }

    pub fn column_kind(&self, name: &str, position: usize) -> Result<ColumnKind, Error> {
        let has_text = match self.has_text.get() {
            Some(found) => found,
            None => {
                let found = self.find_text(&self.start(name)?);
                self.has_text.get_or_init(|| found)
            }
        };
        Ok(match has_text.get(position) {
            Some(true) => ColumnKind::Label,
            _ => ColumnKind::Number,
        })
    }

    /// For each column, whether some value in `start` is not a number.
    fn find_text(&self, start: &[u8]) -> Vec<bool> {
        let is_number = |value: &[u8]| {
            Notation::Point.parse(value, &[]).is_ok()
                && !has_leading_zero(trim(&String::from_utf8_lossy(value)))
        };
        let heading = start[..self.header_end].trim_ascii_end();
        let (mut records, mut has_text) = (
            Records::new(self.rows_of(start), self.delimiter),
            Vec::new(),
        );
        while let Some(record) = records.next() {
            has_text.resize(has_text.len().max(record.len()), false);
            for (has_text, value) in has_text.iter_mut().zip(record.fields()) {
                // A header that is repeated further down is not a value.
                *has_text = *has_text
                    || !(is_number(value) || heading.ends_with(record.text.trim_ascii_end()));
            }
        }
        has_text
    }

    /// What the columns of numbers in `start` show, in use or not. Text such as `1.2` in a column
    /// of notes shows nothing.
    fn notation_of_all(&self, start: &[u8]) -> Notation {
        let (has_text, mut notation) = (self.find_text(start), Notation::Unknown);
        let mut records = Records::new(self.rows_of(start), self.delimiter);
        while let Some(record) = records.next() {
            for (value, has_text) in record.fields().zip(&has_text) {
                if !has_text && has_mark(value) {
                    notation.learn(value);
                }
            }
        }
        notation
    }

    pub fn first_labels(
        &self,
        name: &str,
        position: usize,
        most: usize,
    ) -> Result<Vec<String>, Error> {
        let (start, mut labels) = (self.start(name)?, Vec::new());
        let mut records = Records::new(self.rows_of(&start), self.delimiter);
        while labels.len() < most
            && let Some(record) = records.next()
        {
            let text = String::from_utf8_lossy(record.get(position).unwrap_or_default());
            let label = clean(&text).into_owned();
            if !label.is_empty() && !labels.contains(&label) {
                labels.push(label);
            }
        }
        Ok(labels)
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
