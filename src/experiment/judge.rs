//! Judges who gains and who loses from one set of runs to another.

use std::collections::{BTreeMap, BTreeSet};

use super::figure::{FIGURES, Figure, Kind, TURNAROUND};
use super::{Change, QueueChange, Verdict, noise};
use crate::config::names;
use crate::sim::Results;

/// A change below this part of the baseline is noise, however steady it is.
const LEAST_PART: f64 = 0.01;

/// The figures of each queue in one run, in the order of [`FIGURES`].
pub(super) type Run = BTreeMap<String, Vec<Option<f64>>>;

pub(super) fn figures(results: &Results) -> Run {
    let of = |queue| FIGURES.iter().map(|figure| (figure.read)(queue, &results.offered)).collect();
    std::iter::once(&results.total).chain(&results.queues).map(|queue| (queue.name.clone(), of(queue))).collect()
}

/// `pairs` has the baseline's run and the candidate's for each seed.
pub(super) fn judge_queues(pairs: &[[&Run; 2]], heartbeat: f64) -> Vec<QueueChange> {
    let names: BTreeSet<&String> = pairs.iter().flatten().flat_map(|run| run.keys()).collect();
    let mut names = Vec::from_iter(names);
    names.sort_by(|one, other| names::tree_order(one, other));
    let queue = |name: &String| {
        let change = |(index, figure): (usize, &'static Figure)| {
            // A queue that got no job has no times, and zero of all else.
            let absent = (figure.kind != Kind::Time).then_some(0.0);
            let value = |run: &Run| run.get(name).map_or(absent, |figures| figures[index]);
            judge(figure, &pairs.iter().map(|pair| pair.map(value)).collect::<Vec<_>>(), heartbeat)
        };
        let mut changes: Vec<Change> = FIGURES.iter().enumerate().map(change).collect();
        discount_survivors(&mut changes);
        QueueChange { name: name.clone(), verdict: overall(&changes), changes }
    };
    names.into_iter().map(queue).collect()
}

/// Seeds are paired, so what a seed does to both files alike is no part of the noise.
fn judge(figure: &'static Figure, pairs: &[[Option<f64>; 2]], heartbeat: f64) -> Change {
    let [before, after] =
        [0, 1].map(|side| noise::sample(&pairs.iter().filter_map(|pair| pair[side]).collect::<Vec<_>>()));
    let differences: Vec<f64> = pairs.iter().filter_map(|&[before, after]| Some(after? - before?)).collect();
    let (difference, noise) = (noise::mean(&differences), noise::margin(&differences));
    let least = before.map_or(0.0, |before| before.mean * LEAST_PART);
    let least = match figure.kind {
        Kind::Time => least.max(heartbeat),
        Kind::Use | Kind::Waste => least,
        Kind::Jobs | Kind::Failures | Kind::Late => 0.0,
    };
    let verdict = match (difference, figure.kind) {
        _ if pairs.iter().all(|[before, after]| before == after) => Verdict::Same,
        (None, _) => Verdict::Differs,
        // A job that is stuck under one seed in ten is no accident of measurement.
        (Some(more), Kind::Failures) if more > 0.0 => Verdict::Loss,
        // Of several seeds, only one gave the queue this figure.
        _ if pairs.len() > 1 && noise.is_none() => Verdict::Noise,
        (Some(size), _) if size.abs() <= least.max(noise.unwrap_or(0.0)) => Verdict::Noise,
        (_, Kind::Use | Kind::Jobs) => Verdict::Differs,
        (Some(less), _) if less < 0.0 => Verdict::Gain,
        _ => Verdict::Loss,
    };
    Change { figure, before, after, difference, noise, verdict }
}

