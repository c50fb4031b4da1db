//! The tree of `<queue>` elements.

use std::collections::BTreeMap;

use super::elements::{Within, present_name};
use super::reader::Reader;
use super::spans::QueueSpans;
use super::values::QUEUE_SETTINGS;
use crate::config::{Acl, Change, MAX_QUEUE_DEPTH, QueueConfig, names};
use crate::formats::InputError;
use crate::formats::finding::{Code, Finding, nearest, quoted};
use crate::formats::xml::Element;
use crate::formats::xml::markup::Markup;

const MAX_QUEUES: usize = 100_000;
/// For all full names and resource vectors together, which can far outgrow the file.
const MAX_QUEUE_BYTES: usize = 32 << 20;

pub(super) const RESERVATION_ACLS: [&str; 3] =
    ["aclAdministerReservations", "aclListReservations", "aclSubmitReservations"];

/// Whether a `<queue>` is written as a parent.
pub(super) fn holds_queues(queue: &Element<'_>) -> bool {
    queue.attribute("type") == Some("parent") || queue.children.iter().any(is_queue)
}

/// Within a queue, Hadoop does take `<ue>` and `<e>` for `<queue>`.
fn is_queue(child: &Element<'_>) -> bool {
    "queue".ends_with(child.name) || child.name == "pool"
}

fn is_named_root(queue: &Element<'_>) -> bool {
    queue.attribute("name").is_some_and(|name| name.eq_ignore_ascii_case(names::ROOT))
}

fn beside_root(root: &Element<'_>, top_level: &[&Element<'_>]) -> Finding {
    let finding = |remedy| Finding::new(Code::QueueBesideRoot, "the root queue has other queues beside it", remedy);
    let others = || top_level.iter().filter(|other| other.span.range() != root.span.range());
    if others().any(|other| is_named_root(other)) {
        return finding("declare the root once, as \"root\", with all other queues inside it");
    } else if root.attribute("name") != Some(names::ROOT) {
        return finding("write name=\"root\", and move them inside it");
    }
    let moved: String = others().map(|other| other.span.text()).collect();
    finding("move them inside it")
        .by(others().map(|other| other.markup().removed()).chain([root.markup().appended(&moved)]))
}

