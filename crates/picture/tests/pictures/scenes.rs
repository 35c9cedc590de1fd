//! Scenes whose motion is known exactly.

use std::f64::consts::TAU;

use pavane_picture::{Orbits, Track};

/// A body's name, its mass and its position at any time.
pub type Body<'a> = (&'a str, f64, &'a dyn Fn(f64) -> [f64; 3]);

pub const SUN: Body = ("Sun", 1.0, &|_| [0.0; 3]);
pub const PLANET: Body = ("planet", 1e-6, &|t| circle(1.0, t));

pub fn circle(radius: f64, turns: f64) -> [f64; 3] {
    [radius * (TAU * turns).cos(), radius * (TAU * turns).sin(), 0.0]
}

/// Samples the bodies at the start and after each of `steps` equal steps.
pub fn scene(steps: u32, step: f64, bodies: &[Body]) -> Orbits {
    let times: Vec<f64> = (0..=steps).map(|index| f64::from(index) * step).collect();
    let track = |&(label, mass, path): &Body| Track {
        label: label.into(),
        mass,
        positions: times.iter().map(|&t| path(t)).collect(),
        velocities: times.iter().map(|t| [0, 1, 2].map(|i| (path(t + 1e-5)[i] - path(t - 1e-5)[i]) / 2e-5)).collect(),
        end_time: None,
    };
    Orbits { tracks: bodies.iter().map(track).collect(), times, ..Orbits::default() }
}

/// A repeatable stream of numbers from 0 to 1.
pub fn random(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    }
}
