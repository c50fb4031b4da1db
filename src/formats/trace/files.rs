//! All the trace files of one run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::clock::Clock;
use super::merge::{self, Part};
use super::{TraceFormat, TraceOptions, apps, read_parts, rm_log, spark};
use crate::formats::mentions::Mentions;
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
    /// All the logs together.
    log: Option<Arc<rm_log::History>>,
    /// The files with nothing in them.
    empty: Vec<String>,
}

impl Traces {
    /// A folder stands for the files in it. With no `format`, each file's is told from its content.
    /// One of `texts` is read in place of the file of its name.
    pub(crate) fn open(
        paths: &[PathBuf],
        texts: &[Arc<Source>],
        format: Option<TraceFormat>,
    ) -> Result<Self, InputError> {
        let (mut traces, mut replies) = (Self::default(), None::<apps::Series>);
        let (mut events, mut rolled) = (None::<spark::EventLogs>, spark::Rolled::default());
        let files = paths.iter().map(|path| files_at(path)).collect::<Result<Vec<_>, _>>()?.concat();
        for file in &files {
            if format.is_none_or(|format| format == TraceFormat::Spark) && rolled.take(file) {
                continue;
            }
            let text = texts.iter().find(|text| file == Path::new(text.name()));
            let stream = text.map_or_else(|| Stream::open(file), |text| Stream::of(text))?;
            // A log is empty when it has just been rotated, or when its driver has just started.
            if stream.is_empty() && traces.empty.len() + 1 < files.len() {
                traces.empty.push(stream.name().to_owned());
                continue;
            }
            match format.or_else(|| TraceFormat::of_stream(&stream)) {
                Some(TraceFormat::RmLog) => Arc::make_mut(traces.log.get_or_insert_default()).read(stream)?,
                Some(TraceFormat::Spark) => events.get_or_insert_default().add(stream)?,
                _ => {
                    let source = stream.into_source()?;
                    match format.map_or_else(|| TraceFormat::detect(&source), Ok)? {
                        TraceFormat::Apps => replies.get_or_insert_default().add_replies(&source)?,
                        format => traces.texts.push((Arc::new(source), format)),
                    }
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
        let mut parts =
            self.log.map_or(Ok(Vec::new()), |log| rm_log::into_parts(Arc::unwrap_or_clone(log), options))?;
        for (source, format) in &self.texts {
            parts.extend(read_parts(source, *format, options)?);
        }
        if let Some(replies) = &self.replies {
            parts.push(Part::new(apps::from_replies(replies, options)?, TraceFormat::Apps, options));
        }
        // These come last, to take what they lack from the best of the ResourceManager's accounts.
        if let Some(events) = &self.events {
            parts.push(Part::new(events.workload(options)?, TraceFormat::Spark, options));
        }
        let (mut workload, clock) = merge::merge(parts, options);
        let mut empty = Mentions::default();
        self.empty.iter().for_each(|name| empty.add(name));
        workload.notes.extend(empty.note("empty files are left out"));
        Ok((workload, clock))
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
