//! Gravity from a tree, to a stated accuracy: the fast multipole method, and that of Barnes & Hut (1986) as a case of
//! it.
//!
//! `layout` sorts the bodies into a binary tree, `cells` fits it to them and sums the multipoles, `aims` estimates each
//! target's acceleration, and `walk` goes down the targets and chooses, by estimated errors against that, between the
//! series of `far` and the sums of `near`. Bodies that differ in softening, and massless ones, have trees of their own.

#![allow(clippy::needless_range_loop, reason = "one index runs over several short arrays, which must unroll")]

mod aims;
mod cells;
mod far;
mod generator;
mod layout;
mod leaf;
mod lists;
mod near;
mod operators;
mod outline;
mod pairs;
mod rule;
mod walk;

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use self::aims::{Aim, Estimator};
use self::cells::{Cells, Fitter, Population};
use self::layout::Cube;
pub(crate) use self::layout::{Layout, Node};
use self::operators::Operators;
pub use self::outline::{Outline, outline};
pub use self::rule::Opening;
use self::rule::{Rule, SINGLE_ROUNDING};
use self::walk::{Results, Walk};
use super::{Gravity, Kernel, Softening, Softenings, Sources, Targets};
use crate::machine::simd::{Numbers, dispatch};
use crate::machine::{Cancelled, Machine, Real};
use crate::vector::Vector;

/// Fewer bodies than this are not worth the threads, and more than this take long enough to give way to an interrupt.
const WORTH_THREADS: usize = 2000;
const WORTH_CANCELLING: usize = 10_000;

/// The share of the targets that may be left in doubt, of the hundredth that the accuracy does not cover.
const DOUBT_ALLOWED: f64 = 0.004;

/// The most walks for one sum in one precision.
const MOST_WALKS: usize = 4;

/// The shapes of a solver's trees, for it to [keep](Gravity::keep) while the bodies move a little.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shapes(Vec<Layout>);

/// A solver whose cost grows as N. At least 99% of the targets get a relative error in their acceleration below the
/// accuracy.
pub struct Tree {
    rule: Rule,
    softenings: Softenings,
    machine: Machine,
    shapes: Shapes,
    keeps_shapes: bool,
    /// The cells of each tree, in the precision that was last needed.
    single: Vec<Cells<f32>>,
    double: Vec<Cells<f64>>,
    /// For each precision, and for bodies that are not and are crowded within a softening.
    operators: [[Operators; 2]; 2],
}

/// The bodies of one tree, in one sum.
struct Member<'a> {
    bodies: Population<'a>,
    softening: Option<Softening>,
    /// If they are targets: where their results go, and which are wanted if not all.
    wanted: Option<(&'a [AtomicU64], Option<&'a [bool]>)>,
}

impl Tree {
    /// The accuracies that can be met.
    pub const ACCURACIES: std::ops::RangeInclusive<f64> = 1e-9..=1e-1;

    /// The fast multipole method.
    pub fn fast_multipole(accuracy: f64, softenings: Softenings, machine: Machine) -> Self {
        Self::new(Rule { accuracy, has_locals: true, opening: Opening::default() }, softenings, machine)
    }

    /// Barnes and Hut's method, in which each cell acts on each body directly.
    pub fn barnes_hut(accuracy: f64, opening: Opening, softenings: Softenings, machine: Machine) -> Self {
        Self::new(Rule { accuracy, has_locals: false, opening }, softenings, machine)
    }

    fn new(rule: Rule, softenings: Softenings, machine: Machine) -> Self {
        let operators = [true, false]
            .map(|single| [false, true].map(|crowded| Operators::new(rule.series(single, softenings.any(), crowded))));
        let (shapes, single, double) = Default::default();
        Self { rule, softenings, machine, shapes, keeps_shapes: false, single, double, operators }
    }

