//! The order in which solvers and integrators hold the bodies.

use std::borrow::Cow;

use super::{Dynamics, Softenings, pairs};
use crate::bodies::Bodies;
use crate::machine::pages;

/// Bodies keep their own order unless it has more stretches of one softening than this, each of which costs a tree.
const MOST_STRETCHES: usize = 8;

/// The index in [`Bodies`] of the body at each place of the working order, in which those that pull come first.
#[derive(Clone, Debug)]
pub(crate) struct Order {
    /// Empty if each body's place is its index, as in most galaxies, where the list would be a burden.
    indices: Vec<usize>,
    pub count: usize,
    /// How many pull.
    pub sources: usize,
}

impl Order {
    /// That of `bodies`, and the softening of each place.
    pub fn new(bodies: &Bodies, dynamics: &Dynamics) -> (Self, Softenings) {
        let (masses, usual) = (bodies.masses(), dynamics.softening.filter(|_| !dynamics.own_softenings.is_empty()));
        let length = |index: usize| {
            dynamics.own_softenings.of(bodies.ids()[index]).or(usual.map(|usual| usual.length)).unwrap_or(0.0)
        };
        let (count, sources) = (bodies.len(), masses.iter().filter(|&&mass| mass > 0.0).count());
        let is_ragged =
            usual.is_some() && (1..count).filter(|&index| length(index) != length(index - 1)).count() >= MOST_STRETCHES;
        let mut order = Self { indices: Vec::new(), count, sources };
        if is_ragged || masses[sources..].iter().any(|&mass| mass > 0.0) {
            order.indices.extend(0..count);
            order.indices.sort_by_cached_key(|&index| (masses[index] == 0.0, length(index).to_bits()));
        }
        let by_body = usual.map(|usual| Softenings::of(usual, order.indices().map(length)));
        (order, by_body.unwrap_or_else(|| dynamics.softening.into()))
    }

    #[inline]
    pub fn index(&self, place: usize) -> usize {
        self.indices.get(place).copied().unwrap_or(place)
    }

    pub fn indices(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        (0..self.count).map(|place| self.index(place))
    }

    /// A `column` of the bodies in this order.
    pub fn arrange<'a, T: Copy>(&self, column: &'a [T]) -> Cow<'a, [T]> {
        if self.indices.is_empty() { column.into() } else { self.copy(column).into() }
    }

    /// The same, to keep.
    pub fn copy<T: Copy>(&self, column: &[T]) -> Vec<T> {
        pages::collect(self.indices().map(|index| column[index]))
    }

    /// Undoes [`arrange`](Self::arrange).
    pub fn restore<T: Copy>(&self, column: &mut [T]) {
        if !self.indices.is_empty() {
            self.indices.iter().zip(column.to_vec()).for_each(|(&index, value)| column[index] = value);
        }
    }

    /// The places of the pinned among `bodies`.
    pub fn pinned(&self, bodies: &Bodies) -> Vec<usize> {
        (0..self.count).filter(|&place| bodies.pinned()[self.index(place)]).collect()
    }
}

/// The bodies as an integrator's forces need them.
#[derive(Clone, Debug)]
pub(crate) struct Roster {
    pub order: Order,
    /// G m for each that pulls.
    pub strengths: Vec<f64>,
    pub softenings: Softenings,
}

impl Roster {
    pub fn new(bodies: &Bodies, dynamics: &Dynamics) -> Self {
        let (order, softenings) = Order::new(bodies, dynamics);
        let masses = order.indices().take(order.sources).map(|index| bodies.masses()[index]);
        Self { strengths: pages::collect(masses.map(|mass| dynamics.gravitational_constant * mass)), order, softenings }
    }

    /// How many pairs one evaluation of the forces visits.
    pub fn pairs(&self) -> u64 {
        pairs::count(self.order.sources, self.order.count - self.order.sources)
    }
}
