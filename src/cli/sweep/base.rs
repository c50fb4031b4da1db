//! The `[base]` of a sweep file, whose keys are the flags of `simulate`.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, Args, Command, FromArgMatches};

use super::file::{Flag, SweepFile};
use crate::cli::context::Context;
use crate::cli::options;
use crate::cli::simulation_args::SimulationArgs;
use crate::formats::InputError;
use crate::formats::finding::quoted;
use crate::scenario::{Scenario, ScenarioError};

pub(super) fn scenario(file: &SweepFile, context: Context<'_>) -> Result<Scenario, ScenarioError> {
    let command = SimulationArgs::augment_args(Command::new("simulate").no_binary_name(true));
    let command = command.mut_arg("verbose", |flag| flag.hide(true));
    let mut words = Vec::new();
    for Flag { name, values, offset } in &file.base {
        let given = options::find(&command, name).and_then(|flag| {
            let values: Vec<OsString> = values.iter().map(|value| located(flag, value, &file.folder)).collect();
            options::words(flag, &values, "give one; what varies goes under [grid]")
        });
        words.extend(given.map_err(|(fault, remedy)| {
            file.source.error_at(*offset, format_args!("{} {fault}", quoted(&format!("base.{name}"))), remedy)
        })?);
    }
    let parsed = command.try_get_matches_from(words).and_then(|matches| SimulationArgs::from_arg_matches(&matches));
    let scenario = parsed.map_err(|error| locate(&error, file))?.scenario(context)?;
    if scenario.workload.traces.is_empty() && !scenario.workload.demo {
        let remedy = "write trace = \"FILE\" or demo = true under [base]";
        return Err(InputError::new(file.source.name(), "there is no workload", remedy).into());
    }
    Ok(scenario)
}

/// A path starts from the folder of the file.
fn located(flag: &Arg, value: &str, folder: &Path) -> OsString {
    let takes = |kind| flag.get_value_names().into_iter().flatten().any(|name| name.contains(kind));
    let is_path = (takes("FILE") || takes("DIR")) && !(takes("COUNT") && value.parse::<f64>().is_ok());
    if is_path { folder.join(value).into() } else { value.into() }
}

/// The parser's complaint, on the line of the key that it is about.
fn locate(error: &clap::Error, file: &SweepFile) -> InputError {
    let (name, cause) = options::complaint(error);
    let flag = file.base.iter().find(|flag| flag.name == name).or(file.base.first());
    file.source.error_at(flag.map_or(0, |flag| flag.offset), cause, "see `yarn-fair simulate --help`")
}
