//! `pavane._native`, on which the Python package in `python/pavane` rests: values in, arrays out, and waiting without
//! the GIL. `_native.pyi` there states its types.

mod convert;
mod folder;
mod frames;
mod series;
mod simulation;
mod sums;
mod waiting;

use std::ffi::OsString;

use pavane::{Dimension, InputError, Units};
use pyo3::prelude::*;

use self::convert::{Given, Outcome};

/// Runs the `pavane` command, and returns its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| pavane_cli::main(arguments))
}

/// The name and the summary of each example.
#[pyfunction]
fn examples() -> Vec<(&'static str, &'static str)> {
    pavane::examples::ALL.iter().map(|example| (example.name, example.summary())).collect()
}

/// The path and the keyword of each setting.
#[pyfunction]
fn keywords() -> Vec<(&'static str, String)> {
    pavane::KEYS.iter().filter_map(|key| Some((key.path, key.keyword()?))).collect()
}

/// A `value` for the `column` of this name, as a number in `units`.
#[pyfunction]
fn measure(column: &str, value: Given, units: Option<[String; 3]>) -> Outcome<f64> {
    let dimension = match column {
        "masses" => Dimension::MASS,
        "velocities" => Dimension::SPEED,
        _ => Dimension::LENGTH,
    };
    let units = units.map(|[length, time, mass]| Units::parse(&length, &time, &mass)).transpose();
    Ok(value.0.measure(column, dimension, units.map_err(InputError::new)?.as_ref())?)
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::{
        command, examples,
        folder::Folder,
        frames::Cast,
        keywords, measure,
        series::{approaches, hosts, orbits, series, spectrum, spectrum_of},
        simulation::Core,
        sums::{Ensemble, Field},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
