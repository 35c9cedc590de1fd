//! From a scenario to a plan: units converted, defaults chosen, and everything checked before any work starts.

mod measures;
mod orbits;
mod output;
mod physics;
mod resolved;
mod setup;

use std::num::NonZeroUsize;

use pavane_core::gravity::Dynamics;
use pavane_core::integrate::{Method, Stepping};
use pavane_core::machine::SimdLevel;
use pavane_core::text;
use pavane_core::units::Dimension;
use pavane_formats::InputError;

pub use self::output::Cadence;
pub(crate) use self::output::{Output, picture_name};
pub(crate) use self::resolved::HEADING;
pub use self::setup::{Group, Orbit, Setup};
use crate::scenario::{Entry, Scenario, keys};

/// Past this many fixed steps, their number no longer fits the digits of a time.
const MOST_STEPS: f64 = 1e15;

const MOST_THREADS: u64 = 1024;

/// A scenario that can be run.
#[derive(Clone, Debug)]
pub struct Plan {
    name: String,
    title: String,
    seed: u64,
    setup: Setup,
    dynamics: Dynamics,
    accuracy: f64,
    method: Method,
    start: f64,
    until: Option<f64>,
    energy_limit: f64,
    pub(crate) threads: Option<NonZeroUsize>,
    /// `None` for the fastest.
    pub(crate) simd: Option<SimdLevel>,
    pub(crate) output: Output,
}

impl Plan {
    /// Checks `scenario` and reads its files.
    pub fn new(scenario: &Scenario) -> Result<Self, InputError> {
        Self::with_setup(scenario, Setup::new(scenario)?)
    }

    /// The same, where the [`Setup`] of this `scenario` is already made.
    pub fn with_setup(scenario: &Scenario, mut setup: Setup) -> Result<Self, InputError> {
        let settings = &scenario.settings;
        physics::check_collisions(scenario, &setup)?;
        let dynamics = physics::dynamics(scenario, &setup)?;
        let method = physics::method(settings, &setup, &dynamics)?;
        setup.notes.extend(physics::step_warning(&method, &setup, &dynamics));

        let time = |key| settings.read(key, |entry| setup.measures.number(entry, Dimension::TIME));
        let share = |key| settings.read(key, |entry| setup.measures.positive(entry, Dimension::NUMBER));
        let (start, until) = (time(keys::START)?.unwrap_or(0.0), time(keys::UNTIL)?);
        let span = until.map_or(0.0, |until| until - start);
        if let Some(entry) = settings.get(keys::UNTIL) {
            check_span(span, &method).map_err(|error| error.at(entry.origin.place()))?;
        }

        settings.read(keys::DEVICE, |entry| entry.choice(&["cpu"], |name| name))?;
        let levels: Vec<_> = [None].into_iter().chain(SimdLevel::available().into_iter().map(Some)).collect();
        let simd =
            settings.read(keys::SIMD, |entry| entry.choice(&levels, |level| level.map_or("auto", SimdLevel::name)))?;
        let threads = settings.read(keys::THREADS, |entry| entry.count(1..=MOST_THREADS))?;
        Ok(Self {
            name: scenario.name().to_owned(),
            title: settings.read(keys::TITLE, Entry::text)?.unwrap_or(scenario.name()).to_owned(),
            seed: settings.read(keys::SEED, |entry| entry.count(0..=i64::MAX as u64))?.unwrap_or(0),
            accuracy: share(keys::ACCURACY)?.unwrap_or(1e-3),
            energy_limit: share(keys::ENERGY_LIMIT)?.unwrap_or_else(|| physics::energy_limit(&method)),
            threads: threads.and_then(|threads| NonZeroUsize::new(threads as usize)),
            simd: simd.flatten(),
            output: Output::new(settings, &setup, &method, span)?,
            setup,
            dynamics,
            method,
            start,
            until,
        })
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

    /// The energy error above which a run warns.
    pub fn energy_limit(&self) -> f64 {
        self.energy_limit
    }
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
