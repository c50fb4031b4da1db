//! `report.html` of `explain`: the attempt views of one moment.

use std::io::{self, Write};

use askama::Template;

use super::attempts::{Attempt, Attempts, Cell, Column, SCRIPT, shown};
use super::figures::colour;
use super::{jobs, page};
use crate::explain::words::ResourceNames;
use crate::explain::{Element, Explanation, HolderIndex, Holders, Observed, Reason};
use crate::formats::rest::{ContainerLogs, LogFile};
use crate::model::{AppId, Container};
use crate::report::causes::{lost, noun};
use crate::report::units::{count, counted, duration};
use crate::report::waits::{Group, MOST_NAMED, by_cause};
use crate::scheduler::FairScheduler;
use crate::sim::{ContainerRecord, Wait};

const MOST_CONTAINERS: usize = 1_000;
const MOST_CARDS: usize = 50;
/// A narrow screen shows the first three. A real cluster's replies do not tell the second.
const COLUMNS: [Column; 6] = [
    ("Application", "text"),
    ("Waited", "time"),
    ("Waits for", "choice"),
    ("Queue", "choice"),
    ("User", "text"),
    ("State", "choice"),
];
const CONTAINER_COLUMNS: [Column; 5] =
    [("Container", "text"), ("Node", "text"), ("Size", "text"), ("State", "text"), ("Log files", "text")];

/// What is known of an application beside the scheduler's state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Known {
    pub(crate) name: String,
    /// What its user called it, where the name is an id.
    pub(crate) label: String,
    pub(crate) queue: String,
    pub(crate) user: String,
    pub(crate) state: String,
    /// Its handle, while the scheduler has it.
    pub(crate) app: Option<AppId>,
    pub(crate) remarks: Vec<String>,
    pub(crate) waits: Vec<Wait>,
    /// How many containers it has had in a simulation, or has running on a real cluster.
    pub(crate) container_count: u64,
    /// Its first containers in a simulation.
    pub(crate) history: Vec<ContainerRecord>,
    /// All that a real ResourceManager tells of where they run.
    pub(crate) master_host: Option<String>,
    pub(crate) logs: Vec<ContainerLogs>,
}

#[derive(Template)]
#[template(path = "moment.html")]
struct Report {
    description: String,
    headline: String,
    advice: Vec<String>,
    cards: Vec<Card>,
    notes: Vec<String>,
    attempts: String,
}

/// The applications that one limit holds, as the terminal gives them.
struct Card {
    heading: String,
    colour: usize,
    code: &'static str,
    count: String,
    reason: String,
    remedy: Option<String>,
    holders: Option<String>,
    further: Vec<String>,
    /// The first few, each with its number if it is in the page.
    named: Vec<(Option<usize>, String)>,
    more: String,
}

