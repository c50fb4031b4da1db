//! The state that `explain` looks at, wherever it comes from.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::experiment::Advice;
use crate::explain::{Explanation, HolderIndex, Observed};
use crate::formats::InputError;
use crate::formats::snapshot::Diagnosis;
use crate::model::{AppId, Error};
use crate::report::html::moment::Known;
use crate::report::units::counted;
use crate::report::{advice, tried, waits};
use crate::scheduler::FairScheduler;

/// Each try runs a few copies of the scheduler, so the number tried times the number live is bounded too.
const MOST_TRIED: usize = 30;
const MOST_COPIED: usize = 100_000;

/// A scheduler at one moment.
pub(super) struct Moment {
    pub(super) scheduler: FairScheduler,
    /// A sentence that says which moment it is, and why that one.
    pub(super) description: String,
    /// The application that `--app` names.
    pub(super) subject: Option<Subject>,
    /// The applications for a page: that one, or else all that are live.
    pub(super) listed: Vec<Known>,
    pub(super) notes: Vec<String>,
    pub(super) observed: Observed,
    /// What a real ResourceManager blames for each master that waits, by application id.
    pub(super) diagnoses: BTreeMap<String, Diagnosis>,
    /// What was tried in whole simulations. There is none on a real cluster, or if the budget allows none.
    pub(super) advice: Option<Vec<Advice>>,
    pub(super) is_simulated: bool,
}

/// An application of which Hadoop's diagnostics say something that we do not find.
#[derive(Serialize)]
pub(super) struct Disagreement {
    app: String,
    hadoop: &'static str,
    ours: &'static str,
    pub(super) message: String,
}

impl Moment {
    /// The application that `--app` names, or else those that wait for something, oldest first.
    pub(super) fn explanations(&self) -> Result<Vec<Explanation>, Error> {
        Ok(self.explained()?.into_iter().map(|(_, explanation)| explanation).collect())
    }

    fn explained(&self) -> Result<Vec<(AppId, Explanation)>, Error> {
        let mut explainer = self.scheduler.explainer();
        let mut explain = |app| Ok((app, explainer.explain_observed(app, &self.observed)?));
        if let Some(subject) = &self.subject {
            return subject.app.iter().map(|&app| explain(app)).collect();
        }
        let mut apps: Vec<_> = self.scheduler.apps().collect();
        apps.sort_by_key(|app| (app.start_time(), app.number()));
        let mut explanations = apps.iter().map(|app| explain(app.id())).collect::<Result<Vec<_>, Error>>()?;
        explanations.retain(|(_, explanation)| explanation.main_reason().is_some());
        Ok(explanations)
    }

    /// Tries changes for the application that `--app` names, or else for the first few of each cause.
    pub(super) fn try_changes(&mut self) -> Result<(), Error> {
        let (apps, explanations): (Vec<AppId>, Vec<Explanation>) = self.explained()?.into_iter().unzip();
        let chosen: Vec<AppId> = waits::by_prominence(&explanations).into_iter().map(|place| apps[place]).collect();
        let most = (MOST_COPIED / self.scheduler.apps().count().max(1)).clamp(1, MOST_TRIED);
        if chosen.len() > most {
            let some = counted(most, "application");
            self.notes.push(format!("changes were tried for {some} and are offered to no other; --app tries any"));
        }
        self.observed.try_changes(&self.scheduler, &chosen[..chosen.len().min(most)])
    }

    pub(super) fn advice_in_words(&self) -> Vec<String> {
        let sentences = |each: &Advice| {
            let label = if each.edits.is_empty() { "" } else { "Tried, from the start of the run. " };
            Some(format!("{label}{}", advice::sentences(each)?))
        };
        self.advice.iter().flatten().filter_map(sentences).collect()
    }

    /// What was not tried.
    pub(super) fn caveat(&self, explanations: &[Explanation]) -> Option<&'static str> {
        let is_untried =
            self.is_simulated && self.advice.is_none() && explanations.iter().any(|app| app.main_reason().is_some());
        tried::caveat(explanations).or(is_untried.then_some(advice::NOT_TRIED))
    }

    pub(super) fn holders(&self) -> HolderIndex<'_> {
        HolderIndex::new(&self.scheduler, &self.observed)
    }

    pub(super) fn disagreement(&self, explanation: &Explanation) -> Option<Disagreement> {
        let (app, reasons) = (&explanation.name, explanation.main_reasons());
        let (hadoop, ours) = (self.diagnoses.get(app)?, reasons.first()?.cause());
        let message = format!(
            "For {app}, Hadoop's diagnostics disagree: they say that {}, and we find that {}",
            hadoop.label(),
            ours.label()
        );
        let disagreement = Disagreement { app: app.clone(), hadoop: hadoop.code(), ours: ours.code(), message };
        (!hadoop.agrees_with(reasons)).then_some(disagreement)
    }
}

pub(super) struct Subject {
    /// A job's name, or an application's id.
    pub(super) name: String,
    /// The simulator's word for it, or Hadoop's.
    pub(super) state: String,
    /// Its handle, or why the scheduler does not have it.
    pub(super) app: Result<AppId, String>,
    /// What a real ResourceManager said of it.
    pub(super) diagnostics: Option<String>,
}

/// The refusal of an `--app` that names nothing, with some names that would do.
pub(super) fn unknown_app<'a>(wanted: &str, place: &str, known: impl Iterator<Item = &'a str>) -> InputError {
    let examples: Vec<String> = known.take(3).map(|name| format!("{name:?}")).collect();
    let hint = if examples.is_empty() {
        "it has none".to_owned()
    } else {
        format!("give one such as {}", examples.join(", "))
    };
    InputError::new("--app", format_args!("{place} has no {wanted:?}"), hint)
}
