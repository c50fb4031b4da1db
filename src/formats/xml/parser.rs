//! Builds the tree from quick-xml's events, and holds it to the limits.

use std::error::Error;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesDecl, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::grammar;
use super::{Element, MAX_BYTES, Parsed};
use crate::formats::finding::{Code, Finding, quoted};
use crate::formats::span::Span;
use crate::formats::{InputError, Source};

const MAX_DEPTH: usize = 128;
const MAX_ATTRIBUTES: usize = 64;
/// Elements, attributes, comments and the like, taken together.
const MAX_ITEMS: usize = 1_000_000;

enum Stop {
    Refused(Box<Finding>),
    PastLimit(InputError),
}

#[derive(Default)]
struct Parser<'a> {
    open: Vec<Element<'a>>,
    root: Option<Element<'a>>,
    /// Whether the innermost open element has had more than text and comments.
    is_past_first_run: bool,
    items: usize,
    doctype: Option<Span>,
    late_declaration: Option<Span>,
}

/// Fails only past a limit. What is not well formed is a finding in [`Parsed::root`].
pub(in crate::formats) fn parse(source: &Source) -> Result<Parsed<'_>, InputError> {
    if source.text().len() > MAX_BYTES {
        return Err(InputError::new(source.name(), "it holds more than 32 MiB", "give a configuration file"));
    }
    let mut parser = Parser::default();
    let root = match parser.run(source.text(), &Span::file_of(source)) {
        Ok(root) => Ok(root),
        Err(Stop::Refused(finding)) => Err(*finding),
        Err(Stop::PastLimit(error)) => return Err(error),
    };
    Ok(Parsed { root, doctype: parser.doctype, late_declaration: parser.late_declaration })
}

