//! A gravitational N-body simulator.
//!
//! A [`Scenario`] is what was typed, a [`Plan`] is that scenario checked and with every default filled in, and a
//! [`Run`] carries the plan out in memory. A [`Recording`] is a run that keeps its files in a folder and can be
//! resumed.
//!
//! ```
//! use pavane::{Plan, Run, Scenario};
//!
//! let mut scenario = Scenario::load("figure-eight")?;
//! scenario.set("run.integrator", "leapfrog")?;
//! scenario.set("run.dt", "0.001")?;
//!
//! let mut run = Run::new(&Plan::new(&scenario)?);
//! run.advance_to(10.0)?;
//! println!("{} is at {:?}", run.bodies().name(0), run.bodies().positions()[0]);
//! assert!(run.measure()?.energy < 1e-6);
//! # Ok::<(), pavane::Error>(())
//! ```

mod error;
pub mod examples;
mod folder;
mod plan;
mod run;
mod scenario;

pub use error::Error;
pub use folder::{PlotKind, Recording, RunFolder, Status, Summary, save_bodies};
pub use pavane_core::analysis::{Conserved, Drift};
pub use pavane_core::events::{Event, EventKind};
pub use pavane_core::gravity::{Dynamics, GravityMethod, Kernel, Softening};
pub use pavane_core::integrate::{IntegratorKind, Method, Precision, Stepping, Work};
pub use pavane_core::machine::Interrupt;
pub use pavane_core::orbit::Elements;
pub use pavane_core::units::{Dimension, Units};
pub use pavane_core::{Bodies, Body, BodyId, Vector, text};
pub use pavane_formats::InputError;
pub use plan::{Cadence, Group, Orbit, Plan, Setup};
pub use run::{Frame, Observer, Run, Schedule};
pub use scenario::{KEYS, Key, Scenario};
