//! What the section of a group says of the bodies to draw from its model.

use pavane_core::models::{Axis, Component, MassLaw, Model, Scatter, Velocities};
use pavane_core::text::brief;
use pavane_core::units::Dimension;
use pavane_formats::InputError;

use super::group::{self, TABLE_KEYS};
use super::measures::Measures;
use super::models;
use super::swarm::Swarm;
use crate::memory;
use crate::scenario::{Entry, Key, Role, Section, derived, keys};

const MOST_BODIES: u64 = 1_000_000_000_000_000;

/// What a body takes in a run with a tree: its columns, the integrator's, and its share of the cells.
const BYTES_OF_A_BODY: f64 = 220.0;

/// And one of a swarm, which takes its own steps.
const BYTES_IN_A_SWARM: f64 = 400.0;

/// The masses of a stated range may be scaled by this factor, either way, before that is worth a note.
const QUIET_SCALING: f64 = 1.1;

/// The keys that mean nothing for one body at the centre.
const FOR_MANY: &[&Key] =
    &[keys::VELOCITIES, keys::SPIN_AXIS, keys::SPEED_FACTOR, keys::TOOMRE_Q, keys::MASSES, keys::MASS_RANGE];

/// Those that mean nothing for a swarm.
const FOR_GALAXIES: &[&Key] = &[keys::VELOCITIES, keys::SPIN_AXIS, keys::SPEED_FACTOR, keys::TOOMRE_Q, keys::GALAXY];

/// A group that is yet to be drawn.
pub(crate) struct Recipe<'a> {
    pub section: &'a Section,
    pub name: String,
    pub(super) contents: Contents,
    pub count: usize,
    /// That of each body.
    pub radius: f64,
    pub softening: Option<f64>,
    pub note: Option<String>,
}

/// What it is drawn from.
pub(super) enum Contents {
    Part(Part),
    /// With the law of its masses, unless they are equal.
    Swarm(Swarm, Option<MassLaw>),
}

/// A galaxy, or a part of one.
pub(super) struct Part {
    pub model: Model,
    pub planar: bool,
    /// Its softening is still to be settled.
    pub component: Component,
}

impl<'a> Recipe<'a> {
    /// `None` if the section is that of a table. Unless it is named, it takes a name that `is_taken` does not know.
    pub fn read(
        section: &'a Section,
        measures: &Measures,
        is_taken: impl Fn(&str) -> bool,
    ) -> Result<Option<Self>, InputError> {
        if section.get(keys::FILE).is_some() {
            return Ok(None);
        }
        let no_bodies = || {
            section
                .origin
                .refuse("this group has no bodies")
                .remedy("name a table: file = \"bodies.csv\"")
                .remedy("or a model and a count: model.plummer = { mass = 1, scale_radius = 1 } and count = 1000")
        };
        let (kind, _) = models::name(section, Role::Group)?.ok_or_else(no_bodies)?;
        let mut free = (1..).map(|number| if number == 1 { kind.to_owned() } else { format!("{kind}-{number}") });
        let name = match section.read(keys::GROUP_NAME, Entry::text)? {
            Some(name) => name.to_owned(),
            None => free.find(|name| !is_taken(name)).unwrap_or_default(),
        };
        Self::of_model(section, name.clone(), measures).map(Some).map_err(|error| error.about(name))
    }

