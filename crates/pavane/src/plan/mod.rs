//! From a scenario to a plan: units converted, defaults chosen, and everything checked before any work starts.

mod anchor;
mod backgrounds;
mod blueprint;
mod bodies;
mod events;
mod galaxies;
mod group;
mod measures;
mod models;
pub(crate) mod orbits;
mod output;
mod physics;
mod placing;
mod recipe;
mod resolved;
mod setup;
mod swarm;
mod tables;
mod view;

use std::num::NonZeroUsize;

use pavane_core::gravity::Dynamics;
use pavane_core::integrate::{Method, Stepping};
use pavane_core::machine::{Interrupt, Machine, SimdLevel, Workers};
use pavane_core::units::Dimension;
use pavane_core::{BodyId, text};
use pavane_formats::InputError;

pub(crate) use self::backgrounds::Surroundings;
pub(crate) use self::blueprint::{Blueprint, Scene};
pub use self::bodies::Columns;
pub(crate) use self::bodies::{centre, check_numbers, describe, grow};
pub(crate) use self::group::recentre;
pub use self::group::{Group, GroupModel};
pub(crate) use self::measures::Measures;
pub use self::orbits::Orbit;
pub use self::output::{Cadence, Storage};
pub(crate) use self::output::{Output, picture_name};
pub(crate) use self::physics::{check_apart, named_gravity};
pub(crate) use self::recipe::{Recipe, check_room};
pub(crate) use self::resolved::{HEADING, forget_defaults};
pub use self::setup::Setup;
pub use self::swarm::Swarm;
pub(crate) use self::view::View;
use crate::scenario::{Entry, Scenario, Section, keys};

/// Past this many fixed steps, their number no longer fits the digits of a time.
const MOST_STEPS: f64 = 1e15;

const MOST_THREADS: u64 = 1024;

/// What a scenario says to compute on. `None` leaves the choice to us.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hardware {
    pub threads: Option<NonZeroUsize>,
    pub simd: Option<SimdLevel>,
}

impl Hardware {
    fn new(settings: &Section) -> Result<Self, InputError> {
        if let Some(entry) = settings.get(keys::DEVICE).filter(|entry| entry.choice(&["cpu"], |name| name).is_err()) {
            return Err(entry.mismatch("cpu").remedy("this version of Pavane has no other device"));
        }
        let simd = settings.read(keys::SIMD, |entry| {
            let levels: Vec<_> = [None].into_iter().chain(SimdLevel::available().into_iter().map(Some)).collect();
            entry.choice(&levels, |level| level.map_or("auto", SimdLevel::name))
        })?;
        let threads = settings.read(keys::THREADS, |entry| entry.count(1..=MOST_THREADS))?;
        Ok(Self { threads: threads.and_then(|threads| NonZeroUsize::new(threads as usize)), simd: simd.flatten() })
    }

    /// A machine that gives way to `interrupt`.
    pub fn machine(self, interrupt: Interrupt) -> Machine {
        Machine { simd: self.simd.unwrap_or_default(), workers: Workers::new(self.threads, interrupt) }
    }
}

/// A scenario that can be run.
#[derive(Clone, Debug)]
pub struct Plan {
    name: String,
    title: String,
    seed: u64,
    setup: Setup,
    dynamics: Dynamics,
    accuracy: f64,
    given_softening: Option<f64>,
    method: Method,
    start: f64,
    until: Option<f64>,
    energy_limit: f64,
    /// If a stored run is to be repeated at a tighter setting, any difference that the user allows.
    pub(crate) verify: Option<Option<f64>>,
    /// Those whose trajectory is kept, unless all are.
    kept_ids: Option<Vec<BodyId>>,
    pub(crate) hardware: Hardware,
    pub(crate) output: Output,
}

impl Plan {
    /// Checks `scenario` and reads its files.
    pub fn new(scenario: &Scenario) -> Result<Self, InputError> {
        Self::with_setup(scenario, Setup::new(scenario)?)
    }

    /// The same, where the [`Setup`] of this `scenario` is already made.
    pub fn with_setup(scenario: &Scenario, setup: Setup) -> Result<Self, InputError> {
        let mut plan = Self::draft(scenario, setup)?;
        plan.check_motion(scenario)?;
        if let (Some(entry), Some(until)) = (scenario.settings.get(keys::UNTIL), plan.until) {
            check_span(until - plan.start, &plan.method).map_err(|error| error.at(entry.origin.place()))?;
        }
        let span = plan.until.map_or(0.0, |until| until - plan.start);
        let (settings, has_past) = (&scenario.settings, scenario.past.is_some());
        plan.output.select(settings, plan.setup.bodies(), plan.setup.groups(), span, has_past)?;
        plan.output.view = match View::asked(settings, plan.setup.bodies()) {
            // A stored run may have lost the bodies that its view names.
            Err(_) if has_past && settings.get(keys::VIEW).is_some_and(|entry| entry.origin.is_file()) => {
                View::default()
            }
            view => view?,
        };
        let ids = plan.setup.bodies().ids();
        plan.kept_ids = plan.output.kept.as_ref().map(|kept| kept.iter().map(|&index| ids[index]).collect());
        Ok(plan)
    }

