//! Writing CSV that reads back to the same bits. Every function appends to a buffer; the caller does the I/O.

use pavane_core::Bodies;
use pavane_core::units::{Dimension, Units};

/// Text that starts with one of these is written after an apostrophe, or a spreadsheet would run it as a formula.
/// The apostrophe is itself among them, so that reading can always take one off.
const GUARDED: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// `text` without the apostrophe that writing may have put before it.
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(GUARDED)).unwrap_or(text)
}

/// What reading takes off the ends of a cell that is not quoted.
pub(crate) fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}')
}

/// One cell of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Written in the fewest digits that keep its bits, or left empty if it is not finite.
    Number(f64),
    /// A whole number.
    Count(u64),
    /// Quoted where it has to be, and kept from being taken for a formula.
    Text(&'a str),
}

impl Cell<'_> {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        match self {
            // Radii and planar problems make zero the commonest number by far.
            Self::Number(value) if value.to_bits() == 0 => out.extend_from_slice(b"0.0"),
            Self::Number(value) if !value.is_finite() => {}
            Self::Number(value) => out.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes()),
            Self::Count(count) => out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
            Self::Text(text) => write_text(out, text),
        }
    }
}

fn write_text(out: &mut Vec<u8>, text: &str) {
    let guard = if text.starts_with(GUARDED) { "'" } else { "" };
    // Other separators and comment marks are quoted too, since the reader and spreadsheets both look for them.
    if text.trim_matches(is_padding) != text || text.bytes().any(|byte| b",\"\r\n\t;|#%!/".contains(&byte)) {
        out.extend_from_slice(format!("\"{guard}{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend_from_slice(guard.as_bytes());
        out.extend_from_slice(text.as_bytes());
    }
}

/// One line of cells.
pub fn row(out: &mut Vec<u8>, cells: &[Cell]) {
    for (index, cell) in cells.iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        cell.write(out);
    }
    out.push(b'\n');
}

/// The line of headings. With `units`, each that is not a pure number carries its unit: `x [km]`.
pub fn heading(out: &mut Vec<u8>, columns: &[(&str, Dimension)], units: Option<&Units>) {
    let label = |&(name, dimension): &(&str, Dimension)| match units {
        Some(units) if dimension != Dimension::NUMBER => format!("{name} [{}]", units.symbol(dimension)),
        _ => name.to_owned(),
    };
    let labels: Vec<String> = columns.iter().map(label).collect();
    out.extend_from_slice(labels.join(",").as_bytes());
    out.push(b'\n');
}

/// The heading for [`body_rows`]: `[time,]id,name,mass,radius,x,y,z,vx,vy,vz[,pinned]`.
pub fn bodies_heading(out: &mut Vec<u8>, timed: bool, pinned_column: bool, units: Option<&Units>) {
    const COLUMNS: [(&str, Dimension); 12] = [
        ("time", Dimension::TIME),
        ("id", Dimension::NUMBER),
        ("name", Dimension::NUMBER),
        ("mass", Dimension::MASS),
        ("radius", Dimension::LENGTH),
        ("x", Dimension::LENGTH),
        ("y", Dimension::LENGTH),
        ("z", Dimension::LENGTH),
        ("vx", Dimension::SPEED),
        ("vy", Dimension::SPEED),
        ("vz", Dimension::SPEED),
        ("pinned", Dimension::NUMBER),
    ];
    heading(out, &COLUMNS[usize::from(!timed)..COLUMNS.len() - usize::from(!pinned_column)], units);
}

/// A line for each of the bodies at `indices`, under [`bodies_heading`].
pub fn body_rows(
    out: &mut Vec<u8>,
    time: Option<f64>,
    pinned_column: bool,
    bodies: &Bodies,
    indices: impl Iterator<Item = usize>,
) {
    // The time is formatted once, where the first row needs it, and copied from there.
    let mut time_cell = None;
    for index in indices {
        match (time, time_cell.clone()) {
            (None, _) => {}
            (_, Some(written)) => out.extend_from_within(written),
            (Some(time), None) => {
                let start = out.len();
                Cell::Number(time).write(out);
                out.push(b',');
                time_cell = Some(start..out.len());
            }
        }
        let [x, y, z] = bodies.positions()[index].map(Cell::Number);
        let [vx, vy, vz] = bodies.velocities()[index].map(Cell::Number);
        let [mass, radius] = [bodies.masses()[index], bodies.radii()[index]].map(Cell::Number);
        let (id, name) = (Cell::Count(bodies.ids()[index].0), Cell::Text(bodies.name(index)));
        let pinned = Cell::Text(if bodies.pinned()[index] { "true" } else { "false" });
        let cells = [id, name, mass, radius, x, y, z, vx, vy, vz, pinned];
        row(out, &cells[..cells.len() - usize::from(!pinned_column)]);
    }
}
