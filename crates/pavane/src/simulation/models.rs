//! Adding bodies that are drawn from models.

use std::ops::Range;

use pavane_formats::InputError;

use super::Simulation;
use crate::plan::{self, Blueprint, Recipe, Scene};
use crate::scenario::{Role, Section};
use crate::{Columns, Value};

/// A model with its parameters, and the other keys of a scenario's `[[group]]`, for
/// [`Simulation::add_model`]; or those of a `[[background]]`. A value is a number in the units of the run, or text
/// with a unit.
#[derive(Clone, Debug)]
#[must_use]
pub struct ModelSpec {
    kind: String,
    keys: Vec<(String, Value)>,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $key:ident;)*) => {
        $($(#[$doc])*
        pub fn $key(self, value: impl Into<Value>) -> Self {
            self.with(stringify!($key), value)
        })*
    };
}

impl ModelSpec {
    /// One of this `kind`, such as `plummer`.
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.to_owned(), keys: Vec::new() }
    }

    /// Gives any parameter of the model, such as `concentration`, or any other key, such as `orbit.q`.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.keys.push((key.to_owned(), value.into()));
        self
    }

    setters! {
        /// What to call it.
        name;
        /// How many bodies to draw.
        count;
        /// The mass of the model.
        mass;
        /// Its scale radius.
        scale_radius;
        /// The radius of each body. It is the group's `radius`, whatever the model means by that word.
        body_radius;
        /// Where its centre is.
        position;
        /// How its centre moves.
        velocity;
    }

    pub(super) fn section(&self, role: Role) -> Result<Section, InputError> {
        Section::of_model(role, &self.kind, &self.keys)
    }
}

impl Simulation {
    /// Adds a group that is drawn from a model, and returns its indices. It is in equilibrium on its own, unless it is
    /// a [`Swarm`](crate::Swarm) about bodies that are there already.
    ///
    /// ```
    /// use pavane::{ModelSpec, Simulation};
    ///
    /// let mut sim = Simulation::with_units("pc", "Myr", "Msun")?;
    /// sim.add_model(ModelSpec::new("plummer").count(1000).mass(600.0).scale_radius("1 pc").with("masses", "kroupa"))?;
    /// let totals = sim.conserved()?;
    /// assert!((totals.kinetic / totals.potential + 0.5).abs() < 0.2);
    /// # Ok::<(), pavane::Error>(())
    /// ```
    pub fn add_model(&mut self, model: ModelSpec) -> Result<Range<usize>, InputError> {
        self.add_models(&[model])
    }

    /// Adds several such groups, as the `[[group]]` sections of one scenario would. Those that name the same `galaxy`,
    /// or name none and are not placed, are in equilibrium together.
    ///
    /// ```
    /// use pavane::{ModelSpec, Simulation};
    ///
    /// let mut sim = Simulation::with_units("kpc", "Myr", "Msun")?;
    /// let added = sim.add_models(&[
    ///     ModelSpec::new("nfw").count(2000).mass(1e12).scale_radius(20.0).with("concentration", 10.0),
    ///     ModelSpec::new("disk").count(1000).mass(5e10).scale_radius(3.0).with("toomre_q", 1.5),
    /// ])?;
    /// assert_eq!(added, 0..3000);
    /// # Ok::<(), pavane::InputError>(())
    /// ```
    pub fn add_models(&mut self, models: &[ModelSpec]) -> Result<Range<usize>, InputError> {
        let sections = models.iter().map(|model| model.section(Role::Group)).collect::<Result<Vec<_>, _>>()?;
        let mut recipes: Vec<Recipe> = Vec::new();
        for section in &sections {
            let names = || self.groups.iter().map(|it| &it.name).chain(recipes.iter().map(|it| &it.name));
            let recipe = Recipe::read(section, &self.setup.measures, |name| names().any(|other| other == name))?;
            recipes.push(recipe.ok_or_else(|| InputError::new("a model takes no `file`").remedy("use add_file"))?);
        }
        for (number, Recipe { name, .. }) in recipes.iter().enumerate() {
            self.check_new_group(name)?;
            if recipes[..number].iter().any(|other| other.name == *name) {
                return Err(InputError::new(format_args!("two groups are called `{name}`")).remedy("rename one"));
            }
        }
        plan::check_room(recipes.iter())?;
        let (first, mut end) = (self.len(), self.len());
        let next = |recipe: &Recipe| {
            end += recipe.count;
            end - recipe.count..end
        };
        let members: Vec<_> = recipes.iter().map(next).collect();
        let constant = self.gravitational_constant();
        let scene = Scene {
            settings: &self.scenario.settings,
            measures: &self.setup.measures,
            gravitational_constant: constant,
            bodies: self.bodies(),
            groups: &self.groups,
            surroundings: &self.setup.surroundings,
        };
        let blueprint = Blueprint::new(&recipes, &members, &scene)?;

        // The new bodies follow the old, so the integrator need not know of them until they have passed.
        let bodies = &mut self.run.state.bodies;
        plan::grow(bodies, end - first)?;
        blueprint.draw(bodies);
        let drawn =
            Columns::new(&bodies.masses()[first..], &bodies.positions()[first..], &bodies.velocities()[first..]);
        if let Err(error) = drawn.check(end - first, constant) {
            bodies.ungrow(end - first);
            return Err(error.about("the bodies that were drawn"));
        }
        if end > first {
            self.edit();
        }
        self.groups.extend(blueprint.groups);
        self.warnings.extend(blueprint.notes);
        Ok(first..end)
    }
}
