//! What is wrong with a configuration, and where.

use std::fmt;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::span::Span;
use super::{Diagnostic, InputError, Replacement, Source, replacement};
use crate::config::{Change, Release};

/// How much a finding or a [`Diagnostic`] matters, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// Hadoop refuses the file.
    Error,
    /// Hadoop loads it, but the effect is unlikely to be the one meant, or is not modelled.
    Warning,
    /// It may well be meant.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

macro_rules! codes {
    ($($severity:ident { $($code:ident = $name:literal,)* })*) => {
        /// The kinds of finding, which `docs/findings.md` explains. Their names never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(not(feature = "scenario"), expect(dead_code, reason = "a scenario holds the site to the nodes"))]
        pub(crate) enum Code { $($($code,)*)* }

        impl Code {
            #[cfg(test)]
            const ALL: &[Self] = &[$($(Self::$code,)*)*];

            fn name(self) -> &'static str {
                match self { $($(Self::$code => $name,)*)* }
            }

            fn severity(self) -> Severity {
                match self { $($(Self::$code => Severity::$severity,)*)* }
            }
        }
    };
}

codes! {
    Error {
        MalformedXml = "malformed_xml",
        LateDeclaration = "late_declaration",
        Doctype = "doctype",
        WrongRoot = "wrong_root",
        BadValue = "bad_value",
        EmptyValue = "empty_value",
        BadQueueName = "bad_queue_name",
        QueueBesideRoot = "queue_beside_root",
        AmShareOnParent = "am_share_on_parent",
        ReservationOnParent = "reservation_on_parent",
        FifoDefault = "fifo_default",
        CustomPolicy = "custom_policy",
        BadRule = "bad_rule",
        UnreachableRule = "unreachable_rule",
        NoFinalRule = "no_final_rule",
    }
    Warning {
        UnknownElement = "unknown_element",
        MisspeltElement = "misspelt_element",
        MisplacedElement = "misplaced_element",
        RepeatedElement = "repeated_element",
        RepeatedQueue = "repeated_queue",
        UnknownAttribute = "unknown_attribute",
        StrayText = "stray_text",
        SiteProperty = "site_property",
        SparkPool = "spark_pool",
        MapReduceElement = "mapreduce1_element",
        ImpalaElement = "impala_element",
        IgnoredInclude = "ignored_include",
        RootCase = "root_case",
        SurprisingValue = "surprising_value",
        PercentMinimum = "percent_minimum",
        OmittedVcores = "omitted_vcores",
        OmittedResource = "omitted_resource",
        NoRules = "no_rules",
        RuleQueueUnusable = "rule_queue_unusable",
        DrfUnderFair = "drf_under_fair",
        FifoParent = "fifo_parent",
        ZeroWeightUnderDrf = "zero_weight_under_drf",
        MinAboveMax = "min_above_max",
        MinsExceedParent = "mins_exceed_parent",
        MinsExceedCluster = "mins_exceed_cluster",
        MaxHoldsNoMaster = "max_holds_no_master",
        MaxHoldsNoTask = "max_holds_no_task",
        AmShareHoldsNoMaster = "am_share_holds_no_master",
        NoAppsMayRun = "no_apps_may_run",
        DefaultBindsRoot = "default_binds_root",
        DefaultBindsParent = "default_binds_parent",
        LimitHasNoEffect = "limit_has_no_effect",
        NodeBelowMinimum = "node_below_minimum",
        AllocationFileNotFound = "allocation_file_not_found",
        PreemptionWithoutTimeout = "preemption_without_timeout",
        PreemptionThreshold = "preemption_threshold",
        OtherScheduler = "other_scheduler",
        UnknownProperty = "unknown_property",
        RepeatedProperty = "repeated_property",
        FinalProperty = "final_property",
        MisplacedInclude = "misplaced_include",
        NotModelled = "not_modelled",
        IgnoredByRelease = "ignored_by_release",
        ReleaseNotFollowed = "release_not_followed",
        TooManyFindings = "too_many_findings",
    }
    Note {
        BusyShareHoldsNoMaster = "busy_share_holds_no_master",
        LimitNeverReached = "limit_never_reached",
        ResourceDenied = "resource_denied",
        OneNodeTakesAll = "one_node_takes_all",
        OpenRootAcl = "open_root_acl",
        SchedulerNotSet = "scheduler_not_set",
        TimeoutWithoutPreemption = "timeout_without_preemption",
    }
}

