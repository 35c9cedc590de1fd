//! Bringing a table's numbers into the units of the run, or into its own if the run has none.

use pavane_core::text;
use pavane_core::units::{Dimension, Ratio, Unit, Units};

use super::ReadOptions;
use super::cells::{Cell, Source, clipped};
use super::columns::Columns;
use super::headings::{Field, stated_unit};
use super::numbers::Notation;
use crate::{InputError, Place};

pub const NAME_THE_UNITS: &str = "say what the bare numbers are in, as in --units km,s,kg";

/// What the numbers of a table are multiplied by.
pub struct Scale {
    /// The units that they end up in, if any.
    pub units: Option<Units>,
    /// For a bare number in each of [`Field::NUMBERS`]; none if its unit cannot be known.
    pub bare: [Option<Ratio>; 8],
}

impl Scale {
    /// Reads the units of `columns`. `first_row` may state those that the headings do not.
    pub fn new(
        source: Source,
        columns: &Columns,
        first_row: &[Cell],
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, InputError> {
        let mut headed = [const { None }; 8];
        for field in Field::NUMBERS {
            let Some(column) = columns.index_of(field).map(|index| &columns.0[index]) else { continue };
            headed[field as usize] = stated_unit(column.unit, field.dimension()).map_err(|error| {
                let cause = format!("cannot use the unit of `{}`: {error}", clipped(column.heading));
                source.refuse(column.unit, cause).remedy(error.remedy(field.dimension()))
            })?;
        }
        let stated = |field: Field| {
            headed[field as usize].clone().or_else(|| {
                let (_, unit) = Notation::default().read(first_row.get(columns.index_of(field)?)?.text)?;
                Unit::parse_as(unit, field.dimension()).ok()
            })
        };
        let units = match options.units {
            Some(units) => Some(units.clone()),
            None => own_units(source, stated, options.bare_units)?,
        };
        let bare_units = options.bare_units.or(options.units);
        let bare = Field::NUMBERS.map(|field| match (&units, &headed[field as usize]) {
            (None, _) => Some(Ratio::ONE),
            (Some(units), Some(unit)) => Some(unit.ratio_to(units)),
            (Some(units), None) => bare_units.map(|bare_units| bare_units.ratio_to(units, field.dimension())),
        });

        // In `x, y, z [km]` the unit was probably meant for all three.
        for vector in [Field::POSITION, Field::VELOCITY] {
            let present = vector.into_iter().filter(|&field| columns.has(field));
            let (with, without): (Vec<_>, Vec<_>) = present.partition(|&field| headed[field as usize].is_some());
            if let (Some(with), [first, ..], Some(bare_units)) = (with.first(), without.as_slice(), bare_units) {
                let (names, unit) = (without.iter().map(|field| field.name()), bare_units.symbol(first.dimension()));
                let (file, with, names) = (source.name, with.name(), text::list(names, "and"));
                notes.push(format!("{file} states a unit for {with} but none for {names}: {unit} is assumed"));
            }
        }
        Ok(Self { units, bare })
    }
}

/// The units of a table that has to bring its own. `bare` stands in for any that it leaves out.
fn own_units(
    source: Source,
    stated: impl Fn(Field) -> Option<Unit>,
    bare: Option<&Units>,
) -> Result<Option<Units>, InputError> {
    if Field::NUMBERS.into_iter().all(|field| stated(field).is_none()) {
        return Ok(bare.cloned());
    }
    let time = Field::VELOCITY.into_iter().find_map(&stated).and_then(|speed| speed.time_part());
    let [length, time, mass] = [
        (Field::POSITION.into_iter().find_map(&stated), Dimension::LENGTH, "positions"),
        (time, Dimension::TIME, "velocities"),
        (stated(Field::Mass), Dimension::MASS, "masses"),
    ]
    .map(|(unit, dimension, quantities)| {
        unit.map(|unit| unit.to_string())
            .or(bare.map(|bare| bare.symbol(dimension)))
            .ok_or_else(|| InputError::new(format!("the table states some units, but none for its {quantities}")))
    });
    let units = (|| Units::parse(&length?, &time?, &mass?).map_err(InputError::new))();
    units.map(Some).map_err(|error| error.at(Place::named(source.name)).remedy(NAME_THE_UNITS))
}
