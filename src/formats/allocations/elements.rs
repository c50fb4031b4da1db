//! Which elements Hadoop reads where, and which of them an unknown name was meant to be.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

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

/// The words in the name of each known element.
static WORDS: LazyLock<BTreeMap<&str, BTreeSet<String>>> = LazyLock::new(|| {
    Within::User.homes().into_iter().flat_map(Within::elements).map(|known| (known, words(known))).collect()
});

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

    /// Of the elements that could stand here by `fits`, those that are nearest to this name: a few letters away, one
    /// word away, or with more words around two or more of its own.
    pub(super) fn likely(self, name: &str, fits: impl Fn(&str) -> bool) -> Vec<&'static str> {
        let own = words(&name[..name.floor_char_boundary(100)]);
        let agrees = |known: &&str| {
            // These turn one setting into another.
            let is_swapped = |one: &str, other: &str| own.contains(one) && WORDS[known].contains(other);
            let lacks = |word: &str| own.contains(word) && !WORDS[known].contains(word);
            fits(known) && !is_swapped("min", "max") && !is_swapped("max", "min") && !lacks("user")
        };
        let distance = |known: &str| {
            let (shared, apart) =
                (own.intersection(&WORDS[known]).count(), own.symmetric_difference(&WORDS[known]).count());
            // Nobody is likely to mean a list for advance reservations.
            let is_near = shared > 0 && apart <= 1 || shared > 1 && shared == own.len();
            (is_near && !RESERVATION_ACLS.contains(&known)).then_some(apart)
        };
        let in_home = |home: Self| {
            let known = || home.elements().into_iter().filter(agrees);
            if let Some(likely) = nearest(name, known()) {
                return Some(vec![likely]);
            }
            let least = known().filter_map(distance).min()?;
            let nearest: BTreeSet<&str> =
                known().filter(|known| distance(known) == Some(least)).map(present_name).collect();
            Some(Vec::from_iter(nearest))
        };
        self.homes().into_iter().find_map(in_home).unwrap_or_default()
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
        "memory" | "vcore" | "core" | "cpu" => "resource".to_owned(),
        "mode" => "policy".to_owned(),
        "maximum" => "max".to_owned(),
        "minimum" => "min".to_owned(),
        "admin" => "administer".to_owned(),
        "scheduler" | "schedule" => "scheduling".to_owned(),
        other => other.to_owned(),
    };
    spaced.split([' ', '-', '_', '.']).filter(|word| !word.is_empty()).map(word).collect()
}
