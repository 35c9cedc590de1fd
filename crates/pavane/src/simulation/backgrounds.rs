//! The fixed potentials of a simulation.

use pavane_core::forces::Background;
use pavane_formats::InputError;

use super::{ModelSpec, Readiness, Simulation};
use crate::Setup;
use crate::scenario::{Role, Section};

impl Simulation {
    /// Adds a fixed potential. It takes its model's parameters, a `position` and a `name` for orbits to be around.
    ///
    /// ```
    /// use pavane::{BodySpec, ModelSpec, Simulation};
    ///
    /// let mut sim = Simulation::with_units("kpc", "Myr", "Msun")?;
    /// sim.add_background(ModelSpec::new("milky_way").name("Galaxy"))?;
    /// sim.add(BodySpec::named("Sun").mass(1.0).around("Galaxy").a(8.2))?;
    /// sim.run("1 Gyr")?;
    /// let [x, y, _] = sim.bodies().positions()[0];
    /// assert!((x.hypot(y) - 8.2).abs() < 1e-12);
    /// # Ok::<(), pavane::Error>(())
    /// ```
    pub fn add_background(&mut self, model: ModelSpec) -> Result<(), InputError> {
        let mut sections = self.scenario.backgrounds.clone();
        sections.push(model.section(Role::Background)?);
        self.surround(sections)
    }

    /// Takes out every background.
    pub fn remove_backgrounds(&mut self) -> Result<(), InputError> {
        self.surround(Vec::new())
    }

    /// The backgrounds, with their names.
    pub fn backgrounds(&self) -> impl Iterator<Item = (&str, &Background)> {
        self.setup.backgrounds()
    }

    fn surround(&mut self, backgrounds: Vec<Section>) -> Result<(), InputError> {
        let mut scenario = self.scenario.clone();
        scenario.backgrounds = backgrounds;
        (self.setup, self.scenario, self.readiness) = (Setup::read(&scenario, true)?, scenario, Readiness::Changed);
        Ok(())
    }
}
