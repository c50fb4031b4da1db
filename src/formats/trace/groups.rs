//! No record of a cluster names its users' groups, yet ACLs and placement rules ask for them.

use crate::config::{Config, PlacementRule, RuleKind, names};
use crate::formats::mentions::Mentions;
use crate::workload::Job;

/// Where the settings give no groups for the user of an application that really ran, assumes those that take it
/// to its queue. Returns the note on that.
pub(super) fn assume(jobs: &mut [Job], config: &Config) -> Option<String> {
    let allocations = config.allocations();
    let places_by_group = allocations.placement.iter().any(reads_groups);
    let mut users = Mentions::default();
    for job in jobs.iter_mut().filter(|job| job.observed().is_some()) {
        if config.settings().user_groups.contains_key(&job.user) {
            continue;
        }
        let queue = names::qualified(&job.queue);
        let declared = names::ancestors(&queue).filter_map(|name| allocations.queues.get(name));
        let acls: Vec<_> = declared.flat_map(|queue| [&queue.acl_submit, &queue.acl_administer]).flatten().collect();
        let mut groups: Vec<String> = Vec::new();
        if places_by_group {
            // Under `nestedUserQueue` the group names the parent.
            let own = job.user.replace('.', "_dot_");
            let group = queue.rsplit('.').find(|&part| part != own && part != names::ROOT).unwrap_or(&own);
            groups.push(group.replace("_dot_", "."));
        }
        if !acls.iter().any(|acl| acl.allows(&job.user, &groups)) {
            groups.extend(acls.iter().flat_map(|acl| acl.groups()).next().map(str::to_owned));
        }
        if !groups.is_empty() {
            users.add(&job.user);
            job.extras_mut().groups = Some(groups);
        }
    }
    users.note(
        "their groups are not known (set hadoop.user.group.static.mapping.overrides to give them), so those that lead \
         to the queues where they ran are assumed for",
    )
}

fn reads_groups(rule: &PlacementRule) -> bool {
    matches!(rule.kind, RuleKind::PrimaryGroup | RuleKind::SecondaryGroupExistingQueue)
        || rule.parent.as_deref().is_some_and(reads_groups)
}
