//! A trial as bytes, for a worker that has none of the files.
//!
//! The jobs travel apart from the rest, under a digest, since many trials share them.

use std::io::{BufReader, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use yarn_fair::config::Allocations;
use yarn_fair::policy::AppPolicy;
use yarn_fair::reference::Engine;
use yarn_fair::scenario::{ScenarioError, Trial};
use yarn_fair::sim::{Intervention, Options, Results, Simulation};
use yarn_fair::workload::Workload;
use yarn_fair::{Config, Millis, NodeSpec};

use super::STEPS_BETWEEN_LOOKS;
use crate::errors::Error;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// All of a trial but its jobs.
#[derive(Serialize, Deserialize)]
struct Setting {
    config: Config,
    nodes: Vec<NodeSpec>,
    is_naive: bool,
    seed: u64,
    node_heartbeat: Millis,
    master_latency: Millis,
    failures: Vec<(Millis, String)>,
    reloads: Vec<(Millis, Allocations)>,
    policy: Option<AppPolicy>,
    entitlement: bool,
}

impl Setting {
    /// There is none if it would lose one of the options.
    fn of(Trial { config, workload, options, .. }: &Trial) -> Option<Self> {
        let (mut failures, mut reloads) = (Vec::new(), Vec::new());
        for (time, change) in &options.changes {
            match change {
                Intervention::FailNode(name) => failures.push((*time, name.clone())),
                Intervention::Reload(allocations) => reloads.push((*time, (**allocations).clone())),
                _ => return None,
            }
        }
        // A policy shows only its `Debug` text.
        let is_in_force = |policy: &AppPolicy| format!("{:?}", Some(policy)) == format!("{:?}", options.policy);
        let setting = Self {
            config: config.clone(),
            nodes: workload.nodes.clone(),
            is_naive: options.engine == Engine::Naive,
            seed: options.seed,
            node_heartbeat: options.node_heartbeat,
            master_latency: options.master_latency,
            failures,
            reloads,
            policy: AppPolicy::ALL.iter().copied().find(is_in_force),
            entitlement: options.entitlement,
        };
        let mut rebuilt = setting.options();
        rebuilt.backlog_log.clone_from(&options.backlog_log);
        (format!("{rebuilt:?}") == format!("{options:?}")).then_some(setting)
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.engine = if self.is_naive { Engine::Naive } else { Engine::Indexed };
        (options.node_heartbeat, options.master_latency) = (self.node_heartbeat, self.master_latency);
        (options.seed, options.entitlement) = (self.seed, self.entitlement);
        options.policy = self.policy.map(|policy| Arc::new(policy) as _);
        let failures = self.failures.iter().map(|(time, name)| (*time, Intervention::FailNode(name.clone())));
        let reloads = self.reloads.iter().map(|(time, file)| (*time, Intervention::Reload(file.clone().into())));
        options.changes = failures.chain(reloads).collect();
        options
    }
}

pub(super) enum Reply {
    Ended(Vec<u8>),
    Failed(PyErr),
}

/// One simulation, for which a thread of the study waits.
#[pyclass(frozen, module = "yarn_fair._native")]
pub(super) struct Task {
    /// The version, and the digest of the jobs.
    #[pyo3(get)]
    key: String,
    #[pyo3(get)]
    setting: Vec<u8>,
    jobs: Vec<u8>,
    reply: Sender<Reply>,
}

impl Task {
    pub(super) fn new(trial: &Trial) -> Result<(Self, Receiver<Reply>), ScenarioError> {
        let setting = Setting::of(trial).ok_or_else(|| stopped("one of its options has no form as bytes"))?;
        let setting = rmp_serde::to_vec_named(&setting).map_err(stopped)?;
        let jobs = rmp_serde::to_vec_named(&trial.workload.jobs).map_err(stopped)?;
        let digest: String = Sha256::digest(&jobs).iter().map(|byte| format!("{byte:02x}")).collect();
        let (reply, replies) = mpsc::channel();
        Ok((Self { key: format!("{VERSION} {digest}"), setting, jobs, reply }, replies))
    }

    /// Of the bytes that [`run_task`] gave.
    pub(super) fn results(bytes: &[u8]) -> Result<Results, ScenarioError> {
        let outcome: Result<Results, String> = unpacked(bytes).map_err(stopped)?;
        outcome.map_err(ScenarioError::Other)
    }
}

#[pymethods]
impl Task {
    fn jobs(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| packed(&self.jobs))
    }

    fn finish(&self, results: &[u8]) {
        // A study that was stopped waits no longer.
        let _ = self.reply.send(Reply::Ended(results.to_vec()));
    }

    fn fail(&self, error: Bound<'_, PyAny>) {
        let _ = self.reply.send(Reply::Failed(PyErr::from_value(error)));
    }
}

/// Runs a task's simulation. Its results, or its own error, come as bytes. `stop` is a `threading.Event`, for a
/// thread that Ctrl-C does not reach.
#[pyfunction]
#[pyo3(signature = (key, setting, jobs, stop=None))]
pub(super) fn run_task(
    py: Python<'_>,
    key: &str,
    setting: &[u8],
    jobs: &[u8],
    stop: Option<Py<PyAny>>,
) -> PyResult<Vec<u8>> {
    if let Some(wanted) = key.split(' ').next().filter(|&wanted| wanted != VERSION) {
        return Err(Error::new_err(format!("a worker has yarn-fair {VERSION}; install {wanted} on every worker")));
    }
    let damaged = |cause: rmp_serde::decode::Error| Error::new_err(format!("a task cannot be read: {cause}"));
    py.detach(|| {
        let setting: Setting = rmp_serde::from_slice(setting).map_err(damaged)?;
        let mut workload = Workload::new(Vec::new());
        workload.jobs = unpacked(jobs).map_err(damaged)?;
        let options = setting.options();
        workload.nodes = setting.nodes;
        let mut outcome = Simulation::new(setting.config, workload, options);
        while let Ok(simulation) = &mut outcome
            && simulation.ending().is_none()
        {
            if let Err(error) = simulation.run_steps(STEPS_BETWEEN_LOOKS) {
                outcome = Err(error);
            }
            Python::attach(|py| match &stop {
                Some(stop) if stop.call_method0(py, "is_set")?.is_truthy(py)? => {
                    Err(Error::new_err("the study was stopped"))
                }
                _ => py.check_signals(),
            })?;
        }
        let outcome = outcome.map(|simulation| simulation.results()).map_err(|error| error.to_string());
        packed(&rmp_serde::to_vec_named(&outcome).map_err(|cause| Error::new_err(cause.to_string()))?)
    })
}

fn packed(bytes: &[u8]) -> PyResult<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

fn unpacked<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, rmp_serde::decode::Error> {
    rmp_serde::from_read(BufReader::new(ZlibDecoder::new(bytes)))
}

fn stopped(cause: impl std::fmt::Display) -> ScenarioError {
    ScenarioError::Stopped(format!("a simulation cannot go to a worker and back: {cause}"))
}
