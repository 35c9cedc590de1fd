//! Orbital elements to a state and back, for every conic.
//!
//! On the way to a state, functions beyond arithmetic come from `libm`, so that it is the same on every system.

use std::f64::consts::{PI, TAU};

use crate::vector::{self, Vector};

/// Below this, an eccentricity or the sine of an inclination is rounding, and defines no direction.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// A two-body orbit and a place on it. Angles are in degrees.
///
/// The size is the periapsis distance, which unlike the semi-major axis is finite and smooth through e = 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Elements {
    /// The least distance, q.
    pub periapsis_distance: f64,
    /// e: 0 for a circle, 1 for a parabola, above 1 for a hyperbola.
    pub eccentricity: f64,
    /// From the x-y plane; above 90 is retrograde.
    pub inclination: f64,
    /// The longitude of the ascending node, from the x axis. Zero for an orbit in the x-y plane.
    pub node: f64,
    /// The argument of periapsis, from the node. Zero for a circle.
    pub periapsis: f64,
    /// The angle from periapsis.
    pub true_anomaly: f64,
}

impl Elements {
    /// The position and the velocity relative to the centre, where `strength` is G (M + m).
    /// `None` if the true anomaly lies on or beyond the asymptote of an open orbit.
    pub fn to_state(&self, strength: f64) -> Option<(Vector, Vector)> {
        let eccentricity = self.eccentricity;
        let (sin, cos) = sin_cos(self.true_anomaly);
        // 1 + cos ν, without the cancellation that would spoil a long orbit's far end.
        let one_plus_cos = if cos < -0.5 { sin * sin / (1.0 - cos) } else { 1.0 + cos };
        let nearness = (1.0 - eccentricity) + eccentricity * one_plus_cos;
        let semi_latus_rectum = self.periapsis_distance * (1.0 + eccentricity);
        let distance = self.periapsis_distance * ((1.0 + eccentricity) / nearness);
        let speed = (strength / semi_latus_rectum).sqrt();
        (nearness > 0.0).then(|| {
            let position = self.orient(distance * cos, distance * sin);
            (position, self.orient(-speed * sin, speed * ((eccentricity - 1.0) + one_plus_cos)))
        })
    }

    /// Turns a vector from the plane of the orbit, with x toward periapsis, into space.
    fn orient(&self, x: f64, y: f64) -> Vector {
        let turn = |x: f64, y: f64, angle: f64| {
            let (sin, cos) = sin_cos(angle);
            (x * cos - y * sin, x * sin + y * cos)
        };
        let (x, y) = turn(x, y, self.periapsis);
        let (y, z) = turn(y, 0.0, self.inclination);
        let (x, y) = turn(x, y, self.node);
        // Adding zero turns −0 into 0.
        [x + 0.0, y + 0.0, z + 0.0]
    }

    /// The elements of a position and a velocity relative to the centre, where `strength` is G (M + m).
    /// `None` for motion straight toward or away from the centre, which has no plane, or if nothing pulls.
    pub fn from_state(position: Vector, velocity: Vector, strength: f64) -> Option<Self> {
        let spin = vector::cross(position, velocity);
        let (distance, spin_size) = (vector::norm(position), vector::norm(spin));
        if !(spin_size > 0.0 && strength > 0.0) {
            return None;
        }
        let semi_latus_rectum = spin_size * spin_size / strength;
        let e_cos = semi_latus_rectum / distance - 1.0;
        let e_sin = spin_size * vector::dot(position, velocity) / (strength * distance);
        let eccentricity = e_cos.hypot(e_sin);

        let tilt = spin[0].hypot(spin[1]);
        let node = if tilt > ROUNDING * spin_size { [-spin[1] / tilt, spin[0] / tilt, 0.0] } else { [1.0, 0.0, 0.0] };
        let ahead = vector::scale(vector::cross(spin, node), 1.0 / spin_size);
        let from_node = vector::dot(position, ahead).atan2(vector::dot(position, node));
        let anomaly = if eccentricity > ROUNDING { e_sin.atan2(e_cos) } else { from_node };
        let around = |angle: f64| angle.to_degrees().rem_euclid(360.0) % 360.0 + 0.0;
        Some(Self {
            periapsis_distance: semi_latus_rectum / (1.0 + eccentricity),
            eccentricity,
            inclination: tilt.atan2(spin[2]).to_degrees(),
            node: around(node[1].atan2(node[0])),
            periapsis: around(from_node - anomaly),
            true_anomaly: anomaly.to_degrees(),
        })
    }

