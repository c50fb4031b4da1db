//! Entitlement is what reading the whole scheduler at every tick would give.

use std::collections::BTreeMap;

use proptest::prelude::*;
use yarn_fair::config::PolicyName;
use yarn_fair::scheduler::{AppView, QueueView};
use yarn_fair::sim::{Entitlement, Options, Results, Simulation};
use yarn_fair::workload::Workload;
use yarn_fair::{Config, FairScheduler, Resources};

use super::cases::{case, case_with_masters};
use crate::property::{Property, Reached};

const GPU: usize = 2;
/// Later times only make the naive sum slow.
const LONGEST: u64 = 150_000;

/// The steady share, the entitlement and the shortfall, by queue or user and by resource.
type Sums = BTreeMap<(String, String), [u128; 3]>;
type Amounts = [i128; 3];

fn amounts(resources: &Resources) -> Amounts {
    [0, 1, GPU].map(|resource| resources.get(resource).into())
}

fn sum(parts: impl Iterator<Item = Amounts>) -> Amounts {
    parts.fold([0; 3], |sum, part| [0, 1, GPU].map(|resource| sum[resource] + part[resource]))
}

/// The least of the asks as each resource by itself would scale them.
fn fitting(asks: Amounts, usage: Amounts, limit: Amounts) -> Amounts {
    let scaled = |ask: i128, by: usize| ask.saturating_mul((limit[by] - usage[by]).max(0)).checked_div(asks[by]);
    asks.map(|ask| (0..3).filter_map(|by| scaled(ask, by)).fold(ask, i128::min))
}

fn asks_of_app(app: &AppView<'_>) -> Amounts {
    sum(app.requests().map(|(_, size, count)| amounts(&size.times(count))))
}

fn asks_of_queue(yarn: &FairScheduler, queue: QueueView<'_>) -> Amounts {
    let own = yarn.apps().filter(|app| app.queue().id() == queue.id()).map(|app| asks_of_app(&app));
    let capped = |child| fitting(asks_of_queue(yarn, child), amounts(child.usage()), amounts(child.max_resources()));
    sum(own.chain(queue.children().map(capped)))
}

/// Whether this queue and all above it divide every resource.
fn is_all_drf(queue: Option<QueueView<'_>>) -> bool {
    queue.is_none_or(|queue| queue.policy() == PolicyName::Drf && is_all_drf(queue.parent()))
}

/// Adds what the scheduler shows now, for so long.
fn read(yarn: &FairScheduler, time: u64, sums: &mut Sums) {
    let mut add = |name: &str, is_all_divided: bool, [usage, asks, maximum, share, steady]: [Amounts; 5]| {
        let divided = if is_all_divided { 3 } else { 1 };
        let limit = [0, 1, GPU].map(|each| if each < divided { share[each].min(maximum[each]) } else { maximum[each] });
        let shortfall = fitting(asks, usage, limit);
        for (each, resource) in yarn.config().settings().resource_names().enumerate().take(divided) {
            let figures = [steady[each], usage[each].min(share[each]) + shortfall[each], shortfall[each]];
            let sums = sums.entry((name.to_owned(), resource.to_owned())).or_default();
            sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure as u128 * u128::from(time));
        }
    };
    for queue in yarn.queues() {
        let [usage, maximum, share, steady] =
            [queue.usage(), queue.max_resources(), queue.fair_share(), queue.steady_fair_share()].map(amounts);
        add(queue.name(), is_all_drf(queue.parent()), [usage, asks_of_queue(yarn, queue), maximum, share, steady]);
        for user in ["ann", "bob"] {
            let apps = || yarn.apps().filter(|app| app.queue().id() == queue.id() && app.user() == user);
            let (own, all) = (apps().filter(AppView::is_runnable).count() as i128, queue.runnable_apps() as i128);
            if own > 0 {
                let [maximum, share] = [maximum, share].map(|whole| whole.map(|amount| (amount * own + all - 1) / all));
                let (usage, asks) =
                    (sum(apps().map(|app| amounts(app.usage()))), sum(apps().map(|app| asks_of_app(&app))));
                add(user, is_all_drf(Some(queue)), [usage, asks, maximum, share, [0; 3]]);
            }
        }
    }
}

fn reported(results: &Results) -> Sums {
    let queues = results.queues.iter().chain([&results.total]).map(|queue| (&queue.name, &queue.entitlement));
    let mut sums = Sums::new();
    for (name, figures) in queues.chain(results.users.iter().map(|user| (&user.name, &user.entitlement))) {
        for (resource, &Entitlement { steady_share, entitled, shortfall, .. }) in figures {
            sums.insert((name.clone(), resource.clone()), [steady_share.unwrap_or(0), entitled, shortfall]);
        }
    }
    sums
}

/// Gives the nodes two GPUs each, and the tasks of three vcores one.
fn add_gpus(config: Config, workload: &mut Workload) -> Config {
    let mut settings = config.settings().clone();
    settings.resource_types.push(yarn_fair::config::ResourceType::new("gpu"));
    workload.nodes.iter_mut().for_each(|node| node.capacity = node.capacity.clone().with(GPU, 2));
    for tasks in workload.jobs.iter_mut().flat_map(|job| &mut job.stages).flat_map(|stage| &mut stage.tasks) {
        tasks.size = tasks.size.clone().with(GPU, (tasks.size.vcores() == 3).into());
    }
    Config::new(settings, config.allocations().clone()).unwrap()
}

fn check(config: Config, workload: Workload, mut options: Options, reached: &mut Reached) -> Result<(), TestCaseError> {
    let mut plain = Simulation::new(config.clone(), workload.clone(), options.clone())?;
    options.entitlement = true;
    let (interval, mut gathering) = (config.settings().update_interval, Simulation::new(config, workload, options)?);
    gathering.run_until(LONGEST)?;
    let (results, mut sums) = (gathering.results(), Sums::new());
    for time in (0..results.simulated).step_by(interval as usize) {
        plain.run_until(time)?;
        read(plain.scheduler(), interval.min(results.simulated - time), &mut sums);
    }
    let has_row = |name: &str| !name.starts_with("root.") || results.queues.iter().any(|queue| queue.name == name);
    sums.retain(|(name, _), _| has_row(name));
    prop_assert_eq!(&reported(&results), &sums);
    plain.run_until(LONGEST)?;
    prop_assert_eq!(&plain.results().jobs, &results.jobs);

    for ((name, resource), _) in sums.iter().filter(|(_, [.., shortfall])| *shortfall > 0) {
        reached.add(name, 1);
        reached.add(resource, 1);
    }
    reached.add("stuck", (results.total.stuck > 0).into());
    reached.add("lost", (results.total.lost.containers > 0).into());
    Ok(())
}

#[test]
fn entitlement_is_that_of_a_reading_at_every_tick() {
    let cases = (prop_oneof![case(), case_with_masters()], any::<[bool; 2]>());
    Property::small(150).reaching(5, "root root.p root.made ann vcores gpu stuck lost").check(
        cases,
        |((config, mut workload, options), [has_gpus, is_on_ticks]), reached| {
            let config = if has_gpus { add_gpus(config, &mut workload) } else { config };
            // What happens in the millisecond of a tick comes after it, and moves shares only at the next.
            for job in workload.jobs.iter_mut().filter(|_| is_on_ticks) {
                job.submit = job.submit.next_multiple_of(config.settings().update_interval);
            }
            check(config, workload, options, reached)
        },
    );
}
