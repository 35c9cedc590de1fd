//! The kinds of model, each with its formulas.

pub(super) mod disk;
pub(super) mod hernquist;
pub(super) mod isothermal;
pub(super) mod king;
pub(super) mod logarithmic;
pub(super) mod milky_way;
pub(super) mod miyamoto_nagai;
pub(super) mod nfw;
pub(super) mod plummer;
pub(super) mod point;
pub(super) mod uniform;

pub use hernquist::Hernquist;
pub use logarithmic::Logarithmic;
pub use miyamoto_nagai::MiyamotoNagai;
pub use nfw::Nfw;
pub use plummer::Plummer;
pub use point::Point;
