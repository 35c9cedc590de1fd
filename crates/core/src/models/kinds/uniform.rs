//! A sphere of one density.

use crate::models::draws::Draws;
use crate::models::profile::{Outline, Spread};
use crate::models::{Kind, Parameter};

pub const KIND: Kind = Kind {
    name: "uniform",
    summary: "A sphere of one density",
    parameters: &[Parameter::MASS, Parameter::length("radius", "The edge")],
    outline: Some(|[mass, radius, ..]| Outline::Spread(Spread::sphere(mass, radius, radius, |_| 1.0))),
    potential: None,
};

/// Draws the radial and the two tangential velocities at a `radius`, in a sphere of unit mass and size.
///
/// No isotropic distribution has a sharp edge. This one, f ∝ 1 / √((1 − r²) (1 − v_t²) − v_r²), depends only on the
/// energy and the angular momentum and gives one density throughout: v_t is uniform in a disk, and v_r is a sine.
pub fn velocity(radius: f64, draws: &mut Draws) -> [f64; 3] {
    let (tangential, [east, north], [phase, _]) = (draws.uniform(), draws.heading(), draws.heading());
    let radial = ((1.0 - radius * radius) * (1.0 - tangential)).max(0.0).sqrt();
    [radial * phase, tangential.sqrt() * east, tangential.sqrt() * north]
}
