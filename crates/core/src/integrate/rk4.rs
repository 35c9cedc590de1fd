//! The classical Runge-Kutta method (Kutta 1901): slopes at 0, ½, ½ and 1 of the step, weighted 1, 2, 2, 1.
//! Fourth order, and not symplectic: its energy drifts.

use super::Profile;
use super::engine::{Field, Phase, Scheme, add_scaled};
use crate::machine::{Cancelled, Real};

pub(super) const PROFILE: Profile =
    Profile { name: "rk4", orders: &[4], adaptive: false, single_precision: true, needs: &[], usual_step: 0.02 };

pub(super) struct Rk4;

impl Scheme for Rk4 {
    fn evaluations(&self) -> u64 {
        4
    }

    fn step<R: Real>(&self, length: f64, phase: &mut Phase<R>, field: &mut Field<R>) -> Result<(), Cancelled> {
        let [mut trial, mut slopes] = std::mem::take(&mut field.spare);
        trial.copy_from(phase);
        slopes.copy_from(phase);
        for (reach, weight) in [(0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
            trial.positions.clone_from(&phase.positions);
            trial.drift(reach * length);
            trial.velocities.clone_from(&phase.velocities);
            trial.kick(reach * length);
            field.update(&mut trial)?;
            add_scaled(&mut slopes.velocities, &trial.velocities, weight);
            add_scaled(&mut slopes.accelerations, &trial.accelerations, weight);
        }
        add_scaled(&mut phase.positions, &slopes.velocities, length / 6.0);
        add_scaled(&mut phase.velocities, &slopes.accelerations, length / 6.0);
        field.spare = [trial, slopes];
        field.update(phase)
    }
}
