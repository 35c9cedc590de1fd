//! The path of the massive bodies through one of their steps, as a swarm reads it.
//!
//! The step is halved again and again into spans. Its own polynomial is good to 1e-12 midway, so the halves are solved
//! too, and theirs to 1e-15. A span starts where the longest span before it ends, so that the path has no jumps beyond
//! the rounding of those spans' own kicks, and a close pass keeps its digits.

use fearless_simd::prelude::*;

use super::forces::Stage;
use super::particle::{Coefficients, Particle, Predictor};
use crate::machine::simd::vectorized;

/// How often a step can be halved. Time within it is counted in the shortest spans.
pub const LEVELS: u32 = 62;
pub const TICKS: u64 = 1 << LEVELS;

/// A reader remembers the spans of so many sources together.
const MOST_REMEMBERED: usize = 1024;

/// The share of a step that is so many ticks.
#[inline(always)]
pub fn share(ticks: u64) -> f64 {
    ticks as i64 as f64 * (1.0 / TICKS as f64)
}

/// A step that has been halved `level` times, and starts at a `tick` that suits that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub tick: u64,
    pub level: u32,
}

impl Span {
    #[inline(always)]
    pub fn ticks(self) -> u64 {
        TICKS >> self.level
    }

    #[inline(always)]
    pub fn end(self) -> u64 {
        self.tick + self.ticks()
    }
}

/// One step of the sources, solved.
#[derive(Default)]
pub struct Path {
    /// Which step, so that a reader knows what to forget.
    pub number: u64,
    pub step: f64,
    /// The length that the next is to have.
    pub next_step: f64,
    pub whole: Vec<Particle>,
    pub halves: [Vec<Particle>; 2],
}

/// A source during one span.
#[derive(Clone, Copy, Default)]
pub struct Source {
    pub particle: Particle,
    pub stage: Stage,
    /// A bound on how much its velocity changes.
    pub swerve: f64,
}

impl Source {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, particle: Particle, coefficients: &Coefficients<S>) -> Self {
        let mut stage = Stage::default();
        particle.begin(&mut stage);
        particle.place::<S, 3>(coefficients, &mut stage);
        Self { particle, stage, swerve: particle.swerve(simd) }
    }
}

/// The number of a path, and a span of it.
type Key = (u64, Span);

/// Works out spans as they are asked for, and remembers the latest. What it remembers changes no bit.
#[derive(Default)]
pub struct Reader {
    entries: Vec<(Option<Key>, Vec<Source>)>,
    starts: Vec<Particle>,
}

impl Reader {
    #[inline(always)]
    pub fn sources<S: Simd>(&mut self, simd: S, path: &Path, span: Span) -> &[Source] {
        let place = self.find(simd, path, span);
        &self.entries[place].1
    }

    #[inline(always)]
    fn find<S: Simd>(&mut self, simd: S, path: &Path, span: Span) -> usize {
        if self.entries.is_empty() {
            let count = (MOST_REMEMBERED / path.whole.len().max(1)).clamp(4, 256).next_power_of_two();
            self.entries.resize(count, Default::default());
        }
        // The spans of the first few levels never share a place, nor do neighbours.
        let first = if span.level < 7 { 1 << span.level } else { 37 * u64::from(span.level) };
        let place = (first + (span.tick >> (LEVELS - span.level))) as usize & (self.entries.len() - 1);
        if self.entries[place].0 != Some((path.number, span)) {
            self.work_out(simd, path, span, place);
        }
        place
    }

    #[inline(never)]
    fn work_out<S: Simd>(&mut self, simd: S, path: &Path, span: Span, place: usize) {
        let (half, within) = (&path.halves[usize::from(span.tick >= TICKS / 2)], span.tick % (TICKS / 2));
        let mut starts = Vec::new();
        if within > 0 {
            let level = LEVELS - within.trailing_zeros();
            let before = Span { tick: span.tick - (TICKS >> level), level };
            let place = self.find(simd, path, before);
            starts = std::mem::take(&mut self.starts);
            starts.clear();
            starts.extend(self.entries[place].1.iter().map(|source| source.particle));
            vectorized!(simd, {
                let coefficients = Coefficients::new(simd, path.step * share(before.ticks()));
                for particle in &mut starts {
                    particle.advance::<S, 3>(simd, &coefficients);
                }
            });
        }
        let (key, sources) = &mut self.entries[place];
        *key = Some((path.number, span));
        sources.clear();
        vectorized!(simd, {
            let coefficients = Coefficients::new(simd, path.step * share(span.ticks()));
            let predictor = Predictor::new(simd, 2.0 * share(within), 2.0 * share(span.ticks()));
            for (number, &solved) in if span.level == 0 { &path.whole } else { half }.iter().enumerate() {
                let mut particle = solved;
                if span.level > 1 {
                    particle.predict::<S, 3>(simd, &predictor);
                    particle.start_from(starts.get(number).unwrap_or(&solved));
                    particle.measure(simd);
                }
                sources.push(Source::new(simd, particle, &coefficients));
            }
        });
        if within > 0 {
            self.starts = starts;
        }
    }
}
