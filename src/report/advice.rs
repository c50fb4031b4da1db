//! Advice that was tried in whole simulations, in words.

use super::units::{count, counted, duration};
use crate::experiment::{Advice, Effect, Figures, Subject};
use crate::model::Millis;

/// How many of the queues that pay are named.
const MOST_NAMED: usize = 3;

pub(crate) const NOT_TRIED: &str = "No change was tried in a simulation, so none is known to help. That takes a --budget of 4 simulations or more, and no --reload.";

/// What a reason offers, where the edits change its setting. One of several may not help alone.
pub(crate) fn remedy(advice: &Advice) -> String {
    match &advice.edits[..] {
        [only] => only.to_string(),
        several => format!("make the {} edits that were tried", several.len()),
    }
}

/// Such as "Set X to Y: this job's wait falls from 2h 17m to 2.0s. In root.etl, the mean turnaround rises 4%."
/// There is nothing to say of a subject that loses no time.
pub(crate) fn sentences(advice: &Advice) -> Option<String> {
    let whom = if let Subject::Queue(queue) = &advice.subject { queue } else { "this job" };
    if advice.edits.is_empty() {
        let none = match advice.simulations {
            _ if advice.before.rejected == advice.before.jobs => {
                "No setting that is searched ends the rejection.".to_owned()
            }
            0 => format!("No setting that is searched bears on what {whom} loses."),
            runs => format!(
                "In {}, no change of settings helped {whom} at a fair cost to others. More nodes were not tried: `yarn-fair tune` searches \
                 further, and --minimize nodes sizes the cluster.",
                counted(runs, "simulation")
            ),
        };
        return advice.has_loss.then_some(none);
    }
    let edits: Vec<String> = advice.edits.iter().map(ToString::to_string).collect();
    let remedy = edits.join(", and ").replacen("set", "Set", 1);
    Some(format!("{remedy}: {}. {}", gains(advice, whom), costs(advice)))
}

fn gains(Advice { subject, before, after, .. }: &Advice, whom: &str) -> String {
    let (whose, its, job) = match subject {
        Subject::Job(_) => ("this job's".to_owned(), "its", whom.to_owned()),
        Subject::Queue(queue) => (format!("in {queue}, the mean"), "the", format!("the job of {queue}")),
    };
    let rescued = (before.stuck + before.rejected).saturating_sub(after.stuck + after.rejected);
    if rescued > 0 {
        let time = after.turnaround_time.map(duration).unwrap_or_default();
        return match after.jobs {
            1 => format!("{job} then finishes, in {time}"),
            jobs => format!("{} more of the {} of {whom} finish", count(rescued), counted(jobs, "job")),
        };
    }
    let change = |before: Option<Millis>, after: Option<Millis>| {
        let (before, after) = before.zip(after).filter(|(before, after)| before.abs_diff(*after) >= 1_000)?;
        Some(format!(
            "{} from {} to {}",
            if after < before { "falls" } else { "rises" },
            duration(before),
            duration(after)
        ))
    };
    let times = match (
        change(before.waiting_time, after.waiting_time),
        change(before.turnaround_time, after.turnaround_time),
    ) {
        (Some(wait), Some(turnaround)) if after.waiting_time > before.waiting_time => {
            Some(format!("{whose} turnaround {turnaround}, while {its} wait {wait}"))
        }
        (Some(wait), Some(turnaround)) => Some(format!("{whose} wait {wait}, and {its} turnaround {turnaround}")),
        (Some(wait), None) => Some(format!("{whose} wait {wait}")),
        (None, turnaround) => turnaround.map(|turnaround| format!("{whose} turnaround {turnaround}")),
    };
    // A job's own times leave out how long the jobs that it depends on put it off.
    let submitted =
        |job: &Figures| Some(job.finish_time? - job.turnaround_time?).filter(|_| matches!(subject, Subject::Job(_)));
    let end = change(before.finish_time, after.finish_time).filter(|_| submitted(before) != submitted(after));
    let end = end.map(|end| format!("the time at which this job finishes {end}"));
    end.into_iter().chain(times).collect::<Vec<_>>().join("; ")
}

fn costs(advice: &Advice) -> String {
    let losses: Vec<&Effect> = advice.effects.iter().filter(|effect| effect.is_loss()).collect();
    let describe = |effect: &&Effect| {
        let Effect { queue, before, after } = effect;
        let more = |before: u64, after: u64, noun: &str| (after > before).then(|| counted(after - before, noun));
        let parts = [
            effect
                .growth()
                .filter(|&growth| growth > 0.0)
                .map(|growth| format!("the mean turnaround rises {:.0}%", growth * 100.0)),
            effect
                .service_loss()
                .map(|part| format!("services hold {:.0}% less memory over their lives", part * 100.0)),
            more(before.late as u64, after.late as u64, "more job").map(|jobs| format!("{jobs} will be late")),
            more(before.preempted, after.preempted, "more container").map(|kills| format!("preemption kills {kills}")),
        ];
        format!("In {queue}, {}.", parts.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    };
    let mut sentences: Vec<String> = losses.iter().take(MOST_NAMED).map(describe).collect();
    match losses.len() {
        0 => sentences.push("No queue pays for it.".to_owned()),
        1..=MOST_NAMED => {}
        all => sentences.push(format!("It costs {} too.", counted(all - MOST_NAMED, "other queue"))),
    }
    sentences.join(" ")
}
