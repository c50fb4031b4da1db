//! Decides that the live jobs are stuck.
//!
//! It reads only what both engines must agree on, and never an appetite or a deadline, so its
//! verdict and the time of it are the same however the run is made.

use super::jobs::Jobs;
use super::{Ending, Options};
use crate::config::{Allocations, Preemption};
use crate::model::{MAX_TIME, Millis, Resources};
use crate::scheduler::FairScheduler;

/// How many reviews may find kills and no milestone before the run counts as going in circles.
const FRUITLESS_REVIEWS: u32 = 50;
/// How many may find no milestone, while only the timers of masters of your own keep the run going.
const IDLE_REVIEWS: u32 = 100_000;
/// A preemption timeout of a thousand years is a way to write "never".
const NEVER: Millis = MAX_TIME / 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Watchdog {
    milestones: u64,
    kills: u64,
    fruitless_reviews: u32,
    idle_reviews: u32,
}

pub(super) enum Verdict {
    Over(Ending),
    ReviewAt(Millis),
}

impl Watchdog {
    /// `settled` is the later of the last activity and the last thing planned. The next review comes
    /// after it, so every task that runs now will by then have finished or been killed.
    pub(super) fn review(&mut self, settled: Millis, jobs: &Jobs, scheduler: &FairScheduler) -> Verdict {
        let has_killed = std::mem::replace(&mut self.kills, jobs.kills) != jobs.kills;
        if std::mem::replace(&mut self.milestones, jobs.milestones) != jobs.milestones {
            (self.fruitless_reviews, self.idle_reviews) = (0, 0);
        } else {
            self.fruitless_reviews += u32::from(has_killed);
            self.idle_reviews += 1;
        }
        let patience = longest_silence(self.fruitless_reviews > 0, scheduler, jobs.options());
        match settled.saturating_add(patience) {
            time if time <= scheduler.now() => Verdict::Over(Ending::Deadlock),
            _ if self.fruitless_reviews >= FRUITLESS_REVIEWS => Verdict::Over(Ending::Livelock),
            _ if self.idle_reviews >= IDLE_REVIEWS => Verdict::Over(Ending::Deadlock),
            time => Verdict::ReviewAt(time),
        }
    }
}

/// Twice the longest that a scheduler, left alone, can grant and kill nothing and then do so again.
fn longest_silence(is_preempting: bool, scheduler: &FairScheduler, options: &Options) -> Millis {
    let settings = scheduler.config().settings();
    // One round of heartbeats drops stale claims, and the next grants.
    let mut rounds = 2;
    if let Some(delay) = settings.locality_delay.filter(|_| scheduler.apps().any(|app| app.names_places())) {
        // At worst one node in a round counts as an offer, and each level is left one offer late.
        let offers = f64::from(delay.node.min(1.0) + delay.rack.min(1.0)) * scheduler.nodes().count() as f64;
        rounds += offers.ceil() as u64 + 4;
    }
    let mut silence = options.node_heartbeat.saturating_mul(rounds).saturating_add(2 * settings.update_interval);
    if let Some(preemption) = &settings.preemption
        && (is_preempting || may_preempt(preemption, scheduler))
        && let Some(timeout) = longest_timeout(scheduler.config().allocations())
    {
        silence = silence.saturating_add(timeout + 2 * preemption.wait_before_kill + preemption.wait_before_next_check);
    }
    silence.saturating_mul(2)
}

/// Whether the cluster is busy enough for starvation to count. It errs towards yes.
fn may_preempt(preemption: &Preemption, scheduler: &FairScheduler) -> bool {
    let least = f64::from(preemption.utilization_threshold) - 0.001;
    [Resources::MEMORY, Resources::VCORES]
        .into_iter()
        .any(|kind| scheduler.usage().get(kind) as f64 >= least * scheduler.capacity().get(kind) as f64)
}

fn longest_timeout(allocations: &Allocations) -> Option<Millis> {
    let declared = allocations.queues.values();
    declared
        .flat_map(|queue| [queue.min_share_preemption_timeout, queue.fair_share_preemption_timeout])
        .chain([allocations.default_min_share_preemption_timeout, allocations.default_fair_share_preemption_timeout])
        .flatten()
        .filter(|&timeout| timeout < NEVER)
        .max()
}
