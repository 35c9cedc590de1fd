//! Galaxies brought into equilibrium, drawn and put in their places.

use std::ops::Range;

use pavane_core::gravity::Kernel;
use pavane_core::machine::Workers;
use pavane_core::models::{self, Component, Galaxy, Potential, Sampler};
use pavane_core::text::rounded;
use pavane_core::{Bodies, Body, Vector};
use pavane_formats::InputError;

use super::blueprint::Scene;
use super::group::{self, Group, GroupModel};
use super::models::model_entry;
use super::placing::{self, Site};
use super::recipe::{Part, Recipe};
use crate::scenario::{Role, keys};

/// A component with more than these shares of its mass out of equilibrium gets a note, or is refused.
const WORTH_A_NOTE: f64 = 0.02;
const UNUSABLE: f64 = 0.25;

/// Galaxies that have been checked.
pub(super) struct Galaxies(Vec<Prepared>);

struct Prepared {
    centre: Body,
    axes: [Vector; 3],
    /// Whether backgrounds hold it in its place.
    is_held: bool,
    parts: Vec<(Component, Sampler, Range<usize>)>,
}

impl Galaxies {
    /// Those among `recipes`. It completes their `groups`, and adds to the `notes`.
    pub fn new(
        recipes: &[Recipe],
        groups: &mut [Group],
        notes: &mut Vec<String>,
        scene: &Scene,
    ) -> Result<Self, InputError> {
        let (sites, mut planner) = (placing::sites(recipes)?, Planner { groups, notes });
        let prepare = |(site, centre)| {
            planner.note_overlap(site, &centre, scene);
            planner.prepare(site, centre, recipes, scene)
        };
        sites.iter().zip(placing::centres(&sites, recipes, scene)?).map(prepare).collect::<Result<_, _>>().map(Self)
    }

    pub fn draw(&self, bodies: &mut Bodies, seed: u64, workers: &Workers) {
        for Prepared { centre, axes, is_held, parts } in &self.0 {
            for (_, sampler, members) in parts {
                sampler.fill(bodies, members.clone(), seed, workers);
            }
            if centre.mass > 0.0 && !is_held {
                let parts: Vec<_> = parts.iter().map(|(component, _, members)| (component, members.clone())).collect();
                models::balance(bodies, &parts);
            }
            for (.., members) in parts {
                models::place(bodies, members.clone(), *axes, centre);
            }
        }
    }
}

struct Planner<'a> {
    /// One for each recipe.
    groups: &'a mut [Group],
    notes: &'a mut Vec<String>,
}

impl Planner<'_> {
    fn note_overlap(&mut self, site: &Site, centre: &Body, scene: &Scene) {
        let mut others = scene.groups.iter().chain(&*self.groups).filter_map(|group| group.model.as_ref());
        if let Some(other) = others.find(|other| other.centre == centre.position) {
            self.notes.push(format!(
                "{} and {} have one centre, but neither is in equilibrium with the other: make them one galaxy",
                other.galaxy, site.name
            ));
        }
    }

    fn prepare(
        &mut self,
        site: &Site,
        centre: Body,
        recipes: &[Recipe],
        scene: &Scene,
    ) -> Result<Prepared, InputError> {
        let Scene { settings, measures, gravitational_constant, .. } = *scene;
        let (of_run, tilt) =
            (group::softening(settings, keys::SOFTENING, measures)?, group::tilt(&site.section, measures)?);
        // A black hole is softened as the finest of its companions.
        let finest = site.parts.iter().filter_map(|&(part, _)| self.groups[part].model_softening).reduce(f64::min);
        let (mut components, mut axes) = (Vec::new(), Default::default());
        for &(part, Part { model, planar, component }) in &site.parts {
            let group = &mut self.groups[part];
            if component.distribution.profile().is_none() {
                group.model_softening = finest;
            }
            let galaxy = site.name.clone();
            axes = group
                .model
                .insert(GroupModel { model: *model, planar: *planar, galaxy, centre: centre.position, tilt })
                .axes();
            let softening = group.softening.or(of_run).or(group.model_softening).unwrap_or(0.0);
            components.push(Component { softening, ..component.clone() });
        }

        let kernel = settings.read(keys::KERNEL, |entry| entry.choice(Kernel::ALL, Kernel::name))?.unwrap_or_default();
        let holding = scene.surroundings.about(centre.position).filter(|_| centre.velocity == [0.0; 3]);
        let backgrounds: Vec<_> = holding.filter_map(|it| it.model.potential(gravitational_constant)).collect();
        let is_flattened = |it: &dyn Potential| {
            let reach = site.parts[0].1.component.distribution.profile().map_or(1.0, |profile| profile.scale());
            it.potential_at([reach, 0.0, 0.0]) != it.potential_at([0.0, 0.0, reach])
        };
        if tilt[0] % 180.0 != 0.0 && backgrounds.iter().any(|background| is_flattened(&**background)) {
            self.notes.push(format!("{} is tilted in a flattened background, so it is not in equilibrium", site.name));
        }
        let galaxy = Galaxy { components: &components, backgrounds: &backgrounds, kernel, gravitational_constant };
        let mut parts = Vec::new();
        for (number, &(part, _)) in site.parts.iter().enumerate() {
            let Recipe { section, name, .. } = &recipes[part];
            let origin = model_entry(section, Role::Group).map_or(&section.origin, |entry| &entry.origin);
            let sampler = galaxy.sampler(number).map_err(|flaw| {
                origin
                    .refuse(flaw)
                    .about(name)
                    .remedy("give it a mass, or the centre of a background or of a galaxy that has one")
            })?;
            let (cause, remedy) = unrest(&components[number], sampler.unsettled());
            match sampler.unsettled() {
                ..=WORTH_A_NOTE => {}
                ..=UNUSABLE => self.notes.push(format!("{name}: {cause}, so it will first settle: {remedy}")),
                _ => return Err(origin.refuse(cause).about(name).remedy(remedy)),
            }
            parts.push((components[number].clone(), sampler, self.groups[part].members.clone()));
        }
        Ok(Prepared { centre, axes, is_held: !backgrounds.is_empty(), parts })
    }
}

/// What is wrong with a `component` that has this `share` of its mass out of equilibrium, and what to do.
fn unrest(component: &Component, share: f64) -> (String, &'static str) {
    let percent = rounded(100.0 * share, 2);
    if component.distribution.thickness().is_some() {
        let cause = format!("{percent}% of its mass is too hot at this Toomre Q for any rotation to balance");
        (cause, "lower `toomre_q`, or add a halo or a bulge")
    } else {
        let cause = format!("its distribution function is negative, by {percent}% of its mass, in this potential");
        (cause, "use a model with a cusp, a shorter softening, or velocities = \"circular\" and axis = \"random\"")
    }
}
