//! The pull of each pair at all eight stages at once.

use fearless_simd::{f64x4, f64x8, prelude::*};

use super::tableau::{Row, STAGES, TABLEAU};
use super::tides::Tide;
use crate::gravity::law::Law;
use crate::gravity::pairs::Tiles;
use crate::machine::simd::vectorized;

/// The cost of a pair here, in pairs of a direct sum.
pub const PAIR_COST: u64 = STAGES as u64;

/// A body at the stages of a step.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Stage {
    /// How far it is from the straight line through `base` at `velocity`. A separation is formed from the differences
    /// of these three, so a close pair keeps its digits however far it is from the origin and however fast it travels.
    /// After a sweep, this holds how much its kicks changed.
    pub offsets: [Row; 3],
    pub accelerations: [Row; 3],
    pub base: [f64; 4],
    pub velocity: [f64; 4],
    /// G m.
    strength: f64,
    /// The square of the strongest single pull on it.
    pub strongest_squared: f64,
    /// The largest G m / r³ that acts on it: the square of the rate at which it would circle that body.
    pub stiffest: f64,
    /// The largest factor by which the law's pull in one of its pairs grows from the first stage to the second.
    pub steepest: f64,
    /// The reciprocal of the size of its kicks.
    pub inverse_size: f64,
    /// Whether one of its pairs lies where the law is not smooth.
    pub rough: bool,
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

/// The larger, or `so_far` if `new` is not a number.
#[inline(always)]
pub fn larger(new: f64, so_far: f64) -> f64 {
    if new > so_far { new } else { so_far }
}

/// Newton's pull on a pair at an earlier sweep. Near it, a short series is as exact as a root and a division, and
/// quicker.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Anchor {
    /// How far the pair coasts by each stage, and the difference of its bases, which last for the whole step.
    coast: [Row; 3],
    bases: [f64; 3],
    squared: Row,
    /// The pull, and its first and second Taylor coefficients in the squared distance.
    terms: [Row; 3],
}

impl Anchor {
    /// The largest relative change in the kicks after which the third term is below any tolerance.
    pub const REACH: f64 = 1e-6;

    #[inline(always)]
    fn set<S: Simd>(&mut self, squared: f64x8<S>, pull: f64x8<S>) {
        let inverse_square = (pull * squared) * (pull * squared);
        self.squared = squared.to_array();
        self.terms = [pull.to_array(), (pull * -1.5 * inverse_square).to_array(), (inverse_square * -1.25).to_array()];
    }

    #[inline(always)]
    fn pull_at<S: Simd>(&self, squared: f64x8<S>) -> f64x8<S> {
        let moved = squared - f64x8::load_array_ref(squared.simd, &self.squared);
        let linear = moved * f64x8::load_array_ref(squared.simd, &self.terms[1]);
        linear.mul_add(moved.mul_add(self.terms[2], 1.0), self.terms[0])
    }
}

#[inline(always)]
fn square<S: Simd, const AXES: usize>(apart: &[f64x8<S>; AXES]) -> f64x8<S> {
    let mut squared = apart[0] * apart[0];
    for axis in 1..AXES {
        squared = apart[axis].mul_add(apart[axis], squared);
    }
    squared
}

/// Where a source is at each stage, from where a massless body would coast to. It lasts for the whole step.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Bearing {
    apart: [Row; 3],
    strength: f64,
}

impl Bearing {
    /// For a `source` of this `strength`, at these `times` since the start of the step.
    #[inline(always)]
    pub fn new<S: Simd>(body: &Stage, source: &Stage, strength: f64, times: f64x8<S>) -> Self {
        let mut apart = source.offsets;
        for axis in 0..3 {
            let coast = times.mul_add(source.velocity[axis] - body.velocity[axis], apart[axis]);
            apart[axis] = (coast + (source.base[axis] - body.base[axis])).to_array();
        }
        Self { apart, strength }
    }

    #[inline(always)]
    fn apart<S: Simd, const AXES: usize>(&self, simd: S, body: &Stage) -> [f64x8<S>; AXES] {
        let mut apart = [f64x8::splat(simd, 0.0); AXES];
        for axis in 0..AXES {
            apart[axis] =
                f64x8::load_array_ref(simd, &self.apart[axis]) - f64x8::load_array_ref(simd, &body.offsets[axis]);
        }
        apart
    }

    /// The square of its distance from `body`.
    #[inline(always)]
    pub fn squared<S: Simd>(&self, simd: S, body: &Stage) -> f64x8<S> {
        square(&self.apart::<S, 3>(simd, body))
    }
}

/// The kernel. In the first sweep of a step it also makes a `SURVEY` of the strongest and the steepest pulls.
pub struct Pulls<S: Simd, L, const AXES: usize, const SURVEY: bool> {
    pub simd: S,
    pub law: L,
    /// The times of the stages since the start of the step.
    pub times: f64x8<S>,
}

/// A pair at the stages: the vector from a body to the other, its square, and the law's factor.
#[derive(Clone, Copy)]
struct Link<S: Simd, const AXES: usize> {
    apart: [f64x8<S>; AXES],
    squared: f64x8<S>,
    pull: f64x8<S>,
}

