//! A simulation in memory: the loop that drives an integrator and shows its states to an observer.

mod advice;
mod observer;
mod schedule;

use pavane_core::Bodies;
use pavane_core::analysis::{Auditor, Conserved, Drift};
use pavane_core::gravity::Dynamics;
use pavane_core::integrate::{Checkpoint, Conflict, Halt, Integrator, Method, Problem, Work};
use pavane_core::machine::{Interrupt, Machine, Workers};
use pavane_core::units::Units;
use pavane_formats::InputError;
use serde::{Deserialize, Serialize};

pub use self::observer::{Frame, Observer};
pub use self::schedule::Schedule;
use crate::Error;
use crate::plan::{self, Plan};

/// The work of one slice, in pairs of a direct sum: a few milliseconds. Slices set how soon a run answers an interrupt,
/// and change no result.
const SLICE: u64 = 4_000_000;

/// A generous count of the force evaluations in one step.
const EVALUATIONS_IN_A_STEP: u64 = 64;

/// The cost of showing one body in a frame, in pairs.
const COST_OF_A_ROW: u64 = 200;

/// All of a run that is not its integrator or its machine. Stored runs hold it, so its fields change only with a
/// migration.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub dynamics: Dynamics,
    pub method: Method,
    /// The bodies at `time`, which lies at or after the end of the integrator's last step.
    pub bodies: Bodies,
    pub time: f64,
    /// When the integrator was started, and in which direction.
    pub start: f64,
    pub backward: bool,
    /// The work of earlier integrators.
    earlier: Work,
    /// The totals of the starting state.
    reference: Option<Conserved>,
    /// The errors when they were last measured.
    pub drift: Option<Drift>,
    pub worst_energy_error: f64,
    pub warning: Option<String>,
    /// Whether a breakdown has been logged at this state.
    broken: bool,
}

/// Bodies on their way through time. The same plan gives the same bits, however the way is divided into calls.
pub struct Run {
    pub(crate) state: State,
    /// Started by the first move, which decides its direction.
    integrator: Option<Box<dyn Integrator>>,
    auditor: Auditor,
    pub(crate) machine: Machine,
    units: Option<Units>,
    energy_limit: f64,
    /// The cost of one evaluation of the forces, in pairs.
    evaluation_cost: u64,
}

impl Run {
    /// A run at the start of `plan`.
    pub fn new(plan: &Plan) -> Self {
        let state = State {
            dynamics: *plan.dynamics(),
            method: *plan.method(),
            bodies: plan.setup().bodies().clone(),
            time: plan.start(),
            start: plan.start(),
            backward: false,
            earlier: Work::default(),
            reference: None,
            drift: None,
            worst_energy_error: 0.0,
            warning: None,
            broken: false,
        };
        Self::with_state(plan, state)
    }

    fn with_state(plan: &Plan, state: State) -> Self {
        let workers = Workers::new(plan.threads, Interrupt::default());
        let machine = Machine { simd: plan.simd.unwrap_or_default(), workers };
        let sources = state.bodies.masses().iter().filter(|&&mass| mass > 0.0).count() as u64;
        Self {
            integrator: None,
            auditor: Auditor::new(&state.bodies, &state.dynamics, &machine),
            machine,
            units: plan.setup().units().cloned(),
            energy_limit: plan.energy_limit(),
            evaluation_cost: (sources / 2 + 4) * state.bodies.len() as u64,
            state,
        }
    }

    /// A run of `plan` that goes on from a stored `state` and its integrator's checkpoint.
    pub(crate) fn restore(plan: &Plan, state: State, checkpoint: Option<Checkpoint>) -> Result<Self, Conflict> {
        let mut run = Self::with_state(plan, state);
        run.integrator = checkpoint.map(|saved| run.state.method.resume(&run.problem(), saved)).transpose()?;
        Ok(run)
    }

    /// The integrator's share of a checkpoint.
    pub(crate) fn checkpoint(&self) -> Option<Checkpoint> {
        self.integrator.as_ref().map(|integrator| integrator.checkpoint())
    }

    /// The time of [`bodies`](Self::bodies).
    pub fn time(&self) -> f64 {
        self.state.time
    }

    /// The bodies. After an error they are in their last good state.
    pub fn bodies(&self) -> &Bodies {
        &self.state.bodies
    }

    /// The steps and force evaluations so far.
    pub fn work(&self) -> Work {
        self.state.earlier + self.integrator.as_ref().map(|integrator| integrator.work()).unwrap_or_default()
    }

    /// The errors when they were last measured.
    pub fn drift(&self) -> Option<Drift> {
        self.state.drift
    }

    /// What to tell the user, if the energy error has ever been found above its limit.
    pub fn warning(&self) -> Option<&str> {
        self.state.warning.as_deref()
    }

    /// The means to stop this run from another thread.
    pub fn interrupt(&self) -> &Interrupt {
        self.machine.workers.interrupt()
    }

    /// Moves to the time `until`, forward or backward. Turning round starts the integrator afresh.
    pub fn advance_to(&mut self, until: f64) -> Result<(), Error> {
        self.head_for(until)?;
        while !self.approach(until, &mut (), &mut { SLICE })? {
            self.heed_interrupt()?;
        }
        Ok(())
    }

    /// Moves through the frames of `schedule`, and shows each to `observer`.
    ///
    /// ```
    /// use pavane::{Cadence, Frame, Plan, Run, Scenario, Schedule};
    ///
    /// let mut run = Run::new(&Plan::new(&Scenario::load("pythagorean")?)?);
    /// let mut path = Vec::new();
    /// let schedule = Schedule::new(0.0, 10.0, Cadence::Frames(100));
    /// run.observe(schedule, &mut |frame: &Frame| path.push(frame.bodies.positions()[0]))?;
    /// assert_eq!(path.len(), 101);
    /// # Ok::<(), pavane::Error>(())
    /// ```
    pub fn observe(&mut self, mut schedule: Schedule, observer: &mut dyn Observer) -> Result<(), Error> {
        while !self.proceed(&mut schedule, observer)? {}
        Ok(())
    }

