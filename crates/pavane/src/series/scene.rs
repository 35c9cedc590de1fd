//! Going through the frames, with the masses and the identities that mergers have left at each.

use pavane_core::{Bodies, Vector, vector};
use pavane_formats::InputError;

use super::{Analysis, Merger, Source};
use crate::folder::{Item, find};

/// Some of the bodies, at one frame.
pub(crate) struct Scene {
    pub time: f64,
    /// One that is gone has NaN for its motion, and no mass.
    pub bodies: Bodies,
    /// The index of each among the bodies of the analysis.
    indices: Vec<usize>,
    /// What each weighs, or last weighed.
    masses: Vec<f64>,
    /// The place of the body that each went into, or else its own.
    heirs: Vec<usize>,
    /// How many mergers have happened.
    merged: usize,
}

impl Scene {
    fn new(all: &Bodies, indices: Vec<usize>) -> Self {
        let bodies = all.subset(&indices);
        let (masses, heirs) = (bodies.masses().to_vec(), (0..indices.len()).collect());
        Self { time: f64::NAN, bodies, indices, masses, heirs, merged: 0 }
    }

    /// The place in the scene of what the body at `index` has become, unless that is gone.
    pub fn find(&self, index: usize) -> Option<usize> {
        let mut place = self.indices.binary_search(&index).ok()?;
        while self.heirs[place] != place {
            place = self.heirs[place];
        }
        self.is_present(place).then_some(place)
    }

    /// The index, among the bodies of the analysis, of the one at `place`.
    pub fn index(&self, place: usize) -> usize {
        self.indices[place]
    }

    pub fn is_present(&self, place: usize) -> bool {
        vector::is_finite(&self.bodies.positions()[place])
    }

    fn begin(&mut self, time: f64) {
        self.time = time;
        let (positions, velocities) = self.bodies.motion_mut();
        [positions, velocities].into_iter().for_each(|column| column.fill([f64::NAN; 3]));
    }

    fn fill(&mut self, place: usize, position: Vector, velocity: Vector) {
        let (positions, velocities) = self.bodies.motion_mut();
        (positions[place], velocities[place]) = (position, velocity);
    }

    /// Carries out the mergers up to its time, once it is filled.
    fn complete(&mut self, analysis: &Analysis) -> &Self {
        for &Merger { time, body, into, mass } in &analysis.mergers[self.merged..] {
            let [body, into] = [body, into].map(|id| self.bodies.index_of(id));
            // A frame at the very time of a merger may be from just before it.
            if analysis.is_past(time, self.time) || body.is_some_and(|body| self.is_present(body)) {
                break;
            }
            if let Some(into) = into {
                self.masses[into] += mass;
                // Only a body that is still itself can be an heir, so no damaged log makes a ring.
                if let Some(body) = body.filter(|_| self.heirs[into] == into) {
                    self.heirs[body] = into;
                }
            }
            self.merged += 1;
        }
        for place in 0..self.masses.len() {
            self.bodies.sizes_mut().0[place] = if self.is_present(place) { self.masses[place] } else { 0.0 };
        }
        self
    }
}

impl Analysis<'_> {
    /// Shows `each` frame of the bodies at the indices that are `wanted`.
    pub(crate) fn replay(&self, mut wanted: Vec<usize>, mut each: impl FnMut(&Scene)) -> Result<(), InputError> {
        wanted.sort_unstable();
        wanted.dedup();
        let mut scene = Scene::new(&self.bodies, wanted);
        match self.source {
            Source::Memory { times, motion, .. } => {
                let [positions, velocities] = motion.map(|rows| rows.chunks_exact(self.bodies.len().max(1)));
                for (&time, (positions, velocities)) in times.iter().zip(positions.zip(velocities)) {
                    scene.begin(time);
                    for place in 0..scene.indices.len() {
                        scene.fill(place, positions[scene.index(place)], velocities[scene.index(place)]);
                    }
                    each(scene.complete(self));
                }
            }
            Source::Folder { folder, .. } => {
                let (ids, mut next) = (scene.bodies.ids().to_vec(), 0);
                let mut show = |scene: &mut Scene| {
                    if !scene.time.is_nan() {
                        each(scene.complete(self));
                    }
                };
                folder.read_bodies(&ids, |item| match item {
                    Item::Frame(moment) => {
                        show(&mut scene);
                        scene.begin(moment.time);
                    }
                    Item::Body(id, position, velocity) => {
                        if let Some(place) = find(&scene.bodies, id, &mut next) {
                            scene.fill(place, position, velocity);
                        }
                    }
                })?;
                show(&mut scene);
            }
        }
        Ok(())
    }
}
