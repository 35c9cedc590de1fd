//! A gravitational N-body simulator.
//!
//! ```
//! use pavane::{BodySpec, Course, Simulation};
//!
//! let mut sim = Simulation::with_units("au", "yr", "Msun")?;
//! sim.add(BodySpec::named("Sun").mass(1.0))?;
//! sim.add(BodySpec::named("Jupiter").mass("1 Mjup").around("Sun").a(5.2).e(0.048))?;
//!
//! sim.run(1000.0)?;
//! let frames = sim.record(Course::until("1.1 kyr").frames(100))?;
//! println!("Jupiter went through {:?}", frames.path("Jupiter")?.collect::<Vec<_>>());
//!
//! assert!((sim.orbit("Jupiter", &[])?.elements.eccentricity - 0.048).abs() < 1e-13);
//! assert!(sim.drift()?.energy < 1e-14);
//! # Ok::<(), pavane::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | Build bodies, run them, change them, save them | [`Simulation`] |
//! | Read a scenario, a table or an example, and change its settings | [`Scenario`] |
//! | Sum gravity once, over arrays | [`Field`] |
//! | Run many small systems on all cores | [`Ensemble`] |
//! | Read the folder of a run | [`RunFolder`] |
//! | Follow distances, elements, hosts and approaches through a run | [`Analysis`] |
//!
//! Beneath them, a [`Plan`] is a scenario checked and with every default filled in, a [`Run`] carries a plan out and
//! shows it to an [`Observer`], and a [`Recording`] is a run that keeps its files in a folder. The crate's `examples`
//! folder has whole programs.

mod ensemble;
mod error;
pub mod examples;
mod field;
mod files;
mod folder;
mod memory;
mod plan;
mod run;
mod scenario;
mod seal;
mod series;
mod simulation;
mod trajectory;
mod which;

pub use ensemble::{Ensemble, Outcome};
pub use error::Error;
pub use field::Field;
pub use folder::{Plot, PlotKind, Recording, RunFolder, Status, Summary, save_bodies, save_bodies_at};
pub use pavane_core::analysis::{Conserved, Drift};
pub use pavane_core::events::{Action, Event, EventKind, Loss, Plane, Rules};
pub use pavane_core::forces::Background;
pub use pavane_core::gravity::{Dynamics, GravityMethod, Kernel, Opening, Softening, TreeSettings};
pub use pavane_core::integrate::{Criterion, Doubling, IntegratorKind, Method, Precision, Splitting, Stepping, Work};
pub use pavane_core::lagrange::{Lack, LagrangePoint};
pub use pavane_core::machine::Interrupt;
#[doc(hidden)]
pub use pavane_core::machine::pages::return_when_freed;
pub use pavane_core::models::{Belt, Cloud, Distribution, Model, Scatter};
pub use pavane_core::orbit::Elements;
pub use pavane_core::units::{Dimension, Unit, Units};
pub use pavane_core::{Bodies, Body, BodyId, Vector, text};
pub use pavane_formats::{Fault, InputError};
pub use plan::{Cadence, Columns, Group, GroupModel, Orbit, Plan, Setup, Storage, Swarm};
pub use run::{Frame, LoggedEvent, Observer, Pace, Run, Schedule, Verification};
pub use scenario::{KEYS, Key, Scenario, Value};
pub use series::{
    Analysis, Approach, Encounter, Evidence, Histogram, History, Host, Hosts, Line, Measure, Merger, Spectrum, Steps,
    TimeSeries,
};
pub use simulation::{BodySpec, Course, Leg, ModelSpec, Simulation};
pub use trajectory::Trajectory;
pub use which::Which;
