//! The series at work: from source cells to a target cell, from a cell to its children, and from either to bodies.

use fearless_simd::prelude::*;

use super::generator::Operator;
use super::leaf::Block;
use super::walk::{Scratch, Walk};
use crate::gravity::law::{Law, with_law};
use crate::machine::simd::{LANES, Row, vectorized};
use crate::machine::{Real, pages};
use crate::vector;

/// The input at which the multipoles of a translation begin.
const MULTIPOLES: usize = 5;

impl<S: Simd, R: Real> Walk<'_, S, R> {
    fn multipoles_of(&self, index: u32) -> &[[R; 4]] {
        let fours = self.operators.multipoles.div_ceil(4);
        &self.sources.fitted.multipoles[index as usize * fours..][..fours]
    }

    /// Fills the inputs of a translation, but for its multipoles, for targets `apart` from sources of this `radius`.
    #[inline(always)]
    fn separate(&self, law: impl Law, apart: [R::Lanes<S>; 3], radius: R::Lanes<S>, registers: &mut [Row<R>]) {
        let squared = apart[0].mul_add(apart[0], apart[1].mul_add(apart[1], apart[2] * apart[2]));
        let (series, first) = (self.operators.series, MULTIPOLES + self.operators.multipoles);
        let radial = &mut registers[first..first + if series.harmonic { 0 } else { series.order + 1 }];
        let nearness = law.radial_derivatives::<S, R>(self.simd, squared, radial);
        let inputs = [apart[0] * nearness, apart[1] * nearness, apart[2] * nearness, nearness, radius * nearness];
        for place in 0..MULTIPOLES {
            registers[place].0 = inputs[place].to_array();
        }
    }

    /// Adds the sources that were accepted for the cell at `index` to its `locals`.
    #[inline(never)]
    pub fn translate(&self, index: usize, locals: &mut [R], Scratch { to_cell, registers, sums, .. }: &mut Scratch<R>) {
        let (simd, target, count) = (self.simd, &self.targets.fitted.cells[index], to_cell.as_slice().len());
        let Some(&first) = to_cell.as_slice().first() else { return };
        let scale = self.aims[index].unit(target).recip();
        to_cell.extend(&[first; 2 * LANES]);
        vectorized!(simd, {
            sums.fill(Row::default());
            for place in (0..count).step_by(LANES) {
                let indices = to_cell.eight(place);
                for ahead in to_cell.eight(place + LANES) {
                    self.multipoles_of(ahead).iter().step_by(3).for_each(pages::prefetch);
                }
                let mut multipoles = [self.multipoles_of(first); LANES];
                for lane in 0..LANES {
                    multipoles[lane] = self.multipoles_of(indices[lane]);
                }
                let inputs = registers[MULTIPOLES..].as_chunks_mut::<4>().0;
                for four in 0..multipoles[0].len() {
                    let lanes = R::transpose(
                        simd,
                        multipoles.map(
                            #[inline(always)]
                            |own| &own[four],
                        ),
                    );
                    for row in 0..4 {
                        inputs[four][row].0 = lanes[row].to_array();
                    }
                }
                let [x, y, z, radius] = self.spheres::<R>(self.source_cells(indices), target, scale);
                with_law!(self.softening_in(scale), law => self.separate(law, [-x, -y, -z], radius, registers));
                // The lanes past the end repeat the first source, and must add nothing.
                let is_listed =
                    R::Lanes::<S>::load_array(simd, Row::<R>::numbers()).simd_lt(R::of((count - place) as f64));
                registers[3].0 =
                    is_listed.select(registers[3].load(simd), R::Lanes::<S>::splat(simd, R::default())).to_array();
                self.operators.run(simd, Operator::Translate, registers, sums);
            }
            for (local, sum) in locals.iter_mut().zip(&*sums) {
                *local += sum.load(simd).reduce_sum();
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
        scratch: &mut Scratch<R>,
    ) {
        let (cells, Scratch { registers, sums, .. }) = (&self.targets.fitted.cells, scratch);
        vectorized!(self.simd, {
            sums.fill(Row::default());
            if self.rule.has_locals {
                let scale = self.aims[index].unit(&cells[index]).recip();
                registers[..4].fill(Row::default());
                for (lane, child) in children.into_iter().enumerate() {
                    let [x, y, z] = vector::sub(cells[child].centre(), cells[index].centre());
                    let place = [x, y, z, self.aims[child].unit(&cells[child])];
                    registers.iter_mut().zip(place).for_each(|(input, length)| input.0[lane] = R::of(length * scale));
                }
                registers[4..].iter_mut().zip(locals).for_each(|(input, &local)| *input = Row::splat(local));
                self.operators.run(self.simd, Operator::Shift, registers, sums);
            }
            for (lane, locals) in shifted.iter_mut().enumerate() {
                locals.clear();
                locals.extend(sums.iter().map(|sum| sum.0[lane]));
            }
        });
    }

    /// Adds to the `blocks` of the leaf at `index` its `locals`, and the sources that were accepted for its bodies.
    #[inline(never)]
    pub fn evaluate(
        &self,
        index: usize,
        locals: &[R],
        blocks: &mut [Block<R>],
        Scratch { to_bodies, registers, .. }: &mut Scratch<R>,
    ) {
        let (simd, target) = (self.simd, &self.targets.fitted.cells[index]);
        let scale = self.aims[index].unit(target).recip();
        vectorized!(simd, {
            if self.rule.has_locals {
                registers[4..].iter_mut().zip(locals).for_each(|(input, &local)| *input = Row::splat(local));
                for block in blocks.iter_mut() {
                    registers[..3].copy_from_slice(&block.positions);
                    self.operators.run(simd, Operator::Evaluate, registers, &mut block.field);
                }
            }
            for &index in to_bodies.as_slice() {
                let multipoles = self.multipoles_of(index).as_flattened();
                registers[MULTIPOLES..]
                    .iter_mut()
                    .zip(multipoles)
                    .for_each(|(input, &multipole)| *input = Row::splat(multipole));
                let source = &self.sources.fitted.cells[index as usize];
                let centre = vector::sub(source.centre(), target.centre()).map(|length| R::of(length * scale));
                let radius = R::Lanes::<S>::splat(simd, R::of(source.radius() * scale));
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
