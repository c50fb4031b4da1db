//! A moment of a simulation: the one asked for, or one worth looking at.

use std::collections::BTreeSet;

use super::moment::{Moment, Subject, unknown_app};
use crate::cli::advice::{AdviceArgs, MOST_QUEUES};
use crate::cli::context::{Context, start};
use crate::experiment;
use crate::explain::advised::Advised;
use crate::formats::snapshot::number_of;
use crate::model::{AppId, Millis};
use crate::report::advice::remedy;
use crate::report::causes::{self, is_routine};
use crate::report::html::moment::Known;
use crate::report::units::duration;
use crate::report::waits::MOST_NAMED;
use crate::scenario::{Scenario, ScenarioError, Trials};
use crate::sim::{JobResult, JobState, Phase, Results, Simulation, Wait};
use crate::workload::Job;

/// About how many times a job is looked at while one cause holds it, and how many times at most in all.
const SAMPLES: Millis = 64;
const MOST_SAMPLES: Millis = 50_000;

/// A page also lists the containers that have ended.
pub(super) fn moment(
    scenario: &Scenario,
    at: Option<Millis>,
    wanted: Option<&str>,
    advice: &AdviceArgs,
    has_page: bool,
    context: Context<'_>,
) -> Result<Moment, ScenarioError> {
    let trials = context.diagnosing(|diagnostics| scenario.read(diagnostics))?;
    let mut simulation = start(trials.first(), has_page)?;
    let gives_advice = advice.is_enough_for(&trials);
    let whole = (at.is_none() || gives_advice).then(|| to_the_end(simulation.clone(), context)).transpose()?;
    let (mut job, mut why, mut loss, mut run_notes) = (None, "", String::new(), None);
    let time = match (at, &whole) {
        (Some(_), _) | (_, None) => at.unwrap_or_default(),
        (None, Some((results, end))) => {
            run_notes = Some(scenario.run.notes(results));
            let stuck = (*end, ", when it is found stuck");
            job = wanted.map(|wanted| find_job(&results.jobs, wanted)).transpose()?;
            let typical = job.or_else(|| worst_after_start(results).filter(|_| results.total.stuck == 0));
            let time;
            (time, why) = match typical {
                Some(job) if results.jobs[job].state == JobState::Stuck => stuck,
                Some(job) => {
                    loss = main_loss(&results.jobs[job]).unwrap_or_default();
                    moment_of_job(&mut simulation, results, job, context)?
                }
                None if results.total.stuck > 0 => stuck,
                None => busiest_moment(results),
            };
            time
        }
    };
    context.run_until(&mut simulation, time)?;
    let so_far = simulation.results();
    let run_notes = run_notes.unwrap_or_else(|| scenario.run.notes(&so_far));
    let Results { jobs, details, .. } = so_far;
    let job = job.map(Ok).or_else(|| wanted.map(|wanted| find_job(&jobs, wanted))).transpose()?;
    let put_off = job.map(|job| put_off(&jobs[job], &simulation.workload().jobs[job], time)).unwrap_or_default();
    let exact = if time.is_multiple_of(1_000) { format!("{}s", time / 1_000) } else { format!("{time}ms") };
    let hint = if at.is_none() { format!(" (--at {exact})") } else { String::new() };
    let entry = |job: usize, app| Known {
        label: simulation.workload().jobs[job].label().unwrap_or_default().to_owned(),
        history: details.as_ref().map(|details| details.jobs[job].containers.clone()).unwrap_or_default(),
        ..known(&jobs[job], app, time)
    };
    let listed = match job {
        Some(job) => vec![entry(job, app_of(&simulation, job))],
        None => simulation.live_jobs().map(|(job, app)| entry(job, Some(app))).collect(),
    };
    let mut moment = Moment {
        listed,
        description: format!("At {} of the simulation{why}{hint}.{loss}{put_off}", duration(time)),
        subject: job.map(|job| subject(&jobs[job], app_of(&simulation, job), time)),
        notes: [simulation.workload().notes.clone(), run_notes].concat(),
        scheduler: simulation.scheduler().clone(),
        observed: Default::default(),
        diagnoses: Default::default(),
        advice: None,
        is_simulated: true,
    };
    if let Some((results, _)) = whole.filter(|_| gives_advice) {
        advise(&mut moment, job, &trials, &results, advice, context)?;
    }
    Ok(moment)
}

