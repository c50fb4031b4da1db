//! `Config::new` accepts exactly the ranges that its refusals state.

use yarn_fair::Resources;
use yarn_fair::config::{
    Allocations, Config, Limit, LocalityDelay, MAX_QUEUE_DEPTH, Preemption, QueueConfig, ResourceType, Settings,
};

/// Sets one value of a configuration.
type Setter<T> = fn(&mut Settings, &mut Allocations, T);

/// What the refusal of this value says after its last colon, or `None` if it is accepted.
fn remedy<T>(set: Setter<T>, value: T) -> Option<String> {
    let (mut settings, mut allocations) = (Settings::default(), Allocations::default());
    settings.resource_types.push(ResourceType::new("gpu"));
    set(&mut settings, &mut allocations, value);
    Config::new(settings, allocations).err().map(|error| error.to_string().rsplit(": ").next().unwrap().to_owned())
}

fn queue(allocations: &mut Allocations) -> &mut QueueConfig {
    allocations.queues.entry("root.a".to_owned()).or_default()
}

fn preemption(settings: &mut Settings) -> &mut Preemption {
    settings.preemption.get_or_insert_default()
}

#[test]
fn the_refusal_of_a_real_number_states_the_range_that_is_accepted() {
    let finite = ("give a finite number", f32::MIN, f32::MAX);
    let not_negative = ("give a finite number, 0 or more", 0.0, f32::MAX);
    let am_share = ("give a finite number, 1 or less; -1 is no limit", f32::MIN, 1.0);
    let part = ("give a part from 0 to 1", 0.0, 1.0);
    let amount = ("use declared resource types, each finite and 0 or more", 0.0, f32::MAX);
    let cases: [(_, Setter<f32>); _] = [
        (not_negative, |settings, _, value| settings.locality_delay = Some(LocalityDelay::new(value, 0.0))),
        (not_negative, |settings, _, value| settings.locality_delay = Some(LocalityDelay::new(0.0, value))),
        (finite, |settings, _, value| settings.reservable_nodes = value),
        (finite, |settings, _, value| settings.reservation_threshold = value),
        (finite, |settings, _, value| preemption(settings).utilization_threshold = value),
        (finite, |_, file, value| queue(file).weight = value),
        (am_share, |_, file, value| queue(file).max_am_share = Some(value)),
        (am_share, |_, file, value| file.default_max_am_share = value),
        (part, |_, file, value| queue(file).fair_share_preemption_threshold = Some(value)),
        (part, |_, file, value| file.default_fair_share_preemption_threshold = value),
        (amount, |_, file, value| file.default_max_resources = Limit::Fractions(vec![value.into()])),
    ];
    for (case, ((wanted, least, most), set)) in cases.into_iter().enumerate() {
        assert_eq!([least, most].map(|edge| remedy(set, edge)), [None, None], "case {case}");
        for outside in [least.next_down(), most.next_up(), f32::NAN] {
            assert_eq!(remedy(set, outside).as_deref(), Some(wanted), "case {case}: {outside}");
        }
    }
}

#[test]
fn the_refusal_of_a_whole_number_states_the_range_that_is_accepted() {
    // As a time, -1 wraps to the largest.
    let cases: [(i64, Setter<i64>); _] = [
        (1, |settings, _, value| settings.update_interval = value as u64),
        (0, |settings, _, value| preemption(settings).wait_before_kill = value as u64),
        (0, |settings, _, value| preemption(settings).wait_before_next_check = value as u64),
        (0, |settings, _, value| settings.resource_types[0].minimum = value),
        (0, |settings, _, value| settings.resource_types[2].minimum = value),
        (1, |settings, _, value| settings.resource_types[0].increment = value),
        (1, |settings, _, value| settings.resource_types[1].increment = value),
        (0, |settings, _, value| settings.resource_types[2].increment = value),
    ];
    for (case, (least, set)) in cases.into_iter().enumerate() {
        let stated = remedy(set, least - 1).unwrap();
        let most = stated.strip_prefix(&format!("give {least} to ")).unwrap_or_else(|| panic!("case {case}: {stated}"));
        let most: i64 = most.parse().unwrap();
        assert_eq!([least, most, most + 1].map(|edge| remedy(set, edge)), [None, None, Some(stated)], "case {case}");
    }
}

#[test]
fn the_refusal_of_a_maximum_a_depth_or_a_count_states_its_bound() {
    let maximum: Setter<i64> = |settings, _, value| settings.resource_types[2].maximum = value;
    assert_eq!([0, i64::MAX].map(|edge| remedy(maximum, edge)), [None, None]);
    assert_eq!(remedy(maximum, -1).unwrap(), "give the minimum or more");

    let depth: Setter<usize> = |_, file, depth| {
        file.queues.insert(format!("root{}", ".a".repeat(depth)), QueueConfig::default());
    };
    assert_eq!(remedy(depth, MAX_QUEUE_DEPTH), None);
    assert!(remedy(depth, MAX_QUEUE_DEPTH + 1).unwrap().contains(&format!("up to {MAX_QUEUE_DEPTH} more parts")));

    let types: Setter<usize> = |settings, _, count| {
        settings.resource_types.extend((3..count).map(|index| ResourceType::new(format!("r{index}"))));
    };
    assert_eq!(remedy(types, Resources::MAX_WIDTH), None);
    assert!(remedy(types, Resources::MAX_WIDTH + 1).unwrap().ends_with(&format!("{} at most", Resources::MAX_WIDTH)));
}
