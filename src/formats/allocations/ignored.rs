//! What Hadoop silently drops, and how to write what was probably meant.

use super::defaults::{DEFAULT_POLICY, FAIR_TIMEOUT};
use super::elements::{Within, default_of, is_holder, present_name, setting_of};
use super::queues::holds_queues;
use super::reader::Reader;
use super::rewrites;
use super::rules::RULES;
use crate::config::names;
use crate::formats::Replacement;
use crate::formats::finding::{Code, Finding, nearest, quoted};
use crate::formats::xml::Element;
use crate::formats::xml::markup::{Markup, tagged};

/// MapReduce 1's elements that YARN has under another name.
const RENAMED: [(&str, &str); 4] = [
    ("maxRunningJobs", "maxRunningApps"),
    ("userMaxJobsDefault", "userMaxAppsDefault"),
    ("poolMaxJobsDefault", "queueMaxAppsDefault"),
    ("defaultPoolSchedulingMode", DEFAULT_POLICY),
];

const IMPALA: [&str; 4] = ["userQueryLimit", "groupQueryLimit", "onlyCoordinators", "totalCount"];

/// A remedy, and its replacements if it can be made mechanically.
type Fix = (String, Vec<Replacement>);

/// An element that Hadoop ignores, and where it stands.
#[derive(Clone, Copy)]
struct Ignored<'e, 'a> {
    element: &'e Element<'a>,
    holder: &'e Element<'a>,
    within: Within,
}

impl Ignored<'_, '_> {
    fn removed(self, remedy: impl Into<String>) -> Fix {
        (remedy.into(), vec![self.element.markup().removed()])
    }
}

