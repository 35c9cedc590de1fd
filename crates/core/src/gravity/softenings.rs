//! Softening lengths that differ from one stretch of bodies to the next.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Softening;
use crate::bodies::BodyId;

/// Stretches of bodies, by their first and last ids, with a softening length of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OwnSoftenings([Option<([BodyId; 2], f64)>; Self::MOST]);

impl OwnSoftenings {
    /// How many stretches there can be.
    pub const MOST: usize = 32;

    /// These, unless they are too many.
    pub fn new(stretches: &[([BodyId; 2], f64)]) -> Option<Self> {
        (stretches.len() <= Self::MOST).then(|| Self(std::array::from_fn(|place| stretches.get(place).copied())))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0[0].is_none()
    }

    /// The length for the body with this `id`, if it has its own.
    pub fn of(&self, id: BodyId) -> Option<f64> {
        self.0
            .iter()
            .map_while(|stretch| *stretch)
            .find(|([first, last], _)| (first..=last).contains(&&id))
            .map(|own| own.1)
    }
}

/// The softening of each body of a sum, counting the sources and then any points. A pair takes the greater of its two.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Softenings {
    /// That of every body after the `stretches`.
    last: Option<Softening>,
    /// Where each earlier stretch ends, and its length.
    stretches: Vec<(usize, f64)>,
}

impl From<Option<Softening>> for Softenings {
    fn from(softening: Option<Softening>) -> Self {
        Self { last: softening, stretches: Vec::new() }
    }
}

impl Softenings {
    /// The kernel of `softening` with these `lengths`, one for each body. Each stretch of equal ones costs a tree, so
    /// they should be sorted.
    pub fn of(softening: Softening, lengths: impl IntoIterator<Item = f64>) -> Self {
        let (mut stretches, mut latest) = (Vec::new(), None);
        for (index, length) in lengths.into_iter().enumerate() {
            stretches.extend(latest.replace(length).filter(|&before| before != length).map(|before| (index, before)));
        }
        Self { last: Some(Softening { length: latest.unwrap_or(softening.length), ..softening }), stretches }
    }

    /// One of them, which has the kernel of all.
    pub fn any(&self) -> Option<Softening> {
        self.last
    }

    /// Whether all are the same.
    pub fn is_uniform(&self) -> bool {
        self.stretches.is_empty()
    }

    /// The same, with each length times `factor`.
    pub fn scaled(&self, factor: f64) -> Self {
        let stretches = self.stretches.iter().map(|&(end, length)| (end, length * factor)).collect();
        Self { last: self.last.map(|last| Softening { length: last.length * factor, ..last }), stretches }
    }

    /// The stretches of so many `sources` and `points`, none of which holds some of each.
    pub(crate) fn stretches(
        &self,
        sources: usize,
        points: usize,
    ) -> impl Iterator<Item = (Range<usize>, Option<Softening>)> {
        let with_length = |length| self.last.map(|last| Softening { length, ..last });
        let ends = self
            .stretches
            .iter()
            .map(move |&(end, length)| (end, with_length(length)))
            .chain([(usize::MAX, self.last)]);
        let ranges = ends.scan(0, |start, (end, softening)| Some((std::mem::replace(start, end)..end, softening)));
        let parts = move |(range, softening): (Range<usize>, _)| {
            [0..sources, sources..sources + points]
                .map(|side| (range.start.max(side.start)..range.end.min(side.end), softening))
        };
        ranges.flat_map(parts).filter(|(range, _)| !range.is_empty())
    }
}
