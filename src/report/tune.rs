//! What `tune` found, for the terminal and as JSON.

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};
use similar::TextDiff;

use super::grid::table;
use super::text::printable;
use super::units::{count, counted, duration};
use crate::config::Release;
use crate::experiment::{Binding, Effect, Figures, TunedGoal, Tuning};
use crate::formats::json_out;
use crate::scenario::NODES_FILE;

/// How many of the queues that lose are listed. The JSON has all.
const MOST_LISTED: usize = 15;
const MOST_PINNED: usize = 4;

pub(crate) fn summary(tuning: &Tuning) -> io::Result<Value> {
    let mut summary = json!({"version": 1, "met": tuning.is_met()});
    if let (Value::Object(members), Value::Object(more)) = (&mut summary, json_out::to_value(tuning)?) {
        members.extend(more);
    }
    summary["diff"] = json!(diff(tuning));
    Ok(summary)
}

pub(crate) fn write(out: &mut dyn Write, tuning: &Tuning, folder: Option<&Path>, release: Release) -> io::Result<()> {
    writeln!(out, "{}\n\n{}\n", headline(tuning), table(goal_rows(tuning), 1))?;
    for goal in tuning.goals.iter().filter(|goal| !goal.is_met) {
        writeln!(out, "{}\n", printable(&what_binds(goal)))?;
    }
    limits_of_search(tuning).iter().try_for_each(|sentence| writeln!(out, "{}\n", printable(sentence)))?;
    if !tuning.edits.is_empty() {
        for edit in &tuning.edits {
            let remark = match edit.before.as_deref() {
                Some(same) if same == edit.after => "as it was; once declared, the queue needs its own".to_owned(),
                before => format!("was {}", before.unwrap_or("none")),
            };
            writeln!(out, "{}", printable(&format!("{edit} ({remark})")))?;
        }
        writeln!(out)?;
        // Tabs are a part of the layout, and harmless.
        let shown = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
        diff(tuning).lines().try_for_each(|line| writeln!(out, "{}", shown(line)))?;
        writeln!(out)?;
    }
    if !tuning.edits.is_empty() || tuning.nodes != tuning.nodes_before {
        writeln!(out, "{}\n", who_pays(&tuning.effects))?;
    }
    let seeds = |seeds: &[Option<u64>]| counted(seeds.len(), "seed");
    let (searched, confirmed) = (seeds(&tuning.search_seeds), seeds(&tuning.confirm_seeds));
    writeln!(
        out,
        "{}: searched with {searched}, and checked on {confirmed} more.",
        counted(tuning.simulations, "simulation")
    )?;
    let Some(folder) = folder else { return writeln!(out, "--out DIR writes the configuration.") };
    let nodes = tuning.files.iter().find(|file| file.name == NODES_FILE);
    let nodes = nodes.map(|file| format!(" --nodes {}", folder.join(&file.name).display())).unwrap_or_default();
    let release = if release == Release::default() { String::new() } else { format!(" --hadoop {release}") };
    writeln!(out, "{}", printable(&format!("To run it, give --conf-dir {}{nodes}{release}.", folder.display())))
}

fn headline(tuning: &Tuning) -> String {
    let edits = match tuning.edits.len() {
        0 => "no edit".to_owned(),
        edits => counted(edits, "edit"),
    };
    let nodes = match tuning.files.iter().any(|file| file.name == NODES_FILE) {
        true => format!(" on {} (there were {})", counted(tuning.nodes, "node"), count(tuning.nodes_before)),
        false => String::new(),
    };
    match (tuning.goals.iter().filter(|goal| !goal.is_met).count(), tuning.goals.len()) {
        (0, 1) => format!("The goal is met with {edits}{nodes}."),
        (0, _) => format!("Every goal is met with {edits}{nodes}."),
        (_, 1) => format!("The goal is not met. The nearest result has {edits}{nodes}."),
        (missed, all) => format!("Not met: {missed} of {all} goals. The nearest result has {edits}{nodes}."),
    }
}

