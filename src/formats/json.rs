//! JSON as Hadoop's tools and people write it: values one after another, comments, trailing
//! commas, quoted numbers, and lists in five shapes. A REST reply in XML is read as its JSON form.
//!
//! A [`Value`] is a slice of the checked text that is taken apart on request. So no tree is
//! built of what a reader skips, and every value knows its line.
//!
//! serde_json checks the syntax and decodes the strings. The rest is ours because a library's tree is too
//! large: on a reply of 52 MB, all of reading peaks at 153 MB, against 486 MB for jsonc-parser's tree alone
//! and 593 MB for serde_json's. Both also refuse `#` comments and the half surrogate pairs that Java writes.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::de::IgnoredAny;

use super::number::{self, excerpt};
use super::xml::reply;
use super::{InputError, Source, foreign};

const MAX_DEPTH: usize = 100;
const MAX_OBJECTS: usize = 3_000_000;
const MAX_KEYS: usize = 10_000;

/// The values of one file, checked to be well formed.
pub(super) struct Document<'a> {
    source: &'a Source,
    /// Strict JSON, each value on the line that it has in the source.
    text: Cow<'a, str>,
}

impl<'a> Document<'a> {
    /// Whether the text starts as a JSON object or array does, or as a reply in XML.
    pub(super) fn is_likely(source: &Source) -> bool {
        let mut rest = source.text().trim_start();
        while let Some(length) = comment_length(rest.as_bytes()) {
            rest = rest[length..].trim_start();
        }
        rest.starts_with('{')
            || rest.strip_prefix('[').is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
            || reply::is_reply(source)
    }

    pub(super) fn parse(source: &'a Source) -> Result<Self, InputError> {
        if source.text().trim().is_empty() {
            return Err(InputError::new(source.name(), "it is empty", "save it again"));
        }
        if reply::is_reply(source) {
            return Ok(Self { source, text: reply::as_json(source)?.into() });
        }
        let text = without_extensions(source)?;
        let values = serde_json::Deserializer::from_str(&text).into_iter::<IgnoredAny>();
        if let Some(fault) = values.filter_map(Result::err).next() {
            if !Self::is_likely(source) {
                return Err(foreign::unrecognised(source, "JSON", "check that this is the right file"));
            }
            let remedy = if fault.is_eof() { "the file is cut short: save it again" } else { "mend the syntax there" };
            let line = text.split('\n').nth(fault.line().saturating_sub(1)).unwrap_or_default();
            let near = excerpt(line[line.floor_char_boundary(fault.column().saturating_sub(30))..].trim());
            let cause = format_args!("this is not valid JSON: {fault}, near `{near}`");
            return Err(InputError::new(source.name(), cause, remedy).at_line(fault.line()));
        }
        Ok(Self { source, text })
    }

    /// The objects at the top, whether they stand one after another or in an array.
    pub(super) fn objects(&self) -> impl Iterator<Item = Result<Object<'_>, InputError>> {
        let top = Value { document: self, key: "an entry", text: &self.text };
        split(&self.text).flat_map(move |text| Value { text, ..top }.list())
    }
}

/// The length of the comment that starts here. One that is never closed is no comment.
fn comment_length(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'/', b'/', ..] | [b'#', ..] => {
            Some(rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len()))
        }
        [b'/', b'*', body @ ..] => body.windows(2).position(|pair| pair == b"*/").map(|end| end + 4),
        _ => None,
    }
}

