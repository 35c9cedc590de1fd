//! Gravity by summing every pair.

use fearless_simd::{Fallback, prelude::*};

use super::law::{Law, Softening, with_law};
use super::pairs::{self, Pass, Tiles};
use super::{Gravity, Softenings, Sources, Targets};
use crate::machine::simd::{LANES, dispatch, vectorized};
use crate::machine::{Cancelled, Machine, Real};

/// Up to this many sources, packing them into blocks costs more than the vectors save.
const FEW: usize = 6;

/// For a sum on some of the bodies, the sources are copied so many at a time, which spares a galaxy's memory.
const PIECE: usize = 1 << 15;

/// The exact sum over all pairs, at a cost of N². A pair of sources is computed once, for both.
pub struct Direct<R = f64> {
    softenings: Softenings,
    machine: Machine,
    sources: Vec<Block<R>>,
    points: Vec<Block<R>>,
}

/// Up to eight bodies, one to a lane. Spare lanes hold massless bodies far away.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Block<R> {
    position: [[R; LANES]; 3],
    strength: [R; LANES],
    /// The acceleration, or in its first row the depth of the potential.
    field: [[R; LANES]; 3],
    filled: usize,
}

impl<R: Real> Direct<R> {
    /// A solver for point masses or softened ones.
    pub fn new(softenings: impl Into<Softenings>, machine: Machine) -> Self {
        Self { softenings: softenings.into(), machine, sources: Vec::new(), points: Vec::new() }
    }

    /// Fills `out` with the field, of `ROWS` components, summing one stretch of equal softening on another at a time.
    fn by_stretches<const ROWS: usize>(
        &mut self,
        sources: Sources<R>,
        targets: Targets<R>,
        out: &mut [[R; ROWS]],
    ) -> Result<(), Cancelled> {
        let (count, points) = (sources.positions.len(), targets.points());
        let skipped = if matches!(targets, Targets::Points(_)) { count } else { 0 };
        let stretches: Vec<_> = self.softenings.stretches(count, points.len()).collect();
        for (members, own) in stretches.iter().filter(|(members, _)| members.start >= skipped) {
            let wanted: Vec<_> =
                members.clone().filter(|&index| targets.chosen().is_none_or(|chosen| chosen[index])).collect();
            let position = |&index: &usize| *sources.positions.get(index).unwrap_or_else(|| &points[index - count]);
            let positions: Vec<_> = wanted.iter().map(position).collect();
            wanted.iter().for_each(|index| out[index - skipped] = [R::default(); ROWS]);
            for (others, softening) in stretches.iter().filter(|(others, _)| others.start < count && !wanted.is_empty())
            {
                let (is_own, softening) = (others == members, Softening::of_pair(*own, *softening));
                let points = (!is_own || wanted.len() < members.len()).then_some(&positions[..]);
                let length = if points.is_some() { PIECE } else { others.len() };
                let pieces = sources.positions[others.clone()].chunks(length);
                for (positions, strengths) in pieces.zip(sources.strengths[others.clone()].chunks(length)) {
                    let blocks = self.sum::<ROWS>(softening, Sources { positions, strengths }, points, is_own)?;
                    for (place, &index) in wanted.iter().enumerate() {
                        let (block, out) = (&blocks[place / LANES], &mut out[index - skipped]);
                        out.iter_mut().zip(&block.field).for_each(|(sum, row)| *sum += row[place % LANES]);
                    }
                }
                if let (1, true, Some(_), Some(Softening { length, .. })) = (ROWS, is_own, points, softening) {
                    wanted
                        .iter()
                        .for_each(|&index| out[index - skipped][0] -= sources.strengths[index] / R::of(length));
                }
            }
        }
        Ok(())
    }

    /// The same, where one sum does it if all have one softening and all are wanted.
    fn field<const ROWS: usize>(
        &mut self,
        sources: Sources<R>,
        targets: Targets<R>,
        out: &mut [[R; ROWS]],
    ) -> Result<(), Cancelled> {
        let points = match targets {
            Targets::Sources if self.softenings.is_uniform() => None,
            Targets::Points(points) if self.softenings.is_uniform() => Some(points),
            _ => return self.by_stretches(sources, targets, out),
        };
        for (block, out) in
            self.sum::<ROWS>(self.softenings.any(), sources, points, false)?.iter().zip(out.chunks_mut(LANES))
        {
            for (lane, out) in out.iter_mut().enumerate() {
                *out = std::array::from_fn(|row| block.field[row][lane]);
            }
        }
        Ok(())
    }

