//! Turns a file into text: the one place that knows of gzip, encodings and the size limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::GzDecoder;

use super::{InputError, binary};

/// The most that is read of one file, before and after unpacking.
const MAX_BYTES: u64 = 256 << 20;
pub(super) const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The encoding of unpacked bytes, unless they start with a byte order mark.
type EncodingOf = fn(&[u8]) -> &'static Encoding;

/// The text of one input, and the name by which messages know it.
#[derive(Clone, Debug, Eq)]
pub struct Source {
    name: String,
    text: String,
    /// The file's encoding, and whether it has a byte order mark.
    saved_as: (&'static Encoding, bool),
}

/// How the text was saved makes no difference.
impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.text) == (&other.name, &other.text)
    }
}

impl Source {
    /// Text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), saved_as: (UTF_8, false) }
    }

    /// Reads a file, or standard input for `-`. It may be gzipped, and is UTF-8 unless a byte
    /// order mark says otherwise.
    ///
    /// # Errors
    /// If it cannot be read, is not text, or holds more than 256 MiB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, InputError> {
        Self::read_in(path.as_ref(), |_| UTF_8)
    }

    pub(super) fn read_in(path: &Path, encoding_of: EncodingOf) -> Result<Self, InputError> {
        let (name, bytes) = if path == Path::new("-") {
            ("standard input".to_owned(), read_bounded(io::stdin().lock()))
        } else {
            (path.display().to_string(), File::open(path).and_then(read_bounded))
        };
        let bytes = bytes.map_err(|cause| unreadable(&name, &cause))?;
        Self::decode(name, bytes, encoding_of)
    }

    #[cfg(feature = "formats")]
    pub(super) fn from_reader(name: String, reader: impl Read) -> Result<Self, InputError> {
        let bytes = read_bounded(reader).map_err(|cause| unreadable(&name, &cause))?;
        Self::from_bytes(name, bytes)
    }

    /// As [`Self::read`], for bytes that are already in memory.
    ///
    /// # Errors
    /// If they are not text, or unpack to more than 256 MiB.
    pub fn from_bytes(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self, InputError> {
        Self::decode(name.into(), bytes, |_| UTF_8)
    }

    fn decode(name: String, mut bytes: Vec<u8>, encoding_of: EncodingOf) -> Result<Self, InputError> {
        if bytes.starts_with(&GZIP_MAGIC) {
            bytes = unpack(&bytes)
                .map_err(|cause| InputError::new(&name, format_args!("bad gzip data: {cause}"), "pack it again"))?;
        }
        if bytes.len() as u64 > MAX_BYTES {
            return Err(InputError::new(name, "it holds more than 256 MiB", "split it, or take a shorter period"));
        }
        let (text, encoding, is_malformed) = encoding_of(&bytes).decode(&bytes);
        let Some(offset) = text.find('\0').or_else(|| is_malformed.then(|| text.find('\u{fffd}'))?) else {
            return Ok(Self { name, text: text.into(), saved_as: (encoding, Encoding::for_bom(&bytes).is_some()) });
        };
        Err(binary::named(&name, &bytes).unwrap_or_else(|| {
            let cause = format_args!("this is not {} text", encoding.name());
            Self::new(name, &text[..offset]).error_at(offset, cause, "save it as UTF-8")
        }))
    }

    /// The file's name as the user gave it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text, without a byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// An error on the line that holds this byte of the text.
    pub(crate) fn error_at(
        &self,
        offset: usize,
        cause: impl std::fmt::Display,
        remedy: impl Into<String>,
    ) -> InputError {
        let breaks = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        InputError::new(&self.name, cause, remedy).at_line(1 + breaks)
    }
}

impl Source {
    /// The same file with other text.
    pub(super) fn with_text(&self, text: String) -> Self {
        Self { name: self.name.clone(), text, saved_as: self.saved_as }
    }

    /// The text, encoded as the file was. What the encoding lacks becomes a character reference.
    #[cfg(feature = "scenario")]
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let (encoding, has_mark) = self.saved_as;
        let text = format!("{}{}", if has_mark { "\u{feff}" } else { "" }, self.text);
        // `encoding_rs` writes no UTF-16.
        match encoding.name() {
            "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => encoding.encode(&text).0.into_owned(),
        }
    }
}

/// As `gzip -d`: member after member, up to the zeros with which a tape or a transfer may pad the file.
fn unpack(mut packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while packed.iter().any(|&byte| byte != 0) && bytes.len() as u64 <= MAX_BYTES {
        GzDecoder::new(&mut packed).take(MAX_BYTES + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

pub(super) fn unreadable(name: &str, cause: &io::Error) -> InputError {
    InputError::new(name, cause, "give the path of a readable file")
}

fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
