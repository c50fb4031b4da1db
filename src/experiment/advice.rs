//! Advice that was tried: the edits that end most of the wait of one job or one queue.

mod loss;

use loss::{Loss, ROUTINE_LOSS};
use serde::Serialize;

use super::goal::{Measure, Point, Target, Time};
use super::least::least;
use super::search::{Candidate, Runner, Search, Seed};
use super::{Edit, Effect, Executor, Figures, Goal};
use crate::config::Config;
use crate::explain::Change;
use crate::model::Millis;
use crate::scenario::{ScenarioError, Trials};
use crate::sim::{JobResult, JobState, Results, Spread};

const MOST_EDITS: usize = 4;
const BATCH: usize = 4;
/// Those of the baseline and of the edits, under another order of heartbeats.
const RUNS_TO_CONFIRM: usize = 2;

/// Whom advice is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    /// The job of this index in the workload.
    Job(usize),
    /// The jobs in the queue of this full name, and beneath it.
    Queue(String),
}

/// What came of a search for edits that help one [`Subject`]. The figures are those of whole simulations,
/// from the start and under the scenario's seed.
///
/// ```
/// use yarn_fair::experiment::{Advice, Subject};
/// use yarn_fair::scenario::{Diagnostics, Scenario, Trial};
///
/// let mut scenario = Scenario::default();
/// scenario.workload.traces.push("fixtures/advice/reserved-node/jobs.csv".into());
/// scenario.workload.nodes = Some("1".to_owned());
/// scenario.config.conf_dir = Some("fixtures/advice/reserved-node".into());
/// let trials = scenario.read(&mut Diagnostics::default())?;
/// let results = trials.first().run()?;
///
/// let advice = Advice::seek(&trials, &results, &Subject::Job(1), &[], 24, &Trial::run)?;
/// assert_eq!(advice.edits[0].name(), "fairSharePreemptionTimeout of root.control");
/// assert!(advice.before.waiting_time > Some(35_000_000) && advice.after.waiting_time < Some(120_000));
/// # Ok::<(), yarn_fair::scenario::ScenarioError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// Whom it is for.
    pub subject: Subject,
    /// To be made together. There are none if nothing that was tried helps.
    pub edits: Vec<Edit>,
    /// The configuration with them.
    #[serde(skip)]
    pub config: Config,
    /// The subject without them.
    pub before: Figures,
    /// The subject with them.
    pub after: Figures,
    /// Each leaf that fares otherwise with them, losses first. A job that is the subject is left out of its own.
    pub effects: Vec<Effect>,
    /// Whether the subject loses more than a few heartbeats at all.
    pub has_loss: bool,
    /// How many simulations were run.
    pub simulations: usize,
}

impl Advice {
    /// The least budget with which anything is tried.
    pub(crate) const LEAST_BUDGET: usize = RUNS_TO_CONFIRM + 2;

