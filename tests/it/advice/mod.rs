//! The causes and changes that `simulate` and `explain` give, for the cases in `fixtures/advice` and others like them.

mod cases;
mod limits;
mod preemption;
mod tried;

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A configuration folder with a trace, and the flags that run it.
struct Case {
    folder: TempDir,
    flags: String,
}

impl Case {
    fn fixture(name: &str, flags: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for file in fs::read_dir(format!("fixtures/advice/{name}")).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        Self { folder, flags: flags.to_owned() }
    }

    /// Two nodes of 8 GB and 32 vcores. The jobs are separated by spaces, and their masters take 1 GB.
    fn new(allocations: &str, jobs: &str) -> Self {
        let flags = "--conf-dir . --trace jobs.csv --nodes 2 --node-size memory-mb=8192,vcores=32".to_owned();
        let case = Self { folder: tempfile::tempdir().unwrap(), flags };
        case.write("fair-scheduler.xml", &format!("<allocations>{allocations}</allocations>"));
        case.write("jobs.csv", &format!("job,submit_s,queue,count,duration_s\n{}\n", jobs.replace(' ', "\n")));
        case
    }

    fn with(mut self, flags: &str) -> Self {
        self.flags += &format!(" {flags}");
        self
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    #[track_caller]
    fn edit(&self, old: &str, new: &str) {
        let text = self.read("fair-scheduler.xml");
        assert!(text.contains(old), "{text}");
        self.write("fair-scheduler.xml", &text.replacen(old, new, 1));
    }

    fn run(&self, command: &str) -> String {
        let mut program = Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
        program.current_dir(&self.folder).args(command.split(' ')).args(self.flags.split(' '));
        let output = program.output().unwrap();
        assert_ne!(output.status.code(), Some(2), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, command: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{command} --json"))).unwrap()
    }

    /// Those of the job's first request. A time may follow the job's name.
    fn reasons(&self, job: &str) -> Vec<Value> {
        self.json(&format!("explain --app {job}"))["requests"][0]["reasons"].as_array().unwrap().clone()
    }

    fn codes(&self, job: &str) -> String {
        self.reasons(&format!("{job} --budget 0"))
            .iter()
            .map(|reason| text(&reason["code"]))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The cause that took most of a queue's wait to start, and the whole minutes that it took.
    fn main_wait(&self, queue: &str) -> (String, u64) {
        let summary = self.json("simulate");
        let (code, causes) = (&summary["queues"][queue]["waiting_cause"], &summary["queues"][queue]["causes"]);
        let main = causes.as_array().unwrap().iter().find(|cause| cause["code"] == *code).unwrap();
        (text(code).to_owned(), main["waiting_ms"].as_u64().unwrap() / 60_000)
    }

    /// The whole minutes of the longest wait to start, or of the longest turnaround, in a queue.
    fn longest(&self, queue: &str, figure: &str) -> u64 {
        self.json("simulate")["queues"][queue][format!("{figure}_time_ms")]["max"].as_u64().unwrap() / 60_000
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in {text}");
    }
}
