//! Bringing the centre of mass of a drawn galaxy to rest at its centre, and moving that to its place.
//!
//! The centre of mass of a sample is set by its few farthest bodies, so a plain shift would carry the cusp away from
//! the centre by many times its own noise. But every model is the same under (x, v) → (−x, −v). So far bodies are
//! turned over wherever that helps, which keeps their radii, energies and spins, and only what is left is shifted.

use std::ops::Range;

use super::Component;
use crate::bodies::{Bodies, Body};
use crate::vector::{self, Vector};

/// The offset of a component is worked down to this share of the noise in the place of its core.
const GOOD_ENOUGH: f64 = 0.05;

/// Balances the `parts` of a galaxy about the origin: each component, with the indices of its bodies.
pub fn balance(bodies: &mut Bodies, parts: &[(&Component, Range<usize>)]) {
    let mut allowed = f64::INFINITY;
    for (component, members) in parts {
        if let Some(profile) = component.distribution.profile().filter(|profile| profile.mass > 0.0) {
            let noise = profile.scale() / (members.len() as f64).sqrt();
            turn_over(bodies, members.clone(), [profile.edge(), profile.radius_holding(0.5)], GOOD_ENOUGH * noise);
            allowed = allowed.min(noise);
        }
    }
    let indices = parts.iter().flat_map(|(_, members)| members.clone());
    let centre = bodies.barycentre(indices.clone());
    // Among very few bodies, one may be farther out than all the others can make up for.
    let shift = vector::scale(centre.position, (allowed / vector::norm(centre.position)).min(1.0));
    let (positions, velocities) = bodies.motion_mut();
    for index in indices {
        positions[index] = vector::sub(positions[index], shift);
        velocities[index] = vector::sub(velocities[index], centre.velocity);
    }
}

/// Turns these `members` of `bodies` so that x, y and z lie along `axes`, and carries them along with a `centre`.
pub fn place(bodies: &mut Bodies, members: Range<usize>, axes: [Vector; 3], centre: &Body) {
    let (positions, velocities) = bodies.motion_mut();
    for (column, origin) in [(positions, centre.position), (velocities, centre.velocity)] {
        for own in &mut column[members.clone()] {
            *own = (0..3).fold(origin, |sum, axis| vector::add_scaled(sum, own[axis], axes[axis]));
        }
    }
}

/// Turns over bodies between the `outer` and the `inner` radius, the farthest first, until the centre of mass is within
/// `tolerance` of the origin.
fn turn_over(bodies: &mut Bodies, members: Range<usize>, [outer, inner]: [f64; 2], tolerance: f64) {
    let centre = bodies.barycentre(members.clone());
    let (mut offset, mut beyond) = (centre.position, outer);
    let opposite = |vector: Vector| vector::sub([0.0; 3], vector);
    while beyond > inner {
        beyond = inner.max(0.5 * beyond);
        for index in members.clone() {
            if vector::square(offset) < tolerance * tolerance {
                return;
            }
            let position = bodies.positions()[index];
            if vector::square(position) > beyond * beyond {
                let turned = vector::add_scaled(offset, -2.0 * bodies.masses()[index] / centre.mass, position);
                if vector::square(turned) < vector::square(offset) {
                    let (positions, velocities) = bodies.motion_mut();
                    (positions[index], velocities[index]) = (opposite(position), opposite(velocities[index]));
                    offset = turned;
                }
            }
        }
    }
}
