//! What the explicit fixed-step integrators share: the clock, the working state in `f32` or `f64`, and the forces.

use serde::{Deserialize, Serialize};

use super::{Checkpoint, Conflict, Halt, Integrator, Method, Precision, Problem, Saved, Stepping, Work};
use crate::bodies::Bodies;
use crate::forces::BackgroundField;
use crate::gravity::{Gravity, Order, Roster, Sources, Targets};
use crate::machine::{Cancelled, Real, Workers};
use crate::vector::Vector;

/// For up to `FEW` bodies, copying and checking the state would cost as much as a step, so it is done once in a
/// `BATCH` of steps. A batch that fails is taken again step by step.
const FEW: usize = 64;
const BATCH: u64 = 64;

/// The formula of one step.
pub(super) trait Scheme: Send + 'static {
    /// How many times a step evaluates the forces.
    fn evaluations(&self) -> u64;

    /// Moves `phase` on by `length`. Its accelerations are those of its positions, before and after.
    fn step<R: Real>(&self, length: f64, phase: &mut Phase<R>, field: &mut Field<R>) -> Result<(), Cancelled>;
}

/// The state, in working order and working units.
#[derive(Default)]
pub(super) struct Phase<R> {
    pub positions: Vec<[R; 3]>,
    pub velocities: Vec<[R; 3]>,
    pub accelerations: Vec<[R; 3]>,
}

impl<R: Real> Phase<R> {
    pub fn kick(&mut self, length: f64) {
        add_scaled(&mut self.velocities, &self.accelerations, length);
    }

    pub fn drift(&mut self, length: f64) {
        add_scaled(&mut self.positions, &self.velocities, length);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.positions.clone_from(&other.positions);
        self.velocities.clone_from(&other.velocities);
        self.accelerations.clone_from(&other.accelerations);
    }

    fn first_not_finite(&self) -> Option<usize> {
        let finite = |vector: &[R; 3]| vector.iter().fold(true, |all, &component| all & component.into().is_finite());
        let mut bodies = self.positions.iter().zip(&self.velocities);
        bodies.position(|(position, velocity)| !(finite(position) & finite(velocity)))
    }
}

/// `sums` += `rates` × `factor`.
pub(super) fn add_scaled<R: Real>(sums: &mut [[R; 3]], rates: &[[R; 3]], factor: f64) {
    let factor = R::of(factor);
    for (sum, &rate) in sums.as_flattened_mut().iter_mut().zip(rates.as_flattened()) {
        *sum += rate * factor;
    }
}

/// The forces, as a scheme sees them.
pub(super) struct Field<R: Real> {
    gravity: Box<dyn Gravity<R>>,
    strengths: Vec<R>,
    background: Option<(BackgroundField, Workers)>,
    pinned: Vec<usize>,
    /// Room for a scheme's trial states.
    pub spare: [Phase<R>; 2],
}

impl<R: Real> Field<R> {
    /// Gives `phase` the accelerations of its positions.
    pub fn update(&mut self, phase: &mut Phase<R>) -> Result<(), Cancelled> {
        let (positions, tracers) = phase.positions.split_at(self.strengths.len());
        let (of_sources, of_tracers) = phase.accelerations.split_at_mut(self.strengths.len());
        let sources = Sources { positions, strengths: &self.strengths };
        self.gravity.accelerations(sources, Targets::Sources, of_sources)?;
        if !tracers.is_empty() {
            self.gravity.accelerations(sources, Targets::Points(tracers), of_tracers)?;
        }
        if let Some((background, workers)) = &self.background {
            background.add_pulls(&phase.positions, &mut phase.accelerations, workers);
        }
        for &place in &self.pinned {
            phase.accelerations[place] = [R::default(); 3];
        }
        Ok(())
    }
}

/// The working units of length and time. They are powers of two, so they change no digit, and they bring any system
/// within the range of `f32`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Scale {
    length: f64,
    time: f64,
}

impl Scale {
    fn new(bodies: &Bodies, step: f64, precision: Precision) -> Self {
        // The median, so that one stray does not push all the others out of range.
        let extent = |position: &Vector| position.iter().fold(0.0, |extent: f64, x| extent.max(x.abs()));
        let mut extents: Vec<f64> = bodies.positions().iter().map(extent).filter(|&extent| extent > 0.0).collect();
        let middle = extents.len().checked_sub(1).map(|last| last / 2);
        let reach = middle.map_or(1.0, |middle| *extents.select_nth_unstable_by(middle, f64::total_cmp).1);
        let power_of_two = |size: f64| match precision {
            Precision::Single if size.is_normal() => f64::from_bits(size.to_bits() & f64::INFINITY.to_bits()),
            _ => 1.0,
        };
        Self { length: power_of_two(reach), time: power_of_two(step) }
    }

    fn speed(self) -> f64 {
        self.length / self.time
    }
}

/// The checkpoint. The accelerations follow from the positions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    steps: u64,
    scale: Scale,
    positions: Vec<Vector>,
    velocities: Vec<Vector>,
}

struct Fixed<M, R: Real> {
    scheme: M,
    start: f64,
    /// Negative when time runs down.
    step: f64,
    steps: u64,
    scale: Scale,
    order: Order,
    field: Field<R>,
    now: Phase<R>,
    /// A step is made here, so that one that fails leaves `now` whole.
    next: Phase<R>,
}

