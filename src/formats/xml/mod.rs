//! XML as Hadoop sees it, within limits: a plain tree with no namespaces and no entities.

mod grammar;
pub(super) mod markup;
mod parser;
#[cfg(feature = "formats")]
pub(super) mod reply;

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::Event;

pub(super) use self::parser::parse;
use super::finding::Finding;
use super::span::Span;
use super::{InputError, Source};

pub(super) const MAX_BYTES: usize = 32 << 20;

impl Source {
    /// As [`Self::read`], but in the encoding that the file's XML declaration names.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn read_xml(path: impl AsRef<Path>) -> Result<Self, InputError> {
        Self::read_in(path.as_ref(), |bytes| declared_encoding(bytes).unwrap_or(UTF_8))
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let Event::Decl(declaration) = Reader::from_reader(bytes).read_event().ok()? else { return None };
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(declaration.encoding()?.ok()?.as_bytes()).map(Encoding::output_encoding)
}

pub(super) struct Element<'a> {
    /// With its prefix, if it has one.
    pub(super) name: &'a str,
    pub(super) attributes: Vec<(String, String)>,
    pub(super) children: Vec<Element<'a>>,
    /// All its own text, joined.
    pub(super) text: String,
    /// The length of its first run of text, which a child or the edge of a CDATA section ends.
    first_run: usize,
    pub(super) span: Span,
}

impl Element<'_> {
    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// What Hadoop takes for the value of an element of an allocation file.
    pub(super) fn first_text(&self) -> &str {
        &self.text[..self.first_run]
    }

    /// The span of some of its own text, or failing that its own.
    pub(super) fn find(&self, text: &str) -> Span {
        // Each gap between children prepares the search anew, at a cost that follows this length.
        let text = &text[..text.floor_char_boundary(80)];
        let (whole, own) = (self.span.whole_text(), self.span.range());
        let content = whole[own.clone()].find('>').map_or(own.start, |end| own.start + end + 1);
        let starts = std::iter::once(content).chain(self.children.iter().map(|child| child.span.range().end));
        let ends = self.children.iter().map(|child| child.span.range().start).chain([own.end]);
        let found = starts.zip(ends).find_map(|(start, end)| Some(start + whole.get(start..end)?.find(text)?));
        self.span.to(found.map_or(own, |start| start..start + text.len()))
    }

    pub(super) fn local_name(&self) -> &str {
        self.name.rsplit(':').next().unwrap_or_default()
    }
}

pub(super) struct Parsed<'a> {
    /// The root element, or why there is none.
    pub(super) root: Result<Element<'a>, Finding>,
    /// A `DOCTYPE` without entities, which was skipped.
    pub(super) doctype: Option<Span>,
    /// An XML declaration that follows blanks or comments, which was skipped.
    pub(super) late_declaration: Option<Span>,
}
