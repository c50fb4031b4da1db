//! Times the `simulate` command on a day's trace, from start to exit.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

pub struct Day {
    pub nodes: u32,
    pub jobs: u64,
    pub containers: u64,
    pub seconds: f64,
}

/// The median of three runs.
pub fn simulate(trace: &Path, nodes: u32) -> Result<Day, Box<dyn Error>> {
    let mut runs = Vec::new();
    for _ in 0..3 {
        let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
        command.args(["simulate", "--json", "--nodes", &nodes.to_string(), "--trace"]).arg(trace);
        let start = Instant::now();
        let output = command.output()?;
        let seconds = start.elapsed().as_secs_f64();
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        let summary: Value = serde_json::from_slice(&output.stdout)?;
        let count = |value: &Value| value.as_u64().ok_or("the summary lacks a count");
        runs.push(Day {
            nodes,
            jobs: count(&summary["jobs"]["finished"])?,
            containers: count(&summary["containers"])?,
            seconds,
        });
    }
    runs.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
    Ok(runs.swap_remove(1))
}
