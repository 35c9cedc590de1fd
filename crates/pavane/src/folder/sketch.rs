//! A record of the paths that is just large enough to draw, whatever the length of the run or the frames that it
//! stores.

use pavane_core::{Bodies, BodyId, Vector};
use pavane_picture::Track;
use serde::{Deserialize, Serialize};

/// More paths than this cannot be told apart.
const MOST_TRACKS: usize = 32;
const MOST_SAMPLES: usize = 2048;
const MOST_POINTS: usize = 16_384;

/// About so many steps before the end, every step is kept, so that even a long run ends in smooth trails.
const FINALE: usize = 256;

/// The size of a position and a velocity.
const STATE: usize = size_of::<[Vector; 2]>();

/// The position and the velocity of each followed body, at some times.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Samples {
    times: Vec<f64>,
    /// Little-endian numbers, [`STATE`] bytes for each body at each time. They are only ever copied, until drawn.
    #[serde(with = "serde_bytes")]
    states: Vec<u8>,
}

impl Samples {
    fn push(&mut self, time: f64, bodies: &Bodies, followed: &[BodyId]) {
        self.times.push(time);
        let state = |index: usize| [bodies.positions()[index], bodies.velocities()[index]];
        for &id in followed {
            let state = bodies.index_of(id).map_or([[f64::NAN; 3]; 2], state);
            self.states
                .extend_from_slice(state.map(|vector| vector.map(f64::to_le_bytes)).as_flattened().as_flattened());
        }
    }

    /// The positions and the velocities of the body at `place` among `count` that are followed.
    fn of(&self, place: usize, count: usize) -> impl Iterator<Item = (Vector, Vector)> {
        let vectors = self.states.as_chunks::<8>().0.as_chunks::<3>().0;
        let states = vectors.chunks_exact(2).skip(place).step_by(count);
        states.map(|state| (state[0].map(f64::from_le_bytes), state[1].map(f64::from_le_bytes)))
    }

    /// Keeps the samples whose places `wanted` picks.
    fn keep(&mut self, wanted: impl Fn(usize) -> bool) {
        let width = self.states.len() / self.times.len().max(1);
        let mut kept = 0;
        for place in (0..self.times.len()).filter(|&place| wanted(place)) {
            self.times[kept] = self.times[place];
            self.states.copy_within(place * width..(place + 1) * width, kept * width);
            kept += 1;
        }
        self.times.truncate(kept);
        self.states.truncate(kept * width);
    }
}

/// The paths of some bodies, sampled at the ends of steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sketch {
    followed: Vec<BodyId>,
    /// About every `stride`-th step from the start. When it is full, every other one is dropped.
    whole: Samples,
    stride: u64,
    /// The latest steps that were seen without a gap, up to step `seen`.
    finale: Samples,
    seen: u64,
    until: f64,
    /// The steps that the run took before the sketch began, which the other counts leave out.
    #[serde(default)]
    skipped: u64,
    /// The name and the mass of each followed body at the start, for when it is gone.
    #[serde(default)]
    origins: Vec<(String, f64)>,
    /// The greatest mass at the start among the other bodies. One that has grown past it is shown as a body.
    #[serde(default)]
    heaviest_other: Option<f64>,
}

impl Sketch {
    /// Begins at the starting state, and follows the bodies of the `view` and the heaviest of those that are `kept`.
    pub fn new(start: f64, until: f64, bodies: &Bodies, kept: Option<&[usize]>, view: &[BodyId]) -> Self {
        let candidates = kept.map_or_else(|| (0..bodies.len()).collect(), <[usize]>::to_vec);
        let mut chosen = heaviest(candidates, bodies.masses());
        chosen.extend(view.iter().filter_map(|&id| bodies.index_of(id)));
        chosen.sort_unstable();
        chosen.dedup();
        let origins = chosen.iter().map(|&index| (bodies.name(index).to_owned(), bodies.masses()[index])).collect();
        let others = (0..bodies.len()).filter(|index| chosen.binary_search(index).is_err());
        let heaviest_other = others.map(|index| bodies.masses()[index]).reduce(f64::max);
        let followed: Vec<_> = chosen.into_iter().map(|index| bodies.ids()[index]).collect();
        let (mut whole, finale) = (Samples::default(), Samples::default());
        whole.push(start, bodies, &followed);
        Self { followed, whole, stride: 1, finale, seen: 0, until, skipped: 0, origins, heaviest_other }
    }

    /// The ids of the bodies that have paths, ascending.
    pub fn followed(&self) -> &[BodyId] {
        &self.followed
    }

    /// The indices of those of the present `bodies` that have no path, but have come to stand out by mergers.
    pub fn grown(&self, bodies: &Bodies) -> Vec<usize> {
        let has_grown = |&index: &usize| {
            self.heaviest_other.is_some_and(|limit| bodies.masses()[index] > limit)
                && self.followed.binary_search(&bodies.ids()[index]).is_err()
        };
        heaviest((0..bodies.len()).filter(has_grown).collect(), bodies.masses())
    }

    /// The same sketch, for a run with another end.
    pub fn ending_at(self, until: f64) -> Self {
        Self { until, ..self }
    }

    /// Allows for so many `steps` that the run took unseen.
    pub fn skip(&mut self, steps: u64) {
        self.skipped += steps;
    }

