//! The starting bodies of a scenario, in the units of the run.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use pavane_core::orbit::Elements;
use pavane_core::units::{Dimension, Units};
use pavane_core::{Bodies, Body, analysis, vector};
use pavane_formats::table::{self, ReadOptions, Table};
use pavane_formats::{InputError, Place};

use super::measures::Measures;
use super::orbits;
use crate::RunFolder;
use crate::scenario::{self, Entry, Scenario, Section, keys};

/// The fourth power of a distance must be finite, and the square of a speed.
pub(super) const LARGEST_COORDINATE: f64 = 1e75;

/// The bodies that came from one table.
#[derive(Clone, Debug)]
pub struct Group {
    /// As given, or the name of the file.
    pub name: String,
    /// Their indices at the start, which are also their ids.
    pub members: Range<usize>,
    file: PathBuf,
    lines: Vec<usize>,
}

/// A body's present orbit about the one that holds it most firmly.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    /// The index of that body.
    pub host: usize,
    /// The osculating elements.
    pub elements: Elements,
    /// If the orbit is closed.
    pub period: Option<f64>,
}

/// The half of a [`Plan`](crate::Plan) that says what there is: units and bodies, without how to move them.
#[derive(Clone, Debug)]
pub struct Setup {
    pub(super) measures: Measures,
    gravitational_constant: f64,
    bodies: Bodies,
    groups: Vec<Group>,
    /// Every file that was read.
    pub(crate) inputs: Vec<PathBuf>,
    pub(super) notes: Vec<String>,
}

impl Setup {
    /// Reads the units and the bodies of `scenario`.
    pub fn new(scenario: &Scenario) -> Result<Self, InputError> {
        let mut measures = Measures::new(scenario)?;
        let mut tables = Vec::new();
        for section in &scenario.groups {
            let (file, table) = read_table(section, &measures)?;
            if let Some(units) = &table.units {
                // A table lends its units to the run only if no bare number could be taken for one of them unawares.
                if !scenario.bodies.is_empty() || !tables.is_empty() {
                    return Err(InputError::new(format_args!(
                        "this table is in {units}, but the other bodies have no units"
                    ))
                    .at(Place::file(&file))
                    .remedy("say what theirs are in place of G, as in --units au,yr,Msun"));
                }
                measures.units = Some(units.clone());
            }
            tables.push((section, file, table));
        }

        let mut bodies = listed_bodies(&scenario.bodies, &measures)?;
        let (mut groups, mut notes) = (Vec::new(), scenario.notes.clone());
        for (section, file, table) in tables {
            let name =
                section.read(keys::GROUP_NAME, Entry::text)?.map_or_else(|| scenario::stem(&file), str::to_owned);
            let members = bodies.len()..bodies.len() + table.bodies.len();
            if bodies.is_empty() {
                bodies = table.bodies
            } else {
                bodies.extend(table.bodies.iter())
            }
            notes.extend(table.notes);
            groups.push(Group { name, members, file, lines: table.lines });
        }
        if bodies.is_empty() {
            let error = scenario.settings.origin.refuse("there are no bodies");
            return Err(error.remedy("add a [[body]] with a mass, or a table with --add; `pavane examples` shows how"));
        }
        let gravitational_constant = measures.gravitational_constant(scenario)?;
        if scenario.settings.get(keys::G).is_none() {
            let stored =
                groups.iter().filter_map(|group| RunFolder::open(group.file.parent()?.join(".")).ok()?.summary().ok());
            notes.extend(stored.filter_map(|run| {
                let [length, time, mass] = run.units.as_ref()?;
                unrecorded_constant(&Units::parse(length, time, mass).ok()?, run.gravitational_constant)
            }));
        }
        orbits::place(&mut bodies, &scenario.bodies, &measures, gravitational_constant)?;
        if let Some(entry) = scenario.settings.get(keys::BARYCENTRIC)
            && entry.switch()?
        {
            centre(&mut bodies, entry)?;
        }

        let inputs = scenario.path.iter().chain(groups.iter().map(|group| &group.file)).cloned().collect();
        let setup = Self { measures, gravitational_constant, bodies, groups, inputs, notes };
        setup.check_range(scenario)?;
        Ok(setup)
    }

    /// The units of the run, if it has any.
    pub fn units(&self) -> Option<&Units> {
        self.measures.units.as_ref()
    }

    /// G.
    pub fn gravitational_constant(&self) -> f64 {
        self.gravitational_constant
    }

    /// The bodies at the start: those listed in the scenario, then each group's.
    pub fn bodies(&self) -> &Bodies {
        &self.bodies
    }

    /// The groups.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// What the user should know of how the input was read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What the user should know if these bodies are written as a table.
    pub fn table_note(&self) -> Option<String> {
        unrecorded_constant(self.units()?, self.gravitational_constant)
    }

    /// The orbit of the body at `index`, unless it is the heaviest or falls straight.
    pub fn orbit(&self, index: usize) -> Option<Orbit> {
        let host = analysis::host(&self.bodies, index)?;
        let strength = orbits::strength(&self.bodies, index, &[host], self.gravitational_constant);
        let relative = |column: &[[f64; 3]]| vector::sub(column[index], column[host]);
        let elements =
            Elements::from_state(relative(self.bodies.positions()), relative(self.bodies.velocities()), strength)?;
        Some(Orbit { host, elements, period: elements.period(strength) })
    }

