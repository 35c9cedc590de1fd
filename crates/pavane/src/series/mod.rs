//! What can be learnt about single bodies from the frames of a run, wherever those are kept.

mod approaches;
mod history;
mod hosts;
mod measures;
mod scene;
pub(crate) mod span;
mod spectrum;
mod steps;
pub(crate) mod turning;

use std::borrow::Cow;

use pavane_core::{Bodies, BodyId, Vector};
use pavane_formats::InputError;

pub use self::approaches::Approach;
pub use self::history::{Encounter, Evidence, History, Merger};
pub use self::hosts::{Host, Hosts};
pub use self::measures::{Measure, TimeSeries};
pub use self::spectrum::{Line, Spectrum};
pub use self::steps::{Histogram, Steps};
use crate::{RunFolder, Which};

/// Questions about the frames of a [`Trajectory`](crate::Trajectory) or of a [`RunFolder`].
///
/// A body that merged goes on as the one that it went into, and masses are those of each frame. A folder is read one
/// frame at a time, and only for the bodies that a question needs.
///
/// ```
/// use pavane::{Course, Measure, Simulation};
///
/// let frames = Simulation::load("outer-planets")?.record(Course::until("500 yr").frames(1000))?;
/// let spectrum = frames.analysis().spectrum(Measure::Distance, "Jupiter", &["Sun".into()], 1)?;
/// assert!((spectrum.lines[0].period - 11.86).abs() < 0.01);
/// assert_eq!(frames.analysis().approaches("Jupiter", 10)?[0].name, "Saturn");
/// # Ok::<(), pavane::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Analysis<'a> {
    /// As they were when the run began.
    bodies: Cow<'a, Bodies>,
    /// Whether they are all those of the run.
    is_whole: bool,
    gravitational_constant: f64,
    mergers: Cow<'a, [Merger]>,
    /// 1 if time runs forward and −1 if backward; 0 if there is but one frame to tell by.
    direction: f64,
    source: Source<'a>,
}

#[derive(Clone, Debug)]
enum Source<'a> {
    Memory {
        times: &'a [f64],
        motion: [&'a [Vector]; 2],
        encounters: &'a [Encounter],
    },
    Folder {
        folder: &'a RunFolder,
        /// The bodies that have frames, ascending, unless that is all of them.
        stored: Option<Vec<BodyId>>,
    },
}

impl<'a> Analysis<'a> {
    /// Of frames that are held elsewhere: the positions and the velocities of `bodies` at the first of the `times`,
    /// then at the second, and so on. It [is whole](crate::Trajectory::is_whole) if the run had no other bodies.
    pub fn new(
        bodies: &'a Bodies,
        is_whole: bool,
        gravitational_constant: f64,
        history: &'a History,
        times: &'a [f64],
        motion: [&'a [Vector]; 2],
    ) -> Self {
        let span = times.first().zip(times.last()).map_or(0.0, |(first, last)| last - first);
        Self {
            bodies: Cow::Borrowed(bodies),
            is_whole,
            gravitational_constant,
            mergers: Cow::Borrowed(&history.mergers),
            direction: if span == 0.0 { 0.0 } else { span.signum() },
            source: Source::Memory { times, motion, encounters: &history.encounters },
        }
    }

    /// Of the run in `folder`, which began with `bodies` and kept the frames of those that are `stored`, or of all.
    pub(crate) fn of_folder(
        folder: &'a RunFolder,
        bodies: Bodies,
        stored: Option<Vec<BodyId>>,
    ) -> Result<Self, InputError> {
        let summary = folder.summary()?;
        Ok(Self {
            mergers: Cow::Owned(folder.mergers(&bodies)?),
            bodies: Cow::Owned(bodies),
            is_whole: true,
            gravitational_constant: summary.gravitational_constant,
            direction: (summary.until - summary.start).signum(),
            source: Source::Folder { folder, stored },
        })
    }

    /// The bodies that indices count among, as they were when the run began. For a folder they are all of its run.
    pub fn bodies(&self) -> &Bodies {
        &self.bodies
    }

    /// Whether the body at `index` has frames.
    pub(crate) fn is_stored(&self, index: usize) -> bool {
        let Source::Folder { stored: Some(stored), .. } = &self.source else { return true };
        stored.binary_search(&self.bodies.ids()[index]).is_ok()
    }

    /// Refuses a question that needs the frames of the body at `index`, if it has none.
    pub(crate) fn check_stored(&self, index: usize) -> Result<usize, InputError> {
        self.is_stored(index).then_some(index).ok_or_else(|| {
            InputError::new(format_args!("the run kept no trajectory of {}", self.bodies.label(index)))
                .remedy("run it again without --only, or name that body there too")
        })
    }

    fn index(&self, body: &Which) -> Result<usize, InputError> {
        self.check_stored(body.among(&self.bodies)?)
    }

    /// Whether `time` lies beyond `limit`, in the direction of the run.
    fn is_past(&self, time: f64, limit: f64) -> bool {
        (time - limit) * self.direction > 0.0
    }

    /// The mergers that the body at `index` went through, in order: into one body, with that into another, and so on.
    fn descent(&self, index: usize) -> impl Iterator<Item = &Merger> {
        let mut id = self.bodies.ids()[index];
        self.mergers.iter().filter(move |merger| {
            let is_next = merger.body == id;
            id = if is_next { merger.into } else { id };
            is_next
        })
    }

    /// The body at `index` and those that it went on as.
    fn line(&self, index: usize) -> impl Iterator<Item = usize> {
        [index].into_iter().chain(self.descent(index).filter_map(|merger| self.bodies.index_of(merger.into)))
    }
}
