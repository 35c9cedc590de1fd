//! Forces other than the bodies' pull on one another.

mod background;

pub use background::{Background, BackgroundField, Backgrounds};
