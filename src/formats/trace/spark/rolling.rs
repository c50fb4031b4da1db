//! The files of rolling event logs: `eventlog_v2_APP/events_N_APP`, beside an empty `appstatus_APP`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// By folder and application, the files by their numbers. So `events_10` follows `events_9`.
#[derive(Default)]
pub(in crate::formats::trace) struct Rolled(BTreeMap<PathBuf, BTreeMap<u64, PathBuf>>);

impl Rolled {
    /// Keeps the file if it is part of a rolling log, and returns whether it is.
    pub(in crate::formats::trace) fn take(&mut self, file: &Path) -> bool {
        let name = name_of(file);
        let is_in_folder = file.parent().is_some_and(is_rolling_folder);
        let is_ours = |application: &str| is_in_folder || application.starts_with("application_");
        let parts = name.strip_prefix("events_").and_then(|rest| rest.split_once('_'));
        let Some((number, rest)) = parts.and_then(|(number, rest)| Some((number.parse().ok()?, rest))) else {
            return name.strip_prefix("appstatus_").is_some_and(is_ours);
        };
        let application = rest.split('.').next().unwrap_or(rest);
        if is_ours(application) {
            let files = self.0.entry(file.with_file_name(application)).or_default();
            // The file that was compacted has more.
            if !files.contains_key(&number) || !is_compacted(file) {
                files.insert(number, file.to_owned());
            }
        }
        is_ours(application)
    }

    pub(in crate::formats::trace) fn logs(&self) -> impl Iterator<Item = &BTreeMap<u64, PathBuf>> {
        self.0.values()
    }
}

pub(in crate::formats::trace) fn is_rolling_folder(path: &Path) -> bool {
    name_of(path).starts_with("eventlog_v2_")
}

/// The history server has dropped the events of finished jobs from it.
pub(super) fn is_compacted(file: &Path) -> bool {
    name_of(file).ends_with(".compact")
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