/// Times cover only the jobs that got that far, so losing the slow ones looks like a gain, and
/// rescuing them like a loss.
fn discount_survivors(changes: &mut [Change]) {
    let total = |kind| changes.iter().filter(|each| each.figure.kind == kind).filter_map(|each| each.difference).sum();
    let (finished, failures): (f64, f64) = (total(Kind::Jobs), total(Kind::Failures));
    for change in changes.iter_mut().filter(|change| change.figure.kind == Kind::Time) {
        if change.verdict == Verdict::Gain && finished < 0.0 || change.verdict == Verdict::Loss && failures < 0.0 {
            change.verdict = Verdict::Differs;
        }
    }
}

/// What a queue's users would say: first whether their jobs finish, then how soon.
fn overall(changes: &[Change]) -> Verdict {
    let has = |kind, verdict| changes.iter().any(|change| change.figure.kind == kind && change.verdict == verdict);
    let gains = [Kind::Time, Kind::Failures, Kind::Late].into_iter().any(|kind| has(kind, Verdict::Gain));
    match (gains, has(Kind::Time, Verdict::Loss) || has(Kind::Late, Verdict::Loss)) {
        _ if has(Kind::Failures, Verdict::Loss) => Verdict::Loss,
        (true, true) => match changes.iter().find(|change| change.figure.key == TURNAROUND).map(|mean| mean.verdict) {
            Some(verdict @ (Verdict::Gain | Verdict::Loss)) => verdict,
            _ => Verdict::Mixed,
        },
        (true, false) => Verdict::Gain,
        (false, true) => Verdict::Loss,
        _ => {
            [Verdict::Differs, Verdict::Noise].into_iter().find(|&each| has(Kind::Time, each)).unwrap_or(Verdict::Same)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_waits(seconds: &[[f64; 2]]) -> Verdict {
        let pairs: Vec<_> = seconds.iter().map(|pair| pair.map(|seconds| Some(seconds * 1e3))).collect();
        judge(&FIGURES[0], &pairs, 1e3).verdict
    }

    #[test]
    fn only_a_change_beyond_the_noise_is_a_gain_or_a_loss() {
        assert_eq!(of_waits(&[[100.0, 40.0], [100.0, 130.0], [100.0, 70.0]]), Verdict::Noise);
        assert_eq!(of_waits(&[[100.0, 80.0], [500.0, 481.0], [900.0, 879.0]]), Verdict::Gain);
        assert_eq!(of_waits(&[[80.0, 100.0], [481.0, 500.0], [879.0, 900.0]]), Verdict::Loss);
        assert_eq!(of_waits(&[[80.0, 80.0], [90.0, 90.0]]), Verdict::Same);
        assert_eq!(of_waits(&[[80.0, 90.0], [90.0, 80.0]]), Verdict::Noise);
    }

    #[test]
    fn a_steady_change_within_a_heartbeat_or_one_percent_is_noise() {
        assert_eq!(of_waits(&[[2.0, 1.1], [2.0, 1.1]]), Verdict::Noise);
        assert_eq!(of_waits(&[[1_000.0, 991.0], [1_000.0, 991.0]]), Verdict::Noise);
        assert_eq!(of_waits(&[[1_000.0, 989.0], [1_000.0, 989.0]]), Verdict::Gain);
    }

    #[test]
    fn stranding_the_slow_jobs_is_no_gain_and_rescuing_them_no_loss() {
        let run = |time: f64, stuck: f64| {
            let value = |figure: &Figure| match (figure.kind, figure.key) {
                (Kind::Time, _) => Some(time),
                (_, "stuck") => Some(stuck),
                (_, "finished") => Some(10.0 - stuck),
                _ => Some(0.0),
            };
            Run::from([("root".to_owned(), FIGURES.iter().map(value).collect())])
        };
        let (whole, stranded) = (run(90e3, 0.0), run(5e3, 4.0));
        for (pair, verdict) in [([&whole, &stranded], Verdict::Loss), ([&stranded, &whole], Verdict::Gain)] {
            let root = &judge_queues(&[pair], 1e3)[0];
            assert_eq!((root.verdict, root.changes[0].verdict), (verdict, Verdict::Differs));
        }
    }
}
