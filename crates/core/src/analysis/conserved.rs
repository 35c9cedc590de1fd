//! Energy, momentum and angular momentum, and how far they have drifted.

use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::events::Loss;
use crate::forces::BackgroundField;
use crate::gravity::{Direct, Dynamics, Gravity, GravityMethod, Order, Softenings, Sources, Targets};
use crate::machine::{Cancelled, Machine, pages};
use crate::vector::{self, Vector};

/// A total this much smaller than its terms is no yardstick, and errors are measured against the terms.
const NEARLY_CANCELLED: f64 = 1e-3;

/// How many bodies' forces are checked against direct sums. It costs about as much as one step.
const FORCE_SAMPLE: u32 = 500;

/// The totals that gravity keeps constant. Massless bodies add nothing to them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conserved {
    /// Σ m v² / 2.
    pub kinetic: f64,
    /// −Σ G m m′ / r over pairs, softened as the force is, plus Σ m Φ of any backgrounds.
    pub potential: f64,
    /// Σ m v.
    pub momentum: Vector,
    /// Σ m x × v, about the origin.
    pub angular_momentum: Vector,
    /// The part of the kinetic energy that no error can change: that of the centre of mass, unless there are pins or
    /// backgrounds.
    inert_kinetic: f64,
    /// The same for the potential energy: that of pinned bodies, between them and in the backgrounds.
    inert_potential: f64,
    /// The size of the terms of the momentum, even if the bodies are still at rest: √(2 M (K + |U|)).
    momentum_scale: f64,
    /// The same for the angular momentum: √(2 I (K + |U|)), with I = Σ m x².
    angular_momentum_scale: f64,
}

/// Relative errors, never negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drift {
    /// Against the starting energy, or against kinetic + |potential| where those nearly cancel.
    pub energy: f64,
    /// Against the size of its terms.
    pub momentum: f64,
    /// Against the starting value, or against the size of its terms where those nearly cancel.
    pub angular_momentum: f64,
}

impl Conserved {
    /// Kinetic plus potential.
    pub fn energy(&self) -> f64 {
        self.kinetic + self.potential
    }

    /// What to measure an error in the energy against, if this is the starting state, to tell whether the paths can be
    /// trusted. It leaves out the parts that cannot change, which would hide the error of a system that drifts quickly.
    pub fn live_energy(&self) -> f64 {
        energy_yardstick(self.kinetic - self.inert_kinetic, self.potential - self.inert_potential)
    }

    /// The totals as they would be if events had not taken this `loss` from them.
    pub fn with(&self, loss: &Loss) -> Self {
        Self {
            potential: self.potential + loss.energy,
            momentum: vector::add(self.momentum, loss.momentum),
            angular_momentum: vector::add(self.angular_momentum, loss.angular_momentum),
            ..*self
        }
    }

    /// The errors of this state, given the one at the `start`.
    pub fn drift_from(&self, start: &Self) -> Drift {
        let relative = |change: f64, yardstick: f64| if change == 0.0 { 0.0 } else { change / yardstick };
        let spin = yardstick(vector::norm(start.angular_momentum), start.angular_momentum_scale);
        Drift {
            energy: relative((self.energy() - start.energy()).abs(), energy_yardstick(start.kinetic, start.potential)),
            momentum: relative(vector::distance(self.momentum, start.momentum), start.momentum_scale),
            angular_momentum: relative(vector::distance(self.angular_momentum, start.angular_momentum), spin),
        }
    }
}

fn energy_yardstick(kinetic: f64, potential: f64) -> f64 {
    yardstick((kinetic + potential).abs(), kinetic + potential.abs())
}

fn yardstick(total: f64, terms: f64) -> f64 {
    if total < NEARLY_CANCELLED * terms { terms } else { total }
}

/// Measures [`Conserved`] for one set of bodies as they move, always in `f64`.
///
/// It sums with masses for strengths and multiplies by G after, and so needs no copy of a galaxy's columns.
pub struct Auditor {
    order: Order,
    softenings: Softenings,
    gravity: Box<dyn Gravity>,
    dynamics: Dynamics,
    machine: Machine,
    background: Option<BackgroundField>,
    /// The potential energy between pinned bodies, once it is known.
    among_pins: Option<f64>,
}

