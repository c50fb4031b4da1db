//! A configuration's queues and findings, alone or beside an earlier allocation file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Changes, ConfigFiles, Diagnostics, ScenarioError, Setup, load_nodes};
use crate::config::Config;
use crate::formats::allocations::{self, Known, amounts};
use crate::formats::finding::Code;
use crate::formats::site::Site;
use crate::formats::{Finding, InputError, Severity, Source};
use crate::model::{AppSpec, NodeSpec, Resources};
use crate::scheduler::FairScheduler;

/// Trying a fix reads the files again. This bounds that work, in bytes of the allocation file.
const BYTES_FOR_TRYING: usize = 1 << 21;
/// What finding one mistake costs, in the same measure.
const BYTES_PER_FINDING: usize = 500;

/// What to check. The fields are the flags of `yarn-fair check`.
///
/// ```
/// use yarn_fair::scenario::{Check, Diagnostics};
///
/// let mut check = Check::default();
/// check.config.allocations = Some("fixtures/advice/gate/rename.xml".into());
/// check.against = Some("fixtures/advice/gate/old.xml".into());
/// let checked = check.run(&mut Diagnostics::default())?;
/// assert!(checked.hadoop_loads() && checked.new_findings().next().is_none());
///
/// let changes = checked.against.and_then(|against| against.changes).expect("both files have a meaning");
/// let moved = changes.placements.iter().find(|moved| moved.names.as_deref() == Some("root.adhoc.bi"));
/// assert_eq!(moved.and_then(|moved| moved.new.queue.as_deref()), Some("root.default"));
/// # Ok::<(), yarn_fair::scenario::ScenarioError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Check {
    /// Hadoop's configuration.
    pub config: ConfigFiles,
    /// A number of nodes, or a file of them. With neither this nor a node size, the cluster is not known.
    pub nodes: Option<String>,
    /// The master that every queue should hold, such as `2048 mb, 1 vcores`. With none it is the smallest container.
    pub master_size: Option<String>,
    /// An earlier allocation file, which is read under the same site files.
    pub against: Option<PathBuf>,
    /// A submission to place under both files, beside those that are tried anyway.
    pub submission: Option<AppSpec>,
}

/// What a [`Check`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// The queues that Hadoop would make, on the nodes, or on one if the cluster is not known. It is `None` if
    /// Hadoop refuses the file and its meaning is not plain.
    pub scheduler: Option<FairScheduler>,
    /// Those nodes.
    pub nodes: Vec<NodeSpec>,
    /// The settings, and the allocations if the file has a meaning.
    pub config: Config,
    /// Those of the allocation file by line, then those of the site.
    pub findings: Vec<Finding>,
    /// How it differs from the earlier file, if one was given.
    pub against: Option<Against>,
}

/// An allocation file beside an earlier one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Against {
    /// The name of the earlier file.
    pub file: String,
    /// Whether Hadoop loads the earlier file.
    pub hadoop_loads: bool,
    /// For each of [`Checked::findings`], whether the earlier file lacks it. Lines and layout do not count.
    pub is_new: Vec<bool>,
    /// The findings that only the earlier file has.
    pub cleared: Vec<Finding>,
    /// `None` unless both files have a meaning.
    pub changes: Option<Changes>,
}

impl Checked {
    /// Whether Hadoop would load the file.
    pub fn hadoop_loads(&self) -> bool {
        has_no_error(&self.findings)
    }

    /// The findings that the earlier file lacks, or with no such file all of them.
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        let is_new = |at: usize| self.against.as_ref().is_none_or(|against| against.is_new[at]);
        self.findings.iter().enumerate().filter(move |&(at, _)| is_new(at)).map(|(_, finding)| finding)
    }

    /// Whether Hadoop loads the file, and no new finding is as severe as `denied`.
    pub fn passes(&self, denied: Severity) -> bool {
        self.hadoop_loads() && self.new_findings().all(|finding| finding.severity() > denied)
    }
}

impl Check {
    /// Reads the files. A file that Hadoop refuses is no error here, but has findings that say so.
    ///
    /// # Errors
    /// A file that cannot be read or is past a limit, a bad site file, or a bad setting.
    pub fn run(&self, diagnostics: &mut Diagnostics) -> Result<Checked, ScenarioError> {
        let inputs =
            [self.config.allocations.as_deref(), self.against.as_deref(), self.nodes.as_deref().map(Path::new)];
        if inputs.iter().filter(|&&path| path == Some(Path::new("-"))).count() > 1 {
            return Err(ScenarioError::usage("only one file can be standard input", "save the others"));
        }
        let site_files = self.config.site_files()?;
        let setup = self.config.setup_from(&site_files)?;
        let path = self.config.allocation_file(&setup.site)?;
        let path = path.ok_or_else(|| {
            ScenarioError::usage("there is no allocation file", "give one, or a folder that has fair-scheduler.xml")
        })?;
        let size = |text: &String| amounts::size("--master-size", text, setup.config.settings());
        let master = self.master_size.as_ref().map_or(Ok(Resources::ZERO), size)?;
        let file = Source::read_xml(path)?;
        let nodes = load_nodes(self.nodes.as_deref().unwrap_or("1"), &setup, diagnostics)?;
        let known = Known {
            nodes: (self.nodes.is_some() || self.config.node_size.is_some()).then_some(&nodes),
            has_site: setup.site.has_scheduler_settings(),
            master: &master,
        };
        let reader = Reader { check: self, site_files: &site_files, setup: &setup, nodes: &nodes, known };
        let mut read = reader.read(&file, &setup.site)?;
        if read.has_meaning() {
            reader.try_fixes(&file, &mut read.findings);
            if known.nodes.is_none() {
                diagnostics.note([self.note_on_no_cluster()]);
            }
        }
        let against = self.against.as_ref().map(|path| reader.against(&Source::read_xml(path)?, &read)).transpose()?;
        let scheduler = read.has_meaning().then(|| super::changes::on_nodes(&read.config, &nodes)).transpose()?;
        Ok(Checked { scheduler, config: read.config, findings: read.findings, against, nodes })
    }

