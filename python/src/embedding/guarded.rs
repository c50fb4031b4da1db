//! Keeps a scheduler or a leaf whole when its policy raises.
//!
//! `Policy::rank` cannot fail, and is called halfway through a change: usage has moved and some keys have not.
//! Any stand-in key would go on to decide grants. So an exception unwinds the call, and the half-changed state
//! is thrown away. A backup takes its place, which makes each call only after that has succeeded, with the
//! ranks that it got. That doubles the work in Rust, where a copy before each call would cost O(n).
//!
//! With no policy in Python there is no backup, and a call goes straight through.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};
use yarn_fair::Error;
use yarn_fair::policy::{AppPolicy, Contender, Policy, Rank};

use super::policy::{self, Choice};
use super::resources::ResourceNames;
use crate::errors::{BusyError, refusal, scheduler_error};

/// The key functions, by the queue on which each was set.
type Keys = BTreeMap<String, Py<PyAny>>;

pub(super) struct Guarded<T> {
    live: T,
    /// Equal to `live` between calls.
    backup: Option<Box<T>>,
    /// They are kept here and lent to each call. In a `Policy`, which forks share, Python's collector could
    /// not count them, and a simulator whose method is its scheduler's policy would never be freed.
    keys: Keys,
    pub(super) names: ResourceNames,
}

impl<T: Clone> Guarded<T> {
    pub(super) fn new(live: T, names: ResourceNames) -> Self {
        Self { live, backup: None, keys: Keys::new(), names }
    }

    pub(super) fn read<'a, R>(&'a self, read: impl FnOnce(&'a T) -> R) -> PyResult<R> {
        if self.backup.is_none() {
            return Ok(read(&self.live));
        }
        with_python(&self.keys, &self.names, || read(&self.live)).map(|(result, _)| result)
    }

    /// `change` may run twice. If the policy raises, nothing has changed.
    #[inline]
    pub(super) fn change<R>(&mut self, change: impl Fn(&mut T) -> Result<R, Error>) -> PyResult<R> {
        let Some(backup) = &mut self.backup else { return change(&mut self.live).map_err(scheduler_error) };
        match with_python(&self.keys, &self.names, || change(&mut self.live)) {
            Ok((result, ranks)) => {
                drop(with_ranks(ranks, || change(backup)));
                result.map_err(scheduler_error)
            }
            Err(raised) => {
                self.live.clone_from(backup);
                Err(raised)
            }
        }
    }

    /// `set` gives the policy to the queue of this name.
    pub(super) fn set_policy(
        &mut self,
        queue: &str,
        choice: Choice,
        set: impl Fn(&mut T, Arc<dyn Policy>) -> Result<(), Error>,
    ) -> PyResult<()> {
        let (policy, key): (Arc<dyn Policy>, _) = match choice {
            Choice::Shipped(policy) => (Arc::new(policy), None),
            Choice::Python { key, orders_queues } => {
                self.backup.get_or_insert_with(|| Box::new(self.live.clone()));
                (Arc::new(Lent { queue: queue.to_owned(), orders_queues }), Some(key))
            }
        };
        let old_key = self.replace_key(queue, key);
        let result = self.change(|live| {
            // A leaf consults its old policy as it drops it, and that may be the one that always raises.
            with_ranks(Vec::new(), || set(live, Arc::new(AppPolicy::Fifo)))?;
            set(live, policy.clone())
        });
        if result.is_err() {
            self.replace_key(queue, old_key);
        }
        if self.keys.is_empty() {
            self.backup = None;
        }
        result
    }

    fn replace_key(&mut self, queue: &str, key: Option<Py<PyAny>>) -> Option<Py<PyAny>> {
        match key {
            Some(key) => self.keys.insert(queue.to_owned(), key),
            None => self.keys.remove(queue),
        }
    }

    /// `adapt` turns a copy into the fork.
    pub(super) fn fork(&self, adapt: impl FnOnce(T) -> T) -> PyResult<Self> {
        let live = self.read(|live| adapt(live.clone()))?;
        let backup = self.backup.is_some().then(|| Box::new(live.clone()));
        Ok(Self { live, backup, keys: copy_of(&self.keys), names: self.names.clone() })
    }

    pub(super) fn traverse(&self, visit: &PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.keys.values().try_for_each(|key| visit.call(key))
    }
}

/// It never waits: the holder may be this very thread, inside a policy.
#[inline]
pub(super) fn enter<S>(state: &Mutex<S>) -> PyResult<MutexGuard<'_, S>> {
    state.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => refusal::<BusyError>(
            "busy",
            "another call is under way: a policy may use only its contender, and threads must take turns".to_owned(),
        ),
        TryLockError::Poisoned(_) => PyRuntimeError::new_err("an earlier call met a fault of this package: start anew"),
    })
}

/// Where the ranks of the present call come from.
enum Source {
    Python {
        keys: Keys,
        names: ResourceNames,
        given: Vec<Rank>,
    },
    /// In this order. After the last, all rank alike.
    Known(std::vec::IntoIter<Rank>),
}

thread_local! {
    /// It holds because the library's feature `rayon` is off, so that a call ranks on its own thread.
    static SOURCE: Cell<Option<Source>> = const { Cell::new(None) };
}

/// Also returns the ranks that Python gave.
fn with_python<R>(keys: &Keys, names: &ResourceNames, call: impl FnOnce() -> R) -> PyResult<(R, Vec<Rank>)> {
    let outer = SOURCE.replace(Some(Source::Python { keys: copy_of(keys), names: names.clone(), given: Vec::new() }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    let given = if let Some(Source::Python { given, .. }) = SOURCE.replace(outer) { given } else { Vec::new() };
    match outcome {
        Ok(result) => Ok((result, given)),
        Err(payload) => Err(*payload.downcast::<PyErr>().unwrap_or_else(|other| panic::resume_unwind(other))),
    }
}

fn with_ranks<R>(ranks: Vec<Rank>, call: impl FnOnce() -> R) -> R {
    let outer = SOURCE.replace(Some(Source::Known(ranks.into_iter())));
    let result = call();
    SOURCE.set(outer);
    result
}

fn copy_of(keys: &Keys) -> Keys {
    Python::attach(|py| keys.iter().map(|(queue, key)| (queue.clone(), key.clone_ref(py))).collect())
}

/// The policy whose key function is lent under this queue's name.
#[derive(Debug)]
struct Lent {
    queue: String,
    orders_queues: bool,
}

impl Policy for Lent {
    fn rank(&self, contender: &Contender<'_>) -> Rank {
        // It is out of its cell while Python runs, which may call another scheduler.
        let mut source = SOURCE.take();
        let rank = match &mut source {
            Some(Source::Python { keys, names, given }) => {
                let rank = Python::attach(|py| policy::rank(keys[&self.queue].bind(py), contender, names));
                // Unlike a panic, this prints nothing.
                let rank = rank.unwrap_or_else(|raised| panic::resume_unwind(Box::new(raised)));
                given.push(rank.clone());
                rank
            }
            Some(Source::Known(ranks)) => ranks.next().unwrap_or_default(),
            None => unreachable!("every call is made through `Guarded`"),
        };
        SOURCE.set(source);
        rank
    }

    fn orders_queues(&self) -> bool {
        self.orders_queues
    }
}
