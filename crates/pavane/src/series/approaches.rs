//! How near each other body came to one.

use pavane_core::BodyId;
use pavane_core::vector::{norm, sub};
use pavane_formats::InputError;

use super::scene::Scene;
use super::span::{Motion, Span};
use super::{Analysis, Encounter, Evidence, Source};
use crate::Which;

/// The nearest that a body came to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Approach {
    /// Which came.
    pub id: BodyId,
    /// Its name, which may be empty.
    pub name: String,
    /// The least distance between their centres.
    pub distance: f64,
    /// When.
    pub time: f64,
    /// Their relative speed then.
    pub speed: f64,
    /// How that is known.
    pub evidence: Evidence,
}

impl Approach {
    /// How many are listed, unless another number is asked for.
    pub const USUAL_COUNT: usize = 10;
}

/// The nearest so far.
#[derive(Clone, Copy)]
struct Record {
    distance: f64,
    time: f64,
    speed: f64,
    evidence: Evidence,
}

impl Record {
    const NONE: Self = Self { distance: f64::INFINITY, time: f64::NAN, speed: f64::NAN, evidence: Evidence::Frame };

    fn offer(&mut self, other: Self) {
        if other.distance < self.distance {
            *self = other;
        }
    }

    fn of([position, velocity]: Motion, time: f64, evidence: Evidence) -> Self {
        Self { distance: norm(position), time, speed: norm(velocity), evidence }
    }
}

/// The records of all bodies, as the frames go by.
struct Watch {
    records: Vec<Record>,
    /// Which have an event, and so need no guesses.
    are_logged: Vec<bool>,
    /// The motion of each in the last frame, relative to the target; NaN if it had none.
    offsets: Vec<Motion>,
    /// The time of that frame, and the place of the target in it.
    last: Option<(f64, usize)>,
}

impl Watch {
    fn see(&mut self, scene: &Scene, target: usize) {
        let (positions, velocities) = (scene.bodies.positions(), scene.bodies.velocities());
        // No path leads from one body to the one that it went into.
        let began = self.last.filter(|&(_, place)| place == target).map(|(time, _)| time);
        for place in (0..scene.bodies.len()).filter(|&place| place != target) {
            let to = [sub(positions[place], positions[target]), sub(velocities[place], velocities[target])];
            let (from, index) = (std::mem::replace(&mut self.offsets[place], to), scene.index(place));
            let record = &mut self.records[index];
            record.offer(Record::of(to, scene.time, Evidence::Frame));
            let Some(began) = began.filter(|_| !self.are_logged[index]) else { continue };
            let span = Span { from, to, duration: scene.time - began };
            if norm(to[0]) - 2.0 * span.reach() < record.distance && span.is_smooth() {
                for share in span.minima() {
                    record.offer(Record::of(span.at(share), began + share * span.duration, Evidence::Interpolated));
                }
            }
        }
        self.last = Some((scene.time, target));
    }
}

impl Analysis<'_> {
    /// The `count` bodies that came nearest to `body`, the nearest first.
    ///
    /// A pair with a logged approach, merger, bounce or contact has the exact values of that event. For any other the
    /// distance is minimised along the cubic between each two frames, where those are close enough for that.
    pub fn approaches(&self, body: impl Into<Which>, count: usize) -> Result<Vec<Approach>, InputError> {
        let (target, all) = (self.index(&body.into())?, self.bodies.len());
        let wanted: Vec<usize> = (0..all).filter(|&index| self.is_stored(index)).collect();
        let mut records = vec![Record::NONE; all];
        self.each_encounter_of(target, |other, &Encounter { time, evidence, distance, speed, .. }| {
            records[other].offer(Record { distance, time, speed, evidence });
        })?;
        let are_logged = records.iter().map(|record| record.evidence.is_exact()).collect();
        let mut watch = Watch { records, are_logged, offsets: vec![[[f64::NAN; 3]; 2]; wanted.len()], last: None };
        self.replay(wanted, |scene| scene.find(target).into_iter().for_each(|place| watch.see(scene, place)))?;

        let records = watch.records;
        let mut order: Vec<usize> = (0..all).filter(|&index| records[index].distance.is_finite()).collect();
        order.sort_by(|&a, &b| records[a].distance.total_cmp(&records[b].distance));
        let approach = |index: usize| {
            let Record { distance, time, speed, evidence } = records[index];
            let (id, name) = (self.bodies.ids()[index], self.bodies.name(index).to_owned());
            Approach { id, name, distance, time, speed, evidence }
        };
        Ok(order.into_iter().take(count).map(approach).collect())
    }

    /// Shows `each` encounter of the body at `target`, or of what it had become by then, with the index of the other.
    fn each_encounter_of(&self, target: usize, mut each: impl FnMut(usize, &Encounter)) -> Result<(), InputError> {
        let descent: Vec<_> = self.descent(target).collect();
        let mut consider = |encounter: &Encounter| {
            let before = descent.iter().take_while(|merger| self.is_past(encounter.time, merger.time));
            let own = before.last().map_or(self.bodies.ids()[target], |merger| merger.into);
            let other = encounter.ids.iter().position(|&id| id == own).map(|side| encounter.ids[1 - side]);
            if let Some(other) = other.and_then(|id| self.bodies.index_of(id)) {
                each(other, encounter);
            }
        };
        match self.source {
            Source::Memory { encounters, .. } => encounters.iter().for_each(consider),
            Source::Folder { folder, .. } => folder.each_encounter(|encounter| consider(&encounter))?,
        }
        Ok(())
    }
}
