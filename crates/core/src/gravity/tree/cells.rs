//! A layout fitted to where its bodies now are: the size and the multipoles of each cell, and the bodies in blocks.

use fearless_simd::prelude::*;

use super::generator::Operator;
use super::layout::{JOB, LEAF, Layout, Node};
use super::operators::{Bench, Operators};
use super::rule::Rule;
use crate::machine::simd::{LANES, Row, vectorized};
use crate::machine::{Real, Workers, pages};
use crate::vector::{self, Vector};

/// The rows that begin a leaf, with a lane for each of its blocks: the centre of mass, the mass, Σ m r², the square of
/// the radius, and 3 Σ m times xx, yy, zz, xy, xz and yz.
pub(super) const SUMMARY_ROWS: usize = 12;

/// The rows of a block, with a lane for each of its bodies: the position and the mass. Spare lanes repeat the first,
/// with no mass.
pub(super) const BLOCK_ROWS: usize = 4;

/// What a walk reads of a cell, in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Cell {
    /// The centre of mass, and the distance from there to the farthest body.
    pub sphere: [f64; 4],
    /// The share of the radius that sets the error of its series, or NaN if it may not stand for its bodies; its share
    /// of all the mass; the bits of [`Node::second`]; and its count.
    pub weights: [f32; 4],
    /// Where a leaf's rows begin.
    pub row: usize,
    pub start: u32,
    pub count: u32,
}

impl Cell {
    #[inline(always)]
    pub fn centre(&self) -> Vector {
        [self.sphere[0], self.sphere[1], self.sphere[2]]
    }

    #[inline(always)]
    pub fn radius(&self) -> f64 {
        self.sphere[3]
    }

    /// Its sphere about the centre of `other`, in units of 1 / `scale`.
    #[inline(always)]
    pub fn seen_from<R: Real>(&self, other: &Self, scale: f64) -> [R; 4] {
        let (origin, mut seen) = ([other.sphere[0], other.sphere[1], other.sphere[2], 0.0], [R::default(); 4]);
        for place in 0..4 {
            seen[place] = R::of((self.sphere[place] - origin[place]) * scale);
        }
        seen
    }

    #[inline(always)]
    pub fn second(&self) -> usize {
        self.weights[2].to_bits() as usize
    }
}

/// Bodies that are alike to a tree: all massless or none, and of one softening.
#[derive(Clone, Copy)]
pub(super) struct Population<'a> {
    pub positions: &'a [Vector],
    /// Empty if they do not pull.
    pub strengths: &'a [f64],
}

/// Lengths in a leaf's rows and in a cell's multipoles are in units of its radius, and masses are shares of the total.
#[derive(Default)]
pub(super) struct Cells<R> {
    pub cells: Vec<Cell>,
    /// The same number of fours for each cell.
    pub multipoles: Vec<[R; 4]>,
    pub rows: Vec<Row<R>>,
}

/// What fitting one tree needs to know.
pub(super) struct Fitter<'a, S> {
    pub simd: S,
    pub bodies: Population<'a>,
    /// One over the strength of all the sources, in every tree.
    pub per_strength: f64,
    pub operators: &'a Operators,
    pub rule: &'a Rule,
    /// The side of the root's cube, if the rule needs it.
    pub side: f64,
    /// Whether the layout is new, so that the bodies of each leaf are yet to be arranged in blocks.
    pub is_new: bool,
    pub workers: &'a Workers,
}

/// One subtree's share of what is to be filled.
struct Share<'a, R> {
    nodes: &'a [Node],
    order: &'a mut [u32],
    cells: &'a mut [Cell],
    multipoles: &'a mut [[R; 4]],
    rows: &'a mut [Row<R>],
}

/// What a parent needs of a child, beside its cell.
#[derive(Clone, Copy, Default)]
struct Bulk {
    /// Its mass, or its count if it has none.
    weight: f64,
    /// The least and the greatest corner of its bodies, from its centre.
    corners: [Vector; 2],
    /// The means of r² and of r⁴ over its mass.
    moments: [f64; 2],
}

#[inline(always)]
fn rows_of(count: u32) -> usize {
    SUMMARY_ROWS + BLOCK_ROWS * (count as usize).div_ceil(LANES)
}

