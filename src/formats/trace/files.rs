//! All the trace files of one run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::clock::Clock;
use super::merge::{self, Part};
use super::{TraceFormat, TraceOptions, apps, read_part, spark};
use crate::formats::source::unreadable;
use crate::formats::stream::Stream;
use crate::formats::{InputError, Source};
use crate::workload::Workload;

/// Traces that have been read as far as they can be without a configuration.
#[derive(Clone, Debug, Default)]
pub(crate) struct Traces {
    texts: Vec<(Arc<Source>, TraceFormat)>,
    /// A day of polls is too large to keep as text.
    replies: Option<Arc<apps::Series>>,
    events: Option<Arc<spark::EventLogs>>,
}

impl Traces {
    /// A folder stands for the files in it. With no `format`, each file's is told from its content.
    pub(crate) fn open(paths: &[PathBuf], format: Option<TraceFormat>) -> Result<Self, InputError> {
        let (mut traces, mut replies) = (Self::default(), None::<apps::Series>);
        let (mut events, mut rolled) = (None::<spark::EventLogs>, spark::Rolled::default());
        for path in paths {
            for file in files_at(path)? {
                if format.is_none_or(|format| format == TraceFormat::Spark) && rolled.take(&file) {
                    continue;
                }
                let stream = Stream::open(&file)?;
                // A driver that has just started has written nothing.
                if stream.is_empty() && path.is_dir() && file.extension().is_some_and(|end| end == "inprogress") {
                    continue;
                }
                if format.map_or_else(|| spark::opens(&stream.head()), |format| format == TraceFormat::Spark) {
                    events.get_or_insert_default().add(stream)?;
                    continue;
                }
                let source = stream.into_source()?;
                let format = format.map_or_else(|| TraceFormat::detect(&source), Ok)?;
                match format {
                    TraceFormat::Apps => replies.get_or_insert_default().add_replies(&source)?,
                    _ => traces.texts.push((Arc::new(source), format)),
                }
            }
        }
        rolled.logs().try_for_each(|files| events.get_or_insert_default().add_rolled(files))?;
        traces.events = events.map(Arc::new);
        replies.iter_mut().for_each(apps::Series::sort);
        traces.replies = replies.map(Arc::new);
        Ok(traces)
    }

    pub(crate) fn has(&self, format: TraceFormat) -> bool {
        self.texts.iter().any(|&(_, other)| other == format)
    }

    /// The jobs of all the files, and the date of time 0 if any file has dates.
    pub(crate) fn into_workload(self, options: &TraceOptions) -> Result<(Workload, Option<Clock>), InputError> {
        let mut parts: Vec<Part> =
            self.texts.iter().map(|(source, format)| read_part(source, *format, options)).collect::<Result<_, _>>()?;
        if let Some(replies) = &self.replies {
            parts.push(Part::new(apps::from_replies(replies, options)?, TraceFormat::Apps, options));
        }
        // These come last, to take what they lack from the best of the ResourceManager's accounts.
        if let Some(events) = &self.events {
            parts.push(Part::new(events.workload(options)?, TraceFormat::Spark, options));
        }
        Ok(merge::merge(parts, options))
    }
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>, InputError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let name = path.display().to_string();
    let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|cause| unreadable(&name, &cause))?;
    // Hadoop's local file system keeps a hidden checksum beside each file.
    files.retain(|file| {
        (file.is_file() || spark::is_rolling_folder(file))
            && !file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    files.sort();
    if files.is_empty() {
        return Err(InputError::new(name, "this folder has no file in it", "give a trace, or a folder of traces"));
    }
    Ok(files.iter().map(|file| files_at(file)).collect::<Result<Vec<_>, _>>()?.concat())
}
