//! A run that a program builds, changes and drives.

mod backgrounds;
mod course;
mod editing;
mod history;
mod measuring;
mod models;
mod moving;
mod saved;
mod settings;
mod spec;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use pavane_core::gravity::Dynamics;
use pavane_core::integrate::{Checkpoint, Method, Work};
use pavane_core::machine::Interrupt;
use pavane_core::units::Units;
use pavane_core::{Bodies, BodyId};
use pavane_formats::InputError;

pub use self::course::Course;
pub use self::models::ModelSpec;
pub use self::moving::Leg;
pub(crate) use self::saved::Saved;
use self::settings::{RECENTRE, frames_entry, settled};
pub use self::spec::BodySpec;
use crate::run::{Fate, Journal, State};
use crate::scenario::{Entry, GROUPS_ARE_ONE, Origin, Past, keys};
use crate::{Group, LoggedEvent, Plan, Run, RunFolder, Scenario, Setup, Which, plan};

/// Bodies and settings, to be run in as many calls as you like, and changed between them.
///
/// Unless something is changed, the bits are those of one long run, and of the command. A change to the bodies, the
/// forces or the method starts the integrator afresh, and errors then count from there.
///
/// ```
/// use pavane::{BodySpec, Simulation};
///
/// let mut sim = Simulation::load("outer-planets")?;
/// sim.run("500 yr")?;
///
/// let mut heavy = sim.clone();
/// heavy.update("Jupiter", BodySpec::new().mass("10 Mjup"))?;
/// heavy.set("tolerance", 1e-12)?;
/// for sim in [&mut sim, &mut heavy] {
///     sim.run("1000 yr")?;
///     println!("Saturn has e = {:.3}", sim.orbit("Saturn", &["Sun".into()])?.elements.eccentricity);
/// }
/// # Ok::<(), pavane::Error>(())
/// ```
pub struct Simulation {
    /// The settings alone. Their bare numbers are in the run's units.
    scenario: Scenario,
    /// The units and G alone.
    setup: Setup,
    run: Run,
    groups: Vec<Group>,
    names: BTreeSet<(String, BodyId)>,
    readiness: Readiness,
    /// Whether a program chose the frames. Those of a scenario file suit only the file's own end time.
    keeps_frames: bool,
    /// Those not yet taken, but for the run's own.
    warnings: Vec<String>,
    has_warned_of_energy: bool,
}

/// How much has been checked since the last change.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Readiness {
    Changed,
    ToMeasure,
    ToMove,
}

impl Simulation {
    /// The start of `scenario`, which need have no bodies yet. One that was loaded from a run or from a saved
    /// simulation goes on to the same bits.
    pub fn new(scenario: &Scenario) -> Result<Self, InputError> {
        let mut setup = Setup::read(scenario, true)?;
        if let Some(entry) = scenario.settings.get(keys::BARYCENTRIC).filter(|_| setup.bodies().is_empty()) {
            return Err(entry.refuse("there are no bodies to shift yet").remedy(RECENTRE));
        }
        let settings = settled(scenario, &setup)?;
        let (bodies, groups, warnings) = setup.hand_over();
        let draft = Plan::draft(&settings, setup.clone())?;
        let (stored, keeps_frames) = match &scenario.past {
            Some(Past::Folder(folder)) => (folder.last_state()?, false),
            Some(Past::Saved(saved)) => {
                (Some((saved.run.clone().into_owned(), saved.integrator.clone())), saved.keeps_frames)
            }
            None => (None, false),
        };
        let stored = stored.filter(|(state, _)| state.time == draft.start() && state.bodies.iter().eq(bodies.iter()));
        let goes_on = stored.is_some();
        let (state, checkpoint) = stored.unwrap_or_else(|| (State::new(&draft, bodies), None));
        let keeps_frames = keeps_frames || frames_entry(&settings).is_some_and(|entry| !entry.origin.is_file());
        let mut sim = Self { groups, warnings, keeps_frames, ..Self::assemble(settings, &draft, state, checkpoint)? };
        match &scenario.past {
            Some(Past::Folder(folder)) if goes_on => sim.recall(folder)?,
            Some(Past::Saved(saved)) if goes_on => sim.run.journal = Some(saved.journal.clone().into_owned()),
            _ => {}
        }
        Ok(sim)
    }

