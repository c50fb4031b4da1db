//! What one line of a ResourceManager's log says, as Hadoop 2.6 to 3.5 write it.
//!
//! A line is known by its message, since sites name and shorten the loggers as they like.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;

use super::ids::{self, ApplicationId, ContainerId};
use crate::formats::number::INSTANT;
use crate::formats::rest::{App, parse_summary};
use crate::formats::trace::clock::millis_of;
use crate::model::Millis;

/// A size is the text between Hadoop's angle brackets.
#[derive(Debug)]
pub(super) enum Record<'a> {
    Submitted {
        app: ApplicationId,
        owner: Option<Owner<'a>>,
    },
    /// This is logged again when an application is recovered.
    Accepted(ApplicationId, Owner<'a>),
    Registered {
        app: ApplicationId,
        attempt: u16,
    },
    /// One of its requests has fallen to zero.
    Satisfied(ApplicationId),
    Finished(ApplicationId),
    Summary(ApplicationId, Box<App>),
    Container {
        app: ApplicationId,
        id: ContainerId,
        step: Step,
        size: Option<&'a str>,
        owner: Option<Owner<'a>>,
    },
    /// A grant as 2.6 and 2.7 log it, whose audit lines have no size.
    Assigned {
        app: ApplicationId,
        id: ContainerId,
        size: Option<&'a str>,
        node: Option<Node<'a>>,
    },
    Node(Node<'a>),
    NodeChange {
        name: &'a str,
        is_added: bool,
        capacity: &'a str,
    },
    BecameActive,
    /// A change of state that tells us nothing.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node<'a> {
    pub(super) name: &'a str,
    /// It has the sum of these.
    pub(super) used: Option<&'a str>,
    pub(super) available: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Owner<'a> {
    pub(super) user: &'a str,
    pub(super) queue: Option<(QueueSource, &'a str)>,
}

/// Which line named a queue. Later ones are trusted more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum QueueSource {
    /// It may be the queue that was asked for, before placement.
    Submission,
    /// It ends the line, so a cut does not show.
    Audit,
    /// In 2.6 and 2.7 it is the queue that was asked for.
    Scheduler,
    Summary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Reserved,
    Granted,
    IsMaster,
    /// It queues on its node, and takes none of what the scheduler shares out.
    IsOpportunistic,
    Running,
    Ended(End),
}

/// How a container ended. Of two lines on one end, the later here says more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum End {
    /// The audit log has one line for every end.
    #[default]
    Unknown,
    Completed,
    /// Its master gave it back, or never started it.
    Released,
    /// With its node or its attempt.
    Killed,
    Preempted,
}

/// Reads the text before a marker and after it. `None` is a line that is damaged.
type Parse = for<'a> fn(&'a str, &'a str) -> Option<Record<'a>>;

const SUMMARY: &str = "appId=";
const MARKERS: [(&str, Parse); 18] = [
    (" Container Transitioned from ", container_state),
    ("\tOPERATION=AM Allocated Container\t", |before, after| audited(before, after, Step::Granted)),
    ("\tOPERATION=AM Released Container\t", |before, after| audited(before, after, Step::Ended(End::Unknown))),
    ("\tOPERATION=Submit Application Request\t", submission),
    ("\tOPERATION=Register App Master\t", registration),
    ("\tOPERATION=Application Finished - ", finish),
    (" State change from ", state),
    ("Accepted application ", acceptance),
    ("checking for deactivate of application ", satisfaction),
    ("AM container preempted, ", preemption),
    (" MasterContainer: Container: [ContainerId: ", master),
    ("Assigned container ", assignment),
    (" on node host: ", reservation),
    (" registered with capability: ", node),
    (": Added node ", |_, after| node_change(after, true)),
    (": Removed node ", |_, after| node_change(after, false)),
    ("Transitioned to active state", |_, _| Some(Record::BecameActive)),
    (SUMMARY, summary),
];

static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(MARKERS.map(|(marker, _)| marker)).ok()
});

/// A line with a marker in it. Most lines of a log have none.
pub(super) struct Line<'a> {
    text: std::borrow::Cow<'a, str>,
    marker: std::ops::Range<usize>,
    parse: Parse,
}

impl<'a> Line<'a> {
    pub(super) fn of(bytes: &'a [u8]) -> Option<Self> {
        let finder = FINDER.as_ref()?;
        let found = finder.find(bytes)?;
        let text = String::from_utf8_lossy(bytes);
        // A character that was replaced has another length.
        let found = if text.len() == bytes.len() { found } else { finder.find(text.as_ref())? };
        Some(Self { text, marker: found.range(), parse: MARKERS[found.pattern()].1 })
    }

