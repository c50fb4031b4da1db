//! A day in miniature, for a first run.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Job, Tasks, Workload, uniform_cluster};
use crate::model::{Millis, Resources};

const MINUTE: Millis = 60_000;

/// The habits of one team.
struct Team {
    queue: &'static str,
    users: &'static [&'static str],
    /// The minutes in which jobs arrive, and how many arrive in them.
    bursts: &'static [(Range<Millis>, u32)],
    master_mb: i64,
    task_mb: i64,
    /// For each stage: how many tasks, and how many seconds each takes.
    stages: &'static [(Range<u32>, Range<Millis>)],
}

const TEAMS: [Team; 4] = [
    // Wide jobs that fill the cluster, and so lose containers to the others.
    Team {
        queue: "etl",
        users: &["pipeline"],
        bursts: &[(0..10, 6), (70..80, 4)],
        master_mb: 2_048,
        task_mb: 2_048,
        stages: &[(100..160, 150..270), (10..20, 60..120)],
    },
    // Many small queries, whose masters outgrow maxAMShare.
    Team {
        queue: "adhoc",
        users: &["analyst1", "analyst2", "analyst3", "analyst4"],
        bursts: &[(10..120, 60), (45..50, 70), (100..105, 70)],
        master_mb: 2_048,
        task_mb: 1_024,
        stages: &[(1..7, 20..70)],
    },
    // Started together on the half hour, against maxRunningApps.
    Team {
        queue: "reports",
        users: &["cron"],
        bursts: &[(12..13, 15), (42..43, 15), (72..73, 15), (102..103, 15)],
        master_mb: 1_024,
        task_mb: 2_048,
        stages: &[(8..16, 30..60), (1..3, 15..30)],
    },
    // Long tasks that want more than maxResources allows.
    Team {
        queue: "ml",
        users: &["trainer1", "trainer2"],
        bursts: &[(25..35, 4), (85..95, 4)],
        master_mb: 1_024,
        task_mb: 2_048,
        stages: &[(24..40, 150..240)],
    },
];

/// Two hours of four teams on 30 nodes: 278 jobs in the queues `etl`, `adhoc`, `reports` and `ml`.
///
/// Under the configuration in `fixtures/demo`, each queue waits for another limit: a full cluster,
/// `maxAMShare`, `maxRunningApps` and `maxResources`.
///
/// ```
/// let day = yarn_fair::workload::demo(1);
/// assert_eq!((day.jobs.len(), day.nodes.len()), (278, 30));
/// assert_eq!(day, yarn_fair::workload::demo(1));
/// ```
pub fn demo(seed: u64) -> Workload {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut jobs = Vec::new();
    for team in &TEAMS {
        let mut arrivals = Vec::new();
        for (minutes, count) in team.bursts {
            arrivals.extend((0..*count).map(|_| random.random_range(minutes.start * MINUTE..minutes.end * MINUTE)));
        }
        arrivals.sort_unstable();
        for (number, submit) in (1..).zip(arrivals) {
            let user = team.users[random.random_range(0..team.users.len())];
            let mut job = Job::new(format!("{}-{number}", team.queue), submit).queue(team.queue).user(user);
            job.master = Some(Resources::new(team.master_mb, 1));
            for (count, seconds) in team.stages {
                let (count, seconds) = (random.random_range(count.clone()), random.random_range(seconds.clone()));
                job = job.stage([Tasks::new(count, Resources::new(team.task_mb, 1), seconds * 1_000)]);
            }
            jobs.push(job);
        }
    }
    jobs.sort_by_key(|job| job.submit);
    Workload { nodes: uniform_cluster(30, 10, &Resources::new(10_240, 10)), ..Workload::new(jobs) }
}
