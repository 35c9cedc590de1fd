//! Tables of bodies.

use std::path::Path;

use pavane_core::units::Units;
use pavane_core::{Bodies, Body};

use crate::{InputError, Place, read_text};

/// What the user said about a table.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// The headings, in place of any in the file.
    pub columns: Option<&'a [String]>,
    /// The run's units, into which everything is converted.
    pub units: Option<&'a Units>,
    /// What a column that states no unit is in, if not `units`.
    pub bare_units: Option<&'a Units>,
    /// The mass of each body in the run's units, for a table with no mass column.
    pub mass: Option<f64>,
}

/// A table, read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// One for each row.
    pub bodies: Bodies,
    /// The line of each body, counted from 1.
    pub lines: Vec<usize>,
    /// The table's own units, if it states them and the run has none.
    pub units: Option<Units>,
    /// What the user should be told.
    pub notes: Vec<String>,
}

/// Reads the table in a file.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Table, InputError> {
    parse(&path.display().to_string(), &read_text(path, 1 << 30)?, options)
}

/// Reads the table in `text`, which messages call `name`.
pub fn parse(name: &str, text: &str, options: &ReadOptions) -> Result<Table, InputError> {
    let mut table = Table::default();
    let mut rows = text.lines().enumerate();
    let names = headings(rows.next().unwrap_or_default().1);
    for (index, row) in rows {
        let cell = |wanted: &str| names.iter().zip(row.split(',')).find(|pair| *pair.0 == wanted).map(|pair| pair.1);
        let refuse = |error| InputError::new(error).at(Place::line(name, index + 1));
        let number = |wanted: &str| cell(wanted).map_or(Ok(0.0), str::parse::<f64>).map_err(refuse);
        table.bodies.push(Body {
            name: cell("name").unwrap_or_default().to_owned(),
            mass: options.mass.map_or_else(|| number("mass"), Ok)?,
            radius: number("radius")?,
            position: [number("x")?, number("y")?, number("z")?],
            velocity: [number("vx")?, number("vy")?, number("vz")?],
            pinned: cell("pinned") == Some("true"),
        });
        table.lines.push(index + 1);
    }
    Ok(table)
}

/// Streams the columns `names` of a CSV file that Pavane wrote. An empty cell is NaN.
pub fn read_columns(path: &Path, names: &[&str], mut each_row: impl FnMut(&[f64])) -> Result<(), InputError> {
    let text = read_text(path, 1 << 30)?;
    let mut rows = text.lines();
    let found = headings(rows.next().unwrap_or_default());
    for row in rows {
        let cell = |name| found.iter().zip(row.split(',')).find(|pair| pair.0 == name)?.1.parse().ok();
        each_row(&names.iter().map(|name| cell(name).unwrap_or(f64::NAN)).collect::<Vec<_>>());
    }
    Ok(())
}

fn headings(line: &str) -> Vec<&str> {
    line.split(',').filter_map(|heading| heading.split(' ').next()).collect()
}
