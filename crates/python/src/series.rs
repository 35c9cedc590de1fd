//! The analyses of single bodies, which are picked by their ids, for frames in arrays or in a folder.

use pavane::{Analysis, Approach, BodyId, Host, InputError, Measure, Spectrum, Which};
use pyo3::prelude::*;

use crate::convert::{self, Array, Numbers, Outcome};
use crate::folder::Folder;
use crate::frames::{self, Cast};
use crate::waiting;

/// Where the frames are.
#[derive(FromPyObject)]
pub enum Source<'py> {
    Folder(Bound<'py, Folder>),
    Frames(Bound<'py, Cast>, Numbers<'py>, Numbers<'py>, Numbers<'py>, Numbers<'py>),
}

impl Source<'_> {
    fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Analysis) -> Result<T, InputError> + Send + 'static,
    ) -> Outcome<T> {
        match self {
            Self::Folder(folder) => {
                let (py, folder) = (folder.py(), folder.get().0.clone());
                waiting::read(py, move || question(&folder.analysis()?))
            }
            Self::Frames(cast, times, _energy_errors, positions, velocities) => {
                let motion = [convert::vectors(positions)?, convert::vectors(velocities)?];
                Ok(question(&cast.get().analysis(convert::scalars(times)?, motion))?)
            }
        }
    }
}

fn picked(ids: Vec<u64>) -> Vec<Which> {
    ids.into_iter().map(|id| BodyId(id).into()).collect()
}

/// The elements at each frame, and the id of the first host.
#[pyfunction]
pub fn orbits<'py>(py: Python<'py>, source: Source, body: u64, around: Vec<u64>) -> Outcome<(Array<'py>, Option<u64>)> {
    let (orbits, host) = source.ask(move |analysis| {
        let (_, orbits) = analysis.orbits(BodyId(body), &picked(around))?;
        let host = orbits.iter().flatten().next().map(|orbit| analysis.bodies().ids()[orbit.host].0);
        Ok((orbits, host))
    })?;
    Ok((frames::elements(py, &orbits)?, host))
}

/// The value of a measure at each frame.
#[pyfunction]
pub fn series<'py>(py: Python<'py>, source: Source, of: &str, body: u64, around: Vec<u64>) -> Outcome<Array<'py>> {
    let measure = Measure::named(of)?;
    Ok(convert::list(py, source.ask(move |analysis| analysis.series(measure, BodyId(body), &picked(around)))?.values))
}

/// The periods, the amplitudes, and those of each line.
type Terms<'py> = (Array<'py>, Array<'py>, Vec<(f64, f64)>);

fn terms(py: Python<'_>, Spectrum { periods, amplitudes, lines, .. }: Spectrum) -> Terms<'_> {
    let lines = lines.iter().map(|line| (line.period, line.amplitude)).collect();
    (convert::list(py, periods), convert::list(py, amplitudes), lines)
}

/// The spectrum of a measure.
#[pyfunction]
pub fn spectrum<'py>(
    py: Python<'py>,
    source: Source,
    of: &str,
    body: u64,
    around: Vec<u64>,
    count: usize,
) -> Outcome<Terms<'py>> {
    let measure = Measure::named(of)?;
    Ok(terms(py, source.ask(move |analysis| analysis.spectrum(measure, BodyId(body), &picked(around), count))?))
}

/// The spectrum of any series.
#[pyfunction]
pub fn spectrum_of<'py>(times: Numbers<'py>, values: Numbers, count: usize) -> Outcome<Terms<'py>> {
    Ok(terms(times.py(), Spectrum::of(convert::scalars(&times)?, convert::scalars(&values)?, count)?))
}

/// The id and the name of the host at each frame, and whether the body is bound to it. With no host the id is −1.
#[pyfunction]
pub fn hosts(source: Source, body: u64) -> Outcome<Vec<(i64, String, bool)>> {
    source.ask(move |analysis| {
        let bodies = analysis.bodies();
        let row = |Host { id, is_bound }| Some((id.0 as i64, bodies.name(bodies.index_of(id)?).to_owned(), is_bound));
        let hosts = analysis.hosts(&[BodyId(body).into()])?.of_each.into_iter().flatten();
        Ok(hosts.map(|host| host.and_then(row).unwrap_or((-1, String::new(), false))).collect())
    })
}

/// The fields of `pavane.Approach`.
type ApproachRow = (u64, String, f64, f64, f64, &'static str);

/// The closest approaches to a body.
#[pyfunction]
pub fn approaches(source: Source, body: u64, count: usize) -> Outcome<Vec<ApproachRow>> {
    let row = |Approach { id, name, distance, time, speed, evidence, .. }| {
        (id.0, name, distance, time, speed, evidence.name())
    };
    Ok(source.ask(move |analysis| analysis.approaches(BodyId(body), count))?.into_iter().map(row).collect())
}
