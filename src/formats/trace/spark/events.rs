//! The lines of an event log, as Spark's `JsonProtocol` writes them. Only what a replay needs is kept.

use std::collections::BTreeMap;
use std::io;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use crate::formats::InputError;
use crate::formats::stream::{Stream, next_line};
use crate::model::Millis;
use crate::workload::limits::MAX_SUBMIT;

/// A longer event is passed over. Only the plans of SQL queries come near it, and those are not read.
const MAX_LINE_BYTES: u64 = 64 << 20;

pub(super) enum Event {
    LogStart,
    Environment(Environment),
    ApplicationStart(ApplicationStart),
    ApplicationEnd(Moment),
    BlockManagerAdded(BlockManagerAdded),
    ExecutorAdded(ExecutorAdded),
    ExecutorRemoved(ExecutorRemoved),
    StageSubmitted(StageSubmitted),
    /// Its start or its end.
    Task(Task),
    Other,
}

/// In ms since 1970. Spark writes 0 or -1 for a time that has not come.
#[derive(Clone, Copy, Default)]
pub(super) struct Time(pub(super) Option<Millis>);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Option::<i64>::deserialize(deserializer)?.unwrap_or(0) {
            ..=0 => Ok(Self(None)),
            time if time.unsigned_abs() <= MAX_SUBMIT => Ok(Self(Some(time.unsigned_abs()))),
            _ => Err(serde::de::Error::custom("no date")),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Environment {
    #[serde(rename = "Spark Properties")]
    pub(super) properties: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub(super) struct ApplicationStart {
    #[serde(rename = "App ID")]
    pub(super) id: Option<String>,
    #[serde(rename = "App Attempt ID")]
    pub(super) attempt: Option<String>,
    #[serde(rename = "App Name")]
    pub(super) name: String,
    #[serde(rename = "User")]
    pub(super) user: Option<String>,
    #[serde(rename = "Timestamp")]
    pub(super) time: Time,
}

#[derive(Deserialize)]
pub(super) struct Moment {
    #[serde(rename = "Timestamp")]
    pub(super) time: Time,
}

#[derive(Deserialize)]
pub(super) struct BlockManagerAdded {
    #[serde(rename = "Block Manager ID")]
    pub(super) manager: BlockManager,
    #[serde(rename = "Timestamp", default)]
    pub(super) time: Time,
}

#[derive(Deserialize)]
pub(super) struct BlockManager {
    #[serde(rename = "Executor ID")]
    pub(super) executor: String,
}

#[derive(Deserialize)]
pub(super) struct ExecutorAdded {
    #[serde(rename = "Executor Info")]
    pub(super) info: ExecutorInfo,
    #[serde(rename = "Timestamp")]
    pub(super) time: Time,
}

#[derive(Deserialize)]
pub(super) struct ExecutorInfo {
    #[serde(rename = "Total Cores")]
    pub(super) cores: u32,
    #[serde(rename = "Request Time", default)]
    pub(super) requested: Time,
}

#[derive(Deserialize)]
pub(super) struct ExecutorRemoved {
    #[serde(rename = "Removed Reason")]
    pub(super) reason: Option<String>,
    #[serde(rename = "Timestamp")]
    pub(super) time: Time,
}

#[derive(Deserialize)]
pub(super) struct StageSubmitted {
    #[serde(rename = "Stage Info")]
    pub(super) info: StageInfo,
}

#[derive(Deserialize)]
pub(super) struct StageInfo {
    #[serde(rename = "Stage ID")]
    pub(super) id: u32,
    #[serde(rename = "Number of Tasks")]
    pub(super) tasks: u32,
    #[serde(rename = "Submission Time", default)]
    pub(super) submitted: Time,
    #[serde(rename = "Resource Profile Id", default)]
    pub(super) profile: u32,
}

#[derive(Deserialize)]
pub(super) struct Task {
    #[serde(rename = "Stage ID")]
    pub(super) stage: u32,
    #[serde(rename = "Stage Attempt ID", default)]
    pub(super) stage_attempt: u32,
    #[serde(rename = "Task End Reason")]
    pub(super) end: Option<EndReason>,
    #[serde(rename = "Task Info")]
    pub(super) info: TaskInfo,
}

#[derive(Deserialize)]
pub(super) struct EndReason {
    #[serde(rename = "Reason")]
    pub(super) reason: String,
}

#[derive(Deserialize)]
pub(super) struct TaskInfo {
    /// Its place in this attempt of its stage.
    #[serde(rename = "Index")]
    pub(super) index: u32,
    /// Its place in the stage. Spark gives it from 3.3 on.
    #[serde(rename = "Partition ID")]
    pub(super) partition: Option<i32>,
    #[serde(rename = "Launch Time")]
    pub(super) launched: Time,
    #[serde(rename = "Finish Time", default)]
    pub(super) finished: Time,
}

impl Event {
    pub(super) fn begins_log(&self) -> bool {
        matches!(self, Self::LogStart)
    }

    fn parse(line: &str) -> serde_json::Result<Self> {
        use serde_json::from_str;
        Ok(match name_in(line)?.strip_prefix("SparkListener").unwrap_or_default() {
            "LogStart" => from_str(line).map(|IgnoredAny| Self::LogStart)?,
            "EnvironmentUpdate" => Self::Environment(from_str(line)?),
            "ApplicationStart" => Self::ApplicationStart(from_str(line)?),
            "ApplicationEnd" => Self::ApplicationEnd(from_str(line)?),
            "BlockManagerAdded" => Self::BlockManagerAdded(from_str(line)?),
            "ExecutorAdded" => Self::ExecutorAdded(from_str(line)?),
            "ExecutorRemoved" => Self::ExecutorRemoved(from_str(line)?),
            "StageSubmitted" => Self::StageSubmitted(from_str(line)?),
            "TaskStart" | "TaskEnd" => Self::Task(from_str(line)?),
            _ => Self::Other,
        })
    }
}

fn name_in(line: &str) -> serde_json::Result<&str> {
    #[derive(Deserialize)]
    struct Named<'a> {
        #[serde(rename = "Event")]
        name: &'a str,
    }
    // Spark writes the name first, which spares the parsing of all that is not read.
    match line.strip_prefix(r#"{"Event":""#).and_then(|rest| rest.split_once('"')) {
        Some((name, _)) => Ok(name),
        None => serde_json::from_str(line).map(|named: Named<'_>| named.name),
    }
}

/// Whether a text starts with an event.
pub(in crate::formats::trace) fn opens(head: &str) -> bool {
    let first = head.trim_start().lines().next().unwrap_or_default();
    name_in(first).is_ok_and(|name| name.contains("SparkListener") || name.contains('.'))
}

/// Visits each event with the number of its line. One that cannot be read is `None`.
pub(super) fn for_each(
    stream: Stream<'_>,
    mut visit: impl FnMut(usize, Option<Event>) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let name = stream.name().to_owned();
    let (mut reader, mut line) = (stream.into_reader(), Vec::new());
    for number in 1.. {
        match next_line(&mut reader, &mut line, MAX_LINE_BYTES) {
            Ok(false) => break,
            Ok(true) => {}
            // The packed log of an application that still runs ends anywhere.
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => return visit(number, None),
            Err(cause) => return Err(InputError::new(name, cause, "copy the file again").at_line(number)),
        }
        let text = String::from_utf8_lossy(&line);
        let text = text.trim().trim_start_matches('\u{feff}');
        if !text.is_empty() {
            visit(number, Event::parse(text).ok())?;
        }
    }
    Ok(())
}
