//! The `containerLogsInfo` listing of a history server or NodeManager.

use super::{check_room, for_each_entry};
use crate::formats::json::{Document, Object};
use crate::formats::kind::Kind;
use crate::formats::{InputError, Source};

const MAX_CONTAINERS: u64 = 1_000_000;
const MAX_FILES: u64 = 10_000;

/// The logs of one container.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ContainerLogs {
    pub(crate) container_id: String,
    /// Host and port.
    pub(crate) node_id: String,
    /// `LOCAL` or `AGGREGATED`.
    pub(crate) aggregation: String,
    pub(crate) files: Vec<LogFile>,
}

impl ContainerLogs {
    /// `application_17_0042` for `container_e02_17_0042_01_000001`, whose epoch may be missing.
    /// An id of another form stands for itself.
    pub(crate) fn application_id(&self) -> String {
        match self.container_id.split('_').collect::<Vec<_>>()[..] {
            ["container", .., cluster, number, _attempt, _sequence] => format!("application_{cluster}_{number}"),
            _ => self.container_id.clone(),
        }
    }
}

/// One log file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LogFile {
    pub(crate) name: String,
    pub(crate) bytes: Option<u64>,
    /// As the server wrote it.
    pub(crate) modified: String,
}

/// The containers of one or more listings, in the file's order.
pub(crate) fn read_container_logs(source: &Source) -> Result<Vec<ContainerLogs>, InputError> {
    let mut containers = Vec::new();
    let keys = ("containerLogsInfoes", "containerLogsInfo");
    for_each_entry(&Document::parse(source)?, Kind::Logs, keys, |entry| {
        check_room(&containers, MAX_CONTAINERS, entry, "containers")?;
        containers.push(container(entry)?);
        Ok(())
    })?;
    Ok(containers)
}

fn container(entry: &Object) -> Result<ContainerLogs, InputError> {
    let mut files = Vec::new();
    for file in entry.list("containerLogInfo")? {
        let file = file?;
        check_room(&files, MAX_FILES, &file, "logs of one container")?;
        files.push(LogFile {
            name: file.require("fileName")?.text()?.into_owned(),
            bytes: file.whole("fileSize", 0..=i64::MAX)?,
            modified: file.text("lastModifiedTime")?.unwrap_or_default(),
        });
    }
    Ok(ContainerLogs {
        container_id: entry.require("containerId")?.text()?.into_owned(),
        node_id: entry.text("nodeId")?.unwrap_or_default(),
        aggregation: entry.text("logAggregationType")?.unwrap_or_default(),
        files,
    })
}
