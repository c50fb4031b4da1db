//! The finished cases of sweeps: one file each, named by a digest of all that it was made from.
//!
//! A file that is not whole counts as missing, and equal names mean equal bytes. So a sweep may be killed at
//! any moment, shards need no lock, and a result can never be taken for that of other inputs.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::CaseFigures;
use crate::formats::InputError;
use crate::scenario::Trial;

const VERSION: u32 = 2;
const CASES: &str = "cases";

/// What is kept of a case.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    /// Binds the figures to their inputs, against a file that was damaged or renamed.
    seal: String,
    figures: CaseFigures,
}

/// Stands for the inputs of a case.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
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

    fn seal(&self, figures: &CaseFigures) -> String {
        digest(&(&self.0, figures))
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

/// A folder that keeps the finished cases of sweeps, so that a sweep resumes where it stopped.
#[derive(Clone, Debug)]
pub struct Store {
    own: PathBuf,
    /// Only read.
    others: Vec<PathBuf>,
}

impl Store {
    /// Keeps cases in the first folder, which is made if need be, and also looks for them in the others.
    ///
    /// # Errors
    /// The folder cannot be written.
    pub fn open(own: &Path, others: &[PathBuf]) -> Result<Self, InputError> {
        let store = Self { own: own.join(CASES), others: others.iter().map(|folder| folder.join(CASES)).collect() };
        let probe = fs::create_dir_all(&store.own).and_then(|()| tempfile::tempfile_in(&store.own));
        probe.map(drop).map_err(|cause| store.unwritable(&cause))?;
        Ok(store)
    }

    /// A file that cannot be read, or is not what it claims, counts as missing.
    pub(super) fn find(&self, key: &Key) -> Option<CaseFigures> {
        std::iter::once(&self.own).chain(&self.others).find_map(|folder| {
            let record: Record = serde_json::from_slice(&fs::read(folder.join(key.file_name())).ok()?).ok()?;
            (record.version == VERSION && record.seal == key.seal(&record.figures)).then_some(record.figures)
        })
    }

    pub(super) fn keep(&self, key: &Key, figures: &CaseFigures) -> Result<(), InputError> {
        let record = Record { version: VERSION, seal: key.seal(figures), figures: figures.clone() };
        let write = || fs::write(self.own.join(key.file_name()), serde_json::to_vec(&record)?);
        write().map_err(|cause| self.unwritable(&cause))
    }

    fn unwritable(&self, cause: &io::Error) -> InputError {
        let remedy = "give a folder that you can write in, on a disk with room";
        InputError::new(self.own.display().to_string(), format_args!("it cannot be written: {cause}"), remedy)
    }
}
