//! A ResourceManager's log as a trace, and how far its replay is to be trusted.

mod command;
mod damage;
mod lines;
mod live;
mod wants;
mod window;
mod writer;

use std::path::Path;

use serde_json::Value;
use yarn_fair::formats::{Source, TraceOptions, read_trace};
use yarn_fair::sim::{Options, Results, Simulation};
use yarn_fair::workload::{Job, MasterModel, Workload};
use yarn_fair::{Config, NodeSpec, Resources};

use self::writer::{Log, id};

#[track_caller]
fn read(text: &str) -> Workload {
    read_trace(&Source::new("rm.log", text), &TraceOptions::new(&Config::default())).unwrap()
}

/// Each stage as groups of count, MB, seconds held, and seconds of delay.
fn outline(job: &Job) -> Vec<Vec<(u32, i64, u64, u64)>> {
    let launch = job.overheads().launch;
    let stages = job.stages.iter().map(|stage| stage.tasks.iter());
    stages
        .map(|tasks| {
            tasks.map(|it| (it.count, it.size.memory(), (it.duration + launch) / 1_000, it.delay / 1_000)).collect()
        })
        .collect()
}

#[track_caller]
fn assert_note(workload: &Workload, part: &str) {
    assert!(workload.notes.iter().any(|note| note.contains(part)), "{part:?} is not in {:#?}", workload.notes);
}

/// On ten nodes that nothing fills.
fn run_with_room(mut workload: Workload) -> Results {
    workload.nodes = (0..10).map(|node| NodeSpec::new(format!("n{node}"), Resources::new(65_536, 64))).collect();
    Simulation::new(Config::default(), workload, Options::default()).unwrap().run().unwrap()
}

struct Run {
    code: i32,
    out: String,
    errors: String,
}

impl Run {
    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {}", self.errors))
    }
}

fn yarn_fair(folder: impl AsRef<Path>, arguments: &str) -> Run {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
    let output = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), out: text(output.stdout), errors: text(output.stderr) }
}

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// Two shell applications on one node. The second wants four containers, and gets them two at a time.
fn small_day() -> Log {
    let mut log = Log::default();
    log.node("n1:8041", 8_192);
    log.start(1, 10, "root.etl").task(1, 2, 2_048, 14..44).satisfied(1, 15).finish(1, 45, "YARN");
    log.start(2, 20, "root.adhoc");
    log.task(2, 2, 2_048, 24..54).task(2, 3, 2_048, 25..55).task(2, 4, 2_048, 45..75).task(2, 5, 2_048, 54..84);
    log.satisfied(2, 55).finish(2, 85, "YARN");
    log
}
