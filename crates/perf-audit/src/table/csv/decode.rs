//! A block of CSV text as columns.
//!
//! Nearly every block has one regular row on each line, and goes through `simd_csv`. That reader
//! takes any quote for the start of a quoted field and knows nothing of lines, so a block with
//! anything else in it goes through `csv_core`, which also finds the line of a fault.

use std::borrow::Cow;
use std::ops::Deref;

use arrow_array::builder::BinaryBuilder;
use memchr::{memchr, memchr_iter};
use simd_csv::{ZeroCopyByteRecord, ZeroCopyReaderBuilder};

use super::records::{Record, Records, line_breaks};
use super::{Block, CsvFile};
use crate::table::chunk::{Decoding, Piece, Values};
use crate::table::error::Fault;
use crate::table::labels::trim;
use crate::table::number::{Notation, has_mark};
use crate::table::spellings::Spellings;
use crate::table::{Column, Decimal, Error, MAX_ROW_BYTES, header};

/// The values that a file's decimal mark is learnt from, unless none of them shows it.
const SAMPLED_VALUES: usize = 200;

/// Decodes the wanted columns of one file.
pub struct Decoder<'a> {
    header: &'a [String],
    columns: &'a [Column],
    positions: Vec<Option<usize>>,
    delimiter: u8,
    notation: Notation,
    /// The fields up to the last that has a name. Every row has at least these.
    named: usize,
    /// The fields in the first row, if it only adds blanks to the header, else in the header.
    width: usize,
    /// The header's last byte, in lower case.
    header_ending: Option<u8>,
}

/// A block's columns, on the assumption that it starts with a row.
pub struct Decoded {
    pub piece: Piece,
    /// The bytes of the block that they cover. The rest starts a row that ends in a later block.
    pub used: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(
        file: &CsvFile,
        name: &str,
        header: &'a [String],
        columns: &'a [Column],
        positions: Vec<Option<usize>>,
        decimal: Option<Decimal>,
    ) -> Result<Self, Error> {
        let named = header
            .iter()
            .rposition(|name| !name.is_empty())
            .map_or(0, |last| last + 1);
        let start = file.start(name)?;
        let mut records = Records::new(file.rows_of(&start), file.delimiter);
        let numbers: Vec<usize> = (columns.iter().zip(&positions))
            .filter_map(|(column, position)| {
                position.filter(|_| matches!(column.decoding, Decoding::Number(_)))
            })
            .collect();
        let (mut notation, mut width, mut sampled) = (Notation::default(), None, 0);
        while let Some(record) = records.next() {
            if record.filled() > 0 {
                width.get_or_insert(if record.filled() <= header.len() {
                    record.len()
                } else {
                    0
                });
            }
            let values = numbers.iter().filter_map(|&position| record.get(position));
            for value in values.filter(|value| has_mark(value)) {
                notation.learn(value);
                sampled += 1;
            }
            if width.is_some()
                && (numbers.is_empty() || (sampled >= SAMPLED_VALUES && notation.is_known()))
            {
                break;
            }
        }
        notation = decimal.map_or(notation, Notation::from);
        // Where the comma is a decimal mark, spreadsheets use another separator, and write 1613 as 1.613.
        let has_values = (columns.iter()).any(|column| column.decoding != Decoding::Label);
        if file.delimiter != b',' && has_values && !notation.is_known() {
            notation = match file.notation_of_all(&start) {
                Notation::Unknown => Notation::Either,
                shown => shown,
            };
        }
        let width = width
            .filter(|&width| width >= named)
            .unwrap_or(header.len());
        let header_ending = header
            .concat()
            .trim_end_matches('"')
            .to_ascii_lowercase()
            .bytes()
            .last();
        Ok(Self {
            header,
            columns,
            positions,
            delimiter: file.delimiter,
            notation,
            named,
            width,
            header_ending,
        })
    }

    pub fn decode(&self, block: &Block) -> Decoded {
        let text = &block.text[..];
        if let Some(piece) = self.decode_regular(text) {
            return Decoded {
                piece,
                used: text.len(),
            };
        }
        let mut decoded = self.decode_any(text);
        let open = text.len() - decoded.used;
        if open > MAX_ROW_BYTES {
            decoded.piece.fault.get_or_insert(Fault::LongRow);
        } else if open > 0 && block.is_last {
            decoded.piece.fault.get_or_insert(Fault::OpenQuote);
        }
        decoded
    }

