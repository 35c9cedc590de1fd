//! What happened between the frames of a run.

use pavane_core::BodyId;

use crate::LoggedEvent;

/// The events that an [`Analysis`](super::Analysis) heeds, each list in order of time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// Who went into whom.
    pub mergers: Vec<Merger>,
    /// The distances that are known exactly.
    pub encounters: Vec<Encounter>,
}

/// One body going into another, which keeps its id.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merger {
    /// When.
    pub time: f64,
    /// The one that is gone.
    pub body: BodyId,
    /// The one that goes on.
    pub into: BodyId,
    /// The mass that it gains.
    pub mass: f64,
}

/// An event at which two bodies touched, or were at their nearest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encounter {
    /// When.
    pub time: f64,
    /// What kind of event.
    pub evidence: Evidence,
    /// The lighter and the heavier.
    pub ids: [BodyId; 2],
    /// Their separation.
    pub distance: f64,
    /// Their relative speed.
    pub speed: f64,
}

impl Encounter {
    /// The one that `event` records, if it is of such a kind.
    pub(crate) fn of(event: &LoggedEvent) -> Option<Self> {
        let &LoggedEvent { time, ids, distance, speed, .. } = event;
        Some(Self { time, evidence: Evidence::of_event(&event.kind)?, ids, distance, speed })
    }
}

/// How a distance is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// From a logged least distance.
    Approach,
    /// From a merger.
    Merge,
    /// From a bounce.
    Bounce,
    /// From a logged contact.
    Contact,
    /// From the cubic path between two frames.
    Interpolated,
    /// From a frame: the first or the last, or one of some that are too far apart to show the path between them.
    Frame,
}

impl Evidence {
    const EVENTS: [Self; 4] = [Self::Approach, Self::Merge, Self::Bounce, Self::Contact];

    /// The word for it, which for an event is its kind.
    pub fn name(self) -> &'static str {
        match self {
            Self::Approach => "approach",
            Self::Merge => "merge",
            Self::Bounce => "bounce",
            Self::Contact => "contact",
            Self::Interpolated => "interpolated",
            Self::Frame => "frame",
        }
    }

    /// That of an event of this `kind`, if it tells how near two bodies came.
    pub fn of_event(kind: &str) -> Option<Self> {
        Self::EVENTS.into_iter().find(|evidence| evidence.name() == kind)
    }

    /// Whether the run itself found it.
    pub fn is_exact(self) -> bool {
        Self::EVENTS.contains(&self)
    }
}