impl<S: Simd> Fitter<'_, S> {
    pub fn fit<R: Real>(&self, layout: &mut Layout, fitted: &mut Cells<R>) {
        let (Layout { order, nodes }, Cells { cells, multipoles, rows }) = (layout, fitted);
        let mut row = 0;
        cells.clear();
        pages::reserve(cells, nodes.len());
        for &Node { start, count, second, .. } in &*nodes {
            cells.push(Cell { row, start, count, ..Cell::default() });
            row += if second == 0 { rows_of(count) } else { 0 };
        }
        pages::resize(rows, row);
        pages::resize(multipoles, nodes.len() * self.fours());
        self.subtree(Share { nodes, order, cells, multipoles, rows }, false, &[], &mut self.bench::<R>());
    }

    fn pulls(&self) -> bool {
        !self.bodies.strengths.is_empty()
    }

    fn fours(&self) -> usize {
        if self.pulls() { self.operators.multipoles.div_ceil(4) } else { 0 }
    }

    fn bench<R: Real>(&self) -> Bench<R::Lanes<S>> {
        self.operators.bench(self.simd, self.operators.multipoles)
    }

    /// Fits a subtree, which is `hidden` if it lies within a cell that the user's limits make final. The bodies that
    /// are `upcoming` will be read next.
    fn subtree<R: Real>(
        &self,
        share: Share<R>,
        hidden: bool,
        upcoming: &[u32],
        bench: &mut Bench<R::Lanes<S>>,
    ) -> Bulk {
        let (Share { nodes, order, cells, multipoles, rows }, fours) = (share, self.fours());
        let Node { count, second, depth, .. } = nodes[0];
        let (([cell], cells), (own, multipoles)) =
            (cells.split_first_chunk_mut().expect("a subtree has a root"), multipoles.split_at_mut(fours));
        let bulk = if second == 0 {
            self.leaf(order, upcoming, cell, rows, bench)
        } else {
            let (middle, hides) = (second as usize - 1, hidden || self.rule.is_final(count, depth, self.side));
            let (nodes, order) = (nodes[1..].split_at(middle), order.split_at_mut(nodes[1].count as usize));
            let rows = rows.split_at_mut(cells[middle].row - cells[0].row);
            let (halves, multipole_halves) = (cells.split_at_mut(middle), multipoles.split_at_mut(middle * fours));
            let front =
                Share { nodes: nodes.0, order: order.0, cells: halves.0, multipoles: multipole_halves.0, rows: rows.0 };
            let back =
                Share { nodes: nodes.1, order: order.1, cells: halves.1, multipoles: multipole_halves.1, rows: rows.1 };
            let [mut first, mut last] = [Bulk::default(); 2];
            if front.order.len().min(back.order.len()) > JOB {
                self.workers.join(
                    || first = self.subtree(front, hides, &[], bench),
                    || last = self.subtree(back, hides, &[], &mut self.bench::<R>()),
                );
            } else {
                first = self.subtree(front, hides, back.order, bench);
                last = self.subtree(back, hides, upcoming, bench);
            }
            let children = [
                (&cells[0], first, &multipoles[..fours]),
                (&cells[middle], last, &multipoles[middle * fours..][..fours]),
            ];
            self.parent(children, cell, bench)
        };
        self.finish(cell, own, bulk, nodes[0], hidden, bench);
        bulk
    }

    /// Stores the multipoles that are on the `bench`, and the weights.
    #[inline(never)]
    fn finish<R: Real>(
        &self,
        cell: &mut Cell,
        multipoles: &mut [[R; 4]],
        bulk: Bulk,
        node: Node,
        hidden: bool,
        bench: &mut Bench<R::Lanes<S>>,
    ) {
        vectorized!(self.simd, {
            for (multipole, sums) in multipoles.as_flattened_mut().iter_mut().zip(&mut bench.sums) {
                *multipole = std::mem::replace(sums, Row::<R>::default().load(self.simd)).reduce_sum();
            }
        });
        // A bound on the mean of r to the power of the order, from that of r⁴ and the radius.
        let quartic = if cell.radius() > 0.0 { (bulk.moments[1].sqrt().sqrt() / cell.radius()).min(1.0) } else { 0.0 };
        let spread = 1.0 - (1.0 - quartic) * 4.0 / self.operators.series.order as f64;
        let mass = if self.pulls() { bulk.weight as f32 } else { 0.0 };
        cell.weights =
            [if hidden { f32::NAN } else { spread as f32 }, mass, f32::from_bits(node.second), node.count as f32];
    }

    #[inline(never)]
    fn parent<R: Real>(
        &self,
        children: [(&Cell, Bulk, &[[R; 4]]); 2],
        cell: &mut Cell,
        Bench { registers, sums }: &mut Bench<R::Lanes<S>>,
    ) -> Bulk {
        let [(first, ..), (second, ..)] = children;
        let mut bulk = Bulk { weight: children[0].1.weight + children[1].1.weight, ..Bulk::default() };
        let share = |own: &Bulk| if bulk.weight > 0.0 { own.weight / bulk.weight } else { 0.5 };
        let shares = [share(&children[0].1), share(&children[1].1)];
        let centre = vector::add_scaled(first.centre(), shares[1], vector::sub(second.centre(), first.centre()));
        let mut radius: f64 = 0.0;
        for ((child, own, _), share) in children.iter().zip(shares) {
            let offset = vector::sub(child.centre(), centre);
            let squared = vector::square(offset);
            radius = radius.max(squared.sqrt() + child.radius());
            let [least, greatest] = own.corners.map(|corner| vector::add(corner, offset));
            bulk.corners = [
                [0, 1, 2].map(|axis| least[axis].min(bulk.corners[0][axis])),
                [0, 1, 2].map(|axis| greatest[axis].max(bulk.corners[1][axis])),
            ];
            bulk.moments[0] += share * (squared + own.moments[0]);
            // The cross term is that of a round child.
            bulk.moments[1] += share * (squared * (squared + 10.0 / 3.0 * own.moments[0]) + own.moments[1]);
        }
        let radius = radius.min(vector::norm([0, 1, 2].map(|axis| bulk.corners[1][axis].max(-bulk.corners[0][axis]))));
        cell.sphere = [centre[0], centre[1], centre[2], radius];

        if self.pulls() {
            let inputs = &mut registers[..4 + self.operators.multipoles];
            inputs.fill(Row::<R>::default().load(self.simd));
            for (lane, (child, _, multipoles)) in children.into_iter().enumerate() {
                let [x, y, z] = vector::sub(centre, child.centre());
                let place = [x, y, z, child.radius()].map(|length| R::of(length * per(radius)));
                inputs
                    .iter_mut()
                    .zip(place.iter().chain(multipoles.as_flattened()))
                    .for_each(|(input, &value)| input[lane] = value);
            }
            self.operators.run(self.simd, Operator::Merge, registers, sums);
        }
        bulk
    }

    #[inline(never)]
    fn leaf<R: Real>(
        &self,
        order: &mut [u32],
        upcoming: &[u32],
        cell: &mut Cell,
        rows: &mut [Row<R>],
        Bench { registers, sums }: &mut Bench<R::Lanes<S>>,
    ) -> Bulk {
        let simd = self.simd;
        vectorized!(simd, {
            let (mut bodies, bulk) = self.bodies_of::<R>(order, cell);
            let mut ahead = upcoming.chunks(LANES);
            self.prefetch(ahead.next());
            if self.is_new {
                arrange(simd, &mut bodies, order);
            }
            let (summary, blocks) = rows.split_at_mut(SUMMARY_ROWS);
            summary.fill(Row::default());
            for (number, block) in blocks.as_chunks_mut::<BLOCK_ROWS>().0.iter_mut().enumerate() {
                self.prefetch(ahead.next());
                let filled = R::Lanes::<S>::load_array(simd, Row::<R>::numbers())
                    .simd_lt(R::from((order.len() - number * LANES) as u8));
                let mut lanes = [R::Lanes::<S>::splat(simd, R::default()); BLOCK_ROWS];
                for row in 0..BLOCK_ROWS {
                    let own = &bodies[row].as_chunks::<LANES>().0[number];
                    let spare = R::Lanes::<S>::splat(simd, if row < 3 { own[0] } else { R::default() });
                    lanes[row] = filled.select(R::Lanes::<S>::load_array_ref(simd, own), spare);
                    block[row].0 = lanes[row].to_array();
                    registers[row] = if row < 3 { -lanes[row] } else { lanes[row] };
                }
                if self.pulls() {
                    summary.iter_mut().zip(summary_of::<S, R>(lanes)).for_each(|(row, value)| row.0[number] = value);
                    self.operators.run(simd, Operator::Gather, registers, sums);
                }
            }
            bulk
        })
    }

    #[inline(always)]
    fn prefetch(&self, indices: Option<&[u32]>) {
        for &index in indices.unwrap_or_default() {
            let [x, _, z] = &self.bodies.positions[index as usize];
            [x, z].into_iter().chain(self.bodies.strengths.get(index as usize)).for_each(pages::prefetch);
        }
    }

    /// Gives a leaf's `cell` its sphere, and returns the rows of its bodies as yet undivided.
    #[inline(always)]
    fn bodies_of<R: Real>(&self, order: &[u32], cell: &mut Cell) -> ([[R; LEAF]; BLOCK_ROWS], Bulk) {
        let (simd, Population { positions, strengths }) = (self.simd, self.bodies);
        let (anchor, mut wide) = (positions[order[0] as usize], [[0.0; LEAF]; BLOCK_ROWS]);
        for (place, &index) in order.iter().take(LEAF).enumerate() {
            [wide[0][place], wide[1][place], wide[2][place]] = vector::sub(positions[index as usize], anchor);
            wide[3][place] = strengths.get(index as usize).map_or(1.0, |strength| strength * self.per_strength);
        }
        let (blocks, zero) = (order.len().div_ceil(LANES), <f64 as Real>::Lanes::<S>::splat(simd, 0.0));
        macro_rules! lanes {
            ($row:expr, $block:expr) => {
                <f64 as Real>::Lanes::<S>::load_array_ref(simd, &wide[$row].as_chunks::<LANES>().0[$block])
            };
        }

        let mut sums = [zero; BLOCK_ROWS];
        for block in 0..blocks {
            for axis in 0..3 {
                sums[axis] = lanes!(axis, block).mul_add(lanes!(3, block), sums[axis]);
            }
            sums[3] += lanes!(3, block);
        }
        let weight = sums[3].reduce_sum();
        let centre =
            vector::add_scaled(anchor, per(weight), [sums[0].reduce_sum(), sums[1].reduce_sum(), sums[2].reduce_sum()]);
        // The centre has been rounded, and the bodies must be measured from it as it is.
        let shift = vector::sub(centre, anchor);

        let (mut least, mut greatest, mut farthest, mut moments) = ([zero; 3], [zero; 3], zero, [zero; 2]);
        for block in 0..blocks {
            let filled = <f64 as Real>::Lanes::<S>::load_array(simd, Row::<f64>::numbers())
                .simd_lt((order.len() - block * LANES) as f64);
            let mut squared = zero;
            for axis in 0..3 {
                let offset = filled.select(lanes!(axis, block) - shift[axis], zero);
                wide[axis].as_chunks_mut::<LANES>().0[block] = offset.to_array();
                (least[axis], greatest[axis]) = (least[axis].min(offset), greatest[axis].max(offset));
                squared = offset.mul_add(offset, squared);
            }
            farthest = farthest.max(squared);
            moments = [
                squared.mul_add(lanes!(3, block), moments[0]),
                (squared * squared).mul_add(lanes!(3, block), moments[1]),
            ];
        }
        let radius = farthest.reduce_max().sqrt();
        cell.sphere = [centre[0], centre[1], centre[2], radius];

        let mut bodies = [[R::default(); LEAF]; BLOCK_ROWS];
        for (row, (narrow, wide)) in bodies.iter_mut().zip(&wide).enumerate() {
            let scale = if row < 3 { per(radius) } else { 1.0 };
            narrow.iter_mut().zip(wide).for_each(|(narrow, wide)| *narrow = R::of(wide * scale));
        }
        let corners = [
            [least[0].reduce_min(), least[1].reduce_min(), least[2].reduce_min()],
            [greatest[0].reduce_max(), greatest[1].reduce_max(), greatest[2].reduce_max()],
        ];
        (
            bodies,
            Bulk {
                weight,
                corners,
                moments: [moments[0].reduce_sum() * per(weight), moments[1].reduce_sum() * per(weight)],
            },
        )
    }
}