    /// Fills `out`, which has `width` numbers for each target.
    fn sum(&mut self, sources: Sources, targets: Targets, out: &mut [f64], width: usize) -> Result<(), Cancelled> {
        let (count, points) = (sources.positions.len(), targets.points());
        let (out, strength) = (shared(out), sources.strengths.iter().sum::<f64>());
        let skipped = if matches!(targets, Targets::Points(_)) { count } else { 0 };
        let member = |(range, softening): (std::ops::Range<usize>, _)| {
            let bodies = match range.start.checked_sub(count) {
                Some(start) => Population { positions: &points[start..range.end - count], strengths: &[] },
                None => Population {
                    positions: &sources.positions[range.clone()],
                    strengths: &sources.strengths[range.clone()],
                },
            };
            let numbers = range.start.checked_sub(skipped).map(|start| &out[width * start..][..width * range.len()]);
            Member {
                bodies,
                softening,
                wanted: numbers.map(|numbers| (numbers, targets.chosen().map(|chosen| &chosen[range]))),
            }
        };
        let members: Vec<Member> = self.softenings.stretches(count, points.len()).map(member).collect();

        let Self { rule, machine, shapes: Shapes(layouts), keeps_shapes, single, double, operators, .. } = self;
        let sizes = members.iter().map(|member| member.bodies.positions.len());
        let mut is_new = !(*keeps_shapes && sizes.eq(layouts.iter().map(|layout| layout.order.len())));
        let cancellable = count + points.len() > WORTH_CANCELLING;
        machine.workers.enter(count + points.len() > WORTH_THREADS, || {
            if is_new {
                // The sort needs the room.
                (*single, *double) = Default::default();
                layouts.clear();
                layouts.extend(members.iter().map(|member| Layout::new(member.bodies.positions, rule.leaf(), machine)));
            }
            let longest = members.iter().filter_map(|member| Some(member.softening?.length)).fold(0.0, f64::max);
            let is_crowded = |(member, layout): (&Member, &Layout)| {
                layout.is_crowded(member.bodies.positions, Kernel::SPLINE_RADIUS * longest)
            };
            let crowded = usize::from(members.iter().zip(&*layouts).any(is_crowded));
            let sum = Sum { members: &members, strength, width, rule, machine, cancellable };
            let mut is_done = false;
            if rule.suits_single() {
                is_done =
                    dispatch!(machine.simd, simd => sum.take(simd, &operators[0][crowded], layouts, is_new, single));
                is_new = false;
            }
            if !is_done {
                single.clear();
                dispatch!(machine.simd, simd => sum.take(simd, &operators[1][crowded], layouts, is_new, double));
            }
        });
        if cancellable && machine.workers.interrupt().is_requested() { Err(Cancelled) } else { Ok(()) }
    }
}

/// One sum of the field, over trees that are laid out.
#[derive(Clone, Copy)]
struct Sum<'a> {
    members: &'a [Member<'a>],
    strength: f64,
    width: usize,
    rule: &'a Rule,
    machine: &'a Machine,
    cancellable: bool,
}

