//! The pull of a flat mass, summed ring by ring with its thickness and its softening.

use std::f64::consts::{FRAC_PI_2, PI};

use super::Profile;
use super::numerics::{Curve, Grid, graded};
use super::profile::{HIGHEST, layer};
use super::shells::Smoothing;

/// Even unsoftened bodies are smoothed over this share of the scale, so that the pull of a thin ring stays finite.
const LEAST_SMOOTHING: f64 = 1e-4;

/// How a disk is held at one radius, as a mean over its height.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grip {
    /// The inward pull over the radius: Ω².
    pub stiffness: f64,
    /// The height times the pull toward the plane, which by the virial theorem is σ_z².
    pub squeeze: f64,
}

/// A flat source, as a disk of some thickness feels it.
pub struct Sheet<'a> {
    source: &'a Profile,
    /// The distance within which the pull between two columns is smooth.
    blur: f64,
    /// Between two columns of unit mass a distance apart: the pull along the plane over that distance, and the squeeze.
    stiffness: Curve,
    squeeze: Option<Curve>,
}

impl<'a> Sheet<'a> {
    /// For a target of this `thickness`.
    pub fn new(source: &'a Profile, thickness: f64, smoothing: Smoothing) -> Self {
        let blur = smoothing.length.max(LEAST_SMOOTHING * source.scale());
        let smoothing = Smoothing { length: blur, ..smoothing };
        let offsets = offsets(source.thickness().unwrap_or(0.0), thickness, blur);
        let grid = Grid::new(0.01 * blur, 100.0 * (source.edge() + thickness + blur), 0.05);
        let table = |weight: fn(&Offset) -> f64| {
            Curve::new(grid, |across| {
                let term = |offset: &Offset| {
                    let apart = (across * across + offset.height * offset.height).sqrt();
                    weight(offset) * smoothing.share_within(apart) / (apart * apart * apart)
                };
                offsets.iter().map(term).sum()
            })
        };
        let squeeze = (thickness > 0.0).then(|| table(|offset| offset.moment * offset.height));
        Self { source, blur, stiffness: table(|offset| offset.share), squeeze }
    }

    pub fn grip(&self, radius: f64) -> Grip {
        let edge = self.source.edge();
        let (nearest, width) = (radius.min(edge), self.blur.min(self.source.scale()));
        let inner = graded(0.1 * self.source.scale(), 0.5 * nearest);
        let below = graded(width, 0.5 * nearest).map(|(gap, weight)| (nearest - gap, weight));
        let above = graded(width, edge - nearest).map(|(gap, weight)| (nearest + gap, weight));
        let mut grip = Grip::default();
        for (ring, weight) in inner.chain(below).chain(above) {
            let mass = self.source.mass * self.source.share_gradient(ring) * weight / PI;
            let peak = ((radius - ring).abs() + self.blur) / (radius * ring).sqrt();
            for (angle, weight) in graded(peak.min(2.0), FRAC_PI_2) {
                // Opposite sides are taken together, so that what cancels between them does so exactly.
                let sine = libm::sin(0.5 * angle);
                for versine in [2.0 * sine * sine, 2.0 - 2.0 * sine * sine] {
                    let apart = ((radius - ring) * (radius - ring) + 2.0 * radius * ring * versine).sqrt();
                    let inward = radius - ring + ring * versine;
                    grip.stiffness += mass * weight * self.stiffness.at(apart) * inward / radius;
                    grip.squeeze += self.squeeze.as_ref().map_or(0.0, |squeeze| mass * weight * squeeze.at(apart));
                }
            }
        }
        grip
    }
}

/// Pairs of a target and a source whose heights differ by this much, either way.
struct Offset {
    height: f64,
    /// Their share of all pairs.
    share: f64,
    /// That times the target's mean height, counted away from the source.
    moment: f64,
}

fn offsets(source: f64, target: f64, blur: f64) -> Vec<Offset> {
    let (thinner, thicker) = (source.min(target), source.max(target));
    if thicker == 0.0 {
        return vec![Offset { height: 0.0, share: 1.0, moment: 0.0 }];
    }
    let within_thinner: Vec<_> = match thinner {
        0.0 => vec![(0.0, 1.0)],
        _ => (-40..=40)
            .map(|step| 0.25 * thinner * f64::from(step))
            .map(|z| (z, 0.25 * thinner * layer(z, thinner)))
            .collect(),
    };
    let offset = |(height, weight): (f64, f64)| {
        let mut offset = Offset { height, share: 0.0, moment: 0.0 };
        for &(z, part) in &within_thinner {
            let share = 2.0 * weight * part * layer(z + height, thicker);
            offset.share += share;
            offset.moment += share * if target == thicker { z + height } else { -z };
        }
        offset
    };
    graded(blur.min(thicker), HIGHEST * (source + target)).map(offset).collect()
}
