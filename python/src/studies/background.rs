//! Runs a study on a thread of its own, while the calling thread serves Python.
//!
//! So Ctrl-C returns at once even from reading a large log, and no thread of ours ever needs the GIL.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use yarn_fair::cli::{Host, Progress};
use yarn_fair::formats::{Diagnostic, Severity};
use yarn_fair::scenario::{ScenarioError, Trial};
use yarn_fair::sim::Results;

use super::task::{Reply, Task};
use crate::errors::{Error, input_warning, scenario_error};

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// That of a program's main thread, on which the readers' limits of depth were set.
const STACK_BYTES: usize = 8 << 20;

enum Message<T> {
    Told(Diagnostic),
    Task(Task),
    /// What an executor raised.
    Failed(PyErr),
    Ended(Result<T, ScenarioError>),
}

#[derive(Default)]
struct Shared {
    is_stopped: AtomicBool,
    progress: Mutex<Option<Progress>>,
}

struct Relay<T> {
    messages: Sender<Message<T>>,
    shared: Arc<Shared>,
    has_executor: bool,
}

impl<T> Relay<T> {
    /// After Ctrl-C no one listens.
    fn send(&self, message: Message<T>) {
        let _ = self.messages.send(message);
    }

    fn run_elsewhere(&self, trial: &Trial) -> Result<Results, ScenarioError> {
        let (task, replies) = Task::new(trial)?;
        self.send(Message::Task(task));
        match replies.recv() {
            Ok(Reply::Ended(bytes)) => return Task::results(&bytes),
            Ok(Reply::Failed(error)) => self.send(Message::Failed(error)),
            Err(_) => {}
        }
        Err(ScenarioError::Stopped("the executor dropped a simulation".to_owned()))
    }
}

impl<T: Send> Host for Relay<T> {
    fn tell(&self, diagnostic: &Diagnostic) {
        self.send(Message::Told(diagnostic.clone()));
    }

    fn show(&self, progress: Option<Progress>) {
        if let Ok(mut latest) = self.shared.progress.lock() {
            *latest = progress;
        }
    }

    fn is_stopped(&self) -> bool {
        self.shared.is_stopped.load(Ordering::Relaxed)
    }

    fn run(&self, trial: &Trial) -> Option<Result<Results, ScenarioError>> {
        self.has_executor.then(|| self.run_elsewhere(trial))
    }
}

/// The listener is a `Listener` of `_listener.py`. Whatever it raises stops the work, and reaches the caller.
pub(super) fn in_background<T: Send + 'static>(
    listener: &Bound<'_, PyAny>,
    work: impl FnOnce(&dyn Host) -> Result<T, ScenarioError> + Send + 'static,
) -> PyResult<T> {
    let (py, tasks, shared) = (listener.py(), listener.getattr("tasks")?, Arc::<Shared>::default());
    let (sender, mut messages) = mpsc::channel();
    let relay = Relay { messages: sender, shared: Arc::clone(&shared), has_executor: !tasks.is_none() };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || relay.send(Message::Ended(work(&relay))))?;
    let mut serve = || loop {
        let messages = &mut messages;
        match py.detach(move || messages.recv_timeout(BETWEEN_LOOKS)) {
            Ok(Message::Told(note)) if note.severity == Severity::Note => {
                drop(listener.call_method1("note", (note.to_string(),))?)
            }
            Ok(Message::Told(warning)) => drop(listener.call_method1("warn", (input_warning(&warning),))?),
            Ok(Message::Task(task)) => drop(tasks.call_method1("submit", (task,))?),
            Ok(Message::Failed(error)) => return Err(error),
            Ok(Message::Ended(outcome)) => return outcome.map_err(|error| scenario_error(&error)),
            Err(RecvTimeoutError::Disconnected) => return Err(Error::new_err("the study ended with no result")),
            Err(RecvTimeoutError::Timeout) => {}
        }
        py.check_signals()?;
        if let Some(Progress { done, total, simulated, .. }) = shared.progress.lock().map_or(None, |latest| *latest) {
            listener.call_method1("show", (done, total, if simulated.is_some() { "job" } else { "run" }))?;
        }
    };
    serve().inspect_err(|_| shared.is_stopped.store(true, Ordering::Relaxed))
}
