//! What has happened to the bodies of a simulation, and how far its paths can be trusted.

use std::ops::Range;

use pavane_core::BodyId;
use pavane_core::units::Dimension;
use pavane_formats::{Fault, InputError};

use super::{Course, Simulation};
use crate::run::{Fate, Journal};
use crate::scenario::keys;
use crate::{Encounter, Error, LoggedEvent, Trajectory, Value, Verification, Which};

/// How things stood before some events.
pub(super) struct Census {
    groups: Vec<Range<BodyId>>,
    events: usize,
    fates: usize,
}

impl Simulation {
    pub(super) fn journal(&self) -> &Journal {
        self.run.journal.as_ref().expect("a simulation keeps a journal")
    }

    /// Every event of its runs, in order.
    ///
    /// ```
    /// use pavane::{BodySpec, Simulation};
    ///
    /// let mut sim = Simulation::with_constant(1.0)?;
    /// sim.add(BodySpec::named("star").mass(1.0).radius(0.1))?;
    /// sim.add(BodySpec::named("comet").mass(0.0).position([1.0, 0.0]))?;
    /// sim.run(2.0)?;
    /// assert_eq!(sim.events()[0].story(), "comet merged into star");
    /// assert!(sim.index("comet").unwrap_err().to_string().contains("at t = 1.09"));
    /// # Ok::<(), pavane::Error>(())
    /// ```
    pub fn events(&self) -> &[LoggedEvent] {
        &self.journal().events
    }

    /// With step doubling: the end of each base step, and the substeps that were spent on it.
    pub fn substeps(&self) -> &[(f64, u64)] {
        &self.journal().substeps
    }

    /// The refusal of a `body` that an event took away, if one did.
    pub(super) fn fate_of(&self, body: &Which) -> Option<InputError> {
        let mut events = self.journal().fates.iter().map(|fate| &fate.event);
        let first = events.clone().rposition(|event| match body {
            Which::Name(name) => !name.is_empty() && event.names[0] == *name,
            Which::Id(id) => event.ids[0] == *id,
            Which::Index(_) => false,
        })?;
        let mut last = events.nth(first)?;
        let tell = |event: &LoggedEvent| format!("{} at {}", event.story(), self.run.when(event.time));
        let mut error = InputError::new(tell(last) + if last.kind == "merge" { "" } else { ", and was taken out" });
        while let Some(next) = events.find(|event| last.kind == "merge" && event.ids[0] == last.ids[1]) {
            (error, last) = (error.remedy(tell(next)), next);
        }
        Some(error.because(Fault::UnknownBody))
    }

    pub(super) fn census(&self) -> Census {
        let groups = self.groups.iter().map(|group| self.bodies().ids_of(&group.members)).collect();
        Census { groups, events: self.events().len(), fates: self.journal().fates.len() }
    }

    /// Tells a `trajectory` of the events since a `census`.
    pub(super) fn recount_to(&self, trajectory: &mut Trajectory, census: &Census) {
        for Fate { event, mass } in
            self.journal().fates[census.fates..].iter().filter(|fate| fate.event.kind == "merge")
        {
            trajectory.push_merger(event.time, event.ids[0], event.ids[1], *mass);
        }
        let encounters = self.events()[census.events..].iter().filter_map(Encounter::of);
        encounters.for_each(|encounter| trajectory.push_encounter(encounter));
    }

    /// Brings the groups and the names up to date with the events since a `census`.
    pub(super) fn catch_up(&mut self, census: Census) {
        let gone = self.run.journal.iter().flat_map(|journal| &journal.fates[census.fates..]);
        for LoggedEvent { names: [name, _], ids: [id, _], .. } in gone.map(|fate| &fate.event) {
            self.names.remove(&(name.clone(), *id));
        }
        self.groups
            .iter_mut()
            .zip(&census.groups)
            .for_each(|(group, ids)| group.members = self.run.bodies().members_of(ids));
        self.groups.retain(|group| !group.members.is_empty());
    }

    /// Sets a run from here to `until` against a tighter one, and does not move itself. A body is trusted while the two
    /// differ by less than the length `limit`.
    pub fn verify(&mut self, until: impl Into<Value>, limit: Option<Value>) -> Result<Verification, Error> {
        let mut verification = self.begin_to_verify(&Course::until(until), limit)?;
        while !verification.proceed()? {}
        Ok(verification)
    }

    /// The same for the end time of `course`, for a caller that has other things to do on the way.
    pub fn begin_to_verify(&mut self, course: &Course, limit: Option<Value>) -> Result<Verification, InputError> {
        let limit = match limit {
            Some(limit) => Some(limit.measure("limit", Dimension::LENGTH, self.units())?),
            None => self
                .scenario
                .settings
                .read(keys::VERIFY_LIMIT, |it| self.setup.measures.positive(it, Dimension::LENGTH))?,
        };
        if limit.is_some_and(|limit| limit <= 0.0) {
            return Err(
                InputError::new("the limit is not above zero").remedy("give the distance that a body may be off")
            );
        }
        let until = self.aim(course)?;
        Ok(Verification::new(&self.run, until, limit))
    }
}
