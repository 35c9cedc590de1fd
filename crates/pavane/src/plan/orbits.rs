//! Placing bodies by their orbital elements, and finding the elements of placed ones.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::f64::consts::TAU;

use pavane_core::orbit::{self, Elements};
use pavane_core::text::{self, brief};
use pavane_core::units::Dimension;
use pavane_core::{Bodies, Body, vector};
use pavane_formats::{Fault, InputError};

use super::backgrounds::Surroundings;
use super::measures::Measures;
use crate::scenario::{Entry, Section, keys};

/// A body's osculating orbit.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    /// The index of the body that it is around, or of the heaviest if it is around several.
    pub host: usize,
    /// The elements.
    pub elements: Elements,
    /// If the orbit is closed.
    pub period: Option<f64>,
}

impl Orbit {
    /// The orbit of the body at `index` about the centre of mass of `members`, unless it falls straight or nothing
    /// pulls.
    pub(crate) fn of(bodies: &Bodies, index: usize, members: &[usize], gravitational_constant: f64) -> Option<Self> {
        Centre::of(bodies, members)?.orbit(bodies, index, gravitational_constant)
    }
}

/// What an orbit is around: some bodies, taken as one.
#[derive(Default)]
pub(crate) struct Centre {
    /// It is pinned if they all are.
    pub(super) point: Body,
    heaviest: usize,
}

impl Centre {
    pub fn of(bodies: &Bodies, members: &[usize]) -> Option<Self> {
        let (masses, pinned) = (bodies.masses(), members.iter().all(|&member| bodies.pinned()[member]));
        let heaviest = members.iter().copied().rev().max_by(|&a, &b| masses[a].total_cmp(&masses[b]))?;
        Some(Self { point: Body { pinned, ..bodies.barycentre(members.iter().copied()) }, heaviest })
    }

    /// A `point` that is no body.
    pub(super) fn at(point: Body) -> Self {
        Self { point, ..Self::default() }
    }

    /// G (M + m) for a body of this `mass`; G M if the centre is pinned, since it then does not recoil.
    pub(super) fn strength(&self, mass: f64, gravitational_constant: f64) -> f64 {
        gravitational_constant * (self.point.mass + if self.point.pinned { 0.0 } else { mass })
    }

    /// The orbit about it of the body at `index`.
    pub fn orbit(&self, bodies: &Bodies, index: usize, gravitational_constant: f64) -> Option<Orbit> {
        let strength = self.strength(bodies.masses()[index], gravitational_constant);
        let (position, velocity) = self.offset(bodies, index);
        let elements = Elements::from_state(position, velocity, strength)?;
        Some(Orbit { host: self.heaviest, elements, period: elements.period(strength) })
    }

    /// The position and the velocity, relative to it, of the body at `index`.
    pub fn offset(&self, bodies: &Bodies, index: usize) -> ([f64; 3], [f64; 3]) {
        let position = vector::sub(bodies.positions()[index], self.point.position);
        (position, vector::sub(bodies.velocities()[index], self.point.velocity))
    }

    /// The energy of that body's orbit for each unit of mass.
    pub fn energy(&self, bodies: &Bodies, index: usize, gravitational_constant: f64) -> f64 {
        let (position, velocity) = self.offset(bodies, index);
        let strength = self.strength(bodies.masses()[index], gravitational_constant);
        0.5 * vector::square(velocity) - strength / vector::norm(position)
    }
}

/// An entry of the section's `orbit`, if it has one.
pub(crate) fn orbit_entry(section: &Section) -> Option<&Entry> {
    section.entries.iter().find(|entry| entry.key.table() == keys::AROUND.table())
}

