//! The checkpoint of a run's folder.

use std::borrow::Cow;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use pavane_core::integrate;
use pavane_formats::{InputError, Place};
use serde::{Deserialize, Serialize};

use super::sketch::Sketch;
use crate::files::{self, Durability, Mark};
use crate::run::State;
use crate::seal::Seal;
use crate::{Cadence, Error, Plan, Schedule};

const SEAL: Seal = Seal { kind: "checkpoint", version: 1 };

/// Everything that a run needs to go on. A change to any type within it needs a default for older files, or a new
/// version and a migration in [`read`](Self::read).
#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint<'a> {
    pub run: Cow<'a, State>,
    pub integrator: Option<integrate::Checkpoint>,
    pub progress: Progress,
    /// How far each streamed file had got.
    pub marks: [Mark; 3],
    /// How many snapshots had been written, in a run that has those for its trajectory.
    #[serde(default)]
    pub snapshots: Option<u64>,
    /// How far the file of substeps had got, in a run that has one.
    #[serde(default)]
    pub substeps: Mark,
    pub sketch: Cow<'a, Sketch>,
}

/// How far the output has got.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Progress {
    pub schedule: Schedule,
    /// As `scenario.toml` has it.
    pub cadence: Cadence,
    /// Of the input, to notice if it is edited.
    pub fingerprint: u32,
    pub wall_seconds: f64,
}

/// A checksum of the start time, the starting bodies and the choice of those that are kept.
pub(super) fn fingerprint(plan: &Plan) -> u32 {
    let (bodies, mut hasher) = (plan.setup().bodies(), crc32fast::Hasher::new());
    let columns =
        [bodies.masses(), bodies.radii(), bodies.positions().as_flattened(), bodies.velocities().as_flattened()];
    let numbers = columns.into_iter().flatten().copied().chain([plan.start()]).map(f64::to_bits);
    let kept = plan.output.kept.iter().flatten().map(|&index| index as u64);
    for word in numbers.chain(bodies.pinned().iter().map(|&pinned| pinned.into())).chain(kept) {
        hasher.update(&word.to_le_bytes());
    }
    hasher.finalize()
}

impl Checkpoint<'_> {
    pub fn write(&self, path: &Path, durability: Durability) -> Result<(), Error> {
        files::replace(path, durability, |file| SEAL.write(file, self))
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, InputError> {
        let file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.map_err(|error| InputError::new(format_args!("cannot read the checkpoint: {error}"))),
        };
        file.and_then(|file| SEAL.open(file, start_over)).map_err(|error| error.at(Place::file(path))).map(Some)
    }
}

/// Adds the remedy for a checkpoint that cannot be used.
pub(super) fn start_over(error: InputError) -> InputError {
    error.remedy("if you delete the run's checkpoint.bin, `pavane resume` does it all again, to the same final state")
}
