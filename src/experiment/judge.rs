//! Judges who gains and who loses from one set of runs to another.

use std::collections::{BTreeMap, BTreeSet};

use super::figure::{Figure, Kind, TURNAROUND};
use super::{Change, QueueChange, Verdict, noise};
use crate::config::names;
use crate::sim::{QueueResult, Results};

/// A change below this part of the baseline is noise, however steady it is.
const LEAST_PART: f64 = 0.01;

/// The value of each of a [`Judge`]'s figures.
pub(super) type Values = Vec<Option<f64>>;
/// Those of each queue in one run.
pub(super) type Run = BTreeMap<String, Values>;

#[derive(Debug)]
pub(super) struct Judge {
    pub(super) figures: Vec<Figure>,
    /// A time that changes by less is noise.
    pub(super) heartbeat: f64,
}

impl Judge {
    pub(super) fn values(&self, jobs: &QueueResult, run: &Results) -> Values {
        self.figures.iter().map(|figure| figure.value(jobs, run)).collect()
    }

    pub(super) fn run(&self, results: &Results) -> Run {
        let queues = std::iter::once(&results.total).chain(&results.queues);
        queues.map(|queue| (queue.name.clone(), self.values(queue, results))).collect()
    }

    /// `pairs` has the baseline's run and the candidate's for each seed.
    pub(super) fn queues(&self, pairs: &[[&Run; 2]]) -> Vec<QueueChange> {
        let names: BTreeSet<&String> = pairs.iter().flatten().flat_map(|run| run.keys()).collect();
        let mut names = Vec::from_iter(names);
        names.sort_by(|one, other| names::tree_order(one, other));
        let values = |name| Vec::from_iter(pairs.iter().map(|pair| pair.map(|run| run.get(name))));
        names.into_iter().map(|name| self.group(name, &values(name))).collect()
    }

    /// Some jobs before and after, under each seed. Where there are none, they have no times and zero of all else.
    pub(super) fn group(&self, name: &str, pairs: &[[Option<&Values>; 2]]) -> QueueChange {
        let change = |(index, figure): (usize, &Figure)| {
            let absent = (figure.kind != Kind::Time).then_some(0.0);
            let value = |values: Option<&Values>| values.map_or(absent, |values| values[index]);
            judge(figure, &pairs.iter().map(|pair| pair.map(value)).collect::<Vec<_>>(), self.heartbeat)
        };
        let mut changes: Vec<Change> = self.figures.iter().enumerate().map(change).collect();
        discount_survivors(&mut changes);
        QueueChange { name: name.to_owned(), verdict: overall(&changes), changes }
    }
}

/// Seeds are paired, so what a seed does to both files alike is no part of the noise.
fn judge(figure: &Figure, pairs: &[[Option<f64>; 2]], heartbeat: f64) -> Change {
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
    Change { figure: figure.clone(), before, after, difference, noise, verdict }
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
    use crate::experiment::figure::FIGURES;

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
            let value = |figure: &Figure| match (figure.kind, &*figure.key) {
                (Kind::Time, _) => Some(time),
                (_, "stuck") => Some(stuck),
                (_, "finished") => Some(10.0 - stuck),
                _ => Some(0.0),
            };
            Run::from([("root".to_owned(), FIGURES.iter().map(value).collect())])
        };
        let (whole, stranded) = (run(90e3, 0.0), run(5e3, 4.0));
        for (pair, verdict) in [([&whole, &stranded], Verdict::Loss), ([&stranded, &whole], Verdict::Gain)] {
            let root = &Judge { figures: FIGURES.to_vec(), heartbeat: 1e3 }.queues(&[pair])[0];
            assert_eq!((root.verdict, root.changes[0].verdict), (verdict, Verdict::Differs));
        }
    }
}
