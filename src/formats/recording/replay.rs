//! Runs a recording and compares the answers.

use serde_json::{Value, json};

use super::Driver;
use crate::formats::{InputError, Source};
use crate::reference::Engine;

/// The naive engine answers these more cautiously: it wakes a client more often, for the same decisions.
const SLEEPING: [&str; 4] = ["next_deadline", "wants_heartbeat", "nodes_wanting_heartbeat", "appetite"];

/// How `marked` and `killed` are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Victims {
    /// By how many each application loses. Which ones Hadoop takes depends on hash order.
    #[default]
    CountPerApp,
    /// Container by container, for recordings that were made with our defined orders.
    Exact,
}

/// The outcome of a replay.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    /// How many operations were answered as expected.
    pub matched: usize,
    /// The first that was not. The replay ends there.
    pub difference: Option<Difference>,
}

/// An answer other than the recorded one. The texts are JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The line, from 1.
    pub line: usize,
    /// The operation, without its `expect`.
    pub operation: String,
    /// Where in the answer the first difference is, as a JSON pointer.
    pub path: String,
    /// What was recorded there.
    pub expected: String,
    /// What we answer there.
    pub actual: String,
}

/// Runs a recording as far as its first difference.
///
/// # Errors
/// If it is empty, or a line is not an operation that can be carried out or lacks its `expect`.
pub fn replay(source: &Source, engine: Engine, victims: Victims) -> Result<Replay, InputError> {
    let (mut driver, mut matched) = (Driver::new(engine), 0);
    for (line, text) in (1..).zip(source.text().lines()).filter(|(_, text)| !text.trim().is_empty()) {
        let error = |cause: &dyn std::fmt::Display| {
            InputError::new(source.name(), cause, "write one operation a line, as docs/protocol.md describes")
                .at_line(line)
        };
        let mut operation: Value =
            serde_json::from_str(text).map_err(|cause| error(&format_args!("not JSON: {cause}")))?;
        let expected = operation.as_object_mut().and_then(|fields| fields.shift_remove("expect"));
        let actual = driver.run(&operation).map_err(|cause| error(&cause))?;
        if let Some((number, cause)) = (1..)
            .zip(members(&actual, "answers"))
            .find_map(|(number, answer)| Some((number, answer["error"].as_str()?)))
        {
            return Err(error(&format_args!("operation {number} of the batch: {cause}")));
        }
        let expected = expected.or_else(|| (operation["op"] == "configure").then(|| json!({})));
        let expected = expected.ok_or_else(|| error(&"the operation has no \"expect\""))?;
        let mut answers = [expected, actual];
        answers.iter_mut().for_each(|answer| make_comparable(answer, &operation, engine, victims));
        let [expected, actual] = answers;
        if expected != actual {
            let (path, expected, actual) = first_difference(String::new(), &expected, &actual);
            let (operation, expected, actual) = (operation.to_string(), expected.to_string(), actual.to_string());
            return Ok(Replay { matched, difference: Some(Difference { line, operation, path, expected, actual }) });
        }
        matched += 1;
    }
    if matched == 0 {
        return Err(InputError::new(source.name(), "it holds no operation", "give a recording"));
    }
    Ok(Replay { matched, difference: None })
}

fn members<'a>(batch: &'a Value, key: &str) -> &'a [Value] {
    batch[key].as_array().map_or(&[], Vec::as_slice)
}

/// Takes out of an answer what may rightly differ.
fn make_comparable(answer: &mut Value, operation: &Value, engine: Engine, victims: Victims) {
    let Some(fields) = answer.as_object_mut() else { return };
    if engine == Engine::Naive && SLEEPING.iter().any(|&name| operation["op"] == name) {
        fields.clear();
    }
    // The code of a rejection is stable, and its sentence is not.
    if fields.contains_key("rejected") && fields.contains_key("code") {
        fields.shift_remove("reason");
    }
    for key in ["marked", "killed"] {
        if let (Victims::CountPerApp, Some(Value::Array(entries))) = (victims, fields.get_mut(key)) {
            for fields in entries.iter_mut().filter_map(Value::as_object_mut) {
                fields.retain(|key, _| key == "app");
            }
            entries.sort_by_key(|entry| entry["app"].as_u64());
        }
    }
    if let Some(Value::Array(answers)) = fields.get_mut("answers") {
        for (answer, operation) in answers.iter_mut().zip(members(operation, "ops")) {
            make_comparable(answer, operation, engine, victims);
        }
    }
}

/// Goes down through objects for as long as both sides have the key that differs, and into a batch's answers.
fn first_difference<'a>(path: String, expected: &'a Value, actual: &'a Value) -> (String, &'a Value, &'a Value) {
    let mut answers = members(expected, "answers").iter().zip(members(actual, "answers")).enumerate();
    if let Some((index, (expected, actual))) = answers.find(|(_, (expected, actual))| expected != actual) {
        return first_difference(format!("{path}/answers/{index}"), expected, actual);
    }
    let mut fields = expected.as_object().into_iter().flatten();
    let inner = fields.find_map(|(key, value)| Some((key, value, actual.get(key).filter(|&other| other != value)?)));
    match inner {
        Some((key, expected, actual)) => {
            first_difference(format!("{path}/{}", key.replace('~', "~0").replace('/', "~1")), expected, actual)
        }
        None => (path, expected, actual),
    }
}
