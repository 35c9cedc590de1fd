//! Where galaxies stand: at a position, or on an orbit about something else.

use pavane_core::models::Distribution;
use pavane_core::units::Dimension;
use pavane_core::{Body, Vector, vector};
use pavane_formats::InputError;

use super::backgrounds::Host;
use super::blueprint::Scene;
use super::group::GroupModel;
use super::orbits;
use super::recipe::{Contents, Part, Recipe};
use crate::scenario::{Entry, Section, derived, keys};

/// The groups of one galaxy.
pub(super) struct Site<'a> {
    pub name: String,
    /// Each with its number among the recipes.
    pub parts: Vec<(usize, &'a Part)>,
    /// The entries that place and tilt it, from any of them. Those of its orbit are under a body's keys.
    pub section: Section,
}

fn is_placing(entry: &Entry) -> bool {
    [keys::CENTRE, keys::DRIFT].contains(&entry.key) || derived::element(entry.key).is_some()
}

/// Sorts `recipes` into galaxies. Those that name none and are not placed would all overlap, so they are one.
pub(super) fn sites<'a>(recipes: &'a [Recipe]) -> Result<Vec<Site<'a>>, InputError> {
    let mut sites: Vec<(Option<Option<&str>>, Site)> = Vec::new();
    for (number, Recipe { section, name, contents, .. }) in recipes.iter().enumerate() {
        let Contents::Part(part) = contents else { continue };
        let label = section.read(keys::GALAXY, Entry::text)?;
        let shared = (label.is_some() || !section.entries.iter().any(is_placing)).then_some(label);
        let place = sites.iter().position(|(other, _)| shared.is_some() && *other == shared).unwrap_or_else(|| {
            let (name, section) = (label.unwrap_or(name).to_owned(), Section::new(section.origin.clone()));
            sites.push((shared, Site { name, parts: Vec::new(), section }));
            sites.len() - 1
        });
        let site = &mut sites[place].1;
        site.parts.push((number, part));
        for entry in
            section.entries.iter().filter(|it| is_placing(it) || [keys::TILT, keys::TILT_NODE].contains(&it.key))
        {
            let key = derived::element(entry.key).unwrap_or(entry.key);
            if site.section.get(key).is_some() {
                let error = entry.refuse(format_args!("the galaxy {} is given `{}` twice", site.name, key.name()));
                return Err(error.remedy("it holds for the whole galaxy: give it to one of its groups"));
            }
            site.section.insert(Entry { key, ..entry.clone() });
        }
    }
    Ok(sites.into_iter().map(|(_, site)| site).collect())
}

/// The mass, the position and the velocity of each of `sites`.
pub(super) fn centres(sites: &[Site], recipes: &[Recipe], scene: &Scene) -> Result<Vec<Body>, InputError> {
    let mut centres = vec![None; sites.len()];
    while let Some(first) = centres.iter().position(Option::is_none) {
        let before = centres.iter().flatten().count();
        // Those that stand still come first, since an orbit in a background feels them too.
        let mut numbered: Vec<_> = sites.iter().enumerate().collect();
        numbered.sort_by_key(|(_, site)| orbits::orbit_entry(&site.section).is_some());
        for (number, site) in numbered {
            if centres[number].is_none() {
                let placer = Placer { sites, recipes, scene, centres: &centres };
                centres[number] = placer.centre(site).map_err(|error| error.about(&site.name))?;
            }
        }
        if centres.iter().flatten().count() == before {
            let cause =
                format_args!("the orbit of {} leads back to a galaxy that is not yet placed", sites[first].name);
            return Err(orbits::refuse(&sites[first].section, cause).remedy("give one of them a position"));
        }
    }
    Ok(centres.into_iter().flatten().collect())
}

struct Placer<'a> {
    sites: &'a [Site<'a>],
    recipes: &'a [Recipe<'a>],
    scene: &'a Scene<'a>,
    centres: &'a [Option<Body>],
}

