use crate::models::profile::Outline;
use crate::models::{Kind, Parameter, Sphere};

pub const BLACK_HOLE: Kind = Kind {
    name: "black_hole",
    summary: "One body at the centre",
    parameters: &[Parameter::MASS],
    outline: Some(|[mass, ..]| Outline::Point(mass)),
    potential: None,
};

pub const KIND: Kind = Kind {
    name: "point",
    summary: "A point mass, never softened",
    parameters: &[Parameter::MASS],
    outline: None,
    potential: Some(|[mass, ..], _| Box::new(Point { mass })),
};

/// A point mass: Φ = −M / r.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// M.
    pub mass: f64,
}

impl Sphere for Point {
    fn density(&self, _: f64) -> f64 {
        0.0
    }

    fn mass_within(&self, _: f64) -> f64 {
        self.mass
    }

    fn potential(&self, radius: f64) -> f64 {
        -self.mass / radius
    }

    fn core(&self) -> f64 {
        0.0
    }
}
