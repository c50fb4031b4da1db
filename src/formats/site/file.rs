//! Reads site files, and the local files that they include.

use std::path::{Path, PathBuf};

use super::{Property, Site};
use crate::formats::finding::{Code, Finding, nearest, quoted};
use crate::formats::xml::{self, Element};
use crate::formats::{InputError, Source, java};

const FIELDS: [&str; 6] = ["name", "value", "final", "description", "source", "tag"];
const MAX_INCLUDE_DEPTH: usize = 16;
const MAX_INCLUDES: usize = 1_000;

impl Site {
    /// Adds the properties of a file, in place of earlier ones that are not final. An `xi:include`
    /// is followed if it names a local file, relative to the folder in the name of the source.
    /// A saved reply of `/conf` is such a file, in XML or in JSON.
    ///
    /// # Errors
    /// If the file, or one that it includes, is not a well-formed `<configuration>` or is past a
    /// limit. The site then stays as it was.
    pub fn read(&mut self, source: &Source) -> Result<(), InputError> {
        let open = Vec::from_iter(Path::new(source.name()).canonicalize());
        let folder = Path::new(source.name()).with_file_name("");
        let mut reader = Reader { site: self.clone(), folder, open, includes: 0, bytes: 0, nesting: 0 };
        if source.text().trim_start().starts_with('{') {
            reader.site.read_reply(source)?;
        } else {
            reader.file(source, false)?;
        }
        *self = reader.site;
        #[cfg(feature = "scenario")]
        self.files.push(source.clone().into());
        Ok(())
    }

    pub(super) fn assign(&mut self, key: &str, property: Property) {
        let earlier = self.properties.get(key);
        let matters = key.starts_with("yarn.") && earlier.is_none_or(|earlier| earlier.value != property.value);
        let finding = |code, message, remedy| Finding::new(code, message, remedy).about(key).at(property.span.clone());
        if let Some(span) = self.finals.get(key) {
            if matters {
                let message = format!("{} is also set at {span}, as final, so this value is ignored", quoted(key));
                let remedy = "remove this one, or for it to count, the final one";
                self.noticed.add(finding(Code::FinalProperty, message, remedy).by(property.removed()));
            }
            return;
        }
        if let Some(earlier) = earlier.filter(|earlier| matters && earlier.span.file() == property.span.file()) {
            let message = format!("{} is also set at {}, and this later value wins", quoted(key), earlier.span);
            self.noticed.add(finding(Code::RepeatedProperty, message, "remove the earlier one").by(earlier.removed()));
        }
        self.properties.insert(key.to_owned(), property);
    }
}

struct Reader {
    site: Site,
    /// That of the outermost file, where Hadoop looks for includes at every depth.
    folder: PathBuf,
    /// The chain of files that led to the present one.
    open: Vec<PathBuf>,
    includes: usize,
    bytes: usize,
    /// Levels of elements, through all the open files.
    nesting: usize,
}

impl Reader {
    fn file(&mut self, source: &Source, is_included: bool) -> Result<(), InputError> {
        let root = xml::parse(source)?.root.map_err(|finding| finding.to_error())?;
        match root.local_name() {
            "configuration" => self.element(&root),
            "property" if is_included => self.element(&root),
            "allocations" => {
                Err(root.span.error("this is an allocation file, not a site file", "give it as --allocations"))
            }
            name => Err(root
                .span
                .error(format!("the root element is {}", quoted(name)), "a site file needs <configuration>")),
        }
    }

    fn element(&mut self, element: &Element<'_>) -> Result<(), InputError> {
        self.nesting += 1;
        if self.nesting > 128 {
            return Err(element.span.error("there are more than 128 levels of nesting", "use fewer"));
        }
        match element.local_name() {
            "property" => self.property(element),
            "include" => self.include(element)?,
            name => {
                if name != "configuration" {
                    let message = format!("Hadoop ignores the element {} in a site file", quoted(name));
                    let remedy = match element.children.iter().any(|child| child.local_name() == "property") {
                        true => "remove its two tags, and keep what it holds",
                        false => "write <property> with <name> and <value>",
                    };
                    self.notice(element, misspelt(element, &["property"], message, remedy));
                }
                element.children.iter().try_for_each(|child| self.element(child))?;
            }
        }
        self.nesting -= 1;
        Ok(())
    }

