//! Gravity: the field of a set of sources at a set of targets.

mod direct;
pub(crate) mod law;
pub(crate) mod pairs;
mod roster;
mod softenings;
mod tree;

use fearless_simd::{Fallback, f64x8, prelude::*};
use serde::{Deserialize, Serialize};

pub use direct::Direct;
pub use law::{Kernel, Softening};
pub(crate) use roster::{Order, Roster};
pub use softenings::{OwnSoftenings, Softenings};
pub(crate) use tree::{Layout, Node};
pub use tree::{Opening, Outline, Shapes, Tree, outline};

use self::law::{Law, with_law};
use crate::bodies::BodyId;
use crate::events::Rules;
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
    /// At the sources and then at `points`. Each has its place in the results, but only the chosen are filled.
    All {
        /// Those that do not pull.
        points: &'a [[R; 3]],
        /// Which are wanted, if not every one.
        chosen: Option<&'a [bool]>,
    },
}

impl<'a, R> Targets<'a, R> {
    fn points(&self) -> &'a [[R; 3]] {
        match *self {
            Self::Sources => &[],
            Self::Points(points) | Self::All { points, .. } => points,
        }
    }

    fn chosen(&self) -> Option<&'a [bool]> {
        if let Self::All { chosen, .. } = *self { chosen } else { None }
    }
}

/// A way to sum gravity. Each call fills `out` with one value for each target, with the same bits on any number of
/// threads.
pub trait Gravity<R: Real = f64>: Send {
    /// The acceleration of each target.
    fn accelerations(&mut self, sources: Sources<R>, targets: Targets<R>, out: &mut [[R; 3]]) -> Result<(), Cancelled>;

    /// The potential energy for unit mass at each target.
    fn potentials(&mut self, sources: Sources<R>, targets: Targets<R>, out: &mut [R]) -> Result<(), Cancelled>;

    /// Says whether the next sums may keep the shapes of the last one's trees, since the bodies have not moved far.
    /// That changes their speed and their bits, but not their accuracy.
    fn keep(&mut self, _keeps: bool) {}

    /// Frees the memory that it holds between sums, but for those shapes.
    fn rest(&mut self) {}

    /// Those shapes, if it has any, for a checkpoint.
    fn shapes(&self) -> Option<&Shapes> {
        None
    }

    /// Takes back the shapes from a checkpoint.
    fn restore(&mut self, _shapes: Shapes) {}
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
    /// Every body is softened.
    Softened,
    /// All bodies have the same softening, or none.
    OneSoftening,
}

impl Property {
    /// Words to follow "needs".
    pub fn description(self) -> &'static str {
        match self {
            Self::ExactPairs => "the exact force of each pair",
            Self::PositionsOnly => "forces that do not depend on velocity",
            Self::SinglePrecision => "forces in f32",
            Self::Softened => "a softening",
            Self::OneSoftening => "one softening for all bodies",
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
    /// The fast multipole method: see [`Tree`].
    FastMultipole,
    /// Barnes and Hut's method, on the same tree.
    BarnesHut,
}

impl GravityMethod {
    /// Every method.
    pub const ALL: &[Self] = &[Self::Direct, Self::FastMultipole, Self::BarnesHut];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::FastMultipole => "fmm",
            Self::BarnesHut => "barnes-hut",
        }
    }

    /// What an integrator can count on.
    pub fn offers(self) -> &'static [Property] {
        match self {
            Self::Direct => &[Property::ExactPairs, Property::PositionsOnly, Property::SinglePrecision],
            Self::FastMultipole | Self::BarnesHut => &[Property::PositionsOnly],
        }
    }

    /// The quickest for so many `sources` at this `accuracy`. The counts are where the two were measured to take
    /// equally long on a Plummer sphere.
    pub fn quickest(sources: usize, accuracy: f64) -> Self {
        let least = match accuracy {
            5e-4.. => 2000,
            4e-5.. => 5000,
            3e-7.. => 50_000,
            1e-9.. => 200_000,
            _ => usize::MAX,
        };
        if sources > least { Self::FastMultipole } else { Self::Direct }
    }
}

/// What a tree is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeSettings {
    /// One of [`Tree::ACCURACIES`].
    pub accuracy: f64,
    /// For [`GravityMethod::BarnesHut`].
    pub opening: Opening,
}

impl Default for TreeSettings {
    fn default() -> Self {
        Self { accuracy: 1e-3, opening: Opening::default() }
    }
}

/// What moves the bodies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dynamics {
    /// G.
    pub gravitational_constant: f64,
    /// How the pulls are summed.
    pub gravity: GravityMethod,
    /// Left at its default for direct sums.
    #[serde(default)]
    pub tree: TreeSettings,
    /// `None` for point masses.
    pub softening: Option<Softening>,
    /// The bodies whose softening has another length.
    #[serde(default)]
    pub own_softenings: OwnSoftenings,
    /// Fixed potentials, which act beside the [`solver`](Self::solver).
    #[serde(default)]
    pub backgrounds: Backgrounds,
    /// What happens when they meet or stray.
    #[serde(default)]
    pub rules: Rules,
}

impl Dynamics {
    /// Point masses, summed directly.
    pub fn newtonian(gravitational_constant: f64) -> Self {
        Self {
            gravitational_constant,
            gravity: GravityMethod::Direct,
            tree: TreeSettings::default(),
            softening: None,
            own_softenings: OwnSoftenings::default(),
            backgrounds: Backgrounds::default(),
            rules: Rules::default(),
        }
    }

    /// The factor f in the potential energy −G m m′ f of the bodies with these `ids`, whose distance is `squared`.
    pub(crate) fn depth(&self, ids: [BodyId; 2], squared: f64) -> f64 {
        let [first, second] = ids.map(|id| {
            self.softening
                .map(|usual| Softening { length: self.own_softenings.of(id).unwrap_or(usual.length), ..usual })
        });
        with_law!(Softening::of_pair(first, second), law => law.depth(f64x8::splat(Fallback::new(), squared))[0])
    }

    /// What an integrator can count on.
    pub fn offers(&self) -> Vec<Property> {
        let softening =
            [(self.softening.is_some(), Property::Softened), (self.own_softenings.is_empty(), Property::OneSoftening)];
        let of_softening = softening.into_iter().filter_map(|(holds, property)| holds.then_some(property));
        self.gravity.offers().iter().copied().chain(of_softening).collect()
    }

    /// The solver for these settings, and bodies that have no softening of their own.
    pub fn solver<R: Real>(&self, machine: &Machine) -> Box<dyn Gravity<R>> {
        self.solver_for(self.softening.into(), machine)
    }

    /// The same for bodies with these `softenings`. Only direct sums take `f32`.
    pub fn solver_for<R: Real>(&self, softenings: Softenings, machine: &Machine) -> Box<dyn Gravity<R>> {
        let TreeSettings { accuracy, opening } = self.tree;
        let tree: Box<dyn Gravity> = match self.gravity {
            GravityMethod::Direct => return Box::new(Direct::new(softenings, machine.clone())),
            GravityMethod::FastMultipole => {
                Box::new(Tree::fast_multipole(accuracy, softenings.clone(), machine.clone()))
            }
            GravityMethod::BarnesHut => {
                Box::new(Tree::barnes_hut(accuracy, opening, softenings.clone(), machine.clone()))
            }
        };
        let tree = (Box::new(tree) as Box<dyn std::any::Any>).downcast();
        tree.map_or_else(|_| Box::new(Direct::new(softenings, machine.clone())) as _, |tree| *tree)
    }
}
