//! The loop of steps, compiled whole for each processor and shape of problem.

use fearless_simd::{f64x4, prelude::*};

use super::control::{self, Control, Strain, Verdict};
use super::forces::{self, Anchor, Stage};
use super::particle::{Coefficients, Particle, Predictor};
use super::tableau::STAGES;
use super::tides::{Nudge, Tide};
use super::{Clock, State};
use crate::forces::BackgroundField;
use crate::gravity::law::Law;
use crate::integrate::Halt;
use crate::integrate::twofold::Twofold;
use crate::machine::Workers;
use crate::machine::simd::vectorized;

/// Room to work in. It carries nothing from one step to the next but the bodies' masses and pins.
pub struct Scratch {
    pub stages: Vec<Stage>,
    /// Both are empty unless there are to be linear sweeps.
    pub nudges: Vec<Nudge>,
    pub tides: Vec<Tide>,
    pub anchors: [Anchor; 3],
    /// The particles of a step on the side, or a copy to go back to.
    pub spare: Vec<Particle>,
}

/// The particles and the scratch, as slices whose lengths the compiler may know.
pub struct Bench<'a> {
    pub particles: &'a mut [Particle],
    pub stages: &'a mut [Stage],
    pub nudges: &'a mut [Nudge],
    pub tides: &'a mut [Tide],
    pub anchors: &'a mut [Anchor; 3],
}

/// What a solver needs to know of its problem.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub control: Control,
    /// How many of the bodies pull.
    pub sources: usize,
    pub background: Option<&'a BackgroundField>,
    pub workers: &'a Workers,
    /// Whether a step takes long enough to give way to an interrupt.
    pub cancellable: bool,
}

/// `AXES` is 2 for motion in a plane. `COUNT` is 0 for any bodies, or 2 or 3 for so many free point masses.
pub struct Solver<'a, S, L, const AXES: usize, const COUNT: usize> {
    pub simd: S,
    pub law: L,
    pub setting: Setting<'a>,
}

impl<'a, S: Simd, L: Law, const AXES: usize, const COUNT: usize> Solver<'a, S, L, AXES, COUNT> {
    pub fn new(simd: S, law: L, setting: Setting<'a>) -> Self {
        Self { simd, law, setting }
    }

    /// Takes up to `most` steps that finish by `end`, a time since the start. Returns whether those were all. It also
    /// returns early where the steps begin or cease to dive. With a `most` of 0, it only solves the next step.
    pub fn advance(&self, end: Twofold, most: u64, state: &mut State, scratch: &mut Scratch) -> Result<bool, Halt> {
        let (State { clock, particles, .. }, Scratch { stages, nudges, tides, anchors, spare }) = (state, scratch);
        vectorized!(self.simd, {
            let count = if COUNT == 0 { particles.len() } else { COUNT };
            let bench =
                &mut Bench { particles: &mut particles[..count], stages: &mut stages[..count], nudges, tides, anchors };
            let (last, diving) = (clock.work.steps.saturating_add(most), control::is_diving(clock.step, clock.longest));
            loop {
                let left = end.minus(clock.elapsed).high * clock.step.signum();
                if left <= 0.0 || (clock.growth.is_some() && left < clock.step.abs()) {
                    return Ok(true);
                } else if clock.work.steps == last && (most > 0 || clock.growth.is_some())
                    || diving != control::is_diving(clock.step, clock.longest)
                {
                    return Ok(false);
                }
                let coefficients = Coefficients::new(self.simd, clock.step);
                if clock.growth.is_none() {
                    self.attempt(&coefficients, clock, bench, spare)?;
                }
                if let Some(growth) = clock.growth.filter(|_| left >= clock.step.abs() && most > 0) {
                    self.take(&coefficients, bench.particles);
                    self.predict(1.0, growth, bench.particles);
                    clock.elapsed = clock.elapsed.gain(clock.step, 0.0);
                    clock.longest = forces::larger(clock.step.abs(), clock.longest);
                    clock.work.steps += 1;
                    (clock.step, clock.growth) = (clock.step * growth, None);
                }
            }
        })
    }