impl Placer<'_> {
    /// `None` while what it orbits is not yet placed.
    fn centre(&self, Site { parts, section, .. }: &Site) -> Result<Option<Body>, InputError> {
        let Scene { measures, gravitational_constant, surroundings, .. } = *self.scene;
        let mass = parts.iter().map(|(_, part)| part.component.distribution.mass()).sum();
        if orbits::orbit_entry(section).is_none() {
            let read =
                |key, dimension| section.read(key, |it| measures.vector(it, dimension)).map(Option::unwrap_or_default);
            let (position, velocity) = (read(keys::CENTRE, Dimension::LENGTH)?, read(keys::DRIFT, Dimension::SPEED)?);
            return Ok(Some(Body { mass, position, velocity, ..Body::default() }));
        }
        if let Some(entry) = section.get(keys::CENTRE).or(section.get(keys::DRIFT)) {
            let error = entry.refuse(format_args!("`orbit` and `{}` are both given", entry.key.name()));
            return Err(error.remedy("an orbit sets the position and the velocity: keep one or the other"));
        }
        let aimless =
            || orbits::refuse(section, "the orbit does not say what it is around").remedy("add around = \"NAME\"");
        let around = section.get(keys::AROUND).ok_or_else(aimless)?;
        let body = Body { mass, ..Body::default() };
        let host = match surroundings.centre_of(around.text()?) {
            Some(position) => Host { centre: Body { position, ..Body::default() }, parts: self.parts_at(position) },
            None => match self.host(around)? {
                Some(host) => host,
                None => return Ok(None),
            },
        };
        if surroundings.centre_of(around.text()?).is_some() || !host.parts.is_empty() && host.centre.mass > 0.0 {
            return surroundings.launch_about(body, section, &host, measures, gravitational_constant).map(Some);
        }
        let host = host.centre;
        let strength = gravitational_constant * (host.mass + if host.pinned { 0.0 } else { mass });
        let (position, velocity) = orbits::relative_state(section, measures, strength)?;
        let (position, velocity) = (vector::add(host.position, position), vector::add(host.velocity, velocity));
        Ok(Some(Body { position, velocity, ..body }))
    }

    fn parts_of(&self, site: &Site) -> Vec<Distribution> {
        site.parts.iter().map(|(_, part)| part.component.distribution.clone()).collect()
    }

    /// The parts of the galaxies whose centre is at this `position`.
    fn parts_at(&self, position: Vector) -> Vec<Distribution> {
        let is_there = |(_, centre): &(_, &Option<Body>)| centre.as_ref().is_some_and(|it| it.position == position);
        let new = self.sites.iter().zip(self.centres).filter(is_there).flat_map(|(site, _)| self.parts_of(site));
        let drawn = self.scene.groups.iter().filter_map(|group| group.model.as_ref());
        new.chain(drawn.filter(|model| model.centre == position).map(GroupModel::distribution)).collect()
    }

    /// The galaxy, the group or the body that `around` names. A component stands for its whole galaxy, and what has no
    /// model is a point.
    fn host(&self, around: &Entry) -> Result<Option<Host>, InputError> {
        let (name, Scene { bodies, groups, .. }) = (around.text()?, *self.scene);
        let has_part = |site: &Site| site.parts.iter().any(|&(part, _)| self.recipes[part].name == name);
        if let Some(number) = self.sites.iter().position(|site| site.name == name || has_part(site)) {
            return Ok(self.centres[number]
                .clone()
                .map(|centre| Host { centre, parts: self.parts_of(&self.sites[number]) }));
        }
        let galaxies = || groups.iter().map(|it| (it, it.model.as_ref().map_or(&it.name, |model| &model.galaxy)));
        if let Some((_, wanted)) = galaxies().find(|(group, galaxy)| group.name == name || *galaxy == name) {
            let members = || galaxies().filter(|(_, galaxy)| *galaxy == wanted).map(|(group, _)| group);
            let models = || members().filter_map(|group| group.model.as_ref());
            let mut centre = bodies.barycentre(members().flat_map(|group| group.members.clone()));
            if let Some(held) = models().find(|model| self.scene.surroundings.about(model.centre).next().is_some()) {
                (centre.position, centre.velocity) = (held.centre, [0.0; 3]);
            }
            return Ok(Some(Host { centre, parts: models().map(GroupModel::distribution).collect() }));
        }
        let body = bodies.names().find(|&(_, other)| other == name).and_then(|(id, _)| bodies.index_of(id));
        body.map(|index| Some(Host { centre: bodies.get(index), parts: Vec::new() })).ok_or_else(|| {
            let new = self.sites.iter().map(|site| &site.name);
            let names = new.chain(galaxies().map(|(_, galaxy)| galaxy)).map(String::as_str);
            let names = names.chain(self.scene.surroundings.iter().map(|(name, _)| name));
            orbits::no_such_name(name, names.chain(bodies.names().map(|(_, name)| name))).at(around.origin.place())
        })
    }
}
