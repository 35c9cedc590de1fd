//! The pull of each pair at all eight stages at once.

use fearless_simd::{f64x8, prelude::*};

use super::tableau::{Row, STAGES, TABLEAU};
use crate::gravity::law::Law;
use crate::gravity::pairs::Tiles;
use crate::machine::simd::vectorized;

/// The cost of a pair here, in pairs of a direct sum.
pub const PAIR_COST: u64 = STAGES as u64;

/// A body at the stages of a step.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Stage {
    /// Its positions less `base`. A separation is formed as the difference of the bases plus that of the offsets, so a
    /// close pair keeps its digits however far it is from the origin.
    pub offsets: [Row; 3],
    pub accelerations: [Row; 3],
    pub base: [f64; 4],
    /// G m.
    strength: f64,
    /// The square of the strongest single pull on it.
    pub strongest_squared: f64,
    /// The largest factor by which the law's pull in one of its pairs grows from the first stage to the second.
    pub steepest: f64,
    /// The reciprocal of the size of its kicks.
    pub inverse_size: f64,
    pub pinned: bool,
}

impl Stage {
    pub fn new(strength: f64, pinned: bool) -> Self {
        Self { strength, pinned, ..Self::default() }
    }
}

/// The share of its separation by which a pair would close in a whole step, given its [`Stage::steepest`].
#[inline(always)]
pub fn closing(steepest: f64) -> f64 {
    // The pull goes as the inverse cube of the separation.
    (steepest - 1.0) * (1.0 / (3.0 * (TABLEAU.nodes.high[1] - TABLEAU.nodes.high[0])))
}

/// The kernel. In the first sweep of a step it also makes a `SURVEY` of the strongest and the steepest pulls.
pub struct Pulls<S, L, const AXES: usize, const SURVEY: bool> {
    pub simd: S,
    pub law: L,
}

/// A pair at the stages: the vector from a body to the other, and the law's factor.
struct Link<S: Simd, const AXES: usize> {
    apart: [f64x8<S>; AXES],
    pull: f64x8<S>,
    /// At the first stage, the square of the acceleration from unit strength.
    unit_squared: f64,
}

impl<S: Simd, L: Law, const AXES: usize, const SURVEY: bool> Pulls<S, L, AXES, SURVEY> {
    #[inline(always)]
    fn load(&self, row: &Row) -> f64x8<S> {
        f64x8::load_array_ref(self.simd, row)
    }

    #[inline(always)]
    fn link(&self, body: &Stage, other: &Stage) -> Link<S, AXES> {
        let mut apart = [f64x8::splat(self.simd, 0.0); AXES];
        for axis in 0..AXES {
            let bases = other.base[axis] - body.base[axis];
            apart[axis] = (self.load(&other.offsets[axis]) - self.load(&body.offsets[axis])) + bases;
        }
        let mut squared = apart[0] * apart[0];
        for axis in 1..AXES {
            squared = apart[axis].mul_add(apart[axis], squared);
        }
        let pull = self.law.pull::<S, f64>(self.simd, squared);
        Link { apart, pull, unit_squared: pull[0] * squared[0] * pull[0] }
    }

    /// Pulls `body` along `link` with a `strength`, which is negative if the link leads to it.
    #[inline(always)]
    fn pull(&self, body: &mut Stage, link: &Link<S, AXES>, strength: f64) {
        let factor = link.pull * strength;
        for axis in 0..AXES {
            body.accelerations[axis] =
                link.apart[axis].mul_add(factor, self.load(&body.accelerations[axis])).to_array();
        }
        if SURVEY {
            body.strongest_squared = larger(link.unit_squared * strength * strength, body.strongest_squared);
        }
    }

    #[inline(always)]
    fn pull_toward(&self, body: &mut Stage, source: &Stage) -> Link<S, AXES> {
        let link = self.link(body, source);
        self.pull(body, &link, source.strength);
        if SURVEY {
            body.steepest = larger(link.pull[1] / link.pull[0], body.steepest);
        }
        link
    }

    /// `body` with each of `others`, both ways.
    #[inline(always)]
    fn exchange(&self, body: &mut Stage, others: &mut [Stage]) {
        for other in others {
            let link = self.pull_toward(body, other);
            self.pull(other, &link, -body.strength);
        }
    }

    /// Every pair of `stages`, both ways.
    #[inline(always)]
    pub fn among(&self, stages: &mut [Stage]) {
        for count in 1..stages.len() {
            let (earlier, rest) = stages.split_at_mut(count);
            self.exchange(&mut rest[0], earlier);
        }
    }
}

/// The larger, or `so_far` if `new` is not a number.
#[inline(always)]
pub fn larger(new: f64, so_far: f64) -> f64 {
    if new > so_far { new } else { so_far }
}

impl<S: Simd, L: Law, const AXES: usize, const SURVEY: bool> Tiles<Stage> for Pulls<S, L, AXES, SURVEY> {
    fn within(&self, stages: &mut [Stage]) {
        vectorized!(self.simd, self.among(stages));
    }

    fn between(&self, these: &mut [Stage], those: &mut [Stage]) {
        vectorized!(self.simd, {
            for body in these {
                self.exchange(body, those);
            }
        });
    }

    fn onto(&self, sources: &[Stage], targets: &mut [Stage]) {
        vectorized!(self.simd, {
            for body in targets {
                for source in sources {
                    self.pull_toward(body, source);
                }
            }
        });
    }
}
