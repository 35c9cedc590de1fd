//! The bodies of a simulation: columns of state under stable ids.

use std::collections::{BTreeMap, TryReserveError};
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::machine::pages;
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

    /// Adds a body under this `id`, unless that one or a later one has been used.
    pub fn push_as(&mut self, id: BodyId, body: Body) -> Option<BodyId> {
        (self.next_id <= id.0).then(|| {
            self.next_id = id.0;
            self.push(body)
        })
    }

    /// Copies of the bodies at `indices`, which ascend, under their ids.
    pub fn subset(&self, indices: &[usize]) -> Self {
        let mut some = Self::default();
        for &index in indices {
            some.push_as(self.ids[index], self.get(index));
        }
        some
    }

    /// Adds a nameless, free body for each row of these columns, which have one length. With no `radii` they are
    /// points.
    pub fn append(&mut self, masses: &[f64], radii: Option<&[f64]>, positions: &[Vector], velocities: &[Vector]) {
        let (count, total) = (masses.len(), self.len() + masses.len());
        assert!([radii.map_or(count, <[f64]>::len), positions.len(), velocities.len()] == [count; 3]);
        pages::reserve(&mut self.ids, count);
        [&mut self.masses, &mut self.radii].into_iter().for_each(|column| pages::reserve(column, count));
        [&mut self.positions, &mut self.velocities].into_iter().for_each(|column| pages::reserve(column, count));
        self.ids.extend((self.next_id..self.next_id + count as u64).map(BodyId));
        self.next_id += count as u64;
        self.masses.extend_from_slice(masses);
        self.radii.extend_from_slice(radii.unwrap_or_default());
        self.radii.resize(total, 0.0);
        self.positions.extend_from_slice(positions);
        self.velocities.extend_from_slice(velocities);
        self.pinned.resize(total, false);
    }

    /// Adds `count` nameless, massless bodies at rest at the origin, to be filled in; or none, if memory is refused.
    pub fn grow(&mut self, count: usize) -> Result<(), TryReserveError> {
        fn reserve<T>(column: &mut Vec<T>, count: usize) -> Result<(), TryReserveError> {
            column.try_reserve_exact(count).map(|()| pages::prefer_large_pages(column))
        }
        reserve(&mut self.ids, count)?;
        [&mut self.masses, &mut self.radii].into_iter().try_for_each(|column| reserve(column, count))?;
        [&mut self.positions, &mut self.velocities].into_iter().try_for_each(|column| reserve(column, count))?;
        reserve(&mut self.pinned, count)?;
        let total = self.len() + count;
        self.ids.extend((self.next_id..self.next_id + count as u64).map(BodyId));
        self.next_id += count as u64;
        [&mut self.masses, &mut self.radii].into_iter().for_each(|column| column.resize(total, 0.0));
        [&mut self.positions, &mut self.velocities].into_iter().for_each(|column| column.resize(total, [0.0; 3]));
        self.pinned.resize(total, false);
        Ok(())
    }

    /// Undoes [`grow`](Self::grow), and frees the ids again.
    pub fn ungrow(&mut self, count: usize) {
        self.remove(&(self.len() - count..self.len()).collect::<Vec<_>>());
        self.next_id -= count as u64;
    }

    /// Frees the memory of the radii if none has one: a fresh column of zeros takes none until it is written to.
    pub fn lighten(&mut self) {
        if self.radii.iter().all(|&radius| radius == 0.0) {
            self.radii = vec![0.0; self.len()];
        }
    }

    /// Puts `body` in the place, and under the id, of the one at `index`.
    pub fn replace(&mut self, index: usize, body: Body) {
        (self.masses[index], self.radii[index], self.pinned[index]) = (body.mass, body.radius, body.pinned);
        (self.positions[index], self.velocities[index]) = (body.position, body.velocity);
        if body.name.is_empty() {
            self.names.remove(&self.ids[index]);
        } else {
            self.names.insert(self.ids[index], body.name);
        }
    }

    /// Takes out the bodies at `indices`, which ascend. The others keep their ids and their order.
    pub fn remove(&mut self, indices: &[usize]) {
        fn close_up<T: Copy>(column: &mut Vec<T>, gaps: &[usize]) {
            let ends = gaps.iter().copied().skip(1).chain([column.len()]);
            for (closed, (&gap, end)) in gaps.iter().zip(ends).enumerate() {
                column.copy_within(gap + 1..end, gap - closed);
            }
            column.truncate(column.len() - gaps.len());
        }
        for &index in indices {
            self.names.remove(&self.ids[index]);
        }
        close_up(&mut self.ids, indices);
        close_up(&mut self.masses, indices);
        close_up(&mut self.radii, indices);
        close_up(&mut self.positions, indices);
        close_up(&mut self.velocities, indices);
        close_up(&mut self.pinned, indices);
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

    /// The indices of those of `ids` that are still there.
    pub fn indices_of(&self, ids: &[BodyId]) -> Vec<usize> {
        ids.iter().filter_map(|&id| self.index_of(id)).collect()
    }

    /// The ids from the first of these `members` to just past the last.
    pub fn ids_of(&self, members: &Range<usize>) -> Range<BodyId> {
        let ids = &self.ids[members.clone()];
        ids.first().zip(ids.last()).map_or(BodyId(0)..BodyId(0), |(&first, last)| first..BodyId(last.0 + 1))
    }

    /// The indices of those whose ids lie in a range.
    pub fn members_of(&self, ids: &Range<BodyId>) -> Range<usize> {
        self.ids.partition_point(|&id| id < ids.start)..self.ids.partition_point(|&id| id < ids.end)
    }

    /// The name of the body at `index`, empty if it has none.
    pub fn name(&self, index: usize) -> &str {
        self.names.get(&self.ids[index]).map_or("", String::as_str)
    }

    /// The id and the name of each body that has a name.
    pub fn names(&self) -> impl Iterator<Item = (BodyId, &str)> + Clone {
        self.names.iter().map(|(&id, name)| (id, name.as_str()))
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

    /// The masses and the radii, to be changed.
    pub fn sizes_mut(&mut self) -> (&mut [f64], &mut [f64]) {
        (&mut self.masses, &mut self.radii)
    }

    /// Σ m v² / 2, Σ m v, and Σ m x × v about the origin.
    pub fn kinetic_energy_and_momenta(&self) -> (f64, Vector, Vector) {
        let (mut kinetic, mut linear, mut angular) = (0.0, [0.0; 3], [0.0; 3]);
        for ((&mass, &position), &velocity) in self.masses.iter().zip(&self.positions).zip(&self.velocities) {
            let momentum = vector::scale(velocity, mass);
            kinetic += 0.5 * vector::dot(momentum, velocity);
            (linear, angular) =
                (vector::add(linear, momentum), vector::add(angular, vector::cross(position, momentum)));
        }
        (kinetic, linear, angular)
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
