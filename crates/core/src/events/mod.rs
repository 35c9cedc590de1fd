//! Things that happen to bodies at an instant, and are found along the curved path between the ends of a step.
//!
//! [`Rules`] say what to look for and what to do. An integrator gives each body's path as a `curve`; the `sieve` picks
//! the pairs that come near, `detect` times their events, and a `scene` carries those out in order of time.

mod change;
mod curve;
pub(crate) mod detect;
mod ledger;
mod rules;
mod scene;
mod sieve;

use serde::{Deserialize, Serialize};

pub(crate) use self::change::{Change, rebound, replay};
pub(crate) use self::curve::{Curve, Motion};
pub use self::ledger::Loss;
pub use self::rules::{Action, Plane, Rules};
pub(crate) use self::scene::{Case, Outcome, Scene};
use crate::bodies::{Bodies, BodyId};
use crate::vector;

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventKind {
    /// Two point masses fell onto each other. That ends the run, unless one is of a swarm, which is then lost.
    Singularity,
    /// One body went into another.
    Merge,
    /// Two bodies rebounded.
    Bounce,
    /// Two bodies touched, and did neither.
    Contact,
    /// The distance between two bodies was at its least.
    Approach,
    /// A body went too far from the origin.
    Escape,
    /// A body passed through a plane.
    Crossing,
}

impl EventKind {
    /// The word for it in a log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Singularity => "singularity",
            Self::Merge => "merge",
            Self::Bounce => "bounce",
            Self::Contact => "contact",
            Self::Approach => "approach",
            Self::Escape => "escape",
            Self::Crossing => "crossing",
        }
    }
}

/// The record of something that happened to a body or a pair. It holds ids, so it outlives any change to the columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// When.
    pub time: f64,
    /// What.
    pub kind: EventKind,
    /// The lighter of the two.
    pub body: BodyId,
    /// The heavier of the two, or the same if it happened to one alone.
    pub other: BodyId,
    /// Their separation, or a lone body's distance from the origin.
    pub distance: f64,
    /// Their relative speed, or its own.
    pub speed: f64,
}

impl Event {
    /// The record for the bodies at two indices, as they stand at `time`.
    pub fn between(kind: EventKind, time: f64, bodies: &Bodies, [first, second]: [usize; 2]) -> Self {
        let (body, other) =
            if bodies.masses()[first] < bodies.masses()[second] { (first, second) } else { (second, first) };
        let relative = [bodies.positions(), bodies.velocities()].map(|column| vector::sub(column[body], column[other]));
        Self::new(kind, time, [bodies.ids()[body], bodies.ids()[other]], relative)
    }

    pub(crate) fn new(kind: EventKind, time: f64, [body, other]: [BodyId; 2], [apart, passing]: Motion) -> Self {
        Self { time, kind, body, other, distance: vector::norm(apart), speed: vector::norm(passing) }
    }
}

/// An event, and what came of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// What happened.
    pub event: Event,
    /// What was done.
    pub action: Action,
    /// The mass that the event's `body` had.
    pub mass: f64,
    /// What it took from the totals.
    pub loss: Loss,
    /// Whether it is only one of the hops of a body that rests on another, which are not worth a line in a log.
    pub is_resting: bool,
}

impl Report {
    /// One that took nothing from the totals.
    pub fn new(event: Event, action: Action, mass: f64) -> Self {
        Self { event, action, mass, loss: Loss::default(), is_resting: false }
    }
}
