//! `/ws/v1/cluster/scheduler` of a Fair Scheduler.

use super::{Amounts, check_room, for_each_in};
use crate::formats::json::{Document, Object};
use crate::formats::kind::Kind;
use crate::formats::number::{INT, excerpt};
use crate::formats::{InputError, Source};

const MAX_QUEUES: u64 = 100_000;

/// One queue. `amMaxResources` is left out: it is a metric that stays as it was when a master was last tried.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Queue {
    /// Its full name.
    pub(crate) name: String,
    /// The applications that have had a container, if it is a leaf.
    pub(crate) active_apps: Option<u32>,
    /// `None` is no limit.
    pub(crate) max_apps: Option<u32>,
    /// Cut to the cluster's size in all but the oldest releases.
    pub(crate) maximum: Amounts,
    pub(crate) cluster: Amounts,
    pub(crate) used: Amounts,
    pub(crate) fair_share: Amounts,
    /// What a leaf's masters hold. Hadoop 2.6 and 2.7 do not say.
    pub(crate) masters: Option<Amounts>,
}

/// Every queue, each parent before its children.
pub(crate) fn read_scheduler(source: &Source) -> Result<Vec<Queue>, InputError> {
    const REMEDY: &str = "save one reply of /ws/v1/cluster/scheduler";
    let document = Document::parse(source)?;
    let mut replies = document.objects();
    let mut info = replies.next().ok_or_else(|| InputError::new(source.name(), "it has no reply", REMEDY))??;
    Kind::expect(&info, Kind::Scheduler)?;
    if let Some(second) = replies.next() {
        return Err(second?.error("this is a second reply", REMEDY));
    }
    for wrapper in ["scheduler", "schedulerInfo"] {
        if let Some(inner) = info.get(wrapper)? {
            info = inner.object()?;
        }
    }
    let Some(root) = info.get("rootQueue")? else {
        let other = match info.text("type")?.as_deref() {
            Some("capacityScheduler") => "the Capacity Scheduler",
            Some("fifoScheduler") => "the FIFO Scheduler",
            _ if info.has("capacity") => "the Capacity Scheduler",
            _ => return Err(info.error("this object has no rootQueue", REMEDY)),
        };
        let remedy = "only the Fair Scheduler is modelled: give the replies of a cluster that runs it";
        return Err(info.error(format_args!("this cluster runs {other}"), remedy));
    };
    let mut queues = Vec::new();
    add_subtree(&root.object()?, &mut queues)?;
    Ok(queues)
}

fn add_subtree(entry: &Object, queues: &mut Vec<Queue>) -> Result<(), InputError> {
    check_room(queues, MAX_QUEUES, entry, "queues")?;
    let name = entry.require("queueName")?.text()?.into_owned();
    let amounts = |key| {
        let read = Amounts::read(entry.require(key)?)?;
        if read.memory_mb < 0 || read.vcores < 0 {
            return Err(entry.error(format_args!("{key} of {:?} is negative", excerpt(&name)), "save the reply again"));
        }
        Ok(read)
    };
    let count = |key| entry.whole::<u32>(key, 0..=*INT.end());
    queues.push(Queue {
        active_apps: count("numActiveApps")?,
        max_apps: Some(entry.require("maxApps")?.whole::<i32>(INT)?)
            .filter(|&most| most != i32::MAX)
            .map(|most| most.max(0).unsigned_abs()),
        maximum: amounts("maxResources")?,
        cluster: amounts("clusterResources")?,
        used: amounts("usedResources")?,
        fair_share: amounts("fairResources")?,
        masters: entry.get("amUsedResources")?.map(Amounts::read).transpose()?,
        name,
    });
    // Up to Hadoop 2.7 the list has no `queue` around its entries.
    for_each_in(entry, "childQueues", "queue", |child| add_subtree(child, queues))
}
