//! Flags that are given by name and value, as in a sweep file or by another program.

use std::ffi::OsString;

use clap::error::ContextKind;
use clap::{Arg, ArgAction, Command};

use crate::formats::finding::nearest;

/// What is wrong with an option, and the remedy.
pub(super) type Refusal = (&'static str, String);

/// The flag of this long name, or the argument of this name.
pub(super) fn find<'a>(command: &'a Command, name: &str) -> Result<&'a Arg, Refusal> {
    let name_of = |flag: &'a Arg| flag.get_long().unwrap_or(flag.get_id().as_str());
    let known = || command.get_arguments().filter(|flag| !flag.is_hide_set());
    known().find(|flag| name_of(flag) == name).ok_or_else(|| {
        let likely = nearest(name, known().map(name_of)).map(|likely| format!("write {likely}"));
        let all = || format!("use one of {}", known().map(name_of).collect::<Vec<_>>().join(", "));
        ("is unknown", likely.unwrap_or_else(all))
    })
}

/// The words of a command line that give it these values. `if_several` is the remedy where it takes only one.
pub(super) fn words(flag: &Arg, values: &[OsString], if_several: &str) -> Result<Vec<OsString>, Refusal> {
    let name = flag.get_long().map(|name| format!("--{name}"));
    let word = |value: &OsString| {
        let mut word = OsString::from(name.as_ref().map(|name| format!("{name}=")).unwrap_or_default());
        word.push(value);
        word
    };
    let may_stand_alone = flag.get_num_args().is_some_and(|values| values.min_values() == 0);
    match (flag.get_action(), values) {
        (ArgAction::SetTrue, [value]) if value == "true" => Ok(name.into_iter().map(OsString::from).collect()),
        (ArgAction::SetTrue, [value]) if value == "false" => Ok(Vec::new()),
        (ArgAction::SetTrue, _) => Err(("is a switch", "write true or false".to_owned())),
        (_, []) if may_stand_alone => Ok(name.into_iter().map(OsString::from).collect()),
        (ArgAction::Append, _) | (_, [_]) => Ok(values.iter().map(word).collect()),
        (_, []) => Err(("has no value", "give one".to_owned())),
        _ => Err(("has several values", if_several.to_owned())),
    }
}

/// The name of the flag that the parser complains of, and its complaint in one line.
pub(super) fn complaint(error: &clap::Error) -> (String, String) {
    let about = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let name = about.trim_start_matches('-').split(' ').next().unwrap_or_default();
    let text = error.to_string();
    let complaint = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    (name.to_owned(), complaint.split_whitespace().collect::<Vec<_>>().join(" "))
}
