//! Two ways to write a file so that a kill or a full disk loses nothing: whole and at once, or by appending.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use pavane_formats::{InputError, Place};

use crate::Error;

/// The ending of a file that is not yet whole.
pub(super) const PARTIAL: &str = ".partial";

/// A stream's rows are written when this many bytes have gathered.
const BUFFER: usize = 64 << 10;

/// Whether a write waits for the disk, so that it outlasts a loss of power as well as a kill.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Durability {
    Cached,
    OnDisk,
}

/// Replaces the file at `path` with what `fill` writes, or else leaves it as it was.
pub(super) fn replace(
    path: &Path,
    durability: Durability,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Error> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(PARTIAL);
    let write = || {
        let mut file = File::create(&partial)?;
        fill(&mut file)?;
        if durability == Durability::OnDisk {
            file.sync_data()?;
        }
        drop(file);
        fs::rename(&partial, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&partial))).map_err(Error::writing(path))
}

/// Waits until a file that was written earlier is on the disk. It may have been taken away since.
pub(super) fn commit(path: &Path) -> Result<(), Error> {
    OpenOptions::new().write(true).open(path).map_or(Ok(()), |file| file.sync_data()).map_err(Error::writing(path))
}

/// A file that only grows. A checkpoint records its length, and a resumed run cuts it back to that.
pub(super) struct Stream {
    path: PathBuf,
    file: File,
    written: u64,
    /// What is not yet written.
    pub buffer: Vec<u8>,
}

impl Stream {
    /// Refuses a file that has lost some of its first `length` bytes.
    pub fn check(path: &Path, length: u64) -> Result<(), InputError> {
        if fs::metadata(path).map_or(0, |found| found.len()) >= length {
            return Ok(());
        }
        Err(InputError::new("this file is missing, or shorter than the checkpoint says").at(Place::file(path)))
    }

    /// Opens `path` to go on from its first `length` bytes.
    pub fn open(path: PathBuf, length: u64) -> Result<Self, Error> {
        let open = || {
            let mut file = OpenOptions::new().write(true).create(true).truncate(false).open(&path)?;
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
        if self.buffer.len() >= BUFFER { self.flush(Durability::Cached).map(drop) } else { Ok(()) }
    }

    /// Writes the buffer, and returns the length of the file.
    pub fn flush(&mut self, durability: Durability) -> Result<u64, Error> {
        self.file.write_all(&self.buffer).map_err(Error::writing(&self.path))?;
        self.written += self.buffer.len() as u64;
        self.buffer.clear();
        if durability == Durability::OnDisk {
            self.file.sync_data().map_err(Error::writing(&self.path))?;
        }
        Ok(self.written)
    }
}
