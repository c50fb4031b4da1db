//! Lists of nodes: SLS node files, and saved replies of `/ws/v1/cluster/nodes`.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::foreign::unrecognised;
use super::json::{Document, Object};
use super::kind::Kind;
use super::mentions::Mentions;
use super::number::{AMOUNT, excerpt};
use super::{InputError, Source, rest};
use crate::config::Settings;
use crate::model::{NodeSpec, Resources};
use crate::workload::limits::MAX_NODES;

/// Every node of a rack holds a copy of its name.
const MAX_RACK_NAME: usize = 255;

/// A list of nodes that was read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cluster {
    /// Those that run.
    pub nodes: Vec<NodeSpec>,
    /// What was left out or assumed.
    pub notes: Vec<String>,
}

/// Reads an SLS nodes file or a saved reply of `/ws/v1/cluster/nodes`.
/// A node has as much of a resource as `node_size` unless the file says.
///
/// ```
/// use yarn_fair::Resources;
/// use yarn_fair::formats::{Source, read_cluster};
///
/// let file = Source::new("nodes.json", r#"{"rack": "r1", "nodes": [{"node": "a", "vcores": 4}]}"#);
/// let cluster = read_cluster(&file, &Default::default(), &Resources::new(10_240, 10))?;
/// assert_eq!(cluster.nodes[0].capacity, Resources::new(10_240, 4));
/// # Ok::<(), yarn_fair::formats::InputError>(())
/// ```
///
/// # Errors
/// If the file is of another kind, is faulty, or has no running node.
pub fn read_cluster(source: &Source, settings: &Settings, node_size: &Resources) -> Result<Cluster, InputError> {
    let cluster = read_any_cluster(source, settings, node_size)?;
    if cluster.nodes.is_empty() {
        let remedy = "save the list while NodeManagers are running, or give a number of nodes";
        let why = cluster.notes.first().map_or("it has no running node", String::as_str);
        return Err(InputError::new(source.name(), format_args!("the node list is empty: {why}"), remedy));
    }
    Ok(cluster)
}

/// As [`read_cluster`], but no node need be running.
pub(crate) fn read_any_cluster(
    source: &Source,
    settings: &Settings,
    node_size: &Resources,
) -> Result<Cluster, InputError> {
    const WANTED: &str = "give an SLS nodes file or a saved reply of /ws/v1/cluster/nodes";
    if !Document::is_likely(source) {
        return Err(unrecognised(source, "a list of nodes", WANTED));
    }
    let document = Document::parse(source)?;
    let mut cluster = Cluster::default();
    if let Some(first) = document.objects().next().transpose()? {
        match Kind::of(&first) {
            Some(Kind::SlsNodes) => read_racks(&document, settings, node_size, &mut cluster)?,
            Some(Kind::Nodes) => read_reply(&document, settings, &mut cluster)?,
            Some(other) => return Err(other.refuse(&first, "a list of nodes")),
            None => return Err(first.error("this is not a list of nodes", WANTED)),
        }
    }
    Ok(cluster)
}

/// A rack's name as YARN has it, with a slash in front.
pub(super) fn rack_path(name: &str) -> String {
    format!("/{}", name.trim_start_matches('/'))
}

fn read_racks(
    document: &Document,
    settings: &Settings,
    node_size: &Resources,
    cluster: &mut Cluster,
) -> Result<(), InputError> {
    let mut rack_of = BTreeMap::new();
    let [mut ignored, mut unnamed] = <[Mentions; 2]>::default();
    for rack in document.objects() {
        let rack = rack?;
        Kind::expect(&rack, Kind::SlsNodes)?;
        let path: Rc<str> = rack_path(&rack.require("rack")?.text()?).into();
        if path.len() > MAX_RACK_NAME {
            return Err(rack.require("rack")?.invalid(format!("give a name of under {MAX_RACK_NAME} bytes")));
        }
        if !rack.has("nodes") {
            rack.keys().filter(|key| !key.eq_ignore_ascii_case("rack")).for_each(|key| ignored.add(key));
        }
        for entry in rack.list("nodes")? {
            let entry = entry?;
            if cluster.nodes.len() as u64 == MAX_NODES {
                return Err(entry.error(format_args!("there are more than {MAX_NODES} nodes"), "list fewer"));
            }
            // Hadoop's own sample has a node that is just `{}`.
            let mut name = entry.text("node")?.unwrap_or_else(|| {
                let name = format!("unnamed{}", cluster.nodes.len());
                unnamed.add(&name);
                name
            });
            // SLS knows a node by its rack and name, and the scheduler by its name alone.
            if rack_of.get(&name).is_some_and(|first| *first != path) {
                name = format!("{path}/{name}");
            }
            if name == "*" || rack_of.insert(name.clone(), Rc::clone(&path)).is_some() {
                return Err(entry.error(
                    format_args!("node is {:?}", excerpt(&name)),
                    "give each node of a rack a name of its own",
                ));
            }
            let is_known = |key: &str| {
                ["node", "labels"]
                    .into_iter()
                    .chain(settings.resource_names())
                    .any(|known| known.eq_ignore_ascii_case(key))
            };
            entry.keys().filter(|key| !is_known(key)).for_each(|key| ignored.add(key));
            cluster.nodes.push(NodeSpec::new(name, capacity(&entry, settings, node_size)?).rack(&*path));
        }
    }
    cluster.notes.extend(unnamed.note("entries of the nodes file that have no name count as the nodes"));
    cluster.notes.extend(ignored.note("ignored in the nodes file, as neither known keys nor declared resources"));
    Ok(())
}

fn capacity(entry: &Object, settings: &Settings, node_size: &Resources) -> Result<Resources, InputError> {
    let amount = |(index, name)| Ok(entry.whole(name, AMOUNT)?.unwrap_or(node_size.get(index)));
    settings.resource_names().enumerate().map(amount).collect()
}

fn read_reply(document: &Document, settings: &Settings, cluster: &mut Cluster) -> Result<(), InputError> {
    let (mut running, down): (Vec<_>, Vec<_>) = rest::nodes_in(document)?.into_iter().partition(rest::Node::is_running);
    // The ResourceManager lists them in hash order, and two replies may list one node twice.
    running.sort_by(|left, right| left.id.cmp(&right.id));
    running.dedup_by(|left, right| left.id == right.id);
    let mut names = BTreeSet::new();
    let mut undeclared = Mentions::default();
    for node in &running {
        let name = if names.insert(&node.host) { &node.host } else { &node.id };
        let custom = node.total.custom.iter().map(|(name, _)| name);
        custom.filter(|name| settings.resource_index(name).is_none()).for_each(|name| undeclared.add(name));
        cluster.nodes.push(NodeSpec::new(name, node.total.resources(settings)).rack(rack_path(&node.rack)));
    }
    let mut states = Mentions::default();
    down.iter().for_each(|node| states.add(&node.state));
    cluster.notes.extend(states.note(&format!("nodes left out as not running ({})", down.len())));
    cluster.notes.extend(undeclared.note("resources of the nodes that are not declared, and so left out"));
    Ok(())
}