    pub(super) fn record(&self) -> Option<Record<'_>> {
        (self.parse)(self.text.get(..self.marker.start)?, self.text.get(self.marker.end..)?.trim_end())
    }

    /// On the cluster's clock. `grep` and syslog put something of their own in front.
    pub(super) fn time(&self) -> Option<Millis> {
        let lead = self.text.as_bytes().get(..self.marker.start)?;
        let is_start = |&at: &usize| lead[at].is_ascii_digit() && (at == 0 || !lead[at - 1].is_ascii_digit());
        (0..lead.len()).filter(is_start).find_map(|at| Some(time_at(&lead[at..])?.0))
    }
}

/// Whether a line is in log4j's usual layout, or is one that we read.
pub(super) fn is_of_a_log(line: &str) -> bool {
    const LEVELS: [&str; 6] = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"];
    let has_level = |rest: &str| rest.split([' ', '[', ']']).take(6).any(|word| LEVELS.contains(&word));
    time_at(line.as_bytes()).and_then(|(_, length)| line.get(length..)).is_some_and(has_level)
        || Line::of(line.as_bytes()).is_some_and(|line| !matches!(line.record(), None | Some(Record::Other)))
}

/// The time at the start of a text, and its length. Hadoop's files have ISO 8601, and its console `yy/MM/dd`.
fn time_at(text: &[u8]) -> Option<(Millis, usize)> {
    let (date, length) = match text {
        [_, _, b'/', ..] => (DateTime::strptime("%y/%m/%d %H:%M:%S", text.get(..17)?).ok()?, 17),
        [_, _, _, _, b'-', ..] => {
            let has_fraction = matches!(text.get(19..21), Some([b',' | b'.', b'0'..=b'9']));
            let length = if has_fraction { 23 } else { 19 };
            (DateTimeParser::new().parse_datetime(text.get(..length)?).ok()?, length)
        }
        _ => return None,
    };
    millis_of(date).filter(|time| *time > 0 && INSTANT.contains(time)).map(|time| (time as Millis, length))
}

fn last_word(text: &str) -> &str {
    text.rsplit(' ').next().unwrap_or(text)
}

fn following<'a>(text: &'a str, lead: &str) -> Option<&'a str> {
    text.split_once(lead).map(|(_, rest)| rest)
}

/// The size that follows `lead`, which ends in its opening bracket.
fn size_after<'a>(text: &'a str, lead: &str) -> Option<&'a str> {
    following(text, lead)?.split_once('>').map(|(size, _)| size)
}

/// A value of `RMAuditLogger`, which puts tabs between them.
fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split('\t').find_map(|pair| pair.strip_prefix(key))
}

fn audited_owner<'a>(before: &'a str, after: &'a str, source: QueueSource) -> Option<Owner<'a>> {
    let user = following(before, "USER=")?.split('\t').next()?;
    Some(Owner { user, queue: field(after, "QUEUENAME=").map(|queue| (source, queue)) })
}

fn audited<'a>(before: &'a str, after: &'a str, step: Step) -> Option<Record<'a>> {
    if after.contains("RESULT=FAILURE") {
        return Some(Record::Other);
    }
    let (app, id) = ids::container(field(after, "CONTAINERID=")?)?;
    let size = size_after(after, "RESOURCE=<");
    Some(Record::Container { app, id, step, size, owner: audited_owner(before, after, QueueSource::Audit) })
}

fn submission<'a>(before: &'a str, after: &'a str) -> Option<Record<'a>> {
    if after.contains("RESULT=FAILURE") {
        return Some(Record::Other);
    }
    let app = ids::application(field(after, "APPID=")?)?;
    Some(Record::Submitted { app, owner: audited_owner(before, after, QueueSource::Submission) })
}

fn registration<'a>(_: &'a str, after: &'a str) -> Option<Record<'a>> {
    if after.contains("RESULT=FAILURE") {
        return Some(Record::Other);
    }
    ids::attempt(field(after, "APPATTEMPTID=")?).map(|(app, attempt)| Record::Registered { app, attempt })
}

/// A failure's diagnostics come before its id, and may have many lines. They mostly name it too.
fn finish<'a>(_: &'a str, after: &'a str) -> Option<Record<'a>> {
    let named = field(after, "APPID=").or_else(|| after.get(after.find("application_")?..));
    let app = named.and_then(ids::application).map(Record::Finished);
    app.or_else(|| after.contains("RESULT=FAILURE").then_some(Record::Other))
}