    /// a = q / (1 − e): negative for a hyperbola, infinite for a parabola.
    pub fn semi_major_axis(&self) -> f64 {
        self.periapsis_distance / (1.0 - self.eccentricity)
    }

    /// The mean anomaly in degrees, negative before periapsis. `None` for a parabola.
    pub fn mean_anomaly(&self) -> Option<f64> {
        let (eccentricity, gap) = (self.eccentricity, (1.0 - self.eccentricity).abs());
        let (sin, cos) = sin_cos(0.5 * self.true_anomaly);
        let tangent = (gap / (1.0 + eccentricity)).sqrt() * (sin / cos).abs();
        let (half, sign) = if eccentricity < 1.0 { (tangent.atan(), -1.0) } else { (tangent.atanh(), 1.0) };
        let mean = gap * 2.0 * half + eccentricity * beyond_linear(2.0 * half, sign);
        (gap > 0.0).then(|| mean.to_degrees().copysign(sin * (cos + 0.0)) + 0.0)
    }

    /// The time of one orbit, if it is closed.
    pub fn period(&self, strength: f64) -> Option<f64> {
        let axis = self.semi_major_axis();
        (self.eccentricity < 1.0).then(|| TAU * axis * (axis / strength).sqrt())
    }
}

/// The true anomaly for a mean anomaly, both in degrees, by Kepler's equation. `None` for a parabola, which has no mean
/// motion.
pub fn true_anomaly(mean_anomaly: f64, eccentricity: f64) -> Option<f64> {
    let gap = (1.0 - eccentricity).abs();
    let stretch = ((1.0 + eccentricity) / gap).sqrt();
    if eccentricity < 1.0 {
        let mean = (mean_anomaly - 360.0 * (mean_anomaly / 360.0).round_ties_even()).to_radians();
        // Each term of the equation bounds the root, since E − sin E is at least E³ / π².
        let size = mean.abs();
        let bound = (size + eccentricity).min(size / gap).min(libm::cbrt(PI * PI * size / eccentricity)).min(PI);
        let anomaly = solve_kepler(size, eccentricity, bound);
        Some((2.0 * libm::atan(stretch * libm::tan(0.5 * anomaly.min(PI)))).to_degrees().copysign(mean))
    } else if eccentricity > 1.0 {
        let size = mean_anomaly.to_radians().abs();
        let bound = (size / gap).min(libm::cbrt(6.0 * size / eccentricity));
        let anomaly = solve_kepler(size, eccentricity, bound.min(libm::asinh((size + bound) / eccentricity)));
        Some((2.0 * libm::atan(stretch * libm::tanh(0.5 * anomaly))).to_degrees().copysign(mean_anomaly))
    } else {
        None
    }
}

/// x − sin x for a `sign` of −1 and sinh x − x for +1, by their series where the difference would cancel.
fn beyond_linear(x: f64, sign: f64) -> f64 {
    if x > 1.0 {
        return if sign < 0.0 { x - libm::sin(x) } else { libm::sinh(x) - x };
    }
    let series = (2..10).rev().fold(1.0, |sum, n| 1.0 + sign * x * x / f64::from(2 * n * (2 * n + 1)) * sum);
    x * x * x / 6.0 * series
}

/// The eccentric or the hyperbolic anomaly for a `mean` one in radians, from an upper `bound`. The equation is convex,
/// so Newton's steps fall to the root and never pass it.
fn solve_kepler(mean: f64, eccentricity: f64, bound: f64) -> f64 {
    let (gap, sign, mut anomaly) = ((1.0 - eccentricity).abs(), (eccentricity - 1.0).signum(), bound);
    loop {
        let half = if sign < 0.0 { libm::sin(0.5 * anomaly) } else { libm::sinh(0.5 * anomaly) };
        let excess = gap * anomaly + eccentricity * beyond_linear(anomaly, sign) - mean;
        let step = excess / (gap + 2.0 * eccentricity * half * half);
        anomaly -= step;
        // The next would be below the last digit.
        if step <= 1e-9 * anomaly.max(f64::MIN_POSITIVE) || !anomaly.is_finite() {
            return anomaly;
        }
    }
}

/// The sine and the cosine of an angle in degrees, exact at right angles, so that a retrograde orbit stays in its
/// plane.
fn sin_cos(degrees: f64) -> (f64, f64) {
    let degrees = degrees % 360.0;
    let quarters = (degrees / 90.0).round();
    let (sin, cos) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    match (quarters as i32).rem_euclid(4) {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}
