//! Bodies from their descriptions, one by one or as columns, and the numbers that they may hold.

use std::collections::HashSet;

use pavane_core::text::brief;
use pavane_core::units::Dimension;
use pavane_core::{Bodies, Body, Vector, vector};
use pavane_formats::InputError;

use super::measures::Measures;
use super::orbits;
use crate::scenario::{Entry, Section, keys};

/// The fourth power of a distance must be finite, and the square of a speed.
pub(super) const LARGEST_COORDINATE: f64 = 1e75;

/// The bodies of the `[[body]]` sections, not yet set on their orbits.
pub(super) fn listed(sections: &[Section], measures: &Measures) -> Result<Bodies, InputError> {
    let (mut bodies, mut names) = (Bodies::default(), HashSet::new());
    for section in sections {
        let name = section.read(keys::NAME, Entry::text)?.unwrap_or_default();
        if let Some(entry) = section.get(keys::NAME).filter(|_| !name.is_empty() && !names.insert(name)) {
            return Err(entry.refuse(format_args!("two bodies are called `{name}`")).remedy("rename one"));
        }
        let label = if name.is_empty() { format!("body {}", bodies.len()) } else { name.to_owned() };
        bodies.push(describe(section, measures, None).map_err(|error| error.about(&label))?);
    }
    Ok(bodies)
}

/// The body that `section` describes, but for its orbit. What the section leaves out is as it was `before`.
pub(crate) fn describe(section: &Section, measures: &Measures, before: Option<Body>) -> Result<Body, InputError> {
    let size = |key, dimension| section.read(key, |entry| measures.size(entry, dimension));
    let vector = |key, dimension| section.read(key, |entry| measures.vector(entry, dimension));
    let no_mass = || section.origin.refuse("there is no `mass`").remedy("give one; a test particle has mass = 0");
    let mass = size(keys::MASS, Dimension::MASS)?.or(before.as_ref().map(|body| body.mass)).ok_or_else(no_mass)?;
    let before = before.unwrap_or_default();
    let body = Body {
        name: section.read(keys::NAME, Entry::text)?.map_or(before.name, str::to_owned),
        mass,
        radius: size(keys::RADIUS, Dimension::LENGTH)?.unwrap_or(before.radius),
        position: vector(keys::POSITION, Dimension::LENGTH)?.unwrap_or(before.position),
        velocity: vector(keys::VELOCITY, Dimension::SPEED)?.unwrap_or(before.velocity),
        pinned: section.read(keys::PINNED, Entry::switch)?.unwrap_or(before.pinned),
    };
    let (orbit, state) = (orbits::orbit_entry(section), section.get(keys::POSITION).or(section.get(keys::VELOCITY)));
    if let (Some(_), Some(entry)) = (orbit, state) {
        let cause = format_args!("`orbit` and `{}` are both given", entry.key.name());
        return Err(entry.refuse(cause).remedy("an orbit sets the position and the velocity: keep one or the other"));
    }
    if body.pinned && (orbit.is_some() || body.velocity != [0.0; 3]) {
        let origin = orbit.or(section.get(keys::VELOCITY)).map_or(&section.origin, |entry| &entry.origin);
        return Err(origin
            .refuse("a pinned body cannot move")
            .remedy("give it a position and no velocity, or unpin it"));
    }
    Ok(body)
}

/// `bodies` that were in the scenario's own units, in those of the run.
pub(super) fn converted(mut bodies: Bodies, measures: &Measures) -> Bodies {
    let convert = |column: &mut [f64], dimension| {
        let ratio = measures.conversion(dimension);
        column.iter_mut().for_each(|value| *value = ratio.apply(*value));
    };
    let (positions, velocities) = bodies.motion_mut();
    convert(positions.as_flattened_mut(), Dimension::LENGTH);
    convert(velocities.as_flattened_mut(), Dimension::SPEED);
    let (masses, radii) = bodies.sizes_mut();
    convert(masses, Dimension::MASS);
    convert(radii, Dimension::LENGTH);
    bodies
}

