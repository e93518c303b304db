//! A whole file of text, such as a graph or a model.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;

/// Reads UTF-8, or UTF-16 with a byte order mark.
///
/// Other bytes are [`ErrorKind::InvalidData`], and more than `limit` [`ErrorKind::FileTooLarge`].
pub fn read(path: &Path, limit: u64) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(ErrorKind::FileTooLarge.into());
    }
    // A pipe has no size, so the reading is capped too.
    let (mut capped, mut text) = (file.take(limit + 1), String::new());
    let read = DecodeReaderBytes::new(&mut capped).read_to_string(&mut text);
    match capped.limit() {
        0 => Err(ErrorKind::FileTooLarge.into()),
        _ => read.map(|_| text),
    }
}
