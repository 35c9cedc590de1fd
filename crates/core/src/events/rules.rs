//! What to look for, and what to do about it.

use serde::{Deserialize, Serialize};

use super::EventKind;
use crate::bodies::Bodies;
use crate::vector::{self, Vector};

/// What to do at an event. Each is also logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Make one body of all that touch.
    Merge,
    /// Let two bodies rebound.
    Bounce,
    /// End the run.
    Stop,
    /// Take out the body, or the lighter of two.
    Remove,
    /// Nothing more.
    Log,
}

impl Action {
    /// Those for a contact.
    pub const ALL: &[Self] = &[Self::Merge, Self::Bounce, Self::Stop, Self::Remove, Self::Log];
    /// Those for any other event.
    pub const AT_A_DISTANCE: &[Self] = &[Self::Log, Self::Stop, Self::Remove];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Merge => "merge",
            Self::Bounce => "bounce",
            Self::Stop => "stop",
            Self::Remove => "remove",
            Self::Log => "log",
        }
    }

    /// Whether the event's body is gone after it.
    pub fn is_final(self) -> bool {
        matches!(self, Self::Merge | Self::Remove)
    }

    /// Whether the bodies' paths are different for it.
    pub fn changes_bodies(self) -> bool {
        self.is_final() || self == Self::Bounce
    }
}

/// The points x with `normal` · x = `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    /// Not zero. It need not have length 1.
    pub normal: Vector,
    /// Its distance from the origin, along the normal.
    pub offset: f64,
}

impl Plane {
    /// How far `position` lies beyond it.
    pub(crate) fn height(&self, position: Vector) -> f64 {
        vector::dot(self.normal, position) / vector::norm(self.normal) - self.offset
    }
}

/// The events of a run; by default none. Two massless bodies never meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// For bodies that are as close as the sum of their radii.
    pub contact: Option<Action>,
    /// The share of the speed along the line of centres that is left after a bounce, if not all.
    pub restitution: Option<f64>,
    /// For each least distance between two bodies that is below this one.
    pub approach: Option<(f64, Action)>,
    /// For a body that goes beyond this distance from the origin.
    pub escape: Option<(f64, Action)>,
    /// For a body that passes through this plane, either way.
    pub crossing: Option<(Plane, Action)>,
}

impl Rules {
    /// The same without contacts, if none of `bodies` has a radius.
    pub fn suiting(self, bodies: &Bodies) -> Self {
        let is_sized = self.contact.is_some() && bodies.radii().iter().any(|&radius| radius > 0.0);
        if is_sized { self } else { Self { contact: None, restitution: None, ..self } }
    }

    /// Whether nothing can happen.
    pub fn is_empty(&self) -> bool {
        self.actions().next().is_none()
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = Action> {
        [self.contact, self.approach.map(|it| it.1), self.escape.map(|it| it.1), self.crossing.map(|it| it.1)]
            .into_iter()
            .flatten()
    }

    /// The distance beyond which nothing happens to a pair whose radii add up to `radii`.
    pub(crate) fn reach(&self, radii: f64) -> f64 {
        self.contact.map_or(0.0, |_| radii).max(self.approach.map_or(0.0, |it| it.0))
    }

    /// Whether a body at `position` could meet an event of its own by moving no farther than `travel`.
    #[inline]
    pub(crate) fn may_catch(&self, position: Vector, travel: f64) -> bool {
        self.escape.is_some_and(|(distance, _)| vector::norm(position) + travel >= distance)
            || self.crossing.is_some_and(|(plane, _)| plane.height(position).abs() <= travel)
    }

    pub(crate) fn kind_of_contact(action: Action) -> EventKind {
        match action {
            Action::Merge => EventKind::Merge,
            Action::Bounce => EventKind::Bounce,
            _ => EventKind::Contact,
        }
    }
}
