//! What events do to bodies. Each change is linear in the motion, so it can be made at any later time in its step.

use super::{Motion, Rules};
use crate::bodies::Bodies;
use crate::vector::{self, Vector};

/// Bodies that rest on each other keep hopping, at this share of the speed that they would gain in falling their own
/// size. Without that, ever smaller bounces would never end.
const HOP: f64 = 0.01;

/// A change to the bodies at some indices.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// The first of the `members` takes the place of all, and the mean of their motions with these weights.
    Merge {
        members: Vec<(usize, f64)>,
        mass: f64,
        radius: f64,
        pinned: bool,
    },
    Remove(usize),
    /// Two bodies get these kicks.
    Bounce([(usize, Vector); 2]),
}

/// Makes `changes`, each of which is so long ago, to `bodies` and to their `accelerations` if there are any. Returns
/// the indices that the rest had.
pub(crate) fn replay<'a>(
    changes: impl Iterator<Item = (&'a Change, f64)>,
    bodies: &mut Bodies,
    accelerations: &mut Vec<Vector>,
) -> Vec<usize> {
    let mut gone = Vec::new();
    for (change, ago) in changes {
        let (positions, velocities) = bodies.motion_mut();
        match *change {
            Change::Remove(index) => gone.push(index),
            Change::Bounce(kicks) => {
                for (index, kick) in kicks {
                    positions[index] = vector::add_scaled(positions[index], ago, kick);
                    velocities[index] = vector::add(velocities[index], kick);
                }
            }
            Change::Merge { ref members, mass, radius, pinned } => {
                let survivor = members[0].0;
                for column in [positions, velocities, accelerations].into_iter().filter(|column| !column.is_empty()) {
                    let add = |sum, &(index, weight): &(usize, f64)| vector::add_scaled(sum, weight, column[index]);
                    column[survivor] = members.iter().fold([0.0; 3], add);
                }
                bodies.replace(survivor, crate::Body { mass, radius, pinned, ..bodies.get(survivor) });
                gone.extend(members[1..].iter().map(|member| member.0));
            }
        }
    }
    gone.sort_unstable();
    let mut gaps = gone.iter().peekable();
    let left: Vec<usize> = (0..bodies.len()).filter(|index| gaps.next_if_eq(&index).is_none()).collect();
    bodies.remove(&gone);
    if !accelerations.is_empty() {
        *accelerations = left.iter().map(|&index| accelerations[index]).collect();
    }
    left
}

/// The change in the velocity of one body `relative` to another when it bounces off it, and whether it only rests
/// there.
///
/// `strength` is G times their mass, and `pressing` their acceleration toward each other. A hop lasts at least the time
/// `shortest`, which is negative when time runs down.
pub(crate) fn rebound(relative: Motion, rules: &Rules, strength: f64, pressing: f64, shortest: f64) -> (Vector, bool) {
    let [apart, passing] = relative;
    let distance = vector::norm(apart);
    if distance == 0.0 {
        return ([0.0; 3], true);
    }
    let outward = vector::scale(apart, shortest.signum() / distance);
    let closing = -vector::dot(passing, outward);
    let hop = (HOP * (pressing * distance).max(strength / distance).sqrt()).max(0.5 * pressing * shortest.abs());
    let parting = (rules.restitution.unwrap_or(1.0) * closing).max(hop);
    (vector::scale(outward, (closing + parting).max(0.0)), closing < 1.5 * hop)
}
