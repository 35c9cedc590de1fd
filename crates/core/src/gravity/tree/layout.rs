//! The shape of a tree: bodies sorted along the Morton curve, and halved by one bit of their keys at a time.
//!
//! A radix sort from the top digit does both, and stops at the leaves. Where a crowded cell has used all its bits, it
//! takes new keys within its own bounds, so the depth is unlimited. Every pass is stable, so the threads change
//! nothing.

use fearless_simd::Simd;
use serde::{Deserialize, Serialize};

use crate::machine::simd::{LANES, dispatch, vectorized};
use crate::machine::{Machine, Workers, pages};
use crate::vector::{self, Vector};

/// The most bodies in a leaf: one vector of blocks, each one vector of bodies.
pub(super) const LEAF: usize = LANES * LANES;

/// The bodies that are worth a job of their own.
pub(super) const JOB: usize = 1 << 12;

/// A pass over more bodies than this is shared among the threads, in pieces of this size.
const PIECE: usize = 1 << 15;

const WIDEST_DIGIT: u32 = 11;

/// A leaf's worth of bodies is split to the last one if three levels up it was among more than this. It is then a few
/// strays beside a crowd, and as one cell it would be too wide to expand for any of the crowd.
const CROWD: usize = 4096;

/// A cell. Its first child comes next in the list, so a subtree is one stretch of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Node {
    /// Its bodies, in the tree's order.
    pub start: u32,
    pub count: u32,
    /// How far on its second child lies, or 0 for a leaf.
    pub second: u32,
    /// How many times the root's cube was halved to make it.
    pub depth: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    /// The index of each body in the tree's order.
    pub order: Vec<u32>,
    pub nodes: Vec<Node>,
}

/// The least cube, at the least corner, that holds some bodies.
#[derive(Clone, Copy)]
pub(super) struct Cube {
    pub corner: Vector,
    pub side: f64,
}

impl Cube {
    pub fn around(positions: &[Vector], workers: &Workers) -> Self {
        let mut pieces: Vec<_> = positions.chunks(PIECE).map(|piece| (piece, Bounds::NONE)).collect();
        workers.each(&mut pieces, |_, (piece, bounds)| *bounds = Bounds::of(piece.iter()));
        Bounds::of(pieces.iter().flat_map(|(_, bounds)| &bounds.0)).cube()
    }
}

/// The least and the greatest corner of a box.
#[derive(Clone, Copy)]
struct Bounds([Vector; 2]);

impl Bounds {
    const NONE: Self = Self([[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]]);

    fn of<'a>(positions: impl Iterator<Item = &'a Vector>) -> Self {
        let Self([mut least, mut greatest]) = Self::NONE;
        for position in positions {
            for axis in 0..3 {
                least[axis] = if position[axis] < least[axis] { position[axis] } else { least[axis] };
                greatest[axis] = if position[axis] > greatest[axis] { position[axis] } else { greatest[axis] };
            }
        }
        Self([least, greatest])
    }

    fn cube(self) -> Cube {
        let [least, greatest] = self.0;
        Cube { corner: least, side: (0..3).map(|axis| greatest[axis] - least[axis]).fold(0.0, f64::max) }
    }
}

impl Layout {
    /// That of at least one body, whose leaves hold at most `leaf`.
    pub fn new(positions: &[Vector], leaf: usize, machine: &Machine) -> Self {
        let index_bits = positions.len().next_power_of_two().ilog2().max(1);
        let sorter =
            Sorter { positions, machine, leaf: leaf.min(LEAF), index_bits, axis_bits: ((64 - index_bits) / 3).min(16) };
        let (mut keys, mut spare, mut nodes) =
            (pages::zeroed(positions.len()), pages::zeroed(positions.len()), Vec::new());
        let cube = Cube::around(positions, &machine.workers);
        let mut pieces: Vec<_> = keys.chunks_mut(PIECE).collect();
        machine.workers.each(&mut pieces, |number, keys| {
            keys.iter_mut().zip(number * PIECE..).for_each(|(key, index)| *key = index as u64);
            sorter.label(keys, cube);
        });
        let whole = Part { start: 0, bits: 3 * sorter.axis_bits, depth: 0, ancestors: [0; 3] };
        sorter.sort(whole, &mut keys, &mut spare, &mut nodes);
        drop(spare);

        let mut order = pages::zeroed(keys.len());
        let mut pieces: Vec<_> = order.chunks_mut(PIECE).zip(keys.chunks(PIECE)).collect();
        machine.workers.each(&mut pieces, |_, (order, keys)| {
            order.iter_mut().zip(*keys).for_each(|(index, &key)| *index = sorter.index(key) as u32);
        });
        Self { order, nodes }
    }

