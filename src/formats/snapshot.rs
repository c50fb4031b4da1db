//! The state of a real cluster, rebuilt from saved replies of `/ws/v1/cluster/apps` and `/nodes`.

use std::collections::BTreeMap;

use super::mentions::Mentions;
use super::rest::{self, App};
use super::{InputError, Source};
use crate::config::{Config, Settings};
use crate::model::{AppId, MAX_TIME, NodeSpec, Rejection, RequestKey, Resources};
use crate::queue::Entry;
use crate::scheduler::FairScheduler;
use crate::scheduler::calls::restore::Seen;

/// What no reply tells, whatever it holds.
const UNTOLD: &str = "the replies do not tell reservations, blacklists, the progress of delay scheduling or preemption, \
                      or whether the allocation file is the one in force; node labels are not modelled";

/// A scheduler in the state that the replies describe. It has totals, and no containers.
pub(crate) struct Snapshot {
    pub(crate) scheduler: FairScheduler,
    /// Every application of the reply, by start time, with its handle or why it has none.
    pub(crate) apps: Vec<(App, Result<AppId, Absence>)>,
    /// What had to be assumed, and what cannot be told.
    pub(crate) notes: Vec<String>,
}

/// Why an application is not in the scheduler.
#[derive(Debug)]
pub(crate) enum Absence {
    /// It is neither `ACCEPTED` nor `RUNNING`.
    NotLive,
    NoQueue(Rejection),
}

/// The nodes, and the reply that says what each has in use, if they come from one.
pub(crate) struct Cluster<'a> {
    pub(crate) nodes: Vec<NodeSpec>,
    pub(crate) reply: Option<&'a Source>,
}

/// The sequence number of an id such as `application_1700000000000_0042`, or a bare number.
pub(crate) fn number_of(id: &str) -> Option<u32> {
    let in_id = id.strip_prefix("application_").and_then(|rest| Some(rest.split_once('_')?.1));
    in_id.unwrap_or(id).parse().ok()
}

/// `master` is the size of the masters for which the reply gives none.
pub(crate) fn rebuild(
    config: Config,
    source: &Source,
    cluster: Cluster<'_>,
    master: Option<Resources>,
) -> Result<Snapshot, InputError> {
    let settings = config.settings().clone();
    let by_id: BTreeMap<String, App> = rest::read_apps(source)?.into_iter().map(|app| (app.id.clone(), app)).collect();
    let mut apps: Vec<App> = by_id.into_values().collect();
    apps.sort_by_key(|app| app.started);
    let live = || apps.iter().enumerate().filter(|(_, app)| matches!(&*app.state, "ACCEPTED" | "RUNNING"));
    live().try_for_each(|(_, app)| check(app, source, &settings))?;

    let mut scheduler = FairScheduler::new(config);
    let refused = |cause| InputError::new("--nodes", cause, "mend the list of nodes");
    let ids: Result<Vec<_>, _> = cluster.nodes.iter().map(|node| scheduler.add_node(0, node.clone())).collect();
    let ids = ids.map_err(refused)?;

    let assumed = master.or_else(|| commonest(live().filter_map(|(_, app)| told_master(app, &settings))));
    let assumed = assumed.unwrap_or_else(|| Resources::new(1_024, 1).max(&settings.minimum_allocation()));
    let [mut guessed, mut silent, mut homeless] = <[Mentions; 3]>::default();
    let mut handles: Vec<Result<AppId, Absence>> = apps.iter().map(|_| Err(Absence::NotLive)).collect();
    for (index, app) in live().filter(|(_, app)| has_begun(app)).chain(live().filter(|(_, app)| !has_begun(app))) {
        if !app.unmanaged && told_master(app, &settings).is_none() {
            guessed.add(&app.id);
        }
        if has_begun(app) && app.requests.is_empty() {
            silent.add(&app.id);
        }
        handles[index] = scheduler.restore_app(seen(app, &assumed, &settings)).map_err(Absence::NoQueue);
        if handles[index].is_err() {
            homeless.add(&app.queue);
        }
    }

    let mut notes = vec![UNTOLD.to_owned()];
    notes.extend(guessed.note(&format!("masters of untold size count as {assumed}, which --master-size changes")));
    notes.extend(silent.note("running with no resourceRequests, so wanting nothing unless the server left them out"));
    notes.extend(homeless.note("applications left out, as the allocations allow no such leaf queue"));
    if settings.resource_count() > 2 {
        notes.push("the applications' usage is told in memory and vcores only".to_owned());
    }
    let held = scheduler.usage().clone();
    let used = match cluster.reply.map(rest::read_nodes) {
        Some(Ok(reported)) => used_on(&cluster.nodes, &reported, &settings),
        _ => {
            notes.push("no saved /nodes reply says what each node holds, so they are filled one by one".to_owned());
            packed(&cluster.nodes, held.clone())
        }
    };
    let on_nodes: Resources = used.iter().sum();
    let surplus = scheduler.restore_usage(ids.into_iter().zip(used));
    if surplus.memory() > 0 {
        notes.push(format!("the nodes hold {surplus} more than the applications listed, so queues may be fuller"));
    } else if held.memory() > on_nodes.memory() {
        notes.push(format!("the applications hold {held} and the nodes only {on_nodes}: save both replies at once"));
    }
    let now = live().map(|(_, app)| (app.started + app.elapsed.unwrap_or(0)).min(MAX_TIME)).max().unwrap_or(0);
    scheduler.update(now).map_err(|cause| InputError::new(source.name(), cause, "mend its times"))?;
    Ok(Snapshot { scheduler, apps: apps.into_iter().zip(handles).collect(), notes })
}

