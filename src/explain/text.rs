//! Explanations in words.

use std::fmt::{self, Display, Formatter};

use super::obstacle::{Obstacle, Shortfall, WhyNone};
use super::result::{Explanation, NodeGroup, Place, Reason, RequestExplanation};
use super::words::{ResourceNames, counted, printable};
use crate::model::{Millis, Resources};
use crate::scheduler::cause::Cause;

/// How many of a strict request's places a sentence names.
const PLACES_SHOWN: usize = 5;

/// How many applications or queues a sentence names.
pub(super) const MOST_NAMED: usize = 3;

/// A master that takes over a minute to register is probably stuck.
fn is_slow_start(since_launch: Option<Millis>) -> bool {
    since_launch.is_some_and(|time| time > 60_000)
}

fn seconds(time: Millis) -> String {
    format!("{} s", time as f64 / 1_000.0)
}

/// The first few of `total` names.
fn some_of(names: &[String], total: usize) -> String {
    match (names.join(", "), total - names.len()) {
        (shown, 0) => shown,
        (shown, more) => format!("{shown} and {more} more"),
    }
}

/// The first few of these, of which there may be more than are given.
fn first_of(names: &[String]) -> String {
    let more = if names.len() > MOST_NAMED { " and others" } else { "" };
    format!("{}{more}", names[..names.len().min(MOST_NAMED)].join(", "))
}

impl Shortfall {
    pub(crate) fn amount(&self, amount: i64) -> String {
        match self.index {
            Resources::MEMORY => format!("{amount} MB"),
            Resources::VCORES => format!("{amount} vcore{}", if amount == 1 { "" } else { "s" }),
            _ => format!("{amount} {}", self.resource),
        }
    }

    fn remark(&self) -> Option<String> {
        let resource = &self.resource;
        let (zero, form) = match self.why_none? {
            WhyNone::PairOfAmounts => ("0", "mb, vcores"),
            WhyNone::PairOfPercentages => ("0%", "% memory, % cpu"),
            WhyNone::RoundedDown => {
                return Some(format!("its percentage of the cluster comes to less than 1 {resource}"));
            }
        };
        Some(format!("like {resource}={zero}, a maximum in the form \"{form}\" allows no {resource}"))
    }

    /// `basis` says where the limit comes from, `holders` who uses it and `taker` who needs more.
    fn sentence(&self, basis: &str, holders: &str, taker: &str) -> String {
        let [limit, used, needed] = [self.limit, self.used, self.needed].map(|amount| self.amount(amount));
        match self.used {
            0 => format!("{limit}{basis} and the {taker} needs {needed}"),
            _ => format!("{limit}{basis}, {holders} {used} and the {taker} needs {needed} more"),
        }
    }
}

fn shortfalls(short: &[Shortfall], sentence: impl Fn(&Shortfall) -> String) -> String {
    short.iter().map(sentence).collect::<Vec<_>>().join("; it allows ")
}

/// It does not know the names of custom resources, which a [`Reason`] does.
impl Display for Obstacle {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write(out, &ResourceNames::default())
    }
}

