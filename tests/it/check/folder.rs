//! A configuration folder that tests write, and check through the library.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use yarn_fair::formats::{Finding, Severity, Source};
use yarn_fair::scenario::{Check, Checked, Diagnostics};

pub(super) const POOLS: &str = "fair-scheduler.xml";
pub(super) const SITE: &str = "yarn-site.xml";
pub(super) const FAIR_CLASS: &str =
    "yarn.resourcemanager.scheduler.class=org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";
pub(super) const GPUS: &str = "yarn.resource-types=yarn.io/gpu;yarn.nodemanager.resource-type.yarn.io/gpu=4";
/// No rule makes a queue.
pub(super) const CLOSED: &str =
    "<queuePlacementPolicy><rule name='specified' create='false'/><rule name='reject'/></queuePlacementPolicy>";

pub(super) struct Folder {
    files: TempDir,
    /// On ten nodes of 10240 MB and 10 vcores.
    pub(super) check: Check,
}

/// `<allocations>` around the body, unless it starts with `!` and is the whole file.
pub(super) fn allocations(body: &str) -> String {
    body.strip_prefix('!').map_or(format!("<allocations>\n{body}\n</allocations>\n"), str::to_owned)
}

/// A site file of entries between semicolons, each `KEY=VALUE` or markup.
pub(super) fn site(entries: &str) -> String {
    let line = |entry: &str| match entry.split_once('=').filter(|_| !entry.starts_with('<')) {
        Some((key, value)) => format!("  <property><name>{key}</name><value>{value}</value></property>\n"),
        None => format!("  {entry}\n"),
    };
    format!("<configuration>\n{}</configuration>\n", entries.split(';').map(line).collect::<String>())
}

impl Folder {
    pub(super) fn new(body: &str, entries: &str) -> Self {
        let mut folder = Self { files: tempfile::tempdir().unwrap(), check: Check::default() };
        folder.check.config.conf_dir = Some(folder.files.path().to_owned());
        folder.check.nodes = Some("10".to_owned());
        folder.write(POOLS, &allocations(body));
        folder.write(SITE, &site(&format!("{FAIR_CLASS};{entries}")));
        folder
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.files.path().join(name)
    }

    pub(super) fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub(super) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(super) fn checked(&self) -> Checked {
        self.check.run(&mut Diagnostics::default()).unwrap()
    }

    /// Makes the replacements of a finding.
    pub(super) fn mend(&self, finding: &Finding) {
        let path = finding.replacements()[0].file();
        fs::write(path, finding.mend(&Source::read_xml(path).unwrap()).unwrap().text()).unwrap();
    }
}

pub(super) fn codes(checked: &Checked) -> Vec<&'static str> {
    checked.findings.iter().map(Finding::code).collect()
}

/// Requires that `after` has fewer findings of this code, and no more of any other warning or error.
#[track_caller]
pub(super) fn assert_cleared(code: &str, before: &Checked, after: &Checked, context: &str) {
    let count = |checked: &Checked, code: &str| checked.findings.iter().filter(|each| each.code() == code).count();
    assert!(count(after, code) < count(before, code), "{code} is left: {:?}\n{context}", after.findings);
    for finding in after.findings.iter().filter(|finding| finding.severity() < Severity::Note) {
        assert!(count(after, finding.code()) <= count(before, finding.code()), "this is new: {finding}\n{context}");
    }
}