/// Gives a state to each body whose section has an `orbit`, after the bodies that it orbits.
pub(super) fn place(
    bodies: &mut Bodies,
    sections: &[Section],
    surroundings: &Surroundings,
    measures: &Measures,
    gravitational_constant: f64,
) -> Result<(), InputError> {
    let mut orbiting = Vec::new();
    for (index, section) in sections.iter().enumerate().filter(|(_, section)| orbit_entry(section).is_some()) {
        match section.get(keys::AROUND).and_then(|around| surroundings.centre_of(around.text().ok()?)) {
            Some(centre) => {
                let body = surroundings.launch(bodies.get(index), section, centre, measures, gravitational_constant)?;
                bodies.replace(index, body);
            }
            None => orbiting.push(index),
        }
    }
    let mut waiting = centres(bodies, sections, &orbiting)?;
    let mut placed = vec![true; bodies.len()];
    waiting.iter().for_each(|(index, _)| placed[*index] = false);

    while let Some(&(first, _)) = waiting.first() {
        let (before, mut later) = (waiting.len(), Vec::new());
        for (index, members) in waiting {
            if !members.iter().all(|&member| placed[member]) {
                later.push((index, members));
                continue;
            }
            let body = launch(bodies.get(index), &sections[index], bodies, &members, measures, gravitational_constant)?;
            bodies.replace(index, body);
            placed[index] = true;
        }
        if later.len() == before {
            let cause =
                format_args!("the orbit of {} leads back to a body that is not yet placed", bodies.label(first));
            return Err(
                refuse(&sections[first], cause).remedy("bodies cannot orbit in a ring: give one of them a position")
            );
        }
        waiting = later;
    }
    Ok(())
}

/// Sets `body` on the orbit in its `section`, about these `members` of `bodies`.
pub(crate) fn launch(
    body: Body,
    section: &Section,
    bodies: &Bodies,
    members: &[usize],
    measures: &Measures,
    gravitational_constant: f64,
) -> Result<Body, InputError> {
    let centre = Centre::of(bodies, members).ok_or_else(|| refuse(section, "this orbit has no centre"))?;
    let (position, velocity) = relative_state(section, measures, centre.strength(body.mass, gravitational_constant))?;
    let (position, velocity) =
        (vector::add(centre.point.position, position), vector::add(centre.point.velocity, velocity));
    Ok(Body { position, velocity, ..body })
}

pub(super) fn refuse(section: &Section, cause: impl std::fmt::Display) -> InputError {
    section.get(keys::AROUND).or(orbit_entry(section)).map_or(&section.origin, |entry| &entry.origin).refuse(cause)
}

/// The index of each body, by its name.
pub(super) struct Directory<'a> {
    bodies: &'a Bodies,
    by_name: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Directory<'a> {
    pub fn of(bodies: &'a Bodies) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (id, name) in bodies.names() {
            by_name.entry(name).or_default().extend(bodies.index_of(id));
        }
        Self { bodies, by_name }
    }

    /// The bodies that `entry` names, each once, in its order.
    pub fn find(&self, entry: &Entry) -> Result<Vec<usize>, InputError> {
        // A name may hold a comma.
        let items = if self.one(entry).is_ok() { vec![entry.clone()] } else { entry.items() };
        let (mut members, mut seen) =
            (items.iter().map(|item| self.one(item)).collect::<Result<Vec<_>, _>>()?, HashSet::new());
        members.retain(|&member| seen.insert(member));
        Ok(members)
    }

    fn one(&self, item: &Entry) -> Result<usize, InputError> {
        let name = item.text()?;
        match self.by_name.get(name).map(Vec::as_slice) {
            Some(&[member]) => Ok(member),
            Some(_) => Err(item.refuse(format_args!("several bodies are called `{name}`")).remedy("rename one")),
            None => Err(no_such_name(name, self.bodies.names().map(|(_, name)| name)).at(item.origin.place())),
        }
    }
}

/// For each body that is `orbiting`, its index and those of the bodies that it orbits.
fn centres(bodies: &Bodies, sections: &[Section], orbiting: &[usize]) -> Result<Vec<(usize, Vec<usize>)>, InputError> {
    let directory = LazyCell::new(|| Directory::of(bodies));
    let centre = |index: usize| {
        let around = sections[index].get(keys::AROUND).ok_or_else(|| {
            refuse(
                &sections[index],
                format_args!("the orbit of {} does not say what it is around", bodies.label(index)),
            )
            .remedy("add around = \"NAME\"")
        })?;
        let mut members = directory.find(around)?;
        members.sort_unstable();
        if members.is_empty() || members.contains(&index) {
            return Err(around.mismatch("the name of another body"));
        }
        Ok((index, members))
    };
    orbiting.iter().copied().map(centre).collect()
}

