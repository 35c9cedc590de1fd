//! Attributes and columns of a file that may be damaged.

use std::fmt::Display;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use rust_hdf5::{H5Attribute, H5Dataset, H5File, Hdf5Error, ReadNumeric, StorageLayout};

use crate::{InputError, Place, text_file};

/// Deflate makes nothing smaller than this share of itself.
const GREATEST_COMPRESSION: u64 = 1100;

pub type Outcome<T> = Result<T, InputError>;

/// Does some `reading` of the file at `path`, and names that file in any refusal.
pub fn guarded<T>(path: &Path, reading: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    // The library is young, and a flaw that some file finds in it must not end the program.
    let outcome = panic::catch_unwind(AssertUnwindSafe(reading));
    outcome
        .unwrap_or_else(|_| Err(damaged("its structure makes no sense")))
        .map_err(|error| error.at(Place::file(path)))
}

pub fn damaged(detail: impl Display) -> InputError {
    InputError::new(format_args!("the snapshot is damaged or cut short: {detail}")).remedy("use another copy")
}

fn unreadable(what: &str) -> impl FnOnce(Hdf5Error) -> InputError {
    move |error| {
        InputError::new(format_args!("cannot read {what}: {error}"))
            .remedy("the file is damaged, or uses a part of HDF5 that Pavane lacks")
            .remedy("if other programs read it, make a plain copy with `h5repack -f NONE`")
    }
}

pub struct Source {
    file: H5File,
    bytes: u64,
    /// The names at the top of the file.
    pub groups: Vec<String>,
}

impl Source {
    pub fn open(path: &Path) -> Outcome<Self> {
        let bytes = text_file::open(path)?.metadata().map_err(|error| text_file::unreadable(path, &error))?.len();
        let file = H5File::options().no_locking().open(path).map_err(damaged)?;
        let groups = file.root_group().link_names().map_err(damaged)?;
        Ok(Self { file, bytes, groups })
    }

    pub fn has(&self, group: &str) -> bool {
        self.groups.iter().any(|name| name == group)
    }

    /// The names in a `group` at the top of the file.
    pub fn members(&self, group: &str) -> Outcome<Vec<String>> {
        self.file.root_group().group(group).and_then(|group| group.link_names()).map_err(unreadable(group))
    }

    fn attribute(&self, group: &str, name: &str) -> Outcome<Option<H5Attribute>> {
        let find = || {
            let group = self.file.root_group().group(group)?;
            if let Some(reason) = group.attrs_unreadable_reason()? {
                return Err(Hdf5Error::Unsupported(reason));
            }
            group.attr_names()?.iter().any(|found| found == name).then(|| group.attr(name)).transpose()
        };
        if self.has(group) { find().map_err(unreadable(group)) } else { Ok(None) }
    }

    /// The numbers in an attribute, of whatever type; none if it is absent.
    pub fn numbers(&self, group: &str, name: &str) -> Outcome<Vec<f64>> {
        let Some(attribute) = self.attribute(group, name)? else { return Ok(Vec::new()) };
        let whole = |_| Ok(attribute.read_numeric_as::<i64>()?.into_iter().map(|value| value as f64).collect());
        attribute.read_numeric_as().or_else(whole).map_err(unreadable(&format!("{group}/{name}")))
    }

    /// The attribute of this `name` in the first of `groups` that has one. Some programs write a scalar as an array.
    pub fn number(&self, groups: &[&str], name: &str) -> Outcome<Option<f64>> {
        for group in groups {
            match self.numbers(group, name)?.first() {
                Some(value) if !value.is_finite() => return Err(damaged(format_args!("{group}/{name} is {value}"))),
                Some(&value) => return Ok(Some(value)),
                None => {}
            }
        }
        Ok(None)
    }

    pub fn text(&self, group: &str, name: &str) -> Outcome<Option<String>> {
        let text = self.attribute(group, name)?.map(|attribute| attribute.read_string());
        text.transpose().map_err(unreadable(&format!("{group}/{name}")))
    }

    /// The dataset in `group` that has the first of these `names`, with rows of `width` numbers.
    pub fn column(&self, group: &str, names: &[&str], width: u64) -> Outcome<Option<Column>> {
        let members = self.members(group)?;
        let Some(name) = names.iter().find(|&name| members.iter().any(|member| member == name)) else {
            return Ok(None);
        };
        let name = format!("{group}/{name}");
        let inspect = || {
            let data = self.file.dataset(&name)?;
            let is_elsewhere = data.storage_layout()? == StorageLayout::Virtual || !data.external_files()?.is_empty();
            Ok((data.shape()?, is_elsewhere, !data.filters()?.is_empty(), data))
        };
        let (shape, is_elsewhere, is_packed, data) = inspect().map_err(unreadable(&name))?;
        if is_elsewhere {
            return Err(InputError::new(format_args!("{name} is kept in other files")).remedy(JOIN));
        }
        if !matches!((&shape[..], width), ([_], 1)) && shape.get(1..) != Some(&[width]) {
            let cause = format_args!("{name} has the shape {shape:?}, where each body needs a row of {width}");
            return Err(InputError::new(cause).remedy("write it again with one row for each body"));
        }
        let room = self.bytes.saturating_mul(if is_packed { GREATEST_COMPRESSION } else { 1 });
        let fits = |shape: &[u64]| {
            let bytes =
                shape.iter().try_fold(data.element_size().max(1) as u64, |bytes, &side| bytes.checked_mul(side));
            bytes.is_some_and(|bytes| bytes <= room)
        };
        let chunk = data.chunk_dims().unwrap_or_default();
        if !fits(&shape) || shape[0] > 0 && !fits(&chunk) {
            return Err(damaged(format_args!("{name} is said to be larger than the file can hold")));
        }
        // A compressed chunk is unpacked whole for any part of it.
        let slab = super::SLAB.next_multiple_of(chunk.first().map_or(1, |&rows| rows.clamp(1, 1 << 24) as usize));
        Ok(Some(Column { rows: shape[0] as usize, slab, name, shape, data }))
    }
}

pub const JOIN: &str = "Pavane reads a snapshot only from one file: join the parts first, as with h5py";

pub struct Column {
    pub name: String,
    pub rows: usize,
    /// How many rows to read at once.
    pub slab: usize,
    shape: Vec<u64>,
    data: H5Dataset,
}

impl Column {
    pub fn read<T: ReadNumeric>(&self, rows: Range<usize>) -> Outcome<Vec<T>> {
        let (starts, mut counts) = ([rows.start as u64, 0], self.shape.clone());
        counts[0] = rows.len() as u64;
        self.data.read_numeric_slice_as(&starts[..counts.len()], &counts).map_err(unreadable(&self.name))
    }

    pub fn texts(&self) -> Outcome<Vec<String>> {
        self.data.read_strings().map_err(unreadable(&self.name))
    }
}