impl Obstacle {
    fn write(&self, out: &mut Formatter<'_>, names: &ResourceNames) -> fmt::Result {
        let some = |nodes: &usize| counted(*nodes, "node");
        let apps = |count: &u32| counted(count, "application");
        let spell = |size: &Resources| names.spell(size);
        match self {
            Self::QueueMaxApps { queue, limit, running, element, .. } => {
                write!(out, "{} lets {queue} run {}, and it runs {running}", element.name, apps(limit))
            }
            Self::UserMaxApps { user, limit, running, element, .. } => {
                write!(out, "{} lets user {user} run {}, and the user runs {running}", element.name, apps(limit))
            }
            Self::NotAdmitted => out.write_str(
                "no running-application limit is reached now, but it was passed over when the place came free",
            ),
            Self::NoNodes => out.write_str("the cluster has no nodes"),
            Self::NodeTooSmall { nodes, needed } => {
                write!(out, "{} would not fit on {} even if empty", spell(needed), some(nodes))
            }
            Self::QueueMaxResources { queue, short, element } => {
                let figures = shortfalls(short, |short| short.sentence("", "the queue holds", "container"));
                write!(out, "{} allows {figures}", element.title_for(queue))?;
                short.iter().find_map(Shortfall::remark).map_or(Ok(()), |remark| write!(out, " ({remark})"))
            }
            Self::AmShare { queue, share, fair_share, base, short, element } => {
                let figures = shortfalls(short, |short| {
                    let base = short.amount(base.get(short.index));
                    let basis = match fair_share.get(short.index) {
                        0 => format!(" (of the {base} free in the cluster, up to its maximum)"),
                        _ => format!(" (of a fair share of {base})"),
                    };
                    short.sentence(&basis, "masters hold", "master")
                });
                match element.is_shared(Some(queue)) {
                    true => write!(out, "{} {share} for {queue} allows {figures}", element.name),
                    false if element.is_built_in => {
                        write!(out, "maxAMShare {share} of {queue}, Hadoop's default, allows {figures}")
                    }
                    false => write!(out, "maxAMShare {share} of {queue} allows {figures}"),
                }
            }
            Self::NoUsableNode => out.write_str("its size, locality and blacklist together rule out every node"),
            Self::ClusterFull { free, needed } => {
                write!(
                    out,
                    "the cluster is full: it has {} free, and the container needs {}",
                    names.spell_room(free, needed),
                    spell(needed)
                )
            }
            Self::NodesFull { nodes, most_free, needed } => {
                let [most_free, needed] = [names.spell_room(most_free, needed), spell(needed)];
                write!(out, "no room for {needed} on {} that it could use: the best has {most_free} free", some(nodes))
            }
            Self::MastersFill { queue, held, most } => {
                let [held, most] = [held, most].map(spell);
                write!(out, "masters hold {held} of the {most} that {queue} can have, so no task's end would make room")
            }
            Self::MastersFillNodes { most_left, needed, .. } => {
                let [most_left, needed] = [names.spell_room(most_left, needed), spell(needed)];
                write!(
                    out,
                    "masters leave at most {most_left} on any node that is large enough, so no task's end would make \
                     room for {needed}"
                )
            }
            Self::MinimumsFill { queue, fair_share, siblings } => {
                let (siblings, share) = (first_of(siblings), spell(fair_share));
                write!(out, "the minResources of {siblings} leave {queue} a fair share of {share}")
            }
            Self::StrictLocality { nodes, places } if places.is_empty() => {
                write!(out, "it is strict and names no place, which rules out {}", some(nodes))
            }
            Self::StrictLocality { nodes, places } => {
                let named = some_of(&places[..places.len().min(PLACES_SHOWN)], places.len());
                write!(out, "it accepts only {named}, which rules out {}", some(nodes))
            }
            Self::Blacklist { nodes } => write!(out, "the application has blacklisted {}", some(nodes)),
            Self::DelayScheduling { nodes, accepts_rack, offers, limit } => write!(
                out,
                "it passes up {} with room for a {} that it names: it relaxes after more than {}, and has had {offers}",
                some(nodes),
                if *accepts_rack { "rack" } else { "node" },
                counted(limit, "offer"),
            ),
            Self::NodesReserved { nodes, with_room, apps } => {
                let are = if *nodes == 1 { "is" } else { "are" };
                write!(out, "{} {are} reserved for {}, {with_room} with room for this one", some(nodes), first_of(apps))
            }
            Self::OwnReservation { nodes, most_free } => {
                let most_free = spell(most_free);
                write!(out, "it has reserved {}, and waits for room there: the best has {most_free} free", some(nodes))
            }
            Self::EarlierRequest { nodes, priority, size, .. } => write!(
                out,
                "on {} with room, its earlier request at priority {priority} for {} is tried first, \
                 and ends the visit even where it does not fit",
                some(nodes),
                spell(size)
            ),
            Self::TooSmallToReserve { threshold } => {
                write!(out, "it cannot reserve a node: only containers of at least {} may", spell(threshold))
            }
            Self::NotStarvedToReserve { usage, fair_share } => {
                let [usage, fair_share] = [usage, fair_share].map(spell);
                write!(out, "it cannot reserve a node: with {usage} it is not under its fair share of {fair_share}")
            }
            Self::ReservationLimit { held } => {
                write!(out, "it cannot reserve a node: it has {}, all that reservable-nodes allows", some(held))
            }
            Self::DemandNotSeen => out.write_str("no tick has counted the request yet, so no node is offered to it"),
            Self::OthersAhead { apps, queues, .. } => {
                let ahead = [(*queues, "other queue", ""), (*apps, "application", " of its own queue")];
                let named = ahead.iter().filter(|part| part.0 > 0).map(|part| counted(part.0, part.1) + part.2);
                write!(out, "each node is offered first to {}", named.collect::<Vec<_>>().join(" and "))
            }
            Self::AwaitingHeartbeat { nodes } => {
                write!(
                    out,
                    "nothing is in the way: it is first in line for the next heartbeat of {} with room",
                    some(nodes)
                )
            }
            Self::PreemptionOff => out.write_str("it is under its share, but preemption is off"),
            Self::PreemptionNoTimeout { queue, is_under_minimum, other } => {
                let (lacking, covered) = match is_under_minimum {
                    true => ("minSharePreemptionTimeout", "its fair share"),
                    false => ("fairSharePreemptionTimeout", "minResources"),
                };
                write!(out, "{queue} neither sets nor inherits a {lacking}, and the default is never")?;
                other.iter().try_for_each(|other| {
                    write!(out, "; {} preempts only up to {covered}, too little for this container", other.title())
                })
            }
            Self::PreemptionUtilization { utilization, threshold } => {
                write!(out, "preemption starts only above a utilization of {threshold}, and it is {utilization:.3}")
            }
            Self::PreemptionTarget { fair_share, usage, .. } if usage.memory() >= fair_share.memory() => {
                let [share, usage] = [fair_share, usage].map(Resources::memory);
                write!(out, "preemption takes nothing for it: it holds {usage} MB, and its fair share is {share} MB")
            }
            Self::PreemptionTarget { threshold, target, fair_share, usage, element, .. } => {
                let [target, share, usage] = [target, fair_share, usage].map(Resources::memory);
                write!(
                    out,
                    "preemption aims at {target} MB, {threshold} of its fair share of {share} MB by {}, in whole \
                     containers, and it holds {usage} MB",
                    element.title()
                )
            }
            Self::PreemptionTimeout { timeout_ms, element, .. } => {
                let time = seconds(*timeout_ms);
                write!(out, "it preempts once it has been found starved for {time}, by {}", element.title())
            }
            Self::PreemptionPaused { next_check_ms } => {
                write!(
                    out,
                    "the last search found too few victims, and there is none before {}",
                    seconds(*next_check_ms)
                )
            }
            Self::PreemptionUnderWay { earmarked } => write!(out, "preemption is freeing {} for it", spell(earmarked)),
            Self::PreemptionNoVictims { needed } => write!(
                out,
                "preemption finds no room for {} on any node: it leaves each application its fair share, and spares \
                 queues whose allowPreemptionFrom is false",
                spell(needed)
            ),
            Self::PreemptionAtLimit { limit } => out.write_str(match limit {
                Cause::QueueMaxResources => {
                    "preemption does not help: it takes nothing that counts against this maximum"
                }
                Cause::AmShare => "preemption does not help: it takes no master that counts against this share",
                _ => "preemption does not help: it serves only applications that have been let run",
            }),
            Self::PreemptionFutile { limit, queue, victims } => write!(
                out,
                "preemption kills containers of {} for it, again and again, and it cannot use the room: they do not \
                 count against the {} of {queue}",
                first_of(victims),
                if *limit == Cause::AmShare { "master share" } else { "maximum" },
            ),
            Self::NodesUnhealthy { nodes, host, report } => {
                write!(out, "{} {} unhealthy: {host}", some(nodes), if *nodes == 1 { "is" } else { "are" })?;
                if report.is_empty() { out.write_str(" gives no reason") } else { write!(out, " reports \"{report}\"") }
            }
            Self::MasterNotRegistered { host, since_launch_ms } => {
                let place = host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
                let not = if is_slow_start(*since_launch_ms) { "never" } else { "not yet" };
                write!(out, "its master has a container{place}, and has {not} registered with the ResourceManager")?;
                since_launch_ms.map_or(Ok(()), |time| write!(out, "; the first launch was {} ago", seconds(time)))
            }
        }
    }

