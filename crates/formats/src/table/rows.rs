//! Making a body of each row.

use pavane_core::units::{Ratio, Unit};
use pavane_core::{Bodies, Body};

use super::Table;
use super::cells::{Cell, Line, Separator, clipped};
use super::headings::Field;
use super::layout::Layout;
use super::numbers::Notation;
use super::scale::{NAME_THE_UNITS, Scale};
use crate::InputError;

/// How spreadsheets and programs write true and false.
const YES: [&str; 10] = ["true", "1", "1.0", "yes", "y", "t", "x", "wahr", "vrai", "verdadero"];
const NO: [&str; 11] = ["false", "0", "0.0", "no", "n", "f", "", "-", "falsch", "faux", "falso"];

/// One pass over the rows of a table.
pub struct Rows<'a> {
    layout: &'a Layout<'a>,
    scale: &'a Scale,
    common_mass: f64,
    notation: Notation<'a>,
    /// The index of each field's column, by discriminant.
    indices: [Option<usize>; 12],
    /// The last unit met in a cell of each of [`Field::NUMBERS`], which the next row is likely to repeat.
    cell_units: [(&'a str, Ratio); 8],
    first_time: Option<&'a str>,
    /// The first id, for as long as the ids only count the rows from 0 or from 1.
    counting_from: Option<usize>,
    /// The current row.
    cells: Vec<Cell<'a>>,
    table: Table,
}

impl<'a> Rows<'a> {
    pub fn new(layout: &'a Layout<'a>, scale: &'a Scale, common_mass: f64, notation: Notation<'a>) -> Self {
        let mut indices = [None; 12];
        Field::all().for_each(|field| indices[field as usize] = layout.columns.index_of(field));
        Self {
            layout,
            scale,
            common_mass,
            notation,
            indices,
            cell_units: [("", Ratio::ONE); 8],
            first_time: None,
            counting_from: Some(0),
            cells: Vec::new(),
            table: Table::default(),
        }
    }

    /// Reads every row, and does so once more if that shows `1,234` to mean thousands.
    pub fn read(mut self) -> Result<Table, InputError> {
        let (layout, mut next) = (self.layout, self.layout.first_row);
        while let Some(line) = next {
            next = layout.split(line, &mut self.cells)?;
            if self.cells.is_empty() {
                self.note_if_numbered(line);
                continue;
            }
            if !layout.arrange(&mut self.cells) {
                return Err(layout.ragged(line, &self.cells, &self.label()));
            }
            self.check_time()?;
            let body = self.body()?;
            self.table.bodies.push(body);
            self.table.lines.push(line.number);
        }
        match self.notation.verdict(layout.source, layout.separator == Separator::Mark(b','))? {
            Some(notation) => {
                drop(self.table);
                Self::new(layout, self.scale, self.common_mass, notation).read()
            }
            None => {
                let note = |mark| {
                    format!("{} puts `{mark}` between thousands: 1{mark}234 is read as 1234", layout.source.name)
                };
                self.table.notes.extend(self.notation.thousands.map(note));
                Ok(self.table)
            }
        }
    }

    fn cell(&self, field: Field) -> Option<Cell<'a>> {
        self.cells.get(self.indices[field as usize]?).copied()
    }

    /// What a message calls the body of the current row.
    fn label(&self) -> String {
        let filled = |field| self.cell(field).filter(|cell| !cell.text.is_empty()).map(|it| clipped(&it.unescaped()));
        let id = || filled(Field::Id).unwrap_or_else(|| self.table.bodies.len().to_string());
        filled(Field::Name).unwrap_or_else(|| format!("body {}", id()))
    }

    #[cold]
    fn refuse(&self, field: Field, fault: &str, remedy: &str) -> InputError {
        let text = self.cell(field).map_or("", |cell| cell.text);
        let shown = if text.is_empty() { String::new() } else { format!(", `{}`,", clipped(text)) };
        let subject = if field == Field::Pinned { "`pinned` cell" } else { field.name() };
        self.layout.source.refuse(text, format!("the {subject} of {}{shown} {fault}", self.label())).remedy(remedy)
    }

    fn body(&mut self) -> Result<Body, InputError> {
        let mut numbers = [self.common_mass, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        for field in Field::NUMBERS {
            if let Some(cell) = self.cell(field) {
                numbers[field as usize] = self.number(field, cell.text)?;
            }
        }
        let [mass, radius, x, y, z, vx, vy, vz] = numbers;
        let pinned = self.is_pinned()?;
        if let Some(field) = Field::VELOCITY.into_iter().find(|&field| pinned && numbers[field as usize] != 0.0) {
            return Err(self.refuse(field, "is not 0, but the body is pinned", "set its velocity to 0, or unpin it"));
        }
        Ok(Body { name: self.name(), mass, radius, position: [x, y, z], velocity: [vx, vy, vz], pinned })
    }

    #[inline]
    fn number(&mut self, field: Field, text: &'a str) -> Result<f64, InputError> {
        let value = match (self.notation.read(text), self.scale.bare[field as usize]) {
            (Some((value, "")), Some(ratio)) => ratio.apply(value),
            (Some((zero @ 0.0, "")), None) => zero,
            (Some((_, "")), None) => return Err(self.refuse(field, "has no unit, though others do", NAME_THE_UNITS)),
            (Some((value, unit)), _) => self.cell_ratio(field, unit)?.apply(value),
            (None, _) if text.is_empty() && field == Field::Radius => 0.0,
            (None, _) if text.is_empty() => {
                return Err(self.refuse(field, "is empty", "fill it in, or put # before a line that is not a body"));
            }
            (None, _) => return Err(self.refuse(field, "is not a number", "write it as in -12.5 or 5.97e24")),
        };
        if !value.is_finite() {
            Err(self.refuse(field, "is not a finite number", "give it a value, or remove the row"))
        } else if value < 0.0 && field <= Field::Radius {
            Err(self.refuse(field, "is negative", "make it 0 or more"))
        } else {
            Ok(value)
        }
    }

    /// What converts a number that is followed in its cell by `typed`.
    fn cell_ratio(&mut self, field: Field, typed: &'a str) -> Result<Ratio, InputError> {
        if self.cell_units[field as usize].0 != typed {
            let unit = Unit::parse_as(typed, field.dimension()).map_err(|error| {
                self.refuse(field, &format!("cannot be used: {error}"), &error.remedy(field.dimension()))
            })?;
            let lacking = || self.refuse(field, "has a unit, though others do not", NAME_THE_UNITS);
            self.cell_units[field as usize] = (typed, unit.ratio_to(self.scale.units.as_ref().ok_or_else(lacking)?));
        }
        Ok(self.cell_units[field as usize].1)
    }

    fn is_pinned(&self) -> Result<bool, InputError> {
        let Some(cell) = self.cell(Field::Pinned) else { return Ok(false) };
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell.text));
        if is_among(&NO) {
            return Ok(false);
        }
        is_among(&YES).then_some(true).ok_or_else(|| self.refuse(Field::Pinned, "is unclear", "write true or false"))
    }

    /// The body's name, or else its id, unless the ids only count the rows.
    fn name(&mut self) -> String {
        if let Some(name) = self.cell(Field::Name) {
            return name.unescaped().into_owned();
        }
        let Some(id) = self.cell(Field::Id) else { return String::new() };
        let row = self.table.bodies.len();
        if let Some(first) = self.counting_from {
            let number = id.text.parse::<f64>().ok();
            let first = if row == 0 && number == Some(1.0) { 1 } else { first };
            let is_counting = number == Some((first + row) as f64);
            self.counting_from = is_counting.then_some(first);
            if is_counting {
                return String::new();
            }
            let named = self.table.bodies.iter().zip(first..).map(|(body, id)| Body { name: id.to_string(), ..body });
            self.table.bodies = named.collect::<Bodies>();
        }
        id.unescaped().into_owned()
    }

    fn check_time(&mut self) -> Result<(), InputError> {
        let Some(Cell { text: time, .. }) = self.cell(Field::Time).filter(|cell| !cell.text.is_empty()) else {
            return Ok(());
        };
        let first = *self.first_time.get_or_insert(time);
        let value = |text| Notation::default().read(text);
        if time == first || value(time).is_some_and(|time| Some(time) == value(first)) {
            return Ok(());
        }
        let cause = format!("the table holds more than one time: {} and {}", clipped(first), clipped(time));
        let remedy = "keep the rows of one time; to go on from the end of a run, use its final.csv";
        Err(self.layout.source.refuse(time, cause).remedy(remedy))
    }

    /// Tells of the first comment such as `#1,5,0,0` under a column of names, since it may be a body called #1.
    fn note_if_numbered(&mut self, line: Line) {
        let starts_with_label = [Field::Name, Field::Id].iter().any(|&field| self.indices[field as usize] == Some(0));
        if starts_with_label && self.table.notes.is_empty() && line.text().starts_with(|c: char| c.is_ascii_digit()) {
            let (number, file) = (line.number, self.layout.source.name);
            self.table
                .notes
                .push(format!("skipped line {number} of {file} as a comment; if it is a body, quote its name"));
        }
    }
}