/// What the jobs that it depends on have cost it by now.
fn put_off(row: &JobResult, job: &Job, now: Millis) -> String {
    let until = if row.state == JobState::Future { now } else { row.submitted };
    let names = job.dependencies().iter().take(MOST_NAMED).map(String::as_str).collect::<Vec<_>>().join(", ");
    let more = if job.dependencies().len() > MOST_NAMED { " and more" } else { "" };
    match until.saturating_sub(job.submit) {
        delay @ 1.. if !names.is_empty() => {
            format!(" It depends on {names}{more}, which put its submission off by {}.", duration(delay))
        }
        _ => String::new(),
    }
}

/// The results, and when the run ended.
fn to_the_end(mut simulation: Simulation, context: Context<'_>) -> Result<(Results, Millis), ScenarioError> {
    context.finish(&mut simulation)?;
    Ok((simulation.results(), simulation.now()))
}

/// For the job or, of the leaves in which jobs now wait, for those that lose most in the whole run.
fn advise(
    moment: &mut Moment,
    job: Option<usize>,
    trials: &Trials,
    results: &Results,
    arguments: &AdviceArgs,
    context: Context<'_>,
) -> Result<(), ScenarioError> {
    let explanations = moment.explanations()?;
    let (leaves, subjects): (Vec<&String>, Vec<experiment::Subject>) = match job {
        Some(job) => (vec![&results.jobs[job].queue], vec![experiment::Subject::Job(job)]),
        None => {
            let waiting: BTreeSet<&String> = explanations.iter().map(|app| &app.queue).collect();
            let leaves = causes::leaves_by_wait(results)
                .into_iter()
                .map(|leaf| &leaf.name)
                .filter(|&leaf| waiting.contains(leaf));
            leaves.take(MOST_QUEUES).map(|leaf| (leaf, experiment::Subject::Queue(leaf.clone()))).unzip()
        }
    };
    // What is advised should also end the wait if it is set only now.
    let reasons = explanations.iter().flat_map(|app| app.main_reasons()).filter(|reason| reason.is_hard);
    let changes: Vec<_> = reasons.filter_map(|reason| reason.change.clone()).collect();
    let advice = arguments.seek(context, trials, results, &subjects, &changes)?;
    let helpful = leaves.into_iter().zip(&advice).filter(|(_, advice)| !advice.edits.is_empty());
    let advised =
        helpful.map(|(leaf, advice)| (leaf.clone(), Advised { config: advice.config.clone(), remedy: remedy(advice) }));
    moment.observed.advised = Some((trials.setup.config.clone(), advised.collect()));
    moment.advice = Some(advice);
    Ok(())
}

fn app_of(simulation: &Simulation, job: usize) -> Option<AppId> {
    simulation.live_jobs().find(|&(index, _)| index == job).map(|(_, app)| app)
}

/// By name, else by number: applications are numbered from 1 as they are accepted.
fn find_job(jobs: &[JobResult], wanted: &str) -> Result<usize, ScenarioError> {
    let namesakes = (0..jobs.len()).filter(|&index| jobs[index].name == wanted);
    let by_name = namesakes.min_by_key(|&index| !matches!(jobs[index].state, JobState::Live | JobState::Stuck));
    let by_number = || {
        let is_counted = |job: &JobResult| job.attempts > 0 || job.state == JobState::Future;
        let mut accepted: Vec<usize> = (0..jobs.len()).filter(|&index| is_counted(&jobs[index])).collect();
        accepted.sort_by_key(|&index| jobs[index].submitted);
        accepted.get(number_of(wanted)?.checked_sub(1)? as usize).copied()
    };
    let unknown = || unknown_app(wanted, "the simulation", jobs.iter().map(|job| &*job.name)).into();
    by_name.or_else(by_number).ok_or_else(unknown)
}

fn known(job: &JobResult, app: Option<AppId>, now: Millis) -> Known {
    let Subject { name, state, app, .. } = subject(job, app, now);
    let remarks = app.as_ref().err().map(|absence| format!("It does not wait: {absence}.")).into_iter().collect();
    let (queue, user, waits) = (job.queue.clone(), job.user.clone(), job.waits.clone());
    Known {
        name,
        queue,
        user,
        state,
        app: app.ok(),
        remarks,
        waits,
        container_count: job.used.containers,
        ..Known::default()
    }
}

fn subject(job: &JobResult, app: Option<AppId>, now: Millis) -> Subject {
    let absence = || match (job.finished, &job.reason) {
        (Some(time), _) => format!("it finished at {}", duration(time)),
        (None, Some(reason)) if job.state == JobState::Stuck => format!("it was never submitted, as {reason}"),
        (None, Some(reason)) => format!("it was rejected, as {reason}"),
        (None, None) if job.submitted <= now => "a job that it depends on has not finished".to_owned(),
        (None, None) => format!("it is not submitted until {}", duration(job.submitted)),
    };
    Subject { name: job.name.clone(), state: job.state.to_string(), app: app.ok_or_else(absence), diagnostics: None }
}

