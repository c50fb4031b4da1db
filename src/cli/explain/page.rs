//! The page of `explain`: the attempt views of a moment, with saved listings of logs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::moment::Moment;
use crate::cli::context::Context;
use crate::explain::Explanation;
use crate::formats::rest::ContainerLogs;
use crate::report::html::moment::{self, Known};
use crate::report::units::counted;

/// Those that the page lists.
pub(super) fn apps(
    moment: &Moment,
    explanations: &[Explanation],
    logs: Vec<ContainerLogs>,
    context: Context<'_>,
) -> Vec<Known> {
    let mut apps = moment.listed.clone();
    let mut indexes: BTreeMap<String, usize> = apps.iter().map(|app| app.name.clone()).zip(0..).collect();
    for explanation in explanations {
        if let Some((disagreement, &index)) = moment.disagreement(explanation).zip(indexes.get(&explanation.name)) {
            apps[index].remarks.push(format!("{}.", disagreement.message));
        }
    }
    for logs in logs {
        let index = *indexes.entry(logs.application_id()).or_insert_with_key(|name| {
            let [queue, user, state] = ["-", "-", "only logs"].map(String::from);
            apps.push(Known { name: name.clone(), queue, user, state, ..Known::default() });
            apps.len() - 1
        });
        apps[index].logs.push(logs);
    }
    if let others @ [first, ..] = &apps[moment.listed.len()..] {
        let (others, first) = (counted(others.len(), "other application"), &first.name);
        context.note(&[format!("--logs: the page has separate entries for the logs of {others} (first {first:?})")]);
    }
    // The page of one application opens at its attempt view.
    if let (Some(app), Some(_)) = (apps.first_mut(), &moment.subject) {
        app.remarks.extend(moment.advice_in_words());
    }
    apps
}

pub(super) fn write(
    out: &mut dyn Write,
    moment: &Moment,
    explanations: &[Explanation],
    apps: &[Known],
) -> io::Result<()> {
    let Moment { scheduler, observed, description, notes, .. } = moment;
    let notes: Vec<String> = moment.caveat(explanations).map(str::to_owned).into_iter().chain(notes.clone()).collect();
    moment::write(out, scheduler, observed, description, &moment.advice_in_words(), apps, &notes)
}
