//! Trajectories and orbits as arrays.

use std::collections::HashMap;
use std::sync::OnceLock;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pavane::{
    Analysis, Bodies, Body, BodyId, Encounter, Evidence, History, Measure, Merger, Orbit, Trajectory, Vector, Which,
};
use pyo3::prelude::*;

use crate::convert::{self, Array, Outcome, Pick};

/// Some bodies, what happened to them, and G. A result's arrays belong to Python, so this is all of it that stays here.
#[pyclass(frozen, module = "pavane._native")]
pub struct Cast {
    bodies: Bodies,
    gravitational_constant: f64,
    /// Whether they are all those of their run.
    is_whole: bool,
    history: History,
    /// The index for each name, or `None` if several have it. It is made when first needed.
    named: OnceLock<HashMap<String, Option<usize>>>,
}

impl Cast {
    /// The analysis of its frames at these `times`.
    pub fn analysis<'a>(&'a self, times: &'a [f64], motion: [&'a [Vector]; 2]) -> Analysis<'a> {
        Analysis::new(&self.bodies, self.is_whole, self.gravitational_constant, &self.history, times, motion)
    }

    /// `body` by its index, if that spares a search through the names.
    fn found(&self, body: Pick) -> Which {
        let Which::Name(name) = &body.0 else { return body.0 };
        let named = self.named.get_or_init(|| {
            let mut named = HashMap::new();
            for (id, name) in self.bodies.names() {
                named.entry(name.to_owned()).and_modify(|index| *index = None).or_insert(self.bodies.index_of(id));
            }
            named
        });
        named.get(name).copied().flatten().map_or(body.0, Which::Index)
    }
}

/// The id, the name, the mass, the radius, the position and the velocity of a body, and whether it is pinned.
pub type Row = (u64, String, f64, f64, [f64; 3], [f64; 3], bool);

/// The time, the two ids and the mass of a merger.
type MergerRow = (f64, u64, u64, f64);

/// The time, the kind, the two ids, the distance and the speed of an encounter.
type EncounterRow = (f64, String, [u64; 2], f64, f64);

pub fn row(bodies: &Bodies, index: usize) -> Row {
    let Body { name, mass, radius, position, velocity, pinned } = bodies.get(index);
    (bodies.ids()[index].0, name, mass, radius, position, velocity, pinned)
}

/// A copy of the column with this `name`.
pub fn column<'py>(py: Python<'py>, bodies: &Bodies, name: &str) -> PyResult<Bound<'py, PyAny>> {
    let vectors =
        |rows: &[Vector]| PyArray1::from_slice(py, rows.as_flattened()).reshape([rows.len(), 3]).map(Bound::into_any);
    Ok(match name {
        "ids" => bodies.ids().iter().map(|id| id.0 as i64).collect::<Vec<_>>().into_pyarray(py).into_any(),
        "masses" => PyArray1::from_slice(py, bodies.masses()).into_any(),
        "radii" => PyArray1::from_slice(py, bodies.radii()).into_any(),
        "positions" => vectors(bodies.positions())?,
        "velocities" => vectors(bodies.velocities())?,
        _ => (0..bodies.len()).map(|index| bodies.name(index)).collect::<Vec<_>>().into_pyobject(py)?,
    })
}

#[pymethods]
impl Cast {
    #[new]
    #[pyo3(signature = (rows, gravitational_constant, is_whole, mergers = Vec::new(), encounters = Vec::new()))]
    fn new(
        rows: Vec<Row>,
        gravitational_constant: f64,
        is_whole: bool,
        mergers: Vec<MergerRow>,
        encounters: Vec<EncounterRow>,
    ) -> Self {
        let mut bodies = Bodies::default();
        for (id, name, mass, radius, position, velocity, pinned) in rows {
            bodies.push_as(BodyId(id), Body { name, mass, radius, position, velocity, pinned });
        }
        let merger = |(time, body, into, mass)| Merger { time, body: BodyId(body), into: BodyId(into), mass };
        let encounter = |(time, kind, ids, distance, speed): EncounterRow| {
            Some(Encounter { time, evidence: Evidence::of_event(&kind)?, ids: ids.map(BodyId), distance, speed })
        };
        let history = History {
            mergers: mergers.into_iter().map(merger).collect(),
            encounters: encounters.into_iter().filter_map(encounter).collect(),
        };
        Self { bodies, gravitational_constant, is_whole, history, named: OnceLock::new() }
    }

    fn __getnewargs__(&self) -> (Vec<Row>, f64, bool, Vec<MergerRow>, Vec<EncounterRow>) {
        let merger = |&Merger { time, body, into, mass }| (time, body.0, into.0, mass);
        let encounter = |&Encounter { time, evidence, ids, distance, speed }| {
            (time, evidence.name().to_owned(), ids.map(|id| id.0), distance, speed)
        };
        (
            (0..self.bodies.len()).map(|index| row(&self.bodies, index)).collect(),
            self.gravitational_constant,
            self.is_whole,
            self.history.mergers.iter().map(merger).collect(),
            self.history.encounters.iter().map(encounter).collect(),
        )
    }

    fn __len__(&self) -> usize {
        self.bodies.len()
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        column(py, &self.bodies, name)
    }

    fn row(&self, body: Pick) -> Outcome<Row> {
        Ok(row(&self.bodies, self.index(body)?))
    }

    fn index(&self, body: Pick) -> Outcome<usize> {
        Ok(self.found(body).among(&self.bodies)?)
    }
}

/// The bodies, the times, the energy errors, the positions and the velocities.
pub type Frames<'py> = (Cast, Array<'py>, Array<'py>, Array<'py>, Array<'py>);

pub fn frames(py: Python<'_>, trajectory: Trajectory) -> PyResult<Frames<'_>> {
    let (gravitational_constant, is_whole) = (trajectory.gravitational_constant(), trajectory.is_whole());
    let history = trajectory.history().clone();
    let (bodies, [times, energy_errors], motion) = trajectory.into_parts();
    let shape = [times.len(), bodies.len(), 3];
    let [positions, velocities] = motion.map(|vectors| convert::shaped(py, vectors.into_flattened(), &shape));
    let cast = Cast { bodies, gravitational_constant, is_whole, history, named: OnceLock::new() };
    Ok((cast, convert::list(py, times), convert::list(py, energy_errors), positions?, velocities?))
}

/// A row for each orbit, in the order of the fields of `pavane.Orbit`, with NaN for what it does not have.
pub fn elements<'py>(py: Python<'py>, orbits: &[Option<Orbit>]) -> PyResult<Array<'py>> {
    use Measure::*;
    const ELEMENTS: [Measure; 9] = [
        SemiMajorAxis,
        PeriapsisDistance,
        Eccentricity,
        Inclination,
        Node,
        Periapsis,
        TrueAnomaly,
        MeanAnomaly,
        Period,
    ];
    let rows =
        orbits.iter().flat_map(|orbit| ELEMENTS.map(|element| orbit.as_ref().map_or(f64::NAN, |it| element.of(it))));
    convert::shaped(py, rows.collect(), &[orbits.len(), ELEMENTS.len()])
}
