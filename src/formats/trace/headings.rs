//! What a heading that is not one of ours may stand for.

use unicode_normalization::UnicodeNormalization;

const TIME_UNITS: [&str; 18] = [
    "",
    "ns",
    "us",
    "ms",
    "millis",
    "milliseconds",
    "s",
    "sec",
    "secs",
    "seconds",
    "m",
    "min",
    "mins",
    "minutes",
    "h",
    "hr",
    "hours",
    "days",
];
const MEMORY_UNITS: [&str; 11] = ["", "b", "bytes", "kb", "kib", "m", "mb", "mib", "g", "gb", "gib"];
const LABELS: [&str; 3] = ["", "name", "id"];

/// What other tools call our columns.
const SYNONYMS: [(&str, &[&str]); 12] = [
    ("job", &["jobs", "name", "app", "application"]),
    ("submit_s", &["start", "started", "arrival", "submitted", "submittedat", "submission", "timestamp"]),
    ("queue", &["queues", "pool"]),
    ("user", &["users", "usr", "owner"]),
    ("stage", &["stages", "phase"]),
    ("count", &["counts", "tasks", "numtasks", "taskcount", "containers", "instances", "instancesnum", "instnum"]),
    ("memory_mb", &["mem", "ram"]),
    ("vcores", &["cpu", "cpus", "core", "cores", "vcpu", "vcpus"]),
    ("duration_s", &["dur", "runtime", "elapsed", "walltime"]),
    ("priority", &["prio"]),
    ("depends_on", &["depends", "dependency", "dependencies", "deps", "after"]),
    ("deadline_s", &["due"]),
];

/// How surely a heading stands for a column, surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// The column's own word, mistyped or with another unit. A default must not stand in for it.
    Variant,
    /// Another word, which may as well mean something else.
    Synonym,
}

/// A heading without case, spaces, punctuation or variant forms of letters, so that `Submit (s)` is `submit_s`.
pub(super) fn plain(heading: &str) -> String {
    heading.chars().take(200).nfkc().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// How a [`plain`] heading is like the column of this name, if it is.
pub(super) fn likeness(heading: &str, name: &str) -> Option<Likeness> {
    let (stem, endings) = match name.rsplit_once('_') {
        Some((stem, "s")) => (stem, &TIME_UNITS[..]),
        Some((stem, "mb")) => (stem, &MEMORY_UNITS[..]),
        _ => (name, &LABELS[..]),
    };
    let is_form_of = |word: &str| {
        let ending = heading.strip_prefix(word);
        // As in `submit_time_ms`.
        let ending = ending.map(|rest| rest.strip_prefix("time").filter(|_| name.ends_with("_s")).unwrap_or(rest));
        ending.is_some_and(|ending| endings.contains(&ending))
    };
    if is_form_of(&plain(stem)) || is_slip(heading, &plain(name)) {
        return Some(Likeness::Variant);
    }
    let (_, synonyms) = SYNONYMS.iter().find(|(known, _)| *known == name)?;
    synonyms.iter().any(|word| is_form_of(word)).then_some(Likeness::Synonym)
}

/// Whether it is a slip of the hand that makes no other word. One wrong letter in a short name often
/// does, as `state` for `stage`, so only swapped, dropped and doubled letters count there.
fn is_slip(heading: &str, name: &str) -> bool {
    if heading.bytes().next() != name.bytes().next() || heading.len().abs_diff(name.len()) > 1 {
        return false;
    }
    let sorted = |word: &str| {
        let mut letters = word.as_bytes().to_vec();
        letters.sort_unstable();
        letters
    };
    let is_doubled = || heading.as_bytes().windows(2).any(|pair| pair[0] == pair[1]) && heading.len() > name.len();
    let is_dropped = heading.len() < name.len() && name.len() > 4;
    match strsim::osa_distance(heading, name) {
        1 if name.len() >= 8 || is_dropped || is_doubled() => true,
        1 | 2 => sorted(heading) == sorted(name),
        _ => false,
    }
}