    /// Where the body at `index` was typed.
    pub(super) fn place(&self, scenario: &Scenario, index: usize) -> Place {
        match self.groups.iter().find(|group| group.members.contains(&index)) {
            Some(group) => Place::line(group.file.display(), group.lines[index - group.members.start]),
            None => scenario.bodies[index].origin.place(),
        }
    }

    fn check_range(&self, scenario: &Scenario) -> Result<(), InputError> {
        let bodies = &self.bodies;
        let in_range = |index: usize| {
            let (mass, mut motion) =
                (bodies.masses()[index], bodies.positions()[index].iter().chain(&bodies.velocities()[index]));
            (mass == 0.0 || (self.gravitational_constant * mass).is_normal())
                && motion.all(|x| x.abs() <= LARGEST_COORDINATE)
        };
        (0..bodies.len()).find(|&index| !in_range(index)).map_or(Ok(()), |index| {
            Err(InputError::new(format_args!(
                "the numbers of {} are too large or too small to compute with",
                bodies.label(index)
            ))
            .at(self.place(scenario, index))
            .remedy(format_args!("choose units in which positions and velocities stay below {LARGEST_COORDINATE:e}")))
        })
    }
}

/// A table's headings give its units, and so G, which is wrong if its bodies had another.
fn unrecorded_constant(units: &Units, constant: f64) -> Option<String> {
    (constant != units.gravitational_constant())
        .then(|| format!("these bodies had G = {constant:e} in {units}, which a table cannot hold: give --G to use it"))
}

fn read_table(section: &Section, measures: &Measures) -> Result<(PathBuf, Table), InputError> {
    let no_file = || section.origin.refuse("this group has no bodies").remedy("name a table: file = \"bodies.csv\"");
    let entry = section.get(keys::FILE).ok_or_else(no_file)?;
    let names = |entry: &Entry| entry.items().iter().map(|item| item.text().map(str::to_owned)).collect();
    let columns: Option<Vec<String>> = section.read(keys::COLUMNS, names)?;
    let options = ReadOptions {
        columns: columns.as_deref(),
        units: measures.units.as_ref(),
        bare_units: measures.bare(&entry.origin),
        mass: section.read(keys::GROUP_MASS, |entry| measures.size(entry, Dimension::MASS))?,
    };
    let file = entry.path()?;
    let table = table::read(&file, &options).map_err(|error| error.at(entry.origin.place()))?;
    Ok((file, table))
}

fn listed_bodies(sections: &[Section], measures: &Measures) -> Result<Bodies, InputError> {
    let (mut bodies, mut names) = (Bodies::default(), HashSet::new());
    for section in sections {
        let name = section.read(keys::NAME, Entry::text)?.unwrap_or_default();
        if let Some(entry) = section.get(keys::NAME).filter(|_| !name.is_empty() && !names.insert(name)) {
            return Err(entry.refuse(format_args!("two bodies are called `{name}`")).remedy("rename one"));
        }
        let label = if name.is_empty() { format!("body {}", bodies.len()) } else { name.to_owned() };
        let body = listed_body(section, measures).map_err(|error| error.about(&label))?;
        bodies.push(Body { name: name.to_owned(), ..body });
    }
    Ok(bodies)
}

fn listed_body(section: &Section, measures: &Measures) -> Result<Body, InputError> {
    let size = |key, dimension| section.read(key, |entry| measures.size(entry, dimension));
    let vector = |key, dimension| section.read(key, |entry| measures.vector(entry, dimension));
    let no_mass = || section.origin.refuse("there is no `mass`").remedy("give one; a test particle has mass = 0");
    let body = Body {
        name: String::new(),
        mass: size(keys::MASS, Dimension::MASS)?.ok_or_else(no_mass)?,
        radius: size(keys::RADIUS, Dimension::LENGTH)?.unwrap_or_default(),
        position: vector(keys::POSITION, Dimension::LENGTH)?.unwrap_or_default(),
        velocity: vector(keys::VELOCITY, Dimension::SPEED)?.unwrap_or_default(),
        pinned: section.read(keys::PINNED, Entry::switch)?.unwrap_or_default(),
    };
    let (orbit, state) = (orbits::orbit_entry(section), section.get(keys::POSITION).or(section.get(keys::VELOCITY)));
    if let (Some(_), Some(entry)) = (orbit, state) {
        let cause = format_args!("`orbit` and `{}` are both given", entry.key.name());
        return Err(entry.refuse(cause).remedy("an orbit sets the position and the velocity: keep one or the other"));
    }
    match orbit.or(section.get(keys::VELOCITY).filter(|_| body.velocity != [0.0; 3])) {
        Some(entry) if body.pinned => {
            Err(entry.refuse("a pinned body cannot move").remedy("give it only a position, or unpin it"))
        }
        _ => Ok(body),
    }
}

/// Brings the centre of mass to rest at the origin.
fn centre(bodies: &mut Bodies, entry: &Entry) -> Result<(), InputError> {
    if let Some(index) = bodies.pinned().iter().position(|&pinned| pinned) {
        let cause = format_args!("the centre of mass cannot stay at rest while {} is pinned", bodies.label(index));
        return Err(entry.refuse(cause).remedy(keys::BARYCENTRIC.removal()));
    }
    let centre = bodies.barycentre(0..bodies.len());
    let (positions, velocities) = bodies.motion_mut();
    for (position, velocity) in positions.iter_mut().zip(velocities) {
        (*position, *velocity) = (vector::sub(*position, centre.position), vector::sub(*velocity, centre.velocity));
    }
    Ok(())
}