/// Overwrites with spaces what strict JSON forbids: comments, trailing commas, and commas
/// between the values at the top. This first pass also holds the text to the limits.
fn without_extensions(source: &Source) -> Result<Cow<'_, str>, InputError> {
    let bytes = source.text().as_bytes();
    let mut strict = Cow::Borrowed(bytes);
    let (mut at, mut depth, mut objects, mut last_comma) = (0, 0_usize, 0, None);
    while let Some(&byte) = bytes.get(at) {
        let mut next = at + 1;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => {}
            b'/' | b'#' => {
                // The parser will point at the stray character.
                let Some(length) = comment_length(&bytes[at..]) else { break };
                next = at + length;
                strict.to_mut()[at..next].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            }
            b',' if depth == 0 => strict.to_mut()[at] = b' ',
            b',' => last_comma = Some(at),
            b'}' | b']' => {
                depth = depth.saturating_sub(1);
                if let Some(comma) = last_comma.take() {
                    strict.to_mut()[comma] = b' ';
                }
            }
            b'{' | b'[' if depth == MAX_DEPTH => {
                let cause = format_args!("values are nested more than {MAX_DEPTH} deep");
                return Err(source.error_at(at, cause, "check that this is the right file"));
            }
            b'{' if objects == MAX_OBJECTS => {
                let cause = format_args!("there are more than {MAX_OBJECTS} objects");
                return Err(source.error_at(at, cause, "split the file, or take a shorter period"));
            }
            b'{' | b'[' => (depth, objects, last_comma) = (depth + 1, objects + usize::from(byte == b'{'), None),
            b'"' => {
                while let Some(&inner) = bytes.get(next).filter(|&&inner| inner != b'"') {
                    next += 1 + usize::from(inner == b'\\');
                }
                (next, last_comma) = (next + 1, None);
            }
            _ => last_comma = None,
        }
        at = next;
    }
    match strict {
        Cow::Borrowed(_) => Ok(Cow::Borrowed(source.text())),
        Cow::Owned(bytes) => String::from_utf8(bytes)
            .map(Cow::Owned)
            .map_err(|cause| InputError::new(source.name(), cause, "save it as UTF-8")),
    }
}

/// The keys and values that stand side by side in checked text, up to a closing bracket.
fn split(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        if rest.starts_with([']', '}']) {
            return None;
        }
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let value;
        (value, rest) = rest.split_at_checked(values.byte_offset())?;
        Some(value)
    })
}

/// What a quoted string says, or any other text as it stands.
fn unquoted(text: &str) -> Cow<'_, str> {
    match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        // Java writes halves of surrogate pairs, which no Rust string holds: those stay escaped.
        Some(inner) if inner.contains('\\') => serde_json::from_str(text).map_or(Cow::Borrowed(inner), Cow::Owned),
        inner => Cow::Borrowed(inner.unwrap_or(text)),
    }
}

/// One value, with the key under which it stands.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    document: &'a Document<'a>,
    key: &'a str,
    text: &'a str,
}

impl<'a> Value<'a> {
    /// An error on the line where this value starts.
    pub(super) fn error(self, cause: impl Display, remedy: impl Into<String>) -> InputError {
        let offset = self.text.as_ptr().addr() - self.document.text.as_ptr().addr();
        let line_ends = self.document.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        InputError::new(self.document.source.name(), cause, remedy).at_line(1 + line_ends)
    }

    /// An error that shows this value as the fault.
    pub(super) fn invalid(self, remedy: impl Into<String>) -> InputError {
        let shown = excerpt(self.text).split_whitespace().collect::<Vec<_>>().join(" ");
        self.error(format_args!("{} is {shown}", excerpt(&unquoted(self.key))), remedy)
    }

