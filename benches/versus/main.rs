//! Every case for Hadoop, the naive engine, the indexed engine and the floor, in one run and on the
//! same states. See `docs/performance.md`.

mod busy;
#[path = "../cases/mod.rs"]
mod cases;
mod chart;
mod day;
mod hadoop;
mod sampling;
mod tables;

use std::alloc::System;
use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::PathBuf;

use cases::{Case, Floor, Rig, SIZES};
use clap::Parser;
use hadoop::{Hadoop, Orders};
use sampling::{Sampler, nanoseconds_a_step};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use yarn_fair::reference;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Hadoop and the naive engine run up to here.
const LARGEST_SLOW: usize = 10_000;
/// How many cycles are compared before any is timed. Ticks are slower, and fewer are.
const CHECKED_CYCLES: u64 = 300;
const CHECKED_TICKS: u64 = 30;
/// Our samples are multiples of this many cycles, so that each holds its due part of the resizes and ticks.
const LONGEST_PERIOD: u64 = 2_000;

#[derive(Parser)]
struct Arguments {
    /// Only these cases and busy runs
    cases: Vec<String>,
    /// Only these numbers of applications
    #[arg(long, value_delimiter = ',')]
    apps: Vec<usize>,
    /// The size of the busy runs, in units of 25 nodes and 1,000 jobs
    #[arg(long, default_value_t = 1)]
    scale: usize,
    /// Leave out Hadoop, the naive engine and the busy runs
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
    /// Sampled in turn with Hadoop and the naive engine.
    IndexedBesideHadoop,
    /// Sampled in turn with its other sizes and the floor.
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
    busy: Vec<busy::Outcome>,
    /// On 3,000 nodes, then 30,000.
    days: Vec<day::Day>,
}

fn checked_steps(case: Case) -> u64 {
    if case.is_tick() { CHECKED_TICKS } else { CHECKED_CYCLES }
}

fn indexed_sampler(case: Case, rig: &mut Rig) -> Sampler<'_> {
    let (least_steps, milliseconds) = if case.is_tick() { (1, 10) } else { (LONGEST_PERIOD, 80) };
    Sampler::new(least_steps, milliseconds, |steps| rig.time(steps))
}

/// Checks that the naive engine decides as the indexed one does, then times both beside Hadoop.
fn measure_against(hadoop: &mut Hadoop, case: Case, apps: usize, results: &mut Results) {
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
    let costs = nanoseconds_a_step(vec![
        hadoop.sampler(case, apps),
        Sampler::new(1, 30, |steps| naive.time(steps)),
        indexed_sampler(case, &mut indexed),
    ]);
    let keys = [Subject::Hadoop, Subject::Naive, Subject::IndexedBesideHadoop].map(|subject| (case, apps, subject));
    results.costs.extend(keys.into_iter().zip(costs));
}

/// Times the indexed engine at every size, beside the floor under `fair`.
fn measure_ours(case: Case, sizes: &[usize], results: &mut Results) {
    let mut rigs: Vec<Rig> = sizes.iter().map(|&apps| Rig::new(case, apps, false)).collect();
    let mut floors: Vec<Floor> = sizes.iter().filter(|_| case == Case::Fair).map(|&apps| Floor::new(apps)).collect();
    let of_rigs = rigs.iter_mut().map(|rig| indexed_sampler(case, rig));
    let of_floors = floors.iter_mut().map(|floor| Sampler::new(LONGEST_PERIOD, 80, |steps| floor.time(steps)));
    let costs = nanoseconds_a_step(of_rigs.chain(of_floors).collect());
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
    let collector = if arguments.alone { None } else { Some(Hadoop::better_collector()?) };
    let mut results = Results { collector, ..Results::default() };
    let is_chosen = |name: &str| arguments.cases.is_empty() || arguments.cases.iter().any(|case| case == name);
    let sizes: Vec<usize> =
        SIZES.into_iter().filter(|apps| arguments.apps.is_empty() || arguments.apps.contains(apps)).collect();
    for (case, name) in Case::ALL.into_iter().filter(|(_, name)| is_chosen(name)) {
        eprintln!("measuring {name}");
        if let Some(collector) = collector {
            // A JVM that earlier cases have trained and filled would be slower than a fresh one.
            let mut hadoop = Hadoop::start(collector, Orders::Native)?;
            for &apps in sizes.iter().filter(|&&apps| apps <= LARGEST_SLOW) {
                measure_against(&mut hadoop, case, apps, &mut results);
            }
        }
        measure_ours(case, &sizes, &mut results);
    }
    if let Some(collector) = collector {
        for run in busy::RUNS.into_iter().filter(|run| is_chosen(run.name)) {
            eprintln!("measuring {}", run.name);
            results.busy.push(run.measure(arguments.scale, collector)?);
        }
    }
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
