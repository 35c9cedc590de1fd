//! The physics of Pavane, with no input or output. Most programs want the `pavane` crate, which drives this one.
//!
//! [`Bodies`] hold the state, [`Dynamics`](gravity::Dynamics) say what moves them, a [`Method`](integrate::Method)
//! starts an [`Integrator`](integrate::Integrator), and a [`Machine`](machine::Machine) says what it may run on.

pub mod analysis;
pub mod bodies;
pub mod events;
pub mod forces;
pub mod gravity;
pub mod integrate;
pub mod lagrange;
pub mod machine;
pub mod models;
pub mod orbit;
pub mod text;
pub mod units;
pub mod vector;

pub use bodies::{Bodies, Body, BodyId};
pub use vector::Vector;
