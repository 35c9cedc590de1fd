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

mod background;
mod control;
pub(super) mod convoy;
mod forces;
mod particle;
mod path;
mod solver;
mod swarm;
mod sweeps;
mod tableau;
mod tides;
mod tracer;
mod tracing;

use serde::{Deserialize, Serialize};

use self::control::Control;
use self::forces::Stage;
use self::particle::Particle;
use self::solver::{Scratch, Setting, Solver};
use self::tides::{Nudge, Tide};
use super::twofold::Twofold;
use super::{Checkpoint, Conflict, Halt, Integrator, Method, Problem, Profile, Saved, Work};
use crate::bodies::Bodies;
use crate::forces::BackgroundField;
use crate::gravity::law::{Newton, with_law};
use crate::gravity::{Order, Property, Roster, Softening, pairs};
use crate::machine::simd::dispatch;
use crate::machine::{Machine, pages};

pub(super) const PROFILE: Profile = Profile {
    name: "gauss",
    orders: &[16],
    adaptive: true,
    single_precision: false,
    needs: &[Property::ExactPairs, Property::PositionsOnly, Property::OneSoftening],
    usual_step: 0.2,
};

/// Up to this many pairs, their tides stay in the cache and one thread sweeps them. More pairs share the threads
/// instead.
const MOST_TIDES: u64 = 8192;

/// A collapse takes some hundreds of steps. A dive that has lasted longer than this is a tight orbit.
const LONGEST_DIVE: u64 = 5000;

/// A time that no step reaches.
const NEVER: f64 = 1e305;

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
    /// While the steps dive: the state before they did, to fall back on if they collapse. By then the bodies are too
    /// close for their positions to be written.
    retreat: Option<Box<State>>,
}

struct Gauss {
    state: State,
    start: f64,
    control: Control,
    roster: Roster,
    softening: Option<Softening>,
    background: Option<BackgroundField>,
    /// The `AXES` and the `COUNT` of the fastest [`Solver`] that fits.
    shape: (usize, usize),
    machine: Machine,
    scratch: Scratch,
}

impl Gauss {
    fn new(method: &Method, problem: &Problem, saved: Option<State>) -> Result<Self, Conflict> {
        let (bodies, roster) = (problem.bodies, Roster::new(problem.bodies, problem.dynamics));
        let control = Control::new(method.stepping);
        let state = match saved {
            Some(state) if state.particles.len() == bodies.len() => state,
            Some(_) => return Err(Conflict::ForeignCheckpoint),
            None => {
                let longest = control.first_step(problem);
                let step = if problem.backward { -longest } else { longest };
                let clock = Clock { elapsed: Twofold::of(0.0), step, growth: None, longest, work: Work::default() };
                let particle = |index: usize| Particle::new(bodies.positions()[index], bodies.velocities()[index]);
                State { clock, particles: pages::collect(roster.order.indices().map(particle)), retreat: None }
            }
        };
        let stage = |(place, index): (usize, usize)| {
            Stage::new(roster.strengths.get(place).copied().unwrap_or(0.0), bodies.pinned()[index])
        };
        let background = BackgroundField::of(problem.dynamics);
        // Every short cut counts on Newton's law being the only force.
        let newtonian = problem.dynamics.softening.is_none() && background.is_none();
        let planar = newtonian && state.particles.iter().all(Particle::is_planar);
        // The solvers for a known count treat every pair alike, which is wrong for two massless bodies.
        let alike = newtonian && roster.strengths.len() + 1 >= bodies.len() && !bodies.pinned().contains(&true);
        let shape = (if planar { 2 } else { 3 }, if alike && bodies.len() <= 3 { bodies.len() } else { 0 });
        let linearised = newtonian && roster.pairs() <= MOST_TIDES;
        let mut spare = Vec::new();
        pages::reserve(&mut spare, bodies.len());
        let scratch = Scratch {
            stages: pages::collect(roster.order.indices().enumerate().map(stage)),
            nudges: vec![Nudge::default(); if linearised { bodies.len() } else { 0 }],
            tides: if linearised { Tide::list(bodies.len(), &roster.strengths) } else { Vec::new() },
            anchors: Default::default(),
            spare,
        };
        Ok(Self {
            shape,
            scratch,
            state,
            start: problem.start,
            control,
            roster,
            softening: problem.dynamics.softening,
            background,
            machine: problem.machine.clone(),
        })
    }

    /// One that goes on from here with the bodies of `problem`, which are these `particles`, and tries this `step`.
    fn with(&self, method: &Method, problem: &Problem, particles: &[Particle], step: f64) -> Self {
        let mut particles = Order::new(problem.bodies, problem.dynamics).0.copy(particles);
        particles.iter_mut().for_each(Particle::forget_kicks);
        let state = State { clock: Clock { step, growth: None, ..self.state.clock }, particles, retreat: None };
        Self::new(method, problem, Some(state)).expect("there is a particle for each body")
    }

    /// The time from the end of the last step to `time`.
    fn left_until(&self, time: f64) -> Twofold {
        self.since_start(time).minus(self.state.clock.elapsed)
    }

    /// Solves the next step, and does not take it.
    fn solve(&mut self) -> Result<(), Halt> {
        while self.state.clock.growth.is_none() {
            self.proceed(NEVER.copysign(self.state.clock.step), 0)?;
        }
        Ok(())
    }

    /// Takes the step that is solved.
    fn take(&mut self) {
        self.proceed(NEVER.copysign(self.state.clock.step), 1).expect("taking a step cannot fail");
    }

