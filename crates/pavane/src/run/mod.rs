//! A simulation in memory: the loop that drives an integrator and shows its states to an observer.

mod advice;
mod journal;
mod observer;
mod pace;
mod schedule;
mod verify;

use pavane_core::Bodies;
use pavane_core::analysis::{Auditor, Conserved, Drift};
use pavane_core::events::{Action, Report};
use pavane_core::gravity::{Dynamics, GravityMethod};
use pavane_core::integrate::{Checkpoint, Conflict, Halt, Integrator, Method, Problem, Work};
use pavane_core::machine::{Interrupt, Machine};
use pavane_core::units::Units;
use pavane_formats::InputError;
use serde::{Deserialize, Serialize};

use self::journal::Aftermath;
pub use self::journal::LoggedEvent;
pub(crate) use self::journal::{Fate, Journal};
pub use self::observer::{Frame, Observer};
pub use self::pace::Pace;
pub use self::schedule::Schedule;
pub use self::verify::Verification;
use crate::Error;
use crate::plan::{self, Plan};

/// The work of one slice, in pairs of a direct sum: a few milliseconds. Slices set how soon a run answers an interrupt,
/// and change no result.
const SLICE: u64 = 4_000_000;

/// A generous count of the force evaluations in one step.
const EVALUATIONS_IN_A_STEP: u64 = 64;

/// An audit that nobody asked for waits for so many evaluations of the forces, unless it costs less than so many pairs.
const EVALUATIONS_FOR_AN_AUDIT: u64 = 16;
const CHEAP_AUDIT: u64 = 100;

/// What one body costs a tree, in pairs.
const COST_OF_A_BODY_IN_A_TREE: u64 = 600;

/// What a body costs at each of the shortest block steps, even if its own is longer.
const COST_OF_A_DRIFT: u64 = 40;

/// What events take from the energy is known to this share of itself, even in `f32`.
const BOOKING: f64 = 1e-6;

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
    /// When it was last sampled.
    #[serde(default)]
    pub force_error: Option<f64>,
    /// Whether a breakdown has been logged at this state.
    broken: bool,
    #[serde(default)]
    pub aftermath: Aftermath,
}

impl State {
    /// These `bodies` at the start of `plan`.
    pub fn new(plan: &Plan, bodies: Bodies) -> Self {
        Self {
            dynamics: *plan.dynamics(),
            method: *plan.method(),
            bodies,
            time: plan.start(),
            start: plan.start(),
            backward: false,
            earlier: Work::default(),
            reference: None,
            drift: None,
            worst_energy_error: 0.0,
            warning: None,
            force_error: None,
            broken: false,
            aftermath: Aftermath::default(),
        }
    }
}

/// Bodies on their way through time. The same plan gives the same bits, however the way is divided into calls.
pub struct Run {
    pub(crate) state: State,
    /// Started by the first move, which decides its direction.
    integrator: Option<Box<dyn Integrator>>,
    pub(crate) auditor: Auditor,
    pub(crate) machine: Machine,
    units: Option<Units>,
    energy_limit: f64,
    /// The cost of one evaluation of the forces, in pairs.
    evaluation_cost: u64,
    /// The count of evaluations at the last audit.
    audited: u64,
    /// Kept only if it is asked for, since it grows.
    pub(crate) journal: Option<Journal>,
}

impl Run {
    /// A run at the start of `plan`.
    pub fn new(plan: &Plan) -> Self {
        let state = State::new(plan, plan.setup().bodies().clone());
        Self::with_state(plan, state, plan.hardware.machine(Interrupt::default()))
    }

    pub(crate) fn with_state(plan: &Plan, mut state: State, machine: Machine) -> Self {
        state.bodies.lighten();
        Self {
            integrator: None,
            auditor: Auditor::new(&state.bodies, &state.dynamics, &machine),
            machine,
            units: plan.setup().units().cloned(),
            energy_limit: plan.energy_limit(),
            evaluation_cost: evaluation_cost(&state),
            audited: 0,
            journal: None,
            state,
        }
    }

    /// A run of `plan` that goes on from a stored `state` and its integrator's checkpoint.
    pub(crate) fn restore(plan: &Plan, state: State, checkpoint: Option<Checkpoint>) -> Result<Self, Conflict> {
        let mut run = Self::with_state(plan, state, plan.hardware.machine(Interrupt::default()));
        run.resume(checkpoint).map(|()| run)
    }

    /// A copy that goes on to the same bits, with an interrupt of its own, once it has [adopted](Self::adopt) a plan.
    pub(crate) fn twin(&self) -> Self {
        let machine = Machine { simd: self.machine.simd, workers: Default::default() };
        let auditor = Auditor::new(&Bodies::default(), &self.state.dynamics, &machine);
        let (state, units, journal) = (self.state.clone(), self.units.clone(), self.journal.clone());
        let mut twin = Self { state, integrator: None, auditor, machine, units, journal, ..*self };
        twin.resume(self.checkpoint()).expect("an integrator takes its own checkpoint");
        twin
    }

