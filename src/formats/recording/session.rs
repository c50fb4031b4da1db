//! Turns operations into calls on one scheduler.

use std::num::NonZeroUsize;

use ahash::AHashMap;
use serde_json::{Value, json};

use super::fault::Fault;
use super::operation::{ACTIVITIES_WINDOW, AskLine, Configure, Operation, Size};
use super::{answers, strict, views};
use crate::config::{Config, Profiles, Settings};
use crate::formats::allocations::{self, Strictness};
use crate::formats::site::Site;
use crate::formats::{InputError, Source, activities, json_out, profiles};
use crate::model::{AppId, AppSpec, Ask, ContainerId, Error, Event, Millis, NodeId, NodeSpec, Resources};
use crate::reference::{Call, Checker, Engine, Reply};
use crate::scheduler::FairScheduler;

#[derive(Clone, Debug)]
pub(super) struct Session {
    yarn: FairScheduler,
    checker: Option<Checker>,
    is_detailed: bool,
    profiles: Profiles,
    nodes: AHashMap<String, NodeId>,
    apps: AHashMap<u32, AppId>,
    /// By application and number. An entry may outlive its container, whose handle is then refused.
    containers: AHashMap<AppId, AHashMap<u32, ContainerId>>,
}

fn read_allocations(text: String, settings: &Settings) -> Result<Config, InputError> {
    allocations::read(&Source::new("allocations", text), settings, Strictness::Hadoop).map(|loaded| loaded.config)
}

impl Session {
    pub(super) fn start(configure: Configure, engine: Engine, is_checked: bool) -> Result<Self, Fault> {
        let site = Site::from_pairs(configure.site);
        let settings = site.settings()?;
        let profiles = configure.profiles.map(|text| profiles::read(&Source::new("profiles", text), &settings));
        let config = read_allocations(configure.allocations.unwrap_or_else(|| "<allocations/>".to_owned()), &settings)?;
        if configure.strict {
            strict::check_site(&site, &config)?;
        }
        Ok(Self {
            is_detailed: configure.detail,
            checker: is_checked.then(|| Checker::new(config.clone())),
            yarn: engine.scheduler(config),
            profiles: profiles.transpose()?.unwrap_or_default(),
            nodes: AHashMap::default(),
            apps: AHashMap::default(),
            containers: AHashMap::default(),
        })
    }

    pub(super) fn scheduler(&self) -> &FairScheduler {
        &self.yarn
    }

