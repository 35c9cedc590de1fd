//! Kick-drift-kick leapfrog with block steps: each body's step is the longest step halved as often as it needs.
//!
//! A body's step is at most η √(ε / |a|), the time in which its acceleration would move it a share of its softening
//! length (Power et al. 2003). All bodies drift to the end of the shortest step, and only those whose steps end there
//! have their forces summed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::watched::Stepper;
use super::{Checkpoint, Conflict, Halt, Integrator, Problem, Saved, Work};
use crate::bodies::Bodies;
use crate::forces::BackgroundField;
use crate::gravity::{Dynamics, Gravity, Order, Roster, Shapes, Sources, Targets};
use crate::machine::{Machine, Workers, pages};
use crate::vector::{self, Vector};

/// How often the longest step can be halved. Time is counted in the shortest steps.
const LEVELS: u8 = 40;
const TICKS: u64 = 1 << LEVELS;

/// η, over the cube root of the tolerance: the error of a step grows as its cube.
const STEP_FACTOR: f64 = 1.6;

/// The strongest pull of a softened body, in units of G m / ε².
const STRONGEST_PULL: f64 = 0.4;

/// A background is not softened, so a step is also at most η times this share of the time in which its pull changes.
const IN_A_BACKGROUND: f64 = 0.125;

/// A tree keeps its shape for a sum on fewer than one in so many of the bodies.
const FEW_ACTIVE: usize = 4;

/// The bodies that are worth a job of their own.
const CHUNK: usize = 1 << 15;

/// The checkpoint, with the bodies in working order. It shares its long columns with the integrator, until either
/// changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    /// Negative when time runs down. The first forces decide it.
    longest: Option<f64>,
    /// The whole longest steps that lie behind, and the ticks since.
    rounds: u64,
    tick: u64,
    /// Whether the steps that end at this tick have yet to be closed, as after an interrupt.
    is_open: bool,
    /// Where the drifts have brought each body.
    positions: Arc<Vec<Vector>>,
    /// Its velocity in the middle of its step.
    velocities: Arc<Vec<Vector>>,
    /// Its acceleration at the start of its step, unless that step is open.
    accelerations: Arc<Vec<Vector>>,
    /// How often its step is halved.
    levels: Vec<u8>,
    steps: u64,
    /// The accelerations that have been summed, of all bodies together.
    sums: u64,
    shapes: Option<Shapes>,
    /// The [`agitation`](Blocks::agitation) up to which η is whole.
    #[serde(default)]
    calm: Option<f64>,
}

struct Blocks {
    state: State,
    start: f64,
    backward: bool,
    /// η.
    factor: f64,
    limit: Option<f64>,
    forces: Forces,
    /// The softening length of each stretch of the working order.
    lengths: Vec<(std::ops::Range<usize>, f64)>,
    gravity: Box<dyn Gravity>,
    dynamics: Dynamics,
    machine: Machine,
    active: Vec<bool>,
}

/// All that the accelerations depend on but the solver.
struct Forces {
    roster: Roster,
    pinned: Vec<usize>,
    background: Option<BackgroundField>,
    workers: Workers,
}

impl Forces {
    /// Gives the `chosen` bodies, or all, their acceleration in `out`.
    fn sum(
        &self,
        gravity: &mut dyn Gravity,
        positions: &[Vector],
        chosen: Option<&[bool]>,
        out: &mut [Vector],
    ) -> Result<(), Halt> {
        let (pulling, points) = positions.split_at(self.roster.strengths.len());
        let sources = Sources { positions: pulling, strengths: &self.roster.strengths };
        gravity.accelerations(sources, Targets::All { points, chosen }, out)?;

        let is_chosen = |place: usize| chosen.is_none_or(|chosen| chosen[place]);
        if let Some(background) = &self.background {
            self.workers.for_each(&mut out.chunks_mut(CHUNK).collect::<Vec<_>>(), |number, out| {
                for (pull, place) in out.iter_mut().zip(number * CHUNK..).filter(|&(_, place)| is_chosen(place)) {
                    *pull = vector::add(*pull, background.pull_at(positions[place]));
                }
            });
        }
        self.pinned.iter().for_each(|&place| out[place] = [0.0; 3]);
        let mut outcome = Ok(());
        for place in (0..positions.len()).rev().filter(|&place| is_chosen(place)) {
            if !vector::is_finite(&out[place]) {
                (out[place], outcome) = ([0.0; 3], Err(Halt::NotFinite(self.roster.order.index(place))));
            }
        }
        outcome
    }
}

