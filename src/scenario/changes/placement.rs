//! Submissions that land elsewhere.

use std::collections::BTreeSet;

use serde::Serialize;

use super::access::{Grantees, Right};
use crate::config::{PlacementRule, RuleKind};
use crate::model::{AppSpec, Rejection};
use crate::scheduler::FairScheduler;

// These stand for names that no file has, and show in a queue's name where a rule uses them.
const ANY_USER: &str = "<user>";
const ANY_GROUP: &str = "<group>";
const ANY_QUEUE: &str = "root.<undeclared>";

/// A submission that lands elsewhere, or that names a queue which is no longer declared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlacementChange {
    /// The queue that it names, if any. `root.<undeclared>` is any that neither file declares.
    pub names: Option<String>,
    /// Who submits it. `<user>` is anybody who has no queue of that name.
    pub user: String,
    /// That user's groups, primary first. `<group>` is any that has no queue of that name.
    pub groups: Vec<String>,
    /// Before.
    pub old: Landing,
    /// After.
    pub new: Landing,
}

/// Where the placement rules send a submission.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Landing {
    /// The leaf, or `None` if it is rejected.
    pub queue: Option<String>,
    /// Whether that leaf is made on demand.
    pub creates_queue: bool,
    /// Whom the ACLs admit there, unless that is everybody.
    pub open_to: Option<Grantees>,
    /// Why it is rejected.
    pub reason: Option<String>,
}

impl Landing {
    fn new(scheduler: &FairScheduler, app: &AppSpec) -> Self {
        let queue = match scheduler.place(app) {
            Ok(placed) => placed.queue,
            // The user stands for many, of whom the ACLs may admit some.
            Err(Rejection::AccessDenied { queue, .. }) => queue,
            Err(rejection) => {
                return Self { queue: None, creates_queue: false, open_to: None, reason: Some(rejection.to_string()) };
            }
        };
        let open_to = Some(Grantees::of(&queue, Right::Submit, scheduler.config())).filter(|all| !all.everybody);
        Self { creates_queue: scheduler.queue(&queue).is_err(), queue: Some(queue), open_to, reason: None }
    }
}

/// Hadoop's name for a rule, and for the one inside it.
#[cfg(feature = "cli")]
pub(crate) fn rule_name(rule: &PlacementRule) -> String {
    rule.parent
        .as_ref()
        .map_or(own_name(rule).to_owned(), |parent| format!("{} under {}", own_name(rule), rule_name(parent)))
}

fn own_name(rule: &PlacementRule) -> &'static str {
    match rule.kind {
        RuleKind::Specified => "specified",
        RuleKind::User if rule.parent.is_some() => "nestedUserQueue",
        RuleKind::User => "user",
        RuleKind::PrimaryGroup => "primaryGroup",
        RuleKind::SecondaryGroupExistingQueue => "secondaryGroupExistingQueue",
        RuleKind::Default(_) => "default",
        RuleKind::Reject => "reject",
    }
}

/// The rules in force, without what has no effect on them.
pub(super) fn rules(scheduler: &FairScheduler) -> Vec<String> {
    fn described(rule: &PlacementRule, scheduler: &FairScheduler) -> String {
        let (queue, could_create) = match &rule.kind {
            RuleKind::Default(queue) => (format!(" {queue}"), scheduler.queue(queue).is_err()),
            kind => (String::new(), !matches!(kind, RuleKind::Reject | RuleKind::SecondaryGroupExistingQueue)),
        };
        let create = if could_create && !rule.create { " (create=false)" } else { "" };
        let parent = rule.parent.as_ref().map(|parent| format!(" under {}", described(parent, scheduler)));
        format!("{}{queue}{create}{}", own_name(rule), parent.unwrap_or_default())
    }
    scheduler.placement_rules().iter().map(|rule| described(rule, scheduler)).collect()
}

pub(super) fn changes(schedulers: [&FairScheduler; 2], submissions: &[AppSpec]) -> Vec<PlacementChange> {
    let known_groups = &schedulers[1].config().settings().user_groups;
    let tried = |app: &AppSpec| {
        let [old, new] = schedulers.map(|scheduler| Landing::new(scheduler, app));
        let groups = app.groups.as_ref().or(known_groups.get(&app.user)).cloned().unwrap_or_default();
        let names = Some(app.queue.clone()).filter(|queue| queue != "default");
        PlacementChange { names, user: app.user.clone(), groups, old, new }
    };
    let by = |user: &str, groups: &[&str]| AppSpec::new("check").user(user).groups(groups.iter().copied());
    let moves = |change: &PlacementChange| change.old.queue != change.new.queue;
    let loses_its_queue = |change: &PlacementChange| {
        change.old.queue == change.names && !change.old.creates_queue && change.new.creates_queue
    };

    let queues: BTreeSet<&str> =
        schedulers.iter().flat_map(|scheduler| scheduler.queues()).map(|queue| queue.name()).collect();
    let anybody = by(ANY_USER, &[ANY_GROUP]);
    let is_leaf =
        |name: &str| schedulers.iter().any(|scheduler| scheduler.queue(name).is_ok_and(|queue| queue.is_leaf()));
    let named = ["default", ANY_QUEUE].into_iter().chain(queues.iter().copied().filter(|name| is_leaf(name)));
    let mut changes: Vec<PlacementChange> = named.map(|queue| tried(&anybody.clone().queue(queue))).collect();
    changes.retain(|change| moves(change) || loses_its_queue(change));

    // A rule may find a queue by the name of a user or group. That matters where it does not for anybody else.
    let usual = tried(&anybody);
    let is_usual = |change: &PlacementChange| {
        let group = change.groups.first().map_or(ANY_GROUP, String::as_str);
        let filled = |landing: &Landing| {
            landing.queue.as_ref().map(|queue| queue.replace(ANY_USER, &change.user).replace(ANY_GROUP, group))
        };
        filled(&usual.old) == change.old.queue && filled(&usual.new) == change.new.queue
    };
    let mut seen = BTreeSet::new();
    for name in queues {
        let mut parts = name.rsplit('.').map(|part| part.replace("_dot_", "."));
        let (Some(own), Some(parent)) = (parts.next(), parts.next()) else { continue };
        let people = [
            by(&own, &[ANY_GROUP]),
            by(ANY_USER, &[&own]),
            by(ANY_USER, &[ANY_GROUP, &own]),
            by(&own, &[&parent]),
            by(&own, &[ANY_GROUP, &parent]),
        ];
        let is_telling = |change: &PlacementChange| moves(change) && !is_usual(change);
        // Of those who move alike, the first is the simplest.
        let is_first = |change: &PlacementChange| seen.insert([change.old.queue.clone(), change.new.queue.clone()]);
        changes.extend(people.iter().map(tried).filter(is_telling).filter(is_first));
    }
    let known_users = known_groups.keys().map(|user| tried(&AppSpec::new("check").user(user)));
    changes.extend(known_users.chain(submissions.iter().map(tried)).filter(moves));
    changes
}
