//! What a reader of a comparison should see first: who loses, and by how much.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::config::names;
use crate::experiment::{Candidate, Change, Kind, QueueChange, Verdict};
use crate::report::units::{count, counted};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Loses,
    /// Some figure is worse, and the queue as a whole neither gains nor loses.
    LosesInPart,
    /// It runs other jobs, so its times are not to be compared.
    Differs,
    Gains,
}

impl Group {
    pub(super) fn of(queue: &QueueChange) -> Option<Self> {
        match queue.verdict {
            Verdict::Loss => Some(Self::Loses),
            Verdict::Gain => Some(Self::Gains),
            _ if queue.has(Verdict::Loss) => Some(Self::LosesInPart),
            Verdict::Differs => Some(Self::Differs),
            _ => queue.has(Verdict::Gain).then_some(Self::Gains),
        }
    }

    /// The verdicts of the figures that a queue of this group shows, in order.
    pub(super) fn verdicts(self) -> [Verdict; 2] {
        match self {
            Self::Loses | Self::LosesInPart => [Verdict::Loss, Verdict::Gain],
            Self::Differs => [Verdict::Differs, Verdict::Gain],
            Self::Gains => [Verdict::Gain, Verdict::Loss],
        }
    }
}

/// Jobs weigh more than any time, and time more than wasted work.
fn weight(change: &Change) -> (bool, bool, u64) {
    let kind = change.figure.kind;
    (
        matches!(kind, Kind::Failures | Kind::Jobs),
        kind == Kind::Time,
        (change.difference.unwrap_or(0.0).abs() * 1e3) as u64,
    )
}

/// The figures of a queue that have this verdict, the weightiest first.
pub(super) fn figures(queue: &QueueChange, verdict: Verdict) -> Vec<&Change> {
    let mut changes: Vec<&Change> = queue.changes.iter().filter(|change| change.verdict == verdict).collect();
    changes.sort_by_key(|change| Reverse(weight(change)));
    changes
}

fn leading_figure(group: Group, queue: &QueueChange) -> Option<&Change> {
    figures(queue, group.verdicts()[0]).first().copied()
}

/// The queues that lose, worst first, and then those that gain. A parent that only repeats a queue beneath
/// it is left out.
pub(super) fn queues(candidate: &Candidate) -> Vec<(Group, &QueueChange)> {
    let mut queues = Vec::from_iter(candidate.queues.iter().filter_map(|queue| Some((Group::of(queue)?, queue))));
    let repeated: BTreeSet<(Group, &str)> = queues
        .iter()
        .flat_map(|&(group, queue)| names::ancestors(&queue.name).skip(1).map(move |parent| (group, parent)))
        .collect();
    queues.retain(|&(group, queue)| !repeated.contains(&(group, &*queue.name)));
    queues.sort_by_cached_key(|&(group, queue)| (group, Reverse(leading_figure(group, queue).map(weight))));
    queues
}

/// The files that Hadoop refuses come first, and then those under which a queue loses.
pub(super) fn worst_first(candidates: &[Candidate]) -> Vec<&Candidate> {
    let mut sorted = Vec::from_iter(candidates);
    sorted.sort_by_cached_key(|candidate| {
        (candidate.refusals.is_empty(), queues(candidate).first().map_or(Group::Gains, |&(group, _)| group))
    });
    sorted
}

/// Such as `Under new.xml, 2 queues lose and 1 gains.`
pub(super) fn verdict(candidate: &Candidate) -> String {
    let queues = queues(candidate);
    let [losers, in_part, others, gainers] = [Group::Loses, Group::LosesInPart, Group::Differs, Group::Gains]
        .map(|wanted| queues.iter().filter(|&&(group, _)| group == wanted).count());
    let ending = |queues: usize| if queues == 1 { "s" } else { "" };
    let clause = |queues: usize, verb: &str| match queues {
        0 => format!("none {verb}s"),
        _ => format!("{} {verb}{}", count(queues), ending(queues)),
    };
    let losses = match (losers, in_part) {
        (0, 0) => "no queue loses".to_owned(),
        (0, _) => format!("{} lose{} in part", counted(in_part, "queue"), ending(in_part)),
        (_, 0) => format!("{} lose{}", counted(losers, "queue"), ending(losers)),
        _ => format!("{} lose{}, {} in part", counted(losers, "queue"), ending(losers), clause(in_part, "lose")),
    };
    let others = if others > 0 { format!("; {} other jobs", clause(others, "run")) } else { String::new() };
    let name = &candidate.name;
    let opening = match (candidate.refusals.is_empty(), candidate.moves.iter().map(|moved| moved.jobs.count).sum()) {
        (false, _) => format!("Hadoop refuses {name}. If it did not, "),
        (true, 0) => format!("Under {name}, "),
        (true, jobs) => format!("Under {name}, {} change{} queue; ", counted(jobs, "job"), ending(jobs)),
    };
    format!("{opening}{losses} and {}{others}.", clause(gainers, "gain"))
}

pub(super) fn verdict_on_all(candidates: &[Candidate]) -> String {
    if let [only] = candidates {
        return verdict(only);
    }
    let has_loser = |candidate: &&Candidate| queues(candidate).iter().any(|&(group, _)| group <= Group::LosesInPart);
    let refused = candidates.iter().filter(|candidate| !candidate.refusals.is_empty()).count();
    let moving = candidates.iter().filter(|candidate| !candidate.moves.is_empty()).count();
    match candidates.iter().filter(has_loser).count() {
        _ if refused > 0 => format!("Hadoop refuses {} of the {} files.", count(refused), count(candidates.len())),
        0 if moving > 0 => {
            format!("Jobs change their queue under {} of the {} files.", count(moving), count(candidates.len()))
        }
        0 => format!("No queue loses under any of the {} files.", count(candidates.len())),
        files => format!("Some queue loses under {} of the {} files.", count(files), count(candidates.len())),
    }
}
