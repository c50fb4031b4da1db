//! The clusters that are tuned, and their goals.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use yarn_fair::scenario::Scenario;

use crate::Result;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

pub struct Case {
    pub name: &'static str,
    pub scenario: Scenario,
    pub goals: &'static [&'static str],
}

/// Jobs of one kind: their queue, how many, the most tasks, a task's MB, vcores and GPUs, and its most seconds.
type Kind = (&'static str, u32, u32, [u32; 3], u32);

/// The traces are written to `folder`.
pub fn all(folder: &Path) -> Result<Vec<Case>> {
    let mut company = Scenario::default();
    company.config.conf_dir = Some(format!("{FIXTURES}/company/conf").into());
    company.workload.traces.push(format!("{FIXTURES}/company/day.csv").into());
    company.workload.nodes = Some(format!("{FIXTURES}/company/nodes.json"));
    let mut demo = Scenario::default();
    demo.workload.demo = true;
    let mut live = Scenario::default();
    live.config.conf_dir = Some(format!("{FIXTURES}/live/base/conf").into());
    live.workload.traces.push(format!("{FIXTURES}/live/base/rm.log.gz").into());

    let drawn = |name: &str, nodes: &str, kinds: &[Kind]| -> Result<Scenario> {
        let (mut scenario, trace) = (Scenario::default(), folder.join(format!("{name}.csv")));
        fs::write(&trace, four_hours_of(kinds)?)?;
        scenario.config.conf_dir = Some(format!("{FIXTURES}/tune/{name}").into());
        (scenario.workload.traces, scenario.workload.nodes) = (vec![trace], Some(nodes.to_owned()));
        Ok(scenario)
    };
    let campus: [Kind; 3] = [
        ("default", 300, 30, [2_048, 1, 0], 240),
        ("course", 200, 4, [2_048, 1, 0], 60),
        ("research", 12, 300, [4_096, 1, 0], 2_400),
    ];
    let training: [Kind; 4] = [
        ("ml.train", 16, 12, [16_384, 4, 1], 5_400),
        ("ml.eval", 80, 3, [8_192, 2, 1], 180),
        ("etl", 60, 80, [6_144, 2, 0], 500),
        ("sql", 200, 10, [4_096, 1, 0], 45),
    ];
    let streams: [Kind; 4] = [
        ("stream", 8, 24, [4_096, 2, 0], 14_400),
        ("batch.nightly", 20, 200, [3_072, 1, 0], 900),
        ("batch.hourly", 24, 60, [3_072, 1, 0], 200),
        ("adhoc", 250, 16, [2_048, 1, 0], 90),
    ];
    let case = |name, scenario, goals| Case { name, scenario, goals };
    Ok(vec![
        case("company", company.clone(), &["job:n-publish* late <= 0", "root.adhoc.spark wait.p95 <= 60s"]),
        case("company-strict", company, &["root late <= 0", "root.adhoc wait.max <= 60s"]),
        case("live", live, &["root.office wait.mean <= 25s", "root.ingest turnaround.mean <= 150s"]),
        case("demo", demo, &["root.adhoc wait.p95 <= 60s", "root.reports wait.p95 <= 90s"]),
        case(
            "campus",
            drawn("campus", "24", &campus)?,
            &["root.course wait.p95 <= 60s", "root.users turnaround.p95 <= 20m"],
        ),
        case(
            "training",
            drawn("training", &format!("{FIXTURES}/tune/training/nodes.json"), &training)?,
            &["root.ml.eval wait.p95 <= 2m", "root.sql wait.p95 <= 60s", "root.ml.train preempted <= 0"],
        ),
        case(
            "streams",
            drawn("streams", "18", &streams)?,
            &["root.stream preempted <= 0", "root.adhoc wait.p95 <= 45s", "root.batch.hourly turnaround.p95 <= 15m"],
        ),
    ])
}

/// Each job comes at any time, from one of twelve users, and takes from a quarter of the most tasks and seconds to all.
fn four_hours_of(kinds: &[Kind]) -> Result<String> {
    let has_gpus = kinds.iter().any(|&(.., [_, _, gpus], _)| gpus > 0);
    let mut trace = format!(
        "job,submit_s,queue,user,count,duration_s,memory_mb,vcores{}\n",
        if has_gpus { ",yarn.io/gpu" } else { "" }
    );
    let mut random = Rng::with_seed(0);
    for &(queue, jobs, tasks, [memory, vcores, gpus], seconds) in kinds {
        for job in 0..jobs {
            let (submit, user) = (random.u32(..14_400), random.u32(..12));
            let [count, duration] = [tasks, seconds].map(|most| random.u32(most.div_ceil(4)..=most));
            let gpus = if has_gpus { format!(",{gpus}") } else { String::new() };
            writeln!(trace, "{queue}-{job},{submit},{queue},u{user},{count},{duration},{memory},{vcores}{gpus}")?;
        }
    }
    Ok(trace)
}
