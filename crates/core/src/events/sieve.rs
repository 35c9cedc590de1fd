//! The pairs of boxes that overlap, at a cost near N, by a tree of boxes over the layout of a gravity tree.

use crate::gravity::{Layout, Node};
use crate::machine::{Machine, Workers, pages};
use crate::vector::{self, Vector};

const LEAF: usize = 16;

/// The boxes that are worth a job of their own.
const JOB: u32 = 4096;

/// The least and the greatest corner.
pub(super) type Hull = [Vector; 2];

#[inline]
pub(super) fn overlap([low, high]: &Hull, [other_low, other_high]: &Hull) -> bool {
    (0..3).fold(true, |all, axis| all & (low[axis] <= other_high[axis]) & (other_low[axis] <= high[axis]))
}

#[inline]
fn union([low, high]: Hull, [other_low, other_high]: &Hull) -> Hull {
    [
        [0, 1, 2].map(|axis| if other_low[axis] < low[axis] { other_low[axis] } else { low[axis] }),
        [0, 1, 2].map(|axis| if other_high[axis] > high[axis] { other_high[axis] } else { high[axis] }),
    ]
}

pub(super) struct Sieve {
    /// The number of the box at each place, and the nodes.
    layout: Layout,
    boxes: Vec<Hull>,
    of_nodes: Vec<Hull>,
    /// The place of each number, once that has been needed.
    places: Vec<u32>,
}

impl Sieve {
    /// For `hulls`, which are known by their numbers from 0.
    pub fn new(hulls: &[Hull], machine: &Machine) -> Self {
        let count = hulls.len() as u32;
        let layout = if hulls.len() <= LEAF {
            Layout { order: (0..count).collect(), nodes: vec![Node { start: 0, count, second: 0, depth: 0 }] }
        } else {
            let middles = pages::collect(hulls.iter().map(|&[low, high]| vector::scale(vector::add(low, high), 0.5)));
            Layout::new(&middles, LEAF, machine)
        };
        let mut boxes = pages::zeroed::<Hull>(hulls.len());
        let mut pieces: Vec<_> = boxes.chunks_mut(JOB as usize).zip(layout.order.chunks(JOB as usize)).collect();
        machine.workers.each(&mut pieces, |_, (boxes, order)| {
            boxes.iter_mut().zip(*order).for_each(|(hull, &number)| *hull = hulls[number as usize]);
        });
        let mut of_nodes = vec![[[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]]; layout.nodes.len()];
        for (index, node) in layout.nodes.iter().enumerate().rev() {
            of_nodes[index] = match node.second as usize {
                0 => boxes[places(node)].iter().fold(of_nodes[index], union),
                second => union(of_nodes[index + 1], &of_nodes[index + second]),
            };
        }
        Self { layout, boxes, of_nodes, places: Vec::new() }
    }

    /// What `test` makes of each pair that overlaps, in no order.
    pub fn pairs<T: Send>(&self, workers: &Workers, test: impl Fn([usize; 2], &mut Vec<T>) + Sync) -> Vec<T> {
        let mut found = Vec::new();
        self.meet([0, 0], workers, &test, &mut found);
        found
    }

    /// The pairs between two nodes, or within one.
    fn meet<T: Send>(
        &self,
        [this, that]: [usize; 2],
        workers: &Workers,
        test: &(impl Fn([usize; 2], &mut Vec<T>) + Sync),
        found: &mut Vec<T>,
    ) {
        let (Layout { order, nodes }, is_one) = (&self.layout, this == that);
        let weight = |index: usize| if nodes[index].second == 0 { 0 } else { nodes[index].count };
        let (large, small) = if weight(this) < weight(that) { (that, this) } else { (this, that) };
        let [first, second] = [large + 1, large + nodes[large].second as usize];
        if second == large {
            for place in
                places(&nodes[this]).filter(|&place| is_one || overlap(&self.boxes[place], &self.of_nodes[that]))
            {
                let others = if is_one { nodes[this].start as usize..place } else { places(&nodes[that]) };
                for other in others.filter(|&other| overlap(&self.boxes[place], &self.boxes[other])) {
                    test([order[place] as usize, order[other] as usize], found);
                }
            }
            return;
        }
        let visit = |[this, that]: [usize; 2], found: &mut Vec<T>| {
            if overlap(&self.of_nodes[this], &self.of_nodes[that]) {
                self.meet([this, that], workers, test, found);
            }
        };
        let [front, back] = if is_one { [[first; 2], [second; 2]] } else { [[first, small], [second, small]] };
        if nodes[small].count > JOB {
            let mut later = Vec::new();
            workers.join(|| visit(front, found), || visit(back, &mut later));
            found.append(&mut later);
        } else {
            visit(front, found);
            visit(back, found);
        }
        if is_one {
            visit([first, second], found);
        }
    }

    /// Shows `each` the number of every box that overlaps `hull`.
    pub fn near(&self, hull: &Hull, each: &mut impl FnMut(usize)) {
        self.descend(0, hull, each);
    }

    fn descend(&self, index: usize, hull: &Hull, each: &mut impl FnMut(usize)) {
        let node = &self.layout.nodes[index];
        if !overlap(hull, &self.of_nodes[index]) {
            return;
        }
        if node.second == 0 {
            let near = places(node).filter(|&place| overlap(hull, &self.boxes[place]));
            return near.for_each(|place| each(self.layout.order[place] as usize));
        }
        self.descend(index + 1, hull, each);
        self.descend(index + node.second as usize, hull, each);
    }

    /// Gives the box with this `number` another `hull`.
    pub fn replace(&mut self, number: usize, hull: Hull) {
        let Layout { order, nodes } = &self.layout;
        if self.places.is_empty() {
            self.places.resize(order.len(), 0);
            order.iter().zip(0..).for_each(|(&number, place)| self.places[number as usize] = place);
        }
        let (place, mut index) = (self.places[number] as usize, 0);
        self.boxes[place] = hull;
        loop {
            self.of_nodes[index] = union(self.of_nodes[index], &hull);
            match nodes[index].second as usize {
                0 => return,
                second => index += if places(&nodes[index + 1]).contains(&place) { 1 } else { second },
            }
        }
    }
}

fn places(node: &Node) -> std::ops::Range<usize> {
    node.start as usize..(node.start + node.count) as usize
}
