use std::f64::consts::PI;

use crate::models::potential::CUSP;
use crate::models::profile::{Outline, Spread};
use crate::models::{Fallback, Kind, Parameter, Sphere};
use crate::vector::{self, Vector};

pub const KIND: Kind = Kind {
    name: "plummer",
    summary: "A cluster with a core: ρ ∝ (1 + x²)^(−5/2)",
    parameters: &[
        Parameter::MASS,
        Parameter::length("scale_radius", "The radius of the core"),
        Parameter::length("cutoff", "Where the bodies fade out").or(Fallback::ScaleRadii(100.0)).for_bodies(),
    ],
    outline: Some(|[mass, scale_radius, cutoff, ..]| {
        let shape = Plummer { mass: 1.0, scale_radius };
        Outline::Spread(Spread::faded(mass, scale_radius, cutoff, move |radius| shape.density(radius)))
    }),
    potential: Some(|[mass, scale_radius, ..], _| Box::new(Plummer { mass, scale_radius })),
};

/// The sphere of Plummer (1911). With s² = r² + a²: ρ = 3 M a² / 4π s⁵, M(r) = M r³ / s³ and Φ = −M / s.
#[derive(Clone, Copy, Debug)]
pub struct Plummer {
    /// M.
    pub mass: f64,
    /// a.
    pub scale_radius: f64,
}

impl Plummer {
    /// 1 / s.
    fn nearness(&self, radius: f64) -> f64 {
        1.0 / (radius * radius + self.scale_radius * self.scale_radius).sqrt()
    }
}

impl Sphere for Plummer {
    fn density(&self, radius: f64) -> f64 {
        let near = self.nearness(radius);
        0.75 / PI * self.mass * (self.scale_radius * near) * (self.scale_radius * near) * near * near * near
    }

    fn mass_within(&self, radius: f64) -> f64 {
        let cosine = radius * self.nearness(radius);
        self.mass * cosine * cosine * cosine
    }

    fn core(&self) -> f64 {
        self.scale_radius
    }

    /// The formulas are smooth already, and need only be kept from dividing zero by zero.
    fn radius_of(&self, position: Vector) -> f64 {
        vector::norm(position).max(CUSP * self.scale_radius)
    }

    fn potential(&self, radius: f64) -> f64 {
        -self.mass * self.nearness(radius)
    }
}
