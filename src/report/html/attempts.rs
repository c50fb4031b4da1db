//! The table of applications and their attempt views, as the data from which the page's script draws them.
//!
//! Every cell is a number. Text stands once in a list, and a cell holds its index there.

use std::collections::HashMap;
use std::io;

use askama::Template;
use serde_json::{Value, json};

use super::figures::colour;
use crate::explain::words::ResourceNames;
use crate::explain::{Explanation, Reason, RequestExplanation};
use crate::model::Millis;
use crate::report::text::printable;
use crate::report::units::{count, counted};
use crate::report::{causes, tried};
use crate::sim::{Phase, Wait};

pub(super) const SCRIPT: &str = concat!(
    include_str!("templates/cells.js"),
    include_str!("templates/table.js"),
    include_str!("templates/attempt.js"),
    include_str!("templates/route.js"),
);
const LONGEST_TEXT: usize = 600;
const MOST_REQUESTS: usize = 20;
/// With the charts, a report then stays under 10 MB.
const MOST_BYTES: usize = 8_000_000;

/// Users' text, or a sentence that holds some, fit to be read.
pub(super) fn shown(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    printable(kept) + if kept.len() < text.len() { "…" } else { "" }
}

/// A title, and how the script shows its cells: `text`, `choice` (text with a filter), `time` or `count`.
pub(super) type Column = (&'static str, &'static str);

pub(super) enum Cell<'a> {
    Text(&'a str),
    Number(Option<u64>),
    /// A figure that had not stopped growing.
    AtLeast(u64),
}

/// All that is shown of one application.
#[derive(Default)]
pub(super) struct Attempt<'a> {
    /// Its address in the page is `#job-` and this.
    pub(super) number: usize,
    /// Its row of the table, with its name first.
    pub(super) cells: Vec<Cell<'a>>,
    /// What its user called it, where the name is an id.
    pub(super) label: &'a str,
    /// Further words by which the filter finds it.
    pub(super) keywords: Vec<&'a str>,
    pub(super) is_stuck: bool,
    pub(super) remarks: Vec<&'a str>,
    pub(super) waits: &'a [Wait],
    /// Each with the words for its moment and, in a simulation, its time.
    pub(super) explanations: Vec<(&'a str, Option<Millis>, &'a Explanation)>,
    /// What to say if there is no explanation.
    pub(super) unexplained: &'a str,
    pub(super) containers: Vec<Vec<Cell<'a>>>,
    /// How many containers it has had, listed or not.
    pub(super) container_count: u64,
}

#[derive(Default)]
pub(super) struct Attempts {
    indexes: HashMap<String, usize>,
    texts: Vec<String>,
    encoded: Vec<String>,
    bytes: usize,
    /// A run's own report has none, as they were not tried for each job.
    has_remedies: bool,
}

#[derive(Template)]
#[template(path = "attempts.html")]
struct Section {
    data: String,
}

