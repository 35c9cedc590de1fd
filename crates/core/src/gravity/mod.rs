//! Gravity: the field of a set of sources at a set of targets.

mod direct;
pub(crate) mod law;
pub(crate) mod pairs;

use serde::{Deserialize, Serialize};

pub use direct::Direct;
pub use law::{Kernel, Softening};

use crate::bodies::Bodies;
use crate::forces::Backgrounds;
use crate::machine::{Cancelled, Machine, Real};

/// The bodies that pull.
#[derive(Clone, Copy, Debug)]
pub struct Sources<'a, R = f64> {
    /// Where each is.
    pub positions: &'a [[R; 3]],
    /// G times the mass of each.
    pub strengths: &'a [R],
}

/// Where the field is wanted.
#[derive(Clone, Copy, Debug)]
pub enum Targets<'a, R = f64> {
    /// At each source, from all the others.
    Sources,
    /// At points that do not pull.
    Points(&'a [[R; 3]]),
}

/// A way to sum gravity. Each call fills `out` with one value for each target, with the same bits on any number of
/// threads.
pub trait Gravity<R: Real = f64>: Send {
    /// The acceleration of each target.
    fn accelerations(&mut self, sources: Sources<R>, targets: Targets<R>, out: &mut [[R; 3]]) -> Result<(), Cancelled>;

    /// The potential energy for unit mass at each target.
    fn potentials(&mut self, sources: Sources<R>, targets: Targets<R>, out: &mut [R]) -> Result<(), Cancelled>;
}

/// Something that a force can offer and an integrator can need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Each pair's force is exact to rounding, and can be had at any positions within a step.
    ExactPairs,
    /// The force does not depend on velocity.
    PositionsOnly,
    /// The force can be summed in `f32`.
    SinglePrecision,
}

impl Property {
    /// Words to follow "needs".
    pub fn description(self) -> &'static str {
        match self {
            Self::ExactPairs => "the exact force of each pair",
            Self::PositionsOnly => "forces that do not depend on velocity",
            Self::SinglePrecision => "forces in f32",
        }
    }
}

/// The ways to sum gravity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GravityMethod {
    /// Every pair: see [`Direct`].
    #[default]
    Direct,
}

impl GravityMethod {
    /// Every method.
    pub const ALL: &[Self] = &[Self::Direct];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
        }
    }

    /// What an integrator can count on.
    pub fn offers(self) -> &'static [Property] {
        match self {
            Self::Direct => &[Property::ExactPairs, Property::PositionsOnly, Property::SinglePrecision],
        }
    }
}

/// What moves the bodies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dynamics {
    /// G.
    pub gravitational_constant: f64,
    /// How the pulls are summed.
    pub gravity: GravityMethod,
    /// `None` for point masses.
    pub softening: Option<Softening>,
    /// Fixed potentials, which act beside the [`solver`](Self::solver).
    #[serde(default)]
    pub backgrounds: Backgrounds,
}

impl Dynamics {
    /// Point masses, summed directly.
    pub fn newtonian(gravitational_constant: f64) -> Self {
        Self {
            gravitational_constant,
            gravity: GravityMethod::Direct,
            softening: None,
            backgrounds: Backgrounds::default(),
        }
    }

    /// The solver for these settings.
    pub fn solver<R: Real>(&self, machine: &Machine) -> Box<dyn Gravity<R>> {
        match self.gravity {
            GravityMethod::Direct => Box::new(Direct::new(self.softening, machine.clone())),
        }
    }
}

/// The working order of the bodies: first those that pull, then the massless.
#[derive(Clone, Debug)]
pub(crate) struct Roster {
    /// The index in [`Bodies`] of each.
    pub order: Vec<usize>,
    /// G m for each that pulls.
    pub strengths: Vec<f64>,
}

impl Roster {
    pub fn new(bodies: &Bodies, dynamics: &Dynamics) -> Self {
        let masses = bodies.masses();
        let (mut order, massless): (Vec<usize>, Vec<usize>) = (0..bodies.len()).partition(|&index| masses[index] > 0.0);
        let strengths = order.iter().map(|&index| dynamics.gravitational_constant * masses[index]).collect();
        order.extend(massless);
        Self { order, strengths }
    }

    /// The indices of those that pull.
    pub fn sources(&self) -> &[usize] {
        &self.order[..self.strengths.len()]
    }

    /// How many pairs one evaluation of the forces visits.
    pub fn pairs(&self) -> u64 {
        pairs::count(self.strengths.len(), self.order.len() - self.strengths.len())
    }
}
