//! Reads a file of any size line by line. [`Source`](super::Source) is for one that must be held whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use flate2::read::MultiGzDecoder;

use super::source::{GZIP_MAGIC, unreadable};
use super::{InputError, Source, zstd};

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 256 << 10;
const BUFFER_BYTES: usize = 256 << 10;

/// An open file, of which only the start has been read.
pub(crate) struct Stream<'a> {
    name: String,
    head: Vec<u8>,
    rest: Box<dyn Read + 'a>,
}

impl<'a> Stream<'a> {
    /// Opens a file, or standard input for `-`.
    pub(crate) fn open(path: &Path) -> Result<Self, InputError> {
        if path == Path::new("-") {
            return Self::new("standard input".to_owned(), io::stdin());
        }
        let name = path.display().to_string();
        let file = File::open(path).map_err(|cause| unreadable(&name, &cause))?;
        Self::new(name, file)
    }

    /// Text that is in memory already.
    pub(crate) fn of(source: &'a Source) -> Result<Self, InputError> {
        Self::new(source.name().to_owned(), source.text().as_bytes())
    }

    fn new(name: String, mut rest: impl Read + 'a) -> Result<Self, InputError> {
        let mut head = Vec::new();
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|cause| unreadable(&name, &cause))?;
        Ok(Self { name, head, rest: Box::new(rest) })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.head.is_empty()
    }

    /// The text at its start, which may end within a line.
    pub(crate) fn head(&self) -> String {
        let mut bytes = Vec::new();
        // Packed data ends early here, and any real fault is met again when all of it is read.
        let _ = decoded(&self.head, io::empty()).take(HEAD_BYTES).read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// All of it, unpacked, and turned into UTF-8 if a byte order mark names another encoding.
    pub(crate) fn into_reader(self) -> impl BufRead + 'a {
        BufReader::with_capacity(BUFFER_BYTES, decoded(self.head, self.rest))
    }

    /// All of it, in memory.
    pub(crate) fn into_source(self) -> Result<Source, InputError> {
        Source::from_reader(self.name, Cursor::new(self.head).chain(self.rest))
    }
}

/// Replaces `line` with the next line, or with its first `most` bytes. Returns whether there was one.
pub(super) fn next_line(reader: &mut impl BufRead, line: &mut Vec<u8>, most: u64) -> io::Result<bool> {
    line.clear();
    reader.by_ref().take(most).read_until(b'\n', line)?;
    if line.len() as u64 == most && !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(!line.is_empty())
}

fn decoded<'a>(head: impl AsRef<[u8]> + 'a, rest: impl Read + 'a) -> impl Read + 'a {
    let (is_gzip, is_zstd) = (head.as_ref().starts_with(&GZIP_MAGIC), head.as_ref().starts_with(&zstd::MAGIC));
    let bytes = Cursor::new(head).chain(rest);
    let unpacked: Box<dyn Read + 'a> = if is_gzip {
        Box::new(MultiGzDecoder::new(bytes))
    } else if is_zstd {
        Box::new(zstd::Decoder::new(BufReader::new(bytes)))
    } else {
        Box::new(bytes)
    };
    DecodeReaderBytes::new(unpacked)
}
