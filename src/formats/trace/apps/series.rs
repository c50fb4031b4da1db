//! What any number of replies say of each application, in far less room than the replies take.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::config::Settings;
use crate::formats::rest::{Amounts, App, read_apps};
use crate::formats::{InputError, Source};
use crate::model::{Millis, Resources};
use crate::workload::limits::MAX_JOBS;

/// The most accounts of live applications, and requests in them. A day of 500, polled every 10 s, has 4,320,000.
const MAX_ENTRIES: usize = 10_000_000;

/// Replies, which may come in any order.
#[derive(Clone, Debug, Default)]
pub(in crate::formats::trace) struct Series {
    by_id: BTreeMap<String, History>,
    entries: usize,
}

#[derive(Clone, Debug)]
pub(super) struct History {
    pub(super) latest: App,
    /// The file that has that account.
    pub(super) file: Arc<str>,
    /// From before it finished, in order of time.
    pub(super) polls: Vec<Poll>,
    /// The least `memorySeconds` that it had once it had finished. Its master may have run on.
    pub(super) memory_seconds_at_finish: Option<i64>,
}

/// One account of a live application.
#[derive(Clone, Debug, Default)]
pub(super) struct Poll {
    /// Since its submission.
    pub(super) time: Millis,
    /// Whether its master has registered. Until then the only container, held or asked for, is the master's.
    pub(super) is_registered: bool,
    pub(super) containers: u32,
    pub(super) memory_mb: i64,
    pub(super) vcores: i64,
    pub(super) memory_seconds: i64,
    pub(super) preempted_masters: u32,
    pub(super) preempted_tasks: u32,
    pub(super) wanted: Box<[Wanted]>,
}

/// Containers that are asked for and not yet granted.
#[derive(Clone, Debug)]
pub(super) struct Wanted {
    pub(super) priority: i32,
    pub(super) size: Amounts,
    pub(super) count: u32,
}

impl Series {
    pub(in crate::formats::trace) fn add_replies(&mut self, source: &Source) -> Result<(), InputError> {
        self.add(source.name(), read_apps(source)?)
    }

    pub(super) fn add(&mut self, file: &str, apps: Vec<App>) -> Result<(), InputError> {
        let name: Arc<str> = file.into();
        let too_many = |most: u64, what: &str| {
            InputError::new(file, format_args!("with this there are more than {most} {what}"), "take a shorter period")
        };
        for mut app in apps {
            let history = self.by_id.entry(app.id.clone()).or_insert_with(|| History {
                latest: App::default(),
                file: Arc::clone(&name),
                polls: Vec::new(),
                memory_seconds_at_finish: None,
            });
            if app.finished.is_some() {
                history.memory_seconds_at_finish =
                    history.memory_seconds_at_finish.into_iter().chain(app.memory_seconds).min();
            } else if let Some(poll) = Poll::of(&mut app) {
                self.entries += 1 + poll.wanted.len();
                history.polls.push(poll);
            }
            let age = |app: &App| (app.finished.is_some(), app.elapsed, app.memory_seconds);
            if age(&app) >= age(&history.latest) {
                (history.latest, history.file) = (app, Arc::clone(&name));
            }
            if self.by_id.len() as u64 > MAX_JOBS {
                return Err(too_many(MAX_JOBS, "applications"));
            }
            if self.entries > MAX_ENTRIES {
                return Err(too_many(MAX_ENTRIES as u64, "accounts of live applications and their requests"));
            }
        }
        Ok(())
    }

    /// Puts the polls in order. It is called once all the replies have been added.
    pub(in crate::formats::trace) fn sort(&mut self) {
        for History { polls, .. } in self.by_id.values_mut() {
            polls.sort_by_key(|poll| poll.time);
            polls.dedup_by_key(|poll| poll.time);
        }
    }

    pub(super) fn histories(&self) -> impl Iterator<Item = &History> {
        self.by_id.values()
    }

    /// Hadoop 2.6 gives no requests, and `deSelects=resourceRequests` leaves them out.
    pub(super) fn shows_requests(&self) -> bool {
        self.histories().flat_map(|history| &history.polls).any(|poll| !poll.wanted.is_empty())
    }
}

impl History {
    /// The size of its master, if a poll shows that alone.
    pub(super) fn master(&self, settings: &Settings) -> Option<Resources> {
        let sizes = self.polls.iter().filter_map(|poll| match (poll.containers, &*poll.wanted) {
            (0, [wanted]) if !poll.is_registered => Some(wanted.size.resources(settings)),
            (1, _) => Some(Resources::new(poll.memory_mb, poll.vcores)),
            _ => None,
        });
        sizes.filter(|_| !self.latest.unmanaged).find(|size| size.memory() > 0 && size.iter().all(|amount| amount >= 0))
    }

    /// When its master was launched. With no `launchTime`, that is between the polls on either side.
    pub(super) fn launch(&self) -> Option<Millis> {
        let app = &self.latest;
        if app.tells_launch || app.unmanaged {
            return app.launched.map(|launched| launched.saturating_sub(app.started));
        }
        let waiting = self.polls.iter().take_while(|poll| poll.containers == 0 && poll.memory_seconds == 0).count();
        let earliest = self.polls[..waiting].last().map(|poll| poll.time);
        match self.polls.get(waiting) {
            Some(next) if next.containers == 1 && next.memory_mb > 0 => {
                let held = next.memory_seconds.saturating_mul(1_000) / next.memory_mb;
                Some(next.time.saturating_sub(held.unsigned_abs()).max(earliest.unwrap_or(0)))
            }
            Some(next) => earliest.map(|earliest| earliest.midpoint(next.time)),
            None => earliest,
        }
    }
}

impl Poll {
    fn of(app: &mut App) -> Option<Self> {
        let count = |figure: i64| u32::try_from(figure).unwrap_or(u32::MAX);
        let amount = |figure: Option<i64>| figure.unwrap_or(0).min(Resources::MAX_AMOUNT);
        // The requests for nodes and racks repeat what the one for any place counts.
        let requests = std::mem::take(&mut app.requests).into_iter().filter(|each| each.place == "*" && each.count > 0);
        Some(Self {
            time: app.elapsed?,
            is_registered: app.state == "RUNNING",
            containers: count(app.running_containers.unwrap_or(0)),
            memory_mb: amount(app.allocated_mb),
            vcores: amount(app.allocated_vcores),
            memory_seconds: app.memory_seconds?,
            preempted_masters: count(app.preempted_masters.unwrap_or(0)),
            preempted_tasks: count(app.preempted_tasks.unwrap_or(0)),
            wanted: requests
                .map(|each| Wanted { priority: each.priority, size: each.size, count: each.count })
                .collect(),
        })
    }
}
