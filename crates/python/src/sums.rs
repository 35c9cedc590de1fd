//! Work on arrays alone: one sum of gravity, and ensembles.

use pavane::{Pace, Scenario};
use pyo3::prelude::*;

use crate::convert::{self, Array, ColumnArrays, Numbers, Outcome, Settings};
use crate::waiting;

/// A sum over no more bodies than this takes some milliseconds.
pub const BRIEF: usize = 3000;

/// The gravity of some settings.
#[pyclass(frozen, module = "pavane._native")]
pub struct Field(pavane::Field);

#[pymethods]
impl Field {
    #[new]
    fn new(settings: Settings) -> Outcome<Self> {
        Ok(Self(pavane::Field::new(&convert::apply(Scenario::new("the settings"), settings)?)?))
    }

    fn units(&self) -> Option<(String, String, String)> {
        convert::unit_names(self.0.units())
    }

    fn accelerations<'py>(&self, py: Python<'py>, positions: Numbers, masses: Numbers) -> Outcome<Array<'py>> {
        let (positions, masses) = (convert::vectors(&positions)?, convert::scalars(&masses)?);
        let sum = || self.0.accelerations(positions, masses);
        Ok(convert::rows(py, waiting::compute(py, self.0.interrupt(), masses.len() <= BRIEF, sum)?)?)
    }

    fn potentials<'py>(&self, py: Python<'py>, positions: Numbers, masses: Numbers) -> Outcome<Array<'py>> {
        let (positions, masses) = (convert::vectors(&positions)?, convert::scalars(&masses)?);
        let sum = || self.0.potentials(positions, masses);
        Ok(convert::list(py, waiting::compute(py, self.0.interrupt(), masses.len() <= BRIEF, sum)?))
    }
}

/// The settings of many small runs.
#[pyclass(frozen, module = "pavane._native")]
pub struct Ensemble(pavane::Ensemble);

/// Members by their numbers, each with a message.
type Remarks = Vec<(usize, String)>;

#[pymethods]
impl Ensemble {
    #[new]
    fn new(settings: Settings) -> Outcome<Self> {
        Ok(Self(pavane::Ensemble::new(&convert::apply(Scenario::new("the settings"), settings)?)?))
    }

    fn units(&self) -> Option<(String, String, String)> {
        convert::unit_names(self.0.units())
    }

    /// The last positions and velocities, the failures and the warnings.
    fn run<'py>(
        &self,
        py: Python<'py>,
        members: usize,
        arrays: ColumnArrays,
        report: &Bound<PyAny>,
    ) -> Outcome<(Array<'py>, Array<'py>, Remarks, Remarks)> {
        let (columns, pace) = (convert::columns(&arrays)?, Pace::new(0.0, members as f64));
        let outcome = waiting::wait_for(py, self.0.interrupt(), Some(report), |board| {
            let news = |ended| (pace.share(ended), format!("{ended} of {members} members{}", pace.outlook(ended)));
            self.0.run(members, columns, |ended| board.post(|| news(ended as f64)))
        })?;
        let (positions, velocities) = (convert::rows(py, outcome.positions)?, convert::rows(py, outcome.velocities)?);
        Ok((positions, velocities, outcome.failures, outcome.warnings))
    }
}
