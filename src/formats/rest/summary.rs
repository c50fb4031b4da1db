//! The line that `RMAppManager$ApplicationSummary` logs when an application ends. It has a part of what `/apps` has.

use super::{App, FIGURE};
use crate::formats::number::{self, INSTANT, excerpt};
use crate::model::Millis;

/// Reads the text after `ApplicationSummary: `, as Hadoop 2.6 to 3.5 write it. The error is the cause.
pub(crate) fn parse_summary(line: &str) -> Result<App, String> {
    let fields = fields(line.trim());
    let text = |key: &str| fields.iter().find(|(known, _)| *known == key).map(|(_, value)| value.as_str());
    let require = |key| text(key).ok_or_else(|| format!("this summary is cut short, or has no {key}"));
    let whole = |key, range| {
        let read = |value| number::whole(value, range).map_err(|_| format!("{key} is {:?}", excerpt(value)));
        text(key).map(read).transpose()
    };
    let figure = |key| whole(key, FIGURE).map(|figure: Option<i64>| figure.filter(|&figure| figure >= 0));
    let time = |key| whole(key, INSTANT).map(|time| time.filter(|&time| time > 0).map(|time| time as Millis));

    // A line that is cut within a number would give a smaller one, so the key after the last number must be there.
    require(if text("memorySeconds").is_some() { "preemptedResources" } else { "finalStatus" })?;
    let started = time("startTime")?.ok_or("this summary has no startTime")?;
    let finished = time("finishTime")?;
    Ok(App {
        id: require("appId")?.to_owned(),
        name: require("name")?.trim().to_owned(),
        user: require("user")?.to_owned(),
        queue: require("queue")?.to_owned(),
        state: require("state")?.to_owned(),
        started,
        launched: time("launchTime")?,
        tells_launch: text("launchTime").is_some(),
        finished,
        elapsed: finished.map(|finished| finished.saturating_sub(started)),
        memory_seconds: figure("memorySeconds")?,
        vcore_seconds: figure("vcoreSeconds")?,
        preempted_memory_seconds: figure("preemptedMemorySeconds")?.unwrap_or(0),
        preempted_vcore_seconds: figure("preemptedVcoreSeconds")?.unwrap_or(0),
        preempted_masters: figure("preemptedAMContainers")?,
        preempted_tasks: figure("preemptedNonAMContainers")?,
        application_type: text("applicationType").unwrap_or_default().to_owned(),
        diagnostics: text("diagnostics").unwrap_or_default().to_owned(),
        ..App::default()
    })
}

/// Undoes `SummaryBuilder`, which puts a backslash before `,`, `=` and itself, and writes line ends as `\n` and `\r`.
fn fields(mut rest: &str) -> Vec<(&str, String)> {
    let mut fields = Vec::new();
    while let Some((key, tail)) = rest.split_once('=') {
        let (mut value, mut characters) = (String::new(), tail.chars());
        while let Some(character) = characters.next().filter(|&character| character != ',') {
            value.extend(match character {
                '\\' => characters.next().map(|escaped| match escaped {
                    'n' => '\n',
                    'r' => '\r',
                    other => other,
                }),
                other => Some(other),
            });
        }
        fields.push((key, value));
        rest = characters.as_str();
    }
    fields
}
