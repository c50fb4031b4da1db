//! The flags that name a workload and a cluster.

use std::path::PathBuf;

use clap::Args;

use super::swim_args::SwimArgs;
use super::values;
use crate::formats::TraceFormat;
use crate::scenario::WorkloadFiles;
use crate::workload::MasterModel;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Workload")]
pub(super) struct WorkloadArgs {
    /// The jobs: SWIM, SLS JSON, Rumen, SYNTH, SWF, Alibaba, CSV or a saved /ws/v1/cluster/apps, gzipped or not; - is standard input
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The trace's format [default: told from its content]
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
    #[command(flatten)]
    swim: SwimArgs,
}

impl WorkloadArgs {
    pub(super) fn files(&self) -> WorkloadFiles {
        let Self { trace, format, demo, nodes, container_size, master_size, load, slack, master_model, swim } =
            self.clone();
        let swim = swim.settings();
        WorkloadFiles {
            trace,
            format,
            demo,
            given: None,
            nodes,
            container_size,
            master_size,
            load,
            slack,
            master_model,
            swim,
        }
    }
}
