//! Distributions of mass: as fixed potentials, and as bodies drawn in equilibrium.
//!
//! Each kind of model is one file of [`kinds`], with its formulas and its [`Kind`], and one line of [`KINDS`]. A
//! [`Model`] is a kind with numbers. It gives a [`Potential`] to serve as a background, or a [`Distribution`] to be a
//! [`Component`] of a [`Galaxy`]. A [`Cloud`] or a [`Belt`] is no kind: it only scatters bodies about others.
//!
//! Formulas here have G = 1: a potential or a pull is to be multiplied by G, and a speed by √G. Functions beyond
//! arithmetic come from `libm`, so that a seed gives the same bodies on every system.

mod balance;
mod catalogue;
mod draws;
mod eddington;
mod filling;
mod galaxy;
mod jeans;
pub mod kinds;
mod masses;
mod numerics;
mod potential;
mod profile;
mod sheets;
mod shells;
mod swarm;

pub use balance::{balance, place};
pub use catalogue::{Fallback, KINDS, Kind, Model, Parameter};
pub use galaxy::{Axis, Component, Flaw, Galaxy, Sampler, Velocities};
pub use masses::MassLaw;
pub use potential::{Potential, Sphere};
pub use profile::{Distribution, Profile};
pub use swarm::{Belt, Cloud, Interval, Scatter, SwarmSampler};