    fn of_model(section: &'a Section, name: String, measures: &Measures) -> Result<Self, InputError> {
        forbid(section, TABLE_KEYS, "is for a group from a `file`, and this one has a `model`")?;
        let contents = match Swarm::read(section, measures)? {
            Some(swarm) => {
                check_keys_of_swarm(section, &swarm)?;
                Contents::Swarm(swarm, mass_law(section, measures)?)
            }
            None => Contents::Part(Part::read(section, measures)?),
        };
        let (mass, masses, is_point) = match &contents {
            Contents::Part(part) => {
                let Component { distribution, masses, .. } = &part.component;
                (distribution.mass(), masses, distribution.profile().is_none())
            }
            Contents::Swarm(swarm, masses) => (swarm.mass, masses, false),
        };
        if masses.is_none() {
            forbid(section, &[keys::MASS_RANGE], "needs `masses` that are not equal")?;
        }

        let fitting = masses.as_ref().map(|law| mass / law.mean());
        let count = match (section.get(keys::COUNT), fitting) {
            (Some(entry), _) => entry.count(1..=if is_point { 1 } else { MOST_BODIES })?,
            (None, Some(fitting)) => (fitting.round() as u64).max(1),
            (None, None) if is_point => 1,
            (None, None) => {
                return Err(section.origin.refuse("there is no `count`").remedy("say how many bodies to draw"));
            }
        };
        let scaling = fitting.filter(|_| section.get(keys::MASS_RANGE).is_some()).map(|fitting| fitting / count as f64);
        let note = scaling.filter(|scaling| !(1.0 / QUIET_SCALING..=QUIET_SCALING).contains(scaling)).map(|scaling| {
            format!(
                "{name}: the masses of `mass_range` are multiplied by about {}, to add up to the model's: leave out \
                 `count` to keep the range",
                pavane_core::text::rounded(scaling, 2)
            )
        });
        let (count, softening) =
            (usize::try_from(count).unwrap_or(usize::MAX), group::softening(section, keys::GROUP_SOFTENING, measures)?);
        let radius = group::radius(section, measures)?.unwrap_or(0.0);
        Ok(Self { section, name, contents, count, radius, softening, note })
    }

    /// The memory that its bodies will take in a run.
    fn bytes(&self) -> f64 {
        self.count as f64
            * if matches!(self.contents, Contents::Swarm(..)) { BYTES_IN_A_SWARM } else { BYTES_OF_A_BODY }
    }

    /// The refusal of its count for want of memory.
    pub fn too_many(&self, error: InputError) -> InputError {
        let origin = self.section.get(keys::COUNT).map_or(&self.section.origin, |entry| &entry.origin);
        error.at(origin.place()).remedy("give a smaller `count`")
    }
}

impl Part {
    fn read(section: &Section, measures: &Measures) -> Result<Self, InputError> {
        let no_bodies = || section.origin.refuse("it has no bodies");
        let model = models::read(section, Role::Group, measures)?.ok_or_else(no_bodies)?;
        let planar = section.read(keys::PLANAR, Entry::switch)?.unwrap_or(false);
        if let Some(entry) = models::parameter_entry(section, Role::Group, model.kind(), "thickness")
            && planar
            && measures.number(entry, Dimension::LENGTH)? != 0.0
        {
            return Err(entry.refuse("a `planar` model has no `thickness`").remedy("leave out one or the other"));
        }
        let distribution = model.distribution(planar).ok_or_else(no_bodies)?;
        let is_flat = distribution.thickness().is_some();
        if distribution.profile().is_none() {
            forbid(section, FOR_MANY, "means nothing for one body at the centre")?;
        }

        let number = |key| section.read(key, |entry| measures.size(entry, Dimension::NUMBER));
        let usual = Component::new(distribution);
        let velocities = section.read(keys::VELOCITIES, |entry| entry.choice(Velocities::ALL, Velocities::name))?;
        let velocities = velocities.unwrap_or_default();
        if !is_flat || velocities != Velocities::Equilibrium {
            let reason = "is for a disk or a `planar` model whose velocities are in `equilibrium`";
            forbid(section, &[keys::TOOMRE_Q], reason)?;
        }
        let axis = section.read(keys::SPIN_AXIS, |entry| entry.choice(Axis::ALL, Axis::name))?;
        let component = Component {
            masses: mass_law(section, measures)?,
            velocities,
            axis: axis.unwrap_or(if velocities == Velocities::Equilibrium { usual.axis } else { Axis::Common }),
            speed_factor: number(keys::SPEED_FACTOR)?.unwrap_or(usual.speed_factor),
            toomre_q: number(keys::TOOMRE_Q)?.unwrap_or(usual.toomre_q),
            ..usual
        };
        Ok(Self { model, planar, component })
    }
}