    /// The step of the next sample of the whole. It is put off a little at random, or regular orbits would be drawn as
    /// dashes.
    fn next_in_whole(&self) -> u64 {
        let place = self.whole.times.len() as u64;
        let scrambled = (place * place).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        place * self.stride + scrambled % self.stride.div_ceil(2)
    }

    /// The next step to see: that of the stride, or one halfway to where the finale is expected to begin.
    pub fn next_step(&self) -> u64 {
        let (times, by_stride) = (&self.whole.times, self.next_in_whole());
        let (Some(&latest), Some(&now)) = (times.last(), self.finale.times.last()) else {
            return self.skipped + by_stride;
        };
        let strides = (times.len() - 1).min(8);
        let step = (latest - times[times.len() - 1 - strides]) / (strides as u64 * self.stride) as f64;
        let before_finale = (self.until - now) / step - FINALE as f64;
        self.skipped + by_stride.min(self.seen.saturating_add(((0.5 * before_finale) as u64).max(1)))
    }

    /// Adds the state after so many `steps`.
    pub fn add(&mut self, steps: u64, time: f64, bodies: &Bodies) {
        let steps = steps - self.skipped;
        if steps == self.next_in_whole() {
            self.whole.push(time, bodies, &self.followed);
            if self.whole.times.len() >= MOST_SAMPLES || self.whole.states.len() >= MOST_POINTS * STATE {
                self.whole.keep(|place| place % 2 == 0);
                self.stride *= 2;
            }
        }
        // While every step is in the whole, there is no need for a finale.
        if steps != self.seen + 1 || self.stride == 1 {
            self.finale.keep(|_| false);
        } else if self.finale.times.len() == FINALE * 3 / 2 {
            self.finale.keep(|place| place >= FINALE / 2);
        }
        self.finale.push(time, bodies, &self.followed);
        self.seen = steps;
    }

    /// The times and the tracks, carried on to the present `bodies`. A track is NaN once its body is gone.
    pub fn paths(&self, time: f64, bodies: &Bodies) -> (Vec<f64>, Vec<Track>) {
        let Self { followed, whole, finale, .. } = self;
        let mut present = Samples::default();
        if finale.times.last().or(whole.times.last()) != Some(&time) {
            present.push(time, bodies, followed);
        }
        let elapsed = |time: f64| (time - whole.times[0]).abs();
        let is_early = |&time: &f64| finale.times.first().is_none_or(|&first| elapsed(time) < elapsed(first));
        let parts = [
            (whole, whole.times.partition_point(is_early)),
            (finale, finale.times.len()),
            (&present, present.times.len()),
        ];

        let track = |(place, &id): (usize, &BodyId)| {
            let (label, mass) = match bodies.index_of(id) {
                Some(index) => (bodies.name(index).to_owned(), bodies.masses()[index]),
                None => self.origins.get(place).cloned().unwrap_or_default(),
            };
            let states = parts.iter().flat_map(|&(samples, count)| samples.of(place, followed.len()).take(count));
            let (positions, velocities) = states.unzip();
            Track { label, mass, positions, velocities, end_time: None }
        };
        let times = parts.iter().flat_map(|&(samples, count)| &samples.times[..count]).copied().collect();
        (times, followed.iter().enumerate().map(track).collect())
    }
}

/// As many of the `candidates` as can be told apart: the heaviest, and an even spread of those that tie for last place,
/// so that each part of a swarm has its share.
fn heaviest(mut candidates: Vec<usize>, masses: &[f64]) -> Vec<usize> {
    if candidates.len() <= MOST_TRACKS {
        return candidates;
    }
    let by_mass = |a: &usize, b: &usize| masses[*b].total_cmp(&masses[*a]);
    let least = masses[*candidates.clone().select_nth_unstable_by(MOST_TRACKS - 1, by_mass).1];
    let mut chosen: Vec<usize> = candidates.iter().copied().filter(|&index| masses[index] > least).collect();
    candidates.retain(|&index| masses[index] == least);
    let room = MOST_TRACKS - chosen.len();
    chosen.extend((0..room).map(|pick| candidates[pick * candidates.len() / room]));
    chosen
}

#[cfg(test)]
mod tests {
    use pavane_core::Body;

    use super::*;

    #[test]
    fn a_long_run_is_thinned_evenly_and_ends_step_by_step() {
        let (bodies, steps) = (Bodies::from_iter([Body::default()]), 10_000_000);
        let (mut sketch, mut calls) = (Sketch::new(0.0, -(steps as f64), &bodies, None, &[]), 0);
        while let step @ ..=10_000_000 = sketch.next_step() {
            sketch.add(step, -(step as f64), &bodies);
            calls += 1;
        }
        let (times, tracks) = sketch.paths(-(steps as f64), &bodies);
        let gaps: Vec<f64> = times.windows(2).map(|pair| pair[0] - pair[1]).collect();
        assert!(calls < 20_000 && times.len() <= MOST_SAMPLES + 2 * FINALE);
        assert_eq!((times[0], tracks[0].positions.len()), (0.0, times.len()));
        assert!(gaps[..1000].iter().all(|gap| (4096.0..12_288.0).contains(gap)));
        assert!(gaps.iter().all(|&gap| gap > 0.0));
        assert!(gaps[gaps.len() - 250..].iter().all(|&gap| gap == 1.0));
    }
}