impl<'a> Parser<'a> {
    fn run(&mut self, text: &'a str, file: &Span) -> Result<Element<'a>, Stop> {
        let body = text.trim_start_matches('\u{feff}');
        let mut reader = Reader::from_str(body);
        reader.config_mut().check_comments = true;
        let offset = |position: u64| text.floor_char_boundary(text.len() - body.len() + position as usize);
        loop {
            let start = offset(reader.buffer_position());
            let event = reader
                .read_event()
                .map_err(|error| malformed(root_cause(&error), file.to(offset(reader.error_position())..text.len())))?;
            let span = file.to(start..offset(reader.buffer_position()));
            let raw = &text[span.range()];
            if let Some((at, fault)) = grammar::fault(&event, raw) {
                return Err(malformed(fault, file.to(start + at..span.range().end)));
            }
            match event {
                Event::Eof => break,
                Event::Decl(declaration) => self.declaration(&declaration, start == offset(0), span)?,
                event => self.event(event, raw, span)?,
            }
        }
        let last_line = file.to(text.trim_end().rfind('\n').map_or(0, |at| at + 1)..text.len());
        match self.open.last() {
            Some(open) => Err(malformed(format!("{} is never closed", quoted(open.name)), last_line)),
            None => self.root.take().ok_or_else(|| malformed("there is no element", last_line)),
        }
    }

    fn event(&mut self, event: Event<'_>, raw: &'a str, span: Span) -> Result<(), Stop> {
        match event {
            Event::Start(tag) => self.start(&tag, raw, span)?,
            Event::Empty(tag) => {
                self.start(&tag, raw, span.clone())?;
                self.end(&span);
            }
            Event::End(_) => self.end(&span),
            Event::Text(_) if self.open.is_empty() && raw.trim_ascii().is_empty() => {}
            Event::Text(text) => self.text(&text.xml10_content(), &span)?,
            Event::GeneralRef(_) => {
                let text = unescape(raw).ok().filter(|text| text.chars().all(grammar::is_character));
                let unknown = || malformed(format!("{} stands for no character", quoted(raw)), span.clone());
                self.text(&text.ok_or_else(unknown)?, &span)?;
            }
            Event::CData(section) => {
                // In Hadoop's DOM a section is a node of its own.
                self.is_past_first_run |= self.open.last().is_some_and(|open| !open.text.is_empty());
                self.text(&section.xml10_content(), &span)?;
                self.is_past_first_run = true;
                self.count(1, &span)?;
            }
            Event::DocType(_) if raw.contains("<!ENTITY") => {
                let message = "the DOCTYPE declares entities, which are never expanded";
                let finding = Finding::new(Code::Doctype, message, "remove it, and write the values in place");
                return Err(Stop::Refused(Box::new(finding.at(span))));
            }
            Event::DocType(_) if self.is_in_prolog() => self.doctype = Some(span),
            Event::DocType(_) => return Err(malformed("a DOCTYPE follows an element", span)),
            other => {
                self.is_past_first_run |= matches!(other, Event::PI(_));
                self.count(1, &span)?;
            }
        }
        Ok(())
    }

    fn is_in_prolog(&self) -> bool {
        self.open.is_empty() && self.root.is_none()
    }

    fn declaration(&mut self, declaration: &BytesDecl<'_>, is_first: bool, span: Span) -> Result<(), Stop> {
        if !self.is_in_prolog() {
            return Err(malformed("an XML declaration follows an element", span));
        }
        if !is_first {
            self.late_declaration = Some(span);
            return Ok(());
        }
        if grammar::is_declaration(declaration) {
            return Ok(());
        }
        let message = format!("the XML declaration {} is not valid", quoted(&span.whole_text()[span.range()]));
        let finding = Finding::new(Code::MalformedXml, message, r#"write <?xml version="1.0" encoding="UTF-8"?>"#);
        Err(Stop::Refused(Box::new(finding.at(span))))
    }

    fn start(&mut self, tag: &BytesStart<'_>, raw: &'a str, span: Span) -> Result<(), Stop> {
        if self.root.is_some() {
            return Err(malformed("an element follows the end of the root element", span));
        }
        within(self.open.len() + 1, MAX_DEPTH, "levels of nesting", &span)?;
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            within(attributes.len() + 1, MAX_ATTRIBUTES, "attributes on one element", &span)?;
            let refuse = |error: &(dyn Error + 'static)| malformed(root_cause(error), span.clone());
            let attribute = attribute.map_err(|error| refuse(&error))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| refuse(&error))?;
            if !grammar::is_name(attribute.key.as_ref()) || !value.chars().all(grammar::is_character) {
                return Err(malformed(format!("the attribute {} is not valid", quoted(attribute.key.as_ref())), span));
            }
            attributes.push((attribute.key.as_ref().to_owned(), value.into_owned()));
        }
        self.count(1 + attributes.len(), &span)?;
        let name = raw.get(1..=tag.name().as_ref().len()).unwrap_or_default();
        self.open.push(Element { name, attributes, children: Vec::new(), text: String::new(), first_run: 0, span });
        self.is_past_first_run = false;
        Ok(())
    }

    /// The reader has matched the end tag to its start.
    fn end(&mut self, tag: &Span) {
        let Some(mut element) = self.open.pop() else { return };
        element.span = tag.to(element.span.range().start..tag.range().end);
        self.is_past_first_run = true;
        match self.open.last_mut() {
            Some(parent) => parent.children.push(element),
            None => self.root = Some(element),
        }
    }

    fn text(&mut self, text: &str, span: &Span) -> Result<(), Stop> {
        let Some(element) = self.open.last_mut() else {
            let blanks = span.whole_text()[span.range()].bytes().take_while(u8::is_ascii_whitespace).count();
            let stray = span.to(span.range().start + blanks..span.range().end);
            return Err(malformed("there is text outside the root element", stray));
        };
        element.text.push_str(text);
        if !self.is_past_first_run {
            element.first_run = element.text.len();
        }
        Ok(())
    }

    fn count(&mut self, items: usize, span: &Span) -> Result<(), Stop> {
        self.items += items;
        within(self.items, MAX_ITEMS, "elements, attributes and comments", span)
    }
}

fn within(count: usize, limit: usize, what: &str, span: &Span) -> Result<(), Stop> {
    if count <= limit {
        return Ok(());
    }
    let cause = format!("there are more than {limit} {what}");
    Err(Stop::PastLimit(span.error(cause, "look for missing end tags, or use fewer")))
}

/// quick-xml's outer errors say only "syntax error" and the like.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn malformed(cause: impl AsRef<str>, span: Span) -> Stop {
    let cause: String = cause.as_ref().chars().take(200).collect();
    let is_markup = span.whole_text().trim_start().starts_with('<');
    let fix = if is_markup { "mend the markup here or just before" } else { "give an XML file" };
    let finding = Finding::new(Code::MalformedXml, format!("this is not well-formed XML: {cause}"), fix);
    Stop::Refused(Box::new(finding.at(span)))
}
