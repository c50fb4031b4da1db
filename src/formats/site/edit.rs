//! Writes the properties of a site back as files.

use std::collections::BTreeSet;
use std::path::Path;

use super::Site;
use super::resources::node_keys;
use crate::config::Settings;
use crate::formats::replacement::applied;
use crate::formats::xml::markup::tagged;
use crate::formats::xml::{self, Element};
use crate::formats::{InputError, Replacement, Source, java};
use crate::model::Resources;

impl Site {
    /// The first file that was read whose name is wanted.
    pub(crate) fn file(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&Source> {
        let has_name = |source: &&Source| {
            Path::new(source.name()).file_name().is_some_and(|name| is_wanted(&name.to_string_lossy()))
        };
        self.files.iter().map(|source| &**source).find(has_name)
    }

    /// The properties of a file as a plain list, unless it is one. With includes it could not stand in another folder.
    pub(crate) fn flattened(file: &Source) -> Result<Option<Source>, InputError> {
        if xml::parse(file).is_ok_and(|parsed| parsed.root.is_ok_and(|root| is_plain(&root))) {
            return Ok(None);
        }
        let mut own = Self::default();
        own.read(file)?;
        let keys: BTreeSet<&String> = own.properties.keys().chain(own.finals.keys()).collect();
        let lines: String = keys.into_iter().map(|key| format!("  {}\n", own.markup_of(key))).collect();
        Ok(Some(Source::new(
            file.name(),
            format!("<?xml version=\"1.0\"?>\n<configuration>\n{lines}</configuration>\n"),
        )))
    }

    fn markup_of(&self, key: &str) -> String {
        let value = self.properties.get(key).map(|property| tagged("value", &property.value)).unwrap_or_default();
        let is_final = if self.finals.contains_key(key) { "<final>true</final>" } else { "" };
        format!("<property>{}{value}{is_final}</property>", tagged("name", key))
    }

    /// Sets the properties from which [`node_size`](Self::node_size) comes. SLS's own would come before a NodeManager's.
    pub(crate) fn set_node_size(&mut self, size: &Resources, settings: &Settings) {
        for (index, name) in settings.resource_names().enumerate() {
            let [simulated, plain, typed] = node_keys(index, name);
            let others = [simulated, typed].into_iter().filter(|key| self.get(key).is_some());
            others
                .chain([plain])
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|key| self.set(key, size.get(index).to_string()));
        }
    }

    /// Edits the files, which are read in this order, until they give its properties. The new ones go in `main`.
    pub(crate) fn write_to(&self, files: &mut [Source], main: usize) -> Result<(), InputError> {
        let mut written = Site::default();
        files.iter().try_for_each(|file| written.read(file))?;
        for (key, property) in &self.properties {
            let value = &property.value;
            match written.properties.get(key) {
                Some(earlier) if earlier.value == *value => {}
                Some(_) => files.iter_mut().try_for_each(|file| set(file, key, value, None))?,
                None => set(&mut files[main], key, value, Some(self.markup_of(key)))?,
            }
        }
        Ok(())
    }
}

/// Whether it is a list of properties, each with its value in an element.
fn is_plain(root: &Element<'_>) -> bool {
    let is_property = |child: &Element<'_>| child.name == "property" && child.attribute("value").is_none();
    root.name == "configuration" && root.children.iter().all(is_property)
}

/// `new` is added if the file has no value for the key.
fn set(file: &mut Source, key: &str, value: &str, new: Option<String>) -> Result<(), InputError> {
    let root = xml::parse(file)?.root.map_err(|finding| finding.to_error())?;
    let has_key = |property: &&Element<'_>| {
        let name = property.children.iter().rfind(|field| field.name == "name").map(|name| name.text.as_str());
        name.or(property.attribute("name")).map(java::trim) == Some(key)
    };
    let values = root.children.iter().filter(has_key).flat_map(|property| &property.children);
    let values = values.filter(|field| field.name == "value");
    let mut replacements: Vec<Replacement> = values.map(|old| old.markup().with_value(value)).collect();
    if replacements.is_empty() {
        replacements.extend(new.map(|property| root.markup().appended(&property)));
    }
    if let Some(edited) = applied(file, &replacements) {
        *file = edited;
    }
    Ok(())
}
