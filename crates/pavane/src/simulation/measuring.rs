//! What can be read from the present state of a simulation.

use pavane_core::Vector;
use pavane_core::analysis::{Conserved, Drift};
use pavane_core::forces::BackgroundField;
use pavane_formats::InputError;

use super::{Readiness, Simulation};
use crate::plan::orbits::Centre;
use crate::{Error, Orbit, Run, Which, which};

impl Simulation {
    /// The osculating orbit of a body about the centre of mass of those that it is `around`; if none is named, about
    /// the heavier body with the strongest tide on it.
    pub fn orbit(&self, body: impl Into<Which>, around: &[Which]) -> Result<Orbit, InputError> {
        let (bodies, index) = (self.bodies(), self.index(body)?);
        let members = which::centre_for(bodies, index, self.indices(around)?)?;
        Orbit::of(bodies, index, &members, self.gravitational_constant()).ok_or_else(|| {
            InputError::new(format_args!("{} has no orbit about {}", bodies.label(index), bodies.label(members[0])))
                .remedy("it has no sideways speed there, or neither has mass")
        })
    }

    /// The same for every body. It is `None` for those that have none, such as the centre itself.
    pub fn orbits(&self, around: &[Which]) -> Result<Vec<Option<Orbit>>, InputError> {
        let (bodies, mut members) = (self.bodies(), self.indices(around)?);
        members.sort_unstable();
        members.dedup();
        let no_centre = || InputError::new("the orbits have no centre").remedy("say which body they are `around`");
        let centre = Centre::of(bodies, &members).ok_or_else(no_centre)?;
        let orbit = |index| {
            members.binary_search(&index).err().and_then(|_| centre.orbit(bodies, index, self.gravitational_constant()))
        };
        Ok((0..bodies.len()).map(orbit).collect())
    }

    /// The energy and the momenta.
    pub fn conserved(&mut self) -> Result<Conserved, Error> {
        self.prepare(Readiness::ToMeasure)?;
        self.run.conserved()
    }

    /// Their relative errors, since the start or the last change.
    pub fn drift(&mut self) -> Result<Drift, Error> {
        self.prepare(Readiness::ToMeasure)?;
        self.run.measure()
    }

    /// The pull of the others, and of any backgrounds, on each body.
    pub fn accelerations(&mut self) -> Result<Vec<Vector>, Error> {
        self.prepare(Readiness::ToMeasure)?;
        let Run { auditor, state, machine, .. } = &mut self.run;
        let mut found = auditor.accelerations(&state.bodies)?;
        if let Some(background) = BackgroundField::of(&state.dynamics) {
            background.add_pulls(state.bodies.positions(), &mut found, &machine.workers);
        }
        Ok(found)
    }

    /// The potential energy for unit mass at each body.
    pub fn potentials(&mut self) -> Result<Vec<f64>, Error> {
        self.prepare(Readiness::ToMeasure)?;
        let Run { auditor, state, .. } = &mut self.run;
        let mut found = auditor.potentials(&state.bodies)?;
        if let Some(background) = BackgroundField::of(&state.dynamics) {
            found
                .iter_mut()
                .zip(state.bodies.positions())
                .for_each(|(sum, &position)| *sum += background.potential_at(position));
        }
        Ok(found)
    }

    /// The relative error in the pull that 99% of a sample of the bodies stay within, or `None` for direct sums.
    pub fn force_error(&mut self) -> Result<Option<f64>, Error> {
        self.prepare(Readiness::ToMeasure)?;
        self.run.sample_force_error()
    }
}
