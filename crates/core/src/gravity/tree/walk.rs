//! The walk down a tree of targets. Each cell inherits a list of source cells and tests eight at a time: a source is
//! expanded into the cell's local series, or opened, or handed on to the children. No cell writes to another, so the
//! threads change nothing.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use fearless_simd::{f32x8, prelude::*, u32x8};

use super::aims::Aim;
use super::cells::{Cell, Cells, Population};
use super::layout::JOB;
use super::lists::List;
use super::near::Neighbours;
use super::operators::{Bench, Operators};
use super::rule::Rule;
use crate::gravity::{Kernel, Softening};
use crate::machine::simd::{LANES, Numbers, inlined, vectorized};
use crate::machine::{Real, Workers};

/// A series is used only where the radii come to less than this share of the distance, however small its mass.
pub(super) const CONVERGENCE: f32 = 0.95;

/// The error of a series across a join of the spline, in units of m s⁴ / h⁶, for a spread s and a spline's radius h.
const ROUGHNESS: f32 = 10.0;

/// A fitted tree, and its bodies.
#[derive(Clone, Copy)]
pub(super) struct Tree<'a, R> {
    pub bodies: Population<'a>,
    pub order: &'a [u32],
    pub fitted: &'a Cells<R>,
}

/// The field of one tree on another, or on itself.
pub(super) struct Walk<'a, S, R, V> {
    pub simd: S,
    /// The widest vector that the registers hold.
    pub width: PhantomData<V>,
    pub targets: Tree<'a, R>,
    pub sources: Tree<'a, R>,
    pub is_one_tree: bool,
    pub aims: &'a [Aim],
    pub chosen: Option<&'a [bool]>,
    pub softening: Option<Softening>,
    pub operators: &'a Operators,
    pub rule: &'a Rule,
    /// Of all the sources, in every tree.
    pub strength: f64,
    pub results: Results<'a>,
    pub workers: &'a Workers,
    pub cancellable: bool,
}

/// Where the field goes.
#[derive(Clone, Copy)]
pub(super) struct Results<'a> {
    /// The bits of `width` numbers for each target: 3 for its acceleration, or 1 for its potential.
    pub numbers: &'a [AtomicU64],
    pub width: usize,
    /// Whether an earlier walk has left a part of them.
    pub is_begun: bool,
    /// If this walk completes accelerations, the count of those that are in doubt.
    pub doubtful: Option<&'a AtomicUsize>,
}

/// One job's room to work in.
pub(super) struct Scratch<S: Simd, R: Real, V> {
    queue: List,
    /// The sources to expand into a cell's series, to evaluate at each body of a leaf, and to look at block by block.
    pub to_cell: List,
    pub to_bodies: List,
    pub near: List,
    /// For translations, and for the other operators.
    pub wide: Bench<V>,
    pub narrow: Bench<R::Lanes<S>>,
    pub neighbours: Box<Neighbours<R>>,
    /// Those of finished cells, for use again.
    spare: Vec<(List, [Vec<R>; 2])>,
}

