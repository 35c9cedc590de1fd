//! The choice of an integrator and its options, and what each one declares about itself.

use serde::{Deserialize, Serialize};

use super::watched::{self, Stepper};
use super::{Checkpoint, Doubling, Integrator, Problem, Saved, blocks, doubling, euler, fixed, gauss, leapfrog, rk4};
use crate::gravity::Property;

/// The integrators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum IntegratorKind {
    /// Gauss-Legendre collocation.
    #[default]
    Gauss,
    /// Kick-drift-kick and its compositions.
    Leapfrog,
    /// The classical Runge-Kutta method.
    Rk4,
    /// Semi-implicit Euler.
    Euler,
}

/// What an integrator needs and what it can do. Refusals and the manual's table both come from this.
#[derive(Debug)]
pub struct Profile {
    /// What users call it.
    pub name: &'static str,
    /// The orders that it has, the default first.
    pub orders: &'static [u32],
    /// Whether it can choose its own steps.
    pub adaptive: bool,
    /// Whether it can run in `f32`.
    pub single_precision: bool,
    /// What every force must offer.
    pub needs: &'static [Property],
    /// A fixed step that suits it, as a share of the time scale of the tightest pair.
    pub usual_step: f64,
}

impl IntegratorKind {
    /// Every integrator.
    pub const ALL: &[Self] = &[Self::Gauss, Self::Leapfrog, Self::Rk4, Self::Euler];

    /// What it declares.
    pub fn profile(self) -> &'static Profile {
        match self {
            Self::Gauss => &gauss::PROFILE,
            Self::Leapfrog => &leapfrog::PROFILE,
            Self::Rk4 => &rk4::PROFILE,
            Self::Euler => &euler::PROFILE,
        }
    }

    /// What users call it.
    pub fn name(self) -> &'static str {
        self.profile().name
    }
}

/// The width of the numbers that an integrator works in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Precision {
    /// About 16 digits.
    #[default]
    Double,
    /// About 7 digits, to show what rounding does.
    Single,
}

impl Precision {
    /// Both.
    pub const ALL: &[Self] = &[Self::Double, Self::Single];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Double => "f64",
            Self::Single => "f32",
        }
    }
}

/// How long the steps are. Lengths are above zero in either direction of time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stepping {
    /// All of this length.
    Fixed(f64),
    /// As long as the motion allows.
    Adaptive {
        /// The relative error aimed at in each step.
        tolerance: f64,
        /// A limit on their length.
        longest: Option<f64>,
    },
}

impl Stepping {
    /// The tolerance at which rounding is the only error left.
    pub const MACHINE_PRECISION: f64 = 1e-16;
    /// The default for block steps, and the least that they take.
    pub const FOR_BLOCKS: [f64; 2] = [1e-3, 1e-12];
    /// The tolerances that can be met.
    pub const TOLERANCES: std::ops::RangeInclusive<f64> = 1e-20..=1e-3;
}

impl Default for Stepping {
    fn default() -> Self {
        Self::Adaptive { tolerance: Self::MACHINE_PRECISION, longest: None }
    }
}

/// An integrator with its options.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    /// Which.
    pub integrator: IntegratorKind,
    /// One of its [`orders`](Profile::orders).
    pub order: u32,
    /// Its steps.
    pub stepping: Stepping,
    /// Its numbers.
    pub precision: Precision,
    /// For `rk4` with adaptive steps.
    #[serde(default)]
    pub doubling: Doubling,
}

/// Why a [`Method`] cannot work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    /// The integrator takes only fixed steps.
    #[error("cannot choose its own steps")]
    NotAdaptive,
    /// It has other orders.
    #[error("has no order {0}")]
    NoSuchOrder(u32),
    /// It works only in `f64`.
    #[error("does not run in f32")]
    NoSinglePrecision,
    /// A force does not offer what it needs.
    #[error("needs {}", .0.description())]
    Unmet(Property),
    /// The checkpoint is that of another integrator or other bodies.
    #[error("cannot go on from this checkpoint")]
    ForeignCheckpoint,
}

impl Default for Method {
    fn default() -> Self {
        Self::new(IntegratorKind::default(), Stepping::default())
    }
}

