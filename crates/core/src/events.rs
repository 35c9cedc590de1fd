//! Things that happen to bodies at an instant.

use crate::bodies::{Bodies, BodyId};
use crate::vector;

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// Two point masses fell onto each other, which ends the run.
    Singularity,
}

impl EventKind {
    /// The word for it in a log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Singularity => "singularity",
        }
    }
}

/// The record of something that happened to a pair of bodies. It holds ids, so it outlives any change to the columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// When.
    pub time: f64,
    /// What.
    pub kind: EventKind,
    /// The lighter of the two.
    pub body: BodyId,
    /// The heavier of the two.
    pub other: BodyId,
    /// Their separation.
    pub distance: f64,
    /// Their relative speed.
    pub speed: f64,
}

impl Event {
    /// The record for the bodies at two indices, as they stand at `time`.
    pub fn between(kind: EventKind, time: f64, bodies: &Bodies, [first, second]: [usize; 2]) -> Self {
        let (body, other) =
            if bodies.masses()[first] < bodies.masses()[second] { (first, second) } else { (second, first) };
        Self {
            time,
            kind,
            body: bodies.ids()[body],
            other: bodies.ids()[other],
            distance: vector::distance(bodies.positions()[body], bodies.positions()[other]),
            speed: vector::distance(bodies.velocities()[body], bodies.velocities()[other]),
        }
    }
}
