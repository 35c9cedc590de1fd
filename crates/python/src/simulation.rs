//! The native side of `pavane.Simulation`.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, TryLockError};

use pavane::{BodySpec, Course, Error, Leg, ModelSpec, Scenario, Setup, Simulation, Vector};
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{self, Array, ColumnArrays, EventRow, Given, Outcome, Pick, Settings};
use crate::frames::{self, Frames, Row};
use crate::{sums, waiting};

/// A simulation, for one thread at a time.
#[pyclass(frozen, module = "pavane._native")]
pub struct Core(Mutex<Simulation>);

impl Core {
    /// Waiting here could be for ever: the holder may be this thread, or one that a fork left behind.
    fn lock(&self) -> Outcome<MutexGuard<'_, Simulation>> {
        const BUSY: &str = "this simulation is in the middle of a run\n  nothing else can use it until that ends, not even a `progress` function; give each thread a copy";
        match self.0.try_lock() {
            Ok(sim) => Ok(sim),
            Err(TryLockError::Poisoned(sim)) => Ok(sim.into_inner()),
            Err(TryLockError::WouldBlock) => Err(Error::Breakdown(BUSY.to_owned()).into()),
        }
    }

    /// Does `job` without the GIL.
    fn apart<T: Send, E: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&mut Simulation) -> Result<T, E> + Send,
    ) -> Outcome<T>
    where
        convert::Failure: From<E>,
    {
        let sim = &mut *self.lock()?;
        Ok(py.detach(|| job(sim))?)
    }

    /// The same for a `job` that sums gravity, which Ctrl-C can stop.
    fn measure<T: Send>(&self, py: Python, job: impl FnOnce(&mut Simulation) -> Result<T, Error> + Send) -> Outcome<T> {
        let sim = &mut *self.lock()?;
        waiting::compute(py, &sim.interrupt().clone(), sim.len() <= sums::BRIEF, || job(sim))
    }
}

fn spec(keys: &Bound<PyDict>, around: Vec<Pick>) -> PyResult<BodySpec> {
    let spec = convert::pairs(keys)?.into_iter().fold(BodySpec::new(), |spec, (key, value)| spec.with(&key, value));
    Ok(convert::picked(around).into_iter().fold(spec, BodySpec::around))
}

fn model_spec(kind: &str, keys: &Bound<PyDict>) -> PyResult<ModelSpec> {
    Ok(convert::pairs(keys)?.into_iter().fold(ModelSpec::new(kind), |spec, (key, value)| spec.with(&key, value)))
}

fn course(keys: &Bound<PyDict>) -> PyResult<Course> {
    Ok(convert::pairs(keys)?.into_iter().fold(Course::default(), |course, (key, value)| course.with(&key, value)))
}

/// Carries a `leg` to its end.
fn finish(py: Python, sim: &mut Simulation, leg: &mut Leg, report: &Bound<PyAny>) -> Outcome<()> {
    waiting::wait_for(py, &sim.interrupt().clone(), Some(report), |board| {
        while !sim.proceed(leg)? {
            board.post(|| (leg.pace().share(sim.time()), leg.pace().news(sim.as_ref())));
        }
        Ok(())
    })
}

