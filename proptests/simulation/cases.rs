//! Random clusters, workloads and changes.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use yarn_fair::config::{Allocations, Assignment, Limit, LocalityDelay, PolicyName, Preemption, QueueConfig, Settings};
use yarn_fair::policy::AppPolicy;
use yarn_fair::sim::{Intervention, Options};
use yarn_fair::workload::{Host, Job, MasterModel, Overheads, Spark, Tasks, Workload};
use yarn_fair::{Config, NodeSpec, Resources};

const MOST_NODES: usize = 6;
const DECLARED: [&str; 3] = ["a", "p.b", "p.c"];

fn rack_of(node: usize) -> String {
    format!("/r{}", node % 2)
}

fn settings() -> impl Strategy<Value = Settings> {
    let assignment =
        select(vec![Assignment::Single, Assignment::Dynamic, Assignment::AtMost(2), Assignment::Unlimited]);
    let delay = weighted(0.35, (0.0..1.2_f32, 0.0..1.2_f32).prop_map(|(node, rack)| LocalityDelay::new(node, rack)));
    let preemption = (select(vec![0.0, 0.5, 0.8]), select(vec![0, 700, 3_000]), 0..2_000_u64, any::<bool>());
    let preemption = weighted(
        0.6,
        preemption.prop_map(|(threshold, before_kill, before_check, masters)| {
            let mut preemption = Preemption::default();
            (preemption.utilization_threshold, preemption.masters) = (threshold, masters);
            (preemption.wait_before_kill, preemption.wait_before_next_check) = (before_kill, before_check);
            preemption
        }),
    );
    (assignment, delay, preemption, prop::bool::weighted(0.2), select(vec![0.05, 0.5]), select(vec![300, 500, 2_500]))
        .prop_map(|(assignment, delay, preemption, by_size, reservable, tick)| {
            let mut settings = Settings::default();
            (settings.assignment, settings.locality_delay, settings.preemption) = (assignment, delay, preemption);
            (settings.size_based_weight, settings.reservable_nodes) = (by_size, reservable);
            settings.update_interval = tick;
            settings
        })
}

fn queue() -> impl Strategy<Value = QueueConfig> {
    let limits = (weighted(0.2, 20.0..90.0), weighted(0.2, 0..3_u32), select(vec![-1.0, -1.0, 0.2, 0.5, 1.0]));
    let policy = weighted(0.3, select(vec![PolicyName::Fair, PolicyName::Fifo]));
    (select(vec![0.0, 1.0, 1.0, 3.0]), weighted(0.3, 1..12_i64), limits, policy).prop_map(
        |(weight, minimum, (percent, max_apps, am_share), policy)| {
            let mut queue = QueueConfig::default().weight(weight).max_am_share(am_share);
            queue.min_resources = minimum.map_or(Resources::ZERO, |units| Resources::new(units * 1_024, units));
            (queue.max_resources, queue.max_running_apps) = (percent.map(Limit::percent), max_apps);
            queue.policy = policy;
            queue
        },
    )
}

fn allocations() -> impl Strategy<Value = Allocations> {
    let timeout = || weighted(0.8, 0..8_000_u64);
    let limits = (weighted(0.2, 40.0..90.0), weighted(0.15, 1..4_u32), weighted(0.15, 1..3_u32));
    ([queue(), queue(), queue()], limits, select(vec![PolicyName::Fair, PolicyName::Drf]), timeout(), timeout())
        .prop_map(|(queues, (percent_of_parent, apps_of_parent, apps_of_user), policy, min_timeout, fair_timeout)| {
            let declare = |allocations: Allocations, (name, queue)| allocations.queue(name, queue);
            let mut allocations = DECLARED.into_iter().zip(queues).fold(Allocations::default(), declare);
            let mut parent = QueueConfig::default();
            (parent.max_resources, parent.max_running_apps) = (percent_of_parent.map(Limit::percent), apps_of_parent);
            allocations = allocations.queue("p", parent);
            allocations.user_max_apps.extend(apps_of_user.map(|limit| ("ann".to_owned(), limit)));
            allocations.default_policy = policy;
            allocations.default_min_share_preemption_timeout = min_timeout;
            allocations.default_fair_share_preemption_timeout = fair_timeout;
            allocations.default_fair_share_preemption_threshold = 0.9;
            allocations
        })
}

fn tasks() -> impl Strategy<Value = Tasks> {
    // More sizes than the scheduler keeps sets of nodes for, and some that only a few nodes hold, or none.
    let size = prop_oneof![15 => (1..=4_i64, 1..=3_i64), 1 => (5..=8_i64, 3..=6_i64)]
        .prop_map(|(units, vcores)| Resources::new(units * 1_024, vcores));
    (0..8_u32, size, 0..20_000_u64, select(vec![0, 20]), weighted(0.3, 0..MOST_NODES), weighted(0.2, 0..6_000_u64))
        .prop_map(|(count, size, duration, priority, host, delay)| {
            let mut tasks = Tasks::new(count, size, duration);
            tasks.host = host.map(|node| Box::new(Host::new(rack_of(node), format!("n{node}"))));
            (tasks.priority, tasks.delay) = (priority, delay.unwrap_or(0));
            tasks
        })
}

fn job() -> impl Strategy<Value = Job> {
    let queue = select(vec!["a", "a", "p.b", "p.b", "p.c", "p.c", "made", "p"]);
    (0..25_000_u64, queue, select(vec!["ann", "bob"]), weighted(0.8, 1..=2_i64), vec(vec(tasks(), 0..3), 0..3))
        .prop_map(|(submit, queue, user, master, stages)| {
            let mut job = stages.into_iter().fold(Job::new("job", submit).queue(queue).user(user), Job::stage);
            job.master = master.map(|units| Resources::new(units * 1_024, 1));
            job
        })
}

