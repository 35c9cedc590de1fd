//! What a run stores, and how often.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use pavane_core::Bodies;
use pavane_core::integrate::{Method, Stepping};
use pavane_core::units::{Dimension, Units};
use pavane_formats::InputError;
use pavane_picture::Format;
use serde::{Deserialize, Serialize};

use super::View;
use super::measures::Measures;
use super::orbits::no_such_name;
use super::setup::Group;
use crate::scenario::{Entry, Section, keys};
use crate::which;

/// A trajectory with more rows than this, about a terabyte, is taken for a mistake.
pub(crate) const MOST_ROWS: u64 = 10_000_000_000;

/// So are more snapshots than this, since each is a file.
const MOST_SNAPSHOTS: f64 = 1e6;

/// By default a run is stored as HDF5 if it has more bodies than this.
const MOST_IN_A_TABLE: usize = 100_000;

/// So is a trajectory of more rows than this, about 400 MB of text, if each frame has enough to be worth a file.
const MOST_TABLE_ROWS: f64 = 2e6;
const FEWEST_IN_A_SNAPSHOT: usize = 10_000;

/// The kind of file that holds the bodies of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// `final.csv` and `trajectory.csv`.
    Csv,
    /// `final.hdf5` and `snapshots/`, in GADGET's layout.
    Hdf5,
}

impl Storage {
    pub(crate) const ALL: [Self; 2] = [Self::Csv, Self::Hdf5];

    /// What users call it, which is also the ending of its files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Hdf5 => "hdf5",
        }
    }

    /// The one that `settings` ask for.
    pub(crate) fn asked(settings: &Section) -> Result<Option<Self>, InputError> {
        settings.read(keys::FORMAT, |entry| entry.choice(&Self::ALL, Self::name))
    }

    /// The one for a run of so many `bodies`, which stores so many `frames` of those that are `kept`.
    fn suiting(bodies: usize, kept: usize, frames: f64) -> Self {
        let is_long = kept >= FEWEST_IN_A_SNAPSHOT && frames * kept as f64 > MOST_TABLE_ROWS;
        if (bodies > MOST_IN_A_TABLE || is_long) && frames <= MOST_SNAPSHOTS { Self::Hdf5 } else { Self::Csv }
    }
}

/// The choices of `output.picture`.
pub(super) const PICTURES: &[Option<Format>] = &[Some(Format::Svg), Some(Format::Png), None];

pub(crate) fn picture_name(format: Option<Format>) -> &'static str {
    match format {
        Some(Format::Svg) => "svg",
        Some(Format::Png) => "png",
        None => "none",
    }
}

/// When states are stored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cadence {
    /// At the ends of this many equal intervals.
    Frames(u64),
    /// Once in each such interval, and at the end.
    Every(f64),
}