/// One over `size`, or 0 if that is too small to divide by.
#[inline(always)]
fn per(size: f64) -> f64 {
    if size >= f64::MIN_POSITIVE { size.recip() } else { 0.0 }
}

/// A block's lane of the summary.
#[inline(always)]
fn summary_of<S: Simd, R: Real>([x, y, z, masses]: [R::Lanes<S>; BLOCK_ROWS]) -> [R; SUMMARY_ROWS] {
    let mass = masses.reduce_sum();
    let shares = masses * R::of(per(mass.into()).min(1e37));
    let centre = [(x * shares).reduce_sum(), (y * shares).reduce_sum(), (z * shares).reduce_sum()];
    let [x, y, z] = [x - centre[0], y - centre[1], z - centre[2]];
    let squared = x.mul_add(x, y.mul_add(y, z * z));
    let [mx, my, mz] = [x * masses, y * masses, z * masses];
    let [xx, yy, zz] = [(mx * x).reduce_sum(), (my * y).reduce_sum(), (mz * z).reduce_sum()];
    let (trace, three) = (xx + yy + zz, R::of(3.0));
    let [xy, xz, yz] = [(mx * y).reduce_sum() * three, (mx * z).reduce_sum() * three, (my * z).reduce_sum() * three];
    [centre[0], centre[1], centre[2], mass, trace, squared.reduce_max(), xx * three, yy * three, zz * three, xy, xz, yz]
}

