//! The flags that name a workload and a cluster.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::swim_args::SwimArgs;
use super::values;
use crate::formats::{Source, TraceFormat};
use crate::model::Millis;
use crate::scenario::WorkloadFiles;
use crate::workload::MasterModel;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Workload")]
pub(super) struct WorkloadArgs {
    /// The jobs: a ResourceManager's log, a saved /ws/v1/cluster/apps, a Spark event log, CSV, SLS JSON, Rumen, SYNTH,
    /// SWIM, SWF or Alibaba, gzipped or not; a folder of such; or - for standard input. May be repeated
    #[arg(long, value_name = "FILE")]
    trace: Vec<PathBuf>,
    /// The traces' format [default: told from the content of each]
    #[arg(long, value_parser = values::trace_format(), ignore_case = true, requires = "trace", conflicts_with = "demo")]
    format: Option<TraceFormat>,
    /// A built-in workload with queues and nodes of its own, in place of a trace
    #[arg(long, conflicts_with = "trace")]
    demo: bool,
    /// A number of nodes, an SLS nodes file or a saved /ws/v1/cluster/nodes [default: the trace's own, else 100]
    #[arg(long, value_name = "COUNT|FILE")]
    nodes: Option<String>,
    /// The size of a task for which the trace gives none [default: from sls-runner.xml, else 1024 mb, 1 vcores]
    #[arg(long, value_name = "SIZE", conflicts_with = "demo")]
    container_size: Option<String>,
    /// The size of a master for which the trace gives none [default: from sls-runner.xml, else 1024 mb, 1 vcores]
    #[arg(long, value_name = "SIZE", conflicts_with = "demo")]
    master_size: Option<String>,
    /// Multiplies the load, by dividing the times between submissions
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    load: Option<f64>,
    /// Gives each job without a deadline one: its submission plus so many times its shortest run
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    slack: Option<f64>,
    /// The master of each job that has the default one, stages
    #[arg(long, value_name = "MODEL", value_parser = values::master_model(), ignore_case = true)]
    master_model: Option<MasterModel>,
    /// Start here: after a time such as 2h, or at a clock time such as 14:30 or "2026-03-01 14:30"
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// Leave out the jobs that are submitted from this time on
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    /// From the grant of a master's container until it runs, such as 5s [default: the trace's own, else 0]
    #[arg(long, value_name = "TIME", value_parser = values::parse_time)]
    master_startup: Option<Millis>,
    /// How long a master keeps its container after its job has finished [default: the trace's own, else 0]
    #[arg(long, value_name = "TIME", value_parser = values::parse_time)]
    master_linger: Option<Millis>,
    /// From the grant of any other container until its task runs [default: the trace's own, else 0]
    #[arg(long, value_name = "TIME", value_parser = values::parse_time)]
    launch_time: Option<Millis>,
    #[command(flatten)]
    swim: SwimArgs,
}

impl WorkloadArgs {
    pub(super) fn files(&self, texts: &[Arc<Source>]) -> WorkloadFiles {
        let flags = self.clone();
        WorkloadFiles {
            traces: flags.trace,
            texts: texts.to_vec(),
            format: flags.format,
            demo: flags.demo,
            given: None,
            nodes: flags.nodes,
            container_size: flags.container_size,
            master_size: flags.master_size,
            load: flags.load,
            slack: flags.slack,
            master_model: flags.master_model,
            from: flags.from,
            to: flags.to,
            master_startup: flags.master_startup,
            master_linger: flags.master_linger,
            launch_time: flags.launch_time,
            swim: flags.swim.settings(),
        }
    }
}
