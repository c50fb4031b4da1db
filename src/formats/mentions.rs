//! Lists of names in notes.

use std::collections::BTreeSet;

use super::number::excerpt;

/// Names that a note lists: the first few in order, however many are added.
#[derive(Clone, Debug, Default)]
pub(super) struct Mentions(BTreeSet<String>);

impl Mentions {
    const SHOWN: usize = 8;

    pub(super) fn add(&mut self, name: &str) {
        if !self.0.contains(name) {
            self.0.insert(excerpt(name));
        }
        if self.0.len() > Self::SHOWN + 1 {
            self.0.pop_last();
        }
    }

    /// The note that has this lead and then the names, if there are any.
    pub(super) fn note(&self, lead: &str) -> Option<String> {
        let names: Vec<&str> = self.0.iter().take(Self::SHOWN).map(String::as_str).collect();
        let more = if self.0.len() > Self::SHOWN { " and more" } else { "" };
        (!names.is_empty()).then(|| format!("{lead}: {}{more}", names.join(", ")))
    }
}