impl Reader<'_> {
    pub(super) fn note_ignored(&mut self, element: &Element<'_>, holder: &Element<'_>, within: Within) {
        if !self.findings.is_cut() {
            let (code, likely, (remedy, replacements)) = self.diagnose(Ignored { element, holder, within });
            let name: String = element.name.chars().take(80).collect();
            let message = format!("Hadoop ignores <{name}> in {}{likely}", within.tag());
            self.note(element, Finding::new(code, message, remedy).by(replacements));
        }
    }

    /// Notes loose text, and attributes other than `known`, on an element that holds elements.
    pub(super) fn note_strays(&mut self, element: &Element<'_>, known: &[&'static str]) {
        if self.findings.is_cut() {
            return;
        }
        let text = element.text.trim();
        if !text.is_empty() {
            let first_line = text.lines().next().unwrap_or_default().trim();
            let message = format!("Hadoop ignores the loose text {} in <{}>", quoted(first_line), element.name);
            let finding = Finding::new(Code::StrayText, message, "make all the loose text there a <!-- comment -->");
            let finding = self.about(element, finding.by(element.text_commented_out().unwrap_or_default()));
            self.findings.add(finding.at(element.find(first_line)));
        }
        for (name, value) in &element.attributes {
            if !known.contains(&name.as_str()) && !name.contains(':') {
                let (remedy, replacements) = self.attribute_fix(element, name, value, known);
                let message = format!("Hadoop ignores the attribute {} of <{}>", quoted(name), element.name);
                let finding = Finding::new(Code::UnknownAttribute, message, remedy).by(replacements);
                self.note(element, finding.about(quoted(name)));
            }
        }
    }

    fn attribute_fix(&self, element: &Element<'_>, name: &str, value: &str, known: &[&'static str]) -> Fix {
        let (markup, is_unset) = (element.markup(), |likely: &&str| element.attribute(likely).is_none());
        let removal = markup.attribute_replaced(name, "");
        if let Some(likely) = nearest(name, known.iter().copied()).filter(is_unset) {
            return (
                format!("write {likely}"),
                removal.into_iter().chain([markup.with_attribute(likely, value)]).collect(),
            );
        }
        let within = match element.name {
            "user" => Some(Within::User),
            name => (present_name(name) == "queue").then_some(Within::Queue),
        };
        let setting = within.and_then(|within| {
            let [setting] = within.likely(name, |known| within.reads(known) && !is_holder(known))[..] else {
                return None;
            };
            let is_refused = setting == "maxAMShare" && holds_queues(element);
            (child_named(element, setting).is_none() && !is_refused).then_some(setting)
        });
        let Some(setting) = setting else {
            return ("remove it, which changes nothing".to_owned(), Vec::from_iter(removal));
        };
        match rewrites::accepted(setting, value, self.settings) {
            Ok(value) => {
                let replacements = removal.into_iter().chain([markup.prepended(&tagged(setting, &value))]);
                (format!("write it as an element, {}", shown(setting, &value)), replacements.collect())
            }
            Err(remedy) => (format!("write it as an element, <{setting}>, and for its value {remedy}"), Vec::new()),
        }
    }

    /// The code, the end of the message, and the fix.
    fn diagnose(&self, ignored: Ignored<'_, '_>) -> (Code, &'static str, Fix) {
        let Ignored { element, holder, within } = ignored;
        let (name, by_hand) = (element.name, |remedy: &str| (remedy.to_owned(), Vec::new()));
        if matches!(name, "property" | "configuration") || name.starts_with("yarn.") {
            return (
                Code::SiteProperty,
                ": it is a site property",
                by_hand("move it to yarn-site.xml, as a <property>"),
            );
        } else if element.local_name() == "include" {
            let fix = by_hand("put the elements of that file in its place");
            return (Code::IgnoredInclude, ": XInclude works only in site files", fix);
        } else if name == "minShare" {
            let remedy = "unless Spark reads this file, remove it; YARN's minimum is <minResources>, in mb and vcores";
            return (Code::SparkPool, ": it belongs to Spark's pools", ignored.removed(remedy));
        } else if IMPALA.contains(&name) {
            let fix = ignored.removed("unless Impala reads this file, remove it");
            return (Code::ImpalaElement, ": it belongs to Impala's admission control", fix);
        } else if matches!(name, "minMaps" | "minReduces" | "maxMaps" | "maxReduces") {
            let remedy = format!("remove it; YARN has no slots, and counts <{}Resources> in mb and vcores", &name[..3]);
            return (Code::MapReduceElement, ": it belongs to MapReduce 1", ignored.removed(remedy));
        } else if let Some((_, successor)) = RENAMED.iter().find(|(old, _)| *old == name) {
            return (Code::MapReduceElement, ": it belongs to MapReduce 1", self.fix_as(successor, ignored));
        } else if let Some(known) = within.known(name) {
            return (Code::MisplacedElement, ": it belongs elsewhere", self.fix_as(known, ignored));
        }
        let holds_any = !element.children.is_empty();
        // `<queues>` around the queues is no misspelling of one.
        let fits = |likely: &str| match present_name(likely) {
            "queue" | "user" | "rule" => element.attribute("name").is_some(),
            other => is_holder(other) == holds_any || other == "reservation",
        };
        let likely = match within {
            Within::Placement if element.attribute("name").is_some_and(|name| RULES.contains(&name)) => vec!["rule"],
            _ => within.likely(name, fits),
        };
        if let [likely] = likely[..] {
            return (Code::MisspeltElement, ": it looks misspelt", self.fix_as(likely, ignored));
        } else if !likely.is_empty() {
            let remedy = format!("write <{}>, whichever you meant", likely.join("> or <"));
            return (Code::MisspeltElement, ": it looks misspelt", by_hand(&remedy));
        } else if within == Within::Queue && name == "type" && element.text.trim() == "parent" {
            let replacements = vec![element.markup().removed(), holder.markup().with_attribute("type", "parent")];
            let fix = ("write it as an attribute, type=\"parent\"".to_owned(), replacements);
            return (Code::MisplacedElement, ": it belongs elsewhere", fix);
        } else if !holds_any {
            let fix = ignored.removed("unless you meant a setting of Hadoop's, remove it, which changes nothing");
            return (Code::UnknownElement, "", fix);
        }
        let fix = if element.children.iter().all(|child| within.reads(child.name)) {
            let markup = element.markup();
            ("remove its two tags, and keep what it holds".to_owned(), vec![markup.replaced(markup.inside())])
        } else {
            by_hand("move out what Hadoop should read, and remove the rest")
        };
        (Code::UnknownElement, ", with all that it holds", fix)
    }

    /// The fix for an element that stands for `meant`, which may belong elsewhere.
    fn fix_as(&self, meant: &str, ignored: Ignored<'_, '_>) -> Fix {
        let Ignored { element, holder, within } = ignored;
        let named = if meant == element.name { String::new() } else { format!("write <{meant}>, and ") };
        let by_hand = |remedy: &str| (format!("{named}{remedy}"), Vec::new());
        let is_in_root = self.queue.as_deref() == Some(names::ROOT);
        if within.reads(meant) {
            return self.in_place(meant, "", ignored);
        }
        match (within, default_of(meant), setting_of(meant)) {
            (Within::Allocations, Some(default), _) => self.in_place(default, ", which is for all queues", ignored),
            (Within::Queue, _, Some(own)) if !is_in_root && holds_queues(holder) => by_hand(&format!(
                "move it directly under <allocations>, where it is for all queues, \
                 or write <{own}> in each leaf of this one"
            )),
            (Within::Queue, _, Some(own)) if !is_in_root => self.in_place(own, ", which is for this queue", ignored),
            _ if present_name(meant) == "queue" => by_hand("move it beside the other queues"),
            _ if meant == "rule" => by_hand("move it to its place among the rules of <queuePlacementPolicy>"),
            _ if meant == "user" && element.attribute("name").is_none() => {
                ignored.removed("remove it; a user's limit is in <user name=\"...\">, directly under <allocations>")
            }
            _ if Within::Allocations.reads(meant) => self.at_top_level(meant, ignored),
            _ => by_hand("move it into the <queue> that it is for"),
        }
    }

    fn in_place(&self, meant: &str, scope: &str, ignored: Ignored<'_, '_>) -> Fix {
        let Ignored { element, holder, within } = ignored;
        let earlier = match within {
            _ if matches!(present_name(meant), "queue" | "user" | "rule") => None,
            Within::Allocations => self.line_at_top_level(meant),
            _ => child_named(holder, meant).and_then(|child| child.span.line()),
        };
        if let Some(line) = earlier {
            return ignored.removed(format!("remove it, since <{meant}> on line {line} is what counts"));
        } else if meant == "maxAMShare" && holds_queues(holder) {
            return ignored.removed("remove it: a parent may have no <maxAMShare>, and each leaf needs its own");
        }
        match self.written_as(meant, element) {
            Ok((words, markup)) => (format!("write {words}{scope}"), vec![element.markup().replaced(markup)]),
            Err(remedy) => (format!("write <{meant}>{scope}, and for its value {remedy}"), Vec::new()),
        }
    }

    fn at_top_level(&self, meant: &str, ignored: Ignored<'_, '_>) -> Fix {
        const PLACE: &str = "directly under <allocations>, where it is for the whole cluster";
        if let Some(line) = self.line_at_top_level(meant) {
            return ignored.removed(format!("remove it, since <{meant}> on line {line} is what counts"));
        }
        match self.written_as(meant, ignored.element) {
            Ok((words, markup)) => {
                let is_as_it_was = markup == ignored.element.span.text();
                let remedy = if is_as_it_was {
                    format!("move it {PLACE}")
                } else {
                    format!("write {words}, and move it {PLACE}")
                };
                let added = self.spans.file.iter().map(|file| Markup(file).appended(&markup));
                (remedy, added.chain([ignored.element.markup().removed()]).collect())
            }
            Err(remedy) => (format!("write <{meant}> {PLACE}, and for its value {remedy}"), Vec::new()),
        }
    }

    fn line_at_top_level(&self, element: &str) -> Option<usize> {
        let element = if element == "fairSharePreemptionTimeout" { FAIR_TIMEOUT } else { present_name(element) };
        self.spans.top_level.get(element)?.line()
    }

    /// The element as `meant`, for a remedy and as markup, or else what its value needs.
    fn written_as(&self, meant: &str, element: &Element<'_>) -> Result<(String, String), String> {
        if !is_holder(meant) {
            let value = rewrites::accepted(meant, element.first_text(), self.settings)?;
            if value != element.first_text() {
                return Ok((shown(meant, &value), tagged(meant, &value)));
            }
        }
        Ok((format!("<{meant}>"), element.markup().named(meant)))
    }
}

fn child_named<'e, 'a>(holder: &'e Element<'a>, name: &str) -> Option<&'e Element<'a>> {
    holder.children.iter().rfind(|child| present_name(child.name) == present_name(name))
}

/// The element with this value, cut to a length that suits a remedy.
fn shown(name: &str, value: &str) -> String {
    tagged(name, &value[..value.floor_char_boundary(200)])
}
