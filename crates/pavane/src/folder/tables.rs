//! The CSV files of a run, and the observer that fills them.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use pavane_core::Bodies;
use pavane_core::events::Event;
use pavane_core::units::{Dimension, Units};
use pavane_formats::write::{self, Cell};

use super::sketch::Sketch;
use super::{DIAGNOSTICS, EVENTS, TRAJECTORY};
use crate::files::{self, Durability, Mark, Stream};
use crate::{Error, Frame, Observer, Plan};

/// The files that grow as a run goes.
pub(super) const STREAMS: [&str; 3] = [TRAJECTORY, DIAGNOSTICS, EVENTS];

/// Rows are formatted this many at a time, so that a frame of millions needs no more memory than one of thousands.
const ROWS_AT_ONCE: usize = 1024;

pub(super) const DIAGNOSTIC_COLUMNS: &[(&str, Dimension)] = &[
    ("time", Dimension::TIME),
    ("energy", Dimension::ENERGY),
    ("kinetic", Dimension::ENERGY),
    ("potential", Dimension::ENERGY),
    ("px", Dimension::MOMENTUM),
    ("py", Dimension::MOMENTUM),
    ("pz", Dimension::MOMENTUM),
    ("Lx", Dimension::ANGULAR_MOMENTUM),
    ("Ly", Dimension::ANGULAR_MOMENTUM),
    ("Lz", Dimension::ANGULAR_MOMENTUM),
    ("energy_error", Dimension::NUMBER),
    ("momentum_error", Dimension::NUMBER),
    ("angular_momentum_error", Dimension::NUMBER),
    ("steps", Dimension::NUMBER),
    ("rejected_steps", Dimension::NUMBER),
    ("evaluations", Dimension::NUMBER),
];

pub(super) const EVENT_COLUMNS: &[(&str, Dimension)] = &[
    ("time", Dimension::TIME),
    ("kind", Dimension::NUMBER),
    ("body", Dimension::NUMBER),
    ("other", Dimension::NUMBER),
    ("distance", Dimension::LENGTH),
    ("speed", Dimension::SPEED),
    ("body_id", Dimension::NUMBER),
    ("other_id", Dimension::NUMBER),
];

/// Writes the bodies at `indices` as a table that reads back to the same bits.
pub(super) fn write_bodies(
    path: &Path,
    durability: Durability,
    bodies: &Bodies,
    indices: Range<usize>,
    units: Option<&Units>,
) -> Result<(), Error> {
    let pinned = bodies.pinned()[indices.clone()].contains(&true);
    files::replace(path, durability, |file| {
        let mut text = Vec::new();
        write::bodies_heading(&mut text, false, pinned, units);
        for first in indices.clone().step_by(ROWS_AT_ONCE) {
            write::body_rows(&mut text, None, pinned, bodies, first..indices.end.min(first + ROWS_AT_ONCE));
            file.write_all(&text)?;
            text.clear();
        }
        file.write_all(&text)
    })
}

/// Stores what a run shows.
pub(super) struct Recorder {
    trajectory: Stream,
    diagnostics: Stream,
    events: Stream,
    kept: Vec<usize>,
    pinned_column: bool,
    pub sketch: Sketch,
}

impl Recorder {
    /// Opens the [`STREAMS`] in `folder` at these `marks`.
    pub fn open(folder: &Path, plan: &Plan, marks: [Mark; 3], sketch: Sketch) -> Result<Self, Error> {
        let [trajectory, diagnostics, events] = [0, 1, 2].map(|n| Stream::open(folder.join(STREAMS[n]), marks[n]));
        let (bodies, units) = (plan.setup().bodies(), plan.setup().units());
        let mut recorder = Self {
            trajectory: trajectory?,
            diagnostics: diagnostics?,
            events: events?,
            kept: plan.output.kept.clone().unwrap_or_else(|| (0..bodies.len()).collect()),
            pinned_column: bodies.pinned().contains(&true),
            sketch,
        };
        if recorder.trajectory.is_empty() {
            write::bodies_heading(&mut recorder.trajectory.buffer, true, recorder.pinned_column, units);
        }
        if recorder.diagnostics.is_empty() {
            write::heading(&mut recorder.diagnostics.buffer, DIAGNOSTIC_COLUMNS, units);
        }
        if recorder.events.is_empty() {
            write::heading(&mut recorder.events.buffer, EVENT_COLUMNS, units);
        }
        Ok(recorder)
    }

    /// Writes out the [`STREAMS`], and marks their ends.
    pub fn flush(&mut self, durability: Durability) -> Result<[Mark; 3], Error> {
        Ok([self.trajectory.flush(durability)?, self.diagnostics.flush(durability)?, self.events.flush(durability)?])
    }
}

impl Observer for Recorder {
    fn frame(&mut self, frame: &Frame) -> Result<(), Error> {
        let Frame { time, bodies, conserved, drift, work } = frame;
        for indices in self.kept.chunks(ROWS_AT_ONCE) {
            write::body_rows(
                &mut self.trajectory.buffer,
                Some(*time),
                self.pinned_column,
                bodies,
                indices.iter().copied(),
            );
            self.trajectory.spill()?;
        }
        let ([px, py, pz], [lx, ly, lz]) = (conserved.momentum, conserved.angular_momentum);
        let totals = [*time, conserved.energy(), conserved.kinetic, conserved.potential, px, py, pz, lx, ly, lz];
        let numbers = totals.into_iter().chain([drift.energy, drift.momentum, drift.angular_momentum]);
        let counts = [work.steps, work.rejected_steps, work.evaluations].map(Cell::Count);
        write::row(&mut self.diagnostics.buffer, &numbers.map(Cell::Number).chain(counts).collect::<Vec<_>>());
        self.diagnostics.spill()
    }

    fn event(&mut self, event: &Event, bodies: &Bodies) -> Result<(), Error> {
        let name = |id| Cell::Text(bodies.index_of(id).map_or("", |index| bodies.name(index)));
        let cells = [
            Cell::Number(event.time),
            Cell::Text(event.kind.name()),
            name(event.body),
            name(event.other),
            Cell::Number(event.distance),
            Cell::Number(event.speed),
            Cell::Count(event.body.0),
            Cell::Count(event.other.0),
        ];
        write::row(&mut self.events.buffer, &cells);
        self.events.spill()
    }

    fn next_step(&self) -> u64 {
        self.sketch.next_step()
    }

    fn step(&mut self, steps: u64, time: f64, bodies: &Bodies) {
        self.sketch.add(steps, time, bodies);
    }
}
