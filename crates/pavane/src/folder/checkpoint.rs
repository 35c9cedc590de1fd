//! The checkpoint file: a line that names the format and its version, MessagePack with named fields, and its CRC-32.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use pavane_core::integrate;
use pavane_formats::{InputError, Place};
use serde::{Deserialize, Serialize};

use super::files::{self, Durability, Mark};
use super::sketch::Sketch;
use crate::run::State;
use crate::{Cadence, Error, Plan, Schedule};

const SIGNATURE: &str = "Pavane checkpoint ";
const VERSION: u32 = 1;

/// Everything that a run needs to go on. A change to any type within it needs a new [`VERSION`] and a migration in
/// [`read`](Self::read).
#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint<'a> {
    pub run: Cow<'a, State>,
    pub integrator: Option<integrate::Checkpoint>,
    pub progress: Progress,
    /// How far each streamed file had got.
    pub marks: [Mark; 3],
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

/// A file, and the checksum of what has been written to it.
struct Summed<'a>(&'a mut File, crc32fast::Hasher);

impl Write for Summed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&written| self.1.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Checkpoint<'_> {
    pub fn write(&self, path: &Path, durability: Durability) -> Result<(), Error> {
        files::replace(path, durability, |file| {
            file.write_all(format!("{SIGNATURE}{VERSION}\n").as_bytes())?;
            let mut content = BufWriter::with_capacity(64 << 10, Summed(file, crc32fast::Hasher::new()));
            let encoded = rmp_serde::encode::write_named(&mut content, self);
            let Summed(file, hasher) = content.into_inner().map_err(io::IntoInnerError::into_error)?;
            encoded.map_err(|error| match error {
                rmp_serde::encode::Error::InvalidValueWrite(failure) => failure.into(),
                other => io::Error::other(other),
            })?;
            file.write_all(&hasher.finalize().to_le_bytes())
        })
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, InputError> {
        let refuse = |cause: &str| InputError::new(cause).at(Place::file(path));
        let damaged = || start_over(refuse("the checkpoint is damaged"));
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|error| refuse(&format!("cannot read the checkpoint: {error}")))?,
        };
        let mut parts = bytes.strip_prefix(SIGNATURE.as_bytes()).ok_or_else(damaged)?.splitn(2, |&byte| byte == b'\n');
        let version: u32 = parts.next().and_then(|line| str::from_utf8(line).ok()?.parse().ok()).ok_or_else(damaged)?;
        if version > VERSION {
            return Err(
                refuse("the checkpoint was written by a later Pavane").remedy("upgrade Pavane to open this run")
            );
        }
        let (content, sum) = parts.next().and_then(<[u8]>::split_last_chunk).ok_or_else(damaged)?;
        if u32::from_le_bytes(*sum) != crc32fast::hash(content) {
            return Err(damaged());
        }
        rmp_serde::from_slice(content).map(Some).map_err(|_| damaged())
    }
}

/// Adds the remedy for a checkpoint that cannot be used.
pub(super) fn start_over(error: InputError) -> InputError {
    error.remedy("if you delete the run's checkpoint.bin, `pavane resume` does it all again, to the same final state")
}
