//! An estimate of the error that sees every body: the same run again, at a tighter setting.

use pavane_core::events::Action;
use pavane_core::gravity::{GravityMethod, Tree};
use pavane_core::integrate::{Doubling, Precision, Stepping};
use pavane_core::text::rounded;
use pavane_core::units::Dimension;
use pavane_core::{Bodies, vector};

use super::{Pace, Run, State};
use crate::Error;

/// How often the two runs are compared.
const CHECKS: u32 = 200;

/// By default a body is trusted to this share of the size of the system.
const USUAL_LIMIT: f64 = 1e-3;

/// How a run differs from a tighter one. It is made [a slice at a time](Self::proceed).
///
/// ```
/// use pavane::Simulation;
///
/// let found = Simulation::load("lagrange-triangle")?.verify(200.0, None)?;
/// assert!(found.trusted_until().iter().all(|&time| 5.0 < time && time < 100.0));
/// # Ok::<(), pavane::Error>(())
/// ```
pub struct Verification {
    runs: [Run; 2],
    bodies: Bodies,
    span: [f64; 2],
    limit: f64,
    checks: u32,
    differences: Vec<f64>,
    trusted_until: Vec<f64>,
}

/// Makes the errors of a run some times smaller.
fn tighten(State { method, dynamics, bodies, .. }: &mut State) {
    let least = if method.has_doubling() { Doubling::TOLERANCES[1] } else { *Stepping::TOLERANCES.start() };
    let (by, least) = if method.has_block_steps() { (8.0, Stepping::FOR_BLOCKS[1]) } else { (1000.0, least) };
    let tighter = |tolerance: f64| (tolerance / by).max(least);
    let shorter = |longest: Option<f64>| match method.has_doubling() {
        // Halving a base of half the length would come down to the very same steps.
        true => Some(longest.unwrap_or_else(|| Doubling::usual_base(bodies, dynamics)) / 3.0),
        false => longest.map(|step| 0.5 * step),
    };
    method.stepping = match method.stepping {
        Stepping::Fixed(step) => Stepping::Fixed(0.5 * step),
        // At the least tolerance a slightly looser one still shows the rounding, since its steps differ.
        Stepping::Adaptive { tolerance, longest } => Stepping::Adaptive {
            tolerance: if tolerance > least { tighter(tolerance) } else { 2.0 * least },
            longest: shorter(longest),
        },
    };
    method.doubling.velocity_tolerance = method.doubling.velocity_tolerance.map(tighter);
    (method.doubling.floor, method.precision) = (Doubling::TOLERANCES[1], Precision::Double);
    if dynamics.gravity != GravityMethod::Direct {
        dynamics.tree.accuracy = (0.1 * dynamics.tree.accuracy).max(*Tree::ACCURACIES.start());
        dynamics.tree.opening.angle = dynamics.tree.opening.angle.map(|angle| 0.5 * angle);
    }
}

impl Verification {
    /// For the way from the present state of `run` to `until`. A body is trusted while the two differ by less than
    /// `limit`.
    pub(crate) fn new(run: &Run, until: f64, limit: Option<f64>) -> Self {
        let runs = [false, true].map(|is_tight| {
            let mut copy = run.twin();
            let state = copy.edit();
            let rules = &mut state.dynamics.rules;
            let actions = [&mut rules.approach, &mut rules.escape].map(|rule| rule.as_mut().map(|it| &mut it.1));
            let others = [rules.contact.as_mut(), rules.crossing.as_mut().map(|it| &mut it.1)];
            for action in actions.into_iter().chain(others).flatten().filter(|action| **action == Action::Stop) {
                *action = Action::Log;
            }
            if is_tight {
                tighten(state);
            }
            (copy.machine, copy.journal) = (run.machine.clone(), None);
            copy.recount();
            copy
        });
        let (bodies, count) = (run.bodies().clone(), run.bodies().len());
        let centre = bodies.barycentre(0..count).position;
        let spread: f64 =
            bodies.positions().iter().map(|&position| vector::square(vector::sub(position, centre))).sum();
        let size = Some((spread / count as f64).sqrt()).filter(|&size| size > 0.0).unwrap_or(vector::norm(centre));
        let (span, limit) = ([run.time(), until], limit.unwrap_or(USUAL_LIMIT * size));
        Self {
            runs,
            bodies,
            span,
            limit,
            checks: 0,
            differences: vec![0.0; count],
            trusted_until: vec![span[0]; count],
        }
    }

