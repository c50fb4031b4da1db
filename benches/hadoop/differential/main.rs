//! Runs seeded scenarios through Hadoop and through yarn-fair, and shrinks any difference to a small
//! recording. See `docs/differential.md`.
//!
//!     cargo run --example differential -- OPERATIONS [FIRST_SEED]
//!     cargo run --example differential -- --record SCRIPT.jsonl

mod drf_ties;
mod exclusions;
mod fork;
mod hadoop;
mod shrink;
#[cfg(test)]
mod tests;
mod trial;

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{Write, stderr, stdout};
use std::path::Path;
use std::process::ExitCode;

use hadoop::Hadoop;
use serde_json::Value;
use trial::Trial;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: differential OPERATIONS [FIRST_SEED] | differential --record SCRIPT.jsonl";
/// More than these are most likely one fault found again.
const MOST_DIFFERENCES: u64 = 8;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let number = |text: &str| text.parse::<u64>().map_err(|_| USAGE.into());
    let agreed = match arguments.iter().map(String::as_str).collect::<Vec<&str>>()[..] {
        ["--record", script] => record(script),
        [operations] => number(operations).and_then(|operations| search(operations, 0)),
        [operations, seed] => number(operations).and_then(|operations| search(operations, number(seed)?)),
        _ => Err(USAGE.into()),
    };
    match agreed {
        Ok(agreed) => ExitCode::from(u8::from(!agreed)),
        Err(error) => {
            let _ = writeln!(stderr(), "error: {error}");
            ExitCode::from(2)
        }
    }
}

fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Vec<Value>> {
    lines.map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// Prints a script with Hadoop's answers, up to the first that is not ours.
fn record(path: &str) -> Result<bool> {
    let script = parse(std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?.lines())?;
    let trial = Trial::run(&mut Hadoop::start()?, &script)?;
    stdout().write_all(trial.recording().as_bytes())?;
    for reason in &trial.excluded {
        writeln!(stderr(), "left out: {reason}")?;
    }
    if let Some(ours) = &trial.dissent {
        writeln!(stderr(), "we answer {ours}")?;
    }
    Ok(trial.agrees())
}

fn search(operations: u64, first_seed: u64) -> Result<bool> {
    let mut hadoop = Hadoop::start()?;
    let mut counts: BTreeMap<String, u64> = ["operations", "differences"].map(|name| (name.to_owned(), 0)).into();
    let mut seed = first_seed;
    while counts["operations"] < operations && counts["differences"] < MOST_DIFFERENCES {
        let script = parse(yarn_fair::verify::scenario(seed).iter().map(String::as_str))?;
        let trial = Trial::run(&mut hadoop, &script)?;
        trial.count_into(&mut counts);
        if !trial.agrees() {
            report(seed, &shrink::shrink(&mut hadoop, trial)?)?;
        }
        seed = seed.wrapping_add(1);
        if counts["scenarios"].is_multiple_of(100) {
            writeln!(stderr(), "{} of {operations} operations", counts["operations"])?;
        }
    }
    for (name, count) in &counts {
        writeln!(stdout(), "{count:>10} {name}")?;
    }
    Ok(counts["differences"] == 0)
}

fn report(seed: u64, trial: &Trial) -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/differential");
    let path = folder.join(format!("seed_{seed}.jsonl"));
    std::fs::create_dir_all(folder)?;
    std::fs::write(&path, trial.recording())?;
    let ours = trial.dissent.clone().unwrap_or_default();
    Ok(writeln!(stdout(), "seed {seed}: to the last line of {} we answer {ours}", path.display())?)
}
