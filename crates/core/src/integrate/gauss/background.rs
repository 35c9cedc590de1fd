//! The pull of the backgrounds at the stages of a step.

use super::forces::{Stage, larger};
use super::tableau::{Row, STAGES};
use crate::forces::BackgroundField;
use crate::machine::Workers;
use crate::vector::{self, Vector};

/// The bodies of one job.
const CHUNK: usize = 128;

/// Adds the pull of `field` to `stages`, which are at these `times` since the start of the step. In a `survey` each
/// background also counts toward the length of the step, as another body would.
#[inline(never)]
pub fn pull(field: &BackgroundField, times: Row, survey: bool, stages: &mut [Stage], workers: &Workers) {
    let job = |stages: &mut [Stage]| stages.iter_mut().for_each(|stage| pull_one(field, &times, survey, stage));
    if stages.len() <= CHUNK {
        return job(stages);
    }
    workers.for_each(&mut stages.chunks_mut(CHUNK).collect::<Vec<_>>(), |_, stages| job(stages));
}

#[inline(never)]
pub fn pull_one(field: &BackgroundField, times: &Row, survey: bool, stage: &mut Stage) {
    for (term, centre) in &field.terms {
        for lane in 0..STAGES {
            let position: Vector = std::array::from_fn(|axis| {
                (stage.base[axis] - centre[axis]) + (times[lane] * stage.velocity[axis] + stage.offsets[axis][lane])
            });
            let pull = vector::scale(term.pull_at(position), field.gravitational_constant);
            for axis in 0..3 {
                stage.accelerations[axis][lane] += pull[axis];
            }
            if survey && lane == 0 {
                let moved = std::array::from_fn(|axis| (times[1] - times[0]) * stage.velocity[axis]);
                stage.strongest_squared = larger(vector::square(pull), stage.strongest_squared);
                stage.stiffest = larger(vector::norm(pull) / vector::norm(position), stage.stiffest);
                stage.steepest = larger(1.0 + 3.0 * term.closing(position, moved), stage.steepest);
            }
        }
    }
}
