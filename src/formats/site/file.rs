//! Reads site files, and the local files that they include.

use std::path::{Path, PathBuf};

use super::{Property, Site};
use crate::formats::finding::{Code, Finding, quoted};
use crate::formats::xml::{self, Element};
use crate::formats::{InputError, Source, java};

const MAX_INCLUDE_DEPTH: usize = 16;
const MAX_INCLUDES: usize = 1_000;

impl Site {
    /// Adds the properties of a file, in place of earlier ones that are not final. An `xi:include`
    /// is followed if it names a local file, relative to the name of the source.
    ///
    /// # Errors
    /// If the file, or one that it includes, is not a well-formed `<configuration>` or is past a
    /// limit. The site then stays as it was.
    pub fn read(&mut self, source: &Source) -> Result<(), InputError> {
        let open = Vec::from_iter(Path::new(source.name()).canonicalize());
        let mut reader = Reader { site: self.clone(), open, includes: 0, bytes: 0, nesting: 0 };
        reader.file(source, false)?;
        *self = reader.site;
        Ok(())
    }
}

struct Reader {
    site: Site,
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
                    self.notice(element, Code::UnknownElement, message, "write <property> with <name> and <value>");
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
            if !["name", "value", "final", "description", "source", "tag"].contains(&stray.local_name()) {
                let message = format!("the element {} does not belong in a property", quoted(stray.name));
                self.notice(stray, Code::UnknownElement, message, "write <name> and <value>, in lower case");
            }
        }
        if element.children.iter().filter(|child| child.local_name() == "name").count() > 1 {
            let message = "this property has several names, and Hadoop reads only the last".to_owned();
            self.notice(element, Code::RepeatedElement, message, "give each its own <property>");
        }
        let key = java::trim(field("name").unwrap_or_default());
        // An empty value leaves an earlier one standing.
        let Some(value) = field("value").filter(|value| !value.is_empty() && !key.is_empty()) else { return };
        let shown = child("value").unwrap_or(element);
        if let Some(earlier) = self.site.properties.get(key) {
            let (is_final, is_same_file) = (earlier.is_final, earlier.span.file() == shown.span.file());
            let matters = earlier.value != value && key.starts_with("yarn.");
            let both = format!("{} is also set at {}", quoted(key), earlier.span);
            if matters && is_final {
                self.notice(
                    shown,
                    Code::FinalProperty,
                    format!("{both}, as final, so this value is ignored"),
                    "remove one",
                );
            } else if matters && is_same_file {
                self.notice(shown, Code::RepeatedProperty, format!("{both}, and this later value wins"), "remove one");
            }
            if is_final {
                return;
            }
        }
        let property =
            Property { value: value.to_owned(), span: shown.span.clone(), is_final: field("final") == Some("true") };
        self.site.properties.insert(key.to_owned(), property);
    }

    fn include(&mut self, element: &Element<'_>) -> Result<(), InputError> {
        let href = element.attribute("href").unwrap_or_default();
        let refuse = |fault: &str, remedy: &str| {
            element.span.error(format!("the included file {} {fault}", quoted(href)), remedy)
        };
        let local = local_path(href)
            .ok_or_else(|| refuse("is not on this machine", "save a copy, and include it by its path"))?;
        let path = Path::new(element.span.file()).with_file_name("").join(local);
        let Some(canonical) = path.canonicalize().ok().filter(|path| path.is_file()) else {
            let fallback = element.children.iter().find(|child| child.local_name() == "fallback");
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

    fn notice(&mut self, element: &Element<'_>, code: Code, message: String, fix: &str) {
        self.site.noticed.add(Finding::new(code, message, fix).at(element.span.clone()));
    }
}

/// The path in a plain or `file:` reference, or `None` for one that names a host or another scheme.
pub(crate) fn local_path(reference: &str) -> Option<&Path> {
    let path = reference.strip_prefix("file:").unwrap_or(reference);
    let path = path.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(path);
    let has_scheme = path.split_once(':').is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains(['/', '\\']));
    (!has_scheme && !path.starts_with("//") && !path.starts_with("\\\\")).then(|| Path::new(path))
}
