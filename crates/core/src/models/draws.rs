//! Random numbers. Each body has its own stream, so its numbers depend on neither the threads nor the other bodies.

use std::f64::consts::TAU;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::vector::Vector;

/// What the numbers are for. Each purpose has its own streams, so that a change to one leaves the other alone.
#[derive(Clone, Copy)]
pub enum Purpose {
    Motion,
    Mass,
}

pub struct Draws(ChaCha8Rng);

impl Draws {
    /// The stream of the body with this id.
    pub fn new(seed: u64, purpose: Purpose, id: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8] = purpose as u8;
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(id);
        Self(generator)
    }

    /// Between 0 and 1, and never either.
    pub fn uniform(&mut self) -> f64 {
        ((self.0.next_u64() >> 12) as f64 + 0.5) * f64::EPSILON
    }

    /// A point on the unit circle.
    pub fn heading(&mut self) -> [f64; 2] {
        let (sine, cosine) = libm::sincos(TAU * self.uniform());
        [cosine, sine]
    }

    /// A point on the unit sphere, off its poles.
    pub fn direction(&mut self) -> Vector {
        let z = 2.0 * self.uniform() - 1.0;
        let ([x, y], across) = (self.heading(), (1.0 - z * z).sqrt());
        [across * x, across * y, z]
    }

    /// Two from the standard Gaussian (Box & Muller 1958).
    pub fn normals(&mut self) -> [f64; 2] {
        let size = (-2.0 * libm::log(self.uniform())).sqrt();
        self.heading().map(|part| size * part)
    }
}