pub(super) fn build<M: Scheme>(
    scheme: M,
    method: &Method,
    problem: &Problem,
    saved: Option<Saved>,
) -> Result<Box<dyn Integrator>, Conflict> {
    let Stepping::Fixed(step) = method.stepping else { return Err(Conflict::NotAdaptive) };
    let (bodies, roster) = (problem.bodies, Roster::new(problem.bodies, problem.dynamics));
    let state = match saved {
        Some(Saved::Fixed(state)) if [state.positions.len(), state.velocities.len()] == [bodies.len(); 2] => state,
        Some(_) => return Err(Conflict::ForeignCheckpoint),
        None => {
            let scale = Scale::new(bodies, step, method.precision);
            let gather = |column: &[Vector], unit: f64| {
                roster.order.indices().map(|index| column[index].map(|component| component / unit)).collect()
            };
            let positions = gather(bodies.positions(), scale.length);
            State { steps: 0, scale, positions, velocities: gather(bodies.velocities(), scale.speed()) }
        }
    };
    let step = if problem.backward { -step } else { step };
    Ok(match method.precision {
        Precision::Double => Box::new(Fixed::<M, f64>::new(scheme, step, problem, roster, state)),
        Precision::Single => Box::new(Fixed::<M, f32>::new(scheme, step, problem, roster, state)),
    })
}

impl<M: Scheme, R: Real> Fixed<M, R> {
    fn new(scheme: M, step: f64, problem: &Problem, roster: Roster, state: State) -> Self {
        let State { steps, scale, positions, velocities } = state;
        let strength_unit = scale.length * scale.speed() * scale.speed();
        let field = Field {
            gravity: problem.dynamics.solver_for(roster.softenings.scaled(scale.length.recip()), problem.machine),
            strengths: roster.strengths.iter().map(|strength| R::of(strength / strength_unit)).collect(),
            background: BackgroundField::of(problem.dynamics)
                .map(|field| (field.in_units(scale.length, scale.time), problem.machine.workers.clone())),
            pinned: roster.order.pinned(problem.bodies),
            spare: Default::default(),
        };
        let narrow = |column: Vec<Vector>| column.into_iter().map(|vector| vector.map(R::of)).collect();
        let now = Phase { positions: narrow(positions), velocities: narrow(velocities), accelerations: Vec::new() };
        let next = Phase::default();
        Self { scheme, start: problem.start, step, steps, scale, order: roster.order, field, now, next }
    }

    /// The whole steps from the start that end by `time`, and the time that is left over.
    fn divide(&self, time: f64) -> (u64, f64) {
        let elapsed = time - self.start;
        let left_after = |steps: f64| (-steps).mul_add(self.step, elapsed);
        let nearest = (elapsed / self.step).round();
        // Three steps of 0.1 land on 0.3, though the products differ in their last digit.
        let rounding = (f64::EPSILON * (elapsed.abs() + time.abs())).min(1e-3 * self.step.abs());
        let left = left_after(nearest);
        if left.abs() <= rounding {
            (nearest as u64, 0.0)
        } else if (left > 0.0) == (self.step > 0.0) {
            (nearest as u64, left)
        } else {
            ((nearest - 1.0) as u64, left_after(nearest - 1.0))
        }
    }

    /// Makes `next` the state `count` steps of this `length` after `now`.
    fn try_steps(&mut self, count: u64, length: f64) -> Result<(), Halt> {
        if self.now.accelerations.len() != self.order.count {
            self.now.accelerations.resize(self.order.count, [R::default(); 3]);
            self.field.update(&mut self.now).inspect_err(|_| self.now.accelerations.clear())?;
        }
        self.next.copy_from(&self.now);
        let length = length / self.scale.time;
        (0..count).try_for_each(|_| self.scheme.step(length, &mut self.next, &mut self.field))?;
        self.next.first_not_finite().map_or(Ok(()), |place| Err(Halt::NotFinite(self.order.index(place))))
    }

    fn publish(&self, phase: &Phase<R>, bodies: &mut Bodies) {
        let (positions, velocities) = bodies.motion_mut();
        for (place, index) in self.order.indices().enumerate() {
            positions[index] = phase.positions[place].map(|component| component.into() * self.scale.length);
            velocities[index] = phase.velocities[place].map(|component| component.into() * self.scale.speed());
        }
    }
}

impl<M: Scheme, R: Real> Integrator for Fixed<M, R> {
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        let (needed, _) = self.divide(time);
        let last = needed.min(self.steps.saturating_add(most));
        let mut batch = if self.order.count <= FEW { BATCH } else { 1 };
        while self.steps < last {
            let count = batch.min(last - self.steps);
            match self.try_steps(count, self.step) {
                Ok(()) => {
                    std::mem::swap(&mut self.now, &mut self.next);
                    self.steps += count;
                }
                Err(_) if count > 1 => batch = 1,
                Err(halt) => return Err(halt),
            }
        }
        Ok(self.steps >= needed)
    }

    fn time(&self) -> f64 {
        (self.steps as f64).mul_add(self.step, self.start)
    }

    fn state(&self, bodies: &mut Bodies) {
        self.publish(&self.now, bodies);
    }

    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        match self.divide(time) {
            (_, 0.0) => self.state(bodies),
            (_, left) => {
                self.try_steps(1, left)?;
                self.publish(&self.next, bodies);
            }
        }
        Ok(())
    }

    fn rest(&mut self) {
        self.field.gravity.rest();
    }

    fn work(&self) -> Work {
        Work { steps: self.steps, rejected_steps: 0, evaluations: self.steps * self.scheme.evaluations() }
    }

    fn checkpoint(&self) -> Checkpoint {
        let widen = |column: &[[R; 3]]| column.iter().map(|vector| vector.map(R::into)).collect();
        let (positions, velocities) = (widen(&self.now.positions), widen(&self.now.velocities));
        Checkpoint(Saved::Fixed(State { steps: self.steps, scale: self.scale, positions, velocities }))
    }
}