impl Auditor {
    /// An auditor for bodies with these masses.
    pub fn new(bodies: &Bodies, dynamics: &Dynamics, machine: &Machine) -> Self {
        let (order, softenings) = Order::new(bodies, dynamics);
        Self {
            gravity: dynamics.solver_for(softenings.clone(), machine),
            order,
            softenings,
            dynamics: *dynamics,
            machine: machine.clone(),
            background: BackgroundField::of(dynamics),
            among_pins: None,
        }
    }

    /// Calls `sum` with the solver, and the bodies that pull and those that do not, in working order and for G = 1.
    fn with_solver<T>(&mut self, bodies: &Bodies, sum: impl FnOnce(&mut dyn Gravity, Sources, &[Vector]) -> T) -> T {
        let (positions, masses) = (self.order.arrange(bodies.positions()), self.order.arrange(bodies.masses()));
        let (positions, points) = positions.split_at(self.order.sources);
        let found = sum(&mut *self.gravity, Sources { positions, strengths: &masses[..positions.len()] }, points);
        if self.dynamics.gravity != GravityMethod::Direct {
            // The tree would otherwise be kept beside the integrator's.
            self.gravity = self.dynamics.solver_for(self.softenings.clone(), &self.machine);
        }
        found
    }

    /// The pull of the others on each body.
    pub fn accelerations(&mut self, bodies: &Bodies) -> Result<Vec<Vector>, Cancelled> {
        let mut found = pages::zeroed(bodies.len());
        self.with_solver(bodies, |gravity, sources, points| {
            gravity.accelerations(sources, Targets::All { points, chosen: None }, &mut found)
        })?;
        found.iter_mut().for_each(|pull| *pull = vector::scale(*pull, self.dynamics.gravitational_constant));
        self.order.restore(&mut found);
        Ok(found)
    }

    /// The potential that each body has from the others.
    pub fn potentials(&mut self, bodies: &Bodies) -> Result<Vec<f64>, Cancelled> {
        let mut found = pages::zeroed(bodies.len());
        self.with_solver(bodies, |gravity, sources, points| {
            gravity.potentials(sources, Targets::All { points, chosen: None }, &mut found)
        })?;
        found.iter_mut().for_each(|potential| *potential *= self.dynamics.gravitational_constant);
        self.order.restore(&mut found);
        Ok(found)
    }

    /// The relative error in the bodies' pull that 99 in 100 of a sample stay within, against direct sums. It is `None`
    /// if the sums are direct anyway.
    pub fn force_error(&mut self, bodies: &Bodies) -> Result<Option<f64>, Cancelled> {
        if self.dynamics.gravity == GravityMethod::Direct {
            return Ok(None);
        }
        // Multiples of the golden ratio spread evenly, and keep in step with no lattice.
        let (mut chosen, count) = (vec![false; bodies.len()], bodies.len() as f64);
        (0..FORCE_SAMPLE)
            .for_each(|n| chosen[((f64::from(n) * 0.618_033_988_749_895).fract() * count) as usize] = true);
        let mut direct = Direct::new(self.softenings.clone(), self.machine.clone());
        let [found, exact] = self.with_solver(bodies, |gravity, sources, points| {
            let sample = |gravity: &mut dyn Gravity| {
                let mut pulls = vec![[0.0; 3]; chosen.len()];
                gravity.accelerations(sources, Targets::All { points, chosen: Some(&chosen) }, &mut pulls)?;
                gravity.rest();
                Ok((0..chosen.len()).filter(|&place| chosen[place]).map(|place| pulls[place]).collect::<Vec<_>>())
            };
            Ok([sample(gravity)?, sample(&mut direct)?])
        })?;
        let pairs = found.into_iter().zip(exact).filter(|(_, exact)| *exact != [0.0; 3]);
        let mut errors: Vec<_> =
            pairs.map(|(found, exact)| vector::distance(found, exact) / vector::norm(exact)).collect();
        errors.sort_by(f64::total_cmp);
        Ok(errors.get(errors.len() * 99 / 100).copied())
    }

