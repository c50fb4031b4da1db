//! Hadoop's property files: `yarn-site.xml`, `resource-types.xml` and their kin.
//!
//! ```
//! use yarn_fair::formats::site::Site;
//!
//! let mut site = Site::default();
//! site.set("step", "512");
//! site.set("yarn.scheduler.increment-allocation-mb", "${step}");
//! assert_eq!(site.settings()?.resource_types[0].increment, 512);
//! # Ok::<(), yarn_fair::formats::InputError>(())
//! ```

mod allocation_file;
mod audit;
mod defaults;
#[cfg(feature = "scenario")]
mod edit;
mod file;
mod keys;
#[cfg(feature = "scenario")]
mod nodes;
mod release;
mod reply;
mod resources;
mod settings;

#[cfg(feature = "scenario")]
pub(crate) use {allocation_file::ALLOCATION_FILE, file::local_path, keys::SCHEDULER};

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::finding::{Findings, quoted};
use super::span::Span;
use super::xml::markup::Markup;
use super::{InputError, Replacement, java};
use crate::config::Release;

/// How the keys that describe the queues of the Capacity Scheduler start.
pub(super) const CAPACITY_QUEUES: &str = "yarn.scheduler.capacity.root.";
/// As in Hadoop, so that variables that name each other come to an end.
const MAX_SUBSTITUTIONS: usize = 20;
const MAX_EXPANDED_BYTES: usize = 1 << 16;

#[derive(Clone, Debug)]
struct Property {
    value: String,
    span: Span,
    /// `<property>` and the `<name>` in it, if it is written so. `span` is then its `<value>`.
    elements: Option<[Span; 2]>,
}

impl Property {
    fn removed(&self) -> Option<Replacement> {
        self.elements.as_ref().map(|[whole, _]| Markup(whole).removed())
    }

    fn renamed(&self, key: &str) -> Option<Replacement> {
        self.elements.as_ref().map(|[_, name]| Markup(name).with_text(key))
    }

    fn with_value(&self, value: &str) -> Option<Replacement> {
        self.elements.as_ref().map(|_| Markup(&self.span).with_text(value))
    }
}

/// The properties of any number of site files, each with the span that it came from.
#[derive(Clone, Debug, Default)]
pub struct Site {
    properties: BTreeMap<String, Property>,
    /// The keys that later files cannot change, each with where it was made final. It need have no value.
    finals: BTreeMap<String, Span>,
    /// The files that were read, in order, without those that they include.
    #[cfg(feature = "scenario")]
    files: Vec<std::sync::Arc<super::Source>>,
    /// What was noticed while reading files.
    noticed: Findings,
    release: Release,
    /// The configuration folder, which is on Hadoop's class path, if it is known.
    pub(crate) folder: Option<PathBuf>,
}

impl Site {
    /// These keys and values. Of two values for a key, the later wins.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut site = Self::default();
        pairs.into_iter().for_each(|(key, value)| site.set(key, value));
        site
    }

    /// Reads the properties as this release of Hadoop does, to which those of later ones are not set.
    pub fn set_release(&mut self, release: Release) {
        self.release = release;
    }

    /// Sets a property, even one that a file marked final.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<String>) {
        self.set_from("site", key.into().as_str(), value.into());
    }

    pub(crate) fn set_from(&mut self, origin: &str, key: &str, value: String) {
        let span = Span::flag(origin, format!("{key}={value}"));
        self.finals.remove(java::trim(key));
        self.properties.insert(java::trim(key).to_owned(), Property { value, span, elements: None });
    }

    /// The value, trimmed and with each `${key}` expanded. An empty one counts as not set.
    ///
    /// A variable for one of Hadoop's allocation limits, node sizes or heartbeat intervals has Hadoop's
    /// default unless it is set. The environment is never read: `${env.NAME:-fallback}` gives the
    /// fallback, and a variable with no value stays as written.
    pub fn get(&self, key: &str) -> Option<String> {
        let mut value = self.properties.get(key).filter(|_| self.lacks(key).is_none())?.value.clone();
        for _ in 0..MAX_SUBSTITUTIONS {
            let Some((start, name)) = first_variable(&value) else { break };
            let with_fallback = name.split_once('-').filter(|_| name.starts_with("env."));
            let (key, fallback) =
                with_fallback.map_or((name, None), |(key, fallback)| (key.trim_end_matches(':'), Some(fallback)));
            let given = self.properties.get(key).map(|found| found.value.as_str());
            let Some(replacement) = given.or(fallback).or_else(|| defaults::value_of(key)) else { break };
            if value.len() + replacement.len() > MAX_EXPANDED_BYTES {
                break;
            }
            value = [&value[..start], replacement, &value[start + name.len() + "${}".len()..]].concat();
        }
        Some(java::trim(&value).to_owned()).filter(|value| !value.is_empty())
    }

    /// An error that names the key, its value and where it was set.
    pub(crate) fn error(&self, key: &str, fault: impl std::fmt::Display, remedy: &str) -> InputError {
        let value = self.get(key).unwrap_or_default();
        let cause = format!("{key} is {}: {fault}", quoted(&value));
        let remedy = match first_variable(&value) {
            Some((_, name)) => {
                format!("give the variable {} a plain value, in a site file or with --set", quoted(name))
            }
            None => remedy.to_owned(),
        };
        match self.properties.get(key) {
            Some(property) => property.span.error(cause, remedy),
            None => InputError::new("site", cause, remedy),
        }
    }

    fn parsed<T>(&self, key: &str, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, InputError> {
        let refusal =
            || self.error(key, format_args!("this is not {wanted}"), "write it in digits, with no unit or comma");
        self.get(key).map(|text| parse(&text).ok_or_else(refusal)).transpose()
    }

    pub(crate) fn long(&self, key: &str) -> Result<Option<i64>, InputError> {
        self.parsed(key, "a whole number of 64 bits", java::long)
    }

    fn int(&self, key: &str) -> Result<Option<i32>, InputError> {
        self.parsed(key, "a whole number of 32 bits", |text| java::long(text)?.try_into().ok())
    }

    fn float(&self, key: &str) -> Result<Option<f32>, InputError> {
        self.parsed(key, "a finite number", |text| java::float(text).filter(|value: &f32| value.is_finite()))
    }

    /// As in Hadoop, anything but `true` or `false` counts as not set.
    pub(crate) fn boolean(&self, key: &str) -> Option<bool> {
        java::boolean(&self.get(key)?)
    }

    /// The keys that start with `prefix`, each with the rest of it.
    fn keys_under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.properties
            .range(prefix.to_owned()..)
            .map_while(move |(key, _)| Some((key.as_str(), key.strip_prefix(prefix)?)))
    }
}

/// The offset and name of the first innermost `${name}`.
fn first_variable(text: &str) -> Option<(usize, &str)> {
    text.match_indices("${").find_map(|(start, _)| {
        let rest = &text[start + 2..];
        let end = rest.find(['}', '$', ' '])?;
        (end > 0 && rest[end..].starts_with('}')).then(|| (start, &rest[..end]))
    })
}
