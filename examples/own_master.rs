//! A simulation with a policy of your own and an application master of your own.

use std::collections::BTreeSet;
use std::error::Error;

use yarn_fair::policy::{Contender, Policy, Rank};
use yarn_fair::sim::master::{ApplicationMaster, MasterEvent, MasterFactory, Turn};
use yarn_fair::sim::{Options, Results, Simulation};
use yarn_fair::workload::{Job, Tasks, Workload};
use yarn_fair::{Ask, Config, FairScheduler, NodeSpec, Resources};

const TASKS_LEFT: &str = "tasks_left";

/// Serves whoever has told it of the fewest unfinished tasks.
#[derive(Debug)]
struct FewestTasksFirst;

impl Policy for FewestTasksFirst {
    fn rank(&self, app: &Contender<'_>) -> Rank {
        Rank::new().then_amount(app.attribute(TASKS_LEFT).unwrap_or(0))
    }

    fn orders_queues(&self) -> bool {
        false
    }
}

/// Runs equal tasks, at most `WINDOW` at once, and gives up a container as soon as it is marked.
#[derive(Clone, Debug)]
struct Windowed {
    tasks: Tasks,
    unfinished: u32,
    /// The numbers of the containers that it holds.
    running: BTreeSet<u32>,
}

const WINDOW: u32 = 6;

impl ApplicationMaster for Windowed {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Granted(container) => {
                self.running.insert(container.number);
                turn.run(container.number, self.tasks.duration, 0);
            }
            MasterEvent::Finished { container, .. } => {
                self.running.remove(&container);
                self.unfinished -= 1;
                turn.complete(self.tasks.work_of_one());
            }
            MasterEvent::Marked(container) if !container.is_master => {
                self.running.remove(&container.number);
                turn.release(container.number);
            }
            MasterEvent::Killed { container, .. } => drop(self.running.remove(&container.number)),
            MasterEvent::AttemptFailed => return self.running.clear(),
            _ => {}
        }
        if self.unfinished == 0 {
            return turn.finish();
        }
        turn.set_attribute(TASKS_LEFT, self.unfinished.into());
        turn.ask(Ask::new(self.tasks.size.clone()).count(self.unfinished.min(WINDOW) - self.running.len() as u32));
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(self.clone())
    }
}

fn simulate(scheduler: FairScheduler) -> Result<Results, Box<dyn Error>> {
    let job = |name, count| Job::new(name, 0).stage([Tasks::new(count, Resources::new(1_024, 1), 60_000)]);
    let mut workload = Workload::new(vec![job("long", 60), job("short", 12)]);
    workload.nodes.push(NodeSpec::new("n1", Resources::new(8_192, 64)));
    let mut options = Options::default();
    options.masters = Some(MasterFactory::new(|job| {
        let tasks = job.stages.first()?.tasks.first()?.clone();
        Some(Box::new(Windowed { unfinished: tasks.count, tasks, running: BTreeSet::new() }))
    }));
    Ok(Simulation::with_scheduler(scheduler, workload, options)?.run()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut prepared = FairScheduler::new(Config::default());
    prepared.set_policy("root", FewestTasksFirst)?;
    let [fair, own] = [FairScheduler::new(Config::default()), prepared].map(simulate);
    let [fair, own] = [fair?, own?].map(|results| results.jobs[1].turnaround_time().unwrap_or_default() / 1_000);
    assert!(0 < own && own < fair);
    println!("the short job takes {fair} s under fair, and {own} s under the policy of this example");
    Ok(())
}
