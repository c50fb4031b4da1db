//! The applications that wait, by cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::text::printable;
use super::tried;
use super::units::{count, counted};
use crate::explain::{Cause, Explanation, HolderIndex, Reason};
use crate::formats::json_out;

/// How many applications of one cause the text names. The JSON names all.
pub(crate) const MOST_NAMED: usize = 8;

/// The applications with one main cause, set by one queue or user.
pub(super) struct Group<'a> {
    /// The first application, and its main reason.
    pub(super) first: &'a Explanation,
    pub(super) reason: &'a Reason,
    pub(super) apps: Vec<&'a str>,
    /// Where each stands among the explanations.
    pub(super) places: Vec<usize>,
}

impl Group<'_> {
    /// What follows the main reason and its remedy: the first application's further reasons, and what was tried.
    pub(super) fn further(&self) -> Vec<String> {
        let sentence = |reason: &Reason| match reason.remedy() {
            Some(remedy) => format!("Also, {reason} [{}]. To lift that, {remedy}.", reason.code()),
            None => format!("Also, {reason} [{}].", reason.code()),
        };
        further_reasons(self.first).map(sentence).chain(tried::sentences(self.first)).collect()
    }
}

/// The reasons after the main one that can be acted on, or that tell of harm, a deadlock or starvation.
pub(super) fn further_reasons(app: &Explanation) -> impl Iterator<Item = &Reason> {
    let is_telling = |reason: &&Reason| {
        reason.remedy().is_some()
            || matches!(reason.cause(), Cause::PreemptionFutile | Cause::MastersFill | Cause::MinimumsFill)
    };
    app.main_reasons().iter().skip(1).filter(is_telling)
}

/// The places of the applications that wait: the first of each cause, then the second, and so on.
pub(crate) fn by_prominence(waiting: &[Explanation]) -> Vec<usize> {
    let groups = by_cause(waiting);
    let mut ranked: Vec<(usize, usize)> =
        groups.iter().flat_map(|group| group.places.iter().copied().enumerate()).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, place)| place).collect()
}

/// Largest first.
pub(super) fn by_cause<'a>(waiting: impl IntoIterator<Item = &'a Explanation>) -> Vec<Group<'a>> {
    let mut groups: BTreeMap<(Cause, Option<&str>), Group<'_>> = BTreeMap::new();
    for (place, app) in waiting.into_iter().enumerate() {
        let Some(reason) = app.main_reason() else { continue };
        let key = (reason.cause(), reason.queue().or(reason.user()));
        let group = groups.entry(key).or_insert(Group { first: app, reason, apps: Vec::new(), places: Vec::new() });
        group.apps.push(&app.name);
        group.places.push(place);
    }
    let mut groups: Vec<Group<'_>> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.apps.len()));
    groups
}

pub(crate) fn write(out: &mut dyn Write, waiting: &[Explanation], holders: &mut HolderIndex<'_>) -> io::Result<()> {
    match waiting.len() {
        0 => return writeln!(out, "No application waits."),
        1 => writeln!(out, "1 application waits. --app gives all its reasons.")?,
        many => writeln!(out, "{} applications wait. --app gives all the reasons of one.", count(many))?,
    }
    for group @ Group { reason, apps, .. } in &by_cause(waiting) {
        let setter = reason.queue().or(reason.user()).map(|name| format!(" ({name})")).unwrap_or_default();
        let mut names = apps[..apps.len().min(MOST_NAMED)].join(", ");
        if apps.len() > MOST_NAMED {
            names += &format!(" and {} more", count(apps.len() - MOST_NAMED));
        }
        let heading = format!("{}{setter}, {}: {names}", reason.code(), counted(apps.len(), "application"));
        writeln!(out, "\n{}\n  {}", printable(&heading), printable(&format!("For {}, {reason}", apps[0])))?;
        if let Some(holders) = holders.of(reason) {
            writeln!(out, "  {}", printable(&holders.to_string()))?;
        }
        if let Some(remedy) = reason.remedy() {
            writeln!(out, "  To lift it, {}", printable(&remedy))?;
        }
        group.further().iter().try_for_each(|sentence| writeln!(out, "  {}", printable(sentence)))?;
    }
    Ok(())
}

/// `causes`, and the `requests` of all the applications, each with its `app`.
pub(crate) fn json(waiting: &[Explanation], holders: &mut HolderIndex<'_>) -> serde_json::Result<Value> {
    let cause = |Group { first, reason, apps, .. }| {
        Ok(
            json!({"code": reason.code(), "queue": reason.queue(), "user": reason.user(), "count": apps.len(), "apps": apps,
            "holders": holders.of(reason), "tried": json_out::to_value(&first.tried)?}),
        )
    };
    let requests = waiting.iter().flat_map(|app| {
        app.requests.iter().map(|request| {
            let mut request = json_out::to_value(request)?;
            request["app"] = json!(app.name);
            Ok(request)
        })
    });
    let requests = requests.collect::<serde_json::Result<Value>>()?;
    let causes = by_cause(waiting).into_iter().map(cause).collect::<serde_json::Result<Value>>()?;
    Ok(json!({"causes": causes, "requests": requests}))
}
