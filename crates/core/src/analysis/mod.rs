//! What can be read from one state of the bodies.

mod conserved;
mod crowd;
mod pairs;
mod shells;

pub use conserved::{Auditor, Conserved, Drift};
pub use crowd::{Centre, Crowd};
pub use pairs::{TightPair, coincident_pair, host, tightest_pair, tightest_partner};
pub(crate) use pairs::{shortest_time, tightest};
pub use shells::Shells;
