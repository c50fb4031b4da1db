//! `yarn-fair replay`.

use std::io;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::outcome::{Answer, print};
use super::values;
use crate::formats::recording::{Difference, Replay, Victims, replay};
use crate::formats::{Source, json_out};
use crate::reference::Engine;
use crate::report::text::printable;
use crate::scenario::ScenarioError;

/// Run recordings, and show the first answer in each that differs from the recorded one
#[derive(clap::Args)]
pub(super) struct ReplayArgs {
    /// Recordings in JSON Lines
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Which engine decides; the decisions are the same
    #[arg(long, value_parser = values::engine(), default_value = "indexed")]
    engine: Engine,
    /// Compare which containers are preempted, not only how many each application loses
    #[arg(long)]
    exact_victims: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &ReplayArgs) -> Result<Answer, ScenarioError> {
    let victims = if args.exact_victims { Victims::Exact } else { Victims::CountPerApp };
    let mut results = Vec::new();
    for path in &args.files {
        let source = Source::read(path)?;
        let result = replay(&source, args.engine, victims)?;
        if !args.json {
            let lines = describe(source.name(), &result);
            print(|out| lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line))))?;
        }
        results.push((source.name().to_owned(), result));
    }
    if args.json {
        let files: Vec<Value> =
            results.iter().map(|(name, result)| to_json(name, result)).collect::<io::Result<_>>()?;
        print(|out| json_out::write(out, &json!({ "version": 1, "files": files })))?;
    }
    Ok(results.iter().all(|(_, result)| result.difference.is_none()).into())
}

fn describe(name: &str, result: &Replay) -> Vec<String> {
    let Some(Difference { line, operation, path, expected, actual }) = &result.difference else {
        return vec![format!("{name}: {} operations, no difference", result.matched)];
    };
    let place = if path.is_empty() { String::new() } else { format!(" at {path}") };
    vec![
        format!("{name}:{line}: the answer differs{place}"),
        format!("  operation: {operation}"),
        format!("  expected:  {expected}"),
        format!("  actual:    {actual}"),
    ]
}

fn to_json(name: &str, result: &Replay) -> io::Result<Value> {
    let difference = match &result.difference {
        None => Value::Null,
        Some(Difference { line, operation, path, expected, actual }) => json!({
            "line": line,
            "operation": operation.parse::<Value>()?,
            "path": path,
            "expected": expected.parse::<Value>()?,
            "actual": actual.parse::<Value>()?,
        }),
    };
    Ok(json!({ "file": name, "matched": result.matched, "difference": difference }))
}
