//! The field of the leaves that are too near for a series, where most of the time goes.
//!
//! Eight targets fill the lanes. For each such block, each block of eight sources is taken as a point, as a point with
//! a quadrupole, or opened.
//! That is eight times finer than a choice by leaves, at a small part of the cost of a tree with such small leaves.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::cells::{BLOCK_ROWS, SUMMARY_ROWS, rows_of};
use super::leaf::Block;
use super::pairs::Sum;
use super::walk::{CONVERGENCE, List, Scratch, Walk, squared_gap};
use crate::gravity::Kernel;
use crate::gravity::law::{Law, Newton, with_law};
use crate::machine::simd::{LANES, Row, inlined, vectorized};
use crate::machine::{Real, pages};
use crate::vector;

/// Blocks are taken up to so many at a time, which fit the cache.
const MOST_BLOCKS: usize = 256;

/// A leaf is far wider than a target if its radius is so many of the target's units.
const WIDE: f64 = 16.0;

/// The spline varies faster than Plummer's law, as if the square of its length were this share.
const SPLINE_CORE: f64 = 0.4;

/// Where a source with no mass is put, in a target's units.
const FAR: f64 = 1e9;

/// Some blocks of sources, in the units of a leaf of targets.
pub(super) struct Neighbours<R> {
    count: usize,
    blocks: Box<[[Row<R>; BLOCK_ROWS]; MOST_BLOCKS]>,
    /// A column for each row of a leaf's summary, with room for eight more.
    summaries: Box<[[R; MOST_BLOCKS + LANES]; SUMMARY_ROWS]>,
    /// Where each block's bodies begin in their tree's order, and where its leaf's end.
    members: Box<[[u32; 2]; MOST_BLOCKS]>,
    /// Whether the first are those of the targets' own leaf.
    has_own: bool,
    /// The most that rounding has moved any body.
    rounding: f64,
    /// The blocks to open, to take as points, and to take as points with a quadrupole: each beyond the reach of a
    /// spline, and under the law itself.
    opened: [List; 2],
    points: [List; 2],
    quadrupoles: [List; 2],
}

impl<R: Real> Default for Neighbours<R> {
    fn default() -> Self {
        fn boxed<T: Clone, const N: usize>(item: T) -> Box<[T; N]> {
            vec![item; N].into_boxed_slice().try_into().unwrap_or_else(|_| unreachable!("it has N items"))
        }
        let (blocks, summaries) = (boxed([Row::default(); _]), boxed([R::default(); _]));
        let (count, has_own, rounding, opened, points, quadrupoles) = Default::default();
        Self { count, blocks, summaries, members: boxed([0; 2]), has_own, rounding, opened, points, quadrupoles }
    }
}

