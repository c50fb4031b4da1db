//! Fits the time that applications spend on other things than their tasks.

use std::collections::BTreeMap;

use super::life::{Life, PROMPT, median};
use crate::config::Settings;
use crate::explain::words::counted;
use crate::formats::number::excerpt;
use crate::formats::trace::times::MASTER_LATENCY;
use crate::model::Millis;
use crate::workload::Overheads;

/// Hadoop's default for nodes, and the simulator's.
pub(super) const HEARTBEAT: Millis = 1_000;
/// So many types of application get a note.
const MAX_NOTES: usize = 8;

/// What one application shows, or the medians of its type.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Measures {
    /// From a master's grant until it registered.
    registration: Option<Millis>,
    /// From then until its first ask. That shows only if the ask was answered at once.
    first_ask: Option<Millis>,
    launch: Option<Millis>,
    linger: Option<Millis>,
}

impl Measures {
    pub(super) fn of(life: &Life<'_>) -> Self {
        let registered = |attempt| life.application.registered(attempt);
        let registrations =
            life.masters.iter().filter_map(|master| registered(master.attempt)?.checked_sub(master.granted));
        let attempts = life.tasks.chunk_by(|left, right| left.attempt == right.attempt);
        let first_asks = attempts.filter_map(|tasks| {
            tasks.iter().map(|task| task.first_sign).min()?.checked_sub(registered(tasks[0].attempt)?)
        });
        Self {
            registration: median(registrations.collect()),
            first_ask: median(first_asks.filter(|&time| time <= PROMPT).collect()),
            launch: median(life.tasks.iter().filter_map(|task| task.launch).collect()),
            linger: life
                .masters
                .last()
                .zip(life.finished)
                .map(|(master, finished)| master.ended.saturating_sub(finished)),
        }
    }

    fn or(self, usual: Self) -> Self {
        Self {
            registration: self.registration.or(usual.registration),
            first_ask: self.first_ask.or(usual.first_ask),
            launch: self.launch.or(usual.launch),
            linger: self.linger.or(usual.linger),
        }
    }

    /// From a master's registration until its first ask.
    pub(super) fn first_ask(self) -> Millis {
        self.first_ask.unwrap_or(MASTER_LATENCY)
    }

    /// With no clean-up. The simulator adds a heartbeat to the start-up.
    pub(super) fn overheads(self) -> Overheads {
        let startup = (self.registration.unwrap_or(0) + self.first_ask()).saturating_sub(MASTER_LATENCY);
        Overheads::new(startup, self.linger.unwrap_or(0), self.launch.unwrap_or(0))
    }
}

/// The measures of all applications, by their type.
#[derive(Default)]
pub(super) struct Samples(BTreeMap<String, Vec<Measures>>);

impl Samples {
    pub(super) fn add(&mut self, life: &Life<'_>) {
        self.0.entry(life.application_type().to_owned()).or_default().push(Measures::of(life));
    }
}

pub(super) struct Fit {
    /// By type, the medians and the number of applications.
    usual: BTreeMap<String, (Measures, usize)>,
    /// The mean wait for a tick and then for any node's heartbeat, which lies between an ask and the first sign of it.
    pub(super) unseen: Millis,
}

impl Fit {
    pub(super) fn new(samples: Samples, nodes: usize, settings: &Settings) -> Self {
        let medians = |all: &[Measures]| {
            let of = |measure: fn(&Measures) -> Option<Millis>| median(all.iter().filter_map(measure).collect());
            Measures {
                registration: of(|one| one.registration),
                first_ask: of(|one| one.first_ask),
                launch: of(|one| one.launch),
                linger: of(|one| one.linger),
            }
        };
        let usual = samples.0.into_iter().map(|(kind, all)| (kind, (medians(&all), all.len()))).collect();
        Self {
            usual,
            unseen: settings.update_interval / 2 + if nodes == 0 { 0 } else { HEARTBEAT / (nodes as Millis + 1) },
        }
    }

    /// An application's own measures, and those of its type where it has none.
    pub(super) fn measures(&self, life: &Life<'_>) -> Measures {
        let usual = self.usual.get(life.application_type()).map(|&(usual, _)| usual).unwrap_or_default();
        self.until_ask(Measures::of(life).or(usual))
    }

    fn until_ask(&self, measures: Measures) -> Measures {
        Measures { first_ask: measures.first_ask.map(|time| time.saturating_sub(self.unseen)), ..measures }
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        self.usual.iter().take(MAX_NOTES).map(|(kind, &(usual, count))| {
            let Overheads { startup, linger, launch, .. } = self.until_ask(usual).overheads();
            let [startup, linger, launch] = [startup, linger, launch].map(|time| time as f64 / 1e3);
            let kind = if kind.is_empty() { "no known type".to_owned() } else { format!("type {}", excerpt(kind)) };
            format!(
                "median overheads of {} of {kind}: start-up {startup:.1}s, launch {launch:.1}s, lingering {linger:.1}s",
                counted(count, "application")
            )
        })
    }
}