    pub(super) fn run(&mut self, t: Option<Millis>, operation: Operation) -> Result<Value, Fault> {
        let now = t.unwrap_or(self.yarn.now());
        match operation {
            Operation::AddNode { node, rack, size } => {
                let spec = NodeSpec::new(&node, self.size(size)?);
                let spec = NodeSpec { rack: rack.unwrap_or(spec.rack), ..spec };
                if let (Reply::Node(id), _) = self.call(now, Call::AddNode(spec))? {
                    self.nodes.insert(node, id);
                }
            }
            Operation::ResizeNode { node, size } => {
                self.call(now, Call::ResizeNode { node: self.node(&node)?, capacity: self.size(size)? })?;
            }
            Operation::RemoveNode { node } => {
                let (_, events) = self.call(now, Call::RemoveNode(self.node(&node)?))?;
                self.nodes.remove(&node);
                if self.is_detailed {
                    return Ok(answers::lost(&self.yarn, &node, &events)?);
                }
            }
            Operation::Submit { app, queue, user, am, groups, attributes } => {
                let spec = AppSpec::new(app.to_string()).number(app);
                let master = am.map(|size| self.size(size)).transpose()?;
                let spec = AppSpec {
                    queue: queue.unwrap_or(spec.queue),
                    user: user.unwrap_or(spec.user),
                    groups,
                    master,
                    attributes,
                    ..spec
                };
                if let (Reply::App { app: id, queue }, _) = self.call(now, Call::Submit(spec))? {
                    self.apps.insert(app, id);
                    return self.with_admission(json!({ "queue": queue }), Some(id), None);
                }
            }
            Operation::Ask(line) => {
                if let (Reply::Size(size), _) = self.call(now, self.ask(line)?)? {
                    return Ok(answers::size(&self.yarn, &size).into());
                }
            }
            Operation::Blacklist { app, add, remove } => {
                self.call(now, Call::Blacklist { app: self.app(app)?, add, remove })?;
            }
            Operation::Release { app, container } => self.release(now, self.app(app)?, container)?,
            Operation::Move { app, queue } => {
                let app = self.app(app)?;
                let (_, events) = self.call(now, Call::MoveApp { app, queue: queue.clone() })?;
                let answer = json!({ "queue": self.yarn.queue(&queue)?.name() });
                return self.with_admission(answer, Some(app), Some(&events));
            }
            Operation::NewAttempt { app } => {
                let app = self.app(app)?;
                let (_, events) = self.call(now, Call::NewAttempt(app))?;
                return self.with_admission(json!({}), Some(app), Some(&events));
            }
            Operation::Finish { app } => {
                let (_, events) = self.call(now, Call::Finish(self.app(app)?))?;
                self.apps.remove(&app).and_then(|id| self.containers.remove(&id));
                return self.with_admission(json!({}), None, Some(&events));
            }
            Operation::Heartbeat { node } => return self.offer(now, &node, None),
            Operation::Offer { app, node } => return self.offer(now, &node, Some(self.app(app)?)),
            Operation::Explain { app } => return Ok(json_out::to_value(&self.yarn.explain_at(now, self.app(app)?)?)?),
            Operation::RecordActivities { app, max_time_ms } => {
                self.yarn.record_activities(now, self.app(app)?, max_time_ms.unwrap_or(ACTIVITIES_WINDOW))?;
            }
            Operation::Activities(line) => {
                let (app, id) = (self.app(line.app).unwrap_or_default(), format!("application_0_{:04}", line.app));
                return Ok(activities::reply(&self.yarn, now, app, &id, &line.into())?);
            }
            Operation::Update => {
                self.call(now, Call::Update)?;
                return Ok(answers::update(&self.yarn));
            }
            Operation::Preempt => return self.preemption(now, Call::Preempt, &["marked"]),
            Operation::KillDue => return self.preemption(now, Call::KillDue, &["killed"]),
            Operation::Advance => return self.preemption(now, Call::AdvanceTo, &["marked", "killed"]),
            Operation::RemoveEmptyQueues => {
                self.call(now, Call::RemoveEmptyQueues)?;
            }
            Operation::Reload { allocations } => {
                let config = read_allocations(allocations, self.yarn.config().settings())?;
                let (_, events) = self.call(now, Call::Reload(Box::new(config.allocations().clone())))?;
                return self.with_admission(json!({}), None, Some(&events));
            }
            Operation::ServeReservation { node } => return self.serve_reservation(now, self.node(&node)?),
            Operation::SetAttribute { app, name, value } => {
                self.call(now, Call::SetAttribute { app: self.app(app)?, name, value })?;
            }
            untimed => return self.run_untimed(untimed),
        }
        Ok(json!({}))
    }

    /// These leave the clock alone: to move it without `advance` would put off a tick, and so change decisions.
    fn run_untimed(&mut self, operation: Operation) -> Result<Value, Fault> {
        Ok(match operation {
            Operation::SetPolicy { queue, policy } => self.yarn.set_policy(&queue, policy).map(|()| json!({}))?,
            Operation::NextDeadline => json!({ "t": self.yarn.next_deadline() }),
            Operation::WantsHeartbeat { node } => {
                json!({ "wants_heartbeat": self.yarn.wants_heartbeat(self.node(&node)?)? })
            }
            Operation::NodesWantingHeartbeat { from, limit } => {
                let from = match from {
                    Some(node) => self.yarn.node(self.node(&node)?)?.position(),
                    None => 0,
                };
                let nodes = self.yarn.nodes_wanting_heartbeat(from).take(limit.map_or(usize::MAX, NonZeroUsize::get));
                json!({ "nodes": nodes.map(|node| node.name()).collect::<Vec<_>>() })
            }
            Operation::Appetite => views::appetite(&mut self.yarn),
            Operation::AppsWithDemand { queue } => {
                let apps = self.yarn.apps_with_demand(&queue)?;
                json!({ "apps": answers::numbers(&self.yarn, apps)? })
            }
            Operation::GetApp { app } => views::app(&self.yarn, self.yarn.app(self.app(app)?)?)?,
            Operation::GetNode { node } => views::node(&self.yarn, self.yarn.node(self.node(&node)?)?)?,
            Operation::GetQueue { queue } => views::queue(&self.yarn, self.yarn.queue(&queue)?),
            // The driver carries out the rest.
            _ => json!({}),
        })
    }

    /// In detail, an answer also says whether `app` may run, and whom the events admit.
    fn with_admission(&self, mut answer: Value, app: Option<AppId>, events: Option<&[Event]>) -> Result<Value, Fault> {
        if let Some(app) = app.filter(|_| self.is_detailed) {
            answer["runnable"] = self.yarn.app(app)?.is_runnable().into();
        }
        if let Some(events) = events.filter(|_| self.is_detailed) {
            answer["admitted"] = answers::admitted(&self.yarn, events)?;
        }
        Ok(answer)
    }

