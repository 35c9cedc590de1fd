//! One body's part in a step. `AXES` is 2 for motion in a plane, and the third axis is then left at zero.

use fearless_simd::{f32x8, f64x4, f64x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::forces::Stage;
use super::tableau::{Row, STAGES, TABLEAU};
use super::tides::Nudge;
use crate::events::{Curve, Motion, Rules};
use crate::integrate::twofold::Twofold;
use crate::machine::simd::vectorized;
use crate::vector::{self, Vector};

/// A body's errors are measured against no less than this share of its strongest single pull, because its net
/// acceleration may pass through zero, or stay there.
const LEAST_SHARE_OF_PULL: f64 = 0.1;

/// The weight of the middle stages, which have the largest kicks.
const LARGEST_WEIGHT: f64 = TABLEAU.weights.high[STAGES / 2];

/// The control points of the path through a step.
pub const CURVE_POINTS: usize = STAGES + 2;

/// The most of a step that lies between any moment and the nearest stage.
pub const WIDEST_GAP: f64 = 0.1;

/// The tableau times the length of a step.
pub struct Coefficients<S: Simd> {
    step: f64,
    pub nodes: f64x8<S>,
    weights: f64x8<S>,
    remaining: f64x8<S>,
    reach: [f64x8<S>; STAGES],
}

impl<S: Simd> Coefficients<S> {
    #[inline(always)]
    pub fn new(simd: S, step: f64) -> Self {
        // Rounded once from two words, each product errs differently at each step. Rounded coefficients would push the
        // energy the same way every time.
        #[inline(always)]
        fn times<S: Simd>(step: f64x8<S>, row: &Twofold<Row>) -> f64x8<S> {
            step.mul_add_precise(row.high, step * f64x8::load_array_ref(step.simd, &row.low))
        }
        let length = f64x8::splat(simd, step);
        let mut reach = [length; STAGES];
        for stage in 0..STAGES {
            reach[stage] = times(length, &TABLEAU.reach[stage]);
        }
        let (nodes, weights) = (times(length, &TABLEAU.nodes), times(length, &TABLEAU.weights));
        Self { step, nodes, weights, remaining: times(length, &TABLEAU.remaining), reach }
    }

    /// h² b.
    #[inline(always)]
    pub fn tide_weights(&self) -> f64x8<S> {
        self.weights * self.step
    }
}

/// Turns the kicks of one step into a guess at those of another, along the polynomial through them.
pub struct Predictor<S: Simd>([f64x8<S>; STAGES]);

impl<S: Simd> Predictor<S> {
    /// For a step `ratio` times as long, which starts at the share `start` of the old one.
    #[inline(always)]
    pub fn new(simd: S, start: f64, ratio: f64) -> Self {
        let times = f64x8::load_array_ref(simd, &TABLEAU.nodes.high).mul_add(ratio, start);
        // Row j is the product of every gap but its own. A tree of products is quicker to finish than a chain.
        let mut gaps = [times; STAGES];
        for stage in 0..STAGES {
            gaps[stage] -= TABLEAU.nodes.high[stage];
        }
        let pairs = [gaps[0] * gaps[1], gaps[2] * gaps[3], gaps[4] * gaps[5], gaps[6] * gaps[7]];
        let weights = f64x8::load_array_ref(simd, &TABLEAU.weights.high) * ratio;
        let halves = [pairs[0] * pairs[1] * weights, pairs[2] * pairs[3] * weights];
        let mut rows = gaps;
        for stage in 0..STAGES {
            let others = pairs[(stage / 2) ^ 1] * halves[(stage / 4) ^ 1];
            rows[stage] = gaps[stage ^ 1] * TABLEAU.barycentric[stage] * others;
        }
        Self(rows)
    }
}

/// A body at the start of a step, and its kicks during it. Vectors have a fourth component, zero, to fill a register.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Particle {
    kicks: [Row; 3],
    position: Twofold<[f64; 4]>,
    velocity: Twofold<[f64; 4]>,
    /// What the kicks are measured against: about the largest of them.
    size: f64,
}

impl Particle {
    pub fn new(position: Vector, velocity: Vector) -> Self {
        let widen = |[x, y, z]: Vector| Twofold { high: [x, y, z, 0.0], low: [0.0; 4] };
        Self { position: widen(position), velocity: widen(velocity), ..Self::default() }
    }

    /// The position and the velocity.
    pub fn motion(&self) -> (Vector, Vector) {
        let narrow = |[x, y, z, _]: [f64; 4]| [x, y, z];
        (narrow(self.position.high), narrow(self.velocity.high))
    }