impl Cadence {
    /// The number of intervals in a run that lasts `span`.
    pub fn intervals(self, span: f64) -> f64 {
        match self {
            Self::Frames(count) => count as f64,
            Self::Every(interval) => (span.abs() / interval * (1.0 - 4.0 * f64::EPSILON)).ceil(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub cadence: Cadence,
    /// Whether the cadence is a default, which suits only this length of run.
    pub automatic: bool,
    /// The names in `output.only`.
    pub only: Vec<String>,
    /// The indices of the bodies whose trajectory is kept, unless that is all of them.
    pub kept: Option<Vec<usize>>,
    pub storage: Storage,
    pub picture: Option<Format>,
    /// The frame of reference of the picture, which only a whole plan chooses.
    pub view: View,
    pub checkpoint_every: Duration,
}

impl Output {
    /// The output of a run of so many `bodies` that lasts `span`. It keeps them all, until [`select`](Self::select).
    pub fn new(
        settings: &Section,
        measures: &Measures,
        bodies: usize,
        method: &Method,
        span: f64,
    ) -> Result<Self, InputError> {
        let storage = Storage::asked(settings)?.unwrap_or(Storage::Csv);
        let given = settings.one_of(&[keys::FRAMES, keys::EVERY])?;
        let cadence = match given {
            Some(entry) if entry.key == keys::FRAMES => Cadence::Frames(entry.count(1..=MOST_ROWS)?),
            Some(entry) => Cadence::Every(measures.positive(entry, Dimension::TIME)?),
            None => Cadence::Frames(default_frames(bodies, method, span)),
        };
        let picture = settings.read(keys::PICTURE, |entry| entry.choice(PICTURES, picture_name))?;
        let seconds = settings
            .read(keys::CHECKPOINT_EVERY, |entry| Measures::of(Some(Units::si())).size(entry, Dimension::TIME))?;
        Ok(Self {
            cadence,
            automatic: given.is_none(),
            only: Vec::new(),
            kept: None,
            storage,
            picture: picture.unwrap_or(Some(Format::Svg)),
            view: View::default(),
            checkpoint_every: Duration::from_secs_f64(seconds.unwrap_or(60.0).min(1e9)),
        })
    }

    /// What `output.format` is as resolved.
    pub fn format_name(&self) -> &'static str {
        self.storage.name()
    }

    /// Picks the bodies whose trajectory is kept and the kind of file for it, in a run that lasts `span`. If the
    /// bodies `have_a_past`, those that a file names may be gone: the others are then kept, and all if none is left.
    pub fn select(
        &mut self,
        settings: &Section,
        bodies: &Bodies,
        groups: &[Group],
        span: f64,
        have_a_past: bool,
    ) -> Result<(), InputError> {
        let read = |entry: &Entry| selection(entry, bodies, groups, have_a_past && entry.origin.is_file());
        if let Some((only, kept)) = settings.read(keys::ONLY, read)? {
            (self.only, self.kept) = (only, Some(kept).filter(|kept| !kept.is_empty()));
        }
        let (kept, frames) = (self.kept.as_ref().map_or(bodies.len(), Vec::len), self.cadence.intervals(span) + 1.0);
        self.storage = Storage::asked(settings)?.unwrap_or(Storage::suiting(bodies.len(), kept, frames));
        let place = settings.one_of(&[keys::FRAMES, keys::EVERY])?.map_or(&settings.origin, |entry| &entry.origin);
        self.check_size(self.cadence.intervals(span), bodies.len()).map_err(|error| error.at(place.place()))
    }

    /// Refuses a trajectory of `intervals`, among so many `bodies`, that no disk would hold.
    pub fn check_size(&self, intervals: f64, bodies: usize) -> Result<(), InputError> {
        let rows = intervals * self.kept.as_ref().map_or(bodies, Vec::len) as f64;
        if self.storage == Storage::Hdf5 && intervals > MOST_SNAPSHOTS {
            let cause = format_args!("there would be {intervals:.1e} snapshots, and the limit is {MOST_SNAPSHOTS:e}");
            return Err(InputError::new(cause).remedy("store fewer with --frames or --every, or use --format csv"));
        }
        if rows <= MOST_ROWS as f64 {
            return Ok(());
        }
        Err(InputError::new(format_args!(
            "the trajectory would have {rows:.1e} rows, and the limit is {:e}",
            MOST_ROWS as f64
        ))
        .remedy("store fewer states with --frames or --every, or fewer bodies with --only"))
    }
}

/// Enough frames to see the motion, and few enough that writing them and their energies stays a small part of the run.
fn default_frames(bodies: usize, method: &Method, span: f64) -> u64 {
    let (frames, least_steps_each) = match bodies {
        0..=16 => (1000, 1.0),
        17..=300 => (100, 10.0),
        301..=100_000 => (10, 20.0),
        _ => (1, 1.0),
    };
    match method.stepping {
        Stepping::Fixed(step) => ((span.abs() / step / least_steps_each).round() as u64).clamp(1, frames),
        Stepping::Adaptive { .. } => frames,
    }
}

/// The names in `entry`, and the indices of the bodies that they pick.
fn selection(
    entry: &Entry,
    bodies: &Bodies,
    groups: &[Group],
    may_be_gone: bool,
) -> Result<(Vec<String>, Vec<usize>), InputError> {
    let names = || bodies.names().map(|(_, name)| name).chain(groups.iter().map(|group| group.name.as_str()));
    let mut members: HashMap<&str, Vec<Range<usize>>> = HashMap::new();
    let singles = bodies.names().filter_map(|(id, name)| bodies.index_of(id).map(|index| (name, index..index + 1)));
    for (name, indices) in singles.chain(groups.iter().map(|group| (group.name.as_str(), group.members.clone()))) {
        members.entry(name).or_default().push(indices);
    }
    members.remove("");
    // A name may hold a comma.
    let whole = entry.text().is_ok_and(|text| members.contains_key(text));
    let (mut only, mut kept) = (Vec::new(), Vec::new());
    for item in if whole { vec![entry.clone()] } else { entry.items() } {
        let name = item.text()?;
        if let Some(named) = members.get(name) {
            kept.extend(named.iter().cloned().flatten());
        } else if let Some(index) = which::by_id(name, bodies) {
            kept.push(index);
        } else if may_be_gone {
            continue;
        } else {
            return Err(no_such_name(name, names()).at(item.origin.place()));
        }
        only.push(name.to_owned());
    }
    kept.sort_unstable();
    kept.dedup();
    if kept.is_empty() && !may_be_gone {
        Err(entry.mismatch("the name of at least one body or group"))
    } else {
        Ok((only, kept))
    }
}