    fn property(&mut self, element: &Element<'_>) {
        let child = |name: &str| element.children.iter().rfind(|child| child.local_name() == name);
        let field = |name: &str| child(name).map(|child| child.text.as_str()).or(element.attribute(name));
        for stray in &element.children {
            if !FIELDS.contains(&stray.local_name()) {
                let message = format!("the element {} does not belong in a property", quoted(stray.name));
                self.notice(stray, misspelt(stray, &FIELDS, message, "remove it, or write <name> or <value>"));
            }
        }
        if element.children.iter().filter(|child| child.local_name() == "name").count() > 1 {
            let message = "this property has several names, and Hadoop reads only the last".to_owned();
            self.notice(element, Finding::new(Code::RepeatedElement, message, "give each its own <property>"));
        }
        let key = java::trim(field("name").unwrap_or_default());
        if key.is_empty() {
            return;
        }
        let shown = child("value").unwrap_or(element);
        // As in `Configuration.loadProperty`, an empty element leaves an earlier value standing, and may make it final.
        let text = child("value").map(|value| value.text.as_str()).filter(|text| !text.is_empty());
        if let Some(value) = text.or(element.attribute("value")) {
            let elements =
                child("name").filter(|_| text.is_some()).map(|name| [element.span.clone(), name.span.clone()]);
            self.site.assign(key, Property { value: value.to_owned(), span: shown.span.clone(), elements });
        }
        if field("final") == Some("true") {
            self.site.finals.entry(key.to_owned()).or_insert_with(|| shown.span.clone());
        }
    }

    fn include(&mut self, element: &Element<'_>) -> Result<(), InputError> {
        let href = element.attribute("href").unwrap_or_default();
        let refuse = |fault: &str, remedy: &str| {
            element.span.error(format!("the included file {} {fault}", quoted(href)), remedy)
        };
        let local = local_path(href)
            .ok_or_else(|| refuse("is not on this machine", "save a copy, and include it by its path"))?;
        let fallback = element.children.iter().find(|child| child.local_name() == "fallback");
        let mut path = self.folder.join(local);
        let beside = Path::new(element.span.file()).with_file_name("").join(local);
        if !path.is_file() && beside.is_file() {
            let outcome = if fallback.is_some() { "takes the fallback" } else { "does not start" };
            let message = format!(
                "Hadoop looks for {} in the folder of the site file, not beside this one, and so {outcome}",
                quoted(href)
            );
            let from_folder = beside.strip_prefix(&self.folder).unwrap_or(&beside).display().to_string();
            let finding = Finding::new(Code::MisplacedInclude, message, format!("write href={}", quoted(&from_folder)));
            self.notice(element, finding.by([element.markup().with_attribute("href", &from_folder)]));
            // Where Hadoop stops, the meaning is plain.
            if fallback.is_none() {
                path = beside;
            }
        }
        let Some(canonical) = path.canonicalize().ok().filter(|path| path.is_file()) else {
            let fallback = fallback.ok_or_else(|| refuse("is missing", "put it there, or add <xi:fallback/>"))?;
            return fallback.children.iter().try_for_each(|child| self.element(child));
        };
        if self.open.contains(&canonical) {
            return Err(refuse("includes itself, in a loop", "remove this include"));
        }
        let source = Source::read_xml(&path)?;
        self.includes += 1;
        self.bytes += source.text().len();
        if self.open.len() > MAX_INCLUDE_DEPTH || self.includes > MAX_INCLUDES || self.bytes > xml::MAX_BYTES {
            let limits =
                format!("is past the limits of {MAX_INCLUDES} includes, {MAX_INCLUDE_DEPTH} deep, and 32 MiB in all");
            return Err(refuse(&limits, "include fewer"));
        }
        self.open.push(canonical);
        self.file(&source, true)?;
        self.open.pop();
        Ok(())
    }

    fn notice(&mut self, element: &Element<'_>, finding: Finding) {
        self.site.noticed.add(finding.at(element.span.clone()));
    }
}

/// `otherwise` is the remedy if it is near none of the known names.
fn misspelt(element: &Element<'_>, known: &[&str], message: String, otherwise: &str) -> Finding {
    let (likely, markup) = (nearest(element.local_name(), known.iter().copied()), element.markup());
    let remedy = likely.map_or(otherwise.to_owned(), |likely| format!("write <{likely}>"));
    Finding::new(Code::UnknownElement, message, remedy).by(likely.map(|likely| markup.replaced(markup.named(likely))))
}

/// The path in a plain or `file:` reference, or `None` for one that names a host or another scheme.
pub(crate) fn local_path(reference: &str) -> Option<&Path> {
    let path = reference.strip_prefix("file:").unwrap_or(reference);
    let path = path.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(path);
    let has_scheme = path.split_once(':').is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains(['/', '\\']));
    (!has_scheme && !path.starts_with("//") && !path.starts_with("\\\\")).then(|| Path::new(path))
}
