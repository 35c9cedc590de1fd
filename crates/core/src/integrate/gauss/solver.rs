//! The loop of steps and the sweeps within each, compiled whole for each processor and shape of problem.

use fearless_simd::{f64x4, f64x8, prelude::*};

use super::control::{Control, Strain, Verdict};
use super::forces::{self, Pulls, Stage};
use super::particle::{Coefficients, Particle, Predictor};
use super::tableau::STAGES;
use super::tides::{self, Nudge, Tide};
use super::{Clock, State};
use crate::gravity::law::Law;
use crate::gravity::pairs::Pass;
use crate::integrate::Halt;
use crate::integrate::twofold::Twofold;
use crate::machine::simd::vectorized;
use crate::machine::{Cancelled, Workers};

/// The side of a tile of pairs: two of them stay in the first-level cache.
const TILE: usize = 32;

/// The unit of linear sweeps, as a share of the largest kick. It puts their terms in the middle of the range of `f32`.
const NUDGE_UNIT: f64 = 1e-25;

#[derive(Clone, Copy)]
pub enum Job {
    /// Take up to `most` steps that finish by `end`, a time since the start.
    Advance { end: Twofold, most: u64 },
    /// Leave in the spare particles the state `length` into the next step, which is solved.
    Aside { length: f64 },
}

/// Room to work in, which holds nothing from one step to the next.
pub struct Scratch {
    pub stages: Vec<Stage>,
    /// Empty unless there are to be linear sweeps.
    pub nudges: Vec<Nudge>,
    pub tides: Vec<Tide>,
    /// The particles of a step on the side, or a copy to go back to.
    pub spare: Vec<Particle>,
}

/// The particles and the scratch, as slices whose lengths the compiler may know.
struct Bench<'a> {
    particles: &'a mut [Particle],
    stages: &'a mut [Stage],
    nudges: &'a mut [Nudge],
    tides: &'a mut [Tide],
}

/// `COUNT` is the number of bodies, up to 3, or 0 for any number.
pub struct Solver<'a, S, L, const AXES: usize, const COUNT: usize> {
    pub simd: S,
    pub law: L,
    pub control: Control,
    /// How many of the bodies pull.
    pub sources: usize,
    pub workers: &'a Workers,
    pub cancellable: bool,
}

