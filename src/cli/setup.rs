//! The flags that name a Hadoop configuration, and what is read from them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use clap::Args;

use super::outcome::{Failure, say};
use crate::config::{Allocations, Config, Profiles, Settings};
use crate::formats::allocations::{self, Loaded, Strictness, amounts};
use crate::formats::site::{SCHEDULER, Site, local_path};
use crate::formats::{Finding, InputError, Severity, Source, profiles};
use crate::model::{NodeSpec, Resources};

/// The files of a configuration folder, in the order in which later ones override earlier ones.
const SITE_FILES: [&str; 5] =
    ["core-site.xml", "yarn-site.xml", "resource-types.xml", "node-resources.xml", "sls-runner.xml"];
const ALLOCATION_FILE: &str = "yarn.scheduler.fair.allocation.file";
const PROFILES_ENABLED: &str = "yarn.resourcemanager.resource-profiles.enabled";
const PROFILES_FILE: &str = "yarn.resourcemanager.resource-profiles.source-file";
const MAX_WARNINGS_SHOWN: usize = 50;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Hadoop configuration")]
pub(super) struct ConfigArgs {
    /// The allocation file, fair-scheduler.xml [default: that of --conf-dir, else no declared queue]
    #[arg(long, value_name = "FILE")]
    pub(super) allocations: Option<PathBuf>,
    /// yarn-site.xml, core-site.xml, resource-types.xml, node-resources.xml or sls-runner.xml; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(super) site: Vec<PathBuf>,
    /// A Hadoop configuration folder, whose files the other flags override
    #[arg(long, value_name = "DIR")]
    pub(super) conf_dir: Option<PathBuf>,
    /// A site property, over those of the files; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub(super) set: Vec<String>,
    /// Named container sizes, resource-profiles.json
    #[arg(long, value_name = "FILE")]
    pub(super) profiles: Option<PathBuf>,
    /// Such as "65536 mb, 16 vcores" [default: from the site files, else 10240 mb, 10 vcores]
    #[arg(long, value_name = "SIZE")]
    pub(super) node_size: Option<String>,
}

/// A configuration that is ready to run.
#[derive(Clone, Debug)]
pub(super) struct Setup {
    pub(super) config: Config,
    pub(super) site: Site,
    pub(super) profiles: Option<Profiles>,
    pub(super) node_size: Resources,
    /// The allocation file as it was read.
    pub(super) loaded: Loaded,
    /// Shared with every setup made from this one, so that each warning is given once.
    warned: Arc<Mutex<BTreeSet<String>>>,
}

impl ConfigArgs {
    /// Reads everything leniently, and prints the warnings.
    pub(super) fn load(&self) -> Result<Setup, Failure> {
        self.load_or(&Allocations::default())
    }

    /// As [`Self::load`], with these allocations if no file is named.
    pub(super) fn load_or(&self, fallback: &Allocations) -> Result<Setup, Failure> {
        let mut setup = self.load_site()?;
        setup.config = Config::new(setup.config.settings().clone(), fallback.clone())?;
        if let Some(path) = self.allocation_file(&setup.site)? {
            return setup.with_allocations(path);
        }
        setup.warn(&setup.site.findings(&setup.config));
        Ok(setup)
    }

    /// Reads all but the allocation file, in silence.
    pub(super) fn load_site(&self) -> Result<Setup, Failure> {
        let site = self.read_site()?;
        let settings = site.settings()?;
        let node_size = match &self.node_size {
            Some(text) => amounts::size("--node-size", text, &settings)?,
            None => site.node_size(&settings)?,
        };
        let profiles = self.read_profiles(&site, &settings)?;
        let mut loaded = Loaded::default();
        loaded.config = Config::new(settings, Allocations::default())?;
        Ok(Setup { config: loaded.config.clone(), site, profiles, node_size, loaded, warned: Arc::default() })
    }

    fn read_site(&self) -> Result<Site, InputError> {
        let mut files = Vec::new();
        if let Some(folder) = &self.conf_dir {
            files.extend(SITE_FILES.iter().map(|name| folder.join(name)).filter(|path| path.exists()));
            if files.is_empty() && !folder.join("fair-scheduler.xml").exists() {
                let cause = "this is not a folder that holds yarn-site.xml or fair-scheduler.xml";
                return Err(InputError::new(folder.display().to_string(), cause, "give one such as etc/hadoop"));
            }
        }
        let mut site = Site::default();
        for path in files.iter().chain(&self.site) {
            site.read(&Source::read_xml(path)?)?;
        }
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

    /// `--allocations`, else the file that the configuration folder names.
    pub(super) fn allocation_file(&self, site: &Site) -> Result<Option<PathBuf>, InputError> {
        match &self.allocations {
            Some(path) => Ok(Some(path.clone())),
            None => self.find_in_folder(site, ALLOCATION_FILE, "fair-scheduler.xml", "--allocations"),
        }
    }

    fn read_profiles(&self, site: &Site, settings: &Settings) -> Result<Option<Profiles>, InputError> {
        let path = match &self.profiles {
            None if site.boolean(PROFILES_ENABLED) == Some(true) => {
                self.find_in_folder(site, PROFILES_FILE, "resource-profiles.json", "--profiles")?
            }
            given => given.clone(),
        };
        path.map(|path| profiles::read(&Source::read(path)?, settings)).transpose()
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
    /// The same under another allocation file, which is read leniently. Prints the warnings.
    pub(super) fn with_allocations(&self, path: impl AsRef<Path>) -> Result<Self, Failure> {
        let loaded = allocations::read(&Source::read_xml(path)?, self.config.settings(), Strictness::Lenient)?;
        self.warn(&[loaded.findings.clone(), self.site.findings(&loaded.config)].concat());
        Ok(Self { config: loaded.config.clone(), loaded, ..self.clone() })
    }

    /// Prints the warnings that depend on the size of the cluster.
    pub(super) fn warn_about_cluster(&self, nodes: &[NodeSpec]) {
        self.warn(&self.loaded.cluster_findings(nodes, &Resources::ZERO));
    }

    fn warn(&self, findings: &[Finding]) {
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        let is_news = |finding: &&Finding| finding.severity() != Severity::Note && warned.insert(finding.to_string());
        let mut warnings: Vec<&Finding> = findings.iter().filter(is_news).collect();
        warnings.sort_by_key(|finding| finding.severity());
        warnings.iter().take(MAX_WARNINGS_SHOWN).for_each(|finding| say("warning", finding));
        if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS_SHOWN) {
            say("warning", format_args!("and {more} more; `yarn-fair check` lists them"));
        }
    }
}