    /// Puts this `share` of the solved step in its place, and solves that.
    fn shorten(&mut self, share: f64) -> Result<(), Halt> {
        let (length, mut solved) = (share * self.state.clock.step, Vec::new());
        self.scratch.spare.clone_from(&self.state.particles);
        self.step_aside([0.0, share], length, &mut |particles| solved = particles.to_vec())?;
        (self.state.particles, self.state.clock.step, self.state.clock.growth) = (solved, length, Some(1.0));
        Ok(())
    }

    /// Solves each half of the solved step into `halves`.
    fn halve(&mut self, halves: &mut [Vec<Particle>; 2]) -> Result<(), Halt> {
        let length = 0.5 * self.state.clock.step;
        self.scratch.spare.clone_from(&self.state.particles);
        self.step_aside([0.0, 0.5], length, &mut |particles| particles.clone_into(&mut halves[0]))?;
        for (spare, whole) in self.scratch.spare.iter_mut().zip(&self.state.particles) {
            let midway = std::mem::replace(spare, *whole);
            spare.start_from(&midway);
        }
        self.step_aside([0.5, 0.5], length, &mut |particles| particles.clone_into(&mut halves[1]))
    }

    fn step_aside(
        &mut self,
        guess: [f64; 2],
        length: f64,
        solved: &mut (dyn FnMut(&[Particle]) + Send),
    ) -> Result<(), Halt> {
        let (level, softening) = (self.machine.simd, self.softening);
        self.work_on(|setting, _, scratch| {
            // It is at most as long as the step, and a state that was promised must not be cancelled.
            let setting = Setting { cancellable: false, ..setting };
            dispatch!(level, simd => with_law!(softening, law => {
                Solver::<_, _, 3, 0>::new(simd, law, setting).step_aside(guess, length, scratch, solved)
            }))
        })
    }

    /// Gives `bodies` their state a time `length` into the solved step.
    fn state_after(&mut self, length: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        if length == 0.0 {
            self.publish(&self.state.particles, bodies);
        } else {
            self.scratch.spare.clone_from(&self.state.particles);
            self.step_aside([0.0, length / self.state.clock.step], length, &mut |_| {})?;
            self.publish(&self.scratch.spare, bodies);
        }
        Ok(())
    }

    /// [`take_steps`](Self::take_steps), with a state to fall back on while they dive.
    fn proceed(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        let outcome = self.take_steps(time, most);
        let state = &mut self.state;
        let (steps, retreat) = (state.clock.work.steps, state.retreat.take());
        match retreat.filter(|_| control::is_diving(state.clock.step, state.clock.longest)) {
            Some(retreat) if outcome == Err(Halt::Collapsed) && steps - retreat.clock.work.steps < LONGEST_DIVE => {
                *state = State { retreat: Some(retreat.clone()), ..*retreat };
            }
            None if control::is_diving(state.clock.step, state.clock.longest) => {
                state.retreat = Some(Box::new(state.clone()))
            }
            retreat => state.retreat = retreat,
        }
        outcome
    }

    fn since_start(&self, time: f64) -> Twofold {
        Twofold::of(time).minus(Twofold::of(self.start))
    }

    /// Runs `job` where it can use the threads, if the problem is large.
    fn work_on<T: Send>(&mut self, job: impl FnOnce(Setting, &mut State, &mut Scratch) -> T + Send) -> T {
        let (pairs, workers) = (self.roster.pairs(), &self.machine.workers);
        let cancellable = pairs * forces::PAIR_COST >= pairs::WORTH_CANCELLING;
        let (sources, background) = (self.roster.strengths.len(), self.background.as_ref());
        let setting = Setting { control: self.control, sources, background, workers, cancellable };
        workers.enter(pairs > MOST_TIDES, || job(setting, &mut self.state, &mut self.scratch))
    }

    /// Hands the steps to the solver that was compiled for this processor, force law and shape of problem.
    fn take_steps(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        let (end, level, softening, shape) = (self.since_start(time), self.machine.simd, self.softening, self.shape);
        self.work_on(|setting, state, scratch| {
            macro_rules! advance {
                ($simd:ident, $law:ident, $axes:literal, $count:literal) => {
                    Solver::<_, _, $axes, $count>::new($simd, $law, setting).advance(end, most, state, scratch)
                };
            }
            dispatch!(level, simd, TUNED => match shape {
                (2, 2) if TUNED => advance!(simd, Newton, 2, 2),
                (2, 3) if TUNED => advance!(simd, Newton, 2, 3),
                (2, _) if TUNED => advance!(simd, Newton, 2, 0),
                (3, 2) if TUNED => advance!(simd, Newton, 3, 2),
                (3, 3) if TUNED => advance!(simd, Newton, 3, 3),
                _ => with_law!(softening, law => advance!(simd, law, 3, 0)),
            })
        })
    }

    fn publish(&self, particles: &[Particle], bodies: &mut Bodies) {
        let (positions, velocities) = bodies.motion_mut();
        for (particle, index) in particles.iter().zip(self.roster.order.indices()) {
            (positions[index], velocities[index]) = particle.motion();
        }
    }
}

impl Integrator for Gauss {
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        let last = self.work().steps.saturating_add(most);
        loop {
            let outcome = self.proceed(time, last - self.work().steps);
            if outcome != Ok(false) || self.work().steps == last {
                return outcome;
            }
        }
    }

    fn time(&self) -> f64 {
        self.state.clock.elapsed.plus(Twofold::of(self.start)).high
    }

    fn state(&mut self, bodies: &mut Bodies) {
        self.publish(&self.state.particles, bodies);
    }

    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        self.state_after(self.left_until(time).high, bodies)
    }

    fn work(&self) -> Work {
        self.state.clock.work
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint(Saved::Gauss(self.state.clone()))
    }
}
