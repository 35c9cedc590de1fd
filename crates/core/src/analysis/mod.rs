//! What can be read from one state of the bodies.

mod conserved;
mod pairs;

pub use conserved::{Auditor, Conserved, Drift};
pub use pairs::{TightPair, coincident_pair, host, tightest_pair, tightest_partner};
