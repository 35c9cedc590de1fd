//! A leaf of targets: its wanted bodies in blocks, the parts of their field, and the results.

use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::prelude::*;

use super::aims::DOUBTFUL;
use super::cells::{BLOCK_ROWS, SUMMARY_ROWS};
use super::lists::List;
use super::walk::{Results, Scratch, Walk};
use crate::gravity::Softening;
use crate::machine::simd::{LANES, Numbers, Row, vectorized};
use crate::machine::{Real, pages};

/// Up to eight targets, in their leaf's units. Spare lanes repeat one of them.
#[derive(Clone, Copy)]
pub(super) struct Block<S: Simd, R: Real> {
    pub positions: [Row<R>; 3],
    /// The depth of the potential, and its gradient, which is the acceleration.
    pub field: [R::Lanes<S>; 4],
    /// The middle and the half-widths of their box.
    pub bounds: [[R; 3]; 2],
    pub indices: [u32; LANES],
    pub filled: usize,
    /// The first and the last of their leaf's blocks that they came from.
    pub own: [usize; 2],
}

impl<S: Simd, R: Real, V: Numbers<S, R>> Walk<'_, S, R, V> {
    /// The softening in units of 1 / `scale`.
    #[inline(always)]
    pub fn softening_in(&self, scale: f64) -> Option<Softening> {
        self.softening.map(|softening| Softening { length: softening.length * scale, ..softening })
    }

    /// Finishes the leaf at `index`, whose `locals` hold all but the sources in the queue, and its own bodies.
    #[inline(never)]
    pub fn leaf(&self, index: usize, locals: &mut [R], scratch: &mut Scratch<S, R, V>) {
        let (positions, bounds, indices, filled, own) = Default::default();
        let field = [Row::<R>::default().load(self.simd); 4];
        let mut blocks = [Block { positions, field, bounds, indices, filled, own }; LANES];
        let (count, bounds) = vectorized!(self.simd, self.gather(index, &mut blocks));
        let blocks = &mut blocks[..count];
        self.sort::<true>(index, bounds, &mut List::default(), scratch);
        self.translate(index, locals, scratch);
        self.evaluate(index, locals, blocks, scratch);
        self.add_neighbours(index, blocks, scratch);
        vectorized!(self.simd, self.deliver(index, blocks));
    }

    /// Fills `blocks` with the wanted bodies of a leaf. Returns how many it filled, and the bounds of them all.
    #[inline(always)]
    fn gather(&self, index: usize, blocks: &mut [Block<S, R>; LANES]) -> (usize, [[f32; 3]; 2]) {
        let (simd, cell) = (self.simd, &self.targets.fitted.cells[index]);
        let members = &self.targets.order[cell.start as usize..][..cell.count as usize];
        let rows = self.targets.fitted.rows[cell.row + SUMMARY_ROWS..].as_chunks::<BLOCK_ROWS>().0;
        let mut count = 0;
        if let Some(chosen) = self.chosen {
            for (place, &member) in members.iter().enumerate().filter(|&(_, &member)| chosen[member as usize]) {
                let (block, lane, own) = (&mut blocks[count / LANES % LANES], count % LANES, &rows[place / LANES]);
                for axis in 0..3 {
                    block.positions[axis].0[lane..].fill(own[axis].0[place % LANES]);
                }
                block.own = [if lane == 0 { place / LANES } else { block.own[0] }, place / LANES];
                (block.indices[lane], block.filled, count) = (member, lane + 1, count + 1);
            }
        } else {
            for ((block, own), members) in blocks.iter_mut().zip(rows).zip(members.chunks(LANES)) {
                block.positions.copy_from_slice(&own[..3]);
                block.indices.iter_mut().zip(members).for_each(|(index, &member)| *index = member);
                (block.filled, block.own, count) = (members.len(), [count / LANES; 2], count + members.len());
            }
        }

        // A body must come to the same bits as a target and as a source.
        let (count, scale) = (count.div_ceil(LANES), R::of(cell.radius() * self.aims[index].unit(cell).recip()));
        let mut bounds = [[0.0; 3]; 2];
        for axis in 0..3 {
            let (mut first, mut last) = (f32::INFINITY, f32::NEG_INFINITY);
            for block in &mut blocks[..count] {
                let lanes = block.positions[axis].load(simd) * scale;
                let (least, greatest) = (lanes.reduce_min(), lanes.reduce_max());
                block.positions[axis].0 = lanes.to_array();
                (block.bounds[0][axis], block.bounds[1][axis]) =
                    ((greatest + least) * R::of(0.5), (greatest - least) * R::of(0.5));
                (first, last) = (first.min(least.into() as f32), last.max(greatest.into() as f32));
            }
            (bounds[0][axis], bounds[1][axis]) = (0.5 * (last + first), 0.5 * (last - first));
        }
        (count, bounds)
    }

    /// The results of a `block` lie anywhere in memory, and would each be waited for.
    #[inline(always)]
    pub fn prefetch_results(&self, block: &Block<S, R>) {
        let Results { numbers, width, .. } = self.results;
        for index in block.indices {
            [0, width - 1]
                .into_iter()
                .filter_map(|place| numbers.get(width * index as usize + place))
                .for_each(pages::prefetch);
        }
    }

    /// Puts the field of `blocks` among the results, and notes any doubt.
    #[inline(always)]
    fn deliver(&self, index: usize, blocks: &[Block<S, R>]) {
        let (aim, Results { numbers, width, is_begun, doubtful }) = (&self.aims[index], self.results);
        let unit = aim.unit(&self.targets.fitted.cells[index]);
        let (first_row, scale) = if width == 1 { (0, -self.strength / unit) } else { (1, self.strength / unit / unit) };
        let per_assumed = (self.strength * aim.pull).recip();
        let (mut weakest, mut doubts) = (f64::INFINITY, 0);
        for block in blocks {
            for lane in 0..block.filled.min(LANES) {
                let mut squared = 0.0;
                for (number, row) in
                    numbers[width * block.indices[lane] as usize..][..width].iter().zip(&block.field[first_row..])
                {
                    let before = if is_begun { f64::from_bits(number.load(Relaxed)) } else { 0.0 };
                    let total = row[lane].into() * scale + before;
                    number.store(total.to_bits(), Relaxed);
                    squared += (total * per_assumed) * (total * per_assumed);
                }
                // A pull of exactly zero is that of a perfect symmetry, which no more work would better.
                if squared < DOUBTFUL * DOUBTFUL && squared > 0.0 {
                    (weakest, doubts) = (weakest.min(squared), doubts + 1);
                }
            }
        }
        if let Some(doubtful) = doubtful.filter(|_| doubts > 0) {
            aim.doubt(weakest.sqrt() * aim.pull);
            doubtful.fetch_add(doubts, Relaxed);
        }
    }
}
