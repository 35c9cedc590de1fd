//! From recipes to bodies: everything is checked first, and then drawn.

use std::ops::Range;

use pavane_core::Bodies;
use pavane_core::machine::{Interrupt, Workers};
use pavane_core::models::{self, SwarmSampler};
use pavane_formats::InputError;

use super::anchor::Anchor;
use super::galaxies::Galaxies;
use super::group::Group;
use super::measures::Measures;
use super::recipe::{Contents, Recipe};
use super::{Hardware, Surroundings};
use crate::scenario::Section;

/// What new groups are put among.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub settings: &'a Section,
    pub measures: &'a Measures,
    pub gravitational_constant: f64,
    pub bodies: &'a Bodies,
    /// Those whose bodies are in place.
    pub groups: &'a [Group],
    pub surroundings: &'a Surroundings,
}

/// Groups that have been checked, and can be drawn without fail.
pub(crate) struct Blueprint {
    /// One for each recipe.
    pub groups: Vec<Group>,
    pub notes: Vec<String>,
    /// That of each body, for each group.
    radii: Vec<f64>,
    galaxies: Galaxies,
    swarms: Vec<(SwarmSampler, Anchor, Range<usize>)>,
    gravitational_constant: f64,
    seed: u64,
    workers: Workers,
}

impl Blueprint {
    /// For `recipes` whose bodies are to have the indices `members`.
    pub fn new(recipes: &[Recipe], members: &[Range<usize>], scene: &Scene) -> Result<Self, InputError> {
        let (mut groups, mut swarms) = (Vec::new(), Vec::new());
        for (recipe, members) in recipes.iter().zip(members) {
            let mut group = Group { softening: recipe.softening, ..Group::new(recipe.name.clone(), members.clone()) };
            match &recipe.contents {
                Contents::Part(part) => group.model_softening = part.component.distribution.softening(recipe.count),
                Contents::Swarm(swarm, masses) => {
                    let anchor = Anchor::find(swarm, recipe.section, scene).map_err(|it| it.about(&recipe.name))?;
                    let sampler = SwarmSampler { scatter: swarm.scatter, mass: swarm.mass, masses: masses.clone() };
                    swarms.push((sampler, anchor, members.clone()));
                    group.swarm = Some(swarm.clone());
                }
            }
            groups.push(group);
        }
        let mut notes = recipes.iter().filter_map(|recipe| recipe.note.clone()).collect();
        Ok(Self {
            seed: super::seed(scene.settings)?,
            workers: Hardware::new(scene.settings)?.machine(Interrupt::default()).workers,
            galaxies: Galaxies::new(recipes, &mut groups, &mut notes, scene)?,
            radii: recipes.iter().map(|recipe| recipe.radius).collect(),
            gravitational_constant: scene.gravitational_constant,
            groups,
            notes,
            swarms,
        })
    }

    /// Fills in the members of its groups, for which `bodies` has [grown](Bodies::grow).
    pub fn draw(&self, bodies: &mut Bodies) {
        self.galaxies.draw(bodies, self.seed, &self.workers);
        for (sampler, Anchor { centre, axes }, members) in &self.swarms {
            let strength = |mass| centre.strength(mass, self.gravitational_constant);
            sampler.fill(bodies, members.clone(), &strength, self.seed, &self.workers);
            models::place(bodies, members.clone(), *axes, &centre.point);
        }
        for (group, &radius) in self.groups.iter().zip(&self.radii).filter(|&(_, &radius)| radius > 0.0) {
            bodies.sizes_mut().1[group.members.clone()].fill(radius);
        }
    }
}
