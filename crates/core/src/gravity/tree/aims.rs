//! What each target cell needs: whether any of its bodies is wanted, and how strong a pull its errors are set against.
//!
//! A crude walk estimates the pull before the real one. Where that turns out too high, as it does where pulls cancel,
//! the real walk is taken again for those leaves alone, against the pull that it found.

use std::sync::atomic::{AtomicU64, Ordering};

use super::cells::Cell;
use super::layout::JOB;
use crate::machine::Workers;
use crate::vector::{self, Vector};

/// One estimate serves up to so many bodies.
const NEIGHBOURHOOD: u32 = 300;

/// An estimate is no less than this share of the sum of the sizes of its terms, since its own errors are that large.
const LEAST_SHARE: f64 = 0.03;

/// A body's result is in doubt if its pull is below this share of what was assumed.
pub(super) const DOUBTFUL: f64 = 0.5;

/// A pull that is all error says little of the true one, so the next walk assumes at least this share of the last.
const DEEPEST_CUT: f64 = 1e-2;

#[derive(Default)]
pub(super) struct Aim {
    /// The acceleration of its least accelerated body, over the strength of all the sources. It is infinite if no body
    /// is wanted.
    pub pull: f64,
    /// The least share that any such pull is of what it would be if nothing cancelled.
    pub uncancelled: f64,
    /// The bits of the weakest pull that a walk has found in a leaf, if that puts it in doubt.
    weakest: AtomicU64,
}

impl Aim {
    pub fn is_wanted(&self) -> bool {
        self.pull < f64::INFINITY
    }

    /// The unit of length for a `cell`'s expansion: its radius, unless that is so small that all else would seem
    /// infinitely far.
    #[inline(always)]
    pub fn unit(&self, cell: &Cell) -> f64 {
        cell.radius().max(1e-4 / self.pull.sqrt())
    }

    fn inherit(&mut self, first: &Self, second: &Self) {
        (self.pull, self.uncancelled) = (first.pull.min(second.pull), first.uncancelled.min(second.uncancelled));
    }

    pub fn doubt(&self, weakest: f64) {
        self.weakest.store(weakest.to_bits(), Ordering::Relaxed);
    }
}

/// What sets the aims of one tree.
pub(super) struct Estimator<'a> {
    /// Each tree of sources, with the square of its softening for these targets.
    pub sources: Vec<(&'a [Cell], f64)>,
    pub order: &'a [u32],
    /// Which bodies are wanted, if not all.
    pub chosen: Option<&'a [bool]>,
    pub workers: &'a Workers,
}

impl Estimator<'_> {
    /// Sets the `aims` of a subtree's `cells`, for which an estimate may be `known` already.
    pub fn set(&self, cells: &[Cell], aims: &mut [Aim], known: &mut Option<(f64, f64)>) {
        let (cell, second) = (&cells[0], cells[0].second());
        let (aim, below) = aims.split_at_mut(1);
        aim[0] = Aim { pull: f64::INFINITY, uncancelled: 1.0, ..Aim::default() };
        let members = &self.order[cell.start as usize..][..cell.count as usize];
        if cell.count <= NEIGHBOURHOOD || second == 0 {
            if self.chosen.is_some_and(|chosen| !members.iter().any(|&index| chosen[index as usize])) {
                return;
            }
            (aim[0].pull, aim[0].uncancelled) = *known.get_or_insert_with(|| self.estimate(cell));
        }
        if second > 0 {
            let ((front, back), [mut of_front, mut of_back]) = (below.split_at_mut(second - 1), [*known; 2]);
            let (mut first, mut last) =
                (|| self.set(&cells[1..], front, &mut of_front), || self.set(&cells[second..], back, &mut of_back));
            if cell.count as usize > 4 * JOB {
                self.workers.join(first, last)
            } else {
                [first(), last()].into_iter().collect()
            }
            aim[0].inherit(&below[0], &below[second - 1]);
        }
    }

    /// The pull about a `cell`, and its share of what it would be if nothing cancelled.
    fn estimate(&self, cell: &Cell) -> (f64, f64) {
        let (mut net, mut gross, mut pending) = ([0.0; 3], 0.0, Vec::with_capacity(64));
        for &(sources, softening) in &self.sources {
            let blur = 0.25 * cell.radius() * cell.radius();
            pending.push(0);
            while let Some(index) = pending.pop() {
                let source: &Cell = &sources[index];
                let apart: Vector = vector::sub(source.centre(), cell.centre());
                let blurred = vector::square(apart) + blur;
                let squared = blurred + softening;
                // NaN, for a hidden cell, ends the descent.
                let spread = source.radius() * f64::from(source.weights[0]);
                if source.second() > 0 && 2.0 * spread * spread > blurred {
                    pending.extend([index + 1, index + source.second()]);
                } else if squared > 0.0 {
                    let factor = f64::from(source.weights[1]) / squared / squared.sqrt();
                    // Within a softening the pull falls with the distance, which is no cancellation.
                    (net, gross) = (vector::add_scaled(net, factor, apart), gross + factor * blurred.sqrt());
                }
            }
        }
        let pull = size(net).max(LEAST_SHARE * gross).clamp(1e-290, 1e290);
        (pull, (pull / gross).min(1.0))
    }
}

/// The length of `vector`, whose square may be out of range.
fn size([x, y, z]: Vector) -> f64 {
    let largest = x.abs().max(y.abs()).max(z.abs());
    if largest > 0.0 { largest * vector::norm([x / largest, y / largest, z / largest]) } else { 0.0 }
}

/// Aims again at the leaves of a subtree that are in doubt, and at no others.
pub(super) fn narrow(cells: &[Cell], aims: &mut [Aim]) {
    let (second, (aim, below)) = (cells[0].second(), aims.split_at_mut(1));
    let aim = &mut aim[0];
    if aim.is_wanted() && second > 0 {
        narrow(&cells[1..], below);
        narrow(&cells[second..], &mut below[second - 1..]);
        aim.inherit(&below[0], &below[second - 1]);
    } else if let weakest @ f64::MIN_POSITIVE.. = f64::from_bits(std::mem::take(aim.weakest.get_mut())) {
        let cut = (weakest / aim.pull).max(DEEPEST_CUT);
        (aim.pull, aim.uncancelled) = (aim.pull * cut, aim.uncancelled * cut);
    } else {
        (aim.pull, aim.uncancelled) = (f64::INFINITY, 1.0);
    }
}

/// How many bodies are in wanted leaves whose pull is `less_than` this share of what it would be if nothing cancelled.
pub(super) fn count_cancelled(cells: &[Cell], aims: &[Aim], less_than: f64) -> usize {
    let leaves = cells.iter().zip(aims).filter(|(cell, aim)| cell.second() == 0 && aim.is_wanted());
    leaves.filter(|(_, aim)| aim.uncancelled < less_than).map(|(cell, _)| cell.count as usize).sum()
}
