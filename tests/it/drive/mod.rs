//! What the line protocol offers beyond Hadoop's recordings.

mod batches;
mod calls;
mod detail;
mod replay;
mod sleeping;
mod strict;

use serde_json::{Value, json};
use yarn_fair::formats::recording::Driver;
use yarn_fair::reference::Engine;
use yarn_fair::verify::scenario;

/// A driver under the checker, and all that was said to it, as a recording.
struct Client {
    driver: Driver,
    recording: Vec<Value>,
}

impl Client {
    fn new(engine: Engine) -> Self {
        Self { driver: Driver::checked(engine), recording: Vec::new() }
    }

    /// Strict and detailed, so every key that a test uses must be one that strict mode knows.
    fn start(engine: Engine, queues: &str, site: Value) -> Self {
        let (mut client, allocations) = (Self::new(engine), format!("<allocations>{queues}</allocations>"));
        let line = json!({"op": "configure", "detail": true, "strict": true, "allocations": allocations, "site": site});
        assert_eq!(client.send(line), json!({}));
        client
    }

    /// Nodes `n0`, `n1` and so on, of these sizes in GB.
    fn with_nodes(mut self, sizes: &[u64]) -> Self {
        for (index, size) in sizes.iter().enumerate() {
            self.send(json!({"op": "add_node", "node": format!("n{index}"), "memory": size * 1024, "vcores": 16}));
        }
        self
    }

    fn try_send(&mut self, mut line: Value) -> Value {
        let answer: Value = self.driver.answer(&line.to_string()).parse().unwrap();
        if let Some(fields) = line.as_object_mut() {
            fields.insert("expect".to_owned(), answer.clone());
        }
        self.recording.push(line);
        answer
    }

    #[track_caller]
    fn send(&mut self, line: Value) -> Value {
        let answer = self.try_send(line.clone());
        assert_eq!(answer.get("error"), None, "{line}");
        answer
    }

    fn ask(&mut self, app: u64, gigabytes: u64, count: u64) {
        self.send(
            json!({"op": "ask", "app": app, "priority": 1, "memory": gigabytes * 1024, "vcores": 1, "count": count}),
        );
    }

    /// A second passes, and a node reports in.
    fn beat(&mut self, node: &str) -> Value {
        self.send(json!({"op": "advance", "t": self.driver.scheduler().unwrap().now() + 1000}));
        self.send(json!({"op": "heartbeat", "node": node}))
    }
}

fn plain() -> Client {
    Client::start(Engine::Indexed, "", json!({}))
}

/// A random script, with both switches on.
fn script(seed: u64) -> Vec<Value> {
    let mut lines: Vec<Value> = scenario(seed).iter().map(|line| line.parse().unwrap()).collect();
    (lines[0]["detail"], lines[0]["strict"]) = (true.into(), true.into());
    lines
}

fn list<'a>(answer: &'a Value, key: &str) -> &'a [Value] {
    answer[key].as_array().map_or(&[], Vec::as_slice)
}

fn text(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}
