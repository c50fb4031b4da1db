//! The readers of allocation files, site files and resource profiles.

mod any_input;
mod mistakes;
mod profile_files;
mod site_files;

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use yarn_fair::config::{Assignment, Config, Limit, PolicyName, Profiles, Settings};
use yarn_fair::formats::allocations::{Loaded, Strictness, read};
use yarn_fair::formats::site::Site;
use yarn_fair::formats::{InputError, Source, profiles};
use yarn_fair::{Error, NodeSpec, Resources};

fn fixture(name: &str) -> Source {
    Source::read(format!("fixtures/config/{name}")).unwrap()
}

fn lenient(text: &str) -> Result<Loaded, InputError> {
    read(&Source::new("pools.xml", text), &Settings::default(), Strictness::Lenient)
}

fn in_queue(body: &str) -> String {
    format!("<allocations><queue name='a'>{body}</queue></allocations>")
}

fn site(pairs: &[(&str, &str)]) -> Site {
    Site::from_pairs(pairs.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())))
}

fn folder_site() -> Site {
    let mut site = Site::default();
    for name in ["etc/core-site.xml", "etc/yarn-site.xml", "etc/resource-types.xml"] {
        site.read(&fixture(name)).unwrap();
    }
    site
}