    /// What would lift it, where that is no change to the allocations.
    pub(super) fn other_remedy(&self, names: &ResourceNames) -> Option<String> {
        Some(match self {
            Self::NotAdmitted => "reload the allocation file, which looks at every waiting application".to_owned(),
            Self::MastersFill { .. } | Self::MastersFillNodes { .. } => {
                "end an application, and lower maxAMShare so that fewer start at once".to_owned()
            }
            Self::NodesUnhealthy { .. } => "mend what the nodes' health reports name".to_owned(),
            Self::MasterNotRegistered { since_launch_ms, .. } if is_slow_start(*since_launch_ms) => {
                "look for the fault in the master's log: the scheduler has done its part".to_owned()
            }
            Self::NoNodes => "add a node".to_owned(),
            Self::NodeTooSmall { needed, .. } => {
                format!("add a node of at least {}, or ask for less", names.spell(needed))
            }
            Self::StrictLocality { .. } => "relax the request's locality, or name more places".to_owned(),
            Self::Blacklist { .. } => "take a node off the application's blacklist".to_owned(),
            Self::DelayScheduling { accepts_rack, .. } => {
                format!("lower yarn.scheduler.fair.locality.threshold.{}", if *accepts_rack { "rack" } else { "node" })
            }
            Self::PreemptionOff => "set yarn.scheduler.fair.preemption to true".to_owned(),
            Self::PreemptionUtilization { utilization, .. } => {
                format!("set yarn.scheduler.fair.preemption.cluster-utilization-threshold below {utilization:.3}")
            }
            _ => return None,
        })
    }
}

