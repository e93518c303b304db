//! Parquet files, one row group at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Compression;

use super::Error;
use super::origin::Origin;

pub(super) struct ParquetFile {
    pub origin: Origin,
    metadata: ArrowReaderMetadata,
}

/// Some columns of a file, ready to be read.
pub(super) struct Projection<'a> {
    file: &'a ParquetFile,
    name: &'a str,
    metadata: ArrowReaderMetadata,
    /// The file's columns that are read, in its order, which is that of each batch.
    pub positions: Vec<usize>,
}

impl ParquetFile {
    pub fn open(name: &str, mut origin: Origin) -> Result<Self, Error> {
        // The index of a Parquet file is at its end.
        origin.spool(name)?;
        let file = origin.open_file(name)?;
        let metadata = guarded(name, || {
            ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())
        })?;
        let groups = metadata.metadata().row_groups();
        let rows = groups.iter().try_fold(0_u64, |rows, group| {
            rows.checked_add(group.num_rows().try_into().ok()?)
        });
        let mut codecs = groups
            .iter()
            .flat_map(|group| group.columns())
            .map(|column| column.compression());
        if codecs.any(|codec| matches!(codec, Compression::BROTLI(_) | Compression::LZO)) {
            return Err(Error::Format {
                file: name.to_owned(),
                format: "compressed with Brotli or LZO, and not with snappy, zstd, gzip or lz4",
            });
        }
        let file = Self { origin, metadata };
        if rows != Some(file.rows()) {
            return Err(damaged(name, "its row groups do not add up to its rows"));
        }
        Ok(file)
    }

    pub fn schema(&self) -> &Schema {
        self.metadata.schema()
    }

    pub fn row_groups(&self) -> usize {
        self.metadata.metadata().num_row_groups()
    }

    pub fn rows(&self) -> u64 {
        self.metadata.metadata().file_metadata().num_rows().max(0) as u64
    }

    pub fn project<'a>(
        &'a self,
        name: &'a str,
        mut positions: Vec<usize>,
    ) -> Result<Projection<'a>, Error> {
        positions.sort_unstable();
        positions.dedup();
        let fields = self
            .schema()
            .fields()
            .iter()
            .enumerate()
            .map(|(position, field)| {
                let is_text = matches!(
                    field.data_type(),
                    DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View
                );
                // Kept as a dictionary, each label is looked up once in a row group and not once a row.
                if is_text && self.has_dictionary(position) {
                    let keyed =
                        DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8));
                    Field::clone(field).with_data_type(keyed)
                } else {
                    Field::clone(field)
                }
            });
        let options = ArrowReaderOptions::new()
            .with_schema(Arc::new(Schema::new(fields.collect::<Vec<_>>())));
        let metadata = guarded(name, || {
            ArrowReaderMetadata::try_new(self.metadata.metadata().clone(), options)
        })?;
        Ok(Projection {
            file: self,
            name,
            metadata,
            positions,
        })
    }

    fn has_dictionary(&self, position: usize) -> bool {
        let leaves = self.metadata.parquet_schema();
        let leaf =
            (0..leaves.num_columns()).find(|&leaf| leaves.get_column_root_idx(leaf) == position);
        let first_group = self.metadata.metadata().row_groups().first();
        let column = first_group
            .zip(leaf)
            .and_then(|(group, leaf)| group.columns().get(leaf));
        column.is_some_and(|column| column.dictionary_page_offset().is_some())
    }
}

impl<'a> Projection<'a> {
    /// The batches of one row group. It is an error if they have fewer rows than the index says.
    pub fn read(
        &self,
        row_group: usize,
        batch_rows: usize,
    ) -> Result<impl Iterator<Item = Result<RecordBatch, Error>> + use<'a>, Error> {
        let name = self.name;
        let mask = ProjectionMask::roots(
            self.metadata.parquet_schema(),
            self.positions.iter().copied(),
        );
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.file.origin.open_file(name)?,
            self.metadata.clone(),
        )
        .with_projection(mask)
        .with_row_groups(vec![row_group])
        .with_batch_size(batch_rows);
        let mut reader = guarded(name, || builder.build())?;
        let mut left = self.metadata.metadata().row_group(row_group).num_rows();
        Ok(std::iter::from_fn(move || {
            if left <= 0 {
                return None;
            }
            let batch = guarded(name, || reader.next().transpose()).and_then(|batch| {
                batch.ok_or_else(|| damaged(name, "a row group has fewer rows than it says"))
            });
            left = batch
                .as_ref()
                .map_or(0, |batch| left - batch.num_rows() as i64);
            Some(batch)
        }))
    }
}

/// Calls the Parquet reader, which can panic on a damaged file.
fn guarded<T, E: ToString>(name: &str, call: impl FnOnce() -> Result<T, E>) -> Result<T, Error> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(|cause| damaged(name, &cause.to_string())),
        Err(_) => Err(damaged(name, "its data contradict its index")),
    }
}

fn damaged(name: &str, cause: &str) -> Error {
    Error::Damaged {
        file: name.to_owned(),
        format: "Parquet",
        cause: cause.to_owned(),
    }
}
