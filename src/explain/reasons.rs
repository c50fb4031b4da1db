//! Puts each request's reasons together, the main one first.

use super::admission::NonRunnableApps;
use super::limits::{self, Bar};
use super::line::Lines;
use super::masters::Masters;
use super::minimums::Minimums;
use super::obstacle::Obstacle;
use super::preemption;
use super::result::{NodeGroup, NodeVerdict, Place, Reason, Remedy, RequestExplanation};
use super::sizing::Sizing;
use super::survey::Surveys;
use super::text::MOST_NAMED;
use super::victims::Victims;
use crate::model::Locality;
use crate::queue::{AppLocation, Master, Request};
use crate::scheduler::FairScheduler;
use crate::scheduler::cause::Cause;
use crate::scheduler::visit::{Headroom, NoReservation, Visit};

/// What explanations have in common, each part worked out when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub(super) admission: Option<NonRunnableApps>,
    pub(super) lines: Lines,
    masters: Masters,
    minimums: Minimums,
    surveys: Surveys,
    sizing: Sizing,
    victims: Victims,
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
    let survey = shared.surveys.of(yarn, location, &headroom);
    let is_preempted_for = !shared.victims.earmarked(state, location).is_zero();
    let explain = |(index, (request, nodes)): (usize, (&Request, &Vec<NodeGroup>))| {
        let case = Case { yarn, location, headroom: &headroom, request, nodes, is_preempted_for };
        RequestExplanation {
            priority: request.key.priority,
            allocation_id: request.key.allocation_id,
            size: request.anywhere.size.clone(),
            count: request.anywhere.count,
            is_master: index == 0 && app.master == Master::Awaited,
            reasons: case.reasons(shared, admission, line),
            nodes: nodes.clone(),
        }
    };
    app.requests.live().zip(&*survey).enumerate().map(explain).collect()
}

impl Case<'_> {
    /// Hard limits come first. But while no node is open, those that bind only for lack of room come last.
    fn reasons(&self, shared: &mut Shared, admission: &[Reason], line: &[Place]) -> Vec<Reason> {
        let (yarn, location, size) = (self.yarn, self.location, &self.request.anywhere.size);
        let (state, app) = (&yarn.state, yarn.state.tree().app(location).id);
        let (unusable, busy): (Vec<Reason>, Vec<Reason>) =
            self.of_nodes().into_iter().partition(|reason| reason.is_hard);
        let (mut firm, mut for_lack_of_room) = (unusable, Vec::new());
        let is_open = self.group(NodeVerdict::Open).is_some();
        let has_seen_room = is_open || state.ledger.apps.has_seen_turnover(app);
        let maxima = limits::maxima(state, location.queue, size);
        let bars: Vec<Bar> = maxima.chain(limits::master_share(state, location, has_seen_room)).collect();
        for bar in &bars {
            let reason = match bar.cause.cause {
                Cause::AmShare => shared.sizing.master_share(yarn, location),
                _ => bar.cause.queue.map(|queue| shared.sizing.maximum(state, location, queue, size)),
            };
            if bar.is_for_lack_of_room { &mut for_lack_of_room } else { &mut firm }.extend(reason);
        }
        let user = state.ledger.apps[app].user;
        let admission_bar =
            (!admission.is_empty()).then(|| limits::admission_bar(state, location.queue, user, has_seen_room));
        let goes_last = firm.is_empty() && admission_bar.is_some_and(|bar| bar.is_for_lack_of_room);
        if goes_last { &mut for_lack_of_room } else { &mut firm }.splice(..0, admission.iter().cloned());

        let mut reasons = firm;
        if is_open {
            reasons.append(&mut for_lack_of_room);
        }
        let is_blocked = !reasons.is_empty();
        reasons.extend(busy);
        let main = reasons.first().map(Reason::cause);
        let lacks_room = reasons.iter().any(|reason| reason.cause().is_lack_of_room());
        if lacks_room || reasons.iter().any(|reason| reason.cause() == Cause::QueueMaxResources) {
            reasons.extend(shared.masters.crowding_out(state, location.queue, size));
        }
        if lacks_room || main == Some(Cause::AmShare) {
            reasons.extend(shared.minimums.crowding_out(state.tree(), location.queue, size));
        }
        if !is_blocked && admission.is_empty() {
            reasons.extend(self.of_turn(line).map(Reason::soft));
            if lacks_room {
                reasons.extend(preemption::for_room(yarn, &mut shared.victims, location, self.request));
            }
        } else if let Some(Bar { cause, .. }) =
            admission_bar.into_iter().chain(bars).find(|bar| Some(bar.cause.cause) == main)
        {
            reasons.extend(preemption::at_limit(yarn, &mut shared.victims, location, self.request, cause));
        }
        // Preemption frees room for just this container, which may be too little to lift the master share.
        let counts_on_preemption = reasons.iter().any(preemption::could_get_room);
        let then_free = &state.ledger.available() + size;
        let binds_then =
            state.tree()[location.queue].master_headroom(&then_free).is_some_and(|room| !size.fits_in(&room));
        for reason in &mut for_lack_of_room {
            let helps = reason.cause() == Cause::AmShare && counts_on_preemption && binds_then;
            reason.remedy = if helps { Remedy::OfChange } else { Remedy::Withdrawn };
        }
        reasons.append(&mut for_lack_of_room);
        reasons
    }

    fn group(&self, verdict: NodeVerdict) -> Option<&NodeGroup> {
        self.nodes.iter().find(|group| group.verdict == verdict)
    }

    fn visit(&self, group: &NodeGroup) -> Visit<'_> {
        let state = &self.yarn.state;
        Visit::new(state, &*self.yarn.engine, &state.ledger.nodes[group.nodes[0]], self.headroom, self.location)
    }

    /// The nodes that have the room, and that it passes up for their place.
    fn passed_up(&self) -> impl Iterator<Item = &NodeGroup> {
        let groups = [NodeVerdict::StrictLocality, NodeVerdict::DelayScheduling].map(|verdict| self.group(verdict));
        groups.into_iter().flatten().filter(|group| group.with_room > 0)
    }

    /// What keeps it off the nodes. While one node is open to it, only the heartbeats that it passes up cost it time.
    fn of_nodes(&self) -> Vec<Reason> {
        if self.group(NodeVerdict::Open).is_some() {
            return self.passed_up().filter_map(|group| self.obstacle(group)).map(Reason::soft).collect();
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
            NodeVerdict::Reserved => {
                Obstacle::NodesReserved { nodes, with_room: group.with_room, apps: self.reserving(group) }
            }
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

    /// The first few for whom these nodes are reserved, and one more if there are others.
    fn reserving(&self, group: &NodeGroup) -> Vec<String> {
        let (state, mut apps) = (&self.yarn.state, Vec::new());
        for reservation in group.nodes.iter().filter_map(|&node| state.reservations.on(node)) {
            if !apps.contains(&reservation.app) {
                apps.push(reservation.app);
            }
            if apps.len() > MOST_NAMED {
                break;
            }
        }
        apps.into_iter().map(|app| state.ledger.apps[app].name.to_string()).collect()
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
            None if self.passed_up().next().is_some() => None,
            None => self.group(NodeVerdict::Open).map(|open| Obstacle::AwaitingHeartbeat { nodes: open.count }),
        }
    }
}
