//! Numbers and users' names within sentences, for explanations and the reports built on them.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::config::Settings;
use crate::model::Resources;

/// The names of a cluster's resources, which a [`Resources`] does not know.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ResourceNames(Arc<[String]>);

impl ResourceNames {
    pub(crate) fn of(settings: &Settings) -> Self {
        Self(settings.resource_names().map(str::to_owned).collect())
    }

    /// Such as `4096 MB, 1 vcore, 1 yarn.io/gpu`.
    pub(crate) fn spell(&self, size: &Resources) -> String {
        self.spell_room(size, size)
    }

    /// The same for room, which also names each resource that is `needed`, since none of it is what matters.
    pub(crate) fn spell_room(&self, size: &Resources, needed: &Resources) -> String {
        if size.width() > self.0.len() {
            return size.to_string();
        }
        let custom = (2..self.0.len()).filter(|&index| size.get(index) != 0 || needed.get(index) != 0);
        let usual = Resources::new(size.memory(), size.vcores()).to_string();
        custom.fold(usual, |text, index| format!("{text}, {} {}", size.get(index), self.0[index]))
    }
}

impl Serialize for ResourceNames {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(&*self.0)
    }
}

/// A whole number with commas between the thousands.
pub(crate) fn count(number: impl ToString) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// A number with its noun, such as `1 job` or `5,894 jobs`.
pub(crate) fn counted(number: impl ToString, noun: &str) -> String {
    let number = count(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// The text with control and direction characters escaped, so that it cannot steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
