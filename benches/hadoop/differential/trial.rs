//! One script through both schedulers.

use std::collections::BTreeMap;

use serde_json::Value;
use yarn_fair::formats::recording::Driver;
use yarn_fair::reference::Engine;

use crate::hadoop::Hadoop;
use crate::{Result, exclusions};

pub struct Trial {
    /// The operations that both were given, up to and including the first that they answer differently.
    pub script: Vec<Value>,
    /// Hadoop's.
    answers: Vec<String>,
    /// The reason for each operation that was left out.
    pub excluded: Vec<&'static str>,
    /// Our answer to the last operation, if it is not Hadoop's.
    pub dissent: Option<String>,
}

impl Trial {
    /// We go first, so as to leave out what Hadoop has no sound answer to.
    pub fn run(hadoop: &mut Hadoop, candidates: &[Value]) -> Result<Self> {
        let mut driver = Driver::new(Engine::Indexed);
        let (mut script, mut texts, mut ours, mut excluded) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for line in candidates {
            if let Some(reason) = exclusions::reason(&driver, &script, line) {
                excluded.push(reason);
                continue;
            }
            let text = line.to_string();
            ours.push(driver.answer(&text));
            script.push(line.clone());
            texts.push(text);
        }
        let mut answers = hadoop.answer(&texts)?;
        let difference = ours.iter().zip(&answers).position(|(ours, theirs)| !agree(ours, theirs));
        if let Some(place) = difference {
            script.truncate(place + 1);
            answers.truncate(place + 1);
        }
        Ok(Self { script, answers, excluded, dissent: difference.map(|place| ours.swap_remove(place)) })
    }

    pub fn agrees(&self) -> bool {
        self.dissent.is_none()
    }

    pub fn recording(&self) -> String {
        let with_answer = |(line, answer): (&Value, &String)| {
            let mut line = line.clone();
            line["expect"] = json(answer);
            format!("{line}\n")
        };
        self.valid_operations().map(with_answer).collect()
    }

    /// The script with Hadoop's answers, less the operations that both call an error.
    fn valid_operations(&self) -> impl Iterator<Item = (&Value, &String)> {
        let agreed = self.script.len() - usize::from(!self.agrees());
        let operations = self.script.iter().zip(&self.answers).enumerate();
        operations.filter(move |(place, (_, answer))| *place >= agreed || !is_error(answer)).map(|(_, pair)| pair)
    }

    pub fn count_into(&self, counts: &mut BTreeMap<String, u64>) {
        let mut add = |name: &str, count: usize| *counts.entry(name.to_owned()).or_default() += count as u64;
        add("scenarios", 1);
        let valid = self.valid_operations().count();
        add("operations", valid);
        add("errors in both", self.script.len() - valid);
        add("differences", usize::from(!self.agrees()));
        // A reservation counts once, however many heartbeats report it.
        let mut holders = BTreeMap::new();
        for (line, answer) in self.valid_operations().filter(|(line, _)| line["op"] != "update") {
            let answer = json(answer);
            for (name, key) in [("grants", "allocated"), ("marks", "marked"), ("preemptions", "killed")] {
                if let Some(containers) = answer[key].as_array() {
                    add(name, containers.len());
                }
            }
            if let Some(holder) = answer.get("reserved").map(Value::as_u64) {
                let is_new = holders.insert(line["node"].as_str(), holder) != Some(holder);
                add("reservations", usize::from(is_new && holder.is_some()));
            }
        }
        self.excluded.iter().for_each(|reason| add(&format!("(left out) {reason}"), 1));
    }
}

/// Each side words its errors in its own way.
pub fn agree(ours: &str, theirs: &str) -> bool {
    ours == theirs || is_error(ours) && is_error(theirs) || json(ours) == json(theirs)
}

fn is_error(answer: &str) -> bool {
    answer.starts_with(r#"{"error""#)
}

/// Text that is not JSON becomes a string, which equals no answer.
fn json(answer: &str) -> Value {
    serde_json::from_str(answer).unwrap_or_else(|_| answer.into())
}
