//! Steps of one length, which fall at start + n dt.

use super::engine::{Engine, Phase, Scheme};
use super::watched::Stepper;
use super::{Checkpoint, Conflict, Halt, Integrator, Method, Precision, Problem, Saved, Stepping, Work};
use crate::bodies::Bodies;
use crate::machine::Real;
use crate::vector::Vector;

/// For up to `FEW` bodies, copying and checking the state would cost as much as a step, so it is done once in a
/// `BATCH` of steps. A batch that fails is taken again step by step.
const FEW: usize = 64;
const BATCH: u64 = 64;

struct Fixed<M, R: Real> {
    engine: Engine<M, R>,
    start: f64,
    /// Negative when time runs down.
    step: f64,
    steps: u64,
    /// Room for a step on the side.
    spare: Phase<R>,
}

pub(super) fn build<M: Scheme>(
    scheme: M,
    method: &Method,
    problem: &Problem,
    saved: Option<Saved>,
) -> Result<Box<dyn Stepper>, Conflict> {
    let Stepping::Fixed(step) = method.stepping else { return Err(Conflict::NotAdaptive) };
    let state = match saved {
        Some(Saved::Fixed(state)) => Some(state),
        Some(_) => return Err(Conflict::ForeignCheckpoint),
        None => None,
    };
    let (start, steps, precision) = (problem.start, state.as_ref().map_or(0, |state| state.steps), method.precision);
    let step = if problem.backward { -step } else { step };
    Ok(match precision {
        Precision::Double => {
            let engine = Engine::<M, f64>::new(scheme, step, precision, problem, state)?;
            Box::new(Fixed { engine, start, step, steps, spare: Phase::default() })
        }
        Precision::Single => {
            let engine = Engine::<M, f32>::new(scheme, step, precision, problem, state)?;
            Box::new(Fixed { engine, start, step, steps, spare: Phase::default() })
        }
    })
}

impl<M: Scheme, R: Real> Fixed<M, R> {
    /// The whole steps from the start that end by `time`, and the time that is left over.
    fn divide(&self, time: f64) -> (u64, f64) {
        let elapsed = time - self.start;
        let left_after = |steps: f64| (-steps).mul_add(self.step, elapsed);
        let nearest = (elapsed / self.step).round();
        // Three steps of 0.1 land on 0.3, though the products differ in their last digit.
        let rounding = (f64::EPSILON * (elapsed.abs() + time.abs())).min(1e-3 * self.step.abs());
        let left = left_after(nearest);
        if left.abs() <= rounding {
            (nearest as u64, 0.0)
        } else if (left > 0.0) == (self.step > 0.0) {
            (nearest as u64, left)
        } else {
            ((nearest - 1.0) as u64, left_after(nearest - 1.0))
        }
    }
}

impl<M: Scheme, R: Real> Integrator for Fixed<M, R> {
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        let (needed, _) = self.divide(time);
        let last = needed.min(self.steps.saturating_add(most));
        let mut batch = if self.engine.order.count <= FEW { BATCH } else { 1 };
        while self.steps < last {
            let count = batch.min(last - self.steps);
            match self.engine.try_steps(count, self.step) {
                Ok(()) => {
                    self.engine.take();
                    self.steps += count;
                }
                Err(_) if count > 1 => batch = 1,
                Err(halt) => return Err(halt),
            }
        }
        Ok(self.steps >= needed)
    }

    fn time(&self) -> f64 {
        (self.steps as f64).mul_add(self.step, self.start)
    }

    fn is_at(&self, time: f64) -> bool {
        self.divide(time) == (self.steps, 0.0)
    }

    fn state(&mut self, bodies: &mut Bodies) {
        self.engine.publish(&self.engine.now, bodies);
    }

    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        // An event that stops the run at the very end of a step does so before that is taken.
        let (steps, left) = self.divide(time);
        self.engine.step_aside(1, if steps > self.steps { self.step } else { left }, &mut self.spare, bodies)
    }

    fn rest(&mut self) {
        self.engine.field.gravity.rest();
    }

    fn work(&self) -> Work {
        Work { steps: self.steps, rejected_steps: 0, evaluations: self.steps * self.engine.scheme.evaluations() }
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint(Saved::Fixed(self.engine.state(self.steps)))
    }
}

impl<M: Scheme, R: Real> Stepper for Fixed<M, R> {
    fn rehearse(&mut self, bodies: &mut Bodies) -> Result<f64, Halt> {
        self.engine.try_steps(1, self.step)?;
        self.engine.publish(&self.engine.next, bodies);
        Ok(self.step)
    }

    fn take(&mut self) {
        self.engine.take();
        self.steps += 1;
    }

    fn accelerations(&self) -> Vec<Vector> {
        self.engine.accelerations()
    }

    fn amended(&self, problem: &Problem, accelerations: &[Vector], _: &[usize]) -> Saved {
        Saved::Fixed(self.engine.amended(self.steps, problem, accelerations))
    }
}
