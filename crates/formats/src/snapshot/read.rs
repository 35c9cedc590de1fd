//! Reading the bodies of a snapshot, a slab at a time.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use pavane_core::text::brief;
use pavane_core::units::{Dimension, Ratio, Units};
use pavane_core::{Bodies, Body, BodyId, Vector};

use super::access::{Column, Outcome, Source, damaged, guarded};
use super::{Header, Part, type_name};
use crate::InputError;

/// What the user has said about a snapshot.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// The index of the one [part](Header::parts) to read, if not all.
    pub part: Option<usize>,
    /// The run's units, into which everything is converted.
    pub units: Option<&'a Units>,
    /// What a file that states no units is in, if not `units`.
    pub bare_units: Option<&'a Units>,
    /// The mass of each body in the run's units, for a file with no masses.
    pub mass: Option<f64>,
    /// Whether the ids are the file's, which must then rise, and not counted from 0.
    pub keep_ids: bool,
}

/// An open snapshot.
pub struct Snapshot {
    path: PathBuf,
    source: Source,
    header: Header,
}

impl Snapshot {
    /// Reads the header, and refuses a snapshot that could only be misread.
    pub fn open(path: &Path) -> Result<Self, InputError> {
        guarded(path, || {
            let source = Source::open(path)?;
            Ok(Self { header: Header::read(&source, &path.display().to_string())?, source, path: path.to_owned() })
        })
    }

    /// What it says about itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// How many bodies are in the `part` with this index, or in all.
    pub fn count(&self, part: Option<usize>) -> usize {
        self.parts(part).map(|part| part.rows.len()).sum()
    }

    fn parts(&self, only: Option<usize>) -> impl Iterator<Item = &Part> {
        let is_wanted = move |index| only.is_none_or(|only| only == index);
        self.header.parts.iter().enumerate().filter(move |&(index, _)| is_wanted(index)).map(|(_, part)| part)
    }

    /// Its bodies, part after part.
    pub fn bodies(&self, options: &ReadOptions) -> Result<Bodies, InputError> {
        guarded(&self.path, || {
            let (mut bodies, labels) = (Bodies::default(), Labels::read(&self.source)?);
            let both = self.header.units.as_ref().or(options.bare_units).zip(options.units);
            let ratio = |dimension| both.map_or(Ratio::ONE, |(own, units)| own.ratio_to(units, dimension));
            let [length, speed, mass] = [Dimension::LENGTH, Dimension::SPEED, Dimension::MASS].map(ratio);
            for part in self.parts(options.part) {
                let columns = Columns::of(&self.source, part)?;
                let masses = self.masses(part, &columns, options.mass, mass)?;
                for rows in columns.slabs(part) {
                    let masses = match masses {
                        Masses::Listed(column) => sizes(column, rows.clone(), mass)?,
                        Masses::Equal(mass) => vec![mass; rows.len()],
                    };
                    let radii = columns.radii.as_ref().map(|radii| sizes(radii, rows.clone(), length)).transpose()?;
                    let positions = vectors(&columns.positions, rows.clone(), length)?;
                    let velocities = vectors(&columns.velocities, rows.clone(), speed)?;
                    let (positions, velocities) = (positions.as_chunks().0, velocities.as_chunks().0);
                    if !options.keep_ids && labels.is_empty() {
                        bodies.append(&masses, radii.as_deref(), positions, velocities);
                        continue;
                    }
                    for (row, id) in columns.ids(rows)?.into_iter().enumerate() {
                        let (mass, radius) = (masses[row], radii.as_ref().map_or(0.0, |radii| radii[row]));
                        let (position, velocity) = (positions[row], velocities[row]);
                        let body = labels.put_on(id, Body { mass, radius, position, velocity, ..Body::default() })?;
                        if !options.keep_ids {
                            bodies.push(body);
                        } else if id == u64::MAX || bodies.push_as(BodyId(id), body).is_none() {
                            let error = InputError::new("the ParticleIDs do not rise, so they cannot be kept");
                            return Err(error.remedy("sort the bodies by id, or let them be numbered afresh"));
                        }
                    }
                }
            }
            Ok(bodies)
        })
    }

    /// Calls `each` with the id, the position and the velocity of every body, as they are stored.
    pub fn motion(&self, mut each: impl FnMut(BodyId, Vector, Vector)) -> Result<(), InputError> {
        guarded(&self.path, || {
            for part in &self.header.parts {
                let columns = Columns::of(&self.source, part)?;
                for rows in columns.slabs(part) {
                    let (positions, velocities) =
                        (columns.positions.read(rows.clone())?, columns.velocities.read(rows.clone())?);
                    let states = positions.as_chunks().0.iter().zip(velocities.as_chunks().0);
                    for (id, (&position, &velocity)) in columns.ids(rows)?.into_iter().zip(states) {
                        each(BodyId(id), position, velocity);
                    }
                }
            }
            Ok(())
        })
    }

