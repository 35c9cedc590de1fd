//! The bodies of a group that come from a file.

use std::path::{Path, PathBuf};

use pavane_core::units::Dimension;
use pavane_core::{Bodies, BodyId};
use pavane_formats::InputError;
use pavane_formats::table::{self, ReadOptions, Table};

use super::measures::Measures;
use crate::scenario::{Entry, Section, keys};

pub(super) fn read_table(section: &Section, measures: &Measures) -> Result<(PathBuf, Table), InputError> {
    let no_file = || section.origin.refuse("this group has no bodies").remedy("name a table: file = \"bodies.csv\"");
    let entry = section.get(keys::FILE).ok_or_else(no_file)?;
    let names = |entry: &Entry| entry.items().iter().map(|item| item.text().map(str::to_owned)).collect();
    let columns: Option<Vec<String>> = section.read(keys::COLUMNS, names)?;
    let options = ReadOptions {
        columns: columns.as_deref(),
        units: measures.units.as_ref(),
        bare_units: measures.bare(&entry.origin),
        mass: section.read(keys::GROUP_MASS, |entry| measures.size(entry, Dimension::MASS))?,
    };
    let file = entry.path()?;
    let table = table::read(&file, &options).map_err(|error| error.at(entry.origin.place()))?;
    Ok((file, table))
}

pub(super) fn extend_under_own_ids(bodies: &mut Bodies, table: &Table, file: &Path) -> Result<(), InputError> {
    let (mut rows, total) = (table.bodies.iter(), bodies.len() + table.bodies.len());
    table::read_columns(file, &["id"], |id| {
        let id = Some(id[0]).filter(|id| id.fract() == 0.0 && (0.0..9e15).contains(id));
        id.zip(rows.next()).and_then(|(id, body)| bodies.push_as(BodyId(id as u64), body));
    })?;
    let error =
        InputError::new("the ids of this table are not whole numbers that rise from those of the bodies before it");
    if bodies.len() == total { Ok(()) } else { Err(error.remedy(keys::KEEP_IDS.removal())) }
}