    fn resume(&mut self, checkpoint: Option<Checkpoint>) -> Result<(), Conflict> {
        self.integrator = checkpoint.map(|saved| self.state.method.resume(&self.problem(), saved)).transpose()?;
        Ok(())
    }

    /// The state, for a change to its bodies or its time. The integrator will start afresh, and errors will count from
    /// there. The run must [`adopt`](Self::adopt) a plan before it does anything else.
    pub(crate) fn edit(&mut self) -> &mut State {
        let earlier = self.work();
        let state = &mut self.state;
        (self.integrator, state.earlier, state.start, state.broken) = (None, earlier, state.time, false);
        (state.reference, state.drift, state.worst_energy_error) = (None, None, 0.0);
        state.aftermath.begin_afresh();
        state
    }

    /// Goes on under the settings of `plan`: to the same bits, unless its forces or its method are new.
    pub(crate) fn adopt(&mut self, plan: &Plan) -> Result<(), Conflict> {
        // The last bodies with radii may be gone, and that is no change of the rules.
        let ours = Dynamics { rules: self.state.dynamics.rules.suiting(&self.state.bodies), ..self.state.dynamics };
        if (ours, self.state.method) != (*plan.dynamics(), *plan.method()) {
            let state = self.edit();
            (state.dynamics, state.method, state.warning) = (*plan.dynamics(), *plan.method(), None);
        }
        self.machine = plan.hardware.machine(self.interrupt().clone());
        self.energy_limit = plan.energy_limit();
        self.recount();
        self.resume(self.checkpoint())
    }

