//! The smallest replacements that remove, rename or fill an element, with the layout around it kept.

use std::ops::Range;

use quick_xml::escape::{escape, partial_escape};

use super::Element;
use crate::formats::Replacement;
use crate::formats::span::Span;

const BLANKS: [char; 2] = [' ', '\t'];

/// A well-formed element as it is written. A span is enough, so it outlasts the tree.
#[derive(Clone, Copy)]
pub(in crate::formats) struct Markup<'a>(pub(in crate::formats) &'a Span);

/// `<name>text</name>`.
pub(in crate::formats) fn tagged(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", partial_escape(text))
}

/// `<tag name="name"…>markup</tag>`, where `more` has any other attributes.
#[cfg(feature = "scenario")]
pub(in crate::formats) fn named_around(tag: &str, name: &str, more: &str, markup: &str) -> String {
    format!("<{tag} name=\"{}\"{more}>{markup}</{tag}>", escape(name))
}

impl<'a> Markup<'a> {
    pub(in crate::formats) fn removed(self) -> Replacement {
        let (whole, own) = (self.0.whole_text(), self.0.range());
        let rest = whole[own.end..].trim_start_matches(BLANKS);
        let next_line = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n'));
        let line =
            self.indent().zip(next_line).map(|(indent, next)| own.start - indent.len()..whole.len() - next.len());
        Replacement::new(self.0.to(line.unwrap_or(own)), "")
    }

    pub(in crate::formats) fn replaced(self, markup: impl Into<String>) -> Replacement {
        Replacement::new(self.0.clone(), markup)
    }

    pub(in crate::formats) fn with_text(self, text: &str) -> Replacement {
        match self.content() {
            Some(content) => self.part(content, partial_escape(text)),
            None => self.opened(&partial_escape(text)),
        }
    }

