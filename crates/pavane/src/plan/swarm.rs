//! The model of a cloud or a belt, from the keys of a group and back.

use std::fmt;

use pavane_core::Vector;
use pavane_core::lagrange::LagrangePoint;
use pavane_core::models::{Belt, Cloud, Interval, Scatter};
use pavane_core::text::{self, brief};
use pavane_core::units::Dimension;
use pavane_formats::InputError;
use serde::{Deserialize, Serialize};
use toml_writer::ToTomlValue;

use super::measures::Measures;
use super::{group, models};
use crate::scenario::derived::{BELT, CLOUD};
use crate::scenario::{Entry, Key, Role, Section, keys};

const WHOLE_TURN: Interval = [0.0, 360.0];

/// The `cloud` or the `belt` that a [`Group`](crate::Group) was drawn from.
///
/// ```
/// use pavane::{LagrangePoint, ModelSpec, Simulation};
///
/// let mut sim = Simulation::load("outer-planets")?;
/// let cloud = ModelSpec::new("cloud").with("at", "L4").with("of", ["Sun", "Jupiter"]).with("spread", "0.05 au");
/// sim.add_model(cloud.count(100))?;
/// assert_eq!(sim.groups()[0].swarm.as_ref().unwrap().point, Some(LagrangePoint::L4));
/// # Ok::<(), pavane::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swarm {
    /// How its bodies lie about its centre.
    pub scatter: Scatter,
    /// Their total mass.
    pub mass: f64,
    /// The names of the bodies that set its centre. With none, that is the origin.
    pub hosts: Vec<String>,
    /// The point of theirs that is the centre, if not their centre of mass.
    pub point: Option<LagrangePoint>,
    /// The position and the velocity of a cloud relative to that centre.
    pub offset: [Vector; 2],
    /// The `tilt` and the `tilt_node` of a belt, in degrees.
    pub tilt: [f64; 2],
}

impl Swarm {
    /// That of `section`, if its model is a cloud or a belt.
    pub(super) fn read(section: &Section, measures: &Measures) -> Result<Option<Self>, InputError> {
        let Some((kind, entry)) = models::name(section, Role::Group)? else { return Ok(None) };
        let reader = Reader { section, measures, kind, entry };
        let (scatter, mass, point) = match kind {
            CLOUD => (Scatter::Cloud(reader.cloud()?), keys::CLOUD_MASS, reader.point()?),
            BELT => (Scatter::Belt(reader.belt()?), keys::BELT_MASS, None),
            _ => return Ok(None),
        };
        let vector =
            |key, dimension| section.read(key, |it| measures.vector(it, dimension)).map(Option::unwrap_or_default);
        Ok(Some(Self {
            scatter,
            mass: section.read(mass, |entry| measures.size(entry, Dimension::MASS))?.unwrap_or(0.0),
            hosts: hosts_entry(section).map(names).transpose()?.unwrap_or_default(),
            point,
            offset: [vector(keys::CENTRE, Dimension::LENGTH)?, vector(keys::DRIFT, Dimension::SPEED)?],
            tilt: group::tilt(section, measures)?,
        }))
    }

    /// `cloud` or `belt`.
    pub fn kind(&self) -> &'static str {
        match self.scatter {
            Scatter::Cloud(_) => CLOUD,
            Scatter::Belt(_) => BELT,
        }
    }

    /// The same in other units, given what `convert`s a number of each dimension.
    pub(super) fn converted(mut self, convert: impl Fn(f64, Dimension) -> f64) -> Self {
        let (length, speed) = (|value| convert(value, Dimension::LENGTH), |value| convert(value, Dimension::SPEED));
        match &mut self.scatter {
            Scatter::Cloud(it) => (it.spread, it.speed_spread) = (length(it.spread), speed(it.speed_spread)),
            Scatter::Belt(belt) => belt.size = belt.size.map(length),
        }
        let offset = [self.offset[0].map(length), self.offset[1].map(speed)];
        Self { mass: convert(self.mass, Dimension::MASS), offset, ..self }
    }

    /// The lines of TOML that read back as it.
    pub(super) fn to_toml(&self) -> String {
        let pair = |key: &Key, value: &dyn fmt::Debug| format!("{} = {value:?}", key.name());
        let hosts = |key: &Key| format!("{} = {}", key.name(), self.hosts.to_toml_value());
        let (mut parameters, others) = match &self.scatter {
            Scatter::Cloud(Cloud { spread, speed_spread, planar }) => {
                let mut parameters = match self.point {
                    Some(point) => vec![pair(keys::CLOUD_AT, &point.name()), hosts(keys::CLOUD_OF)],
                    None => Vec::from_iter((!self.hosts.is_empty()).then(|| hosts(keys::CLOUD_AT))),
                };
                parameters.extend([pair(keys::SPREAD, spread), pair(keys::SPEED_SPREAD, speed_spread)]);
                let [position, velocity] = &self.offset;
                (
                    parameters,
                    vec![pair(keys::PLANAR, planar), pair(keys::CENTRE, position), pair(keys::DRIFT, velocity)],
                )
            }
            Scatter::Belt(belt) => {
                let elements = elements(belt).map(|(key, interval)| pair(key, &interval));
                let parameters = [hosts(keys::BELT_AROUND)].into_iter().chain(elements).collect();
                (parameters, vec![pair(keys::TILT, &self.tilt[0]), pair(keys::TILT_NODE, &self.tilt[1])])
            }
        };
        parameters.push(pair(keys::CLOUD_MASS, &self.mass));
        format!("{}.{} = {{ {} }}\n{}\n", keys::MODEL.name(), self.kind(), parameters.join(", "), others.join("\n"))
    }
}

