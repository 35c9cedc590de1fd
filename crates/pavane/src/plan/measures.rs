//! From typed quantities to numbers in the units of the run.

use pavane_core::text::brief;
use pavane_core::units::{Dimension, Ratio, Unit, Units, split_quantity};
use pavane_core::vector::Vector;
use pavane_formats::InputError;

use crate::scenario::{Entry, Origin, Scenario, keys};

/// A G within this share of what the units imply is another measurement of it; any other contradicts them.
const G_AGREEMENT: f64 = 0.01;

/// The units that numbers are read in.
#[derive(Clone, Debug)]
pub(crate) struct Measures {
    /// The run's.
    pub units: Option<Units>,
    /// The scenario file's own.
    typed: Option<Units>,
}

impl Measures {
    pub fn new(scenario: &Scenario) -> Result<Self, InputError> {
        let typed = scenario.typed_units.as_ref().map(base_units).transpose()?;
        Ok(Self { units: scenario.settings.read(keys::UNITS, base_units)?, typed })
    }

    /// For numbers that are always in `units`.
    pub fn of(units: Option<Units>) -> Self {
        Self { units, typed: None }
    }

    /// What turns a number of `dimension` in the scenario file's own units into one in the run's.
    pub fn conversion(&self, dimension: Dimension) -> Ratio {
        let both = self.typed.as_ref().zip(self.units.as_ref());
        both.map_or(Ratio::ONE, |(typed, units)| typed.ratio_to(units, dimension))
    }

    /// What a bare number from `origin` is in, where that is not simply the run's units.
    pub fn bare(&self, origin: &Origin) -> Option<&Units> {
        self.typed.as_ref().filter(|_| origin.is_file() && self.units.is_some())
    }

    /// A finite number, with or without a unit.
    pub fn number(&self, entry: &Entry, dimension: Dimension) -> Result<f64, InputError> {
        let number = self.quantity(entry.key.name(), entry.text()?, dimension, entry.origin.is_file());
        number.map_err(|error| error.at(entry.origin.place()))
    }

    /// The same for the `word` that is given for `name`, in the scenario's file or elsewhere.
    pub fn quantity(&self, name: &str, word: &str, dimension: Dimension, in_file: bool) -> Result<f64, InputError> {
        let mismatch = |expected| Entry::wrong_word(name, expected, word);
        let Some((number, unit)) = split_quantity(word) else {
            let hint = word.contains(',').then_some("write decimals with a point, and no separators");
            return Err(hint.into_iter().fold(mismatch("a finite number"), InputError::remedy));
        };
        let value = if unit.is_empty() {
            if in_file { self.conversion(dimension).apply(number) } else { number }
        } else if dimension == Dimension::NUMBER {
            return Err(mismatch("a number with no unit"));
        } else {
            let unit = Unit::parse_as(unit, dimension).map_err(|error| {
                InputError::new(format_args!("`{name}` cannot be `{word}`: {error}")).remedy(error.remedy(dimension))
            })?;
            let any_units = (dimension == Dimension::ANGLE).then(Units::si);
            let units = self.units.as_ref().or(any_units.as_ref()).ok_or_else(|| {
                InputError::new(format_args!("`{word}` has a unit, but this run has none"))
                    .remedy("give a bare number, or give the run units in place of G, as in --units au,yr,Msun")
            })?;
            unit.ratio_to(units).apply(number)
        };
        if value.is_finite() { Ok(value) } else { Err(mismatch("a finite number")) }
    }

    /// A number above zero.
    pub fn positive(&self, entry: &Entry, dimension: Dimension) -> Result<f64, InputError> {
        Some(self.number(entry, dimension)?).filter(|&value| value > 0.0).ok_or_else(|| entry.mismatch("above zero"))
    }

    /// A number that is zero or more.
    pub fn size(&self, entry: &Entry, dimension: Dimension) -> Result<f64, InputError> {
        Some(self.number(entry, dimension)?).filter(|&value| value >= 0.0).ok_or_else(|| entry.mismatch("zero or more"))
    }

    /// Two or three components.
    pub fn vector(&self, entry: &Entry, dimension: Dimension) -> Result<Vector, InputError> {
        let (items, mut vector) = (entry.items(), [0.0; 3]);
        if !(2..=3).contains(&items.len()) {
            return Err(entry.mismatch("two or three numbers").remedy("write it like [1, 0] or [\"1 au\", 0, 0]"));
        }
        for (component, item) in vector.iter_mut().zip(&items) {
            *component = self.number(item, dimension)?;
        }
        Ok(vector)
    }

    /// G: as given, or from the units.
    pub fn gravitational_constant(&self, scenario: &Scenario) -> Result<f64, InputError> {
        let Some(entry) = scenario.settings.get(keys::G) else {
            return self.units.as_ref().map(Units::gravitational_constant).ok_or_else(|| {
                if scenario.path.is_none() && scenario.bodies.is_empty() && scenario.groups.is_empty() {
                    return InputError::new("there are neither units nor G")
                        .remedy("name the units, as in --units km,s,kg or --units au,yr,Msun; or give G, as in --G 1");
                }
                scenario
                    .settings
                    .origin
                    .refuse("the input does not say what units its numbers are in")
                    .remedy("name them, as in --units km,s,kg or --units au,yr,Msun; or give G, as in --G 1")
                    .remedy("in a scenario: units = { length = \"km\", time = \"s\", mass = \"kg\" }, or G = 1")
            });
        };
        let given = self.positive(entry, Dimension::GRAVITATION)?;
        match self.units.as_ref().map(|units| (units, units.gravitational_constant())) {
            Some((units, implied)) if (given / implied - 1.0).abs() > G_AGREEMENT => Err(entry
                .refuse(format_args!(
                    "G = {} contradicts the units {units}, in which G is {}",
                    brief(given),
                    brief(implied)
                ))
                .remedy(format_args!("G follows from the units: {}", keys::G.removal()))),
            _ => Ok(given),
        }
    }
}

/// One unit each of length, time and mass, in any order, or `SI` or `cgs`.
fn base_units(entry: &Entry) -> Result<Units, InputError> {
    let items = match entry.text().map(str::to_lowercase).as_deref() {
        Ok("si" | "mks") => entry.with("m,s,kg").items(),
        Ok("cgs") => entry.with("cm,s,g").items(),
        _ => entry.items(),
    };
    let remedy = "name one each of length, time and mass, as in km,s,kg or au,yr,Msun";
    let kinds = [Dimension::LENGTH, Dimension::TIME, Dimension::MASS];
    let mut found = Vec::new();
    for (item, likely) in items.iter().zip(kinds.into_iter().cycle()) {
        let word = item.text()?;
        let unit = Unit::parse(word).map_err(|error| item.refuse(&error).remedy(error.remedy(likely)))?;
        found.push((unit.dimension(), word));
    }
    let [length, time, mass] = kinds.map(|kind| {
        let unit = found.iter().find(|unit| unit.0 == kind).map(|unit| unit.1);
        unit.ok_or_else(|| entry.refuse(format_args!("the units do not include {kind}")).remedy(remedy))
    });
    let units = Units::parse(length?, time?, mass?).map_err(|error| entry.refuse(error))?;
    if found.len() > 3 { Err(entry.refuse("there are more than three units").remedy(remedy)) } else { Ok(units) }
}
