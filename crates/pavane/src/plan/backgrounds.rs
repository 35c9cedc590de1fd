//! The fixed potentials of a scenario, and orbits within them.

use pavane_core::forces::{Background, BackgroundField, Backgrounds};
use pavane_core::models::Distribution;
use pavane_core::units::Dimension;
use pavane_core::{Bodies, Body, Vector, vector};
use pavane_formats::InputError;
use toml_writer::ToTomlValue;

use super::measures::Measures;
use super::{models, orbits};
use crate::scenario::{Entry, Role, Section, keys};

/// An orbit with less eccentricity than this is taken for a circle.
const ROUND: f64 = 1e-8;

/// So many times its least distance away, a body feels a galaxy as a point.
const FAR: f64 = 1e5;

/// A galaxy that something is to orbit.
pub(crate) struct Host {
    /// Its whole mass, its position and its velocity.
    pub centre: Body,
    pub parts: Vec<Distribution>,
}

impl Host {
    /// The squares of the circular speeds at these `radii`, for G = 1.
    fn speeds_squared(&self, radii: &[f64]) -> Vec<f64> {
        self.parts.iter().fold(vec![0.0; radii.len()], |sums, part| {
            sums.iter().zip(part.circular_speeds(radii, 1.0)).map(|(sum, speed)| sum + speed * speed).collect()
        })
    }

    /// The rise of the potential between two radii, ∫ v² d ln r, by Simpson's rule.
    fn climb(&self, from: f64, to: f64) -> f64 {
        let span = (to / from).ln();
        let intervals = 2 * (1.0 + 10.0 * span.abs()) as usize;
        let step = span / intervals as f64;
        let radii: Vec<f64> = (0..=intervals).map(|node| from * (step * node as f64).exp()).collect();
        let squares = self.speeds_squared(&radii);
        squares.windows(3).step_by(2).map(|three| (three[0] + 4.0 * three[1] + three[2]) * step / 3.0).sum()
    }
}

/// The backgrounds of a run, and what they are called.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surroundings {
    names: Vec<String>,
    pub backgrounds: Backgrounds,
}

impl Surroundings {
    pub fn read(sections: &[Section], measures: &Measures) -> Result<Self, InputError> {
        let (mut names, mut list) = (Vec::new(), Vec::new());
        for section in sections {
            let no_model = || {
                let error = section.origin.refuse("this background has no `model`");
                error.remedy("give one, such as model.plummer = { mass = 1, scale_radius = 1 }")
            };
            let model = models::read(section, Role::Background, measures)?.ok_or_else(no_model)?;
            let centre = section.read(keys::BACKGROUND_CENTRE, |entry| measures.vector(entry, Dimension::LENGTH))?;
            names.push(section.read(keys::BACKGROUND_NAME, Entry::text)?.unwrap_or(model.kind().name).to_owned());
            list.push(Background { model, centre: centre.unwrap_or_default() });
        }
        let too_many =
            |cause| sections[Backgrounds::MOST].origin.refuse(cause).remedy("make some of them pinned bodies");
        Ok(Self { names, backgrounds: Backgrounds::try_from(list).map_err(too_many)? })
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Background)> + Clone {
        self.names.iter().map(String::as_str).zip(self.backgrounds.iter())
    }

    /// Those whose centre is at this `point`.
    pub fn about(&self, point: Vector) -> impl Iterator<Item = &Background> {
        self.backgrounds.iter().filter(move |background| background.centre == point)
    }

    /// The centre of the one with this `name`.
    pub fn centre_of(&self, name: &str) -> Option<Vector> {
        self.iter().find(|&(other, _)| other == name).map(|(_, background)| background.centre)
    }

    /// The sections that read back as these.
    pub fn to_toml(&self) -> String {
        let section = |(name, Background { model, centre }): (&str, &Background)| {
            let (name, model) = (name.to_toml_value(), models::to_toml(model, Role::Background));
            format!("\n[[background]]\nname = {name}\n{model}position = {centre:?}\n")
        };
        self.iter().map(section).collect()
    }

