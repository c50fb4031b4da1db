use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use yarn_fair::formats::{TraceFormat, read_cluster};
use yarn_fair::workload::MasterModel;

use super::*;

const FILES: [(&str, Option<TraceFormat>); 12] = [
    ("swim.tsv", Some(TraceFormat::Swim)),
    ("jobs.csv", Some(TraceFormat::Csv)),
    ("sls.json", Some(TraceFormat::Sls)),
    ("rumen.json", Some(TraceFormat::Rumen)),
    ("synth.json", Some(TraceFormat::Synth)),
    ("apps.json", Some(TraceFormat::Apps)),
    ("pipeline.csv", Some(TraceFormat::Csv)),
    ("log.swf", Some(TraceFormat::Swf)),
    ("batch_task.csv", Some(TraceFormat::Alibaba)),
    ("spark.jsonl", Some(TraceFormat::Spark)),
    ("sls-nodes.json", None),
    ("nodes.json", None),
];

pub const SPLINTERS: &[&str] = &[
    "",
    "0",
    "-1",
    "0.5",
    "1e-320",
    "1e308",
    "1e999",
    "NaN",
    "\"NaN\"",
    "9223372036854775807",
    "-9223372036854775808",
    "70368744177664",
    "4294967296",
    "315360000000",
    "null",
    "{}",
    "[]",
    "[",
    "}",
    "\"",
    "\\",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "/*",
    "//",
    "#",
    "é",
    "\u{a0}",
    "\"\\ud800\"",
    "\"*\"",
    "_",
    "_3",
    " ",
    "none",
    "spark",
    "train",
    "1,000",
    "1.000,5",
];

pub fn seeded(cases: u32) -> ProptestConfig {
    let usual = ProptestConfig::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { usual.cases } else { cases };
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..usual }
}

/// Replaces either a few characters or, since that leaves the syntax whole, one number.
pub fn damage(text: &mut String, place: Index, splinter: &str, cut: Option<usize>) {
    let start = text.floor_char_boundary(place.index(text.len() + 1));
    let is_digit = |character: char| character.is_ascii_digit();
    let range = match cut {
        Some(cut) => start..text.floor_char_boundary(start + cut),
        None => {
            let inside = text[start..].find(is_digit).map_or(start, |ahead| start + ahead);
            text[..inside].trim_end_matches(is_digit).len()
                ..text.len() - text[inside..].trim_start_matches(is_digit).len()
        }
    };
    text.replace_range(range, splinter);
}

proptest! {
    #![proptest_config(seeded(4_000))]

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_sound_workload(
        (name, format) in select(&FILES[..]),
        is_format_given: bool,
        edits in prop::collection::vec((any::<Index>(), select(SPLINTERS), prop::option::weighted(0.4, 0..9_usize)), 1..3),
    ) {
        let mut text = fixture(name);
        edits.into_iter().for_each(|(place, splinter, cut)| damage(&mut text, place, splinter, cut));
        let config = config_with_gpus();
        let mut options = TraceOptions::new(&config);
        options.format = format.filter(|_| is_format_given);
        let outcome = match format {
            Some(_) => read_with(&text, &options),
            None => read_cluster(&Source::new("nodes", &text), config.settings(), &options.node_size).map(|cluster| {
                let mut workload = Workload::default();
                workload.nodes = cluster.nodes;
                workload
            }),
        };
        match outcome {
            Err(error) => prop_assert!(error.line.is_none_or(|line| (1..=text.lines().count() + 1).contains(&line)), "{error}"),
            Ok(workload) => {
                let is_legal = |size: &Resources| size.iter().all(|amount| (0..=Resources::MAX_AMOUNT).contains(&amount));
                prop_assert!(workload.jobs.is_sorted_by_key(|job| job.submit));
                for job in &workload.jobs {
                    let is_known = |name: &String| *name != job.name && workload.jobs.iter().any(|other| other.name == *name);
                    prop_assert!(job.dependencies().iter().all(is_known), "{job:?}");
                    if let MasterModel::Dag { parents } = job.master_model() {
                        prop_assert_eq!(parents.len(), job.stages.len());
                        prop_assert!(parents.iter().zip(0..).all(|(parents, stage)| parents.iter().all(|&parent| parent < stage)));
                    }
                }
                prop_assert!(workload.nodes.iter().all(|node| !node.name.is_empty() && is_legal(&node.capacity)));
                for tasks in workload.jobs.iter().flat_map(|job| &job.stages).flat_map(|stage| &stage.tasks) {
                    prop_assert!(tasks.count > 0 && tasks.duration > 0 && is_legal(&tasks.size), "{tasks:?}");
                }
            }
        }
    }
}

