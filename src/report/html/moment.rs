//! `report.html` of `explain`: the attempt views of one moment.

use std::collections::BTreeMap;
use std::io::{self, Write};

use askama::Template;

use super::attempts::{Attempt, Attempts, Cell, Column, SCRIPT, shown};
use super::page;
use crate::explain::{Explanation, Reason};
use crate::formats::rest::{ContainerLogs, LogFile};
use crate::model::{AppId, Container};
use crate::report::units::{count, counted};
use crate::scheduler::FairScheduler;
use crate::sim::Wait;

const MOST_CONTAINERS: usize = 1_000;
const COLUMNS: [Column; 5] =
    [("Application", "text"), ("Queue", "choice"), ("User", "text"), ("State", "choice"), ("Waits for", "choice")];
const CONTAINER_COLUMNS: [Column; 4] =
    [("Container", "text"), ("Node", "text"), ("Size", "text"), ("Log files", "prose")];

/// What is known of an application beside the scheduler's state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Known {
    pub(crate) name: String,
    pub(crate) queue: String,
    pub(crate) user: String,
    pub(crate) state: String,
    /// Its handle, while the scheduler has it.
    pub(crate) app: Option<AppId>,
    pub(crate) remarks: Vec<String>,
    pub(crate) waits: Vec<Wait>,
    /// What a real ResourceManager tells of its containers: how many run, and the host of the master's.
    pub(crate) running: u64,
    pub(crate) master_host: Option<String>,
    pub(crate) logs: Vec<ContainerLogs>,
}

#[derive(Template)]
#[template(path = "moment.html")]
struct Report {
    description: String,
    headline: String,
    causes: Vec<(&'static str, String)>,
    notes: Vec<String>,
    attempts: String,
}

/// With one application, the page opens at its attempt view.
pub(crate) fn write(
    out: &mut dyn Write,
    scheduler: &FairScheduler,
    description: &str,
    apps: &[Known],
    notes: &[String],
) -> io::Result<()> {
    let mut explainer = scheduler.explainer();
    let explanations = apps.iter().map(|known| explainer.explain(known.app?).ok());
    let mut explained: Vec<(&Known, Option<Explanation>)> = apps.iter().zip(explanations).collect();
    explained.sort_by_key(|(known, explanation)| (known.logs.is_empty(), main_reason(explanation).is_none()));

    let has_logs = apps.iter().any(|known| !known.logs.is_empty());
    let columns = &CONTAINER_COLUMNS[..CONTAINER_COLUMNS.len() - usize::from(!has_logs)];
    let mut attempts = Attempts::default();
    for (number, (known, explanation)) in (1..).zip(&explained) {
        if attempts.is_full() {
            break;
        }
        let (containers, container_count) = containers(scheduler, known);
        let cause = main_reason(explanation).map_or("nothing", Reason::code);
        attempts.push(&Attempt {
            number,
            cells: [&known.name, &known.queue, &known.user, &known.state, cause].map(Cell::Text).into(),
            remarks: known.remarks.iter().map(String::as_str).collect(),
            waits: &known.waits,
            explanations: explanation.iter().map(|explanation| (description, None, explanation)).collect(),
            unexplained: "None: the scheduler does not have this application.",
            containers: containers
                .iter()
                .map(|row| row[..columns.len()].iter().map(|text| Cell::Text(text)).collect())
                .collect(),
            container_count,
        });
    }

    let mut by_cause = BTreeMap::<_, usize>::new();
    for reason in explained.iter().filter_map(|(_, explanation)| main_reason(explanation)) {
        *by_cause.entry(reason.cause()).or_default() += 1;
    }
    let left_out = apps.len() - attempts.len();
    let left_out =
        (left_out > 0).then(|| format!("{} more did not fit in this page; --app shows any", count(left_out)));
    let report = Report {
        description: shown(description),
        headline: format!(
            "Waiting: {} of {}",
            count(by_cause.values().sum::<usize>()),
            counted(apps.len(), "application")
        ),
        causes: by_cause
            .into_iter()
            .map(|(cause, apps)| (cause.code(), format!("{}, as {}", count(apps), cause.label())))
            .collect(),
        notes: notes.iter().chain(&left_out).map(|note| shown(note)).collect(),
        attempts: attempts.render(&COLUMNS, columns, (apps.len() == 1).then_some(1))?,
    };
    page::write(out, "Why applications wait", &report, SCRIPT)
}

fn main_reason(explanation: &Option<Explanation>) -> Option<&Reason> {
    explanation.as_ref()?.main_reason()
}

/// The first rows under [`CONTAINER_COLUMNS`], and how many containers there are.
fn containers(scheduler: &FairScheduler, known: &Known) -> (Vec<[String; 4]>, u64) {
    let untold = || "-".to_owned();
    let mut live: Vec<Container> =
        known.app.iter().flat_map(|&app| scheduler.app(app)).flat_map(|app| app.containers()).collect();
    live.reverse();
    let of_live = live.iter().map(|held| {
        let role = if held.is_master { "master" } else { "task" };
        let node = scheduler.node(held.node).map_or(untold(), |node| node.name().to_owned());
        [format!("{} ({role})", held.number), node, held.size.to_string(), untold()]
    });
    let of_logs =
        known.logs.iter().map(|logs| [logs.container_id.clone(), logs.node_id.clone(), untold(), files(logs)]);
    let master = known.master_host.iter().filter(|_| known.logs.is_empty() && known.running > 0);
    let of_reply = master.map(|host| ["master".to_owned(), host.clone(), untold(), untold()]);
    let all = known.running.max((live.len() + known.logs.len()) as u64);
    (of_logs.chain(of_live).chain(of_reply).take(MOST_CONTAINERS).collect(), all)
}

fn files(logs: &ContainerLogs) -> String {
    let describe = |file: &LogFile| {
        let mut facts = Vec::from_iter(file.bytes.map(|bytes| counted(bytes, "byte")));
        facts.extend(Some(file.modified.clone()).filter(|time| !time.is_empty()));
        if facts.is_empty() { file.name.clone() } else { format!("{} ({})", file.name, facts.join(", ")) }
    };
    let files: Vec<String> = logs.files.iter().map(describe).collect();
    let files = if files.is_empty() { "none".to_owned() } else { files.join("; ") };
    if logs.aggregation.is_empty() { files } else { format!("{}: {files}", logs.aggregation.to_lowercase()) }
}
