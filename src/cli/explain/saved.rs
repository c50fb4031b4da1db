//! The moment at which a real cluster's replies were saved.

use std::path::Path;

use super::moment::{Moment, Subject, unknown_app};
use crate::cli::context::Context;
use crate::explain::words::ResourceNames;
use crate::formats::allocations::amounts;
use crate::formats::rest::App;
use crate::formats::snapshot::{self, Absence, Diagnosis, Replies, Snapshot, number_of};
use crate::formats::{InputError, Source, read_any_cluster};
use crate::model::AppId;
use crate::report::html::moment::Known;
use crate::report::units::counted;
use crate::scenario::{Scenario, ScenarioError, load_nodes};

pub(super) fn moment(
    apps: &Path,
    queues: Option<&Path>,
    scenario: &Scenario,
    wanted: Option<&str>,
    context: Context<'_>,
) -> Result<Moment, ScenarioError> {
    let nodes = scenario.workload.nodes.as_deref().unwrap_or_default();
    if [apps, Path::new(nodes)].into_iter().chain(queues).filter(|&file| file == Path::new("-")).count() > 1 {
        return Err(ScenarioError::usage(
            "only one of --apps, --nodes and --scheduler can be standard input",
            "save the others as files",
        ));
    }
    let setup = context.diagnosing(|diagnostics| scenario.config.load(diagnostics))?;
    let settings = setup.config.settings();
    let reply = nodes.trim().parse::<f64>().is_err().then(|| Source::read(nodes)).transpose()?;
    let (nodes, mut notes) = match &reply {
        Some(source) => read_any_cluster(source, settings, &setup.node_size).map(|read| (read.nodes, read.notes))?,
        None => (context.diagnosing(|diagnostics| load_nodes(nodes, &setup, diagnostics))?, Vec::new()),
    };
    if !nodes.is_empty() {
        context.diagnosing(|diagnostics| setup.check_cluster(&nodes, diagnostics));
    }
    if scenario.config.allocation_file(&setup.site)?.is_none() {
        notes.push("no allocation file was given, so every queue has the default limits; see --allocations".to_owned());
    }
    let master = scenario.workload.master_size.as_ref().map(|text| amounts::size("--master-size", text, settings));
    let (apps, queues) = (Source::read(apps)?, queues.map(Source::read).transpose()?);
    let replies = Replies { apps: &apps, nodes, nodes_file: reply.as_ref(), scheduler: queues.as_ref() };
    let snapshot = snapshot::rebuild(setup.config.clone(), &replies, master.transpose()?)?;
    let subject = wanted.map(|wanted| subject(&snapshot, wanted)).transpose()?;
    let listed = snapshot.apps.iter().filter(|(app, handle)| match &subject {
        Some(subject) => subject.name == app.id,
        None => handle.is_ok(),
    });
    let listed = listed.map(|(app, handle)| known(app, handle.as_ref().ok().copied())).collect();
    let Snapshot { scheduler, apps, observed, notes: assumptions } = snapshot;
    let diagnoses = apps.iter().filter_map(|(app, _)| Some((app.id.clone(), Diagnosis::of(app)?))).collect();
    notes.extend(assumptions);
    let finished = match observed.finished.len() {
        0 => String::new(),
        finished => format!(" and {} with containers", counted(finished, "finished one")),
    };
    let unhealthy = observed.unhealthy.as_ref().map(|nodes| format!(" {nodes}.")).unwrap_or_default();
    let names = ResourceNames::of(settings);
    let description = format!(
        "As saved: {}{finished} on {}, using {} of {}.{unhealthy}",
        counted(scheduler.apps().count() - observed.finished.len(), "live application"),
        counted(scheduler.nodes().count(), "node"),
        names.spell(scheduler.usage()),
        names.spell(scheduler.capacity())
    );
    let mut moment = Moment {
        scheduler,
        description,
        subject,
        listed,
        notes,
        observed,
        diagnoses,
        advice: None,
        is_simulated: false,
    };
    moment.try_changes()?;
    Ok(moment)
}

fn known(app: &App, handle: Option<AppId>) -> Known {
    let diagnostics = Some(app.diagnostics.trim()).filter(|text| !text.is_empty());
    Known {
        name: app.id.clone(),
        label: app.name.clone(),
        queue: app.queue.clone(),
        user: app.user.clone(),
        state: app.state.clone(),
        app: handle,
        remarks: diagnostics.map(|text| format!("Hadoop's own diagnostics: {text}")).into_iter().collect(),
        container_count: app.running_containers.unwrap_or(0).try_into().unwrap_or(0),
        master_host: app.master_host.clone(),
        ..Known::default()
    }
}

/// An id goes before a number, and that before a name. Of several, a live one goes first, then the newest.
fn subject(snapshot: &Snapshot, wanted: &str) -> Result<Subject, ScenarioError> {
    let number = wanted.parse::<u32>().ok();
    let matches = snapshot.apps.iter().filter_map(|entry @ (app, handle)| {
        let closeness = [app.id == wanted, number.is_some() && number_of(&app.id) == number, app.name == wanted];
        closeness.contains(&true).then_some(((closeness, handle.is_ok()), entry))
    });
    let ids = || snapshot.apps.iter().rev().map(|(app, _)| &*app.id);
    let (_, (app, handle)) =
        matches.max_by_key(|&(rank, _)| rank).ok_or_else(|| unknown_app(wanted, "the reply", ids()))?;
    let handle = match handle {
        Ok(app) => Ok(*app),
        Err(Absence::NotLive) => Err(format!("its state is {}, so the scheduler does not have it", app.state)),
        Err(Absence::NoQueue(cause)) => {
            let cause = format!("the queue of {}, {cause}", app.id);
            return Err(InputError::new("--app", cause, "give the allocation file in force").into());
        }
    };
    let diagnostics = Some(app.diagnostics.trim().to_owned()).filter(|text| !text.is_empty());
    Ok(Subject { name: app.id.clone(), state: app.state.clone(), app: handle, diagnostics })
}
