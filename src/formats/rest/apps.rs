//! `/ws/v1/cluster/apps`.

use super::{Amounts, FIGURE, check_room, for_each_entry};
use crate::formats::json::{Document, Object};
use crate::formats::kind::Kind;
use crate::formats::number::{INSTANT, INT, excerpt};
use crate::formats::{InputError, Source};
use crate::model::Millis;
use crate::workload::limits::MAX_JOBS;

/// The most requests of one application: two for each node and rack of a large cluster.
const MAX_REQUESTS: u64 = 100_000;
const FETCH_AS_ADMINISTRATOR: &str = "fetch it as an administrator, who is in yarn.admin.acl: add ?user.name=yarn to \
    the address, or under Kerberos use curl -L --negotiate -u :";

/// One application. Times count from 1970.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct App {
    pub(crate) id: String,
    pub(crate) name: String,
    /// Such as `MAPREDUCE` or `SPARK`.
    pub(crate) application_type: String,
    pub(crate) user: String,
    /// With or without `root.` in front.
    pub(crate) queue: String,
    /// In capitals, such as `ACCEPTED` or `RUNNING`.
    pub(crate) state: String,
    pub(crate) started: Millis,
    pub(crate) launched: Option<Millis>,
    /// Whether `launched` is `None` only if it was never launched. Old releases do not give the time.
    pub(crate) tells_launch: bool,
    pub(crate) finished: Option<Millis>,
    pub(crate) elapsed: Option<Millis>,
    /// What it holds now, or `None` once it has finished.
    pub(crate) allocated_mb: Option<i64>,
    pub(crate) allocated_vcores: Option<i64>,
    pub(crate) running_containers: Option<i64>,
    /// The size of the containers for which it has reserved nodes. Hadoop 2.6 and 2.7 do not say.
    pub(crate) reserved_mb: i64,
    pub(crate) reserved_vcores: i64,
    /// What it has used so far, or `None` from a ResourceManager that does not count it.
    pub(crate) memory_seconds: Option<i64>,
    pub(crate) vcore_seconds: Option<i64>,
    /// The part of those totals that preempted containers used.
    pub(crate) preempted_memory_seconds: i64,
    pub(crate) preempted_vcore_seconds: i64,
    /// How many were preempted, if the ResourceManager says.
    pub(crate) preempted_masters: Option<i64>,
    pub(crate) preempted_tasks: Option<i64>,
    pub(crate) unmanaged: bool,
    pub(crate) diagnostics: String,
    /// The host of its master, without the port.
    pub(crate) master_host: Option<String>,
    pub(crate) requests: Vec<Request>,
}

impl App {
    pub(crate) fn preempted_containers(&self) -> Option<u64> {
        [self.preempted_masters, self.preempted_tasks].into_iter().flatten().map(i64::unsigned_abs).reduce(|a, b| a + b)
    }

    /// `AppInfo` leaves out the times and what is held for a caller who may not view the application.
    fn is_masked(&self) -> bool {
        self.started == 0 && self.elapsed == Some(0)
    }
}

/// One entry of `resourceRequests`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Request {
    pub(crate) priority: i32,
    pub(crate) allocation_id: i64,
    /// A node, a rack or `*`.
    pub(crate) place: String,
    pub(crate) size: Amounts,
    pub(crate) count: u32,
    pub(crate) relax_locality: bool,
}

/// The applications of one or more replies, in the file's order.
pub(crate) fn read_apps(source: &Source) -> Result<Vec<App>, InputError> {
    let mut apps = Vec::new();
    for_each_entry(&Document::parse(source)?, Kind::Apps, ("apps", "app"), |entry| {
        check_room(&apps, MAX_JOBS, entry, "applications")?;
        let app = app(entry)?;
        if app.is_masked() {
            let cause = format_args!(
                "the reply is masked: {} has startedTime 0, as for a caller who may not view it",
                excerpt(&app.id)
            );
            return Err(entry.error(cause, FETCH_AS_ADMINISTRATOR));
        }
        apps.push(app);
        Ok(())
    })?;
    Ok(apps)
}

fn app(entry: &Object) -> Result<App, InputError> {
    let text = |key| entry.text(key).map(Option::unwrap_or_default);
    let or_default = |key| entry.text(key).map(|text| text.unwrap_or_else(|| "default".to_owned()));
    let figure = |key| entry.whole(key, FIGURE).map(|figure| figure.filter(|&figure: &i64| figure >= 0));
    let time = |key| entry.whole(key, -1..=*INSTANT.end()).map(|time| time.and_then(|time: i64| time.try_into().ok()));
    let reached = |key| time(key).map(|time: Option<Millis>| time.filter(|&time| time > 0));
    let mut requests = Vec::new();
    for wanted in entry.list("resourceRequests")? {
        let wanted = wanted?;
        check_room(&requests, MAX_REQUESTS, &wanted, "requests of one application")?;
        requests.push(request(&wanted)?);
    }
    let address = entry.text("amHostHttpAddress")?.or(entry.text("masterNodeId")?);
    Ok(App {
        id: entry.require("id")?.text()?.into_owned(),
        name: text("name")?,
        application_type: text("applicationType")?,
        user: or_default("user")?,
        queue: or_default("queue")?,
        state: text("state")?.to_ascii_uppercase(),
        started: entry.require("startedTime")?.whole(INSTANT)?,
        launched: reached("launchTime")?,
        tells_launch: entry.has("launchTime"),
        finished: reached("finishedTime")?,
        elapsed: time("elapsedTime")?,
        allocated_mb: figure("allocatedMB")?,
        allocated_vcores: figure("allocatedVCores")?,
        running_containers: figure("runningContainers")?,
        reserved_mb: figure("reservedMB")?.unwrap_or(0),
        reserved_vcores: figure("reservedVCores")?.unwrap_or(0),
        memory_seconds: figure("memorySeconds")?,
        vcore_seconds: figure("vcoreSeconds")?,
        preempted_memory_seconds: figure("preemptedMemorySeconds")?.unwrap_or(0),
        preempted_vcore_seconds: figure("preemptedVcoreSeconds")?.unwrap_or(0),
        preempted_masters: figure("numAMContainerPreempted")?,
        preempted_tasks: figure("numNonAMContainerPreempted")?,
        unmanaged: entry.flag("unmanagedApplication")?.unwrap_or(false),
        diagnostics: text("diagnostics")?,
        master_host: address.map(|address| super::nodes::host_of(&address).to_owned()),
        requests,
    })
}

fn request(entry: &Object) -> Result<Request, InputError> {
    // Before Hadoop 3 the priority is an object, `{"priority": 20}`.
    let priority = match entry.get("priority")? {
        Some(nested) if nested.is_object() => nested.object()?.whole("priority", INT)?,
        _ => entry.whole("priority", INT)?,
    };
    Ok(Request {
        priority: priority.unwrap_or(0),
        allocation_id: entry.whole("allocationRequestId", FIGURE)?.unwrap_or(0),
        place: entry.text("resourceName")?.unwrap_or_else(|| "*".to_owned()),
        size: entry.get("capability")?.map(Amounts::read).transpose()?.unwrap_or_default(),
        count: entry.whole::<i32>("numContainers", INT)?.unwrap_or(0).max(0).unsigned_abs(),
        relax_locality: entry.flag("relaxLocality")?.unwrap_or(true),
    })
}
