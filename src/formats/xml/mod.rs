//! XML as Hadoop sees it, within limits: a plain tree with no namespaces and no entities.

mod scan;

use std::path::Path;

use encoding_rs::Encoding;
use roxmltree::{Document, Node};

use self::scan::Scan;
use super::finding::{Code, Finding, quoted};
use super::span::Span;
use super::{InputError, Source};

pub(super) const MAX_BYTES: usize = 32 << 20;

impl Source {
    /// As [`Self::read`], but a file that is not UTF-8 may name its encoding in an XML declaration.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn read_xml(path: impl AsRef<Path>) -> Result<Self, InputError> {
        let path = path.as_ref();
        Self::read(path).or_else(|error| decode_as_declared(path).map(|text| Self::new(&error.file, text)).ok_or(error))
    }
}

fn decode_as_declared(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_BYTES as u64)?;
    let bytes = std::fs::read(path).ok()?;
    let declaration = std::str::from_utf8(bytes.split(|&byte| byte == b'>').next()?).ok()?;
    let label = declared(declaration, "encoding")?;
    let encoding = Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())?;
    encoding.decode_without_bom_handling_and_without_replacement(&bytes).map(Into::into)
}

/// The value of `version` or `encoding` in the XML declaration that starts the text.
fn declared<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let declaration = text.strip_prefix("<?xml ")?.split('>').next()?;
    declaration.split_once(name)?.1.split(['"', '\'']).nth(1)
}

/// The parser passes any version and encoding, and Hadoop's does not.
fn check_declaration(text: &str, file: &Span) -> Result<(), Finding> {
    let version = declared(text, "version").filter(|version| !matches!(*version, "1.0" | "1.1"));
    let encoding = declared(text, "encoding").filter(|label| Encoding::for_label(label.as_bytes()).is_none());
    let Some(unknown) = version.or(encoding) else { return Ok(()) };
    let message = format!("the XML declaration names {}, which is no known version or encoding", quoted(unknown));
    Err(Finding::new(Code::MalformedXml, message, r#"write <?xml version="1.0" encoding="UTF-8"?>"#).at(file.clone()))
}

pub(super) struct Element<'a> {
    /// With its prefix, if it has one.
    pub(super) name: &'a str,
    pub(super) attributes: Vec<(&'a str, String)>,
    pub(super) children: Vec<Element<'a>>,
    /// All its own text, joined.
    pub(super) text: String,
    /// The length of its first run of text, which a child or the edge of a CDATA section ends.
    first_run: usize,
    pub(super) span: Span,
}

impl Element<'_> {
    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| value.as_str())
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

/// Fails only past a limit. What is not well formed is a finding in [`Parsed::root`].
pub(super) fn parse(source: &Source) -> Result<Parsed<'_>, InputError> {
    let text = source.text();
    if text.len() > MAX_BYTES {
        return Err(InputError::new(source.name(), "it holds more than 32 MiB", "give a configuration file"));
    }
    let file = Span::file_of(source);
    let Scan { masked, doctype, late_declaration, entities, .. } = Scan::of(text, &file)?;
    let masked = String::from_utf8_lossy(&masked);

    let root = match entities {
        Some(span) => Err(Finding::new(
            Code::Doctype,
            "the DOCTYPE declares entities, which are never expanded",
            "remove it, and write the values in place",
        )
        .at(span)),
        None => Document::parse(&masked)
            .map(|document| build(document.root_element(), text, &file))
            .map_err(|error| malformed(&error, text, &file)),
    };
    Ok(Parsed { root: check_declaration(text, &file).and(root), doctype, late_declaration })
}

fn malformed(error: &roxmltree::Error, text: &str, file: &Span) -> Finding {
    use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    let span = if matches!(error, NoRootNode | UnclosedRootNode | UnexpectedEndOfStream) {
        file.to(text.trim_end().rfind('\n').map_or(0, |at| at + 1)..text.len())
    } else {
        file.to_position(error.pos().row as usize, error.pos().col as usize)
    };
    let cause: String = error.to_string().chars().take(200).collect();
    let fix =
        if text.trim_start().starts_with('<') { "mend the markup here or just before" } else { "give an XML file" };
    Finding::new(Code::MalformedXml, format!("this is not well-formed XML: {cause}"), fix).at(span)
}

fn build<'a>(node: Node<'_, '_>, original: &'a str, file: &Span) -> Element<'a> {
    let name_at = |start: usize, name: &str| original.get(start..start + name.len()).unwrap_or_default();
    let own_text = || node.children().filter(Node::is_text);
    let text: String = own_text().filter_map(|child| child.text()).collect();
    let run = node.children().take_while(|child| child.is_text() || child.is_comment()).filter(Node::is_text);
    let mut first_run = run.clone().filter_map(|child| child.text()).map(str::len).sum();
    // The parser joins CDATA to the text around it, and Hadoop's does not.
    if let Some(raw) = run.take(1).find_map(|first| original.get(first.range().start..node.range().end)) {
        let (plain, rest) = raw.split_at(raw.find('<').unwrap_or(0));
        if let Some((section, _)) = rest.strip_prefix("<![CDATA[").and_then(|rest| rest.split_once("]]>")) {
            let part = if plain.is_empty() { section } else { plain };
            first_run = text.floor_char_boundary(part.len() - part.matches("\r\n").count());
        }
    }
    Element {
        name: name_at(node.range().start + 1, node.tag_name().name()),
        attributes: node
            .attributes()
            .map(|each| (name_at(each.range().start, each.name()), each.value().to_owned()))
            .collect(),
        children: node.children().filter(Node::is_element).map(|child| build(child, original, file)).collect(),
        text,
        first_run,
        span: file.to(node.range()),
    }
}
