//! A sweep of 16 cases on one thread and on two: the same bytes, and how much sooner.
//!
//! `cargo bench --bench sweep`

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const ROUNDS: usize = 3;
const JOBS: u64 = 400;
const SWEEP: &str = r#"version = 1
[base]
trace = "day.tsv"
queues = "etl,adhoc"
[grid]
nodes = [100, 150]
seeds = 4
[grid.queues.etl]
weight = [1, 3]
"#;

/// A SWIM trace of a job every 20 s, with from 1 to 1,000 maps.
fn trace() -> String {
    let mut random = fastrand::Rng::with_seed(0);
    let line = |job: u64| {
        let input = random.u64(1..=1_000) << 27;
        format!("job{job}\t{}\t20\t{input}\t{}\t0\n", 20 * (job + 1), input / 50)
    };
    (0..JOBS).map(line).collect()
}

/// The whole program, into a new folder so that every case is run.
fn sweep(folder: &Path, threads: u32) -> Result<(Duration, Vec<u8>), Box<dyn Error>> {
    let out = tempfile::tempdir_in(folder)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
    command
        .arg("sweep")
        .arg(folder.join("sweep.toml"))
        .arg(format!("--threads={threads}"))
        .arg("--out")
        .arg(out.path());
    let start = Instant::now();
    let output = command.output()?;
    let (time, said) = (start.elapsed(), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && said.contains("16 cases: 16 run"), "{said}");
    Ok((time, output.stdout))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("day.tsv"), trace())?;
    fs::write(folder.path().join("sweep.toml"), SWEEP)?;
    let (mut out, mut ratios) = (io::stdout(), Vec::new());
    for _ in 0..ROUNDS {
        let ((one, bytes), (two, same_bytes)) = (sweep(folder.path(), 1)?, sweep(folder.path(), 2)?);
        assert!(bytes == same_bytes, "one thread and two gave different bytes");
        ratios.push(one.div_duration_f64(two));
        writeln!(out, "one thread {one:.2?}, two threads {two:.2?}, the same {} bytes", bytes.len())?;
    }
    ratios.sort_by(f64::total_cmp);
    writeln!(out, "two threads are {:.2} times as fast (median of {ROUNDS}; the target is 1.7)", ratios[ROUNDS / 2])?;
    Ok(())
}
