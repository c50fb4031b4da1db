//! A configuration, from Hadoop's files, from text and from properties.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyMapping, PyString, PyType};
use yarn_fair::config::{Profiles, Release, Settings};
use yarn_fair::formats::allocations::{self, Strictness};
use yarn_fair::formats::{self, Finding, Severity, Source};
use yarn_fair::scenario::ConfigFiles;

use super::json::{self, Reduced};
use super::resources::{ResourceNames, Resources};
use crate::errors::{input_error, input_warning, keyword_error, scheduler_error};

/// The queues and settings of a scheduler. With no argument it is Hadoop's default, with no queue declared.
///
/// - `allocations`: the path of an allocation file, such as `fair-scheduler.xml`.
/// - `xml`: the text of one, in its place.
/// - `site`: the path of a file such as `yarn-site.xml`, or a list of them. Later ones override earlier ones.
/// - `conf_dir`: a Hadoop configuration folder, whose files the other arguments override.
/// - `set`: site properties over those of the files, such as `{"yarn.scheduler.fair.preemption": True}`.
/// - `profiles`: the path of `resource-profiles.json`.
/// - `hadoop`: the release to follow, such as `"3.3"`.
/// - `strict`: refuse every allocation file that Hadoop refuses. Otherwise one whose meaning is plain is read,
///   with a warning.
///
/// It raises `InputError` for what cannot be used, and gives an `InputWarning` for what is unlikely to be meant.
#[pyclass(module = "yarn_fair", frozen, eq)]
#[derive(Clone, Default, PartialEq)]
pub(super) struct Config {
    pub(super) config: yarn_fair::Config,
    pub(super) profiles: Profiles,
}

#[pymethods]
impl Config {
    #[new]
    #[pyo3(signature = (
        allocations=None, *, xml=None, site=None, conf_dir=None, set=None, profiles=None, hadoop=None, strict=false
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        py: Python<'_>,
        allocations: Option<PathBuf>,
        xml: Option<String>,
        site: Option<&Bound<'_, PyAny>>,
        conf_dir: Option<PathBuf>,
        set: Option<&Bound<'_, PyMapping>>,
        profiles: Option<PathBuf>,
        hadoop: Option<&str>,
        strict: bool,
    ) -> PyResult<Self> {
        let mut files = ConfigFiles::default();
        (files.conf_dir, files.profiles) = (conf_dir, profiles);
        files.site = site.map(site_files).transpose()?.unwrap_or_default();
        files.set = set.map(properties).transpose()?.unwrap_or_default();
        files.hadoop = hadoop.map(release).transpose()?.unwrap_or_default();
        let site = input(files.read_site())?;
        let settings = input(site.settings())?;
        let read_profiles = |path| formats::profiles::read(&Source::read(path)?, &settings);
        let profiles = input(input(files.profiles_file(&site))?.map(read_profiles).transpose())?.unwrap_or_default();
        let path =
            if allocations.is_none() && xml.is_none() { input(files.allocation_file(&site))? } else { allocations };
        let config = read_allocations(py, path, xml, &settings, strict)?;
        warn_of_all(py, &site.findings(&config))?;
        Ok(Self { config, profiles })
    }

    /// The release of Hadoop that is followed.
    #[getter]
    fn hadoop(&self) -> String {
        self.config.settings().release.to_string()
    }

    /// The full names of the declared queues.
    #[getter]
    fn queues(&self) -> Vec<&String> {
        self.config.allocations().queues.keys().collect()
    }

    /// The names of all resources, from `memory-mb` and `vcores` on.
    #[getter]
    fn resource_types(&self) -> Vec<&str> {
        self.config.settings().resource_names().collect()
    }

    /// The size of each resource profile.
    #[getter]
    fn profiles(&self) -> BTreeMap<&str, Resources> {
        let names = ResourceNames::of(self.config.settings());
        self.profiles.iter().map(|(name, size)| (name, names.named(size))).collect()
    }

    /// The size of a resource profile, with each component replaced where `overrides` is above zero.
    #[pyo3(signature = (name, overrides=None))]
    fn profile(&self, name: &str, overrides: Option<Resources>) -> PyResult<Resources> {
        let names = ResourceNames::of(self.config.settings());
        let overrides = names.numbered(&overrides.unwrap_or_default())?;
        Ok(names.named(&self.profiles.resolve(Some(name), &overrides).map_err(scheduler_error)?))
    }

    /// All the `settings` and `allocations`, as plain data.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::to_data(py, &self.config)
    }

    fn __repr__(&self) -> String {
        format!("<Config of Hadoop {}, declared queues: {}>", self.hadoop(), self.queues().len())
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.hadoop(), self.queues()).hash(&mut hasher);
        hasher.finish()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        // These two come from the settings.
        let profiles: Vec<_> =
            self.profiles.iter().filter(|(name, _)| !["minimum", "maximum"].contains(name)).collect();
        json::reduce::<Self>(py, &(&self.config, profiles))
    }

    #[classmethod]
    fn _restore(_class: &Bound<'_, PyType>, state: &str) -> PyResult<Self> {
        let (config, sizes): (yarn_fair::Config, Vec<_>) = json::restore(state)?;
        let profiles = if sizes.is_empty() { Ok(Profiles::default()) } else { Profiles::new(config.settings(), sizes) };
        Ok(Self { config, profiles: profiles.map_err(scheduler_error)? })
    }
}

