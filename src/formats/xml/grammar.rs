//! The rules of XML that quick-xml leaves to its caller. Hadoop refuses a file that breaks one.

use encoding_rs::Encoding;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesDecl, Event};

/// What is wrong with an event whose text is `raw`, and at which byte of it.
pub(super) fn fault(event: &Event<'_>, raw: &str) -> Option<(usize, &'static str)> {
    if let Some(at) = raw.find(|character| !is_character(character)) {
        return Some((at, "there is a control character"));
    }
    match event {
        Event::Start(tag) | Event::Empty(tag) if !is_name(tag.name().as_ref()) => Some((0, "the name is not valid")),
        Event::Start(_) | Event::Empty(_) | Event::Decl(_) => fault_in_tag(raw),
        Event::PI(instruction)
            if !is_name(instruction.target()) || instruction.target().eq_ignore_ascii_case("xml") =>
        {
            Some((0, "the name after `<?` is not valid"))
        }
        Event::DocType(_) if !raw.starts_with("<!DOCTYPE") => Some((0, "DOCTYPE is not in capitals")),
        Event::Text(_) => raw.find("]]>").map(|at| (at, "`]]>` ends no CDATA section")),
        _ => None,
    }
}

fn fault_in_tag(raw: &str) -> Option<(usize, &'static str)> {
    let (mut quote, mut follows_value) = (None, false);
    for (at, byte) in raw.bytes().enumerate().skip(1) {
        if byte == b'<' {
            return Some((at, "there is a `<` inside a tag"));
        }
        if follows_value && !b" \t\r\n/?>".contains(&byte) {
            return Some((at, "a space must follow the value of an attribute"));
        }
        follows_value = quote == Some(byte);
        quote = if follows_value { None } else { quote.or(b"\"'".contains(&byte).then_some(byte)) };
    }
    None
}

/// Whether it has a version, then perhaps an encoding, then perhaps `standalone`, all with known values.
pub(super) fn is_declaration(declaration: &BytesDecl<'_>) -> bool {
    let mut order = ["version", "encoding", "standalone"].into_iter();
    let is_known = |name: &str, value: &str| match name {
        "encoding" => is_name(value) && Encoding::for_label(value.as_bytes()).is_some(),
        "standalone" => matches!(value, "yes" | "no"),
        _ => true,
    };
    declaration.xml_version().is_ok()
        && Attributes::new(declaration, "xml".len()).all(|found| {
            found.is_ok_and(|found| order.any(|name| name == found.key.as_ref() && is_known(name, &found.value)))
        })
}

pub(super) fn is_character(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

pub(super) fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || "_:".contains(first))
        && name.chars().all(|each| each.is_alphanumeric() || "_:-.\u{b7}".contains(each))
}
