//! What came of trying changes on a saved cluster, in words.

use super::units::{count, counted};
use crate::explain::{Change, Explanation, Grants, TriedChanges};

/// What no try on a saved cluster shows.
const NOT_TRIED: &str = "Not tried: in the rebuilt state nothing ends, arrives or is preempted, and no master \
    asks for more. So it does not show how long tasks then wait, or what a change costs others later.";

/// What the tries leave out, if there were any.
pub(crate) fn caveat(explanations: &[Explanation]) -> Option<&'static str> {
    explanations.iter().any(|explanation| explanation.tried.is_some()).then_some(NOT_TRIED)
}

/// Empty if nothing was tried for this application.
pub(crate) fn sentences(explanation: &Explanation) -> Vec<String> {
    let Some(TriedChanges { changes, in_vain, wanted, before, after, then, untried }) = &explanation.tried else {
        return Vec::new();
    };
    let gets = |grants: &Grants| {
        let within = format!("within {} of each node", counted(grants.heartbeats, "heartbeat"));
        match grants.containers {
            0 => "it gets nothing".to_owned(),
            _ if explanation.awaits_master => format!("its master starts {within}"),
            all if all == *wanted => format!("it gets the {} that it asks for {within}", counted(all, "container")),
            some => format!("it gets {} of {} {within}", count(some), counted(wanted, "container")),
        }
    };
    let mut sentences = vec![match (&changes[..], &in_vain[..]) {
        ([], []) if before.containers > 0 => format!("Tried on the rebuilt state: with no change, {}.", gets(before)),
        ([], []) => "No change to a limit would help it now: on the rebuilt state it gets nothing.".to_owned(),
        ([], _) => {
            format!("No change helped on the rebuilt state. It was tried to {}, and {}.", listed(in_vain), gets(after))
        }
        _ => {
            let (changes, with, without) = (listed(changes), gets(after), gets(before));
            let beside = match (after.for_others, before.for_others) {
                (0, 0) => String::new(),
                (_, earlier) => format!(
                    " Others get {} meanwhile, and {} with no change.",
                    counted(after.for_others, "container"),
                    count(earlier)
                ),
            };
            format!("Tried on the rebuilt state: {changes}. Then {with}; with no change {without}.{beside}")
        }
    }];
    let is_news = !changes.is_empty() || !in_vain.is_empty() || before.containers + before.for_others > 0;
    sentences.extend(then.iter().filter(|_| is_news).map(|reason| format!("After that, {reason}.")));
    if !untried.is_empty() {
        let remedies = untried.join(", and ");
        sentences.push(format!("Preemption could not be tried, as no reply lists containers. For that, {remedies}."));
    }
    sentences
}

fn listed(changes: &[Change]) -> String {
    changes.iter().map(Change::to_string).collect::<Vec<_>>().join(", and ")
}
