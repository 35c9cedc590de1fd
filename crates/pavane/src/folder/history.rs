//! What an analysis reads from a folder beside its frames: encounters, mergers and steps.

use std::collections::HashMap;

use pavane_core::{Bodies, BodyId};
use pavane_formats::InputError;

use super::reading::is_past;
use super::{EVENTS, RunFolder, SUBSTEPS};
use crate::{Analysis, Encounter, Evidence, Merger, Steps, Trajectory};

impl RunFolder {
    /// Its frames and its events, to be asked about single bodies.
    pub fn analysis(&self) -> Result<Analysis<'_>, InputError> {
        let plan = self.plan()?.1;
        Analysis::of_folder(self, plan.setup().bodies().clone(), plan.kept_ids().map(<[BodyId]>::to_vec))
    }

    /// The substeps of each base step, in a run that recorded them, and otherwise the steps between each two frames.
    pub fn steps(&self) -> Result<Steps, InputError> {
        if !self.path.join(SUBSTEPS).exists() {
            let columns = self.diagnostic_columns(&["time", "steps"])?;
            let times = columns[0].iter().skip(1).copied().collect();
            let counts = columns[1].windows(2).map(|pair| pair[1] - pair[0]).collect();
            return Ok(Steps { times, counts, are_substeps: false });
        }
        let mut steps = Steps { times: Vec::new(), counts: Vec::new(), are_substeps: true };
        self.read_saved(SUBSTEPS, &["time", "substeps"], |row| {
            steps.times.push(row.number(0)?);
            row.number(1).map(|count| steps.counts.push(count))
        })?;
        Ok(steps)
    }

    /// Shows `each` event that tells how near two bodies came.
    pub(crate) fn each_encounter(&self, mut each: impl FnMut(Encounter)) -> Result<(), InputError> {
        // It may have been emptied to free the disk, which leaves the frames as good as they were.
        if self.path.join(EVENTS).metadata().is_ok_and(|file| file.len() == 0) {
            return Ok(());
        }
        self.read_saved(EVENTS, &["time", "kind", "distance", "speed", "body_id", "other_id"], |row| {
            if let Some(evidence) = Evidence::of_event(row.text(1)) {
                let ids = [row.number(4)?, row.number(5)?].map(|id| BodyId(id as u64));
                each(Encounter {
                    time: row.number(0)?,
                    evidence,
                    ids,
                    distance: row.number(2)?,
                    speed: row.number(3)?,
                });
            }
            Ok(())
        })
    }

    /// The mergers of a run whose bodies were these at the `start`.
    pub(crate) fn mergers(&self, start: &Bodies) -> Result<Vec<Merger>, InputError> {
        let (mut mergers, mut gains) = (Vec::new(), HashMap::new());
        self.each_encounter(|Encounter { time, evidence, ids: [body, into], .. }| {
            if evidence == Evidence::Merge {
                let own = start.index_of(body).map_or(0.0, |index| start.masses()[index]);
                let mass = own + gains.remove(&body).unwrap_or(0.0);
                *gains.entry(into).or_default() += mass;
                mergers.push(Merger { time, body, into, mass });
            }
        })?;
        Ok(mergers)
    }

    /// Tells a `trajectory` that was read from here what happened to its bodies, which were among these at the `start`.
    pub(super) fn add_history(&self, trajectory: &mut Trajectory, start: &Bodies) -> Result<(), InputError> {
        let Some((&first, &last)) = trajectory.times().first().zip(trajectory.times().last()) else { return Ok(()) };
        let summary = self.summary()?;
        for Merger { time, body, into, mass } in self.mergers(start)? {
            if !is_past(&summary, time, last) {
                trajectory.push_merger(time, body, into, mass);
            }
        }
        self.each_encounter(|encounter| {
            if !is_past(&summary, first, encounter.time) && !is_past(&summary, encounter.time, last) {
                trajectory.push_encounter(encounter);
            }
        })
    }
}