pub(super) fn build(
    tolerance: f64,
    limit: Option<f64>,
    problem: &Problem,
    saved: Option<Saved>,
) -> Result<Box<dyn Stepper>, Conflict> {
    let (bodies, roster) = (problem.bodies, Roster::new(problem.bodies, problem.dynamics));
    let mut state = match saved {
        Some(Saved::Blocks(state)) if state.levels.len() == bodies.len() => state,
        Some(_) => return Err(Conflict::ForeignCheckpoint),
        None => State {
            longest: None,
            rounds: 0,
            tick: 0,
            is_open: true,
            positions: roster.order.copy(bodies.positions()).into(),
            velocities: roster.order.copy(bodies.velocities()).into(),
            accelerations: pages::zeroed(bodies.len()).into(),
            levels: vec![0; bodies.len()],
            steps: 0,
            sums: 0,
            shapes: None,
            calm: None,
        },
    };
    let mut gravity = problem.dynamics.solver_for(roster.softenings.clone(), problem.machine);
    if let Some(shapes) = state.shapes.take() {
        gravity.restore(shapes);
    }
    let stretches = roster.softenings.stretches(bodies.len(), 0);
    Ok(Box::new(Blocks {
        state,
        start: problem.start,
        backward: problem.backward,
        factor: STEP_FACTOR * tolerance.cbrt(),
        limit,
        lengths: stretches.map(|(range, softening)| (range, softening.map_or(0.0, |it| it.length))).collect(),
        forces: Forces {
            pinned: roster.order.pinned(bodies),
            roster,
            background: BackgroundField::of(problem.dynamics),
            workers: problem.machine.workers.clone(),
        },
        gravity,
        dynamics: *problem.dynamics,
        machine: problem.machine.clone(),
        active: vec![true; bodies.len()],
    }))
}

/// The share of the longest step that is so many ticks.
fn share(ticks: u64) -> f64 {
    ticks as f64 / TICKS as f64
}

impl Blocks {
    /// The time since the start, so many ticks after the present.
    fn elapsed_after(&self, ticks: u64) -> f64 {
        (self.state.rounds as f64 + share(self.state.tick + ticks)) * self.state.longest.unwrap_or(0.0)
    }

    fn is_within(&self, ticks: u64, time: f64) -> bool {
        let lead = self.start + self.elapsed_after(ticks) - time;
        if self.backward { lead >= 0.0 } else { lead <= 0.0 }
    }

    /// The ticks of the shortest step.
    fn shortest(&self) -> u64 {
        TICKS >> self.state.levels.iter().copied().max().unwrap_or(0)
    }

    /// The least level whose steps begin and end at this tick.
    fn level_in_step(&self) -> u8 {
        LEVELS.saturating_sub(self.state.tick.trailing_zeros() as u8)
    }

    fn drift(&mut self, ticks: u64) {
        let State { longest, rounds, tick, is_open, positions, velocities, .. } = &mut self.state;
        let length = share(ticks) * longest.unwrap_or(0.0);
        let mut chunks: Vec<_> = Arc::make_mut(positions).chunks_mut(CHUNK).zip(velocities.chunks(CHUNK)).collect();
        self.machine.workers.for_each(&mut chunks, |_, (positions, velocities)| {
            super::engine::add_scaled(positions, velocities, length)
        });
        (*rounds, *tick, *is_open) = (*rounds + (*tick + ticks) / TICKS, (*tick + ticks) % TICKS, true);
    }

    /// Sums the forces on the bodies whose steps end now, and returns how many those are.
    fn sum_forces(&mut self) -> Result<usize, Halt> {
        let (least, State { positions, accelerations, levels, .. }) = (self.level_in_step(), &mut self.state);
        self.active.iter_mut().zip(levels).for_each(|(active, level)| *active = *level >= least);
        let count = self.active.iter().filter(|&&active| active).count();
        self.gravity.keep(count * FEW_ACTIVE < positions.len());
        let chosen = (count < positions.len()).then_some(&self.active[..]);
        self.forces.sum(&mut *self.gravity, positions, chosen, Arc::make_mut(accelerations).as_mut_slice())?;
        Ok(count)
    }

    /// For a sample of the massive bodies, and for unit mass: twice their kinetic energy about their centre of mass,
    /// and their virial, which in equilibrium is as large.
    fn agitation(&self) -> [f64; 2] {
        let (State { positions, velocities, accelerations, .. }, strengths) =
            (&self.state, &self.forces.roster.strengths);
        let sample = || (0..strengths.len()).step_by(strengths.len() / 512 + 1);
        let total: f64 = sample().map(|place| strengths[place]).sum();
        let mean = |column: &[Vector]| {
            sample().fold([0.0; 3], |sum, place| vector::add_scaled(sum, strengths[place] / total, column[place]))
        };
        let (centre, drift) = (mean(positions), mean(velocities));
        sample().fold([0.0; 2], |[kinetic, virial], place| {
            let (weight, offset) = (strengths[place] / total, vector::sub(positions[place], centre));
            let speed_squared = vector::square(vector::sub(velocities[place], drift));
            [kinetic + weight * speed_squared, virial - weight * vector::dot(offset, accelerations[place])]
        })
    }

