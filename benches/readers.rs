//! Each trace reader at two sizes. Equal throughput at both shows that reading is linear.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use yarn_fair::Config;
use yarn_fair::formats::{Source, TraceOptions, read_trace};

/// A format's name, its header, and jobs in which `@` stands for a number of their own.
fn formats() -> [(&'static str, &'static str, String); 7] {
    let (header, rows) = include_str!("../fixtures/traces/jobs.csv").split_once('\n').unwrap_or_default();
    let numbered = |rows: &str| rows.lines().map(|row| format!("\n@{row}")).collect();
    [
        ("swim", "", numbered(include_str!("../fixtures/traces/swim.tsv"))),
        ("csv", header, numbered(rows)),
        ("swf", "", "@ @ 0 600 8 -1 -1 8 900 -1 1 1 1 -1 1 -1 -1 -1\n".to_owned()),
        ("alibaba", "", include_str!("../fixtures/traces/batch_task.csv").replace("j_", "j@_")),
        ("sls", "", include_str!("../fixtures/traces/sls.json").replace("\"num.nodes\": 6,", "")),
        ("rumen", "", include_str!("../fixtures/traces/rumen.json").to_owned()),
        ("apps", "", include_str!("../fixtures/traces/apps.json").replace("application_", "application_@")),
    ]
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let config = Config::default();
    let options = TraceOptions::new(&config);
    for (name, header, jobs) in formats() {
        let mut group = criterion.benchmark_group(format!("read/{name}"));
        for copies in [1_000, 10_000] {
            let body: String = (0..copies).map(|copy| jobs.replace('@', &copy.to_string())).collect();
            let source = Source::new(name, header.to_owned() + &body);
            group.throughput(Throughput::Bytes(source.text().len() as u64));
            group.bench_function(BenchmarkId::from_parameter(copies), |bencher| {
                bencher.iter(|| read_trace(black_box(&source), &options).expect("the fixture is a valid trace"));
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
