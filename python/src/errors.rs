//! The library's errors as the exceptions of `errors.py`.

use pyo3::PyTypeInfo;
use pyo3::prelude::*;
use yarn_fair::formats::{self, Diagnostic};
use yarn_fair::scenario::ScenarioError;
use yarn_fair::verify;

pyo3::import_exception!(yarn_fair.errors, Error);
pyo3::import_exception!(yarn_fair.errors, InputError);
pyo3::import_exception!(yarn_fair.errors, ArgumentError);
pyo3::import_exception!(yarn_fair.errors, BusyError);
pyo3::import_exception!(yarn_fair.errors, NotFoundError);
pyo3::import_exception!(yarn_fair.errors, RejectedError);
pyo3::import_exception!(yarn_fair.errors, PolicyError);
pyo3::import_exception!(yarn_fair.errors, InputWarning);

pub(crate) fn input_error(error: &formats::InputError) -> PyErr {
    described::<InputError>(error.to_string(), &error.into())
}

pub(crate) fn scenario_error(error: &ScenarioError) -> PyErr {
    match error {
        ScenarioError::Stopped(reason) => Error::new_err(reason.clone()),
        _ => described::<InputError>(error.to_string(), &error.diagnostic()),
    }
}

pub(crate) fn input_warning(diagnostic: &Diagnostic) -> PyErr {
    described::<InputWarning>(diagnostic.to_string(), diagnostic)
}

/// An `InputError` for the value of a keyword.
pub(crate) fn keyword_error(keyword: &str, cause: &str, remedy: &str) -> PyErr {
    let attributes = [("file", keyword), ("cause", cause), ("remedy", remedy)];
    with_attributes::<InputError>(format!("{keyword}: {cause}; {remedy}"), &attributes)
}

pub(crate) fn scheduler_error(error: yarn_fair::Error) -> PyErr {
    use yarn_fair::Error;
    let of_kind = match error {
        Error::UnknownApp
        | Error::UnknownNode
        | Error::UnknownContainer
        | Error::UnknownQueue(_)
        | Error::UnknownProfile(_) => refusal::<NotFoundError>,
        Error::Rejected(_) | Error::MoveRefused(_) => refusal::<RejectedError>,
        _ => refusal::<ArgumentError>,
    };
    of_kind(error.code(), error.to_string())
}

/// A `SchedulerError` of the kind `E`.
pub(crate) fn refusal<E: PyTypeInfo>(code: &str, message: String) -> PyErr {
    with_attributes::<E>(message, &[("code", code)])
}

pub(crate) fn policy_error(failure: &verify::Failure) -> PyErr {
    let text = failure.to_string();
    let (fault, case) = text.split_at(text.rfind("\nseed ").unwrap_or(text.len()));
    let message = format!(
        "the policy fails its check: make its key depend on the contender alone, and on no clock, counter or \
         random number. It was found {fault}"
    );
    with_attributes::<PolicyError>(message, &[("case", case.trim_start())])
}

fn described<E: PyTypeInfo>(message: String, diagnostic: &Diagnostic) -> PyErr {
    let Diagnostic { code, file, line, cause, remedy, .. } = diagnostic;
    let parts = [("code", *code), ("file", file.as_deref()), ("cause", Some(cause)), ("remedy", remedy.as_deref())];
    let parts = Vec::from_iter(parts.into_iter().filter_map(|(name, part)| Some((name, part?))));
    let exception = with_attributes::<E>(message, &parts);
    Python::attach(|py| exception.value(py).setattr("line", line).err().unwrap_or(exception))
}

fn with_attributes<E: PyTypeInfo>(message: String, attributes: &[(&str, &str)]) -> PyErr {
    Python::attach(|py| {
        let exception = PyErr::new::<E, _>(message);
        let described = attributes.iter().try_for_each(|&(name, value)| exception.value(py).setattr(name, value));
        described.err().unwrap_or(exception)
    })
}