    /// Sums the field at the sources, or else at `points`, and returns the blocks of those. If the points
    /// `are_sources`, their infinite pull on themselves is left out.
    fn sum<const ROWS: usize>(
        &mut self,
        softening: Option<Softening>,
        sources: Sources<R>,
        points: Option<&[[R; 3]]>,
        are_sources: bool,
    ) -> Result<&[Block<R>], Cancelled> {
        let count = sources.positions.len();
        pack(&mut self.sources, sources.positions, sources.strengths);
        let is_mutual = points.is_none();
        let (points, pairs) = match points {
            None => (None, pairs::count(count, 0)),
            Some(points) => {
                pack(&mut self.points, points, &[]);
                (Some(&mut self.points[..]), count as u64 * points.len() as u64)
            }
        };
        // Large tiles waste least; small ones leave enough jobs for the threads.
        let side = if points.is_some() { 16 } else { (self.sources.len() / 32).clamp(8, 32) };
        let (workers, sources) = (&self.machine.workers, &mut self.sources[..]);
        let cancellable = pairs >= pairs::WORTH_CANCELLING;
        workers.enter(pairs >= pairs::WORTH_THREADS, || {
            dispatch!(self.machine.simd, simd => with_law!(softening, law => {
                let tiles = Summation::<_, _, ROWS> { simd, law, are_sources };
                let pass = Pass { tiles, side, workers, cancellable };
                match points {
                    Some(points) => pass.onto(sources, points),
                    None => pass.within(sources),
                }
                pass.outcome()
            }))
        })?;
        Ok(if is_mutual { &self.sources } else { &self.points })
    }
}

impl<R: Real> Gravity<R> for Direct<R> {
    fn accelerations(&mut self, sources: Sources<R>, targets: Targets<R>, out: &mut [[R; 3]]) -> Result<(), Cancelled> {
        if let (Targets::Sources, ..=FEW, true) = (targets, sources.positions.len(), self.softenings.is_uniform()) {
            with_law!(self.softenings.any(), law => among_few(law, sources, out));
            return Ok(());
        }
        self.field(sources, targets, out)
    }

    fn potentials(&mut self, sources: Sources<R>, targets: Targets<R>, out: &mut [R]) -> Result<(), Cancelled> {
        self.field::<1>(sources, targets, out.as_chunks_mut().0)?;
        let is_filled = |&(index, _): &(usize, &mut R)| targets.chosen().is_none_or(|chosen| chosen[index]);
        out.iter_mut().enumerate().filter(is_filled).for_each(|(_, depth)| *depth = -*depth);
        Ok(())
    }
}

/// The accelerations of sources too few to fill a vector, one pair at a time.
fn among_few<R: Real>(law: impl Law, sources: Sources<R>, out: &mut [[R; 3]]) {
    let plain = Fallback::new();
    for (count, (here, &strength)) in sources.positions.iter().zip(sources.strengths).enumerate() {
        let mut sum = [R::default(); 3];
        for ((there, &other), of_other) in sources.positions.iter().zip(sources.strengths).zip(&mut out[..count]) {
            let apart = [there[0] - here[0], there[1] - here[1], there[2] - here[2]];
            let squared = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
            // Only one lane is read, so only one is compiled.
            let pull = law.pull(R::Lanes::<Fallback>::splat(plain, squared))[0];
            for axis in 0..3 {
                sum[axis] += apart[axis] * (other * pull);
                of_other[axis] -= apart[axis] * (strength * pull);
            }
        }
        out[count] = sum;
    }
}

fn pack<R: Real>(blocks: &mut Vec<Block<R>>, positions: &[[R; 3]], strengths: &[R]) {
    let zeros = [R::default(); LANES];
    blocks.clear();
    let empty = Block { position: [[R::FAR; LANES]; 3], strength: zeros, field: [zeros; 3], filled: 0 };
    blocks.resize(positions.len().div_ceil(LANES), empty);
    for (index, position) in positions.iter().enumerate() {
        let (block, lane) = (&mut blocks[index / LANES], index % LANES);
        for (row, &component) in block.position.iter_mut().zip(position) {
            row[lane] = component;
        }
        block.strength[lane] = strengths.get(index).copied().unwrap_or_default();
        block.filled = lane + 1;
    }
}

/// The kernel: one body against the eight of a block. `ROWS` is 3 for accelerations and 1 for potentials.
struct Summation<S, L, const ROWS: usize> {
    simd: S,
    law: L,
    /// Whether the targets of a one-way sum are among its sources.
    are_sources: bool,
}