fn container_state<'a>(before: &'a str, after: &'a str) -> Option<Record<'a>> {
    let (app, id) = ids::container(last_word(before))?;
    let step = match following(after, " to ")?.split(' ').next()? {
        "RESERVED" => Step::Reserved,
        "ALLOCATED" => Step::Granted,
        "RUNNING" => Step::Running,
        "COMPLETED" => Step::Ended(End::Completed),
        "RELEASED" | "EXPIRED" => Step::Ended(End::Released),
        "KILLED" => Step::Ended(End::Killed),
        "ACQUIRED" if after.starts_with("NEW ") => Step::IsOpportunistic,
        "ACQUIRED" => return Some(Record::Other),
        _ => return None,
    };
    Some(Record::Container { app, id, step, size: None, owner: None })
}

/// Of an application or an attempt.
fn state<'a>(before: &'a str, after: &'a str) -> Option<Record<'a>> {
    let (from, rest) = after.split_once(" to ")?;
    let (subject, to) = (last_word(before), rest.split(' ').next()?);
    if subject.starts_with("appattempt_") {
        let (app, attempt) = ids::attempt(subject)?;
        return Some(if to == "RUNNING" { Record::Registered { app, attempt } } else { Record::Other });
    }
    let app = ids::application(subject)?;
    Some(match (from, to) {
        ("NEW", "NEW_SAVING") => Record::Submitted { app, owner: None },
        // That is the recovery of one that finished before a restart.
        ("NEW", "FINISHED" | "FAILED" | "KILLED") => Record::Other,
        (_, "FINAL_SAVING" | "FINISHING" | "FINISHED" | "FAILED" | "KILLED") => Record::Finished(app),
        _ => Record::Other,
    })
}

fn acceptance<'a>(_: &'a str, after: &'a str) -> Option<Record<'a>> {
    let (user, rest) = following(after, " from user: ")?.split_once(", in queue: ")?;
    let queue = rest.split_once(", currently").map(|(queue, _)| (QueueSource::Scheduler, queue));
    Some(Record::Accepted(ids::application(after)?, Owner { user, queue }))
}

fn satisfaction<'a>(_: &'a str, after: &'a str) -> Option<Record<'a>> {
    ids::application(after.strip_prefix(':')?).map(Record::Satisfied)
}

fn preemption<'a>(_: &'a str, after: &'a str) -> Option<Record<'a>> {
    let (app, id) = ids::container(following(after, "containerId=")?)?;
    let size = size_after(after, "resource=<");
    Some(Record::Container { app, id, step: Step::Ended(End::Preempted), size, owner: None })
}

fn master<'a>(_: &'a str, after: &'a str) -> Option<Record<'a>> {
    let (app, id) = ids::container(after)?;
    Some(Record::Container { app, id, step: Step::IsMaster, size: size_after(after, "Resource: <"), owner: None })
}

fn assignment<'a>(_: &'a str, after: &'a str) -> Option<Record<'a>> {
    let (app, id) = ids::container(after)?;
    let node = following(after, " on host ").and_then(|host| {
        let (used, available) = (size_after(host, "containers, <")?, size_after(host, "used and <")?);
        Some(Node { name: host.split_once(',')?.0, used: Some(used), available })
    });
    Some(Record::Assigned { app, id, size: size_after(after, "of capacity <"), node })
}

/// A log that begins after the nodes registered shows them here alone.
fn reservation<'a>(_: &'a str, after: &'a str) -> Option<Record<'a>> {
    let Some(available) = size_after(after, "available=<") else { return Some(Record::Other) };
    Some(Record::Node(Node { name: after.split(' ').next()?, used: Some(size_after(after, "used=<")?), available }))
}

fn node<'a>(_: &'a str, after: &'a str) -> Option<Record<'a>> {
    let name = following(after, "assigned nodeId ")?.split([' ', ',']).next()?;
    Some(Record::Node(Node { name, used: None, available: size_after(after, "<")? }))
}

fn node_change(after: &str, is_added: bool) -> Option<Record<'_>> {
    let Some((name, rest)) = after.split_once(" cluster") else { return Some(Record::Other) };
    Some(Record::NodeChange { name, is_added, capacity: size_after(rest, "<")? })
}

fn summary<'a>(before: &'a str, after: &'a str) -> Option<Record<'a>> {
    // Other messages have the same key.
    if !after.contains(",name=") && !before.contains("ApplicationSummary") {
        return Some(Record::Other);
    }
    let app = parse_summary(&format!("{SUMMARY}{after}")).ok()?;
    Some(Record::Summary(ids::application(&app.id)?, Box::new(app)))
}
