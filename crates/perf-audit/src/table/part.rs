//! One source of a table, whatever its format.

use std::io;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};

use super::chunk::Decoding;
use super::csv::CsvFile;
use super::labels::clean;
use super::origin::{Origin, read_start, unreadable};
use super::parquet::ParquetFile;
use super::{Column, ColumnKind, Error, Place, Source, arrow, header};

/// The first bytes of formats that people mistake for ours.
const OTHER_FORMATS: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a zip archive or a workbook"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"BZh91AY", "compressed with bzip2"),
    (b"ARROW1\0", "an Arrow or Feather file"),
    (b"SQLite format 3", "an SQLite database"),
];

pub(super) struct Part {
    pub name: String,
    pub format: Format,
    header: Vec<String>,
}

pub(super) enum Format {
    Csv(CsvFile),
    Parquet(ParquetFile),
    Batches(SchemaRef, Vec<RecordBatch>),
}

impl Part {
    pub fn open(source: &Source, delimiter: Option<u8>, expected: &[&str]) -> Result<Self, Error> {
        let name = source.name();
        let origin = match source {
            Source::Batches(schema, batches) => return Self::in_memory(name, schema, batches),
            Source::File(path) if path.is_dir() => return Err(Error::Folder { file: name }),
            Source::File(path) => Origin::at(path),
            Source::Stdin => Origin::stream(Box::new(io::stdin())),
        };
        let origin = origin.map_err(unreadable(&name))?;
        let magic = origin
            .peek()
            .and_then(|bytes| read_start(bytes, 16))
            .map_err(unreadable(&name))?;
        if let Some(&(_, format)) = OTHER_FORMATS
            .iter()
            .find(|(start, _)| magic.starts_with(start))
        {
            return Err(Error::Format { file: name, format });
        }
        // A header may start with the letters too, but no text goes on with a control character.
        let is_text = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
        if magic.starts_with(b"PAR1") && (magic.len() == 4 || !magic.iter().all(is_text)) {
            let file = ParquetFile::open(&name, origin)?;
            return Ok(Self {
                header: field_names(file.schema()),
                format: Format::Parquet(file),
                name,
            });
        }
        let is_gzipped = magic.starts_with(b"\x1f\x8b");
        let (file, header) = CsvFile::open(&name, origin, is_gzipped, delimiter, expected)?;
        Ok(Self {
            name,
            header,
            format: Format::Csv(file),
        })
    }

    fn in_memory(name: String, schema: &SchemaRef, batches: &[RecordBatch]) -> Result<Self, Error> {
        let header = field_names(schema);
        if batches
            .iter()
            .any(|batch| field_names(batch.schema_ref()) != header)
        {
            let cause = "a batch has other columns than the schema".to_owned();
            return Err(Error::Damaged {
                file: name,
                format: "Arrow",
                cause,
            });
        }
        Ok(Self {
            name,
            header,
            format: Format::Batches(schema.clone(), batches.to_vec()),
        })
    }

    pub fn header(&self) -> &[String] {
        &self.header
    }

    pub fn position(&self, name: &str) -> Result<usize, Error> {
        header::find(&self.name, &self.header, &clean(name))
    }

    /// Where each of `columns` is. Only a verbatim one may be absent.
    pub fn positions(&self, columns: &[Column]) -> Result<Vec<Option<usize>>, Error> {
        let locate = |column: &Column| match column.decoding {
            Decoding::Verbatim(nth) => {
                let is_namesake =
                    |&position: &usize| header::alike(&self.header[position], &column.name);
                Ok((0..self.header.len()).filter(is_namesake).nth(nth))
            }
            _ => self.position(&column.name).map(Some),
        };
        columns.iter().map(locate).collect()
    }

    pub fn column_kind(&self, position: usize) -> Result<ColumnKind, Error> {
        match &self.format {
            Format::Csv(file) => file.column_kind(&self.name, position),
            Format::Parquet(file) => Ok(arrow::column_kind(
                file.schema().field(position).data_type(),
            )),
            Format::Batches(schema, _) => {
                Ok(arrow::column_kind(schema.field(position).data_type()))
            }
        }
    }

    /// The number of the first line or row of data.
    pub fn start(&self) -> u64 {
        match &self.format {
            Format::Csv(file) => file.first_line,
            _ => 1,
        }
    }

    pub fn place(&self, number: u64) -> Place {
        let file = self.name.clone();
        match self.format {
            Format::Csv(_) => Place::Line { file, line: number },
            _ => Place::Row { file, row: number },
        }
    }

    pub fn origin(&self) -> Option<&Origin> {
        match &self.format {
            Format::Csv(file) => Some(&file.origin),
            Format::Parquet(file) => Some(&file.origin),
            Format::Batches(..) => None,
        }
    }

    /// The size in bytes, where it is known.
    pub fn size(&self) -> Option<u64> {
        match &self.format {
            Format::Batches(_, batches) => Some(
                batches
                    .iter()
                    .map(|batch| batch.get_array_memory_size() as u64)
                    .sum(),
            ),
            _ => self.origin()?.size(),
        }
    }

    pub fn spool(&mut self) -> Result<(), Error> {
        match &mut self.format {
            Format::Csv(file) => file.origin.spool(&self.name),
            _ => Ok(()),
        }
    }
}

fn field_names(schema: &Schema) -> Vec<String> {
    schema
        .fields()
        .iter()
        .map(|field| clean(field.name()).into_owned())
        .collect()
}
