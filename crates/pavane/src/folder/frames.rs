//! Reading the frames of a run one body at a time, from a table or from snapshots.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use pavane_core::{Bodies, BodyId, Vector};
use pavane_formats::snapshot::Snapshot;
use pavane_formats::{InputError, table};

use super::reading::is_past;
use super::{RunFolder, TRAJECTORY, snapshots};
use crate::Storage;

/// A row of `diagnostics.csv`.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub number: usize,
    pub time: f64,
    pub energy_error: f64,
}

/// What comes next in a trajectory.
pub(crate) enum Item {
    /// A frame begins.
    Frame(Moment),
    /// The position and the velocity of a body in it.
    Body(BodyId, Vector, Vector),
}

/// The index of `id` among `bodies`. Frames are mostly in order, so the `next` after the last that was found is tried
/// first.
pub(crate) fn find(bodies: &Bodies, id: BodyId, next: &mut usize) -> Option<usize> {
    let index = if bodies.ids().get(*next) == Some(&id) { *next } else { bodies.index_of(id)? };
    *next = index + 1;
    Some(index)
}

impl RunFolder {
    /// Every frame up to the last checkpoint.
    pub(super) fn moments(&self) -> Result<Vec<Moment>, InputError> {
        let columns = self.diagnostic_columns(&["time", "energy_error"])?;
        let moment = |(number, (&time, &energy_error))| Moment { number, time, energy_error };
        Ok(columns[0].iter().zip(&columns[1]).enumerate().map(moment).collect())
    }

    /// Shows `each` item of the frames at these `moments`, but for any that the user has removed.
    pub(super) fn read_frames(&self, moments: Vec<Moment>, each: impl FnMut(Item)) -> Result<(), InputError> {
        self.read_some(moments, |_| true, each)
    }

    /// Shows `each` frame, and in it at least the bodies with these `ids`, which ascend.
    pub(crate) fn read_bodies(&self, ids: &[BodyId], each: impl FnMut(Item)) -> Result<(), InputError> {
        self.read_some(self.moments()?, |id| ids.binary_search(&id).is_ok(), each)
    }

    fn read_some(
        &self,
        moments: Vec<Moment>,
        wanted: impl Fn(BodyId) -> bool,
        each: impl FnMut(Item),
    ) -> Result<(), InputError> {
        match self.storage()? {
            Storage::Csv => self.read_table(moments, wanted, each),
            Storage::Hdf5 => self.read_snapshots(moments, each),
        }
    }

    fn read_table(
        &self,
        moments: Vec<Moment>,
        wanted: impl Fn(BodyId) -> bool,
        mut each: impl FnMut(Item),
    ) -> Result<(), InputError> {
        let (summary, mut moments, mut is_open) = (self.summary()?, moments.into_iter().peekable(), None);
        table::read_rows(&self.path.join(TRAJECTORY), &["time", "id", "x", "y", "z", "vx", "vy", "vz"], |row| {
            let time = row.number(0)?;
            if is_open != Some(time) {
                // A file that was emptied lacks its early frames.
                while moments.next_if(|moment| is_past(&summary, time, moment.time)).is_some() {}
                let Some(moment) = moments.next_if(|moment| moment.time == time) else {
                    return Ok(moments.peek().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(())));
                };
                each(Item::Frame(moment));
                is_open = Some(time);
            }
            let vector = |x| Ok::<_, InputError>([row.number(x)?, row.number(x + 1)?, row.number(x + 2)?]);
            let id = BodyId(row.number(1)? as u64);
            if wanted(id) {
                each(Item::Body(id, vector(2)?, vector(5)?));
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn read_snapshots(&self, moments: Vec<Moment>, mut each: impl FnMut(Item)) -> Result<(), InputError> {
        let mut by_time = None;
        for moment in moments {
            let path = snapshots::path(&self.path, moment.number as u64);
            let mut snapshot = path.exists().then(|| Snapshot::open(&path)).transpose()?;
            if snapshot.as_ref().is_none_or(|snapshot| snapshot.header().time != moment.time) {
                // Once `diagnostics.csv` has been emptied, its rows no longer count the snapshots.
                let by_time: &HashMap<_, _> = by_time.get_or_insert_with(|| {
                    let timed =
                        |(_, path): (_, PathBuf)| Some((Snapshot::open(&path).ok()?.header().time.to_bits(), path));
                    snapshots::stored(&self.path).filter_map(timed).collect()
                });
                snapshot = by_time.get(&moment.time.to_bits()).map(|path| Snapshot::open(path)).transpose()?;
            }
            if let Some(snapshot) = snapshot {
                each(Item::Frame(moment));
                snapshot.motion(|id, position, velocity| each(Item::Body(id, position, velocity)))?;
            }
        }
        Ok(())
    }
}
