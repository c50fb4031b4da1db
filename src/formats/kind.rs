//! Tells the kinds of JSON file apart, so that one in the wrong role is refused for what it is.

use super::InputError;
use super::json::Object;

/// What a JSON object at the top of a file is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Sls,
    Rumen,
    Synth,
    Apps,
    SparkEvent,
    SlsNodes,
    Nodes,
    Logs,
    Scheduler,
    Metrics,
    Conf,
    ServerError,
}

impl Kind {
    pub(super) fn of(object: &Object) -> Option<Self> {
        const SIGNS: [(Kind, &[&str]); 12] = [
            (Kind::Sls, &["job.tasks", "job.start.ms", "job.queue.name", "am.type", "num.nodes", "num.racks"]),
            (Kind::Rumen, &["jobID", "mapTasks"]),
            (Kind::Synth, &["workloads", "num_jobs"]),
            (Kind::Apps, &["apps", "app", "startedTime"]),
            (Kind::SparkEvent, &["Spark Version"]),
            (Kind::Nodes, &["nodeHostName", "availMemoryMB", "totalResource"]),
            (Kind::SlsNodes, &["rack"]),
            (Kind::Logs, &["containerLogsInfo", "containerLogsInfoes", "containerLogInfo"]),
            (Kind::Scheduler, &["scheduler", "schedulerInfo"]),
            (Kind::Metrics, &["clusterMetrics"]),
            (Kind::Conf, &["properties"]),
            (Kind::ServerError, &["RemoteException"]),
        ];
        let found = SIGNS.iter().find(|(_, keys)| keys.iter().any(|key| object.has(key))).map(|&(kind, _)| kind);
        found.or_else(|| (object.has("nodes") || object.has("node")).then_some(Self::Nodes))
    }

    /// Refuses an object that is plainly of another kind.
    pub(super) fn expect(object: &Object, wanted: Self) -> Result<(), InputError> {
        match Self::of(object) {
            Some(found) if found != wanted => Err(found.refuse(object, wanted.name())),
            _ => Ok(()),
        }
    }

    /// The error for an object of this kind that stands where something else is wanted.
    pub(super) fn refuse(self, object: &Object, wanted: &str) -> InputError {
        let remedy = match self {
            Self::Sls | Self::Rumen | Self::Synth | Self::Apps => "give it alone as --trace, without --format",
            Self::SparkEvent => "give it as --trace, without --format, and with one event on each line",
            Self::SlsNodes | Self::Nodes => "give it alone as --nodes",
            Self::Scheduler => {
                "it is for `explain --scheduler`; save /ws/v1/cluster/apps for the jobs and /ws/v1/cluster/nodes for the nodes"
            }
            Self::Logs | Self::Metrics => {
                "save /ws/v1/cluster/apps for the jobs and /ws/v1/cluster/nodes for the nodes"
            }
            Self::Conf => "give it as --site",
            Self::ServerError => "mend the request and save the reply again",
        };
        object.error(format_args!("this is {}, not {wanted}", self.name()), remedy)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Sls => "an SLS trace",
            Self::Rumen => "a Rumen trace",
            Self::Synth => "a SYNTH description",
            Self::Apps => "a reply of /ws/v1/cluster/apps",
            Self::SparkEvent => "a Spark event",
            Self::SlsNodes => "an SLS nodes file",
            Self::Nodes => "a reply of /ws/v1/cluster/nodes",
            Self::Logs => "a listing of container logs (containerLogsInfo)",
            Self::Scheduler => "a scheduler reply (/ws/v1/cluster/scheduler)",
            Self::Metrics => "a cluster metrics reply (/ws/v1/cluster/metrics)",
            Self::Conf => "a reply of /conf",
            Self::ServerError => "a server's error reply (RemoteException)",
        }
    }
}
