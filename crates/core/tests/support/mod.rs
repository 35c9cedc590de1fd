//! Problems with known answers, and a short way to run them.

#![allow(unused, reason = "each test file uses its own part")]

use std::f64::consts::TAU;
use std::num::NonZeroUsize;

use pavane_core::analysis::Auditor;
use pavane_core::gravity::Dynamics;
use pavane_core::integrate::{Halt, Integrator, IntegratorKind, Method, Problem, Stepping};
use pavane_core::machine::{Interrupt, Machine, Workers};
use pavane_core::orbit::{self, Elements};
use pavane_core::{Bodies, Body, Vector, vector};

/// SplitMix64 (Steele, Lea & Flood 2014), as numbers in [0, 1).
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn vector(&mut self) -> Vector {
        [(); 3].map(|()| 2.0 * self.next() - 1.0)
    }
}

pub fn body(mass: f64, position: Vector, velocity: Vector) -> Body {
    Body { mass, position, velocity, ..Body::default() }
}

/// Bodies in a cube, of which the last `massless` are.
pub fn cloud(count: usize, massless: usize, seed: u64) -> Bodies {
    let mut random = Random(seed);
    let mut one = |index| {
        let mass = if index < count - massless { (0.5 + random.next()) / count as f64 } else { 0.0 };
        body(mass, random.vector(), vector::scale(random.vector(), 0.4))
    };
    (0..count).map(&mut one).collect()
}

/// Two bodies of total mass 1 with a period of 2π, at this mean anomaly in radians, with their centre of mass at rest.
pub fn binary(eccentricity: f64, mean_anomaly: f64, [inclination, node, periapsis]: Vector) -> Bodies {
    let true_anomaly = orbit::true_anomaly(mean_anomaly * (360.0 / TAU), eccentricity).unwrap();
    let elements =
        Elements { periapsis_distance: 1.0 - eccentricity, eccentricity, inclination, node, periapsis, true_anomaly };
    let (position, velocity) = elements.to_state(1.0).unwrap();
    let member = |mass, share| body(mass, vector::scale(position, share), vector::scale(velocity, share));
    [member(0.75, -0.25), member(0.25, 0.75)].into_iter().collect()
}

/// The greatest distance between a body in one state and in the other.
pub fn gap(these: &Bodies, those: &Bodies) -> f64 {
    let distances = these.positions().iter().zip(those.positions()).map(|(&a, &b)| vector::distance(a, b));
    distances.max_by(f64::total_cmp).unwrap()
}

pub fn fixed(integrator: IntegratorKind, step: f64) -> Method {
    Method::new(integrator, Stepping::Fixed(step))
}

pub fn threads(count: usize) -> Machine {
    Machine { workers: Workers::new(NonZeroUsize::new(count), Interrupt::default()), ..Machine::default() }
}

/// Everything that an integrator is started with; by default `gauss` with G = 1.
#[derive(Clone)]
pub struct Trial {
    pub bodies: Bodies,
    pub method: Method,
    pub dynamics: Dynamics,
    pub machine: Machine,
}

impl Trial {
    pub fn new(bodies: Bodies) -> Self {
        Self { bodies, method: Method::default(), dynamics: Dynamics::newtonian(1.0), machine: threads(1) }
    }

    pub fn by(&self, method: Method) -> Self {
        Self { method, ..self.clone() }
    }

    pub fn problem(&self, backward: bool) -> Problem<'_> {
        Problem { bodies: &self.bodies, dynamics: &self.dynamics, start: 0.0, backward, machine: &self.machine }
    }

    pub fn start(&self) -> Box<dyn Integrator> {
        self.method.start(&self.problem(false)).unwrap()
    }

    pub fn carry(&self, integrator: &mut dyn Integrator, time: f64) -> Result<Bodies, Halt> {
        let mut bodies = self.bodies.clone();
        assert!(integrator.advance(time, u64::MAX)?);
        integrator.state_at(time, &mut bodies)?;
        Ok(bodies)
    }

    pub fn at(&self, time: f64) -> Bodies {
        self.carry(&mut *self.method.start(&self.problem(time < 0.0)).unwrap(), time).unwrap()
    }

    /// The relative energy error of a later state, with its sign.
    pub fn energy_error(&self, later: &Bodies) -> f64 {
        let mut auditor = Auditor::new(&self.bodies, &self.dynamics, &self.machine);
        auditor.measure(later).unwrap().energy() / auditor.measure(&self.bodies).unwrap().energy() - 1.0
    }
}
