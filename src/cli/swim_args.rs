//! The flags that fill in what a SWIM trace leaves open.

use std::num::NonZeroU64;

use clap::Args;

use super::values::parse_time;
use crate::model::Millis;
use crate::scenario::SwimSettings;
use crate::workload::limits::{MAX_DURATION, MAX_JOBS};

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "SWIM model (a map per started 128 MiB of input, a reduce per started GiB of shuffle)")]
pub(super) struct SwimArgs {
    /// What every task takes, before the time for its bytes [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = task_time)]
    task_startup: Option<Millis>,
    /// MiB a second at which a task reads and writes its part of the job's bytes [default: 4]
    #[arg(long, value_name = "MIB", value_parser = task_rate)]
    task_rate: Option<NonZeroU64>,
    /// The longest that a task takes by that formula [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = task_time)]
    task_limit: Option<Millis>,
    /// One time for every map, in place of the formula
    #[arg(long, value_name = "TIME", value_parser = task_time)]
    map_time: Option<Millis>,
    /// One time for every reduce, in place of the formula
    #[arg(long, value_name = "TIME", value_parser = task_time)]
    reduce_time: Option<Millis>,
    /// The container of a map [default: --container-size]
    #[arg(long, value_name = "SIZE")]
    map_size: Option<String>,
    /// The container of a reduce [default: --container-size]
    #[arg(long, value_name = "SIZE")]
    reduce_size: Option<String>,
    /// The queues that jobs are drawn for by the seed, such as "etl=3,adhoc"
    /// [default: the declared leaf queues, equally likely; with none, jobs name no queue]
    #[arg(long, value_name = "NAME[=WEIGHT],...", value_parser = weighted_names)]
    queues: Option<Names>,
    /// The users that jobs are drawn for by the seed: names as for --queues, or a number of them
    /// [default: one, named default]
    #[arg(long, value_name = "COUNT|NAMES", value_parser = users)]
    users: Option<Names>,
}

/// Names with their weights.
#[derive(Clone, Debug, Default, PartialEq)]
struct Names(Vec<(String, u32)>);

impl SwimArgs {
    pub(super) fn settings(self) -> SwimSettings {
        let Self { task_startup, task_rate, task_limit, map_time, reduce_time, map_size, reduce_size, queues, users } =
            self;
        let [queues, users] = [queues, users].map(|names| names.unwrap_or_default().0);
        SwimSettings {
            task_startup,
            task_rate,
            task_limit,
            map_time,
            reduce_time,
            map_size,
            reduce_size,
            queues,
            users,
        }
    }
}

fn task_time(text: &str) -> Result<Millis, String> {
    Some(parse_time(text)?).filter(|&time| time <= MAX_DURATION).ok_or("give at most 10 years".to_owned())
}

fn task_rate(text: &str) -> Result<NonZeroU64, String> {
    let mebibytes = text.parse().ok().filter(|rate: &f64| (0.001..=1e9).contains(rate));
    let bytes = mebibytes.and_then(|rate| NonZeroU64::new((rate * f64::from(1 << 20)) as u64));
    bytes.ok_or("give a number of MiB a second, from 0.001 to 1000000000".to_owned())
}

fn weighted_names(text: &str) -> Result<Names, String> {
    let entry = |entry: &str| {
        let (name, weight) = entry.split_once('=').unwrap_or((entry, "1"));
        let weight = weight.trim().parse().ok().filter(|&weight| weight > 0 && !name.trim().is_empty());
        let remedy = || format!("{entry:?} is not NAME or NAME=WEIGHT, with a whole weight of 1 or more");
        weight.map(|weight| (name.trim().to_owned(), weight)).ok_or_else(remedy)
    };
    text.split(',').map(entry).collect::<Result<_, _>>().map(Names)
}

fn users(text: &str) -> Result<Names, String> {
    match text.trim().parse::<i128>() {
        Ok(count) if (1..=MAX_JOBS.into()).contains(&count) => {
            Ok(Names((1..=count).map(|number| (format!("user{number}"), 1)).collect()))
        }
        Ok(_) => Err(format!("give 1 to {MAX_JOBS} users")),
        Err(_) => weighted_names(text),
    }
}
