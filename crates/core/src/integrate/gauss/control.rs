//! When the sweeps of a step have converged, and how long the next step should be.

use crate::analysis;
use crate::integrate::{Halt, Problem, Stepping};

/// At machine precision, the ratio by which each Legendre coefficient of the acceleration should fall below the last.
const DECAY: f64 = 0.066;

/// Across a join in the force law, the later coefficients hardly fall, so the tail itself must be this much smaller.
const ROUGH_TAIL: f64 = 1e-4;

/// A tail below this could be rounding, which no shorter step would remove.
const TAIL_ROUNDING: f64 = 1e-13;

/// Sweeps stop when the change that is still to come is this far below the tolerance. What is left over has the same
/// sign at every step, so it must lie well under the rounding, which does not.
const CONVERGENCE: f64 = 1e-5;

/// The part of the rounding of an `f32` sweep that is the same at every step.
const SINGLE_BIAS: f64 = 3e-9;

/// A change that has stopped falling is rounding, if it is smaller than this.
const STALL: f64 = 1e-12;

/// The share of its separation by which a pair should close in one step, at most. It keeps a step from jumping over a
/// fly-by whose pull is still too weak to show in the coefficients.
const CLOSING: f64 = 0.3;

/// The angle by which a body may circle another in one step, over the decay. A lone circular orbit turns by about 10.
/// It keeps a step from jumping over the orbit of a binary whose pull is lost in that of a third body.
const TURNING: f64 = 11.0;

/// Where nothing pulls, steps would grow until their squares overflow.
const LONGEST: f64 = 1e150;

const MOST_GROWTH: f64 = 2.0;
const MOST_SHRINKAGE: f64 = 0.1;

/// A step is tried again if it should have been shorter than this share of itself.
const REJECTION: f64 = 0.6;

/// Steps this much shorter than the longest mean a pass about 1e13 times closer than before, where rounding alone
/// spoils the energy.
const COLLAPSE: f64 = 1e-20;

/// Steps this much shorter than the longest may be the start of a collapse. The state can still be written accurately.
const DIVE: f64 = 1e-8;

/// Whether a `step` is so short that it may be the start of a collapse, given the `longest` so far.
#[inline(always)]
pub fn is_diving(step: f64, longest: f64) -> bool {
    step.abs() < DIVE * longest
}

/// How hard a solved step was.
#[derive(Clone, Copy)]
pub struct Strain {
    /// The largest Legendre coefficients of degree 6 and 7 of any body's acceleration, relative to its size.
    pub tail: [f64; 2],
    /// The largest share of its separation by which a pair would close.
    pub closing: f64,
    /// The square of the fastest rate at which one body would circle another.
    pub stiffest: f64,
    /// Whether a pair lay where the law is not smooth.
    pub rough: bool,
}

/// What to do with a step that has been tried.
pub enum Verdict {
    /// Take it, and then one this many times as long.
    Accept(f64),
    /// Try this share of it.
    Retry(f64),
}

#[derive(Clone, Copy)]
pub struct Control {
    stepping: Stepping,
    decay: f64,
    /// The reciprocals of the tail that is aimed at: where the law is smooth, and where it is rough.
    tail_weights: [[f64; 2]; 2],
    /// The reciprocal of the square of the angle that is allowed.
    turning_weight: f64,
    leftover: f64,
}

impl Control {
    pub fn new(stepping: Stepping) -> Self {
        let tolerance = match stepping {
            Stepping::Fixed(_) => Stepping::MACHINE_PRECISION,
            Stepping::Adaptive { tolerance, .. } => tolerance,
        };
        // The error of a step goes as the sixteenth power of the decay.
        let decay = DECAY * (tolerance / Stepping::MACHINE_PRECISION).sqrt().sqrt().sqrt().sqrt();
        let sixth = (decay * decay * decay) * (decay * decay * decay);
        let smooth = [1.0 / sixth, 1.0 / (sixth * decay)];
        let rough = smooth.map(|weight| (weight / ROUGH_TAIL).min(1.0 / TAIL_ROUNDING));
        let turning_weight = 1.0 / ((TURNING * decay) * (TURNING * decay));
        Self { stepping, decay, tail_weights: [smooth, rough], turning_weight, leftover: CONVERGENCE * tolerance }
    }

