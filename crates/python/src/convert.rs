//! Between Python's values, arrays and exceptions and the library's.

use numpy::{IntoPyArray, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn};
use pavane::{BodyId, Columns, Error, Fault, InputError, Scenario, Units, Value, Vector, Which};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyString, PyTuple};

/// An exception on its way to Python. It is boxed so that a success stays small.
pub struct Failure(Box<Cause>);

enum Cause {
    Library(Error),
    Python(PyErr),
}

/// The columns of `events.csv`.
pub type EventRow = (f64, String, String, String, f64, f64, u64, Option<u64>);

pub fn event_row(event: &pavane::LoggedEvent) -> EventRow {
    let ([body, other], [body_id, other_id]) = (event.names.clone(), event.ids);
    let other_id = (other_id != body_id).then_some(other_id.0);
    (event.time, event.kind.clone(), body, other, event.distance, event.speed, body_id.0, other_id)
}

pub type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(Box::new(Cause::Library(error)))
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Error::from(error).into()
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(Box::new(Cause::Python(error)))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let error = match *failure.0 {
            Cause::Python(error) => return error,
            Cause::Library(error) => error,
        };
        let class = match &error {
            Error::Interrupted => return PyKeyboardInterrupt::new_err(()),
            Error::Output { source, .. } => {
                return match source.raw_os_error() {
                    Some(number) if cfg!(unix) => PyOSError::new_err((number, error.to_string())),
                    _ => PyOSError::new_err(error.to_string()),
                };
            }
            Error::Input(refusal) if refusal.fault() == Fault::UnknownKey => "UnknownKeywordError",
            Error::Input(refusal) if refusal.fault() == Fault::UnknownBody => "UnknownBodyError",
            Error::Input(_) => "InputError",
            _ => "RunError",
        };
        Python::attach(|py| {
            let errors = py.import("pavane.errors")?;
            errors
                .getattr(class)?
                .call1((errors.call_method1("as_keywords", (error.to_string(),))?,))
                .map(Self::from_value)
        })
        .unwrap_or_else(|error| error)
    }
}

/// A [`Value`], from what `pavane._values.plain` makes: a float, a string, or a list or a dict of those.
pub struct Given(pub Value);

impl<'py> FromPyObject<'_, 'py> for Given {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(if let Ok(number) = value.cast::<PyFloat>() {
            Value::Number(number.value())
        } else if let Ok(text) = value.cast::<PyString>() {
            Value::Text(text.to_str()?.to_owned())
        } else if let Ok(table) = value.cast::<PyDict>() {
            Value::Table(pairs(&table)?)
        } else {
            Value::List(value.extract::<Vec<Self>>()?.into_iter().map(|item| item.0).collect())
        }))
    }
}

/// The keys and the values of a dict.
pub fn pairs(table: &Bound<PyDict>) -> PyResult<Vec<(String, Value)>> {
    table.iter().map(|(key, value)| Ok((key.extract()?, value.extract::<Given>()?.0))).collect()
}

pub fn from_value<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Number(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::List(items) => {
            items.iter().map(|item| from_value(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Table(pairs) => {
            let table = PyDict::new(py);
            pairs.iter().try_for_each(|(key, value)| table.set_item(key, from_value(py, value)?))?;
            Ok(table.into_any())
        }
    }
}

/// Keywords with their values, or with `None` to remove them.
pub type Settings = Vec<(String, Option<Given>)>;

/// `scenario` with `settings` on top.
pub fn apply(scenario: Scenario, settings: Settings) -> Result<Scenario, InputError> {
    settings.into_iter().try_fold(scenario, |scenario, (keyword, value)| match value {
        Some(value) => scenario.with(&keyword, value.0),
        None => scenario.without(&keyword),
    })
}

/// A body: by its name, by its index, or by its id alone in a tuple.
pub struct Pick(pub Which);

impl<'py> FromPyObject<'_, 'py> for Pick {
    type Error = PyErr;

    fn extract(body: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(if let Ok(name) = body.cast::<PyString>() {
            name.to_str()?.into()
        } else if body.is_instance_of::<PyTuple>() {
            BodyId(body.extract::<(u64,)>()?.0).into()
        } else {
            Which::Index(body.extract()?)
        }))
    }
}

pub fn picked(bodies: Vec<Pick>) -> Vec<Which> {
    bodies.into_iter().map(|body| body.0).collect()
}

pub fn unit_names(units: Option<&Units>) -> Option<(String, String, String)> {
    units.map(|units| units.names().map(str::to_owned).into())
}

/// An array of floats from Python, which has put it in C order.
pub type Numbers<'py> = PyReadonlyArrayDyn<'py, f64>;

/// An array of floats for Python.
pub type Array<'py> = Bound<'py, PyArrayDyn<f64>>;

pub fn scalars<'a>(array: &'a Numbers) -> PyResult<&'a [f64]> {
    array.as_slice().map_err(|error| PyValueError::new_err(error.to_string()))
}

/// The rows of an array whose last axis has length 3.
pub fn vectors<'a>(array: &'a Numbers) -> PyResult<&'a [Vector]> {
    Ok(scalars(array)?.as_chunks().0)
}

/// Masses, radii, positions and velocities.
pub type ColumnArrays<'py> = [Option<Numbers<'py>>; 4];

pub fn columns<'a>([masses, radii, positions, velocities]: &'a ColumnArrays) -> PyResult<Columns<'a>> {
    Ok(Columns {
        masses: masses.as_ref().map(scalars).transpose()?,
        radii: radii.as_ref().map(scalars).transpose()?,
        positions: positions.as_ref().map(vectors).transpose()?,
        velocities: velocities.as_ref().map(vectors).transpose()?,
    })
}

/// `numbers` as an array of this `shape`, without a copy.
pub fn shaped<'py>(py: Python<'py>, numbers: Vec<f64>, shape: &[usize]) -> PyResult<Array<'py>> {
    let array = numpy::ndarray::ArrayD::from_shape_vec(shape, numbers);
    Ok(array.map_err(|error| PyValueError::new_err(error.to_string()))?.into_pyarray(py))
}

pub fn list(py: Python<'_>, numbers: Vec<f64>) -> Array<'_> {
    numbers.into_pyarray(py).to_dyn().clone()
}

/// An (N, 3) array.
pub fn rows(py: Python<'_>, vectors: Vec<Vector>) -> PyResult<Array<'_>> {
    let shape = [vectors.len(), 3];
    shaped(py, vectors.into_flattened(), &shape)
}