impl Sum<'_> {
    /// Fits the trees and walks them. Returns false if the pulls cancel too nearly for this precision.
    fn take<S: Simd, R: Real>(
        &self,
        simd: S,
        operators: &Operators,
        layouts: &mut [Layout],
        is_new: bool,
        fitted: &mut Vec<Cells<R>>,
    ) -> bool {
        if const { S::f32s::LEN >= 16 } {
            self.take_in::<S, R, R::Wide<S>>(simd, operators, layouts, is_new, fitted)
        } else {
            self.take_in::<S, R, R::Lanes<S>>(simd, operators, layouts, is_new, fitted)
        }
    }

    fn take_in<S: Simd, R: Real, V: Numbers<S, R>>(
        &self,
        simd: S,
        operators: &Operators,
        layouts: &mut [Layout],
        is_new: bool,
        fitted: &mut Vec<Cells<R>>,
    ) -> bool {
        let (Self { members, strength, width, rule, cancellable, .. }, workers) = (*self, &self.machine.workers);
        fitted.resize_with(members.len(), Cells::default);
        for ((Member { bodies, .. }, layout), fitted) in members.iter().zip(&mut *layouts).zip(&mut *fitted) {
            let side = rule.opening.leaf_size.map_or(0.0, |_| Cube::around(bodies.positions, workers).side);
            Fitter { simd, bodies: *bodies, per_strength: strength.recip(), operators, rule, side, is_new, workers }
                .fit(layout, fitted);
        }
        let tree = |place: usize| walk::Tree {
            bodies: members[place].bodies,
            order: &layouts[place].order,
            fitted: &fitted[place],
        };
        let pulling: Vec<usize> =
            (0..members.len()).filter(|&place| !members[place].bodies.strengths.is_empty()).collect();

        for (place, member) in members.iter().enumerate() {
            let Some((numbers, chosen)) = member.wanted else { continue };
            let (targets, softening) =
                (tree(place), |other: usize| Softening::of_pair(member.softening, members[other].softening));
            let core = |other| softening(other).map_or(0.0, |softening| softening.length.powi(2));
            let sources = pulling.iter().map(|&other| (&fitted[other].cells[..], core(other))).collect();
            let mut aims: Vec<Aim> = targets.fitted.cells.iter().map(|_| Aim::default()).collect();
            Estimator { sources, order: targets.order, chosen, workers }.set(
                &targets.fitted.cells,
                &mut aims,
                &mut None,
            );

            let wanted =
                chosen.map_or(targets.order.len(), |chosen| chosen.iter().filter(|&&is_chosen| is_chosen).count());
            for _ in 0..MOST_WALKS {
                let doubtful = AtomicUsize::new(0);
                for (turn, &other) in pulling.iter().enumerate() {
                    let is_judged = turn + 1 == pulling.len() && width == 3 && rule.opening.angle.is_none();
                    let results =
                        Results { numbers, width, is_begun: turn > 0, doubtful: is_judged.then_some(&doubtful) };
                    let (sources, is_one_tree, softening) = (tree(other), other == place, softening(other));
                    Walk {
                        simd,
                        width: PhantomData::<V>,
                        targets,
                        sources,
                        is_one_tree,
                        aims: &aims,
                        chosen,
                        softening,
                        operators,
                        rule,
                        strength,
                        results,
                        workers,
                        cancellable,
                    }
                    .run();
                }
                if doubtful.into_inner() as f64 <= DOUBT_ALLOWED * wanted as f64 {
                    break;
                }
                aims::narrow(&targets.fitted.cells, &mut aims);
                let lost = aims::count_cancelled(&targets.fitted.cells, &aims, SINGLE_ROUNDING / rule.accuracy);
                if lost as f64 > DOUBT_ALLOWED * wanted as f64 && size_of::<R>() == size_of::<f32>() {
                    return false;
                }
            }
        }
        true
    }
}

impl Gravity for Tree {
    fn accelerations(&mut self, sources: Sources, targets: Targets, out: &mut [Vector]) -> Result<(), Cancelled> {
        if sources.positions.is_empty() {
            out.fill([0.0; 3]);
        }
        self.sum(sources, targets, out.as_flattened_mut(), 3)
    }

    fn potentials(&mut self, sources: Sources, targets: Targets, out: &mut [f64]) -> Result<(), Cancelled> {
        if sources.positions.is_empty() {
            out.fill(0.0);
        }
        self.sum(sources, targets, out, 1)
    }

    fn keep(&mut self, keeps: bool) {
        self.keeps_shapes = keeps;
    }

    fn rest(&mut self) {
        (self.single, self.double) = Default::default();
    }

    fn shapes(&self) -> Option<&Shapes> {
        Some(&self.shapes)
    }

    fn restore(&mut self, shapes: Shapes) {
        self.shapes = shapes;
    }
}

/// `numbers`, for several threads to write to. Each writes only those of its own leaves, but they lie anywhere.
fn shared(numbers: &mut [f64]) -> &[AtomicU64] {
    assert!(numbers.as_ptr().cast::<AtomicU64>().is_aligned());
    #[allow(unsafe_code)]
    // SAFETY: the types have one size, any bits are valid for both, the alignment has been checked, and the borrow
    // keeps all other access away for as long as the result lives.
    unsafe {
        std::slice::from_raw_parts(numbers.as_mut_ptr().cast(), numbers.len())
    }
}