    /// The length of the first step, from the state alone.
    pub fn first_step(&self, problem: &Problem) -> f64 {
        match self.stepping {
            Stepping::Fixed(step) => step,
            Stepping::Adaptive { longest, .. } => {
                // If nothing pulls, any step is exact.
                let time = analysis::shortest_time(problem.bodies, problem.dynamics).unwrap_or(1.0);
                (self.decay * time).min(longest.unwrap_or(f64::MAX))
            }
        }
    }

    /// What a massless body should wish for, given the length that would `suit` its next step.
    #[inline(always)]
    pub fn wish(&self, suit: f64) -> f64 {
        if matches!(self.stepping, Stepping::Fixed(_)) { f64::MAX } else { suit }
    }

    /// How many sweeps a step may take. An adaptive step that needs many is better shortened.
    #[inline(always)]
    pub fn most_sweeps(&self) -> u64 {
        if matches!(self.stepping, Stepping::Fixed(_)) { 100 } else { 20 }
    }

    /// Whether to stop after a sweep that made this relative `change` in the kicks, given that of the sweep `before`.
    #[inline(always)]
    pub fn converged(&self, change: f64, before: f64) -> bool {
        change * change <= self.leftover * before || (before > 0.0 && change >= before && change < STALL)
    }

    /// How much a series of linear sweeps leaves wrong, if its first makes this relative `change`: by taking the force
    /// for linear, with tides of this `staleness`, and by its `f32` coefficients.
    #[inline(always)]
    pub fn linear_error(change: f64, staleness: f64) -> f64 {
        change * (staleness + SINGLE_BIAS)
    }

    /// The error that may be left in the kicks.
    #[inline(always)]
    pub fn leftover(&self) -> f64 {
        self.leftover
    }

    /// Judges a `step` by its `strain`, which is `None` if it did not converge. The `longest` is that so far.
    #[inline(always)]
    pub fn judge(&self, step: f64, strain: Option<Strain>, longest: f64) -> Result<Verdict, Halt> {
        let Stepping::Adaptive { longest: limit, .. } = self.stepping else {
            return strain.map(|_| Verdict::Accept(1.0)).ok_or(Halt::StepTooLong);
        };
        if step.abs() <= COLLAPSE * longest {
            return Err(Halt::Collapsed);
        }
        let Some(Strain { tail, closing, stiffest, rough }) = strain else { return Ok(Verdict::Retry(0.25)) };
        let weights = self.tail_weights[usize::from(rough)];
        let smooth = inverse_root::<6>(tail[0] * weights[0]).min(inverse_root::<7>(tail[1] * weights[1]));
        let turning = inverse_root::<2>(step * stiffest * step * self.turning_weight);
        let ratio = smooth.min(turning.min(CLOSING / closing.max(CLOSING / MOST_GROWTH)));
        Ok(if ratio < REJECTION {
            Verdict::Retry(ratio.max(MOST_SHRINKAGE))
        } else {
            Verdict::Accept(ratio.min(limit.unwrap_or(LONGEST) / step.abs()))
        })
    }
}

/// Roughly x^(−1/N), and exactly 1 at 1, by treating the bits of a number as its logarithm. Unlike `powf`, it takes a
/// few cycles and gives the same bits everywhere.
#[inline(always)]
fn inverse_root<const N: i64>(x: f64) -> f64 {
    let one = 1f64.to_bits() as i64;
    f64::from_bits((one + (one - x.to_bits() as i64) / N) as u64)
}
