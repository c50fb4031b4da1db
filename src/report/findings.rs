//! Findings for the terminal, with the repeats of each as one.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::IndexMap;

use super::text::printable;
use super::units::count;
use crate::formats::{Diagnostic, Finding, Severity};
use crate::scenario::Diagnostics;

const MOST_PLACES: usize = 8;

/// The findings in groups of repeats, in the order of the first of each. Repeats are in one file, and differ only in
/// their figures and in what they quote.
pub(super) fn repeats<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for finding in findings {
        let key = (finding.code(), finding.file(), wording(finding.message()), wording(finding.remedy()));
        groups.entry(key).or_default().push(finding);
    }
    groups.into_values().collect()
}

/// The text without its figures, its plurals, and what is quoted in it.
fn wording(text: &str) -> String {
    let unescaped = text.replace("\\\\", "").replace("\\\"", "");
    let outside_quotes = unescaped.split('"').step_by(2).flat_map(str::split_whitespace);
    let words = outside_quotes.map(|word| word.replace(|each: char| each.is_ascii_digit() || ".,s".contains(each), ""));
    words.collect()
}

/// The first of a group of repeats, with its line of the file, and where the others are.
pub(super) fn underlined(group: &[&Finding]) -> String {
    let [finding, others @ ..] = group else { return String::new() };
    let level = match finding.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(printable(finding.message())).id(finding.code()));
    if let Some(span) = &finding.span {
        let [before, marked, after] = span.excerpt().map(|part| printable(&part.replace('\t', " ")));
        let underline = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        let snippet = Snippet::source([before, marked, after].concat()).line_start(span.line().unwrap_or(1));
        group = group.element(snippet.path(printable(span.file())).annotation(underline));
    }
    let reading =
        finding.reading().map(|reading| Level::NOTE.message(format!("other commands warn and go on: {reading}")));
    let fix = Level::HELP.with_name("fix").message(printable(finding.remedy()));
    let also = like_it(others)
        .map(|others| Level::NOTE.with_name("also").message(printable(&format!("{others}; --json has each"))));
    Renderer::plain().term_width(240).render(&[group.elements(reading).element(fix).elements(also)])
}

/// The warnings, with those that repeat an earlier finding told as part of it.
pub(crate) fn grouped_warnings(diagnostics: &Diagnostics) -> Vec<Diagnostic> {
    let warnings = diagnostics.with_findings().filter(|(each, _)| each.severity == Severity::Warning);
    let groups = repeats(warnings.clone().filter_map(|(_, finding)| finding));
    let mut groups = groups.iter().peekable();
    let first_of_group = |(warning, finding): (&Diagnostic, Option<&Finding>)| {
        let Some(finding) = finding else { return Some(warning.clone()) };
        let repeats = like_it(&groups.next_if(|group| std::ptr::eq(group[0], finding))?[1..]);
        Some(Diagnostic { repeats, ..warning.clone() })
    };
    warnings.filter_map(first_of_group).collect()
}

/// Such as `2 more like it: root.b (line 9), line 12`.
fn like_it(others: &[&Finding]) -> Option<String> {
    let place = |finding: &&Finding| {
        let queue = finding.queue().map(|queue| &queue[..queue.floor_char_boundary(80)]);
        match (queue, finding.line()) {
            (Some(queue), Some(line)) => Some(format!("{queue} (line {line})")),
            (queue, line) => queue.map(str::to_owned).or(line.map(|line| format!("line {line}"))),
        }
    };
    let mut places: Vec<String> = others.iter().filter_map(place).collect();
    places.dedup();
    if places.len() > MOST_PLACES {
        places.splice(MOST_PLACES.., ["...".to_owned()]);
    }
    let places = if places.is_empty() { String::new() } else { format!(": {}", places.join(", ")) };
    (!others.is_empty()).then(|| format!("{} more like it{places}", count(others.len())))
}