impl Display for Reason {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.obstacle.write(out, &self.names)
    }
}

impl Reason {
    /// Its cause's label, or the element that is reached where that is not the queue's or user's own.
    pub(crate) fn summary(&self) -> String {
        match (self.element().filter(|element| self.is_hard && element.is_shared(self.queue())), self.queue()) {
            (Some(element), Some(queue)) => format!("{} is reached", element.title_for(queue)),
            (Some(element), None) => format!("{} is reached", element.title()),
            (None, _) => self.cause().label().to_owned(),
        }
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match &self.user {
            Some(user) => write!(out, "{} of {} of user {user}", self.ahead + 1, self.of),
            None => write!(out, "{} of {} in {}", self.ahead + 1, self.of, self.queue),
        }
    }
}

impl Display for NodeGroup {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}: {}", counted(self.count, "node"), self.verdict.label(), some_of(&self.examples, self.count))
    }
}

fn reason_lines(reasons: &[Reason], lines: &mut Vec<String>) {
    for reason in reasons {
        lines.push(format!("  {}{}: {reason}", reason.code(), if reason.is_hard { " (hard limit)" } else { "" }));
        lines.extend(reason.remedy().map(|remedy| format!("    To lift it, {remedy}")));
    }
}

fn request_lines(request: &RequestExplanation, names: &ResourceNames, lines: &mut Vec<String>) {
    let RequestExplanation { priority, allocation_id, size, count, .. } = request;
    let id = if *allocation_id > 0 { format!(", allocation id {allocation_id}") } else { String::new() };
    let what = if request.is_master { "its master".to_owned() } else { counted(count, "container") };
    lines.extend([String::new(), format!("Priority {priority}{id}: {what} of {}", names.spell(size))]);
    reason_lines(&request.reasons, lines);
    lines.extend(request.nodes.iter().map(|group| format!("  {group}")));
}

impl Explanation {
    /// Its [`line`](Self::line) in a sentence, if it is in one.
    pub(crate) fn place_in_line(&self) -> Option<String> {
        let places: Vec<String> = self.line.iter().map(Place::to_string).collect();
        let is_limit = |reason: &Reason| reason.is_hard && reason.element().is_some();
        let among =
            if self.main_reasons().iter().any(is_limit) { ", among those that the same limit holds" } else { "" };
        (!places.is_empty()).then(|| format!("Place in line{among}: {}.", places.join("; its queue is ")))
    }
}

impl Display for Explanation {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { name, number, user, queue, usage, fair_share, names, .. } = self;
        let [usage, fair_share] = [usage, fair_share].map(|size| names.spell(size));
        let mut lines = vec![match self.main_reason() {
            Some(main) => format!("{name} waits because {}.", main.summary()),
            None => format!("{name} waits for nothing: it has no outstanding request."),
        }];
        lines.push(format!(
            "Application {number} of user {user} in {queue} holds {usage}; its fair share is {fair_share}."
        ));
        lines.extend(self.place_in_line());
        if self.requests.is_empty() {
            reason_lines(&self.admission, &mut lines);
        }
        self.requests.iter().for_each(|request| request_lines(request, names, &mut lines));
        // A name must not be able to pass for a line of its own.
        let lines: Vec<String> = lines.iter().map(|line| printable(line)).collect();
        out.write_str(&lines.join("\n"))
    }
}