impl<S: Simd, R: Real, V: Numbers<S, R>> Walk<'_, S, R, V> {
    pub fn run(&self) {
        let roots: &[u32] = if self.is_one_tree { &[] } else { &[0] };
        self.visit(0, roots, None, &mut vec![R::default(); self.operators.locals], &mut self.scratch());
    }

    fn scratch(&self) -> Scratch<S, R, V> {
        let [queue, to_cell, to_bodies, near] = Default::default();
        Scratch {
            queue,
            to_cell,
            to_bodies,
            near,
            wide: self.operators.bench(self.simd, self.operators.locals),
            narrow: self.operators.bench(self.simd, self.operators.locals),
            neighbours: Neighbours::new(),
            spare: Vec::new(),
        }
    }

    /// Finishes the subtree at `index`, given the sources that its `locals` do not yet hold.
    fn visit(
        &self,
        index: usize,
        inherited: &[u32],
        sibling: Option<usize>,
        locals: &mut [R],
        scratch: &mut Scratch<S, R, V>,
    ) {
        let (cells, aim) = (&self.targets.fitted.cells, &self.aims[index]);
        if !aim.is_wanted() || self.cancellable && self.workers.interrupt().is_requested() {
            return;
        }
        scratch.queue.clear();
        scratch.queue.extend(inherited);
        scratch.queue.extend(sibling.filter(|_| self.is_one_tree).map(|sibling| sibling as u32).as_slice());
        if cells[index].second() == 0 {
            return self.leaf(index, locals, scratch);
        }

        let (mut handed_on, mut shifted) = scratch.spare.pop().unwrap_or_default();
        let [first, second] = [index + 1, index + cells[index].second()];
        self.sort::<false>(index, [[0.0; 3]; 2], &mut handed_on, scratch);
        self.translate(index, locals, scratch);
        self.shift(index, [first, second], locals, &mut shifted, scratch);
        let (list, [front, back]) = (handed_on.as_slice(), &mut shifted);
        if cells[first].count.min(cells[second].count) as usize > JOB / 4 && cells[index].count as usize > JOB {
            self.workers.join(
                || self.visit(first, list, Some(second), front, scratch),
                || self.visit(second, list, Some(first), back, &mut self.scratch()),
            );
        } else {
            self.visit(first, list, Some(second), front, scratch);
            self.visit(second, list, Some(first), back, scratch);
        }
        scratch.spare.push((handed_on, shifted));
    }

    #[inline(always)]
    fn source_cells(&self, indices: [u32; LANES]) -> [&Cell; LANES] {
        let cells = &self.sources.fitted.cells;
        let mut found = [&cells[0]; LANES];
        for lane in 0..LANES {
            found[lane] = &cells[indices[lane] as usize];
        }
        found
    }

    /// Empties the queue for the target at `index` into the lists of the scratch, and what is to be `handed_on`. A
    /// `LEAF` hands nothing on, and gives the middle and the half-widths of the box that holds its wanted bodies.
    #[inline(never)]
    pub fn sort<const LEAF: bool>(
        &self,
        index: usize,
        [middle, reach]: [[f32; 3]; 2],
        handed_on: &mut List,
        scratch: &mut Scratch<S, R, V>,
    ) {
        let (simd, target, aim) = (self.simd, &self.targets.fitted.cells[index], &self.aims[index]);
        let Scratch { queue, to_cell, to_bodies, near, .. } = scratch;
        [&mut *handed_on, &mut *to_cell, &mut *to_bodies, &mut *near].into_iter().for_each(List::clear);
        let unit = aim.unit(target);
        let (scale, test) = (unit.recip(), self.test(target, aim, unit));
        let radius = (target.radius() * scale) as f32;
        let shares = self.rule.shares(self.operators.series.order, aim.uncancelled);

        // A large cell's expansions are few and serve many, so they are held to less.
        let crowding = (f64::from(target.count) / 32.0).max(1.0).sqrt().sqrt();
        let [for_cell, for_bodies] =
            [shares.cell_to_cell / crowding, shares.cell_to_body].map(|share| (share * test.allowed) as f32);
        let (angle, has_locals) = (self.rule.opening.angle.map(|angle| angle as f32), self.rule.has_locals);
        // Evaluating a series costs more than a look at the blocks of a leaf.
        let least_count = if has_locals { 2.0 * self.operators.locals as f32 } else { 0.0 };

        vectorized!(simd, {
            let mut place = 0;
            while place < queue.len() {
                let indices = queue.eight(place);
                let mut left = (1u64 << (queue.len() - place).min(LANES)) - 1;
                place += left.count_ones() as usize;
                let cells = self.source_cells(indices);
                let [x, y, z, size] =
                    f32x8::transposed(simd, inlined!(|lane: usize| cells[lane].seen_from(target, scale)));
                let [spread, mass, second, count] =
                    f32x8::transposed(simd, inlined!(|lane: usize| cells[lane].weights));
                let (indices, second, spread) = (u32x8::load_array(simd, indices), second.to_bits(), spread * size);

                if has_locals {
                    let squared = x.mul_add(x, y.mul_add(y, z * z));
                    let accepted = test.passes(squared, [size, spread], radius, mass, for_cell) & left;
                    to_cell.push(indices, accepted);
                    left &= !accepted;
                }
                let leaves = second.simd_eq(0).to_bitmask();
                let opened = if LEAF {
                    let squared = squared_gap([x, y, z], middle, reach);
                    let accepted = match angle {
                        Some(angle) => {
                            let width = size * (2.0 / angle).max(1.0 / CONVERGENCE);
                            ((width * width).simd_lt(squared) & spread.simd_eq(spread)).to_bitmask()
                                & test.is_in_range(squared)
                        }
                        None => {
                            test.passes(squared, [size, spread], 0.0, mass, for_bodies)
                                & count.simd_gt(least_count).to_bitmask()
                        }
                    } & left;
                    to_bodies.push(indices, accepted);
                    near.push(indices, left & !accepted & leaves);
                    left & !accepted & !leaves
                } else {
                    let opened = if has_locals { left & !leaves & size.simd_gt(radius).to_bitmask() } else { 0 };
                    handed_on.push(indices, left & !opened);
                    opened
                };
                queue.push(indices + 1, opened);
                queue.push(indices + second, opened);
            }
        });
    }

    pub fn test(&self, target: &Cell, aim: &Aim, unit: f64) -> Test {
        let series = self.operators.series;
        let length = self.softening.map_or(0.0, |softening| softening.length / unit);
        let is_spline = self.softening.is_some_and(|softening| softening.kernel == Kernel::Spline);
        // Without a dipole, the rounding of a centre is an error that grows as the distance shrinks.
        let slip = if series.dipole {
            0.0
        } else {
            f64::EPSILON * target.centre().iter().fold(0.0, |far: f64, x| far.max(x.abs()))
        };
        Test {
            allowed: self.rule.accuracy * aim.pull * unit * unit,
            order: series.order,
            core: if series.harmonic { 0.0 } else { (length * length) as f32 },
            rough_radius: is_spline.then_some((Kernel::SPLINE_RADIUS * length) as f32),
            is_harmonic: series.harmonic,
            nearest: (4.0 * slip / (unit * self.rule.accuracy)).max(1e-3).powi(2) as f32,
        }
    }
}