/// Puts the `bodies` of a leaf, and their `order`, into compact blocks that are full but for the last: it halves them
/// across their longest side again and again, at a whole number of blocks.
#[inline(always)]
fn arrange<S: Simd, R: Real>(simd: S, bodies: &mut [[R; LEAF]; BLOCK_ROWS], order: &mut [u32]) {
    use fearless_simd::{i32x8, u32x8};
    /// A body is its place in the leaf, below eight bits for each coordinate.
    const PLACE: u32 = LEAF as u32 - 1;
    let count = order.len().min(LEAF);
    let mut codes = [0u32; LEAF];
    for (place, code) in codes.iter_mut().enumerate() {
        let byte =
            |axis: usize| ((bodies[axis][place].into() as f32).mul_add(127.0, 128.0 + 8_388_608.0)).to_bits() & 0xff;
        *code = byte(2) << 24 | byte(1) << 16 | byte(0) << 8 | place as u32;
    }
    let (mut pending, mut waiting) = ([(0, 0); LANES], 1);
    pending[0] = (0, count.div_ceil(LANES));
    while waiting > 0 {
        waiting -= 1;
        let (first, end) = pending[waiting];
        if end - first < 2 {
            continue;
        }
        let members = first * LANES..count.min(end * LANES);
        let (mut least, mut greatest) = (u32x8::splat(simd, !0).to_bytes(), u32x8::splat(simd, 0).to_bytes());
        let numbers = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        for block in first..end {
            let filled = numbers.simd_lt((count - block * LANES) as i32);
            let own = filled.select(
                u32x8::from_slice(simd, &codes[block * LANES..][..LANES]),
                u32x8::splat(simd, codes[members.start]),
            );
            (least, greatest) = (least.min(own.to_bytes()), greatest.max(own.to_bytes()));
        }
        let (least, greatest): (u32x8<S>, u32x8<S>) = (least.bitcast(), greatest.bitcast());
        let mut widest = (0, 8);
        for shift in [8, 16, 24] {
            let width = ((greatest >> shift) & 0xff).reduce_max() - ((least >> shift) & 0xff).reduce_min();
            widest = if width > widest.0 { (width, shift) } else { widest };
        }
        // A body's rank is the number whose keys are lower, and no two keys are equal.
        let mut keys = [0; LEAF];
        keys.iter_mut()
            .zip(codes)
            .for_each(|(key, code)| *key = ((code >> widest.1 & 0xff) << 8 | code & PLACE) as i32);
        let mut ranks = [0; LEAF];
        for block in first..end {
            let (own, mut rank) =
                (i32x8::from_slice(simd, &keys[block * LANES..][..LANES]), i32x8::splat(simd, members.start as i32));
            for &other in &keys[members.clone()] {
                rank -= own.simd_gt(other).to_vector();
            }
            rank.store_slice(&mut ranks[block * LANES..][..LANES]);
        }
        let unsorted = codes;
        members.for_each(|member| codes[ranks[member] as usize % LEAF] = unsorted[member % LEAF]);
        let middle = first + (end - first) / 2;
        (pending[waiting], pending[waiting + 1]) = ((first, middle), (middle, end));
        waiting += 2;
    }
    let (before, mut indices) = (*bodies, [0; LEAF]);
    indices[..count].copy_from_slice(&order[..count]);
    for (place, (index, code)) in order.iter_mut().zip(codes).enumerate() {
        let from = (code & PLACE) as usize;
        *index = indices[from];
        (0..BLOCK_ROWS).for_each(|row| bodies[row][place] = before[row][from]);
    }
}
