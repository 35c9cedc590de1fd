//! The velocities of a disk, from the Jeans equations (Binney & Tremaine 2008, 4.8.2).
//!
//! At every radius σ_R = Q · 3.36 Σ / κ (Toomre 1964) and σ_φ = σ_R κ / 2Ω. The rotation lags so that
//! ⟨v_φ²⟩ = v_c² + σ_R² (1 + d ln(Σ σ_R²) / d ln R), and σ_z² = ⟨z ∂Φ/∂z⟩.

use std::f64::consts::TAU;

use super::Profile;
use super::draws::Draws;
use super::numerics::Grid;
use super::sheets::Grip;

const STEP: f64 = 0.05;
const TOOMRE: f64 = 3.36;

/// σ_R² is kept below this share of the depth of the potential, beyond which a Gaussian is mostly unbound.
const HOTTEST: f64 = 0.3;

/// A velocity that would escape is drawn again, up to this many times.
const MOST_DRAWS: usize = 32;

/// The motion of a disk at one radius.
#[derive(Clone, Copy)]
pub struct Motion {
    pub circular: f64,
    rotation: f64,
    /// Radial, azimuthal and vertical.
    pub dispersions: [f64; 3],
    escape: f64,
}

impl Motion {
    /// Draws the radial, the azimuthal and the vertical velocity of a body.
    pub fn velocity(&self, draws: &mut Draws) -> [f64; 3] {
        let mut draw = || {
            let ([radial, azimuthal], [vertical, _]) = (draws.normals(), draws.normals());
            let [across, along, upward] = self.dispersions;
            [across * radial, self.rotation + along * azimuthal, upward * vertical]
        };
        let is_bound = |velocity: &[f64; 3]| crate::vector::norm(*velocity) < self.escape;
        (0..MOST_DRAWS).map(|_| draw()).find(is_bound).unwrap_or([0.0, self.circular, 0.0])
    }
}

/// The motion of a disk at every radius.
pub struct Jeans {
    grid: Grid,
    nodes: Vec<Motion>,
    /// The share of the mass that is too hot at this Q for any rotation to balance it.
    pub unsettled: f64,
}

impl Jeans {
    /// For a flat `profile` with this Toomre Q, which is held at each radius with this `grip`.
    pub fn new(profile: &Profile, toomre_q: f64, grip: impl Fn(f64) -> Grip) -> Self {
        let grid = Grid::new(profile.grid.radius(0.0), profile.edge(), STEP);
        let radii: Vec<f64> = grid.radii().collect();
        let grips: Vec<Grip> = radii.iter().map(|&radius| grip(radius)).collect();
        let stiffnesses: Vec<f64> = grips.iter().map(|grip| grip.stiffness.max(f64::MIN_POSITIVE)).collect();
        let circular_squared = |node: usize| stiffnesses[node] * radii[node] * radii[node];
        // κ² / 4Ω². Beside a sharp edge the pull can fall faster than a point's, where epicycles mean nothing.
        let logs: Vec<f64> = stiffnesses.iter().map(|&stiffness| libm::log(stiffness)).collect();
        let epicycle = |node: usize| (1.0 + 0.25 * grid.slope(&logs, node)).clamp(0.25, 2.0);

        // Beyond the edge the field is taken for a point's, so the depth is if anything too small.
        let mut depths = vec![circular_squared(grid.cells); radii.len()];
        for node in (0..grid.cells).rev() {
            depths[node] = depths[node + 1] + 0.5 * grid.step * (circular_squared(node) + circular_squared(node + 1));
        }
        let wanted = |node: usize| {
            let speed = toomre_q * TOOMRE * profile.mass * profile.share_density(radii[node]);
            speed * speed / (4.0 * epicycle(node) * stiffnesses[node])
        };
        let radial = |node: usize| wanted(node).min(HOTTEST * depths[node]);
        let pressure = |node| libm::log((profile.share_density(radii[node]) * radial(node)).max(f64::MIN_POSITIVE));
        let pressures: Vec<f64> = (0..radii.len()).map(pressure).collect();

        // Nothing holds in the pressure at a sharp edge, which counts as its share of the virial.
        let (last, edge) = (grid.cells - 1, profile.edge());
        let mut unsettled =
            TAU * edge * edge * profile.share_density(radii[last]) * radial(last) / circular_squared(last);
        let motion = |node: usize| {
            let mean_square = circular_squared(node) + radial(node) * (1.0 + grid.slope(&pressures, node));
            if mean_square < 0.0 || radial(node) < wanted(node) {
                unsettled += grid.step * radii[node] * profile.share_gradient(radii[node]);
            }
            let azimuthal = (radial(node) * epicycle(node)).min(mean_square).max(0.0);
            Motion {
                circular: circular_squared(node).sqrt(),
                rotation: (mean_square - azimuthal).max(0.0).sqrt(),
                dispersions: [radial(node), azimuthal, grips[node].squeeze].map(f64::sqrt),
                escape: (2.0 * depths[node]).sqrt(),
            }
        };
        let nodes = (0..radii.len()).map(motion).collect();
        Self { grid, nodes, unsettled: unsettled.min(1.0) }
    }

    pub fn at(&self, radius: f64) -> Motion {
        let (cell, along) = self.grid.split(self.grid.place(radius).max(0.0));
        let (from, to) = (&self.nodes[cell], &self.nodes[cell + 1]);
        let between = |from: f64, to: f64| from + along * (to - from);
        Motion {
            circular: between(from.circular, to.circular),
            rotation: between(from.rotation, to.rotation),
            dispersions: [0, 1, 2].map(|axis| between(from.dispersions[axis], to.dispersions[axis])),
            escape: between(from.escape, to.escape),
        }
    }
}