/// The moment at which half is over of the time that the job lost to its costliest cause. It leaves the
/// simulation no later than that.
fn moment_of_job(
    simulation: &mut Simulation,
    results: &Results,
    job: usize,
    context: Context<'_>,
) -> Result<(Millis, &'static str), ScenarioError> {
    let (row, submitted) = (&results.jobs[job], results.jobs[job].submitted);
    let Some(finished) = row.finished else { return Ok((results.simulated.max(submitted), ", at its end")) };
    let as_submitted = (submitted, ", as the job is submitted");
    let Some(wait) = costliest_request(row) else { return Ok(as_submitted) };
    let started = submitted + Phase::Waiting.total(&row.waits);
    let (span, cost) = match wait.waiting >= wait.pending {
        true => (submitted..started, wait.waiting),
        false => (started..finished, wait.pending),
    };
    context.run_until(simulation, span.start)?;
    let (app, mut ahead) = (app_of(simulation, job).unwrap_or_default(), simulation.clone());
    // An odd step does not keep time with ticks and heartbeats.
    let step = (cost / SAMPLES).max(span.end.saturating_sub(span.start) / MOST_SAMPLES) | 1;
    let (mut seen, mut found) = (0, None);
    for time in span.step_by(step as usize) {
        context.run_until(&mut ahead, time)?;
        let yarn = ahead.scheduler();
        let Ok(Some(now)) = yarn.wait_cause(app) else { continue };
        let queue = now.queue.and_then(|queue| yarn.queue_by_id(queue)).map(|queue| queue.name());
        if (Some(now.cause), queue) == (wait.cause, wait.queue.as_deref()) {
            (seen, found) = (seen + step, Some(time));
        }
        if seen > cost / 2 {
            break;
        }
    }
    Ok(found.map_or(as_submitted, |time| (time, ", in the middle of the job's longest wait")))
}

/// While a job asks for nothing, there is nothing to explain. In a near tie a limit wins, since an edit lifts it.
fn costliest_request(job: &JobResult) -> Option<Wait> {
    let asking = Vec::from_iter(job.waits.iter().filter(|wait| wait.cause.is_some()).cloned());
    let most = causes::costliest(&asking)?;
    let limit = asking.iter().filter(|wait| wait.element.is_some()).max_by_key(|wait| wait.total());
    Some(limit.filter(|limit| limit.total() >= most.total() - most.total() / 5).unwrap_or(most).clone())
}

fn main_loss(job: &JobResult) -> Option<String> {
    let wait = costliest_request(job).filter(|_| job.state == JobState::Finished)?;
    let [cost, all] = [wait.total(), causes::lost(&job.waits)].map(duration);
    Some(format!(" Of the {all} that {} waits in all, {cost} is for {}.", job.name, causes::name(&wait)))
}

/// If the headline's cause cost more after first tasks than all jobs waited for those, the job that it cost most.
fn worst_after_start(results: &Results) -> Option<usize> {
    let queue = *causes::leaves_by_wait(results).first()?;
    let to_start = Phase::Waiting.total(&results.total.waits);
    let main = causes::costliest(&queue.waits).filter(|main| !is_routine(main) && main.pending > to_start)?;
    let lost = |job: &JobResult| {
        let own = job.waits.iter().find(|own| (own.cause, &own.queue) == (main.cause, &main.queue));
        own.filter(|_| job.queue == queue.name).map(Wait::total)
    };
    (0..results.jobs.len()).rev().max_by_key(|&job| lost(&results.jobs[job]))
}

/// The middle of the longest time in which most jobs await their first task.
fn busiest_moment(results: &Results) -> (Millis, &'static str) {
    let waits = results.jobs.iter().filter_map(|job| Some((job.submitted, job.waiting_time()?)));
    let mut edges: Vec<(Millis, i64)> = waits.flat_map(|(from, wait)| [(from, 1), (from + wait, -1)]).collect();
    edges.sort_unstable();
    let spans = edges.windows(2).scan(0, |waiting, pair| {
        *waiting += pair[0].1;
        Some((*waiting, pair[1].0 - pair[0].0, pair[0].0))
    });
    let (_, length, start) = spans.filter(|span| span.1 > 0).max().unwrap_or_default();
    (start + length / 2, ", when most jobs await their first task")
}