fn largest_container(settings: &Settings, workload: &Workload) -> Resources {
    let of_nodes = workload.nodes.iter().fold(Resources::ZERO, |largest, node| largest.max(&node.capacity));
    of_nodes.min(&settings.maximum_allocation())
}

pub fn case() -> impl Strategy<Value = (Config, Workload, Options)> {
    let node = (select(vec![4, 6, 8]), 3..9_i64, weighted(0.15, 0..40_000_u64));
    let timing =
        (any::<u64>(), select(vec![500, 1_000, 1_000, 5_003]), select(vec![1, 1_000]), prop::bool::weighted(0.9));
    let reloads = vec((0..60_000_u64, allocations()), 0..2);
    (settings(), allocations(), vec(job(), 1..9), vec(node, 1..=MOST_NODES), reloads, timing).prop_map(
        |(settings, allocations, jobs, nodes, reloads, (seed, heartbeat, latency, is_legal))| {
            let (mut workload, mut options) = (Workload::new(jobs), Options::default());
            (options.seed, options.node_heartbeat, options.master_latency) = (seed, heartbeat, latency);
            for (number, (units, vcores, failure)) in nodes.into_iter().enumerate() {
                let node = NodeSpec::new(format!("n{number}"), Resources::new(units * 1_024, vcores));
                options.changes.extend(failure.map(|time| (time, Intervention::FailNode(node.name.clone()))));
                workload.nodes.push(node.rack(rack_of(number)));
            }
            // A job that asks for more is rejected, and reaches little else.
            let largest = largest_container(&settings, &workload);
            for tasks in workload.jobs.iter_mut().flat_map(|job| &mut job.stages).flat_map(|stage| &mut stage.tasks) {
                if is_legal {
                    tasks.size = tasks.size.min(&largest);
                }
            }
            options
                .changes
                .extend(reloads.into_iter().map(|(time, next)| (time, Intervention::Reload(Box::new(next)))));
            (Config::new(settings, allocations).unwrap(), workload, options)
        },
    )
}

/// A master that suits up to two stages, or one. A `Dag` gets its parents from the job.
fn master_model() -> impl Strategy<Value = MasterModel> {
    let executors = (1..=4_i64, 0..2_u32, 0..4_u32, select(vec![1, 3, u32::MAX]), select(vec![0, 4_000, 60_000]));
    let spark = executors.prop_map(|(units, least, initial, most, idle)| {
        let mut spark = Spark::new(Resources::new(units * 1_024, 4));
        (spark.min_executors, spark.initial_executors, spark.max_executors) = (least, initial, most);
        spark.idle_timeout = idle;
        MasterModel::Spark(spark)
    });
    prop_oneof![
        1 => select(vec![MasterModel::Stages, MasterModel::Dag { parents: Vec::new() }, MasterModel::Rigid, MasterModel::SlsDag]),
        1 => select(vec![0.0, 0.05, 0.5, 1.0]).prop_map(|slow_start| MasterModel::MapReduce { slow_start }),
        1 => spark,
        1 => (0..60_000_u64).prop_map(|lifetime| MasterModel::SlsStream { lifetime }),
        1 => prop_oneof![Just(MasterModel::Rigid), weighted(0.7, 0..90_000_u64).prop_map(|until| MasterModel::Service { until })],
    ]
}

/// A [`case`] with every kind of master, overheads, dependencies, deadlines and a policy.
pub fn case_with_masters() -> impl Strategy<Value = (Config, Workload, Options)> {
    let overheads = weighted(0.5, [0..3_000_u64, 0..3_000, 0..3_000]);
    let extras =
        (master_model(), overheads, weighted(0.25, any::<prop::sample::Index>()), weighted(0.6, 0..90_000_u64));
    (case(), vec(extras, 9), weighted(0.7, select(AppPolicy::ALL))).prop_map(
        |((config, mut workload, mut options), extras, policy)| {
            let jobs = std::mem::take(&mut workload.jobs).into_iter().zip(extras).enumerate();
            for (index, (mut job, (mut model, overheads, dependency, deadline))) in jobs {
                match &mut model {
                    MasterModel::Dag { parents } => parents.resize(job.stages.len(), Vec::new()),
                    MasterModel::MapReduce { .. } => job
                        .stages
                        .iter_mut()
                        .skip(1)
                        .flat_map(|stage| &mut stage.tasks)
                        .for_each(|reduces| reduces.delay = 0),
                    MasterModel::Service { .. } | MasterModel::SlsStream { .. } => job.stages.truncate(1),
                    MasterModel::Spark(spark) => {
                        let tasks = job.stages.iter().flat_map(|stage| &stage.tasks);
                        let legal = spark.executor.min(&largest_container(config.settings(), &workload));
                        spark.executor =
                            tasks.fold(legal, |size, tasks| size.max(&Resources::new(0, tasks.size.vcores())));
                    }
                    _ => {}
                }
                job.name = format!("job{index}");
                let [startup, linger, launch] = overheads.unwrap_or_default();
                job = job.run_by(model).with_overheads(Overheads::new(startup, linger, launch));
                job = dependency
                    .filter(|_| index > 0)
                    .into_iter()
                    .fold(job, |job, earlier| job.after(format!("job{}", earlier.index(index))));
                workload.jobs.push(deadline.into_iter().fold(job, Job::due));
            }
            options.policy = policy.map(|policy| Arc::new(policy) as _);
            (config, workload, options)
        },
    )
}