#[pymethods]
impl Core {
    #[new]
    fn new(py: Python, input: Option<PathBuf>, settings: Settings) -> Outcome<Self> {
        let reads = input.is_some() || settings.iter().any(|(keyword, _)| keyword == "add");
        let make = move || {
            let scenario = input.map_or_else(|| Ok(Scenario::new("simulation")), Scenario::load)?;
            Simulation::new(&convert::apply(scenario, settings)?)
        };
        Ok(Self(Mutex::new(if reads { waiting::read(py, make)? } else { make()? })))
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> Outcome<Self> {
        Ok(Self(Mutex::new(py.detach(|| Simulation::from_bytes(bytes))?)))
    }

    fn to_bytes(&self, py: Python) -> Outcome<Vec<u8>> {
        self.apart(py, |sim| Ok::<_, Error>(sim.to_bytes()))
    }

    fn copy(&self) -> Outcome<Self> {
        Ok(Self(Mutex::new(self.lock()?.clone())))
    }

    fn save(&self, py: Python, file: PathBuf) -> Outcome<()> {
        self.apart(py, |sim| sim.save(file))
    }

    fn configure(&self, settings: Settings) -> Outcome<()> {
        let (keywords, values): (Vec<_>, Vec<_>) = settings.into_iter().unzip();
        let values = values.into_iter().map(|value| value.map(|value| value.0));
        Ok(self.lock()?.configure(&keywords.iter().map(String::as_str).zip(values).collect::<Vec<_>>())?)
    }

    fn settings<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyAny>> {
        Ok(convert::from_value(py, &pavane::Value::Table(self.lock()?.settings()))?)
    }

    fn take_warnings(&self) -> Outcome<Vec<String>> {
        Ok(self.lock()?.take_warnings())
    }

    fn units(&self) -> Outcome<Option<(String, String, String)>> {
        Ok(convert::unit_names(self.lock()?.units()))
    }

    fn gravitational_constant(&self) -> Outcome<f64> {
        Ok(self.lock()?.gravitational_constant())
    }

    /// The names of the integrator and of the way to sum gravity.
    fn methods(&self) -> Outcome<(&'static str, &'static str)> {
        let (method, dynamics) = self.lock()?.methods()?;
        Ok((method.integrator.name(), dynamics.gravity.name()))
    }

    fn time(&self) -> Outcome<f64> {
        Ok(self.lock()?.time())
    }

    fn steps(&self) -> Outcome<u64> {
        Ok(self.lock()?.work().steps)
    }

    fn __len__(&self) -> Outcome<usize> {
        Ok(self.lock()?.len())
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> Outcome<Bound<'py, PyAny>> {
        Ok(frames::column(py, self.lock()?.bodies(), name)?)
    }

    fn groups(&self) -> Outcome<Vec<(String, usize, usize)>> {
        Ok(self
            .lock()?
            .groups()
            .iter()
            .map(|group| (group.name.clone(), group.members.start, group.members.end))
            .collect())
    }

    fn index(&self, body: Pick) -> Outcome<usize> {
        Ok(self.lock()?.index(body.0)?)
    }

    fn row(&self, body: Pick) -> Outcome<Row> {
        let sim = self.lock()?;
        Ok(frames::row(sim.bodies(), sim.index(body.0)?))
    }

    fn add(&self, keys: &Bound<PyDict>, around: Vec<Pick>) -> Outcome<u64> {
        Ok(self.lock()?.add(spec(keys, around)?)?.0)
    }

    fn update(&self, body: Pick, keys: &Bound<PyDict>, around: Vec<Pick>) -> Outcome<()> {
        Ok(self.lock()?.update(body.0, spec(keys, around)?)?)
    }

    fn add_many(&self, arrays: ColumnArrays, names: Option<Vec<String>>, group: Option<&str>) -> Outcome<()> {
        self.lock()?.add_group(group, names.as_deref(), convert::columns(&arrays)?)?;
        Ok(())
    }

    fn add_file(&self, file: PathBuf, keys: &Bound<PyDict>) -> Outcome<()> {
        let pairs = convert::pairs(keys)?;
        let keys_of_group: Vec<_> = pairs.iter().map(|(key, value)| (key.as_str(), value.clone())).collect();
        let scenario = self.lock()?.scenario_of_file(&file, &keys_of_group)?;
        let table = waiting::read(keys.py(), move || Setup::new(&scenario))?;
        self.apart(keys.py(), |sim| sim.add_table(&table).map(drop))
    }

    fn add_models(&self, py: Python, models: Vec<(String, Bound<PyDict>)>) -> Outcome<()> {
        let specs = models.iter().map(|(kind, keys)| model_spec(kind, keys)).collect::<PyResult<Vec<_>>>()?;
        self.apart(py, |sim| sim.add_models(&specs).map(drop))
    }

    fn add_background(&self, kind: &str, keys: &Bound<PyDict>) -> Outcome<()> {
        Ok(self.lock()?.add_background(model_spec(kind, keys)?)?)
    }

    fn remove_backgrounds(&self) -> Outcome<()> {
        Ok(self.lock()?.remove_backgrounds()?)
    }

    fn backgrounds(&self) -> Outcome<Vec<String>> {
        Ok(self.lock()?.backgrounds().map(|(name, _)| name.to_owned()).collect())
    }

    fn overwrite(&self, arrays: ColumnArrays) -> Outcome<()> {
        Ok(self.lock()?.overwrite(convert::columns(&arrays)?)?)
    }

    fn remove(&self, bodies: Vec<Pick>) -> Outcome<()> {
        Ok(self.lock()?.remove(convert::picked(bodies))?)
    }

    fn move_to_barycentre(&self) -> Outcome<()> {
        Ok(self.lock()?.move_to_barycentre()?)
    }

    /// The position and the velocity of the centre of mass.
    fn barycentre(&self) -> Outcome<(Vector, Vector)> {
        let sim = self.lock()?;
        let centre = sim.bodies().barycentre(0..sim.len());
        Ok((centre.position, centre.velocity))
    }

    /// The elements, and the index of the host.
    fn orbit<'py>(&self, py: Python<'py>, body: Pick, around: Vec<Pick>) -> Outcome<(Array<'py>, usize)> {
        let orbit = self.lock()?.orbit(body.0, &convert::picked(around))?;
        Ok((frames::elements(py, &[Some(orbit)])?, orbit.host))
    }

