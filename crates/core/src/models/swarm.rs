//! Swarms: bodies that are scattered about others, and seek no equilibrium of their own.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::MassLaw;
use super::draws::Draws;
use super::filling::Filling;
use crate::bodies::Bodies;
use crate::machine::Workers;
use crate::orbit::{self, Elements};
use crate::vector::{self, Vector};

/// The least and the greatest value of something that is uniform between them. They may be the same.
pub type Interval = [f64; 2];

/// Gaussian in position and in velocity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cloud {
    /// The standard deviation of each coordinate.
    pub spread: f64,
    /// That of each component of the velocity.
    pub speed_spread: f64,
    /// Whether there is no spread along z.
    pub planar: bool,
}

impl Cloud {
    fn draw(&self, draws: &mut Draws) -> (Vector, Vector) {
        let ([x, vx], [y, vy]) = (draws.normals(), draws.normals());
        let [z, vz] = if self.planar { [0.0; 2] } else { draws.normals() };
        (vector::scale([x, y, z], self.spread), vector::scale([vx, vy, vz], self.speed_spread))
    }
}

/// Closed orbits, each of whose [`Elements`] is uniform in an interval. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Belt {
    /// The semi-major axis, or the least distance.
    pub size: Interval,
    /// Whether the size is the least distance.
    pub is_by_periapsis: bool,
    /// Below 1.
    pub eccentricity: Interval,
    /// From the x-y plane.
    pub inclination: Interval,
    /// The longitude of the ascending node.
    pub node: Interval,
    /// The argument of periapsis.
    pub periapsis: Interval,
    /// It is this that is uniform, so that a belt that fills its orbits is steady.
    pub mean_anomaly: Interval,
}

impl Belt {
    /// For G (M + m) = 1.
    fn draw(&self, draws: &mut Draws) -> (Vector, Vector) {
        // Each takes its number even if it is fixed, so that a change to one element leaves the others alone.
        let [size, eccentricity, inclination, node, periapsis, mean_anomaly] =
            [self.size, self.eccentricity, self.inclination, self.node, self.periapsis, self.mean_anomaly]
                .map(|[from, to]| (from + (to - from) * draws.uniform()).min(to));
        let periapsis_distance = if self.is_by_periapsis { size } else { size * (1.0 - eccentricity) };
        let state = orbit::true_anomaly(mean_anomaly, eccentricity).and_then(|true_anomaly| {
            Elements { periapsis_distance, eccentricity, inclination, node, periapsis, true_anomaly }.to_state(1.0)
        });
        state.unwrap_or(([f64::NAN; 3], [f64::NAN; 3]))
    }
}

/// How the bodies of a swarm lie about its centre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scatter {
    /// In a Gaussian cloud.
    Cloud(Cloud),
    /// On orbits.
    Belt(Belt),
}

/// Draws the bodies of a swarm about the origin.
#[derive(Clone, Debug)]
pub struct SwarmSampler {
    /// Where they lie.
    pub scatter: Scatter,
    /// Their total mass.
    pub mass: f64,
    /// How they differ in mass, unless they are equal.
    pub masses: Option<MassLaw>,
}

impl SwarmSampler {
    /// As [`Sampler::fill`](super::Sampler::fill) does. For a belt, `strength` gives G (M + m) for a body's mass m.
    pub fn fill(
        &self,
        bodies: &mut Bodies,
        members: Range<usize>,
        strength: &dyn Fn(f64) -> f64,
        seed: u64,
        workers: &Workers,
    ) {
        let mut filling = Filling { bodies, members: members.clone(), seed, workers };
        filling.masses(self.mass, self.masses.as_ref());
        match &self.scatter {
            Scatter::Cloud(cloud) => filling.motion(|draws| cloud.draw(draws)),
            Scatter::Belt(belt) => {
                filling.motion(|draws| belt.draw(draws));
                for index in members {
                    let unit = strength(bodies.masses()[index]).sqrt();
                    let velocity = &mut bodies.motion_mut().1[index];
                    *velocity = vector::scale(*velocity, unit);
                }
            }
        }
    }
}
