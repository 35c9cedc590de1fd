//! Visits every pair once, on all threads, in an order that the threads cannot change.
//!
//! The pairs within a set are those within each half and those between the halves. The pairs between two sets fall into
//! four quarters, and two diagonal quarters share no body. So jobs that run together never touch the same sums, and
//! each body receives its terms in an order fixed by the recursion alone.

use crate::machine::{Cancelled, Workers};

/// Below this many pairs, waking other threads costs more than it saves.
pub(crate) const WORTH_THREADS: u64 = 30_000;

/// Below this many pairs, a sum ends too soon to be worth abandoning.
pub(crate) const WORTH_CANCELLING: u64 = 10_000_000;

/// The number of pairs among `sources`, and between them and `tracers`.
pub(crate) fn count(sources: usize, tracers: usize) -> u64 {
    let (sources, tracers) = (sources as u64, tracers as u64);
    sources * sources.saturating_sub(1) / 2 + sources * tracers
}

/// Adds the interactions of small sets of items to the sums that the items hold.
pub(crate) trait Tiles<T>: Sync {
    /// Every pair of `items`, both ways.
    fn within(&self, items: &mut [T]);
    /// Each of `these` with each of `those`, both ways.
    fn between(&self, these: &mut [T], those: &mut [T]);
    /// Each of `sources` on each of `targets`, one way.
    fn onto(&self, sources: &[T], targets: &mut [T]);
}

/// One pass over the pairs.
pub(crate) struct Pass<'a, K> {
    pub tiles: K,
    /// The most items on a side of a tile. It sets the order of the sums, so it must not depend on the threads.
    pub side: usize,
    pub workers: &'a Workers,
    /// Whether to give way to an interrupt.
    pub cancellable: bool,
}

impl<K> Pass<'_, K> {
    /// Whether the sums are complete.
    pub fn outcome(&self) -> Result<(), Cancelled> {
        if self.cancellable && self.workers.interrupt().is_requested() { Err(Cancelled) } else { Ok(()) }
    }

    /// Every pair of `items`.
    pub fn within<T: Send>(&self, items: &mut [T])
    where
        K: Tiles<T>,
    {
        if items.len() <= self.side {
            self.tiles.within(items);
        } else if self.outcome().is_ok() {
            let (front, back) = halves(items);
            self.workers.join(|| self.within(front), || self.within(back));
            self.between(front, back);
        }
    }

    fn between<T: Send>(&self, these: &mut [T], those: &mut [T])
    where
        K: Tiles<T>,
    {
        if these.len().max(those.len()) <= self.side {
            self.tiles.between(these, those);
        } else if self.outcome().is_ok() {
            let ((these_front, these_back), (those_front, those_back)) = (halves(these), halves(those));
            self.workers.join(|| self.between(these_front, those_front), || self.between(these_back, those_back));
            self.workers.join(|| self.between(these_front, those_back), || self.between(these_back, those_front));
        }
    }

    /// Each of `sources` on each of `targets`.
    pub fn onto<T: Send + Sync>(&self, sources: &[T], targets: &mut [T])
    where
        K: Tiles<T>,
    {
        if targets.len() <= 1 || targets.len() * sources.len() <= self.side * self.side {
            self.tiles.onto(sources, targets);
        } else if self.outcome().is_ok() {
            let (front, back) = halves(targets);
            self.workers.join(|| self.onto(sources, front), || self.onto(sources, back));
        }
    }
}

fn halves<T>(items: &mut [T]) -> (&mut [T], &mut [T]) {
    items.split_at_mut(items.len() / 2)
}
