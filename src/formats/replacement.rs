//! The changes of text by which a finding is mended.

use std::ops::Range;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::Source;
use super::span::Span;

/// New text for one stretch of a file. Those of one [`Finding`](super::Finding) never overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    span: Span,
    text: String,
}

impl Replacement {
    pub(super) fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    /// The [name](Source::name) of the file.
    pub fn file(&self) -> &str {
        self.span.file()
    }

    /// The bytes of the file's [text](Source::text) that go. It is empty for an insertion.
    pub fn range(&self) -> Range<usize> {
        self.span.range()
    }

    /// The text that goes.
    pub fn old_text(&self) -> &str {
        self.span.text()
    }

    /// The text that takes its place.
    pub fn new_text(&self) -> &str {
        &self.text
    }
}

impl Serialize for Replacement {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut row = out.serialize_struct("Replacement", 5)?;
        row.serialize_field("file", self.file())?;
        row.serialize_field("line", &self.span.line())?;
        row.serialize_field("column", &self.span.column())?;
        row.serialize_field("old", self.old_text())?;
        row.serialize_field("new", self.new_text())?;
        row.end()
    }
}

/// The source with these replacements, which are in order, or `None` unless they were all made for it.
pub(super) fn applied(source: &Source, replacements: &[Replacement]) -> Option<Source> {
    let (old, mut new, mut done) = (source.text(), String::new(), 0);
    for replacement in replacements {
        new += old.get(done..replacement.range().start)?;
        new += replacement.new_text();
        done = replacement.range().end;
    }
    let is_for_it = |replacement: &Replacement| replacement.file() == source.name();
    let is_unchanged = replacements.first()?.span.whole_text() == old;
    (is_unchanged && replacements.iter().all(is_for_it)).then(|| source.with_text(new + &old[done..]))
}
