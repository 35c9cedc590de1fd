//! Bodies that came together, and what is remembered of where they came from.

use std::ops::Range;
use std::path::PathBuf;

use pavane_core::models::{Distribution, Model};
use pavane_core::orbit::Elements;
use pavane_core::units::Dimension;
use pavane_core::{Vector, vector};
use pavane_formats::InputError;
use serde::{Deserialize, Serialize};

use super::bodies::LARGEST_COORDINATE;
use super::measures::Measures;
use super::models;
use super::swarm::Swarm;
use crate::scenario::{Entry, Key, Role, Section, derived, keys};

/// Bodies that came together, from one table or one model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    /// As given, or the name of the file or of the model.
    pub name: String,
    /// Their indices at the start.
    pub members: Range<usize>,
    /// The softening length that the user gave it.
    pub softening: Option<f64>,
    /// The one that its model brings, for use if the user gives none to it or to the run.
    pub model_softening: Option<f64>,
    /// The model that they were drawn from, as a galaxy or a part of one.
    pub model: Option<GroupModel>,
    /// Or the cloud or the belt.
    #[serde(default)]
    pub swarm: Option<Swarm>,
    /// The table, and the line of each member in it.
    #[serde(skip)]
    pub(super) source: Option<(PathBuf, Vec<usize>)>,
}

/// The model of a [`Group`], and where it stood when its bodies were drawn.
///
/// ```
/// use pavane::{ModelSpec, Simulation};
///
/// let mut sim = Simulation::with_constant(1.0)?;
/// sim.add_model(ModelSpec::new("uniform").count(100).mass(8.0).with("radius", 2.0).position([5.0, 0.0]))?;
/// let model = sim.groups()[0].model.as_ref().unwrap();
/// let sphere = model.distribution();
/// assert_eq!(model.centre, [5.0, 0.0, 0.0]);
/// assert!((sphere.density(1.0) - 0.2387).abs() < 1e-4);
/// assert!((sphere.circular_speeds(&[2.0], sim.gravitational_constant())[0] - 2.0).abs() < 1e-9);
/// # Ok::<(), pavane::InputError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupModel {
    /// Its kind and its parameters.
    pub model: Model,
    /// Whether it is laid in a plane.
    pub planar: bool,
    /// The name of its galaxy. The squares of the circular speeds of a galaxy's groups add up to that of the whole.
    pub galaxy: String,
    /// The centre of that galaxy.
    pub centre: Vector,
    /// Its `tilt` and its `tilt_node`, in degrees.
    pub tilt: [f64; 2],
}

impl GroupModel {
    /// Its density, its mass and its circular speed, as functions of radius.
    pub fn distribution(&self) -> Distribution {
        self.model.distribution(self.planar).unwrap_or(Distribution::Point(0.0))
    }

    /// Its own x, y and z axes. A disk turns about the last.
    pub fn axes(&self) -> [Vector; 3] {
        axes(self.tilt)
    }
}

/// The x, y and z axes of a group with this `tilt` and `tilt_node`.
pub(super) fn axes([inclination, node]: [f64; 2]) -> [Vector; 3] {
    let circle = Elements { periapsis_distance: 1.0, inclination, node, ..Elements::default() };
    let (x, y) = circle.to_state(1.0).unwrap_or_default();
    [x, y, vector::cross(x, y)]
}

/// The keys of a group that only a table can heed.
pub(super) const TABLE_KEYS: &[&Key] =
    &[keys::FILE, keys::PART, keys::COLUMNS, keys::GROUP_MASS, keys::KEEP_IDS, keys::DRAWN, keys::MODEL_SOFTENING];

/// Those that record the model of a table, beside its parameters.
const RECORD_KEYS: &[&Key] =
    &[keys::MODEL, keys::GALAXY, keys::PLANAR, keys::CENTRE, keys::DRIFT, keys::TILT, keys::TILT_NODE];

impl Group {
    pub(crate) fn new(name: String, members: Range<usize>) -> Self {
        Self { name, members, softening: None, model_softening: None, model: None, swarm: None, source: None }
    }

    /// The same group at other indices, which no longer match the lines of its table.
    pub(crate) fn moved_to(&self, members: Range<usize>) -> Self {
        let (name, model, swarm) = (self.name.clone(), self.model.clone(), self.swarm.clone());
        Self { name, members, model, swarm, source: None, ..*self }
    }