#[allow(clippy::needless_range_loop, reason = "one index runs over several short arrays")]
impl<S: Simd, L: Law, const ROWS: usize> Summation<S, L, ROWS> {
    #[inline(always)]
    fn load<R: Real>(&self, lanes: &[R; LANES]) -> R::Lanes<S> {
        R::Lanes::<S>::load_array_ref(self.simd, lanes)
    }

    #[inline(always)]
    fn splat<R: Real>(&self, value: R) -> R::Lanes<S> {
        R::Lanes::<S>::splat(self.simd, value)
    }

    /// The position and the strength of one body of a block, in every lane.
    #[inline(always)]
    fn body<R: Real>(&self, block: &Block<R>, lane: usize) -> ([R::Lanes<S>; 3], R::Lanes<S>) {
        let [x, y, z] = &block.position;
        ([self.splat(x[lane]), self.splat(y[lane]), self.splat(z[lane])], self.splat(block.strength[lane]))
    }

    /// The field at each body of `block` from unit strength at `source`.
    #[inline(always)]
    fn unit_field<R: Real>(&self, source: &[R::Lanes<S>; 3], block: &Block<R>) -> [R::Lanes<S>; ROWS] {
        let mut apart = *source;
        for axis in 0..3 {
            apart[axis] -= self.load(&block.position[axis]);
        }
        let squared = apart[2].mul_add(apart[2], apart[1].mul_add(apart[1], apart[0] * apart[0]));
        if ROWS == 1 {
            return [self.law.depth(squared); ROWS];
        }
        let mut field = [self.law.pull(squared); ROWS];
        for axis in 0..ROWS {
            field[axis] *= apart[axis];
        }
        field
    }

    /// Adds the field of `sources` to `target`, one way. If they are the `same` block, a body does not pull itself.
    #[inline(always)]
    fn gather<R: Real>(&self, sources: &[Block<R>], target: &Block<R>, same: bool) -> [[R; LANES]; 3] {
        let zero = self.splat(R::default());
        let lanes = self.load(&[0, 1, 2, 3, 4, 5, 6, 7u8].map(R::from));
        let mut sums = [zero; ROWS];
        for block in sources {
            for lane in 0..block.filled.min(LANES) {
                let (position, strength) = self.body(block, lane);
                let field = self.unit_field(&position, target);
                let itself = lanes.simd_eq(R::from(lane as u8));
                for row in 0..ROWS {
                    let field = if same { itself.select(zero, field[row]) } else { field[row] };
                    let field = if L::NEWTONIAN && self.are_sources && !same {
                        field.is_finite().select(field, zero)
                    } else {
                        field
                    };
                    sums[row] = field.mul_add(strength, sums[row]);
                }
            }
        }
        let mut total = target.field;
        for row in 0..ROWS {
            total[row] = (self.load(&total[row]) + sums[row]).to_array();
        }
        total
    }

    /// Each body of `block` with each of `others`, both ways.
    #[inline(always)]
    fn exchange<R: Real>(&self, block: &mut Block<R>, others: &mut [Block<R>]) {
        for lane in 0..block.filled.min(LANES) {
            let (position, strength) = self.body(block, lane);
            let mut sums = [self.splat(R::default()); ROWS];
            for other in others.iter_mut() {
                let field = self.unit_field(&position, other);
                for row in 0..ROWS {
                    sums[row] = field[row].mul_add(self.load(&other.strength), sums[row]);
                    other.field[row] = field[row].mul_add(strength, self.load(&other.field[row])).to_array();
                }
            }
            for row in 0..ROWS {
                // The pulls of a pair are opposite; their potentials are not.
                let sum = sums[row].reduce_sum();
                block.field[row][lane] += if ROWS == 1 { sum } else { -sum };
            }
        }
    }
}

impl<R: Real, S: Simd, L: Law, const ROWS: usize> Tiles<Block<R>> for Summation<S, L, ROWS> {
    fn within(&self, mut blocks: &mut [Block<R>]) {
        while let Some((block, earlier)) = blocks.split_last_mut() {
            block.field = vectorized!(self.simd, self.gather(std::slice::from_ref(block), block, true));
            if !earlier.is_empty() {
                self.between(std::slice::from_mut(block), earlier);
            }
            blocks = earlier;
        }
    }

    #[inline(never)]
    fn between(&self, these: &mut [Block<R>], those: &mut [Block<R>]) {
        vectorized!(self.simd, {
            for block in these {
                self.exchange(block, those);
            }
        });
    }

    fn onto(&self, sources: &[Block<R>], targets: &mut [Block<R>]) {
        vectorized!(self.simd, {
            for target in targets {
                target.field = self.gather(sources, target, false);
            }
        });
    }
}
