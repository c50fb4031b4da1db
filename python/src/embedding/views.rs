//! Fills in the dataclasses of `views.py`.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use yarn_fair::model::RequestKey;
use yarn_fair::queue::FSAppAttempt;
use yarn_fair::scheduler::{AppView, NodeView, QueueView};
use yarn_fair::{Explanation, Resources};

use super::handles::{AppId, AttemptId, Key, Lineage, NodeId};
use super::json;
use super::resources::ResourceNames;

pub(super) type View<'py> = Bound<'py, PyAny>;

macro_rules! view {
    ($py:expr, $class:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        let fields = PyDict::new($py);
        $(fields.set_item(pyo3::intern!($py, stringify!($field)), $value)?;)*
        $py.import("yarn_fair.views")?.getattr(stringify!($class))?.call((), Some(&fields))
    }};
}

pub(super) fn node<'py>(
    py: Python<'py>,
    node: NodeView<'_>,
    lineage: &Lineage<Key>,
    names: &ResourceNames,
) -> PyResult<View<'py>> {
    view!(
        py,
        NodeView {
            id: NodeId::new(node.id(), lineage),
            name: node.name(),
            rack: node.rack(),
            position: node.position(),
            capacity: names.named(node.capacity()),
            free: names.named(node.free()),
            reserved_for: node.reserved_for().map(|app| AppId::new(app, lineage)),
            has_claims: node.has_claims(),
        }
    )
}

pub(super) fn app<'py>(
    py: Python<'py>,
    app: AppView<'_>,
    lineage: &Lineage<Key>,
    names: &ResourceNames,
) -> PyResult<View<'py>> {
    view!(
        py,
        AppView {
            id: AppId::new(app.id(), lineage),
            name: app.name(),
            number: app.number(),
            user: app.user(),
            queue: app.queue().name(),
            start_time: app.start_time(),
            is_runnable: app.is_runnable(),
            usage: names.named(app.usage()),
            demand: names.named(app.demand()),
            fair_share: names.named(&app.fair_share()),
            headroom: names.named(&app.headroom()),
            fair_share_starvation: names.named(app.fair_share_starvation()),
            min_share_starvation: names.named(app.min_share_starvation()),
            requests: requests(py, app.requests(), names)?,
            attributes: app.attributes().iter().collect::<BTreeMap<_, _>>(),
        }
    )
}

pub(super) fn queue<'py>(py: Python<'py>, queue: QueueView<'_>, names: &ResourceNames) -> PyResult<View<'py>> {
    view!(
        py,
        QueueView {
            name: queue.name(),
            parent: queue.parent().map(|parent| parent.name()),
            children: PyTuple::new(py, queue.children().map(|child| child.name()).collect::<Vec<_>>())?,
            is_leaf: queue.is_leaf(),
            is_declared: queue.is_declared(),
            policy: queue.policy().to_string(),
            weight: as_written(queue.weight()),
            min_resources: names.named(queue.min_resources()),
            max_resources: names.named(queue.max_resources()),
            max_running_apps: queue.max_running_apps(),
            max_am_share: queue.max_am_share().map(as_written),
            usage: names.named(queue.usage()),
            demand: names.named(queue.demand()),
            fair_share: names.named(queue.fair_share()),
            steady_fair_share: names.named(queue.steady_fair_share()),
            runnable_apps: queue.runnable_apps(),
            waiting_apps: queue.waiting_apps(),
        }
    )
}

pub(super) fn attempt<'py>(
    py: Python<'py>,
    id: AttemptId,
    attempt: &FSAppAttempt,
    names: &ResourceNames,
) -> PyResult<View<'py>> {
    view!(
        py,
        AttemptView {
            id: id,
            number: attempt.number(),
            start_time: attempt.start_time(),
            weight: as_written(attempt.weight()),
            usage: names.named(attempt.usage()),
            demand: names.named(attempt.demand()),
            requests: requests(py, attempt.requests(), names)?,
            attributes: attempt.attributes().iter().collect::<BTreeMap<_, _>>(),
        }
    )
}

pub(super) fn explanation<'py>(py: Python<'py>, explanation: &Explanation) -> PyResult<View<'py>> {
    let reasons = explanation.main_reasons().iter().map(|reason| {
        view!(
            py,
            Reason {
                code: reason.code(),
                message: reason.to_string(),
                remedy: reason.remedy(),
                queue: reason.queue(),
                user: reason.user(),
                is_hard: reason.is_hard,
            }
        )
    });
    view!(
        py,
        Explanation {
            text: explanation.to_string(),
            reasons: PyTuple::new(py, reasons.collect::<PyResult<Vec<_>>>()?)?,
            data: json::to_data(py, explanation)?,
        }
    )
}

fn requests<'a, 'py>(
    py: Python<'py>,
    requests: impl Iterator<Item = (RequestKey, &'a Resources, u32)>,
    names: &ResourceNames,
) -> PyResult<Bound<'py, PyTuple>> {
    let requests = requests.map(|(key, size, count)| {
        view!(
            py,
            Request { priority: key.priority, allocation_id: key.allocation_id, size: names.named(size), count: count }
        )
    });
    PyTuple::new(py, requests.collect::<PyResult<Vec<_>>>()?)
}

/// 0.1, where widening would give 0.10000000149011612.
fn as_written(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}
