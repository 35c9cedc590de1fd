//! The snapshots of a run: one file for each frame.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use pavane_core::units::Units;
use pavane_core::{Bodies, BodyId};
use pavane_formats::snapshot::{self, Contents, Rows};

use super::SNAPSHOTS;
use crate::files::{self, Durability, PARTIAL};
use crate::{Error, Group, Setup};

/// All that a snapshot holds but the bodies and the time.
#[derive(Clone)]
pub(crate) struct Layout {
    groups: Vec<(String, Range<BodyId>)>,
    units: Option<Units>,
    gravitational_constant: f64,
}

impl Layout {
    /// For `groups` of these `bodies`, and of any later state that they come to.
    pub fn new(setup: &Setup, groups: &[Group], bodies: &Bodies) -> Self {
        Self {
            groups: groups.iter().map(|group| (group.name.clone(), bodies.ids_of(&group.members))).collect(),
            units: setup.units().cloned(),
            gravitational_constant: setup.gravitational_constant(),
        }
    }

    /// Writes the `rows` of `bodies`, whole or not at all.
    pub fn write(
        &self,
        path: &Path,
        durability: Durability,
        time: f64,
        bodies: &Bodies,
        rows: Rows,
    ) -> Result<(), Error> {
        let Self { groups, units, gravitational_constant } = self;
        let groups = groups.iter().map(|(name, ids)| (name.clone(), bodies.members_of(ids)));
        let groups = &Vec::from_iter(groups.filter(|(_, members)| !members.is_empty()));
        let contents =
            Contents { bodies, groups, time, units: units.as_ref(), gravitational_constant: *gravitational_constant };
        files::replace_by_name(path, durability, |partial| snapshot::write(partial, &contents, rows))
    }
}

fn name(frame: u64) -> String {
    format!("snapshot_{frame:06}.hdf5")
}

/// The file of a `frame`, counted from 0, of the run in `folder`.
pub(super) fn path(folder: &Path, frame: u64) -> PathBuf {
    folder.join(SNAPSHOTS).join(name(frame))
}

/// The frame that a file of this name holds.
pub(super) fn frame_of(file_name: &str) -> Option<u64> {
    let frame = file_name.strip_prefix("snapshot_")?.strip_suffix(".hdf5")?.parse().ok()?;
    (name(frame) == file_name).then_some(frame)
}

/// The snapshots in the run's `folder`, whole or partial, with their frames and in no order.
pub(super) fn stored(folder: &Path) -> impl Iterator<Item = (u64, PathBuf)> + use<> {
    fs::read_dir(folder.join(SNAPSHOTS)).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        Some((frame_of(name.strip_suffix(PARTIAL).unwrap_or(&name))?, entry.path()))
    })
}

/// Snapshots as a stream. A checkpoint holds their number, and a resumed run removes any after those.
pub(super) struct Series {
    folder: PathBuf,
    layout: Layout,
    written: u64,
    /// How many are known to be on the disk.
    committed: u64,
}

impl Series {
    /// Goes on after the first so many that were `written` in the run's `folder`.
    pub fn open(folder: &Path, setup: &Setup, written: u64) -> Result<Self, Error> {
        fs::create_dir_all(folder.join(SNAPSHOTS)).map_err(Error::writing(&folder.join(SNAPSHOTS)))?;
        for (_, file) in stored(folder).filter(|&(frame, _)| frame >= written) {
            fs::remove_file(&file).map_err(Error::writing(&file))?;
        }
        Ok(Self {
            folder: folder.to_owned(),
            layout: Layout::new(setup, setup.groups(), setup.bodies()),
            written,
            committed: 0,
        })
    }

    pub fn add(&mut self, time: f64, bodies: &Bodies, kept: Option<&[usize]>) -> Result<(), Error> {
        let rows = kept.map_or(Rows::Range(0..bodies.len()), Rows::Listed);
        self.layout.write(&path(&self.folder, self.written), Durability::Cached, time, bodies, rows)?;
        self.written += 1;
        Ok(())
    }

    /// Returns how many there are, once they are as durable as that.
    pub fn flush(&mut self, durability: Durability) -> Result<u64, Error> {
        if durability == Durability::OnDisk {
            (self.committed..self.written).try_for_each(|frame| files::commit(&path(&self.folder, frame)))?;
            self.committed = self.written;
        }
        Ok(self.written)
    }
}
