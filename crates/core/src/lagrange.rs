//! The five points at which a massless body keeps its place beside an orbiting pair.
//!
//! They are the solutions of Euler and Lagrange in which three bodies keep their shape. So on any conic a point is a
//! fixed mixture of the pair's separation and of that turned a quarter of the way round their orbit, and its velocity
//! is the same mixture of their relative velocity. Neither G nor the frame enters.

use serde::{Deserialize, Serialize};

use crate::bodies::Body;
use crate::vector::{self, Vector};

/// Below this sine of the angle between a pair's separation and its velocity, their plane is only rounding.
const STRAIGHT: f64 = 8.0 * f64::EPSILON;

/// A Lagrange point of a pair. Of equal bodies, the second counts as the lighter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LagrangePoint {
    /// Between the two.
    L1,
    /// Beyond the lighter.
    L2,
    /// Beyond the heavier.
    L3,
    /// 60 degrees ahead of the lighter.
    L4,
    /// 60 degrees behind it.
    L5,
}

/// Why a pair lacks a Lagrange point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Lack {
    /// The points are those of bodies that move each other.
    #[error("a pinned body does not orbit")]
    Pinned,
    /// They have no separation to measure by.
    #[error("they are at the same place")]
    Coincident,
    /// Nothing pulls.
    #[error("neither has mass")]
    NoMass,
    /// L1 and L2 close in on a body as its mass vanishes.
    #[error("one has no mass, so the point would lie on it")]
    OnMassless,
    /// L4 and L5 lie in the plane of the orbit.
    #[error("they do not go round each other, so nothing is ahead or behind")]
    NoPlane,
}

impl LagrangePoint {
    /// All five.
    pub const ALL: &[Self] = &[Self::L1, Self::L2, Self::L3, Self::L4, Self::L5];

    /// What users call it.
    pub fn name(self) -> &'static str {
        ["L1", "L2", "L3", "L4", "L5"][self as usize]
    }

    /// A massless body on this point of a pair, and moving with it.
    ///
    /// ```
    /// use pavane_core::{Body, lagrange::LagrangePoint};
    ///
    /// let sun = Body { mass: 1.0, ..Body::default() };
    /// let earth = Body { mass: 3e-6, position: [1.0, 0.0, 0.0], velocity: [0.0, 1.0, 0.0], ..Body::default() };
    /// let probe = LagrangePoint::L2.of(&sun, &earth).unwrap();
    /// assert!((probe.position[0] - 1.01).abs() < 1e-4 && probe.velocity[1] == probe.position[0]);
    /// ```
    pub fn of(self, first: &Body, second: &Body) -> Result<Body, Lack> {
        let (heavier, lighter) = if second.mass > first.mass { (second, first) } else { (first, second) };
        let (apart, parting) = separation(heavier, lighter);
        if heavier.pinned || lighter.pinned {
            return Err(Lack::Pinned);
        } else if apart == [0.0; 3] {
            return Err(Lack::Coincident);
        } else if heavier.mass == 0.0 {
            return Err(Lack::NoMass);
        }
        let share = lighter.mass / (heavier.mass + lighter.mass);
        // Each is measured from its nearest body, so that a tiny offset keeps its digits.
        let (base, along, across) = match self {
            Self::L1 | Self::L2 if share == 0.0 => return Err(Lack::OnMassless),
            Self::L1 => (lighter, -euler_distance(share, -1.0), [0.0; 3]),
            Self::L2 => (lighter, euler_distance(share, 1.0), [0.0; 3]),
            Self::L3 => (heavier, -euler_distance(1.0 - share, 1.0), [0.0; 3]),
            Self::L4 | Self::L5 => {
                let [.., pole] = orbital_axes(heavier, lighter).ok_or(Lack::NoPlane)?;
                (heavier, 0.5, vector::scale(pole, 0.75f64.sqrt() * if self == Self::L4 { 1.0 } else { -1.0 }))
            }
        };
        let mix =
            |own, relative| vector::add(own, vector::add_scaled(vector::cross(across, relative), along, relative));
        Ok(Body { position: mix(base.position, apart), velocity: mix(base.velocity, parting), ..Body::default() })
    }
}

/// Unit vectors from the `first` body to the `second`, ahead in their orbit, and along its pole; unless they move
/// straight toward or away from each other.
pub fn orbital_axes(first: &Body, second: &Body) -> Option<[Vector; 3]> {
    let unit = |along: Vector| along.map(|component| component / vector::norm(along));
    let (apart, parting) = separation(first, second);
    let (outward, spin) = (unit(apart), vector::cross(unit(apart), unit(parting)));
    (vector::norm(spin) > STRAIGHT).then(|| [outward, vector::cross(unit(spin), outward), unit(spin)])
}

fn separation(from: &Body, to: &Body) -> (Vector, Vector) {
    (vector::sub(to.position, from.position), vector::sub(to.velocity, from.velocity))
}

/// How many separations a point in line with a pair lies from the body with this `share` μ of their mass: on its far
/// `side` for +1, and toward the other for −1.
///
/// It is the one root below 1 of Euler's quintic, γ⁵ ± (3 − μ) γ⁴ + (3 − 2μ) γ³ = μ (1 ± γ)². Bisecting the bits finds
/// its last digit, however small it is.
fn euler_distance(share: f64, side: f64) -> f64 {
    let is_short = |x: f64| {
        x * x * x * ((x + side * (3.0 - share)) * x + 3.0 - 2.0 * share) < share * (1.0 + side * x) * (1.0 + side * x)
    };
    let (mut low, mut high) = (0, 1f64.to_bits());
    while low < high {
        let middle = low + (high - low) / 2;
        if is_short(f64::from_bits(middle)) { low = middle + 1 } else { high = middle }
    }
    f64::from_bits(low)
}
