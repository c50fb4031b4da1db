//! The books: which container is on which node, for which application, in which queue.
//!
//! The ledger decides nothing. It is the only code that changes usage, so a node's, an application's
//! and a queue's always add up to the same containers.

mod applications;
mod containers;
mod nodes;
mod places;

use applications::Applications;
pub(crate) use applications::{Application, UserId};
pub(crate) use containers::LiveContainer;
use containers::{Containers, List};
pub(crate) use nodes::{Node, Nodes};
pub(crate) use places::Places;

use super::decision::Decision;
use crate::config::Config;
use crate::model::{AppId, ContainerId, Event, NodeId, NodeSpec, PackedResources, QueueId, Resources};
use crate::queue::{AppLocation, FSAppAttempt, Master, QueueTree, Runnability};

#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    pub(crate) tree: QueueTree,
    pub(crate) nodes: Nodes,
    pub(crate) places: Places,
    pub(crate) apps: Applications,
    pub(crate) containers: Containers,
    /// What the caller has yet to drain.
    pub(crate) events: Vec<Event>,
}

impl Ledger {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            tree: QueueTree::new(config),
            nodes: Nodes::new(config.settings().resource_count()),
            places: Places::default(),
            apps: Applications::default(),
            containers: Containers::default(),
            events: Vec::new(),
        }
    }

    /// What the cluster has free. It is negative where nodes have shrunk under their containers.
    #[inline]
    pub(crate) fn available(&self) -> Resources {
        self.tree.cluster() - &self.tree[self.tree.root()].usage
    }

    /// Newest first.
    pub(crate) fn containers_of(&self, location: AppLocation) -> impl Iterator<Item = &LiveContainer> {
        self.containers.list(self.tree.app(location).newest_container, List::OfApp)
    }

    /// Newest first.
    pub(crate) fn containers_on(&self, node: &Node) -> impl Iterator<Item = &LiveContainer> {
        self.containers.list(node.newest_container, List::OfNode)
    }

    /// `FSAppAttempt.allocate` and `SchedulerNode.allocateContainer`. `size` is that of the decision,
    /// unless a reservation fixed another. Returns the application, and whether this is its master.
    #[inline]
    pub(super) fn grant(&mut self, node: NodeId, decision: &Decision, size: &Resources) -> (AppId, bool) {
        let Decision { location, request, locality, .. } = *decision;
        let node = self.nodes.get_mut(node);
        node.free -= size;
        self.apps.note_turnover();
        let granted = self.tree.change_app(location, |app| {
            app.usage += size;
            app.requests.take_one(request, locality, node.host, node.rack);
            app.tighten_locality(request, locality);
            app.containers_granted = app.containers_granted.wrapping_add(1);
            let is_master = app.master == Master::Awaited;
            if is_master {
                app.master = Master::Granted;
            }
            let container =
                self.containers.insert(&mut app.newest_container, &mut node.newest_container, |id| LiveContainer {
                    id,
                    app: app.id,
                    location,
                    node: node.id,
                    number: app.containers_granted,
                    size: PackedResources::new(size),
                    priority: request.priority,
                    allocation_id: request.allocation_id,
                    locality,
                    is_master,
                    is_marked: false,
                });
            self.events.push(Event::Allocated(container.to_public()));
            (app.id, is_master)
        });
        if !decision.is_size_checked {
            self.tree.tolerate_usage(location.queue);
        }
        granted
    }

    /// Counts a master against its leaf's `maxAMShare`, until its attempt leaves that leaf.
    pub(super) fn count_master(&mut self, app: AppId, size: &Resources) {
        let application = self.apps.get_mut(app);
        application.master_usage = PackedResources::new(size);
        self.tree.add_master_usage(application.location.queue, size);
    }

    /// Ends a container, if it is live. `note` sees it first.
    #[inline]
    pub(super) fn release(&mut self, id: ContainerId, note: impl FnOnce(&LiveContainer)) {
        let Some(container) = self.containers.get(id) else { return };
        note(container);
        let (location, size) = (container.location, container.size.unpack());
        let node = self.nodes.get_mut(container.node);
        node.free += &size;
        self.apps.note_turnover();
        self.tree.change_app(location, |app| {
            app.usage -= &size;
            self.containers.remove(id, &mut app.newest_container, &mut node.newest_container);
        });
    }

    /// Only for a live container.
    pub(super) fn mark(&mut self, id: ContainerId, for_app: AppId) -> &LiveContainer {
        let container = self.containers.get_mut(id);
        container.is_marked = true;
        self.nodes.note_change(container.node);
        self.events.push(Event::Marked { container: container.to_public(), for_app });
        container
    }

    /// Puts an attempt into a leaf, with any containers that it has.
    pub(super) fn insert_attempt(&mut self, attempt: FSAppAttempt, queue: QueueId, runnability: Runnability) {
        let application = self.apps.get_mut(attempt.id);
        let location = self.tree.insert_app(queue, attempt, runnability);
        application.location = location;
        let containers: Vec<ContainerId> = self.containers_of(location).map(|container| container.id).collect();
        for id in containers {
            self.containers.get_mut(id).location = location;
        }
    }

    /// Takes an attempt out of its leaf. It keeps its containers, and the runnability that it had there.
    pub(super) fn remove_attempt(&mut self, app: AppId) -> FSAppAttempt {
        let Application { location, master_usage, .. } = &self.apps[app];
        let attempt = self.tree.remove_app(*location);
        self.tree.add_master_usage(location.queue, &(&Resources::ZERO - &master_usage.unpack()));
        attempt
    }

    pub(super) fn add_node(&mut self, spec: NodeSpec) -> NodeId {
        self.tree.resize(self.tree.cluster() + &spec.capacity);
        let (host, rack) = (self.places.find_or_add(&spec.name), self.places.find_or_add(&spec.rack));
        self.nodes.insert(&spec.name, host, rack, spec.capacity)
    }

    pub(super) fn resize_node(&mut self, id: NodeId, capacity: Resources) {
        self.tree.resize(self.tree.cluster() + &(&capacity - &self.nodes[id].capacity));
        self.nodes.resize(id, capacity);
    }

    /// Only once its containers have ended.
    pub(super) fn remove_node(&mut self, id: NodeId) {
        self.tree.resize(self.tree.cluster() - &self.nodes[id].capacity);
        self.nodes.remove(id, self.places.name(self.nodes[id].host));
    }

    /// For a restored state, which has totals and no containers, and for tests that damage the books.
    #[cfg(any(test, feature = "cli"))]
    pub(crate) fn node_mut(&mut self, id: NodeId) -> &mut Node {
        self.nodes.get_mut(id)
    }
}