    /// Refuses `bodies` if one lies where a background's pull is infinite, and gives its index.
    pub fn check_clear(&self, bodies: &Bodies, constant: f64) -> Result<(), (usize, InputError)> {
        for (name, background) in self.iter() {
            let pull = BackgroundField::new([background].into_iter(), constant).pull_at(background.centre);
            let on_it = || bodies.positions().iter().position(|&position| position == background.centre);
            if let Some(index) = (!vector::is_finite(&pull)).then(on_it).flatten() {
                let error = InputError::new(format_args!("{} starts on the background `{name}`", bodies.label(index)));
                return Err((index, error.remedy("the pull there is infinite: give it a position or an orbit")));
            }
        }
        Ok(())
    }

    /// Sets `body` on the orbit of its `section`, in the backgrounds about this `centre`.
    pub fn launch(
        &self,
        body: Body,
        section: &Section,
        centre: Vector,
        measures: &Measures,
        gravitational_constant: f64,
    ) -> Result<Body, InputError> {
        let host = Host { centre: Body { position: centre, ..Body::default() }, parts: Vec::new() };
        self.launch_about(body, section, &host, measures, gravitational_constant)
    }

    /// The same about a `host`, and in any backgrounds that hold it.
    ///
    /// The elements give the least and the greatest distance, the plane and the place as they would for a conic. The
    /// speed is that which turns at those distances, in the potential of the x-y plane. An open orbit has the energy
    /// that it would have about a point.
    pub fn launch_about(
        &self,
        body: Body,
        section: &Section,
        host: &Host,
        measures: &Measures,
        gravitational_constant: f64,
    ) -> Result<Body, InputError> {
        let holding = self.about(host.centre.position).filter(|_| host.centre.velocity == [0.0; 3]);
        let centred: Vec<_> = holding.map(|&it| Background { centre: [0.0; 3], ..it }).collect();
        let is_held = !centred.is_empty();
        if let Some(entry) = section.get(keys::PERIOD).or(section.get(keys::MEAN_ANOMALY)).filter(|_| is_held) {
            let error = entry.refuse(format_args!("an orbit in a background takes no `{}`", entry.key.name()));
            return Err(error.remedy("it does not close: give a or q, e and true_anomaly"));
        }
        // A host that is free recoils.
        let recoil = if is_held || host.centre.mass == 0.0 { 1.0 } else { 1.0 + body.mass / host.centre.mass };
        let strength = if is_held { 1.0 } else { gravitational_constant * (host.centre.mass + body.mass) };
        let elements = orbits::elements(section, measures, strength)?;
        let (least, eccentricity) = (elements.periapsis_distance, elements.eccentricity);
        if is_held && eccentricity >= 1.0 {
            let error = orbits::refuse(section, "an orbit in a background must have an e below 1");
            return Err(error.remedy("for one that leaves, give a position and a velocity"));
        }
        let (position, heading) = orbits::relative_state(section, measures, strength)?;
        let (field, live) =
            (BackgroundField::new(centred.iter(), gravitational_constant), recoil * gravitational_constant);
        let climb = |radius| {
            let fixed = field.potential_at([radius, 0.0, 0.0]) - field.potential_at([least, 0.0, 0.0]);
            fixed + live * host.climb(least, radius)
        };
        // The share of the kinetic energy at the least distance that is no longer sideways at this one.
        let freed = |radius: f64| (radius - least) * (radius + least) / (radius * radius);
        let greatest = least * (1.0 + eccentricity) / (1.0 - eccentricity);
        let fastest_squared = match eccentricity {
            ..ROUND => live * host.speeds_squared(&[least])[0] - least * field.pull_at([least, 0.0, 0.0])[0],
            ..1.0 => 2.0 * climb(greatest) / freed(greatest),
            _ => 2.0 * (climb(FAR * least) + strength / (FAR * least)) + strength * (eccentricity - 1.0) / least,
        };

        let distance = vector::norm(position);
        let outward = vector::scale(position, 1.0 / distance);
        let ahead = vector::cross(vector::cross(outward, heading), outward);
        let sideways = vector::scale(ahead, fastest_squared.sqrt() * least / distance / vector::norm(ahead));
        let rising = match elements.true_anomaly.rem_euclid(360.0) {
            anomaly if anomaly % 180.0 == 0.0 || eccentricity < ROUND => 0.0,
            anomaly => {
                (fastest_squared * freed(distance) - 2.0 * climb(distance)).max(0.0).sqrt().copysign(180.0 - anomaly)
            }
        };
        Ok(Body {
            position: vector::add(host.centre.position, position),
            velocity: vector::add(host.centre.velocity, vector::add_scaled(sideways, rising, outward)),
            ..body
        })
    }
}
