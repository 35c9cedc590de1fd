//! Runge-Kutta with step doubling: one step of h is set against two of h / 2, and a base step is split until they
//! agree.
//!
//! The error of a step goes as h⁵, so that of n equal parts together falls as n⁴. Each part is a step of its own, on
//! which events are found.

use serde::{Deserialize, Serialize};

use super::engine::{self, Engine, Phase};
use super::rk4::Rk4;
use super::watched::Stepper;
use super::{Checkpoint, Conflict, Dynamics, Halt, Integrator, Method, News, Problem, Saved, Work};
use crate::analysis;
use crate::bodies::Bodies;
use crate::vector::{self, Vector};

/// The most equal parts of a base step.
const MOST_PARTS: f64 = 1000.0;

/// A base step is halved no more often than this.
const DEEPEST: u32 = 50;

/// With none given, the base step is this share of the time scale of the tightest pair.
const USUAL_BASE: f64 = 0.1;

/// How a base step is split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Splitting {
    /// In halves, and each of those again if need be, with half the tolerance.
    #[default]
    Recursive,
    /// In as many equal parts as its error calls for.
    Uniform,
}

impl Splitting {
    /// Both.
    pub const ALL: &[Self] = &[Self::Recursive, Self::Uniform];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Recursive => "recursive",
            Self::Uniform => "uniform",
        }
    }
}

/// What the error of a step is judged by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Criterion {
    /// The position and the velocity of each body, against their own sizes.
    #[default]
    Motion,
    /// The total energy, which is blind to massless bodies.
    Energy,
}

impl Criterion {
    /// Both.
    pub const ALL: &[Self] = &[Self::Motion, Self::Energy];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Motion => "motion",
            Self::Energy => "energy",
        }
    }
}

/// The options of step doubling.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doubling {
    /// How.
    pub splitting: Splitting,
    /// By what.
    pub criterion: Criterion,
    /// The tolerance for velocities, if it is not that for positions.
    pub velocity_tolerance: Option<f64>,
    /// No tolerance is halved below this.
    pub floor: f64,
}

impl Doubling {
    /// The default tolerance, and the least tolerance or floor: below that lies the rounding.
    pub const TOLERANCES: [f64; 2] = [1e-13, 1e-15];

    /// The base step, if none is given.
    pub fn usual_base(bodies: &Bodies, dynamics: &Dynamics) -> f64 {
        USUAL_BASE * analysis::shortest_time(bodies, dynamics).unwrap_or(1.0)
    }
}

impl Default for Doubling {
    fn default() -> Self {
        let (splitting, criterion, velocity_tolerance) = Default::default();
        Self { splitting, criterion, velocity_tolerance, floor: Self::TOLERANCES[1] }
    }
}

/// Where the steps have got to: at the start of one of the equal parts of a base step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Clock {
    /// Negative when time runs down.
    base: f64,
    rounds: u64,
    part: u64,
    parts: u64,
    /// The trials or the parts of this base step so far.
    substeps: u64,
    work: Work,
}

impl Clock {
    fn elapsed(&self, ahead: u64) -> f64 {
        (self.rounds as f64 + (self.part + ahead) as f64 / self.parts as f64) * self.base
    }

    fn length(&self) -> f64 {
        self.base / self.parts as f64
    }
}

/// The checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    clock: Clock,
    motion: engine::State,
}

struct Doubler {
    engine: Engine<Rk4, f64>,
    clock: Clock,
    /// Once the engine's next state is that at the end of the next step: the clock as that step has left it.
    planned: Option<Clock>,
    /// The end of one whole step, to set against that of two halves.
    coarse: Phase<f64>,
    start: f64,
    tolerance: f64,
    options: Doubling,
    substeps: Vec<(f64, u64)>,
}

pub(super) fn build(
    method: &Method,
    tolerance: f64,
    base: Option<f64>,
    problem: &Problem,
    saved: Option<Saved>,
) -> Result<Box<dyn Stepper>, Conflict> {
    let (clock, motion) = match saved {
        Some(Saved::Doubling(State { clock, motion })) => (clock, Some(motion)),
        Some(_) => return Err(Conflict::ForeignCheckpoint),
        None => {
            let base = base.unwrap_or_else(|| Doubling::usual_base(problem.bodies, problem.dynamics));
            let base = base * if problem.backward { -1.0 } else { 1.0 };
            (Clock { base, rounds: 0, part: 0, parts: 1, substeps: 0, work: Work::default() }, None)
        }
    };
    Ok(Box::new(Doubler {
        engine: Engine::new(Rk4, clock.base, method.precision, problem, motion)?,
        clock,
        planned: None,
        coarse: Phase::default(),
        start: problem.start,
        tolerance,
        options: method.doubling,
        substeps: Vec::new(),
    }))
}

