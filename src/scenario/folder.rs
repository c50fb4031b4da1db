//! A configuration as a folder that `--conf-dir` reads.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::configuration::{PROFILES_ENABLED, PROFILES_FILE, SITE_FILES};
use super::{ConfigFiles, Scenario, ScenarioError, Setup};
use crate::config::Settings;
use crate::formats::site::{ALLOCATION_FILE, SCHEDULER, Site};
use crate::formats::{InputError, Source};
use crate::model::NodeSpec;

pub(crate) const NODES_FILE: &str = "nodes.json";
pub(crate) const SUMMARY_FILE: &str = "tune.json";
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
    /// Whether the user's file had includes, or another form, and is written as a plain list of its properties.
    pub(crate) is_flattened: bool,
}

impl ConfigFile {
    fn new(name: &str, before: &Source, after: &Source) -> Self {
        Self {
            name: name.to_owned(),
            before: before.text().to_owned(),
            after: after.text().to_owned(),
            bytes: after.to_bytes(),
            is_flattened: false,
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
        let new = self.with_flags(after);
        let allocations = file_name(&new, ALLOCATION_FILE, "fair-scheduler.xml");
        let mut files =
            vec![ConfigFile::new(&allocations, &before.allocations_or_empty(), &after.allocations_or_empty())];

        files.extend(self.edited_site_files(before, &new)?);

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

    /// The user's own, edited until they give `new`, in the order in which they are read. `yarn-site.xml` is always one.
    fn edited_site_files(&self, before: &Setup, new: &Site) -> Result<Vec<ConfigFile>, InputError> {
        let (mut files, mut sources, mut main, mut has_main) = (Vec::new(), Vec::new(), 0, true);
        for name in SITE_FILES {
            let mut own = before.site.file(|other| other == name);
            if name == MAIN_SITE_FILE {
                own = own.or_else(|| before.site.file(|other| !SITE_FILES.contains(&other)));
                (main, has_main) = (sources.len(), own.is_some());
            } else if own.is_none() {
                continue;
            }
            let flattened = own.map(Site::flattened).transpose()?.flatten();
            files.push((name, flattened.is_some()));
            let empty = || Source::new(name, "<?xml version=\"1.0\"?>\n<configuration>\n</configuration>\n");
            sources.push(flattened.or_else(|| own.cloned()).unwrap_or_else(empty));
        }
        // What the flags add is a change only to a file that the user has.
        if !has_main {
            self.with_flags(before).write_to(&mut sources, main)?;
        }
        let mut edited = sources.clone();
        new.write_to(&mut edited, main)?;
        let file = |((name, is_flattened), (old, new))| ConfigFile { is_flattened, ..ConfigFile::new(name, old, new) };
        Ok(files.into_iter().zip(sources.iter().zip(&edited)).map(file).collect())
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
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command writes the folder"))]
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
        let nodes = place.join(NODES_FILE);
        if !has_nodes
            && place.join(SUMMARY_FILE).exists()
            && nodes.canonicalize().is_ok_and(|path| !inputs.contains(&path))
        {
            return refuse(&nodes, "this would pass for the cluster of the tuned files, and is not one of them");
        }
        let others = SITE_FILES.iter().filter(|&&name| files.iter().all(|file| file.name != name));
        match others.map(|name| place.join(name)).find(|path| path.exists()) {
            Some(other) => refuse(&other, "this would be read with the tuned files, and is not one of them"),
            None => Ok(()),
        }
    }
}

/// The name under which a folder has the file that this property names.
fn file_name(site: &Site, key: &str, default: &str) -> String {
    let named = site.get(key).and_then(|path| Some(path.rsplit(['/', '\\']).next()?.to_owned()));
    named
        .filter(|name| !["", ".", ".."].contains(&name.as_str()) && !SITE_FILES.contains(&name.as_str()))
        .unwrap_or(default.to_owned())
}
