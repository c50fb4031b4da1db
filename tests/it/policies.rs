//! Attributes, and the policies that read them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use yarn_fair::config::{Allocations, PolicyName, QueueConfig, Settings};
use yarn_fair::policy::{AppPolicy, Contender, Policy, Rank};
use yarn_fair::sim::{Options, Results, SimError, Simulation};
use yarn_fair::workload::{self, Job, Tasks};
use yarn_fair::{AppSpec, Config, Error, FairScheduler, NodeSpec, Resources};

use crate::simulation::{on_nodes, run, units};

fn under(policy: AppPolicy) -> Options {
    let mut options = Options::default();
    options.policy = Some(Arc::new(policy));
    options
}

fn job(name: &str, submit_s: u64, tasks: u32) -> Job {
    let mut job = Job::new(name, submit_s * 1_000).stage([Tasks::new(tasks, units(1), 60_000)]);
    job.master = None;
    job
}

fn order_of_ends(results: &Results) -> String {
    let mut jobs: Vec<_> = results.jobs.iter().collect();
    jobs.sort_by_key(|job| job.finished);
    jobs.iter().map(|job| job.name.as_str()).collect()
}

#[test]
fn each_policy_serves_whom_it_should() {
    // When c and d come, a has had most and has least left.
    let jobs = vec![job("a", 0, 52), job("b", 590, 40), job("c", 591, 20).due(9), job("d", 592, 32).due(1)];
    for (policy, order) in
        [(AppPolicy::Fifo, "abcd"), (AppPolicy::Srpt, "acdb"), (AppPolicy::Las, "cdba"), (AppPolicy::Edf, "dcab")]
    {
        assert_eq!(order_of_ends(&run(Config::default(), on_nodes(1, jobs.clone()), under(policy))), order, "{policy}");
    }
}

#[test]
fn attained_service_grows_while_a_task_runs() {
    let mut old = job("old", 0, 0);
    old.stages[0].tasks = vec![Tasks::new(1, units(1), 7_200_000)];
    let mut simulation = Simulation::new(Config::default(), on_nodes(1, vec![old]), under(AppPolicy::Las)).unwrap();
    simulation.run_until(3_600_000).unwrap();
    let app = simulation.scheduler().app(simulation.app_of("old").unwrap()).unwrap();
    let attained = app.attributes().get(yarn_fair::Attributes::ATTAINED_SERVICE).unwrap();
    assert!((1_024 * 3_600_000 * 8 / 9..1_024 * 3_600_000).contains(&attained), "{attained}");
}

#[test]
fn hadoops_orders_as_app_policies_change_nothing() {
    let mut demo = workload::demo(0);
    demo.jobs.truncate(60);
    demo.nodes.truncate(6);
    for (name, policy) in [(PolicyName::Fair, AppPolicy::Fair), (PolicyName::Drf, AppPolicy::Drf)] {
        let mut allocations = Allocations::default().queue("heavy", QueueConfig::default().weight(3.0));
        allocations.default_policy = name;
        let config = Config::new(Settings::default(), allocations).unwrap();
        let [configured, shipped] = [Options::default(), under(policy)]
            .map(|options| Simulation::new(config.clone(), demo.clone(), options).unwrap().run().unwrap());
        assert!(configured.total.finished > 0 && configured == shipped, "{policy}");
    }
}

/// Ranks by an attribute, and counts its calls.
#[derive(Debug, Default)]
struct Counting(AtomicU32);

impl Policy for Counting {
    fn rank(&self, contender: &Contender<'_>) -> Rank {
        self.0.fetch_add(contender.app().is_some().into(), Ordering::Relaxed);
        Rank::new().then_amount(contender.attribute("class").unwrap_or(0))
    }
}

#[test]
fn an_attribute_ranks_one_application_again_and_outlives_its_attempt() -> Result<(), Error> {
    let (mut yarn, policy) = (FairScheduler::new(Config::default()), Arc::new(Counting::default()));
    yarn.set_policy("root", Arc::clone(&policy))?;
    yarn.add_node(0, NodeSpec::new("n1", Resources::new(8_192, 8)))?;
    let spec = AppSpec::new("").queue("a").master(units(1)).attribute("class", 5);
    let apps = (0..100).map(|_| yarn.submit(0, spec.clone())).collect::<Result<Vec<_>, _>>()?;
    yarn.update(0)?;
    assert_eq!(yarn.apps_with_demand("a")?[0], apps[0]);

    policy.0.store(0, Ordering::Relaxed);
    yarn.set_attribute(0, apps[70], "class", 1)?;
    assert_eq!((yarn.apps_with_demand("a")?[0], policy.0.load(Ordering::Relaxed)), (apps[70], 1));

    yarn.new_attempt(1, apps[70])?;
    yarn.update(1)?;
    assert_eq!(yarn.apps_with_demand("a")?[0], apps[70]);
    let refusal = Simulation::with_scheduler(yarn, on_nodes(1, Vec::new()), Options::default()).unwrap_err();
    assert_eq!(refusal, SimError::SchedulerInUse);
    Ok(())
}
