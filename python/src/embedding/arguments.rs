//! Times, whole numbers and lists of names, as Python gives them.

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};
use yarn_fair::model::{MAX_TIME, Millis};

use crate::errors::{ArgumentError, refusal};

/// A time this little short of a whole millisecond counts as that millisecond. It is about a microsecond,
/// and no round decimal, so a clock with decimal steps never lands on the edge, where noise would decide.
const NOISE_MS: f64 = 1.0 / 1024.0;

/// Milliseconds from an `int` or a `float`, rounded down, so that no tick runs before its time.
#[derive(Clone, Copy)]
pub(super) struct Time(pub(super) Millis);

impl FromPyObject<'_, '_> for Time {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match given.extract::<f64>().map(|time| (time + NOISE_MS).floor()) {
            Ok(time) if (0.0..=MAX_TIME as f64).contains(&time) => Ok(Self(time as Millis)),
            Err(error) if !error.is_instance_of::<PyOverflowError>(given.py()) => Err(error),
            _ => Err(refusal::<ArgumentError>(
                "invalid_time",
                format!("{} is not a time: give milliseconds from 0 to {MAX_TIME}", *given),
            )),
        }
    }
}

pub(super) trait Whole: for<'a, 'py> FromPyObject<'a, 'py, Error = PyErr> {
    const RANGE: (i128, i128);
}

macro_rules! wholes {
    ($($number:ty),*) => {$(
        impl Whole for $number {
            const RANGE: (i128, i128) = (Self::MIN as i128, Self::MAX as i128);
        }
    )*};
}

wholes!(i32, i64, u32, usize);

/// As `extract`, with an error that gives the value and the range.
pub(super) fn whole<T: Whole>(given: &Bound<'_, PyAny>) -> PyResult<T> {
    given.extract().map_err(|error: PyErr| {
        if !error.is_instance_of::<PyOverflowError>(given.py()) {
            return error;
        }
        let (least, most) = T::RANGE;
        out_of_range(format!("{given} is out of range: give a whole number from {least} to {most}"))
    })
}

pub(super) fn whole_or_none<T: Whole>(given: &Bound<'_, PyAny>) -> PyResult<Option<T>> {
    (!given.is_none()).then(|| whole(given)).transpose()
}

pub(super) fn out_of_range(message: String) -> PyErr {
    refusal::<ArgumentError>("out_of_range", message)
}

/// The items of a mapping from names to whole numbers.
pub(super) fn numbers_by_name<T: Whole>(given: Option<&Bound<'_, PyMapping>>) -> PyResult<Vec<(String, T)>> {
    let Some(given) = given else { return Ok(Vec::new()) };
    let items: Vec<(String, Bound<'_, PyAny>)> = given.items()?.extract()?;
    items.into_iter().map(|(name, number)| Ok((name, whole(&number)?))).collect()
}

/// Any iterable of strings but a string itself, whose letters are never meant.
pub(super) fn names(given: Option<&Bound<'_, PyAny>>) -> PyResult<Vec<String>> {
    let Some(given) = given else { return Ok(Vec::new()) };
    if given.is_instance_of::<PyString>() {
        return Err(PyTypeError::new_err(format!("{given:?} is one name: give a list, such as [{given:?}]")));
    }
    given.try_iter()?.map(|name| name?.extract()).collect()
}

/// Hosts or racks: names, or a mapping from each name to its own number of containers.
pub(super) fn places(given: Option<&Bound<'_, PyAny>>, count: u32) -> PyResult<Vec<(String, u32)>> {
    match given.and_then(|given| given.cast::<PyMapping>().ok()) {
        Some(counts) => numbers_by_name(Some(counts)),
        None => Ok(names(given)?.into_iter().map(|name| (name, count)).collect()),
    }
}
