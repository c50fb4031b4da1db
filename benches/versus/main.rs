//! Every case for Hadoop, the naive engine, the indexed engine and the floor, in one run and on the
//! same states. See `docs/performance.md`.

#[path = "../cases/mod.rs"]
mod cases;
mod chart;
mod day;
mod hadoop;
mod tables;

use std::alloc::System;
use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use cases::{Case, Floor, Rig, SIZES};
use clap::Parser;
use hadoop::Hadoop;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use yarn_fair::reference;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Hadoop and the naive engine run up to here.
const LARGEST_SLOW: usize = 10_000;
/// How many cycles are compared before any is timed. Ticks are slower, and fewer are.
const CHECKED_CYCLES: u64 = 300;
const CHECKED_TICKS: u64 = 30;
const SAMPLES: usize = 7;

#[derive(Parser)]
struct Arguments {
    /// Only these cases
    cases: Vec<String>,
    /// Only these numbers of applications
    #[arg(long, value_delimiter = ',')]
    apps: Vec<usize>,
    /// Leave out Hadoop and the naive engine
    #[arg(long)]
    alone: bool,
    /// A SWIM trace to simulate on 3,000 and on 30,000 nodes
    #[arg(long)]
    day: Option<PathBuf>,
    /// Put the tables and the chart into docs/, rather than target/versus/
    #[arg(long)]
    docs: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Hadoop,
    Naive,
    Indexed,
    Floor,
}

#[derive(Default)]
struct Results {
    /// Nanoseconds a step.
    costs: BTreeMap<(Case, usize, Subject), f64>,
    collector: Option<&'static str>,
    /// Bytes an application, in `fair` at the largest size.
    memory: Option<f64>,
    /// On 3,000 nodes, then 30,000.
    days: Vec<day::Day>,
}

/// Warms up for as long as several samples take, then gives the median of the samples.
fn nanoseconds_a_step(sample_time: Duration, mut run: impl FnMut(u64) -> Duration) -> f64 {
    let mut steps = 1;
    while run(steps) < sample_time {
        steps *= 2;
    }
    let mut samples: Vec<f64> = (0..SAMPLES).map(|_| run(steps).as_nanos() as f64 / steps as f64).collect();
    samples.sort_by(f64::total_cmp);
    samples[SAMPLES / 2]
}

fn checked_steps(case: Case) -> u64 {
    if case.is_tick() { CHECKED_TICKS } else { CHECKED_CYCLES }
}

/// Checks that the naive engine decides as the indexed one does, then times it.
fn measure_naive(case: Case, apps: usize) -> f64 {
    let mut indexed = Rig::new(case, apps, false);
    let mut naive = indexed.clone();
    naive.yarn = reference::into_naive(naive.yarn);
    let [expected, actual] = [&mut indexed, &mut naive].map(|rig| {
        rig.time(checked_steps(case));
        let held =
            rig.yarn.apps().map(|app| (app.containers().collect::<Vec<_>>(), app.demand().clone(), app.fair_share()));
        (held.collect::<Vec<_>>(), rig.yarn.starved_apps().map(|app| app.id()).collect::<Vec<_>>())
    });
    assert!(expected == actual, "the engines differ in {case:?} at {apps}");
    nanoseconds_a_step(Duration::from_millis(30), |steps| naive.time(steps))
}

fn measure(arguments: &Arguments) -> Result<Results, Box<dyn Error>> {
    let mut results = Results::default();
    let mut hadoop = if arguments.alone { None } else { Some(Hadoop::with_better_collector()?) };
    results.collector = hadoop.as_ref().map(|hadoop| hadoop.collector);
    let cases = Case::ALL
        .into_iter()
        .filter(|(_, name)| arguments.cases.is_empty() || arguments.cases.iter().any(|case| case == name));
    let sizes = || SIZES.into_iter().filter(|apps| arguments.apps.is_empty() || arguments.apps.contains(apps));
    for ((case, name), apps) in cases.flat_map(|case| sizes().map(move |apps| (case, apps))) {
        let mut record = |subject: Subject, cost: f64| {
            eprintln!("{name} at {apps}, {subject:?}: {cost:.0} ns");
            results.costs.insert((case, apps, subject), cost);
        };
        if let Some(hadoop) = hadoop.as_mut().filter(|_| apps <= LARGEST_SLOW) {
            record(Subject::Hadoop, hadoop.measure(case, apps));
            record(Subject::Naive, measure_naive(case, apps));
        }
        let mut rig = Rig::new(case, apps, false);
        record(
            Subject::Indexed,
            nanoseconds_a_step(Duration::from_millis(if case.is_tick() { 10 } else { 60 }), |steps| rig.time(steps)),
        );
        if case == Case::Fair {
            let mut floor = Floor::new(apps);
            record(Subject::Floor, nanoseconds_a_step(Duration::from_millis(60), |steps| floor.time(steps)));
            let region = Region::new(ALLOCATOR);
            drop(rig.yarn);
            results.memory =
                Some(region.change().bytes_deallocated as f64 / apps as f64).filter(|_| Some(&apps) == SIZES.last());
        }
    }
    drop(hadoop);
    if let Some(trace) = &arguments.day {
        results.days = vec![day::simulate(trace, 3_000)?, day::simulate(trace, 30_000)?];
    }
    Ok(results)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let results = measure(&arguments)?;
    let tables = tables::markdown(&results);
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(if arguments.docs { "docs" } else { "target/versus" });
    fs::create_dir_all(&folder)?;
    let page = folder.join("performance.md");
    fs::write(&page, tables::insert_into(&fs::read_to_string(&page).unwrap_or_default(), &tables))?;
    fs::write(folder.join("performance.svg"), chart::svg(&results)?)?;
    print!("{tables}");
    eprintln!("wrote {} and performance.svg", page.display());
    Ok(())
}