    /// Reads each setting, without asking whether they suit one another or the bodies, which may be yet to come.
    pub(crate) fn draft(scenario: &Scenario, setup: Setup) -> Result<Self, InputError> {
        let (settings, measures) = (&scenario.settings, &setup.measures);
        let time = |key| settings.read(key, |entry| measures.number(entry, Dimension::TIME));
        let share = |key| settings.read(key, |entry| measures.positive(entry, Dimension::NUMBER));
        let accuracy = share(keys::ACCURACY)?.unwrap_or(1e-3);
        let (dynamics, method) = physics::choose(settings, &setup, accuracy)?;
        let (start, until) = (time(keys::START)?.unwrap_or(0.0), time(keys::UNTIL)?);
        let span = until.map_or(0.0, |until| until - start);
        let is_verified = settings.read(keys::VERIFY, Entry::switch)?;
        let limit = settings.read(keys::VERIFY_LIMIT, |entry| measures.positive(entry, Dimension::LENGTH))?;
        Ok(Self {
            name: scenario.name().to_owned(),
            title: settings.read(keys::TITLE, Entry::text)?.unwrap_or(scenario.name()).to_owned(),
            seed: seed(settings)?,
            accuracy,
            given_softening: settings.read(keys::SOFTENING, |entry| measures.size(entry, Dimension::LENGTH))?,
            energy_limit: share(keys::ENERGY_LIMIT)?.unwrap_or_else(|| physics::energy_limit(&method)),
            verify: is_verified.unwrap_or(limit.is_some()).then_some(limit),
            kept_ids: None,
            hardware: Hardware::new(settings)?,
            output: Output::new(settings, measures, setup.bodies().len(), &method, span)?,
            setup,
            dynamics,
            method,
            start,
            until,
        })
    }

    /// Refuses a draft whose methods cannot move its bodies.
    pub(crate) fn check_motion(&mut self, scenario: &Scenario) -> Result<(), InputError> {
        let (setup, dynamics) = (&self.setup, &self.dynamics);
        physics::check_kernel(&scenario.settings, dynamics)?;
        physics::check_crowd(&scenario.settings, setup.bodies(), dynamics)?;
        check_apart(setup.bodies(), dynamics, |index| setup.place(scenario, index))?;
        (setup.surroundings.check_clear(setup.bodies(), dynamics.gravitational_constant))
            .map_err(|(index, error)| error.at(setup.place(scenario, index)))?;
        physics::check_method(&self.method, &scenario.settings, setup, dynamics)?;
        self.setup.notes.extend(events::idle_warning(&scenario.settings, &self.dynamics.rules));
        self.setup.notes.extend(physics::step_warning(&self.method, &self.setup, &self.dynamics));
        Ok(())
    }

    /// Adds to what the user should know.
    pub(crate) fn note(&mut self, note: String) {
        self.setup.notes.push(note);
    }

    /// The short name of its scenario.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The heading of its pictures.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The units and the starting bodies.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The forces.
    pub fn dynamics(&self) -> &Dynamics {
        &self.dynamics
    }

    /// The relative error that the forces may have.
    pub fn accuracy(&self) -> f64 {
        self.accuracy
    }

    /// The integrator and its options.
    pub fn method(&self) -> &Method {
        &self.method
    }

    /// The time of the starting state.
    pub fn start(&self) -> f64 {
        self.start
    }

    /// The end time, which a run in memory can do without.
    pub fn until(&self) -> Option<f64> {
        self.until
    }

    /// When states are stored.
    pub fn cadence(&self) -> Cadence {
        self.output.cadence
    }

    /// In what kind of file they are stored.
    pub fn storage(&self) -> Storage {
        self.output.storage
    }

    /// The ids of those whose trajectory is kept, unless all are.
    pub(crate) fn kept_ids(&self) -> Option<&[BodyId]> {
        self.kept_ids.as_deref()
    }

    /// Frees the starting bodies, of which a run has its own copy.
    pub(crate) fn forget_bodies(&mut self) {
        self.setup.forget_bodies();
    }

    /// The energy error above which a run warns.
    pub fn energy_limit(&self) -> f64 {
        self.energy_limit
    }
}

fn seed(settings: &Section) -> Result<u64, InputError> {
    Ok(settings.read(keys::SEED, |entry| entry.count(0..=i64::MAX as u64))?.unwrap_or(0))
}

/// Refuses a run of length `span` that `method` could never finish.
pub(crate) fn check_span(span: f64, method: &Method) -> Result<(), InputError> {
    let (Stepping::Fixed(step) | Stepping::Adaptive { longest: Some(step), .. }) = method.stepping else {
        let infinite = || InputError::new("the end time is not a finite time from the start").remedy("give another");
        return span.is_finite().then_some(()).ok_or_else(infinite);
    };
    let steps = span.abs() / step;
    (steps <= MOST_STEPS).then_some(()).ok_or_else(|| {
        InputError::new(format_args!(
            "this would take {steps:.0e} steps of {}, and the limit is {MOST_STEPS:e}",
            text::brief(step)
        ))
        .remedy("lengthen --dt, or shorten --until")
    })
}
