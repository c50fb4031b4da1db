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
/// Our samples are multiples of this many cycles, so that each holds its due part of the resizes and ticks.
const LONGEST_PERIOD: u64 = 2_000;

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

/// Runs so many steps, and returns the time that counts.
type Run<'a> = &'a mut dyn FnMut(u64) -> Duration;

/// The median cost of each, after a warm-up. They are sampled in turn, so that a slow spell of the
/// machine falls on all alike.
fn nanoseconds_a_step(least_steps: u64, sample_time: Duration, runs: &mut [Run<'_>]) -> Vec<f64> {
    let enough = |run: &mut Run<'_>| {
        let mut steps = least_steps;
        while run(steps) < sample_time {
            steps *= 2;
        }
        steps
    };
    let mut samples: Vec<(u64, Vec<f64>)> = runs.iter_mut().map(|run| (enough(run), Vec::new())).collect();
    for _ in 0..SAMPLES {
        for (run, (steps, costs)) in runs.iter_mut().zip(&mut samples) {
            costs.push(run(*steps).as_nanos() as f64 / *steps as f64);
        }
    }
    samples.into_iter().map(|(_, mut costs)| *costs.select_nth_unstable_by(SAMPLES / 2, f64::total_cmp).1).collect()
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
    nanoseconds_a_step(1, Duration::from_millis(30), &mut [&mut |steps| naive.time(steps)])[0]
}

/// Times the indexed engine at every size, beside the floor under `fair`.
fn measure_ours(case: Case, sizes: &[usize], results: &mut Results) {
    let mut rigs: Vec<Rig> = sizes.iter().map(|&apps| Rig::new(case, apps, false)).collect();
    let mut floors: Vec<Floor> = sizes.iter().filter(|_| case == Case::Fair).map(|&apps| Floor::new(apps)).collect();
    let mut of_rigs: Vec<_> = rigs.iter_mut().map(|rig| |steps| rig.time(steps)).collect();
    let mut of_floors: Vec<_> = floors.iter_mut().map(|floor| |steps| floor.time(steps)).collect();
    let mut runs: Vec<Run<'_>> = of_rigs.iter_mut().map(|run| run as Run<'_>).collect();
    runs.extend(of_floors.iter_mut().map(|run| run as Run<'_>));
    let (least_steps, sample_time) = if case.is_tick() { (1, 10) } else { (LONGEST_PERIOD, 80) };
    let costs = nanoseconds_a_step(least_steps, Duration::from_millis(sample_time), &mut runs);
    let keys = [Subject::Indexed, Subject::Floor]
        .into_iter()
        .flat_map(|subject| sizes.iter().map(move |&apps| (case, apps, subject)));
    results.costs.extend(keys.zip(costs));
    if let (Case::Fair, Some(rig), Some(&apps)) =
        (case, rigs.pop(), sizes.last().filter(|&apps| Some(apps) == SIZES.last()))
    {
        let region = Region::new(ALLOCATOR);
        drop(rig.yarn);
        results.memory = Some(region.change().bytes_deallocated as f64 / apps as f64);
    }
}

fn measure(arguments: &Arguments) -> Result<Results, Box<dyn Error>> {
    let mut results = Results::default();
    let mut hadoop = if arguments.alone { None } else { Some(Hadoop::with_better_collector()?) };
    results.collector = hadoop.as_ref().map(|hadoop| hadoop.collector);
    let is_chosen = |name: &str| arguments.cases.is_empty() || arguments.cases.iter().any(|case| case == name);
    let sizes: Vec<usize> =
        SIZES.into_iter().filter(|apps| arguments.apps.is_empty() || arguments.apps.contains(apps)).collect();
    for (case, name) in Case::ALL.into_iter().filter(|(_, name)| is_chosen(name)) {
        eprintln!("measuring {name}");
        if let Some(hadoop) = &mut hadoop {
            for &apps in sizes.iter().filter(|&&apps| apps <= LARGEST_SLOW) {
                results.costs.insert((case, apps, Subject::Naive), measure_naive(case, apps));
                results.costs.insert((case, apps, Subject::Hadoop), hadoop.measure(case, apps));
            }
        }
        measure_ours(case, &sizes, &mut results);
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
