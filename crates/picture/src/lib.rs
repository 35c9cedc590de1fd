//! Still plots of an N-body run, as SVG or PNG.
//!
//! Fill in a plot ([`Orbits`], [`Density`], [`Chart`], [`Lanes`], [`ErrorPlot`]), draw it into a [`Picture`], and
//! encode that in either [`Format`]. Plots choose their own framing, accept any numbers, and give the same bytes for
//! the same input.
//!
//! ```
//! use pavane_picture::{Format, Orbits, Track};
//!
//! let times: Vec<f64> = (0..8).map(|step| 0.7 * f64::from(step)).collect();
//! let planet = Track {
//!     label: "planet".into(),
//!     mass: 1.0,
//!     positions: times.iter().map(|t| [t.cos(), t.sin(), 0.0]).collect(),
//!     velocities: times.iter().map(|t| [-t.sin(), t.cos(), 0.0]).collect(),
//!     end_time: None,
//! };
//! let orbits = Orbits { title: "A circle".into(), times, tracks: vec![planet], ..Orbits::default() };
//! assert!(orbits.draw().encode(Format::Svg).starts_with(b"<svg"));
//! ```

mod axis;
mod chart;
mod density;
mod error_plot;
mod font;
mod geometry;
mod lanes;
mod numbers;
mod orbits;
mod picture;
mod raster;
mod style;
mod svg;

pub use chart::{Chart, Mark, Quantity, Series};
pub use density::Density;
pub use error_plot::{ErrorPlot, ErrorSeries};
pub use lanes::{Bar, Lane, Lanes};
pub use orbits::{Orbits, Reference, Track};
pub use picture::{Format, Picture};
