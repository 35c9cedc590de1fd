//! The loop of steps and the sweeps within each, compiled whole for each processor and shape of problem.

use fearless_simd::{f64x4, prelude::*};

use super::control::{Control, Strain, Verdict};
use super::forces::{self, Pulls, Stage};
use super::particle::{Coefficients, Particle, Predictor};
use super::tableau::STAGES;
use super::{Clock, State};
use crate::gravity::law::Law;
use crate::gravity::pairs::Pass;
use crate::integrate::Halt;
use crate::integrate::twofold::Twofold;
use crate::machine::simd::vectorized;
use crate::machine::{Cancelled, Workers};

/// The side of a tile of pairs: two of them stay in the first-level cache.
const TILE: usize = 32;

#[derive(Clone, Copy)]
pub enum Job {
    /// Take up to `most` steps that finish by `end`, a time since the start.
    Advance { end: Twofold, most: u64 },
    /// Leave in the spare particles the state `length` into the next step, which is solved.
    Aside { length: f64 },
}

/// `COUNT` is the number of bodies, or 0 for any number.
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
    pub fn perform(
        &self,
        job: Job,
        state: &mut State,
        stages: &mut [Stage],
        spare: &mut Vec<Particle>,
    ) -> Result<bool, Halt> {
        match job {
            Job::Advance { end, most } => {
                vectorized!(self.simd, self.advance(end, most, &mut state.clock, &mut state.particles, stages, spare))
            }
            Job::Aside { length } => {
                spare.clone_from(&state.particles);
                vectorized!(self.simd, self.step_aside(length, state.clock.step, spare, stages)).map(|()| true)
            }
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
        particles: &mut [Particle],
        stages: &mut [Stage],
        spare: &mut Vec<Particle>,
    ) -> Result<bool, Halt> {
        let (particles, stages) = (Self::sized(particles), Self::sized(stages));
        let last = clock.work.steps.saturating_add(most);
        loop {
            let left = end.minus(clock.elapsed).high * clock.step.signum();
            if left <= 0.0 || (clock.following.is_some() && left < clock.step.abs()) {
                return Ok(true);
            } else if clock.work.steps == last {
                return Ok(false);
            }
            let coefficients = Coefficients::new(self.simd, clock.step);
            if clock.following.is_none() {
                self.attempt(&coefficients, clock, particles, stages, spare)?;
            }
            if let Some(following) = clock.following.filter(|_| left >= clock.step.abs()) {
                let predictor = Predictor::new(self.simd, 1.0, following / clock.step);
                for particle in particles.iter_mut() {
                    particle.advance::<S, AXES>(self.simd, &coefficients);
                    particle.predict::<S, AXES>(self.simd, &predictor);
                }
                clock.elapsed = clock.elapsed.gain(clock.step, 0.0);
                clock.longest = forces::larger(clock.step.abs(), clock.longest);
                clock.work.steps += 1;
                (clock.step, clock.following) = (following, None);
            }
        }
    }

    /// Solves the next step, or else shortens it.
    #[inline(always)]
    fn attempt(
        &self,
        coefficients: &Coefficients<S>,
        clock: &mut Clock,
        particles: &mut [Particle],
        stages: &mut [Stage],
        spare: &mut Vec<Particle>,
    ) -> Result<(), Halt> {
        if COUNT == 0 && self.cancellable {
            particles.clone_into(spare);
        }
        let Ok((sweeps, converged)) = self.converge(coefficients, particles, stages) else {
            particles.copy_from_slice(spare);
            return Err(Halt::Cancelled);
        };
        clock.work.evaluations += sweeps * STAGES as u64;
        let strain = if converged { self.strain(particles, stages) } else { None };
        if strain.is_none() {
            particles.iter_mut().for_each(Particle::forget_kicks);
        }
        match self.control.judge(clock.step, strain, clock.longest)? {
            Verdict::Accept(following) => clock.following = Some(following),
            Verdict::Retry(share) => {
                self.shorten(share, particles);
                clock.step *= share;
                clock.work.rejected_steps += 1;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn step_aside(&self, length: f64, step: f64, particles: &mut [Particle], stages: &mut [Stage]) -> Result<(), Halt> {
        let (particles, stages) = (Self::sized(particles), Self::sized(stages));
        self.shorten(length / step, particles);
        let coefficients = Coefficients::new(self.simd, length);
        // A part of a step that converged does so sooner, unless it only rounds differently.
        self.converge(&coefficients, particles, stages)?;
        self.strain(particles, stages).ok_or(Halt::Collapsed)?;
        for particle in particles {
            particle.advance::<S, AXES>(self.simd, &coefficients);
        }
        Ok(())
    }

    /// Turns the kicks into a guess at those of the first `share` of the step.
    #[inline(always)]
    fn shorten(&self, share: f64, particles: &mut [Particle]) {
        let predictor = Predictor::new(self.simd, 0.0, share);
        for particle in particles {
            particle.predict::<S, AXES>(self.simd, &predictor);
        }
    }

    /// Sweeps until the kicks settle. Returns the number of sweeps, and whether they did.
    #[inline(always)]
    fn converge(
        &self,
        coefficients: &Coefficients<S>,
        particles: &mut [Particle],
        stages: &mut [Stage],
    ) -> Result<(u64, bool), Cancelled> {
        for (particle, stage) in particles.iter().zip(stages.iter_mut()) {
            particle.begin(stage);
        }
        let (mut before, mut change) = (0.0, self.sweep::<true>(coefficients, particles, stages)?);
        for sweeps in 1..self.control.most_sweeps() {
            if self.control.converged(change, before) {
                return Ok((sweeps, true));
            }
            (before, change) = (change, self.sweep::<false>(coefficients, particles, stages)?);
        }
        Ok((self.control.most_sweeps(), false))
    }

    /// Positions from kicks, forces from positions, kicks from forces. Returns the largest relative change.
    #[inline(always)]
    fn sweep<const FIRST: bool>(
        &self,
        coefficients: &Coefficients<S>,
        particles: &mut [Particle],
        stages: &mut [Stage],
    ) -> Result<f64, Cancelled> {
        for (particle, stage) in particles.iter().zip(stages.iter_mut()) {
            particle.place::<S, AXES>(self.simd, coefficients, stage);
        }
        let pulls = Pulls::<S, L, AXES, FIRST> { simd: self.simd, law: self.law };
        if COUNT > 0 {
            pulls.among(stages);
        } else {
            let (sources, tracers) = stages.split_at_mut(self.sources);
            let pass = Pass { tiles: pulls, side: TILE, workers: self.workers, cancellable: self.cancellable };
            pass.within(sources);
            if !tracers.is_empty() {
                pass.onto(sources, tracers);
            }
            pass.outcome()?;
        }
        let mut change = f64x4::splat(self.simd, 0.0);
        for (particle, stage) in particles.iter_mut().zip(stages) {
            if !stage.pinned {
                change = change.max(particle.update::<S, AXES>(self.simd, coefficients, stage, FIRST));
            }
        }
        Ok(change.reduce_max())
    }

    /// How hard the solved step was, or `None` if its kicks are not all finite.
    #[inline(always)]
    fn strain(&self, particles: &[Particle], stages: &[Stage]) -> Option<Strain> {
        let [mut sixth, mut seventh, mut total] = [f64x4::splat(self.simd, 0.0); 3];
        let mut steepest = 0.0;
        for (particle, stage) in particles.iter().zip(stages) {
            let tail = particle.tail::<S, AXES>(self.simd, stage);
            // A maximum may drop a NaN, but a sum cannot.
            (sixth, seventh, total) = (sixth.max(tail[0]), seventh.max(tail[1]), total + tail[0]);
            steepest = forces::larger(stage.steepest, steepest);
        }
        let strain = Strain { tail: [sixth.reduce_max(), seventh.reduce_max()], closing: forces::closing(steepest) };
        total.reduce_sum().is_finite().then_some(strain)
    }
}