    /// What multiplies η. The error of a step is a share of the kinetic energy, which in a violent collapse grows to
    /// many times the total.
    fn caution(&mut self) -> f64 {
        let [kinetic, virial] = self.agitation();
        let calm = *self.state.calm.get_or_insert(1.5 * kinetic.max(virial));
        if kinetic > calm && calm > 0.0 { (calm / kinetic).sqrt().max(0.1) } else { 1.0 }
    }

    /// The longest step that the body at `place`, with this softening `length` and this `velocity`, may take.
    fn allowed(&self, place: usize, length: f64, velocity: Vector) -> f64 {
        // A heavy body must feel its satellites as often as they feel it, or their pulls would not balance.
        let own = self
            .forces
            .roster
            .strengths
            .get(place)
            .map_or(0.0, |strength| STRONGEST_PULL * strength / (length * length));
        let by_pull = (length / vector::norm(self.state.accelerations[place]).max(own)).sqrt();
        let rate = self.forces.background.as_ref().map(|field| field.rate_at(self.state.positions[place], velocity));
        self.factor * rate.map_or(by_pull, |rate| by_pull.min(IN_A_BACKGROUND / rate))
    }

    /// A longest step that nine in ten of the bodies could not exceed anyway, and in which the bodies as a whole move
    /// little, even if they do not yet feel one another.
    fn first_longest(&self) -> f64 {
        let State { positions, velocities, .. } = &self.state;
        let sample = || (0..positions.len()).step_by(positions.len() / 4096 + 1);
        let quantile = |share: f64, mut values: Vec<f64>| {
            let place = (share * (values.len() - 1) as f64).ceil() as usize;
            *values.select_nth_unstable_by(place, f64::total_cmp).1
        };
        let spread = |column: &[Vector]| {
            let middle = [0, 1, 2].map(|axis| quantile(0.5, sample().map(|place| column[place][axis]).collect()));
            quantile(0.9, sample().map(|place| vector::distance(column[place], middle)).collect())
        };
        let length =
            |place| self.lengths.iter().find(|(range, _)| range.contains(&place)).map_or(0.0, |stretch| stretch.1);
        let by_pull =
            quantile(0.9, sample().map(|place| self.allowed(place, length(place), velocities[place])).collect());
        let by_motion = self.factor * (spread(positions) + length(0)) / spread(velocities);
        // With no pull and no motion, any step is exact.
        Some(by_pull.min(by_motion).min(self.limit.unwrap_or(f64::INFINITY)))
            .filter(|step| step.is_normal())
            .unwrap_or(1.0)
    }

    /// Closes the steps that end now, and opens the next ones.
    fn close(&mut self) -> Result<(), Halt> {
        let count = self.sum_forces()?;
        let is_first = self.state.longest.is_none();
        let longest = self
            .state
            .longest
            .unwrap_or_else(|| if self.backward { -self.first_longest() } else { self.first_longest() });
        let caution = self.caution();
        let (in_step, mut shared) = (self.level_in_step(), std::mem::take(&mut self.state.velocities));
        let velocities = Arc::make_mut(&mut shared);
        for (range, length) in &self.lengths {
            for place in range.clone().filter(|&place| self.active[place]) {
                let (acceleration, before) = (self.state.accelerations[place], self.state.levels[place]);
                let allowed = caution * self.allowed(place, *length, velocities[place]);
                let parts = ((longest.abs() / allowed).ceil() as u64).clamp(1, TICKS);
                // A step grows only by degrees, so that a moment of weak pull, as at a centre, is not trusted for long.
                let level = (parts.next_power_of_two().ilog2() as u8).max(in_step).max(before.saturating_sub(1));
                let kick = 0.5 * longest * share((TICKS >> level) + if is_first { 0 } else { TICKS >> before });
                velocities[place] = vector::add_scaled(velocities[place], kick, acceleration);
                self.state.levels[place] = level;
            }
        }
        let state = &mut self.state;
        (state.longest, state.is_open, state.velocities) = (Some(longest), false, shared);
        (state.steps, state.sums) = (state.steps + u64::from(!is_first), state.sums + count as u64);
        Ok(())
    }

    /// The length of the step of the body at `place`, and how much of it is gone at a time `ahead` of the present.
    fn progress(&self, place: usize, ahead: f64) -> (f64, f64) {
        let State { longest, tick, is_open, levels, .. } = &self.state;
        let (ticks, longest) = (TICKS >> levels[place], longest.unwrap_or(0.0));
        let gone = if *is_open && tick & (ticks - 1) == 0 { ticks } else { tick & (ticks - 1) };
        (share(ticks) * longest, share(gone) * longest + ahead)
    }

