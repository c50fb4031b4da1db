//! A leaf queue on its own, against a list that is sorted afresh each time.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest, prop_state_machine};
use yarn_fair::Resources;
use yarn_fair::config::{PolicyName, Settings};
use yarn_fair::queue::{AttemptId, FSLeafQueue};

use crate::property::config;

#[derive(Clone, Debug, Default)]
struct App {
    number: u32,
    start_time: u64,
    usage: Resources,
    demand: Resources,
    size: Resources,
    count: u32,
}

#[derive(Clone, Debug)]
struct List {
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
    SetPending(Index, Resources, u32),
    Allocate(Vec<Index>),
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

    fn key(&self, app: &App) -> ([f64; 2], u64, String) {
        let by_size = ((app.demand.memory() as f64).ln_1p() / 2_f64.ln()) as f32;
        let weight = if self.size_based_weight { f64::from(by_size) } else { 1.0 };
        let [memory, vcores] = [0, 1].map(|index| app.usage.get(index) as f64 / self.cluster.get(index) as f64);
        let rank = match self.policy {
            PolicyName::Fair => [0.0, app.usage.memory() as f64 / weight],
            PolicyName::Drf => [memory.max(vcores) / weight, memory.min(vcores) / weight],
            _ => [0.0; 2],
        };
        // Only what was granted since the last update can be held without demand.
        let rank = match self.policy {
            PolicyName::Fair if app.demand.memory() == 0 => [1.0, app.usage.memory() as f64],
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
            policy,
            size_based_weight,
            cluster: Resources::new(65_536, 64),
            apps: Vec::new(),
            next_number: 9_900,
        };
        (policies, any::<bool>()).prop_map(list).boxed()
    }

    fn transitions(list: &Self) -> BoxedStrategy<Change> {
        let some = |most: usize| prop::collection::vec(any::<Index>(), 1..=most.max(1));
        let amounts = |unit: i64| {
            (1..9_i64, 1..9_i64).prop_map(move |(memory, vcores)| Resources::new(memory * unit * 512, vcores * unit))
        };
        let add = (select(vec![1, 2, 30, 70, 140]), 0..3_u64, select(vec![1, 3, 200]), 1..4_u32);
        prop_oneof![
            2 => add.prop_map(|(apps, start_time, classes, count)| Change::Add { apps, start_time, classes, count }),
            1 => some(2 * list.apps.len()).prop_map(Change::Remove),
            2 => (any::<Index>(), amounts(1), 0..4_u32).prop_map(|(app, size, count)| Change::SetPending(app, size, count)),
            3 => some(list.apps.len()).prop_map(Change::Allocate),
            2 => any::<Index>().prop_map(Change::ReleaseHalf),
            3 => Just(Change::UpdateDemand),
            1 => amounts(16).prop_map(Change::SetCluster),
        ]
        .boxed()
    }

    fn apply(mut list: Self, change: &Change) -> Self {
        match change {
            &Change::Add { apps, start_time, classes, count } => {
                let app = |number| App { number, start_time, size: size_of(number, classes), count, ..App::default() };
                list.apps.extend((list.next_number..list.next_number + apps).map(app));
                list.next_number += apps;
            }
            Change::Remove(apps) => {
                for app in apps.iter().take(list.apps.len()) {
                    list.apps.swap_remove(app.index(list.apps.len()));
                }
            }
            Change::SetPending(app, size, count) => {
                list.app(*app).into_iter().for_each(|app| (app.size, app.count) = (size.clone(), *count));
            }
            Change::Allocate(apps) => {
                for app in apps {
                    if let Some(app) = list.app(*app).filter(|app| app.count > 0) {
                        (app.usage, app.count) = (&app.usage + &app.size, app.count - 1);
                    }
                }
            }
            Change::ReleaseHalf(app) => list.app(*app).into_iter().for_each(|app| app.usage -= &half(&app.usage)),
            Change::UpdateDemand => {
                list.apps.iter_mut().for_each(|app| app.demand = &app.usage + &app.size.times(app.count))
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
                    leaf.set_pending(ids[ids.len() - 1], app.size.clone(), app.count).unwrap();
                }
            }
            Change::UpdateDemand => leaf.update_demand(),
            Change::SetCluster(cluster) => leaf.set_cluster(cluster).unwrap(),
            _ if ids.is_empty() => {}
            Change::Remove(apps) => {
                for app in apps.iter().take(ids.len()) {
                    let id = ids.swap_remove(app.index(ids.len()));
                    assert!(leaf.remove_app(id).is_ok() && leaf.attempt(id).is_err());
                }
            }
            Change::SetPending(app, size, count) => leaf.set_pending(*app.get(&ids), size, count).unwrap(),
            Change::Allocate(apps) => apps.iter().for_each(|app| drop(leaf.allocate(*app.get(&ids)).unwrap())),
            Change::ReleaseHalf(app) => {
                let id = *app.get(&ids);
                leaf.release(id, half(leaf.attempt(id).unwrap().usage())).unwrap();
            }
        }
        Self { leaf, ids }
    }

    /// Reads a clone, so that a rebuild that is put off stays put off.
    fn check_invariants(under_test: &Self, list: &List) {
        let order: Vec<u32> = under_test.leaf.clone().fetch_apps_with_demand().map(|(_, app)| app.number()).collect();
        assert_eq!(order, list.in_order());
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
    let picks = prop::collection::vec(any::<Index>(), 1_500).new_tree(&mut runner).unwrap().current();
    let turn = |change| [change, Change::UpdateDemand, Change::Allocate(picks.clone())];
    let changes = [add(1_100, 1), add(300, 200), Change::Remove(picks.clone()), add(300, 331), add(100, 1)];
    let list = List::init_state().new_tree(&mut runner).unwrap().current();
    Leaf::test_sequential(config(1), list, changes.into_iter().flat_map(turn).collect(), None);
}