    fn note_on_no_cluster(&self) -> String {
        let shares = if self.against.is_some() {
            "are compared only where they hold on any cluster"
        } else {
            "are those of one node"
        };
        format!(
            "no --nodes was given, so the shares {shares}, and findings that depend on the cluster's size are skipped"
        )
    }
}

struct Reader<'a> {
    check: &'a Check,
    site_files: &'a [Source],
    setup: &'a Setup,
    nodes: &'a [NodeSpec],
    known: Known<'a>,
}

/// One allocation file under the site.
struct Read {
    config: Config,
    findings: Vec<Finding>,
}

impl Read {
    fn has_meaning(&self) -> bool {
        !self.findings.iter().any(Finding::is_fatal)
    }
}

impl Reader<'_> {
    fn read(&self, file: &Source, site: &Site) -> Result<Read, InputError> {
        let settings = site.settings()?;
        let loaded = allocations::inspect(file, &settings)?;
        let mut findings = loaded.findings.clone();
        // What is left of a file with no plain meaning would only mislead.
        if !findings.iter().any(Finding::is_fatal) {
            findings.extend(loaded.findings_given(self.known));
            findings.sort_by_key(|finding| finding.line().unwrap_or(usize::MAX));
            findings.extend(site.findings(&loaded.config));
            findings.extend(site.node_findings(&settings, self.known.nodes.unwrap_or_default()));
            let smallest = settings.minimum_allocation();
            let any_tasks = std::iter::once((|| "containers of one application".to_owned(), &smallest, u32::MAX));
            let is_one_node = self.check.nodes.is_some() && self.nodes.len() == 1;
            findings.extend(site.one_node_takes_all(&settings, self.nodes, any_tasks).filter(|_| !is_one_node));
        }
        Ok(Read { config: loaded.config, findings })
    }

    /// Makes each fix on a copy. One that leads to a further warning or error says so, and loses its replacements.
    fn try_fixes(&self, file: &Source, findings: &mut [Finding]) {
        let before = findings.to_vec();
        let bytes = self.site_files.iter().chain([file]).map(|source| source.text().len()).sum::<usize>();
        let most = BYTES_FOR_TRYING / (bytes + BYTES_PER_FINDING * before.len()).max(1);
        for finding in findings.iter_mut().filter(|finding| !finding.replacements().is_empty()).take(most) {
            match self.after_fix(file, finding) {
                Ok(None) => {}
                Ok(Some(after)) => {
                    let new = after.iter().zip(lacking_in(&before, &after)).filter(|&(_, is_new)| is_new);
                    let worst = new.map(|(each, _)| each).min_by_key(|each| each.severity());
                    if let Some(next) = worst.filter(|next| next.severity() < Severity::Note) {
                        finding.leads_to(next.message(), next.remedy());
                    }
                }
                Err(error) => finding.leads_to(&error.cause, &error.remedy),
            }
        }
    }

    /// The findings once this one is mended. There are none if it is in a file that another includes.
    fn after_fix(&self, file: &Source, finding: &Finding) -> Result<Option<Vec<Finding>>, InputError> {
        if let Some(mended) = finding.mend(file) {
            return Ok(Some(self.read(&mended, &self.setup.site)?.findings));
        }
        let mended = |source: &Source| finding.mend(source).unwrap_or_else(|| source.clone());
        let site_files: Vec<Source> = self.site_files.iter().map(mended).collect();
        if site_files == self.site_files {
            return Ok(None);
        }
        Ok(Some(self.read(file, &self.check.config.site_from(&site_files)?)?.findings))
    }

    fn against(&self, file: &Source, new: &Read) -> Result<Against, ScenarioError> {
        let old = self.read(file, &self.setup.site)?;
        let are_compared = old.has_meaning() && new.has_meaning();
        let compare = || Changes::between(&old.config, &new.config, self.known.nodes, self.check.submission.as_slice());
        let cleared = old.findings.iter().zip(lacking_in(&new.findings, &old.findings));
        Ok(Against {
            file: file.name().to_owned(),
            hadoop_loads: has_no_error(&old.findings),
            is_new: lacking_in(&old.findings, &new.findings),
            cleared: cleared
                .filter(|&(_, is_gone)| is_gone && new.has_meaning())
                .map(|(each, _)| each.clone())
                .collect(),
            changes: are_compared.then(compare).transpose()?,
        })
    }
}

fn has_no_error(findings: &[Finding]) -> bool {
    findings.iter().all(|finding| finding.severity() != Severity::Error)
}

/// For each of `findings`, whether `others` has no like one left for it. Those that were cut off may be anything.
pub(crate) fn lacking_in(others: &[Finding], findings: &[Finding]) -> Vec<bool> {
    let mut left: HashMap<_, usize> = HashMap::new();
    for other in others.iter().filter(|other| other.code != Code::TooManyFindings) {
        *left.entry(other.identity()).or_default() += 1;
    }
    let take = |count: &mut usize| count.checked_sub(1).map(|rest| *count = rest);
    findings.iter().map(|finding| left.get_mut(&finding.identity()).and_then(take).is_none()).collect()
}
