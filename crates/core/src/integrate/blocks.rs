//! Kick-drift-kick leapfrog with block steps: each body's step is the longest step halved as often as it needs.
//!
//! A body's step is at most η √(ε / |a|), the time in which its acceleration would move it a share of its softening
//! length (Power et al. 2003). All bodies drift to the end of the shortest step, and only those whose steps end there
//! have their forces summed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Checkpoint, Conflict, Halt, Integrator, Problem, Saved, Work};
use crate::bodies::Bodies;
use crate::forces::BackgroundField;
use crate::gravity::{Gravity, Roster, Shapes, Sources, Targets};
use crate::machine::{Workers, pages};
use crate::vector::{self, Vector};

/// How often the longest step can be halved. Time is counted in the shortest steps.
const LEVELS: u8 = 40;
const TICKS: u64 = 1 << LEVELS;

/// η, over the cube root of the tolerance: the error of a step grows as its cube.
const STEP_FACTOR: f64 = 1.6;

/// The strongest pull of a softened body, in units of G m / ε².
const STRONGEST_PULL: f64 = 0.4;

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
}

struct Blocks {
    state: State,
    start: f64,
    backward: bool,
    /// η.
    factor: f64,
    limit: Option<f64>,
    roster: Roster,
    /// The softening length of each stretch of the working order.
    lengths: Vec<(std::ops::Range<usize>, f64)>,
    pinned: Vec<usize>,
    gravity: Box<dyn Gravity>,
    background: Option<BackgroundField>,
    workers: Workers,
    active: Vec<bool>,
}

pub(super) fn build(
    tolerance: f64,
    limit: Option<f64>,
    problem: &Problem,
    saved: Option<Saved>,
) -> Result<Box<dyn Integrator>, Conflict> {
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
        pinned: roster.order.pinned(bodies),
        roster,
        gravity,
        background: BackgroundField::of(problem.dynamics),
        workers: problem.machine.workers.clone(),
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

    /// The least level whose steps begin and end at this tick.
    fn level_in_step(&self) -> u8 {
        LEVELS.saturating_sub(self.state.tick.trailing_zeros() as u8)
    }

    fn drift(&mut self, ticks: u64) {
        let State { longest, rounds, tick, is_open, positions, velocities, .. } = &mut self.state;
        let length = share(ticks) * longest.unwrap_or(0.0);
        let mut chunks: Vec<_> = Arc::make_mut(positions).chunks_mut(CHUNK).zip(velocities.chunks(CHUNK)).collect();
        self.workers.for_each(&mut chunks, |_, (positions, velocities)| {
            super::fixed::add_scaled(positions, velocities, length)
        });
        (*rounds, *tick, *is_open) = (*rounds + (*tick + ticks) / TICKS, (*tick + ticks) % TICKS, true);
    }

    /// Sums the forces on the bodies whose steps end now, and returns how many those are.
    fn sum_forces(&mut self) -> Result<usize, Halt> {
        let (least, positions) = (self.level_in_step(), &self.state.positions);
        let fresh = Arc::make_mut(&mut self.state.accelerations);
        self.active.iter_mut().zip(&self.state.levels).for_each(|(active, &level)| *active = level >= least);
        let count = self.active.iter().filter(|&&active| active).count();
        let (pulling, points) = positions.split_at(self.roster.strengths.len());
        let targets = Targets::All { points, chosen: (count < positions.len()).then_some(&self.active[..]) };
        self.gravity.keep(count * FEW_ACTIVE < positions.len());
        self.gravity.accelerations(
            Sources { positions: pulling, strengths: &self.roster.strengths },
            targets,
            fresh,
        )?;

        if let Some(background) = &self.background {
            let mut chunks: Vec<_> =
                fresh.chunks_mut(CHUNK).zip(positions.chunks(CHUNK).zip(self.active.chunks(CHUNK))).collect();
            self.workers.for_each(&mut chunks, |_, (fresh, (positions, active))| {
                for place in (0..fresh.len()).filter(|&place| active[place]) {
                    fresh[place] = vector::add(fresh[place], background.pull_at(positions[place]));
                }
            });
        }
        self.pinned.iter().for_each(|&place| fresh[place] = [0.0; 3]);
        let mut outcome = Ok(count);
        for place in (0..positions.len()).rev().filter(|&place| self.active[place]) {
            if !vector::is_finite(&fresh[place]) {
                (fresh[place], outcome) = ([0.0; 3], Err(Halt::NotFinite(self.roster.order.index(place))));
            }
        }
        outcome
    }

    /// The longest step that the body at `place`, with this softening `length`, may take.
    fn allowed(&self, place: usize, length: f64) -> f64 {
        // A heavy body must feel its satellites as often as they feel it, or their pulls would not balance.
        let own =
            self.roster.strengths.get(place).map_or(0.0, |strength| STRONGEST_PULL * strength / (length * length));
        self.factor * (length / vector::norm(self.state.accelerations[place]).max(own)).sqrt()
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
        let by_pull = quantile(0.9, sample().map(|place| self.allowed(place, length(place))).collect());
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
        let (in_step, mut shared) = (self.level_in_step(), std::mem::take(&mut self.state.velocities));
        let velocities = Arc::make_mut(&mut shared);
        for (range, length) in &self.lengths {
            for place in range.clone().filter(|&place| self.active[place]) {
                let (acceleration, before) = (self.state.accelerations[place], self.state.levels[place]);
                let parts = ((longest.abs() / self.allowed(place, *length)).ceil() as u64).clamp(1, TICKS);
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

    /// Gives `bodies` their state a time `ahead` of the present, each on the parabola of its own step.
    fn predict(&self, ahead: f64, bodies: &mut Bodies) {
        let State { longest: Some(longest), tick, is_open, positions, velocities, accelerations, levels, .. } =
            &self.state
        else {
            return;
        };
        let (found_positions, found_velocities) = bodies.motion_mut();
        for (place, index) in self.roster.order.indices().enumerate() {
            let ticks = TICKS >> levels[place];
            let gone = if *is_open && tick % ticks == 0 { ticks } else { tick & (ticks - 1) };
            let (step, since) = (share(ticks) * longest, share(gone) * longest + ahead);
            let drifted = vector::add_scaled(positions[place], ahead, velocities[place]);
            found_positions[index] = vector::add_scaled(drifted, 0.5 * since * (since - step), accelerations[place]);
            found_velocities[index] = vector::add_scaled(velocities[place], since - 0.5 * step, accelerations[place]);
        }
    }
}

impl Integrator for Blocks {
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        let last = self.state.steps.saturating_add(most);
        loop {
            if self.state.is_open {
                self.close()?;
            }
            let ticks = TICKS >> self.state.levels.iter().copied().max().unwrap_or(0);
            if !self.is_within(ticks, time) || self.state.steps >= last {
                return Ok(!self.is_within(ticks, time));
            }
            self.drift(ticks);
        }
    }

    fn time(&self) -> f64 {
        self.start + self.elapsed_after(0)
    }

    fn state(&self, bodies: &mut Bodies) {
        self.predict(0.0, bodies);
    }

    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        self.predict(time - self.time(), bodies);
        Ok(())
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