impl Method {
    /// An integrator at its default order, in `f64`.
    pub fn new(integrator: IntegratorKind, stepping: Stepping) -> Self {
        let (order, precision, doubling) = (integrator.profile().orders[0], Precision::Double, Doubling::default());
        Self { integrator, order, stepping, precision, doubling }
    }

    /// Whether all its steps have one length.
    pub fn is_fixed(&self) -> bool {
        matches!(self.stepping, Stepping::Fixed(_))
    }

    /// Whether it is `rk4` with step doubling, which needs exact sums in `f64`.
    pub fn has_doubling(&self) -> bool {
        (self.integrator, self.precision) == (IntegratorKind::Rk4, Precision::Double)
            && matches!(self.stepping, Stepping::Adaptive { tolerance, .. } if tolerance >= Doubling::TOLERANCES[1])
    }

    /// Whether it is leapfrog with a step for each body, which needs a softening.
    pub fn has_block_steps(&self) -> bool {
        let is_plain =
            (self.integrator, self.order, self.precision) == (IntegratorKind::Leapfrog, 2, Precision::Double);
        is_plain
            && matches!(self.stepping, Stepping::Adaptive { tolerance, .. } if tolerance >= Stepping::FOR_BLOCKS[1])
    }

    /// Whether the options go together, and with forces that offer `offered`.
    pub fn check(&self, offered: &[Property]) -> Result<(), Conflict> {
        let profile = self.integrator.profile();
        let single = self.precision == Precision::Single;
        let of_options =
            [single.then_some(Property::SinglePrecision), self.has_doubling().then_some(Property::ExactPairs)];
        let mut needs = profile.needs.iter().copied().chain(of_options.into_iter().flatten());
        let can_adapt =
            profile.adaptive || self.has_doubling() || self.has_block_steps() && offered.contains(&Property::Softened);
        if !profile.orders.contains(&self.order) {
            Err(Conflict::NoSuchOrder(self.order))
        } else if single && !profile.single_precision {
            Err(Conflict::NoSinglePrecision)
        } else if !(self.is_fixed() || can_adapt) {
            Err(Conflict::NotAdaptive)
        } else {
            needs.find(|need| !offered.contains(need)).map_or(Ok(()), |need| Err(Conflict::Unmet(need)))
        }
    }

    /// An integrator at the start of `problem`.
    pub fn start(&self, problem: &Problem) -> Result<Box<dyn Integrator>, Conflict> {
        self.build(problem, None)
    }

    /// An integrator that goes on from `checkpoint`. Of the bodies of `problem`, the motion is not used.
    pub fn resume(&self, problem: &Problem, checkpoint: Checkpoint) -> Result<Box<dyn Integrator>, Conflict> {
        self.build(problem, Some(checkpoint.0))
    }

    fn build(&self, problem: &Problem, saved: Option<Saved>) -> Result<Box<dyn Integrator>, Conflict> {
        self.check(&problem.dynamics.offers())?;
        match saved {
            _ if self.integrator == IntegratorKind::Gauss => gauss::convoy::build(self, problem, saved),
            Some(Saved::Watched(state)) => watched::build(self, problem, Some(state)),
            None if !problem.dynamics.rules.suiting(problem.bodies).is_empty() => watched::build(self, problem, None),
            saved => Ok(self.stepper(problem, saved)?),
        }
    }

    /// Any integrator but `gauss`, without its events.
    pub(super) fn stepper(&self, problem: &Problem, saved: Option<Saved>) -> Result<Box<dyn Stepper>, Conflict> {
        match (self.integrator, self.stepping) {
            (IntegratorKind::Leapfrog, Stepping::Adaptive { tolerance, longest }) => {
                blocks::build(tolerance, longest, problem, saved)
            }
            (IntegratorKind::Leapfrog, _) => fixed::build(leapfrog::Leapfrog::new(self.order), self, problem, saved),
            (IntegratorKind::Rk4, Stepping::Adaptive { tolerance, longest }) => {
                doubling::build(self, tolerance, longest, problem, saved)
            }
            (IntegratorKind::Rk4, _) => fixed::build(rk4::Rk4, self, problem, saved),
            (IntegratorKind::Euler | IntegratorKind::Gauss, _) => fixed::build(euler::Euler, self, problem, saved),
        }
    }
}
