//! A massless body between two of its steps, in little memory.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::particle::{Packed, Particle, Predictor};
use super::path::{LEVELS, Span, TICKS, share};
use crate::bodies::BodyId;
use crate::events::Motion;

/// A step is the longest span within this many times what the body wishes for. The error goes as its sixteenth power,
/// and over all the lengths that this allows it has the mean that is aimed at.
const STRETCH: f64 = 1.15;

/// The kicks of a step say nothing of one that is more than this many times as long.
const FARTHEST_GUESS: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Standing {
    Free,
    Pinned,
    Gone,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tracer {
    /// With a guess at the kicks of a step of length `planned`.
    packed: Packed,
    planned: f64,
    /// How long its next step should be.
    pub wish: f64,
    /// When that begins, within the step of the massive bodies.
    pub tick: u64,
    pub id: BodyId,
    pub radius: f64,
    pub standing: Standing,
    /// Whether its next step has been solved, and found to be short enough and without events.
    #[serde(skip)]
    pub is_vetted: bool,
}

impl Tracer {
    pub fn new(id: BodyId, radius: f64, pinned: bool, particle: &Particle, wish: f64) -> Self {
        let standing = if pinned { Standing::Pinned } else { Standing::Free };
        Self {
            packed: Packed::of_motion(particle),
            planned: 1.0,
            wish,
            tick: 0,
            id,
            radius,
            standing,
            is_vetted: false,
        }
    }

    pub fn motion(&self) -> Motion {
        self.packed.motion()
    }

    /// Its next step within one of the massive bodies of this length, unless that would be too short to count.
    #[inline(always)]
    pub fn span(&self, step: f64) -> Option<Span> {
        let parts = step.abs() / (STRETCH * self.wish);
        // The exponent of a number is the logarithm, rounded down.
        let by_wish = if parts < 1.0 { 0 } else { (parts.to_bits() >> 52) as u32 - 1022 };
        let level = by_wish.max(LEVELS.saturating_sub(self.tick.trailing_zeros()));
        (level <= LEVELS).then_some(Span { tick: self.tick, level })
    }

    /// At the end of a step of the massive bodies, its ticks count from the start of the next.
    #[inline(always)]
    pub fn end_round(&mut self, to: u64) {
        if to == TICKS {
            self.tick = 0;
        }
    }

    /// About how many steps it would take in one of this length.
    pub fn pace(&self, step: f64) -> f64 {
        1.0 / share(self.span(step).map_or(1, Span::ticks))
    }

    /// It, ready for a step of this `length`.
    #[inline(always)]
    pub fn unpack<S: Simd>(&self, simd: S, length: f64) -> Particle {
        let mut particle = self.packed.unpack(simd);
        if length != self.planned {
            guess(simd, &mut particle, 0.0, length / self.planned);
        }
        particle
    }

    /// Takes the state of `particle`, whose kicks are for a step of this `length` that began so many lengths `ago`. The
    /// next is `planned`.
    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, simd: S, particle: &mut Particle, length: f64, ago: f64, planned: f64) {
        guess(simd, particle, ago, planned / length);
        (self.packed, self.planned, self.is_vetted) = (particle.pack(simd), planned, false);
    }
}

#[inline(always)]
fn guess<S: Simd>(simd: S, particle: &mut Particle, start: f64, ratio: f64) {
    if (start, ratio) == (1.0, 1.0) {
        // The usual case, whose predictor the compiler works out.
        particle.predict::<S, 3>(simd, &Predictor::new(simd, 1.0, 1.0));
    } else if ratio.abs() <= FARTHEST_GUESS {
        particle.predict::<S, 3>(simd, &Predictor::new(simd, start, ratio));
    } else {
        particle.forget_kicks();
    }
}
