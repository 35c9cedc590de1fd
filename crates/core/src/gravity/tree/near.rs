//! The field of the leaves that are too near for a series, where most of the time goes.
//!
//! Eight targets fill the lanes. For each such block, each block of eight sources is taken as a point, as a point with
//! a quadrupole, or opened.
//! That is eight times finer than a choice by leaves, at a small part of the cost of a tree with such small leaves.

use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};

use super::cells::{BLOCK_ROWS, SUMMARY_ROWS};
use super::leaf::Block;
use super::lists::{MOST_PICKS, Picks};
use super::pairs::Sum;
use super::walk::{CONVERGENCE, Scratch, Walk, squared_gap};
use crate::gravity::Kernel;
use crate::gravity::law::{Law, Newton, with_law};
use crate::machine::simd::{LANES, Numbers, Row, inlined, vectorized};
use crate::machine::{Real, pages};
use crate::vector;

/// Blocks are taken up to so many at a time, which fit the cache.
const MOST_BLOCKS: usize = MOST_PICKS - 2 * LANES;

/// The place of a block that is far away and has no mass, to fill the last vector of a list.
const NOTHING: u16 = MOST_PICKS as u16 - 1;

/// A leaf is far wider than a target if its radius is so many of the target's units.
const WIDE: f64 = 16.0;

/// The spline varies faster than Plummer's law, as if the square of its length were this share.
const SPLINE_CORE: f64 = 0.4;

/// A leaf of sources, in the units of a leaf of targets.
#[derive(Clone, Copy, Default)]
struct Neighbour<R> {
    /// Its centre and its radius.
    sphere: [R; 4],
    /// Where the rows of its blocks begin.
    row: usize,
    /// The place of its first block.
    first: usize,
    /// Where its bodies begin and end in their tree's order.
    members: [u32; 2],
}

/// Some blocks of sources, in the units of a leaf of targets.
pub(super) struct Neighbours<R> {
    count: usize,
    leaves: Vec<Neighbour<R>>,
    /// The leaf of each block.
    owners: [u16; MOST_PICKS],
    /// A column for each row of a leaf's summary. The padding keeps them from one another's lines of the cache.
    summaries: [[R; MOST_PICKS + 2 * LANES]; SUMMARY_ROWS],
    /// Whether the first are those of the targets' own leaf.
    has_own: bool,
    /// The most that rounding has moved any body.
    rounding: f64,
    /// The blocks to open, to take as points, and to take as points with a quadrupole: each beyond the reach of a
    /// spline, and under the law itself.
    opened: [Picks; 2],
    points: [Picks; 2],
    quadrupoles: [Picks; 2],
}

impl<R: Real> Neighbours<R> {
    #[inline(never)]
    pub fn new() -> Box<Self> {
        let (count, leaves, has_own, rounding, opened, points, quadrupoles) = Default::default();
        let (owners, mut summaries) = ([0; _], [[R::default(); _]; _]);
        summaries[0][usize::from(NOTHING)] = R::of(1e9);
        Box::new(Self { count, leaves, owners, summaries, has_own, rounding, opened, points, quadrupoles })
    }

    /// The leaf of the block at `place`, and which of its blocks that is.
    #[inline(always)]
    fn find(&self, place: usize) -> (&Neighbour<R>, usize) {
        let leaf = &self.leaves[usize::from(self.owners[place % MOST_PICKS])];
        (leaf, place - leaf.first)
    }
}

