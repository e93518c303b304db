//! An open file that several readers use at once, each at a position of its own.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

/// A file without a name cannot be opened again, and copies of a handle share one position.
#[derive(Clone)]
pub(super) struct SharedFile {
    file: Arc<Mutex<File>>,
    pub size: u64,
}

/// Its clones move with it, so that one can watch how far another has come.
#[derive(Clone)]
pub(super) struct FileReader {
    file: SharedFile,
    position: Arc<AtomicU64>,
}

impl SharedFile {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self {
            size: file.metadata()?.len(),
            file: Arc::new(Mutex::new(file)),
        })
    }

    pub fn read_from(&self, position: u64) -> FileReader {
        FileReader {
            file: self.clone(),
            position: Arc::new(position.into()),
        }
    }

    fn at<T>(&self, position: u64, read: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(position))?;
        read(&file)
    }
}

impl FileReader {
    pub fn position(&self) -> u64 {
        self.position.load(Ordering::Relaxed)
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self
            .file
            .at(self.position(), |mut file| file.read(buffer))?;
        self.position.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<FileReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(self.read_from(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        // A damaged index must not decide how much memory is taken.
        let mut bytes = Vec::with_capacity(length.min(self.size as usize));
        self.at(start, |file| {
            file.take(length as u64).read_to_end(&mut bytes)
        })?;
        match bytes.len() == length {
            true => Ok(bytes.into()),
            false => Err(ParquetError::EOF(
                "a page runs past the end of the file".into(),
            )),
        }
    }
}
