//! Linearised sweeps in `f32`, which do most of the converging at a fraction of the cost.
//!
//! Once an exact sweep has changed the kicks a little, what the next would add is linear in that change: it moves the
//! stages by δx = h μ δL, and each pair answers with its tide, δa = G m (δd − 3 n (n · δd)) / r³. The additions are
//! small, so seven digits of them are enough, and they need no root and no division. An exact sweep then checks the
//! result, and a last series removes what that one finds. Two exact sweeps do the work of six.

use fearless_simd::{f32x8, f64x8, prelude::*};

use super::tableau::{STAGES, TABLEAU};

type Lanes = [f32; STAGES];

/// μ, as in [`Tableau::reach`](super::tableau::Tableau::reach).
const REACH: [Lanes; STAGES] = {
    let (mut reach, mut index) = ([[0.0; STAGES]; STAGES], 0);
    while index < STAGES * STAGES {
        reach[index / STAGES][index % STAGES] = TABLEAU.reach[index / STAGES].high[index % STAGES] as f32;
        index += 1;
    }
    reach
};

#[inline(always)]
fn narrow<S: Simd>(wide: f64x8<S>) -> f32x8<S> {
    let (front, back) = wide.split();
    wide.simd.narrow_f64x4(front, back)
}

/// How the kicks of a pair answer a change in its separation, at each stage. All are pure numbers of size 1 or less.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Tide {
    /// √3 n.
    direction: [Lanes; 3],
    /// h² b G m / r³ for each of the two, with the mass of the other; negative for the second.
    stiffness: [Lanes; 2],
    /// G (m + m′).
    strength: f64,
    /// The share of that which acts on each; negative for the second.
    shares: [f32; 2],
    /// Their places, the later first.
    places: [u32; 2],
}

impl Tide {
    /// One for each of `count` bodies with each source before it, given the sources' `strengths`.
    pub fn list(count: usize, strengths: &[f64]) -> Vec<Self> {
        let tide = |body: usize, other: usize| {
            let own = strengths.get(body).copied().unwrap_or(0.0);
            let strength = own + strengths[other];
            let shares = [strengths[other] / strength, -own / strength].map(|share| share as f32);
            Self { strength, shares, places: [body as u32, other as u32], ..Self::default() }
        };
        (0..count).flat_map(|body| (0..body.min(strengths.len())).map(move |other| tide(body, other))).collect()
    }

    #[inline(always)]
    pub fn body(&self) -> usize {
        self.places[0] as usize
    }

    #[inline(always)]
    pub fn other(&self) -> usize {
        self.places[1] as usize
    }

    /// Takes the pair's separation, 1 / r and h² b / r³.
    #[inline(always)]
    pub fn set<S: Simd, const AXES: usize>(&mut self, apart: &[f64x8<S>; AXES], nearness: f64x8<S>, tide: f64x8<S>) {
        for axis in 0..AXES {
            self.direction[axis] = (narrow(apart[axis] * nearness) * 3f32.sqrt()).to_array();
        }
        let stiffness = narrow(tide * self.strength);
        self.stiffness = [(stiffness * self.shares[0]).to_array(), (stiffness * self.shares[1]).to_array()];
    }
}

/// One body's part in a series of linear sweeps, in a unit of velocity that suits `f32`.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Nudge {
    /// What the last sweep added to its kicks.
    latest: [Lanes; 3],
    /// How far that moves its stages, over h.
    shift: [Lanes; 3],
    /// What the series has added.
    total: [Lanes; 3],
    /// The reciprocal of the size of its kicks.
    weight: f32,
    pinned: bool,
}

impl Nudge {
    /// Begins a series from the `change` that an exact sweep made.
    #[inline(always)]
    pub fn begin<S: Simd, const AXES: usize>(&mut self, change: [f64x8<S>; AXES], weight: f64, pinned: bool) {
        for axis in 0..AXES {
            (self.latest[axis], self.total[axis]) = (narrow(change[axis]).to_array(), [0.0; STAGES]);
        }
        (self.weight, self.pinned) = (weight.min(1e30) as f32, pinned);
    }

    /// What the series has added to the kicks on one axis.
    #[inline(always)]
    pub fn total<S: Simd>(&self, simd: S, axis: usize) -> f64x8<S> {
        let (front, back) = simd.widen_f32x8(f32x8::load_array_ref(simd, &self.total[axis]));
        front.combine(back)
    }
}

/// Adds the next term of the series, and returns its largest relative size. `tides` are in the order of
/// [`Tide::list`].
#[inline(always)]
pub fn sweep<S: Simd, const AXES: usize>(simd: S, nudges: &mut [Nudge], sources: usize, mut tides: &[Tide]) -> f64 {
    let zero = f32x8::splat(simd, 0.0);
    for body in nudges.iter_mut() {
        for axis in 0..AXES {
            // Two short chains finish sooner than one long one.
            let kicks = &body.latest[axis];
            let mut sums = [f32x8::load_array(simd, REACH[0]) * kicks[0], f32x8::load_array(simd, REACH[1]) * kicks[1]];
            for stage in 2..STAGES {
                sums[stage % 2] = f32x8::load_array(simd, REACH[stage]).mul_add(kicks[stage], sums[stage % 2]);
            }
            body.shift[axis] = (sums[0] + sums[1]).to_array();
        }
    }
    for count in 0..nudges.len() {
        let (earlier, rest) = nudges.split_at_mut(count);
        let (body, mut shift) = (&mut rest[0], [zero; AXES]);
        for axis in 0..AXES {
            shift[axis] = f32x8::load_array_ref(simd, &body.shift[axis]);
        }
        let (own, mut added);
        ((own, tides), added) = (tides.split_at(count.min(sources)), [zero; AXES]);
        for (other, tide) in earlier.iter_mut().zip(own) {
            let [mut apart, mut direction] = [[zero; AXES]; 2];
            for axis in 0..AXES {
                apart[axis] = f32x8::load_array_ref(simd, &other.shift[axis]) - shift[axis];
                direction[axis] = f32x8::load_array_ref(simd, &tide.direction[axis]);
            }
            let stiffness = tide.stiffness;
            let mut along = apart[0] * direction[0];
            for axis in 1..AXES {
                along = apart[axis].mul_add(direction[axis], along);
            }
            for axis in 0..AXES {
                let answer = (-along).mul_add(direction[axis], apart[axis]);
                added[axis] = answer.mul_add(stiffness[0], added[axis]);
                other.latest[axis] = answer.mul_add(stiffness[1], other.latest[axis]).to_array();
            }
        }
        for axis in 0..AXES {
            body.latest[axis] = added[axis].to_array();
        }
    }

    let mut change = zero;
    for body in nudges {
        if body.pinned {
            body.latest = Default::default();
        }
        let mut largest = zero;
        for axis in 0..AXES {
            let latest = f32x8::load_array_ref(simd, &body.latest[axis]);
            body.total[axis] = (latest + f32x8::load_array_ref(simd, &body.total[axis])).to_array();
            largest = if axis == 0 { latest.abs() } else { largest.max(latest.abs()) };
        }
        change = change.max(largest * body.weight);
    }
    change.reduce_max().into()
}