    /// Gives up on a block unless each line is one valid row of the usual width.
    fn decode_regular(&self, text: &[u8]) -> Option<Piece> {
        let last_line = text
            .strip_suffix(b"\n")?
            .rsplit(|&byte| byte == b'\n')
            .next()?;
        if text.len() > MAX_ROW_BYTES || memchr_iter(b'"', last_line).count() % 2 == 1 {
            return None;
        }
        let lines = line_breaks(text);
        let mut builder = Builder::new(self, lines.min(text.len() / self.width));
        let mut reader = ZeroCopyReaderBuilder::with_capacity(32 << 10)
            .delimiter(self.delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        let has_quotes = memchr(b'"', text).is_some();
        // A record is borrowed where it lies: moving it stalls on the stores that have just made it.
        // The text is in memory, so there is no error, and the count of rows would show one.
        while let Ok(Some(record)) = &reader.read_byte_record() {
            if record.len() != self.width || self.is_no_row(record) {
                return None;
            }
            let pushed = match has_quotes {
                true => builder.push(self.notation, |position| unescaped(record, position)),
                false => builder.push(self.notation, |position| {
                    record.get(position).unwrap_or_default()
                }),
            };
            pushed.ok()?;
        }
        (builder.rows == lines).then(|| Piece {
            span: lines as u64,
            ..builder.finish()
        })
    }

    /// Whether a row is empty or repeats the header. Its last byte nearly always shows that it is not.
    #[inline]
    fn is_no_row(&self, record: &ZeroCopyByteRecord) -> bool {
        let is_padding = |byte: u8| byte == self.delimiter || byte <= b' ' || byte == b'"';
        match record.as_slice().iter().rfind(|&&byte| !is_padding(byte)) {
            None => true,
            Some(last) => {
                (Some(last.to_ascii_lowercase()) == self.header_ending || !last.is_ascii())
                    && self.is_header(record.unquoted_iter())
            }
        }
    }

    fn decode_any(&self, text: &[u8]) -> Decoded {
        let mut builder = Builder::new(self, 0);
        let (mut offsets, mut repeated_headers, mut stop) = (Vec::new(), 0, None);
        let mut records = Records::new(text, self.delimiter);
        while let Some(record) = records.next() {
            if record.filled() == 0 {
                continue;
            }
            if self.is_header(record.fields()) {
                repeated_headers += 1;
                continue;
            }
            let field = |position| record.get(position).unwrap_or_default();
            if let Err(fault) = self
                .check_shape(&record)
                .and_then(|()| builder.push(self.notation, field))
            {
                stop = Some((record.line, fault));
                break;
            }
            offsets.push(record.line as u32);
        }
        let (line, fault) = stop.unzip();
        let span = line.unwrap_or(records.lines) as u64;
        Decoded {
            piece: Piece {
                offsets,
                span,
                repeated_headers,
                fault,
                ..builder.finish()
            },
            used: records.used,
        }
    }

    fn check_shape(&self, record: &Record) -> Result<(), Fault> {
        let (found, expected) = (record.len(), self.header.len());
        if record.text.len() > MAX_ROW_BYTES {
            Err(Fault::LongRow)
        } else if record.swallows_rows() {
            Err(Fault::OpenQuote)
        } else if found < self.named
            || found > self.width.max(expected)
            || record.filled() > expected
        {
            Err(Fault::FieldCount {
                found,
                expected,
                delimiter: self.delimiter,
            })
        } else {
            Ok(())
        }
    }

    fn is_header<'f>(&self, mut fields: impl Iterator<Item = &'f [u8]>) -> bool {
        self.header[..self.named].iter().all(|name| {
            fields
                .next()
                .is_some_and(|field| header::alike(trim(&String::from_utf8_lossy(field)), name))
        })
    }
}

#[inline(always)]
fn unescaped<'r>(record: &'r ZeroCopyByteRecord, position: usize) -> Cow<'r, [u8]> {
    match record.get(position).unwrap_or_default() {
        // Looking at a short field byte by byte is quicker than the library's search.
        [b'"', inner @ .., b'"'] if inner.iter().all(|&byte| byte != b'"') => Cow::Borrowed(inner),
        [b'"', ..] => record.unescape(position).unwrap_or_default(),
        plain => Cow::Borrowed(plain),
    }
}

/// The columns of a piece while it grows, grouped by type so that no value needs a dispatch.
struct Builder<'a> {
    rows: usize,
    columns: usize,
    numbers: Vec<(Slot, &'a [String], Vec<f64>)>,
    labels: Vec<(Slot, Spellings)>,
    verbatim: Vec<(Slot, BinaryBuilder)>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// Among the columns asked for.
    column: usize,
    /// Among the file's fields.
    position: usize,
}

impl<'a> Builder<'a> {
    fn new(decoder: &Decoder<'a>, rows: usize) -> Self {
        let (mut numbers, mut labels, mut verbatim) = (Vec::new(), Vec::new(), Vec::new());
        for (column, (wanted, position)) in
            decoder.columns.iter().zip(&decoder.positions).enumerate()
        {
            let Some(position) = *position else { continue };
            let slot = Slot { column, position };
            match &wanted.decoding {
                Decoding::Number(missing) => {
                    numbers.push((slot, &missing[..], Vec::with_capacity(rows)))
                }
                Decoding::Label => labels.push((slot, Spellings::with_capacity(rows))),
                Decoding::Verbatim(_) if position >= decoder.width => {}
                Decoding::Verbatim(_) => {
                    verbatim.push((slot, BinaryBuilder::with_capacity(rows, 0)))
                }
            }
        }
        Self {
            rows: 0,
            columns: decoder.columns.len(),
            numbers,
            labels,
            verbatim,
        }
    }

    #[inline(always)]
    fn push<F: Deref<Target = [u8]>>(
        &mut self,
        notation: Notation,
        field: impl Fn(usize) -> F,
    ) -> Result<(), Fault> {
        for (slot, missing, values) in &mut self.numbers {
            let text = field(slot.position);
            values.push(match notation.quick(&text) {
                Some(value) => value,
                None => notation
                    .parse(&text, missing)
                    .map_err(|flaw| Fault::value(slot.column, &text, flaw))?,
            });
        }
        for (slot, spellings) in &mut self.labels {
            spellings.push(&field(slot.position));
        }
        for (slot, cells) in &mut self.verbatim {
            cells.append_value(notation.portable(&field(slot.position)));
        }
        self.rows += 1;
        Ok(())
    }

    fn finish(self) -> Piece {
        let mut columns: Vec<Values> = (0..self.columns).map(|_| Values::Absent).collect();
        for (slot, _, values) in self.numbers {
            columns[slot.column] = Values::Numbers(values.into());
        }
        for (slot, spellings) in self.labels {
            columns[slot.column] = Values::Spellings(spellings);
        }
        for (slot, mut cells) in self.verbatim {
            columns[slot.column] = Values::Verbatim(cells.finish());
        }
        Piece {
            rows: self.rows,
            columns,
            ..Piece::default()
        }
    }
}
