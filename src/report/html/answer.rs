//! What a report opens with: which queues waited, how long, why, and what helped when it was tried.

use std::cmp::Reverse;

use super::attempts::shown;
use super::figures::colour;
use crate::experiment::{Advice, Subject};
use crate::explain::{Cause, Explanation, Obstacle, Reason};
use crate::model::Millis;
use crate::report::advice::sentences;
use crate::report::causes::{self, is_routine, mean, name_within, part};
use crate::report::units::{count, counted, duration};
use crate::report::waits::further_reasons;
use crate::sim::{JobState, Phase, QueueResult, Results, Wait};

const MOST_CARDS: usize = 6;
/// A cause is named if it took this part of the time.
const NOTABLE_PART: f64 = 0.1;
/// Less than this for each job is not worth a word, unless a limit is the cause of a wait.
const NOTABLE_TIME: Millis = 5_000;

pub(super) struct Answer {
    pub(super) headline: String,
    pub(super) cards: Vec<Card>,
    /// The first job that was rejected.
    pub(super) rejection: Option<Example>,
    /// How many queues have no card, for lack of room.
    pub(super) left_out: usize,
}

/// What happened in one queue.
pub(super) struct Card {
    pub(super) queue: String,
    pub(super) colour: usize,
    pub(super) points: Vec<Point>,
    /// What was tried for it, and whether that helped.
    pub(super) advice: Option<(String, bool)>,
}

/// A figure, what it measures and its main cause lead. The sentence and the example are folded away.
pub(super) struct Point {
    pub(super) figure: String,
    pub(super) measure: &'static str,
    pub(super) cause: Option<String>,
    time: Millis,
    pub(super) sentence: String,
    pub(super) example: Option<Example>,
}

/// A job that shows a point, and the words that follow its name.
pub(super) struct Example {
    pub(super) job: usize,
    pub(super) name: String,
    pub(super) text: String,
}

impl Answer {
    pub(super) fn new(results: &Results, advice: &[Advice]) -> Self {
        let (total, leaves) = (&results.total, causes::leaves_by_wait(results));
        let headline = match (total.stuck, causes::longest(results)) {
            (0, Some(sentence)) => shown(&sentence),
            (0, None) if total.rejected > 0 => format!("No job ran: {} rejected.", counted(total.rejected, "job")),
            (0, None) => "No job waited.".to_owned(),
            (stuck, _) => format!("{} of {} will never finish.", count(stuck), counted(total.submitted, "job")),
        };
        let card = |queue: &&QueueResult| {
            let advice = advice.iter().find(|advice| advice.subject == Subject::Queue(queue.name.clone()));
            let advice = advice.and_then(|advice| Some((shown(&sentences(advice)?), !advice.edits.is_empty())));
            Card { advice, ..Case { results, queue }.card() }
        };
        let cards = leaves.iter().take(MOST_CARDS).map(card).collect();
        let rejected = results.jobs.iter().enumerate().find(|(_, row)| row.state == JobState::Rejected);
        let rejection = rejected.map(|(job, row)| Example {
            job,
            name: shown(&row.name),
            text: shown(row.reason.as_deref().unwrap_or_default()),
        });
        Self { headline, cards, rejection, left_out: leaves.len().saturating_sub(MOST_CARDS) }
    }
}

struct Case<'a> {
    results: &'a Results,
    queue: &'a QueueResult,
}

