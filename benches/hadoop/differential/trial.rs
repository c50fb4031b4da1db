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
            let answer = driver.answer(&text);
            if answer.starts_with(r#"{"error""#) {
                excluded.push("it names something that is not there");
            } else {
                script.push(line.clone());
                texts.push(text);
                ours.push(answer);
            }
        }
        let mut answers = hadoop.answer(&texts)?;
        let difference =
            ours.iter().zip(&answers).position(|(ours, theirs)| ours != theirs && json(ours) != json(theirs));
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
        self.script.iter().zip(&self.answers).map(with_answer).collect()
    }

    pub fn count_into(&self, counts: &mut BTreeMap<String, u64>) {
        let mut add = |name: &str, count: usize| *counts.entry(name.to_owned()).or_default() += count as u64;
        add("scenarios", 1);
        add("operations", self.script.len());
        add("differences", usize::from(!self.agrees()));
        // A reservation counts once, however many heartbeats report it.
        let mut holders = BTreeMap::new();
        for (line, answer) in self.script.iter().zip(&self.answers).filter(|(line, _)| line["op"] != "update") {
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

/// Text that is not JSON becomes a string, which equals no answer.
fn json(answer: &str) -> Value {
    serde_json::from_str(answer).unwrap_or_else(|_| answer.into())
}