    /// Takes back what the last state of a `folder` does not tell: its groups, and where it was going.
    fn recall(&mut self, folder: &RunFolder) -> Result<(), InputError> {
        let original = folder.scenario()?;
        let setup = Setup::new(&original)?;
        // Groups that differ in softening were told apart when the folder was read.
        if self.groups.iter().all(|group| group.softening.is_none() && group.model.is_none()) {
            self.groups =
                setup.groups_among(self.bodies()).into_iter().filter(|group| !group.name.is_empty()).collect();
        }
        // The first folders said what became of collisions even if none could happen.
        if self.scenario.settings.get(keys::COLLISIONS).is_some_and(|entry| entry.origin.is_file())
            && self.run.bodies().radii().iter().all(|&radius| radius == 0.0)
        {
            self.scenario.settings.remove(keys::COLLISIONS);
        }
        if self.run.state.aftermath.count > 0 {
            let events = folder.events()?;
            let mut seen = BTreeSet::new();
            let is_last =
                |event: &&LoggedEvent| self.run.bodies().index_of(event.ids[0]).is_none() && seen.insert(event.ids[0]);
            let mut fates = Vec::from_iter(
                events.iter().rev().filter(is_last).map(|event| Fate { event: event.clone(), mass: 0.0 }),
            );
            fates.reverse();
            self.run.journal = Some(Journal { events, fates, substeps: Vec::new() });
        }
        self.warnings.retain(|note| note != GROUPS_ARE_ONE);
        for entry in [keys::UNTIL, keys::ONLY].iter().filter_map(|key| original.settings.get(key)) {
            if self.scenario.settings.get(entry.key).is_none() {
                self.scenario.settings.insert(entry.clone());
            }
        }
        Ok(())
    }

    fn assemble(
        mut scenario: Scenario,
        draft: &Plan,
        state: State,
        checkpoint: Option<Checkpoint>,
    ) -> Result<Self, InputError> {
        scenario.settings.remove(keys::START);
        let foreign = |conflict| InputError::new(format_args!("the integrator {conflict}"));
        let mut run = Run::restore(draft, state, checkpoint).map_err(foreign)?;
        run.journal = Some(Journal::default());
        Ok(Self {
            names: run.bodies().names().map(|(id, name)| (name.to_owned(), id)).collect(),
            has_warned_of_energy: run.warning().is_some(),
            run,
            setup: draft.setup().clone(),
            scenario,
            groups: Vec::new(),
            readiness: Readiness::Changed,
            keeps_frames: false,
            warnings: Vec::new(),
        })
    }

    /// One with no bodies yet, in units such as `au`, `yr` and `Msun`.
    pub fn with_units(length: &str, time: &str, mass: &str) -> Result<Self, InputError> {
        Self::new(&Scenario::new(NAME).with("units", [length, time, mass])?)
    }

    /// One with no bodies yet and no units, in which G has this value.
    pub fn with_constant(gravitational_constant: f64) -> Result<Self, InputError> {
        Self::new(&Scenario::new(NAME).with("G", gravitational_constant)?)
    }

    /// An example, a scenario, a table of bodies, the last state of a run, or what [`save`](Self::save) wrote.
    pub fn load(input: impl AsRef<Path>) -> Result<Self, InputError> {
        Self::new(&Scenario::load(input)?)
    }

    /// The short name of its scenario.
    pub fn name(&self) -> &str {
        self.scenario.name()
    }

    /// Its units, if it has any.
    pub fn units(&self) -> Option<&Units> {
        self.setup.units()
    }

    /// G.
    pub fn gravitational_constant(&self) -> f64 {
        self.setup.gravitational_constant()
    }

