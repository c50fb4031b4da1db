//! Where each queue, and each setting that is in force, was written.

use std::collections::BTreeMap;

use crate::config::names;
use crate::formats::Replacement;
use crate::formats::span::Span;
use crate::formats::xml::markup::{Markup, tagged};

#[derive(Clone, Debug, Default)]
pub(super) struct Spans {
    /// `<allocations>`.
    pub(super) file: Option<Span>,
    pub(super) top_level: BTreeMap<&'static str, Span>,
    /// The top-level elements from the first queue to the last, each with whether it is a queue.
    pub(super) among_queues: Vec<(Span, bool)>,
    pub(super) queues: BTreeMap<String, QueueSpans>,
    /// The limit of each user.
    pub(super) users: BTreeMap<String, Span>,
    pub(super) rules: Vec<Span>,
}

#[derive(Clone, Debug)]
pub(super) struct QueueSpans {
    pub(super) queue: Span,
    /// The same, unless it is declared again.
    pub(super) latest: Span,
    pub(super) settings: Vec<(&'static str, Span)>,
}

impl Spans {
    pub(super) fn own(&self, queue: &str, element: &str) -> Option<&Span> {
        self.queues.get(queue)?.settings.iter().find(|(name, _)| *name == element).map(|(_, span)| span)
    }

    /// The element of this queue, else the top-level element `default`, else the queue itself.
    pub(super) fn of(&self, queue: &str, element: &str, default: &str) -> Option<Span> {
        let declared = self.queues.get(queue).map(|spans| &spans.queue);
        self.own(queue, element).or(self.top_level.get(default)).or(declared).cloned()
    }

    /// Gives each of these queues an element with this value. There is none if one is not in the file, save the root.
    pub(super) fn set(&self, queues: &[&str], element: &str, value: &str) -> Vec<Replacement> {
        let setting = tagged(element, value);
        let set_in = |&queue: &&str| match (self.own(queue, element), self.queues.get(queue)) {
            (Some(own), _) => Some(vec![Markup(own).with_text(value)]),
            (None, Some(declared)) => Some(vec![Markup(&declared.queue).prepended(&setting)]),
            (None, None) => self.declare_root(&setting).filter(|_| queue == names::ROOT),
        };
        queues.iter().map(set_in).collect::<Option<Vec<_>>>().unwrap_or_default().concat()
    }

    /// What a remedy must add if it gives the root a setting.
    pub(super) fn where_root_goes(&self) -> &'static str {
        if self.queues.contains_key(names::ROOT) || self.among_queues.is_empty() {
            ""
        } else {
            ", with all the queues inside one <queue name=\"root\">"
        }
    }

    /// Hadoop refuses a root that has queues beside it, so it goes around them, and all else goes before it.
    fn declare_root(&self, setting: &str) -> Option<Vec<Replacement>> {
        let opening = format!("<queue name=\"root\">{setting}");
        let Some(((first, _), (last, _))) = self.among_queues.first().zip(self.among_queues.last()) else {
            return Some(vec![Markup(self.file.as_ref()?).appended(&format!("{opening}</queue>"))]);
        };
        let others = || self.among_queues.iter().filter(|(_, is_queue)| !is_queue).map(|(span, _)| span);
        let ahead = others().map(Span::text).chain([&*opening]).map(|markup| Markup(first).preceded_by(markup));
        let removed = others().map(|other| Markup(other).removed());
        Some(ahead.chain(removed).chain([Markup(last).followed_by("</queue>")]).collect())
    }
}
