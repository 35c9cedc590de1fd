//! Units of measure: reading `km/s`, and converting into the units of a run.

mod catalogue;
mod parse;

use std::fmt;

use crate::text;

pub use catalogue::{GRAVITATIONAL_CONSTANT, NAMED_UNITS, NamedUnit};
pub use parse::{split_power, split_quantity};

/// The longest text of a base unit. Three of them still make a symbol that is short enough to be read back.
const LONGEST_BASE: usize = 60;

/// Mass, length and time, as indices into a [`Dimension`], in the order in which a symbol names them. Sizes are
/// multiplied in the same order, so a symbol that is read back rounds in the same way and converts exactly.
const SYMBOL_ORDER: [usize; 3] = [2, 0, 1];

/// What kind of thing a number measures: the powers of length, time, mass and angle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension([i32; 4]);

impl Dimension {
    /// A pure number.
    pub const NUMBER: Self = Self([0, 0, 0, 0]);
    /// A length.
    pub const LENGTH: Self = Self([1, 0, 0, 0]);
    /// A time.
    pub const TIME: Self = Self([0, 1, 0, 0]);
    /// A mass.
    pub const MASS: Self = Self([0, 0, 1, 0]);
    /// An angle. A bare one is in degrees.
    pub const ANGLE: Self = Self([0, 0, 0, 1]);
    /// A speed.
    pub const SPEED: Self = Self([1, -1, 0, 0]);
    /// An energy.
    pub const ENERGY: Self = Self([2, -2, 1, 0]);
    /// A momentum.
    pub const MOMENTUM: Self = Self([1, -1, 1, 0]);
    /// An angular momentum.
    pub const ANGULAR_MOMENTUM: Self = Self([2, -1, 1, 0]);
    /// The dimension of G.
    pub const GRAVITATION: Self = Self([3, -2, -1, 0]);

    /// Some units of this kind, for a message.
    fn examples(self) -> &'static str {
        match self {
            Self::LENGTH => "m, km, au or pc",
            Self::TIME => "s, day, yr or Myr",
            Self::MASS => "kg, Mearth, Mjup or Msun",
            Self::ANGLE => "deg or rad",
            Self::SPEED => "m/s, km/s or au/day",
            Self::GRAVITATION => "m^3/kg/s^2",
            _ => "a bare number",
        }
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::NUMBER => "a pure number",
            Self::LENGTH => "a length",
            Self::TIME => "a time",
            Self::MASS => "a mass",
            Self::ANGLE => "an angle",
            Self::SPEED => "a speed",
            Self::GRAVITATION => "a gravitational constant",
            _ => "another kind of quantity",
        })
    }
}

/// Why a unit cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum UnitError {
    /// A word that names no unit.
    #[error("`{0}` is not a known unit")]
    Unknown(String),
    /// Words and signs that do not make a unit.
    #[error("cannot read `{0}` as a unit")]
    Malformed(String),
    /// A length where a mass is needed, or the like.
    #[error("`{unit}` is {found}, where {expected} is needed")]
    WrongKind {
        /// As typed.
        unit: String,
        /// What it measures.
        found: Dimension,
        /// What it should measure.
        expected: Dimension,
    },
}

impl UnitError {
    fn malformed(text: &str) -> Self {
        Self::Malformed(text.chars().take(LONGEST_BASE).collect())
    }

    /// What to do about it, where a quantity of dimension `expected` is needed.
    pub fn remedy(&self, expected: Dimension) -> String {
        let fitting = NAMED_UNITS.iter().filter(|unit| unit.dimension == expected);
        let names = fitting.flat_map(|unit| unit.names.iter().copied());
        match self {
            Self::Unknown(word) if word == catalogue::AMBIGUOUS => return "write `Mpc` or `milliparsec`".to_owned(),
            Self::Unknown(word) => text::nearest(word, names),
            _ => None,
        }
        .map_or_else(|| format!("use {}", expected.examples()), |name| format!("did you mean `{name}`?"))
    }
}

/// A size as a quotient, so that converting between equal units is exact and most others round once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    above: f64,
    below: f64,
}

impl Ratio {
    /// The ratio that changes nothing.
    pub const ONE: Self = Self { above: 1.0, below: 1.0 };

    fn of(size: f64) -> Self {
        Self { above: size, below: 1.0 }
    }

    fn times(self, other: Self, power: i32) -> Self {
        let (above, below) = if power < 0 { (other.below, other.above) } else { (other.above, other.below) };
        Self { above: self.above * above.powi(power.abs()), below: self.below * below.powi(power.abs()) }
    }

    /// Whether nothing has overflowed or vanished.
    fn is_usable(self) -> bool {
        [self.above, self.below, self.above / self.below].iter().all(|part| part.is_normal())
    }

    /// `value` times the ratio.
    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        if self.above == self.below { value } else { value * self.above / self.below }
    }
}

/// A unit as someone typed it: `au`, `km/s`, `km s^-1`, `1e10 Msun`, `m^3/(kg s^2)`. Letter case does not matter.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    text: String,
    /// In metres, seconds, kilograms and degrees.
    size: Ratio,
    dimension: Dimension,
}

