//! Eight-stage Gauss-Legendre collocation in Nyström form: order 16, symplectic at a fixed step.
//! See Hairer, Lubich & Wanner (2006), *Geometric Numerical Integration*, II.1.3, and for the care over rounding
//! Hairer, McLachlan & Razakarivony (2008) and Antoñana, Makazaga & Murua (2017).
//!
//! The unknowns of a step of length h are the kicks Lⱼ = h bⱼ aⱼ of its eight stages, which fill the lanes of a vector.
//! Stage i lies at x + h (cᵢ v + Σⱼ μᵢⱼ Lⱼ), and sweeps of positions → forces → kicks converge on them. The step then
//! adds h (v + Σ (1 − cⱼ) Lⱼ) to x and Σ Lⱼ to v.
//!
//! The integrator solves each step before it knows whether it will be asked to take it. That is why no step depends on
//! the end time, and a state within the step starts from kicks that are nearly right.

#![allow(clippy::needless_range_loop, reason = "one index runs over several short arrays, which must unroll")]

mod control;
mod forces;
mod particle;
mod solver;
mod tableau;
mod tides;

use fearless_simd::Simd;
use serde::{Deserialize, Serialize};

use self::control::Control;
use self::forces::Stage;
use self::particle::Particle;
use self::solver::{Job, Scratch, Solver};
use self::tides::{Nudge, Tide};
use super::twofold::Twofold;
use super::{Checkpoint, Conflict, Halt, Integrator, Method, Problem, Profile, Saved, Work};
use crate::bodies::Bodies;
use crate::gravity::law::{Law, Newton, with_law};
use crate::gravity::{Property, Roster, Softening, pairs};
use crate::machine::Machine;
use crate::machine::simd::dispatch;

pub(super) const PROFILE: Profile = Profile {
    name: "gauss",
    orders: &[16],
    adaptive: true,
    single_precision: false,
    needs: &[Property::ExactPairs, Property::PositionsOnly],
    usual_step: 0.2,
};

/// Up to this many pairs, their tides stay in the cache and one thread sweeps them. More pairs share the threads instead.
const MOST_TIDES: u64 = 8192;

/// Where the steps have got to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Clock {
    /// The time since the start, which keeps its digits whatever the start is.
    elapsed: Twofold,
    /// The length of the next step, negative when time runs down.
    step: f64,
    /// Once the kicks are the solution of the next step and no longer a guess: how much longer the step after it is.
    growth: Option<f64>,
    /// The longest step so far, against which a collapse is judged.
    longest: f64,
    work: Work,
}

/// The checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    clock: Clock,
    /// In working order.
    particles: Vec<Particle>,
}

struct Gauss {
    state: State,
    start: f64,
    control: Control,
    roster: Roster,
    softening: Option<Softening>,
    /// Whether all lie and move in z = 0, where they will stay.
    planar: bool,
    any_pinned: bool,
    machine: Machine,
    scratch: Scratch,
}

pub(super) fn build(method: &Method, problem: &Problem, saved: Option<Saved>) -> Result<Box<dyn Integrator>, Conflict> {
    let (bodies, roster) = (problem.bodies, Roster::new(problem.bodies, problem.dynamics));
    let control = Control::new(method.stepping);
    let state = match saved {
        Some(Saved::Gauss(state)) if state.particles.len() == bodies.len() => state,
        Some(_) => return Err(Conflict::ForeignCheckpoint),
        None => {
            let longest = control.first_step(problem);
            let step = if problem.backward { -longest } else { longest };
            let clock = Clock { elapsed: Twofold::of(0.0), step, growth: None, longest, work: Work::default() };
            let particle = |&index: &usize| Particle::new(bodies.positions()[index], bodies.velocities()[index]);
            State { clock, particles: roster.order.iter().map(particle).collect() }
        }
    };
    let stage = |(place, &index): (usize, &usize)| {
        Stage::new(roster.strengths.get(place).copied().unwrap_or(0.0), bodies.pinned()[index])
    };
    let linearised = problem.dynamics.softening.is_none() && roster.pairs() <= MOST_TIDES;
    let scratch = Scratch {
        stages: roster.order.iter().enumerate().map(stage).collect(),
        nudges: vec![Nudge::default(); if linearised { bodies.len() } else { 0 }],
        tides: if linearised { Tide::list(bodies.len(), &roster.strengths) } else { Vec::new() },
        spare: Vec::new(),
    };
    Ok(Box::new(Gauss {
        planar: state.particles.iter().all(Particle::is_planar),
        any_pinned: bodies.pinned().contains(&true),
        scratch,
        state,
        start: problem.start,
        control,
        roster,
        softening: problem.dynamics.softening,
        machine: problem.machine.clone(),
    }))
}

