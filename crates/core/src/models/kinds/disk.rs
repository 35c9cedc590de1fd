//! The exponential disk (Freeman 1970), with the isothermal layer of Spitzer (1942): ρ ∝ exp(−R / a) sech²(z / z₀).

use crate::models::profile::{Outline, Spread};
use crate::models::{Fallback, Kind, Parameter};

/// The disk ends at so many scale radii, beyond which 1e-4 of its mass would lie.
const EDGE: f64 = 12.0;

pub const KIND: Kind = Kind {
    name: "disk",
    summary: "An exponential disk: ρ ∝ exp(−x) sech²(z / z₀)",
    parameters: &[
        Parameter::MASS,
        Parameter::length("scale_radius", "The radius over which the density falls by e"),
        Parameter::length("thickness", "z₀, which is twice the scale height far from the plane")
            .or_zero()
            .or(Fallback::ScaleRadii(0.2)),
    ],
    outline: Some(|[mass, scale_radius, thickness, ..]| {
        let density = move |radius: f64| libm::exp(-radius / scale_radius);
        let round = Spread::sphere(mass, scale_radius, EDGE * scale_radius, density);
        Outline::Spread(Spread { thickness: Some(thickness), ..round })
    }),
    potential: None,
};
