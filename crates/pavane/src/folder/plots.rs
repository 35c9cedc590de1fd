//! Pictures of a stored run.

use std::path::Path;

use pavane_core::gravity;
use pavane_core::machine::Machine;
use pavane_core::text::rounded;
use pavane_core::units::{Dimension, Units};
use pavane_core::{Bodies, Vector};
use pavane_formats::{InputError, table};
use pavane_picture::{Density, ErrorPlot, ErrorSeries, Picture};

use super::Summary;
use crate::run::State;

/// A series keeps between this many points and twice as many.
const POINTS: usize = 2000;

/// The orbits of a few among more bodies than this say little about them.
const MOST_FOR_ORBITS: usize = 300;

/// What a plot shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlotKind {
    /// The paths of the bodies.
    Orbits,
    /// The errors in energy and angular momentum against time; or for one body, the energy of its orbit.
    Energy,
    /// The projected density of the last state.
    Density,
    /// The density of each group against radius: at the start, at the end and in its model.
    Profile,
    /// The mean rotation of each group in the last state, and the circular speed.
    Rotation,
    /// The radii that hold some shares of each group's mass, against time.
    Lagrangian,
    /// A slice through the cells of the tree of the last state, over its density.
    Tree,
    /// The distance between two bodies against time.
    Distance,
    /// The elements of a body's orbit against time.
    Elements,
    /// What each body orbits, against time.
    Host,
    /// The periods in a body's distance, its energy or one of its elements.
    Spectrum,
    /// The bodies that came nearest to one.
    Approaches,
    /// The steps in each interval between frames, or the substeps of each base step, against time.
    Steps,
    /// How often each number of those was taken.
    StepHistogram,
}

impl PlotKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Orbits,
        Self::Energy,
        Self::Density,
        Self::Profile,
        Self::Rotation,
        Self::Lagrangian,
        Self::Tree,
        Self::Distance,
        Self::Elements,
        Self::Host,
        Self::Spectrum,
        Self::Approaches,
        Self::Steps,
        Self::StepHistogram,
    ];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Orbits => "orbits",
            Self::Energy => "energy",
            Self::Density => "density",
            Self::Profile => "profile",
            Self::Rotation => "rotation",
            Self::Lagrangian => "lagrangian",
            Self::Tree => "tree",
            Self::Distance => "distance",
            Self::Elements => "elements",
            Self::Host => "host",
            Self::Spectrum => "spectrum",
            Self::Approaches => "approaches",
            Self::Steps => "steps",
            Self::StepHistogram => "step-histogram",
        }
    }

    /// The picture that says most about a run of these `bodies`, whose trajectory is kept for so many.
    pub(super) fn suiting(bodies: &Bodies, kept: usize) -> Self {
        if kept > MOST_FOR_ORBITS && is_mass_spread(bodies) { Self::Density } else { Self::Orbits }
    }
}

/// Whether most of the mass is in light bodies, as in a galaxy and not in a belt of asteroids.
fn is_mass_spread(bodies: &Bodies) -> bool {
    let total: f64 = bodies.masses().iter().sum();
    bodies.masses().iter().filter(|&&mass| mass < 0.01 * total).sum::<f64>() > 0.5 * total
}

pub(super) fn unit(summary: &Summary, base: usize) -> Option<String> {
    summary.units.as_ref().map(|units| units[base].clone())
}

/// The name and the unit of a density, of mass or of number, in an area or a volume.
pub(super) fn density_of(summary: &Summary, by_mass: bool, is_flat: bool) -> (&'static str, Option<String>) {
    let names = [["number density", "bodies per area"], ["density", "surface density"]];
    let symbol = |[length, _, mass]: &[String; 3]| {
        let length = if length.chars().all(char::is_alphabetic) { length.clone() } else { format!("({length})") };
        format!("{}/{length}{}", if by_mass { mass } else { "1" }, if is_flat { '²' } else { '³' })
    };
    (names[usize::from(by_mass)][usize::from(is_flat)], summary.units.as_ref().map(symbol))
}

/// The unit in which to show speeds, and its number in that of the run. Stars' speeds are known in km/s.
pub(super) fn speed_unit(units: Option<&Units>) -> (Option<String>, f64) {
    let both = units.zip(Units::parse("km", "s", "kg").ok());
    both.map_or((None, 1.0), |(units, usual)| {
        (Some("km/s".to_owned()), units.ratio_to(&usual, Dimension::SPEED).apply(1.0))
    })
}

pub(super) fn units(summary: &Summary) -> Option<Units> {
    summary.units.as_ref().and_then(|[length, time, mass]| Units::parse(length, time, mass).ok())
}

