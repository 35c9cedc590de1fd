//! The CSV files of a run, and the observer that fills them or its snapshots.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use pavane_core::events::Event;
use pavane_core::units::{Dimension, Units};
use pavane_core::{Bodies, BodyId};
use pavane_formats::write::{self, Cell};

use super::sketch::Sketch;
use super::snapshots::Series;
use super::{DIAGNOSTICS, EVENTS, SUBSTEPS, TRAJECTORY};
use crate::files::{self, Durability, Mark, Stream};
use crate::{Error, Frame, Observer, Plan, Storage, Verification};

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

/// Writes a row for each body of a `verification`.
pub(super) fn write_verification(path: &Path, verification: &Verification, units: Option<&Units>) -> Result<(), Error> {
    let (bodies, mut text) = (verification.bodies(), Vec::new());
    let [id, name] = ["id", "name"].map(|heading| (heading, Dimension::NUMBER));
    write::heading(
        &mut text,
        &[id, name, ("difference", Dimension::LENGTH), ("trusted_until", Dimension::TIME)],
        units,
    );
    for index in 0..bodies.len() {
        let [difference, time] =
            [verification.differences(), verification.trusted_until()].map(|it| Cell::Number(it[index]));
        write::row(&mut text, &[Cell::Count(bodies.ids()[index].0), Cell::Text(bodies.name(index)), difference, time]);
    }
    files::replace(path, Durability::Cached, |file| file.write_all(&text))
}

/// Where the frames go.
enum Frames {
    Table { stream: Stream, pinned_column: bool },
    Snapshots(Series),
}

impl Frames {
    fn open(folder: &Path, plan: &Plan, mark: Mark, snapshots: Option<u64>) -> Result<Self, Error> {
        if plan.storage() == Storage::Hdf5 {
            return Series::open(folder, plan.setup(), snapshots.unwrap_or(0)).map(Self::Snapshots);
        }
        let mut stream = Stream::open(folder.join(TRAJECTORY), mark)?;
        let pinned_column = plan.setup().bodies().pinned().contains(&true);
        if stream.is_empty() {
            write::bodies_heading(&mut stream.buffer, true, pinned_column, plan.setup().units());
        }
        Ok(Self::Table { stream, pinned_column })
    }

    fn add(&mut self, time: f64, bodies: &Bodies, kept: Option<&[usize]>) -> Result<(), Error> {
        let (stream, pinned_column) = match self {
            Self::Snapshots(series) => return series.add(time, bodies, kept),
            Self::Table { stream, pinned_column } => (stream, *pinned_column),
        };
        let count = kept.map_or(bodies.len(), <[usize]>::len);
        (0..count).step_by(ROWS_AT_ONCE).try_for_each(|first| {
            let indices = (first..count.min(first + ROWS_AT_ONCE)).map(|row| kept.map_or(row, |kept| kept[row]));
            write::body_rows(&mut stream.buffer, Some(time), pinned_column, bodies, indices);
            stream.spill()
        })
    }
}

/// Stores what a run shows.
pub(super) struct Recorder {
    frames: Frames,
    diagnostics: Stream,
    events: Stream,
    substeps: Option<Stream>,
    kept: Option<Vec<BodyId>>,
    pub sketch: Sketch,
}

impl Recorder {
    /// Opens the [`STREAMS`] in `folder` at these `marks`, or for the first of them goes on after so many `snapshots`.
    pub fn open(
        folder: &Path,
        plan: &Plan,
        (marks, substeps): ([Mark; 3], Mark),
        snapshots: Option<u64>,
        sketch: Sketch,
    ) -> Result<Self, Error> {
        let units = plan.setup().units();
        let mut recorder = Self {
            frames: Frames::open(folder, plan, marks[0], snapshots)?,
            diagnostics: Stream::open(folder.join(DIAGNOSTICS), marks[1])?,
            events: Stream::open(folder.join(EVENTS), marks[2])?,
            substeps: plan
                .method()
                .has_doubling()
                .then(|| Stream::open(folder.join(SUBSTEPS), substeps))
                .transpose()?,
            kept: plan.kept_ids().map(<[BodyId]>::to_vec),
            sketch,
        };
        if recorder.diagnostics.is_empty() {
            write::heading(&mut recorder.diagnostics.buffer, DIAGNOSTIC_COLUMNS, units);
        }
        if recorder.events.is_empty() {
            write::heading(&mut recorder.events.buffer, EVENT_COLUMNS, units);
        }
        if let Some(stream) = recorder.substeps.as_mut().filter(|stream| stream.is_empty()) {
            write::heading(&mut stream.buffer, &[("time", Dimension::TIME), ("substeps", Dimension::NUMBER)], units);
        }
        Ok(recorder)
    }

    /// Writes out any file of substeps, and returns its mark.
    pub fn flush_substeps(&mut self, durability: Durability) -> Result<Mark, Error> {
        self.substeps.as_mut().map_or(Ok(Mark::default()), |stream| stream.flush(durability))
    }

    /// Writes everything out, and returns the marks of the [`STREAMS`] and the number of any snapshots.
    pub fn flush(&mut self, durability: Durability) -> Result<([Mark; 3], Option<u64>), Error> {
        let (trajectory, snapshots) = match &mut self.frames {
            Frames::Table { stream, .. } => (stream.flush(durability)?, None),
            Frames::Snapshots(series) => (Mark::default(), Some(series.flush(durability)?)),
        };
        Ok(([trajectory, self.diagnostics.flush(durability)?, self.events.flush(durability)?], snapshots))
    }
}

impl Observer for Recorder {
    fn frame(&mut self, frame: &Frame) -> Result<(), Error> {
        let Frame { time, bodies, conserved, drift, work } = frame;
        self.frames.add(*time, bodies, self.kept.as_ref().map(|ids| bodies.indices_of(ids)).as_deref())?;
        let ([px, py, pz], [lx, ly, lz]) = (conserved.momentum, conserved.angular_momentum);
        let totals = [*time, conserved.energy(), conserved.kinetic, conserved.potential, px, py, pz, lx, ly, lz];
        let numbers = totals.into_iter().chain([drift.energy, drift.momentum, drift.angular_momentum]);
        let counts = [work.steps, work.rejected_steps, work.evaluations].map(Cell::Count);
        write::row(&mut self.diagnostics.buffer, &numbers.map(Cell::Number).chain(counts).collect::<Vec<_>>());
        self.diagnostics.spill()
    }

    fn event(&mut self, event: &Event, bodies: &Bodies) -> Result<(), Error> {
        let name = |id| Cell::Text(bodies.index_of(id).map_or("", |index| bodies.name(index)));
        let is_lone = event.other == event.body;
        let cells = [
            Cell::Number(event.time),
            Cell::Text(event.kind.name()),
            name(event.body),
            if is_lone { Cell::Text("") } else { name(event.other) },
            Cell::Number(event.distance),
            Cell::Number(event.speed),
            Cell::Count(event.body.0),
            if is_lone { Cell::Text("") } else { Cell::Count(event.other.0) },
        ];
        write::row(&mut self.events.buffer, &cells);
        self.events.spill()
    }

    fn substeps(&mut self, time: f64, substeps: u64) -> Result<(), Error> {
        let Some(stream) = &mut self.substeps else { return Ok(()) };
        write::row(&mut stream.buffer, &[Cell::Number(time), Cell::Count(substeps)]);
        stream.spill()
    }

    fn next_step(&self) -> u64 {
        self.sketch.next_step()
    }

    fn step(&mut self, steps: u64, time: f64, bodies: &Bodies) {
        self.sketch.add(steps, time, bodies);
    }
}