impl<S: Simd, L: Law, const AXES: usize, const SURVEY: bool> Pulls<S, L, AXES, SURVEY> {
    #[inline(always)]
    fn load(&self, row: &Row) -> f64x8<S> {
        f64x8::load_array_ref(self.simd, row)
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
            body.strongest_squared = larger(factor[0] * link.squared[0] * factor[0], body.strongest_squared);
            body.stiffest = larger(factor[0].abs(), body.stiffest);
        }
    }

    #[inline(always)]
    fn link(&self, body: &Stage, other: &Stage) -> Link<S, AXES> {
        let mut apart = [f64x8::splat(self.simd, 0.0); AXES];
        for axis in 0..AXES {
            let bases = f64x4::splat(self.simd, other.base[axis]) - body.base[axis];
            let passing = f64x4::splat(self.simd, other.velocity[axis]) - body.velocity[axis];
            let bent = self.load(&other.offsets[axis]) - self.load(&body.offsets[axis]);
            apart[axis] = self.times.mul_add(passing.combine(passing), bent) + bases.combine(bases);
        }
        let squared = square(&apart);
        Link { apart, squared, pull: self.law.pull(squared) }
    }

    #[inline(always)]
    fn pull_toward(&self, body: &mut Stage, strength: f64, link: &Link<S, AXES>) {
        self.pull(body, link, strength);
        if SURVEY {
            body.steepest = larger(link.pull[1] / link.pull[0], body.steepest);
            body.rough |= self.law.is_rough(link.squared);
        }
    }

    #[inline(always)]
    fn exchange(&self, body: &mut Stage, other: &mut Stage, link: &Link<S, AXES>) {
        self.pull_toward(body, other.strength, link);
        self.pull(other, link, -body.strength);
    }

    /// Pulls a massless `body` along each of its `bearings`.
    #[inline(always)]
    pub fn along(&self, bearings: &[Bearing], body: &mut Stage) {
        for bearing in bearings {
            let apart = bearing.apart(self.simd, body);
            let squared = square(&apart);
            self.pull_toward(body, bearing.strength, &Link { apart, squared, pull: self.law.pull(squared) });
        }
    }

    /// Every pair of two or three `stages`, under Newton's law. A sweep that is `NEAR` the last one takes its pulls
    /// from `anchors`; any other leaves them there.
    #[inline(always)]
    pub fn unrolled<const NEAR: bool>(&self, stages: &mut [Stage], anchors: &mut [Anchor; 3]) {
        for count in 1..stages.len() {
            let (earlier, rest) = stages.split_at_mut(count);
            for (other, anchor) in earlier.iter_mut().zip(&mut anchors[count - 1..]) {
                let mut apart = [self.times; AXES];
                for axis in 0..AXES {
                    if SURVEY {
                        anchor.coast[axis] = (self.times * (other.velocity[axis] - rest[0].velocity[axis])).to_array();
                        anchor.bases[axis] = other.base[axis] - rest[0].base[axis];
                    }
                    let bent = self.load(&other.offsets[axis]) - self.load(&rest[0].offsets[axis]);
                    apart[axis] = (bent + self.load(&anchor.coast[axis])) + anchor.bases[axis];
                }
                let squared = square(&apart);
                let pull = if NEAR { anchor.pull_at(squared) } else { self.law.pull(squared) };
                self.exchange(&mut rest[0], other, &Link { apart, squared, pull });
                if !NEAR && !SURVEY {
                    anchor.set(squared, pull);
                }
            }
        }
    }

    /// The pair of each of `tides`, which the survey fills in, given h² b as `weights`. This is for Newton's law only.
    #[inline(always)]
    pub fn listed(&self, stages: &mut [Stage], tides: &mut [Tide], weights: f64x8<S>) {
        let Some(first) = tides.first() else { return };
        let mut next = self.link(&stages[first.body()], &stages[first.other()]);
        for place in 0..tides.len() {
            // Each pair's root is started a turn ahead, because too much waits on it for the processor to look past.
            let link = next;
            if let Some(ahead) = tides.get(place + 1) {
                next = self.link(&stages[ahead.body()], &stages[ahead.other()]);
            }
            let tide = &mut tides[place];
            let (earlier, rest) = stages.split_at_mut(tide.body());
            self.exchange(&mut rest[0], &mut earlier[tide.other()], &link);
            if SURVEY {
                tide.set(&link.apart, link.pull * link.squared, link.pull * weights);
            }
        }
    }
}

impl<S: Simd, L: Law, const AXES: usize, const SURVEY: bool> Tiles<Stage> for Pulls<S, L, AXES, SURVEY> {
    fn within(&self, stages: &mut [Stage]) {
        for count in 1..stages.len() {
            let (earlier, rest) = stages.split_at_mut(count);
            self.between(&mut rest[..1], earlier);
        }
    }

    #[inline(never)]
    fn between(&self, these: &mut [Stage], those: &mut [Stage]) {
        vectorized!(self.simd, {
            for body in these {
                let Some(first) = those.first() else { return };
                let mut next = self.link(body, first);
                for place in 0..those.len() {
                    let link = next;
                    if let Some(ahead) = those.get(place + 1) {
                        next = self.link(body, ahead);
                    }
                    self.exchange(body, &mut those[place], &link);
                }
            }
        });
    }

    fn onto(&self, sources: &[Stage], targets: &mut [Stage]) {
        vectorized!(self.simd, {
            for body in targets {
                for source in sources {
                    let link = self.link(body, source);
                    self.pull_toward(body, source.strength, &link);
                }
            }
        });
    }
}
