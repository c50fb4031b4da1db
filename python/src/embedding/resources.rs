//! Resource vectors. Python knows their components by name, and the library by number.

use std::collections::BTreeMap;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyMapping;
use yarn_fair::config::Settings;

use super::arguments::{numbers_by_name, out_of_range, whole};
use crate::errors::{ArgumentError, refusal};

/// Memory in MB, vcores, and any custom resources by name, such as `{"yarn.io/gpu": 1}`.
///
/// It is immutable. Vectors add and subtract, and multiply by a whole number. Only a vector of zeros is false.
#[pyclass(module = "yarn_fair", frozen, eq, hash, from_py_object)]
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Resources {
    /// Memory in MB.
    #[pyo3(get)]
    memory: i64,
    /// Virtual cores.
    #[pyo3(get)]
    vcores: i64,
    /// A new dict of the other resources, without those that are zero.
    #[pyo3(get)]
    custom: BTreeMap<String, i64>,
}

#[pymethods]
impl Resources {
    #[new]
    #[pyo3(signature = (memory, vcores, custom=None))]
    fn new(
        #[pyo3(from_py_with = whole)] memory: i64,
        #[pyo3(from_py_with = whole)] vcores: i64,
        custom: Option<&Bound<'_, PyMapping>>,
    ) -> PyResult<Self> {
        Ok(Self::of(memory, vcores, numbers_by_name(custom)?))
    }

    /// Whether no component exceeds that of `room`.
    fn fits_in(&self, room: &Self) -> bool {
        let mut names = self.custom.keys().chain(room.custom.keys());
        self.memory <= room.memory && self.vcores <= room.vcores && names.all(|name| self.get(name) <= room.get(name))
    }

    fn __add__(&self, other: &Self) -> PyResult<Self> {
        self.zip(other, i64::checked_add)
    }

    fn __sub__(&self, other: &Self) -> PyResult<Self> {
        self.zip(other, i64::checked_sub)
    }

    fn __mul__(&self, count: i64) -> PyResult<Self> {
        self.zip(self, |amount, _| amount.checked_mul(count))
    }

    fn __rmul__(&self, count: i64) -> PyResult<Self> {
        self.__mul__(count)
    }

    fn __bool__(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn __repr__(&self) -> String {
        let custom = if self.custom.is_empty() { String::new() } else { format!(", custom={:?}", self.custom) };
        format!("Resources(memory={}, vcores={}{custom})", self.memory, self.vcores)
    }

    fn __getnewargs__(&self) -> (i64, i64, BTreeMap<String, i64>) {
        (self.memory, self.vcores, self.custom.clone())
    }

    #[classattr]
    fn __match_args__() -> (&'static str, &'static str, &'static str) {
        ("memory", "vcores", "custom")
    }
}

impl Resources {
    fn of(memory: i64, vcores: i64, custom: impl IntoIterator<Item = (String, i64)>) -> Self {
        Self { memory, vcores, custom: custom.into_iter().filter(|&(_, amount)| amount != 0).collect() }
    }

    fn get(&self, name: &str) -> i64 {
        self.custom.get(name).copied().unwrap_or(0)
    }

    fn zip(&self, other: &Self, combine: impl Fn(i64, i64) -> Option<i64>) -> PyResult<Self> {
        let combined = || {
            let names = self.custom.keys().chain(other.custom.keys());
            let custom = names.map(|name| Some((name.clone(), combine(self.get(name), other.get(name))?)));
            let custom: Vec<(String, i64)> = custom.collect::<Option<_>>()?;
            Some(Self::of(combine(self.memory, other.memory)?, combine(self.vcores, other.vcores)?, custom))
        };
        combined().ok_or_else(|| out_of_range("an amount of the result would not fit in 64 bits".to_owned()))
    }
}

/// The names of one configuration's custom resources, in the library's order.
#[derive(Clone, Default)]
pub(super) struct ResourceNames(pub(super) Arc<[String]>);

/// The number of the first custom resource.
const FIRST_CUSTOM: usize = yarn_fair::Resources::VCORES + 1;

impl ResourceNames {
    pub(super) fn of(settings: &Settings) -> Self {
        Self(settings.resource_names().skip(FIRST_CUSTOM).map(str::to_owned).collect())
    }

    /// The random cases of `check_policy` do not tell their names, so there a resource goes by its number.
    pub(super) fn named(&self, size: &yarn_fair::Resources) -> Resources {
        let name = |at: usize| self.0.get(at).cloned().unwrap_or_else(|| format!("resource-{}", at + FIRST_CUSTOM));
        let custom = size.iter().skip(FIRST_CUSTOM).enumerate().map(|(at, amount)| (name(at), amount));
        Resources::of(size.memory(), size.vcores(), custom)
    }

    pub(super) fn numbered(&self, size: &Resources) -> PyResult<yarn_fair::Resources> {
        size.custom.iter().try_fold(yarn_fair::Resources::new(size.memory, size.vcores), |vector, (name, &amount)| {
            let at = self.0.iter().position(|known| known == name).ok_or_else(|| {
                let message =
                    format!("{name:?} is none of the custom resources {:?}: add it to yarn.resource-types", self.0);
                refusal::<ArgumentError>("invalid_resources", message)
            })?;
            Ok(vector.with(at + FIRST_CUSTOM, amount))
        })
    }
}
