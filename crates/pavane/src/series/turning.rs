//! Frames of reference that move with one body, or turn with two.

use pavane_core::Vector;
use pavane_core::vector::{add_scaled, cross, dot, is_finite, norm, scale, square, sub};

use super::span::Motion;

/// A frame of reference at one time.
#[derive(Clone, Copy)]
pub(crate) struct Turning {
    origin: Motion,
    axes: [Vector; 3],
    /// Its angular velocity.
    spin: Vector,
}

impl Turning {
    /// That of the run.
    pub const STILL: Self =
        Self { origin: [[0.0; 3]; 2], axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], spin: [0.0; 3] };

    /// The next of a sequence, whose origin is this `share` of the way from the `first` body to the `second`. Its x
    /// axis points the same way, and its z axis along their angular momentum. If they are one, it keeps its axes.
    pub fn toward(&self, first: Motion, second: Motion, share: f64) -> Self {
        let [apart, passing] = [0, 1].map(|part| sub(second[part], first[part]));
        let origin = [add_scaled(first[0], share, apart), add_scaled(first[1], share, passing)];
        let unit = |vector: Vector| Some(scale(vector, norm(vector).recip())).filter(is_finite);
        let Some(x) = unit(apart) else { return Self { origin, axes: self.axes, spin: [0.0; 3] } };
        let spin = scale(cross(apart, passing), square(apart).recip());
        // A pair that falls straight has no plane but the one that rounding would give it.
        let pole = Some(spin).filter(|&spin| norm(spin) * norm(apart) > 1e-9 * norm(passing));
        let y = pole.into_iter().chain([self.axes[2], self.axes[0]]).find_map(|pole| unit(cross(pole, x)));
        let y = y.unwrap_or(self.axes[1]);
        Self { origin, axes: [x, y, cross(x, y)], spin }
    }

    /// A `motion` as it is seen from here.
    pub fn see(&self, motion: Motion) -> Motion {
        let [position, velocity] = [0, 1].map(|part| sub(motion[part], self.origin[part]));
        [position, sub(velocity, cross(self.spin, position))].map(|vector| self.axes.map(|axis| dot(axis, vector)))
    }
}