    fn orbits<'py>(&self, py: Python<'py>, around: Vec<Pick>) -> Outcome<Array<'py>> {
        Ok(frames::elements(py, &self.apart(py, |sim| sim.orbits(&convert::picked(around)))?)?)
    }

    fn kinetic_energy_and_momenta(&self) -> Outcome<(f64, Vector, Vector)> {
        Ok(self.lock()?.bodies().kinetic_energy_and_momenta())
    }

    /// The kinetic and the potential.
    fn energies(&self, py: Python) -> Outcome<(f64, f64)> {
        self.measure(py, Simulation::conserved).map(|totals| (totals.kinetic, totals.potential))
    }

    fn force_error(&self, py: Python) -> Outcome<Option<f64>> {
        self.measure(py, Simulation::force_error)
    }

    fn energy_error(&self, py: Python) -> Outcome<f64> {
        Ok(self.measure(py, Simulation::drift)?.energy)
    }

    fn accelerations<'py>(&self, py: Python<'py>) -> Outcome<Array<'py>> {
        Ok(convert::rows(py, self.measure(py, Simulation::accelerations)?)?)
    }

    fn potentials<'py>(&self, py: Python<'py>) -> Outcome<Array<'py>> {
        Ok(convert::list(py, self.measure(py, Simulation::potentials)?))
    }

    /// Any frames, and any exception that cut them short.
    fn run<'py>(
        &self,
        keys: &Bound<'py, PyDict>,
        report: &Bound<PyAny>,
    ) -> Outcome<(Option<Frames<'py>>, Option<Py<PyBaseException>>)> {
        let (py, course, sim) = (keys.py(), course(keys)?, &mut *self.lock()?);
        let (mut leg, first_slice) = py.detach(|| {
            let mut leg = sim.begin(&course)?;
            let first_slice = if sim.as_ref().is_brisk() { sim.proceed(&mut leg) } else { Ok(false) };
            Ok::<_, Error>((leg, first_slice))
        })?;
        let ending = match first_slice {
            Ok(false) => finish(py, sim, &mut leg, report),
            ending => ending.map(drop).map_err(Into::into),
        };
        let frames = leg.into_trajectory().map(|trajectory| frames::frames(py, trajectory)).transpose()?;
        Ok((frames, ending.err().map(|failure| PyErr::from(failure).into_value(py))))
    }

    fn events(&self) -> Outcome<Vec<EventRow>> {
        Ok(self.lock()?.events().iter().map(convert::event_row).collect())
    }

    fn stop(&self) -> Outcome<Option<EventRow>> {
        Ok(self.lock()?.as_ref().stop().map(convert::event_row))
    }

    /// Of the energy, the momentum and the angular momentum.
    fn loss(&self) -> Outcome<(f64, Vector, Vector)> {
        let loss = self.lock()?.as_ref().loss();
        Ok((loss.energy, loss.momentum, loss.angular_momentum))
    }

    fn substeps(&self) -> Outcome<(Vec<f64>, Vec<u64>)> {
        Ok(self.lock()?.substeps().iter().copied().unzip())
    }

    /// The differences, the times up to which they are trusted, the limit and the verdict.
    fn verify<'py>(
        &self,
        keys: &Bound<'py, PyDict>,
        limit: Option<Given>,
        report: &Bound<PyAny>,
    ) -> Outcome<(Array<'py>, Array<'py>, f64, String)> {
        let (py, course, sim) = (keys.py(), course(keys)?, &mut *self.lock()?);
        let found = waiting::wait_for(py, &sim.interrupt().clone(), Some(report), |board| {
            let mut found = sim.begin_to_verify(&course, limit.map(|limit| limit.0))?;
            let pace = found.pace();
            while !found.proceed()? {
                board.post(|| (pace.share(found.run().time()), pace.news(found.run())));
            }
            Ok(found)
        })?;
        let [differences, times] =
            [found.differences(), found.trusted_until()].map(|it| convert::list(py, it.to_vec()));
        Ok((differences, times, found.limit(), found.verdict()))
    }

    fn store(&self, keys: &Bound<PyDict>, out: PathBuf, overwrite: bool, report: &Bound<PyAny>) -> Outcome<()> {
        let (course, sim) = (course(keys)?, &mut *self.lock()?);
        waiting::wait_for(keys.py(), &sim.interrupt().clone(), Some(report), |board| {
            sim.store(course, out, overwrite, |run, pace| board.post(|| (pace.share(run.time()), pace.news(run))))
                .map(drop)
        })
    }
}