/// Whether a series is good enough for one target, in its units.
#[derive(Clone, Copy)]
pub(super) struct Test {
    /// The whole error that its bodies may have.
    pub allowed: f64,
    order: usize,
    /// A softened pull varies as slowly as if the square of the distance were greater by this.
    core: f32,
    /// The radius of a spline, within which there are only four derivatives.
    rough_radius: Option<f32>,
    is_harmonic: bool,
    /// The least square of a distance.
    nearest: f32,
}

impl Test {
    #[inline(always)]
    fn is_in_range<S: Simd>(&self, squared: f32x8<S>) -> u64 {
        (squared.simd_gt(self.nearest) & squared.simd_lt(1e36)).to_bitmask()
    }

    /// The sources of this `size` whose error on a target of this `radius`, about m (s / r)^order / r², is below
    /// `allowed`. s is the root of the sum of the squares of that radius and their `spread`.
    #[inline(always)]
    fn passes<S: Simd>(
        &self,
        squared: f32x8<S>,
        [size, spread]: [f32x8<S>; 2],
        radius: f32,
        mass: f32x8<S>,
        allowed: f32,
    ) -> u64 {
        let (smoothed, radii, spreads) = (squared + self.core, size + radius, spread.mul_add(spread, radius * radius));
        let ratio = spreads / smoothed;
        let mut error = mass * ratio * ratio;
        for _ in 2..self.order / 2 {
            error *= ratio;
        }
        if self.order % 2 == 1 {
            error *= ratio.sqrt();
        }
        if let Some(reach) = self.rough_radius {
            let (share, is_rough) = (spreads * reach.powi(-2), ((radii + reach) * (radii + reach)).simd_gt(squared));
            let factor = if self.is_harmonic { f32::NAN } else { ROUGHNESS * reach.powi(-2) };
            error = is_rough.select((mass * share * share).mul_add(smoothed * factor, error), error);
        }
        let converges = (radii * radii).simd_lt(smoothed * (CONVERGENCE * CONVERGENCE));
        // Within a softening the errors of many sources have one sign, so each is allowed a quarter.
        let is_small = error.simd_lt((squared + 0.25 * self.core) * allowed);
        (is_small & converges).to_bitmask() & self.is_in_range(smoothed)
    }
}

/// The squares of the distances from `points` to a box with this `middle` and these half-widths.
#[inline(always)]
pub(super) fn squared_gap<S: Simd, R: Real, V: Numbers<S, R>>(points: [V; 3], middle: [R; 3], reach: [R; 3]) -> V {
    let mut gaps = points;
    for axis in 0..3 {
        gaps[axis] = ((points[axis] - middle[axis]).abs() - reach[axis]).max(R::default());
    }
    gaps[0].mul_add(gaps[0], gaps[1].mul_add(gaps[1], gaps[2] * gaps[2]))
}