    /// The indices of those that pull.
    fn sources(&self) -> impl Iterator<Item = usize> {
        self.order.indices().take(self.order.sources)
    }

    fn among_pins(&mut self, bodies: &Bodies) -> Result<f64, Cancelled> {
        if let Some(energy) = self.among_pins {
            return Ok(energy);
        }
        let pins = || self.sources().filter(|&index| bodies.pinned()[index]);
        let (positions, strengths): (Vec<_>, Vec<f64>) = pins()
            .map(|index| (bodies.positions()[index], self.dynamics.gravitational_constant * bodies.masses()[index]))
            .unzip();
        let mut potentials = vec![0.0; positions.len()];
        self.dynamics.solver(&self.machine).potentials(
            Sources { positions: &positions, strengths: &strengths },
            Targets::Sources,
            &mut potentials,
        )?;
        let terms = pins().zip(potentials).map(|(index, potential)| 0.5 * bodies.masses()[index] * potential);
        let energy = terms.sum();
        Ok(*self.among_pins.insert(energy))
    }

    /// The totals of `bodies`.
    pub fn measure(&mut self, bodies: &Bodies) -> Result<Conserved, Cancelled> {
        let mut potentials = pages::zeroed(self.order.sources);
        self.with_solver(bodies, |gravity, sources, _| gravity.potentials(sources, Targets::Sources, &mut potentials))?;

        let (mut totals, mut total_mass, mut inertia) = (Conserved::default(), 0.0, 0.0);
        for (index, potential) in self.sources().zip(potentials) {
            let (mass, position) = (bodies.masses()[index], bodies.positions()[index]);
            totals.potential += 0.5 * mass * (self.dynamics.gravitational_constant * potential);
            total_mass += mass;
            inertia += mass * vector::dot(position, position);
        }
        (totals.kinetic, totals.momentum, totals.angular_momentum) = bodies.kinetic_energy_and_momenta();
        totals.inert_potential = self.among_pins(bodies)?;
        if let Some(background) = &self.background {
            for index in self.sources() {
                let energy = bodies.masses()[index] * background.potential_at(bodies.positions()[index]);
                totals.potential += energy;
                totals.inert_potential += if bodies.pinned()[index] { energy } else { 0.0 };
            }
        } else if total_mass > 0.0 && !bodies.pinned().contains(&true) {
            totals.inert_kinetic = 0.5 * vector::dot(totals.momentum, vector::scale(totals.momentum, 1.0 / total_mass));
        }
        let vigour = (2.0 * (totals.kinetic + totals.potential.abs())).sqrt();
        totals.momentum_scale = total_mass.sqrt() * vigour;
        totals.angular_momentum_scale = inertia.sqrt() * vigour;
        Ok(totals)
    }

    /// How much the energy of `bodies` can change merely by rounding their state to `f64`. It is large during a close
    /// pass far from the origin, when an integrator may know the state better than it can be written.
    pub fn energy_rounding(&mut self, bodies: &Bodies) -> Result<f64, Cancelled> {
        if self.dynamics.gravity != GravityMethod::Direct {
            // A tree's own errors are far larger.
            return Ok(0.0);
        }
        let mut pulls = vec![[0.0; 3]; self.order.sources];
        self.with_solver(bodies, |gravity, sources, _| gravity.accelerations(sources, Targets::Sources, &mut pulls))?;
        let terms = self.sources().zip(pulls).map(|(index, pull)| {
            let acceleration = vector::scale(pull, self.dynamics.gravitational_constant);
            let (position, velocity) = (bodies.positions()[index], bodies.velocities()[index]);
            let outside = self.background.as_ref().map_or(0.0, |it| vector::norm(it.pull_at(position)));
            bodies.masses()[index]
                * ((vector::norm(acceleration) + outside) * vector::norm(position) + vector::dot(velocity, velocity))
        });
        Ok(4.0 * f64::EPSILON * (terms.sum::<f64>() - self.among_pins.unwrap_or(0.0)))
    }
}
