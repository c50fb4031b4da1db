//! A moment of a simulation: the one asked for, or one worth looking at.

use super::moment::{Moment, Subject, unknown_app};
use crate::cli::outcome::{Failure, diagnosing};
use crate::cli::progress::{run_with_progress, start};
use crate::formats::snapshot::number_of;
use crate::model::{AppId, Millis};
use crate::report::causes::is_routine_cause;
use crate::report::html::moment::Known;
use crate::report::units::duration;
use crate::scenario::Scenario;
use crate::sim::{JobResult, JobState, Results, Simulation};

/// How many times in its life a job is looked at to find its longest wait, and how often at most.
const SAMPLES: Millis = 2_000;
const LEAST_INTERVAL: Millis = 100;

/// A page also lists the containers that have ended.
pub(super) fn moment(
    scenario: &Scenario,
    at: Option<Millis>,
    wanted: Option<&str>,
    has_page: bool,
) -> Result<Moment, Failure> {
    let mut simulation = start(diagnosing(|diagnostics| scenario.prepare(diagnostics))?, has_page)?;
    let (mut job, mut why, mut run_notes) = (None, "", None);
    let time = match at {
        Some(time) => time,
        None => {
            let mut whole = simulation.clone();
            run_with_progress(&mut whole)?;
            let results = whole.results();
            run_notes = Some(scenario.run.notes(&results));
            let stuck = (whole.now(), ", when it is found stuck");
            job = wanted.map(|wanted| find_job(&results.jobs, wanted)).transpose()?;
            let time;
            (time, why) = match job {
                Some(job) if results.jobs[job].state == JobState::Stuck => stuck,
                Some(job) => moment_of_job(&mut simulation, &results, job)?,
                None if results.total.stuck > 0 => stuck,
                None => busiest_moment(&results),
            };
            time
        }
    };
    simulation.run_until(time)?;
    let so_far = simulation.results();
    let run_notes = run_notes.unwrap_or_else(|| scenario.run.notes(&so_far));
    let Results { jobs, details, .. } = so_far;
    let job = job.map(Ok).or_else(|| wanted.map(|wanted| find_job(&jobs, wanted))).transpose()?;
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
    Ok(Moment {
        listed,
        description: format!("At {} of the simulation{why}{hint}.", duration(time)),
        subject: job.map(|job| subject(&jobs[job], app_of(&simulation, job), time)),
        notes: [simulation.workload().notes.clone(), run_notes].concat(),
        scheduler: simulation.scheduler().clone(),
        observed: Default::default(),
        diagnoses: Default::default(),
    })
}

fn app_of(simulation: &Simulation, job: usize) -> Option<AppId> {
    simulation.live_jobs().find(|&(index, _)| index == job).map(|(_, app)| app)
}

/// By name, else by number: applications are numbered from 1 as they are accepted.
fn find_job(jobs: &[JobResult], wanted: &str) -> Result<usize, Failure> {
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

/// The middle of the longest stretch in which the job waits for one cause. It leaves the simulation
/// at the job's submission.
fn moment_of_job(
    simulation: &mut Simulation,
    results: &Results,
    job: usize,
) -> Result<(Millis, &'static str), Failure> {
    let (row, start) = (&results.jobs[job], results.jobs[job].submitted);
    let Some(end) = row.finished else { return Ok((results.simulated.max(start), ", at its end")) };
    simulation.run_until(start)?;
    let (app, mut ahead) = (app_of(simulation, job).unwrap_or_default(), simulation.clone());
    let mut samples = Vec::new();
    for time in (start..end).step_by(((end - start) / SAMPLES).max(LEAST_INTERVAL) as usize) {
        ahead.run_until(time)?;
        samples.push((time, ahead.scheduler().wait_cause(app).ok().flatten()));
    }
    let stretches = samples.chunk_by(|one, next| one.1 == next.1).filter_map(|stretch| {
        // Every job waits for ticks and heartbeats, so those count only if it waits for nothing else.
        let is_telling = !is_routine_cause(Some(stretch[0].1?.cause));
        Some(((is_telling, stretch.len()), stretch[stretch.len() / 2].0))
    });
    Ok(match stretches.rev().max_by_key(|&(rank, _)| rank) {
        Some((_, time)) => (time, ", in the middle of the job's longest wait"),
        None => (start, ", as the job is submitted"),
    })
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
