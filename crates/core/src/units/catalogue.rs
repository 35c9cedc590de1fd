//! The units that have names.
//!
//! The au is that of IAU 2012 Resolution B2 and the parsec that of IAU 2015 Resolution B2. The masses and radii of the
//! Sun, the Earth and Jupiter are the nominal ones of IAU 2015 Resolution B3. A mass is its GM divided by G, so the
//! product, which is all that an orbit depends on, does not inherit the uncertainty of G.

use std::f64::consts::PI;

use super::{Dimension, Ratio, Unit};

/// G in m³ kg⁻¹ s⁻² (CODATA 2018).
pub const GRAVITATIONAL_CONSTANT: f64 = 6.6743e-11;

const AU: f64 = 149_597_870_700.0;
const PARSEC: f64 = AU * 648_000.0 / PI;
const DAY: f64 = 86_400.0;
const YEAR: f64 = 365.25 * DAY;
const LIGHT_SPEED: f64 = 299_792_458.0;

/// A unit with a name of its own.
pub struct NamedUnit {
    /// The usual spelling, then the others. Letter case, underscores and the plural of a word do not matter.
    pub names: &'static [&'static str],
    /// What it measures.
    pub dimension: Dimension,
    /// In metres, seconds, kilograms or degrees.
    pub size: f64,
}

impl NamedUnit {
    pub(super) fn called(&self, text: &str) -> Unit {
        Unit { text: text.to_owned(), size: Ratio::of(self.size), dimension: self.dimension }
    }
}

const fn named(names: &'static [&'static str], dimension: Dimension, size: f64) -> NamedUnit {
    NamedUnit { names, dimension, size }
}

/// Every named unit. Those that differ from another only by letter case (mm and Mm) are left out.
pub const NAMED_UNITS: &[NamedUnit] = &[
    named(&["m", "metre", "meter"], Dimension::LENGTH, 1.0),
    named(&["cm", "centimetre", "centimeter"], Dimension::LENGTH, 0.01),
    named(&["km", "kilometre", "kilometer"], Dimension::LENGTH, 1e3),
    named(&["Rearth", "earthRad", "earthRadius", "earthRadii", "R⊕"], Dimension::LENGTH, 6.3781e6),
    named(&["Rjup", "Rjupiter", "jupiterRad", "jupiterRadius", "jupiterRadii"], Dimension::LENGTH, 7.1492e7),
    named(&["Rsun", "Rsol", "solRad", "solarRadius", "solarRadii", "R☉", "R⊙"], Dimension::LENGTH, 6.957e8),
    named(&["au", "astronomicalUnit"], Dimension::LENGTH, AU),
    named(&["ly", "lyr", "lightyear"], Dimension::LENGTH, LIGHT_SPEED * YEAR),
    named(&["milliparsec"], Dimension::LENGTH, 1e-3 * PARSEC),
    named(&["pc", "parsec"], Dimension::LENGTH, PARSEC),
    named(&["kpc", "kiloparsec"], Dimension::LENGTH, 1e3 * PARSEC),
    named(&["Mpc", "megaparsec"], Dimension::LENGTH, 1e6 * PARSEC),
    named(&["Gpc", "gigaparsec"], Dimension::LENGTH, 1e9 * PARSEC),
    named(&["s", "sec", "second"], Dimension::TIME, 1.0),
    named(&["min", "minute"], Dimension::TIME, 60.0),
    named(&["h", "hr", "hrs", "hour"], Dimension::TIME, 3600.0),
    named(&["day", "d"], Dimension::TIME, DAY),
    named(&["week"], Dimension::TIME, 7.0 * DAY),
    named(&["yr", "y", "yrs", "year"], Dimension::TIME, YEAR),
    named(&["century", "centuries"], Dimension::TIME, 1e2 * YEAR),
    named(&["kyr"], Dimension::TIME, 1e3 * YEAR),
    named(&["Myr"], Dimension::TIME, 1e6 * YEAR),
    named(&["Gyr"], Dimension::TIME, 1e9 * YEAR),
    named(&["g", "gram"], Dimension::MASS, 1e-3),
    named(&["kg", "kilogram"], Dimension::MASS, 1.0),
    named(&["tonne"], Dimension::MASS, 1e3),
    named(&["Mearth", "earthMass", "earthMasses", "M⊕"], Dimension::MASS, 3.986_004e14 / GRAVITATIONAL_CONSTANT),
    named(
        &["Mjup", "Mjupiter", "jupiterMass", "jupiterMasses"],
        Dimension::MASS,
        1.266_865_3e17 / GRAVITATIONAL_CONSTANT,
    ),
    named(
        &["Msun", "Msol", "solMass", "solarMass", "solarMasses", "M☉", "M⊙"],
        Dimension::MASS,
        1.327_124_4e20 / GRAVITATIONAL_CONSTANT,
    ),
    named(&["deg", "degree", "°"], Dimension::ANGLE, 1.0),
    named(&["arcmin"], Dimension::ANGLE, 1.0 / 60.0),
    named(&["arcsec"], Dimension::ANGLE, 1.0 / 3600.0),
    named(&["rad", "radian"], Dimension::ANGLE, 180.0 / PI),
];

/// Some mean megaparsecs by this, and some milliparsecs.
pub(super) const AMBIGUOUS: &str = "mpc";

/// The unit that `word` names.
pub(super) fn find(word: &str) -> Option<&'static NamedUnit> {
    let word = word.replace(['_', ' '], "");
    let named = |word: &str| NAMED_UNITS.iter().find(|unit| unit.names.iter().any(|n| n.eq_ignore_ascii_case(word)));
    if word == AMBIGUOUS {
        return None;
    }
    // Only words have plurals: `ms` and `kms` are not lengths.
    named(&word).or_else(|| word.strip_suffix(['s', 'S']).filter(|stem| stem.len() > 2).and_then(named))
}
