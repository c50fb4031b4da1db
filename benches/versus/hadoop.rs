//! Has the real scheduler repeat our operations, through `benches/hadoop`.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use yarn_fair::formats::recording::Driver;
use yarn_fair::reference::Engine;

use crate::cases::{Case, Rig};
use crate::checked_steps;
use crate::sampling::{Sampler, nanoseconds_a_step};

/// Operations a line, so that neither side parses a huge one.
const BATCH: usize = 2_000;
/// Time for the JIT compiler in each state, beyond the checked steps.
const WARM_UP: Duration = Duration::from_millis(1_000);

/// Whether Hadoop follows hash order where it has no other, or the orders that we define.
#[derive(PartialEq)]
pub enum Orders {
    Native,
    Defined,
}

pub struct Hadoop {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Hadoop {
    /// The collector that is faster in `fair` at 10,000 applications.
    pub fn better_collector() -> io::Result<&'static str> {
        let (mut parallel, mut g1) = (Self::start("ParallelGC", Orders::Native)?, Self::start("G1GC", Orders::Native)?);
        let costs = nanoseconds_a_step(vec![parallel.sampler(Case::Fair, 10_000), g1.sampler(Case::Fair, 10_000)]);
        Ok(if costs[0] < costs[1] { "ParallelGC" } else { "G1GC" })
    }

    pub fn start(collector: &str, orders: Orders) -> io::Result<Self> {
        let mut process = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/hadoop/run"))
            .args((orders == Orders::Native).then_some("--native-order"))
            // Otherwise the first samples would pay for the first touch of each page of the heap.
            .env("JAVA_OPTS", format!("-Xms3g -Xmx3g -XX:+AlwaysPreTouch -XX:+Use{collector}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, answers })
    }

    /// Sets up a case and warms the JVM in it. Every answer, timed or not, must equal ours.
    pub fn sampler(&mut self, case: Case, apps: usize) -> Sampler<'_> {
        let mut rig = Rig::new(case, apps, true);
        let (configure, _) = rig.script.as_mut().unwrap().remove(0);
        let mut ours = self.configure(&configure);
        let mut run = move |steps: u64| {
            rig.time(steps);
            self.repeat(&rig.script.replace(Vec::new()).unwrap(), &mut ours)
        };
        let mut warmed = run(checked_steps(case));
        while warmed < if case.is_tick() { WARM_UP / 4 } else { WARM_UP } {
            warmed += run(checked_steps(case));
        }
        Sampler::new(1, if case.is_tick() { 20 } else { 100 }, run)
    }

    /// Returns the time that Hadoop spent on a whole script. Every answer must equal ours.
    pub fn run(&mut self, configure: &Value, script: &[(Value, bool)]) -> Duration {
        let mut ours = self.configure(configure);
        self.repeat(script, &mut ours)
    }

    /// Starts a fresh scheduler on both sides, and returns ours.
    fn configure(&mut self, line: &Value) -> Driver {
        let mut ours = Driver::new(Engine::Indexed);
        assert_eq!([self.send(line).to_string(), ours.answer(&line.to_string())], ["{}", "{}"]);
        ours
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
                assert!(expected.get("error").is_none(), "{operation} gives {expected}");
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