    /// Solves and takes a step of this `length` with the spare particles, from a [`Predictor`]'s guess. It shows them
    /// to `solved` in between.
    pub fn step_aside(
        &self,
        [start, ratio]: [f64; 2],
        length: f64,
        scratch: &mut Scratch,
        solved: &mut dyn FnMut(&[Particle]),
    ) -> Result<(), Halt> {
        let Scratch { stages, nudges, tides, anchors, spare } = scratch;
        vectorized!(self.simd, {
            let bench = &mut Bench { particles: spare, stages, nudges, tides, anchors };
            self.predict(start, ratio, bench.particles);
            let coefficients = Coefficients::new(self.simd, length);
            // Part of a step that converged does so sooner, so there is nothing to try again.
            self.converge(&coefficients, bench)?;
            strain::<S, L, AXES>(self.simd, bench.particles, bench.stages, false).ok_or(Halt::Collapsed)?;
            solved(bench.particles);
            self.take(&coefficients, bench.particles);
            Ok(())
        })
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
        if COUNT == 0 && self.setting.cancellable {
            bench.particles.clone_into(spare);
        }
        let Ok((sweeps, converged)) = self.converge(coefficients, bench) else {
            bench.particles.copy_from_slice(spare);
            return Err(Halt::Cancelled);
        };
        clock.work.evaluations += sweeps * STAGES as u64;
        let strain = strain::<S, L, AXES>(self.simd, bench.particles, bench.stages, COUNT > 0).filter(|_| converged);
        if strain.is_none() {
            bench.particles.iter_mut().for_each(Particle::forget_kicks);
        }
        match self.setting.control.judge(clock.step, strain, clock.longest)? {
            Verdict::Accept(growth) => clock.growth = Some(growth),
            Verdict::Retry(share) => {
                self.predict(0.0, share, bench.particles);
                clock.step *= share;
                clock.work.rejected_steps += 1;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn take(&self, coefficients: &Coefficients<S>, particles: &mut [Particle]) {
        for particle in particles {
            particle.advance::<S, AXES>(self.simd, coefficients);
        }
    }

    /// Turns the kicks into a guess at those of a step `ratio` times as long, from the share `start` of this one.
    #[inline(always)]
    fn predict(&self, start: f64, ratio: f64, particles: &mut [Particle]) {
        let predictor = Predictor::new(self.simd, start, ratio);
        for particle in particles {
            particle.predict::<S, AXES>(self.simd, &predictor);
        }
    }
}

/// How hard the solved step was, or `None` if its kicks are not all finite. It is quicker if all are known to be
/// `free`.
#[inline(always)]
pub fn strain<S: Simd, L: Law, const AXES: usize>(
    simd: S,
    particles: &[Particle],
    stages: &[Stage],
    free: bool,
) -> Option<Strain> {
    let [mut sixth, mut seventh, mut total] = [f64x4::splat(simd, 0.0); 3];
    let (mut steepest, mut stiffest, mut rough) = (0.0, 0.0, false);
    for (particle, stage) in particles.iter().zip(stages) {
        let tail = particle.tail::<S, AXES>(simd, stage);
        // A maximum may drop a NaN, but a sum cannot.
        (sixth, seventh, total) = (sixth.max(tail[0]), seventh.max(tail[1]), total + tail[0]);
        (steepest, rough) = (forces::larger(stage.steepest, steepest), rough || !L::NEWTONIAN && stage.rough);
        if free || !stage.pinned {
            stiffest = forces::larger(stage.stiffest, stiffest);
        }
    }
    let tail = [sixth.reduce_max(), seventh.reduce_max()];
    total.reduce_sum().is_finite().then_some(Strain { tail, closing: forces::closing(steepest), stiffest, rough })
}