    pub fn is_planar(&self) -> bool {
        self.position.high[2] == 0.0 && self.velocity.high[2] == 0.0 && self.kicks[2] == [0.0; STAGES]
    }

    pub fn forget_kicks(&mut self) {
        self.kicks = Default::default();
    }

    /// Takes the position and the velocity of `other`.
    #[inline(always)]
    pub fn start_from(&mut self, other: &Self) {
        (self.position, self.velocity) = (other.position, other.velocity);
    }

    /// Adds to its velocity.
    pub fn kick(&mut self, kick: Vector) {
        (0..3).for_each(|axis| self.velocity.high[axis] += kick[axis]);
    }

    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S) -> [f64x8<S>; 3] {
        [0, 1, 2].map(
            #[inline(always)]
            |axis| f64x8::load_array_ref(simd, &self.kicks[axis]),
        )
    }

    /// Sets its [`size`](Self::size) from kicks that were not found by sweeps.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S) {
        self.size = largest(&self.rows(simd)).reduce_max() + f64::MIN_POSITIVE;
    }

    /// A bound on how much its velocity changes within the step.
    #[inline(always)]
    pub fn swerve<S: Simd>(&self, simd: S) -> f64 {
        let [x, y, z] = self.rows(simd);
        1.25 * (x.abs() + y.abs() + z.abs()).reduce_sum()
    }

    /// Its path through a step of this `length`.
    #[inline(never)]
    pub fn curve<S: Simd>(&self, simd: S, length: f64) -> Curve<CURVE_POINTS> {
        vectorized!(simd, {
            let (start, mut end, mut offsets): (Motion, _, _) = (self.motion().into(), *self, [[0.0; 3]; _]);
            end.advance::<S, 3>(simd, &Coefficients::new(simd, length));
            for place in 0..CURVE_POINTS {
                let bend = self.weigh::<S, 3>(f64x8::load_array_ref(simd, &TABLEAU.bezier[place]));
                let mean =
                    vector::add_scaled([bend[0], bend[1], bend[2]], place as f64 / (STAGES + 1) as f64, start[1]);
                offsets[place] = vector::scale(mean, length);
            }
            Curve { start, end: end.motion().into(), offsets, step: length }
        })
    }

    #[inline(always)]
    pub fn pack<S: Simd>(&self, simd: S) -> Packed {
        let (rows, mut packed) = (self.rows(simd), Packed::of_motion(self));
        // Kicks that are too small to scale are no loss as a guess.
        packed.unit = self.size.max(1e-300);
        for axis in 0..3 {
            let (front, back) = (rows[axis] * packed.unit.recip()).split();
            packed.kicks[axis] = front.narrow(back).to_array();
        }
        packed
    }

    /// Σⱼ rowⱼ Lⱼ on each axis, added to `sums`.
    #[inline(always)]
    fn combine<S: Simd, const AXES: usize>(&self, rows: &[f64x8<S>; STAGES], sums: &mut [f64x8<S>; AXES]) {
        for stage in (0..STAGES).rev() {
            for axis in 0..AXES {
                sums[axis] = rows[stage].mul_add(self.kicks[axis][stage], sums[axis]);
            }
        }
    }

    #[inline(always)]
    pub fn predict<S: Simd, const AXES: usize>(&mut self, simd: S, predictor: &Predictor<S>) {
        let mut kicks = [f64x8::splat(simd, 0.0); AXES];
        self.combine(&predictor.0, &mut kicks);
        for axis in 0..AXES {
            self.kicks[axis] = kicks[axis].to_array();
        }
    }

    /// Readies `stage` for the sweeps of a step.
    #[inline(always)]
    pub fn begin(&self, stage: &mut Stage) {
        (stage.base, stage.velocity) = (self.position.high, self.velocity.high);
        (stage.strongest_squared, stage.stiffest, stage.steepest, stage.rough) = (0.0, 0.0, 0.0, false);
    }

    /// Puts `stage` where the kicks say, with no acceleration yet.
    #[inline(always)]
    pub fn place<S: Simd, const AXES: usize>(&self, step: &Coefficients<S>, stage: &mut Stage) {
        let mut offsets = [step.nodes; AXES];
        for axis in 0..AXES {
            offsets[axis] = step.nodes.mul_add(self.velocity.low[axis], self.position.low[axis]);
        }
        self.combine(&step.reach, &mut offsets);
        for axis in 0..AXES {
            stage.offsets[axis] = offsets[axis].to_array();
            stage.accelerations[axis] = [0.0; STAGES];
        }
    }

    /// Takes new kicks from the accelerations of `stage`. Returns how they changed, and by how much relative to their
    /// size.
    #[inline(always)]
    pub fn update<S: Simd, const AXES: usize>(
        &mut self,
        simd: S,
        step: &Coefficients<S>,
        stage: &mut Stage,
        first: bool,
    ) -> ([f64x8<S>; AXES], f64x4<S>) {
        let [mut kicks, mut changes] = [[step.weights; AXES]; 2];
        for axis in 0..AXES {
            kicks[axis] *= f64x8::load_array_ref(simd, &stage.accelerations[axis]);
            changes[axis] = kicks[axis] - f64x8::load_array_ref(simd, &self.kicks[axis]);
            self.kicks[axis] = kicks[axis].to_array();
        }
        if first {
            let floor = stage.strongest_squared.sqrt() * (step.step.abs() * (LEAST_SHARE_OF_PULL * LARGEST_WEIGHT));
            // The square may have overflowed, and then the kicks alone must serve.
            let floor = if floor.is_finite() { floor } else { 0.0 };
            self.size = largest(&kicks).max(floor + f64::MIN_POSITIVE).reduce_max();
            stage.inverse_size = 1.0 / self.size;
        }
        (changes, largest(&changes) * stage.inverse_size)
    }

    /// About the largest of its kicks.
    #[inline(always)]
    pub fn size(&self) -> f64 {
        self.size
    }

    /// Takes the kicks from `stage` again, with the total of a series of linear sweeps, which is in this `unit`.
    #[inline(always)]
    pub fn correct<S: Simd, const AXES: usize>(
        &mut self,
        step: &Coefficients<S>,
        stage: &Stage,
        nudge: &Nudge,
        unit: f64,
    ) {
        for axis in 0..AXES {
            // Most of the total lies below the last digit. Added to rounded kicks it would always be lost, and the
            // energy would drift; added before the rounding, it tips that as often as it should.
            let total = nudge.total(step.weights.simd, axis) * unit;
            self.kicks[axis] = step.weights.mul_add_precise(stage.accelerations[axis], total).to_array();
        }
    }

    /// Σⱼ weightⱼ Lⱼ, as a vector in space.
    #[inline(always)]
    fn weigh<S: Simd, const AXES: usize>(&self, weights: f64x8<S>) -> f64x4<S> {
        let (front, back) = weights.split();
        let mut partial = [front; AXES];
        for axis in 0..AXES {
            let kicks = f64x8::load_array_ref(weights.simd, &self.kicks[axis]).split();
            partial[axis] = kicks.0.mul_add(front, kicks.1 * back);
        }
        totals(partial)
    }

    /// The sizes of the last two Legendre coefficients of the acceleration on each axis, relative to the acceleration.
    #[inline(always)]
    pub fn tail<S: Simd, const AXES: usize>(&self, simd: S, stage: &Stage) -> [f64x4<S>; 2] {
        let scale = LARGEST_WEIGHT * stage.inverse_size;
        let sixth = self.weigh::<S, AXES>(f64x8::load_array_ref(simd, &TABLEAU.tail[0]));
        let seventh = self.weigh::<S, AXES>(f64x8::load_array_ref(simd, &TABLEAU.tail[1]));
        [sixth.abs() * scale, seventh.abs() * scale]
    }

    /// Moves to the end of the step.
    #[inline(always)]
    pub fn advance<S: Simd, const AXES: usize>(&mut self, simd: S, step: &Coefficients<S>) {
        let (position, velocity) = (load(simd, &self.position), load(simd, &self.velocity));
        let coast = velocity.high * step.step;
        let rest_of_coast = velocity.low.mul_add(step.step, velocity.high.mul_sub_precise(step.step, coast));
        self.position = store(position.gain(coast, self.weigh::<S, AXES>(step.remaining) + rest_of_coast));

        // Rounded to a common grid, the kicks sum exactly; what the grid leaves out is summed apart.
        let grid = 32.0 * self.size;
        let [mut coarse, mut fine] = [[coast; AXES]; 2];
        for axis in 0..AXES {
            let kicks = f64x8::load_array_ref(simd, &self.kicks[axis]);
            let on_grid = (kicks + grid) - grid;
            let (on_grid, off_grid) = (on_grid.split(), (kicks - on_grid).split());
            (coarse[axis], fine[axis]) = (on_grid.0 + on_grid.1, off_grid.0 + off_grid.1);
        }
        self.velocity = store(velocity.gain(totals(coarse), totals(fine)));
    }
}

