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
use crate::reference::Engine;
use crate::scheduler::FairScheduler;

#[derive(Clone, Debug)]
pub(super) struct Session {
    yarn: FairScheduler,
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
    pub(super) fn start(configure: Configure, engine: Engine) -> Result<Self, InputError> {
        let settings = Site::from_pairs(configure.site).settings()?;
        let profiles = configure.profiles.map(|text| profiles::read(&Source::new("profiles", text), &settings));
        let config = read_allocations(configure.allocations.unwrap_or_else(|| "<allocations/>".to_owned()), &settings)?;
        Ok(Self {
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
        let answer = self.carry_out(now, line.operation);
        self.take_events();
        match answer {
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
                let id = self.yarn.add_node(now, NodeSpec { rack: rack.unwrap_or(spec.rack), ..spec })?;
                self.nodes.insert(node, id);
            }
            Operation::ResizeNode { node, size } => self.yarn.resize_node(now, self.node(&node)?, self.size(size)?)?,
            Operation::RemoveNode { node } => {
                self.yarn.remove_node(now, self.node(&node)?)?;
                self.nodes.remove(&node);
            }
            Operation::Submit { app, queue, user, am } => {
                let spec = AppSpec::new(app.to_string()).number(app);
                let master = am.map(|size| self.size(size)).transpose()?;
                let spec =
                    AppSpec { queue: queue.unwrap_or(spec.queue), user: user.unwrap_or(spec.user), master, ..spec };
                let id = self.yarn.submit(now, spec)?;
                self.apps.insert(app, id);
                return Ok(json!({ "queue": self.yarn.app(id)?.queue().name() }));
            }
            Operation::Ask(line) => return self.ask(now, line),
            Operation::Blacklist { app, add, remove } => {
                let [add, remove]: [Vec<&str>; 2] =
                    [&add, &remove].map(|names| names.iter().map(String::as_str).collect());
                self.yarn.blacklist(now, self.app(app)?, &add, &remove)?;
            }
            Operation::Release { app, container } => self.release(now, self.app(app)?, container)?,
            Operation::Move { app, queue } => {
                self.yarn.move_app(now, self.app(app)?, &queue)?;
                return Ok(json!({ "queue": self.yarn.queue(&queue)?.name() }));
            }
            Operation::NewAttempt { app } => self.yarn.new_attempt(now, self.app(app)?)?,
            Operation::Finish { app } => {
                self.yarn.finish(now, self.app(app)?)?;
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
            Operation::Update => return Ok(self.yarn.update(now).map(|()| answers::update(&self.yarn))?),
            Operation::Preempt => return self.preemption(|yarn| yarn.preempt(now), &["marked"]),
            Operation::KillDue => return self.preemption(|yarn| yarn.kill_due(now), &["killed"]),
            Operation::Advance => return self.preemption(|yarn| yarn.advance_to(now), &["marked", "killed"]),
            Operation::RemoveEmptyQueues => self.yarn.remove_empty_queues(now)?,
            Operation::Reload { allocations } => {
                let config = read_allocations(allocations, self.yarn.config().settings())?;
                self.yarn.reload(now, config.allocations().clone())?;
            }
        }
        Ok(json!({}))
    }

    fn ask(&mut self, now: Millis, line: AskLine) -> Result<Value, Failure> {
        let ask =
            Ask::new(self.size(line.size)?).count(line.count).priority(line.priority).allocation_id(line.allocation_id);
        let ask = line.racks.into_iter().fold(line.nodes.into_iter().fold(ask, Ask::node), Ask::rack);
        let ask = if line.relax_locality == Some(false) { ask.strict() } else { ask };
        let size = self.yarn.ask(now, self.app(line.app)?, ask)?;
        Ok(answers::size(&self.yarn, &size).into())
    }

    fn release(&mut self, now: Millis, app: AppId, number: u32) -> Result<(), Error> {
        let numbered = self.containers.entry(app).or_default();
        self.yarn.release(now, *numbered.get(&number).ok_or(Error::UnknownContainer)?)?;
        numbered.remove(&number);
        Ok(())
    }

    fn offer(&mut self, now: Millis, node: &str, to: Option<AppId>) -> Result<Value, Failure> {
        let node = self.node(node)?;
        match to {
            Some(app) => self.yarn.offer(now, node, app)?,
            None => self.yarn.heartbeat(now, node)?,
        }
        let events = self.take_events();
        Ok(answers::heartbeat(&self.yarn, node, &events)?)
    }

    fn preemption(
        &mut self,
        step: impl FnOnce(&mut FairScheduler) -> Result<(), Error>,
        keys: &[&str],
    ) -> Result<Value, Failure> {
        step(&mut self.yarn)?;
        let events = self.take_events();
        Ok(answers::victims(&self.yarn, &events, keys)?)
    }

    fn take_events(&mut self) -> Vec<Event> {
        let events: Vec<Event> = self.yarn.drain_events().collect();
        for event in &events {
            if let Event::Allocated(container) = event {
                self.containers.entry(container.app).or_default().insert(container.number, container.id);
            }
        }
        events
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
