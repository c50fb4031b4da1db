//! Read-only views of a node, an application and a queue.

use super::FairScheduler;
use crate::config::PolicyName;
use crate::model::{AppId, Attributes, Container, Millis, NodeId, QueueId, RequestKey, Resources};
use crate::queue::{FSAppAttempt, FSQueue};
use crate::scheduler::ledger::{Application, LiveContainer, Node};
use crate::scheduler::state::State;

/// A node as it is now.
#[derive(Clone, Copy)]
pub struct NodeView<'a> {
    pub(super) state: &'a State,
    pub(super) node: &'a Node,
}

impl<'a> NodeView<'a> {
    /// Its handle.
    pub fn id(&self) -> NodeId {
        self.node.id
    }

    /// Nodes are numbered from 0 as they join. One that joins after another has left takes over its position.
    /// [`FairScheduler::sort_nodes_by_key`] numbers them anew.
    #[inline]
    pub fn position(&self) -> usize {
        self.node.position
    }

    /// Its host name.
    pub fn name(&self) -> &'a str {
        self.state.ledger.places.name(self.node.host)
    }

    /// Its rack.
    pub fn rack(&self) -> &'a str {
        self.state.ledger.places.name(self.node.rack)
    }

    /// All that it offers.
    pub fn capacity(&self) -> &'a Resources {
        &self.node.capacity
    }

    /// What no container holds. It is negative if the node has shrunk under its containers.
    #[inline]
    pub fn free(&self) -> &'a Resources {
        &self.node.free
    }

    /// The application that has reserved it.
    pub fn reserved_for(&self) -> Option<AppId> {
        self.state.reservations.on(self.node.id).map(|reservation| reservation.app)
    }

    /// Whether it is reserved, or preemption is freeing room on it for an application. Its heartbeats
    /// may then matter whatever the [`Appetite`](crate::scheduler::Appetite).
    #[inline]
    pub fn has_claims(&self) -> bool {
        self.reserved_for().is_some() || self.state.preemption.preempted_for.has_any(self.node.id)
    }
}

/// An application as it is now.
#[derive(Clone, Copy)]
pub struct AppView<'a> {
    pub(super) yarn: &'a FairScheduler,
    pub(super) application: &'a Application,
}

impl<'a> AppView<'a> {
    fn attempt(&self) -> &'a FSAppAttempt {
        self.yarn.state.tree().app(self.application.location)
    }

    /// Its handle.
    pub fn id(&self) -> AppId {
        self.attempt().id
    }

    /// The name that it was submitted with.
    pub fn name(&self) -> &'a str {
        &self.application.name
    }

    /// The sequence number of its id.
    pub fn number(&self) -> u32 {
        self.attempt().number()
    }

    /// Who submitted it.
    pub fn user(&self) -> &'a str {
        self.yarn.state.admission.user_name(self.application.user)
    }

    /// Its leaf.
    pub fn queue(&self) -> QueueView<'a> {
        QueueView::new(&self.yarn.state, self.application.location.queue)
    }

    /// When its present attempt began.
    pub fn start_time(&self) -> Millis {
        self.attempt().start_time()
    }

    /// Whether the running-application limits let it run.
    pub fn is_runnable(&self) -> bool {
        self.attempt().is_runnable()
    }

    /// What its containers hold.
    pub fn usage(&self) -> &'a Resources {
        self.attempt().usage()
    }

    /// What it held and asked for at the last tick.
    pub fn demand(&self) -> &'a Resources {
        self.attempt().demand()
    }

    /// What it still asks for, in the order in which that is tried: each key with a size and a count.
    pub fn requests(&self) -> impl Iterator<Item = (RequestKey, &'a Resources, u32)> + use<'a> {
        self.attempt().requests()
    }

    /// Whether a request that is still wanted names a node or a rack.
    #[cfg(feature = "sim")]
    pub(crate) fn names_places(&self) -> bool {
        self.attempt().requests.live().any(|request| request.has_places())
    }

    /// What a policy of your own may read.
    pub fn attributes(&self) -> &'a Attributes {
        self.attempt().attributes()
    }

    /// What YARN tells its master that it can still get, as in `FSAppAttempt.getHeadroom`: what its queue
    /// lacks of its fair share and of its maximum, and the cluster has free. Only drf limits vcores by the
    /// share. Blacklisted nodes are not taken off.
    pub fn headroom(&self) -> Resources {
        let queue = self.queue();
        let mut headroom = self.yarn.state.ledger.available().min(&(queue.max_resources() - queue.usage()));
        let limited = if queue.policy() == PolicyName::Drf { 0..2 } else { 0..1 };
        for index in limited {
            headroom.set(index, headroom.get(index).min(queue.fair_share().get(index) - queue.usage().get(index)));
        }
        headroom.max(&Resources::ZERO)
    }

    /// Its part of its leaf's share at the last tick.
    pub fn fair_share(&self) -> Resources {
        self.yarn.engine.share(self.yarn.state.tree(), self.application.location)
    }

    /// How far it was under its fair-share threshold, at the last check that reached it.
    pub fn fair_share_starvation(&self) -> &'a Resources {
        self.yarn.state.preemption.fair_share_starvation(self.id())
    }

    /// Its part of its leaf's shortfall, at the last check that reached it.
    pub fn min_share_starvation(&self) -> &'a Resources {
        self.attempt().min_share_starvation()
    }

    /// Its live containers, newest first.
    pub fn containers(&self) -> impl Iterator<Item = Container> + use<'a> {
        self.yarn.state.ledger.containers_of(self.application.location).map(LiveContainer::to_public)
    }
}

