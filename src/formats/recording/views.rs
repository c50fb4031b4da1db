//! The answers that describe an application, a node or a queue as it is now.

use serde_json::{Value, json};

use super::answers::{self, object, size};
use crate::model::{Container, Error};
use crate::scheduler::{AppView, Appetite, FairScheduler, NodeView, QueueView};

pub(super) fn app(yarn: &FairScheduler, app: AppView<'_>) -> Result<Value, Error> {
    let request = |(key, each, count)| answers::with_request(yarn, object([("count", json!(count))]), key, each);
    let mut containers: Vec<Container> = app.containers().collect();
    containers.sort_unstable_by_key(|container| container.number);
    let containers = containers.iter().map(|held| answers::container(yarn, held, yarn.node(held.node)?.name()));
    Ok(json!({
        "queue": app.queue().name(),
        "user": app.user(),
        "runnable": app.is_runnable(),
        "usage": size(yarn, app.usage()),
        "demand": size(yarn, app.demand()),
        "fair_share": size(yarn, &app.fair_share()),
        "headroom": size(yarn, &app.headroom()),
        "attributes": app.attributes(),
        "requests": app.requests().map(request).collect::<Value>(),
        "containers": containers.collect::<Result<Value, _>>()?,
    }))
}

pub(super) fn node(yarn: &FairScheduler, node: NodeView<'_>) -> Result<Value, Error> {
    Ok(json!({
        "rack": node.rack(),
        "capacity": size(yarn, node.capacity()),
        "free": size(yarn, node.free()),
        "reserved": answers::reserved(yarn, node)?,
        "has_claims": node.has_claims(),
    }))
}

pub(super) fn queue(yarn: &FairScheduler, queue: QueueView<'_>) -> Value {
    json!({
        "queue": queue.name(),
        "children": queue.children().map(|child| child.name()).collect::<Value>(),
        "usage": size(yarn, queue.usage()),
        "demand": size(yarn, queue.demand()),
        "fair_share": size(yarn, queue.fair_share()),
        "steady_fair_share": size(yarn, queue.steady_fair_share()),
        "runnable_apps": queue.runnable_apps(),
        "waiting_apps": queue.waiting_apps(),
    })
}

pub(super) fn appetite(yarn: &mut FairScheduler) -> Value {
    match yarn.appetite() {
        Appetite::Nothing => json!({ "appetite": "nothing" }),
        Appetite::Room(room) => json!({ "appetite": "room", "room": size(yarn, &room) }),
        Appetite::AnyNode => json!({ "appetite": "any_node" }),
    }
}
