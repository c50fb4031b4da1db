//! XML as Hadoop sees it, within limits: a plain tree with no namespaces and no entities.

use std::ops::Range;

use roxmltree::{Document, Node};

use super::finding::{Code, Finding};
use super::place::Place;
use super::{InputError, Source};

pub(super) const MAX_BYTES: usize = 32 << 20;
const MAX_DEPTH: usize = 128;
const MAX_ATTRIBUTES: usize = 64;
/// Elements, attributes, comments and the like, taken together.
const MAX_ITEMS: usize = 1_000_000;

pub(super) struct Element<'a> {
    /// With its prefix, if it has one.
    pub(super) name: &'a str,
    pub(super) attributes: Vec<(&'a str, String)>,
    pub(super) children: Vec<Element<'a>>,
    /// All its own text, joined.
    pub(super) text: String,
    /// The length of its first run of text, which a child or the edge of a CDATA section ends.
    first_run: usize,
    pub(super) place: Place,
}

impl Element<'_> {
    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| value.as_str())
    }

    /// What Hadoop takes for the value of an element of an allocation file.
    pub(super) fn first_text(&self) -> &str {
        &self.text[..self.first_run]
    }

    /// The place of some of its own text, or failing that its own.
    pub(super) fn find(&self, text: &str) -> Place {
        let (whole, own) = (self.place.whole_text(), self.place.range());
        let content = whole[own.clone()].find('>').map_or(own.start, |end| own.start + end + 1);
        let starts = std::iter::once(content).chain(self.children.iter().map(|child| child.place.range().end));
        let ends = self.children.iter().map(|child| child.place.range().start).chain([own.end]);
        let found = starts.zip(ends).find_map(|(start, end)| Some(start + whole.get(start..end)?.find(text)?));
        self.place.to(found.map_or(own, |start| start..start + text.len()))
    }

    pub(super) fn local_name(&self) -> &str {
        self.name.rsplit(':').next().unwrap_or_default()
    }
}

pub(super) struct Parsed<'a> {
    /// The root element, or why there is none.
    pub(super) root: Result<Element<'a>, Finding>,
    /// A `DOCTYPE` without entities, which was skipped.
    pub(super) doctype: Option<Place>,
    /// An XML declaration that follows blanks or comments, which was skipped.
    pub(super) late_declaration: Option<Place>,
}

/// Fails only past a limit. What is not well formed is a finding in [`Parsed::root`].
pub(super) fn parse(source: &Source) -> Result<Parsed<'_>, InputError> {
    let text = source.text();
    if text.len() > MAX_BYTES {
        return Err(InputError::new(source.name(), "it holds more than 32 MiB", "give a configuration file"));
    }
    let file = Place::file_of(source);
    let mut scan =
        Scan { file: &file, masked: text.as_bytes().to_vec(), doctype: None, late_declaration: None, entities: None };
    scan.run(text)?;
    let Scan { masked, doctype, late_declaration, entities, .. } = scan;
    let masked = String::from_utf8_lossy(&masked);

    let root = match entities {
        Some(place) => Err(Finding::new(
            Code::Doctype,
            "the DOCTYPE declares entities, which are never expanded",
            "remove it, and write the values in place",
        )
        .at(place)),
        None => Document::parse(&masked)
            .map(|document| build(document.root_element(), text, &file))
            .map_err(|error| malformed(&error, text, &file)),
    };
    Ok(Parsed { root, doctype, late_declaration })
}

fn malformed(error: &roxmltree::Error, text: &str, file: &Place) -> Finding {
    use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    let place = if matches!(error, NoRootNode | UnclosedRootNode | UnexpectedEndOfStream) {
        file.to(text.trim_end().rfind('\n').map_or(0, |at| at + 1)..text.len())
    } else {
        file.to_position(error.pos().row as usize, error.pos().col as usize)
    };
    let cause: String = error.to_string().chars().take(200).collect();
    let fix =
        if text.trim_start().starts_with('<') { "mend the markup here or just before" } else { "give an XML file" };
    Finding::new(Code::MalformedXml, format!("this is not well-formed XML: {cause}"), fix).at(place)
}

fn build<'a>(node: Node<'_, '_>, original: &'a str, file: &Place) -> Element<'a> {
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
        place: file.to(node.range()),
    }
}

/// One pass ahead of the parser, which recurses and has no limits of its own. It also hides
/// namespace prefixes, since Hadoop does not ask that they be declared. No offset changes.
struct Scan<'a> {
    file: &'a Place,
    masked: Vec<u8>,
    doctype: Option<Place>,
    late_declaration: Option<Place>,
    entities: Option<Place>,
}

impl Scan<'_> {
    fn run(&mut self, text: &str) -> Result<(), InputError> {
        let (mut at, mut depth, mut items, mut in_prolog) = (0, 0_usize, 0, true);
        while let Some(start) = text[at..].find('<').map(|found| at + found) {
            let rest = &text[start..];
            let past = |opening: usize, end: &str| {
                rest[opening..].find(end).map_or(text.len(), |found| start + opening + found + end.len())
            };
            let mut attributes = 0;
            if rest.starts_with("<!--") {
                at = past(4, "-->");
            } else if rest.starts_with("<![CDATA[") {
                at = past(9, "]]>");
            } else if rest.starts_with("<?") {
                at = past(2, "?>");
                if in_prolog && start > 0 && rest.starts_with("<?xml ") {
                    self.late_declaration = Some(self.blank(start..at));
                }
            } else if in_prolog && rest.starts_with("<!DOCTYPE") {
                let has_subset = rest[..past(0, ">") - start].contains('[');
                at = if has_subset { past(past(0, "]") - start, ">") } else { past(0, ">") };
                if has_subset && text[start..at].contains("<!ENTITY") {
                    self.entities = Some(self.file.to(start..at));
                    return Ok(());
                }
                // Blanked, so that the parser and this pass cannot disagree on where it ends.
                self.doctype = Some(self.blank(start..at));
            } else {
                in_prolog = false;
                (at, attributes) = self.tag(start);
                if rest.starts_with("</") {
                    depth = depth.saturating_sub(1);
                    continue;
                }
                depth += usize::from(!text[..at].ends_with("/>"));
            }
            items += 1 + attributes;
            for (count, limit, what) in [
                (depth, MAX_DEPTH, "levels of nesting"),
                (attributes, MAX_ATTRIBUTES, "attributes on one element"),
                (items, MAX_ITEMS, "elements, attributes and comments"),
            ] {
                if count > limit {
                    let cause = format!("there are more than {limit} {what}");
                    return Err(self.file.to(start..at).error(cause, "look for missing end tags, or use fewer"));
                }
            }
        }
        Ok(())
    }

    /// The end of the tag that starts here, and the number of its attributes.
    fn tag(&mut self, start: usize) -> (usize, usize) {
        let (mut quote, mut attributes) = (None, 0);
        for (at, byte) in self.masked.iter_mut().enumerate().skip(start) {
            match (*byte, quote) {
                (found, Some(open)) => quote = (found != open).then_some(open),
                (b'"' | b'\'', None) => quote = Some(*byte),
                (b':', None) => *byte = b'_',
                (b'=', None) => attributes += 1,
                (b'>', None) => return (at + 1, attributes),
                _ => {}
            }
        }
        (self.masked.len(), attributes)
    }

    fn blank(&mut self, range: Range<usize>) -> Place {
        self.masked[range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        self.file.to(range)
    }
}
