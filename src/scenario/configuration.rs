//! The files of a Hadoop configuration, and what is read from them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Diagnostics, ScenarioError};
use crate::config::{Allocations, Config, Profiles, Release, Settings};
use crate::formats::allocations::{self, Loaded, Strictness, amounts};
use crate::formats::finding::quoted;
use crate::formats::site::{ALLOCATION_FILE, SCHEDULER, Site, local_path};
use crate::formats::{Finding, InputError, Severity, Source, profiles};
use crate::model::{NodeSpec, Resources};
use crate::workload::Workload;

/// The files of a configuration folder, in the order in which later ones override earlier ones.
pub(super) const SITE_FILES: [&str; 5] =
    ["core-site.xml", "yarn-site.xml", "resource-types.xml", "node-resources.xml", "sls-runner.xml"];
pub(super) const PROFILES_ENABLED: &str = "yarn.resourcemanager.resource-profiles.enabled";
pub(super) const PROFILES_FILE: &str = "yarn.resourcemanager.resource-profiles.source-file";

/// The files of a Hadoop configuration, and settings over them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConfigFiles {
    /// The allocation file. With none it is that of `conf_dir`, or no queue is declared.
    pub allocations: Option<PathBuf>,
    /// Files such as `yarn-site.xml` and `resource-types.xml`. Later ones override earlier ones.
    pub site: Vec<PathBuf>,
    /// A Hadoop configuration folder, whose files the other fields override.
    pub conf_dir: Option<PathBuf>,
    /// Site properties over those of the files, each as `KEY=VALUE`.
    pub set: Vec<String>,
    /// `resource-profiles.json`.
    pub profiles: Option<PathBuf>,
    /// Such as `65536 mb, 16 vcores`. With none it comes from the site files.
    pub node_size: Option<String>,
    /// The release of Hadoop to follow.
    pub hadoop: Release,
}

/// A configuration that is ready to run.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) config: Config,
    pub(crate) site: Site,
    pub(crate) profiles: Option<Profiles>,
    pub(crate) node_size: Resources,
    /// The allocation file as it was read.
    pub(crate) loaded: Loaded,
    /// Its text, if there is one.
    pub(crate) allocation_text: Option<Arc<Source>>,
}

impl ConfigFiles {
    /// Reads everything leniently.
    pub(crate) fn load(&self, diagnostics: &mut Diagnostics) -> Result<Setup, ScenarioError> {
        self.load_or(&Allocations::default(), diagnostics)
    }

    /// As [`Self::load`], with these allocations if no file is named.
    pub(crate) fn load_or(
        &self,
        fallback: &Allocations,
        diagnostics: &mut Diagnostics,
    ) -> Result<Setup, ScenarioError> {
        let mut setup = self.load_site()?;
        setup.config = Config::new(setup.config.settings().clone(), fallback.clone())?;
        if let Some(path) = self.allocation_file(&setup.site)? {
            return setup.with_allocations(path, diagnostics);
        }
        diagnostics.warn_of(setup.site.findings(&setup.config));
        Ok(setup)
    }

    /// Reads all but the allocation file.
    pub(crate) fn load_site(&self) -> Result<Setup, ScenarioError> {
        self.setup_from(&self.site_files()?)
    }

    /// The properties of the folder, the site files and `set`, for a program that has no workload.
    ///
    /// # Errors
    /// The first file or property that cannot be used.
    pub fn read_site(&self) -> Result<Site, InputError> {
        self.site_from(&self.site_files()?)
    }

    pub(super) fn setup_from(&self, site_files: &[Source]) -> Result<Setup, ScenarioError> {
        let site = self.site_from(site_files)?;
        let settings = site.settings()?;
        let node_size = match &self.node_size {
            Some(text) => amounts::size("--node-size", text, &settings)?,
            None => site.node_size(&settings)?,
        };
        let profiles = self.read_profiles(&site, &settings)?;
        let mut loaded = Loaded::default();
        loaded.config = Config::new(settings, Allocations::default())?;
        Ok(Setup { config: loaded.config.clone(), site, profiles, node_size, loaded, allocation_text: None })
    }

    pub(super) fn site_files(&self) -> Result<Vec<Source>, InputError> {
        let mut files = Vec::new();
        if let Some(folder) = &self.conf_dir {
            files.extend(SITE_FILES.iter().map(|name| folder.join(name)).filter(|path| path.exists()));
            if files.is_empty() && !folder.join("fair-scheduler.xml").exists() {
                let cause = "this is not a folder that holds yarn-site.xml or fair-scheduler.xml";
                return Err(InputError::new(folder.display().to_string(), cause, "give one such as etc/hadoop"));
            }
        }
        files.iter().chain(&self.site).map(Source::read_xml).collect()
    }