/// One thing that is wrong with a configuration. It is serialised as in `check --json`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(crate) code: Code,
    pub(crate) span: Option<Span>,
    message: String,
    fix: String,
    reading: Option<String>,
    queue: Option<Arc<str>>,
    /// What tells it from others of its code in its queue, with no line or figure. With none, the message does.
    pub(super) subject: Option<String>,
    replacements: Vec<Replacement>,
}

impl Finding {
    pub(crate) fn new(code: Code, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let (message, fix) = (message.into(), fix.into());
        Self { code, span: None, message, fix, reading: None, queue: None, subject: None, replacements: Vec::new() }
    }

    /// That the release ignores a setting, which this change brought later.
    pub(crate) fn newer(setting: &str, change: Change, release: Release) -> Self {
        let message = format!("Hadoop {release} ignores {setting}, which came with {}", change.first_line());
        Self::new(Code::IgnoredByRelease, message, "remove it, or check --hadoop")
    }

    pub(crate) fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = span.into();
        self
    }

    pub(super) fn in_queue(mut self, queue: impl Into<Arc<str>>) -> Self {
        self.queue = Some(queue.into());
        self
    }

    pub(super) fn about(mut self, subject: impl Into<String>) -> Self {
        self.subject = Some(subject.into());
        self
    }

    pub(super) fn remedied(mut self, remedy: String) -> Self {
        self.fix = remedy;
        self
    }

    /// Gives the replacements that the remedy describes. Too many are of no use, and are dropped.
    pub(super) fn by(mut self, replacements: impl IntoIterator<Item = Replacement>) -> Self {
        const MOST: usize = 1_000;
        const MOST_BYTES: usize = 1 << 16;
        let mut all: Vec<Replacement> = replacements.into_iter().collect();
        all.sort_by_key(|each| (each.range().start, each.range().end));
        let bytes: usize = all.iter().map(|each| each.range().len() + each.new_text().len()).sum();
        self.replacements = if all.len() <= MOST && bytes <= MOST_BYTES { all } else { Vec::new() };
        self
    }

    /// Says that the fix leads to another finding, and so is not one to make unread.
    #[cfg(feature = "scenario")]
    pub(crate) fn leads_to(&mut self, message: &str, remedy: &str) {
        self.fix = format!("{}. After that, {message}: {remedy}", self.fix);
        self.replacements.clear();
    }

    /// What stays the same when the file is laid out anew, or a figure in the message changes.
    #[cfg(feature = "scenario")]
    pub(crate) fn identity(&self) -> (&'static str, Option<&str>, &str) {
        (self.code(), self.queue(), self.subject.as_deref().unwrap_or(&self.message))
    }

    /// Marks an error as one whose meaning is plain, and states that meaning.
    pub(crate) fn read_as(mut self, reading: impl Into<String>) -> Self {
        self.reading = Some(reading.into());
        self
    }

    /// The stable name of its kind, such as `drf_under_fair`.
    pub fn code(&self) -> &'static str {
        self.code.name()
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    /// The file, or the flag, that it is about.
    pub fn file(&self) -> Option<&str> {
        self.span.as_ref().map(Span::file)
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<usize> {
        self.span.as_ref().and_then(Span::line)
    }

    /// The full name of the queue that it is about, or in which it stands.
    pub fn queue(&self) -> Option<&str> {
        self.queue.as_deref()
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn remedy(&self) -> &str {
        &self.fix
    }

    /// The changes that the remedy describes first, in order, all to one file. There are none if it takes a choice.
    pub fn replacements(&self) -> &[Replacement] {
        &self.replacements
    }

    /// The file with those changes, or `None` if there are none for this very text.
    ///
    /// ```
    /// use yarn_fair::formats::Source;
    /// use yarn_fair::formats::allocations::{Strictness, read};
    ///
    /// let file = Source::new("pools.xml", "<allocations><userMaxJobsDefault>5</userMaxJobsDefault></allocations>");
    /// let loaded = read(&file, &Default::default(), Strictness::Hadoop)?;
    /// let mended = loaded.findings[0].mend(&file).expect("a new name takes no choice");
    /// assert_eq!(mended.text(), "<allocations><userMaxAppsDefault>5</userMaxAppsDefault></allocations>");
    /// # Ok::<(), yarn_fair::formats::InputError>(())
    /// ```
    pub fn mend(&self, source: &Source) -> Option<Source> {
        replacement::applied(source, &self.replacements)
    }

    /// For an error whose meaning is plain: how a lenient reading takes it.
    pub fn reading(&self) -> Option<&str> {
        self.reading.as_deref()
    }

    /// Whether even a lenient reading stops here.
    pub(crate) fn is_fatal(&self) -> bool {
        self.severity() == Severity::Error && self.reading.is_none()
    }

    pub(crate) fn to_error(&self) -> InputError {
        let mut error = InputError::new(self.file().unwrap_or("the configuration"), &self.message, &self.fix);
        error.line = self.line();
        error
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Diagnostic::from(self).fmt(out)
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut row = out.serialize_struct("Finding", 9)?;
        row.serialize_field("code", self.code())?;
        row.serialize_field("severity", &self.severity().to_string())?;
        row.serialize_field("file", &self.file())?;
        row.serialize_field("line", &self.line())?;
        row.serialize_field("message", self.message())?;
        row.serialize_field("remedy", self.remedy())?;
        row.serialize_field("read_as", &self.reading())?;
        row.serialize_field("queue", &self.queue())?;
        row.serialize_field("replacements", self.replacements())?;
        row.end()
    }
}

/// Findings in order of discovery, bounded so that a file of nothing but faults stays cheap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    kept: Vec<Finding>,
    /// Whether an error, and a fatal one, is among those kept. The first of each always is.
    has_error: bool,
    has_fatal: bool,
    is_cut: bool,
    /// How many of those kept are notes. They have a limit of their own, so that they crowd out no warning.
    notes: usize,
}

