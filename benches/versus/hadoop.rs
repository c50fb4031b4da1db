//! Has the real scheduler repeat a rig's operations, through `benches/hadoop`.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use yarn_fair::formats::recording::Driver;
use yarn_fair::reference::Engine;

use crate::cases::{Case, Rig};
use crate::{checked_steps, nanoseconds_a_step};

/// Operations a line, so that neither side parses a huge one.
const BATCH: usize = 2_000;
/// Time for the JIT compiler in each state, beyond the checked steps.
const WARM_UP: Duration = Duration::from_millis(1_000);

pub struct Hadoop {
    pub collector: &'static str,
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Hadoop {
    /// The one that is faster in `fair` at 10,000 applications.
    pub fn with_better_collector() -> io::Result<Self> {
        let mut candidates = Vec::new();
        for collector in ["ParallelGC", "G1GC"] {
            let mut hadoop = Self::start(collector)?;
            let cost = hadoop.measure(Case::Fair, 10_000);
            eprintln!("Hadoop with {collector}: {cost:.0} ns");
            candidates.push((cost, hadoop));
        }
        candidates.sort_by(|one, other| one.0.total_cmp(&other.0));
        Ok(candidates.swap_remove(0).1)
    }

    fn start(collector: &'static str) -> io::Result<Self> {
        let mut process = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/hadoop/run"))
            .arg("--native-order")
            .env("JAVA_OPTS", format!("-Xms3g -Xmx3g -XX:+Use{collector}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { collector, process, answers })
    }

    /// Nanoseconds a step. Every answer, timed or not, must equal ours.
    pub fn measure(&mut self, case: Case, apps: usize) -> f64 {
        let (mut rig, mut ours) = (Rig::new(case, apps, true), Driver::new(Engine::Indexed));
        let (configure, _) = rig.script.as_mut().unwrap().remove(0);
        assert_eq!(self.send(&configure).to_string(), ours.answer(&configure.to_string()));
        let mut run = |steps: u64| {
            rig.time(steps);
            self.repeat(&rig.script.replace(Vec::new()).unwrap(), &mut ours)
        };
        let mut warmed = run(checked_steps(case));
        while warmed < if case.is_tick() { WARM_UP / 4 } else { WARM_UP } {
            warmed += run(checked_steps(case));
        }
        nanoseconds_a_step(1, Duration::from_millis(if case.is_tick() { 20 } else { 100 }), &mut [&mut run])[0]
    }

    /// Returns the time that Hadoop spent on the timed operations.
    fn repeat(&mut self, script: &[(Value, bool)], ours: &mut Driver) -> Duration {
        let mut spent = Duration::ZERO;
        for batch in script.chunk_by(|one, other| one.1 == other.1).flat_map(|run| run.chunks(BATCH)) {
            let operations: Vec<&Value> = batch.iter().map(|(operation, _)| operation).collect();
            let reply = self.send(&json!({ "op": "timed", "ops": operations }));
            for (place, operation) in operations.into_iter().enumerate() {
                let expected: Value = ours.answer(&operation.to_string()).parse().unwrap();
                assert_eq!(reply["answers"][place], expected, "Hadoop differs at {operation}");
            }
            if batch[0].1 {
                spent += Duration::from_nanos(reply["nanos"].as_u64().unwrap());
            }
        }
        spent
    }

    fn send(&mut self, line: &Value) -> Value {
        self.process.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        answer.parse().expect("benches/hadoop/run should answer; it needs JDK 17 and Maven")
    }
}

impl Drop for Hadoop {
    fn drop(&mut self) {
        // Closing its input ends it.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
