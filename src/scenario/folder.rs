//! A configuration as a folder that `--conf-dir` reads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::configuration::{PROFILES_ENABLED, PROFILES_FILE, SITE_FILES};
use super::{ConfigFiles, Scenario, ScenarioError, Setup};
use crate::config::Settings;
use crate::formats::site::{ALLOCATION_FILE, SCHEDULER, Site};
use crate::formats::{InputError, Source};
use crate::model::NodeSpec;

pub(crate) const NODES_FILE: &str = "nodes.json";
const MAIN_SITE_FILE: &str = "yarn-site.xml";
const FAIR_SCHEDULER: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";

/// One file of a configuration folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConfigFile {
    /// Its name in the folder.
    pub name: String,
    /// Its text without the edits.
    pub before: String,
    /// Its text with them.
    pub after: String,
    /// The same in the encoding that the file came in.
    pub bytes: Vec<u8>,
}

impl ConfigFile {
    fn new(name: &str, before: &Source, after: &Source) -> Self {
        Self {
            name: name.to_owned(),
            before: before.text().to_owned(),
            after: after.text().to_owned(),
            bytes: after.to_bytes(),
        }
    }

    /// `nodes.json`, as SLS lists nodes: one rack on each line.
    pub(crate) fn of_nodes(nodes: &[NodeSpec], settings: &Settings) -> Self {
        let mut racks = indexmap::IndexMap::<&str, Vec<Value>>::new();
        for node in nodes {
            let amounts =
                settings.resource_names().enumerate().map(|(index, name)| (name, json!(node.capacity.get(index))));
            racks
                .entry(&node.rack)
                .or_default()
                .push([("node", json!(node.name))].into_iter().chain(amounts).collect());
        }
        let lines = racks.into_iter().map(|(rack, nodes)| format!("{}\n", json!({"rack": rack, "nodes": nodes})));
        let file = Source::new(NODES_FILE, lines.collect::<String>());
        Self::new(file.name(), &file, &file)
    }
}

impl Setup {
    /// Where the site has Hadoop look for the allocation file, if that is outside its own folder.
    pub(crate) fn allocations_elsewhere(&self) -> Option<String> {
        self.site.get(ALLOCATION_FILE).filter(|path| path.contains(['/', '\\']))
    }

    pub(crate) fn allocations_or_empty(&self) -> Source {
        let empty = || Source::new("fair-scheduler.xml", "<?xml version=\"1.0\"?>\n<allocations>\n</allocations>\n");
        self.allocation_text.as_deref().cloned().unwrap_or_else(empty)
    }
}

impl ConfigFiles {
    /// The files that give `after`, which is `before` with edits. The allocation file comes first.
    pub(crate) fn folder(&self, before: &Setup, after: &Setup) -> Result<Vec<ConfigFile>, ScenarioError> {
        let [old, new] = [before, after].map(|setup| self.with_flags(setup));
        let allocations = file_name(&new, ALLOCATION_FILE, "fair-scheduler.xml");
        let mut files =
            vec![ConfigFile::new(&allocations, &before.allocations_or_empty(), &after.allocations_or_empty())];

        let (names, sources): (Vec<&str>, Vec<Source>) = site_files(&before.site).into_iter().unzip();
        let main = names.iter().position(|&name| name == MAIN_SITE_FILE).unwrap_or(0);
        let mut old_sources = sources;
        old.write_to(&mut old_sources, main)?;
        let mut new_sources = old_sources.clone();
        new.write_to(&mut new_sources, main)?;
        let pairs = old_sources.iter().zip(&new_sources);
        files.extend(names.iter().zip(pairs).map(|(name, (old, new))| ConfigFile::new(name, old, new)));

        if let Some(path) = self.profiles_file(&before.site)? {
            let profiles = Source::read(path)?;
            files.push(ConfigFile::new(
                &file_name(&new, PROFILES_FILE, "resource-profiles.json"),
                &profiles,
                &profiles,
            ));
        }
        Ok(files)
    }

    /// The site, with the properties that stand for the other flags.
    fn with_flags(&self, setup: &Setup) -> Site {
        let mut site = setup.site.clone();
        if self.conf_dir.is_none() && self.site.is_empty() && site.get(SCHEDULER).is_none() {
            site.set(SCHEDULER, FAIR_SCHEDULER);
        }
        if self.profiles.is_some() {
            site.set(PROFILES_ENABLED, "true");
        }
        if self.node_size.is_some() {
            site.set_node_size(&setup.node_size, setup.config.settings());
        }
        site
    }
}

impl Scenario {
    /// Refuses a place where the folder would replace an input, or be read together with a file that is there.
    pub(crate) fn check_folder(&self, setup: &Setup, place: &Path, has_nodes: bool) -> Result<(), ScenarioError> {
        let (Self { config, workload, .. }, files) = (self, self.config.folder(setup, setup)?);
        let refuse = |path: &Path, cause: &str| {
            Err(InputError::new(path.display().to_string(), cause, "give another folder as --out").into())
        };
        let in_folder = config.conf_dir.iter().flat_map(|folder| SITE_FILES.map(|name| folder.join(name)));
        let named = [
            config.allocation_file(&setup.site)?,
            config.profiles_file(&setup.site)?,
            workload.nodes.clone().map(PathBuf::from),
        ];
        let inputs =
            in_folder.chain(named.into_iter().flatten()).chain([config.site.clone(), workload.traces.clone()].concat());
        let inputs: Vec<PathBuf> = inputs.filter_map(|path| path.canonicalize().ok()).collect();
        let names = files.iter().map(|file| file.name.as_str()).chain(has_nodes.then_some(NODES_FILE));
        let mut outputs = names.map(|name| place.join(name));
        if let Some(input) = outputs.find(|path| path.canonicalize().is_ok_and(|path| inputs.contains(&path))) {
            return refuse(&input, "this is an input, which the tuned file would replace");
        }
        let others = SITE_FILES.iter().filter(|&&name| files.iter().all(|file| file.name != name));
        match others.map(|name| place.join(name)).find(|path| path.exists()) {
            Some(other) => refuse(&other, "this would be read with the tuned files, and is not one of them"),
            None => Ok(()),
        }
    }
}

/// The user's own files, in the order in which a folder's are read. There is always a `yarn-site.xml`.
fn site_files(site: &Site) -> Vec<(&'static str, Source)> {
    let mut found: BTreeMap<&str, Source> =
        SITE_FILES.iter().filter_map(|&wanted| Some((wanted, site.file(|name| name == wanted)?.clone()))).collect();
    found.entry(MAIN_SITE_FILE).or_insert_with(|| {
        let empty = || Source::new(MAIN_SITE_FILE, "<?xml version=\"1.0\"?>\n<configuration>\n</configuration>\n");
        site.file(|name| !SITE_FILES.contains(&name)).cloned().unwrap_or_else(empty)
    });
    SITE_FILES.iter().filter_map(|&name| Some((name, found.remove(name)?))).collect()
}

/// The name under which a folder has the file that this property names.
fn file_name(site: &Site, key: &str, default: &str) -> String {
    let named = site.get(key).and_then(|path| Some(path.rsplit(['/', '\\']).next()?.to_owned()));
    named
        .filter(|name| !["", ".", ".."].contains(&name.as_str()) && !SITE_FILES.contains(&name.as_str()))
        .unwrap_or(default.to_owned())
}