/// The unit in which to show times of about this `size`, and its number in that of the run: 43 years are not known in
/// seconds.
pub(super) fn time_unit(summary: &Summary, size: f64) -> (Option<String>, f64) {
    let familiar = units(summary).filter(|_| size.abs() >= 1e4).and_then(|units| {
        let [length, _, mass] = units.names();
        let factor = |name| Some(units.ratio_to(&Units::parse(length, name, mass).ok()?, Dimension::TIME).apply(1.0));
        let longest_first = [("Gyr", 2.0), ("Myr", 2.0), ("yr", 3.0), ("day", 0.25)].into_iter();
        longest_first.filter_map(|(name, fewest)| Some((name, fewest, factor(name)?))).find_map(
            |(name, fewest, factor)| {
                (factor < 1.0 && size.abs() * factor >= fewest).then(|| (Some(name.to_owned()), factor))
            },
        )
    });
    familiar.unwrap_or((unit(summary, 1), 1.0))
}

/// A number and its `unit`, if it has one.
pub(super) fn amount(value: f64, digits: usize, unit: &Option<String>) -> String {
    unit.iter().fold(rounded(value, digits), |number, unit| format!("{number} {unit}"))
}

pub(super) fn caption(summary: &Summary, time: f64) -> String {
    let error = summary.energy_error.map(|error| format!(" · energy error {}", rounded(error, 1))).unwrap_or_default();
    format!("{} · {}{error}", summary.stretch(summary.start, time), summary.integrator)
}

pub(super) fn tree(summary: &Summary, state: &State) -> Picture {
    let leaves = gravity::outline(state.bodies.positions(), state.dynamics.tree.opening, &Machine::default());
    density(summary, state.time, &state.bodies, &Vec::from_iter(leaves.iter().map(|leaf| leaf.corners)))
}

/// The density of the bodies that `only` picks, or of all: a dark halo would hide the stars within it.
pub(super) fn density_of_kept(summary: &Summary, time: f64, bodies: &Bodies, plan: &crate::Plan) -> Picture {
    let some = plan.kept_ids().map(|ids| bodies.subset(&bodies.indices_of(ids)));
    density(summary, time, some.as_ref().unwrap_or(bodies), &[])
}

fn density(summary: &Summary, time: f64, bodies: &Bodies, cells: &[[Vector; 2]]) -> Picture {
    let masses = Some(bodies.masses()).filter(|_| is_mass_spread(bodies));
    let (name, symbol) = density_of(summary, masses.is_some(), true);
    let legend = symbol.map_or(name.to_owned(), |symbol| format!("{name} ({symbol})"));
    let (title, caption) = (summary.title.clone(), caption(summary, time));
    Density { title, caption, length_unit: unit(summary, 0), legend, positions: bodies.positions(), masses, cells }
        .draw()
}

pub(super) fn energy(summary: &Summary, diagnostics: &Path) -> Result<Picture, InputError> {
    let mut peaks = [Peaks::default(), Peaks::default()];
    table::read_columns(diagnostics, &["time", "energy_error", "angular_momentum_error"], |row| {
        peaks.iter_mut().zip(&row[1..]).for_each(|(peaks, &error)| peaks.add((row[0], error)));
    })?;
    let series = ["energy", "angular momentum"].into_iter().zip(peaks);
    let series = series.filter(|(_, peaks)| peaks.points.iter().any(|point| !point.1.is_nan()));
    let series = series.map(|(label, peaks)| ErrorSeries { label: label.to_owned(), points: peaks.points }).collect();
    let (title, caption) = (summary.title.clone(), caption(summary, summary.time));
    Ok(ErrorPlot { title, caption, time_unit: unit(summary, 1), series }.draw())
}

/// A long series in bounded memory: the highest point of each stretch, so that no spike is lost.
#[derive(Default)]
struct Peaks {
    points: Vec<(f64, f64)>,
    /// A stretch holds two to this power of the points.
    doublings: u32,
    seen: u64,
}

impl Peaks {
    fn add(&mut self, point: (f64, f64)) {
        let higher = |a: (f64, f64), b: (f64, f64)| if b.1 > a.1 { b } else { a };
        if self.points.len() == 2 * POINTS && self.seen.trailing_zeros() >= self.doublings {
            self.points = self.points.chunks(2).map(|pair| higher(pair[0], pair[1])).collect();
            self.doublings += 1;
        }
        match self.points.last_mut() {
            Some(last) if self.seen.trailing_zeros() < self.doublings => *last = higher(*last, point),
            _ => self.points.push(point),
        }
        self.seen += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_series_is_thinned_without_losing_its_spike() {
        let mut peaks = Peaks::default();
        (0..100_000).for_each(|n| peaks.add((f64::from(n), if n == 77_777 { 1.0 } else { 1e-16 })));
        assert!((POINTS..=2 * POINTS).contains(&peaks.points.len()));
        assert!(peaks.points.contains(&(77_777.0, 1.0)));
        assert!(peaks.points.is_sorted_by(|a, b| a.0 < b.0));
    }
}
