//! The state of a real cluster, rebuilt from saved replies of `/ws/v1/cluster/apps`, `/nodes` and `/scheduler`.

mod apps;
mod diagnostics;
mod masters;
mod nodes;
mod queues;
mod reservations;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub(crate) use apps::number_of;
use apps::{has_begun, is_finished, is_in_scheduler};
pub(crate) use diagnostics::Diagnosis;
use masters::{MasterSizes, Totals};

use super::mentions::Mentions;
use super::rest::{self, App};
use super::{InputError, Source};
use crate::config::Config;
use crate::explain::{Observed, Obstacle};
use crate::model::{AppId, MAX_TIME, NodeSpec, Rejection, Resources};
use crate::scheduler::FairScheduler;
use crate::scheduler::calls::restore::Seen;

/// What no reply tells, whatever it holds.
const UNTOLD: &str = "the replies do not tell blacklists, or the progress of delay scheduling or preemption; node labels are not modelled";

/// A scheduler in the state that the replies describe. It has totals, and no containers.
pub(crate) struct Snapshot {
    pub(crate) scheduler: FairScheduler,
    /// Every application of the reply, by start time, with its handle or why it has none.
    pub(crate) apps: Vec<(App, Result<AppId, Absence>)>,
    pub(crate) observed: Observed,
    /// What had to be assumed, and what cannot be told.
    pub(crate) notes: Vec<String>,
}

/// Why an application is not in the scheduler.
#[derive(Debug)]
pub(crate) enum Absence {
    /// It is neither `ACCEPTED` nor `RUNNING`, and holds nothing.
    NotLive,
    NoQueue(Rejection),
}

/// What was saved of a cluster.
pub(crate) struct Replies<'a> {
    pub(crate) apps: &'a Source,
    /// The nodes that run.
    pub(crate) nodes: Vec<NodeSpec>,
    /// The file that they come from, if any.
    pub(crate) nodes_file: Option<&'a Source>,
    pub(crate) scheduler: Option<&'a Source>,
}

/// `master` is the size of the masters for which the replies give none.
pub(crate) fn rebuild(
    config: Config,
    replies: &Replies<'_>,
    master: Option<Resources>,
) -> Result<Snapshot, InputError> {
    let settings = config.settings().clone();
    let apps = apps::read(replies.apps, &settings)?;
    let queues = replies.scheduler.map(rest::read_scheduler).transpose()?.unwrap_or_default();
    // An SLS nodes file is no reply, and says nothing of usage or health.
    let reported = replies.nodes_file.and_then(|file| rest::read_nodes(file).ok());
    let mut notes = vec![UNTOLD.to_owned()];

    let mut empty = FairScheduler::new(config);
    let ids: Result<Vec<_>, _> = replies.nodes.iter().map(|node| empty.add_node(0, node.clone())).collect();
    let ids = ids.map_err(|cause| InputError::new("--nodes", cause, "mend the list of nodes"))?;
    match replies.scheduler {
        Some(source) => queues::adopt_limits(&mut empty, &queues, &mut notes)
            .map_err(|cause| InputError::new(source.name(), cause, "save the reply again"))?,
        None => notes.push("the allocation file is taken to be the one in force; --scheduler checks that".to_owned()),
    }

    let live: Vec<&App> = apps.iter().filter(|app| is_in_scheduler(app)).collect();
    let sizes = MasterSizes::new(&live, master, &empty);
    let now = live.iter().map(|app| (app.started + app.elapsed.unwrap_or(0)).min(MAX_TIME)).max().unwrap_or(0);
    let restore = |totals: &Totals| {
        let (mut scheduler, mut notes) = (empty.clone(), notes.clone());
        let handles = restore_apps(&mut scheduler, &live, &queues, &sizes, totals, &mut notes);
        nodes::restore_usage(&mut scheduler, &ids, &replies.nodes, reported.as_deref(), &mut notes);
        scheduler.update(now).map_err(|cause| InputError::new(replies.apps.name(), cause, "mend its times"))?;
        queues::adopt_fair_shares(&mut scheduler, &queues);
        let restored = live.iter().zip(&handles).filter_map(|(&app, handle)| Some((app, *handle.as_ref().ok()?)));
        let restored: Vec<(&App, AppId)> = restored.collect();
        reservations::restore(&mut scheduler, &restored, &mut notes);
        let diagnosed = sizes.totals_by_diagnostics(&scheduler, &restored, totals);
        let observed = observe(&restored, reported.as_deref().unwrap_or_default(), &scheduler);
        Ok::<_, InputError>((scheduler, handles, observed, notes, diagnosed))
    };
    let mut totals = masters::totals_of(&queues, &settings);
    let (mut scheduler, mut handles, mut observed, mut notes, diagnosed) = restore(&totals)?;
    if !diagnosed.is_empty() {
        let mut raised = Mentions::default();
        diagnosed.keys().for_each(|queue| raised.add(queue));
        totals.extend(diagnosed);
        (scheduler, handles, observed, notes, _) = restore(&totals)?;
        notes.extend(raised.note(
            "Hadoop's diagnostics say that maxAMShare binds, so masters of untold size count as the least at which \
             it does, and --scheduler would tell their size, in",
        ));
    }

    let mut handles = handles.into_iter();
    let with_handle = |app: App| {
        let handle = is_in_scheduler(&app).then(|| handles.next()).flatten();
        (app, handle.map_or(Err(Absence::NotLive), |handle| handle.map_err(Absence::NoQueue)))
    };
    Ok(Snapshot { scheduler, apps: apps.into_iter().map(with_handle).collect(), observed, notes })
}

