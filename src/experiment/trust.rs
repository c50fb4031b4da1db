//! Reasons not to trust what a replay of a real cluster predicts. `docs/replay.md` lists them.

use std::collections::BTreeSet;

use super::figure::TURNAROUND;
use super::{Candidate, Turnaround, Verdict};
use crate::config::names;
use crate::explain::words::counted;
use crate::formats::Diagnostic;
use crate::model::Millis;
use crate::scenario::Diagnostics;
use crate::scenario::words::duration;
use crate::sim::Results;
use crate::workload::{self, Evidence, Job, Workload};

/// A baseline misses if it is off by more than this part of what was observed, and by more than a few heartbeats.
const MOST_MISS: f64 = 0.1;
const LEAST_MISS: f64 = 3_000.0;
/// Up to this size, the order of the nodes' heartbeats often decides who gets a container.
const SMALL_CLUSTER: usize = 20;
const MOST_NAMED: usize = 5;

/// That one seed misleads, if a real cluster's jobs are replayed on few nodes.
pub(crate) fn one_seed(workload: &Workload) -> Option<Diagnostic> {
    let is_small = workload.nodes.len() <= SMALL_CLUSTER;
    (is_small && workload.jobs.iter().any(|job| job.observed().is_some())).then(|| {
        let nodes = counted(workload.nodes.len(), "node");
        Diagnostic::warning(format!("on {nodes} the order of heartbeats decides much, so one seed misleads"))
            .remedied("--seeds 10 gives the spread")
    })
}

/// What is kept of a run of the baseline, to set beside what was observed.
pub(super) struct Replay {
    turnarounds: Vec<Turnaround>,
    /// The jobs that finished on a real cluster, and not here.
    failed: usize,
}

impl Replay {
    pub(super) fn of(results: &Results) -> Self {
        let failed = results.total.replayed.as_ref().map_or(0, |replayed| replayed.failed);
        Self { turnarounds: Turnaround::of(results), failed }
    }
}

/// The turnarounds that were observed. It warns of why a baseline with these runs, one for each seed, may mislead.
pub(super) fn of_replays(
    baseline: &str,
    workload: &Workload,
    runs: &[Replay],
    diagnostics: &mut Diagnostics,
) -> Vec<Turnaround> {
    let mut observed = Turnaround::over_seeds(runs.iter().map(|run| &run.turnarounds));
    observed.retain(|queue| queue.observed.is_some());
    let failed = runs.iter().map(|run| run.failed).max().unwrap_or(0);
    diagnostics.extend(of_source(workload));
    diagnostics.extend(one_seed(workload).filter(|_| runs.len() == 1));
    diagnostics.extend(of_baseline(baseline, &observed, failed));
    observed
}

/// The jobs whose source hides what a change would do to them.
fn of_source(workload: &Workload) -> impl Iterator<Item = Diagnostic> {
    let evidence = |job: &Job| job.observed().map(|observed| observed.evidence);
    let describe = |is_affected: &dyn Fn(&Job) -> bool| {
        let jobs = || workload.jobs.iter().filter(|job| is_affected(job));
        let queues: BTreeSet<&str> = jobs().map(|job| job.queue.as_str()).collect();
        Some(format!("{} in {}", counted(jobs().count(), "job"), list(queues.into_iter().map(String::from))?))
    };
    let totals = describe(&|job| evidence(job) == Some(Evidence::Totals)).map(|jobs| {
        Diagnostic::warning(format!(
            "totals cannot tell what a change does to the run times of {jobs}: they replay waiting as work, so more \
             room never makes a job faster"
        ))
        .remedied("give the ResourceManager's log as --trace")
    });
    let has_executors = |job: &Job| {
        job.observed().and_then(|observed| observed.application_type.as_deref()).is_some_and(workload::has_executors)
    };
    let executors = describe(&|job| evidence(job) == Some(Evidence::Containers) && has_executors(job)).map(|jobs| {
        Diagnostic::warning(format!(
            "the log cannot tell what more or fewer executors do to {jobs}: each is held for as long as it was"
        ))
        .remedied("for Spark, give the event logs as --trace too")
    });
    totals.into_iter().chain(executors)
}

/// Where the baseline is not what was observed. `failed` jobs finished on the cluster and not under it.
fn of_baseline(baseline: &str, turnarounds: &[Turnaround], failed: usize) -> impl Iterator<Item = Diagnostic> {
    const REMEDY: &str = "check that the baseline and the nodes are those that ran";
    let part =
        |queue: &Turnaround| Some(queue.miss()? / queue.observed?.max(1.0)).filter(|part| part.abs() > MOST_MISS);
    let mut misses: Vec<(f64, &Turnaround)> = leaves(turnarounds)
        .filter(|queue| queue.miss().is_some_and(|miss| miss.abs() > LEAST_MISS))
        .filter_map(|queue| Some((part(queue)?, queue)))
        .collect();
    misses.sort_by(|(one, _), (other, _)| other.abs().total_cmp(&one.abs()));
    let describe = |(part, Turnaround { queue, observed, simulated }): (f64, &Turnaround)| {
        format!("{queue} by {:+.0}% ({} for {})", part * 100.0, time(simulated.mean), time(observed.unwrap_or(0.0)))
    };
    let misses = list(misses.into_iter().map(describe))
        .map(|misses| format!("{baseline} misses the observed mean turnaround of {misses}"));
    let failures = (failed > 0)
        .then(|| format!("under {baseline}, jobs that finished on the cluster are rejected or stuck: {failed}"));
    failures.into_iter().chain(misses).map(|cause| Diagnostic::warning(cause).remedied(REMEDY))
}

/// The gains and losses that are smaller than the baseline's own error.
pub(super) fn of_changes(candidate: &Candidate, turnarounds: &[Turnaround]) -> Option<Diagnostic> {
    let doubtful = leaves(turnarounds).filter_map(|baseline| {
        let place = candidate.queues.binary_search_by(|queue| names::tree_order(&queue.name, &baseline.queue)).ok()?;
        let queue = &candidate.queues[place];
        let (change, miss) = (queue.change(TURNAROUND)?.difference?.abs(), baseline.miss()?.abs());
        (matches!(queue.verdict, Verdict::Gain | Verdict::Loss) && change < miss)
            .then(|| format!("{} ({} against {})", queue.name, time(change), time(miss)))
    });
    list(doubtful).map(|queues| {
        Diagnostic::warning(format!(
            "under {}, the change in turnaround is smaller than the baseline's miss of what was observed, so its \
             direction is in doubt, for {queues}",
            candidate.name
        ))
    })
}

/// They are listed depth first, so a parent is followed by its child.
fn leaves(queues: &[Turnaround]) -> impl Iterator<Item = &Turnaround> {
    let has_child =
        |place: usize| queues.get(place + 1).and_then(|next| names::parent(&next.queue)) == Some(&queues[place].queue);
    queues.iter().enumerate().filter(move |&(place, _)| !has_child(place)).map(|(_, queue)| queue)
}

fn list(mut items: impl Iterator<Item = String>) -> Option<String> {
    let named: Vec<String> = items.by_ref().take(MOST_NAMED).collect();
    let more = Some(items.count()).filter(|&more| more > 0).map(|more| format!(" and {more} more")).unwrap_or_default();
    (!named.is_empty()).then(|| named.join(", ") + &more)
}

fn time(millis: f64) -> String {
    duration(millis as Millis)
}
