//! Records one by one, with their lines, from text that may end in the middle of one.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use memchr::{memchr, memchr_iter, memchr2, memmem, memrchr};

pub(super) struct Records<'a> {
    text: &'a [u8],
    reader: Reader,
    fields: Vec<u8>,
    ends: Vec<usize>,
    /// The bytes of `text` that have been used.
    pub used: usize,
    /// The line breaks among them.
    pub lines: usize,
}

pub(super) struct Record<'a> {
    /// As written, with its line break.
    pub text: &'a [u8],
    /// The line breaks before it.
    pub line: usize,
    /// Where it ends in the whole text.
    pub end: usize,
    fields: &'a [u8],
    ends: &'a [usize],
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self {
            text,
            reader,
            fields: vec![0; 1024],
            ends: vec![0; 64],
            used: 0,
            lines: 0,
        }
    }

    /// The next record that has its line break. After the last, what is unused starts an open one.
    pub fn next(&mut self) -> Option<Record<'_>> {
        let is_break = |byte: &&u8| matches!(byte, b'\r' | b'\n');
        self.advance(self.text[self.used..].iter().take_while(is_break).count());
        let (start, line) = (self.used, self.lines);
        let (mut end, mut bytes, mut fields) = (start, 0, 0);
        loop {
            if end == self.text.len() {
                return None;
            }
            let (result, read, written, ended) = self.reader.read_record(
                &self.text[end..],
                &mut self.fields[bytes..],
                &mut self.ends[fields..],
            );
            (end, bytes, fields) = (end + read, bytes + written, fields + ended);
            match result {
                ReadRecordResult::Record => break,
                ReadRecordResult::OutputFull => self.fields.resize(2 * self.fields.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => return None,
            }
        }
        end += usize::from(self.text[end - 1..].starts_with(b"\r\n"));
        self.advance(end - start);
        Some(Record {
            text: &self.text[start..end],
            line,
            end,
            fields: &self.fields[..bytes],
            ends: &self.ends[..fields],
        })
    }

    fn advance(&mut self, bytes: usize) {
        if bytes > 0 {
            self.lines += line_breaks(&self.text[self.used..][..bytes]);
            self.used += bytes;
        }
    }
}

impl<'a> Record<'a> {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, position: usize) -> Option<&'a [u8]> {
        let start = position
            .checked_sub(1)
            .and_then(|before| self.ends.get(before))
            .map_or(0, |&end| end);
        Some(&self.fields[start..*self.ends.get(position)?])
    }

    pub fn fields(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).filter_map(|position| self.get(position))
    }

    /// The number of fields up to the last that is not blank.
    pub fn filled(&self) -> usize {
        let is_filled = |&position: &usize| {
            self.get(position)
                .is_some_and(|field| !field.trim_ascii().is_empty())
        };
        (0..self.len()).rfind(is_filled).map_or(0, |last| last + 1)
    }

    /// Whether a field runs over a line break without being properly quoted.
    ///
    /// Two stray quotes do that, and would swallow the rows between them.
    pub fn swallows_rows(&self) -> bool {
        let has_break = |bytes: &&[u8]| memchr2(b'\n', b'\r', bytes).is_some();
        has_break(&self.fields)
            && self.fields().filter(has_break).any(|field| {
                let escaped = field
                    .split(|&byte| byte == b'"')
                    .collect::<Vec<_>>()
                    .join(&b"\"\""[..]);
                memmem::find(self.text, &[b"\"", &escaped[..], b"\""].concat()).is_none()
            })
    }
}

/// The number of LF, CR LF and lone CR in `text`.
pub(super) fn line_breaks(text: &[u8]) -> usize {
    let feeds = memchr_iter(b'\n', text).count();
    if memchr(b'\r', text).is_none() {
        return feeds;
    }
    let is_lone = |(&byte, &next): (&u8, &u8)| u32::from((byte == b'\r') & (next != b'\n'));
    feeds
        + text.iter().zip(&text[1..]).map(is_lone).sum::<u32>() as usize
        + usize::from(text.ends_with(b"\r"))
}

/// The length of the whole lines that start `text`, which is cut off at its end.
pub(super) fn whole_lines(text: &[u8]) -> usize {
    // A CR at the very end may be half of a CR LF.
    let last = memrchr(b'\n', text).or_else(|| memrchr(b'\r', text.split_last()?.1));
    last.map_or(0, |last| last + 1)
}
