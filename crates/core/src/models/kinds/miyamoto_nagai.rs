use std::f64::consts::PI;

use crate::models::potential::closing_on;
use crate::models::{Kind, Parameter, Potential};
use crate::vector::Vector;

pub const KIND: Kind = Kind {
    name: "miyamoto_nagai",
    summary: "A disk: Φ = −G M / √(R² + (a + √(z² + b²))²)",
    parameters: &[
        Parameter::MASS,
        Parameter::length("scale_radius", "a").or_zero(),
        Parameter::length("scale_height", "b"),
    ],
    outline: None,
    potential: Some(|[mass, scale_radius, scale_height, ..], _| {
        Box::new(MiyamotoNagai { mass, scale_radius, scale_height })
    }),
};

/// The disk of Miyamoto & Nagai (1975). With h² = z² + b² and s² = R² + (a + h)²: Φ = −M / s, and
/// ρ = M b² (a R² + (a + 3h) (a + h)²) / (4π s⁵ h³).
#[derive(Clone, Copy, Debug)]
pub struct MiyamotoNagai {
    /// M.
    pub mass: f64,
    /// a.
    pub scale_radius: f64,
    /// b.
    pub scale_height: f64,
}

impl MiyamotoNagai {
    /// h, a + h and s².
    fn lengths(&self, [x, y, z]: Vector) -> [f64; 3] {
        let height = (z * z + self.scale_height * self.scale_height).sqrt();
        let lifted = self.scale_radius + height;
        [height, lifted, x * x + y * y + lifted * lifted]
    }
}

impl Potential for MiyamotoNagai {
    fn potential_at(&self, position: Vector) -> f64 {
        -self.mass / self.lengths(position)[2].sqrt()
    }

    fn pull_at(&self, position @ [x, y, z]: Vector) -> Vector {
        let [height, lifted, squared] = self.lengths(position);
        let factor = -self.mass / squared / squared.sqrt();
        [factor * x, factor * y, factor * z * (lifted / height)]
    }

    fn closing(&self, position: Vector, move_by: Vector) -> f64 {
        let on_plane = closing_on(self.scale_height, [0.0, 0.0, position[2]], move_by);
        on_plane.max(closing_on(self.scale_radius + self.scale_height, position, move_by))
    }

    fn density_at(&self, position @ [x, y, _]: Vector) -> f64 {
        let [height, lifted, squared] = self.lengths(position);
        let terms = self.scale_radius * (x * x + y * y) + (lifted + 2.0 * height) * lifted * lifted;
        let flatness = self.scale_height / height;
        self.mass * flatness * flatness / (4.0 * PI * height) * (terms / squared) / (squared * squared.sqrt())
    }
}
