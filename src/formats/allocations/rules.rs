//! `<queuePlacementPolicy>` and its rules.

use super::ignored::Within;
use super::reader::Reader;
use crate::config::{PlacementRule, RuleKind, names};
use crate::formats::finding::{Code, Finding, nearest, quoted};
use crate::formats::java;
use crate::formats::xml::Element;

const NESTED: &str = "nestedUserQueue";
const RULES: [&str; 7] =
    ["specified", "user", "primaryGroup", "secondaryGroupExistingQueue", NESTED, "default", "reject"];

impl Reader<'_> {
    pub(super) fn placement(&mut self, policy: &Element<'_>) {
        self.note_strays(policy, &[]);
        let elements = self.rules_in(policy);
        if policy.children.is_empty() && policy.text.is_empty() {
            let finding =
                Finding::new(Code::EmptyValue, "<queuePlacementPolicy> is empty", "give it rules, or remove it");
            return self.note(policy, finding.read_as("it is left out"));
        } else if elements.is_empty() {
            let message =
                "there is no rule here, so a ResourceManager that starts with this file rejects every submission";
            self.allocations.placement = vec![PlacementRule::new(RuleKind::Reject)];
            return self
                .note(policy, Finding::new(Code::NoRules, message, "add rules, or remove <queuePlacementPolicy>"));
        }
        let rules: Vec<Option<PlacementRule>> = elements.iter().map(|element| self.rule_with_parent(element)).collect();
        let Some(rules) = rules.into_iter().collect::<Option<Vec<PlacementRule>>>() else { return };
        if let Some(terminal) = rules.iter().position(PlacementRule::is_terminal).filter(|at| at + 1 < rules.len()) {
            let name = elements[terminal].attribute("name").unwrap_or_default();
            let message = format!(
                "this rule can never be reached, since Hadoop takes rule {} ({name}) to settle every submission",
                terminal + 1
            );
            let finding = Finding::new(
                Code::UnreachableRule,
                message,
                "remove the rules from here on, or give that one create=\"false\"",
            );
            self.note(elements[terminal + 1], finding.read_as("the rules are tried in order"));
        } else if let Some(last) = elements.last().filter(|_| !rules.last().is_some_and(PlacementRule::is_terminal)) {
            let finding = Finding::new(
                Code::NoFinalRule,
                "a submission can get past this last rule with no queue",
                "end with <rule name=\"default\"/> or <rule name=\"reject\"/>",
            );
            self.note(last, finding.read_as("such a submission is rejected"));
        }
        self.allocations.placement = rules;
        self.spans.rules = elements.iter().map(|element| element.span.clone()).collect();
    }

    fn rules_in<'e, 'a>(&mut self, holder: &'e Element<'a>) -> Vec<&'e Element<'a>> {
        let (rules, others): (Vec<_>, Vec<_>) =
            holder.children.iter().partition(|child| child.name.eq_ignore_ascii_case("rule"));
        others.into_iter().for_each(|other| self.note_ignored(other, Within::Placement));
        rules
    }

    fn rule_with_parent(&mut self, element: &Element<'_>) -> Option<PlacementRule> {
        let rule = self.rule(element)?;
        let name = element.attribute("name").unwrap_or_default();
        let nested = self.rules_in(element);
        let Some((inner, overridden)) = nested.split_last() else {
            if name == NESTED {
                return self.bad_rule(
                    element,
                    format!("{NESTED} has no rule inside it"),
                    "nest the rule that names the parent queue",
                );
            }
            return Some(rule);
        };
        if let Some(earlier) = overridden.last() {
            self.note_repeat(inner, &earlier.span);
        }
        if let Some(deeper) = inner.children.first() {
            self.note(
                deeper,
                Finding::new(
                    Code::MisplacedElement,
                    "Hadoop ignores what is inside a nested rule",
                    "nest rules one level deep",
                ),
            );
        }
        let parent = self.rule(inner)?;
        let inner_name = inner.attribute("name").unwrap_or_default();
        if matches!(rule.kind, RuleKind::Specified | RuleKind::Default(_) | RuleKind::Reject) {
            return self.bad_rule(
                inner,
                format!("the rule {name} takes no rule inside it"),
                "nest rules only in user and group rules",
            );
        } else if inner_name == NESTED || parent.kind == RuleKind::Reject || parent.kind == rule.kind {
            return self.bad_rule(
                inner,
                format!("the rule {inner_name} cannot name the parent queue for {name}"),
                "nest a rule of another kind",
            );
        }
        Some(rule.under(parent))
    }

    fn rule(&mut self, element: &Element<'_>) -> Option<PlacementRule> {
        let name = element.attribute("name").unwrap_or_default();
        self.note_strays(element, if name == "default" { &["name", "create", "queue"] } else { &["name", "create"] });
        let kind = match name {
            "specified" => RuleKind::Specified,
            "user" | NESTED => RuleKind::User,
            "primaryGroup" => RuleKind::PrimaryGroup,
            "secondaryGroupExistingQueue" => RuleKind::SecondaryGroupExistingQueue,
            "default" => RuleKind::Default(self.default_queue(element)),
            "reject" => RuleKind::Reject,
            _ => {
                let fix = nearest(name, RULES)
                    .map_or(format!("use one of {}", RULES.join(", ")), |likely| format!("write {likely}"));
                return self.bad_rule(element, format!("there is no placement rule {}", quoted(name)), &fix);
            }
        };
        let create = element.attribute("create").filter(|text| !text.is_empty()).is_none_or(|text| {
            java::boolean(text).unwrap_or_else(|| {
                let message = format!("create is {}, which Hadoop takes as false", quoted(text));
                self.note(element, Finding::new(Code::SurprisingValue, message, "write true or false"));
                false
            })
        });
        Some(PlacementRule::new(kind).create(create))
    }

    fn default_queue(&mut self, element: &Element<'_>) -> String {
        let given = element.attribute("queue").unwrap_or_default();
        let is_usable = given.trim().trim_matches('.') == given;
        if !is_usable {
            let message =
                format!("the queue {} starts or ends with a space or dot, so Hadoop uses root.default", quoted(given));
            self.note(element, Finding::new(Code::SurprisingValue, message, "remove that character"));
        }
        names::qualified(if is_usable && !given.is_empty() { given } else { "default" })
    }

    fn bad_rule(&mut self, element: &Element<'_>, message: String, fix: &str) -> Option<PlacementRule> {
        self.note(element, Finding::new(Code::BadRule, message, fix));
        None
    }
}
