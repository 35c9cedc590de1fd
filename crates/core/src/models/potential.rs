//! Fields that have a formula.

use crate::vector::{self, Vector};

/// The field of a fixed mass about the origin, for G = 1.
pub trait Potential: Send + Sync {
    /// Φ.
    fn potential_at(&self, position: Vector) -> f64;

    /// −∇Φ.
    fn pull_at(&self, position: Vector) -> Vector;

    /// ∇²Φ / 4π.
    fn density_at(&self, position: Vector) -> f64;

    /// The share of its distance from the densest part that a body covers by a short `move_by`; negative if it is
    /// leaving. It keeps a step from jumping over a cusp or a thin disk.
    fn closing(&self, position: Vector, move_by: Vector) -> f64;
}

/// [`Potential::closing`] on a `core` of this radius about the origin.
pub(super) fn closing_on(core: f64, position: Vector, move_by: Vector) -> f64 {
    -vector::dot(position, move_by) / (vector::square(position) + core * core)
}

/// As a field, a cusp is rounded off within this share of its scale radius, so that an orbit can pass through it.
/// Beyond a hundredth of the scale radius, that changes no digit.
pub(super) const CUSP: f64 = 1e-10;

/// A spherical mass, as functions of radius.
pub trait Sphere: Send + Sync {
    /// ρ(r).
    fn density(&self, radius: f64) -> f64;

    /// M(r).
    fn mass_within(&self, radius: f64) -> f64;

    /// Φ(r), which is zero at infinity.
    fn potential(&self, radius: f64) -> f64;

    /// The radius within which the density levels off, which is zero for a point.
    fn core(&self) -> f64;

    /// The radius at which its field is taken for a `position`.
    fn radius_of(&self, position: Vector) -> f64 {
        (vector::square(position) + self.core() * self.core()).sqrt()
    }
}

impl<T: Sphere> Potential for T {
    fn potential_at(&self, position: Vector) -> f64 {
        self.potential(self.radius_of(position))
    }

    fn pull_at(&self, position: Vector) -> Vector {
        let radius = self.radius_of(position);
        vector::scale(position, -self.mass_within(radius) / radius / (radius * radius))
    }

    fn closing(&self, position: Vector, move_by: Vector) -> f64 {
        closing_on(self.core(), position, move_by)
    }

    fn density_at(&self, position: Vector) -> f64 {
        self.density(vector::norm(position))
    }
}
