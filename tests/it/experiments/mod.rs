//! `compare`, `sweep` and `completions`, as a user runs them.

mod compare;
mod gate;
mod library;
mod policies;
mod sweep;

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

/// A folder with `day.tsv`, a SWIM trace that keeps two nodes busy, and `even.xml`, with queues `a` and `b`.
struct Lab(TempDir);

impl Lab {
    fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        let job = |job: u64| format!("job{job}\t{}\t10\t{}\t0\t0\n", 10 * (job + 1), (4 + job % 7) << 27);
        lab.write("day.tsv", &(0..40).map(job).collect::<String>());
        lab.allocations("even.xml", "");
        lab
    }

    /// Writes the queues `a`, with these settings, and `b`.
    fn allocations(&self, name: &str, settings: &str) {
        self.write(name, &format!(r#"<allocations><queue name="a">{settings}</queue><queue name="b"/></allocations>"#));
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
        command.current_dir(&self.0).args(words.split_whitespace());
        command
    }

    /// Standard output and standard error of a command that must exit with this code.
    #[track_caller]
    fn run(&self, words: &str, code: i32) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        let [out, said] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{words}: {said}{out}");
        (out, said)
    }
}

#[test]
fn completions_name_the_commands_and_their_flags() {
    let lab = Lab::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let (script, _) = lab.run(&format!("completions {shell}"), 0);
        assert!(["yarn-fair", "sweep", "threshold"].iter().all(|word| script.contains(word)), "{shell}");
    }
    assert!(lab.run("completions csh", 2).1.contains("bash"));
}

#[test]
fn a_reader_that_leaves_early_does_not_change_the_answer() {
    let lab = Lab::new();
    lab.allocations("closed.xml", "<maxRunningApps>0</maxRunningApps>");
    lab.allocations("bad.xml", "<weight>heavy</weight>");
    lab.write("same.jsonl", r#"{"op":"configure"}"#);
    lab.write("differs.jsonl", r#"{"op":"configure","expect":{"rejected":true}}"#);
    for (words, code) in [
        ("simulate --trace day.tsv --nodes 2 --allocations closed.xml", 1),
        ("compare even.xml closed.xml --trace day.tsv --nodes 2 --threshold 1%", 1),
        ("check bad.xml", 1),
        ("check even.xml --json", 0),
        ("replay same.jsonl differs.jsonl", 1),
        ("explain --trace day.tsv --at 1s", 0),
        ("completions bash", 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(lab.command(words).stdout(closed).output().unwrap().status.code(), Some(code), "{words}");
    }
}
