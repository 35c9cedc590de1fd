//! Tables of bodies, as people and spreadsheets save them. `docs/tables.md` lists what is accepted.
//!
//! A table is read only where its meaning is certain; anything else is refused with its place and a remedy.
//!
//! ```
//! use pavane_formats::table::{self, ReadOptions};
//!
//! let text = "Body;Mass (kg);x (km);y (km);vx (km/s);vy (km/s)\nMoon;7,342e22;384400;0;0;1,02\n";
//! let table = table::parse("moon.csv", text, &ReadOptions::default())?;
//! assert_eq!(table.bodies.velocities(), [[0.0, 1.02, 0.0]]);
//! assert_eq!(table.units.unwrap().to_string(), "km, s, kg");
//! # Ok::<(), pavane_formats::InputError>(())
//! ```

mod cells;
mod columns;
mod headings;
mod layout;
mod numbers;
mod preamble;
mod rows;
mod scale;
mod stream;

use std::path::Path;

use pavane_core::Bodies;
use pavane_core::units::Units;

use crate::{InputError, Place, read_text};
use cells::Source;
use layout::{Layout, no_bodies};
use numbers::Notation;
use rows::Rows;
use scale::Scale;

pub use stream::{Row, read_columns, read_rows};

/// The size of the largest file that [`read`] takes.
pub const LIMIT_BYTES: u64 = 1 << 30;

/// The most lines that a table may have.
pub const LIMIT_LINES: usize = 20_000_000;

/// A line of up to this many bytes is always read.
const LONGEST_LINE: usize = 1 << 16;

/// What the user has said about a table.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// The headings, in place of any in the file. Each may carry a unit; `skip` or `_` ignores a column.
    pub columns: Option<&'a [String]>,
    /// The run's units, into which everything is converted.
    pub units: Option<&'a Units>,
    /// What a column that states no unit is in, if not `units`.
    pub bare_units: Option<&'a Units>,
    /// The mass of each body in the run's units, for a table with no mass column.
    pub mass: Option<f64>,
}

/// What a table holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// One for each row, and at least one.
    pub bodies: Bodies,
    /// The line of each body, counted from 1.
    pub lines: Vec<usize>,
    /// The units of the bodies, if the run has none and the table states its own.
    pub units: Option<Units>,
    /// What the user should be told, such as which columns were ignored.
    pub notes: Vec<String>,
}

/// Reads the table in a file.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Table, InputError> {
    parse(&path.display().to_string(), &read_text(path, LIMIT_BYTES)?, options)
}

/// Reads the table in `text`, which messages call `name`.
pub fn parse(name: &str, text: &str, options: &ReadOptions) -> Result<Table, InputError> {
    let source = Source { name, text };
    check_length(source)?;
    let layout = Layout::find(source, options.columns)?;
    let mut notes = layout.columns.check(source, options.mass.is_some(), &layout.numeric_columns())?;
    let first_row = layout.arranged_sample().next().unwrap_or_default();
    let scale = Scale::new(source, &layout.columns, &first_row, options, &mut notes)?;
    let table = Rows::new(&layout, &scale, options.mass.unwrap_or(0.0), Notation::default()).read()?;

    let found = table.bodies.len();
    if found == 0 {
        return Err(no_bodies(source));
    }
    if let Some((count, cell)) = layout.count.filter(|&(count, _)| count != found) {
        let refusal = source.refuse(cell, format!("the count line says {count} bodies, but the table holds {found}"));
        return Err(refusal.remedy("check that no row is missing, and correct or remove the count"));
    }
    let units = scale.units.filter(|_| options.units.is_none());
    Ok(Table { units, notes: [layout.notes, notes, table.notes].concat(), ..table })
}

/// Refuses too many lines before they fill the memory, and an endless one before it is tried with each separator.
fn check_length(source: Source) -> Result<(), InputError> {
    let mut stretches = source.text.as_bytes().chunks_exact(LONGEST_LINE + 1);
    if let Some(index) = stretches.position(|stretch| memchr::memchr2(b'\n', b'\r', stretch).is_none()) {
        let at = index * (LONGEST_LINE + 1);
        return Err(InputError::new(format!("a line is longer than the limit of {LONGEST_LINE} bytes"))
            .at(Place::span(source.name, source.text, at..at))
            .remedy("write one body to a line"));
    }
    let is_too_many = |ending| memchr::memchr_iter(ending, source.text.as_bytes()).count() > LIMIT_LINES;
    if source.text.len() > LIMIT_LINES && (is_too_many(b'\n') || is_too_many(b'\r')) {
        return Err(InputError::new(format!("the table has more than the limit of {LIMIT_LINES} lines"))
            .at(Place::named(source.name))
            .remedy("split it into several files"));
    }
    Ok(())
}
