//! Integrators: the ways to move bodies through time.

mod blocks;
mod doubling;
mod engine;
mod euler;
mod fixed;
mod gauss;
mod leapfrog;
mod method;
mod rk4;
mod twofold;
mod watched;

use serde::{Deserialize, Serialize};

pub use doubling::{Criterion, Doubling, Splitting};
pub use method::{Conflict, IntegratorKind, Method, Precision, Profile, Stepping};

use crate::bodies::Bodies;
use crate::events::Report;
use crate::gravity::Dynamics;
use crate::machine::{Cancelled, Machine};

/// What an integrator is started on.
#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    /// The bodies at `start`.
    pub bodies: &'a Bodies,
    /// What moves them.
    pub dynamics: &'a Dynamics,
    /// The time of their state.
    pub start: f64,
    /// Whether time runs down.
    pub backward: bool,
    /// What to compute on.
    pub machine: &'a Machine,
}

/// Moves bodies in one direction of time. Its steps depend on the problem alone: never on the times asked for, on how
/// the calls are divided, on a checkpoint or on the threads.
pub trait Integrator: Send {
    /// Takes the whole steps that end by `time`, but no more than `most`. Returns whether it took them all, so that
    /// `time` lies within the next. It also returns at an event that stops the run, whose time it has then reached.
    /// After an error it stands at its last good state.
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt>;

    /// When the last whole step ended.
    fn time(&self) -> f64;

    /// Whether that is `time`, but for rounding.
    fn is_at(&self, time: f64) -> bool {
        time == self.time()
    }

    /// Gives `bodies` their state at [`time`](Self::time). They must be those of its problem, as it has left them: it
    /// takes out any that are gone, and changes any that have grown.
    fn state(&mut self, bodies: &mut Bodies);

    /// Gives `bodies` their state at a `time` that [`advance`](Self::advance) has reached, by a short step on the side.
    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt>;

    /// What has happened since it was last asked, up to the time that it has reached.
    fn news(&mut self) -> News {
        News::default()
    }

    /// Frees the memory that it can do without until its next step.
    fn rest(&mut self) {}

    /// The work done so far, without the steps on the side.
    fn work(&self) -> Work;

    /// All that [`Method::resume`] needs to go on with the same bits.
    fn checkpoint(&self) -> Checkpoint;
}

/// What happened during some steps, in order of time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct News {
    /// The events.
    pub reports: Vec<Report>,
    /// With step doubling: the end of each base step, and the substeps that were spent on it.
    pub substeps: Vec<(f64, u64)>,
}

/// Counts of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// Whole steps taken.
    pub steps: u64,
    /// Steps that proved too long and were tried again.
    pub rejected_steps: u64,
    /// Evaluations of every body's acceleration.
    pub evaluations: u64,
}

impl std::ops::Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            steps: self.steps + other.steps,
            rejected_steps: self.rejected_steps + other.rejected_steps,
            evaluations: self.evaluations + other.evaluations,
        }
    }
}

/// Why an integrator stopped short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// It was asked to. It can go on.
    #[error("interrupted")]
    Cancelled,
    /// Its steps shrank to nothing, as they do when point masses meet.
    #[error("the step collapsed")]
    Collapsed,
    /// The equations of a fixed step have no solution that it can find.
    #[error("the step is too long")]
    StepTooLong,
    /// The body at this index would get a position or a velocity that is not a finite number.
    #[error("the state is no longer finite")]
    NotFinite(usize),
}

impl From<Cancelled> for Halt {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// An integrator's working state. Stored runs hold it, so its fields change only with a migration.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint(Saved);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Saved {
    Gauss(gauss::State),
    Fixed(engine::State),
    Blocks(blocks::State),
    Doubling(doubling::State),
    Convoy(gauss::convoy::State),
    Watched(watched::State),
}
