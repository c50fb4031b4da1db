//! `resource-profiles.json`: named container sizes.
//!
//! ```
//! use yarn_fair::formats::{Source, profiles};
//! use yarn_fair::{Resources, config::Settings};
//!
//! let file = Source::new("profiles.json", r#"{"default": {"memory-mb": 2048, "vcores": 2}}"#);
//! let profiles = profiles::read(&file, &Settings::default())?;
//! assert_eq!(profiles.resolve(Some("default"), &Resources::new(0, 4)), Ok(Resources::new(2_048, 4)));
//! # Ok::<(), yarn_fair::formats::InputError>(())
//! ```

use serde_json::{Map, Value};

use super::finding::quoted;
use super::{InputError, Source, units};
use crate::config::{Profiles, Settings};
use crate::model::Resources;

const MAX_BYTES: usize = 1 << 20;
const EXAMPLE: &str = r#"write {"default": {"memory-mb": 2048, "vcores": 2}}"#;

/// Reads the profiles. As in Hadoop, an entry that is not an object is a comment.
///
/// # Errors
/// If Hadoop would refuse the file, or it holds more than 1 MiB. Also for a unit on memory or
/// vcores that would change the amount, which Hadoop drops so that `2Gi` means 2 MB.
pub fn read(source: &Source, settings: &Settings) -> Result<Profiles, InputError> {
    if source.text().len() > MAX_BYTES {
        return Err(InputError::new(source.name(), "it holds more than 1 MiB", "give a file of resource profiles"));
    }
    let entries: Map<String, Value> = serde_json::from_str(source.text()).map_err(|cause| {
        let words: String = cause.to_string().chars().take(200).collect();
        InputError::new(source.name(), format_args!("this is not a JSON object: {words}"), EXAMPLE)
            .at_line(cause.line())
    })?;
    let mut sizes = Vec::new();
    for (name, fields) in entries.iter().filter_map(|(name, entry)| Some((name, entry.as_object()?))) {
        let size = size(name, fields, settings).map_err(|(fault, remedy)| {
            let offset = source.text().find(&format!("\"{name}\"")).unwrap_or(0);
            source.error_at(offset, format_args!("in the profile {}, {fault}", quoted(name)), remedy)
        })?;
        sizes.push((name.clone(), size));
    }
    Profiles::new(settings, sizes).map_err(|cause| InputError::new(source.name(), cause, EXAMPLE))
}

fn size(name: &str, fields: &Map<String, Value>, settings: &Settings) -> Result<Resources, (String, &'static str)> {
    if matches!(name, "minimum" | "maximum") {
        return Err(("the name is kept for the allocation limit".to_owned(), "rename or remove it"));
    }
    if let Some(missing) = settings.resource_names().take(2).find(|&name| !fields.contains_key(name)) {
        return Err((format!("{missing} is missing"), EXAMPLE));
    }
    let mut size = Resources::ZERO;
    for (resource, value) in fields {
        let undeclared = || {
            (
                format!("{} is not a resource type", quoted(resource)),
                "declare it in resource-types.xml, and give that with --site",
            )
        };
        let index = settings.resource_index(resource).ok_or_else(undeclared)?;
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        let malformed = |fault: String| (fault, "write a whole number, with or without a unit such as Gi");
        let amount = units::amount_in(&text, &settings.resource_types[index].units).map_err(malformed)?;
        let (bare, _) = units::split(&text).map_err(malformed)?;
        if index <= Resources::VCORES && amount != bare {
            let fault = format!("Hadoop drops the unit of {} and reads {bare} {resource}, not {amount}", quoted(&text));
            return Err((fault, "write the number that you mean, with no unit"));
        }
        size.set(index, amount);
    }
    Ok(size)
}