/// Reads an allocation file or its text, and warns of its findings. With neither, no queue is declared.
pub(super) fn read_allocations(
    py: Python<'_>,
    path: Option<PathBuf>,
    xml: Option<String>,
    settings: &Settings,
    strict: bool,
) -> PyResult<yarn_fair::Config> {
    let source = match (path, xml) {
        (Some(_), Some(_)) => return Err(keyword_error("xml", "allocations is given too", "give only one of them")),
        (Some(path), None) if path.to_string_lossy().trim_start().starts_with('<') => {
            return Err(keyword_error("allocations", "this is XML, where a path is wanted", "give it as xml="));
        }
        (Some(path), None) => input(Source::read_xml(path))?,
        (None, Some(text)) => Source::new("xml", text),
        (None, None) => return yarn_fair::Config::new(settings.clone(), Default::default()).map_err(scheduler_error),
    };
    let strictness = if strict { Strictness::Hadoop } else { Strictness::Lenient };
    let loaded = input(allocations::read(&source, settings, strictness))?;
    warn_of_all(py, &loaded.findings)?;
    Ok(loaded.config)
}

/// As in a simulation, notes are left to `check`.
fn warn_of_all(py: Python<'_>, findings: &[Finding]) -> PyResult<()> {
    for finding in findings.iter().filter(|finding| finding.severity() != Severity::Note) {
        py.import("warnings")?.call_method1("warn", (input_warning(&finding.into()),))?;
    }
    Ok(())
}

fn input<T>(read: Result<T, formats::InputError>) -> PyResult<T> {
    read.map_err(|error| input_error(&error))
}

fn site_files(given: &Bound<'_, PyAny>) -> PyResult<Vec<PathBuf>> {
    if given.cast::<PyMapping>().is_ok() {
        return Err(keyword_error("site", "this is a mapping, where paths are wanted", "give it as set="));
    }
    given.extract().map(|path| vec![path]).or_else(|_: PyErr| given.try_iter()?.map(|path| path?.extract()).collect())
}

/// Each as `KEY=VALUE`.
fn properties(given: &Bound<'_, PyMapping>) -> PyResult<Vec<String>> {
    let items: Vec<(String, Bound<'_, PyAny>)> = given.items()?.extract()?;
    let pair = |(key, value): (String, Bound<'_, PyAny>)| {
        if key.contains('=') {
            Err(keyword_error("set", &format!("the key {key:?} holds \"=\""), "give the name of a property alone"))
        } else if value.is_instance_of::<PyBool>() {
            Ok(format!("{key}={}", value.is_truthy()?))
        } else if value.is_instance_of::<PyString>()
            || value.is_instance_of::<PyInt>()
            || value.is_instance_of::<PyFloat>()
        {
            Ok(format!("{key}={value}"))
        } else {
            Err(PyTypeError::new_err(format!("{key} is set to {value:?}: give a str, an int, a float or a bool")))
        }
    };
    items.into_iter().map(pair).collect()
}

fn release(text: &str) -> PyResult<Release> {
    text.parse().map_err(|error: yarn_fair::Error| {
        let message = if let yarn_fair::Error::InvalidConfig(message) = error { message } else { error.to_string() };
        let (cause, remedy) = message.rsplit_once(": ").unwrap_or((&message, ""));
        keyword_error("hadoop", cause, remedy)
    })
}
