//! Stretches of a source, for messages that point at them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{InputError, Source};

#[derive(PartialEq, Eq)]
struct Indexed {
    source: Source,
    /// Empty for the value of a flag, which has no lines.
    line_starts: Vec<u32>,
}

/// A range of bytes in a source. Clones share the text.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Span {
    indexed: Arc<Indexed>,
    range: Range<usize>,
}

impl Span {
    /// The whole of a file.
    pub(crate) fn file_of(source: &Source) -> Self {
        let bytes = source.text().as_bytes();
        let ends_line = |at: usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        let later = (0..bytes.len()).filter(|&at| ends_line(at)).map(|at| at as u32 + 1);
        Self::whole(source.clone(), std::iter::once(0).chain(later).collect())
    }

    /// A value that comes from no file.
    pub(crate) fn flag(name: &str, text: String) -> Self {
        Self::whole(Source::new(name, text), Vec::new())
    }

    fn whole(source: Source, line_starts: Vec<u32>) -> Self {
        Self { range: 0..source.text().len(), indexed: Arc::new(Indexed { source, line_starts }) }
    }

    /// Another range of the same source.
    pub(crate) fn to(&self, range: Range<usize>) -> Self {
        Self { indexed: Arc::clone(&self.indexed), range }
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    pub(super) fn text(&self) -> &str {
        &self.whole_text()[self.range()]
    }

    pub(super) fn whole_text(&self) -> &str {
        self.indexed.source.text()
    }

    pub(crate) fn file(&self) -> &str {
        self.indexed.source.name()
    }

    pub(crate) fn line(&self) -> Option<usize> {
        Some(self.indexed.line_starts.partition_point(|&start| start as usize <= self.range.start))
            .filter(|&line| line > 0)
    }

    /// In characters, from 1.
    pub(super) fn column(&self) -> Option<usize> {
        let line_start = self.indexed.line_starts[self.line()? - 1] as usize;
        Some(1 + self.whole_text()[line_start..self.range.start].chars().count())
    }

    /// The text before, in and after the range on its first line, each cut to a readable length.
    #[cfg(feature = "cli")]
    pub(crate) fn excerpt(&self) -> [&str; 3] {
        let text = self.indexed.source.text();
        let ahead = |from: usize, most: usize| &text[from..text.floor_char_boundary(most)];
        let start = text.floor_char_boundary(self.range.start);
        let before = &text[text.ceil_char_boundary(start.saturating_sub(60))..start];
        let marked = ahead(start, self.range.end.clamp(start, start + 100));
        let marked = marked.split(['\n', '\r']).next().unwrap_or_default();
        let after = ahead(start + marked.len(), start + marked.len() + 40);
        let breaks = ['\n', '\r'];
        [before.rsplit(breaks).next().unwrap_or_default(), marked, after.split(breaks).next().unwrap_or_default()]
    }

    pub(crate) fn error(&self, cause: impl fmt::Display, remedy: impl Into<String>) -> InputError {
        let mut error = InputError::new(self.file(), cause, remedy);
        error.line = self.line();
        error
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.file())?;
        self.line().map_or(Ok(()), |line| write!(out, ":{line}"))
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
