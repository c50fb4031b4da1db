//! The walk over an allocation file, which notes every fault and goes on.

use std::sync::Arc;

use super::elements::present_name;
use super::rewrites::{Rewrite, rewrite};
use super::spans::Spans;
use super::values::{Fault, Value, too_new};
use crate::config::{Allocations, Change, Settings};
use crate::formats::finding::{Code, Finding, Findings, nearest, quoted};
use crate::formats::site::CAPACITY_QUEUES;
use crate::formats::xml::markup::Markup;
use crate::formats::xml::{self, Element};
use crate::formats::{InputError, Replacement, Source, java};

pub(super) struct Reader<'a> {
    pub(super) settings: &'a Settings,
    pub(super) allocations: Allocations,
    pub(super) findings: Findings,
    pub(super) spans: Spans,
    /// The weight of the queues so far, roughly in bytes.
    pub(super) queue_bytes: usize,
    /// The full name of the queue that is being read.
    pub(super) queue: Option<Arc<str>>,
    /// The name of the user that is being read, in quotes.
    pub(super) user: String,
}

impl<'a> Reader<'a> {
    pub(super) fn run(source: &Source, settings: &'a Settings) -> Result<Self, InputError> {
        let mut reader = Self {
            settings,
            allocations: Allocations::default(),
            findings: Findings::default(),
            spans: Spans::default(),
            queue_bytes: 0,
            queue: None,
            user: String::new(),
        };
        let parsed = xml::parse(source)?;
        if let Some(span) = parsed.late_declaration {
            let message = "the XML declaration is not at the very start";
            let mut replacements = vec![Markup(&span).removed()];
            let remedy = if source.text().starts_with("<?xml ") {
                "remove it, as there is one there"
            } else {
                replacements.push(Replacement::new(span.to(0..0), format!("{}\n", span.text())));
                "move it there, ahead of all comments and blank lines"
            };
            let finding = Finding::new(Code::LateDeclaration, message, remedy).by(replacements);
            reader.findings.add(finding.at(span).read_as("it is skipped"));
        }
        if let Some(span) = parsed.doctype.filter(|_| reader.has(Change::NoDoctype)) {
            let finding = Finding::new(Code::Doctype, "an allocation file may not have a DOCTYPE", "remove it");
            reader.findings.add(finding.by([Markup(&span).removed()]).at(span).read_as("it is skipped"));
        }
        match parsed.root {
            Ok(root) if root.name == "allocations" => reader.top_level(&root)?,
            Ok(root) => reader.note(&root, wrong_root(&root)),
            Err(finding) => reader.findings.add(finding),
        }
        Ok(reader)
    }

    pub(super) fn has(&self, change: Change) -> bool {
        self.settings.release.has(change)
    }

    /// Whether the release is too old to read the element. Notes it if so.
    pub(super) fn is_too_new(&mut self, element: &Element<'_>) -> bool {
        let finding = too_new(element.name, self.settings);
        finding.map(|finding| self.note(element, finding.by([element.markup().removed()]))).is_some()
    }

    pub(super) fn note(&mut self, element: &Element<'_>, finding: Finding) {
        self.findings.add(self.about(element, finding).at(element.span.clone()));
    }

    /// Says which element a finding is about, in a way that no other layout changes.
    pub(super) fn about(&self, element: &Element<'_>, finding: Finding) -> Finding {
        let (name, detail) = (quoted(present_name(element.name)), finding.subject.as_deref().unwrap_or_default());
        let own_name = quoted(element.attribute("name").unwrap_or_default().trim());
        let subject = format!("{} {name} {own_name} {detail}", self.user);
        self.queue.iter().fold(finding.about(subject), |finding, queue| finding.in_queue(Arc::clone(queue)))
    }

    /// Whether the element starts with text, without which Hadoop fails. Notes it if not.
    pub(super) fn has_text(&mut self, element: &Element<'_>) -> bool {
        let name = element.name;
        if !element.first_text().is_empty() {
            return true;
        }
        let finding = if !element.children.is_empty() || !element.text.is_empty() {
            Finding::new(
                Code::BadValue,
                format!("<{name}> holds markup in place of a value"),
                "write the value as plain text",
            )
        } else if name.starts_with("acl") {
            Finding::new(Code::EmptyValue, format!("<{name}> is empty"), "write one space for nobody")
                .by([element.markup().with_text(" ")])
                .read_as("it means nobody")
        } else {
            Finding::new(Code::EmptyValue, format!("<{name}> is empty"), "remove it, or give it a value")
                .by([element.markup().removed()])
                .read_as("it is left out")
        };
        self.note(element, finding);
        false
    }

    /// Hands the element's value to `apply`, and notes what comes of it. Fails only past a limit.
    pub(super) fn value(
        &mut self,
        element: &Element<'_>,
        apply: impl FnOnce(&mut Value<'_>, &mut Allocations) -> Result<(), Fault>,
    ) -> Result<(), InputError> {
        if !self.has_text(element) {
            return Ok(());
        }
        if !element.children.is_empty() || !java::trim(&element.text[element.first_text().len()..]).is_empty() {
            let message = format!("Hadoop reads only the first run of text in <{}>", element.name);
            self.note(element, Finding::new(Code::SurprisingValue, message, "write the value alone, as plain text"));
        }
        let mut value = Value::new(element.name, element.first_text(), self.settings);
        match apply(&mut value, &mut self.allocations) {
            Ok(()) => value.remark.into_iter().for_each(|remark| self.note_value(element, remark)),
            Err(Fault::Refused(finding)) => self.note_value(element, *finding),
            Err(Fault::PastLimit(cause)) => return Err(element.span.error(cause, "give a finite number")),
        }
        Ok(())
    }

    fn note_value(&mut self, element: &Element<'_>, mut finding: Finding) {
        let is_worth_mending = !self.findings.is_cut() && element.text == element.first_text();
        if finding.code == Code::CustomPolicy {
            finding = finding.by([element.markup().removed()]);
        } else if let Some(Rewrite { text, reason }) =
            is_worth_mending.then(|| rewrite(element.name, &element.text, self.settings)).flatten()
        {
            finding = finding.remedied(format!("write {text:?}{reason}")).by([element.markup().with_text(&text)]);
        }
        self.note(element, finding);
    }
}

fn wrong_root(root: &Element<'_>) -> Finding {
    let mut fields = root.children.iter().flat_map(|property| &property.children);
    if fields.any(|field| field.name == "name" && java::trim(&field.text).starts_with(CAPACITY_QUEUES)) {
        let message = "this file configures the Capacity Scheduler, which is not modelled";
        return Finding::new(Code::WrongRoot, message, "give a fair-scheduler.xml, whose root is <allocations>");
    }
    let message = format!("the root element is {}, not \"allocations\"", quoted(root.name));
    let (remedy, renamed) = match root.name {
        "configuration" => ("this looks like a site file: give it as --site", None),
        name if nearest(name, ["allocations"]).is_some() => {
            ("write <allocations>", Some(root.markup().replaced(root.markup().named("allocations"))))
        }
        _ => ("put the queues inside <allocations>", None),
    };
    Finding::new(Code::WrongRoot, message, remedy).by(renamed)
}