fn goal_rows(tuning: &Tuning) -> Vec<Vec<String>> {
    let worst = format!("worst of {}", counted(tuning.search_seeds.len() + tuning.confirm_seeds.len(), "seed"));
    let titles = ["goal", "before", "after", &format!("{worst}: before"), "after", "met"].map(String::from);
    let row = |result: &TunedGoal| {
        let figures = [result.before, result.after, result.worst_before, result.worst_after];
        let verdict = if result.is_met { "yes" } else { "no" }.to_owned();
        [result.goal.to_string()]
            .into_iter()
            .chain(figures.map(|value| result.goal.show(value)))
            .chain([verdict])
            .collect()
    };
    std::iter::once(titles.into()).chain(tuning.goals.iter().map(row)).collect()
}

fn what_binds(result: &TunedGoal) -> String {
    let goal = &result.goal;
    if let Some(least) = result.least {
        let least = goal.show(Some(least));
        return format!("No setting can meet {goal}: if no job ever waited, the tasks themselves would give {least}.");
    }
    let describe = |Binding { queue, code, cause, owner, part }: &Binding| {
        let noun = cause.map_or(format!("being {code}"), |cause| cause.noun().to_owned());
        let owner =
            owner.as_ref().filter(|&owner| owner != queue).map(|owner| format!(" of {owner}")).unwrap_or_default();
        format!("in {queue}, {noun}{owner} ({:.0}%)", part * 100.0)
    };
    match result.binds.iter().filter(|binding| binding.part >= 0.01).map(describe).collect::<Vec<_>>() {
        causes if causes.is_empty() => {
            format!("No limit holds back {goal}: its jobs lose time only to their own start-up.")
        }
        causes => format!("What binds {goal}, as parts of the time lost: {}.", causes.join("; ")),
    }
}

/// What kept the search from a better result.
fn limits_of_search(tuning: &Tuning) -> Vec<String> {
    let pinned = tuning.pinned.iter().take(MOST_PINNED).map(String::as_str).collect::<Vec<_>>().join(", ");
    let sentences = [
        (
            !tuning.is_met() && !pinned.is_empty(),
            format!("The causes called first for settings that are pinned: {pinned}."),
        ),
        (tuning.is_cut_short && !tuning.is_met(), "The budget ran out; a larger --budget searches further.".to_owned()),
        (
            tuning.is_cut_short && tuning.is_met(),
            "The budget ran out, so fewer nodes may do; give a larger --budget.".to_owned(),
        ),
    ];
    sentences.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence)).collect()
}

fn who_pays(effects: &[Effect]) -> String {
    let losses: Vec<&Effect> = effects.iter().filter(|effect| effect.is_loss()).collect();
    if losses.is_empty() {
        return "Nobody pays: no queue's mean turnaround grows by 1% and 2 s, and none has more late jobs or kills, \
            or less for its services."
            .to_owned();
    }
    let has_services = losses.iter().any(|effect| effect.service_loss().is_some());
    let row = |effect: &&Effect| {
        let both = |show: &dyn Fn(&Figures) -> String| match [&effect.before, &effect.after].map(show) {
            [before, after] if before == after => before,
            [before, after] => format!("{before} -> {after}"),
        };
        let service = effect.service_loss().map_or("-".to_owned(), |part| format!("-{:.0}%", part * 100.0));
        let cells = [
            effect.queue.clone(),
            both(&|figures| figures.turnaround_time.map_or("-".to_owned(), duration)),
            effect.growth().map(|growth| format!("{:+.0}%", growth * 100.0)).unwrap_or_default(),
            both(&|figures| figures.waiting_time.map_or("-".to_owned(), duration)),
            both(&|figures| count(figures.late)),
            both(&|figures| count(figures.preempted)),
        ];
        cells.into_iter().chain(has_services.then_some(service)).collect()
    };
    let titles = ["who pays", "mean turnaround", "", "mean wait", "late", "preempted"];
    let titles = titles.into_iter().chain(has_services.then_some("services' memory")).map(String::from);
    let rows = std::iter::once(titles.collect()).chain(losses.iter().take(MOST_LISTED).map(row)).collect();
    match losses.len().saturating_sub(MOST_LISTED) {
        0 => table(rows, 1),
        more => format!("{}\nand {} more, which --json lists", table(rows, 1), count(more)),
    }
}

fn diff(tuning: &Tuning) -> String {
    let changed = tuning.files.iter().filter(|file| file.before != file.after);
    let of_file = changed.map(|file| {
        let (old, new) = (format!("a/{}", file.name), format!("b/{}", file.name));
        TextDiff::from_lines(&file.before, &file.after).unified_diff().context_radius(2).header(&old, &new).to_string()
    });
    of_file.collect()
}
