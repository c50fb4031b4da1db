//! A program, and a folder in which to run it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

use super::{FIXTURES, entries};

pub(super) struct Lab {
    program: PathBuf,
    /// Starts as a copy of the inputs.
    folder: TempDir,
}

impl Lab {
    pub(super) fn new() -> Self {
        Self::with_program(env!("CARGO_BIN_EXE_yarn-fair").into())
    }

    pub(super) fn with_program(program: PathBuf) -> Self {
        let lab = Self { program, folder: tempfile::tempdir().unwrap() };
        copy(&Path::new(FIXTURES).join("inputs"), lab.folder.path());
        // Enough for `too_many_findings`.
        fs::write(lab.path("flood.xml"), format!("<allocations>{}</allocations>", "<x/>".repeat(1_001))).unwrap();
        lab
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs the words of `line`, which may end in `< FILE`.
    pub(super) fn run(&self, line: &str) -> Output {
        let mut command = Command::new(&self.program);
        let (words, input) = line.split_once(" < ").map_or((line, None), |(words, input)| (words, Some(input)));
        if let Some(input) = input {
            command.stdin(File::open(self.path(input)).unwrap());
        }
        // So wide that `--help` gives each flag one line.
        command.env("COLUMNS", "10000").current_dir(&self.folder).args(words.split_whitespace()).output().unwrap()
    }

    /// Standard output and standard error of a command that must exit with this code.
    #[track_caller]
    pub(super) fn expect(&self, line: &str, code: i32) -> [String; 2] {
        let Output { status, stdout, stderr } = self.run(line);
        let [out, said] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{line}: {said}{out}");
        [out, said]
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub(super) fn output(&self, line: &str) -> String {
        let [out, _] = self.expect(line, 0);
        out
    }
}

/// Copies a file, or a folder with all that it holds.
pub(super) fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for entry in entries(from) {
            copy(&entry, &to.join(entry.file_name().unwrap()));
        }
    } else {
        fs::copy(from, to).unwrap();
    }
}
