//! Whether Hadoop finds the allocation file, as in `AllocationFileLoaderService.getAllocationFile`.

use std::path::Path;

use super::file::local_path;
use super::{Site, first_variable};
use crate::formats::finding::{Code, Finding, quoted};

pub(crate) const ALLOCATION_FILE: &str = "yarn.scheduler.fair.allocation.file";
const SCHEMES: [&str; 4] = ["hdfs", "file", "s3a", "viewfs"];
const NO_QUEUES: &str = "so Hadoop finds no allocation file, and runs with no declared queue";
const NO_START: &str = "so Hadoop finds no allocation file, and does not start";

impl Site {
    /// Only what is wrong on any machine is found, since an absolute path may well be there on the cluster's.
    pub(super) fn missing_allocation_file(&self) -> Option<Finding> {
        let (named, property) = (self.get(ALLOCATION_FILE)?, self.properties.get(ALLOCATION_FILE)?);
        let scheme = named
            .split_once(':')
            .map(|(scheme, _)| scheme)
            .filter(|scheme| scheme.len() > 1 && !scheme.contains(['/', '$']));
        let path = without_variables_of_the_daemon(&named);
        let is_absolute = path.starts_with('/') || scheme.is_some() || path.get(1..2) == Some(":");
        let outcome = if is_absolute { NO_START } else { NO_QUEUES };
        let name = named.rsplit(['/', '\\']).next().unwrap_or_default();
        let is_missing = |folder: &Path| local_path(&named).is_some_and(|path| !folder.join(path).is_file());
        let (fault, meant) = if scheme.is_some_and(|scheme| !SCHEMES.contains(&scheme.to_lowercase().as_str())) {
            (format!("and only {} are read, {NO_START}", SCHEMES.join(", ")), name)
        } else if is_placeholder(&path) {
            (format!("in which nothing is filled in, {outcome}"), name)
        } else if !is_absolute && name != named && self.folder.as_deref().is_some_and(is_missing) {
            (format!("which is sought from the configuration folder and is not there, {outcome}"), name)
        } else if property.value.trim() != property.value {
            let outcome = if property.value.starts_with(char::is_whitespace) { NO_QUEUES } else { outcome };
            (format!("with blanks around it that are not trimmed, {outcome}"), property.value.trim())
        } else {
            return None;
        };
        let finding = |remedy| {
            Finding::new(
                Code::AllocationFileNotFound,
                format!("{ALLOCATION_FILE} is {}, {fault}", quoted(&named)),
                remedy,
            )
        };
        let finding = match meant {
            _ if meant != name => finding("remove the blanks".to_owned()).by(property.with_value(meant)),
            _ if name.is_empty() || is_placeholder(name) => finding("write the file's absolute path".to_owned()),
            _ => finding(format!(
                "write {}, which is sought in the configuration folder, or its absolute path",
                quoted(name)
            ))
            .by(property.with_value(name)),
        };
        Some(finding.at(property.span.clone()))
    }
}

/// What a shell or a template would have filled in.
fn is_placeholder(path: &str) -> bool {
    path.contains(['$', '{', '}', '<', '>']) || path.starts_with(['~', '@', '%'])
}

/// `${env.NAME}` and system properties, such as `${yarn.home.dir}`, have values that only the daemon knows.
fn without_variables_of_the_daemon(path: &str) -> String {
    let mut path = path.to_owned();
    while let Some((start, name)) = first_variable(&path).filter(|(_, name)| name.contains('.')) {
        path.replace_range(start..start + name.len() + "${}".len(), "/");
    }
    path
}
