//! A leaf queue on its own, against a list that is sorted afresh each time.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest, prop_state_machine};
use yarn_fair::config::{PolicyName, Settings};
use yarn_fair::policy::AppPolicy;
use yarn_fair::queue::{AttemptId, FSLeafQueue};
use yarn_fair::{Attributes, Resources};

use crate::property::config;

#[derive(Clone, Debug, Default)]
struct App {
    number: u32,
    start_time: u64,
    usage: Resources,
    demand: Resources,
    /// By priority. No count is zero.
    requests: BTreeMap<i32, (Resources, u32)>,
    weight: Option<f32>,
    deadline: Option<i64>,
}

#[derive(Clone, Debug)]
struct List {
    is_edf: bool,
    policy: PolicyName,
    size_based_weight: bool,
    cluster: Resources,
    apps: Vec<App>,
    next_number: u32,
}

#[derive(Clone, Debug)]
enum Change {
    /// So many applications, whose sizes go round `classes` values.
    Add {
        apps: u32,
        start_time: u64,
        classes: u32,
        count: u32,
    },
    Remove(Vec<Index>),
    SetPending(Index, Vec<(i32, Resources, u32)>),
    SetWeight(Index, f32),
    SetDeadline(Index, i64),
    UseEdf,
    /// Each gets its first request that fits in so much.
    Allocate(Vec<Index>, Resources),
    ReleaseHalf(Index),
    UpdateDemand,
    SetCluster(Resources),
}

fn size_of(number: u32, classes: u32) -> Resources {
    Resources::new(i64::from(number % classes) * 64 + 64, i64::from(number % classes % 3 + 1))
}

fn half(amounts: &Resources) -> Resources {
    amounts.iter().map(|amount| amount / 2).collect()
}

impl List {
    fn in_order(&self) -> Vec<u32> {
        let mut members: Vec<_> =
            self.apps.iter().filter(|app| app.demand != app.usage).map(|app| (self.key(app), app.number)).collect();
        members.sort_by(|one, other| one.partial_cmp(other).unwrap());
        members.into_iter().map(|(_, number)| number).collect()
    }

    fn first_that_fits(&self, order: &[u32], free: &Resources) -> Option<u32> {
        let fitting = self.apps.iter().filter(|app| app.requests.values().any(|(size, _)| size.fits_in(free)));
        let fitting: BTreeSet<u32> = fitting.map(|app| app.number).collect();
        order.iter().copied().find(|number| fitting.contains(number))
    }

    fn key(&self, app: &App) -> ([f64; 2], u64, String) {
        let by_size = ((app.demand.memory() as f64).ln_1p() / 2_f64.ln()) as f32;
        let weight = f64::from(app.weight.unwrap_or(if self.size_based_weight { by_size } else { 1.0 }));
        let [memory, vcores] = [0, 1].map(|index| app.usage.get(index) as f64 / self.cluster.get(index) as f64);
        let rank = match self.policy {
            PolicyName::Fair => [0.0, app.usage.memory() as f64 / weight],
            PolicyName::Drf => [memory.max(vcores) / weight, memory.min(vcores) / weight],
            _ => [0.0; 2],
        };
        // Only what was granted since the last update can be held without demand.
        let rank = match self.policy {
            _ if self.is_edf => [app.deadline.map_or(f64::INFINITY, |time| time as f64), 0.0],
            PolicyName::Fair if weight == 0.0 => [2.0, app.usage.memory() as f64],
            PolicyName::Fair if app.demand.memory() == 0 => [1.0, rank[1]],
            PolicyName::Drf if weight == 0.0 => [f64::INFINITY; 2],
            _ => rank,
        };
        (rank, app.start_time, format!("{:04}", app.number))
    }

    fn app(&mut self, index: Index) -> Option<&mut App> {
        (!self.apps.is_empty()).then(|| index.get_mut(&mut self.apps))
    }
}

impl ReferenceStateMachine for List {
    type State = Self;
    type Transition = Change;

