//! What events take from the energy and the momenta, so that the errors in those still mean something.

use serde::{Deserialize, Serialize};

use super::Motion;
use crate::bodies::BodyId;
use crate::forces::BackgroundField;
use crate::gravity::Dynamics;
use crate::vector::{self, Vector};

/// What has left the motion of the bodies: as heat or spin, or with a body that was removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    /// Kinetic and potential.
    pub energy: f64,
    /// Σ m v.
    pub momentum: Vector,
    /// Σ m x × v, about the origin.
    pub angular_momentum: Vector,
}

impl Loss {
    /// This, plus `weight` times `other`.
    pub fn plus(self, weight: f64, other: Self) -> Self {
        Self {
            energy: self.energy + weight * other.energy,
            momentum: vector::add_scaled(self.momentum, weight, other.momentum),
            angular_momentum: vector::add_scaled(self.angular_momentum, weight, other.angular_momentum),
        }
    }
}

/// A body, as the ledger needs it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub id: BodyId,
    pub mass: f64,
    pub motion: Motion,
}

/// What would be lost with `members` if nothing pulled.
pub(super) fn of_motion(members: &[Entry]) -> Loss {
    members.iter().fold(Loss::default(), |sum, &Entry { mass, motion: [position, velocity], .. }| {
        let angular_momentum = vector::cross(position, velocity);
        sum.plus(mass, Loss { energy: 0.5 * vector::square(velocity), momentum: velocity, angular_momentum })
    })
}

/// The same with their potential energy: among themselves, with `others` and in the backgrounds.
pub(super) fn worth(members: &[Entry], others: &[Entry], dynamics: &Dynamics) -> Loss {
    let (background, mut loss) = (BackgroundField::of(dynamics), of_motion(members));
    for (count, member) in members.iter().enumerate() {
        let depth = |other: &Entry| {
            let squared = vector::square(vector::sub(member.motion[0], other.motion[0]));
            other.mass * dynamics.depth([member.id, other.id], squared)
        };
        let depth: f64 = members[..count].iter().chain(others).map(depth).sum();
        let outside = background.as_ref().map_or(0.0, |field| field.potential_at(member.motion[0]));
        loss.energy += member.mass * (outside - dynamics.gravitational_constant * depth);
    }
    loss
}