/// In a line, with numbers in the units of the run.
impl fmt::Display for Swarm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |key: &Key, value| format!("{} {}", key.name(), brief(value));
        let (article, mut facts): (_, Vec<_>) = match &self.scatter {
            Scatter::Cloud(cloud) => (
                if cloud.planar { "a planar" } else { "a" },
                vec![number(keys::SPREAD, cloud.spread), number(keys::SPEED_SPREAD, cloud.speed_spread)],
            ),
            Scatter::Belt(belt) => {
                let span = |(key, [from, to]): (&Key, Interval)| {
                    if from == to { number(key, from) } else { format!("{} to {}", number(key, from), brief(to)) }
                };
                ("a", elements(belt).into_iter().filter(|&(_, ends)| ends != WHOLE_TURN).map(span).collect())
            }
        };
        let offsets = [keys::CENTRE, keys::DRIFT].into_iter().zip(self.offset).filter(|&(_, it)| it != [0.0; 3]);
        facts.extend(offsets.map(|(key, offset)| format!("{} ({})", key.name(), offset.map(brief).join(", "))));
        let numbers = [(keys::TILT, self.tilt[0]), (keys::TILT_NODE, self.tilt[1]), (keys::CLOUD_MASS, self.mass)];
        facts.extend(numbers.into_iter().filter(|&(_, value)| value != 0.0).map(|(key, value)| number(key, value)));
        let centre = match (self.point, text::list(&self.hosts, "and")) {
            (Some(point), hosts) => format!(" about {} of {hosts}", point.name()),
            (None, _) if self.hosts.is_empty() => String::new(),
            (None, hosts) => format!(" about {hosts}"),
        };
        write!(f, "{article} {}{centre}, with {}", self.kind(), text::list(facts, "and"))
    }
}

/// The entry that names the [hosts](Swarm::hosts).
pub(super) fn hosts_entry(section: &Section) -> Option<&Entry> {
    [keys::CLOUD_OF, keys::CLOUD_AT, keys::BELT_AROUND].iter().find_map(|key| section.get(key))
}

fn names(entry: &Entry) -> Result<Vec<String>, InputError> {
    entry.items().iter().map(|item| item.text().map(str::to_owned)).collect()
}

fn elements(belt: &Belt) -> [(&'static Key, Interval); 6] {
    [
        (if belt.is_by_periapsis { keys::BELT_PERIAPSIS_DISTANCE } else { keys::BELT_AXIS }, belt.size),
        (keys::BELT_ECCENTRICITY, belt.eccentricity),
        (keys::BELT_INCLINATION, belt.inclination),
        (keys::BELT_NODE, belt.node),
        (keys::BELT_PERIAPSIS, belt.periapsis),
        (keys::BELT_MEAN_ANOMALY, belt.mean_anomaly),
    ]
}

struct Reader<'a> {
    section: &'a Section,
    measures: &'a Measures,
    kind: &'static str,
    /// Where the model is named.
    entry: &'a Entry,
}

