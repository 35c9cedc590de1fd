//! The innermost loops: eight targets in the lanes, and one source for each part of a vector.

use std::marker::PhantomData;

use fearless_simd::prelude::*;

use super::cells::BLOCK_ROWS;
use crate::gravity::law::Law;
use crate::machine::Real;
use crate::machine::simd::{LANES, Numbers, Row, inlined};

/// The field at eight targets, as it is summed. `ROWS` is 3 for accelerations and 1 for potentials.
pub(super) struct Sum<S, R, V, const ROWS: usize> {
    simd: S,
    real: PhantomData<R>,
    at: [V; 3],
    pub field: [V; ROWS],
    /// The greatest m / r³, or 1 / r for a potential: what the rounding of a position is multiplied by.
    pub steepest: V,
}

#[inline(always)]
fn square<S: Simd, V: SimdFloat<S>>([x, y, z]: [V; 3]) -> V {
    z.mul_add(z, y.mul_add(y, x * x))
}

/// The bodies that a vector takes from a `block` in one `turn`.
#[inline(always)]
fn members<S: Simd, R: Real, V: Numbers<S, R>>(simd: S, block: &[Row<R>; BLOCK_ROWS], turn: usize) -> [V; BLOCK_ROWS] {
    let row = inlined!(|row: usize| V::spread(simd, inlined!(|part| block[row].0[turn + part * LANES / V::PARTS])));
    [row(0), row(1), row(2), row(3)]
}

impl<S: Simd, R: Real, V: Numbers<S, R>, const ROWS: usize> Sum<S, R, V, ROWS> {
    #[inline(always)]
    pub fn new(simd: S, at: &[Row<R>; 3]) -> Self {
        let (zero, row) =
            (V::splat(simd, R::default()), inlined!(|axis: usize| V::of_parts(inlined!(|_| at[axis].load(simd)))));
        Self { simd, real: PhantomData, at: [row(0), row(1), row(2)], field: [zero; ROWS], steepest: zero }
    }

    #[inline(always)]
    pub fn apart(&self, [x, y, z]: [V; 3]) -> [V; 3] {
        [x - self.at[0], y - self.at[1], z - self.at[2]]
    }

    /// What a source of unit mass multiplies its separation by, or its potential.
    #[inline(always)]
    pub fn factor(law: impl Law, apart: [V; 3]) -> V {
        if ROWS == 1 { law.depth(square(apart)) } else { law.pull(square(apart)) }
    }

    #[inline(always)]
    pub fn add(&mut self, apart: [V; 3], mass: V, per_mass: V) {
        let factor = per_mass * mass;
        self.steepest = self.steepest.max(if ROWS == 1 { per_mass } else { factor });
        for row in 0..ROWS {
            self.field[row] =
                if ROWS == 1 { self.field[row] + factor } else { factor.mul_add(apart[row], self.field[row]) };
        }
    }

    #[inline(always)]
    pub fn add_point(&mut self, law: impl Law, [x, y, z, mass]: [V; 4]) {
        let apart = self.apart([x, y, z]);
        self.add(apart, mass, Self::factor(law, apart));
    }

    /// Adds a `block` of a leaf that has this centre and this `size`.
    #[inline(always)]
    pub fn add_block(&mut self, law: impl Law, block: &[Row<R>; BLOCK_ROWS], [x, y, z, size]: [R; 4]) {
        let simd = self.simd;
        let centre = self.apart([V::splat(simd, x), V::splat(simd, y), V::splat(simd, z)]);
        for turn in 0..LANES / V::PARTS {
            let [x, y, z, mass] = members::<S, R, V>(simd, block, turn);
            let apart = [x.mul_add(size, centre[0]), y.mul_add(size, centre[1]), z.mul_add(size, centre[2])];
            self.add(apart, mass, Self::factor(law, apart));
        }
    }

    /// Adds a `block` that may hold the targets themselves, and so leaves out a source that lies exactly on a target.
    /// It counts those in `met`.
    #[inline(always)]
    pub fn add_own(&mut self, law: impl Law, block: &[Row<R>; BLOCK_ROWS], size: R, met: &mut V) {
        let simd = self.simd;
        let (zero, one) = (V::splat(simd, R::default()), V::splat(simd, R::of(1.0)));
        for turn in 0..LANES / V::PARTS {
            let [x, y, z, mass] = members::<S, R, V>(simd, block, turn);
            let apart = self.apart([x * size, y * size, z * size]);
            let meets = square(apart).simd_eq(zero);
            *met += (meets & mass.simd_gt(zero)).select(one, zero);
            self.add(apart, mass, meets.select(zero, Self::factor(law, apart)));
        }
    }

    /// Adds a point with a quadrupole.
    ///
    /// With Q = 3 Σ m v v, T = Σ m v² and gⱼ the law's radial derivatives, the depth is m g₀ + T g₁ / 2 + d·Q d g₂ / 6.
    #[inline(always)]
    pub fn add_quadrupole(&mut self, law: impl Law, [x, y, z, mass, trace]: [V; 5], [xx, yy, zz, xy, xz, yz]: [V; 6]) {
        let (apart @ [dx, dy, dz], mut radial) = (self.apart([x, y, z]), [mass; 4]);
        let nearness = law.radial_derivatives(square(apart), &mut radial);
        let (inverse, radial) = (nearness * nearness, inlined!(|j: usize, by| radial[j] * R::of(by)));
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
