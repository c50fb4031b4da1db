//! The scheduler as one component of SimCore, an engine that owns the clock and the event queue.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde::Serialize;
use simcore::{EventHandler, Simulation, SimulationContext};
use yarn_fair::{
    AppId, AppSpec, Ask, Config, ContainerId, Error, Event, FairScheduler, Millis, NodeId, NodeSpec, Resources,
};

const TASK_SECONDS: f64 = 30.0;

#[derive(Clone, Serialize)]
enum Message {
    Submit { queue: &'static str, tasks: u32 },
    Heartbeat,
    // SimCore serialises events only for its log.
    TaskDone(#[serde(skip)] ContainerId),
}

struct ResourceManager {
    context: SimulationContext,
    yarn: FairScheduler,
    node: NodeId,
    tasks_left: HashMap<AppId, u32>,
    finished: Vec<(String, Millis)>,
}

impl ResourceManager {
    fn handle(&mut self, message: &Message) -> Result<(), Error> {
        // At each new time: advance, then the inputs, then the events.
        let now = (self.context.time() * 1e3).round() as Millis;
        self.yarn.advance_to(now)?;
        match *message {
            Message::Submit { queue, tasks } => {
                let app = self.yarn.submit(now, AppSpec::new(queue).queue(queue))?;
                self.yarn.ask(now, app, Ask::new(Resources::new(1_024, 1)).count(tasks))?;
                self.tasks_left.insert(app, tasks);
            }
            Message::Heartbeat => {
                self.yarn.heartbeat(now, self.node)?;
                if self.yarn.apps().next().is_some() {
                    self.context.emit_self(Message::Heartbeat, 1.0);
                }
            }
            Message::TaskDone(container) => {
                let app = self.yarn.container(container)?.app;
                self.yarn.release(now, container)?;
                if *self.tasks_left.entry(app).and_modify(|left| *left -= 1).or_default() == 0 {
                    self.finished.push((self.yarn.app(app)?.name().to_owned(), now));
                    self.yarn.finish(now, app)?;
                }
            }
        }
        for event in self.yarn.drain_events() {
            if let Event::Allocated(container) = event {
                self.context.emit_self(Message::TaskDone(container.id), TASK_SECONDS);
            }
        }
        Ok(())
    }
}

impl EventHandler for ResourceManager {
    fn on(&mut self, event: simcore::Event) {
        let message = event.data.downcast_ref().expect("every event is a message");
        self.handle(message).expect("the scheduler takes every call");
    }
}

fn main() -> Result<(), Error> {
    let mut simulation = Simulation::new(0);
    let context = simulation.create_context("rm");
    context.emit_self(Message::Submit { queue: "batch", tasks: 20 }, 0.0);
    context.emit_self(Message::Submit { queue: "adhoc", tasks: 2 }, 10.0);
    context.emit_self(Message::Heartbeat, 1.0);

    let mut yarn = FairScheduler::new(Config::default());
    let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(4_096, 4)))?;
    let manager = ResourceManager { context, yarn, node, tasks_left: HashMap::new(), finished: Vec::new() };
    let manager = Rc::new(RefCell::new(manager));
    simulation.add_handler("rm", manager.clone());
    simulation.step_until_no_events();

    // The late, small job takes the first two containers that come free, at 31 s and 32 s.
    let finished = &manager.borrow().finished;
    assert_eq!(*finished, [("adhoc".to_owned(), 62_000), ("batch".to_owned(), 182_000)]);
    println!("jobs finished at these milliseconds: {finished:?}");
    Ok(())
}
