//! Seeded properties. `PROPTEST_CASES` runs more cases, and `PROPTEST_RNG_SEED` other ones.

mod engines;
mod explain;
mod extremes;
mod leaf;
mod policies;

use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    let given = Config::default();
    Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { given.cases } else { cases },
        rng_seed: if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed },
        max_shrink_iters: given.max_shrink_iters.min(4_000),
        failure_persistence: None,
        ..given
    }
}
