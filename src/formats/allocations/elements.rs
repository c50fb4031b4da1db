//! Which elements Hadoop reads where, and which of them an unknown name was meant to be.

use std::collections::BTreeSet;

use super::defaults::{DEFAULT_POLICY, FAIR_TIMEOUT, SINGLE};
use super::queues::RESERVATION_ACLS;
use super::values::QUEUE_SETTINGS;
use crate::formats::finding::nearest;

/// Each queue setting that has a top-level default.
const DEFAULTS: [(&str, &str); 7] = [
    ("maxResources", "queueMaxResourcesDefault"),
    ("maxRunningApps", "queueMaxAppsDefault"),
    ("maxAMShare", "queueMaxAMShareDefault"),
    ("schedulingPolicy", DEFAULT_POLICY),
    ("minSharePreemptionTimeout", "defaultMinSharePreemptionTimeout"),
    ("fairSharePreemptionTimeout", FAIR_TIMEOUT),
    ("fairSharePreemptionThreshold", "defaultFairSharePreemptionThreshold"),
];

/// The kind of element that holds another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    Allocations,
    Queue,
    User,
    Placement,
}

impl Within {
    fn elements(self) -> Vec<&'static str> {
        match self {
            Self::Allocations => [&SINGLE[..], &["queue", "pool", "user", "defaultQueueSchedulingMode"]].concat(),
            Self::Queue => [&QUEUE_SETTINGS[..], &RESERVATION_ACLS, &["queue", "pool", "reservation"]].concat(),
            Self::User => vec!["maxRunningApps"],
            Self::Placement => vec!["rule"],
        }
    }

    pub(super) fn reads(self, element: &str) -> bool {
        self.elements().contains(&element)
    }

    pub(super) fn tag(self) -> &'static str {
        match self {
            Self::Allocations => "<allocations>",
            Self::Queue => "<queue>",
            Self::User => "<user>",
            Self::Placement => "<queuePlacementPolicy>",
        }
    }

    /// Itself, then the others that an element of it may belong in.
    pub(super) fn homes(self) -> [Self; 4] {
        [self, Self::Queue, Self::Allocations, Self::Placement]
    }

    /// The element of this very name, wherever it belongs.
    pub(super) fn known(self, name: &str) -> Option<&'static str> {
        self.homes().into_iter().flat_map(Self::elements).find(|&known| known == name)
    }

    /// The element that is a few letters away from this name, or failing that a word away.
    pub(super) fn likely(self, name: &str) -> Option<&'static str> {
        let own = words(name.get(..100).unwrap_or(name));
        // These turn one setting into another.
        let agrees = |known: &&str| {
            let theirs = words(known);
            let is_swapped = |one: &str, other: &str| own.contains(one) && theirs.contains(other);
            !is_swapped("min", "max") && !is_swapped("max", "min") && (!own.contains("user") || theirs.contains("user"))
        };
        let by_letters = |home: Self| nearest(name, home.elements().into_iter().filter(agrees));
        let by_words = |home: Self, most: usize| {
            let is_near = |known: &&str| {
                let theirs = words(known);
                !is_holder(known) && !own.is_disjoint(&theirs) && own.symmetric_difference(&theirs).count() <= most
            };
            let mut near = home.elements().into_iter().filter(is_near).filter(agrees).map(present_name);
            // Nobody is likely to mean a list for advance reservations.
            let first = near.find(|known| !RESERVATION_ACLS.contains(known))?;
            near.all(|other| other == first || RESERVATION_ACLS.contains(&other)).then_some(first)
        };
        self.homes()
            .into_iter()
            .find_map(|home| by_letters(home).or_else(|| by_words(home, 0)).or_else(|| by_words(home, 1)))
    }
}

/// Whether it holds elements and not a value.
pub(super) fn is_holder(element: &str) -> bool {
    matches!(element, "queue" | "pool" | "user" | "rule" | "queuePlacementPolicy" | "reservation")
}

/// Hadoop still reads some older names.
pub(super) fn present_name(element: &str) -> &str {
    match element {
        "pool" => "queue",
        "schedulingMode" => "schedulingPolicy",
        "defaultQueueSchedulingMode" => DEFAULT_POLICY,
        other => other,
    }
}

pub(super) fn default_of(setting: &str) -> Option<&'static str> {
    DEFAULTS.iter().find(|(own, _)| *own == present_name(setting)).map(|&(_, default)| default)
}

pub(super) fn setting_of(default: &str) -> Option<&'static str> {
    DEFAULTS.iter().find(|(_, known)| *known == present_name(default)).map(|&(own, _)| own)
}

/// The words of `camelCase`, `snake_case` and the like, with those that mean the same made one.
fn words(name: &str) -> BTreeSet<String> {
    let mut spaced = String::new();
    let letters: Vec<char> = name.chars().collect();
    for (at, letter) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(|each| each.is_lowercase());
        if letter.is_uppercase() && (is_lower(at.wrapping_sub(1)) || is_lower(at + 1)) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    let word = |word: &str| match word.strip_suffix('s').unwrap_or(word) {
        "job" | "application" => "app".to_owned(),
        "pool" => "queue".to_owned(),
        "mode" => "policy".to_owned(),
        "maximum" => "max".to_owned(),
        "minimum" => "min".to_owned(),
        "admin" => "administer".to_owned(),
        "scheduler" | "schedule" => "scheduling".to_owned(),
        other => other.to_owned(),
    };
    spaced.split([' ', '-', '_', '.']).filter(|word| !word.is_empty()).map(word).collect()
}