impl Gauss {
    fn since_start(&self, time: f64) -> Twofold {
        Twofold::of(time).minus(Twofold::of(self.start))
    }

    /// Hands `job` to the solver that was compiled for this processor, force law and shape of problem.
    fn perform(&mut self, job: Job) -> Result<bool, Halt> {
        let (level, workers) = (self.machine.simd, &self.machine.workers.clone());
        workers.enter(self.roster.pairs() > MOST_TIDES, || {
            dispatch!(level, simd => match (self.softening, self.planar) {
                (None, true) => self.sized::<_, 2>(simd, job),
                (None, false) => self.sized::<_, 3>(simd, job),
                (softening, _) => with_law!(softening, law => self.solve::<_, _, 3, 0>(simd, law, job)),
            })
        })
    }

    /// Two or three bodies fit in the registers, if the compiler knows how many there are.
    fn sized<S: Simd, const AXES: usize>(&mut self, simd: S, job: Job) -> Result<bool, Halt> {
        // These treat every pair alike, which is right unless two massless bodies make one.
        match (self.roster.order.len(), self.roster.strengths.len()) {
            _ if self.any_pinned => self.solve::<S, _, AXES, 0>(simd, Newton, job),
            (2, 1..) => self.solve::<S, _, AXES, 2>(simd, Newton, job),
            (3, 2..) => self.solve::<S, _, AXES, 3>(simd, Newton, job),
            _ => self.solve::<S, _, AXES, 0>(simd, Newton, job),
        }
    }

    fn solve<S: Simd, L: Law, const AXES: usize, const COUNT: usize>(
        &mut self,
        simd: S,
        law: L,
        job: Job,
    ) -> Result<bool, Halt> {
        let solver = Solver::<S, L, AXES, COUNT> {
            simd,
            law,
            control: self.control,
            sources: self.roster.strengths.len(),
            workers: &self.machine.workers,
            cancellable: self.roster.pairs() * forces::PAIR_COST >= pairs::WORTH_CANCELLING,
        };
        solver.perform(job, &mut self.state, &mut self.scratch)
    }

    fn publish(&self, particles: &[Particle], bodies: &mut Bodies) {
        let (positions, velocities) = bodies.motion_mut();
        for (particle, &index) in particles.iter().zip(&self.roster.order) {
            (positions[index], velocities[index]) = particle.motion();
        }
    }
}

impl Integrator for Gauss {
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        self.perform(Job::Advance { end: self.since_start(time), most })
    }

    fn time(&self) -> f64 {
        self.state.clock.elapsed.plus(Twofold::of(self.start)).high
    }

    fn state(&self, bodies: &mut Bodies) {
        self.publish(&self.state.particles, bodies);
    }

    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        let length = self.since_start(time).minus(self.state.clock.elapsed).high;
        if length == 0.0 {
            self.state(bodies);
        } else {
            self.perform(Job::Aside { length })?;
            self.publish(&self.scratch.spare, bodies);
        }
        Ok(())
    }

    fn work(&self) -> Work {
        self.state.clock.work
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint(Saved::Gauss(self.state.clone()))
    }
}
