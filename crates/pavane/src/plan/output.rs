//! What a run stores, and how often.

use std::time::Duration;

use pavane_core::integrate::{Method, Stepping};
use pavane_core::units::{Dimension, Units};
use pavane_formats::InputError;
use pavane_picture::Format;
use serde::{Deserialize, Serialize};

use super::measures::Measures;
use super::orbits::no_such_name;
use super::setup::Setup;
use crate::scenario::{Entry, Section, keys};

/// A trajectory with more rows than this, about a terabyte, is taken for a mistake.
pub(crate) const MOST_ROWS: u64 = 10_000_000_000;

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
    pub picture: Option<Format>,
    pub checkpoint_every: Duration,
}

impl Output {
    /// The output of a run that lasts `span`.
    pub(super) fn new(settings: &Section, setup: &Setup, method: &Method, span: f64) -> Result<Self, InputError> {
        settings.read(keys::FORMAT, |entry| entry.choice(&["csv"], |name| name))?;
        let (only, kept) = settings.read(keys::ONLY, |entry| selection(entry, setup))?.unzip();
        let given = settings.one_of(&[keys::FRAMES, keys::EVERY])?;
        let cadence = match given {
            Some(entry) if entry.key == keys::FRAMES => Cadence::Frames(entry.count(1..=MOST_ROWS)?),
            Some(entry) => Cadence::Every(setup.measures.positive(entry, Dimension::TIME)?),
            None => Cadence::Frames(default_frames(setup.bodies().len(), method, span)),
        };
        let picture = settings.read(keys::PICTURE, |entry| entry.choice(PICTURES, picture_name))?;
        let seconds =
            settings.read(keys::CHECKPOINT_EVERY, |entry| Measures::of(Units::si()).size(entry, Dimension::TIME))?;
        let output = Self {
            cadence,
            automatic: given.is_none(),
            only: only.unwrap_or_default(),
            kept,
            picture: picture.unwrap_or(Some(Format::Svg)),
            checkpoint_every: Duration::from_secs_f64(seconds.unwrap_or(60.0).min(1e9)),
        };
        let place = given.map_or(&settings.origin, |entry| &entry.origin);
        output.check_size(cadence.intervals(span), setup).map_err(|error| error.at(place.place()))?;
        Ok(output)
    }

    /// Refuses a trajectory of `intervals` that no disk would hold.
    pub fn check_size(&self, intervals: f64, setup: &Setup) -> Result<(), InputError> {
        let rows = intervals * self.kept.as_ref().map_or(setup.bodies().len(), Vec::len) as f64;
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
fn selection(entry: &Entry, setup: &Setup) -> Result<(Vec<String>, Vec<usize>), InputError> {
    let (bodies, groups) = (setup.bodies(), setup.groups());
    let names =
        || (0..bodies.len()).map(|index| bodies.name(index)).chain(groups.iter().map(|group| group.name.as_str()));
    // A name may hold a comma.
    let whole = entry.text().is_ok_and(|text| names().any(|name| name == text));
    let (mut only, mut kept) = (Vec::new(), Vec::new());
    for item in if whole { vec![entry.clone()] } else { entry.items() } {
        let (name, before) = (item.text()?, kept.len());
        kept.extend((0..bodies.len()).filter(|&index| !name.is_empty() && bodies.name(index) == name));
        kept.extend(groups.iter().filter(|group| group.name == name).flat_map(|group| group.members.clone()));
        if kept.len() == before {
            kept.push(name.parse().ok().filter(|&id| id < bodies.len()).ok_or_else(|| no_such_name(&item, names()))?);
        }
        only.push(name.to_owned());
    }
    kept.sort_unstable();
    kept.dedup();
    if kept.is_empty() { Err(entry.mismatch("the name of at least one body or group")) } else { Ok((only, kept)) }
}
