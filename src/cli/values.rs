//! The kinds of value that several flags take.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::formats::TraceFormat;
use crate::model::{MAX_TIME, Millis};
use crate::policy::AppPolicy;
use crate::reference::Engine;
use crate::workload::MasterModel;

pub(super) fn engine() -> impl TypedValueParser<Value = Engine> {
    one_of(vec![("indexed", Engine::Indexed), ("naive", Engine::Naive)])
}

pub(super) fn trace_format() -> impl TypedValueParser<Value = TraceFormat> {
    use TraceFormat::{Alibaba, Apps, Csv, RmLog, Rumen, Sls, Spark, Swf, Swim, Synth};
    let formats = [Swim, Sls, Rumen, Synth, Csv, Apps, Swf, Alibaba, RmLog, Spark];
    one_of(formats.map(|format| (format.name(), format)).into())
}

pub(super) fn policy() -> impl TypedValueParser<Value = AppPolicy> {
    one_of(AppPolicy::ALL.iter().map(|&policy| (policy.name(), policy)).collect())
}

/// The masters that need no setting.
pub(super) fn master_model() -> impl TypedValueParser<Value = MasterModel> {
    one_of(vec![("stages", MasterModel::Stages), ("mapreduce", MasterModel::MAP_REDUCE), ("rigid", MasterModel::Rigid)])
}

/// `clap::ValueEnum` would do this, and make `clap` a part of the library's interface.
fn one_of<T: Clone + Send + Sync + 'static>(choices: Vec<(&'static str, T)>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |given| {
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given));
        choice.map(|(_, value)| value.clone()).ok_or("give one of the possible values")
    })
}

/// A time such as `90s`, `15m` or `1h30m`.
pub(super) fn parse_time(text: &str) -> Result<Millis, String> {
    let time = humantime::parse_duration(text)
        .map_err(|_| format!("{text:?} is not a time: write a number and a unit, such as 90s, 15m or 2h"))?;
    let millis = Millis::try_from(time.as_millis()).ok().filter(|&millis| millis <= MAX_TIME);
    millis.ok_or_else(|| format!("{text:?} is too late: give at most {MAX_TIME}ms"))
}

/// A name and a time, such as `node3@15m`.
pub(super) fn parse_timed(text: &str) -> Result<(String, Millis), String> {
    let parts = text.rsplit_once('@').filter(|(name, _)| !name.is_empty());
    let (name, time) = parts.ok_or("write a name, then @ and a time, such as @15m")?;
    Ok((name.to_owned(), parse_time(time)?))
}
