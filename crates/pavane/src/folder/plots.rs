//! Pictures of a stored run.

use std::path::Path;

use pavane_core::Bodies;
use pavane_core::text::rounded;
use pavane_formats::{InputError, table};
use pavane_picture::{ErrorPlot, ErrorSeries, Orbits, Picture};

use super::Summary;
use super::sketch::Sketch;

/// A series keeps between this many points and twice as many.
const POINTS: usize = 2000;

/// What a plot shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlotKind {
    /// The paths of the bodies.
    Orbits,
    /// The errors in energy and angular momentum against time.
    Energy,
}

impl PlotKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Orbits, Self::Energy];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Orbits => "orbits",
            Self::Energy => "energy",
        }
    }
}

fn unit(summary: &Summary, base: usize) -> Option<String> {
    summary.units.as_ref().map(|units| units[base].clone())
}

fn caption(summary: &Summary, time: f64) -> String {
    let error = summary.energy_error.map(|error| format!(" · energy error {}", rounded(error, 1))).unwrap_or_default();
    format!("{} · {}{error}", summary.stretch(summary.start, time), summary.integrator)
}

pub(super) fn orbits(summary: &Summary, sketch: &Sketch, time: f64, bodies: &Bodies) -> Picture {
    let (times, tracks, others) = sketch.paths(time, bodies);
    let (title, caption) = (summary.title.clone(), caption(summary, time));
    Orbits { title, caption, length_unit: unit(summary, 0), times, tracks, others }.draw()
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
