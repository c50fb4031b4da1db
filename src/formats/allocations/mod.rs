//! `fair-scheduler.xml`: the allocation file.
//!
//! ```
//! use yarn_fair::config::Settings;
//! use yarn_fair::formats::Source;
//! use yarn_fair::formats::allocations::{Strictness, read};
//!
//! let text = r#"<allocations><queue name="etl"><wieght>2</wieght></queue></allocations>"#;
//! let loaded = read(&Source::new("fair-scheduler.xml", text), &Settings::default(), Strictness::Hadoop)?;
//! assert_eq!(loaded.config.allocations().queues["root.etl"].weight, 1.0);
//! assert_eq!(loaded.findings[0].code(), "misspelt_element");
//! # Ok::<(), yarn_fair::formats::InputError>(())
//! ```

pub(crate) mod amounts;
mod audit;
mod bound_parents;
mod cluster;
mod defaults;
#[cfg(feature = "scenario")]
pub(crate) mod edit;
mod elements;
mod ignored;
mod minimums;
mod queues;
mod reach;
mod reader;
mod rewrites;
mod room;
mod rules;
mod spans;
mod values;

use self::spans::Spans;
use super::{Finding, InputError, Severity, Source};
use crate::config::{Config, Settings};
#[cfg(feature = "scenario")]
pub(crate) use cluster::Known;
#[cfg(feature = "scenario")]
pub(crate) use values::set_queue_setting;

/// What to do with a file that Hadoop refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strictness {
    /// Refuse it too.
    Hadoop,
    /// Go on if its meaning is plain, as with files from older clusters. The findings state that meaning.
    Lenient,
}

/// An allocation file that was read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Loaded {
    /// What it says. A queue that Hadoop would not create is here too: the scheduler leaves it out.
    pub config: Config,
    /// What is wrong with it, in order of line.
    pub findings: Vec<Finding>,
    spans: Spans,
}

/// Reads an allocation file.
///
/// # Errors
/// For the first fault that this strictness does not pass, and for a file past a limit.
pub fn read(source: &Source, settings: &Settings, strictness: Strictness) -> Result<Loaded, InputError> {
    let loaded = inspect(source, settings)?;
    let stops = |finding: &&Finding| match strictness {
        Strictness::Hadoop => finding.severity() == Severity::Error,
        Strictness::Lenient => finding.is_fatal(),
    };
    match loaded.findings.iter().find(stops) {
        Some(finding) => Err(finding.to_error()),
        None => Ok(loaded),
    }
}

/// Reads on past every fault, to find them all. After a fatal one, no queue is declared.
pub(crate) fn inspect(source: &Source, settings: &Settings) -> Result<Loaded, InputError> {
    let reader::Reader { allocations, mut findings, spans, .. } = reader::Reader::run(source, settings)?;
    let allocations = if findings.has_fatal() { Default::default() } else { allocations };
    let config = Config::new(settings.clone(), allocations)
        .map_err(|cause| InputError::new(source.name(), cause, "mend that value"))?;
    audit::Audit { config: &config, spans: &spans, findings: &mut findings }.run();
    Ok(Loaded { config, findings: findings.sorted(), spans })
}
