//! Writes the properties of a site back as files.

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
    /// The file of this name that a property in force came from, if it can stand alone in another folder.
    pub(crate) fn file(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&Source> {
        let sources = self.properties.values().filter(|property| property.span.line().is_some());
        let mut sources: Vec<&Source> = sources.map(|property| property.span.source()).collect();
        sources.sort_by_key(|source| source.name());
        sources.dedup_by_key(|source| source.name());
        sources.into_iter().find(|source| {
            let name = Path::new(source.name()).file_name().and_then(|name| name.to_str());
            let root = || xml::parse(source).ok()?.root.ok();
            name.is_some_and(&is_wanted) && root().is_some_and(|root| is_plain(&root))
        })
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
                Some(_) => files.iter_mut().try_for_each(|file| set(file, key, value, false))?,
                None => set(&mut files[main], key, value, true)?,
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

fn set(file: &mut Source, key: &str, value: &str, may_add: bool) -> Result<(), InputError> {
    let root = xml::parse(file)?.root.map_err(|finding| finding.to_error())?;
    let has_key = |property: &&Element<'_>| {
        let name = property.children.iter().rfind(|field| field.name == "name").map(|name| name.text.as_str());
        name.or(property.attribute("name")).map(java::trim) == Some(key)
    };
    let values = root.children.iter().filter(has_key).flat_map(|property| &property.children);
    let values = values.filter(|field| field.name == "value");
    let mut replacements: Vec<Replacement> = values.map(|old| old.markup().with_value(value)).collect();
    if replacements.is_empty() && may_add {
        let property = format!("<property>{}{}</property>", tagged("name", key), tagged("value", value));
        replacements.push(root.markup().appended(&property));
    }
    if let Some(edited) = applied(file, &replacements) {
        *file = edited;
    }
    Ok(())
}
