//! A run that a program builds, changes and drives.

mod course;
mod editing;
mod moving;
mod saved;
mod spec;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use pavane_core::analysis::{Conserved, Drift};
use pavane_core::gravity::Dynamics;
use pavane_core::integrate::{Checkpoint, Method, Work};
use pavane_core::machine::Interrupt;
use pavane_core::units::{Dimension, Units};
use pavane_core::{Bodies, BodyId, Vector};
use pavane_formats::InputError;

pub use self::course::Course;
pub use self::moving::Leg;
pub(crate) use self::saved::Saved;
pub use self::spec::BodySpec;
use crate::run::State;
use crate::scenario::{Entry, Origin, Past, Typed, keys, path_of};
use crate::which::{self, Which};
use crate::{Error, Field, Group, Orbit, Plan, Run, Scenario, Setup, Value, plan};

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
    /// The start of `scenario`, which need have no bodies yet. One that was loaded from a run or from a saved simulation
    /// goes on to the same bits.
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
        let (state, checkpoint) = match stored {
            Some((state, checkpoint)) if state.time == draft.start() && state.bodies.iter().eq(bodies.iter()) => {
                (state, checkpoint)
            }
            _ => (State::new(&draft, bodies), None),
        };
        let keeps_frames = keeps_frames || frames_entry(&settings).is_some_and(|entry| !entry.origin.is_file());
        Ok(Self { groups, warnings, keeps_frames, ..Self::assemble(settings, &draft, state, checkpoint)? })
    }

    fn assemble(
        mut scenario: Scenario,
        draft: &Plan,
        state: State,
        checkpoint: Option<Checkpoint>,
    ) -> Result<Self, InputError> {
        scenario.settings.remove(keys::START);
        let foreign = |conflict| InputError::new(format_args!("the integrator {conflict}"));
        Ok(Self {
            names: state.bodies.names().map(|(id, name)| (name.to_owned(), id)).collect(),
            has_warned_of_energy: state.warning.is_some(),
            run: Run::restore(draft, state, checkpoint).map_err(foreign)?,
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

    /// Changes the setting with this [keyword](crate::Key::keyword). Setting `start` sets the clock.
    pub fn set(&mut self, keyword: &str, value: impl Into<Value>) -> Result<(), InputError> {
        self.configure(&[(keyword, Some(value.into()))])
    }

    /// Changes several settings at once, and removes those whose value is `None`. After a refusal none has changed.
    pub fn configure(&mut self, settings: &[(&str, Option<Value>)]) -> Result<(), InputError> {
        let mut scenario = self.scenario.clone();
        for (keyword, value) in settings {
            let path = path_of(keyword)?;
            let remedy = match path.split('.').next() {
                Some("units") => Some("load a saved copy with other --units, which converts it"),
                Some("body" | "group") => Some("change the bodies with add, add_many, add_file, update and remove"),
                _ => (path == keys::BARYCENTRIC.path).then_some(RECENTRE),
            };
            if let Some(remedy) = remedy {
                return Err(
                    InputError::new(format_args!("`{keyword}` applies only when a simulation is made")).remedy(remedy)
                );
            }
            scenario.put(keyword, value.as_ref())?;
        }
        let chooses_frames = settings.iter().any(|(keyword, _)| path_of(keyword).is_ok_and(is_about_frames));
        displace_older_frames(&mut scenario, &self.scenario, settings.iter().map(|(keyword, _)| *keyword));
        let draft = Plan::draft(&scenario, Setup::read(&scenario, true)?)?;
        let constant = draft.dynamics().gravitational_constant;
        crate::Columns { masses: Some(self.bodies().masses()), ..Default::default() }.check(self.len(), constant)?;

        if scenario.settings.get(keys::START).is_some() && draft.start() != self.time() {
            let state = self.run.edit();
            (state.time, state.start) = (draft.start(), draft.start());
        }
        scenario.settings.remove(keys::START);
        self.keeps_frames = (self.keeps_frames || chooses_frames) && frames_entry(&scenario).is_some();
        (self.scenario, self.setup, self.readiness) = (scenario, draft.setup().clone(), Readiness::Changed);
        Ok(())
    }

    /// The keyword and the value of each setting that has been given. Any other has its default.
    pub fn settings(&self) -> Vec<(String, Value)> {
        fn value(entry: &Entry) -> Value {
            match &entry.value {
                Typed::Word(word) => word.into(),
                Typed::List(items) => Value::List(items.iter().map(value).collect()),
            }
        }
        let given = keys::KEYS.iter().filter_map(|key| Some((key.keyword()?, self.scenario.settings.get(key)?)));
        given.map(|(keyword, entry)| (keyword, value(entry))).collect()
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
        Plan::draft(&self.scenario, self.setup.clone()).map(|draft| (*draft.method(), *draft.dynamics()))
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

    /// The bodies that came from one table, or were added together under a name, with their present indices.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The row of a body in the columns of [`bodies`](Self::bodies).
    pub fn index(&self, body: impl Into<Which>) -> Result<usize, InputError> {
        body.into().resolve(self.bodies(), |name| self.called(name).take(2).collect())
    }

    fn called(&self, name: &str) -> impl Iterator<Item = BodyId> {
        self.names.range((name.to_owned(), BodyId(0))..=(name.to_owned(), BodyId(u64::MAX))).map(|&(_, id)| id)
    }

    fn indices(&self, bodies: &[Which]) -> Result<Vec<usize>, InputError> {
        bodies.iter().map(|body| self.index(body.clone())).collect()
    }

    /// The osculating orbit of a body about the centre of mass of those that it is `around`; if none is named, about the
    /// heavier body with the strongest tide on it.
    pub fn orbit(&self, body: impl Into<Which>, around: &[Which]) -> Result<Orbit, InputError> {
        let (bodies, index) = (self.bodies(), self.index(body)?);
        let members = which::centre_for(bodies, index, self.indices(around)?)?;
        Orbit::of(bodies, index, &members, self.gravitational_constant()).ok_or_else(|| {
            InputError::new(format_args!("{} has no orbit about {}", bodies.label(index), bodies.label(members[0])))
                .remedy("it has no sideways speed there, or neither has mass")
        })
    }

    /// The same for every body. It is `None` for those that have none, such as the centre itself.
    pub fn orbits(&self, around: &[Which]) -> Result<Vec<Option<Orbit>>, InputError> {
        let (bodies, chosen) = (self.bodies(), self.indices(around)?);
        if chosen.is_empty() {
            return Err(InputError::new("the orbits have no centre").remedy("say which body they are `around`"));
        }
        let orbit = |index| {
            let members =
                (!chosen.contains(&index)).then(|| which::centre_for(bodies, index, chosen.clone()).ok())??;
            Orbit::of(bodies, index, &members, self.gravitational_constant())
        };
        Ok((0..bodies.len()).map(orbit).collect())
    }

    /// The energy and the momenta.
    pub fn conserved(&mut self) -> Result<Conserved, Error> {
        self.prepare(Readiness::ToMeasure)?;
        self.run.conserved()
    }

    /// Their relative errors, since the start or the last change.
    pub fn drift(&mut self) -> Result<Drift, Error> {
        self.prepare(Readiness::ToMeasure)?;
        self.run.measure()
    }

    /// The pull of the others on each body.
    pub fn accelerations(&mut self) -> Result<Vec<Vector>, Error> {
        self.field()?.accelerations(self.bodies().positions(), self.bodies().masses())
    }

    /// The potential energy for unit mass at each body.
    pub fn potentials(&mut self) -> Result<Vec<f64>, Error> {
        self.field()?.potentials(self.bodies().positions(), self.bodies().masses())
    }

    fn field(&mut self) -> Result<Field, InputError> {
        self.prepare(Readiness::ToMeasure)?;
        Ok(Field::on(self.run.state.dynamics, self.run.machine.clone(), self.units().cloned()))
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

const RECENTRE: &str = "call move_to_barycentre once the bodies are in place";

/// The settings of `scenario` alone, no longer resting on its files or on their units.
fn settled(scenario: &Scenario, setup: &Setup) -> Result<Scenario, InputError> {
    let mut settled = Scenario::new(scenario.name());
    settled.settings.origin = Origin::Call;
    for entry in &scenario.settings.entries {
        let dimension = match entry.key.value {
            "TIME" => Some(Dimension::TIME),
            "LENGTH" => Some(Dimension::LENGTH),
            _ => (entry.key == keys::G).then_some(Dimension::GRAVITATION),
        };
        settled.settings.insert(match dimension {
            Some(dimension) => {
                Entry::of_number(entry.key, setup.measures.number(entry, dimension)?, entry.origin.clone())
            }
            None => entry.clone(),
        });
    }
    for key in [keys::BARYCENTRIC, keys::VERSION] {
        settled.settings.remove(key);
    }
    setup.units().map_or(Ok(()), |units| settled.put("units", Some(&units.names().into())))?;
    Ok(settled)
}

fn is_about_frames(path: &str) -> bool {
    [keys::FRAMES.path, keys::EVERY.path].contains(&path)
}

fn frames_entry(scenario: &Scenario) -> Option<&Entry> {
    scenario.settings.entries.iter().find(|entry| is_about_frames(entry.key.path))
}

/// Lets `frames` among the new `keywords` displace an `every` from `before`, and the other way round.
fn displace_older_frames<'a>(scenario: &mut Scenario, before: &Scenario, mut keywords: impl Iterator<Item = &'a str>) {
    let both = [keys::FRAMES, keys::EVERY].iter().all(|key| scenario.settings.get(key).is_some());
    if let Some(older) = frames_entry(before).filter(|_| both)
        && !keywords.any(|keyword| path_of(keyword).is_ok_and(|path| path == older.key.path))
    {
        scenario.settings.remove(older.key);
    }
}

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
