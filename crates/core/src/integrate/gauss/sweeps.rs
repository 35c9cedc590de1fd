//! Solving one step: sweeps of positions from kicks, forces from positions and kicks from forces.
//!
//! Each sweep gains about three digits, and a step needs five to seven. Most of them are made cheap: for two or three
//! bodies by [`Anchor`]s, and for up to about a hundred by [`tides`].

use fearless_simd::{f64x4, f64x8, prelude::*};

use super::control::Control;
use super::forces::{self, Anchor, Pulls};
use super::particle::Coefficients;
use super::solver::{Bench, Solver};
use super::{background, tides};
use crate::gravity::law::Law;
use crate::gravity::pairs::Pass;
use crate::machine::Cancelled;

/// The side of a tile of pairs: two of them stay in the first-level cache.
const TILE: usize = 32;

/// The unit of linear sweeps, as a share of the largest kick. It puts their terms in the middle of the range of `f32`.
const NUDGE_UNIT: f64 = 1e-25;

/// Stands in for the largest kick when there is none.
const LEAST_KICK: f64 = 1e-200;

impl<S: Simd, L: Law, const AXES: usize, const COUNT: usize> Solver<'_, S, L, AXES, COUNT> {
    /// Sweeps until the kicks settle. Returns the number of exact sweeps, and whether they did.
    #[inline(always)]
    pub fn converge(&self, coefficients: &Coefficients<S>, bench: &mut Bench) -> Result<(u64, bool), Cancelled> {
        for (particle, stage) in bench.particles.iter().zip(bench.stages.iter_mut()) {
            particle.begin(stage);
        }
        let control = &self.setting.control;
        let (mut before, mut change) = (0.0, self.sweep::<true, false>(coefficients, bench)?);
        let (mut staleness, mut anchored) = (None, false);
        for sweeps in 1..control.most_sweeps() {
            if Self::has_tides(bench) && self.refine(coefficients, change, &mut staleness, bench)
                || control.converged(change, before)
            {
                return Ok((sweeps, true));
            }
            anchored |= COUNT > 0 && sweeps > 1 && change < Anchor::REACH;
            before = change;
            change = if anchored {
                self.sweep::<false, true>(coefficients, bench)?
            } else {
                self.sweep::<false, false>(coefficients, bench)?
            };
        }
        Ok((control.most_sweeps(), false))
    }

    #[inline(always)]
    fn has_tides(bench: &Bench) -> bool {
        L::NEWTONIAN && COUNT == 0 && !bench.tides.is_empty()
    }

    /// One exact sweep, which may be the `FIRST` of its step, or `NEAR` the anchors. Returns the largest relative
    /// change in the kicks.
    #[inline(always)]
    fn sweep<const FIRST: bool, const NEAR: bool>(
        &self,
        coefficients: &Coefficients<S>,
        bench: &mut Bench,
    ) -> Result<f64, Cancelled> {
        for (particle, stage) in bench.particles.iter().zip(bench.stages.iter_mut()) {
            particle.place::<S, AXES>(coefficients, stage);
        }
        let pulls = Pulls::<S, L, AXES, FIRST> { simd: self.simd, law: self.law, times: coefficients.nodes };
        if COUNT > 0 {
            pulls.unrolled::<NEAR>(bench.stages, bench.anchors);
        } else if Self::has_tides(bench) {
            pulls.listed(bench.stages, bench.tides, coefficients.tide_weights());
        } else {
            let (sources, tracers) = bench.stages.split_at_mut(self.setting.sources);
            let pass =
                Pass { tiles: pulls, side: TILE, workers: self.setting.workers, cancellable: self.setting.cancellable };
            pass.within(sources);
            pass.onto(sources, tracers);
            pass.outcome()?;
            if let Some(field) = self.setting.background {
                background::pull(field, coefficients.nodes.to_array(), FIRST, bench.stages, self.setting.workers);
            }
        }
        let mut largest = f64x4::splat(self.simd, 0.0);
        for (particle, stage) in bench.particles.iter_mut().zip(bench.stages.iter_mut()) {
            if COUNT == 0 && stage.pinned {
                (stage.accelerations, stage.offsets) = Default::default();
                continue;
            }
            let (changes, size) = particle.update::<S, AXES>(self.simd, coefficients, stage, FIRST);
            largest = largest.max(size);
            if COUNT == 0 {
                for axis in 0..AXES {
                    stage.offsets[axis] = changes[axis].to_array();
                }
            }
        }
        Ok(largest.reduce_max())
    }

    /// Follows an exact sweep that made this `change` with linear ones, for as long as they gain anything. Returns
    /// whether the kicks have settled. `staleness` is how far they have moved since the tides were taken.
    #[inline(always)]
    fn refine(
        &self,
        coefficients: &Coefficients<S>,
        change: f64,
        staleness: &mut Option<f64>,
        bench: &mut Bench,
    ) -> bool {
        let largest =
            bench.particles.iter().fold(LEAST_KICK, |so_far, particle| forces::larger(particle.size(), so_far));
        let (unit, scale) = (largest * NUDGE_UNIT, (1.0 / NUDGE_UNIT) / largest);
        for (nudge, stage) in bench.nudges.iter_mut().zip(bench.stages.iter()) {
            let mut changes = [f64x8::splat(self.simd, scale); AXES];
            for axis in 0..AXES {
                changes[axis] *= f64x8::load_array_ref(self.simd, &stage.offsets[axis]);
            }
            nudge.begin(changes, stage.inverse_size * unit, stage.pinned);
        }
        let (leftover, mut before, mut floor) = (self.setting.control.leftover(), change, None);
        let settled = loop {
            let change = tides::sweep::<S, AXES>(self.simd, bench.nudges, self.setting.sources, bench.tides);
            let floor = *floor.get_or_insert(Control::linear_error(change, *staleness.get_or_insert(change)));
            if change * change <= forces::larger(floor, leftover) * before {
                break floor <= leftover;
            } else if change < 0.5 * before {
                before = change;
            } else {
                break false;
            }
        };
        for ((particle, stage), nudge) in bench.particles.iter_mut().zip(bench.stages.iter()).zip(bench.nudges.iter()) {
            particle.correct::<S, AXES>(coefficients, stage, nudge, unit);
        }
        settled
    }
}
