//! The fixed potentials of a scenario, and orbits within them.

use pavane_core::forces::{Background, BackgroundField, Backgrounds};
use pavane_core::units::Dimension;
use pavane_core::{Bodies, Body, Vector, vector};
use pavane_formats::InputError;
use toml_writer::ToTomlValue;

use super::measures::Measures;
use super::{models, orbits};
use crate::scenario::{Entry, Role, Section, keys};

/// An orbit with less eccentricity than this is taken for a circle.
const ROUND: f64 = 1e-8;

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
    ///
    /// The elements give the least and the greatest distance, the plane and the place as they would for an ellipse. The
    /// speed is that which turns at those distances, in the potential of the x-y plane.
    pub fn launch(
        &self,
        body: Body,
        section: &Section,
        centre: Vector,
        measures: &Measures,
        gravitational_constant: f64,
    ) -> Result<Body, InputError> {
        if let Some(entry) = section.get(keys::PERIOD).or(section.get(keys::MEAN_ANOMALY)) {
            let error = entry.refuse(format_args!("an orbit in a background takes no `{}`", entry.key.name()));
            return Err(error.remedy("it does not close: give a or q, e and true_anomaly"));
        }
        let elements = orbits::elements(section, measures, 1.0)?;
        let (least, eccentricity) = (elements.periapsis_distance, elements.eccentricity);
        let Some((position, heading)) = elements.to_state(1.0).filter(|_| eccentricity < 1.0) else {
            let error = orbits::refuse(section, "an orbit in a background must have an e below 1");
            return Err(error.remedy("for one that leaves, give a position and a velocity"));
        };
        let centred: Vec<_> = self.about(centre).map(|&it| Background { centre: [0.0; 3], ..it }).collect();
        let field = BackgroundField::new(centred.iter(), gravitational_constant);
        let climb = |radius| field.potential_at([radius, 0.0, 0.0]) - field.potential_at([least, 0.0, 0.0]);
        // The share of the kinetic energy at the least distance that is no longer sideways at this one.
        let freed = |radius: f64| (radius - least) * (radius + least) / (radius * radius);
        let greatest = least * (1.0 + eccentricity) / (1.0 - eccentricity);
        let fastest_squared = match eccentricity {
            ..ROUND => -least * field.pull_at([least, 0.0, 0.0])[0],
            _ => 2.0 * climb(greatest) / freed(greatest),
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
            position: vector::add(centre, position),
            velocity: vector::add_scaled(sideways, rising, outward),
            ..body
        })
    }
}
