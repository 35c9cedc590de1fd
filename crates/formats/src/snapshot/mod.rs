//! Snapshots in GADGET's HDF5 layout, which `docs/snapshots.md` describes.
//!
//! ```
//! use pavane_core::{Bodies, Body};
//! use pavane_formats::snapshot::{self, Contents, Snapshot};
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! # let path = scratch.path().join("one.hdf5");
//! let bodies = Bodies::from_iter([Body { mass: 2.0, ..Body::default() }]);
//! let contents = Contents { bodies: &bodies, groups: &[], time: 5.0, units: None, gravitational_constant: 1.0 };
//! snapshot::write(&path, &contents, snapshot::Rows::Range(0..1)).unwrap();
//!
//! let snapshot = Snapshot::open(&path)?;
//! assert_eq!((snapshot.header().time, snapshot.bodies(&Default::default())?), (5.0, bodies));
//! # Ok::<(), pavane_formats::InputError>(())
//! ```

mod access;
mod header;
mod read;
mod units;
mod write;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

pub use header::{Header, Part};
pub use read::{ReadOptions, Snapshot};
pub use write::{Contents, Rows, write};

/// The name of the part that holds bodies of no group.
pub const OTHERS: &str = "others";

/// The version of what we add to GADGET's layout.
const VERSION: u32 = 1;

/// Columns are copied this many rows at a time, so that a snapshot needs little memory beyond its bodies.
const SLAB: usize = 1 << 16;

/// Whether `path` is an HDF5 file. A pipe is left unread.
pub fn is_in(path: &Path) -> bool {
    let Some(mut file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return false };
    // The signature may follow a block of the user's own, whose size is a power of two.
    let offsets = [0].into_iter().chain((9..24).map(|power| 1 << power));
    let heads = offsets.map_while(|offset| {
        let mut head = [0; 8];
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut head)).ok().map(|()| head)
    });
    { heads }.any(|head| head == *b"\x89HDF\r\n\x1a\n")
}

fn type_name(particle_type: usize) -> String {
    format!("PartType{particle_type}")
}

fn type_number(name: &str) -> Option<usize> {
    name.strip_prefix("PartType")?.parse().ok().filter(|&number| type_name(number) == name)
}
