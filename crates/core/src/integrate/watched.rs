//! Events for the integrators whose steps are not cut short: fixed, block and doubled ones.
//!
//! Each step is rehearsed, and its events are found on the cubics between its ends. They are told as their times pass,
//! and change only their own bodies, so the forces need no new sum.

use serde::{Deserialize, Serialize};

use super::{Checkpoint, Conflict, Halt, Integrator, Method, News, Problem, Saved, Work};
use crate::bodies::Bodies;
use crate::events::{Action, Curve, Outcome, Scene, replay};
use crate::gravity::Dynamics;
use crate::machine::Machine;
use crate::vector::Vector;

/// An integrator whose next step can be seen before it is taken.
pub(super) trait Stepper: Integrator {
    /// Gives `bodies` their state at the end of the next step, and returns its length.
    fn rehearse(&mut self, bodies: &mut Bodies) -> Result<f64, Halt>;

    /// Takes the step that is rehearsed.
    fn take(&mut self);

    /// The acceleration of each body that the next step will start with.
    fn accelerations(&self) -> Vec<Vector>;

    /// Its checkpoint, for the bodies of `problem` in place of its own. Those have these `accelerations`, and had the
    /// indices `origins`.
    fn amended(&self, problem: &Problem, accelerations: &[Vector], origins: &[usize]) -> Saved;
}

/// The checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    inner: Box<Saved>,
    /// The bodies at the start of the next step.
    before: Bodies,
    /// How many events of that step have been told.
    told: usize,
}

struct Watched {
    inner: Box<dyn Stepper>,
    before: Bodies,
    told: usize,
    after: Bodies,
    /// Once the next step is rehearsed: its length and its events.
    ahead: Option<(f64, Vec<Outcome>)>,
    news: News,
    method: Method,
    dynamics: Dynamics,
    machine: Machine,
    start: f64,
    backward: bool,
}

pub(super) fn build(method: &Method, problem: &Problem, saved: Option<State>) -> Result<Box<dyn Integrator>, Conflict> {
    let (inner, before, told) = match saved {
        Some(State { inner, before, told }) => (Some(*inner), before, told),
        None => (None, problem.bodies.clone(), 0),
    };
    let Problem { dynamics, start, backward, machine, .. } = *problem;
    Ok(Box::new(Watched {
        inner: method.stepper(&Problem { bodies: &before, ..*problem }, inner)?,
        after: before.clone(),
        before,
        told,
        ahead: None,
        news: News::default(),
        method: *method,
        dynamics: *dynamics,
        machine: machine.clone(),
        start,
        backward,
    }))
}

impl Watched {
    fn look_ahead(&mut self) -> Result<(), Halt> {
        if self.ahead.is_none() {
            let (step, Self { before, after, .. }) = (self.inner.rehearse(&mut self.after)?, &*self);
            let motion = |bodies: &Bodies, index: usize| [bodies.positions()[index], bodies.velocities()[index]];
            let curve = |index| Curve::between(motion(before, index), motion(after, index), step);
            let mut scene = Scene::new(before, &self.dynamics, &self.machine, self.inner.time(), curve);
            let cases = scene.search();
            self.ahead = Some((step, scene.resolve(cases)));
        }
        Ok(())
    }

    /// Makes the changes that have been told to `bodies`, which are at this `share` of the step.
    fn replay(&self, share: f64, bodies: &mut Bodies, accelerations: &mut Vec<Vector>) -> Vec<usize> {
        let Some((step, outcomes)) = &self.ahead else { return Vec::new() };
        let told = outcomes[..self.told].iter();
        replay(told.filter_map(|it| Some((it.change.as_ref()?, (share - it.share) * step))), bodies, accelerations)
    }

    /// Takes the step that is rehearsed.
    fn take(&mut self) {
        self.inner.take();
        self.news.substeps.append(&mut self.inner.news().substeps);
        let mut after = std::mem::take(&mut self.after);
        if self.ahead.iter().flat_map(|(_, outcomes)| outcomes).any(|outcome| outcome.change.is_some()) {
            let mut accelerations = self.inner.accelerations();
            let origins = self.replay(1.0, &mut after, &mut accelerations);
            let Self { dynamics, machine, start, backward, .. } = &*self;
            let problem = Problem { bodies: &after, dynamics, start: *start, backward: *backward, machine };
            let saved = self.inner.amended(&problem, &accelerations, &origins);
            self.inner = self.method.stepper(&problem, Some(saved)).expect("an integrator takes its own checkpoint");
            self.before.clone_from(&after);
        }
        (self.after, self.told, self.ahead) = (std::mem::replace(&mut self.before, after), 0, None);
    }

    /// Gives `bodies` the members and the sizes that they had at the start of the step.
    fn recast(&self, bodies: &mut Bodies) {
        if bodies.len() != self.before.len() {
            bodies.clone_from(&self.before);
        }
    }
}

impl Integrator for Watched {
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        for taken in 0.. {
            let is_last = self.inner.advance(time, 0)?;
            if is_last && self.told == 0 && self.inner.is_at(time) {
                break;
            } else if !is_last && taken == most {
                return Ok(false);
            }
            self.look_ahead()?;
            for Outcome { report, .. } in self.ahead.iter().flat_map(|(_, outcomes)| outcomes).skip(self.told) {
                if is_last && if self.backward { report.event.time < time } else { report.event.time > time } {
                    break;
                }
                self.told += 1;
                self.news.reports.push(*report);
                if report.action == Action::Stop {
                    return Ok(false);
                }
            }
            if is_last {
                break;
            }
            self.take();
        }
        Ok(true)
    }

    fn time(&self) -> f64 {
        self.inner.time()
    }

    fn state(&mut self, bodies: &mut Bodies) {
        self.recast(bodies);
        self.inner.state(bodies);
    }

    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        self.recast(bodies);
        self.inner.state_at(time, bodies)?;
        if let Some((step, _)) = self.ahead.as_ref().filter(|_| self.told > 0) {
            self.replay((time - self.time()) / step, bodies, &mut Vec::new());
        }
        Ok(())
    }

    fn news(&mut self) -> News {
        std::mem::take(&mut self.news)
    }

    fn rest(&mut self) {
        self.inner.rest();
    }

    fn work(&self) -> Work {
        self.inner.work()
    }

    fn checkpoint(&self) -> Checkpoint {
        let inner = Box::new(self.inner.checkpoint().0);
        Checkpoint(Saved::Watched(State { inner, before: self.before.clone(), told: self.told }))
    }
}
