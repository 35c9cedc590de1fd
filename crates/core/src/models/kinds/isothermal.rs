//! Stars that lie as an isothermal gas would in an NFW well: ρ ∝ exp(−Φ / σ²) = exp(W ln(1 + x) / x), where W is the
//! central depth of the well over σ². That mass has no end, so the value at an edge is taken off.
//!
//! The well gives only the shape. It pulls only if the galaxy also has it, as a halo or a background.

use super::Nfw;
use crate::models::profile::{Outline, Spread};
use crate::models::{Fallback, Kind, Parameter, Sphere};
use crate::units::Dimension;

pub const KIND: Kind = Kind {
    name: "isothermal_in_nfw",
    summary: "Stars as an isothermal gas lies in an NFW well: ρ ∝ exp(W ln(1 + x) / x), less its value at the edge",
    parameters: &[
        Parameter::MASS,
        Parameter::length("scale_radius", "That of the well"),
        Parameter::new("depth", Dimension::NUMBER, 0.1..=100.0, "W, the well's central potential over σ²")
            .or(Fallback::Quantity("10")),
        Parameter::length("radius", "The edge").or(Fallback::ScaleRadii(10.0)),
    ],
    outline: Some(|[mass, scale_radius, depth, edge, ..]| {
        let well = Nfw { scale_mass: depth * scale_radius, scale_radius };
        let at_edge = well.potential(edge);
        let density = move |radius| libm::expm1(at_edge - well.potential(radius)).max(0.0);
        // The density falls by e within 2 / W scale radii, and the bulk of the mass lies a few times farther out.
        Outline::Spread(Spread::sphere(mass, scale_radius * (6.0 / depth).min(1.0), edge, density))
    }),
    potential: None,
};
