use std::f64::consts::TAU;

use crate::models::potential::CUSP;
use crate::models::profile::{Outline, Spread};
use crate::models::{Fallback, Kind, Parameter, Sphere};

pub const KIND: Kind = Kind {
    name: "hernquist",
    summary: "A bulge or an elliptical galaxy: ρ ∝ 1 / (x (1 + x)³)",
    parameters: &[
        Parameter::MASS,
        Parameter::length("scale_radius", "The radius that holds a quarter of the mass"),
        Parameter::length("cutoff", "Where the bodies fade out").or(Fallback::ScaleRadii(1000.0)).for_bodies(),
    ],
    outline: Some(|[mass, scale_radius, cutoff, ..]| {
        let shape = Hernquist { mass: 1.0, scale_radius };
        Outline::Spread(Spread::faded(mass, scale_radius, cutoff, move |radius| shape.density(radius)))
    }),
    potential: Some(|[mass, scale_radius, ..], _| Box::new(Hernquist { mass, scale_radius })),
};

/// The sphere of Hernquist (1990): ρ = M a / (2π r (r + a)³), M(r) = M r² / (r + a)² and Φ = −M / (r + a).
#[derive(Clone, Copy, Debug)]
pub struct Hernquist {
    /// M.
    pub mass: f64,
    /// a.
    pub scale_radius: f64,
}

impl Sphere for Hernquist {
    fn density(&self, radius: f64) -> f64 {
        let shifted = radius + self.scale_radius;
        self.mass * self.scale_radius / (TAU * radius * shifted * shifted * shifted)
    }

    fn mass_within(&self, radius: f64) -> f64 {
        let share = radius / (radius + self.scale_radius);
        self.mass * share * share
    }

    fn core(&self) -> f64 {
        CUSP * self.scale_radius
    }

    fn potential(&self, radius: f64) -> f64 {
        -self.mass / (radius + self.scale_radius)
    }
}
