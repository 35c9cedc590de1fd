//! Which body each one orbits, against time.

use pavane_core::{BodyId, analysis};
use pavane_formats::InputError;

use super::Analysis;
use super::scene::Scene;
use crate::Which;
use crate::plan::orbits::Centre;

/// The heavier body with the strongest tide on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Host {
    /// Which.
    pub id: BodyId,
    /// Whether the two would stay together if they were alone.
    pub is_bound: bool,
}

/// The hosts of some bodies.
#[derive(Clone, Debug, PartialEq)]
pub struct Hosts {
    /// The time of each frame.
    pub times: Vec<f64>,
    /// For each body, its host at each frame: `None` while it is the heaviest, and once it is gone.
    pub of_each: Vec<Vec<Option<Host>>>,
}

impl Analysis<'_> {
    /// The host of each of `bodies` at each frame. The frames must hold every body that has mass.
    pub fn hosts(&self, bodies: &[Which]) -> Result<Hosts, InputError> {
        if !self.is_whole {
            let error = InputError::new("these frames hold only some of the bodies, and any other may be the host");
            return Err(error.remedy("keep them all, by leaving --only out"));
        }
        let guests: Vec<usize> = bodies.iter().map(|body| self.index(body)).collect::<Result<_, _>>()?;
        let massive = (0..self.bodies.len()).filter(|&index| self.bodies.masses()[index] > 0.0);
        let mut wanted: Vec<usize> = massive.map(|index| self.check_stored(index)).collect::<Result<_, _>>()?;
        wanted.extend(guests.iter().flat_map(|&guest| self.line(guest)));

        let host = |scene: &Scene, guest: usize| {
            let (bodies, place) = (&scene.bodies, scene.find(guest)?);
            let host = analysis::host(bodies, place)?;
            let energy = Centre::of(bodies, &[host])?.energy(bodies, place, self.gravitational_constant);
            Some(Host { id: bodies.ids()[host], is_bound: energy < 0.0 })
        };
        let mut hosts = Hosts { times: Vec::new(), of_each: vec![Vec::new(); guests.len()] };
        self.replay(wanted, |scene| {
            hosts.times.push(scene.time);
            hosts.of_each.iter_mut().zip(&guests).for_each(|(hosts, &guest)| hosts.push(host(scene, guest)));
        })?;
        Ok(hosts)
    }
}
