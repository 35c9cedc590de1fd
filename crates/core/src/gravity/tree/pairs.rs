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
    /// The greatest m / r³, or 1 / r for a potential: what the rounding of a position is multiplied by.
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

    /// What a source of unit mass multiplies its separation by, or its potential.
    #[inline(always)]
    pub fn factor(law: impl Law, squared: R::Lanes<S>) -> R::Lanes<S> {
        let simd = squared.token();
        if ROWS == 1 { law.depth::<S, R>(simd, squared) } else { law.pull::<S, R>(simd, squared) }
    }

    #[inline(always)]
    pub fn add(&mut self, source: [R; 3], mass: R, per_mass: R::Lanes<S>) {
        let (apart, factor) = (self.apart(source), per_mass * mass);
        self.steepest = self.steepest.max(if ROWS == 1 { per_mass } else { factor });
        for row in 0..ROWS {
            self.field[row] =
                if ROWS == 1 { self.field[row] + factor } else { factor.mul_add(apart[row], self.field[row]) };
        }
    }

    #[inline(always)]
    pub fn add_point(&mut self, law: impl Law, [x, y, z, mass]: [R; 4]) {
        self.add([x, y, z], mass, Self::factor(law, self.squared_distance([x, y, z])));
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
            self.add(source, masses.0[lane], meets.select(zero, Self::factor(law, squared)));
        }
    }

    /// Adds a point with a quadrupole.
    ///
    /// With Q = 3 Σ m v v, T = Σ m v² and gⱼ the law's radial derivatives, the depth is m g₀ + T g₁ / 2 + d·Q d g₂ / 6.
    #[inline(always)]
    pub fn add_quadrupole(&mut self, law: impl Law, [x, y, z, mass, trace]: [R; 5], [xx, yy, zz, xy, xz, yz]: [R; 6]) {
        let (simd, apart @ [dx, dy, dz]) = (self.steepest.token(), self.apart([x, y, z]));
        let mut radial = [Row::default(); 4];
        let nearness = law.radial_derivatives::<S, R>(simd, self.squared_distance([x, y, z]), &mut radial);
        let (inverse, radial) = (nearness * nearness, inlined!(|j: usize, by| radial[j].load(simd) * R::of(by)));
        let turned = [
            dx.mul_add(xx, dy.mul_add(xy, dz * xz)),
            dx.mul_add(xy, dy.mul_add(yy, dz * yz)),
            dx.mul_add(xz, dy.mul_add(yz, dz * zz)),
        ];
        let along = dx.mul_add(turned[0], dy.mul_add(turned[1], dz * turned[2])) * inverse;
        // A pull is minus the separation times the depth with each derivative one higher, and a term along Q d.
        let (j, sign) = if ROWS == 1 { (0, 1.0) } else { (1, -1.0) };
        let shape = along.mul_add(radial(j + 2, sign / 6.0), radial(j + 1, sign / 2.0) * trace);
        let weight = shape.mul_add(inverse, radial(j, sign) * mass);
        if ROWS == 1 {
            self.field[0] = weight.mul_add(nearness, self.field[0]);
            return;
        }
        let cube = nearness * inverse;
        let (inward, across) = (weight * cube, cube * inverse * radial(2, -1.0 / 3.0));
        for row in 0..ROWS {
            self.field[row] = turned[row].mul_add(across, inward.mul_add(apart[row], self.field[row]));
        }
    }
}
