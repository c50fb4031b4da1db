//! Turns operations into calls on one scheduler.

use ahash::AHashMap;
use serde_json::{Value, json};

use super::answers;
use super::operation::{ACTIVITIES_WINDOW, AskLine, Configure, Line, Operation, Size};
use crate::config::{Config, Profiles, Settings};
use crate::formats::allocations::{self, Strictness};
use crate::formats::site::Site;
use crate::formats::{Failure, InputError, Source, activities, json_out, profiles};
use crate::model::{AppId, AppSpec, Ask, ContainerId, Error, Event, Millis, NodeId, NodeSpec, Resources};
use crate::reference::{Call, Checker, Engine, Reply};
use crate::scheduler::FairScheduler;

#[derive(Clone, Debug)]
pub(super) struct Session {
    yarn: FairScheduler,
    checker: Option<Checker>,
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
    /// An [`InputError`], here or from a reload, is why Hadoop would refuse the files.
    pub(super) fn start(configure: Configure, engine: Engine, is_checked: bool) -> Result<Self, InputError> {
        let settings = Site::from_pairs(configure.site).settings()?;
        let profiles = configure.profiles.map(|text| profiles::read(&Source::new("profiles", text), &settings));
        let config = read_allocations(configure.allocations.unwrap_or_else(|| "<allocations/>".to_owned()), &settings)?;
        Ok(Self {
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

    pub(super) fn run(&mut self, line: Line) -> Result<Value, Failure> {
        let now = line.t.unwrap_or(self.yarn.now());
        match self.carry_out(now, line.operation) {
            Err(fault) if matches!(fault.downcast_ref(), Some(Error::Rejected(_) | Error::MoveRefused(_))) => {
                Ok(json!({ "rejected": true }))
            }
            answer => answer,
        }
    }

    fn carry_out(&mut self, now: Millis, operation: Operation) -> Result<Value, Failure> {
        match operation {
            Operation::Configure(_) => {}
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
                self.call(now, Call::RemoveNode(self.node(&node)?))?;
                self.nodes.remove(&node);
            }
            Operation::Submit { app, queue, user, am } => {
                let spec = AppSpec::new(app.to_string()).number(app);
                let master = am.map(|size| self.size(size)).transpose()?;
                let spec =
                    AppSpec { queue: queue.unwrap_or(spec.queue), user: user.unwrap_or(spec.user), master, ..spec };
                if let (Reply::App { app: id, queue }, _) = self.call(now, Call::Submit(spec))? {
                    self.apps.insert(app, id);
                    return Ok(json!({ "queue": queue }));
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
                self.call(now, Call::MoveApp { app: self.app(app)?, queue: queue.clone() })?;
                return Ok(json!({ "queue": self.yarn.queue(&queue)?.name() }));
            }
            Operation::NewAttempt { app } => {
                self.call(now, Call::NewAttempt(self.app(app)?))?;
            }
            Operation::Finish { app } => {
                self.call(now, Call::Finish(self.app(app)?))?;
                self.apps.remove(&app).and_then(|id| self.containers.remove(&id));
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
                self.call(now, Call::Reload(Box::new(config.allocations().clone())))?;
            }
        }
        Ok(json!({}))
    }

    /// Makes a call, shows it to the checker, and notes the containers that it grants.
    fn call(&mut self, now: Millis, call: Call) -> Result<(Reply, Vec<Event>), Failure> {
        let record = call.make(&mut self.yarn, now);
        if let Some(checker) = &mut self.checker {
            checker.check(&record).map_err(|breach| format!("the scheduler broke a rule: {breach}"))?;
        }
        for event in &record.events {
            if let Event::Allocated(container) = event {
                self.containers.entry(container.app).or_default().insert(container.number, container.id);
            }
        }
        Ok((record.result?, record.events))
    }

    fn ask(&self, line: AskLine) -> Result<Call, Failure> {
        let ask =
            Ask::new(self.size(line.size)?).count(line.count).priority(line.priority).allocation_id(line.allocation_id);
        let ask = line.racks.into_iter().fold(line.nodes.into_iter().fold(ask, Ask::node), Ask::rack);
        let ask = if line.relax_locality == Some(false) { ask.strict() } else { ask };
        Ok(Call::Ask { app: self.app(line.app)?, ask })
    }

    fn release(&mut self, now: Millis, app: AppId, number: u32) -> Result<(), Failure> {
        let container = *self.containers.entry(app).or_default().get(&number).ok_or(Error::UnknownContainer)?;
        self.call(now, Call::Release(container))?;
        self.containers.entry(app).or_default().remove(&number);
        Ok(())
    }

    fn offer(&mut self, now: Millis, node: &str, to: Option<AppId>) -> Result<Value, Failure> {
        let node = self.node(node)?;
        let (_, events) = self.call(now, to.map_or(Call::Heartbeat(node), |app| Call::Offer { node, app }))?;
        Ok(answers::heartbeat(&self.yarn, node, &events)?)
    }

    fn preemption(&mut self, now: Millis, call: Call, keys: &[&str]) -> Result<Value, Failure> {
        let (_, events) = self.call(now, call)?;
        Ok(answers::victims(&self.yarn, &events, keys)?)
    }

    fn node(&self, name: &str) -> Result<NodeId, Failure> {
        self.nodes.get(name).copied().ok_or_else(|| format!("there is no node {name:?}").into())
    }

    fn app(&self, number: u32) -> Result<AppId, Failure> {
        self.apps.get(&number).copied().ok_or_else(|| format!("there is no application {number}").into())
    }

    fn size(&self, Size { memory, vcores, resources, profile }: Size) -> Result<Resources, Failure> {
        if profile.is_none() && memory.and(vcores).is_none() {
            return Err("a size needs \"memory\" and \"vcores\", or a \"profile\"".into());
        }
        let mut size = Resources::new(memory.unwrap_or(0), vcores.unwrap_or(0));
        for (name, amount) in resources {
            let index = self.yarn.config().settings().resource_index(&name).filter(|&index| index > Resources::VCORES);
            size = size.with(index.ok_or_else(|| format!("{name:?} is not listed in yarn.resource-types"))?, amount);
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
        let error = session.run(line).unwrap_err().to_string();
        assert!(error.starts_with("the scheduler broke a rule: the call was refused for a reason"), "{error}");
    }
}