impl<S: Simd, L: Law, const AXES: usize, const COUNT: usize> Solver<'_, S, L, AXES, COUNT> {
    pub fn perform(&self, job: Job, state: &mut State, scratch: &mut Scratch) -> Result<bool, Halt> {
        let (State { clock, particles }, Scratch { stages, nudges, tides, spare }) = (state, scratch);
        match job {
            Job::Advance { end, most } => vectorized!(self.simd, {
                let bench = &mut Bench { particles: Self::sized(particles), stages: Self::sized(stages), nudges, tides };
                self.advance(end, most, clock, bench, spare)
            }),
            Job::Aside { length } => vectorized!(self.simd, {
                spare.clone_from(particles);
                let bench = &mut Bench { particles: Self::sized(spare), stages: Self::sized(stages), nudges, tides };
                self.step_aside(length, clock.step, bench)
            }),
        }
    }

    /// The same slice, with a length that the compiler knows if `COUNT` gives one.
    #[inline(always)]
    fn sized<T>(items: &mut [T]) -> &mut [T] {
        if COUNT == 0 { items } else { &mut items[..COUNT] }
    }

    #[inline(always)]
    fn advance(
        &self,
        end: Twofold,
        most: u64,
        clock: &mut Clock,
        bench: &mut Bench,
        spare: &mut Vec<Particle>,
    ) -> Result<bool, Halt> {
        let last = clock.work.steps.saturating_add(most);
        loop {
            let left = end.minus(clock.elapsed).high * clock.step.signum();
            if left <= 0.0 || (clock.growth.is_some() && left < clock.step.abs()) {
                return Ok(true);
            } else if clock.work.steps == last {
                return Ok(false);
            }
            let coefficients = Coefficients::new(self.simd, clock.step);
            if clock.growth.is_none() {
                self.attempt(&coefficients, clock, bench, spare)?;
            }
            if let Some(growth) = clock.growth.filter(|_| left >= clock.step.abs()) {
                for particle in bench.particles.iter_mut() {
                    particle.advance::<S, AXES>(self.simd, &coefficients);
                }
                let predictor = Predictor::new(self.simd, 1.0, growth);
                for particle in bench.particles.iter_mut() {
                    particle.predict::<S, AXES>(self.simd, &predictor);
                }
                clock.elapsed = clock.elapsed.gain(clock.step, 0.0);
                clock.longest = forces::larger(clock.step.abs(), clock.longest);
                clock.work.steps += 1;
                (clock.step, clock.growth) = (clock.step * growth, None);
            }
        }
    }

    /// Solves the next step, or else shortens it.
    #[inline(always)]
    fn attempt(
        &self,
        coefficients: &Coefficients<S>,
        clock: &mut Clock,
        bench: &mut Bench,
        spare: &mut Vec<Particle>,
    ) -> Result<(), Halt> {
        if COUNT == 0 && self.cancellable {
            bench.particles.clone_into(spare);
        }
        let Ok((sweeps, converged)) = self.converge(coefficients, bench) else {
            bench.particles.copy_from_slice(spare);
            return Err(Halt::Cancelled);
        };
        clock.work.evaluations += sweeps * STAGES as u64;
        let strain = if converged { self.strain(bench) } else { None };
        if strain.is_none() {
            bench.particles.iter_mut().for_each(Particle::forget_kicks);
        }
        match self.control.judge(clock.step, strain, clock.longest)? {
            Verdict::Accept(growth) => clock.growth = Some(growth),
            Verdict::Retry(share) => {
                self.shorten(share, bench.particles);
                clock.step *= share;
                clock.work.rejected_steps += 1;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn step_aside(&self, length: f64, step: f64, bench: &mut Bench) -> Result<bool, Halt> {
        self.shorten(length / step, bench.particles);
        let coefficients = Coefficients::new(self.simd, length);
        // A part of a step that converged does so sooner, unless it only rounds differently.
        self.converge(&coefficients, bench)?;
        self.strain(bench).ok_or(Halt::Collapsed)?;
        for particle in bench.particles.iter_mut() {
            particle.advance::<S, AXES>(self.simd, &coefficients);
        }
        Ok(true)
    }

    /// Turns the kicks into a guess at those of the first `share` of the step.
    #[inline(always)]
    fn shorten(&self, share: f64, particles: &mut [Particle]) {
        let predictor = Predictor::new(self.simd, 0.0, share);
        for particle in particles {
            particle.predict::<S, AXES>(self.simd, &predictor);
        }
    }

    #[inline(always)]
    fn is_linearised(bench: &Bench) -> bool {
        L::NEWTONIAN && COUNT == 0 && !bench.tides.is_empty()
    }


    /// Sweeps until the kicks settle. Returns the number of exact sweeps, and whether they did.
    #[inline(always)]
    fn converge(&self, coefficients: &Coefficients<S>, bench: &mut Bench) -> Result<(u64, bool), Cancelled> {
        for (particle, stage) in bench.particles.iter().zip(bench.stages.iter_mut()) {
            particle.begin(stage);
        }
        let (mut before, mut change) = (0.0, self.sweep::<true>(coefficients, bench)?);
        let mut staleness = None;
        for sweeps in 1..self.control.most_sweeps() {
            let settled = if Self::is_linearised(bench) { self.refine(change, &mut staleness, bench) } else { false };
            if settled || self.control.converged(change, before) {
                return Ok((sweeps, true));
            }
            (before, change) = (change, self.sweep::<false>(coefficients, bench)?);
        }
        Ok((self.control.most_sweeps(), false))
    }

    /// Positions from kicks, forces from positions, kicks from forces. Returns the largest relative change.
    #[inline(always)]
    fn sweep<const FIRST: bool>(&self, coefficients: &Coefficients<S>, bench: &mut Bench) -> Result<f64, Cancelled> {
        for (particle, stage) in bench.particles.iter().zip(bench.stages.iter_mut()) {
            particle.place::<S, AXES>(self.simd, coefficients, stage);
        }
        let pulls = Pulls::<S, L, AXES, FIRST> { simd: self.simd, law: self.law };
        if COUNT > 0 {
            pulls.unrolled(bench.stages);
        } else if Self::is_linearised(bench) {
            pulls.listed(bench.stages, bench.tides, coefficients.tide_weights());
        } else {
            let (sources, tracers) = bench.stages.split_at_mut(self.sources);
            let pass = Pass { tiles: pulls, side: TILE, workers: self.workers, cancellable: self.cancellable };
            pass.within(sources);
            pass.onto(sources, tracers);
            pass.outcome()?;
        }
        let mut change = f64x4::splat(self.simd, 0.0);
        for (particle, stage) in bench.particles.iter_mut().zip(bench.stages.iter_mut()) {
            if COUNT == 0 && stage.pinned {
                stage.accelerations = Default::default();
            } else {
                change = change.max(particle.update::<S, AXES>(self.simd, coefficients, stage, FIRST));
            }
        }
        Ok(change.reduce_max())
    }

    /// Follows an exact sweep that made this `change` with linear ones, for as long as they gain anything. Returns whether
    /// the kicks have settled.
    #[inline(always)]
    fn refine(&self, change: f64, staleness: &mut Option<f64>, bench: &mut Bench) -> bool {
        let largest = bench.particles.iter().fold(f64::MIN_POSITIVE.sqrt(), |so_far, particle| forces::larger(particle.size(), so_far));
        let (unit, scale) = (largest * NUDGE_UNIT, (1.0 / NUDGE_UNIT) / largest);
        for (nudge, stage) in bench.nudges.iter_mut().zip(bench.stages.iter()) {
            let mut changes = [f64x8::splat(self.simd, scale); AXES];
            for axis in 0..AXES {
                changes[axis] *= f64x8::load_array_ref(self.simd, &stage.accelerations[axis]);
            }
            nudge.begin(changes, stage.inverse_size * unit, stage.pinned);
        }
        let (mut before, mut floor) = (change, None);
        let settled = loop {
            let change = tides::sweep::<S, AXES>(self.simd, bench.nudges, self.sources, bench.tides);
            let floor = *floor.get_or_insert(Control::linear_error(change, *staleness.get_or_insert(change)));
            if change * change <= forces::larger(floor, self.control.leftover()) * before {
                break floor <= self.control.leftover();
            } else if !(change < 0.5 * before) {
                break false;
            }
            before = change;
        };
        for (particle, nudge) in bench.particles.iter_mut().zip(bench.nudges.iter()) {
            particle.correct::<S, AXES>(self.simd, nudge, unit);
        }
        settled
    }

    /// How hard the solved step was, or `None` if its kicks are not all finite.
    #[inline(always)]
    fn strain(&self, bench: &Bench) -> Option<Strain> {
        let [mut sixth, mut seventh, mut total] = [f64x4::splat(self.simd, 0.0); 3];
        let (mut steepest, mut rough) = (0.0, false);
        for (particle, stage) in bench.particles.iter().zip(bench.stages.iter()) {
            let tail = particle.tail::<S, AXES>(self.simd, stage);
            // A maximum may drop a NaN, but a sum cannot.
            (sixth, seventh, total) = (sixth.max(tail[0]), seventh.max(tail[1]), total + tail[0]);
            (steepest, rough) = (forces::larger(stage.steepest, steepest), rough || !L::NEWTONIAN && stage.rough);
        }
        let strain = Strain { tail: [sixth.reduce_max(), seventh.reduce_max()], closing: forces::closing(steepest), rough };
        total.reduce_sum().is_finite().then_some(strain)
    }
}
