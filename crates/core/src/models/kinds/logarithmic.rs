use std::f64::consts::PI;

use crate::models::potential::closing_on;
use crate::models::{Fallback, Kind, Parameter, Potential};
use crate::units::Dimension;
use crate::vector::Vector;

pub const KIND: Kind = Kind {
    name: "logarithmic",
    summary: "A flat rotation curve: Φ = ½ v² ln(1 + (R² + z² / q²) / a²)",
    parameters: &[
        Parameter::new("speed", Dimension::SPEED, 1e-40..=1e40, "v, the circular speed far out"),
        Parameter::length("scale_radius", "a, the radius of the core"),
        Parameter::new("flattening", Dimension::NUMBER, 0.5..=2.0, "q, the axis ratio of the potential")
            .or(Fallback::Quantity("1")),
    ],
    outline: None,
    potential: Some(|[speed, scale_radius, flattening, ..], gravitational_constant| {
        Box::new(Logarithmic { strength: speed * speed / gravitational_constant, scale_radius, flattening })
    }),
};

/// The logarithmic potential (Binney & Tremaine 2008, 2.3.2), counted from its centre. With s² = a² + R² + z² / q²:
/// Φ = ½ v² ln(s² / a²), and ρ = v² ((2q² + 1) a² + R² + (2 − 1 / q²) z²) / (4π q² s⁴).
#[derive(Clone, Copy, Debug)]
pub struct Logarithmic {
    /// v², over G.
    pub strength: f64,
    /// a.
    pub scale_radius: f64,
    /// q.
    pub flattening: f64,
}

impl Logarithmic {
    /// a², R² + z² / q² and 1 / q².
    fn squares(&self, [x, y, z]: Vector) -> [f64; 3] {
        let stretch = 1.0 / (self.flattening * self.flattening);
        [self.scale_radius * self.scale_radius, x * x + y * y + z * z * stretch, stretch]
    }
}

impl Potential for Logarithmic {
    fn potential_at(&self, position: Vector) -> f64 {
        let [core, apart, _] = self.squares(position);
        0.5 * self.strength * libm::log1p(apart / core)
    }

    fn pull_at(&self, position @ [x, y, z]: Vector) -> Vector {
        let [core, apart, stretch] = self.squares(position);
        let factor = -self.strength / (core + apart);
        [factor * x, factor * y, factor * z * stretch]
    }

    fn closing(&self, position: Vector, move_by: Vector) -> f64 {
        closing_on(self.scale_radius, position, move_by)
    }

    fn density_at(&self, position @ [x, y, z]: Vector) -> f64 {
        let [core, apart, stretch] = self.squares(position);
        let terms = (2.0 + stretch) * core + stretch * (x * x + y * y + (2.0 - stretch) * z * z);
        self.strength / (4.0 * PI) * terms / (core + apart) / (core + apart)
    }
}