fn check(app: &App, source: &Source, settings: &Settings) -> Result<(), InputError> {
    let mut sizes = app.requests.iter().map(|request| request.size.resources(settings)).chain([usage(app)]);
    match sizes.find(|size| !settings.can_hold(size)) {
        None => Ok(()),
        Some(size) => Err(InputError::new(
            source.name(),
            format_args!("{:?} holds or asks for {size}", app.id),
            format!("give amounts from 0 to {}", Resources::MAX_AMOUNT),
        )),
    }
}

fn usage(app: &App) -> Resources {
    Resources::new(app.allocated_mb.unwrap_or(0), app.allocated_vcores.unwrap_or(0))
}

/// An application stays `ACCEPTED` until the master that it was granted has registered.
fn has_begun(app: &App) -> bool {
    app.state == "RUNNING" || !usage(app).is_zero()
}

/// The size of a managed master, from a lone container, the first request or Hadoop's diagnostics.
fn told_master(app: &App, settings: &Settings) -> Option<Resources> {
    let from_diagnostics = || {
        let (memory, rest) = app.diagnostics.split_once("Resource request: <memory:")?.1.split_once(", vCores:")?;
        Some(Resources::new(memory.parse().ok()?, rest.split(['>', ',']).next()?.parse().ok()?))
    };
    let size = if has_begun(app) {
        Some(usage(app)).filter(|_| app.running_containers == Some(1))
    } else {
        let wanted = app.requests.iter().filter(|request| request.place == "*" && request.count > 0);
        let first = wanted.min_by_key(|request| (request.priority, request.allocation_id));
        first.map(|request| request.size.resources(settings)).or_else(from_diagnostics)
    };
    size.filter(|size| !app.unmanaged && !size.is_zero() && settings.can_hold(size))
}

fn commonest(sizes: impl Iterator<Item = Resources>) -> Option<Resources> {
    let mut counts: BTreeMap<Vec<i64>, usize> = BTreeMap::new();
    sizes.for_each(|size| *counts.entry(size.into()).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(size, _)| size.into())
}

fn seen<'a>(app: &'a App, assumed_master: &Resources, settings: &Settings) -> Seen<'a> {
    let usage = has_begun(app).then(|| usage(app));
    let assumed = || usage.as_ref().map_or(assumed_master.clone(), |usage| usage.min(assumed_master));
    let master = (!app.unmanaged).then(|| told_master(app, settings).unwrap_or_else(assumed));
    let mut by_key: BTreeMap<RequestKey, BTreeMap<&str, Entry>> = BTreeMap::new();
    for request in &app.requests {
        let entry =
            Entry { size: request.size.resources(settings), count: request.count, is_strict: !request.relax_locality };
        let key = RequestKey { priority: request.priority, allocation_id: request.allocation_id };
        by_key.entry(key).or_default().insert(&request.place, entry);
    }
    let outstanding = by_key.into_iter().filter_map(|(key, mut places)| {
        let anywhere = places.remove("*").filter(|entry| entry.count > 0 && !entry.size.is_zero())?;
        Some((key, anywhere, places.into_iter().collect()))
    });
    let mut requests: Vec<_> = outstanding.collect();
    if let Some(size) = master.clone().filter(|_| usage.is_none() && requests.is_empty()) {
        requests.push((RequestKey::MASTER, Entry { size, count: 1, is_strict: false }, Vec::new()));
    }
    let (name, user, queue) = (&*app.id, &*app.user, &*app.queue);
    Seen { name, user, queue, number: number_of(&app.id), start_time: app.started, master, usage, requests }
}

/// A node goes by its host or, where a host has several, by its id.
fn used_on(nodes: &[NodeSpec], reported: &[rest::Node], settings: &Settings) -> Vec<Resources> {
    let mut running: Vec<&rest::Node> = reported.iter().filter(|node| node.is_running()).collect();
    running.sort_by_key(|node| &node.id);
    let mut by_name = BTreeMap::new();
    for node in running {
        by_name.entry(&node.host).or_insert(node);
        by_name.entry(&node.id).or_insert(node);
    }
    let used =
        |spec: &NodeSpec| by_name.get(&spec.name).map(|node| node.used.resources(settings).max(&Resources::ZERO));
    nodes.iter().map(|spec| used(spec).unwrap_or_default()).collect()
}

fn packed(nodes: &[NodeSpec], mut left: Resources) -> Vec<Resources> {
    let fill = |node: &NodeSpec| {
        let used = left.min(&node.capacity);
        left -= &used;
        used
    };
    nodes.iter().map(fill).collect()
}
