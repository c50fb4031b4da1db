//! Names that were probably meant to be one. Hadoop keeps them apart, so they are only pointed out.

use std::collections::{BTreeMap, BTreeSet};

use super::headings::plain;
use crate::config::{Config, names};
use crate::formats::mentions::Mentions;
use crate::workload::Job;

/// The note on queues that differ only in letter case from another that is asked for or declared.
pub(super) fn queues(jobs: &[Job], config: &Config) -> Option<String> {
    let asked: BTreeSet<&str> = jobs.iter().fold(BTreeSet::new(), |mut asked, job| {
        asked.insert(&job.queue);
        asked
    });
    let declared = &config.allocations().queues;
    let mut spellings: BTreeMap<String, String> =
        declared.keys().map(|name| (name.to_lowercase(), name.clone())).collect();
    let mut pairs = Mentions::default();
    for name in asked.into_iter().map(names::qualified).filter(|name| !declared.contains_key(name)) {
        let first = spellings.entry(name.to_lowercase()).or_insert_with(|| name.clone());
        if *first != name {
            pairs.add(&format!("{first} and {name}"));
        }
    }
    pairs.note("these are separate queues, since letter case counts")
}

/// The note on jobs, in order of time, that come at once and differ only in how their letters are typed.
pub(super) fn jobs(jobs: &[Job]) -> Option<String> {
    let mut pairs = Mentions::default();
    for together in jobs.chunk_by(|left, right| left.submit == right.submit).filter(|together| together.len() > 1) {
        let mut spellings = BTreeMap::new();
        for job in together {
            // Dots and dashes between digits tell `1.11` from `11.1`.
            let numbers: Vec<&str> =
                job.name.split(|letter: char| !letter.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
            if let Some(other) = spellings.insert((plain(&job.name), numbers), &job.name) {
                pairs.add(&format!("{other} and {}", job.name));
            }
        }
    }
    pairs.note("these are separate jobs, since their names differ")
}
