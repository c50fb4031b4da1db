//! The harness in `benches/hadoop`, as a child process.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::Result;

const RUN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/hadoop/run");
const STOPPED: &str = "the Hadoop harness stopped. It needs JDK 17 and Maven: see benches/hadoop/README.md";

pub struct Hadoop {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Hadoop {
    pub fn start() -> Result<Self> {
        let child = Command::new(RUN).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| format!("{RUN}: {error}"))?;
        let answers = BufReader::new(child.stdout.take().ok_or(STOPPED)?).lines();
        Ok(Self { child, answers })
    }

    /// Another thread writes, since neither pipe holds a whole script.
    pub fn answer(&mut self, script: &[String]) -> Result<Vec<String>> {
        let text: String = script.iter().map(|line| format!("{line}\n")).collect();
        let input = self.child.stdin.as_mut().ok_or(STOPPED)?;
        std::thread::scope(|scope| {
            scope.spawn(|| input.write_all(text.as_bytes()));
            let lines: Vec<String> = self.answers.by_ref().take(script.len()).collect::<std::io::Result<_>>()?;
            if lines.len() < script.len() { Err(STOPPED.into()) } else { Ok(lines) }
        })
    }
}

impl Drop for Hadoop {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        let _ = self.child.wait();
    }
}