/// Gives the handles in the order of `live`.
fn restore_apps(
    scheduler: &mut FairScheduler,
    live: &[&App],
    queues: &[rest::Queue],
    sizes: &MasterSizes<'_>,
    totals: &Totals,
    notes: &mut Vec<String>,
) -> Vec<Result<AppId, Rejection>> {
    let settings = scheduler.config().settings().clone();
    let mut seen: Vec<Seen<'_>> = live.iter().map(|app| apps::seen(app, sizes.of(app), &settings)).collect();
    let unlisted = queues::unlisted_apps(queues, &seen, notes);
    seen.extend(unlisted);
    sizes.fit_to_totals(live, &mut seen, totals, notes);

    let (begun, waiting): (Vec<_>, Vec<_>) = seen.into_iter().enumerate().partition(|(_, app)| app.usage.is_some());
    let restored = begun.into_iter().chain(waiting).map(|(index, app)| (index, scheduler.restore_app(app)));
    let handles: Vec<_> = restored.collect::<BTreeMap<_, _>>().into_values().take(live.len()).collect();

    let [mut silent, mut homeless] = <[Mentions; 2]>::default();
    let tells_requests = live.iter().any(|app| !app.requests.is_empty());
    for (app, handle) in live.iter().zip(&handles) {
        if app.state == "RUNNING" && !tells_requests {
            silent.add(&app.id);
        }
        if handle.is_err() {
            homeless.add(&app.queue);
        }
    }
    notes.extend(silent.note("running with no resourceRequests, so wanting nothing unless the server left them out"));
    notes.extend(homeless.note("applications left out, as the allocations allow no such leaf queue"));
    if settings.resource_count() > 2 {
        notes.push("the applications' usage is told in memory and vcores only".to_owned());
    }
    handles
}

fn observe(apps: &[(&App, AppId)], nodes: &[rest::Node], scheduler: &FairScheduler) -> Observed {
    let mut observed = Observed::new(nodes::unhealthy(nodes));
    for &(app, handle) in apps {
        if is_finished(app) {
            observed.finished.insert(handle);
        } else if app.state == "ACCEPTED" && has_begun(app) && !app.unmanaged {
            let since_launch_ms = app.launched.map(|launched| scheduler.now().saturating_sub(launched));
            let obstacle = Obstacle::MasterNotRegistered { host: app.master_host.clone(), since_launch_ms };
            observed.unregistered.insert(handle, obstacle);
        }
    }
    observed
}
