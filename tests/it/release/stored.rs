//! Files that a release wrote or read still open whole.

use std::fs;
use std::path::Path;

use serde_json::Value;
use yarn_fair::Config;

use super::lab::copy;
use super::{Lab, entries, read, released, write_lines};

#[test]
fn a_released_recording_gets_the_same_answers() {
    let record = |lab: &Lab, path: &Path| {
        let (operations, answers) = (read(&lab.path("operations.jsonl")), lab.output("drive < operations.jsonl"));
        let answered = parse_lines(&operations).into_iter().zip(parse_lines(&answers));
        // An explanation holds sentences, which may be reworded. `drive.txt` holds its keys.
        let lines = answered.filter(|(line, _)| line["op"] != "explain").map(|(mut line, answer)| {
            line["expect"] = answer;
            line.to_string()
        });
        write_lines(path, lines);
    };
    for path in released("recording.jsonl", record) {
        let (lab, recording) = (Lab::new(), read(&path));
        copy(&path, &lab.path("recording.jsonl"));
        let recorded: Vec<Value> = parse_lines(&recording).iter().map(|line| line["expect"].clone()).collect();
        let answers = parse_lines(&lab.output("drive < recording.jsonl"));
        assert_kept("answers", &recorded.as_slice().into(), &answers.into());
        for engine in ["indexed", "naive"] {
            let report = lab.output(&format!("replay recording.jsonl --exact-victims --json --engine {engine}"));
            assert_eq!(report.parse::<Value>().unwrap()["files"][0]["matched"], recorded.len());
        }
    }
}

/// The program stores no `Config`, so this is recorded from the library as it is checked out.
#[test]
fn a_released_config_keeps_every_value() {
    let reopened = |line: &str| serde_json::to_string(&serde_json::from_str::<Config>(line).unwrap()).unwrap();
    let record = |lab: &Lab, path: &Path| write_lines(path, read(&lab.path("configs.jsonl")).lines().map(reopened));
    for path in released("configs.jsonl", record) {
        for line in read(&path).lines() {
            assert_kept("config", &line.parse().unwrap(), &reopened(line).parse().unwrap());
        }
    }
}

#[test]
fn a_released_csv_trace_is_read_whole() {
    let jobs = |lab: &Lab| {
        let [_, said] = lab.expect("simulate --trace jobs.csv --conf-dir etc --nodes 50 --out out", 1);
        assert!(!said.contains("ignored"), "{said}");
        // On so many nodes nothing is preempted, and the trace alone decides these.
        columns(&read(&lab.path("out/jobs.csv")), "job,queue,user,state,submission_time,containers")
    };
    for path in released("trace-jobs.csv", |lab, path| write_lines(path, jobs(lab))) {
        assert_eq!(jobs(&Lab::new()), Vec::from_iter(read(&path).lines()));
    }
}

#[test]
fn a_released_sweep_runs_again_and_keeps_its_csv_until_the_new_one_is_whole() {
    let record = |lab: &Lab, path: &Path| {
        lab.output("sweep sweep.toml");
        copy(&lab.path("sweep.results"), path);
    };
    for path in released("sweep.results", record) {
        let version = env!("CARGO_PKG_VERSION");
        assert!(!path.parent().unwrap().ends_with(version), "{version} is released: raise the version in Cargo.toml");
        let (lab, old) = (Lab::new(), read(&path.join("sweep.csv")));
        let (folder, table) = (lab.path("sweep.results"), lab.path("sweep.results/sweep.csv"));
        copy(&path, &folder);
        // The figures may not have changed, so a mark tells the old table from a new one.
        let marked = format!("{old}old\n");
        fs::write(&table, &marked).unwrap();
        fs::hard_link(&table, lab.path("link.csv")).unwrap();

        for (flags, code, note) in [
            ("--merge", 2, "there is no result"),
            ("--shard 1/2", 0, "1 run, 0 found finished"),
            ("--merge", 2, "there is no result"),
        ] {
            let [_, said] = lab.expect(&format!("sweep sweep.toml {flags}"), code);
            assert!(said.contains(note), "{flags}: {said}");
            assert_eq!(read(&table), marked, "{flags}");
        }
        let [new, said] = lab.expect("sweep sweep.toml", 0);
        assert!(said.contains("1 run, 1 found finished"), "{said}");
        assert_eq!(read(&table), new);
        assert_eq!(read(&lab.path("link.csv")), marked, "the old table was overwritten in place");

        let grid = "case,nodes,node_size,seed,root.etl.weight,yarn.scheduler.fair.sizebasedweight,queue,submitted";
        assert_eq!(columns(&new, grid), columns(&old, grid));
        for case in entries(&path.join("cases")) {
            assert_eq!(read(&folder.join("cases").join(case.file_name().unwrap())), read(&case));
        }
    }
}

fn parse_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// Objects may gain keys. All else must be equal.
fn assert_kept(path: &str, old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                let path = format!("{path}.{key}");
                assert_kept(&path, old, new.get(key).unwrap_or_else(|| panic!("{path} is lost")));
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_kept(&format!("{path}[]"), old, new));
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

/// The rows of a CSV text, header first, cut down to the columns that `header` names.
fn columns(text: &str, header: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let headings = reader.headers().unwrap();
    let place = |name| headings.iter().position(|heading| heading == name).unwrap_or_else(|| panic!("{name} is lost"));
    let places: Vec<usize> = header.split(',').map(place).collect();
    let cut = |row: csv::StringRecord| places.iter().map(|&place| &row[place]).collect::<Vec<_>>().join(",");
    std::iter::once(header.to_owned()).chain(reader.records().map(|row| cut(row.unwrap()))).collect()
}