impl Case<'_> {
    fn card(&self) -> Card {
        let queue = self.queue;
        if let Some(stuck) = (queue.stuck > 0).then(|| self.stuck()).flatten() {
            return stuck;
        }
        let mut points = Vec::new();
        let [before, after] = [Phase::Waiting, Phase::Pending].map(|phase| self.to_name(phase));
        // A cause of both is shown where it cost more.
        let [before, after] = match before.filter(|_| before == after) {
            Some(both) if both.pending > both.waiting.max(NOTABLE_TIME * queue.accepted as u64) => [None, after],
            Some(_) => [before, None],
            None => [before, after],
        };
        if let Some(spread) = queue.waiting_time {
            let [mean, median, longest] = [spread.mean, spread.p50, spread.max].map(duration);
            let opening = match queue.accepted {
                1 => format!("Its one job waited {longest} to start"),
                jobs => format!(
                    "Its {} jobs waited {mean} on average to start (median {median}, longest {longest})",
                    count(jobs)
                ),
            };
            points.push(self.point(spread.mean, opening, Phase::Waiting, before));
        }
        let pending = mean(Phase::Pending.total(&queue.waits), queue);
        if pending >= NOTABLE_TIME {
            let opening = format!("Once started, a job was short of containers for {} on average", duration(pending));
            points.push(self.point(pending, opening, Phase::Pending, after));
        }
        points.sort_by_key(|point| Reverse(point.time));
        let leading = causes::costliest(&queue.waits);
        Card { queue: shown(&queue.name), colour: colour(leading.and_then(|wait| wait.cause)), points, advice: None }
    }

    /// The costliest cause of a phase, if it is a limit or cost enough to act on.
    fn to_name(&self, phase: Phase) -> Option<&Wait> {
        let main = phase.main(&self.queue.waits);
        main.filter(|main| {
            !is_routine(main) || main.cause.is_some() && mean(main.time(phase), self.queue) >= NOTABLE_TIME
        })
    }

    fn point(&self, time: Millis, opening: String, phase: Phase, to_name: Option<&Wait>) -> Point {
        let waits = &self.queue.waits;
        let mut notable: Vec<&Wait> = waits.iter().filter(|wait| part(wait, waits, phase) >= NOTABLE_PART).collect();
        notable.sort_by_key(|wait| Reverse(wait.time(phase)));
        let share =
            |wait: &Wait| format!("{} ({:.0}%)", name_within(wait, self.queue), 100.0 * part(wait, waits, phase));
        let causes: Vec<String> = notable.iter().copied().map(share).collect();
        let sentence = match causes.split_last() {
            None => format!("{opening}."),
            Some(_) if to_name.is_none() && notable.iter().all(|wait| is_routine(wait)) => {
                format!("{opening}: the usual time for heartbeats, ticks and a job's own start-up.")
            }
            Some((only, [])) => format!("{opening}, because of {only}."),
            Some((last, others)) => format!("{opening}, because of {} and {last}.", others.join(", ")),
        };
        let cause = match phase.main(waits) {
            Some(main) if to_name.is_some() || !is_routine(main) => share(main),
            _ => "no limit".to_owned(),
        };
        Point {
            figure: duration(time),
            measure: if phase == Phase::Waiting { "mean wait to start" } else { "short of containers once started" },
            cause: Some(shown(&cause)),
            time,
            sentence: shown(&sentence),
            example: to_name.and_then(|wait| self.example(wait, phase)),
        }
    }

    /// Why the queue's first stuck job is so. The times of such a queue say little.
    fn stuck(&self) -> Option<Card> {
        let mut jobs = self.results.jobs.iter().enumerate();
        let (job, row) = jobs.find(|(_, row)| row.state == JobState::Stuck && row.queue == self.queue.name)?;
        let details = &self.results.details.as_ref()?.jobs[job];
        let explanation = details.explanation(Phase::Pending).or(details.explanation(Phase::Waiting));
        let at_the_end = explanation.filter(|explanation| explanation.time_ms >= self.results.simulated);
        let reasons = at_the_end.map_or(&[][..], Explanation::main_reasons);
        // Where masters fill the room, lifting any other limit frees none.
        let reason = reasons.iter().find(|reason| reason.cause() == Cause::MastersFill).or(reasons.first());
        let why = reason.map(Reason::to_string).or(row.reason.clone()).unwrap_or_default();
        let cause = reason.map(|reason| causes::name_of(Some(reason.cause()), reason.queue(), reason.element()));
        let point = Point {
            figure: format!("{} of {}", count(self.queue.stuck), count(self.queue.submitted)),
            measure: "will never finish",
            cause: cause.map(|cause| shown(&cause)),
            time: Millis::MAX,
            sentence: format!(
                "{} of its {} will never finish.",
                count(self.queue.stuck),
                counted(self.queue.submitted, "job")
            ),
            example: Some(Example { job, name: shown(&row.name), text: shown(&format!(" is the first: {why}.")) }),
        };
        Some(Card {
            queue: shown(&self.queue.name),
            colour: colour(reason.map(Reason::cause)),
            points: vec![point],
            advice: None,
        })
    }

    fn example(&self, wait: &Wait, phase: Phase) -> Option<Example> {
        let jobs = self.results.jobs.iter().zip(&self.results.details.as_ref()?.jobs).enumerate();
        let candidates =
            jobs.filter(|(_, (row, _))| row.queue == self.queue.name).filter_map(|(job, (row, details))| {
                let own = row.waits.iter().find(|own| (own.cause, &own.queue) == (wait.cause, &wait.queue))?;
                let explanation = details.explanation(phase)?;
                Some((own.time(phase), job, explanation, reason_for(wait, explanation)?))
            });
        let (time, job, explanation, reason) = candidates.min_by_key(|&(time, ..)| Reverse(time))?;
        let oddity = match &reason.obstacle {
            Obstacle::AmShare { fair_share, short, .. }
                if short.iter().any(|short| fair_share.get(short.index) == 0) =>
            {
                " Where a queue has no fair share, as in vcores unless its policy is drf, the limit is a part of what \
                 is free, and shrinks as the cluster fills."
            }
            _ => "",
        };
        let further = further_reasons(explanation).filter(|other| !other.is_hard && other.cause() != reason.cause());
        let further: String = further.map(|other| format!(" Also, {other}.")).collect();
        let (time, moment) = (duration(time), duration(explanation.time_ms));
        let text = shown(&format!(" lost {time} to this. At {moment}, {reason}.{oddity}{further}"));
        Some(Example { job, name: shown(&explanation.name), text })
    }
}

fn reason_for<'a>(wait: &Wait, explanation: &'a Explanation) -> Option<&'a Reason> {
    let mut reasons = explanation.requests.iter().flat_map(|request| &request.reasons).chain(&explanation.admission);
    reasons.find(|reason| (Some(reason.cause()), reason.queue()) == (wait.cause, wait.queue.as_deref()))
}
