//! Sizes that were probably written in another unit.

use crate::config::Settings;
use crate::formats::number::excerpt;
use crate::workload::Job;

/// Hardly a process runs in fewer MB, and containers of this many GB are common.
const LEAST_LIKELY_MB: i64 = 128;

/// The note on memory that looks like a number of GB, unless the cluster does grant containers that small.
pub(super) fn in_gigabytes(jobs: &[Job], settings: &Settings) -> Option<String> {
    let memory = settings.resource_types.first()?;
    let unlikely = 1..LEAST_LIKELY_MB.min(memory.minimum.max(memory.increment));
    let (job, megabytes) = jobs.iter().find_map(|job| {
        let tasks = job.stages.iter().flat_map(|stage| &stage.tasks).map(|tasks| &tasks.size);
        Some((job, tasks.chain(&job.master).map(|size| size.memory()).find(|amount| unlikely.contains(amount))?))
    })?;
    Some(format!(
        "the job {:?} asks for {megabytes} MB, which was probably meant as {megabytes} GB: \
         memory is read in MB, so write {}",
        excerpt(&job.name),
        megabytes * 1_024
    ))
}
