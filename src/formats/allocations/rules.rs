//! `<queuePlacementPolicy>` and its rules.

use super::elements::Within;
use super::reader::Reader;
use crate::config::{Change, PlacementRule, RuleKind, names};
use crate::formats::finding::{Code, Finding, meant_switch, nearest, quoted};
use crate::formats::java;
use crate::formats::xml::Element;

const NESTED: &str = "nestedUserQueue";
pub(super) const RULES: [&str; 7] =
    ["specified", "user", "primaryGroup", "secondaryGroupExistingQueue", NESTED, "default", "reject"];

impl Reader<'_> {
    pub(super) fn placement(&mut self, policy: &Element<'_>) {
        self.note_strays(policy, &[]);
        let (release, is_older) = (self.settings.release, !self.has(Change::PlacementManager));
        let elements = if is_older { policy.children.iter().collect() } else { self.rules_in(policy) };
        if policy.children.is_empty() && (policy.text.is_empty() || is_older) {
            let finding =
                Finding::new(Code::EmptyValue, "<queuePlacementPolicy> is empty", "remove it, or give it rules");
            return self.note(policy, finding.by([policy.markup().removed()]).read_as("it is left out"));
        } else if elements.is_empty() {
            let message = "there is no rule here, so a ResourceManager that starts with this file places as if it had no \
                           policy, and one that reloads it keeps its old rules";
            let finding = match policy.children.is_empty() {
                true => {
                    Finding::new(Code::NoRules, message, "remove it, or give it rules").by([policy.markup().removed()])
                }
                false => Finding::new(Code::NoRules, message, "write each rule as <rule name=\"...\"/>"),
            };
            return self.note(policy, finding);
        }
        let read = if is_older { Self::older_rule } else { Self::rule_with_parent };
        let rules: Vec<Option<PlacementRule>> = elements.iter().map(|element| read(self, element)).collect();
        let Some(rules) = rules.into_iter().collect::<Option<Vec<PlacementRule>>>() else { return };
        let is_terminal = |rule: &PlacementRule| rule.is_terminal(release);
        if let Some(terminal) = rules.iter().position(is_terminal).filter(|at| at + 1 < rules.len()) {
            let finding = self.unreachable(terminal, &rules[terminal], &elements);
            self.note(elements[terminal + 1], finding.read_as("the rules are tried in order"));
        } else if let Some(last) = elements.last().filter(|_| !rules.last().is_some_and(is_terminal)) {
            let finding = Finding::new(
                Code::NoFinalRule,
                "a submission can get past this last rule with no queue",
                "end with <rule name=\"reject\"/>, or with <rule name=\"default\"/> to send it to root.default",
            );
            self.note(
                last,
                finding
                    .by([last.markup().followed_by("<rule name=\"reject\"/>")])
                    .read_as("such a submission is rejected"),
            );
        }
        self.allocations.placement = rules;
        self.spans.rules = elements.iter().map(|element| element.span.clone()).collect();
    }

    /// The rules after a terminal one can go, unless it does pass submissions on, as it does when its parent is a leaf.
    fn unreachable(&self, terminal: usize, rule: &PlacementRule, elements: &[&Element<'_>]) -> Finding {
        let (number, name) = (terminal + 1, elements[terminal].attribute("name").unwrap_or_default());
        let message = format!(
            "this rule can never be reached, since Hadoop takes rule {number} ({name}) to settle every submission"
        );
        let older = if name == NESTED { "; up to --hadoop 3.2 this loads" } else { "" };
        let finding = |remedy: String| Finding::new(Code::UnreachableRule, message, remedy + older);
        let is_leaf = |name: &str| match self.allocations.queues.get(name) {
            Some(queue) => name != names::ROOT && !queue.is_parent,
            None => name == names::DEFAULT && !self.has(Change::NoDefaultQueue),
        };
        let declared = self.allocations.queues.keys().map(String::as_str);
        let mut under_root = declared.chain([names::DEFAULT]).filter(|name| names::parent(name) == Some(names::ROOT));
        let inner = elements[terminal].children.iter().rfind(|child| child.name.eq_ignore_ascii_case("rule"));
        let misspells_create = |rule: &Element<'_>| {
            rule.attributes.iter().any(|(name, _)| name != "create" && nearest(name, ["create"]).is_some())
        };
        match rule.parent.as_ref().map(|parent| &parent.kind) {
            _ if misspells_create(elements[terminal]) || inner.is_some_and(misspells_create) => {
                finding(format!("mend the spelling of create in rule {number}"))
            }
            Some(RuleKind::Default(queue)) if is_leaf(queue) => {
                finding(format!("give the rule inside rule {number} create=\"false\""))
                    .by(inner.map(|inner| inner.markup().with_attribute("create", "false")))
            }
            Some(RuleKind::User | RuleKind::PrimaryGroup) if under_root.any(is_leaf) => finding(format!(
                "remove the rules from here on, which rejects those whose parent queue would be a leaf; or declare \
                 every parent queue, and give the rule inside rule {number} create=\"false\""
            )),
            _ => finding("remove the rules from here on, which no submission reaches".to_owned())
                .by(elements[number..].iter().map(|later| later.markup().removed())),
        }
    }

    fn rules_in<'e, 'a>(&mut self, holder: &'e Element<'a>) -> Vec<&'e Element<'a>> {
        let (rules, others): (Vec<_>, Vec<_>) =
            holder.children.iter().partition(|child| child.name.eq_ignore_ascii_case("rule"));
        others.into_iter().for_each(|other| self.note_ignored(other, holder, Within::Placement));
        rules
    }

    fn rule_with_parent(&mut self, element: &Element<'_>) -> Option<PlacementRule> {
        let rule = self.rule(element)?;
        let name = element.attribute("name").unwrap_or_default();
        let nested = self.rules_in(element);
        let Some((inner, overridden)) = nested.split_last() else {
            return if name == NESTED { self.nothing_nested(element) } else { Some(rule) };
        };
        overridden.iter().for_each(|earlier| self.note_repeat(inner, &earlier.span));
        if let Some(deeper) = inner.children.first() {
            let (message, remedy) = ("Hadoop ignores what is inside a nested rule", "remove all that is inside it");
            let removals = inner.children.iter().map(|child| child.markup().removed());
            self.note(deeper, Finding::new(Code::MisplacedElement, message, remedy).by(removals));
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

    /// Before 3.3 only `nestedUserQueue` looks inside itself, and it takes the first rule there, whatever that is.
    fn older_rule(&mut self, element: &Element<'_>) -> Option<PlacementRule> {
        let rule = self.rule(element)?;
        let nests = element.attribute("name") == Some(NESTED);
        let inner = element.children.iter().position(|child| nests && child.name == "rule");
        for (_, ignored) in element.children.iter().enumerate().filter(|&(at, _)| Some(at) != inner) {
            let message = format!("Hadoop {} reads only the first <rule> inside {NESTED}", self.settings.release);
            self.note(
                ignored,
                Finding::new(Code::IgnoredByRelease, message, "remove this, or check --hadoop")
                    .by([ignored.markup().removed()]),
            );
        }
        match inner {
            Some(at) => Some(rule.under(self.older_rule(&element.children[at])?)),
            None if nests => self.nothing_nested(element),
            None => Some(rule),
        }
    }

    fn nothing_nested(&mut self, element: &Element<'_>) -> Option<PlacementRule> {
        self.bad_rule(element, format!("{NESTED} has no rule inside it"), "nest the rule that names the parent queue")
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
                let likely = nearest(name, RULES);
                let fix = likely.map_or(format!("use one of {}", RULES.join(", ")), |likely| format!("write {likely}"));
                let finding = Finding::new(Code::BadRule, format!("there is no placement rule {}", quoted(name)), fix);
                self.note(element, finding.by(likely.map(|likely| element.markup().with_attribute("name", likely))));
                return None;
            }
        };
        let is_newer = self.has(Change::PlacementManager);
        let create = element.attribute("create").filter(|text| !text.is_empty() || !is_newer).is_none_or(|text| {
            java::boolean(text).unwrap_or_else(|| {
                let message = format!("create is {}, which Hadoop takes as false", quoted(text));
                let meant = meant_switch(text).unwrap_or("false");
                let finding = Finding::new(Code::SurprisingValue, message, format!("write create=\"{meant}\""));
                self.note(element, finding.about("create").by([element.markup().with_attribute("create", meant)]));
                false
            })
        });
        Some(PlacementRule::new(kind).create(create))
    }

    fn default_queue(&mut self, element: &Element<'_>) -> String {
        let given = element.attribute("queue").unwrap_or_default();
        let meant = given.trim_matches(|each: char| each.is_whitespace() || each == '.');
        let is_usable = meant == given;
        let is_replaced = !is_usable && self.has(Change::PlacementManager);
        if !is_usable {
            let outcome = if is_replaced { "uses root.default" } else { "rejects what this rule places" };
            let message =
                format!("the queue {} starts or ends with a space or dot, so Hadoop {outcome}", quoted(given));
            let finding = Finding::new(Code::SurprisingValue, message, format!("write queue={}", quoted(meant)));
            self.note(element, finding.about("queue").by([element.markup().with_attribute("queue", meant)]));
        }
        names::qualified(if is_replaced || given.is_empty() { "default" } else { given })
    }

    fn bad_rule(&mut self, element: &Element<'_>, message: String, fix: &str) -> Option<PlacementRule> {
        self.note(element, Finding::new(Code::BadRule, message, fix));
        None
    }
}