impl<S: Simd, R: Real> Walk<'_, S, R> {
    /// Adds to the `blocks` of the leaf at `index` the field of its own bodies, and of the leaves that are near.
    pub fn add_neighbours(
        &self,
        index: usize,
        blocks: &mut [Block<R>],
        Scratch { near, neighbours, .. }: &mut Scratch<R>,
    ) {
        let unit = self.aims[index].unit(&self.targets.fitted.cells[index]);
        // Far wider leaves hold their bodies to fewer digits, and are summed apart so that this is held only against
        // them.
        let (narrow, wide) = near.partition(|leaf| self.sources.fitted.cells[leaf as usize].radius() < WIDE * unit);
        let own = self.is_one_tree.then_some(index as u32);
        for (mut own, mut leaves) in [(own.as_slice(), narrow), (&[], wide)] {
            while !(own.is_empty() && leaves.is_empty()) {
                leaves = &leaves[self.take(index, std::mem::take(&mut own), leaves, neighbours)..];
                with_law!(self.softening_in(unit.recip()), law => match self.results.width {
                    1 => self.sum::<_, 1>(law, index, blocks, neighbours),
                    _ => self.sum::<_, 3>(law, index, blocks, neighbours),
                });
            }
        }
    }

    /// Fills `neighbours` from the target's `own` leaf, if that is given, and from as many `others` as fit. Returns how
    /// many did.
    #[inline(never)]
    fn take(&self, index: usize, own: &[u32], others: &[u32], neighbours: &mut Neighbours<R>) -> usize {
        let (simd, target, sources) = (self.simd, &self.targets.fitted.cells[index], self.sources.fitted);
        let scale = self.aims[index].unit(target).recip();
        neighbours.has_own = !own.is_empty();
        let (mut count, mut widest, mut taken) = (0, target.radius(), 0);
        vectorized!(simd, {
            for &leaf in own.iter().chain(others) {
                if let Some(&ahead) = others.get(taken + 2) {
                    let cell = &sources.cells[ahead as usize];
                    sources.rows[cell.row..][..rows_of(cell.count)]
                        .iter()
                        .step_by(64 / size_of::<Row<R>>())
                        .for_each(pages::prefetch);
                }
                let cell = &sources.cells[leaf as usize];
                let blocks = (cell.count as usize).div_ceil(LANES);
                if count + blocks > MOST_BLOCKS {
                    break;
                }
                let centre = vector::sub(cell.centre(), target.centre()).map(
                    #[inline(always)]
                    |length| R::of(length * scale),
                );
                let size = R::of(cell.radius() * scale);
                let (summary, rows) = sources.rows[cell.row..].split_at(SUMMARY_ROWS);
                let mut lanes = [summary[3].load(simd); SUMMARY_ROWS];
                for axis in 0..3 {
                    lanes[axis] = summary[axis].load(simd).mul_add(size, centre[axis]);
                }
                for row in 4..SUMMARY_ROWS {
                    lanes[row] = summary[row].load(simd) * (size * size);
                }
                for row in 0..SUMMARY_ROWS {
                    lanes[row].store_slice(&mut neighbours.summaries[row][count..][..LANES]);
                }
                for (number, rows) in rows.as_chunks::<BLOCK_ROWS>().0[..blocks].iter().enumerate() {
                    let [x, y, z, masses] = &mut neighbours.blocks[count % MOST_BLOCKS];
                    let (far, is_spare) =
                        (R::Lanes::<S>::splat(simd, R::of(FAR)), rows[3].load(simd).simd_eq(R::default()));
                    x.0 = is_spare.select(far, rows[0].load(simd).mul_add(size, centre[0])).to_array();
                    y.0 = rows[1].load(simd).mul_add(size, centre[1]).to_array();
                    z.0 = rows[2].load(simd).mul_add(size, centre[2]).to_array();
                    *masses = rows[3];
                    neighbours.members[count % MOST_BLOCKS] =
                        [cell.start + (number * LANES) as u32, cell.start + cell.count];
                    count += 1;
                }
                (widest, taken) = (if cell.radius() > widest { cell.radius() } else { widest }, taken + 1);
            }
        });
        (neighbours.count, neighbours.rounding) = (count, R::EPSILON * widest * scale);
        taken - own.len()
    }

    #[inline(never)]
    fn sum<L: Law, const ROWS: usize>(
        &self,
        law: L,
        index: usize,
        targets: &mut [Block<R>],
        neighbours: &mut Neighbours<R>,
    ) {
        let (simd, cell, aim) = (self.simd, &self.targets.fitted.cells[index], &self.aims[index]);
        let unit = aim.unit(cell);
        let allowed = self.rule.accuracy * aim.pull * unit * unit;
        let shares = self.rule.shares(self.operators.series.order, aim.uncancelled);
        // An angle leaves nothing to estimates.
        let for_points = R::of(if self.rule.opening.angle.is_some() { 0.0 } else { shares.point_to_body * allowed });
        let leeway = R::of((shares.quadrupole_to_body / shares.point_to_body).powi(2));
        let length = self.softening.map_or(0.0, |softening| softening.length / unit);
        let nearest = R::of((8.0 * neighbours.rounding / self.rule.accuracy).max(1e-4).powi(2));
        let in_step = R::of(self.rule.accuracy * aim.uncancelled);
        let steepest = R::of(if ROWS == 1 {
            0.25 * self.rule.accuracy / neighbours.rounding
        } else {
            0.25 * allowed / neighbours.rounding
        });
        vectorized!(simd, {
            for target in targets {
                self.prefetch_results(target);
                let own = if neighbours.has_own { target.own[0]..target.own[1] + 1 } else { 0..0 };
                self.choose::<L>(target, own.clone(), [for_points, leeway, nearest, in_step], length, neighbours);
                let Neighbours { blocks, summaries, opened, points, quadrupoles, .. } = &*neighbours;

                let (mut sum, mut met) =
                    (Sum::<S, R, ROWS>::new(simd, &target.positions), Row::<R>::default().load(simd));
                for block in &blocks[own.clone()] {
                    sum.add_own(law, block, &mut met);
                }
                for &block in if L::HAS_RADIUS { opened[0].as_slice() } else { &[] } {
                    sum.add_block(Newton, &blocks[block as usize % MOST_BLOCKS]);
                }
                for &block in opened[1].as_slice() {
                    sum.add_block(law, &blocks[block as usize % MOST_BLOCKS]);
                }
                // A sum that is not finite is not below the limit either.
                let size = sum.field.iter().fold(
                    sum.steepest,
                    #[inline(always)]
                    |size, row| row.mul_add(R::default(), size),
                );
                if !(size.simd_lt(steepest) & met.simd_le(R::of(1.0))).all_true() {
                    let exact = self.sum_exactly::<ROWS>(target, own, unit, neighbours);
                    for row in 0..ROWS {
                        sum.field[row] = exact[row].load(simd);
                    }
                }

                macro_rules! summary {
                    ($block:expr; $($row:literal)*) => { [$(summaries[$row][$block as usize % MOST_BLOCKS]),*] };
                }
                for &block in if L::HAS_RADIUS { points[0].as_slice() } else { &[] } {
                    sum.add_point(Newton, summary!(block; 0 1 2 3));
                }
                for &block in points[1].as_slice() {
                    sum.add_point(law, summary!(block; 0 1 2 3));
                }
                for &block in if L::HAS_RADIUS { quadrupoles[0].as_slice() } else { &[] } {
                    sum.add_quadrupole(Newton, summary!(block; 0 1 2 3 4), summary!(block; 6 7 8 9 10 11));
                }
                for &block in quadrupoles[1].as_slice() {
                    sum.add_quadrupole(law, summary!(block; 0 1 2 3 4), summary!(block; 6 7 8 9 10 11));
                }
                for row in 0..ROWS {
                    let field = &mut target.field[row + usize::from(ROWS == 3)];
                    field.0 = (field.load(simd) + sum.field[row]).to_array();
                }
            }
        });
    }

    /// Sorts the blocks that are not the `target`'s `own` into the lists.
    ///
    /// At a gap g a point's error is about Σ m r² / g⁴, which must be below `allowed`. A quadrupole's is less by the
    /// radius over g, and may be more than that by the root of `leeway`. Either needs a g² above `nearest`. Within
    /// a spline the errors of points have one sign, so r² / g² must also be below `in_step`.
    #[inline(always)]
    fn choose<L: Law>(
        &self,
        target: &Block<R>,
        own: Range<usize>,
        [allowed, leeway, nearest, in_step]: [R; 4],
        softening: f64,
        neighbours: &mut Neighbours<R>,
    ) {
        let (simd, Neighbours { count, summaries, opened, points, quadrupoles, .. }) = (self.simd, neighbours);
        let (core, reach) = (
            R::of(softening * softening * if L::HAS_RADIUS { SPLINE_CORE } else { 1.0 }),
            R::of((Kernel::SPLINE_RADIUS * softening).powi(2)),
        );
        let mut skipped = (1u64 << own.end) - (1 << own.start);
        opened.iter_mut().chain(&mut *points).chain(&mut *quadrupoles).for_each(List::clear);
        for first in (0..(*count).min(MOST_BLOCKS)).step_by(LANES) {
            let row = inlined!(|row: usize| R::Lanes::<S>::from_slice(simd, &summaries[row][first..][..LANES]));
            let squared = squared_gap::<S, R>([row(0), row(1), row(2)], target.bounds[0], target.bounds[1]);
            let smoothed = if L::NEWTONIAN { squared } else { squared + core };
            let excess = row(4) / (smoothed * smoothed * allowed);
            let converges = row(5).simd_lt(smoothed * R::of(f64::from(CONVERGENCE * CONVERGENCE)));
            let listed = ((1u64 << (*count - first).min(LANES)) - 1) & !std::mem::take(&mut skipped);
            let is_far = (converges & smoothed.simd_gt(nearest) & smoothed.simd_lt(R::of(1e36))).to_bitmask() & listed;
            let mut within = listed;
            let mut as_points = excess.simd_lt(R::of(1.0)).to_bitmask() & is_far;
            if L::HAS_RADIUS {
                within &= squared.simd_lt((row(5) * reach).sqrt().mul_add(R::of(2.0), row(5) + reach)).to_bitmask();
                as_points &= !within | row(5).simd_lt(smoothed * in_step).to_bitmask();
            }
            let as_quadrupoles =
                (excess * excess * row(5)).simd_lt(smoothed * leeway).to_bitmask() & is_far & !as_points;
            let as_bodies = listed & !as_points & !as_quadrupoles;
            if L::HAS_RADIUS {
                opened[0].push_run(simd, first, as_bodies & !within);
                points[0].push_run(simd, first, as_points & !within);
                quadrupoles[0].push_run(simd, first, as_quadrupoles & !within);
            }
            opened[1].push_run(simd, first, as_bodies & within);
            points[1].push_run(simd, first, as_points & within);
            quadrupoles[1].push_run(simd, first, as_quadrupoles & within);
        }
    }

    /// The field of the opened blocks from the bodies' own coordinates, for targets with a neighbour so close that
    /// those in a leaf have too few digits.
    #[cold]
    #[inline(never)]
    fn sum_exactly<const ROWS: usize>(
        &self,
        target: &Block<R>,
        own: Range<usize>,
        unit: f64,
        neighbours: &Neighbours<R>,
    ) -> [Row<R>; ROWS] {
        let (simd, sources) = (self.simd, self.sources);
        let indices: [u32; LANES] = std::array::from_fn(|lane| target.indices[lane.min(target.filled - 1)]);
        let at = [0, 1, 2].map(|axis| Row(indices.map(|index| self.targets.bodies.positions[index as usize][axis])));
        let listed = neighbours.opened.iter().flat_map(List::as_slice);
        let blocks = own.chain(listed.map(|&block| block as usize)).map(|block| neighbours.members[block]);
        let members: Vec<u32> = blocks
            .flat_map(|[start, end]| &sources.order[start as usize..end.min(start + LANES as u32) as usize])
            .copied()
            .collect();
        let mut field = [[0.0; LANES]; ROWS];
        vectorized!(
            simd,
            with_law!(self.softening, law => {
                let (mut sum, targets) = (Sum::<S, f64, ROWS>::new(simd, &at), Row(indices.map(f64::from)).load(simd));
                for index in members {
                    let (source, strength) = (sources.bodies.positions[index as usize], sources.bodies.strengths[index as usize]);
                    let factor = Sum::<S, f64, ROWS>::factor(law, sum.squared_distance(source));
                    let is_itself = targets.simd_eq(if self.is_one_tree { f64::from(index) } else { -1.0 });
                    sum.add(source, strength, is_itself.select(Row::<f64>::default().load(simd), factor));
                }
                for row in 0..ROWS {
                    field[row] = sum.field[row].to_array();
                }
            })
        );
        let scale = if ROWS == 1 { unit } else { unit * unit } / self.strength;
        field.map(|row| Row(row.map(|value| R::of(value * scale))))
    }
}
