//! Two ways to write a file so that a kill or a full disk loses nothing: whole and at once, or by appending.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use pavane_formats::{InputError, Place};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The ending of a file that is not yet whole.
pub(crate) const PARTIAL: &str = ".partial";

/// A stream's rows are written when this many bytes have gathered.
const BUFFER: usize = 64 << 10;

/// Whether a write waits for the disk, so that it outlasts a loss of power as well as a kill.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    Cached,
    OnDisk,
}

/// Where the file at `path` is written until it is whole.
pub(crate) fn partial(path: &Path) -> PathBuf {
    let mut partial = path.as_os_str().to_owned();
    partial.push(PARTIAL);
    partial.into()
}

/// Replaces the file at `path` with what `fill` writes, or else leaves it as it was.
pub(crate) fn replace(
    path: &Path,
    durability: Durability,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Error> {
    replace_by_name(path, durability, |partial| fill(&mut File::create(partial)?))
}

/// The same, where `fill` makes the file under the name that it is given.
pub(crate) fn replace_by_name(
    path: &Path,
    durability: Durability,
    fill: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<(), Error> {
    let partial = partial(path);
    let write = || {
        fill(&partial)?;
        if durability == Durability::OnDisk {
            OpenOptions::new().write(true).open(&partial)?.sync_data()?;
        }
        fs::rename(&partial, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&partial))).map_err(Error::writing(path))
}

/// Waits until a file that was written earlier is on the disk. It may have been taken away since.
pub(crate) fn commit(path: &Path) -> Result<(), Error> {
    OpenOptions::new().write(true).open(path).map_or(Ok(()), |file| file.sync_data()).map_err(Error::writing(path))
}

/// How far a [`Stream`] had got.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    length: u64,
    /// Of the last bytes, which an edit anywhere before them would shift.
    checksum: u32,
}

impl Mark {
    /// The mark of `file` at `length`, where it leaves the cursor.
    fn of(file: &mut File, length: u64) -> io::Result<Self> {
        let mut tail = vec![0; length.min(256) as usize];
        file.seek(SeekFrom::Start(length - tail.len() as u64))?;
        file.read_exact(&mut tail)?;
        Ok(Self { length, checksum: crc32fast::hash(&tail) })
    }

    /// True if the file at `path` is still as marked, and false if it has been emptied. Any other change is refused.
    pub fn still_holds(self, path: &Path) -> Result<bool, InputError> {
        if File::open(path).and_then(|mut file| Self::of(&mut file, self.length)).is_ok_and(|found| found == self) {
            Ok(true)
        } else if fs::metadata(path).is_ok_and(|found| found.len() == 0) {
            Ok(false)
        } else {
            Err(InputError::new("this file is missing, or has been changed since the checkpoint")
                .at(Place::file(path))
                .remedy("put it back as it was; or put an empty file in its place, to go on without its rows"))
        }
    }
}

/// A file that only grows. A checkpoint holds its [`Mark`], and a resumed run cuts it back to that.
pub(crate) struct Stream {
    path: PathBuf,
    file: File,
    written: u64,
    /// What is not yet written.
    pub buffer: Vec<u8>,
}

impl Stream {
    /// Opens `path` to go on from a `mark`.
    pub fn open(path: PathBuf, Mark { length, .. }: Mark) -> Result<Self, Error> {
        let open = || {
            let mut file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path)?;
            if file.seek(SeekFrom::End(0))? != length {
                file.set_len(length)?;
                file.seek(SeekFrom::Start(length))?;
            }
            Ok(file)
        };
        Ok(Self { file: open().map_err(Error::writing(&path))?, path, written: length, buffer: Vec::new() })
    }

    pub fn is_empty(&self) -> bool {
        self.written == 0 && self.buffer.is_empty()
    }

    /// Writes the buffer if it is full.
    pub fn spill(&mut self) -> Result<(), Error> {
        if self.buffer.len() >= BUFFER { self.write() } else { Ok(()) }
    }

    fn write(&mut self) -> Result<(), Error> {
        self.file.write_all(&self.buffer).map_err(Error::writing(&self.path))?;
        self.written += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }

    /// Writes the buffer, and marks the end.
    pub fn flush(&mut self, durability: Durability) -> Result<Mark, Error> {
        self.write()?;
        if durability == Durability::OnDisk {
            self.file.sync_data().map_err(Error::writing(&self.path))?;
        }
        Mark::of(&mut self.file, self.written).map_err(Error::writing(&self.path))
    }
}
