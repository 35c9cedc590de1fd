//! Units as GADGET states them, in centimetres, grams and seconds.

use pavane_core::units::{Dimension, Unit, Units};

use super::access::{Outcome, Source, damaged};
use crate::InputError;

/// Programs differ by this much in the mass of the Sun and the length of a year.
const AGREEMENT: f64 = 1e-3;

const PLACES: [&str; 3] = ["Units", "Parameters", "Header"];

/// The attributes of GADGET and AREPO, of GIZMO, and of SWIFT.
pub const LENGTH: [&str; 3] = ["UnitLength_in_cm", "UnitLength_In_CGS", "Unit length in cgs (U_L)"];
pub const MASS: [&str; 3] = ["UnitMass_in_g", "UnitMass_In_CGS", "Unit mass in cgs (U_M)"];
pub const SPEED: [&str; 2] = ["UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"];
pub const TIME: [&str; 2] = ["UnitTime_in_s", "Unit time in cgs (U_t)"];

/// Our names for the units of length, time and mass.
pub const NAMES: [&str; 3] = ["LengthUnit", "TimeUnit", "MassUnit"];

fn cgs() -> Units {
    Units::parse("cm", "s", "g").expect("these units are in the catalogue")
}

/// The size in cgs of the unit of `dimension`.
pub fn in_cgs(units: &Units, dimension: Dimension) -> f64 {
    units.ratio_to(&cgs(), dimension).apply(1.0)
}

/// The units that a file states, if it does.
pub fn stated(source: &Source) -> Outcome<Option<Units>> {
    let [length, time, mass] = NAMES.map(|name| source.text("Pavane", name));
    if let (Some(length), Some(time), Some(mass)) = (length?, time?, mass?) {
        return Units::parse(&length, &time, &mass).map(Some).map_err(damaged);
    }
    let size = |names: &[&str]| names.iter().find_map(|name| source.number(&PLACES, name).transpose()).transpose();
    let (length, mass, speed, time) = (size(&LENGTH)?, size(&MASS)?, size(&SPEED)?, size(&TIME)?);
    let named = match (length, mass, speed.map(|speed| length.unwrap_or(0.0) / speed).or(time)) {
        (None, None, None) => return Ok(None),
        (Some(length), Some(mass), Some(time)) => named(length, time, mass),
        _ => None,
    };
    named.map(Some).ok_or_else(|| {
        InputError::new("the units that the snapshot states are incomplete, or not above zero")
            .remedy(format_args!("give it all or none of the attributes {}, {} and {}", LENGTH[0], MASS[0], SPEED[0]))
    })
}

/// Units of these sizes in cgs, under their usual names if they have any.
fn named(length: f64, time: f64, mass: f64) -> Option<Units> {
    let name = |size: f64, candidates: &[String], base: &str| {
        let is_meant = |name: &&String| {
            Unit::parse(name).is_ok_and(|unit| (unit.ratio_to(&cgs()).apply(1.0) / size - 1.0).abs() < AGREEMENT)
        };
        candidates.iter().find(is_meant).cloned().unwrap_or_else(|| format!("{size:e} {base}"))
    };
    let length = name(length, &["cm", "m", "km", "Rsun", "au", "pc", "kpc", "Mpc"].map(String::from), "cm");
    let times = ["s", "day", "yr", "kyr", "Myr", "Gyr", &format!("{length} s/km")].map(String::from);
    let suns = (1..=15).map(|power| format!("1e{power} Msun"));
    let masses: Vec<String> = ["g", "kg", "Msun"].map(String::from).into_iter().chain(suns).collect();
    Units::parse(&length, &name(time, &times, "s"), &name(mass, &masses, "g")).ok()
}
