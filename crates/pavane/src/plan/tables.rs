//! The bodies of a group that come from a file.

use std::path::{Path, PathBuf};

use pavane_core::text;
use pavane_core::units::Dimension;
use pavane_core::{Bodies, BodyId};
use pavane_formats::InputError;
use pavane_formats::snapshot::{self, Snapshot};
use pavane_formats::table::{self, ReadOptions, Table};

use super::group;
use super::measures::Measures;
use crate::scenario::{Entry, Section, keys};
use crate::{Scenario, Setup, memory};

/// The memory that a body takes.
const BODY_BYTES: usize = 73;

impl Setup {
    /// The time of the starting state of `scenario`, from which this was made.
    pub fn start(&self, scenario: &Scenario) -> Result<f64, InputError> {
        let start = scenario.settings.read(keys::START, |entry| self.measures.number(entry, Dimension::TIME))?;
        Ok(start.unwrap_or(0.0))
    }
}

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
    let table = match section.get(keys::PART) {
        _ if snapshot::is_in(&file) => read_snapshot(&file, section, &options),
        Some(part) if file.exists() => Err(part.refuse("only a snapshot has parts").remedy(keys::PART.removal())),
        _ => table::read(&file, &options),
    };
    Ok((file, table.map_err(|error| error.at(entry.origin.place()))?))
}

/// Gives the bodies of a `table` the radius in its `section`, if there is one.
pub(super) fn give_radius(table: &mut Table, section: &Section, measures: &Measures) -> Result<(), InputError> {
    let (Some(entry), Some(radius)) = (section.get(keys::GROUP_RADIUS), group::radius(section, measures)?) else {
        return Ok(());
    };
    if table.bodies.radii().iter().any(|&own| own > 0.0) {
        let error = entry.refuse("the group is given a radius, but the bodies of its file have their own");
        return Err(error.remedy(keys::GROUP_RADIUS.removal()));
    }
    table.bodies.sizes_mut().1.fill(radius);
    Ok(())
}

/// A snapshot as a table with no lines.
fn read_snapshot(file: &Path, section: &Section, options: &ReadOptions) -> Result<Table, InputError> {
    if let Some(entry) = section.get(keys::COLUMNS) {
        return Err(entry.refuse("a snapshot names its own columns").remedy("leave --columns out"));
    }
    let snapshot = Snapshot::open(file)?;
    let header = snapshot.header();
    let part = section.read(keys::PART, |entry| {
        let (word, names) = (entry.text()?, || header.parts.iter().map(|part| part.name.as_str()));
        let number = word.parse().ok().filter(|&number| number < header.parts.len());
        let unknown = || entry.mismatch(text::list(names(), "or"));
        number.or_else(|| names().position(|name| name == word)).ok_or_else(unknown)
    })?;
    memory::check_room("the bodies of this snapshot", snapshot.count(part) as f64 * BODY_BYTES as f64)?;
    let keep_ids = section.read(keys::KEEP_IDS, Entry::switch)?.unwrap_or(false);
    let &ReadOptions { units, bare_units, mass, .. } = options;
    Ok(Table {
        bodies: snapshot.bodies(&snapshot::ReadOptions { part, units, bare_units, mass, keep_ids })?,
        lines: Vec::new(),
        units: header.units.clone().filter(|_| units.is_none()),
        // Each part is read in turn, and once is enough to say them.
        notes: if part.is_some_and(|part| part > 0) { Vec::new() } else { header.notes.clone() },
    })
}

pub(super) fn extend_under_own_ids(bodies: &mut Bodies, table: &Table, file: &Path) -> Result<(), InputError> {
    let (mut rows, total) = (table.bodies.iter(), bodies.len() + table.bodies.len());
    let mut push = |id: Option<BodyId>| {
        id.zip(rows.next()).and_then(|(id, body)| bodies.push_as(id, body));
    };
    if snapshot::is_in(file) {
        table.bodies.ids().iter().for_each(|&id| push(Some(id)));
    } else {
        let is_whole = |id: &f64| id.fract() == 0.0 && (0.0..9e15).contains(id);
        table::read_columns(file, &["id"], |id| push(Some(id[0]).filter(is_whole).map(|id| BodyId(id as u64))))?;
    }
    let error =
        InputError::new("the ids of this table are not whole numbers that rise from those of the bodies before it");
    if bodies.len() == total { Ok(()) } else { Err(error.remedy(keys::KEEP_IDS.removal())) }
}