    pub(super) fn site_from(&self, files: &[Source]) -> Result<Site, InputError> {
        let mut site = Site::default();
        site.set_release(self.hadoop);
        site.folder.clone_from(&self.conf_dir);
        files.iter().try_for_each(|file| site.read(file))?;
        for pair in &self.set {
            let malformed =
                || InputError::new("--set", format_args!("{pair:?} has no key and value"), "write KEY=VALUE");
            let (key, value) = pair.split_once('=').filter(|(key, _)| !key.trim().is_empty()).ok_or_else(malformed)?;
            site.set_from("--set", key, value.to_owned());
        }
        // A cluster that names no scheduler runs the Capacity Scheduler. Its file is read only to warn of that.
        if let Some(folder) = self.conf_dir.as_ref().filter(|folder| !folder.join("fair-scheduler.xml").exists())
            && site.get(SCHEDULER).is_none()
            && let Ok(queues) = Source::read_xml(folder.join("capacity-scheduler.xml"))
        {
            site.read(&queues)?;
        }
        Ok(site)
    }

    /// `allocations`, else the file that the configuration folder names.
    ///
    /// # Errors
    /// If the site names a file that is not there.
    pub fn allocation_file(&self, site: &Site) -> Result<Option<PathBuf>, InputError> {
        match &self.allocations {
            Some(path) => Ok(Some(path.clone())),
            None => self.find_in_folder(site, ALLOCATION_FILE, "fair-scheduler.xml", "--allocations"),
        }
    }

    fn read_profiles(&self, site: &Site, settings: &Settings) -> Result<Option<Profiles>, InputError> {
        self.profiles_file(site)?.map(|path| profiles::read(&Source::read(path)?, settings)).transpose()
    }

    /// `profiles`, else the file of the configuration folder if the site turns profiles on.
    ///
    /// # Errors
    /// If the site names a file that is not there.
    pub fn profiles_file(&self, site: &Site) -> Result<Option<PathBuf>, InputError> {
        match &self.profiles {
            None if site.boolean(PROFILES_ENABLED) == Some(true) => {
                self.find_in_folder(site, PROFILES_FILE, "resource-profiles.json", "--profiles")
            }
            given => Ok(given.clone()),
        }
    }

    /// A folder is often a copy from another machine, so a file of the same name in it comes
    /// before one at the absolute path that the property gives.
    fn find_in_folder(&self, site: &Site, key: &str, default: &str, flag: &str) -> Result<Option<PathBuf>, InputError> {
        let Some(folder) = &self.conf_dir else { return Ok(None) };
        let Some(named) = site.get(key) else { return Ok(Some(folder.join(default)).filter(|path| path.exists())) };
        let as_named = local_path(&named).map(|path| folder.join(path));
        let is_inside = |path: &PathBuf| path.starts_with(folder);
        let copy = named.rsplit(['/', '\\']).next().map(|name| folder.join(name));
        let found =
            [as_named.clone().filter(is_inside), copy, as_named].into_iter().flatten().find(|path| path.is_file());
        let missing = || {
            site.error(key, "there is no such local file", &format!("copy it into the folder, or give it with {flag}"))
        };
        match found {
            None if named == default => Ok(None),
            found => found.map(Some).ok_or_else(missing),
        }
    }
}

impl Setup {
    /// The same under another allocation file, which is read leniently.
    pub(crate) fn with_allocations(
        &self,
        path: impl AsRef<Path>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self, ScenarioError> {
        let source = Source::read_xml(path)?;
        let loaded = allocations::read(&source, self.config.settings(), Strictness::Lenient)?;
        diagnostics.warn_of([loaded.findings.clone(), self.site.findings(&loaded.config)].concat());
        Ok(Self { config: loaded.config.clone(), loaded, allocation_text: Some(source.into()), ..self.clone() })
    }

    /// The errors and warnings that `check` gives on these nodes.
    pub(crate) fn faults(&self, nodes: &[NodeSpec]) -> Vec<Finding> {
        let mut diagnostics = Diagnostics::default();
        diagnostics.warn_of([self.loaded.findings.clone(), self.site.findings(&self.config)].concat());
        self.check_cluster(nodes, &mut diagnostics);
        diagnostics.with_findings().filter_map(|(_, finding)| finding.cloned()).collect()
    }

    /// Finds what depends on the size of the cluster.
    pub(crate) fn check_cluster(&self, nodes: &[NodeSpec], diagnostics: &mut Diagnostics) {
        diagnostics.warn_of(self.loaded.cluster_findings(nodes, &Resources::ZERO));
        diagnostics.warn_of(self.site.node_findings(self.config.settings(), nodes));
    }

    /// Notes the job that one heartbeat could pile highest on one node.
    pub(crate) fn check_spread(&self, workload: &Workload, diagnostics: &mut Diagnostics) {
        let all_tasks = workload.jobs.iter().flat_map(|job| {
            let tasks = job.stages.iter().flat_map(|stage| &stage.tasks);
            tasks.map(move |tasks| (move || format!("tasks of {}", quoted(&job.name)), &tasks.size, tasks.count))
        });
        let finding = self.site.one_node_takes_all(self.config.settings(), &workload.nodes, all_tasks);
        if let Some(finding) = finding.filter(|_| workload.nodes.len() > 1) {
            diagnostics.add_finding(Severity::Note, &finding);
        }
    }
}