/// A [`Particle`] in half the memory. Its kicks are only a guess, so they need few digits.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Packed {
    position: Twofold<Vector>,
    velocity: Twofold<Vector>,
    kicks: [[f32; STAGES]; 3],
    unit: f64,
}

impl Packed {
    /// With no guess.
    #[inline(always)]
    pub fn of_motion(Particle { position, velocity, .. }: &Particle) -> Self {
        let narrow = |Twofold { high, low }: &Twofold<[f64; 4]>| Twofold {
            high: [high[0], high[1], high[2]],
            low: [low[0], low[1], low[2]],
        };
        Self { position: narrow(position), velocity: narrow(velocity), kicks: Default::default(), unit: 0.0 }
    }

    pub fn motion(&self) -> Motion {
        [self.position.high, self.velocity.high]
    }

    #[inline(always)]
    pub fn unpack<S: Simd>(&self, simd: S) -> Particle {
        let widen = |Twofold { high, low }: &Twofold<Vector>| Twofold {
            high: [high[0], high[1], high[2], 0.0],
            low: [low[0], low[1], low[2], 0.0],
        };
        let mut kicks = [[0.0; STAGES]; 3];
        for axis in 0..3 {
            let (front, back) = f32x8::load_array_ref(simd, &self.kicks[axis]).widen();
            kicks[axis] = (front.combine(back) * self.unit).to_array();
        }
        Particle { kicks, position: widen(&self.position), velocity: widen(&self.velocity), size: self.unit }
    }
}

