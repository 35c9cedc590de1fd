//! A record of the paths that is just large enough to draw, whatever the length of the run or the frames that it stores.

use pavane_core::{Bodies, BodyId, Vector};
use pavane_picture::Track;
use serde::{Deserialize, Serialize};

/// More paths than this cannot be told apart.
const MOST_TRACKS: usize = 32;
const MOST_SAMPLES: usize = 4096;
const MOST_POINTS: usize = 32_768;

/// The states of some bodies at the end of every `stride`-th step. When it is full, every other one is dropped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sketch {
    followed: Vec<BodyId>,
    stride: u64,
    times: Vec<f64>,
    /// For each time, the position and the velocity of each followed body.
    states: Vec<[Vector; 2]>,
}

impl Sketch {
    /// Begins at the starting state, and follows the heaviest of the bodies that are `kept`.
    pub fn new(time: f64, bodies: &Bodies, kept: Option<&[usize]>) -> Self {
        let mut chosen = kept.map_or_else(|| (0..bodies.len()).collect(), <[usize]>::to_vec);
        if chosen.len() > MOST_TRACKS {
            let masses = bodies.masses();
            chosen.select_nth_unstable_by(MOST_TRACKS, |&a, &b| masses[b].total_cmp(&masses[a]).then(a.cmp(&b)));
            chosen.truncate(MOST_TRACKS);
            chosen.sort_unstable();
        }
        let followed = chosen.into_iter().map(|index| bodies.ids()[index]).collect();
        let mut sketch = Self { followed, stride: 1, times: Vec::new(), states: Vec::new() };
        sketch.push(time, bodies);
        sketch
    }

    pub fn next_step(&self) -> u64 {
        self.times.len() as u64 * self.stride
    }

    /// Adds the state at [`next_step`](Self::next_step).
    pub fn add(&mut self, time: f64, bodies: &Bodies) {
        self.push(time, bodies);
        let width = self.followed.len();
        if self.times.len() >= MOST_SAMPLES || self.states.len() >= MOST_POINTS {
            self.times = self.times.iter().step_by(2).copied().collect();
            self.states = self.states.chunks(width).step_by(2).flatten().copied().collect();
            self.stride *= 2;
        }
    }

    fn push(&mut self, time: f64, bodies: &Bodies) {
        self.times.push(time);
        let state = |index: usize| [bodies.positions()[index], bodies.velocities()[index]];
        self.states.extend(self.followed.iter().map(|&id| bodies.index_of(id).map_or([[f64::NAN; 3]; 2], state)));
    }

    /// The times and the tracks, carried on to the present `bodies`, and the positions of those that have no track.
    pub fn finish(mut self, time: f64, bodies: &Bodies) -> (Vec<f64>, Vec<Track>, Vec<Vector>) {
        if self.times.last() != Some(&time) {
            self.push(time, bodies);
        }
        let track = |(place, &id): (usize, &BodyId)| {
            let index = bodies.index_of(id)?;
            let states = self.states.iter().skip(place).step_by(self.followed.len());
            let (positions, velocities) = states.map(|&[position, velocity]| (position, velocity)).unzip();
            Some(Track { label: bodies.name(index).to_owned(), mass: bodies.masses()[index], positions, velocities })
        };
        let tracks = self.followed.iter().enumerate().filter_map(track).collect();
        let others =
            bodies.ids().iter().zip(bodies.positions()).filter(|(id, _)| self.followed.binary_search(id).is_err());
        (self.times, tracks, others.map(|(_, &position)| position).collect())
    }
}
