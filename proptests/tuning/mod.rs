//! What advice and `tune` claim is what a fresh simulation does.

mod clusters;

use std::fs;

use clusters::Cluster;
use proptest::prelude::*;
use yarn_fair::experiment::{Advice, Goal, Scope, Subject, Tune};
use yarn_fair::formats::Severity;
use yarn_fair::scenario::{Check, Diagnostics, Scenario, Trial};
use yarn_fair::sim::{JobResult, JobState, Phase, Results};

use crate::property::Property;

const LONG_WAIT: u64 = 300_000;

fn run(scenario: &Scenario) -> Results {
    scenario.prepare(&mut Diagnostics::default()).unwrap().run().unwrap()
}

fn simulate(cluster: &Cluster) -> Results {
    run(&cluster.write(tempfile::tempdir().unwrap().path()))
}

/// The first cluster from this seed on in which a job waits long to start, and the job that waits longest.
fn with_a_long_wait(seed: u64) -> (Cluster, usize) {
    let longest = |cluster: Cluster| {
        let waits = simulate(&cluster).jobs.into_iter().map(|job| Phase::Waiting.total(&job.waits)).enumerate();
        waits.max_by_key(|&(_, wait)| wait).filter(|&(_, wait)| wait >= LONG_WAIT).map(|(job, _)| (cluster, job))
    };
    (0..).map(|step| Cluster::draw(seed.wrapping_add(step))).find_map(longest).unwrap()
}

fn keeps_every_job(before: &Results, after: &Results) -> bool {
    let is_kept =
        |(before, after): (&JobResult, &JobResult)| before.state != JobState::Finished || after.state == before.state;
    before.jobs.iter().zip(&after.jobs).all(is_kept)
}

/// The mean turnaround and the kills of a leaf's jobs, but for one.
fn of_others(results: &Results, queue: &str, left_out: usize) -> (Option<u64>, u64) {
    let others = || results.jobs.iter().enumerate().filter(|&(index, job)| index != left_out && job.queue == queue);
    let times: Vec<u64> = others().filter_map(|(_, job)| job.turnaround_time()).collect();
    (times.iter().sum::<u64>().checked_div(times.len() as u64), others().map(|(_, job)| job.preempted.containers).sum())
}

#[test]
fn advice_does_what_it_claims() {
    Property::small(6).reaching(2, "found costs_others").check(any::<u64>(), |seed, reached| {
        let ((cluster, job), folder) = (with_a_long_wait(seed), tempfile::tempdir().unwrap());
        let trials = cluster.write(folder.path()).read(&mut Diagnostics::default()).unwrap();
        let before = trials.first().run().unwrap();
        let advice = Advice::seek(&trials, &before, &Subject::Job(job), &[], 24, &Trial::run).unwrap();
        prop_assert!(advice.simulations <= 24);
        reached.add(if advice.edits.is_empty() { "none" } else { "found" }, 1);
        if advice.edits.is_empty() {
            return Ok(());
        }
        let after = simulate(&cluster.edited(&advice.edits));
        for (claim, row) in [(advice.before, &before.jobs[job]), (advice.after, &after.jobs[job])] {
            prop_assert_eq!((claim.waiting_time, claim.turnaround_time), (row.waiting_time(), row.turnaround_time()));
        }
        for queue in after.jobs.iter().map(|job| &job.queue) {
            let [old, new] = [&before, &after].map(|results| of_others(results, queue, job));
            match advice.effects.iter().find(|effect| effect.queue == *queue) {
                Some(told) => prop_assert_eq!((told.after.turnaround_time, told.after.preempted), new),
                None => prop_assert!(new.1 == old.1 && new.0 <= old.0.map(|old| old + (old / 100).max(2_000))),
            }
        }
        let [old, new] = [&before, &after].map(|results| results.jobs[job].turnaround_time());
        prop_assert!(new.is_some_and(|new| old.is_none_or(|old| new + 5_000 <= old)), "from {old:?} to {new:?}");
        prop_assert!(keeps_every_job(&before, &after));
        reached.add("several_edits", (advice.edits.len() > 1).into());
        reached.add("rescued", old.is_none().into());
        reached.add(
            "halved_the_wait",
            (after.jobs[job].waiting_time().unwrap() * 2 < Phase::Waiting.total(&before.jobs[job].waits)).into(),
        );
        reached.add("costs_others", advice.effects.iter().any(|effect| effect.is_loss()).into());
        Ok(())
    });
}

