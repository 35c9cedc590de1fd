//! Trajectories and orbits as arrays.

use std::collections::HashMap;
use std::sync::OnceLock;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pavane::{Bodies, Body, BodyId, Orbit, Trajectory, Vector, Which};
use pyo3::prelude::*;

use crate::convert::{self, Array, Numbers, Outcome, Pick};

/// Some bodies, and G. A result's arrays belong to Python, so this is all of it that stays here.
#[pyclass(frozen, module = "pavane._native")]
pub struct Cast {
    bodies: Bodies,
    gravitational_constant: f64,
    /// Whether they are all those of their run.
    is_whole: bool,
    /// The index for each name, or `None` if several have it. It is made when first needed.
    named: OnceLock<HashMap<String, Option<usize>>>,
}

impl Cast {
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
    fn new(rows: Vec<Row>, gravitational_constant: f64, is_whole: bool) -> Self {
        let mut bodies = Bodies::default();
        for (id, name, mass, radius, position, velocity, pinned) in rows {
            bodies.push_as(BodyId(id), Body { name, mass, radius, position, velocity, pinned });
        }
        Self { bodies, gravitational_constant, is_whole, named: OnceLock::new() }
    }

    fn __getnewargs__(&self) -> (Vec<Row>, f64, bool) {
        (
            (0..self.bodies.len()).map(|index| row(&self.bodies, index)).collect(),
            self.gravitational_constant,
            self.is_whole,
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

    /// The elements at each frame, and the index of the host.
    fn orbits<'py>(
        &self,
        positions: Numbers<'py>,
        velocities: Numbers,
        body: Pick,
        around: Vec<Pick>,
    ) -> Outcome<(Array<'py>, Option<usize>)> {
        let motion = [convert::vectors(&positions)?, convert::vectors(&velocities)?];
        let around: Vec<_> = around.into_iter().map(|member| self.found(member)).collect();
        Trajectory::check_centre(self.is_whole, &around)?;
        let orbits = Orbit::along(motion, &self.bodies, self.gravitational_constant, &self.found(body), &around)?;
        Ok((elements(positions.py(), &orbits)?, orbits.iter().flatten().next().map(|orbit| orbit.host)))
    }
}

/// The bodies, the times, the energy errors, the positions and the velocities.
pub type Frames<'py> = (Cast, Array<'py>, Array<'py>, Array<'py>, Array<'py>);

pub fn frames(py: Python<'_>, trajectory: Trajectory) -> PyResult<Frames<'_>> {
    let (gravitational_constant, is_whole) = (trajectory.gravitational_constant(), trajectory.is_whole());
    let (bodies, [times, energy_errors], motion) = trajectory.into_parts();
    let shape = [times.len(), bodies.len(), 3];
    let [positions, velocities] = motion.map(|vectors| convert::shaped(py, vectors.into_flattened(), &shape));
    let cast = Cast { bodies, gravitational_constant, is_whole, named: OnceLock::new() };
    Ok((cast, convert::list(py, times), convert::list(py, energy_errors), positions?, velocities?))
}

/// A row for each orbit, in the order of the fields of `pavane.Orbit`, with NaN for what it does not have.
pub fn elements<'py>(py: Python<'py>, orbits: &[Option<Orbit>]) -> PyResult<Array<'py>> {
    let row = |&Orbit { elements, period, .. }: &Orbit| {
        [
            elements.semi_major_axis(),
            elements.periapsis_distance,
            elements.eccentricity,
            elements.inclination,
            elements.node,
            elements.periapsis,
            elements.true_anomaly,
            elements.mean_anomaly().unwrap_or(f64::NAN),
            period.unwrap_or(f64::INFINITY),
        ]
    };
    let rows = orbits.iter().flat_map(|orbit| orbit.as_ref().map_or([f64::NAN; 9], row));
    convert::shaped(py, rows.collect(), &[orbits.len(), 9])
}
