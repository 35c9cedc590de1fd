//! Filling the columns of a group on all threads, each body from its own streams.

use std::ops::Range;

use super::MassLaw;
use super::draws::{Draws, Purpose};
use crate::bodies::Bodies;
use crate::machine::Workers;
use crate::vector::Vector;

/// The bodies of one job.
const CHUNK: usize = 4096;

/// Some `members` of `bodies`, whose ids are consecutive, and the means to draw them.
pub(super) struct Filling<'a> {
    pub bodies: &'a mut Bodies,
    pub members: Range<usize>,
    pub seed: u64,
    pub workers: &'a Workers,
}

impl Filling<'_> {
    /// The stream of the member at a place in a chunk.
    fn streams(&self, purpose: Purpose) -> impl Fn(usize, usize) -> Draws + Sync + use<> {
        let (seed, first) = (self.seed, self.bodies.ids().get(self.members.start).map_or(0, |id| id.0));
        move |chunk, place| Draws::new(seed, purpose, first + (chunk * CHUNK + place) as u64)
    }

    /// Shares a `total` mass among them by a `law`, or else equally.
    pub fn masses(&mut self, total: f64, law: Option<&MassLaw>) {
        let stream = self.streams(Purpose::Mass);
        let masses = &mut self.bodies.sizes_mut().0[self.members.clone()];
        let Some(law) = law else { return masses.fill(total / self.members.len() as f64) };
        self.workers.for_each(&mut masses.chunks_mut(CHUNK).collect::<Vec<_>>(), |chunk, masses| {
            for (place, mass) in masses.iter_mut().enumerate() {
                *mass = law.quantile(stream(chunk, place).uniform());
            }
        });
        let factor = total / masses.iter().sum::<f64>();
        masses.iter_mut().for_each(|mass| *mass *= factor);
    }

    /// Gives each the position and the velocity that `draw` makes of its stream.
    pub fn motion(&mut self, draw: impl Fn(&mut Draws) -> (Vector, Vector) + Sync) {
        let (stream, members) = (self.streams(Purpose::Motion), self.members.clone());
        let (positions, velocities) = self.bodies.motion_mut();
        let chunks = positions[members.clone()].chunks_mut(CHUNK).zip(velocities[members].chunks_mut(CHUNK));
        self.workers.for_each(&mut chunks.collect::<Vec<_>>(), |chunk, (positions, velocities)| {
            for (place, (position, velocity)) in positions.iter_mut().zip(velocities.iter_mut()).enumerate() {
                let (at, moving) = draw(&mut stream(chunk, place));
                // Adding zero turns −0 into 0.
                (*position, *velocity) = (at.map(|x| x + 0.0), moving.map(|v| v + 0.0));
            }
        });
    }
}
