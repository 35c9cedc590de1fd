//! The series at work: from source cells to a target cell, from a cell to its children, and from either to bodies.

use fearless_simd::prelude::*;

use super::generator::Operator;
use super::leaf::Block;
use super::operators::Bench;
use super::walk::{Scratch, Walk};
use crate::gravity::law::{Law, with_law};
use crate::machine::simd::{LANES, Numbers, inlined, vectorized};
use crate::machine::{Real, pages};
use crate::vector;

/// The input at which the multipoles of a translation begin.
const MULTIPOLES: usize = 5;

impl<S: Simd, R: Real, V: Numbers<S, R>> Walk<'_, S, R, V> {
    fn multipoles_of(&self, index: u32) -> &[[R; 4]] {
        let fours = self.operators.multipoles.div_ceil(4);
        &self.sources.fitted.multipoles[index as usize * fours..][..fours]
    }

    /// Fills the inputs of a translation, but for its multipoles, for targets `apart` from sources of this `radius`.
    #[inline(always)]
    fn separate<T: Numbers<S, R>>(&self, law: impl Law, [x, y, z]: [T; 3], radius: T, registers: &mut [T]) {
        let (series, first) = (self.operators.series, MULTIPOLES + self.operators.multipoles);
        let radial = &mut registers[first..first + if series.harmonic { 0 } else { series.order + 1 }];
        let nearness = law.radial_derivatives(x.mul_add(x, y.mul_add(y, z * z)), radial);
        registers[..MULTIPOLES].copy_from_slice(&[
            x * nearness,
            y * nearness,
            z * nearness,
            nearness,
            radius * nearness,
        ]);
    }

    /// Adds the sources that were accepted for the cell at `index` to its `locals`.
    #[inline(never)]
    pub fn translate(&self, index: usize, locals: &mut [R], Scratch { to_cell, wide, .. }: &mut Scratch<S, R, V>) {
        let (simd, target, count) = (self.simd, &self.targets.fitted.cells[index], to_cell.len());
        let Some(&first) = to_cell.as_slice().first() else { return };
        let (scale, Bench { registers, sums }) = (self.aims[index].unit(target).recip(), wide);
        to_cell.extend(&[first; 4 * LANES][..2 * V::LEN]);
        vectorized!(simd, {
            let zero = V::splat(simd, R::default());
            sums.fill(zero);
            for place in (0..count).step_by(V::LEN) {
                let indices = &to_cell.as_slice()[place..][..2 * V::LEN];
                for &ahead in &indices[V::LEN..] {
                    self.multipoles_of(ahead).iter().step_by(3).for_each(pages::prefetch);
                }
                let mut multipoles = [self.multipoles_of(first); 2 * LANES];
                for lane in 0..V::LEN {
                    multipoles[lane] = self.multipoles_of(indices[lane]);
                }
                let inputs = registers[MULTIPOLES..].as_chunks_mut::<4>().0;
                for four in 0..multipoles[0].len() {
                    inputs[four] = V::transposed(simd, inlined!(|lane: usize| multipoles[lane][four]));
                }
                let cells = &self.sources.fitted.cells;
                let [x, y, z, radius] =
                    V::transposed(simd, inlined!(|lane: usize| cells[indices[lane] as usize].seen_from(target, scale)));
                with_law!(self.softening_in(scale), law => self.separate(law, [-x, -y, -z], radius, registers));
                // The lanes past the end repeat the first source, and must add nothing.
                let lanes = V::from_fn(simd, inlined!(|lane: usize| R::from(lane as u8)));
                registers[3] = lanes.simd_lt(R::of((count - place) as f64)).select(registers[3], zero);
                self.operators.run(simd, Operator::Translate, registers, sums);
            }
            for (local, sum) in locals.iter_mut().zip(&*sums) {
                *local += sum.folded().reduce_sum();
            }
        });
    }

    /// Gives both `children` of the cell at `index` its `locals`, about their own centres and in their own units.
    #[inline(never)]
    pub fn shift(
        &self,
        index: usize,
        children: [usize; 2],
        locals: &[R],
        shifted: &mut [Vec<R>; 2],
        scratch: &mut Scratch<S, R, V>,
    ) {
        let (cells, Bench { registers, sums }) = (&self.targets.fitted.cells, &mut scratch.narrow);
        vectorized!(self.simd, {
            let splat = inlined!(|number| R::Lanes::<S>::splat(self.simd, number));
            sums.fill(splat(R::default()));
            if self.rule.has_locals {
                let scale = self.aims[index].unit(&cells[index]).recip();
                registers[..4].fill(splat(R::default()));
                for (lane, child) in children.into_iter().enumerate() {
                    let [x, y, z] = vector::sub(cells[child].centre(), cells[index].centre());
                    let place = [x, y, z, self.aims[child].unit(&cells[child])];
                    registers.iter_mut().zip(place).for_each(|(input, length)| input[lane] = R::of(length * scale));
                }
                registers[4..].iter_mut().zip(locals).for_each(|(input, &local)| *input = splat(local));
                self.operators.run(self.simd, Operator::Shift, registers, sums);
            }
            for (lane, locals) in shifted.iter_mut().enumerate() {
                locals.clear();
                locals.extend(sums.iter().map(|sum| sum[lane]));
            }
        });
    }

    /// Adds to the `blocks` of the leaf at `index` its `locals`, and the sources that were accepted for its bodies.
    #[inline(never)]
    pub fn evaluate(
        &self,
        index: usize,
        locals: &[R],
        blocks: &mut [Block<S, R>],
        Scratch { to_bodies, narrow: Bench { registers, .. }, .. }: &mut Scratch<S, R, V>,
    ) {
        let (simd, target) = (self.simd, &self.targets.fitted.cells[index]);
        let scale = self.aims[index].unit(target).recip();
        vectorized!(simd, {
            let splat = inlined!(|number| R::Lanes::<S>::splat(simd, number));
            if self.rule.has_locals {
                registers[4..].iter_mut().zip(locals).for_each(|(input, &local)| *input = splat(local));
                for block in blocks.iter_mut() {
                    (0..3).for_each(|axis| registers[axis] = block.positions[axis].load(simd));
                    self.operators.run(simd, Operator::Evaluate, registers, &mut block.field);
                }
            }
            for &index in to_bodies.as_slice() {
                let multipoles = self.multipoles_of(index).as_flattened();
                registers[MULTIPOLES..]
                    .iter_mut()
                    .zip(multipoles)
                    .for_each(|(input, &multipole)| *input = splat(multipole));
                let source = &self.sources.fitted.cells[index as usize];
                let centre = vector::sub(source.centre(), target.centre()).map(|length| R::of(length * scale));
                let radius = splat(R::of(source.radius() * scale));
                for block in blocks.iter_mut() {
                    let [x, y, z] = &block.positions;
                    let apart = [x.load(simd) - centre[0], y.load(simd) - centre[1], z.load(simd) - centre[2]];
                    with_law!(self.softening_in(scale), law => self.separate(law, apart, radius, registers));
                    self.operators.run(simd, Operator::Reach, registers, &mut block.field);
                }
            }
        });
    }
}
