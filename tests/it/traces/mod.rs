//! The readers of workloads and node lists.

mod alibaba;
mod apps;
mod awkward;
pub mod bad_input;
#[cfg(feature = "cli")]
mod command;
mod csv;
mod hadoop;
mod masters;
mod nodes;
mod pipelines;
mod polls;
#[cfg(feature = "cli")]
mod replies;
mod spark;
mod swf;
mod swim;

use yarn_fair::config::{Allocations, Profiles, ResourceType, Settings};
use yarn_fair::formats::{InputError, Source, TraceOptions, read_trace};
use yarn_fair::workload::{Job, Workload};
use yarn_fair::{Config, Resources};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/traces/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read_with(text: &str, options: &TraceOptions) -> Result<Workload, InputError> {
    read_trace(&Source::new("trace", text), options)
}

#[track_caller]
fn read(text: &str) -> Workload {
    read_with(text, &TraceOptions::new(&Config::default())).unwrap()
}

#[track_caller]
fn refusal(text: &str) -> String {
    read_with(text, &TraceOptions::new(&Config::default())).unwrap_err().to_string()
}

#[track_caller]
fn assert_refused(text: &str, start: &str) {
    let message = refusal(text);
    assert!(message.starts_with(start), "{message}");
}

/// Each stage as groups of count, MB, vcores and milliseconds.
fn outline(job: &Job) -> Vec<Vec<(u32, i64, i64, u64)>> {
    let stages = job.stages.iter().map(|stage| stage.tasks.iter());
    stages.map(|tasks| tasks.map(|it| (it.count, it.size.memory(), it.size.vcores(), it.duration)).collect()).collect()
}

#[track_caller]
fn job<'a>(workload: &'a Workload, name: &str) -> &'a Job {
    workload.jobs.iter().find(|job| job.name == name).unwrap()
}

fn has_note(notes: &[String], part: &str) -> bool {
    notes.iter().any(|note| note.contains(part))
}

fn config_with_gpus() -> Config {
    let mut settings = Settings::default();
    settings.resource_types.push(ResourceType::new("yarn.io/gpu"));
    Config::new(settings, Allocations::default()).unwrap()
}

#[test]
fn both_sls_and_csv_name_profiles_and_custom_resources() {
    let config = config_with_gpus();
    let gpu = Resources::new(4_096, 2).with(2, 1);
    let sizes = [("default".to_owned(), Resources::new(2_048, 2)), ("gpu".to_owned(), gpu.clone())];
    let profiles = Profiles::new(config.settings(), sizes).unwrap();
    let mut options = TraceOptions::new(&config);
    options.profiles = Some(&profiles);
    let sls = r#"{"job.start.ms": 0, "am.profile": "default", "am.vcores": 1, "job.tasks": [
        {"duration.ms": 6000, "container.profile": "gpu"},
        {"duration.ms": 5000, "container.profile": "gpu", "container.memory-mb": 8192},
        {"duration.ms": 4000, "container.profile": "gpu", "container.yarn.io/gpu": 0},
        {"duration.ms": 3000, "container.yarn.io/gpu": 3},
        {"duration.ms": 2000, "container.profile": "minimum"}]}"#;
    let csv = "job,duration_s,profile,memory_mb,yarn.io/gpu,am_profile,am_vcores\n\
               a,6,gpu,,,default,1\na,5,gpu,8192\na,4,gpu,,0\na,3,,,3\na,2,minimum\n";
    let small = Resources::new(1_024, 1);
    let expected = [gpu.clone(), gpu.clone().with(0, 8_192), gpu, small.clone().with(2, 3), small];
    for text in [sls, csv] {
        let job = &read_with(text, &options).unwrap().jobs[0];
        assert_eq!(job.master, Some(Resources::new(2_048, 1)));
        assert_eq!(job.stages[0].tasks.iter().map(|tasks| tasks.size.clone()).collect::<Vec<_>>(), expected);

        let unknown = read_with(&text.replace("minimum", "huge"), &options).unwrap_err();
        assert_eq!(unknown.line, Some(6));
        assert!(unknown.cause.contains("\"huge\"") && unknown.remedy.ends_with("default, gpu, maximum, minimum"));
        assert!(refusal(text).contains("no resource profiles are loaded"));
    }
}
