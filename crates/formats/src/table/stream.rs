//! Reading columns of numbers back from the files of a run, in constant memory.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::path::Path;

use csv_core::ReadRecordResult;
use pavane_core::text;

use super::cells::{MOST_CELLS, clipped};
use crate::text_file::{open, unreadable};
use crate::write::unguarded;
use crate::{InputError, Place};

const LONGEST_ROW: usize = 1 << 20;

/// Hands `each_row` the columns `names`, in that order, of a CSV file that Pavane wrote, whatever its size.
///
/// A heading's unit is no part of its name, and an empty cell is NaN. A last line with no newline is skipped, because
/// a run that was killed may have written only part of it.
pub fn read_columns(path: &Path, names: &[&str], mut each_row: impl FnMut(&[f64])) -> Result<(), InputError> {
    let mut values = vec![0.0; names.len()];
    read_rows(path, names, |row| {
        for (column, value) in values.iter_mut().enumerate() {
            *value = row.number(column)?;
        }
        each_row(&values);
        Ok(ControlFlow::Continue(()))
    })
}

/// Like [`read_columns`], for a reader that wants text, only some of the rows, or to stop early.
pub fn read_rows(
    path: &Path,
    names: &[&str],
    mut each_row: impl FnMut(Row) -> Result<ControlFlow<()>, InputError>,
) -> Result<(), InputError> {
    let mut heading: Option<(usize, Vec<usize>)> = None;
    for_each_record(path, |record| {
        let Some((width, indices)) = &heading else {
            let indices = names.iter().map(|name| index_of(name, record));
            heading = Some((record.len(), indices.collect::<Result<_, _>>()?));
            return Ok(ControlFlow::Continue(()));
        };
        if record.len() != *width {
            return Err(damaged(format!("the row has {} cells, but there are {width} columns", record.len())));
        }
        each_row(Row { record, names, indices })
    })?;
    heading.map(drop).ok_or_else(|| damaged("the file has no heading".to_owned()).at(Place::file(path)))
}

/// The cells that were asked for in one row, by their place among the names.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    record: Record<'a>,
    names: &'a [&'a str],
    indices: &'a [usize],
}

impl<'a> Row<'a> {
    /// A number, or NaN for an empty cell.
    pub fn number(self, column: usize) -> Result<f64, InputError> {
        let cell = self.record.cell(self.indices[column]);
        let value = if cell.is_empty() { Ok(f64::NAN) } else { fast_float2::parse(cell) };
        value.map_err(|_| damaged(format!("`{}` under {} is not a number", clipped(cell), self.names[column])))
    }

    /// Text, as it was before it was written.
    pub fn text(self, column: usize) -> &'a str {
        unguarded(self.record.cell(self.indices[column]))
    }
}

fn index_of(name: &str, heading: Record) -> Result<usize, InputError> {
    let names = (0..heading.len()).filter_map(|index| heading.cell(index).split(" [").next());
    names.clone().position(|found| found == name).ok_or_else(|| {
        InputError::new(format!("there is no column `{name}`"))
            .remedy(format!("the columns are {}", text::list(names.map(clipped), "and")))
    })
}

fn damaged(cause: String) -> InputError {
    InputError::new(cause).remedy("the file has changed since Pavane wrote it: repeat the run")
}

/// The cells of a row, end to end.
#[derive(Clone, Copy)]
struct Record<'a> {
    bytes: &'a [u8],
    ends: &'a [usize],
}

impl<'a> Record<'a> {
    fn len(self) -> usize {
        self.ends.len()
    }

    fn cell(self, index: usize) -> &'a str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        str::from_utf8(&self.bytes[start..self.ends[index]]).unwrap_or("\u{fffd}")
    }
}

/// Visits each row that a newline ends. The parser is never told that the file is over, so it keeps a cut one back.
fn for_each_record(
    path: &Path,
    mut visit: impl FnMut(Record) -> Result<ControlFlow<()>, InputError>,
) -> Result<(), InputError> {
    let (mut file, mut parser) = (BufReader::with_capacity(1 << 16, open(path)?), csv_core::Reader::new());
    let (mut bytes, mut ends) = (vec![0; LONGEST_ROW], vec![0; MOST_CELLS]);
    let (mut length, mut width) = (0, 0);
    loop {
        let input = file.fill_buf().map_err(|error| unreadable(path, &error))?;
        if input.is_empty() {
            return Ok(());
        }
        let (outcome, read, written, ended) = parser.read_record(input, &mut bytes[length..], &mut ends[width..]);
        let line = parser.line() as usize - usize::from(input[..read].ends_with(b"\n"));
        file.consume(read);
        (length, width) = (length + written, width + ended);
        let next = match outcome {
            ReadRecordResult::InputEmpty | ReadRecordResult::End => continue,
            ReadRecordResult::Record => visit(Record { bytes: &bytes[..length], ends: &ends[..width] }),
            _ => Err(damaged(format!("the row is past the limit of 1 MiB or {MOST_CELLS} cells"))),
        }
        .map_err(|error| error.at(Place::line(path.display(), line)))?;
        if next.is_break() {
            return Ok(());
        }
        (length, width) = (0, 0);
    }
}
