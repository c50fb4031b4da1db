//! Explanations and activities, through the line protocol and the command.

mod activities;
#[cfg(feature = "cli")]
mod command;
mod delay;
mod nodes;
mod reports;
#[cfg(feature = "cli")]
mod saved;
#[cfg(feature = "cli")]
mod tried;

use serde_json::{Value, json};
use yarn_fair::formats::recording::Driver;
use yarn_fair::reference::Engine;

/// A scheduler that is spoken to in JSON.
struct Yarn(Driver);

impl Yarn {
    /// Nodes `n1`, `n2` and so on in racks `/r1`, `/r2`, each of so many GB and as many vcores.
    fn new(site: Value, allocations: &str, nodes: &[u32]) -> Self {
        let mut yarn = Self(Driver::new(Engine::Indexed));
        yarn.send(json!({"op": "configure", "site": site, "allocations": format!("<allocations>{allocations}</allocations>")}));
        for (number, size) in (1..).zip(nodes) {
            let (node, rack) = (format!("n{number}"), format!("/r{number}"));
            yarn.send(json!({"op": "add_node", "node": node, "rack": rack, "memory": size * 1_024, "vcores": size}));
        }
        yarn
    }

    fn send(&mut self, line: Value) -> Value {
        let answer: Value = serde_json::from_str(&self.0.answer(&line.to_string())).unwrap();
        assert!(answer["error"].is_null() && answer["rejected"].is_null(), "{line}: {answer}");
        answer
    }

    /// Submits an unmanaged application if need be, asks for containers of so many GB, and ticks.
    fn ask(&mut self, app: u32, priority: i32, count: u32, gb: u32, more: Value) {
        self.0.answer(&json!({"op": "submit", "app": app, "queue": "a"}).to_string());
        let mut line =
            json!({"op": "ask", "app": app, "priority": priority, "count": count, "memory": gb * 1_024, "vcores": 1});
        line.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.send(line);
        self.send(json!({"op": "update"}));
    }

    fn beat(&mut self, time: u64, node: &str) -> Value {
        self.send(json!({"op": "heartbeat", "t": time, "node": node}))
    }

    fn explain(&mut self, app: u32) -> Value {
        self.send(json!({"op": "explain", "app": app}))
    }

    /// The reasons of the application's last request, which must have these codes.
    #[track_caller]
    fn reasons(&mut self, app: u32, expected: &[&str]) -> Vec<Value> {
        let explanation = self.explain(app);
        let request = explanation["requests"].as_array().unwrap().last().unwrap();
        assert_eq!(codes(request), expected, "{request:#}");
        request["reasons"].as_array().unwrap().clone()
    }
}

fn codes(request: &Value) -> Vec<&str> {
    request["reasons"].as_array().unwrap().iter().map(|reason| reason["code"].as_str().unwrap()).collect()
}
