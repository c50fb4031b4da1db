//! The commands, as `studies.py` runs them.

mod background;
mod episode;
mod task;

use std::ffi::OsString;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use yarn_fair::cli::{self, Document};
use yarn_fair::formats::Source;
use yarn_fair::scenario::ScenarioError;

use self::background::in_background;
use self::episode::Episode;
use self::task::{Task, run_task};

const STEPS_BETWEEN_LOOKS: u32 = 100_000;

/// A command with its options.
#[pyclass(frozen, module = "yarn_fair._native")]
struct Study(cli::Study);

#[pymethods]
impl Study {
    #[new]
    fn new(command: String, options: Vec<(String, Vec<OsString>)>, texts: Vec<(String, String)>) -> Self {
        let study =
            options.into_iter().fold(cli::Study::new(command), |study, (name, values)| study.option(name, values));
        Self(texts.into_iter().fold(study, |study, (name, text)| study.text(Source::new(name, text))))
    }

    fn run(&self, listener: &Bound<'_, PyAny>) -> PyResult<Documents> {
        let study = self.0.clone();
        let documents = in_background(listener, move |host| study.run(host))?;
        Ok(Documents { passed: documents.has_passed(), documents: Arc::new(Mutex::new(documents)) })
    }

    fn episode(&self, listener: &Bound<'_, PyAny>) -> PyResult<Episode> {
        let study = self.0.clone();
        in_background(listener, move |host| Episode::new(study.read(host)?, host))
    }
}

/// What a study found.
#[pyclass(frozen, module = "yarn_fair._native")]
struct Documents {
    #[pyo3(get)]
    passed: bool,
    documents: Arc<Mutex<cli::Documents>>,
}

#[pymethods]
impl Documents {
    fn get(&self, name: &str, listener: &Bound<'_, PyAny>) -> PyResult<String> {
        use Document::{Jobs, Json, Page, Queues, Text, Users};
        let all =
            [("text", Text), ("json", Json), ("page", Page), ("jobs", Jobs), ("queues", Queues), ("users", Users)];
        let document = all.into_iter().find(|&(known, _)| known == name).map(|(_, document)| document);
        let documents = Arc::clone(&self.documents);
        in_background(listener, move |host| {
            let documents = documents.lock().map_err(|cause| ScenarioError::Other(cause.to_string()))?;
            documents.get(document.ok_or_else(|| ScenarioError::Other("there is no such document".to_owned()))?, host)
        })
    }
}

/// Runs the `yarn-fair` program on these words, and returns its exit code.
#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| cli::main_with(words))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Study>()?;
    module.add_class::<Documents>()?;
    module.add_class::<Task>()?;
    module.add_class::<Episode>()?;
    module.add_function(wrap_pyfunction!(run_task, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