    /// Makes a call, shows it to the checker, and notes the containers that it grants.
    fn call(&mut self, now: Millis, call: Call) -> Result<(Reply, Vec<Event>), Fault> {
        let record = call.make(&mut self.yarn, now);
        if let Some(checker) = &mut self.checker {
            checker.check(&record).map_err(|breach| Fault::Breach(Box::new(breach)))?;
        }
        for event in &record.events {
            if let Event::Allocated(container) = event {
                self.containers.entry(container.app).or_default().insert(container.number, container.id);
            }
        }
        Ok((record.result?, record.events))
    }

    fn ask(&self, line: AskLine) -> Result<Call, Fault> {
        let ask =
            Ask::new(self.size(line.size)?).count(line.count).priority(line.priority).allocation_id(line.allocation_id);
        let ask = line.racks.into_iter().fold(line.nodes.into_iter().fold(ask, Ask::node), Ask::rack);
        let ask = line.node_counts.into_iter().fold(ask, |ask, (node, count)| ask.node_count(node, count));
        let ask = line.rack_counts.into_iter().fold(ask, |ask, (rack, count)| ask.rack_count(rack, count));
        let ask = if line.relax_locality == Some(false) { ask.strict() } else { ask };
        Ok(Call::Ask { app: self.app(line.app)?, ask })
    }

    fn release(&mut self, now: Millis, app: AppId, number: u32) -> Result<(), Fault> {
        let container = *self.containers.entry(app).or_default().get(&number).ok_or(Error::UnknownContainer)?;
        self.call(now, Call::Release(container))?;
        self.containers.entry(app).or_default().remove(&number);
        Ok(())
    }

    fn offer(&mut self, now: Millis, node: &str, to: Option<AppId>) -> Result<Value, Fault> {
        let node = self.node(node)?;
        let (_, events) = self.call(now, to.map_or(Call::Heartbeat(node), |app| Call::Offer { node, app }))?;
        Ok(answers::heartbeat(&self.yarn, node, &events, self.is_detailed)?)
    }

    fn serve_reservation(&mut self, now: Millis, node: NodeId) -> Result<Value, Fault> {
        let holder = self.yarn.node(node)?.reserved_for();
        let (_, events) = self.call(now, Call::ServeReservation(node))?;
        let mut answer = answers::heartbeat(&self.yarn, node, &events, self.is_detailed)?;
        answer["outcome"] = json!(match (holder, events.last()) {
            (None, _) => "not_reserved",
            (_, None) => "waits",
            (_, Some(Event::Allocated(_))) => "granted",
            (_, Some(_)) => "dropped",
        });
        Ok(answer)
    }

    fn preemption(&mut self, now: Millis, call: Call, keys: &[&str]) -> Result<Value, Fault> {
        let (_, events) = self.call(now, call)?;
        Ok(answers::victims(&self.yarn, &events, keys, self.is_detailed)?)
    }

    fn node(&self, name: &str) -> Result<NodeId, Fault> {
        self.nodes.get(name).copied().ok_or_else(|| Fault::UnknownNode(name.to_owned()))
    }

    fn app(&self, number: u32) -> Result<AppId, Fault> {
        self.apps.get(&number).copied().ok_or(Fault::UnknownApp(number))
    }

    fn size(&self, Size { memory, vcores, resources, profile }: Size) -> Result<Resources, Fault> {
        if profile.is_none() && memory.and(vcores).is_none() {
            return Err(Fault::InvalidLine("a size needs \"memory\" and \"vcores\", or a \"profile\"".into()));
        }
        let mut size = Resources::new(memory.unwrap_or(0), vcores.unwrap_or(0));
        for (name, amount) in resources {
            let index = self.yarn.config().settings().resource_index(&name).filter(|&index| index > Resources::VCORES);
            let unlisted = || Fault::InvalidLine(format!("{name:?} is not listed in yarn.resource-types").into());
            size = size.with(index.ok_or_else(unlisted)?, amount);
        }
        Ok(self.profiles.resolve(profile.as_deref(), &size)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checked_session_answers_a_breach_with_an_error() {
        let mut session = Session::start(serde_json::from_str("{}").unwrap(), Engine::Indexed, true).unwrap();
        // The checker is not told of this node.
        session.yarn.add_node(0, NodeSpec::new("n1", Resources::new(1_024, 1))).unwrap();
        let line = serde_json::from_str(r#"{"op":"add_node","node":"n1","memory":1024,"vcores":1}"#).unwrap();
        let error = session.run(None, line).unwrap_err().to_string();
        assert!(error.starts_with("the scheduler broke a rule: the call was refused for a reason"), "{error}");
    }
}