    pub(super) fn object(self) -> Result<Object<'a>, InputError> {
        let mut parts = split(self.text.strip_prefix('{').ok_or_else(|| self.invalid("give an object, {...}"))?);
        let mut fields = Vec::new();
        while let Some((key, text)) = parts.next().zip(parts.next()) {
            if fields.len() == MAX_KEYS {
                let cause = format_args!("this object has more than {MAX_KEYS} keys");
                return Err(self.error(cause, "check that this is the right file"));
            }
            fields.push((unquoted(key), Value { key, text, ..self }));
        }
        Ok(Object { whole: self, fields })
    }

    /// The entries of a list. This is the one place that knows a list's shapes (YARN-11020):
    /// null, `{}` and `[]` are empty, and anything but an array is a list of one.
    pub(super) fn entries(self) -> impl Iterator<Item = Value<'a>> {
        let is_empty = self.is_null() || self.text.strip_prefix('{').is_some_and(|rest| rest.trim_start() == "}");
        let entries = if is_empty { "" } else { self.text.strip_prefix('[').unwrap_or(self.text) };
        split(entries).map(move |text| Value { text, ..self })
    }

    /// The [entries](Self::entries) of a list of objects.
    pub(super) fn list(self) -> impl Iterator<Item = Result<Object<'a>, InputError>> {
        self.entries().map(Value::object)
    }

    /// A string without its padding, or a number as it is written.
    pub(super) fn text(self) -> Result<Cow<'a, str>, InputError> {
        if self.text.starts_with(['{', '[']) {
            return Err(self.invalid("give one value, not a list or an object"));
        }
        Ok(match unquoted(self.text) {
            Cow::Borrowed(text) => text.trim().into(),
            Cow::Owned(text) => text.trim().to_owned().into(),
        })
    }

    /// A whole number in the range, quoted or not.
    pub(super) fn whole<T: TryFrom<i64>>(self, range: RangeInclusive<i64>) -> Result<T, InputError> {
        number::whole(&self.text()?, range).map_err(|remedy| self.invalid(remedy))
    }

    /// A number from 0 to `most`, quoted or not.
    pub(super) fn real(self, most: f64) -> Result<f64, InputError> {
        let value = number::real(&self.text()?).filter(|value| (0.0..=most).contains(value));
        value.ok_or_else(|| self.invalid(format!("give a number from 0 to {most}")))
    }

    /// What the table pairs with this word, in any letter case.
    pub(super) fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, InputError> {
        let text = self.text()?;
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&text));
        let words = || choices.iter().map(|&(word, _)| word).collect::<Vec<_>>().join(", ");
        found.map(|&(_, choice)| choice).ok_or_else(|| self.invalid(format!("give one of: {}", words())))
    }

    pub(super) fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    fn is_null(self) -> bool {
        self.text == "null" || self.text == "\"\""
    }
}

/// The fields of one object. Keys match in any letter case, and null or `""` counts as absent.
pub(super) struct Object<'a> {
    whole: Value<'a>,
    fields: Vec<(Cow<'a, str>, Value<'a>)>,
}

impl<'a> Object<'a> {
    /// An error on the line where this object starts.
    pub(super) fn error(&self, cause: impl Display, remedy: impl Into<String>) -> InputError {
        self.whole.error(cause, remedy)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|(key, _)| key.as_ref())
    }

    /// Whether the key is there, even with null.
    pub(super) fn has(&self, key: &str) -> bool {
        self.keys().any(|known| known.eq_ignore_ascii_case(key))
    }

    pub(super) fn get(&self, key: &str) -> Result<Option<Value<'a>>, InputError> {
        let mut found =
            self.fields.iter().filter(|(known, _)| known.eq_ignore_ascii_case(key)).map(|&(_, value)| value);
        let Some(first) = found.next() else { return Ok(None) };
        match found.find(|other| other.text != first.text) {
            Some(other) => Err(other.error(format_args!("{key} is given twice, with different values"), "remove one")),
            None => Ok(Some(first).filter(|value| !value.is_null())),
        }
    }

    pub(super) fn require(&self, key: &str) -> Result<Value<'a>, InputError> {
        self.get(key)?.ok_or_else(|| self.error(format_args!("this object has no {key}"), "add it"))
    }

    pub(super) fn text(&self, key: &str) -> Result<Option<String>, InputError> {
        Ok(self.get(key)?.map(Value::text).transpose()?.filter(|text| !text.is_empty()).map(Cow::into_owned))
    }

    pub(super) fn whole<T: TryFrom<i64>>(
        &self,
        key: &str,
        range: RangeInclusive<i64>,
    ) -> Result<Option<T>, InputError> {
        self.get(key)?.map(|value| value.whole(range)).transpose()
    }

    pub(super) fn real(&self, key: &str, most: f64) -> Result<Option<f64>, InputError> {
        self.get(key)?.map(|value| value.real(most)).transpose()
    }

    pub(super) fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>, InputError> {
        self.get(key)?.map(|value| value.choice(choices)).transpose()
    }

    pub(super) fn flag(&self, key: &str) -> Result<Option<bool>, InputError> {
        self.choice(key, &[("true", true), ("false", false)])
    }

    /// The objects of a list that may be absent, or have any shape of [`Value::entries`].
    pub(super) fn list(
        &self,
        key: &str,
    ) -> Result<impl Iterator<Item = Result<Object<'a>, InputError>> + use<'a>, InputError> {
        Ok(self.get(key)?.into_iter().flat_map(Value::list))
    }
}