    /// Makes afresh what depends on the masses and the number of the bodies.
    fn recount(&mut self) {
        self.auditor = Auditor::new(&self.state.bodies, &self.state.dynamics, &self.machine);
        self.evaluation_cost = evaluation_cost(&self.state);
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

    /// Whether even a slice that is one whole step takes well under a second, so that a caller can wait for it.
    pub fn is_brisk(&self) -> bool {
        self.evaluation_cost <= SLICE / 8
    }

    /// The means to stop this run from another thread.
    pub fn interrupt(&self) -> &Interrupt {
        self.machine.workers.interrupt()
    }

    /// Moves to the time `until`, forward or backward, or to an event that makes it [`stop`](Self::stop). Turning
    /// round starts the integrator afresh.
    pub fn advance_to(&mut self, until: f64) -> Result<(), Error> {
        while !self.edge_toward(until)? {
            self.heed_interrupt()?;
        }
        Ok(())
    }

    /// Does one slice of [`advance_to`](Self::advance_to), and returns whether that was the last.
    pub(crate) fn edge_toward(&mut self, until: f64) -> Result<bool, Error> {
        self.head_for(until)?;
        self.approach(until, &mut (), &mut { SLICE })
    }

    /// Measures the errors, so as to warn of them, unless that would add much to the work done since the last time.
    pub(crate) fn audit_if_due(&mut self) -> Result<(), Error> {
        let since = self.work().evaluations.saturating_sub(self.audited);
        if since >= EVALUATIONS_FOR_AN_AUDIT || self.evaluation_cost <= CHEAP_AUDIT {
            self.audit()?;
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
    /// schedule is finished, or an event has made it [`stop`](Self::stop), with a last frame.
    pub fn proceed(&mut self, schedule: &mut Schedule, observer: &mut dyn Observer) -> Result<bool, Error> {
        let mut budget = SLICE;
        while let Some(time) = schedule.upcoming() {
            self.heed_interrupt()?;
            self.head_for(time)?;
            if budget == 0 || !self.approach(time, observer, &mut budget)? {
                return Ok(false);
            }
            let (conserved, drift) = self.audit()?;
            observer.frame(&Frame {
                time: self.state.time,
                bodies: &self.state.bodies,
                conserved,
                drift,
                work: self.work(),
            })?;
            if self.state.time == time {
                schedule.pass();
            }
            if self.stop().is_some() {
                break;
            }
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

    /// The relative error in the pull that 99% of a sample of the bodies now stay within, or `None` for direct sums.
    pub fn sample_force_error(&mut self) -> Result<Option<f64>, Error> {
        self.rest();
        self.state.force_error = self.auditor.force_error(&self.state.bodies)?;
        Ok(self.state.force_error)
    }

    /// Brings [`drift`](Self::drift) up to date and nothing else, for moments that the wall clock picks.
    pub(crate) fn glance(&mut self) -> Result<(Conserved, Drift), Error> {
        self.rest();
        let conserved = self.auditor.measure(&self.state.bodies)?;
        let reference = *self.state.reference.get_or_insert(conserved);
        let mut drift = conserved.with(&self.loss()).drift_from(&reference);
        if self.state.bodies.pinned().contains(&true) || !self.state.dynamics.backgrounds.is_empty() {
            // A pin or a background is an outside force.
            (drift.momentum, drift.angular_momentum) = (f64::NAN, f64::NAN);
        }
        self.state.drift = Some(drift);
        Ok((conserved, drift))
    }

    /// Frees the integrator's tree, to make room for the auditor's or for what is to be written.
    fn rest(&mut self) {
        self.integrator.iter_mut().for_each(|integrator| integrator.rest());
    }

    fn audit(&mut self) -> Result<(Conserved, Drift), Error> {
        let (conserved, drift) = self.glance()?;
        self.audited = self.work().evaluations;
        let start = self.state.reference.unwrap_or(conserved);
        let (change, allowed) = (
            (conserved.with(&self.loss()).energy() - start.energy()).abs(),
            self.energy_limit * start.live_energy().abs(),
        );
        if change > allowed
            && self.state.warning.is_none()
            && change > BOOKING * self.loss().energy.abs()
            && change > allowed + self.auditor.energy_rounding(&self.state.bodies)?
        {
            self.state.warning = Some(self.energy_warning(change / start.live_energy().abs(), drift.energy));
        }
        self.state.worst_energy_error = self.state.worst_energy_error.max(drift.energy);
        Ok((conserved, drift))
    }

    pub(crate) fn heed_interrupt(&self) -> Result<(), Error> {
        if self.interrupt().is_requested() { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn problem(&self) -> Problem<'_> {
        let State { bodies, dynamics, start, backward, .. } = &self.state;
        Problem { bodies, dynamics, start: *start, backward: *backward, machine: &self.machine }
    }

    /// Whether `time` lies behind an integrator that is under way.
    pub(crate) fn would_turn_round(&self, time: f64) -> bool {
        self.integrator.is_some() && time != self.state.time && (time < self.state.time) != self.state.backward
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

    /// Moves toward `time` while `budget` lasts, and returns whether the bodies are there, or at a stop.
    fn approach(&mut self, time: f64, observer: &mut dyn Observer, budget: &mut u64) -> Result<bool, Error> {
        self.state.aftermath.stop = None;
        let Some(mut integrator) = self.integrator.take() else { return Ok(true) };
        let outcome = loop {
            match self.stride(&mut *integrator, time, observer, budget) {
                Ok(Ok(false)) if *budget > 0 => {}
                outcome => break outcome,
            }
        };
        self.integrator = Some(integrator);
        let halt = match outcome? {
            Ok(is_there) => return Ok(is_there),
            Err(Halt::Cancelled) => return Err(Error::Interrupted),
            Err(halt) => halt,
        };
        let (message, event) = self.breakdown(halt);
        if let Some(event) = event.filter(|_| !self.state.broken) {
            self.hear(&Report::new(event, Action::Log, 0.0), observer)?;
        }
        self.state.broken = true;
        Err(Error::Breakdown(message))
    }

    /// One call of the `integrator`, of as many steps as `observer` and `budget` allow.
    fn stride(
        &mut self,
        integrator: &mut dyn Integrator,
        time: f64,
        observer: &mut dyn Observer,
        budget: &mut u64,
    ) -> Result<Result<bool, Halt>, Error> {
        if self.state.bodies.is_empty() {
            self.state.time = time;
            return Ok(Ok(true));
        }
        let (before, from, asked) = (integrator.work(), integrator.time(), observer.next_step());
        let wanted = asked.saturating_sub(self.state.earlier.steps + before.steps).max(1);
        let affordable = (*budget / (self.evaluation_cost * EVALUATIONS_IN_A_STEP)).max(1);
        let outcome = integrator.advance(time, wanted.min(affordable));

        let (after, news, count) = (integrator.work(), integrator.news(), self.state.bodies.len());
        let steps = after.steps.saturating_sub(before.steps);
        let evaluations = after.evaluations.saturating_sub(before.evaluations).max(1);
        let drifts = if self.state.method.has_block_steps() { steps * count as u64 } else { 0 };
        *budget = budget.saturating_sub(evaluations * self.evaluation_cost + drifts * COST_OF_A_DRIFT);
        news.reports.iter().try_for_each(|report| self.hear(report, observer))?;
        news.substeps.iter().try_for_each(|&(time, substeps)| observer.substeps(time, substeps))?;
        self.journal.iter_mut().for_each(|journal| journal.substeps.extend(&news.substeps));

        let (state, now) = (&mut self.state, integrator.time());
        if steps > 0 || now != from || !news.reports.is_empty() && now == state.time {
            integrator.state(&mut state.bodies);
            state.time = now;
        }
        if steps >= wanted {
            observer.step(asked, state.time, &state.bodies);
        }
        let end = state.aftermath.stop.as_ref().map(|event| event.time);
        let outcome = outcome.and_then(|reached| {
            let Some(end) = end.or(reached.then_some(time)) else { return Ok(false) };
            integrator.state_at(end, &mut state.bodies).map(|()| state.time = end).map(|()| true)
        });
        if state.bodies.len() != count || news.reports.iter().any(|report| report.action.is_final()) {
            self.recount();
        }
        Ok(outcome)
    }
}

/// The cost of one evaluation of the forces, in pairs.
fn evaluation_cost(State { bodies, dynamics, .. }: &State) -> u64 {
    let sources = bodies.masses().iter().filter(|&&mass| mass > 0.0).count() as u64;
    let pairs = if dynamics.gravity == GravityMethod::Direct { sources / 2 } else { COST_OF_A_BODY_IN_A_TREE };
    (pairs + 4) * bodies.len().max(1) as u64
}