/// Brings the centre of mass to rest at the origin, and returns where it was.
pub(crate) fn centre(bodies: &mut Bodies) -> Result<Vector, InputError> {
    if let Some(index) = bodies.pinned().iter().position(|&pinned| pinned) {
        let pin = bodies.label(index);
        return Err(InputError::new(format_args!("the centre of mass cannot stay at rest while {pin} is pinned")));
    }
    let centre = bodies.barycentre(0..bodies.len());
    let (positions, velocities) = bodies.motion_mut();
    for (position, velocity) in positions.iter_mut().zip(velocities) {
        (*position, *velocity) = (vector::sub(*position, centre.position), vector::sub(*velocity, centre.velocity));
    }
    Ok(centre.position)
}

/// Makes room for `count` bodies that are to be drawn.
pub(crate) fn grow(bodies: &mut Bodies, count: usize) -> Result<(), InputError> {
    bodies.grow(count).map_err(|_| InputError::new("the bodies would take more memory than this process may have"))
}

fn is_usable_mass(mass: f64, gravitational_constant: f64) -> bool {
    (mass == 0.0) | (f64::MIN_POSITIVE..=f64::MAX).contains(&(gravitational_constant * mass))
}

fn is_usable_coordinate(coordinate: f64) -> bool {
    coordinate.abs() <= LARGEST_COORDINATE
}

/// Refuses a body whose `mass` or `motion` would overflow or vanish in a sum.
pub(crate) fn check_numbers(
    mass: f64,
    motion: [Vector; 2],
    gravitational_constant: f64,
    label: impl FnOnce() -> String,
) -> Result<(), InputError> {
    if is_usable_mass(mass, gravitational_constant) && motion.into_iter().flatten().all(is_usable_coordinate) {
        return Ok(());
    }
    let cause = format_args!("the numbers of {} are too large or too small to compute with", label());
    Err(InputError::new(cause).remedy(other_units()))
}

fn other_units() -> String {
    format!("choose units in which positions and velocities stay below {LARGEST_COORDINATE:e}")
}

/// Numbers for many bodies, in the units of the run, with one row for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Columns<'a> {
    /// Zero for a test particle.
    pub masses: Option<&'a [f64]>,
    /// Zero for a point.
    pub radii: Option<&'a [f64]>,
    /// Where they are.
    pub positions: Option<&'a [Vector]>,
    /// How they move.
    pub velocities: Option<&'a [Vector]>,
}

impl<'a> Columns<'a> {
    /// Point masses.
    pub fn new(masses: &'a [f64], positions: &'a [Vector], velocities: &'a [Vector]) -> Self {
        Self { masses: Some(masses), radii: None, positions: Some(positions), velocities: Some(velocities) }
    }

    /// Refuses a column that has not `count` rows, or that holds a number that no body can have.
    pub(crate) fn check(&self, count: usize, gravitational_constant: f64) -> Result<(), InputError> {
        let coordinates = |name, column: Option<&[Vector]>| {
            check_column(name, column.map(<[Vector]>::as_flattened), [count, 3], is_usable_coordinate)
        };
        check_column("masses", self.masses, [count, 1], |mass| is_usable_mass(mass, gravitational_constant))?;
        check_column("radii", self.radii, [count, 1], |radius| (0.0..=f64::MAX).contains(&radius))?;
        coordinates("positions", self.positions)?;
        coordinates("velocities", self.velocities)
    }
}

fn check_column(
    name: &str,
    column: Option<&[f64]>,
    [count, width]: [usize; 2],
    is_usable: impl Fn(f64) -> bool,
) -> Result<(), InputError> {
    let Some(column) = column else { return Ok(()) };
    if column.len() != count * width {
        let cause = format_args!("`{name}` has {} rows, but there are {count} bodies", column.len() / width);
        return Err(InputError::new(cause).remedy("give one row for each body"));
    }
    // A search that cannot stop early is compiled to vector instructions.
    let is_sound = column.iter().fold(true, |all, &value| all & is_usable(value));
    let Some(place) = (!is_sound).then(|| column.iter().position(|&value| !is_usable(value))).flatten() else {
        return Ok(());
    };
    let (value, row) = (column[place], place / width);
    let remedy = match value {
        _ if !value.is_finite() => "every number must be finite".to_owned(),
        ..0.0 if width == 1 => "it must be zero or more".to_owned(),
        _ => format!("it is too large or too small to compute with: {}", other_units()),
    };
    Err(InputError::new(format_args!("`{name}` holds {} in row {row}, counted from 0", brief(value))).remedy(remedy))
}