impl Reader<'_> {
    pub(super) fn queues(&mut self, top_level: &[&Element<'_>]) -> Result<(), InputError> {
        let mut miscased_roots = BTreeMap::new();
        for element in top_level {
            let name = element.attribute("name").unwrap_or_default();
            let is_root = is_named_root(element);
            if is_root && top_level.len() > 1 && !self.findings.is_cut() {
                self.note(element, beside_root(element, top_level).read_as("they are its children"));
            }
            self.queue(element, (name != names::ROOT).then_some(names::ROOT), 0)?;
            if is_root && name != names::ROOT {
                miscased_roots.insert(name, element);
            }
        }
        miscased_roots.into_iter().for_each(|(name, element)| self.forget_settings_under(element, name));
        Ok(())
    }

    /// Hadoop files these settings under `ROOT.x`, and then looks for them under `root.ROOT.x`.
    fn forget_settings_under(&mut self, element: &Element<'_>, name: &str) {
        let top = names::qualified(name);
        for (_, queue) in self.allocations.queues.range_mut(top.clone()..format!("{top}/")) {
            *queue = QueueConfig::default().is_parent(queue.is_parent);
        }
        let message = format!("Hadoop takes {name:?} for a queue under the root, and ignores every setting in it");
        let finding = Finding::new(Code::RootCase, message, "write name=\"root\"");
        self.note(element, finding.by([element.markup().with_attribute("name", names::ROOT)]));
    }

    fn queue(&mut self, element: &Element<'_>, parent: Option<&str>, depth: usize) -> Result<(), InputError> {
        let depth = depth + usize::from(parent.is_some());
        let outer = self.queue.take();
        let name = self.declare(element, parent, depth)?;
        self.note_strays(element, &["name", "type"]);
        let (is_parent, mut master_shares, mut reservation) = (holds_queues(element), Vec::new(), None);
        for child in &element.children {
            if let Some(&setting) = QUEUE_SETTINGS.iter().find(|&&known| known == child.name) {
                if !self.is_too_new(child) {
                    self.setting(&name, setting, child)?;
                }
                master_shares.extend((setting == "maxAMShare").then_some(child));
            } else if child.name == "reservation" {
                reservation = Some(child);
            } else if RESERVATION_ACLS.contains(&child.name) {
                self.has_text(child);
            } else if is_queue(child) {
                self.queue(child, Some(&name), depth)?;
            } else {
                self.note_ignored(child, element, Within::Queue);
            }
        }
        let shown = quoted(&name);
        if let Some(reservation) = reservation {
            let finding = if is_parent {
                Finding::new(
                    Code::ReservationOnParent,
                    format!("the parent queue {shown} has a <reservation>"),
                    "remove it, or move it to a leaf",
                )
            } else {
                let message = format!("advance reservations are not modelled, so {shown} is an ordinary parent queue");
                Finding::new(Code::NotModelled, message, "expect other decisions if the cluster books any")
            };
            self.note(reservation, finding);
        }
        if let Some(master_share) = master_shares.first().filter(|_| is_parent) {
            let fix = "remove it, since it never limited the leaves; each needs a <maxAMShare> of its own";
            let finding = if self.has(Change::NoAmShareOnParent) {
                Finding::new(Code::AmShareOnParent, format!("the parent queue {shown} has a <maxAMShare>"), fix)
                    .read_as("it is ignored, as older versions did")
            } else {
                let message = format!("Hadoop {} ignores <maxAMShare> on the parent {shown}", self.settings.release);
                Finding::new(Code::IgnoredByRelease, message, fix)
            };
            self.note(master_share, finding.by(master_shares.iter().map(|each| each.markup().removed())));
        }
        let queue = self.allocations.queues.entry(name).or_default();
        queue.is_parent |= is_parent || reservation.is_some();
        queue.max_am_share = queue.max_am_share.filter(|_| !queue.is_parent);
        self.queue = outer;
        Ok(())
    }

    /// Checks the queue's name and the limits, and returns its full name.
    fn declare(&mut self, element: &Element<'_>, parent: Option<&str>, depth: usize) -> Result<String, InputError> {
        let own = element.attribute("name").unwrap_or_default().trim();
        if own.is_empty() {
            self.note(
                element,
                Finding::new(Code::BadQueueName, "this queue has no name", "write <queue name=\"...\">"),
            );
        } else if own.contains('.') {
            let message = format!("the queue name {} has a dot", quoted(own));
            self.note(
                element,
                Finding::new(Code::BadQueueName, message, "nest one <queue> in another, or write _dot_"),
            );
        }
        let name = parent.map_or(own.to_owned(), |parent| format!("{parent}.{own}"));
        self.queue_bytes += name.len() + 32 * self.settings.resource_count();
        if depth > MAX_QUEUE_DEPTH {
            return Err(element
                .span
                .error(format!("queues are nested more than {MAX_QUEUE_DEPTH} deep"), "flatten the tree"));
        } else if self.allocations.queues.len() > MAX_QUEUES || self.queue_bytes > MAX_QUEUE_BYTES {
            let cause = format!(
                "there are more than {MAX_QUEUES} queues, or their full names and limits take more than 32 MiB"
            );
            return Err(element.span.error(cause, "declare fewer, with shorter names"));
        }
        self.queue = Some(name.as_str().into());
        if let Some(spans) = self.spans.queues.get_mut(&name) {
            let earlier = std::mem::replace(&mut spans.latest, element.span.clone());
            let (line, markup) = (earlier.line().unwrap_or(1), element.markup());
            let message =
                format!("the queue {} is also declared on line {line}, and Hadoop merges the two", quoted(&name));
            let mut remedy = format!("move what it holds to the end of the one on line {line}, and remove it");
            let mut replacements = vec![markup.removed()];
            if !markup.inside().is_empty() && !self.findings.is_cut() {
                replacements.push(Markup(&earlier).appended(markup.inside()));
            }
            if element.attribute("type") == Some("parent") {
                remedy += "; that one needs type=\"parent\"";
                replacements.push(Markup(&earlier).with_attribute("type", "parent"));
            }
            self.note(element, Finding::new(Code::RepeatedQueue, message, remedy).by(replacements));
        } else {
            let spans = QueueSpans { queue: element.span.clone(), latest: element.span.clone(), settings: Vec::new() };
            self.spans.queues.insert(name.clone(), spans);
            self.allocations.queues.insert(name.clone(), QueueConfig::default());
        }
        if let Some(kind) = element.attribute("type").filter(|&kind| kind != "parent" && kind != "leaf") {
            let message = format!("Hadoop ignores the queue type {}", quoted(kind));
            let (remedy, written) = match nearest(kind.trim(), ["parent"]) {
                Some(_) => ("write type=\"parent\"", " type=\"parent\""),
                None => ("remove that attribute", ""),
            };
            let finding = Finding::new(Code::SurprisingValue, message, remedy);
            self.note(element, finding.by(element.markup().attribute_replaced("type", written)));
        }
        Ok(name)
    }

    fn setting(&mut self, queue: &str, setting: &'static str, element: &Element<'_>) -> Result<(), InputError> {
        // Each look-up compares the name, so a long one is charged each time.
        self.queue_bytes += queue.len() / 64;
        if self.queue_bytes > MAX_QUEUE_BYTES {
            return Err(element.span.error("the full name of this queue is too long", "shorten it"));
        }
        let setting = present_name(setting);
        if let Some(spans) = self.spans.queues.get_mut(queue) {
            let earlier =
                spans.settings.iter().position(|(name, _)| *name == setting).map(|at| spans.settings.remove(at));
            spans.settings.push((setting, element.span.clone()));
            if let Some((_, earlier)) = earlier {
                self.note_repeat(element, &earlier);
            }
        }
        if let Some(config) = self.allocations.queues.get_mut(queue).filter(|_| element.text.is_empty()) {
            match setting {
                "aclSubmitApps" => config.acl_submit = Some(Acl::new(" ")),
                "aclAdministerApps" => config.acl_administer = Some(Acl::new(" ")),
                _ => {}
            }
        }
        self.value(element, |value, allocations| {
            allocations.queues.get_mut(queue).map_or(Ok(()), |config| value.apply_to(config))
        })
    }
}