    /// The integrator and the forces that its settings come to.
    pub fn methods(&self) -> Result<(Method, Dynamics), InputError> {
        if self.readiness > Readiness::Changed {
            return Ok((self.run.state.method, self.run.state.dynamics));
        }
        let (scenario, setup) = self.present(self.scenario.clone());
        Plan::draft(&scenario, setup).map(|draft| (*draft.method(), *draft.dynamics()))
    }

    /// The time of its bodies.
    pub fn time(&self) -> f64 {
        self.run.time()
    }

    /// The bodies. After an error they are in their last good state.
    pub fn bodies(&self) -> &Bodies {
        self.run.bodies()
    }

    /// How many bodies there are.
    pub fn len(&self) -> usize {
        self.bodies().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bodies().is_empty()
    }

    /// The bodies from one table or one model, or were added together under a name, with their present indices.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The row of a body in the columns of [`bodies`](Self::bodies).
    pub fn index(&self, body: impl Into<Which>) -> Result<usize, InputError> {
        let body = body.into();
        let found = body.resolve(self.bodies(), |name| self.called(name).take(2).collect());
        found.map_err(|error| self.fate_of(&body).unwrap_or(error))
    }

    fn called(&self, name: &str) -> impl Iterator<Item = BodyId> {
        self.names.range((name.to_owned(), BodyId(0))..=(name.to_owned(), BodyId(u64::MAX))).map(|&(_, id)| id)
    }

    fn indices(&self, bodies: &[Which]) -> Result<Vec<usize>, InputError> {
        bodies.iter().map(|body| self.index(body.clone())).collect()
    }

    /// The steps and force evaluations so far.
    pub fn work(&self) -> Work {
        self.run.work()
    }

    /// What the user should be told and has not yet been: how the input was read, and any loss of accuracy.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let energy = self.run.warning().filter(|_| !self.has_warned_of_energy).map(str::to_owned);
        self.has_warned_of_energy = self.run.warning().is_some();
        self.warnings.drain(..).chain(energy).collect()
    }

    /// The means to stop its work from another thread. Clear it to go on.
    pub fn interrupt(&self) -> &Interrupt {
        self.run.interrupt()
    }

    /// The settings and the present bodies, as a plan takes them.
    fn present(&self, mut scenario: Scenario) -> (Scenario, Setup) {
        scenario.settings.insert(Entry::of_number(keys::START, self.time(), Origin::Call));
        (scenario, self.setup.holding(self.bodies().clone(), &self.groups))
    }

    /// Takes any changes through a plan, which checks as much as is `needed`.
    fn prepare(&mut self, needed: Readiness) -> Result<(), InputError> {
        if self.readiness >= needed {
            return Ok(());
        }
        let (scenario, setup) = self.present(self.scenario.clone());
        let mut plan = Plan::draft(&scenario, setup)?;
        if needed == Readiness::ToMeasure {
            plan::check_apart(self.bodies(), plan.dynamics(), |_| None)?;
        } else if self.is_empty() {
            return Err(InputError::new("there are no bodies to run").remedy("add some first"));
        } else {
            plan.check_motion(&scenario)?;
        }
        self.run.adopt(&plan).map_err(InputError::new)?;
        self.has_warned_of_energy &= self.run.warning().is_some();
        for note in plan.setup().notes() {
            if !self.warnings.contains(note) {
                self.warnings.push(note.clone());
            }
        }
        self.readiness = needed;
        Ok(())
    }
}

/// What a simulation is called unless it was loaded.
const NAME: &str = "simulation";

impl Clone for Simulation {
    /// A copy that goes on to the same bits, with an [`Interrupt`] of its own.
    fn clone(&self) -> Self {
        Self {
            scenario: self.scenario.clone(),
            setup: self.setup.clone(),
            run: self.run.twin(),
            groups: self.groups.clone(),
            names: self.names.clone(),
            readiness: Readiness::Changed,
            warnings: self.warnings.clone(),
            ..*self
        }
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Simulation");
        fields.field("time", &self.time()).field("bodies", &self.len()).field("settings", &self.settings());
        fields.finish_non_exhaustive()
    }
}
