//! Puts each request's reasons together, the main one first.

use super::admission::NonRunnableApps;
use super::cause::Cause;
use super::limits::{self, MasterShare};
use super::line::Lines;
use super::masters::Masters;
use super::obstacle::Obstacle;
use super::preemption::{self, Preempted};
use super::result::{NodeGroup, NodeVerdict, Place, Reason, RequestExplanation};
use super::survey::Surveys;
use crate::model::Locality;
use crate::queue::{AppLocation, Master, Request};
use crate::scheduler::FairScheduler;
use crate::scheduler::visit::Headroom;
use crate::scheduler::visit::{NoReservation, Visit};

/// What explanations have in common, each part worked out when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub(super) admission: Option<NonRunnableApps>,
    pub(super) lines: Lines,
    masters: Masters,
    surveys: Surveys,
    preempted: Preempted,
}

/// One request, and the nodes as they look to it.
struct Case<'a> {
    yarn: &'a FairScheduler,
    location: AppLocation,
    headroom: &'a Headroom,
    request: &'a Request,
    nodes: &'a [NodeGroup],
    /// Whether preemption has set room aside for the application, which it gets despite a blacklist.
    is_preempted_for: bool,
}

pub(super) fn of_requests(
    yarn: &FairScheduler,
    shared: &mut Shared,
    location: AppLocation,
    admission: &[Reason],
    line: &[Place],
) -> Vec<RequestExplanation> {
    let (state, app) = (&yarn.state, yarn.state.tree().app(location));
    if app.requests.live().next().is_none() {
        return Vec::new();
    }
    let headroom = limits::headroom(state, location);
    let (survey, preempted) = (shared.surveys.of(yarn, location, &headroom), shared.preempted.of(state, location));
    let master_share = limits::master_share(state, location);
    let binds_with_room = MasterShare::of_app(state, location) == MasterShare::Binds;
    let explain = |(index, (request, nodes)): (usize, (&Request, &Vec<NodeGroup>))| {
        let case = Case { yarn, location, headroom: &headroom, request, nodes, is_preempted_for: !preempted.is_zero() };
        let size = &request.anywhere.size;
        // A master share that binds only while the cluster is busy comes last, unless a node is open.
        let is_early = binds_with_room || case.group(NodeVerdict::Open).is_some();
        let (early, late) = if is_early { (master_share.clone(), None) } else { (None, master_share.clone()) };
        let (unusable, busy): (Vec<Reason>, Vec<Reason>) =
            case.of_nodes().into_iter().partition(|reason| reason.is_hard);
        let mut reasons = [
            admission.to_vec(),
            unusable,
            limits::maxima(state, location.queue, size),
            early.into_iter().collect(),
            busy,
        ]
        .concat();
        let has = |cause: Cause| reasons.iter().any(|reason| reason.cause() == cause);
        let (lacks_room, is_at_maximum) =
            (has(Cause::ClusterFull) || has(Cause::NodesFull), has(Cause::QueueMaxResources));
        let is_blocked = reasons.iter().any(|reason| reason.is_hard);
        if lacks_room || is_at_maximum {
            reasons.extend(shared.masters.crowding_out(state, location.queue, size));
        }
        if !is_blocked {
            reasons.extend(case.of_turn(line).map(Reason::soft));
        }
        if lacks_room && !is_blocked {
            reasons.extend(preemption::reasons(yarn, location, size, &preempted));
        }
        reasons.extend(late);
        RequestExplanation {
            priority: request.key.priority,
            allocation_id: request.key.allocation_id,
            size: size.clone(),
            count: request.anywhere.count,
            is_master: index == 0 && app.master == Master::Awaited,
            reasons,
            nodes: nodes.clone(),
        }
    };
    app.requests.live().zip(&*survey).enumerate().map(explain).collect()
}

