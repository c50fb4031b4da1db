//! The XML form of a REST reply, rewritten as its JSON form, so that one reader serves both.
//!
//! An element becomes a key, a run of elements of one name a list, and an attribute a key too. Each
//! stays on its line. No tree is built, since a reply may be far larger than a configuration file.

use std::fmt::Display;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::formats::number::excerpt;
use crate::formats::{InputError, Source};

/// The root elements of the replies that are read, or named when they are given by mistake.
const ROOTS: [&str; 9] = [
    "apps",
    "app",
    "nodes",
    "node",
    "scheduler",
    "clusterMetrics",
    "containerLogsInfoes",
    "containerLogsInfo",
    "RemoteException",
];
/// Each level may become a list and an object, and JSON has twice as many.
const MAX_DEPTH: usize = 49;

/// Whether the text starts as a reply in XML does.
pub(in crate::formats) fn is_reply(source: &Source) -> bool {
    let text = source.text().trim_start();
    let mut reader = Reader::from_str(text);
    while text.starts_with('<') {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return ROOTS.contains(&tag.local_name().as_ref()),
            Ok(Event::Decl(_) | Event::Comment(_) | Event::PI(_) | Event::Text(_)) => {}
            _ => break,
        }
    }
    false
}

/// One JSON object for each of the replies, which may stand one after another.
pub(in crate::formats) fn as_json(source: &Source) -> Result<String, InputError> {
    let text = source.text();
    let mut reader = Reader::from_str(text);
    let mut writer = Writer::default();
    let mut line_ends = 0;
    let refuse = |at: u64, cause: &dyn Display, remedy: &str| {
        source.error_at(
            at as usize,
            format_args!("this is not well-formed XML: {}", excerpt(&cause.to_string())),
            remedy,
        )
    };
    loop {
        let start = reader.buffer_position();
        let mend = |cause: &dyn Display| refuse(start, cause, "mend the markup here or just before");
        let event = match reader.read_event() {
            Ok(Event::Eof) if writer.open.is_empty() => return Ok(writer.json),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => {
                return Err(refuse(start, &"it ends within an element", "the file is cut short: save it again"));
            }
            event => event.map_err(|error| mend(&error))?,
        };
        let raw = text.get(start as usize..reader.buffer_position() as usize).unwrap_or_default();
        match &event {
            Event::Start(_) | Event::Empty(_) if writer.open.len() == MAX_DEPTH => {
                return Err(mend(&format_args!("elements are nested more than {MAX_DEPTH} deep")));
            }
            Event::Start(tag) | Event::Empty(tag) => {
                writer.start(tag, std::mem::take(&mut line_ends)).map_err(|error| mend(&error))?;
                if matches!(event, Event::Empty(_)) {
                    writer.end();
                }
            }
            Event::End(_) => writer.end(),
            Event::Text(_)
                if writer.open.is_empty() && raw.chars().all(|each| each.is_whitespace() || each == '\u{feff}') => {}
            Event::Text(_) | Event::GeneralRef(_) | Event::CData(_) if writer.open.is_empty() => {
                return Err(mend(&format_args!("`{}` stands outside a reply", raw.trim())));
            }
            Event::Text(text) => writer.text.push_str(&text.xml10_content()),
            Event::CData(section) => writer.text.push_str(&section.xml10_content()),
            Event::GeneralRef(_) => {
                let character = unescape(raw).map_err(|_| mend(&format_args!("`{raw}` stands for no character")))?;
                writer.text.push_str(&character);
            }
            _ => {}
        }
        line_ends += raw.bytes().filter(|&byte| byte == b'\n').count();
    }
}

#[derive(Default)]
struct Writer {
    json: String,
    open: Vec<Open>,
    /// That of the innermost open element. It counts only if the element has no children.
    text: String,
}

/// An element whose end has not come.
#[derive(Default)]
struct Open {
    /// As JSON, each with a comma after it.
    attributes: String,
    last_child: Option<Run>,
}

/// Neighbouring elements of one name.
struct Run {
    name: String,
    /// Where the JSON has a space before the first value, which becomes `[` if a second comes.
    bracket: usize,
    is_list: bool,
}

impl Writer {
    /// `line_ends` have passed since the start of the element before.
    fn start(&mut self, tag: &BytesStart<'_>, line_ends: usize) -> Result<(), quick_xml::Error> {
        let (name, json) = (tag.local_name(), &mut self.json);
        let name: &str = name.as_ref();
        let mut is_repeated = false;
        match self.open.last_mut() {
            None => {}
            Some(Open { attributes, last_child: None }) => json.extend(["{", attributes]),
            Some(Open { last_child: Some(run), .. }) if run.name == name => {
                json.replace_range(run.bracket..=run.bracket, "[");
                json.push(',');
                (run.is_list, is_repeated) = (true, true);
            }
            Some(Open { last_child: Some(run), .. }) => json.push_str(if run.is_list { "]," } else { "," }),
        }
        json.extend(std::iter::repeat_n('\n', line_ends));
        if !is_repeated {
            json.extend([if self.open.is_empty() { "{" } else { "" }, &quoted(name), ": "]);
            if let Some(parent) = self.open.last_mut() {
                parent.last_child = Some(Run { name: name.to_owned(), bracket: json.len() - 1, is_list: false });
            }
        }
        let mut element = Open::default();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let key = attribute.key.local_name();
            if attribute.key.as_namespace_binding().is_none() && key.as_ref() != "nil" {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
                element.attributes.extend([&quoted(key.as_ref()), ":", &quoted(&value), ","]);
            }
        }
        self.open.push(element);
        self.text.clear();
        Ok(())
    }

    fn end(&mut self) {
        let Some(Open { attributes, last_child }) = self.open.pop() else { return };
        let text = self.text.trim();
        match (last_child, attributes.strip_suffix(',')) {
            (Some(run), _) => self.json.push_str(if run.is_list { "]}" } else { "}" }),
            (None, Some(attributes)) if text.is_empty() => self.json.extend(["{", attributes, "}"]),
            (None, _) => self.json.push_str(&quoted(text)),
        }
        if self.open.is_empty() {
            self.json.push('}');
        }
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
