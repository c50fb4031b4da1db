//! The finished cases of sweeps: one file each, named by a digest of all that it was made from.
//!
//! A file appears whole or not at all, and equal names mean equal bytes. So a sweep may be killed at
//! any moment, shards need no lock, and a result can never be taken for that of other inputs.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Trial;
use crate::report::output::{OutputDir, OutputError};
use crate::report::run_csv;
use crate::sim::Results;

const VERSION: u32 = 1;
const CASES: &str = "cases";

/// What is kept of a case.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    /// Binds the figures to their inputs, against a file that was damaged or renamed.
    seal: String,
    pub(super) simulated_ms: u64,
    /// The text of `queues.csv`.
    pub(super) queues: String,
    /// What a reader should know about the run.
    pub(super) notes: Vec<String>,
}

/// Stands for the inputs of a case.
pub(super) struct Key(String);

impl Key {
    /// Contents count, and the names of files do not, so that a sweep can move between machines.
    pub(super) fn of(trial: &Trial) -> Self {
        let Trial { config, workload, options } = trial;
        Self(digest(&(VERSION, env!("CARGO_PKG_VERSION"), config, options, &workload.nodes, &workload.jobs)))
    }

    fn file_name(&self) -> String {
        format!("{}.json", self.0)
    }

    fn seal(&self, simulated_ms: u64, queues: &str, notes: &[String]) -> String {
        digest(&(&self.0, simulated_ms, queues, notes))
    }
}

/// Hashes the `Debug` text, which takes in any field that is added later.
fn digest(value: &dyn fmt::Debug) -> String {
    struct Sink(Sha256);
    impl Write for Sink {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.update(text);
            Ok(())
        }
    }
    let mut sink = Sink(Sha256::new());
    // Neither the sink nor a derived `Debug` can fail.
    let _ = write!(sink, "{value:?}");
    sink.0.finalize().iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

impl Record {
    pub(super) fn new(key: &Key, results: &Results, notes: Vec<String>) -> io::Result<Self> {
        let mut queues = Vec::new();
        run_csv::write_queues(&mut queues, results)?;
        let (simulated_ms, queues) = (results.simulated, String::from_utf8(queues).map_err(io::Error::other)?);
        Ok(Self { version: VERSION, seal: key.seal(simulated_ms, &queues, &notes), simulated_ms, queues, notes })
    }
}

pub(crate) struct Store {
    own: PathBuf,
    /// Only read.
    others: Vec<PathBuf>,
}

impl Store {
    /// Keeps cases in the first folder, and also looks for them in the others.
    pub(crate) fn open(own: &Path, others: &[PathBuf]) -> Result<Self, OutputError> {
        let own = own.join(CASES);
        OutputDir::create(&own)?;
        Ok(Self { own, others: others.iter().map(|folder| folder.join(CASES)).collect() })
    }

    /// A file that cannot be read, or is not what it claims, counts as missing.
    pub(super) fn find(&self, key: &Key) -> Option<Record> {
        std::iter::once(&self.own).chain(&self.others).find_map(|folder| {
            let record: Record = serde_json::from_slice(&fs::read(folder.join(key.file_name())).ok()?).ok()?;
            (record.version == VERSION && record.seal == key.seal(record.simulated_ms, &record.queues, &record.notes))
                .then_some(record)
        })
    }

    pub(super) fn keep(&self, key: &Key, record: &Record) -> Result<(), OutputError> {
        let mut output = OutputDir::create(&self.own)?;
        output.stage(key.file_name(), |out| Ok(serde_json::to_writer(out, record)?))?;
        output.commit()
    }
}
