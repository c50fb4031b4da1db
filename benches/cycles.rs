//! Every case on criterion: the indexed engine beside the naive one and the floor.

// `criterion_group!` defines a public function with no documentation.
#![allow(missing_docs)]

mod cases;

use std::time::Duration;

use cases::{Case, Floor, Rig, SIZES};
use criterion::{BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use yarn_fair::reference;

/// Beyond this one naive step takes seconds.
const LARGEST_NAIVE: usize = 100_000;

fn cycles(criterion: &mut Criterion) {
    for (case, name) in Case::ALL {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(1));
        for apps in SIZES {
            // States are built on first use, so that a filter saves their cost too.
            let (mut indexed, mut naive, mut floor) = (None, None, None);
            group.bench_function(BenchmarkId::new("indexed", apps), |bencher| {
                bencher.iter_custom(|steps| indexed.get_or_insert_with(|| Rig::new(case, apps, false)).time(steps));
            });
            if apps <= LARGEST_NAIVE {
                group.bench_function(BenchmarkId::new("naive", apps), |bencher| {
                    bencher.iter_custom(|steps| naive.get_or_insert_with(|| naive_rig(case, apps)).time(steps));
                });
            }
            if case == Case::Fair {
                group.bench_function(BenchmarkId::new("floor", apps), |bencher| {
                    bencher.iter_custom(|steps| floor.get_or_insert_with(|| Floor::new(apps)).time(steps));
                });
            }
        }
        group.finish();
    }
}

fn naive_rig(case: Case, apps: usize) -> Rig {
    let mut rig = Rig::new(case, apps, false);
    rig.yarn = reference::into_naive(rig.yarn);
    rig
}

criterion_group!(benches, cycles);
criterion_main!(benches);
