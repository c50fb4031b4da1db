//! The library's errors as the exceptions of `errors.py`.

use pyo3::prelude::*;
use yarn_fair::formats;
use yarn_fair::scenario::ScenarioError;

pyo3::import_exception!(yarn_fair.errors, Error);
pyo3::import_exception!(yarn_fair.errors, InputError);

pub(crate) fn input_error(error: &formats::InputError) -> PyErr {
    Python::attach(|py| {
        let exception = InputError::new_err(error.to_string());
        let value = exception.value(py);
        let describe = || {
            value.setattr("file", &error.file)?;
            value.setattr("line", error.line)?;
            value.setattr("cause", &error.cause)?;
            value.setattr("remedy", &error.remedy)
        };
        describe().err().unwrap_or(exception)
    })
}

pub(crate) fn scenario_error(error: &ScenarioError) -> PyErr {
    match error {
        ScenarioError::Input(input) => input_error(input),
        ScenarioError::Stopped(reason) => Error::new_err(reason.clone()),
        _ => InputError::new_err(error.to_string()),
    }
}
