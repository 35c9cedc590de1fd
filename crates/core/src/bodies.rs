//! The bodies of a simulation: columns of state under stable ids.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::vector::{self, Vector};

/// A body's identity. Ids count from 0 in input order and are never reused; an index is only a place in a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BodyId(pub u64);

impl fmt::Display for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One body, on its way into or out of [`Bodies`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// Empty if it has none.
    pub name: String,
    /// Zero for a test particle, which is pulled but does not pull.
    pub mass: f64,
    /// Zero for a point.
    pub radius: f64,
    /// Where it is.
    pub position: Vector,
    /// How it moves.
    pub velocity: Vector,
    /// A pinned body pulls but never moves.
    pub pinned: bool,
}

/// Every body, as columns of equal length in order of id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bodies {
    ids: Vec<BodyId>,
    masses: Vec<f64>,
    radii: Vec<f64>,
    positions: Vec<Vector>,
    velocities: Vec<Vector>,
    pinned: Vec<bool>,
    /// Sparse, because the stars of a galaxy have none.
    names: BTreeMap<BodyId, String>,
    next_id: u64,
}

impl Bodies {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Adds a body under a new id.
    pub fn push(&mut self, body: Body) -> BodyId {
        let id = BodyId(self.next_id);
        self.next_id += 1;
        self.ids.push(id);
        self.masses.push(body.mass);
        self.radii.push(body.radius);
        self.positions.push(body.position);
        self.velocities.push(body.velocity);
        self.pinned.push(body.pinned);
        if !body.name.is_empty() {
            self.names.insert(id, body.name);
        }
        id
    }

    /// A copy of the body at `index`.
    pub fn get(&self, index: usize) -> Body {
        Body {
            name: self.name(index).to_owned(),
            mass: self.masses[index],
            radius: self.radii[index],
            position: self.positions[index],
            velocity: self.velocities[index],
            pinned: self.pinned[index],
        }
    }

    /// A copy of each body in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Body> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Where the body with this id stands in the columns.
    pub fn index_of(&self, id: BodyId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// The name of the body at `index`, empty if it has none.
    pub fn name(&self, index: usize) -> &str {
        self.names.get(&self.ids[index]).map_or("", String::as_str)
    }

    /// What to call the body at `index` in a message: its name, or else "body" and its id.
    pub fn label(&self, index: usize) -> String {
        match self.name(index) {
            "" => format!("body {}", self.ids[index]),
            name => name.to_owned(),
        }
    }

    /// The ids, ascending.
    pub fn ids(&self) -> &[BodyId] {
        &self.ids
    }

    /// The masses.
    pub fn masses(&self) -> &[f64] {
        &self.masses
    }

    /// The radii.
    pub fn radii(&self) -> &[f64] {
        &self.radii
    }

    /// The positions.
    pub fn positions(&self) -> &[Vector] {
        &self.positions
    }

    /// The velocities.
    pub fn velocities(&self) -> &[Vector] {
        &self.velocities
    }

    /// Which bodies never move.
    pub fn pinned(&self) -> &[bool] {
        &self.pinned
    }

    /// The positions and the velocities, to be changed.
    pub fn motion_mut(&mut self) -> (&mut [Vector], &mut [Vector]) {
        (&mut self.positions, &mut self.velocities)
    }

    /// A point with the total mass of the bodies at `indices`, at their centre of mass and moving with it.
    /// If none has mass, they count equally.
    pub fn barycentre(&self, indices: impl Iterator<Item = usize> + Clone) -> Body {
        let mass: f64 = indices.clone().map(|index| self.masses[index]).sum();
        let count = indices.clone().count() as f64;
        let mut centre = Body { mass, ..Body::default() };
        for index in indices {
            let share = if mass > 0.0 { self.masses[index] / mass } else { 1.0 / count };
            centre.position = vector::add_scaled(centre.position, share, self.positions[index]);
            centre.velocity = vector::add_scaled(centre.velocity, share, self.velocities[index]);
        }
        centre
    }
}

impl Extend<Body> for Bodies {
    fn extend<I: IntoIterator<Item = Body>>(&mut self, bodies: I) {
        for body in bodies {
            self.push(body);
        }
    }
}

impl FromIterator<Body> for Bodies {
    fn from_iter<I: IntoIterator<Item = Body>>(bodies: I) -> Self {
        let mut all = Self::default();
        all.extend(bodies);
        all
    }
}
