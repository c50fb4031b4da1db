//! The shapes of the answers.

use serde_json::{Map, Value, json};

use crate::model::{Container, Error, Event, NodeId, Resources};
use crate::scheduler::{AppView, FairScheduler, QueueView};

type Object = Map<String, Value>;

fn pair(resources: &Resources) -> Value {
    json!([resources.memory(), resources.vcores()])
}

/// The `resources` key, where there are more kinds than two.
fn extra_resources(yarn: &FairScheduler, value: impl Fn(usize) -> Value) -> Option<(String, Value)> {
    let names = yarn.config().settings().resource_names().enumerate().skip(2);
    let extra: Object = names.map(|(index, name)| (name.to_owned(), value(index))).collect();
    (!extra.is_empty()).then(|| ("resources".to_owned(), extra.into()))
}

fn object<const N: usize>(entries: [(&str, Value); N]) -> Object {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

pub(super) fn size(yarn: &FairScheduler, size: &Resources) -> Object {
    let mut answer = object([("memory", size.memory().into()), ("vcores", size.vcores().into())]);
    answer.extend(extra_resources(yarn, |index| size.get(index).into()));
    answer
}

pub(super) fn heartbeat(yarn: &FairScheduler, node: NodeId, events: &[Event]) -> Result<Value, Error> {
    let mut allocated = Vec::new();
    for event in events {
        if let Event::Allocated(Container { app, request, size: granted, .. }) = event {
            let mut entry = object([("app", yarn.app(*app)?.number().into()), ("priority", request.priority.into())]);
            entry.extend(
                (request.allocation_id > 0).then(|| ("allocation_id".to_owned(), request.allocation_id.into())),
            );
            entry.extend(size(yarn, granted));
            allocated.push(entry);
        }
    }
    let reserved = yarn.node(node)?.reserved_for().map(|app| yarn.app(app)).transpose()?;
    Ok(json!({ "allocated": allocated, "reserved": reserved.map(|app| app.number()) }))
}

pub(super) fn update(yarn: &FairScheduler) -> Value {
    let mut queues: Object = yarn.queues().map(|view| (view.name().to_owned(), queue(yarn, view).into())).collect();
    queues.sort_keys();
    let starved = |app: AppView<'_>| json!({ "app": app.number(), "fair_share": pair(app.fair_share_starvation()), "min_share": pair(app.min_share_starvation()) });
    let mut answer = object([("queues", queues.into())]);
    if yarn.config().settings().preemption.is_some() {
        answer.insert("starved".to_owned(), yarn.starved_apps().map(starved).collect());
    }
    answer.into()
}

fn queue(yarn: &FairScheduler, queue: QueueView<'_>) -> Object {
    let figures = [
        ("fair_share", queue.fair_share()),
        ("steady_fair_share", queue.steady_fair_share()),
        ("demand", queue.demand()),
        ("usage", queue.usage()),
    ];
    let mut answer = object(figures.map(|(key, figure)| (key, pair(figure))));
    answer.extend(extra_resources(yarn, |index| {
        object(figures.map(|(key, figure)| (key, figure.get(index).into()))).into()
    }));
    answer
}

/// The containers `marked` or `killed`, under each of `keys`, by application and number.
pub(super) fn victims(yarn: &FairScheduler, events: &[Event], keys: &[&str]) -> Result<Value, Error> {
    let mut answer = Object::new();
    for &key in keys {
        let mut victims = Vec::new();
        for event in events {
            if let ("marked", Event::Marked { container, .. }) | ("killed", Event::Preempted(container)) = (key, event)
            {
                victims.push((yarn.app(container.app)?.number(), container.number));
            }
        }
        victims.sort_unstable();
        answer.insert(
            key.to_owned(),
            victims.iter().map(|(app, number)| json!({ "app": app, "container": number })).collect(),
        );
    }
    Ok(answer.into())
}