#[test]
fn every_fixture_is_told_from_its_content() {
    for (name, format) in FILES {
        assert_eq!(TraceFormat::detect(&Source::new(name, fixture(name))).ok(), format, "{name}");
    }
}

#[test]
fn a_trace_past_a_limit_is_refused_before_it_is_built() {
    let huge = "1000000000000000000";
    let sls = |copies: &str, count: &str| {
        format!(
            r#"{{"job.start.ms": 0, "job.count": {copies}, "job.tasks": [{{"count": {count}, "duration.ms": 1}}]}}"#
        )
    };
    for (text, part) in [
        (sls(huge, "1"), "job.count is 1000000000000000000; give a whole number from 1 to 1000000"),
        (sls("1", huge), "count is 1000000000000000000"),
        (sls("1000000", "1000000"), "1000000000000 tasks, and the limit is 1000000000"),
        (sls("1000000", "1").repeat(50), "2000000 jobs, and the limit is 1000000"),
        (sls("\"NaN\"", "1"), "job.count is \"NaN\""),
        (format!(r#"{{"num.nodes": {huge}}}"#), "num.nodes is"),
        (sls("1000000", "1").replacen('{', &format!(r#"{{"job.user": "{}","#, "x".repeat(9_999)), 1), "bytes of names"),
        ("{}".repeat(3_000_001), "more than 3000000 objects"),
        ("[".repeat(100_000), "nested more than 100 deep"),
        (format!("job,count\na,{huge}\n"), "count is"),
        ("job,duration_s\na,NaN\n".to_owned(), "duration_s is \"NaN\""),
        ("job,submit_s\na,1e300\n".to_owned(), "submit_s is \"1e300\""),
        (format!("a\t0\t0\t{huge}\t0\t0\n"), "tasks, and the limit is"),
        (fixture("synth.json").replace("\"num_jobs\": 40", &format!("\"num_jobs\": {huge}")), "num_jobs is"),
        (fixture("synth.json").replace("\"mtasks_avg\": 20", "\"mtasks_avg\": 9e8"), "tasks, and the limit is"),
        (fixture("log.swf").replace("MaxProcs: 10", "MaxProcs: 1e9").replace("MaxNodes: 4", ""), "1000000000 nodes"),
        (
            "1 0 0 9 9e8 -1 -1 -1 -1 -1 1 1 1 1 1 1 -1 -1\n".repeat(2),
            "trace:2: with this the trace has 1800000000 tasks",
        ),
        ("M1,9e8,j_1,1,Terminated,1,2,100,1\n".repeat(2), "limit is 1000000000; take a part of the trace"),
        (fixture("apps.json").replace("1900000", huge), "tasks, and the limit is"),
    ] {
        let message = refusal(&text);
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn bytes_are_unpacked_and_decoded_or_refused_with_their_line() {
    let text = |bytes: &[u8]| Source::from_bytes("file", bytes.to_vec()).map(|source| source.text().to_owned());
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all("\u{feff}é\n".as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    assert_eq!(text(&packed.repeat(2)).unwrap(), "é\n\u{feff}é\n");
    assert!(text(&packed[..packed.len() - 4]).unwrap_err().cause.starts_with("bad gzip data"));
    assert_eq!(text(b"\xfe\xff\0a\0\n").unwrap(), "a\n");
    for bad in [&b"a\n\xe9"[..], b"a\nb\0", b"\xff\xfe\n\0\0\xd8"] {
        assert_eq!(text(bad).unwrap_err().line, Some(2));
    }
}
