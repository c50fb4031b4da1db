//! The reason for which a job is rejected, in words.

use crate::config::{Limit, names};
use crate::model::{AppSpec, Error, Rejection, Resources};
use crate::scheduler::FairScheduler;
use crate::workload::Job;

pub(super) fn in_words(refusal: &Error, scheduler: &FairScheduler) -> String {
    match refusal {
        Error::Rejected(rejection) => scheduler.explain_zero_maximum(rejection).unwrap_or(rejection.to_string()),
        other => other.to_string(),
    }
}

pub(super) fn of_submission(refusal: &Error, job: &Job, scheduler: &FairScheduler) -> String {
    let mut spec = AppSpec::new(&job.name).queue(&job.queue).user(&job.user);
    spec.groups.clone_from(&job.extras().groups);
    if let Error::Rejected(rejection) = refusal
        && let Rejection::MasterTooLarge { size, .. } = &**rejection
        && let Ok(placement) = scheduler.place(&spec)
    {
        return too_large("a master", size, &placement.queue, scheduler);
    }
    in_words(refusal, scheduler)
}

/// Names every limit that the size is above, since lifting only some of them would not help.
pub(super) fn too_large(what: &str, size: &Resources, queue: &str, scheduler: &FairScheduler) -> String {
    let (settings, queues) = (scheduler.config().settings(), &scheduler.config().allocations().queues);
    let of_queue = names::ancestors(queue).find_map(|name| match &queues.get(name)?.max_container_allocation {
        Some(Limit::Amounts(amounts)) => Some((name, amounts)),
        _ => None,
    });
    let (mut amounts, mut limits) = (Vec::new(), Vec::new());
    for (index, kind) in settings.resource_types.iter().enumerate() {
        let (key, unit) = match index {
            Resources::MEMORY => ("yarn.scheduler.maximum-allocation-mb".to_owned(), "MB"),
            Resources::VCORES => ("yarn.scheduler.maximum-allocation-vcores".to_owned(), "vcores"),
            _ => (format!("yarn.resource-types.{}.maximum-allocation", kind.name), kind.name.as_str()),
        };
        let candidates = [
            Some((key, kind.maximum)),
            of_queue.and_then(|(name, most)| Some((format!("maxContainerAllocation of {name}"), *most.get(index)?))),
            scheduler.largest_node().map(|node| ("the largest node".to_owned(), node.get(index))),
        ];
        let (asked, earlier) = (size.get(index), limits.len());
        let passed = candidates.into_iter().flatten().filter(|&(_, most)| asked > most);
        limits.extend(passed.map(|(name, most)| format!("{name} ({most} {unit})")));
        amounts.extend((limits.len() > earlier).then(|| format!("{asked} {unit}")));
    }
    let these = if limits.len() == 1 { "that limit" } else { "these limits" };
    format!(
        "the ResourceManager refuses {what} of {}, which is above {}; raise {these}, or ask for less",
        amounts.join(" and "),
        limits.join(" and ")
    )
}