impl Unit {
    /// Reads a unit of any kind.
    pub fn parse(text: &str) -> Result<Self, UnitError> {
        parse::unit(text)
    }

    /// Reads a unit that must measure `expected`.
    pub fn parse_as(text: &str, expected: Dimension) -> Result<Self, UnitError> {
        let unit = Self::parse(text)?;
        if unit.dimension == expected {
            Ok(unit)
        } else {
            Err(UnitError::WrongKind { unit: unit.text, found: unit.dimension, expected })
        }
    }

    /// What it measures.
    pub fn dimension(&self) -> Dimension {
        self.dimension
    }

    /// The unit of time in a unit of speed: `day` in `au/day`.
    pub fn time_part(&self) -> Option<Self> {
        parse::time_part(&self.text)
    }

    /// A long time in a unit that people can picture, such as `43 yr` for 1.36e9 seconds, if this unit is not one.
    pub fn familiar_time(&self, time: f64) -> Option<String> {
        let seconds = self.size.apply(time);
        let mut familiar = ["Gyr", "Myr", "yr", "day"].into_iter().filter_map(catalogue::find);
        let unit = familiar.find(|unit| seconds.abs() >= unit.size)?;
        (time.abs() >= 1e5 && unit.size > self.size.apply(1.0))
            .then(|| format!("{} {}", text::rounded(seconds / unit.size, 4), unit.names[0]))
    }

    /// What turns a number in this unit into one in `units`.
    pub fn ratio_to(&self, units: &Units) -> Ratio {
        self.size.times(units.size(self.dimension), -1)
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The units of a run: one each of length, time and mass. G follows from them.
#[derive(Clone, Debug, PartialEq)]
pub struct Units([Unit; 3]);

impl Units {
    /// Reads the three base units.
    ///
    /// ```
    /// let units = pavane_core::units::Units::parse("au", "yr", "Msun")?;
    /// assert!((units.gravitational_constant() - 39.4769).abs() < 1e-4);
    /// # Ok::<(), pavane_core::units::UnitError>(())
    /// ```
    pub fn parse(length: &str, time: &str, mass: &str) -> Result<Self, UnitError> {
        let units = Self([
            Unit::parse_as(length, Dimension::LENGTH)?,
            Unit::parse_as(time, Dimension::TIME)?,
            Unit::parse_as(mass, Dimension::MASS)?,
        ]);
        let is_usable = |dimension| units.ratio_to(&units, dimension).is_usable();
        let is_in_range = [Dimension::GRAVITATION, Dimension::ENERGY].into_iter().all(is_usable);
        if is_in_range && units.0.iter().all(|unit| unit.text.len() <= LONGEST_BASE) {
            Ok(units)
        } else {
            Err(UnitError::malformed(&units.to_string()))
        }
    }

    /// Metres, seconds and kilograms.
    pub fn si() -> Self {
        let base = |text: &str, dimension| Unit { text: text.to_owned(), size: Ratio::ONE, dimension };
        Self([base("m", Dimension::LENGTH), base("s", Dimension::TIME), base("kg", Dimension::MASS)])
    }

    /// G in these units.
    pub fn gravitational_constant(&self) -> f64 {
        Self::si().ratio_to(self, Dimension::GRAVITATION).apply(GRAVITATIONAL_CONSTANT)
    }

    /// What turns a quantity of `dimension` in these units into one in `other`.
    pub fn ratio_to(&self, other: &Self, dimension: Dimension) -> Ratio {
        self.size(dimension).times(other.size(dimension), -1)
    }

    /// The names of the units of length, time and mass.
    pub fn names(&self) -> [&str; 3] {
        self.0.each_ref().map(|unit| unit.text.as_str())
    }

    /// The unit of `dimension`, written so that [`Unit::parse`] reads it back: `km/s`, `kg km^2/s^2`.
    pub fn symbol(&self, dimension: Dimension) -> String {
        if dimension == Dimension::ANGLE {
            return "deg".to_owned();
        }
        let alone = dimension.0.iter().map(|power| power.abs()).sum::<i32>() == 1;
        let (mut above, mut below) = (Vec::new(), String::new());
        for base in SYMBOL_ORDER {
            let (text, power) = (&self.0[base].text, dimension.0[base]);
            let simple = alone || text.chars().all(char::is_alphabetic);
            let name = if simple { text.clone() } else { format!("({text})") };
            let factor = if power.abs() == 1 { name } else { format!("{name}^{}", power.abs()) };
            match power {
                0 => {}
                1.. => above.push(factor),
                _ => below += &format!("/{factor}"),
            }
        }
        above.join(" ") + &below
    }

    fn size(&self, dimension: Dimension) -> Ratio {
        SYMBOL_ORDER.iter().fold(Ratio::ONE, |size, &base| size.times(self.0[base].size, dimension.0[base]))
    }
}

impl fmt::Display for Units {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [length, time, mass] = &self.0;
        write!(f, "{length}, {time}, {mass}")
    }
}
