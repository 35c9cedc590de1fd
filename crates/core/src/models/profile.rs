//! Where the bodies of a model lie: its mass profile as a table, which can be inverted.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::sync::Arc;

use libm::{exp, pow};

use super::numerics::{Grid, graded, integrate, panel};
use super::sheets::Sheet;
use super::shells::Smoothing;

/// The table begins at this share of the scale. Within it the density is taken for a power law.
const INNERMOST: f64 = 1e-4;
const STEP: f64 = 0.025;

/// A fade like exp(−x²) ends at this x, where it is 1e-7.
pub(super) const END_OF_FADE: f64 = 4.0;

/// What a kind of model says of its bodies.
pub(super) enum Outline {
    Point(f64),
    Spread(Spread),
}

/// A mass that is spread about a centre.
#[derive(Clone)]
pub(super) struct Spread {
    pub mass: f64,
    /// The radius that holds that mass, if there is more beyond.
    pub holds_within: Option<f64>,
    /// In any unit. For a disk it is the surface density.
    pub density: Arc<dyn Fn(f64) -> f64 + Send + Sync>,
    /// The smallest radius at which the density bends.
    pub scale: f64,
    /// There are no bodies beyond it.
    pub edge: f64,
    /// The z₀ of a disk, which may be 0; `None` for a sphere.
    pub thickness: Option<f64>,
}

impl Spread {
    pub fn sphere(mass: f64, scale: f64, edge: f64, density: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self { mass, holds_within: None, density: Arc::new(density), scale: scale.min(edge), edge, thickness: None }
    }

    /// A sphere whose endless `density` is multiplied by exp(−(r / cutoff)²).
    pub fn faded(mass: f64, scale: f64, cutoff: f64, density: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        let faded = move |radius: f64| density(radius) * exp(-(radius / cutoff) * (radius / cutoff));
        Self::sphere(mass, scale.min(cutoff), END_OF_FADE * cutoff, faded)
    }
}

/// The mass of a model's bodies, as functions of radius. For a disk, or in a plane, that is the distance from the axis.
#[derive(Clone, Debug)]
pub enum Distribution {
    /// One body of this mass.
    Point(f64),
    /// Many bodies.
    Spread(Profile),
}

impl Distribution {
    /// In a plane, the surface density of a sphere follows the density in its equator.
    pub(super) fn new(outline: Outline, planar: bool) -> Self {
        match outline {
            Outline::Point(mass) => Self::Point(mass),
            Outline::Spread(spread) if planar => Self::Spread(Profile::new(Spread { thickness: Some(0.0), ..spread })),
            Outline::Spread(spread) => Self::Spread(Profile::new(spread)),
        }
    }

    /// That of all its bodies.
    pub fn mass(&self) -> f64 {
        match self {
            Self::Point(mass) => *mass,
            Self::Spread(profile) => profile.mass,
        }
    }

    /// The z₀ of sech²(z / z₀), which is 0 in a plane; `None` if it is round.
    pub fn thickness(&self) -> Option<f64> {
        self.profile()?.spread.thickness
    }

    /// Its table, unless it is a point.
    pub fn profile(&self) -> Option<&Profile> {
        if let Self::Spread(profile) = self { Some(profile) } else { None }
    }

    /// The mass for each volume; or for each area, if it has a [thickness](Self::thickness).
    pub fn density(&self, radius: f64) -> f64 {
        self.profile().filter(|profile| radius <= profile.edge()).map_or(0.0, |it| it.mass * it.share_density(radius))
    }

    /// The mass within a radius.
    pub fn mass_within(&self, radius: f64) -> f64 {
        self.mass() * self.profile().map_or(1.0, |profile| profile.share_within(radius))
    }

    /// The speed of a circular orbit at each of `radii`, under its own pull alone and with no softening. For a disk
    /// that is in its middle plane.
    pub fn circular_speeds(&self, radii: &[f64], gravitational_constant: f64) -> Vec<f64> {
        let flat = self.profile().filter(|_| self.thickness().is_some());
        let sheet = flat.map(|profile| Sheet::new(profile, 0.0, Smoothing::NONE));
        let squared = |radius: f64| match &sheet {
            _ if radius <= 0.0 => 0.0,
            Some(sheet) => sheet.grip(radius).stiffness.max(0.0) * radius * radius,
            None => self.mass_within(radius) / radius,
        };
        radii.iter().map(|&radius| (gravitational_constant * squared(radius)).sqrt()).collect()
    }

    /// The softening length that suits so many bodies: a quarter of their spacing within the half-mass radius, but no
    /// more than would blur the core or the thickness. A plane gets twice that, since close passes are commoner there.
    pub fn softening(&self, count: usize) -> Option<f64> {
        let profile = self.profile().filter(|profile| profile.mass > 0.0)?;
        let length = 0.5 * profile.radius_holding(0.5) / libm::cbrt(count as f64);
        let length = match self.thickness() {
            Some(0.0) => 2.0 * length,
            Some(thickness) => length.min(0.5 * thickness),
            None => length,
        };
        Some(length.min(0.25 * profile.scale()))
    }
}