impl Doubler {
    /// Makes a step of this `length` in two halves. Returns its error over what is allowed to one of so many `parts`.
    fn trial(&mut self, length: f64, parts: u64) -> Result<f64, Halt> {
        let Doubling { criterion, velocity_tolerance, floor, .. } = self.options;
        let allowed = |tolerance: f64| (tolerance / parts as f64).max(floor);
        let engine = &mut self.engine;
        if criterion == Criterion::Energy {
            engine.try_steps(2, 0.5 * length)?;
            let ([before, _], [after, rounding]) =
                (engine.field.energy(&engine.now)?, engine.field.energy(&engine.next)?);
            return Ok((after - before).abs() / (allowed(self.tolerance) * before.abs() + rounding + f64::MIN_POSITIVE));
        }
        engine.try_steps(1, length)?;
        std::mem::swap(&mut self.coarse, &mut engine.next);
        engine.try_steps(2, 0.5 * length)?;
        let worst = |coarse: &[Vector], fine: &[Vector], rates: &[Vector]| {
            let error = |place: usize| {
                let size = vector::square(fine[place]) + vector::square(vector::scale(rates[place], length));
                vector::square(vector::sub(coarse[place], fine[place])) / (size + f64::MIN_POSITIVE)
            };
            (0..fine.len()).map(error).fold(0.0, f64::max).sqrt()
        };
        let (coarse, fine) = (&self.coarse, &engine.next);
        let of_positions = worst(&coarse.positions, &fine.positions, &fine.velocities) / allowed(self.tolerance);
        let of_velocities = worst(&coarse.velocities, &fine.velocities, &fine.accelerations);
        Ok(of_positions.max(of_velocities / allowed(velocity_tolerance.unwrap_or(self.tolerance))))
    }

    /// Finds the next step, and makes it.
    fn plan(&mut self) -> Result<Clock, Halt> {
        let mut clock = self.planned.unwrap_or(self.clock);
        let cost = if self.options.criterion == Criterion::Energy { 8 } else { 12 };
        while self.planned.is_none() {
            if self.options.splitting == Splitting::Uniform && clock.parts > 1 {
                self.engine.try_steps(1, clock.length())?;
                (clock.substeps, clock.work.evaluations) = (clock.parts, clock.work.evaluations + 4);
                self.planned = Some(clock);
                break;
            }
            let excess = match self.trial(clock.length(), clock.parts) {
                Err(Halt::NotFinite(_)) => f64::INFINITY,
                excess => excess?,
            };
            (clock.substeps, clock.work.evaluations) = (clock.substeps + 1, clock.work.evaluations + cost);
            if excess <= 1.0 {
                self.planned = Some(clock);
                break;
            }
            clock.work.rejected_steps += 1;
            match self.options.splitting {
                Splitting::Uniform => clock.parts = excess.sqrt().sqrt().ceil().clamp(2.0, MOST_PARTS) as u64,
                Splitting::Recursive if clock.parts < 1 << DEEPEST => {
                    (clock.part, clock.parts) = (2 * clock.part, 2 * clock.parts);
                }
                Splitting::Recursive => return Err(Halt::Collapsed),
            }
        }
        Ok(clock)
    }

    fn take_planned(&mut self) {
        let Some(mut clock) = self.planned else { return };
        self.engine.take();
        (clock.part, clock.work.steps) = (clock.part + 1, clock.work.steps + 1);
        if clock.part == clock.parts {
            self.substeps.push((self.start + clock.elapsed(0), clock.substeps));
            clock = Clock { rounds: clock.rounds + 1, part: 0, parts: 1, substeps: 0, ..clock };
        } else if self.options.splitting == Splitting::Recursive {
            let finished = clock.part.trailing_zeros();
            (clock.part, clock.parts) = (clock.part >> finished, clock.parts >> finished);
        }
        (self.clock, self.planned) = (clock, None);
    }

    /// How far `time` lies ahead of this `elapsed` time, but for rounding.
    fn lead(&self, time: f64, elapsed: f64) -> f64 {
        let lead = (time - self.start) - elapsed;
        if lead.abs() <= f64::EPSILON * elapsed.abs() { 0.0 } else { lead }
    }
}

impl Integrator for Doubler {
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        let (last, direction) = (self.clock.work.steps.saturating_add(most), self.clock.base.signum());
        while self.lead(time, self.clock.elapsed(0)) * direction > 0.0 {
            if self.clock.work.steps == last && most > 0 {
                return Ok(false);
            }
            let clock = self.plan()?;
            if self.lead(time, clock.elapsed(1)) * direction < 0.0 {
                break;
            } else if most == 0 {
                return Ok(false);
            }
            self.take_planned();
        }
        Ok(true)
    }

    fn time(&self) -> f64 {
        self.start + self.clock.elapsed(0)
    }

    fn is_at(&self, time: f64) -> bool {
        self.lead(time, self.clock.elapsed(0)) == 0.0
    }

    fn state(&mut self, bodies: &mut Bodies) {
        self.engine.publish(&self.engine.now, bodies);
    }

    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        self.engine.step_aside(2, self.lead(time, self.clock.elapsed(0)), &mut self.coarse, bodies)
    }

    fn news(&mut self) -> News {
        News { substeps: std::mem::take(&mut self.substeps), ..News::default() }
    }

    fn work(&self) -> Work {
        self.clock.work
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint(Saved::Doubling(State { clock: self.clock, motion: self.engine.state(0) }))
    }
}

impl Stepper for Doubler {
    fn rehearse(&mut self, bodies: &mut Bodies) -> Result<f64, Halt> {
        let clock = self.plan()?;
        self.engine.publish(&self.engine.next, bodies);
        Ok(clock.length())
    }

    fn take(&mut self) {
        self.take_planned();
    }

    fn accelerations(&self) -> Vec<Vector> {
        self.engine.accelerations()
    }

    fn amended(&self, problem: &Problem, _: &[Vector], _: &[usize]) -> Saved {
        // A trial would take stale accelerations for an error that no splitting can mend.
        Saved::Doubling(State { clock: self.clock, motion: self.engine.amended(0, problem, &[]) })
    }
}