/// Whether a few `particles` could meet one of the `rules` in their solved step of this `length`. A pair does not if it
/// stays beyond its `reach`.
#[inline(never)]
pub fn may_meet<S: Simd>(
    simd: S,
    particles: &[Particle],
    length: f64,
    rules: &Rules,
    reach: impl Fn([usize; 2]) -> f64,
) -> bool {
    vectorized!(simd, {
        let (coefficients, mut stage, mut earlier) = (Coefficients::new(simd, length), Stage::default(), Vec::new());
        earlier.reserve_exact(particles.len());
        for (place, particle) in particles.iter().enumerate() {
            let ((position, velocity), swerve) = (particle.motion(), particle.swerve(simd));
            if rules.may_catch(position, length.abs() * (vector::norm(velocity) + swerve)) {
                return true;
            }
            particle.place::<S, 3>(&coefficients, &mut stage);
            let mut at = [coefficients.nodes; 3];
            for axis in 0..3 {
                at[axis] = coefficients.nodes.mul_add(velocity[axis], stage.offsets[axis]) + position[axis];
            }
            for (other, &(there, moving, other_swerve)) in earlier.iter().enumerate() {
                let [x, y, z]: [f64x8<S>; 3] = there;
                let ([x, y, z], reach) = ([x - at[0], y - at[1], z - at[2]], reach([other, place]));
                let near =
                    reach + WIDEST_GAP * length.abs() * (vector::distance(velocity, moving) + swerve + other_swerve);
                if reach > 0.0 && x.mul_add(x, y.mul_add(y, z * z)).simd_lt(1.001 * near * near).any_true() {
                    return true;
                }
            }
            earlier.push((at, velocity, swerve));
        }
        false
    })
}

/// The largest size on any axis, for each pair of stages.
#[inline(always)]
fn largest<S: Simd, const AXES: usize>(rows: &[f64x8<S>; AXES]) -> f64x4<S> {
    let mut largest = rows[0].abs();
    for axis in 1..AXES {
        largest = largest.max(rows[axis].abs());
    }
    let (front, back) = largest.split();
    front.max(back)
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &Twofold<[f64; 4]>) -> Twofold<f64x4<S>> {
    Twofold { high: f64x4::load_array_ref(simd, &words.high), low: f64x4::load_array_ref(simd, &words.low) }
}

#[inline(always)]
fn store<S: Simd>(words: Twofold<f64x4<S>>) -> Twofold<[f64; 4]> {
    Twofold { high: words.high.to_array(), low: words.low.to_array() }
}

/// The vector whose component on each axis is the sum of the lanes of `partial[axis]`.
#[inline(always)]
fn totals<S: Simd, const AXES: usize>(partial: [f64x4<S>; AXES]) -> f64x4<S> {
    #[inline(always)]
    fn neighbours<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> f64x4<S> {
        f64x4::load_array(a.simd, [a[0], b[0], a[2], b[2]]) + f64x4::load_array(a.simd, [a[1], b[1], a[3], b[3]])
    }
    let simd = partial[0].simd;
    let zero = f64x4::splat(simd, 0.0);
    let (xy, z) =
        (neighbours(partial[0], partial[1]), if AXES == 3 { neighbours(partial[AXES - 1], zero) } else { zero });
    f64x4::load_array(simd, [xy[0], xy[1], z[0], z[1]]) + f64x4::load_array(simd, [xy[2], xy[3], z[2], z[3]])
}