impl Case<'_> {
    fn group(&self, verdict: NodeVerdict) -> Option<&NodeGroup> {
        self.nodes.iter().find(|group| group.verdict == verdict)
    }

    fn visit(&self, group: &NodeGroup) -> Visit<'_> {
        let state = &self.yarn.state;
        Visit::new(state, &*self.yarn.engine, &state.ledger.nodes[group.nodes[0]], self.headroom, self.location)
    }

    /// What keeps it off the nodes. While one node is open to it, nothing about the others binds.
    fn of_nodes(&self) -> Vec<Reason> {
        if self.group(NodeVerdict::Open).is_some() {
            return Vec::new();
        }
        let rules_out = |group: &NodeGroup| match group.verdict {
            NodeVerdict::Blacklist => !self.is_preempted_for,
            verdict => matches!(verdict, NodeVerdict::TooSmall | NodeVerdict::StrictLocality),
        };
        let mut reasons = Vec::new();
        let (size, free) = (&self.request.anywhere.size, self.yarn.state.ledger.available());
        let is_cluster_full = !size.fits_in(&free);
        match self.nodes {
            [] => return vec![Reason::hard(Obstacle::NoNodes)],
            [only] if rules_out(only) => return self.obstacle(only).map(Reason::hard).into_iter().collect(),
            groups if groups.iter().all(rules_out) => reasons.push(Reason::hard(Obstacle::NoUsableNode)),
            _ if is_cluster_full => reasons.push(Reason::soft(Obstacle::ClusterFull { free, needed: size.clone() })),
            _ => {}
        }
        // A node that has the room and is kept from it says more than one that is full anyway.
        // And its own reservations say more than those of others.
        let mut groups: Vec<&NodeGroup> = self.nodes.iter().collect();
        groups.retain(|group| group.verdict != NodeVerdict::Full || !is_cluster_full);
        groups.sort_by_key(|group| match group.verdict {
            NodeVerdict::OwnReservation => (group.with_room == 0, NodeVerdict::Reserved, 0),
            verdict => (group.with_room == 0, verdict, 1),
        });
        reasons.extend(groups.into_iter().filter_map(|group| self.obstacle(group)).map(Reason::soft));
        reasons.extend(self.obstacle_to_reserving().filter(|_| !is_cluster_full).map(Reason::soft));
        reasons
    }

    fn obstacle(&self, group: &NodeGroup) -> Option<Obstacle> {
        let (state, request, nodes) = (&self.yarn.state, self.request, group.count);
        let needed = request.anywhere.size.clone();
        Some(match group.verdict {
            NodeVerdict::Open => return None,
            NodeVerdict::EarlierRequest => {
                let visit = self.visit(group);
                let takes_it = |earlier: &&Request| {
                    visit.check_container_for_node(earlier).is_ok()
                        && visit.matching_entry(earlier, visit.allowed_level(earlier.key)).is_some()
                };
                let earlier = visit.app.requests.live().find(takes_it)?;
                let (priority, allocation_id) = (earlier.key.priority, earlier.key.allocation_id);
                Obstacle::EarlierRequest { nodes, priority, allocation_id, size: earlier.anywhere.size.clone() }
            }
            NodeVerdict::DelayScheduling => {
                let delay = state.tree().delay_state(self.location, request.key);
                let accepts_rack = delay.is_some_and(|delay| delay.allowed_level != Locality::Node);
                let limit = state.delay_rule()?.limit_at(if accepts_rack { Locality::Rack } else { Locality::Node });
                let (offers, limit) = (delay.map_or(0, |delay| delay.opportunities), limit as u32);
                Obstacle::DelayScheduling { nodes, accepts_rack, offers, limit }
            }
            NodeVerdict::Full => Obstacle::NodesFull { nodes, most_free: group.most_free.clone(), needed },
            NodeVerdict::Reserved => Obstacle::NodesReserved { nodes, with_room: group.with_room },
            NodeVerdict::OwnReservation => Obstacle::OwnReservation { nodes, most_free: group.most_free.clone() },
            NodeVerdict::Blacklist => Obstacle::Blacklist { nodes },
            NodeVerdict::StrictLocality => {
                let wanted = request.places().iter().filter(|(_, entry)| entry.count > 0 && !entry.is_strict);
                let mut places: Vec<String> =
                    wanted.map(|&(place, _)| state.ledger.places.name(place).to_owned()).collect();
                places.sort_unstable();
                Obstacle::StrictLocality { nodes, places }
            }
            NodeVerdict::TooSmall => Obstacle::NodeTooSmall { nodes, needed },
        })
    }

    /// Without a reservation, smaller containers may take the room as fast as it comes free.
    fn obstacle_to_reserving(&self) -> Option<Obstacle> {
        let visit =
            self.visit(self.group(NodeVerdict::Full).filter(|_| self.group(NodeVerdict::OwnReservation).is_none())?);
        let (locality, entry) = visit.matching_entry(self.request, Locality::Any)?;
        let state = visit.state;
        match visit.check_reservable(&entry.size, locality).err()? {
            NoReservation::ContainerTooSmall => {
                let threshold = state.tree().leaf(self.location.queue).rules().reservation_threshold.clone();
                Some(Obstacle::TooSmallToReserve { threshold })
            }
            NoReservation::NotStarved => Some(Obstacle::NotStarvedToReserve {
                usage: visit.app.usage.clone(),
                fair_share: visit.shares.share(state.tree(), self.location),
            }),
            NoReservation::AtLimit => {
                Some(Obstacle::ReservationLimit { held: state.reservations.nodes_of(visit.app.id).len() })
            }
            NoReservation::PreemptedFor | NoReservation::ReservedByAnother => None,
        }
    }

    /// What it waits for when no limit holds it.
    fn of_turn(&self, line: &[Place]) -> Option<Obstacle> {
        let Some((in_leaf, above)) = line.split_first() else { return Some(Obstacle::DemandNotSeen) };
        let queues = above.iter().map(|place| place.ahead).sum();
        match line.iter().rfind(|place| place.ahead > 0) {
            Some(highest) => Some(Obstacle::OthersAhead { queue: highest.queue.clone(), apps: in_leaf.ahead, queues }),
            None => self.group(NodeVerdict::Open).map(|open| Obstacle::AwaitingHeartbeat { nodes: open.count }),
        }
    }
}