    fn init_state() -> BoxedStrategy<Self> {
        let policies = select(vec![PolicyName::Fair, PolicyName::Drf, PolicyName::Fifo]);
        let list = |(policy, size_based_weight)| Self {
            is_edf: false,
            policy,
            size_based_weight,
            cluster: Resources::new(65_536, 64),
            apps: Vec::new(),
            next_number: 9_900,
        };
        (policies, any::<bool>()).prop_map(list).boxed()
    }

    fn transitions(list: &Self) -> BoxedStrategy<Change> {
        let some = |most: usize| vec(any::<Index>(), 1..=most.max(1));
        let amounts = |unit: i64| {
            (1..9_i64, 1..9_i64).prop_map(move |(memory, vcores)| Resources::new(memory * unit * 512, vcores * unit))
        };
        let add = (select(vec![1, 2, 30, 70, 140]), 0..3_u64, select(vec![1, 3, 200]), 1..4_u32);
        prop_oneof![
            2 => add.prop_map(|(apps, start_time, classes, count)| Change::Add { apps, start_time, classes, count }),
            1 => some(2 * list.apps.len()).prop_map(Change::Remove),
            4 => (any::<Index>(), vec((0..5, amounts(1), 0..4_u32), 1..8)).prop_map(|(app, requests)| Change::SetPending(app, requests)),
            2 => (any::<Index>(), select(vec![0.5, 1.0, 3.0])).prop_map(|(app, weight)| Change::SetWeight(app, weight)),
            2 => (any::<Index>(), 0..4_i64).prop_map(|(app, time)| Change::SetDeadline(app, time)),
            1 => prop::bool::weighted(0.3).prop_map(|is_edf| if is_edf { Change::UseEdf } else { Change::UpdateDemand }),
            4 => (some(list.apps.len()), amounts(2)).prop_map(|(apps, free)| Change::Allocate(apps, free)),
            2 => any::<Index>().prop_map(Change::ReleaseHalf),
            3 => Just(Change::UpdateDemand),
            1 => amounts(16).prop_map(Change::SetCluster),
        ]
        .boxed()
    }

    fn apply(mut list: Self, change: &Change) -> Self {
        match change {
            &Change::Add { apps, start_time, classes, count } => {
                let app = |number| App {
                    number,
                    start_time,
                    requests: [(0, (size_of(number, classes), count))].into(),
                    ..App::default()
                };
                list.apps.extend((list.next_number..list.next_number + apps).map(app));
                list.next_number += apps;
            }
            Change::Remove(apps) => {
                for app in apps.iter().take(list.apps.len()) {
                    list.apps.swap_remove(app.index(list.apps.len()));
                }
            }
            Change::SetPending(app, requests) => {
                if let Some(app) = list.app(*app) {
                    app.requests
                        .extend(requests.iter().map(|(priority, size, count)| (*priority, (size.clone(), *count))));
                    app.requests.retain(|_, (_, count)| *count > 0);
                }
            }
            Change::SetWeight(app, weight) => list.app(*app).into_iter().for_each(|app| app.weight = Some(*weight)),
            Change::SetDeadline(app, time) => list.app(*app).into_iter().for_each(|app| app.deadline = Some(*time)),
            Change::UseEdf => list.is_edf = true,
            Change::Allocate(apps, free) => {
                for app in apps {
                    if let Some(app) = list.app(*app)
                        && let Some((size, count)) = app.requests.values_mut().find(|(size, _)| size.fits_in(free))
                    {
                        (app.usage, *count) = (&app.usage + size, *count - 1);
                        app.requests.retain(|_, (_, count)| *count > 0);
                    }
                }
            }
            Change::ReleaseHalf(app) => list.app(*app).into_iter().for_each(|app| app.usage -= &half(&app.usage)),
            Change::UpdateDemand => {
                for app in &mut list.apps {
                    app.demand =
                        app.requests.values().fold(app.usage.clone(), |sum, (size, count)| &sum + &size.times(*count));
                }
            }
            Change::SetCluster(cluster) => list.cluster = cluster.clone(),
        }
        list
    }
}

struct Leaf {
    leaf: FSLeafQueue,
    /// In step with the list's applications.
    ids: Vec<AttemptId>,
}

