//! Exit codes, files, JSON keys and CSV columns: the shape of what the lines of `commands.txt` give.

use std::fs;

use serde_json::{Deserializer, Value};
use yarn_fair::scheduler::explain::Cause;

use super::{Facts, Lab, entries, hold, read};

/// Keys whose values programs match on. Other values are results, and may be corrected.
const NAMING_KEYS: [&str; 11] = [
    "version",
    "code",
    "kind",
    "setting",
    "severity",
    "ending",
    "verdict",
    "figure",
    "policy",
    "rule_name",
    "allocationState",
];

#[test]
fn simulate_keeps_its_outputs() {
    hold_command("simulate");
}

#[test]
fn explain_keeps_its_outputs() {
    hold_command("explain");
}

#[test]
fn check_keeps_its_outputs_and_finding_codes() {
    hold_command("check");
}

#[test]
fn compare_keeps_its_outputs() {
    hold_command("compare");
}

#[test]
fn sweep_keeps_its_outputs() {
    hold_command("sweep");
}

#[test]
fn drive_keeps_its_outputs() {
    hold_command("drive");
}

#[test]
fn replay_keeps_its_outputs() {
    hold_command("replay");
}

#[test]
fn help_and_usage_errors_keep_their_exit_codes() {
    hold("usage.txt", |lab| {
        let lines = ["--version", "help simulate", "completions bash", "completions csh", "unknown", ""];
        lines.iter().flat_map(|line| observe(lab, line)).collect()
    });
}

/// No command lists every cause, so this is recorded from the library as it is checked out.
#[test]
fn every_released_cause_keeps_its_code() {
    hold("causes.txt", |_| Cause::ALL.iter().map(|cause| format!("{cause:?} is {}", cause.code())).collect());
}

fn hold_command(command: &str) {
    hold(&format!("{command}.txt"), |lab| {
        let lines = read(&lab.path("commands.txt"));
        let lines = lines.lines().filter(|line| line.split(' ').next() == Some(command));
        lines.flat_map(|line| observe(lab, line)).collect()
    });
}

fn observe(lab: &Lab, line: &str) -> Facts {
    let output = lab.run(line);
    let mut facts = Facts::from([format!("`{line}` exits {}", output.status.code().unwrap())]);
    let printed = String::from_utf8(output.stdout).unwrap();
    if line.contains("--json") || line.starts_with("drive") {
        add_json(&mut facts, "stdout", &printed);
    } else if line.starts_with("sweep") {
        add_csv(&mut facts, "stdout", &printed);
    }
    let out = lab.path("out");
    if out.exists() {
        for file in entries(&out).iter().filter(|entry| entry.is_file()) {
            let name = file.file_name().unwrap().to_str().unwrap();
            facts.insert(format!("--out has {name}"));
            if name.ends_with(".json") {
                add_json(&mut facts, name, &read(file));
            } else if name.ends_with(".csv") {
                add_csv(&mut facts, name, &read(file));
            }
        }
        fs::remove_dir_all(out).unwrap();
    }
    facts
}

/// Columns are numbered, so a new one passes only at the end.
fn add_csv(facts: &mut Facts, name: &str, text: &str) {
    let headings = text.lines().take(1).flat_map(|header| header.split(','));
    facts.extend((1..).zip(headings).map(|(number, heading)| format!("{name} column {number:02} is {heading}")));
}

fn add_json(facts: &mut Facts, name: &str, text: &str) {
    for document in Deserializer::from_str(text).into_iter() {
        add_shape(facts, name, &format!("{name} "), &document.unwrap());
    }
}

/// Adds the path and type of `value`, and of all that it holds.
fn add_shape(facts: &mut Facts, name: &str, path: &str, value: &Value) {
    let kind = match value {
        Value::Null => "",
        Value::Bool(_) => ": boolean",
        Value::Number(number) if number.is_f64() => ": number",
        Value::Number(_) => ": integer",
        Value::String(_) => ": string",
        Value::Array(_) => ": array",
        Value::Object(_) => ": object",
    };
    facts.insert(format!("{}{kind}", path.trim_end()));
    for item in value.as_array().into_iter().flatten() {
        add_shape(facts, name, &format!("{path}[]"), item);
    }
    // These two decide which other keys an object has.
    let variant = value["kind"].as_str().or(value["setting"].as_str()).map(|variant| format!("({variant})"));
    for (key, member) in value.as_object().into_iter().flatten() {
        if NAMING_KEYS.contains(&key.as_str()) && !member.is_null() {
            facts.insert(format!("{name} {key} can be {member}"));
        }
        let is_queue_name = key == "root" || key.starts_with("root.");
        let key = if is_queue_name { "QUEUE" } else { key };
        add_shape(facts, name, &format!("{path}{}.{key}", variant.as_deref().unwrap_or_default()), member);
    }
}
