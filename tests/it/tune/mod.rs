//! `tune`, as a user runs it.

mod folder;
mod search;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A folder with `conf/fair-scheduler.xml` and `jobs.csv`.
struct Lab(TempDir);

const RUN: &str = "--conf-dir conf --trace jobs.csv --nodes 2";
/// Six jobs of a minute, of which one may run at a time.
const NARROW: &str = "<queue name='a'><maxRunningApps>1</maxRunningApps></queue><queue name='b'/>";
const SIX_JOBS: &str = "a1,0,a,1,60 a2,0,a,1,60 a3,0,a,1,60 a4,0,a,1,60 a5,0,a,1,60 a6,0,a,1,60";

impl Lab {
    /// The jobs are separated by spaces. Containers take 1 GB, and a node holds ten.
    fn new(queues: &str, jobs: &str) -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        lab.write("conf/fair-scheduler.xml", format!("<allocations>{queues}</allocations>"));
        lab.write("jobs.csv", format!("job,submit_s,queue,count,duration_s\n{}\n", jobs.replace(' ', "\n")));
        lab
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// As in a shell, single quotes hold words together.
    fn command(&self, line: &str) -> Command {
        let parts = line.split('\'').enumerate();
        let words =
            parts.flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
        command.current_dir(&self.0).args(words);
        command
    }

    /// Standard output and then standard error, of a command that must exit with this code.
    #[track_caller]
    fn run(&self, line: &str, code: i32) -> [String; 2] {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let [out, said] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{line}: {said}{out}");
        [out, said]
    }

    #[track_caller]
    fn json(&self, line: &str, code: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"), code)[0]).unwrap()
    }
}

/// Such as `maxRunningApps root.a 3`, joined by commas.
fn edits(tuning: &Value) -> String {
    let words =
        |edit: &Value| ["setting", "target", "after"].map(|key| edit[key].as_str().unwrap_or("-").to_owned()).join(" ");
    tuning["edits"].as_array().unwrap().iter().map(words).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_bad_goal_or_pin_is_refused_with_the_right_form() {
    let lab = Lab::new(NARROW, SIX_JOBS);
    let form = "write 'TARGET FIGURE <= VALUE'";
    for (flags, phrases) in [
        ("--goal 'root.a wait.p95 < 60s'", ["it has no <=", form]),
        ("--goal 'wait.p95 <= 60s'", ["lacks a target", form]),
        ("--goal 'root.a wait.p90 <= 60s'", [".mean, .p50, .p95, .p99 or .max", form]),
        ("--goal 'root.a wait.p95 <= 60'", ["a time with a unit", form]),
        ("--goal 'root.a preempted <= -1'", ["a number of containers", form]),
        ("--goal 'root.b wait.p95 <= 60s'", ["no job runs in that queue", "\"root.a\""]),
        ("--goal 'job:x* run.max <= 60s'", ["no job has that name", "such as"]),
        ("--goal 'root late <= 0'", ["has a deadline", "deadline_s"]),
        ("--goal 'root wait.max <= 1m' --pin 'root.a wieght'", ["--pin", "perhaps weight"]),
        ("--goal 'root wait.max <= 1m' --pin user:nobody", ["--pin", "user:NAME"]),
        ("--goal 'root wait.max <= 1m' --pin 'root.a site'", ["--pin", "user:NAME"]),
        ("--goal 'root wait.max <= 1m' --minimize nodes --fail-node node1@1m", ["--fail-node", "spare nodes"]),
        ("--goal 'root wait.max <= 1m' --budget 3", ["--budget", "at least 8"]),
    ] {
        let [_, said] = lab.run(&format!("tune {RUN} {flags}"), 2);
        assert!(phrases.iter().all(|phrase| said.contains(phrase)), "{flags}: {said}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_search_leaves_the_earlier_folder_whole() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    let lab = Lab::new(NARROW, SIX_JOBS);
    lab.run(&format!("tune {RUN} --goal 'root.a wait.max <= 1m' --out tuned"), 0);
    let listing = || {
        let mut files: Vec<_> =
            fs::read_dir(lab.0.path().join("tuned")).unwrap().map(|file| file.unwrap().path()).collect();
        files.sort();
        files.into_iter().map(|path| (fs::read(&path).unwrap(), path)).collect::<Vec<_>>()
    };
    let earlier = listing();

    // The first line of the backlog's log shows that a simulation has begun. A thousand seeds keep it going.
    let flags = "--demo -v --set yarn.dispatcher.print-events-info.threshold=10 --seeds 1000 --budget 9000 --out tuned";
    let mut search =
        lab.command(&format!("tune --goal 'root wait.max <= 1s' {flags}")).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(search.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().starts_with("backlog")));
    assert!(Command::new("kill").args(["-INT", &search.id().to_string()]).status().unwrap().success());
    assert_eq!(search.wait().unwrap().signal(), Some(2));
    assert_eq!(listing(), earlier);
}