impl<S: Simd, R: Real, V: Numbers<S, R>> Walk<'_, S, R, V> {
    /// Adds to the `blocks` of the leaf at `index` the field of its own bodies, and of the leaves that are near.
    pub fn add_neighbours(
        &self,
        index: usize,
        blocks: &mut [Block<S, R>],
        Scratch { near, neighbours, .. }: &mut Scratch<S, R, V>,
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
        neighbours.leaves.clear();
        let (mut count, mut widest) = (0, target.radius());
        vectorized!(simd, {
            for &leaf in own.iter().chain(others) {
                if let Some(&ahead) = others.get(neighbours.leaves.len() + 3) {
                    let summary = &sources.rows[sources.cells[ahead as usize].row..][..SUMMARY_ROWS];
                    summary.iter().step_by(64 / size_of::<Row<R>>()).for_each(pages::prefetch);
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
                let summary = &sources.rows[cell.row..][..SUMMARY_ROWS];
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
                neighbours.owners[count..][..LANES].fill(neighbours.leaves.len() as u16);
                neighbours.leaves.push(Neighbour {
                    sphere: [centre[0], centre[1], centre[2], size],
                    row: cell.row + SUMMARY_ROWS,
                    first: count,
                    members: [cell.start, cell.start + cell.count],
                });
                (widest, count) = (if cell.radius() > widest { cell.radius() } else { widest }, count + blocks);
            }
        });
        (neighbours.count, neighbours.rounding) = (count, R::EPSILON * widest * scale);
        neighbours.leaves.len() - own.len()
    }

    #[inline(never)]
    fn sum<L: Law, const ROWS: usize>(
        &self,
        law: L,
        index: usize,
        targets: &mut [Block<S, R>],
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
                let Neighbours { summaries, opened, points, quadrupoles, .. } = &*neighbours;
                let find = inlined!(|place: usize| {
                    let (leaf, number) = neighbours.find(place);
                    let rows = self.sources.fitted.rows[leaf.row + number * BLOCK_ROWS..].first_chunk();
                    (rows.expect("a block has its rows"), leaf.sphere)
                });

                let (mut sum, mut met) =
                    (Sum::<S, R, V, ROWS>::new(simd, &target.positions), V::splat(simd, R::default()));
                for place in own.clone() {
                    let (block, [.., size]) = find(place);
                    sum.add_own(law.for_near_pairs(), block, size, &mut met);
                }
                for &place in if L::HAS_RADIUS { opened[0].as_slice() } else { &[] } {
                    let (block, sphere) = find(place.into());
                    sum.add_block(Newton, block, sphere);
                }
                for &place in opened[1].as_slice() {
                    let (block, sphere) = find(place.into());
                    sum.add_block(law.for_near_pairs(), block, sphere);
                }
                // A sum that is not finite is not below the limit either.
                let size =
                    sum.field.iter().fold(sum.steepest, inlined!(|size, row: &V| row.mul_add(R::default(), size)));
                let mut exact = [Row::default(); ROWS];
                if !(size.simd_lt(steepest).all_true() && met.folded().simd_le(R::of(1.0)).all_true()) {
                    exact = self.sum_exactly::<ROWS>(target, own, unit, neighbours);
                    sum.field = [V::splat(simd, R::default()); ROWS];
                }

                macro_rules! summary {
                    ($places:expr; $($row:literal)*) => {
                        [$(V::spread(simd, inlined!(|part| summaries[$row][$places[part] as usize % MOST_PICKS]))),*]
                    };
                }
                for places in points[0].in_groups(V::PARTS).filter(|_| L::HAS_RADIUS) {
                    sum.add_point(Newton, summary!(places; 0 1 2 3));
                }
                for places in points[1].in_groups(V::PARTS) {
                    sum.add_point(law, summary!(places; 0 1 2 3));
                }
                for places in quadrupoles[0].in_groups(V::PARTS).filter(|_| L::HAS_RADIUS) {
                    sum.add_quadrupole(Newton, summary!(places; 0 1 2 3 4), summary!(places; 6 7 8 9 10 11));
                }
                for places in quadrupoles[1].in_groups(V::PARTS) {
                    sum.add_quadrupole(law, summary!(places; 0 1 2 3 4), summary!(places; 6 7 8 9 10 11));
                }
                for row in 0..ROWS {
                    target.field[row + usize::from(ROWS == 3)] += exact[row].load(simd) + sum.field[row].folded();
                }
            }
        });
    }

    /// Sorts the blocks that are not the `target`'s `own` into the lists.
    ///
    /// At a gap g a point's error is about Σ m r² / g⁴, which must be below `allowed`. A quadrupole's is less by the
    /// radius over g, and may be more than that by the root of `leeway`. Either needs a g² above `nearest`. Within
    /// a softening the errors of points have one sign, so r² / g² must also be below `in_step`.
    #[inline(always)]
    fn choose<L: Law>(
        &self,
        target: &Block<S, R>,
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
        let ([opened_beyond, opened], [points_beyond, points]) = (opened.each_mut(), points.each_mut());
        let [quadrupoles_beyond, quadrupoles] = quadrupoles.each_mut();
        let mut beyond = [opened_beyond.refill(), points_beyond.refill(), quadrupoles_beyond.refill()];
        let mut under_law = [opened.refill(), points.refill(), quadrupoles.refill()];
        for first in (0..(*count).min(MOST_BLOCKS)).step_by(V::LEN) {
            let row = inlined!(|row: usize| V::from_slice(simd, &summaries[row][first..][..V::LEN]));
            let squared = squared_gap([row(0), row(1), row(2)], target.bounds[0], target.bounds[1]);
            let smoothed = if L::NEWTONIAN { squared } else { squared + core };
            let excess = row(4) / (smoothed * smoothed * allowed);
            let converges = row(5).simd_lt(smoothed * R::of(f64::from(CONVERGENCE * CONVERGENCE)));
            let listed = ((1u64 << (*count - first).min(V::LEN)) - 1) & !std::mem::take(&mut skipped);
            let is_far = (converges & smoothed.simd_gt(nearest) & smoothed.simd_lt(R::of(1e36))).to_bitmask() & listed;
            let mut within = listed;
            let mut as_points = excess.simd_lt(R::of(1.0)).to_bitmask() & is_far;
            if !L::NEWTONIAN {
                let near = squared.simd_lt((row(5) * reach).sqrt().mul_add(R::of(2.0), row(5) + reach)).to_bitmask();
                as_points &= !near | row(5).simd_lt(smoothed * in_step).to_bitmask();
                within &= if L::HAS_RADIUS { near } else { listed };
            }
            let as_quadrupoles =
                (excess * excess * row(5)).simd_lt(smoothed * leeway).to_bitmask() & is_far & !as_points;
            let as_bodies = listed & !as_points & !as_quadrupoles;
            for (kind, picked) in [as_bodies, as_points, as_quadrupoles].into_iter().enumerate() {
                for part in 0..V::PARTS {
                    let (first, shift) = (first + part * LANES, part * LANES);
                    if L::HAS_RADIUS {
                        beyond[kind].push(simd, first, ((picked & !within) >> shift) as u8);
                    }
                    under_law[kind].push(simd, first, ((picked & within) >> shift) as u8);
                }
            }
        }
        for kind in 0..3 {
            beyond[kind].close(NOTHING);
            under_law[kind].close(NOTHING);
        }
    }

    /// The field of the opened blocks from the bodies' own coordinates, for targets with a neighbour so close that
    /// those in a leaf have too few digits.
    #[cold]
    #[inline(never)]
    fn sum_exactly<const ROWS: usize>(
        &self,
        target: &Block<S, R>,
        own: Range<usize>,
        unit: f64,
        neighbours: &Neighbours<R>,
    ) -> [Row<R>; ROWS] {
        let (simd, sources) = (self.simd, self.sources);
        let indices: [u32; LANES] = std::array::from_fn(|lane| target.indices[lane.min(target.filled - 1)]);
        let at = [0, 1, 2].map(|axis| Row(indices.map(|index| self.targets.bodies.positions[index as usize][axis])));
        let listed = neighbours.opened.iter().flat_map(Picks::as_slice);
        let blocks = own.chain(listed.map(|&place| place.into())).map(|place| {
            let (Neighbour { members: [start, end], .. }, number) = neighbours.find(place);
            [start + (number * LANES) as u32, *end]
        });
        let members: Vec<u32> = blocks
            .flat_map(|[start, end]| &sources.order[start as usize..end.min(start + LANES as u32) as usize])
            .copied()
            .collect();
        let mut field = [[0.0; LANES]; ROWS];
        vectorized!(
            simd,
            with_law!(self.softening, law => {
                let mut sum = Sum::<S, f64, f64x8<S>, ROWS>::new(simd, &at);
                let targets = Row(indices.map(f64::from)).load(simd);
                for index in members {
                    let source = sources.bodies.positions[index as usize];
                    let strength = sources.bodies.strengths[index as usize];
                    let splat = inlined!(|number| f64x8::splat(simd, number));
                    let apart = sum.apart([splat(source[0]), splat(source[1]), splat(source[2])]);
                    let factor = Sum::<S, f64, f64x8<S>, ROWS>::factor(law, apart);
                    let is_itself = targets.simd_eq(if self.is_one_tree { f64::from(index) } else { -1.0 });
                    sum.add(apart, splat(strength), is_itself.select(splat(0.0), factor));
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