    fn time_of(&self, check: u32) -> f64 {
        let [start, until] = self.span;
        if check == CHECKS { until } else { start + (until - start) * f64::from(check) / f64::from(CHECKS) }
    }

    /// Does a few milliseconds of the work, and returns whether that was all.
    pub fn proceed(&mut self) -> Result<bool, Error> {
        if self.checks == CHECKS {
            return Ok(true);
        }
        let (before, time) = (self.time_of(self.checks), self.time_of(self.checks + 1));
        for run in self.runs.iter_mut().filter(|run| run.time() != time) {
            run.heed_interrupt()?;
            if !run.edge_toward(time)? {
                return Ok(false);
            }
        }
        let mut rows =
            self.runs.each_ref().map(|run| run.bodies().ids().iter().zip(run.bodies().positions()).peekable());
        for (index, id) in self.bodies.ids().iter().enumerate() {
            let difference = &mut self.differences[index];
            match rows.each_mut().map(|rows| rows.next_if(|row| row.0 == id)) {
                [Some(first), Some(second)] => *difference = vector::distance(*first.1, *second.1),
                [None, None] => {}
                _ => *difference = f64::INFINITY,
            }
            if *difference <= self.limit && self.trusted_until[index] == before {
                self.trusted_until[index] = time;
            }
        }
        self.checks += 1;
        Ok(self.checks == CHECKS)
    }

    /// The means to tell how far it has got, from now on.
    pub fn pace(&self) -> Pace {
        Pace::new(self.span[0], self.span[1])
    }

    /// The tighter run, to tell how far it has got.
    pub fn run(&self) -> &Run {
        &self.runs[1]
    }

    /// The bodies at the start.
    pub fn bodies(&self) -> &Bodies {
        &self.bodies
    }

    /// How far apart the two runs have each body: at the end, or when both last had it. It is infinite if one lost it
    /// and the other did not.
    pub fn differences(&self) -> &[f64] {
        &self.differences
    }

    /// The time up to which that stayed within the [`limit`](Self::limit).
    pub fn trusted_until(&self) -> &[f64] {
        &self.trusted_until
    }

    /// The difference that is allowed: by default a thousandth of the rms distance from the centre of mass at the
    /// start.
    pub fn limit(&self) -> f64 {
        self.limit
    }

    /// The upshot, in a sentence.
    pub fn verdict(&self) -> String {
        let (run, [start, until]) = (self.run(), self.span);
        let unit = run.units.as_ref().map(|units| format!(" {}", units.symbol(Dimension::LENGTH))).unwrap_or_default();
        let doubtful = || (0..self.bodies.len()).filter(|&index| self.trusted_until[index] != until);
        let elapsed = |&index: &usize| (self.trusted_until[index] - start).abs();
        let Some(first) = doubtful().min_by(|a, b| elapsed(a).total_cmp(&elapsed(b))) else {
            let greatest = self.differences.iter().copied().fold(0.0, f64::max);
            return format!("a tighter run ends with every body within {}{unit}", rounded(greatest, 2));
        };
        format!(
            "a tighter run parts from {} of {} bodies by over {}{unit}; the first is {}, trusted until {}",
            doubtful().count(),
            self.bodies.len(),
            rounded(self.limit, 2),
            self.bodies.label(first),
            run.when(self.trusted_until[first]),
        )
    }
}
