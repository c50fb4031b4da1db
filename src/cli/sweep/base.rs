//! The `[base]` of a sweep file, whose keys are the flags of `simulate`.

use std::ffi::OsString;
use std::path::Path;

use clap::error::ContextKind;
use clap::{Arg, ArgAction, Args, Command, FromArgMatches};

use super::file::{Flag, SweepFile};
use crate::cli::outcome::Failure;
use crate::cli::simulation_args::SimulationArgs;
use crate::formats::InputError;
use crate::formats::finding::{nearest, quoted};
use crate::scenario::Scenario;

pub(super) fn scenario(file: &SweepFile) -> Result<Scenario, Failure> {
    let command = SimulationArgs::augment_args(Command::new("simulate").no_binary_name(true));
    let known = || command.get_arguments().filter(|flag| flag.get_long().is_some_and(|name| name != "verbose"));
    let mut words = Vec::new();
    for Flag { name, values, offset } in &file.base {
        let refuse = |fault: &str, remedy: &str| {
            file.source.error_at(*offset, format_args!("{} {fault}", quoted(&format!("base.{name}"))), remedy).into()
        };
        let Some(flag) = known().find(|flag| flag.get_long() == Some(name)) else {
            let names: Vec<&str> = known().filter_map(Arg::get_long).collect();
            let likely = nearest(name, names.iter().copied()).map(|likely| format!("write {likely}"));
            return Err(refuse("is unknown", &likely.unwrap_or_else(|| format!("use one of {}", names.join(", ")))));
        };
        match (flag.get_action(), &values[..]) {
            (ArgAction::SetTrue, [value]) if value == "true" => words.push(format!("--{name}").into()),
            (ArgAction::SetTrue, [value]) if value == "false" => {}
            (ArgAction::SetTrue, _) => return Err(refuse("is a switch", "write true or false")),
            (ArgAction::Append, _) | (_, [_]) => {
                words.extend(values.iter().map(|value| word(flag, value, &file.folder)))
            }
            _ => return Err(refuse("has several values", "give one; what varies goes under [grid]")),
        }
    }
    let parsed = command.try_get_matches_from(words).and_then(|matches| SimulationArgs::from_arg_matches(&matches));
    let scenario = parsed.map_err(|error| locate(&error, file))?.scenario()?;
    if scenario.workload.traces.is_empty() && !scenario.workload.demo {
        let remedy = "write trace = \"FILE\" or demo = true under [base]";
        return Err(InputError::new(file.source.name(), "there is no workload", remedy).into());
    }
    Ok(scenario)
}

fn word(flag: &Arg, value: &str, folder: &Path) -> OsString {
    let takes = |kind| flag.get_value_names().into_iter().flatten().any(|name| name.contains(kind));
    let is_path = (takes("FILE") || takes("DIR")) && !(takes("COUNT") && value.parse::<f64>().is_ok());
    let mut word = OsString::from(format!("--{}=", flag.get_long().unwrap_or_default()));
    word.push(if is_path { folder.join(value) } else { value.into() });
    word
}

/// The parser's complaint, on the line of the key that it is about.
fn locate(error: &clap::Error, file: &SweepFile) -> InputError {
    let about = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let name = about.trim_start_matches('-').split(' ').next();
    let flag = file.base.iter().find(|flag| Some(flag.name.as_str()) == name).or(file.base.first());
    let text = error.to_string();
    let complaint = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let cause = complaint.split_whitespace().collect::<Vec<_>>().join(" ");
    file.source.error_at(flag.map_or(0, |flag| flag.offset), cause, "see `yarn-fair simulate --help`")
}