/// The refusal of a name that was `typed`, and is none of `names`.
pub(crate) fn no_such_name<'a>(typed: &str, names: impl Iterator<Item = &'a str> + Clone) -> InputError {
    let names = names.filter(|name| !name.is_empty());
    let remedy = match (text::nearest(typed, names.clone()), names.clone().count()) {
        (Some(near), _) => format!("did you mean `{near}`?"),
        (None, 0) => "no body has a name yet".to_owned(),
        (None, 1..=8) => format!("the names are {}", text::list(names, "and")),
        (None, _) => format!("the names include {}", text::list(names.take(5), "and")),
    };
    InputError::new(format_args!("nothing is called `{typed}`")).because(Fault::UnknownBody).remedy(remedy)
}

pub(super) fn relative_state(
    section: &Section,
    measures: &Measures,
    strength: f64,
) -> Result<([f64; 3], [f64; 3]), InputError> {
    if strength == 0.0 {
        return Err(refuse(section, "there is no mass to hold this orbit").remedy("give its centre a mass"));
    }
    let elements = elements(section, measures, strength)?;
    let (eccentricity, anomaly) = (elements.eccentricity, section.one_of(&[keys::TRUE_ANOMALY, keys::MEAN_ANOMALY])?);
    elements.to_state(strength).ok_or_else(|| {
        let reach = brief((-1.0 / eccentricity).acos().to_degrees());
        let origin = anomaly.map_or(&section.origin, |entry| &entry.origin);
        origin
            .refuse(format_args!("an orbit with e = {eccentricity} never reaches this anomaly"))
            .remedy(format_args!("its true anomaly stays between -{reach} and {reach} degrees"))
    })
}

pub(super) fn elements(section: &Section, measures: &Measures, strength: f64) -> Result<Elements, InputError> {
    let angle =
        |key| section.read(key, |entry| measures.number(entry, Dimension::ANGLE)).map(Option::unwrap_or_default);
    let eccentricity =
        section.read(keys::ECCENTRICITY, |entry| measures.size(entry, Dimension::NUMBER))?.unwrap_or(0.0);
    let anomaly = section.one_of(&[keys::TRUE_ANOMALY, keys::MEAN_ANOMALY])?;
    let true_anomaly = match anomaly {
        Some(entry) if entry.key == keys::MEAN_ANOMALY => orbit::true_anomaly(angle(keys::MEAN_ANOMALY)?, eccentricity)
            .ok_or_else(|| entry.refuse("a parabola has no mean anomaly").remedy("give true_anomaly"))?,
        _ => angle(keys::TRUE_ANOMALY)?,
    };
    Ok(Elements {
        periapsis_distance: periapsis_distance(section, measures, eccentricity, strength)?,
        eccentricity,
        inclination: angle(keys::INCLINATION)?,
        node: angle(keys::NODE)?,
        periapsis: angle(keys::PERIAPSIS)?,
        true_anomaly,
    })
}

fn periapsis_distance(
    section: &Section,
    measures: &Measures,
    eccentricity: f64,
    strength: f64,
) -> Result<f64, InputError> {
    let entry = section.one_of(&[keys::AXIS, keys::PERIAPSIS_DISTANCE, keys::PERIOD])?;
    let entry = entry.ok_or_else(|| refuse(section, "this orbit has no size").remedy("give one of a, q or period"))?;
    let axis = if entry.key == keys::PERIAPSIS_DISTANCE {
        return measures.positive(entry, Dimension::LENGTH);
    } else if entry.key == keys::PERIOD {
        (strength * (measures.positive(entry, Dimension::TIME)? / TAU).powi(2)).cbrt()
    } else {
        measures.number(entry, Dimension::LENGTH)?
    };
    Some(axis * (1.0 - eccentricity)).filter(|&distance| distance > 0.0).ok_or_else(|| {
        entry
            .refuse(format_args!("no orbit has this `{}` with e = {eccentricity}", entry.key.name()))
            .remedy("a is positive below e = 1 and negative above it; q, the least distance, suits every e")
    })
}