    /// Runs at most `budget` simulations, and none if that is under 4. `results` are those of the first trial.
    ///
    /// Edits are given only if they end a tenth of the time that the subject loses, cost other jobs at most five times
    /// what they save, leave no job stuck or rejected that was not, and hold under another order of heartbeats too.
    /// An edit of a setting that is in `at_least`, such as the changes of an explanation, is made no smaller than that.
    ///
    /// # Errors
    /// If the results have other jobs, or the scenario itself cannot be run under another seed.
    pub fn seek(
        trials: &Trials,
        results: &Results,
        subject: &Subject,
        at_least: &[Change],
        budget: usize,
        run: &Executor<'_>,
    ) -> Result<Self, ScenarioError> {
        if results.jobs.len() != trials.first_workload().jobs.len() {
            return Err(ScenarioError::usage("these results are of another workload", "give those of the first trial"));
        }
        let (goal, least) = goal_for(subject, trials, results);
        let goals = [goal];
        let budget = if budget < Self::LEAST_BUDGET { 0 } else { budget - RUNS_TO_CONFIRM };
        let mut search = Search::new(Runner::new(trials, results, &goals, run), MOST_EDITS, BATCH, budget);
        let baseline = search.baseline();
        let loss = |candidate: &Candidate| Loss::of(&candidate.runs[0], least);
        let is_worth_its_cost = |candidate: &Candidate| loss(candidate).is_worth_its_cost(loss(&baseline));
        search.is_worth_its_cost = &is_worth_its_cost;
        let floor = with_changes(&trials.setup.config, at_least);
        let find = |search: &mut Search<'_>| {
            let (start, left) = (search.baseline(), search.simulations_left());
            let found = search.spending(left - left / 3, |search| search.improve(start, None));
            loss(&found).is_well_below(loss(&baseline)).then(|| {
                let serves = |lesser: &Candidate| {
                    is_worth_its_cost(lesser) && loss(lesser).will_do_for(loss(&found), loss(&baseline))
                };
                let fewer = search.drop_edits(found.clone(), serves);
                let serves = |lesser: &Candidate| {
                    is_worth_its_cost(lesser) && loss(lesser).is_as_good_as(loss(&fewer), loss(&baseline))
                };
                search.shrink_edits(fewer.clone(), &floor, 1, serves)
            })
        };
        let mut helpful = find(&mut search);
        if let Some(found) = helpful.take() {
            let seed = Seed { heartbeats: search.seeds[0].heartbeats.wrapping_add(1), ..search.seeds[0] };
            search.runner.add_baselines(&[seed])?;
            search.seeds.push(seed);
            search.budget += RUNS_TO_CONFIRM;
            let before = Loss::of(&search.baseline().runs[1], least);
            let is_no_luck = |found: &Candidate| {
                let after = Loss::of(&found.runs[1], least);
                after.is_well_below(before) || after.is_about(loss(found))
            };
            // What was luck is sought again under both orders.
            helpful = search.judge(found.plan).filter(is_no_luck).or_else(|| find(&mut search).filter(is_no_luck));
        }
        search.runner.expect_no_stop()?;
        let Candidate { edits, runs, .. } = helpful.unwrap_or(baseline.clone());
        Ok(Self {
            subject: subject.clone(),
            config: search.runner.setup(&edits).map_or_else(|| trials.setup.config.clone(), |setup| setup.config),
            edits,
            before: baseline.runs[0].targets[0],
            after: runs[0].targets[0],
            effects: runs[0].effects.clone(),
            has_loss: !baseline.is_met(),
            simulations: search.runner.simulations,
        })
    }
}

fn with_changes(config: &Config, changes: &[Change]) -> Config {
    let mut allocations = config.allocations().clone();
    changes.iter().for_each(|change| change.apply(&mut allocations));
    Config::new(config.settings().clone(), allocations).unwrap_or_else(|_| config.clone())
}

/// To lose next to nothing, and the figure if nothing at all were lost.
fn goal_for(subject: &Subject, trials: &Trials, results: &Results) -> (Goal, Millis) {
    let target = match subject {
        Subject::Job(index) => Target::Job(*index),
        Subject::Queue(queue) => Target::Queue(queue.clone()),
    };
    let goal = |time, limit| Goal { target: target.clone(), measure: Measure::Time(time, Point::Mean), limit };
    let [wait, turnaround] = [Time::Wait, Time::Turnaround].map(|time| goal(time, 0));
    let is_put_off = |&(index, job): &(usize, &JobResult)| job.submitted > trials.first_workload().jobs[index].submit;
    if matches!(subject, Subject::Job(_))
        && turnaround.jobs(results).any(|job| is_put_off(&job))
        && let Some(end) = goal(Time::Finish, 0).value(results)
        && let Some(least) = least(&goal(Time::Finish, 0), results, trials.first_workload())
    {
        return (goal(Time::Finish, least + ROUTINE_LOSS + end.saturating_sub(least) / 50), least);
    }
    let has_run = turnaround.jobs(results).any(|(_, job)| job.state != JobState::Rejected);
    let accepted = turnaround.jobs(results).filter(|(_, job)| job.state != JobState::Rejected || !has_run);
    let runs = accepted.map(|(index, _)| Some(trials.first_workload().jobs.get(index)?.shortest_run()));
    let shortest = Spread::of(runs).map_or(0, |runs| runs.mean);
    let lost = turnaround.value(results).map(|time| time.saturating_sub(shortest));
    // A service ends at its time, however late it starts.
    let (time, least, lost) = match (wait.value(results), lost) {
        (Some(wait), Some(lost)) if wait > lost.saturating_add(ROUTINE_LOSS) => (Time::Wait, 0, wait),
        _ => (Time::Turnaround, shortest, lost.unwrap_or(0)),
    };
    (goal(time, least + ROUTINE_LOSS + lost / 50), least)
}