impl Findings {
    pub(super) const LIMIT: usize = 1_000;

    pub(crate) fn add(&mut self, finding: Finding) {
        let (is_error, is_fatal) = (finding.severity() == Severity::Error, finding.is_fatal());
        if finding.severity() == Severity::Note {
            if self.notes < Self::LIMIT {
                self.notes += 1;
                self.kept.push(finding);
            }
        } else if self.kept.len() - self.notes < Self::LIMIT
            || is_error && !self.has_error
            || is_fatal && !self.has_fatal
        {
            self.has_error |= is_error;
            self.has_fatal |= is_fatal;
            self.kept.push(finding);
        } else {
            self.is_cut = true;
        }
    }

    pub(crate) fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        findings.into_iter().for_each(|finding| self.add(finding));
    }

    /// Whether further warnings would be dropped, and so need no costly wording.
    pub(crate) fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub(crate) fn has_fatal(&self) -> bool {
        self.has_fatal
    }

    /// In order of file and line.
    pub(crate) fn sorted(mut self) -> Vec<Finding> {
        self.kept.sort_by(|left, right| (left.file(), left.line()).cmp(&(right.file(), right.line())));
        if self.is_cut {
            let message = format!("there are more than {} findings, and the rest are left out", Self::LIMIT);
            self.kept.push(Finding::new(Code::TooManyFindings, message, "mend these and check again"));
        }
        self.kept
    }
}

/// A user's text in quotes, cut to a length that suits a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The known word that `word` most likely misspells.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > 100 {
        return None;
    }
    let plain = |text: &str| text.replace(['-', '_', '.'], "").to_lowercase();
    let (length, word) = (word.len(), plain(word));
    let near_in_length = known.into_iter().filter(|known| known.len().abs_diff(length) <= 6);
    let distances = near_in_length.map(|known| (strsim::osa_distance(&word, &plain(known)), known));
    distances
        .min_by_key(|&(distance, _)| distance)
        .filter(|&(distance, _)| distance <= (word.len() / 4).min(3))
        .map(|(_, known)| known)
}

/// What a word that Hadoop takes for neither `true` nor `false` plainly means.
pub(super) fn meant_switch(word: &str) -> Option<&'static str> {
    match word.trim().to_lowercase().as_str() {
        "yes" | "y" | "on" | "1" | "enable" | "enabled" => Some("true"),
        "no" | "n" | "off" | "0" | "disable" | "disabled" => Some("false"),
        other => nearest(other, ["true", "false"]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_each_code_under_its_severity_and_no_other() {
        let (mut heading, mut listed) = (String::new(), Vec::new());
        for line in include_str!("../../docs/findings.md").lines() {
            if let Some(title) = line.strip_prefix("## ") {
                heading = title.to_lowercase();
            } else if let Some((code, _)) = line.strip_prefix("| `").and_then(|row| row.split_once('`')) {
                listed.push((heading.clone(), code));
            }
        }
        let codes = Code::ALL.iter().map(|code| (format!("{}s", code.severity()), code.name()));
        assert_eq!(listed, codes.collect::<Vec<_>>());
    }
}
