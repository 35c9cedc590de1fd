//! The isotropic distribution function of a sphere in any round potential, by Eddington's (1916) inversion:
//! f(ℰ) = (1 / √8 π²) d/dℰ ∫₀^ℰ (dρ/dΨ) dΨ / √(ℰ − Ψ), with Ψ and ℰ counted down from the potential at the edge.
//!
//! The density is taken as linear in Ψ between the nodes of its profile. The integral is then exact, f is constant
//! between the same nodes, and a speed can be drawn from a table with no rejection.

use std::f64::consts::PI;

use super::Profile;
use super::draws::Draws;
use super::numerics::{Grid, integrate, panel};

/// The speeds of a sphere's bodies.
pub struct Eddington {
    grid: Grid,
    /// The potential at each node above that at the first, which keeps the digits of a core.
    heights: Vec<f64>,
    /// For a body at each node, the running total of its chances to have an energy in each cell from there outward.
    chances: Vec<Vec<f64>>,
    /// The share of the mass for which f would have to be negative. It is taken for zero there.
    pub unsettled: f64,
}

impl Eddington {
    /// For `profile` in the field of the mass that is `enclosed` by each radius.
    pub fn new(profile: &Profile, enclosed: impl Fn(f64) -> f64) -> Self {
        let (grid, heights) = (profile.grid, heights(profile.grid, enclosed));
        let phase_densities = phase_densities(profile, &heights);
        let mut unsettled = 0.0;
        let row = |node: usize| {
            let (mut total, mut negative, mut before) = (0.0, 0.0, 0.0);
            let chance = |cell: usize| {
                let kinetic = heights[cell + 1] - heights[node];
                let volume = kinetic * kinetic.sqrt();
                let chance = phase_densities[cell] * (volume - std::mem::replace(&mut before, volume));
                (total, negative) = (total + chance.max(0.0), negative - chance.min(0.0));
                total
            };
            let row = (node..grid.cells).map(chance).collect();
            let share = profile.shares[node + 1] - profile.shares[node];
            unsettled += share * if total > negative { negative / total } else { 1.0 };
            row
        };
        let chances = (0..grid.cells).map(row).collect();
        Self { grid, heights, chances, unsettled }
    }

    /// Draws the speed of a body at `radius`.
    pub fn speed(&self, radius: f64, draws: &mut Draws) -> f64 {
        let place = self.grid.place(radius).clamp(0.0, self.grid.cells as f64);
        let node = self.grid.split(place + 0.5).0;
        let (row, heights) = (&self.chances[node], &self.heights[node..]);
        let drawn = draws.uniform() * row[row.len() - 1];
        let cell = row[..row.len() - 1].partition_point(|&total| total < drawn);
        // Where f is constant, the cube of the speed is uniform.
        let [slow, fast] =
            [cell, cell + 1].map(|end| 2.0 * (heights[end] - heights[0])).map(|square| square * square.sqrt());
        let speed = libm::cbrt(slow + draws.uniform() * (fast - slow));

        // The body is not quite at the node: it keeps the same share of the speed that would take it to the edge.
        let ((cell, along), top) = (self.grid.split(place), self.heights[self.grid.cells]);
        let height = self.heights[cell] + along * (self.heights[cell + 1] - self.heights[cell]);
        speed * ((top - height) / (top - heights[0])).max(0.0).sqrt()
    }
}

fn heights(grid: Grid, enclosed: impl Fn(f64) -> f64) -> Vec<f64> {
    let (mut height, mut before) = (0.0, grid.radius(0.0));
    let climb = |radius| {
        let from = std::mem::replace(&mut before, radius);
        height += integrate(panel(from, radius), |radius| enclosed(radius) / (radius * radius));
        height
    };
    grid.radii().map(climb).collect()
}

/// The mean of f over the energies of each cell, for unit mass.
fn phase_densities(profile: &Profile, heights: &[f64]) -> Vec<f64> {
    let cells = profile.grid.cells;
    // Rounding may leave no difference between two nodes, far out from a deep well.
    let fall = |values: &[f64], cell: usize| match heights[cell + 1] - heights[cell] {
        0.0 => 0.0,
        rise => (values[cell] - values[cell + 1]) / rise,
    };
    let densities: Vec<f64> = profile.grid.radii().map(|radius| profile.share_density(radius)).collect();
    let slopes: Vec<f64> = (0..cells).map(|cell| fall(&densities, cell)).collect();
    let integral = |node: usize| {
        let root = |end: usize| (heights[end] - heights[node]).sqrt();
        (node..cells).map(|cell| 2.0 * slopes[cell] * (root(cell + 1) - root(cell))).sum()
    };
    let integrals: Vec<f64> = (0..=cells).map(integral).collect();
    (0..cells).map(|cell| fall(&integrals, cell) / (8f64.sqrt() * PI * PI)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::{Kind, Model};

    /// Compares f with its formula in the binding energy, for unit mass and scale radius and a cutoff far away.
    fn check(name: &str, depth: fn(f64) -> f64, formula: fn(f64) -> f64) {
        let sphere = Model::new(Kind::named(name).unwrap(), &[1.0, 1.0, 1e5]).unwrap().distribution(false).unwrap();
        let profile = sphere.profile().unwrap();
        let found = phase_densities(profile, &heights(profile.grid, |radius| sphere.mass_within(radius)));
        for radius in [0.01, 0.1, 0.5, 1.0, 3.0, 10.0, 50.0] {
            let cell = profile.grid.place(radius) as usize;
            let ratio = found[cell] / formula(depth(profile.grid.radius(cell as f64 + 0.5)));
            assert!((ratio - 1.0).abs() < 0.015, "{name} at {radius}: {ratio}");
        }
    }

    #[test]
    fn plummer_has_the_polytrope_of_index_five() {
        check("plummer", |r| 1.0 / r.hypot(1.0), |energy| 24.0 * 2f64.sqrt() / (7.0 * PI.powi(3)) * energy.powf(3.5));
    }

    #[test]
    fn hernquist_has_the_function_of_his_equation_17() {
        let formula = |energy: f64| {
            let (q, rest) = (energy.sqrt(), 1.0 - energy);
            let terms =
                3.0 * q.asin() + q * rest.sqrt() * (1.0 - 2.0 * energy) * (8.0 * energy * energy - 8.0 * energy - 3.0);
            terms / (8.0 * 2f64.sqrt() * PI.powi(3) * rest.powf(2.5))
        };
        check("hernquist", |r| 1.0 / (1.0 + r), formula);
    }
}