    /// Does a few milliseconds of [`observe`](Self::observe), or one step if that takes longer. Returns whether the
    /// schedule is finished.
    pub fn proceed(&mut self, schedule: &mut Schedule, observer: &mut dyn Observer) -> Result<bool, Error> {
        let mut budget = SLICE;
        while let Some(time) = schedule.upcoming() {
            self.heed_interrupt()?;
            self.head_for(time)?;
            if budget == 0 || !self.approach(time, observer, &mut budget)? {
                return Ok(false);
            }
            let (conserved, drift) = self.audit()?;
            observer.frame(&Frame { time, bodies: &self.state.bodies, conserved, drift, work: self.work() })?;
            schedule.pass();
            budget = budget.saturating_sub(self.evaluation_cost * 8 + COST_OF_A_ROW * self.state.bodies.len() as u64);
        }
        Ok(true)
    }

    /// The energy and the momenta now.
    pub fn conserved(&mut self) -> Result<Conserved, Error> {
        Ok(self.audit()?.0)
    }

    /// The errors in the energy and the momenta now.
    pub fn measure(&mut self) -> Result<Drift, Error> {
        Ok(self.audit()?.1)
    }

    /// Brings [`drift`](Self::drift) up to date and nothing else, for moments that the wall clock picks.
    pub(crate) fn glance(&mut self) -> Result<(Conserved, Drift), Error> {
        let conserved = self.auditor.measure(&self.state.bodies)?;
        let reference = *self.state.reference.get_or_insert(conserved);
        let mut drift = conserved.drift_from(&reference);
        if self.state.bodies.pinned().contains(&true) {
            // A pin is an outside force.
            (drift.momentum, drift.angular_momentum) = (f64::NAN, f64::NAN);
        }
        self.state.drift = Some(drift);
        Ok((conserved, drift))
    }

    fn audit(&mut self) -> Result<(Conserved, Drift), Error> {
        let (conserved, drift) = self.glance()?;
        let start = self.state.reference.unwrap_or(conserved);
        let (change, allowed) =
            ((conserved.energy() - start.energy()).abs(), self.energy_limit * start.live_energy().abs());
        if change > allowed
            && self.state.warning.is_none()
            && change > allowed + self.auditor.energy_rounding(&self.state.bodies)?
        {
            self.state.warning = Some(self.energy_warning(change / start.live_energy().abs(), drift.energy));
        }
        self.state.worst_energy_error = self.state.worst_energy_error.max(drift.energy);
        Ok((conserved, drift))
    }

    fn heed_interrupt(&self) -> Result<(), Error> {
        if self.interrupt().is_requested() { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn problem(&self) -> Problem<'_> {
        let State { bodies, dynamics, start, backward, .. } = &self.state;
        Problem { bodies, dynamics, start: *start, backward: *backward, machine: &self.machine }
    }

    /// Makes sure of an integrator that runs toward `time`.
    fn head_for(&mut self, time: f64) -> Result<(), Error> {
        plan::check_span(time - self.state.start, &self.state.method)?;
        let backward = time < self.state.time;
        if time != self.state.time && (self.integrator.is_none() || backward != self.state.backward) {
            if self.state.reference.is_none() {
                self.audit()?;
            }
            (self.state.earlier, self.state.start, self.state.backward) = (self.work(), self.state.time, backward);
            // The starting state has no error by definition, which says nothing about the steps to come.
            (self.state.broken, self.state.drift) = (false, None);
            self.integrator = Some(self.state.method.start(&self.problem()).map_err(InputError::new)?);
        }
        Ok(())
    }

    /// Moves toward `time` while `budget` lasts, and returns whether the bodies are there.
    fn approach(&mut self, time: f64, observer: &mut dyn Observer, budget: &mut u64) -> Result<bool, Error> {
        let Some(integrator) = self.integrator.as_deref_mut() else { return Ok(true) };
        let state = &mut self.state;
        let halt = loop {
            let before = integrator.work();
            let wanted = observer.next_step().saturating_sub(state.earlier.steps + before.steps).max(1);
            let affordable = (*budget / (self.evaluation_cost * EVALUATIONS_IN_A_STEP)).max(1);
            let outcome = integrator.advance(time, wanted.min(affordable));
            let after = integrator.work();
            *budget =
                budget.saturating_sub(after.evaluations.saturating_sub(before.evaluations) * self.evaluation_cost);

            if after.steps != before.steps {
                integrator.state(&mut state.bodies);
                state.time = integrator.time();
            }
            if after.steps.checked_sub(before.steps) == Some(wanted) {
                observer.step(state.earlier.steps + after.steps, state.time, &state.bodies);
            }
            match outcome.and_then(|reached| reached.then(|| integrator.state_at(time, &mut state.bodies)).transpose())
            {
                Ok(Some(())) => {
                    state.time = time;
                    return Ok(true);
                }
                Ok(None) if *budget == 0 => return Ok(false),
                Ok(None) => {}
                Err(Halt::Cancelled) => return Err(Error::Interrupted),
                Err(halt) => break halt,
            }
        };
        let (message, event) = self.breakdown(halt);
        if let Some(event) = event.filter(|_| !self.state.broken) {
            observer.event(&event, &self.state.bodies)?;
        }
        self.state.broken = true;
        Err(Error::Breakdown(message))
    }
}
