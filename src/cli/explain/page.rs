//! `explain --out`: the attempt views of a moment, with saved listings of logs.

use std::collections::BTreeMap;
use std::path::Path;

use super::moment::Moment;
use crate::cli::outcome::{Failure, say};
use crate::explain::Explanation;
use crate::formats::Source;
use crate::formats::rest::{ContainerLogs, read_container_logs};
use crate::report::html::moment::{self, Known};
use crate::report::output::OutputDir;
use crate::report::units::counted;

/// A page whose inputs and folder have been tried, so that a long run does not end in a refusal.
pub(super) struct Page {
    output: OutputDir,
    logs: Vec<ContainerLogs>,
}

impl Page {
    pub(super) fn prepare(directory: &Path, logs: Option<&Path>) -> Result<Self, Failure> {
        let logs = logs.map(|file| read_container_logs(&Source::read(file)?)).transpose()?;
        Ok(Self { output: OutputDir::create(directory)?, logs: logs.unwrap_or_default() })
    }

    pub(super) fn write(mut self, moment: &Moment, explanations: &[Explanation]) -> Result<(), Failure> {
        let mut apps = moment.listed.clone();
        let mut indexes: BTreeMap<String, usize> = apps.iter().map(|app| app.name.clone()).zip(0..).collect();
        for explanation in explanations {
            if let Some((disagreement, &index)) = moment.disagreement(explanation).zip(indexes.get(&explanation.name)) {
                apps[index].remarks.push(format!("{}.", disagreement.message));
            }
        }
        for logs in self.logs {
            let index = *indexes.entry(logs.application_id()).or_insert_with_key(|name| {
                let [queue, user, state] = ["-", "-", "only logs"].map(String::from);
                apps.push(Known { name: name.clone(), queue, user, state, ..Known::default() });
                apps.len() - 1
            });
            apps[index].logs.push(logs);
        }
        if let others @ [first, ..] = &apps[moment.listed.len()..] {
            let others = counted(others.len(), "other application");
            say(
                "note",
                format_args!("--logs: the page has separate entries for the logs of {others} (first {:?})", first.name),
            );
        }
        let advice = moment.advice_in_words();
        // The page of one application opens at its attempt view.
        if let (Some(app), Some(_)) = (apps.first_mut(), &moment.subject) {
            app.remarks.extend(advice.clone());
        }
        let Moment { scheduler, observed, description, notes, .. } = moment;
        let notes: Vec<String> =
            moment.caveat(explanations).map(str::to_owned).into_iter().chain(notes.clone()).collect();
        self.output
            .stage("report.html", |out| moment::write(out, scheduler, observed, description, &advice, &apps, &notes))?;
        Ok(self.output.commit()?)
    }
}