impl Reader<'_> {
    fn missing(&self, what: &str, remedy: &str) -> InputError {
        self.entry.refuse(format_args!("the model `{}` has no {what}", self.kind)).remedy(remedy)
    }

    fn is_planar(&self) -> Result<bool, InputError> {
        Ok(self.section.read(keys::PLANAR, Entry::switch)?.unwrap_or(false))
    }

    fn cloud(&self) -> Result<Cloud, InputError> {
        let size = |key, dimension| self.section.read(key, |entry| self.measures.size(entry, dimension));
        let no_spread = || self.missing("`spread`", "give the standard deviation of each coordinate, which may be 0");
        Ok(Cloud {
            spread: size(keys::SPREAD, Dimension::LENGTH)?.ok_or_else(no_spread)?,
            speed_spread: size(keys::SPEED_SPREAD, Dimension::SPEED)?.unwrap_or(0.0),
            planar: self.is_planar()?,
        })
    }

    fn point(&self) -> Result<Option<LagrangePoint>, InputError> {
        let Some(pair) = self.section.get(keys::CLOUD_OF) else { return Ok(None) };
        let no_point = || pair.refuse("`of` names a pair, but none of its points").remedy("add one, as in at = \"L4\"");
        let at = self.section.get(keys::CLOUD_AT).ok_or_else(no_point)?;
        let point = at.choice(LagrangePoint::ALL, LagrangePoint::name);
        point.map(Some).map_err(|error| error.remedy("for a cloud about a body, leave `of` out"))
    }

    fn belt(&self) -> Result<Belt, InputError> {
        let Self { section, measures, .. } = *self;
        if section.get(keys::BELT_AROUND).is_none() {
            return Err(self.missing("`around`", "add around = \"NAME\", or a list of names"));
        }
        let size = section.one_of(&[keys::BELT_AXIS, keys::BELT_PERIAPSIS_DISTANCE])?;
        let size = size.ok_or_else(|| self.missing("size", "give `a` or `q`, as one number or [from, to]"))?;
        let eccentricity = |end: &Entry| match measures.size(end, Dimension::NUMBER)? {
            eccentricity @ ..1.0 => Ok(eccentricity),
            _ => Err(end.mismatch("below 1").remedy("a belt's orbits are closed: list the others as bodies")),
        };
        let inclination = |end: &Entry| match measures.number(end, Dimension::ANGLE)? {
            angle @ 0.0..=180.0 => Ok(angle),
            _ => Err(end.mismatch("from 0 to 180 degrees").remedy("the `node` sends orbits below the plane as well")),
        };
        let inclination = section.read(keys::BELT_INCLINATION, |it| interval(it, inclination))?.unwrap_or_default();
        let is_flat = inclination == [0.0; 2] || inclination == [180.0; 2];
        if let (true, Some(entry)) = (self.is_planar()? && !is_flat, section.get(keys::BELT_INCLINATION)) {
            let error = entry.refuse("a `planar` belt has an `i` of 0, or of 180 if it is retrograde");
            return Err(error.remedy("leave out one or the other; `tilt` inclines the whole plane"));
        }
        let angle = |key| section.read(key, |it| interval(it, |end| measures.number(end, Dimension::ANGLE)));
        Ok(Belt {
            size: interval(size, |end| measures.positive(end, Dimension::LENGTH))?,
            is_by_periapsis: size.key == keys::BELT_PERIAPSIS_DISTANCE,
            eccentricity: section.read(keys::BELT_ECCENTRICITY, |it| interval(it, eccentricity))?.unwrap_or_default(),
            inclination,
            // In the plane, a random node would undo any `periapsis` that is given.
            node: angle(keys::BELT_NODE)?.unwrap_or(if is_flat { [0.0; 2] } else { WHOLE_TURN }),
            periapsis: angle(keys::BELT_PERIAPSIS)?.unwrap_or(WHOLE_TURN),
            mean_anomaly: angle(keys::BELT_MEAN_ANOMALY)?.unwrap_or(WHOLE_TURN),
        })
    }
}

/// One number, or two that do not fall, each taken by `read`.
fn interval(entry: &Entry, read: impl Fn(&Entry) -> Result<f64, InputError>) -> Result<Interval, InputError> {
    match entry.items().iter().map(read).collect::<Result<Vec<_>, _>>()?[..] {
        [value] => Ok([value; 2]),
        [from, to] if from <= to && (to - from).is_finite() => Ok([from, to]),
        _ => Err(entry
            .refuse(format_args!("`{}` must be one number, or a lesser and a greater", entry.key.name()))
            .remedy("write it like 0.2 or [0.1, 0.3]; angles can pass through zero, as in [-10, 10]")),
    }
}