    pub(super) fn file(&self) -> Option<&PathBuf> {
        self.source.as_ref().map(|(file, _)| file)
    }

    /// With what the `section` of a table says of its softening, and of any model that it was drawn from.
    pub(super) fn described(self, section: &Section, measures: &Measures) -> Result<Self, InputError> {
        let is_drawn = section.read(keys::DRAWN, Entry::switch)?.unwrap_or(false);
        let is_heeded = |entry: &&Entry| {
            let is_record = RECORD_KEYS.contains(&entry.key) || Role::of(entry.key.path).is_some();
            let is_common = [keys::GROUP_NAME, keys::GROUP_RADIUS, keys::GROUP_SOFTENING].contains(&entry.key);
            is_common || TABLE_KEYS.contains(&entry.key) || is_drawn && is_record && entry.origin.is_file()
        };
        if let Some(entry) = section.entries.iter().find(|entry| !is_heeded(entry)) {
            let name = if derived::element(entry.key).is_some() { "orbit" } else { entry.key.name() };
            let error = entry.refuse(format_args!("`{name}` is for drawing bodies, but this group's are in a file"));
            return Err(error.remedy(match is_drawn {
                true => "a stored run keeps the bodies that it drew: change the scenario that it came from",
                false => "a group has either a `file` or a `model`: leave out one, and its keys",
            }));
        }
        let record = |model| {
            Ok::<_, InputError>(GroupModel {
                model,
                planar: section.read(keys::PLANAR, Entry::switch)?.unwrap_or(false),
                galaxy: section.read(keys::GALAXY, Entry::text)?.unwrap_or(&self.name).to_owned(),
                centre: section.read(keys::CENTRE, |it| measures.vector(it, Dimension::LENGTH))?.unwrap_or_default(),
                tilt: tilt(section, measures)?,
            })
        };
        Ok(Self {
            softening: softening(section, keys::GROUP_SOFTENING, measures)?,
            model_softening: softening(section, keys::MODEL_SOFTENING, measures)?,
            model: models::read(section, Role::Group, measures)?.map(record).transpose()?,
            swarm: Swarm::read(section, measures)?,
            ..self
        })
    }

    /// One that was in the scenario's own units, in those of the run.
    pub(super) fn converted(self, measures: &Measures) -> Self {
        let convert = |value, dimension| measures.conversion(dimension).apply(value);
        let length = |value| convert(value, Dimension::LENGTH);
        let model =
            |old: GroupModel| GroupModel { model: old.model.converted(convert), centre: old.centre.map(length), ..old };
        let (softening, model_softening) = (self.softening.map(length), self.model_softening.map(length));
        let swarm = self.swarm.map(|swarm| swarm.converted(convert));
        Self { softening, model_softening, model: self.model.map(model), swarm, ..self }
    }
}

/// Keeps the centres of `groups` with their bodies, which have been shifted to put this `centre` at the origin.
pub(crate) fn recentre(groups: &mut [Group], centre: Vector) {
    for model in groups.iter_mut().filter_map(|group| group.model.as_mut()) {
        model.centre = vector::sub(model.centre, centre);
    }
}

/// The softening length under `key`, which may be zero.
pub(super) fn softening(section: &Section, key: &Key, measures: &Measures) -> Result<Option<f64>, InputError> {
    section.read(key, |entry| match measures.size(entry, Dimension::LENGTH)? {
        length if length == 0.0 || (1.0 / LARGEST_COORDINATE..LARGEST_COORDINATE).contains(&length) => Ok(length),
        _ => Err(entry.mismatch(format_args!("0, or between {:e} and {LARGEST_COORDINATE:e}", 1e-75))),
    })
}

/// The radius that `section` gives to each of its bodies.
pub(super) fn radius(section: &Section, measures: &Measures) -> Result<Option<f64>, InputError> {
    section.read(keys::GROUP_RADIUS, |entry| measures.size(entry, Dimension::LENGTH))
}

pub(super) fn tilt(section: &Section, measures: &Measures) -> Result<[f64; 2], InputError> {
    let angle =
        |key| section.read(key, |entry| measures.number(entry, Dimension::ANGLE)).map(Option::unwrap_or_default);
    Ok([angle(keys::TILT)?, angle(keys::TILT_NODE)?])
}