/// Refuses any of these `keys`, for a `reason` that follows its name.
fn forbid(section: &Section, keys: &[&Key], reason: &str) -> Result<(), InputError> {
    let Some(entry) = keys.iter().find_map(|key| section.get(key)) else { return Ok(()) };
    Err(entry.refuse(format_args!("`{}` {reason}", entry.key.name())).remedy("leave it out"))
}

/// Refuses the keys of `section` that its `swarm` could not heed.
fn check_keys_of_swarm(section: &Section, swarm: &Swarm) -> Result<(), InputError> {
    let (idle, reason, placing): (&[&Key], _, _) = match swarm.scatter {
        Scatter::Cloud(_) => (&[keys::TILT, keys::TILT_NODE], "is for a belt or a galaxy, not a cloud", "at"),
        Scatter::Belt(_) => (&[keys::CENTRE, keys::DRIFT], "cannot move a belt from what it is `around`", "around"),
    };
    forbid(section, idle, reason)?;
    forbid(section, FOR_GALAXIES, &format!("is for the models of a galaxy, not a {}", swarm.kind()))?;
    if let Some(entry) = section.entries.iter().find(|entry| derived::element(entry.key).is_some()) {
        let error = entry.refuse(format_args!("a {} takes no `orbit`", swarm.kind()));
        return Err(error.remedy(format_args!("put a body on that orbit, and name it in `{placing}`")));
    }
    match section.get(keys::MASSES).filter(|_| swarm.mass == 0.0) {
        Some(entry) => Err(entry
            .refuse(format_args!("`masses` has nothing to share out, since this {} is massless", swarm.kind()))
            .remedy("give its model a `mass`, or leave `masses` out")),
        None => Ok(()),
    }
}

/// Refuses `recipes` whose bodies cannot fit in memory.
pub(crate) fn check_room<'a>(recipes: impl Iterator<Item = &'a Recipe<'a>> + Clone) -> Result<(), InputError> {
    let Some(largest) = recipes.clone().max_by_key(|recipe| recipe.count) else { return Ok(()) };
    let count: f64 = recipes.clone().map(|recipe| recipe.count as f64).sum();
    let bytes = recipes.map(Recipe::bytes).sum();
    memory::check_room(&format!("{} bodies", brief(count)), bytes).map_err(|it| largest.too_many(it))
}

fn mass_law(section: &Section, measures: &Measures) -> Result<Option<MassLaw>, InputError> {
    let Some(entry) = section.get(keys::MASSES) else { return Ok(None) };
    // A run without units counts in solar masses.
    let sun = measures.quantity("mass", "1 Msun", Dimension::MASS, false).unwrap_or(1.0);
    let range = section.read(keys::MASS_RANGE, |entry| {
        let ends =
            entry.items().iter().map(|end| measures.positive(end, Dimension::MASS)).collect::<Result<Vec<_>, _>>()?;
        match ends[..] {
            [lightest, heaviest] if lightest < heaviest && lightest >= 1e-60 && heaviest <= 1e60 => {
                Ok([lightest, heaviest])
            }
            _ => Err(entry
                .refuse("`mass_range` must be a lighter mass and a heavier one")
                .remedy("write it like [0.5, 2]")),
        }
    })?;
    let stars = range.unwrap_or([0.08 * sun, 100.0 * sun]);
    let no_range = || entry.refuse("random masses need a `mass_range`").remedy("give one, such as [0.5, 2]");
    Ok(match entry.choice(&["equal", "random", "salpeter", "kroupa"], |name| name)? {
        "random" => Some(MassLaw::uniform(range.ok_or_else(no_range)?)),
        "salpeter" => Some(MassLaw::salpeter(stars)),
        "kroupa" => Some(MassLaw::kroupa(stars, sun)),
        _ => None,
    })
}
