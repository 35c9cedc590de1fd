//! Placing bodies by their orbital elements.

use std::collections::HashMap;
use std::f64::consts::TAU;

use pavane_core::orbit::{self, Elements};
use pavane_core::text::{self, brief};
use pavane_core::units::Dimension;
use pavane_core::{Bodies, vector};
use pavane_formats::InputError;

use super::measures::Measures;
use crate::scenario::{Entry, Section, keys};

/// An entry of the section's `orbit`, if it has one.
pub(super) fn orbit_entry(section: &Section) -> Option<&Entry> {
    section.entries.iter().find(|entry| entry.key.table() == keys::AROUND.table())
}

/// Gives a state to each body whose section has an `orbit`, after the bodies that it orbits.
pub(super) fn place(
    bodies: &mut Bodies,
    sections: &[Section],
    measures: &Measures,
    gravitational_constant: f64,
) -> Result<(), InputError> {
    let mut waiting = centres(bodies, sections)?;
    let mut placed = vec![true; bodies.len()];
    waiting.iter().for_each(|(index, _)| placed[*index] = false);

    while let Some(&(first, _)) = waiting.first() {
        let (before, mut later) = (waiting.len(), Vec::new());
        for (index, members) in waiting {
            if !members.iter().all(|&member| placed[member]) {
                later.push((index, members));
                continue;
            }
            let section = &sections[index];
            let centre = bodies.barycentre(members.iter().copied());
            let strength = strength(bodies, index, &members, gravitational_constant);
            let (position, velocity) = relative_state(section, measures, strength)?;
            let (positions, velocities) = bodies.motion_mut();
            positions[index] = vector::add(centre.position, position);
            velocities[index] = vector::add(centre.velocity, velocity);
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

/// G (M + m) for the body at `index` about `members`; G M if they are pinned, since they then do not recoil.
pub(super) fn strength(bodies: &Bodies, index: usize, members: &[usize], gravitational_constant: f64) -> f64 {
    let recoils = members.iter().any(|&member| !bodies.pinned()[member]);
    let central: f64 = members.iter().map(|&member| bodies.masses()[member]).sum();
    gravitational_constant * (central + if recoils { bodies.masses()[index] } else { 0.0 })
}

fn refuse(section: &Section, cause: impl std::fmt::Display) -> InputError {
    section.get(keys::AROUND).or(orbit_entry(section)).map_or(&section.origin, |entry| &entry.origin).refuse(cause)
}

/// For each body with an orbit, its index and those of the bodies that it orbits.
fn centres(bodies: &Bodies, sections: &[Section]) -> Result<Vec<(usize, Vec<usize>)>, InputError> {
    let orbiting: Vec<usize> = (0..sections.len()).filter(|&index| orbit_entry(&sections[index]).is_some()).collect();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for index in (0..bodies.len()).filter(|&index| !orbiting.is_empty() && !bodies.name(index).is_empty()) {
        by_name.entry(bodies.name(index)).or_default().push(index);
    }
    let find = |item: &Entry| match by_name.get(item.text()?).map(Vec::as_slice) {
        Some(&[member]) => Ok(member),
        Some(_) => Err(item.refuse(format_args!("several bodies are called `{}`", item.text()?)).remedy("rename one")),
        None => Err(no_such_name(item, (0..bodies.len()).map(|index| bodies.name(index)))),
    };
    let centre = |index: usize| {
        let around = sections[index].get(keys::AROUND).ok_or_else(|| {
            refuse(
                &sections[index],
                format_args!("the orbit of {} does not say what it is around", bodies.label(index)),
            )
            .remedy("add around = \"NAME\"")
        })?;
        // A name may hold a comma.
        let items = if find(around).is_ok() { vec![around.clone()] } else { around.items() };
        let mut members = items.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        members.sort_unstable();
        members.dedup();
        if members.is_empty() || members.contains(&index) {
            return Err(around.mismatch("the name of another body"));
        }
        Ok((index, members))
    };
    orbiting.iter().copied().map(centre).collect()
}

/// The refusal of an `item` that is none of `names`.
pub(super) fn no_such_name<'a>(item: &Entry, names: impl Iterator<Item = &'a str> + Clone) -> InputError {
    let (typed, names) = (item.text().unwrap_or_default(), names.filter(|name| !name.is_empty()));
    let remedy = match (text::nearest(typed, names.clone()), names.clone().count()) {
        (Some(near), _) => format!("did you mean `{near}`?"),
        (None, 0) => "no body has a name yet".to_owned(),
        (None, 1..=8) => format!("the names are {}", text::list(names, "and")),
        (None, _) => format!("the names include {}", text::list(names.take(5), "and")),
    };
    item.refuse(format_args!("nothing is called `{typed}`")).remedy(remedy)
}

fn relative_state(section: &Section, measures: &Measures, strength: f64) -> Result<([f64; 3], [f64; 3]), InputError> {
    if strength == 0.0 {
        return Err(refuse(section, "there is no mass to hold this orbit").remedy("give its centre a mass"));
    }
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
    let elements = Elements {
        periapsis_distance: periapsis_distance(section, measures, eccentricity, strength)?,
        eccentricity,
        inclination: angle(keys::INCLINATION)?,
        node: angle(keys::NODE)?,
        periapsis: angle(keys::PERIAPSIS)?,
        true_anomaly,
    };
    elements.to_state(strength).ok_or_else(|| {
        let reach = brief((-1.0 / eccentricity).acos().to_degrees());
        let origin = anomaly.map_or(&section.origin, |entry| &entry.origin);
        origin
            .refuse(format_args!("an orbit with e = {eccentricity} never reaches this anomaly"))
            .remedy(format_args!("its true anomaly stays between -{reach} and {reach} degrees"))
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
