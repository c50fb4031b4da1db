//! The `jobruntime.csv` of Hadoop's Scheduler Load Simulator. `docs/sls.md` defines the columns.

use std::io::{self, Write};

use super::run_csv::text_cell;
use crate::sim::Results;
use crate::workload::Workload;

/// As in SLS, a job gets its row when it finishes. `results` must have every job.
pub(crate) fn write(out: &mut dyn Write, workload: &Workload, results: &Results) -> io::Result<()> {
    let jobs = workload.jobs.iter().zip(&results.jobs);
    let mut finished: Vec<_> = jobs.filter_map(|(job, result)| Some((result.finished?, job, result))).collect();
    finished.sort_by_key(|&(end, ..)| end);
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(["JobID", "real_start_time", "real_end_time", "simulate_start_time", "simulate_end_time"])?;
    for (end, job, result) in finished {
        let stated_end = job.extras().stated_length.map_or(0, |length| job.submit.saturating_add(length));
        let times = [job.submit, stated_end, result.submitted, end].map(|time| time.to_string());
        csv.write_record([text_cell(&job.name)].into_iter().chain(times))?;
    }
    csv.flush()
}