    /// Gives `bodies` their state a time `ahead` of the present, each on the parabola of its own step.
    fn predict(&self, ahead: f64, bodies: &mut Bodies) {
        let (State { positions, velocities, accelerations, .. }, (found_positions, found_velocities)) =
            (&self.state, bodies.motion_mut());
        for (place, index) in self.forces.roster.order.indices().enumerate() {
            let (step, since) = self.progress(place, ahead);
            let drifted = vector::add_scaled(positions[place], ahead, velocities[place]);
            found_positions[index] = vector::add_scaled(drifted, 0.5 * since * (since - step), accelerations[place]);
            found_velocities[index] = vector::add_scaled(velocities[place], since - 0.5 * step, accelerations[place]);
        }
    }

    /// Corrects the velocities of that prediction by the forces at its positions, as if each step had been cut short
    /// there. Without this their energy would be off by several times the error of the steps.
    fn correct(&mut self, ahead: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        self.gravity.rest();
        let (order, (positions, found)) = (&self.forces.roster.order, bodies.motion_mut());
        // A solver of its own leaves the shape of the steps' tree alone. The velocities lend their room to the forces.
        let mut gravity = self.dynamics.solver_for(self.forces.roster.softenings.clone(), &self.machine);
        self.forces.sum(&mut *gravity, &order.arrange(positions), None, found)?;
        for (place, found) in found.iter_mut().enumerate() {
            let ((step, since), pull) = (self.progress(place, ahead), self.state.accelerations[place]);
            let halfway = vector::add_scaled(self.state.velocities[place], 0.5 * (since - step), pull);
            *found = vector::add_scaled(halfway, 0.5 * since, *found);
        }
        order.restore(found);
        Ok(())
    }
}

impl Integrator for Blocks {
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        let last = self.state.steps.saturating_add(most);
        loop {
            if self.state.is_open {
                self.close()?;
            }
            let ticks = self.shortest();
            if !self.is_within(ticks, time) || self.state.steps >= last {
                return Ok(!self.is_within(ticks, time));
            }
            self.drift(ticks);
        }
    }

    fn time(&self) -> f64 {
        self.start + self.elapsed_after(0)
    }

    fn state(&mut self, bodies: &mut Bodies) {
        self.predict(0.0, bodies);
    }

    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        let ahead = time - self.time();
        self.predict(ahead, bodies);
        if ahead == 0.0 && self.state.tick == 0 {
            return Ok(());
        }
        self.correct(ahead, bodies).inspect_err(|_| self.predict(0.0, bodies))
    }

    fn rest(&mut self) {
        self.gravity.rest();
    }

    fn work(&self) -> Work {
        let State { steps, sums, levels, .. } = &self.state;
        Work { steps: *steps, rejected_steps: 0, evaluations: sums / levels.len().max(1) as u64 }
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint(Saved::Blocks(State { shapes: self.gravity.shapes().cloned(), ..self.state.clone() }))
    }
}

impl Stepper for Blocks {
    fn rehearse(&mut self, bodies: &mut Bodies) -> Result<f64, Halt> {
        let length = share(self.shortest()) * self.state.longest.unwrap_or(0.0);
        self.predict(length, bodies);
        Ok(length)
    }

    fn take(&mut self) {
        self.drift(self.shortest());
    }

    fn accelerations(&self) -> Vec<Vector> {
        let mut accelerations = self.state.accelerations.to_vec();
        self.forces.roster.order.restore(&mut accelerations);
        accelerations
    }

    fn amended(&self, problem: &Problem, accelerations: &[Vector], origins: &[usize]) -> Saved {
        let (bodies, order) = (problem.bodies, Order::new(problem.bodies, problem.dynamics).0);
        let mut places = Vec::from_iter(0..self.state.levels.len());
        self.forces.roster.order.restore(&mut places);
        let (mut positions, mut velocities, mut levels) = (Vec::new(), Vec::new(), Vec::new());
        for index in order.indices() {
            // The prediction, undone.
            let (place, pull) = (places[origins[index]], accelerations[index]);
            let (step, since) = self.progress(place, 0.0);
            positions.push(vector::add_scaled(bodies.positions()[index], -0.5 * since * (since - step), pull));
            velocities.push(vector::add_scaled(bodies.velocities()[index], 0.5 * step - since, pull));
            levels.push(self.state.levels[place]);
        }
        let (positions, velocities, accelerations) =
            (positions.into(), velocities.into(), order.copy(accelerations).into());
        Saved::Blocks(State { positions, velocities, accelerations, levels, shapes: None, ..self.state })
    }
}
