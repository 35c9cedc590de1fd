//! The innermost loops: sources one at a time, on eight targets in the lanes.

use fearless_simd::prelude::*;

use super::cells::BLOCK_ROWS;
use crate::gravity::law::Law;
use crate::machine::Real;
use crate::machine::simd::{LANES, Row, inlined};

/// The field at eight targets, as it is summed. `ROWS` is 3 for accelerations and 1 for potentials.
pub(super) struct Sum<S: Simd, R: Real, const ROWS: usize> {
    at: [R::Lanes<S>; 3],
    pub field: [R::Lanes<S>; ROWS],
    /// The greatest m / r³, or m / r for a potential: what the rounding of a position is multiplied by.
    pub steepest: R::Lanes<S>,
}

impl<S: Simd, R: Real, const ROWS: usize> Sum<S, R, ROWS> {
    #[inline(always)]
    pub fn new(simd: S, at: &[Row<R>; 3]) -> Self {
        let zero = R::Lanes::<S>::splat(simd, R::default());
        Self { at: [at[0].load(simd), at[1].load(simd), at[2].load(simd)], field: [zero; ROWS], steepest: zero }
    }

    #[inline(always)]
    fn apart(&self, source: [R; 3]) -> [R::Lanes<S>; 3] {
        let splat = inlined!(|value| R::Lanes::<S>::splat(self.steepest.token(), value));
        [splat(source[0]) - self.at[0], splat(source[1]) - self.at[1], splat(source[2]) - self.at[2]]
    }

    #[inline(always)]
    pub fn squared_distance(&self, source: [R; 3]) -> R::Lanes<S> {
        let [x, y, z] = self.apart(source);
        z.mul_add(z, y.mul_add(y, x * x))
    }

    /// What a source of this `mass` multiplies its separation by, or its potential.
    #[inline(always)]
    pub fn factor(law: impl Law, squared: R::Lanes<S>, mass: R) -> R::Lanes<S> {
        let simd = squared.token();
        (if ROWS == 1 { law.depth::<S, R>(simd, squared) } else { law.pull::<S, R>(simd, squared) }) * mass
    }

    #[inline(always)]
    pub fn add(&mut self, source: [R; 3], factor: R::Lanes<S>) {
        let apart = self.apart(source);
        self.steepest = self.steepest.max(factor);
        for row in 0..ROWS {
            self.field[row] =
                if ROWS == 1 { self.field[row] + factor } else { factor.mul_add(apart[row], self.field[row]) };
        }
    }

    #[inline(always)]
    pub fn add_point(&mut self, law: impl Law, [x, y, z, mass]: [R; 4]) {
        self.add([x, y, z], Self::factor(law, self.squared_distance([x, y, z]), mass));
    }

    #[inline(always)]
    pub fn add_block(&mut self, law: impl Law, [x, y, z, masses]: &[Row<R>; BLOCK_ROWS]) {
        for lane in 0..LANES {
            self.add_point(law, [x.0[lane], y.0[lane], z.0[lane], masses.0[lane]]);
        }
    }

    /// Adds a block that may hold the targets themselves, and so leaves out a source that lies exactly on a target. It
    /// counts those in `met`.
    #[inline(always)]
    pub fn add_own(&mut self, law: impl Law, [x, y, z, masses]: &[Row<R>; BLOCK_ROWS], met: &mut R::Lanes<S>) {
        let splat = inlined!(|value| R::Lanes::<S>::splat(self.steepest.token(), R::of(value)));
        let (zero, one) = (splat(0.0), splat(1.0));
        for lane in 0..LANES {
            let source = [x.0[lane], y.0[lane], z.0[lane]];
            let squared = self.squared_distance(source);
            let meets = squared.simd_eq(zero);
            *met += meets.select(one, zero);
            self.add(source, meets.select(zero, Self::factor(law, squared, masses.0[lane])));
        }
    }

    /// Adds a point with a quadrupole, under Plummer's law with the square of its length as the `core`, which may be 0.
    ///
    /// With Q = 3 Σ m v v, T = Σ m v² and R² = d² + core, the depth is (m + (d·Q d / R² − T) / 2 R²) / R.
    #[inline(always)]
    pub fn add_quadrupole(&mut self, core: R, [x, y, z, mass, trace]: [R; 5], [xx, yy, zz, xy, xz, yz]: [R; 6]) {
        let apart @ [dx, dy, dz] = self.apart([x, y, z]);
        let squared = dz.mul_add(dz, dy.mul_add(dy, dx.mul_add(dx, core)));
        let (distance, inverse) = (squared.sqrt(), squared.recip());
        let turned = [
            dx.mul_add(xx, dy.mul_add(xy, dz * xz)),
            dx.mul_add(xy, dy.mul_add(yy, dz * yz)),
            dx.mul_add(xz, dy.mul_add(yz, dz * zz)),
        ];
        let along = dx.mul_add(turned[0], dy.mul_add(turned[1], dz * turned[2])) * inverse;
        if ROWS == 1 {
            let weight = ((along - trace) * R::of(0.5)).mul_add(inverse, mass);
            self.field[0] = weight.mul_add(distance * inverse, self.field[0]);
            return;
        }
        let inverse_cube = distance * inverse * inverse;
        let radial = along.mul_add(R::of(2.5), trace * R::of(-1.5)).mul_add(inverse, mass) * inverse_cube;
        for row in 0..ROWS {
            self.field[row] =
                turned[row].mul_add(-(inverse_cube * inverse), radial.mul_add(apart[row], self.field[row]));
        }
    }
}
