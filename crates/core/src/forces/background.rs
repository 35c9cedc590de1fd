//! Fixed potentials, which pull every body and feel nothing.

use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::gravity::Dynamics;
use crate::machine::{Real, Workers};
use crate::models::{Model, Potential};
use crate::vector::{self, Vector};

/// The bodies of one job.
const CHUNK: usize = 2048;

/// The field of a model about a fixed centre, with its axis along z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Background {
    /// One whose kind [has a potential](crate::models::Kind::has_potential).
    pub model: Model,
    /// Where it is.
    pub centre: Vector,
}

/// A few backgrounds, held in place so that [`Dynamics`] can be copied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<Background>", try_from = "Vec<Background>")]
pub struct Backgrounds([Option<Background>; Self::MOST]);

impl Backgrounds {
    /// How many there can be.
    pub const MOST: usize = 8;

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0[0].is_none()
    }

    /// Each in turn.
    pub fn iter(&self) -> impl Iterator<Item = &Background> + Clone {
        self.0.iter().flatten()
    }
}

impl From<Backgrounds> for Vec<Background> {
    fn from(backgrounds: Backgrounds) -> Self {
        backgrounds.iter().copied().collect()
    }
}

impl TryFrom<Vec<Background>> for Backgrounds {
    type Error = String;

    fn try_from(list: Vec<Background>) -> Result<Self, String> {
        let all = || Self(std::array::from_fn(|place| list.get(place).copied()));
        (list.len() <= Self::MOST).then(all).ok_or_else(|| format!("there are more than {} backgrounds", Self::MOST))
    }
}

/// The sum of some backgrounds, ready to be evaluated.
pub struct BackgroundField {
    /// Each potential, for G = 1, and its centre.
    pub(crate) terms: Vec<(Box<dyn Potential>, Vector)>,
    pub(crate) gravitational_constant: f64,
    /// The units of what [`add_pulls`](Self::add_pulls) takes and gives.
    length: f64,
    acceleration: f64,
}

impl BackgroundField {
    /// That of `dynamics`, if it has any backgrounds.
    pub fn of(dynamics: &Dynamics) -> Option<Self> {
        let Dynamics { backgrounds, gravitational_constant, .. } = dynamics;
        (!backgrounds.is_empty()).then(|| Self::new(backgrounds.iter(), *gravitational_constant))
    }

    /// That of these `backgrounds`.
    pub fn new<'a>(backgrounds: impl Iterator<Item = &'a Background>, gravitational_constant: f64) -> Self {
        let terms = backgrounds.filter_map(|it| Some((it.model.potential(gravitational_constant)?, it.centre)));
        Self { terms: terms.collect(), gravitational_constant, length: 1.0, acceleration: 1.0 }
    }

    /// The same for an integrator that works in these units of `length` and `time`.
    pub(crate) fn in_units(self, length: f64, time: f64) -> Self {
        Self { length, acceleration: length / time / time, ..self }
    }

    /// The potential energy for unit mass at a `position`.
    pub fn potential_at(&self, position: Vector) -> f64 {
        let terms = self.terms.iter().map(|(term, centre)| term.potential_at(vector::sub(position, *centre)));
        self.gravitational_constant * terms.sum::<f64>()
    }

    /// The acceleration there.
    pub fn pull_at(&self, position: Vector) -> Vector {
        let terms = self.terms.iter().map(|(term, centre)| term.pull_at(vector::sub(position, *centre)));
        vector::scale(terms.fold([0.0; 3], vector::add), self.gravitational_constant)
    }

    /// Adds the pull at each of `positions` to its place in `accelerations`, on all the threads if they are many.
    pub fn add_pulls<R: Real>(&self, positions: &[[R; 3]], accelerations: &mut [[R; 3]], workers: &Workers) {
        let add = |positions: &[[R; 3]], accelerations: &mut [[R; 3]]| {
            for (position, acceleration) in positions.iter().zip(accelerations) {
                let pull = self.pull_at(position.map(|x| x.into() * self.length));
                acceleration.iter_mut().zip(pull).for_each(|(sum, pull)| *sum += R::of(pull / self.acceleration));
            }
        };
        if positions.len() <= CHUNK {
            return add(positions, accelerations);
        }
        let mut chunks: Vec<_> = positions.chunks(CHUNK).zip(accelerations.chunks_mut(CHUNK)).collect();
        workers.for_each(&mut chunks, |_, (positions, accelerations)| add(positions, accelerations));
    }

    /// One over the time in which the pull on a body changes: the shorter of its time to turn a radian on a circle and
    /// its time to reach or leave a centre or a disk.
    pub fn rate_at(&self, position: Vector, velocity: Vector) -> f64 {
        let rates = self.terms.iter().map(|(term, centre)| {
            let position = vector::sub(position, *centre);
            let stiffness = self.gravitational_constant * vector::norm(term.pull_at(position)) / vector::norm(position);
            let closing = [1.0, -1.0].map(|sign| term.closing(position, vector::scale(velocity, sign)));
            stiffness.sqrt().max(closing[0]).max(closing[1])
        });
        rates.fold(0.0, f64::max)
    }

    /// The index of the free body whose pull changes soonest, and how soon.
    pub fn quickest(&self, bodies: &Bodies) -> Option<(usize, f64)> {
        let rate = |index: usize| (index, self.rate_at(bodies.positions()[index], bodies.velocities()[index]));
        let rates = (0..bodies.len()).filter(|&index| !bodies.pinned()[index]).map(rate);
        rates
            .filter(|&(_, rate)| rate > 0.0)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, rate)| (index, 1.0 / rate))
    }
}