/// The share of a spread mass that lies within each radius.
#[derive(Clone)]
pub struct Profile {
    spread: Spread,
    pub(super) mass: f64,
    pub(super) grid: Grid,
    /// What makes the density's integral 1.
    factor: f64,
    /// At each node.
    pub(super) shares: Vec<f64>,
    /// Their derivatives by the logarithm of the radius.
    rates: Vec<f64>,
}

impl Profile {
    fn new(spread: Spread) -> Self {
        let grid = Grid::new(INNERMOST * spread.scale, spread.edge, STEP);
        let mut profile = Self { mass: spread.mass, spread, grid, factor: 1.0, shares: Vec::new(), rates: Vec::new() };
        let (mut before, mut total) = (0.0, 0.0);
        for radius in grid.radii() {
            total += integrate(panel(before, radius), |radius| profile.share_gradient(radius));
            profile.shares.push(total);
            profile.rates.push(radius * profile.share_gradient(radius));
            before = radius;
        }
        profile.shares.iter_mut().chain(&mut profile.rates).for_each(|share| *share /= total);
        profile.factor = 1.0 / total;
        profile.mass /= profile.spread.holds_within.map_or(1.0, |radius| profile.share_within(radius));
        profile
    }

    /// The smallest radius at which the density bends.
    pub fn scale(&self) -> f64 {
        self.spread.scale
    }

    /// The radius beyond which there are no bodies.
    pub fn edge(&self) -> f64 {
        self.spread.edge
    }

    pub(super) fn thickness(&self) -> Option<f64> {
        self.spread.thickness
    }

    /// The density for unit mass, without the cut at the edge.
    pub(super) fn share_density(&self, radius: f64) -> f64 {
        self.factor * (self.spread.density)(radius)
    }

    /// The derivative of the share by the radius.
    pub(super) fn share_gradient(&self, radius: f64) -> f64 {
        self.share_density(radius) * if self.thickness().is_some() { TAU * radius } else { 4.0 * PI * radius * radius }
    }

    fn share_within(&self, radius: f64) -> f64 {
        let place = self.grid.place(radius);
        let beyond = |from| integrate(panel(from, radius), |radius| self.share_gradient(radius));
        match radius {
            ..=0.0 => 0.0,
            _ if radius >= self.edge() => 1.0,
            _ if place < 0.0 => beyond(0.0),
            _ => self.shares[self.grid.split(place).0] + beyond(self.grid.radius(self.grid.split(place).0 as f64)),
        }
    }

    /// The share within a sphere, even if this is a thick disk.
    pub(super) fn share_within_sphere(&self, radius: f64) -> f64 {
        let Some(thickness) = self.thickness().filter(|&thickness| thickness > 0.0) else {
            return self.share_within(radius);
        };
        let slice = |z: f64| 2.0 * layer(z, thickness) * self.share_within((radius * radius - z * z).sqrt());
        integrate(graded(thickness, radius.min(HIGHEST * thickness)), slice)
    }

    /// The radius within which this `share` of the mass lies.
    pub fn radius_holding(&self, share: f64) -> f64 {
        let Some(cell) = self.shares[..self.grid.cells].partition_point(|&within| within < share).checked_sub(1) else {
            return self.grid.radius(0.0) * pow(share / self.shares[0], self.shares[0] / self.rates[0]);
        };
        // Across a cell the rate is taken for a straight line, which makes the share a parabola.
        let wanted = (share - self.shares[cell]) / (self.shares[cell + 1] - self.shares[cell]);
        let (from, to) = (self.rates[cell], self.rates[cell + 1]);
        let along = wanted * (from + to) / (from + (from * from + wanted * (to * to - from * from)).sqrt());
        self.grid.radius(cell as f64 + along.min(1.0))
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Spread { scale, edge, thickness, .. } = &self.spread;
        let mut fields = f.debug_struct("Profile");
        fields.field("mass", &self.mass).field("scale", scale).field("edge", edge).field("thickness", thickness);
        fields.finish_non_exhaustive()
    }
}

/// Sums over the height of a disk end at so many times z₀, where its density is 1e-8 of that in the middle.
pub(super) const HIGHEST: f64 = 10.0;

/// The share of a disk's mass for each unit of height: sech²(z / z₀) / 2 z₀.
pub(super) fn layer(height: f64, thickness: f64) -> f64 {
    let fall = exp(-2.0 * height.abs() / thickness);
    2.0 * fall / (thickness * (1.0 + fall) * (1.0 + fall))
}