/// With one application, the page opens at its attempt view.
pub(crate) fn write(
    out: &mut dyn Write,
    scheduler: &FairScheduler,
    observed: &Observed,
    description: &str,
    advice: &[String],
    apps: &[Known],
    notes: &[String],
) -> io::Result<()> {
    let mut explainer = scheduler.explainer();
    let explanations = apps.iter().map(|known| explainer.explain_observed(known.app?, observed).ok());
    let mut explained: Vec<(&Known, Option<Explanation>)> = apps.iter().zip(explanations).collect();
    let age =
        |known: &Known| known.app.and_then(|app| scheduler.app(app).ok()).map(|app| (app.start_time(), app.number()));
    explained.sort_by_key(|(known, found)| (known.logs.is_empty(), main_reason(found).is_none(), age(known)));

    let has_logs = apps.iter().any(|known| !known.logs.is_empty());
    let columns = &CONTAINER_COLUMNS[..CONTAINER_COLUMNS.len() - usize::from(!has_logs)];
    let has_waits = apps.iter().any(|known| !known.waits.is_empty());
    let mut attempts = Attempts::with_remedies();
    for (number, (known, explanation)) in (1..).zip(&explained) {
        if attempts.is_full() {
            break;
        }
        let (containers, container_count) = containers(scheduler, known);
        let reason = main_reason(explanation);
        let cause = reason.map_or("nothing", |reason| noun(Some(reason.cause())));
        let waited = lost(&known.waits);
        let mut cells = vec![Cell::Text(&known.name)];
        cells.extend(has_waits.then_some(Cell::Number(Some(waited))));
        cells.extend([cause, &known.queue, &known.user, &known.state].map(Cell::Text));
        attempts.push(&Attempt {
            number,
            cells,
            label: &known.label,
            keywords: reason.map(Reason::code).into_iter().collect(),
            is_stuck: false,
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

    let numbered = (1..).zip(&explained).filter_map(|(number, (_, found))| Some((number, found.as_ref()?)));
    let (numbers, explanations): (Vec<usize>, Vec<&Explanation>) = numbered.unzip();
    let groups = by_cause(explanations);
    let number_at = |place: usize| Some(numbers[place]).filter(|&number| number <= attempts.len());
    let left_out = [
        (apps.len() - attempts.len(), "application", "--app shows any"),
        (groups.len().saturating_sub(MOST_CARDS), "cause", "the terminal lists all"),
    ];
    let left_out = left_out
        .into_iter()
        .filter(|(more, ..)| *more > 0)
        .map(|(more, what, remedy)| format!("{} did not fit in this page; {remedy}", counted(more, what)));
    let waiting: usize = groups.iter().map(|group| group.apps.len()).sum();
    let titles: Vec<Column> = COLUMNS.into_iter().filter(|&(_, kind)| has_waits || kind != "time").collect();
    let mut holders = HolderIndex::new(scheduler, observed);
    let report = Report {
        description: shown(description),
        advice: advice.iter().map(|advice| shown(advice)).collect(),
        headline: format!("Waiting: {} of {}", count(waiting), counted(apps.len(), "application")),
        cards: groups.iter().take(MOST_CARDS).map(|group| card(group, holders.of(group.reason), number_at)).collect(),
        notes: notes.iter().cloned().chain(left_out).map(|note| shown(&note)).collect(),
        attempts: attempts.render(&titles, columns, (apps.len() == 1).then_some(1))?,
    };
    page::write(out, &format!("{}. {}", report.headline, report.description), &report, SCRIPT)
}

fn card(
    group @ Group { reason, apps, places, .. }: &Group,
    holders: Option<&Holders>,
    number_at: impl Fn(usize) -> Option<usize>,
) -> Card {
    let shared = reason.element().filter(|element| element.is_shared(reason.queue()));
    let cause = shared.map_or(noun(Some(reason.cause())).to_owned(), Element::title);
    let more = apps.len().saturating_sub(MOST_NAMED);
    let setter = reason.queue().or(reason.user());
    Card {
        heading: shown(&setter.map_or(format!("Waiting for {cause}"), |setter| format!("{setter}: {cause}"))),
        colour: colour(Some(reason.cause())),
        code: reason.code(),
        count: counted(apps.len(), "application"),
        reason: shown(&format!("For {}, {reason}", apps[0])),
        remedy: reason.remedy().map(|remedy| shown(&remedy)),
        holders: holders.map(|holders| shown(&holders.to_string())),
        further: group.further().iter().map(|sentence| shown(sentence)).collect(),
        named: places.iter().zip(apps).take(MOST_NAMED).map(|(&place, name)| (number_at(place), shown(name))).collect(),
        more: if more > 0 { format!(" and {} more", count(more)) } else { String::new() },
    }
}

fn main_reason(explanation: &Option<Explanation>) -> Option<&Reason> {
    explanation.as_ref()?.main_reason()
}

/// The first rows under [`CONTAINER_COLUMNS`], and how many containers there are.
fn containers(scheduler: &FairScheduler, known: &Known) -> (Vec<[String; 5]>, u64) {
    let (untold, running) = (|| "-".to_owned(), || "running".to_owned());
    let names = ResourceNames::of(scheduler.config().settings());
    let title = |number: u32, is_master| format!("{number} ({})", if is_master { "master" } else { "task" });
    let mut live: Vec<Container> =
        known.app.iter().flat_map(|&app| scheduler.app(app)).flat_map(|app| app.containers()).collect();
    live.reverse();
    let of_live = live.iter().map(|held| {
        let node = scheduler.node(held.node).map_or(untold(), |node| node.name().to_owned());
        [title(held.number, held.is_master), node, names.spell(&held.size), running(), untold()]
    });
    let of_history = known.history.iter().filter_map(|held| {
        let state = held.ended.map(|(time, fate)| format!("{} at {}", jobs::outcome(fate), duration(time)))?;
        Some([title(held.number, held.is_master), held.node.to_string(), names.spell(&held.size), state, untold()])
    });
    let of_logs = known
        .logs
        .iter()
        .map(|logs| [logs.container_id.clone(), logs.node_id.clone(), untold(), untold(), files(logs)]);
    let master = known.master_host.iter().filter(|_| known.logs.is_empty() && known.container_count > 0);
    let of_reply = master.map(|host| ["master".to_owned(), host.clone(), untold(), running(), untold()]);
    let all = known.container_count.max((live.len() + known.logs.len()) as u64);
    (of_logs.chain(of_live).chain(of_history).chain(of_reply).take(MOST_CONTAINERS).collect(), all)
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