impl StateMachineTest for Leaf {
    type SystemUnderTest = Self;
    type Reference = List;

    fn init_test(list: &List) -> Self {
        let mut settings = Settings::default();
        settings.size_based_weight = list.size_based_weight;
        let mut leaf = FSLeafQueue::new(list.policy, &settings);
        leaf.set_cluster(list.cluster.clone()).unwrap();
        Self { leaf, ids: Vec::new() }
    }

    fn apply(Self { mut leaf, mut ids }: Self, list: &List, change: Change) -> Self {
        match change {
            Change::Add { .. } => {
                for app in &list.apps[ids.len()..] {
                    ids.push(leaf.add_app(app.number, app.start_time).unwrap());
                    let (size, count) = app.requests[&0].clone();
                    leaf.set_pending(ids[ids.len() - 1], size, count).unwrap();
                }
            }
            Change::UpdateDemand => leaf.update_demand(),
            Change::SetCluster(cluster) => leaf.set_cluster(cluster).unwrap(),
            Change::UseEdf => leaf.set_policy(AppPolicy::Edf),
            _ if ids.is_empty() => {}
            Change::Remove(apps) => {
                for app in apps.iter().take(ids.len()) {
                    let id = ids.swap_remove(app.index(ids.len()));
                    assert!(leaf.remove_app(id).is_ok() && leaf.attempt(id).is_err());
                }
            }
            Change::SetPending(app, requests) => {
                for (priority, size, count) in requests {
                    leaf.set_pending_at(*app.get(&ids), priority, size, count).unwrap();
                }
            }
            Change::SetWeight(app, weight) => leaf.set_weight(*app.get(&ids), weight).unwrap(),
            Change::SetDeadline(app, time) => leaf.set_attribute(*app.get(&ids), Attributes::DEADLINE, time).unwrap(),
            Change::Allocate(apps, free) => {
                apps.iter().for_each(|app| drop(leaf.allocate_within(*app.get(&ids), &free).unwrap()))
            }
            Change::ReleaseHalf(app) => {
                let id = *app.get(&ids);
                leaf.release(id, half(leaf.attempt(id).unwrap().usage())).unwrap();
            }
        }
        Self { leaf, ids }
    }

    /// Reads a clone, so that a rebuild that is put off stays put off.
    fn check_invariants(under_test: &Self, list: &List) {
        let mut leaf = under_test.leaf.clone();
        let order: Vec<u32> = leaf.fetch_apps_with_demand().map(|(_, app)| app.number()).collect();
        assert_eq!(order, list.in_order());
        for free in [(0, 0), (128, 3), (1_024, 1), (2_048, 2), (600, 8), (4_096, 8)]
            .map(|(mb, vcores)| Resources::new(mb, vcores))
        {
            let first = leaf.first_that_fits(&free).unwrap().map(|id| leaf.attempt(id).unwrap().number());
            assert_eq!(first, list.first_that_fits(&order, &free), "in {free}");
        }
        assert_eq!((leaf.len(), leaf.usage()), (list.apps.len(), list.apps.iter().map(|app| &app.usage).sum()));
    }
}

prop_state_machine! {
    #![proptest_config(config(24))]
    #[test]
    fn the_demand_set_is_the_sorted_list(sequential 20..50 => Leaf);
}

/// One fixed history that is sure to recycle classes and to pass every power of two up to 1,024.
#[test]
fn a_leaf_grows_empties_and_grows_again() {
    let add = |apps, classes| Change::Add { apps, start_time: 0, classes, count: 2 };
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let picks = vec(any::<Index>(), 1_500).new_tree(&mut runner).unwrap().current();
    let turn = |change| [change, Change::UpdateDemand, Change::Allocate(picks.clone(), Resources::new(65_536, 64))];
    let changes = [add(1_100, 1), add(300, 200), Change::Remove(picks.clone()), add(300, 331), add(100, 1)];
    let list = List::init_state().new_tree(&mut runner).unwrap().current();
    Leaf::test_sequential(config(1), list, changes.into_iter().flat_map(turn).collect(), None);
}
