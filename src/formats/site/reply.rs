//! The JSON form of a daemon's `/conf` reply. Its XML form is a site file like any other.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Property, Site};
use crate::formats::span::Span;
use crate::formats::{InputError, Source, java, xml};

const FETCH: &str = "save it with curl -L -H 'Accept: application/json' -o conf.json http://RESOURCEMANAGER:8088/conf";

/// What `Configuration.dumpConfiguration` writes: all the properties, or the one that `?name=` asked for.
#[derive(Deserialize)]
struct Reply<'a> {
    #[serde(borrow)]
    properties: Option<Vec<Entry<'a>>>,
    property: Option<Entry<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a property, with its key and value")]
struct Entry<'a> {
    key: String,
    /// As written, which tells where it stands.
    #[serde(borrow)]
    value: Option<&'a RawValue>,
    #[serde(default)]
    is_final: bool,
}

impl Site {
    pub(super) fn read_reply(&mut self, source: &Source) -> Result<(), InputError> {
        let text = source.text();
        if text.len() > xml::MAX_BYTES {
            return Err(InputError::new(source.name(), "it holds more than 32 MiB", FETCH));
        }
        let file = Span::file_of(source);
        let reply: Reply = serde_json::from_str(text).map_err(|cause| {
            let words: String = cause.to_string().chars().take(200).collect();
            let fault = if cause.is_eof() { "this JSON is cut short" } else { "this is not a reply of /conf" };
            InputError::new(source.name(), format_args!("{fault}: {words}"), FETCH).at_line(cause.line())
        })?;
        if reply.properties.is_none() && reply.property.is_none() {
            return Err(file.error("this JSON has no \"properties\", so it is not a reply of /conf", FETCH));
        }
        for Entry { key, value, is_final } in reply.properties.into_iter().flatten().chain(reply.property) {
            let Some(written) = value.map(RawValue::get) else { continue };
            let start = written.as_ptr().addr() - text.as_ptr().addr();
            let span = file.to(start..start + written.len());
            if written.starts_with(['{', '[']) {
                return Err(span.error("this value is a list or an object", "give one value, in quotes"));
            }
            // A number or a switch that has lost its quotes stands as it is.
            let value = serde_json::from_str(written).unwrap_or_else(|_| written.to_owned());
            self.assign(java::trim(&key), Property { value, span: span.clone(), elements: None });
            if is_final {
                self.finals.entry(java::trim(&key).to_owned()).or_insert(span);
            }
        }
        Ok(())
    }
}
