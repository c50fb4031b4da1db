//! What an entry of `/apps` says of an application's state in the scheduler.

use std::collections::BTreeMap;

use crate::config::Settings;
use crate::formats::allocations::amounts::shown_whole;
use crate::formats::rest::{self, App};
use crate::formats::{InputError, Source};
use crate::model::{RequestKey, Resources};
use crate::queue::Entry;
use crate::scheduler::calls::restore::Seen;

/// The sequence number of an id such as `application_1700000000000_0042`, or a bare number.
pub(crate) fn number_of(id: &str) -> Option<u32> {
    let in_id = id.strip_prefix("application_").and_then(|rest| Some(rest.split_once('_')?.1));
    in_id.unwrap_or(id).parse().ok()
}

/// The last entry of each application, by start time.
pub(super) fn read(source: &Source, settings: &Settings) -> Result<Vec<App>, InputError> {
    let by_id: BTreeMap<String, App> = rest::read_apps(source)?.into_iter().map(|app| (app.id.clone(), app)).collect();
    let mut apps: Vec<App> = by_id.into_values().collect();
    apps.sort_by_key(|app| app.started);
    apps.iter().filter(|app| is_in_scheduler(app)).try_for_each(|app| check(app, source, settings))?;
    Ok(apps)
}

fn check(app: &App, source: &Source, settings: &Settings) -> Result<(), InputError> {
    let asked = app.requests.iter().map(|request| request.size.resources(settings));
    match asked.chain([usage(app), reserved(app)]).find(|size| !settings.can_hold(size)) {
        None => Ok(()),
        Some(size) => Err(InputError::new(
            source.name(),
            format_args!("{:?} holds or asks for {}", app.id, shown_whole(&size, settings)),
            format!("give amounts from 0 to {}", Resources::MAX_AMOUNT),
        )),
    }
}

pub(super) fn usage(app: &App) -> Resources {
    Resources::new(app.allocated_mb.unwrap_or(0), app.allocated_vcores.unwrap_or(0))
}

pub(super) fn reserved(app: &App) -> Resources {
    Resources::new(app.reserved_mb, app.reserved_vcores)
}

pub(super) fn is_finished(app: &App) -> bool {
    matches!(&*app.state, "FINISHED" | "FAILED" | "KILLED")
}

/// An application is `FINISHED` once its master has unregistered. It keeps its containers, and counts
/// against every limit, until the master's process ends.
pub(super) fn is_in_scheduler(app: &App) -> bool {
    matches!(&*app.state, "ACCEPTED" | "RUNNING") || is_finished(app) && !usage(app).is_zero()
}

/// An application stays `ACCEPTED` until the master that it was granted has registered.
pub(super) fn has_begun(app: &App) -> bool {
    app.state == "RUNNING" || !usage(app).is_zero()
}

/// `master` is the size of its master, unless that is unmanaged.
pub(super) fn seen<'a>(app: &'a App, master: Option<Resources>, settings: &Settings) -> Seen<'a> {
    let usage = has_begun(app).then(|| usage(app));
    let mut by_key: BTreeMap<RequestKey, BTreeMap<&str, Entry>> = BTreeMap::new();
    for request in app.requests.iter().filter(|_| !is_finished(app)) {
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
