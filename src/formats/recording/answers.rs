//! The shapes of the answers to calls.

use serde_json::{Map, Value, json};

use crate::model::{AppId, Container, Error, Event, NodeId, RequestKey, Resources};
use crate::scheduler::{AppView, FairScheduler, NodeView, QueueView};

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

pub(super) fn object<const N: usize>(entries: [(&str, Value); N]) -> Object {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

pub(super) fn size(yarn: &FairScheduler, size: &Resources) -> Object {
    let mut answer = object([("memory", size.memory().into()), ("vcores", size.vcores().into())]);
    answer.extend(extra_resources(yarn, |index| size.get(index).into()));
    answer
}

/// Adds a request's key and size to an entry.
pub(super) fn with_request(yarn: &FairScheduler, mut entry: Object, key: RequestKey, each: &Resources) -> Object {
    entry.insert("priority".to_owned(), key.priority.into());
    entry.extend((key.allocation_id > 0).then(|| ("allocation_id".to_owned(), key.allocation_id.into())));
    entry.extend(size(yarn, each));
    entry
}

/// A container as Hadoop's recordings show a grant.
fn grant(yarn: &FairScheduler, granted: &Container) -> Result<Object, Error> {
    let entry = object([("app", yarn.app(granted.app)?.number().into())]);
    Ok(with_request(yarn, entry, granted.request, &granted.size))
}

/// A container in detail. The caller names its node, which may have left.
pub(super) fn container(yarn: &FairScheduler, container: &Container, node: &str) -> Result<Object, Error> {
    let mut entry = grant(yarn, container)?;
    entry.extend(object([
        ("container", container.number.into()),
        ("node", node.into()),
        ("master", container.is_master.into()),
        ("locality", json!(container.locality)),
    ]));
    Ok(entry)
}

pub(super) fn reserved(yarn: &FairScheduler, node: NodeView<'_>) -> Result<Option<u32>, Error> {
    node.reserved_for().map(|app| Ok(yarn.app(app)?.number())).transpose()
}

pub(super) fn heartbeat(
    yarn: &FairScheduler,
    node: NodeId,
    events: &[Event],
    is_detailed: bool,
) -> Result<Value, Error> {
    let (node, mut allocated) = (yarn.node(node)?, Vec::new());
    for event in events {
        if let Event::Allocated(granted) = event {
            allocated.push(if is_detailed { container(yarn, granted, node.name())? } else { grant(yarn, granted)? });
        }
    }
    Ok(object([("allocated", allocated.into()), ("reserved", reserved(yarn, node)?.into())]).into())
}

/// The containers that ended with a node, by application and number.
pub(super) fn lost(yarn: &FairScheduler, node: &str, events: &[Event]) -> Result<Value, Error> {
    let mut lost = Vec::new();
    for event in events {
        if let Event::Lost(ended) = event {
            lost.push(container(yarn, ended, node)?);
        }
    }
    Ok(json!({ "lost": by_app_and_number(lost) }))
}

/// The applications that may now run, in the order of their admission.
pub(super) fn admitted(yarn: &FairScheduler, events: &[Event]) -> Result<Value, Error> {
    let apps = events.iter().filter_map(|event| if let Event::Admitted(app) = event { Some(*app) } else { None });
    numbers(yarn, apps)
}

pub(super) fn numbers(yarn: &FairScheduler, apps: impl IntoIterator<Item = AppId>) -> Result<Value, Error> {
    apps.into_iter().map(|app| Ok(yarn.app(app)?.number())).collect()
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
pub(super) fn victims(
    yarn: &FairScheduler,
    events: &[Event],
    keys: &[&str],
    is_detailed: bool,
) -> Result<Value, Error> {
    let mut answer = Object::new();
    for &key in keys {
        let mut victims = Vec::new();
        for event in events {
            match (key, event) {
                ("marked", Event::Marked { container, for_app }) => {
                    let mut entry = victim(yarn, container, is_detailed)?;
                    if is_detailed {
                        entry.insert("for_app".to_owned(), yarn.app(*for_app)?.number().into());
                    }
                    victims.push(entry);
                }
                ("killed", Event::Preempted(container)) => victims.push(victim(yarn, container, is_detailed)?),
                _ => {}
            }
        }
        answer.insert(key.to_owned(), by_app_and_number(victims));
    }
    Ok(answer.into())
}

fn victim(yarn: &FairScheduler, victim: &Container, is_detailed: bool) -> Result<Object, Error> {
    match is_detailed {
        true => container(yarn, victim, yarn.node(victim.node)?.name()),
        false => Ok(object([("app", yarn.app(victim.app)?.number().into()), ("container", victim.number.into())])),
    }
}

fn by_app_and_number(mut entries: Vec<Object>) -> Value {
    entries.sort_by_cached_key(|entry| ["app", "container"].map(|key| entry.get(key).and_then(Value::as_u64)));
    entries.into()
}