#[test]
fn a_tuned_folder_does_what_is_claimed_on_any_number_of_threads() {
    let pins = prop::sample::subsequence(vec!["site", "weight", "root.p"], 0..=2);
    Property::small(2).reaching(1, "met").check((any::<u64>(), pins, 1..200_u32), |(seed, pins, seconds), reached| {
        let ((cluster, job), folder) = (with_a_long_wait(seed), tempfile::tempdir().unwrap());
        let mut scenario = cluster.write(folder.path());
        let before = run(&scenario);
        let goal: Goal = format!("{} wait.max <= {seconds}s", before.jobs[job].queue).parse().unwrap();
        let mut tune = Tune::new(scenario.clone(), vec![goal.clone()]);
        (tune.pins, tune.budget, tune.max_edits, tune.seeds) = (pins.iter().map(|&pin| pin.into()).collect(), 50, 3, 2);
        let [tuning, again] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| tune.prepare(&mut Diagnostics::default()).unwrap().run(&Trial::run).unwrap())
        });
        prop_assert_eq!(&tuning.edits, &again.edits);
        prop_assert_eq!((&tuning.goals, tuning.simulations), (&again.goals, again.simulations));
        prop_assert!(tuning.simulations <= tune.budget && tuning.edits.len() <= tune.max_edits);
        for edit in &tuning.edits {
            let is_pinned = |&pin: &&str| match &edit.scope {
                Scope::Site => pin == "site",
                Scope::Queue(queue) => queue.starts_with(pin) || edit.setting == pin,
                _ => false,
            };
            prop_assert!(!pins.iter().any(is_pinned), "{edit}");
        }

        let (untuned, tuned) = (scenario.clone(), tempfile::tempdir().unwrap());
        tuning.files.iter().for_each(|file| fs::write(tuned.path().join(&file.name), &file.bytes).unwrap());
        scenario.config.conf_dir = Some(tuned.path().to_owned());
        prop_assert_eq!(goal.value(&run(&scenario)), tuning.goals[0].after);
        prop_assert_eq!(run(&scenario).jobs, simulate(&cluster.edited(&tuning.edits)).jobs);
        let mut is_met = true;
        for &seed in tuning.search_seeds.iter().chain(&tuning.confirm_seeds) {
            let [before, after] = [&untuned, &scenario].map(|scenario| {
                let mut scenario = scenario.clone();
                scenario.run.seed = seed;
                run(&scenario)
            });
            prop_assert!(keeps_every_job(&before, &after));
            is_met &= goal.is_met_by(goal.value(&after));
        }
        prop_assert_eq!(is_met, tuning.is_met());
        prop_assert!(!is_met || tuning.confirm_seeds.len() == tune.seeds);
        let mut seeds = tuning.search_seeds.iter().chain(&tuning.confirm_seeds).zip(0..);
        prop_assert!(seeds.all(|(seed, place)| seed.unwrap_or(0) == place), "a seed that was run is left out");
        let mut review = Check::default();
        (review.config, review.nodes) = (scenario.config.clone(), scenario.workload.nodes.clone());
        review.against = Some(folder.path().join("fair-scheduler.xml"));
        let checked = review.run(&mut Diagnostics::default()).unwrap();
        prop_assert!(checked.passes(Severity::Warning), "{:?}", checked.new_findings().collect::<Vec<_>>());
        reached.add(if is_met { "met" } else { "missed" }, 1);
        Ok(())
    });
}