    fn masses<'a>(&self, part: &Part, columns: &'a Columns, given: Option<f64>, ratio: Ratio) -> Outcome<Masses<'a>> {
        let group = type_name(part.particle_type);
        let common = self.source.numbers("Header", "MassTable")?.get(part.particle_type).copied().unwrap_or(0.0);
        match (&columns.masses, given) {
            (Some(column), None) => Ok(Masses::Listed(column)),
            (None, None) if common > 0.0 && common.is_finite() => Ok(Masses::Equal(ratio.apply(common))),
            (None, Some(mass)) if common == 0.0 => Ok(Masses::Equal(mass)),
            (None, None) => Err(InputError::new(format_args!("{group} has no Masses, and no mass in the MassTable"))
                .remedy("give the mass of each body, as in --set group.mass=1e-5")),
            _ => Err(InputError::new(format_args!("the group is given a mass, but {group} has its own"))
                .remedy("leave `group.mass` out")),
        }
    }
}

#[derive(Clone, Copy)]
enum Masses<'a> {
    Listed(&'a Column),
    Equal(f64),
}

/// The datasets of one particle type, which have one length.
struct Columns {
    positions: Column,
    velocities: Column,
    masses: Option<Column>,
    radii: Option<Column>,
    ids: Option<Column>,
}

impl Columns {
    fn of(source: &Source, part: &Part) -> Outcome<Self> {
        let group = type_name(part.particle_type);
        let vectors = |names: &[&str]| {
            let missing =
                || InputError::new(format_args!("{group} has no {}", names[0])).remedy("add them to the file");
            source.column(&group, names, 3)?.ok_or_else(missing)
        };
        let columns = Self {
            positions: vectors(&["Coordinates"])?,
            velocities: vectors(&["Velocities", "Velocity"])?,
            masses: source.column(&group, &["Masses", "Mass", "DynamicalMasses"], 1)?,
            radii: source.column(&group, &["Radii"], 1)?,
            ids: source.column(&group, &["ParticleIDs"], 1)?,
        };
        let (others, count) = ([&columns.masses, &columns.radii, &columns.ids], columns.positions.rows);
        let odd = others.into_iter().flatten().chain([&columns.velocities]).find(|column| column.rows != count);
        match odd {
            Some(Column { name, rows, .. }) => Err(damaged(format_args!("{name} has {rows} rows, for {count} bodies"))),
            None => Ok(columns),
        }
    }

    fn slabs(&self, part: &Part) -> impl Iterator<Item = Range<usize>> + use<> {
        let (slab, end) = (self.positions.slab, part.rows.end);
        part.rows.clone().step_by(slab).map(move |start| start..end.min(start + slab))
    }

    fn ids(&self, rows: Range<usize>) -> Outcome<Vec<u64>> {
        self.ids.as_ref().ok_or_else(|| damaged("its bodies have no ParticleIDs"))?.read(rows)
    }
}

fn sizes(column: &Column, rows: Range<usize>, ratio: Ratio) -> Outcome<Vec<f64>> {
    numbers(column, rows, ratio, 0.0, "it must be finite, and zero or more")
}

fn vectors(column: &Column, rows: Range<usize>, ratio: Ratio) -> Outcome<Vec<f64>> {
    numbers(column, rows, ratio, f64::MIN, "it must be finite")
}

fn numbers(column: &Column, rows: Range<usize>, ratio: Ratio, least: f64, rule: &str) -> Outcome<Vec<f64>> {
    let mut values: Vec<f64> = column.read(rows.clone())?;
    values.iter_mut().for_each(|value| *value = ratio.apply(*value));
    let Some(place) = values.iter().position(|value| !(least..=f64::MAX).contains(value)) else { return Ok(values) };
    let (value, row) = (brief(values[place]), rows.start + place / (values.len() / rows.len()));
    Err(InputError::new(format_args!("{} holds {value} in row {row}, counted from 0", column.name)).remedy(rule))
}

/// The names and the pins, which few bodies have, by id.
#[derive(Default)]
struct Labels {
    names: HashMap<u64, String>,
    pinned: HashSet<u64>,
}

impl Labels {
    fn read(source: &Source) -> Outcome<Self> {
        if !source.has("Pavane") {
            return Ok(Self::default());
        }
        let column = |name| source.column("Pavane", &[name], 1);
        let ids = |name| column(name)?.map_or(Ok(Vec::new()), |ids| ids.read::<u64>(0..ids.rows));
        let (named, names) = (ids("NamedIDs")?, column("Names")?.map_or(Ok(Vec::new()), |names| names.texts())?);
        if named.len() != names.len() {
            return Err(damaged("Pavane/Names and Pavane/NamedIDs differ in length"));
        }
        Ok(Self { names: named.into_iter().zip(names).collect(), pinned: ids("PinnedIDs")?.into_iter().collect() })
    }

    fn is_empty(&self) -> bool {
        self.names.is_empty() && self.pinned.is_empty()
    }

    fn put_on(&self, id: u64, body: Body) -> Outcome<Body> {
        let pinned = self.pinned.contains(&id);
        if pinned && body.velocity != [0.0; 3] {
            let error = InputError::new(format_args!("the body with the id {id} is pinned, so it cannot move"));
            return Err(error.remedy("give it no velocity, or take it out of Pavane/PinnedIDs"));
        }
        Ok(Body { name: self.names.get(&id).cloned().unwrap_or_default(), pinned, ..body })
    }
}
