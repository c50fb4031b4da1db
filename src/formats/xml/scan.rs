//! One pass ahead of the parser, which recurses and has no limits of its own. It also hides
//! namespace prefixes, since Hadoop does not ask that they be declared. No offset changes.

use std::ops::Range;

use crate::formats::InputError;
use crate::formats::span::Span;

const MAX_DEPTH: usize = 128;
const MAX_ATTRIBUTES: usize = 64;
/// Elements, attributes, comments and the like, taken together.
const MAX_ITEMS: usize = 1_000_000;

pub(super) struct Scan<'a> {
    file: &'a Span,
    pub(super) masked: Vec<u8>,
    pub(super) doctype: Option<Span>,
    pub(super) late_declaration: Option<Span>,
    pub(super) entities: Option<Span>,
}

impl<'a> Scan<'a> {
    pub(super) fn of(text: &str, file: &'a Span) -> Result<Self, InputError> {
        let mut scan =
            Self { file, masked: text.as_bytes().to_vec(), doctype: None, late_declaration: None, entities: None };
        scan.run(text)?;
        Ok(scan)
    }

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
                // The parser passes `<?xmlversion="1.0"?>`, with no space after the name. It refuses `< `.
                if text[start..at].split_ascii_whitespace().next().is_some_and(|name| name.contains(['=', '"', '\''])) {
                    self.masked[start + 1] = b' ';
                    return Ok(());
                }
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

    fn blank(&mut self, range: Range<usize>) -> Span {
        self.masked[range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        self.file.to(range)
    }
}
