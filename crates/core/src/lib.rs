//! The physics of Pavane, with no input or output.

pub mod bodies;
pub mod events;
pub mod text;
pub mod units;
pub mod vector;

pub use bodies::{Bodies, Body, BodyId};
pub use vector::Vector;