impl Attempts {
    pub(super) fn with_remedies() -> Self {
        Self { has_remedies: true, ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.encoded.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes >= MOST_BYTES
    }

    pub(super) fn push(&mut self, attempt: &Attempt) {
        let wait = |wait: &Wait| {
            let name = self.text(&causes::name(wait));
            json!([name, colour(wait.cause), wait.time(Phase::Waiting), wait.time(Phase::Pending)])
        };
        let waits: Value = attempt.waits.iter().filter(|wait| wait.waiting > 0 || wait.pending > 0).map(wait).collect();
        let explanations = attempt.explanations.iter();
        let explanations: Value =
            explanations.map(|&(when, time, found)| self.explanation(when, time, found)).collect();
        let containers: Value = attempt.containers.iter().map(|cells| self.cells(cells)).collect();
        let remarks: Value = attempt.remarks.iter().map(|remark| self.text(remark)).collect();
        let (cells, unexplained) = (self.cells(&attempt.cells), self.text(attempt.unexplained));
        let keywords: Value = attempt.keywords.iter().map(|word| self.text(word)).collect();
        let encoded = json!([
            attempt.number,
            cells,
            remarks,
            waits,
            explanations,
            unexplained,
            containers,
            attempt.container_count,
            self.text(attempt.label),
            keywords,
            u8::from(attempt.is_stuck),
        ]);
        let encoded = encoded.to_string();
        self.bytes += encoded.len() + 1;
        self.encoded.push(encoded);
    }

    /// The attempt view, and the data for it and for the template `attempt_table.html`.
    /// The page opens at the attempt `only`, if one is given.
    pub(super) fn render(&self, columns: &[Column], containers: &[Column], only: Option<usize>) -> io::Result<String> {
        let layout = json!({"columns": columns, "containerColumns": containers, "only": only});
        let (texts, attempts) = (self.texts.join(","), self.encoded.join(","));
        let data = format!(r#"{{"layout":{layout},"texts":[{texts}],"attempts":[{attempts}]}}"#);
        Section { data }.render().map_err(io::Error::other)
    }

    fn text(&mut self, text: &str) -> usize {
        let text = shown(text);
        if let Some(&index) = self.indexes.get(&text) {
            return index;
        }
        // With no `<` in it, nothing can end the script element or open a comment there.
        let encoded = Value::from(&*text).to_string().replace('<', "\\u003c");
        self.bytes += encoded.len() + 1;
        self.indexes.insert(text, self.texts.len());
        self.texts.push(encoded);
        self.texts.len() - 1
    }

    fn cells(&mut self, cells: &[Cell]) -> Value {
        let encode = |cell: &Cell| match cell {
            Cell::Text(text) => json!(self.text(text)),
            Cell::Number(number) => json!(number),
            Cell::AtLeast(number) => json!({"atLeast": number}),
        };
        cells.iter().map(encode).collect()
    }

    fn explanation(&mut self, when: &str, time: Option<Millis>, explanation: &Explanation) -> Value {
        let Explanation { usage, fair_share, requests, admission, names, .. } = explanation;
        let [usage, fair_share] = [usage, fair_share].map(|size| names.spell(size));
        let mut facts = vec![format!("It holds {usage}, and its fair share is {fair_share}.")];
        facts.extend(explanation.place_in_line());
        facts.extend(tried::sentences(explanation));
        match requests.len() {
            0 => facts.push("It has no outstanding request.".to_owned()),
            1..=MOST_REQUESTS => {}
            all => facts.push(format!("These are the first {MOST_REQUESTS} of its {} requests.", count(all))),
        }
        let facts: Value = facts.iter().map(|fact| self.text(fact)).collect();
        let mut listed: Vec<Value> =
            requests.iter().take(MOST_REQUESTS).map(|request| self.request(request, names)).collect();
        if requests.is_empty() && !admission.is_empty() {
            listed.push(json!([self.text("Leave to run"), self.reasons(admission), []]));
        }
        json!([self.text(when), time, facts, listed])
    }

    fn request(&mut self, request: &RequestExplanation, names: &ResourceNames) -> Value {
        let RequestExplanation { priority, allocation_id, size, count, .. } = request;
        let what = if request.is_master { "Its master".to_owned() } else { counted(count, "container") };
        let id = if *allocation_id > 0 { format!(", allocation id {allocation_id}") } else { String::new() };
        let nodes: Value = request.nodes.iter().map(|group| self.text(&group.to_string())).collect();
        json!([
            self.text(&format!("{what} of {}, at priority {priority}{id}", names.spell(size))),
            self.reasons(&request.reasons),
            nodes
        ])
    }

    fn reasons(&mut self, reasons: &[Reason]) -> Value {
        let encode = |reason: &Reason| {
            let remedy = reason.remedy().filter(|_| self.has_remedies).map(|remedy| self.text(&remedy));
            json!([self.text(reason.code()), u8::from(reason.is_hard), self.text(&reason.to_string()), remedy])
        };
        reasons.iter().map(encode).collect()
    }
}
