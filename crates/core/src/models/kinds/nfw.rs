use std::f64::consts::PI;

use libm::{exp, log1p};

use crate::models::potential::CUSP;
use crate::models::profile::{END_OF_FADE, Outline, Spread};
use crate::models::{Fallback, Kind, Parameter, Sphere};
use crate::units::Dimension;

pub const KIND: Kind = Kind {
    name: "nfw",
    summary: "A halo of dark matter: ρ ∝ 1 / (x (1 + x)²)",
    parameters: &[
        Parameter::mass("mass", "The mass within the virial radius"),
        Parameter::length("scale_radius", "Where the slope of the density is −2"),
        Parameter::new("concentration", Dimension::NUMBER, 1.0..=1e3, "The virial radius over the scale radius"),
        Parameter::new("taper", Dimension::NUMBER, 0.1..=10.0, "The width of the fade beyond it, in virial radii")
            .or(Fallback::Quantity("0.5"))
            .for_bodies(),
    ],
    // The fade is exp(−((r − virial) / width)²), which leaves the density and its slope whole at the virial radius.
    outline: Some(|[mass, scale_radius, concentration, taper, ..]| {
        let (shape, virial) = (Nfw::new(1.0, scale_radius, concentration), concentration * scale_radius);
        let density = move |radius: f64| {
            let beyond = (radius / virial - 1.0).max(0.0) / taper;
            shape.density(radius) * exp(-beyond * beyond)
        };
        let spread = Spread::sphere(mass, scale_radius, virial * (1.0 + END_OF_FADE * taper), density);
        Outline::Spread(Spread { holds_within: Some(virial), ..spread })
    }),
    potential: Some(|[mass, scale_radius, concentration, ..], _| Box::new(Nfw::new(mass, scale_radius, concentration))),
};

/// The halo of Navarro, Frenk & White (1997). With x = r / a: ρ = Mₛ / (4π a³ x (1 + x)²),
/// M(r) = Mₛ (ln(1 + x) − x / (1 + x)) and Φ = −Mₛ ln(1 + x) / r.
#[derive(Clone, Copy, Debug)]
pub struct Nfw {
    /// Mₛ.
    pub scale_mass: f64,
    /// a.
    pub scale_radius: f64,
}

impl Nfw {
    /// The one that has this `mass` within `concentration` scale radii.
    pub fn new(mass: f64, scale_radius: f64, concentration: f64) -> Self {
        Self { scale_mass: mass / growth(concentration), scale_radius }
    }
}

/// ln(1 + x) − x / (1 + x). Where those would cancel, it is Σ uⁿ / n from n = 2, with u = x / (1 + x).
fn growth(x: f64) -> f64 {
    let u = x / (1.0 + x);
    if u > 0.25 { log1p(x) - u } else { u * u * (2..29).rev().fold(0.0, |sum, n| sum * u + 1.0 / f64::from(n)) }
}

impl Sphere for Nfw {
    fn density(&self, radius: f64) -> f64 {
        self.scale_mass / (4.0 * PI * radius * (radius + self.scale_radius) * (radius + self.scale_radius))
    }

    fn mass_within(&self, radius: f64) -> f64 {
        self.scale_mass * growth(radius / self.scale_radius)
    }

    fn core(&self) -> f64 {
        CUSP * self.scale_radius
    }

    fn potential(&self, radius: f64) -> f64 {
        let x = radius / self.scale_radius;
        -self.scale_mass / self.scale_radius * if x == 0.0 { 1.0 } else { log1p(x) / x }
    }
}
