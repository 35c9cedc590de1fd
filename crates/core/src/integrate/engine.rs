//! What the explicit integrators share: the working state in `f32` or `f64`, and the forces.

use serde::{Deserialize, Serialize};

use super::{Conflict, Halt, Precision, Problem};
use crate::bodies::Bodies;
use crate::forces::BackgroundField;
use crate::gravity::{Gravity, Order, Roster, Sources, Targets};
use crate::machine::{Cancelled, Real, Workers};
use crate::vector::{self, Vector};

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
    pub gravity: Box<dyn Gravity<R>>,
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

impl Field<f64> {
    /// G times the energy of `phase`, and how much of that may be rounding.
    pub fn energy(&mut self, phase: &Phase<f64>) -> Result<[f64; 2], Cancelled> {
        let (strengths, mut potentials) = (&self.strengths[..], vec![0.0; self.strengths.len()]);
        let positions = &phase.positions[..strengths.len()];
        self.gravity.potentials(Sources { positions, strengths }, Targets::Sources, &mut potentials)?;
        Ok((0..strengths.len()).fold([0.0; 2], |[energy, rounding], place| {
            let outside = self.background.as_ref().map_or(0.0, |(field, _)| field.potential_at(positions[place]));
            let terms = [0.5 * vector::square(phase.velocities[place]), 0.5 * potentials[place], outside];
            let slip = vector::norm(phase.accelerations[place]) * vector::norm(positions[place]);
            let size = terms.iter().fold(slip, |size, term| size + term.abs());
            [
                energy + strengths[place] * terms.iter().sum::<f64>(),
                rounding + 4.0 * f64::EPSILON * strengths[place] * size,
            ]
        }))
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

/// The checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    /// For a clock that only counts.
    pub steps: u64,
    scale: Scale,
    positions: Vec<Vector>,
    velocities: Vec<Vector>,
    /// Empty if they follow from the positions, as they do unless an event has just changed some bodies.
    #[serde(default)]
    accelerations: Vec<Vector>,
}

impl State {
    fn of(steps: u64, scale: Scale, problem: &Problem, accelerations: &[Vector]) -> Self {
        let (bodies, order) = (problem.bodies, Order::new(problem.bodies, problem.dynamics).0);
        let gather = |column: &[Vector], unit: f64| {
            order.indices().take(column.len()).map(|index| column[index].map(|component| component / unit)).collect()
        };
        let (positions, velocities) =
            (gather(bodies.positions(), scale.length), gather(bodies.velocities(), scale.speed()));
        Self { steps, scale, positions, velocities, accelerations: gather(accelerations, scale.speed() / scale.time) }
    }
}

/// A scheme at work on some bodies, with no clock.
pub(super) struct Engine<M, R: Real> {
    pub scheme: M,
    scale: Scale,
    pub order: Order,
    pub field: Field<R>,
    pub now: Phase<R>,
    /// A step is made here, so that one that fails leaves `now` whole.
    pub next: Phase<R>,
    is_amended: bool,
}

impl<M: Scheme, R: Real> Engine<M, R> {
    /// For steps of about this length.
    pub fn new(
        scheme: M,
        step: f64,
        precision: Precision,
        problem: &Problem,
        saved: Option<State>,
    ) -> Result<Self, Conflict> {
        let (bodies, roster) = (problem.bodies, Roster::new(problem.bodies, problem.dynamics));
        let State { scale, positions, velocities, accelerations, .. } =
            saved.unwrap_or_else(|| State::of(0, Scale::new(bodies, step.abs(), precision), problem, &[]));
        if [positions.len(), velocities.len()] != [bodies.len(); 2] {
            return Err(Conflict::ForeignCheckpoint);
        }
        let strength_unit = scale.length * scale.speed() * scale.speed();
        let field = Field {
            gravity: problem.dynamics.solver_for(roster.softenings.scaled(scale.length.recip()), problem.machine),
            strengths: roster.strengths.iter().map(|strength| R::of(strength / strength_unit)).collect(),
            background: BackgroundField::of(problem.dynamics)
                .map(|field| (field.in_units(scale.length, scale.time), problem.machine.workers.clone())),
            pinned: roster.order.pinned(problem.bodies),
            spare: Default::default(),
        };
        let (narrow, is_amended) = (
            |column: Vec<Vector>| column.into_iter().map(|vector| vector.map(R::of)).collect(),
            !accelerations.is_empty(),
        );
        let now = Phase {
            positions: narrow(positions),
            velocities: narrow(velocities),
            accelerations: narrow(accelerations),
        };
        Ok(Self { scheme, scale, order: roster.order, field, now, next: Phase::default(), is_amended })
    }

    /// Makes `next` the state `count` steps of this `length` after `now`.
    pub fn try_steps(&mut self, count: u64, length: f64) -> Result<(), Halt> {
        if self.now.accelerations.len() != self.order.count {
            self.now.accelerations.resize(self.order.count, [R::default(); 3]);
            self.field.update(&mut self.now).inspect_err(|_| self.now.accelerations.clear())?;
        }
        self.next.copy_from(&self.now);
        let length = length / self.scale.time;
        (0..count).try_for_each(|_| self.scheme.step(length, &mut self.next, &mut self.field))?;
        self.next.first_not_finite().map_or(Ok(()), |place| Err(Halt::NotFinite(self.order.index(place))))
    }

    /// Makes `next` the present.
    pub fn take(&mut self) {
        std::mem::swap(&mut self.now, &mut self.next);
        self.is_amended = false;
    }

    /// Gives `bodies` their state a time `ahead` of `now`, by `count` steps in the `spare` phase.
    pub fn step_aside(
        &mut self,
        count: u64,
        ahead: f64,
        spare: &mut Phase<R>,
        bodies: &mut Bodies,
    ) -> Result<(), Halt> {
        if ahead == 0.0 {
            self.publish(&self.now, bodies);
            return Ok(());
        }
        std::mem::swap(&mut self.next, spare);
        let outcome = self.try_steps(count, ahead / count as f64);
        std::mem::swap(&mut self.next, spare);
        outcome.map(|()| self.publish(spare, bodies))
    }

    pub fn publish(&self, phase: &Phase<R>, bodies: &mut Bodies) {
        let (positions, velocities) = bodies.motion_mut();
        for (place, index) in self.order.indices().enumerate() {
            positions[index] = phase.positions[place].map(|component| component.into() * self.scale.length);
            velocities[index] = phase.velocities[place].map(|component| component.into() * self.scale.speed());
        }
    }

    /// Those of `now`, by index and in the run's units.
    pub fn accelerations(&self) -> Vec<Vector> {
        let unit = self.scale.speed() / self.scale.time;
        let mut found = Vec::from_iter(self.now.accelerations.iter().map(|pull| pull.map(|x| x.into() * unit)));
        self.order.restore(&mut found);
        found
    }

    /// Its checkpoint after so many `steps`.
    pub fn state(&self, steps: u64) -> State {
        let widen = |column: &[[R; 3]]| column.iter().map(|vector| vector.map(R::into)).collect();
        let (positions, velocities) = (widen(&self.now.positions), widen(&self.now.velocities));
        let accelerations = if self.is_amended { widen(&self.now.accelerations) } else { Vec::new() };
        State { steps, scale: self.scale, positions, velocities, accelerations }
    }

    /// The same for the bodies of `problem`, with these `accelerations` if there are any.
    pub fn amended(&self, steps: u64, problem: &Problem, accelerations: &[Vector]) -> State {
        State::of(steps, self.scale, problem, accelerations)
    }
}
