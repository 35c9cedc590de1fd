//! The pull of a round mass as a softened body feels it. Softening is the same as smoothing the mass with the kernel
//! (Barnes 2012), so a model is in equilibrium only in the smoothed potential.

use super::numerics::{Curve, graded, integrate, panel};
use super::{Distribution, Potential};
use crate::gravity::Kernel;
use crate::vector;

/// The radius of the spline kernel, in softening lengths.
const SPLINE_RADIUS: f64 = 2.8;

/// The softening between two components. Its length may be zero.
#[derive(Clone, Copy, Debug)]
pub struct Smoothing {
    pub kernel: Kernel,
    pub length: f64,
}

impl Smoothing {
    pub const NONE: Self = Self { kernel: Kernel::Plummer, length: 0.0 };

    /// The share of a softened body's mass within a `distance` of it, which is its pull over Newton's.
    pub fn share_within(self, distance: f64) -> f64 {
        let u = distance / (SPLINE_RADIUS * self.length);
        match self.kernel {
            Kernel::Plummer => {
                let cosine = distance / (distance * distance + self.length * self.length).sqrt();
                cosine * cosine * cosine
            }
            Kernel::Spline if u < 0.5 => u * u * u * (32.0 / 3.0 + u * u * (32.0 * u - 38.4)),
            Kernel::Spline if u < 1.0 => {
                u * u * u * (64.0 / 3.0 + u * (-48.0 + u * (38.4 - 32.0 / 3.0 * u))) - 1.0 / 15.0
            }
            Kernel::Spline => 1.0,
        }
    }

    /// The same for a thin `shell` of softened bodies, at a `radius` from its centre.
    fn share_of_shell(self, shell: f64, radius: f64) -> f64 {
        let (nearest, farthest, reach) = ((radius - shell).abs(), radius + shell, SPLINE_RADIUS * self.length);
        match self.kernel {
            Kernel::Plummer => {
                let [near, far] = [nearest, farthest].map(|apart| (apart * apart + self.length * self.length).sqrt());
                2.0 * radius * radius * (farthest / far + (radius - shell) / near) / ((near + far) * (near + far))
            }
            Kernel::Spline if nearest >= reach => f64::from(radius > shell),
            Kernel::Spline if shell < 1e-6 * radius => self.share_within(radius),
            // The sum is over the distance to each part of the shell, in pieces that are smooth.
            Kernel::Spline => {
                let gap = (radius - shell) * farthest;
                let [join, end] = [0.5 * reach, reach].map(|apart| apart.max(nearest).min(farthest));
                let softened = integrate(panel(nearest, join).chain(panel(join, end)), |apart| {
                    self.share_within(apart) * (1.0 + gap / (apart * apart))
                });
                (softened + (farthest - end) * (1.0 + gap / (end * farthest))) / (4.0 * shell)
            }
        }
    }
}

/// The mass that pulls from within a radius: r² times the mean inward pull on that sphere.
pub type Enclosed<'a> = Box<dyn Fn(f64) -> f64 + 'a>;

/// That of a `source` whose bodies are softened.
pub fn of_bodies(source: &Distribution, smoothing: Smoothing) -> Enclosed<'static> {
    let mass = source.mass();
    let Some(profile) = source.profile() else { return Box::new(move |radius| mass * smoothing.share_within(radius)) };
    let mut within = 0.0;
    let shell = |(node, radius): (usize, f64)| {
        let before = std::mem::replace(&mut within, profile.share_within_sphere(radius));
        (profile.grid.radius(node as f64 - 0.5), within - before)
    };
    let shells: Vec<_> = profile.grid.radii().enumerate().map(shell).collect();
    // The nodes lie between the shells, so the table has no steps even where the softening is too short to hide them.
    let outer = profile.edge() + 100.0 * smoothing.length;
    let grid = profile.grid.spanning(profile.grid.radius(0.5).max(0.01 * smoothing.length), outer);
    let curve =
        Curve::new(grid, |radius| integrate(shells.iter().copied(), |shell| smoothing.share_of_shell(shell, radius)));
    Box::new(move |radius| mass * curve.at(radius.min(outer)))
}

/// That of a `background` that is symmetric about the z axis and the x-y plane.
pub fn of_background(background: &dyn Potential) -> Enclosed<'_> {
    let latitudes: Vec<_> = graded(0.02, 1.0).collect();
    Box::new(move |radius| {
        integrate(latitudes.iter().copied(), |sine| {
            let position = [radius * (1.0 - sine * sine).sqrt(), 0.0, radius * sine];
            -radius * vector::dot(background.pull_at(position), position)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_pulls_as_the_sum_of_its_bodies() {
        for &kernel in Kernel::ALL {
            let smoothing = Smoothing { kernel, length: 0.3 };
            for (shell, radius) in [(1.0, 0.5), (1.0, 0.99), (1.0, 1.3), (0.1, 0.2), (0.3, 0.01), (1.0, 3.0)] {
                let cosines = (0..20_000).map(|step| ((f64::from(step) + 0.5) / 10_000.0 - 1.0, 1.0 / 20_000.0));
                let expected = integrate(cosines, |cosine| {
                    let apart = f64::sqrt(radius * radius + shell * shell - 2.0 * radius * shell * cosine);
                    radius * radius * (radius - shell * cosine) * smoothing.share_within(apart) / apart.powi(3)
                });
                let found = smoothing.share_of_shell(shell, radius);
                assert!((found - expected).abs() < 1e-5 * expected.abs() + 1e-9, "{kernel:?} {shell} {radius}");
            }
        }
    }
}