    /// Whether the pairs of its bodies that are less than `reach` apart might be some hundreds for each body.
    pub fn is_crowded(&self, positions: &[Vector], reach: f64) -> bool {
        const STRIDE: usize = 256;
        let sample = || self.order.iter().step_by(STRIDE).map(|&index| positions[index as usize]);
        let close = sample().zip(sample().skip(1)).filter(|&(a, b)| vector::distance(a, b) < reach).count();
        (close * STRIDE).pow(2) > 1000 * positions.len()
    }
}

/// A key is a place on the curve, above the index of a body.
struct Sorter<'a> {
    positions: &'a [Vector],
    machine: &'a Machine,
    leaf: usize,
    index_bits: u32,
    axis_bits: u32,
}

/// Some bodies that are to become a subtree.
#[derive(Clone, Copy)]
struct Part {
    start: usize,
    /// How many bits of their keys are yet to be sorted by.
    bits: u32,
    depth: u32,
    /// The counts of its parent, and of the two above that.
    ancestors: [usize; 3],
}

impl Sorter<'_> {
    #[inline(always)]
    fn index(&self, key: u64) -> usize {
        (key & ((1 << self.index_bits) - 1)) as usize
    }

    /// Gives `keys` their places on the curve through `cube`.
    fn label(&self, keys: &mut [u64], cube: Cube) {
        /// Adding this leaves a whole number in the last bits of a float.
        const WHOLE: f64 = (1u64 << 52) as f64;
        let top = f64::from((1 << self.axis_bits) - 1);
        let scale = (top + 1.0) / cube.side;
        dispatch!(self.machine.simd, simd => vectorized!(simd, {
            for keys in keys.chunks_mut(LEAF) {
                let mut axes = [[0.0; LEAF]; 3];
                for (place, &key) in keys.iter().enumerate() {
                    [axes[0][place], axes[1][place], axes[2][place]] = self.positions[self.index(key)];
                }
                let mut places = [0; LEAF];
                for (coordinates, corner) in axes.iter().zip(cube.corner) {
                    for (place, coordinate) in places.iter_mut().zip(coordinates) {
                        let cell = (coordinate - corner) * scale - 0.5;
                        let cell = if cell > 0.0 { if cell < top { cell } else { top } } else { 0.0 };
                        *place = *place << 1 | every_third_bit((cell + WHOLE).to_bits() & 0xffff);
                    }
                }
                keys.iter_mut().zip(places).for_each(|(key, place)| *key = place << self.index_bits | self.index(*key) as u64);
            }
        }));
    }

    fn is_leaf(&self, part: Part, count: usize) -> bool {
        count <= if part.ancestors[2] > CROWD { 1 } else { self.leaf }
    }

    /// Sorts the `keys` of `part` by their next digit, and adds its subtree to `nodes`.
    fn sort(&self, mut part: Part, keys: &mut [u64], spare: &mut [u64], nodes: &mut Vec<Node>) {
        if self.is_leaf(part, keys.len()) {
            return self.branch(part, &[], keys, spare, nodes);
        }
        if part.bits == 0 {
            let cube = Bounds::of(keys.iter().map(|&key| &self.positions[self.index(key)])).cube();
            if !(cube.side.is_normal() && (f64::from(1 << self.axis_bits) / cube.side).is_finite()) {
                // Bodies on one spot can be halved anyhow.
                return self.halve(part, keys.len() / 2, [&[]; 2], keys, spare, nodes);
            }
            self.machine
                .workers
                .each(&mut keys.chunks_mut(PIECE).collect::<Vec<_>>(), |_, keys| self.label(keys, cube));
            part.bits = 3 * self.axis_bits;
        }
        let width = ((keys.len() / self.leaf).max(1).ilog2() + 3).min(WIDEST_DIGIT).min(part.bits);
        part.bits -= width;
        let edges = self.distribute(keys, spare, self.index_bits + part.bits, 1 << width);
        self.branch(part, &edges, keys, spare, nodes);
    }

    /// Sorts `keys` by the digit above `shift`, which has so many `values`, and returns where each value begins and the
    /// last ends.
    fn distribute(&self, keys: &mut [u64], spare: &mut [u64], shift: u32, values: usize) -> Vec<u32> {
        let by_counting = |from: &[u64], to: &mut [u64]| {
            let (digit, mut edges) = (|key: u64| (key >> shift) as usize & (values - 1), vec![0u32; values + 1]);
            let ends = &mut edges[1..][..values];
            from.iter().for_each(|&key| ends[digit(key)] += 1);
            ends.iter_mut().fold(0, |total, end| total + std::mem::replace(end, total));
            for &key in from {
                to[ends[digit(key)] as usize] = key;
                ends[digit(key)] += 1;
            }
            edges
        };
        if keys.len() <= 2 * PIECE {
            spare.copy_from_slice(keys);
            return by_counting(spare, keys);
        }
        // Each piece is sorted alone, and then each stretch of values collects its keys from all the pieces.
        let mut pieces: Vec<_> =
            keys.chunks(PIECE).zip(spare.chunks_mut(PIECE)).map(|(from, to)| (from, to, Vec::new())).collect();
        self.machine.workers.each(&mut pieces, |_, (from, to, edges)| *edges = by_counting(from, to));
        let pieces: Vec<_> = pieces.into_iter().map(|(_, sorted, edges)| (&*sorted, edges)).collect();
        let mut edges = vec![0; values + 1];
        pieces.iter().for_each(|(_, own)| edges.iter_mut().zip(own).for_each(|(edge, own)| *edge += own));

        let (mut rest, mut stretches) = (keys, Vec::new());
        for value in (0..values).filter(|&value| edges[value + 1] > edges[value]) {
            stretches
                .extend(rest.split_off_mut(..(edges[value + 1] - edges[value]) as usize).map(|keys| (value, keys)));
        }
        self.machine.workers.each(&mut stretches, |_, (value, keys)| {
            pieces.iter().fold(0, |filled, (sorted, edges)| {
                let own = &sorted[edges[*value] as usize..edges[*value + 1] as usize];
                keys[filled..filled + own.len()].copy_from_slice(own);
                filled + own.len()
            });
        });
        edges
    }

    /// Adds the subtree of `keys`, which are sorted into the stretches between `edges`.
    fn branch(&self, mut part: Part, mut edges: &[u32], keys: &mut [u64], spare: &mut [u64], nodes: &mut Vec<Node>) {
        if self.is_leaf(part, keys.len()) {
            return nodes.push(Node {
                start: part.start as u32,
                count: keys.len() as u32,
                second: 0,
                depth: part.depth,
            });
        }
        while edges.len() > 2 {
            let halves = [&edges[..=edges.len() / 2], &edges[edges.len() / 2..]];
            let first = (halves[1][0] - edges[0]) as usize;
            if (1..keys.len()).contains(&first) {
                return self.halve(part, first, halves, keys, spare, nodes);
            }
            (edges, part.depth) = (halves[usize::from(first == 0)], part.depth + 1);
        }
        self.sort(part, keys, spare, nodes);
    }

    /// Adds a node whose first child has the `first` so many keys.
    fn halve(
        &self,
        part: Part,
        first: usize,
        edges: [&[u32]; 2],
        keys: &mut [u64],
        spare: &mut [u64],
        nodes: &mut Vec<Node>,
    ) {
        let (own, count) = (nodes.len(), keys.len());
        nodes.push(Node { start: part.start as u32, count: count as u32, second: 0, depth: part.depth });
        let front = Part { depth: part.depth + 1, ancestors: [count, part.ancestors[0], part.ancestors[1]], ..part };
        let back = Part { start: part.start + first, ..front };
        let ((front_keys, back_keys), (front_spare, back_spare)) =
            (keys.split_at_mut(first), spare.split_at_mut(first));
        if first.min(count - first) > JOB {
            let mut later = Vec::new();
            self.machine.workers.join(
                || self.branch(front, edges[0], front_keys, front_spare, nodes),
                || self.branch(back, edges[1], back_keys, back_spare, &mut later),
            );
            nodes[own].second = (nodes.len() - own) as u32;
            nodes.append(&mut later);
        } else {
            self.branch(front, edges[0], front_keys, front_spare, nodes);
            nodes[own].second = (nodes.len() - own) as u32;
            self.branch(back, edges[1], back_keys, back_spare, nodes);
        }
    }
}

/// The 16 low bits of `value`, with two zeros before each.
#[inline(always)]
fn every_third_bit(value: u64) -> u64 {
    let value = (value | value << 16) & 0x0000_ff00_00ff;
    let value = (value | value << 8) & 0x00f0_0f00_f00f;
    let value = (value | value << 4) & 0x0c30_c30c_30c3;
    (value | value << 2) & 0x2492_4924_9249
}