    /// As [`Self::with_text`], but the blanks and comments around the old value stay.
    #[cfg(feature = "scenario")]
    pub(in crate::formats) fn with_value(self, value: &str) -> Replacement {
        let Some(content) = self.content() else { return self.with_text(value) };
        let mut old = self.0.text()[content.clone()].trim_start();
        while let Some((_, rest)) = old.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
            old = rest.trim_start();
        }
        let start = content.end - old.len();
        while let Some((rest, _)) = old.trim_end().strip_suffix("-->").and_then(|comment| comment.rsplit_once("<!--")) {
            old = rest;
        }
        self.part(start..start + old.trim_end().len(), partial_escape(value))
    }

    /// Its markup under another name.
    pub(in crate::formats) fn named(self, name: &str) -> String {
        let (text, after_name) = (self.0.text(), 1 + self.name().len());
        match self.content() {
            Some(content) => format!("<{name}{}</{name}>", &text[after_name..content.end]),
            None => format!("<{name}{}", &text[after_name..]),
        }
    }

    /// All that stands between its tags.
    pub(in crate::formats) fn inside(self) -> &'a str {
        self.content().map_or("", |content| self.0.text()[content].trim())
    }

    /// Adds markup before its children.
    pub(in crate::formats) fn prepended(self, markup: &str) -> Replacement {
        match self.content() {
            Some(Range { start, .. }) => self.part(start..start, format!("{}{markup}", self.margin())),
            None => self.opened(markup),
        }
    }

    /// Adds markup after its children.
    pub(in crate::formats) fn appended(self, markup: &str) -> Replacement {
        let Some(content) = self.content() else { return self.opened(markup) };
        let before = &self.0.text()[..content.end];
        // The end of the last line may go with an element that is removed from it, so this starts a line.
        match before.trim_end_matches(BLANKS).strip_suffix('\n') {
            Some(lines) => {
                let (at, indent) = (lines.len() + 1, self.margin().trim_start_matches(['\r', '\n']));
                self.part(at..at, format!("{indent}{markup}{}", if lines.ends_with('\r') { "\r\n" } else { "\n" }))
            }
            None => self.part(content.end..content.end, markup),
        }
    }

    /// Adds markup ahead of it, on a line of its own if it starts one.
    pub(in crate::formats) fn preceded_by(self, markup: &str) -> Replacement {
        self.part(0..0, format!("{markup}{}", self.line_start()))
    }

    pub(in crate::formats) fn followed_by(self, markup: &str) -> Replacement {
        let end = self.0.text().len();
        self.part(end..end, format!("{}{markup}", self.line_start()))
    }

    pub(in crate::formats) fn with_attribute(self, name: &str, value: &str) -> Replacement {
        let (written, end) = (format!(" {name}=\"{}\"", escape(value)), self.attributes_end());
        self.part(self.attribute(name).unwrap_or(end..end), written)
    }

    /// Puts markup, which may be none, in place of an attribute and the blanks before it.
    pub(in crate::formats) fn attribute_replaced(self, name: &str, markup: &str) -> Option<Replacement> {
        Some(self.part(self.attribute(name)?, markup))
    }

    fn part(self, range: Range<usize>, text: impl Into<String>) -> Replacement {
        let start = self.0.range().start;
        Replacement::new(self.0.to(start + range.start..start + range.end), text)
    }

    /// Turns `<a/>` into `<a>content</a>`.
    fn opened(self, content: &str) -> Replacement {
        self.part(self.attributes_end()..self.0.text().len(), format!(">{content}</{}>", self.name()))
    }

    fn name(self) -> &'a str {
        self.0.text()[1..]
            .split(|each: char| each.is_ascii_whitespace() || each == '/' || each == '>')
            .next()
            .unwrap_or("")
    }

    /// Each attribute's name, and its range with the blanks before it.
    fn attributes(self) -> impl Iterator<Item = (&'a str, Range<usize>)> {
        let (text, mut start) = (self.0.text(), 1 + self.name().len());
        std::iter::from_fn(move || {
            let opening = start + text[start..].find(['"', '\'', '>'])?;
            let name = text[start..opening].trim_end().strip_suffix('=')?.trim();
            let end = opening + 2 + text[opening + 1..].find(&text[opening..=opening])?;
            Some((name, std::mem::replace(&mut start, end)..end))
        })
    }

    fn attribute(self, name: &str) -> Option<Range<usize>> {
        self.attributes().find(|(key, _)| *key == name).map(|(_, range)| range)
    }

    fn attributes_end(self) -> usize {
        self.attributes().last().map_or(1 + self.name().len(), |(_, range)| range.end)
    }

    /// `None` for `<a/>`.
    fn content(self) -> Option<Range<usize>> {
        let (text, attributes_end) = (self.0.text(), self.attributes_end());
        let start = attributes_end + text[attributes_end..].find('>')? + 1;
        Some(start..start + text[start..].rfind('<')?)
    }

    /// The blanks before it, if it starts a line.
    fn indent(self) -> Option<&'a str> {
        let before = &self.0.whole_text()[..self.0.range().start];
        let lines = before.trim_end_matches(BLANKS);
        (lines.is_empty() || lines.ends_with('\n')).then(|| &before[lines.len()..])
    }

    /// The line break and the blanks before it, if it starts a line.
    fn line_start(self) -> &'a str {
        let before = &self.0.whole_text()[..self.0.range().start];
        let Some(lines) = before.trim_end_matches(BLANKS).strip_suffix('\n') else { return "" };
        &before[lines.trim_end_matches('\r').len()..]
    }

    /// The same for the first thing in it.
    fn margin(self) -> &'a str {
        let content = self.content().map_or("", |content| &self.0.text()[content]);
        let blanks = &content[..content.len() - content.trim_ascii_start().len()];
        blanks.rfind('\n').map_or("", |at| &blanks[blanks[..at].trim_end_matches('\r').len()..])
    }
}

impl Element<'_> {
    pub(in crate::formats) fn markup(&self) -> Markup<'_> {
        Markup(&self.span)
    }

    /// Makes a comment of each run of its own text. There is none if it holds CDATA or a processing instruction.
    pub(in crate::formats) fn text_commented_out(&self) -> Option<Vec<Replacement>> {
        let (whole, start, content) = (self.span.whole_text(), self.span.range().start, self.markup().content()?);
        let starts =
            std::iter::once(start + content.start).chain(self.children.iter().map(|child| child.span.range().end));
        let ends = self.children.iter().map(|child| child.span.range().start).chain([start + content.end]);
        let mut replacements = Vec::new();
        for (mut at, end) in starts.zip(ends) {
            while at < end {
                let run = whole[at..end].split('<').next()?;
                let (text, from) = (run.trim(), at + run.len() - run.trim_start().len());
                if !text.is_empty() {
                    let comment = format!("<!-- {} -->", text.replace("--", "- -").replace("--", "- -"));
                    replacements.push(Replacement::new(self.span.to(from..from + text.len()), comment));
                }
                at += run.len();
                if at < end {
                    at += "<!---->".len() + whole[at..end].strip_prefix("<!--")?.find("-->")?;
                }
            }
        }
        Some(replacements)
    }
}