/// A queue as it is now.
#[derive(Clone, Copy)]
pub struct QueueView<'a> {
    state: &'a State,
    id: QueueId,
    queue: &'a FSQueue,
}

impl<'a> QueueView<'a> {
    pub(super) fn new(state: &'a State, id: QueueId) -> Self {
        Self { state, id, queue: &state.tree()[id] }
    }

    /// Its handle.
    pub fn id(&self) -> QueueId {
        self.id
    }

    /// Its full name.
    pub fn name(&self) -> &'a str {
        &self.queue.name
    }

    /// Whether it holds applications rather than queues.
    pub fn is_leaf(&self) -> bool {
        self.queue.leaf().is_some()
    }

    /// Whether it stays when it is empty. Queues made on demand do not.
    pub fn is_declared(&self) -> bool {
        self.queue.is_declared || self.queue.parent.is_none()
    }

    /// `None` for the root.
    pub fn parent(&self) -> Option<Self> {
        self.queue.parent.map(|id| Self::new(self.state, id))
    }

    /// By name.
    pub fn children(&self) -> impl Iterator<Item = Self> + use<'a> {
        let state = self.state;
        self.queue.children().iter().map(move |&id| Self::new(state, id))
    }

    /// The policy in force, which after a reload that Hadoop could not finish is not the configured one.
    pub fn policy(&self) -> PolicyName {
        self.queue.order().policy
    }

    /// Its weight against its siblings.
    pub fn weight(&self) -> f32 {
        self.queue.limits.weight
    }

    /// Its guaranteed share.
    pub fn min_resources(&self) -> &'a Resources {
        &self.queue.limits.minimum
    }

    /// Its maximum in the present cluster, or its minimum where that is more. `i64::MAX` is no limit.
    pub fn max_resources(&self) -> &'a Resources {
        &self.queue.maximum
    }

    /// How many applications may run here and beneath, if there is a limit.
    pub fn max_running_apps(&self) -> Option<u32> {
        self.queue.limits.running_apps
    }

    /// The part of a leaf's share that masters may hold, if there is a limit.
    pub fn max_am_share(&self) -> Option<f32> {
        self.queue.limits.master_share.filter(|_| self.is_leaf())
    }

    /// What containers here and beneath hold.
    pub fn usage(&self) -> &'a Resources {
        &self.queue.usage
    }

    /// What was held and asked for here at the last tick, up to the maximum.
    pub fn demand(&self) -> &'a Resources {
        &self.queue.demand
    }

    /// Its share at the last tick, among the queues that had a runnable application. This one decides.
    pub fn fair_share(&self) -> &'a Resources {
        &self.queue.fair_share
    }

    /// Its share if every queue were active. This one is only reported.
    pub fn steady_fair_share(&self) -> &'a Resources {
        self.state.tree().steady_share(self.id)
    }

    /// How many applications here and beneath are runnable.
    pub fn runnable_apps(&self) -> usize {
        self.queue.runnable as usize
    }

    /// How many applications here and beneath a running-application limit holds back.
    pub fn waiting_apps(&self) -> usize {
        self.queue
            .leaf()
            .map_or_else(|| self.children().map(|child| child.waiting_apps()).sum(), |leaf| leaf.non_runnable_count())
    }
}

macro_rules! debug_by_name {
    ($($view:ident),*) => {$(
        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.debug_tuple(stringify!($view)).field(&self.name()).finish()
            }
        }
    )*};
}

debug_by_name!(NodeView, AppView, QueueView);
