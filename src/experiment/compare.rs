//! Runs one workload under several configurations, and judges who gains and who loses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Trial, noise};
use crate::config::{Config, names};
use crate::formats::Failure;
use crate::report::compare::figure::{FIGURES, Figure, Kind, TURNAROUND};
use crate::report::compare::{Candidate, Change, QueueChange, Sample, Verdict};
use crate::sim::{Options, Results};
use crate::workload::Workload;

/// A change below this part of the baseline is noise, however steady it is.
const LEAST_PART: f64 = 0.01;

/// The figures of each queue in one run, in the order of [`FIGURES`].
type Run = BTreeMap<String, Vec<Option<f64>>>;

/// Each file after the first, against the first. `workload` is called once for each seed, so every
/// file gets the same jobs. `on_result` is told of each run, with the index of its seed.
pub(crate) fn run(
    files: &[(String, Config)],
    seeds: &[Option<u64>],
    options: &Options,
    workload: impl Fn(Option<u64>) -> Result<Arc<Workload>, Failure> + Sync,
    on_result: impl Fn(usize, &str, &Results) + Sync,
) -> Result<Vec<Candidate>, Failure> {
    let run_seed = |(index, &seed): (usize, &Option<u64>)| {
        let workload = workload(seed)?;
        let run_file = |(name, config): &(String, Config)| {
            let mut options = options.clone();
            options.seed = seed.unwrap_or(options.seed);
            let trial = Trial { config: config.clone(), workload: Arc::clone(&workload), options };
            let results = trial.run().map_err(|cause| format!("under {name}: {cause}"))?;
            on_result(index, name, &results);
            Ok(figures(&results))
        };
        in_order(files.par_iter().with_max_len(1).map(run_file))
    };
    let runs: Vec<Vec<Run>> = in_order(seeds.par_iter().enumerate().with_max_len(1).map(run_seed))?;
    let candidate = |(index, (file, _)): (usize, &(String, Config))| {
        let pairs: Vec<[&Run; 2]> = runs.iter().map(|runs| [&runs[0], &runs[index]]).collect();
        Candidate { file: file.clone(), queues: judge_queues(&pairs, options.node_heartbeat as f64) }
    };
    Ok(files.iter().enumerate().skip(1).map(candidate).collect())
}

/// All the values, or the first error by index rather than by time.
fn in_order<T: Send>(results: impl ParallelIterator<Item = Result<T, Failure>>) -> Result<Vec<T>, Failure> {
    results.collect::<Vec<_>>().into_iter().collect()
}

fn figures(results: &Results) -> Run {
    let of = |queue| FIGURES.iter().map(|figure| (figure.read)(queue, &results.offered)).collect();
    std::iter::once(&results.total).chain(&results.queues).map(|queue| (queue.name.clone(), of(queue))).collect()
}

fn judge_queues(pairs: &[[&Run; 2]], heartbeat: f64) -> Vec<QueueChange> {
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
    let [before, after] = [0, 1].map(|side| sample(&pairs.iter().filter_map(|pair| pair[side]).collect::<Vec<_>>()));
    let differences: Vec<f64> = pairs.iter().filter_map(|&[before, after]| Some(after? - before?)).collect();
    let (difference, noise) = (noise::mean(&differences), noise::margin(&differences));
    let least = before.map_or(0.0, |before| before.mean * LEAST_PART);
    let least = match figure.kind {
        Kind::Time => least.max(heartbeat),
        Kind::Use | Kind::Waste => least,
        Kind::Jobs | Kind::Failures => 0.0,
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

fn sample(values: &[f64]) -> Option<Sample> {
    let each = || values.iter().copied();
    Some(Sample { mean: noise::mean(values)?, min: each().reduce(f64::min)?, max: each().reduce(f64::max)? })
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
    let gains = has(Kind::Time, Verdict::Gain) || has(Kind::Failures, Verdict::Gain);
    match (gains, has(Kind::Time, Verdict::Loss)) {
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
