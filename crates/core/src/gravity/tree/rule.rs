//! From the accuracy that is asked for to the series, the precision and the error allowed in each interaction.

use serde::{Deserialize, Serialize};

use super::generator::Series;
use crate::gravity::{Kernel, Softening};

/// Barnes and Hut's own controls. With none, a tree is built and opened as the accuracy needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    /// A cell stands for its bodies if its width over its distance is below this, whatever the error.
    pub angle: Option<f64>,
    /// A cell is not split if it holds no more bodies than this,
    pub leaf_bodies: Option<u32>,
    /// or is no wider than this,
    pub leaf_size: Option<f64>,
    /// or has had each side halved so many times.
    pub depth: Option<u32>,
}

/// Errors below this need `f64`.
const FINEST_IN_SINGLE: f64 = 4e-5;

/// Larger leaves add more to the sums between neighbours than they save on the series.
const USUAL_LEAF: usize = 48;

/// What the rounding of an `f32` sum comes to, as a share of the sum of the sizes of its terms.
pub(super) const SINGLE_ROUNDING: f64 = 5e-7;

/// How a walk decides what may stand for what.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rule {
    pub accuracy: f64,
    /// Whether targets have local expansions, which is all that parts the fast multipole method from Barnes and Hut's.
    pub has_locals: bool,
    pub opening: Opening,
}

/// The error that one interaction may be estimated to have, as a share of what its target may have in all.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    pub cell_to_cell: f64,
    pub cell_to_body: f64,
    pub point_to_body: f64,
    pub quadrupole_to_body: f64,
}

impl Rule {
    pub fn suits_single(&self) -> bool {
        self.accuracy >= FINEST_IN_SINGLE
    }

    /// The series for `f32` or for `f64`. That of a point is half the work, and serves beyond a spline's radius, unless
    /// so many bodies lie within that they are `crowded`.
    pub fn series(&self, single: bool, softening: Option<Softening>, crowded: bool) -> Series {
        let order = match self.accuracy {
            5e-3.. if single => 4,
            _ if single => 6,
            3e-7.. => 9,
            _ => 12,
        };
        // Within its radius the spline has too few derivatives for a high order to help.
        let harmonic =
            softening.is_none_or(|softening| softening.kernel == Kernel::Spline && !(crowded && self.suits_single()));
        Series { order, harmonic, dipole: !single }
    }

    /// The shares for series of this `order`, and a target whose pull is this part of what it would be if nothing
    /// cancelled.
    ///
    /// Many errors add, and the finer the accuracy the more of them, but mostly at random, and their estimates are
    /// bounds that few attain. The constants leave a margin in the least kind of the shapes in `tests/trees.rs`: sheets
    /// and lattices, whose errors add in step.
    pub fn shares(&self, order: usize, uncancelled: f64) -> Shares {
        let eighth_root = |share: f64| share.min(1.0).sqrt().sqrt().sqrt();
        let fineness = eighth_root(self.accuracy * uncancelled / 3e-3);
        let of_order = match order {
            4 => 0.045,
            6 => 0.05 * eighth_root(self.accuracy / 1e-3).powi(2),
            9 => 0.035,
            _ => 0.012,
        };
        let of_cancelling = (2.0 * uncancelled).sqrt().clamp(0.2, 1.0);
        Shares {
            cell_to_cell: of_order * eighth_root(self.accuracy / 3e-3).max(0.5) * of_cancelling,
            cell_to_body: if order == 4 { 0.025 } else { 0.04 } * fineness,
            point_to_body: 0.045 * eighth_root(self.accuracy / 3e-3).powi(3) * (uncancelled / 0.3).min(1.0),
            quadrupole_to_body: 0.155
                * fineness
                * eighth_root(self.accuracy / 1e-3)
                * (6.0 * uncancelled).sqrt().clamp(0.4, 1.0),
        }
    }

    /// The most bodies in a leaf of the layout.
    pub fn leaf(&self) -> usize {
        self.opening.leaf_bodies.map_or(USUAL_LEAF, |bodies| (bodies as usize).clamp(1, USUAL_LEAF))
    }

    /// Whether the user's limits forbid splitting a cell of `count` bodies, made by halving a cube of this `side` so
    /// many times. It is still split for the sake of the kernels, but its parts never stand for their bodies.
    pub fn is_final(&self, count: u32, halvings: u32, side: f64) -> bool {
        let (Opening { leaf_bodies, leaf_size, depth, .. }, level) = (self.opening, halvings / 3);
        leaf_bodies.is_some_and(|most| count <= most)
            || leaf_size.is_some_and(|size| side * 0.5f64.powi(level as i32) <= size)
            || depth.is_some_and(|deepest| level >= deepest)
    }
}
