//! The cells of a tree, to be looked at.

use super::layout::{Cube, Layout};
use super::rule::{Opening, Rule};
use crate::machine::Machine;
use crate::vector::Vector;

/// A cell that is not split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// Its least and its greatest corner.
    pub corners: [Vector; 2],
    /// How many bodies it holds.
    pub count: usize,
}

/// The leaves of the tree of bodies at these `positions`, under the limits of `opening`. Each is the root's cube,
/// halved across x, y and z in turn.
pub fn outline(positions: &[Vector], opening: Opening, machine: &Machine) -> Vec<Outline> {
    if positions.is_empty() {
        return Vec::new();
    }
    let rule = Rule { accuracy: 1.0, has_locals: false, opening };
    let (layout, cube) = machine
        .workers
        .enter(true, || (Layout::new(positions, rule.leaf(), machine), Cube::around(positions, &machine.workers)));
    let (mut leaves, mut pending) = (Vec::new(), vec![0]);
    while let Some(index) = pending.pop() {
        let node = layout.nodes[index];
        if node.second > 0 && !rule.is_final(node.count, node.depth, cube.side) {
            pending.extend([index + node.second as usize, index + 1]);
            continue;
        }
        let (member, mut corners) = (positions[layout.order[node.start as usize] as usize], [cube.corner; 2]);
        for axis in 0..3 {
            let parts = 2f64.powi((node.depth as i32 + 2 - axis as i32) / 3);
            let side = cube.side / parts;
            let place =
                if side > 0.0 { ((member[axis] - cube.corner[axis]) / side).floor().min(parts - 1.0) } else { 0.0 };
            (corners[0][axis], corners[1][axis]) =
                (cube.corner[axis] + place * side, cube.corner[axis] + (place + 1.0) * side);
        }
        leaves.push(Outline { corners, count: node.count as usize });
    }
    leaves
}
