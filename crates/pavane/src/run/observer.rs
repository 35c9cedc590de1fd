//! What a run shows to those who watch it.

use pavane_core::Bodies;
use pavane_core::analysis::{Conserved, Drift};
use pavane_core::events::Event;
use pavane_core::integrate::Work;

use crate::Error;

/// The state at one of the times of a [`Schedule`](crate::Schedule).
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// When.
    pub time: f64,
    /// The bodies.
    pub bodies: &'a Bodies,
    /// Their energy and momenta.
    pub conserved: Conserved,
    /// The errors in those.
    pub drift: Drift,
    /// The work so far.
    pub work: Work,
}

/// Reads a run as it goes, and cannot change it. An error from a method stops the run.
pub trait Observer {
    /// Shows it a frame.
    fn frame(&mut self, _frame: &Frame) -> Result<(), Error> {
        Ok(())
    }

    /// Tells it of an event, in order of time. The bodies are in some earlier state, which still has those of the
    /// event.
    fn event(&mut self, _event: &Event, _bodies: &Bodies) -> Result<(), Error> {
        Ok(())
    }

    /// Tells it that a base step of step doubling has ended at this time, and how many substeps it took.
    fn substeps(&mut self, _time: f64, _substeps: u64) -> Result<(), Error> {
        Ok(())
    }

    /// The count of steps after which it next wants to see the bodies. Steps crowd where the motion is quick, and their
    /// ends cost nothing to show.
    fn next_step(&self) -> u64 {
        u64::MAX
    }

    /// Shows it the end of the step that it asked for.
    fn step(&mut self, _steps: u64, _time: f64, _bodies: &Bodies) {}
}

/// Watches nothing.
impl Observer for () {}

/// Sees each frame.
impl<F: FnMut(&Frame)> Observer for F {
    fn frame(&mut self, frame: &Frame) -> Result<(), Error> {
        self(frame);
        Ok(())
    }
}
