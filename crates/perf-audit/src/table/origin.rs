//! Where a source's bytes come from: a file, which opens again and again, or a stream.

use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use twox_hash::XxHash3_128;

use super::shared::{FileReader, SharedFile};
use super::{Error, MAX_HEADER_BYTES, Source};

/// Smaller files can hold the same few rows by chance.
const SMALLEST_COPY: u64 = 4096;

pub(super) type Bytes = Box<dyn Read + Send>;

pub(super) enum Origin {
    File(PathBuf),
    /// A stream that has been saved. The file has no name, so even a kill leaves nothing behind.
    Spooled(SharedFile),
    Stream {
        start: Arc<[u8]>,
        rest: Mutex<Option<Bytes>>,
    },
}

impl Origin {
    pub fn at(path: &Path) -> io::Result<Self> {
        if fs::metadata(path)?.is_file() {
            Ok(Self::File(path.to_owned()))
        } else {
            Self::stream(Box::new(File::open(path)?))
        }
    }

    pub fn stream(mut bytes: Bytes) -> io::Result<Self> {
        // Enough to hold the longest header in any encoding.
        let start = read_start(&mut bytes, 4 * MAX_HEADER_BYTES)?.into();
        Ok(Self::Stream {
            start,
            rest: Mutex::new(Some(bytes)),
        })
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }

    pub fn size(&self) -> Option<u64> {
        Some(self.file()?.ok()?.size)
    }

    /// The file, unless it is a stream.
    fn file(&self) -> Option<io::Result<SharedFile>> {
        match self {
            Self::File(path) => Some(File::open(path).and_then(SharedFile::new)),
            Self::Spooled(file) => Some(Ok(file.clone())),
            Self::Stream { .. } => None,
        }
    }

    /// At least the first bytes, without using up a stream.
    pub fn peek(&self) -> io::Result<Bytes> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Spooled(file) => Box::new(file.read_from(0)),
            Self::Stream { start, .. } => Box::new(Cursor::new(Arc::clone(start))),
        })
    }

    /// All the bytes, and for a file a second reader that shares their position.
    pub fn open(&self, name: &str) -> Result<(Bytes, Option<FileReader>), Error> {
        if let Self::Stream { start, rest } = self
            && let Some(rest) = rest.lock().ok().and_then(|mut rest| rest.take())
        {
            return Ok((Box::new(Cursor::new(Arc::clone(start)).chain(rest)), None));
        }
        let reader = self.open_file(name)?.read_from(0);
        Ok((Box::new(reader.clone()), Some(reader)))
    }

    /// It is an error if this is a stream.
    pub fn open_file(&self, name: &str) -> Result<SharedFile, Error> {
        let file = self.file().ok_or_else(|| Error::AlreadyRead {
            file: name.to_owned(),
        })?;
        file.map_err(unreadable(name))
    }

    pub fn spool(&mut self, name: &str) -> Result<(), Error> {
        if let Self::Stream { .. } = self {
            let (mut bytes, _) = self.open(name)?;
            let mut save = || {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut bytes, &mut file)?;
                SharedFile::new(file)
            };
            let folder = std::env::temp_dir();
            let unwritable = |cause| Error::Write {
                file: format!(
                    "a temporary copy of {name} in {} (set by TMPDIR)",
                    folder.display()
                ),
                cause,
            };
            *self = Self::Spooled(save().map_err(unwritable)?);
        }
        Ok(())
    }
}

/// The first `most` bytes, or all if there are fewer.
pub(super) fn read_start(bytes: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(most);
    bytes.take(most as u64).read_to_end(&mut start)?;
    Ok(start)
}

pub(super) fn unreadable(name: &str) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Read {
        file: name.to_owned(),
        cause,
    }
}

/// Refuses a file that is given twice, under any name, and a copy of another.
pub(super) fn refuse_repeats(sources: &[Source]) -> Result<(), Error> {
    #[derive(PartialEq, Eq, Hash)]
    enum Identity {
        Stdin,
        Path(PathBuf),
        Content(u128),
    }

    let size = |path: &Path| fs::metadata(path).map_or(0, |file| file.len());
    let mut files_of_size = HashMap::<u64, usize>::default();
    for source in sources {
        if let Source::File(path) = source {
            *files_of_size.entry(size(path)).or_default() += 1;
        }
    }
    let may_be_copy = |size| size >= SMALLEST_COPY && files_of_size.get(&size) > Some(&1);
    let mut seen = HashMap::default();
    for source in sources {
        let identity = match source {
            Source::Batches(..) => continue,
            Source::Stdin => Identity::Stdin,
            Source::File(path) if path.is_file() && may_be_copy(size(path)) => {
                Identity::Content(digest(path).map_err(unreadable(&source.name()))?)
            }
            Source::File(path) => {
                Identity::Path(fs::canonicalize(path).unwrap_or_else(|_| path.clone()))
            }
        };
        match seen.entry(identity) {
            Entry::Vacant(entry) => drop(entry.insert(source)),
            Entry::Occupied(first) => {
                return Err(Error::Repeated {
                    first: first.get().name(),
                    second: source.name(),
                });
            }
        }
    }
    Ok(())
}

fn digest(path: &Path) -> io::Result<u128> {
    let (mut file, mut hasher) = (File::open(path)?, XxHash3_128::new());
    loop {
        match read_start(&mut file, 1 << 16)? {
            block if block.is_empty() => return Ok(hasher.finish_128()),
            block => hasher.write(&block),
        }
    }
}
